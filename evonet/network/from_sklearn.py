"""A fitted scikit-learn perceptron as a `Network` with the same predictions."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from evonet.errors import InputError

SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)
N = TypeVar("N")


def convert(estimator: Any, network_type: type[N]) -> N:
    steps = [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else [estimator]
    *scalers, mlp = (step for step in steps if step not in (None, "passthrough"))
    if not isinstance(mlp, MLPClassifier | MLPRegressor) or not hasattr(mlp, "coefs_"):
        raise InputError(f"Expected a fitted MLPClassifier or MLPRegressor; got {mlp!r}.")
    if mlp.out_activation_ == "exp" or (mlp.out_activation_ == "logistic" and mlp.n_outputs_ > 1):
        raise InputError("A multi-label or Poisson perceptron has no equal among evonet's networks.")
    matrices, biases = ([np.array(part, float) for part in parts] for parts in (mlp.coefs_, mlp.intercepts_))
    for scaler in reversed(scalers):
        factor, shift = _affine(scaler)
        biases[0] += shift @ matrices[0]
        matrices[0] *= factor[:, None]

    sizes = [len(bias) for bias in biases]
    network = network_type.layered(len(matrices[0]), sizes[:-1], sizes[-1])  # type: ignore[attr-defined]
    vector = np.concatenate([np.vstack(layer).T.ravel() for layer in zip(matrices, biases, strict=True)])
    converted: N = replace(
        network.with_vector(vector),
        activation=mlp.activation,
        output=mlp.out_activation_,
        classes=tuple(mlp.classes_.tolist()) if isinstance(mlp, MLPClassifier) else None,
    )
    return converted


def _affine(scaler: Any) -> tuple[Any, Any]:
    """The factor and shift by which `scaler` maps each column."""
    if not isinstance(scaler, SCALERS) or getattr(scaler, "clip", False):
        names = ", ".join(kind.__name__ for kind in SCALERS)
        raise InputError(f"Only {names} (without clipping) can stand before the network; got {scaler!r}.")
    factor = np.ones(scaler.n_features_in_) if scaler.scale_ is None else np.asarray(scaler.scale_, float)
    if isinstance(scaler, MinMaxScaler):
        return factor, scaler.min_
    center = scaler.mean_ if getattr(scaler, "with_mean", False) else getattr(scaler, "center_", None)
    return 1 / factor, np.zeros_like(factor) if center is None else -center / factor
