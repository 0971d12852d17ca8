"""evonet predict: a saved model on new rows."""

from typing import Any

import click

from evonet.cli.matching import print_skipped
from evonet.cli.table_options import dialect_options
from evonet.tables.text import csv_text


@click.command("predict")
@click.argument("model_path", metavar="MODEL")
@click.argument("data")
@click.option("--id", "id_column", metavar="COLUMN", help="A column to copy, so that rows can be matched up.")
@click.option(
    "--threshold", type=float, metavar="P", help="Probability above which the second class is predicted."
)
@dialect_options
def command(
    model_path: str, data: str, id_column: str | None, threshold: float | None, reading: dict[str, Any]
) -> None:
    """Predict each row of DATA, as CSV on standard output."""
    from evonet.model.model import probabilities
    from evonet.model.storage import load
    from evonet.tables.matching import read_columns

    model, ids = load(model_path), [id_column] if id_column else []
    frame = read_columns(
        data,
        numeric=model.numeric,
        categorical=model.categorical,
        verbatim=ids,
        all_names=model.file_columns or model.trained_on,
        target=model.target.name,
        **reading,
    )
    print_skipped(frame)
    outputs = model.outputs(model.match(frame))
    header = [*ids, "prediction"]
    columns = [*(frame[name].tolist() for name in ids), model.decisions(outputs, threshold).tolist()]
    if model.target.classes:
        header += [f"probability_{label}" for label in model.target.classes]
        columns += probabilities(outputs).round(8).tolist()
    click.echo(csv_text(header, zip(*columns, strict=True)), nl=False)
