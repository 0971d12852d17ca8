"""Time prediction and start-up against their peers: python tests/benchmarks/predicting.py [ROWS]"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from evonet import TwoStageClassifier
from evonet.cli import main as evonet_command


def best_seconds(ours, theirs, repeats=3, clock=time.process_time):
    """The two take turns, so that a busy moment hits both."""
    runs = [[timeit.timeit(call, number=1, timer=clock) for call in (ours, theirs)] for _ in range(repeats)]
    return np.min(runs, axis=0)


def in_memory(model, X, y, many):
    scaler = StandardScaler().fit(X)
    full = MLPClassifier((2 * X.shape[1] + 1,), activation="tanh", solver="lbfgs", alpha=1, max_iter=1000)
    full.fit(scaler.transform(X), y)
    scaled = scaler.transform(many)  # the peer's scaling is not timed; ours is
    ours, theirs = best_seconds(lambda: model.predict(many), lambda: full.predict(scaled))
    print(
        f"predict, {len(many):,} rows: {model.network_} {ours:.3f} s, full MLPClassifier {theirs:.3f} s, "
        f"{theirs / ours:.1f} times faster (target: at least 5)"
    )


def from_a_file(model, X, rows):
    header, block = (
        pd.DataFrame(X).add_prefix("x").to_csv(index_label="id", lineterminator="\n").split("\n", 1)
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.save(folder / "model.json")
        (folder / "rows.csv").write_text(f"{header}\n{block * -(-rows // len(X))}")

        def predict():
            with (folder / "out.csv").open("w") as stream, redirect_stdout(stream):
                assert evonet_command(["predict", name, str(folder / "rows.csv")]) == 0

        ours, theirs = best_seconds(predict, lambda: pd.read_csv(folder / "rows.csv"), repeats=2)
    print(f"evonet predict, file to file: {ours:.2f} s, pandas.read_csv alone {theirs:.2f} s")


def start_up():
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def python(*arguments):
        return lambda: subprocess.run(
            [sys.executable, *arguments], env=settings, check=True, capture_output=True
        )

    ours, theirs = best_seconds(
        python("-m", "evonet", "--help"), python("-c", "import sklearn"), 5, time.perf_counter
    )
    print(
        f"evonet --help {ours:.2f} s, importing scikit-learn {theirs:.2f} s, "
        f"ratio {ours / theirs:.2f} (target: at most 0.5)"
    )


def main(rows):
    X, y = load_breast_cancer(return_X_y=True)
    model = TwoStageClassifier(random_state=0).fit(X, y)
    with threadpool_limits(1):
        in_memory(model, X, y, X[np.random.default_rng(0).integers(len(X), size=rows)])
    from_a_file(model, X, rows)
    start_up()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
