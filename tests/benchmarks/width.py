"""Every feature, timed through the command line and through Python, on one core.

Name some cases to run only those. The tables are made up here, so no default was tuned on them.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import timed

import evonet


def made_up(rows, columns, classes=2, categories=0):
    rng = np.random.default_rng(rows + columns)
    X = rng.normal(size=(rows, columns)).round(4)
    signal = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3] + rng.normal(0, 0.3, rows)
    table = pd.DataFrame(X).add_prefix("c")
    for column in range(categories):
        codes = rng.integers(5 + 3 * column, size=rows)
        table[f"kind{column}"], signal = np.char.add("k", codes.astype(str)), signal + (codes == column) * 1.0
    return table.assign(
        y=pd.qcut(signal, classes, [f"class {n}" for n in range(classes)]) if classes else signal
    )


TABLES = {
    "small": (300, 12),
    "regression": (3000, 20, 0),
    "classes": (3000, 20, 20),
    "categories": (5000, 6, 2, 15),
    "long": (100_000, 20),
    "wide": (500, 5000),
}
SEARCHES = {
    **{name: ("reduce", name, {}) for name in TABLES},
    "paper": ("reduce", "small", {"preset": "paper"}),
    **{
        f"reduce {e}": ("reduce", "small", {"encoding": e})
        for e in ("miller", "kitano", "weights", "cellular")
    },
    **{
        f"evolve {e}": ("evolve", "small", {"encoding": e})
        for e in ("mask", "miller", "kitano", "weights", "cellular")
    },
    "evolve regression": ("evolve", "regression", {}),
    "evolve wide": ("evolve", "wide", {"cv": "none"}),
    **{
        f"prune {p}": ("prune", "regression", {"hidden": 24, "pruner": p})
        for p in ("obs", "obd", "unit-obs", "magnitude")
    },
    "prune long": ("prune", "long", {"hidden": 16}),
    "prune wide": ("prune", "wide", {"hidden": 8, "pruner": "obd", "cv": "none"}),
}


def command(*arguments, **environment):
    line = [sys.executable, "-m", "evonet", *map(str, arguments)]
    return timed(subprocess.run, line, check=True, capture_output=True, env=os.environ | environment)[1]


def show(name, from_command, from_python, remark=""):
    print(f"{name:20} command {from_command:6.1f} s   Python {from_python:6.2f} s   {remark}", flush=True)


def search(name, job, table, options):
    flags = [part for option, value in options.items() for part in (f"--{option}", value)]
    from_command = command(job, f"{table}.csv", "--target", "y", "--jobs", 1, "--out", name, *flags)
    result, seconds = timed(
        getattr(evonet, job), evonet.read_table(f"{table}.csv", "y"), random_state=0, **options
    )
    full = result.heldout and result.metric.text(result.heldout.baselines["full"])
    show(name, from_command, seconds, f"{result}, full {full}")
    if name in ("small", "long", "wide"):
        afterwards(name, result)


def afterwards(name, result):
    table, seconds = timed(evonet.read_table, f"{name}.csv", "y")
    show("  inspect", command("inspect", f"{name}.csv", "--target", "y"), seconds)
    show("  predict", command("predict", name, f"{name}.csv"), timed(result.predict, table.features)[1])
    show(
        "  score",
        command("score", name, f"{name}.csv"),
        timed(evonet.score, result, table.features, table.target)[1],
    )
    for kind in ("onnx", "python", "c", "svg"):
        from_command = command("export", name, "--format", kind, "--out", Path(name, kind))
        show(f"  export {kind}", from_command, timed(evonet.export, result, kind)[1])
    print(f"  report, in Python {timed(evonet.report, result)[1]:.2f} s")


def others():
    show("optimize", command("optimize", "onemax:length=200"), timed(evonet.optimize, "onemax:length=200")[1])
    show("lab", command("lab", "x-squared"), timed(evonet.lab, "x-squared")[1])
    Path("study.toml").write_text(
        'command = "optimize"\ndata = ["trap"]\nseeds = 10\n[vary]\nselection = ["rank", "roulette"]'
    )
    show("compare", command("compare", "study.toml", "--jobs", 1), timed(evonet.compare, "study.toml")[1])
    cold = command("reduce", "breast-cancer", NUMBA_CACHE_DIR=str(Path("empty").resolve()))
    print(
        f"reduce breast-cancer: {cold:.1f} s the first time, then {command('reduce', 'breast-cancer'):.1f} s"
    )


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for name, shape in TABLES.items():
        made_up(*shape).to_csv(f"{name}.csv", index=False)
    evonet.reduce(evonet.read_table("wine"), cv=2)
    for name, case in SEARCHES.items():
        if name in sys.argv[1:] or len(sys.argv) == 1:
            search(name, *case)
    if "others" in sys.argv[1:] or len(sys.argv) == 1:
        others()
    os.chdir(Path(folder).parent)
