"""What the commands that search share: the folder, the progress bar, Ctrl-C and the printed result."""

import gc
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evonet.cli import flags
from evonet.cli.table_options import print_notes
from evonet.errors import InputError

if TYPE_CHECKING:
    from evonet.tables.table import Table

CHECKPOINT = "checkpoint.bin"
RESULTS = ("model.json", "report.html", "history.csv", CHECKPOINT)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a function that takes the share done, or None if standard error is not a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=1.0, start=True)
        yield lambda share: progress.update(task, completed=share)


def claim(out: Path | None, names: tuple[str, ...], replace: bool, hint: str = "") -> None:
    """Make the folder now, so that no work is done for a result that can't be saved."""
    if out is None:
        return
    if not replace and (there := [name for name in names if (out / name).exists()]):
        raise InputError(f"{out} already holds {there[0]}. Choose another --out{hint}, or add --overwrite.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {out} as a folder: {error.strerror}.") from None


def read_training(data: str, reading: dict[str, Any], options: dict[str, Any]) -> "Table":
    """The table, with its notes printed. Any `keep` in `options` is rewritten to its columns' own names."""
    from evonet.tables.reading import read_table

    table = read_table(data, keep=options.get("keep", ()), **reading)
    names = table.all_names
    if "keep" in options:
        places = {str(place): name for place, name in enumerate(names, 1) if str(place) not in names}
        options["keep"] = [places.get(name, name) for name in options["keep"]]
    print_notes(table)
    return table


def run_and_show(
    search: Callable[..., Any],
    save: Callable[[Any, Path, bool], None],
    show: Callable[[Any], None],
    *,
    seed: int,
    jobs: int | None,
    dask: str | None,
    out: Path | None,
    overwrite: bool,
    resume: bool,
    as_json: bool,
) -> int:
    """Run `search`, then `show(result)` and `save(result, folder, in_a_hurry)`, after Ctrl-C too."""
    from evonet.search.session import Interrupted

    checkpoint = out / CHECKPOINT if out else None
    claim(
        out,
        RESULTS,
        overwrite or (resume and bool(checkpoint and checkpoint.exists())),
        ", go on with --resume",
    )
    interrupted = False
    with flags.workers(jobs, dask) as workers, progress_bar("Searching") as on_progress:
        try:
            result = search(
                random_state=seed, checkpoint=checkpoint, resume=resume, on_progress=on_progress, **workers
            )
        except Interrupted as interruption:
            result, interrupted = interruption.result, True
    if as_json:
        click.echo(json.dumps(result.summary(), indent=2, default=str))
    else:
        show(result)
    if out:
        if interrupted:  # there is no time for a new report, and an old one is not about this model
            (out / "report.html").unlink(missing_ok=True)
        save(result, out, interrupted)
    saved = (
        f"Saved in {click.format_filename(out)}." if out else "Nothing was saved: --out DIR keeps the result."
    )
    if interrupted:
        saved = f"Interrupted; this is the best so far. {saved}" + (
            " --resume goes on from here." if out else ""
        )
    click.echo(saved, err=True)
    if interrupted:
        gc.freeze()  # or Python's last sweep of every object takes most of the time to exit
    return 130 if interrupted else 0


def run_network_search(search: Callable[..., Any], **running: Any) -> int:
    from evonet.cli.summary import print_summary
    from evonet.output.folder import save_result

    save = partial(save_result, command=click.get_current_context().obj)
    return run_and_show(search, save, print_summary, **running)
