"""Tasks on our own worker processes or on the user's executor, with the data sent once to each worker."""

import logging
import multiprocessing
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cloudpickle
import loky
import loky.backend

from evonet.errors import InputError
from evonet.evaluation import logs, worker
from evonet.evaluation.shipping import pack, unpack

log = logging.getLogger(__name__)
MOST_DEATHS = 5
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
SLOW_IMPORT = "evonet.search.procedure"


class Shared:
    """A value that many tasks read. A task's function gets it as its first argument."""

    def __init__(self, value: Any) -> None:
        self.value, self.token = value, uuid.uuid4().hex

    @cached_property
    def pickled(self) -> bytes:
        return bytes(cloudpickle.dumps(self.value, protocol=5))


@dataclass
class _Task:
    key: Hashable
    shared: Shared
    packed: bytes
    deaths: int = 0


def worker_count(n_jobs: int | None) -> int:
    """As in scikit-learn: None is 1, -1 is every core, -2 all but one."""
    if n_jobs == 0:
        raise InputError("The number of jobs should be 1 or more, or -1 for every core; got 0.")
    return 1 if n_jobs is None else n_jobs if n_jobs > 0 else max(1, int(loky.cpu_count()) + 1 + n_jobs)


class Pool:
    """Our own workers start only on `start()`. Use it in a `with`, which ends them."""

    def __init__(self, n_jobs: int | None = None, executor: Any = None) -> None:
        self.borrowed = executor is not None
        self.size = worker_count(-1 if self.borrowed and n_jobs is None else n_jobs)
        if hasattr(executor, "get_executor"):  # a Dask client
            self.size = max(1, sum(executor.nthreads().values()))
            executor = executor.get_executor(pure=False)
        elif self.borrowed and not hasattr(executor, "submit") and not hasattr(executor, "apply_async"):
            raise InputError(f"executor should be a Pool, an Executor or a Dask client; got {executor!r}.")
        elif not self.borrowed and multiprocessing.current_process().daemon:
            self.size = 1  # a daemon may have no children
        self._executor = executor
        self._receiver: logs.Receiver | None = None
        self._warming: list[Future[Any]] = []
        self._running: dict[Future[worker.Reply], _Task] = {}
        self._warned = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for future in self._running:
            future.cancel()
        self._stop()

    @property
    def started(self) -> bool:
        return self._executor is not None

    @property
    def ready(self) -> bool:
        return self.started and all(future.done() for future in self._warming)

    @property
    def busy(self) -> set[Hashable]:
        return {task.key for task in self._running.values()}

    def start(self) -> None:
        """Start the workers, without waiting for them. Does nothing if one process is all there may be."""
        if self.started or self.size == 1:
            return
        context = loky.backend.get_context("loky")
        self._receiver = logs.Receiver(context)
        arguments = self._receiver.outlet, logs.logger_levels(), os.getpid()
        self._executor = loky.ProcessPoolExecutor(
            self.size, context=context, initializer=worker.start, initargs=arguments, env=ONE_THREAD
        )
        modules = [SLOW_IMPORT] if SLOW_IMPORT in sys.modules else []
        self._warming = [self._executor.submit(worker.warm_up, modules) for _ in range(self.size)]
        log.debug("Started %d workers.", self.size)

    def submit(self, key: Hashable, shared: Shared, function: Callable[..., Any], *arguments: Any) -> None:
        try:
            self._send(_Task(key, shared, pack((function, arguments), shared.value)), with_shared=False)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"An operator or function cannot be sent to a worker ({error}). Use one job."
            ) from None

    def collect(self, timeout: float = 0.1) -> list[tuple[Hashable, Any]]:
        """The key and result of each task that has finished. The work of a dead worker is sent again."""
        finished = []
        for future in wait(self._running, timeout, FIRST_COMPLETED).done:
            if isinstance(future.exception(), BrokenExecutor):
                self._recover()
                break
            task, reply = self._running.pop(future), future.result()
            for record in reply.records:
                logs.replay(record)
            self._compare(reply.platform)
            if reply.result is None:
                self._send(task, with_shared=True)
            else:
                finished.append((task.key, unpack(reply.result, task.shared.value)))
        return finished

    def _send(self, task: _Task, with_shared: bool) -> None:
        shared = task.shared.pickled if with_shared else None
        levels = logs.logger_levels() if self.borrowed else None
        parcel = worker.Parcel(task.shared.token, task.packed, shared, worker.identity(), levels)
        future: Future[worker.Reply] = Future()
        if hasattr(self._executor, "apply_async"):
            future.set_running_or_notify_cancel()
            self._executor.apply_async(worker.run, (parcel,), {}, future.set_result, future.set_exception)
        else:
            try:
                future = self._executor.submit(worker.run, parcel)
            except BrokenExecutor as error:
                future.set_exception(error)
        self._running[future] = task

    def _recover(self) -> None:
        tasks, self._running = list(self._running.values()), {}
        if self.borrowed or any(task.deaths >= MOST_DEATHS for task in tasks):
            raise RuntimeError(
                "A worker process died and could not be replaced. Is the machine out of memory?"
            )
        log.warning("A worker process died. Its work is being redone.")
        self._stop()
        self.start()
        for task in tasks:
            task.deaths += 1
            self._send(task, with_shared=False)

    def _stop(self) -> None:
        if self._receiver is not None:
            self._executor.shutdown(wait=True, kill_workers=True)
            self._receiver.close()
            self._executor = self._receiver = None

    def _compare(self, theirs: dict[str, str]) -> None:
        if not self._warned and (difference := differences(worker.this_platform(), theirs)):
            self._warned = True
            log.warning(
                "A worker differs from this process (%s), so results may not repeat exactly.", difference
            )


def differences(ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    names = (name for name in ours | theirs if ours.get(name) != theirs.get(name))
    return "; ".join(f"{name} is {ours.get(name)} here and {theirs.get(name)} there" for name in names)
