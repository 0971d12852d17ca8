"""Gruau's cellular encoding, as a plugin for evonet."""

from evonet.api import Register, hookimpl
from evonet_cellular.encoding import Cellular
from evonet_cellular.trees import regrow, subtree_swap


@hookimpl
def register_encodings(register: Register) -> None:
    register("cellular", Cellular)


@hookimpl
def register_crossovers(register: Register) -> None:
    register("subtree-swap", subtree_swap)


@hookimpl
def register_mutations(register: Register) -> None:
    register("regrow", regrow)
