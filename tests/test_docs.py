"""The manual's snippets and the examples run as written."""

import dataclasses
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evonet.options import PruneOptions, TwoStageOptions

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These have tests of their own, which set up what they need.
ELSEWHERE = ("--dask", " mine", "evonet compare examples")


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = (line for block in blocks(page, "sh", "console") for line in block.splitlines())
    ours = [
        line for line in lines if line.startswith("evonet ") and not any(word in line for word in ELSEWHERE)
    ]
    return [shlex.split(line.partition(" > ")[0], comments=True)[1:] for line in ours]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """A working folder with the files that the manual supposes a reader to have."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.normal(40, 9, 60).round(1), "plan": rng.choice(["basic", "plus"], 60)})
    table = table.assign(customer=[f"c{row}" for row in range(60)], tag=[f"t{row}" for row in range(60)])
    table = table.assign(churn=np.where(table.age > 40, "yes", "no"), **{"yield": table.age * 100.5})
    for name in ("customers", "cows", "new", "labelled"):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_snippets(page, readers_folder):
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_command_snippets(page, readers_folder, cli):
    for arguments in commands(page):
        status, _, err = cli(*arguments)
        assert status == 0, (arguments, err)


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda script: script.name)
def test_examples(script, readers_folder, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8"))
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_reference_names_every_option():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = {item.name for kind in (TwoStageOptions, PruneOptions) for item in dataclasses.fields(kind)}
    assert {name for name in names if f"`{name}`" not in reference} == set()
