"""evonet export: a model that runs without evonet, or its drawing."""

from pathlib import Path

import click

from evonet.errors import InputError


@click.command("export")
@click.argument("model_path", metavar="MODEL")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["onnx", "python", "c", "svg"], case_sensitive=False),
    help="Default: what --out ends in.",
)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def command(model_path: str, format_name: str | None, out: Path, overwrite: bool) -> None:
    """Write a model that runs without evonet, or its drawing."""
    from evonet.model.storage import load
    from evonet.output.exporting import SUFFIXES, export

    format_name = format_name or SUFFIXES.get(out.suffix.lower())
    if format_name is None:
        raise InputError(f"Add --format, or end --out in one of {', '.join(SUFFIXES)}.")
    export(load(model_path), format_name, out, overwrite=overwrite)
    click.echo(f"Saved {click.format_filename(out)}.", err=True)
