"""Writing files so that a crash or a full disk leaves the earlier version whole."""

import os
import uuid
from pathlib import Path

StrPath = str | os.PathLike[str]


def write_atomically(path: StrPath, content: str | bytes) -> None:
    target = Path(path)
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        partial.unlink(missing_ok=True)
