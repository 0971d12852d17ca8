"""Pruners. Each ranks cuts by saliency, the rise in the objective that it expects from them."""

from collections.abc import Iterator

import numpy as np

from evonet.api import Array, Curvature, Cut, Network, Rows


def ascending(saliencies: Array) -> Iterator[tuple[int, float]]:
    return ((int(index), float(saliencies[index])) for index in np.argsort(saliencies, kind="stable"))


def magnitude(network: Network, rows: Rows, curvature: Curvature) -> Iterator[Cut]:
    """The smallest weight first."""
    return (Cut([index], saliency) for index, saliency in ascending(np.abs(network.vector)))


def optimal_brain_damage(network: Network, rows: Rows, curvature: Curvature) -> Iterator[Cut]:
    """By the Hessian's diagonal (LeCun, Denker and Solla 1990)."""
    return (
        Cut([index], saliency) for index, saliency in ascending(curvature.diagonal * network.vector**2 / 2)
    )


def optimal_brain_surgeon(network: Network, rows: Rows, curvature: Curvature) -> Iterator[Cut]:
    """By the inverse Hessian, moving the other weights to make up for a cut (Hassibi and Stork 1993)."""
    steps = network.vector / curvature.inverse_diagonal
    for index, saliency in ascending(network.vector * steps / 2):
        yield Cut([index], saliency, -steps[index] * curvature.inverse_columns([index])[:, 0])


def unit_surgeon(network: Network, rows: Rows, curvature: Curvature) -> Iterator[Cut]:
    """OBS on all the weights that leave one input or hidden neuron (Stahlberger and Riedmiller 1997)."""
    sources, bias = network.positions[1], network.mask.shape[1] - 1
    units = [np.flatnonzero(sources == source) for source in np.unique(sources[sources != bias])]
    inverse, weights = curvature.inverse, network.vector
    steps = [np.linalg.solve(inverse[unit[:, None], unit], weights[unit]) for unit in units]
    saliencies = np.array([weights[unit] @ step / 2 for unit, step in zip(units, steps, strict=True)])
    for index, saliency in ascending(saliencies):
        yield Cut(units[index].tolist(), saliency, -inverse[:, units[index]] @ steps[index])
