"""Ranking columns from one fold's training rows, to narrow a wide table and to seed the search."""

import math
import time
from dataclasses import replace

import numpy as np

from evonet.api import Array
from evonet.network.training import train
from evonet.search.table_problem import TableProblem
from evonet.seeds import derive

WIDE, KEPT = 100, 48
TREES = 100
FIRST_EPOCHS, EPOCHS, DROPPED_SHARE = 60, 25, 0.125


def _best_first(problem: TableProblem, columns: list[str], importances: Array) -> list[str]:
    """`importances` has an entry for each network input of `columns`. Those in `keep` lead."""
    owners = np.repeat(np.arange(len(columns)), [len(problem.groups[name]) for name in columns])
    totals = np.where(np.isin(columns, problem.plan.keep), np.inf, np.bincount(owners, importances))
    return [columns[place] for place in np.argsort(-totals, kind="stable")]


def screened(problem: TableProblem) -> list[str] | None:
    """The best columns by extra-trees importance, best first; None if the table is not wide.

    Among many idle columns, trees find those that matter only together. A network's weights don't.
    """
    if len(problem.groups) <= WIDE:
        return None
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    rows, classes = problem.rows, problem.dataset.classes
    y = problem.dataset.y[problem.sample.rows] if classes else rows.targets[0]
    columns, kept = list(problem.groups), KEPT + len(problem.plan.keep)
    # A second forest, on the better columns alone, separates them far more sharply than the first.
    for count in (4 * kept, kept):
        x = rows.x[[place for name in columns for place in problem.groups[name]]].T
        forest = (ExtraTreesClassifier if classes else ExtraTreesRegressor)(
            TREES, max_features="sqrt", min_samples_leaf=5, random_state=derive(problem.seed, "trees") % 2**32
        )
        columns = _best_first(problem, columns, forest.fit(x, y, rows.weights).feature_importances_)[:count]
    return columns


def eliminated(problem: TableProblem, hidden: int, deadline: float = math.inf) -> list[str]:
    """All columns, best first: train, drop those with the weakest weights, and train on (Guyon 2002)."""
    columns, dropped, rows = list(problem.groups), list[str](), problem.rows
    network = problem.trained(problem.layered(hidden), epochs=FIRST_EPOCHS)
    while True:
        strengths = np.square(network.weights[:, : network.n_inputs]).sum(axis=0) * rows.x.var(axis=1)
        ranked = _best_first(problem, columns, strengths)
        count = len(columns) - max(1, int(DROPPED_SHARE * len(columns)))
        if count < 2 or time.time() > deadline:
            return ranked + dropped
        staying, dropped = set(ranked[:count]), ranked[count:] + dropped
        kept = np.array([name in staying for name in columns for _ in problem.groups[name]])
        columns, rows = [name for name in columns if name in staying], replace(rows, x=rows.x[kept])
        network = train(network.with_inputs(kept), rows, EPOCHS)[0]
