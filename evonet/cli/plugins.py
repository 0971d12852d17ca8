"""evonet plugins: list, scaffold and check plugins."""

import json
from typing import Any

import click

from evonet.tables.text import terminal_text


@click.group("plugins", invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the installed plugins, start a new one, or check one."""
    if context.invoked_subcommand:
        return
    from evonet.registry.hooks import KINDS
    from evonet.registry.loading import installed

    registry = installed()
    plugins = [plugin.summary() for kind in KINDS for plugin in registry.of_kind(kind)]
    if as_json:
        click.echo(json.dumps({"plugins": plugins, "failed": registry.failures}, indent=2, default=repr))
    else:
        click.echo("\n".join(map(terminal_text, _table(plugins))))


def _table(plugins: list[dict[str, Any]]) -> list[str]:
    columns = ("kind", "name", "package", "version")
    rows = [[*map(str.upper, columns), "OPTIONS"]]
    for plugin in plugins:
        options = (name if value is None else f"{name}={value}" for name, value in plugin["options"].items())
        rows.append([*(str(plugin[column]) for column in columns), " ".join(options)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
