"""Reading labelled rows whose columns must mean what they meant in training."""

from collections.abc import Sequence
from typing import Any

import click

from evonet.errors import InputError
from evonet.tables.text import terminal_text

DIALECT = ("sheet", "decimal", "header", "encoding")

threshold_option = click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Probability above which the second of two classes is predicted. Default: the model's.",
)


def print_skipped(frame: Any) -> None:
    for note in frame.attrs.get("notes", ()):
        click.echo(terminal_text(note), err=True)


def read_labelled(
    data: str,
    numeric: Sequence[str],
    categorical: Sequence[str],
    target: str,
    task: str,
    all_names: Sequence[str],
    dialect: dict[str, Any],
    target_in: str | None = None,
) -> tuple[Any, Any]:
    """The features and the target, without the rows that have no target. `target_in` is --target."""
    from evonet.tables.matching import read_columns

    numeric, categorical = (
        ([*numeric, target], categorical) if task == "regression" else (numeric, [*categorical, target])
    )
    frame = read_columns(
        data,
        numeric=numeric,
        categorical=categorical,
        all_names=all_names,
        target=target,
        target_in=target_in,
        **dialect,
    )
    print_skipped(frame)
    labelled = frame[frame[target].notna()]
    if labelled.empty:
        raise InputError(f"No row of {data} has a value for {target!r}.")
    if len(labelled) < len(frame):
        click.echo(f"Left out {len(frame) - len(labelled):,} of the rows, which have no target.", err=True)
    return labelled.drop(columns=target), labelled[target]
