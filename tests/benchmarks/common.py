"""What the benchmarks share: the public tables, the protocol's splits, and timing."""

import os
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

DATA = Path(os.environ.get("EVONET_DATA", Path(__file__).parents[3] / "shared" / "data"))
warnings.simplefilter("ignore", ConvergenceWarning)


def table(name, classes=True):
    """The features, and the target. Labels are numbered in sorted order."""
    path = DATA / "clean" / f"{name}.csv"
    if not path.exists():
        raise SystemExit(f"{path} is missing. Point EVONET_DATA at the folder that holds clean/.")
    X = pd.read_csv(path)
    y = X.pop("target")
    return X, pd.factorize(y, sort=True)[0] if classes else y.to_numpy(float)


def split(name, seed, classes=True):
    X, y = table(name, classes)
    return train_test_split(X, y, test_size=0.3, stratify=y if classes else None, random_state=seed)


def peer_network(hidden, iterations, seed):
    return MLPClassifier((hidden,), "tanh", solver="lbfgs", alpha=1, max_iter=iterations, random_state=seed)


def timed(function, *arguments, **keywords):
    """The result, and the seconds that it took."""
    started = time.perf_counter()
    result = function(*arguments, **keywords)
    return result, time.perf_counter() - started


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))
