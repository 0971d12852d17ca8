"""Advancing searches slice by slice, here or on the pool, until all are done."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from evonet.evaluation.pool import Pool, Shared
from evonet.evaluation.spreading import Spreader
from evonet.evaluation.worker import WarmUp
from evonet.evolution.engine import Evolution, Spread
from evonet.evolution.records import Generation

SLICE_SECONDS = 0.3
# Workers take a second or two to start, so a run with less than this left is quicker without them.
WORTH_WORKERS_SECONDS = 4.0
# A slice can't always end on time. If one takes this long, waiting for workers beats beginning another.
LONG_SLICE_SECONDS = 2.0


class Budget(NamedTuple):
    """Clock times. A slice ends at `pause`; breeding ends for good at `search_deadline`."""

    pause: float = math.inf
    search_deadline: float = math.inf
    deadline: float = math.inf
    watched: bool = False


class Job:
    """One search's whole state: a plain value that a worker can advance and a checkpoint can hold."""

    def __init__(self) -> None:
        self.evolution: Evolution | None = None
        self.seconds = 0.0

    @property
    def done(self) -> bool:
        return self.evolution is not None and self.evolution.stop_reason is not None

    @property
    def share_done(self) -> float:
        return self.evolution.share_done if self.evolution else 0.0

    def advance(self, budget: Budget, spread: Spread = map) -> None:
        if self.evolution is not None:
            self.evolution.watched = budget.watched
            self.evolution.advance(budget.pause, budget.search_deadline, spread)

    def take_news(self) -> list[Generation]:
        if self.evolution is None:
            return []
        news, self.evolution.news = self.evolution.news, []
        return news


def _slice(shared: Any, job: Job, budget: Budget, seconds: float, spread: Spread = map) -> Job:
    started = time.time()
    job.advance(budget._replace(pause=started + seconds), spread)
    job.seconds += time.time() - started
    return job


@dataclass
class Schedule:
    """`jobs[0]` is the main search. It has priority, callbacks watch it, and it alone must finish.

    `heavy` says that slices will be long, so that workers start at once.
    """

    jobs: list[Job]
    shared: Any
    pool: Pool
    budget: Budget
    callbacks: list[Callable[[Generation], Any]] = field(default_factory=list)
    after_slice: Callable[[], None] = lambda: None
    heavy: bool = False
    warm_up: WarmUp = None

    @property
    def share_done(self) -> float:
        return sum(job.share_done for job in self.jobs) / len(self.jobs)

    def run(self) -> None:
        shared, spreader, pool = Shared(self.shared), Spreader(self.pool), self.pool
        sent: dict[int, Future[Job]] = {}
        first: tuple[float, float] | None = None
        while waiting := self._waiting():
            if self._worth_workers(first):
                pool.start(len(waiting) if len(self.jobs) > 1 else pool.size, self.warm_up)
            # Under a time limit, the main search never stands waiting for workers to start.
            on_pool = (
                bool(sent) or pool.ready or (pool.started and self.heavy and self.budget.deadline == math.inf)
            )
            if on_pool and len(self.jobs) > 1:
                self._exchange([place for place in waiting if place not in sent], sent, shared)
            else:
                job, started = self.jobs[waiting[0]], time.time()
                _slice(None, job, self._budget(waiting[0]), SLICE_SECONDS, spreader if on_pool else map)
                self.heavy |= time.time() - started > LONG_SLICE_SECONDS and self.share_done < 0.5
                # The pace is timed from the end of the first slice, which also loads the compiled trainer.
                first = first or (time.time(), self.share_done)
            self._call_back()
            self.after_slice()

    def _worth_workers(self, first: tuple[float, float] | None) -> bool:
        """`first` is when the first slice ended, and the share that was done by then."""
        now, share = time.time(), self.share_done
        if self.budget.search_deadline - now < WORTH_WORKERS_SECONDS:
            return False
        if self.heavy or first is None:
            return self.heavy
        spent, gained = now - first[0], share - first[1]
        return spent > SLICE_SECONDS / 2 and spent * (1 - share) > WORTH_WORKERS_SECONDS * gained

    def _exchange(self, unsent: list[int], sent: dict[int, Future[Job]], shared: Shared) -> None:
        """Give each idle worker a slice, and take back those that are finished."""
        seconds = max(SLICE_SECONDS, self.pool.worth_sending)
        for place in unsent[: self.pool.idle]:
            sent[place] = self.pool.submit(shared, _slice, self.jobs[place], self._budget(place), seconds)
        self.pool.wait()
        for place in [place for place, future in sent.items() if future.done()]:
            self.jobs[place] = sent.pop(place).result()

    def _waiting(self) -> list[int]:
        """The unfinished jobs: the main one, then those that have had the least time."""
        main = self.jobs[0]
        stopped = main.evolution is not None and main.evolution.stop_reason in ("seconds", "callback")
        jobs = self.jobs[:1] if stopped or time.time() > self.budget.deadline else self.jobs
        unfinished = [place for place, job in enumerate(jobs) if not job.done]
        if self.budget.deadline < math.inf or not self.pool.ready:
            return unfinished
        return sorted(unfinished, key=lambda place: (place > 0, jobs[place].seconds))

    def _budget(self, place: int) -> Budget:
        if place == 0:
            return self.budget._replace(watched=bool(self.callbacks))
        return self.budget._replace(search_deadline=self.budget.deadline)

    def _call_back(self) -> None:
        main = self.jobs[0]
        for generation in main.take_news():
            answers = [callback(generation) for callback in self.callbacks]
            if any(answer is True or answer is np.True_ for answer in answers) and main.evolution:
                main.evolution.stop_reason = main.evolution.stop_reason or "callback"
