"""Whole paths of size against error, and the choice of a step along one."""

import math
from collections.abc import Iterator
from dataclasses import replace

from evonet.api import Network, Rows
from evonet.pruning.cuts import Ranker
from evonet.pruning.loop import Step, Surgery
from evonet.registry.loading import resolve
from evonet.seeds import stream

# Above this size a cheap pruner does the cutting: most weights are then idle, and a Hessian is dear.
CHEAP_ABOVE, CHEAP_PRUNER, CHEAP_SHARE = 200, "obd", 0.3
# What a weight must be worth when there are no held-out rows to ask.
USUAL_PENALTY = 8e-4


def shrinking(network: Network, surgery: Surgery, floor: int = 1) -> Iterator[Step]:
    """The surgery's path, with a cheap pruner first if the network is large."""
    if network.n_weights > CHEAP_ABOVE:
        cheap = replace(surgery, ranker=Ranker(resolve("pruner", CHEAP_PRUNER), stream()), share=CHEAP_SHARE)
        for step in cheap.path(network, max(floor, CHEAP_ABOVE)):
            network = step.network
            if network.n_weights > max(floor, CHEAP_ABOVE):
                yield step
    yield from surgery.path(network, floor)


def misfit(step: Step, rows: Rows) -> float:
    """The negative log-likelihood per row, decay included, up to a constant."""
    mean = step.objective / len(rows)
    return math.log(max(mean, 1e-12)) / 2 if step.network.output == "identity" else mean
