"""A selection for evonet."""

from collections.abc import Sequence
from typing import Any

from evonet.api import Chance, Generator, Register, hookimpl


def select(individuals: Sequence[Any], k: int, *, rng: Generator, share: Chance = 0.5) -> list[Any]:
    """Pick `k` parents from the best `share`. A greater fitness is better, even when minimising."""
    ranked = sorted(individuals, key=lambda individual: individual.fitness, reverse=True)
    return [ranked[place] for place in rng.integers(max(1, round(share * len(ranked))), size=k)]


@hookimpl
def register_selections(register: Register) -> None:
    register("NAME", select)
