"""Pickling that leaves out one large shared value, so that data travels to a worker only once."""

import io
import pickle
from contextvars import ContextVar
from typing import Any

import cloudpickle

_shared: ContextVar[Any] = ContextVar("shared")


def _current_shared() -> Any:
    return _shared.get()


def pack(value: Any, shared: Any) -> bytes:
    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, item: Any) -> Any:
            return (_current_shared, ()) if item is shared else super().reducer_override(item)

    stream = io.BytesIO()
    Packer(stream, protocol=5).dump(value)
    return stream.getvalue()


def unpack(packed: bytes, shared: Any) -> Any:
    token = _shared.set(shared)
    try:
        return pickle.loads(packed)
    finally:
        _shared.reset(token)
