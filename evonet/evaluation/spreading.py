"""A lone search's candidates, judged on the pool."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from evonet.evaluation.pool import Pool, Shared
from evonet.evolution.engine import Judge
from evonet.evolution.individual import Request, Verdict

# Less work than this is done here, and a chunk is made no shorter: a round trip would eat the gain.
WORTH_SENDING = 0.01


def _judged(judge: Judge, requests: list[Request]) -> tuple[list[Verdict], float]:
    started = time.perf_counter()
    return [judge(request) for request in requests], time.perf_counter() - started


class Spreader:
    """Like `map`, and in the same order, so the result doesn't depend on who finishes first."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self._shared, self._seconds_each = pool, Shared(None), WORTH_SENDING

    def __call__(self, judge: Judge, waiting: Iterable[Request]) -> Iterator[Verdict]:
        requests, pool = list(waiting), self.pool
        if not requests:
            return iter(())
        if not pool.borrowed and (len(requests) == 1 or len(requests) * self._seconds_each < WORTH_SENDING):
            results = [_judged(judge, requests)]
        else:
            if self._shared.value is not judge:
                self._shared = Shared(judge)
            even = -(-len(requests) // pool.size)
            size = int(min(even, max(1, even // 4, WORTH_SENDING / self._seconds_each)))
            starts = range(0, len(requests), size)
            for start in starts:
                pool.submit(start, self._shared, _judged, requests[start : start + size])
            finished: dict[Any, tuple[list[Verdict], float]] = {}
            while pool.busy:
                finished.update(pool.collect())
            results = [finished[start] for start in starts]
        self._seconds_each = max(1e-9, sum(seconds for _, seconds in results) / len(requests))
        return (verdict for verdicts, _ in results for verdict in verdicts)
