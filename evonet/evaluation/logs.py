"""Workers' log records, brought home and replayed through the parent's own loggers."""

import logging
import logging.handlers
import queue
import threading
from typing import Any

from multiprocessing_logging import MultiProcessingHandler


def replay(record: logging.LogRecord) -> None:
    logging.getLogger(record.name).handle(record)


def logger_levels() -> dict[str, int]:
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return {one.name: one.level for one in loggers if isinstance(one, logging.Logger) and one.level}


def apply_levels(levels: dict[str, int]) -> None:
    for name, level in levels.items():
        logging.getLogger(name).setLevel(level)


class Outlet:
    """The workers' end of the pipe. A record is sent before `put_nowait` returns, so none is lost at exit."""

    def __init__(self, writer: Any, lock: Any) -> None:
        self.writer, self.lock = writer, lock

    def put_nowait(self, record: logging.LogRecord) -> None:
        with self.lock:
            self.writer.send(record)


class _Inlet:
    """The parent's end, with the part of a queue's interface that `MultiProcessingHandler` reads."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader

    def qsize(self) -> int:
        return int(self._reader.poll())

    def get(self, timeout: float) -> logging.LogRecord:
        if not self._reader.poll(timeout):
            raise queue.Empty
        record: logging.LogRecord = self._reader.recv()
        return record

    def close(self) -> None:
        self._reader.close()

    def join_thread(self) -> None:
        """A pipe has no feeder thread to wait for."""


class _Replayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        replay(record)


class Receiver(MultiProcessingHandler):  # type: ignore[misc]
    """The library's receiving thread on a pipe of our own.

    Its constructor is skipped: the queue that it makes works only under fork, and fixes the start method.
    """

    def __init__(self, context: Any) -> None:
        logging.Handler.__init__(self)
        reader, writer = context.Pipe(duplex=False)
        self.outlet = Outlet(writer, context.Lock())
        self.queue, self.sub_handler, self._is_closed = _Inlet(reader), _Replayer(), False
        self._receive_thread = threading.Thread(target=self._receive, name="evonet-logs", daemon=True)
        self._receive_thread.start()

    def close(self) -> None:
        """Call once the workers have gone: the end of the pipe is what ends the thread."""
        self.outlet.writer.close()
        super().close()


class _Satchel(threading.local):
    records: list[logging.LogRecord]

    def put_nowait(self, record: logging.LogRecord) -> None:
        vars(self).setdefault("records", []).append(record)


_satchel = _Satchel()


def send_to(outlet: Any, logger: logging.Logger) -> None:
    logger.handlers = [logging.handlers.QueueHandler(outlet)]
    logger.propagate = False


def start_collecting(levels: dict[str, int]) -> list[logging.LogRecord]:
    """In a worker that isn't ours and has no pipe: gather evonet's records, to go back with the result."""
    logger = logging.getLogger("evonet")
    send_to(_satchel, logger)
    apply_levels(
        {"evonet": levels.get("root", 0)} | {n: v for n, v in levels.items() if n.startswith("evonet")}
    )
    _satchel.records = []
    return _satchel.records
