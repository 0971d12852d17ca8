"""Writing a new plugin's package."""

import re
from importlib import resources
from pathlib import Path

from evonet.errors import InputError, unknown
from evonet.files import StrPath, write_atomically
from evonet.registry.hooks import KINDS
from evonet.registry.loading import installed

PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "evonet-{name}"
version = "0.1.0"
description = "The {kind} {name}, a plugin for evonet"
requires-python = ">=3.11"
dependencies = ["evonet-toolkit"]

[project.entry-points.evonet]
{name} = "{module}"
"""
TEST = """\
from evonet.testing import assert_conforms


def test_it_keeps_the_contract():
    assert_conforms("{kind}", "{name}")
"""
# Their package or module would take the place of evonet's own, or `--pruner none` would hide them.
RESERVED = ("toolkit", "plugins", "none")


def scaffold(name: str, kind: str, parent: StrPath = ".") -> Path:
    """Write the package `evonet-NAME` under `parent`, and return its folder."""
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise InputError(
            f"A plugin's name is lower-case words joined by hyphens, as in my-{kind}; got {name!r}."
        )
    folder, module = Path(parent, f"evonet-{name}"), f"evonet_{name.replace('-', '_')}"
    if folder.exists():
        raise InputError(f"{folder} already exists. Choose another name, or move it away.")
    taken = (
        (plugin.kind, plugin.name) == (kind, name) or plugin.package == folder.name
        for plugin in installed().plugins
    )
    if name in RESERVED or any(taken):
        raise InputError(f"The name {name!r} is taken. Choose another; `evonet plugins` lists those in use.")
    source = resources.files(__package__).joinpath("templates", f"{kind}.py").read_text("utf-8")
    files = {
        "pyproject.toml": PYPROJECT.format(name=name, kind=kind, module=module),
        f"{module}/__init__.py": source.replace("NAME", name),
        f"tests/test_{module}.py": TEST.format(name=name, kind=kind),
    }
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / path, text)
    return folder
