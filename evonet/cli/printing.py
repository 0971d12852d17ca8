"""Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any


def json_text(figures: Any) -> str:
    """Strict JSON: it has no infinity or NaN, so they become null."""
    return json.dumps(
        json.loads(json.dumps(figures, default=str), parse_constant=lambda name: None), indent=2
    )


@contextmanager
def working(label: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a progress bar's function, which takes the share done, or None if there is no terminal.

    Meanwhile, whatever the user's own code prints stays out of the result.
    """
    if not sys.stderr.isatty():
        with redirect_stdout(sys.stderr):
            yield None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    with (
        Progress(*columns, console=Console(stderr=True), transient=True) as progress,
        redirect_stdout(sys.stderr),
    ):
        task = progress.add_task(label, total=1.0, start=True)
        yield lambda share: progress.update(task, completed=share)
