"""The exact activations and losses. Arrays are neurons x rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def logistic(z: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * z))


def softmax(z: Array) -> Array:
    raised = np.exp(z - z.max(axis=-2, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-2, keepdims=True))


FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "tanh": np.tanh,
    "logistic": logistic,
    "relu": lambda z: np.maximum(z, 0),
    "identity": lambda z: z,
    "softmax": softmax,
}

# Each activation's slope, from its value.
SLOPES: dict[str, Callable[[Array], Array]] = {
    "tanh": lambda a: 1 - a * a,
    "logistic": lambda a: a * (1 - a),
    "relu": lambda a: (a > 0).astype(a.dtype),
    "identity": np.ones_like,
}


def probabilities(outputs: Array) -> Array:
    """One line per class, also when two classes share one output."""
    return np.concatenate([1 - outputs, outputs], axis=-2) if outputs.shape[-2] == 1 else outputs


def row_losses(output: str, scores: Array, targets: Array) -> Array:
    """Each row's training loss: half the squared error, or the cross-entropy."""
    if output == "softmax":
        shifted = scores - scores.max(axis=0)
        return np.asarray(np.log(np.exp(shifted).sum(axis=0)) - (targets * shifted).sum(axis=0))
    if output == "logistic":
        softplus = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
        return np.asarray((softplus - targets * scores).sum(axis=0))
    return np.asarray(0.5 * ((scores - targets) ** 2).sum(axis=0))
