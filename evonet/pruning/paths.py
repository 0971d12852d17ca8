"""Whole paths of size against error, and the choice of a step along one."""

import math
from collections.abc import Iterator
from dataclasses import replace

from evonet.api import Network, Rows
from evonet.pruning.cuts import Ranker
from evonet.pruning.loop import Step, Surgery
from evonet.registry.loading import resolve
from evonet.seeds import stream

# Most weights are idle and a Hessian is dear, so a cheap pruner cuts to a third, within these bounds.
CHEAP_PRUNER, CHEAP_SHARE, CHEAP_BOUNDS = "obd", 0.35, (150, 500)
# What a weight must be worth, unless held-out rows say otherwise.
USUAL_PENALTY = 4e-4
EVEN_ENTROPY = 0.55  # of two classes at about three to one


def shrinking(network: Network, surgery: Surgery, floor: int = 1) -> Iterator[Step]:
    """The surgery's path, with a cheap pruner first if the network is large."""
    handover = max(floor, min(max(network.n_weights // 3, CHEAP_BOUNDS[0]), CHEAP_BOUNDS[1]))
    if network.n_weights > handover:
        cheap = replace(surgery, ranker=Ranker(resolve("pruner", CHEAP_PRUNER), stream()), share=CHEAP_SHARE)
        for step in cheap.path(network, handover):
            network = step.network
            if network.n_weights > handover:
                yield step
    yield from surgery.path(network, floor)


def misfit(step: Step, rows: Rows) -> float:
    """The negative log-likelihood per row, decay included, up to a constant.

    A rare class leaves little to explain, so there it is scaled up to what even classes would give.
    """
    mean = step.objective / float(rows.weights.sum())
    if step.network.output == "identity":
        return math.log(max(mean, 1e-12)) / 2
    return mean / min(1.0, max(rows.class_entropy, 1e-3) / EVEN_ENTROPY)


def bulk(step: Step) -> float:
    """Size as users feel it: a weight counts as one in a network of fifty, and for less in a larger one."""
    return 2 * math.sqrt(50 * step.network.n_weights)
