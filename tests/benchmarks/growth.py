"""Time and peak memory of a default fit as rows or columns grow tenfold. Each fit has its own process."""

import threading
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import psutil
from common import timed

import evonet

SERIES = [[(1000, 20), (10_000, 20), (100_000, 20), (1_000_000, 20)], [(1000, 50), (1000, 500), (1000, 5000)]]


def fit(rows, columns):
    rng, process, resident = np.random.default_rng(0), psutil.Process(), []

    def watch():
        while True:
            resident.append(process.memory_info().rss)
            time.sleep(0.01)

    threading.Thread(target=watch, daemon=True).start()
    X = rng.normal(size=(rows, columns))
    y = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3] + rng.normal(0, 0.5, rows) > 0
    evonet.reduce(X[:100, :4], y[:100], cv=2)
    result, seconds = timed(evonet.reduce, X, y, random_state=0)
    return seconds, max(resident) / 1e6, 5 * X.nbytes / 1e6 + 500, repr(result)


if __name__ == "__main__":
    for series in SERIES:
        before = None
        for shape in series:
            with ProcessPoolExecutor(1) as executor:
                seconds, peak, limit, result = executor.submit(fit, *shape).result()
            growth = f", {seconds / before:.1f} times the last (target 12)" if before else ""
            print(f"{shape}: {seconds:.1f} s{growth}; {peak:.0f} MB (limit {limit:.0f}); {result}")
            before = seconds
