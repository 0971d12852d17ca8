"""Time a study in one process, on two workers and on Dask: python tests/benchmarks/study.py [SEEDS]"""

import sys
import time

from distributed import Client, LocalCluster

import evonet

POOL_RATIO, DASK_SLOWDOWN = 1.8, 1.15
STUDY = {
    "data": ["wine", "breast-cancer"],
    "options": {"cv": 3},
    "vary": {"selection": ["rank", "tournament"]},
}


def timed(seeds, **workers):
    started = time.perf_counter()
    comparison = evonet.compare(STUDY, seeds=seeds, **workers)
    seconds = time.perf_counter() - started
    assert not comparison.failed
    return seconds, comparison.runs.drop(columns="seconds").to_csv()


def main(seeds):
    evonet.compare(STUDY, seeds=1, data="quadrants")  # loads the compiled trainer
    (one, runs), (pool, pool_runs) = timed(seeds), timed(seeds, n_jobs=2)
    print(f"one process {one:.1f} s, two workers {pool:.1f} s, ratio {one / pool:.2f} (target: {POOL_RATIO})")
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        dask, dask_runs = timed(seeds, executor=client)
    print(f"two Dask workers {dask:.1f} s, {dask / pool:.2f} of the pool's (target: at most {DASK_SLOWDOWN})")
    assert runs == pool_runs == dask_runs


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
