"""A model in a form that runs without evonet."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from evonet.errors import InputError, unknown
from evonet.files import StrPath, write_atomically
from evonet.model.model import Model, model_of
from evonet.output.c_code import c_code
from evonet.output.claiming import claim_file
from evonet.output.drawing import draw
from evonet.output.python_code import python_code

SUFFIXES = {".onnx": "onnx", ".py": "python", ".c": "c", ".svg": "svg"}


def export(subject: Any, format: str, path: StrPath | None = None, *, overwrite: bool = False) -> str | bytes:
    """A model, a result or a fitted estimator as "onnx" (bytes), "python", "c" or "svg".

    It is also written to `path` if there is one. An existing file is replaced only with `overwrite`.
    """
    writers: dict[str, Callable[[Model], str | bytes]]
    writers = {"onnx": _onnx, "python": python_code, "c": c_code, "svg": draw}
    if format.lower() not in writers:
        raise unknown("format", format, writers)
    if path is not None:
        claim_file(path, overwrite)
    content = writers[format.lower()](model_of(subject))
    if path is not None:
        write_atomically(path, content)
    return content


def _onnx(model: Model) -> bytes:
    if find_spec("onnx") is None:
        raise InputError("ONNX export needs the onnx package: pip install onnx.")
    from evonet.output.onnx_graph import onnx_bytes

    return onnx_bytes(model)
