"""Narrowing a wide table to the columns worth searching, from one fold's training rows."""

import numpy as np

from evonet.search.table_problem import TableProblem
from evonet.seeds import derive

WIDE, KEPT = 100, 48
TREES = 100


def screened(problem: TableProblem) -> list[str] | None:
    """The best columns by extra-trees importance, best first; None if the table is not wide.

    Trees, unlike a network's own weights, find columns that matter only together with others.
    """
    if len(problem.groups) <= WIDE:
        return None
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    rows, classes = problem.rows, problem.dataset.classes
    y = problem.dataset.y[problem.sample.rows] if classes else rows.targets[0]
    columns = list(problem.groups)
    # A second forest, on the better columns alone, separates them far more sharply than the first.
    for count in (min(len(columns), 4 * KEPT), KEPT):
        x = rows.x[[place for name in columns for place in problem.groups[name]]].T
        forest = (ExtraTreesClassifier if classes else ExtraTreesRegressor)(
            TREES, max_features="sqrt", min_samples_leaf=5, random_state=derive(problem.seed, "trees") % 2**32
        )
        importances = forest.fit(x, y, rows.weights).feature_importances_
        owners = np.repeat(np.arange(len(columns)), [len(problem.groups[name]) for name in columns])
        columns = [
            columns[place] for place in np.argsort(-np.bincount(owners, importances), kind="stable")[:count]
        ]
    return list(dict.fromkeys([*(name for name in problem.plan.keep if name in problem.groups), *columns]))
