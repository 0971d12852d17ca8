"""evonet score: a saved model's error on new labelled rows."""

import json
from typing import Any

import click

from evonet.cli import flags
from evonet.cli.matching import read_labelled
from evonet.cli.table_options import dialect_options


@click.command("score")
@click.argument("model_path", metavar="MODEL")
@click.argument("data")
@click.option("--target", metavar="COLUMN", help="The column of true values. Default: the one trained on.")
@click.option("--metric", metavar="NAME", help="Default: the metric of the run that made the model.")
@click.option(
    "--threshold", type=float, metavar="P", help="Probability above which the second class is predicted."
)
@dialect_options
@flags.as_json
def command(
    model_path: str,
    data: str,
    target: str | None,
    metric: str | None,
    threshold: float | None,
    reading: dict[str, Any],
    as_json: bool,
) -> None:
    """Measure a saved model's error on the labelled rows of DATA."""
    from evonet.evaluation.scoring import score
    from evonet.model.storage import load

    model = load(model_path)
    names = list(model.file_columns or model.trained_on)
    if target == "last" or (target or "").isdecimal() and target not in names:
        target = None  # a position says no more than the training file's columns already do
    X, y = read_labelled(
        data, model.numeric, model.categorical, target or model.target.name, model.task, names, reading
    )
    result = score(model, X, y, metric, threshold)
    click.echo(json.dumps(result.summary(), indent=2) if as_json else str(result))
