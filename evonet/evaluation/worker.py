"""What runs in a worker process, ours or the user's."""

import importlib
import logging
import os
import pickle
import platform
import signal
import socket
import threading
import time
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple

import numpy as np
import psutil

from evonet.errors import PluginError
from evonet.evaluation import logs
from evonet.evaluation.shipping import pack, unpack
from evonet.network.blas import one_thread

log = logging.getLogger(__name__)
KEPT_SHARED = 4
_shared_values: dict[str, Any] = {}


class Parcel(NamedTuple):
    """`task` is a packed function and its arguments. `shared` is sent only after a worker has asked."""

    token: str
    task: bytes
    shared: bytes | None
    sender: tuple[str, int]
    log_levels: dict[str, int] | None  # given when the records must travel back with the result


class Reply(NamedTuple):
    """`result` is None if the worker lacks the shared value."""

    result: bytes | None
    records: list[logging.LogRecord]
    platform: dict[str, str]


def identity() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


@cache
def this_platform() -> dict[str, str]:
    """What has to be equal for a seed to give the very same result."""
    versions = {
        name: metadata.version(name) for name in ("evonet-toolkit", "deap", "numba", "numpy", "scipy")
    }
    vectors = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    return {**versions, "python": platform.python_version(), "cpu": " ".join([platform.machine(), *vectors])}


def start(outlet: logs.Outlet, log_levels: dict[str, int], parent: int) -> None:
    """Set up one of our own workers. Ctrl-C is the parent's to handle, and a worker never outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logs.send_to(outlet, logging.root)
    logs.apply_levels(log_levels)
    threading.Thread(target=_exit_with, args=(psutil.Process(parent),), daemon=True).start()


def _exit_with(parent: psutil.Process) -> None:
    try:
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    finally:
        os._exit(1)


def warm_up(modules: list[str]) -> None:
    for module in modules:
        importlib.import_module(module)


def run(parcel: Parcel) -> Reply:
    collecting = parcel.log_levels is not None and parcel.sender != identity()
    records = logs.start_collecting(parcel.log_levels or {}) if collecting else []
    try:
        shared = _shared_values.get(parcel.token)
        if shared is None:
            if parcel.shared is None:
                return Reply(None, records, this_platform())
            shared = _shared_values[parcel.token] = pickle.loads(parcel.shared)
            log.debug("Process %d received the data.", os.getpid())
            for token in list(_shared_values)[:-KEPT_SHARED]:
                _shared_values.pop(token, None)
        function, arguments = unpack(parcel.task, shared)
    except (ImportError, AttributeError) as error:
        raise PluginError(
            f"A worker on {identity()[0]} lacks a plugin or module: {error}. Install it there too."
        ) from None
    with one_thread():
        result = function(shared, *arguments)
    return Reply(pack(result, shared), records, this_platform())
