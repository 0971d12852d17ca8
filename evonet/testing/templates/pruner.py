"""A pruner for evonet."""

from collections.abc import Iterator

import numpy as np

from evonet.api import Curvature, Cut, Network, Register, Rows, hookimpl


def rank_cuts(network: Network, rows: Rows, curvature: Curvature) -> Iterator[Cut]:
    """Cut first the weight that carries the weakest signal. Cuts are positions in `network.vector`."""
    sources = network.activations(rows.x)[: -network.n_outputs]
    strength = np.append(np.sqrt(np.average(sources**2, axis=1, weights=rows.weights)), 1)  # 1 is the bias
    saliencies = np.abs(network.vector) * strength[network.positions[1]]
    for position in np.argsort(saliencies, kind="stable").tolist():
        yield Cut([position], saliencies[position])


@hookimpl
def register_pruners(register: Register) -> None:
    register("NAME", rank_cuts)
