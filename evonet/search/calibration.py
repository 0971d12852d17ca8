"""Setting a problem up from training rows alone: its preprocessing, its decay and a size to start from."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evonet.api import Array
from evonet.errors import InputError
from evonet.evaluation.metrics import balanced
from evonet.evaluation.sampling import Sample, subsample
from evonet.model.dataset import Dataset
from evonet.model.preprocessing import fit_inputs, fit_target
from evonet.network.blas import one_thread
from evonet.options import TrainingOptions
from evonet.registry.loading import resolve
from evonet.search.plan import Plan, training_plan
from evonet.search.screening import screened
from evonet.search.table_problem import TableProblem
from evonet.seeds import as_seed, stream

SEARCH_ROWS, PRUNING_ROWS = 4000, 20_000
DECAYS = [10 ** (power / 2) for power in range(-7, 5)]
HIDDEN = [2, 4, 8, 16, 32, 64]
EPOCHS = 80
# A change of setting must cut the error by this share to be taken.
GAIN = 0.01
# Even where the error is near zero, size must count for something.
LEAST_ERROR = 0.02


class Calibrated(NamedTuple):
    """`search` may hold fewer rows and columns than `pruning`, and that fewer rows than `everything`."""

    search: TableProblem
    pruning: TableProblem
    everything: Sample
    hidden: int
    ranking: list[str] | None = None  # of the columns, if screening made one


def problem_from_data(
    X: Any,
    y: Any,
    *,
    task: str | None = None,
    groups: Any = None,
    sample_weight: Any = None,
    seed: int = 0,
    **options: Any,
) -> TableProblem:
    checked, seed = TrainingOptions.of(options), as_seed(seed)
    dataset = Dataset.of(
        X, y, task=task, categorical=checked.categorical, groups=groups, sample_weight=sample_weight
    )
    with one_thread():
        return calibrate(dataset, training_plan(dataset, checked, seed), np.arange(len(dataset)), seed).search


def samples(dataset: Dataset, plan: Plan, rows: Array, seed: int) -> tuple[Sample, Sample, Sample]:
    """All the training rows with their weights, those to prune on, and those to search on."""
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    if isinstance(plan.class_weights, str):
        weights = balanced(dataset.y[rows], weights)
    elif plan.class_weights is not None:
        weights = weights * plan.class_weights[dataset.y[rows]]
    if np.count_nonzero(weights) < 2:
        raise InputError("Fewer than two training rows have a weight above zero.")
    everything = Sample(rows[weights > 0], weights[weights > 0] / weights[weights > 0].mean())
    classes, rng = dataset.y if dataset.classes else None, stream(seed, "rows")
    pruning = subsample(everything, classes, PRUNING_ROWS, rng)
    return everything, pruning, subsample(pruning, classes, SEARCH_ROWS, rng)


def calibrate(
    dataset: Dataset,
    plan: Plan,
    rows: Array,
    seed: int,
    *,
    screen: bool = False,
    hidden: int | list[int] | None = None,
    deadline: float = math.inf,
    check: Callable[[TableProblem], None] = lambda problem: None,
) -> Calibrated:
    """`hidden` fixes the network's shape. `check` may refuse the problem before anything is trained."""
    everything, pruning, searching = samples(dataset, plan, rows, seed)
    plain, tamed = fit_inputs(dataset, pruning.rows)
    if not plain:
        raise InputError(
            "Every column is constant or empty in the training rows, so there is nothing to learn from."
        )
    problem = TableProblem(
        dataset, plan, seed, searching, plain, fit_target(dataset, pruning.rows), plan.decay or 1.0
    )
    check(problem)
    ranking = screened(problem) if screen else None

    def pilot(inputs: Any) -> TableProblem:
        whole = replace(problem, plan=smooth_plan(plan, dataset), inputs=inputs)
        return whole.changed(ranking) if ranking else whole

    inputs, trial, size = plain, pilot(plain), min(8, 2 * len(plain) + 1)
    shape = size if hidden is None else hidden
    if tamed != plain and not plan.paper and error_of(other := pilot(tamed), shape) < error_of(trial, shape):
        inputs, trial = tamed, other
    trial, error = with_best_decay(trial, shape, deadline)
    if hidden is None and not plan.paper:
        sizes = sorted({size, *(n for n in HIDDEN if n <= 2 * len(plain) + 1)})
        size, error = _descend(lambda n: error_of(trial, n), sizes, size, deadline, error)

    floor = LEAST_ERROR * (1.0 if dataset.classes is None else float(trial.rows.targets.var(axis=1).mean()))
    problem = replace(problem, inputs=inputs, decay=trial.decay, unit_cost=plan.size_cost * max(error, floor))
    search = problem.changed([name for name in problem.groups if name in ranking]) if ranking else problem
    return Calibrated(search, replace(problem, sample=pruning), everything, size, ranking)


def smooth_plan(plan: Plan, dataset: Dataset) -> Plan:
    """Settings are always chosen out-of-bag, by a smooth loss, whatever the search's own fitness is."""
    estimate = plan.estimate if dataset.exhaustive else resolve("estimate", "out-of-bag")
    return replace(plan, fitness=plan.metric.smooth, estimate=estimate)


def error_of(problem: TableProblem, hidden: int | list[int]) -> float:
    error = float(problem.assess(problem.layered(hidden), EPOCHS).detail.error)
    return math.inf if math.isnan(error) else error


def with_best_decay(
    problem: TableProblem, hidden: int | list[int], deadline: float = math.inf
) -> tuple[TableProblem, float]:
    if problem.plan.decay:
        return problem, error_of(problem, hidden)
    decay, error = _descend(
        lambda decay: error_of(problem.changed(decay=decay), hidden), DECAYS, 1.0, deadline
    )
    return problem.changed(decay=decay), error


def _descend(
    error_at: Callable[[Any], float],
    values: list[Any],
    start: Any,
    deadline: float,
    known: float | None = None,
) -> tuple[Any, float]:
    """Walk from `start` along `values`, up or else down, for as long as the error falls."""
    place, least = values.index(start), error_at(start) if known is None else known
    for step in (1, -1):
        while 0 <= place + step < len(values) and time.time() < deadline:
            error = error_at(values[place + step])
            if error > (1 - GAIN) * least:
                break
            place, least = place + step, error
        if values[place] != start:
            break
    return values[place], least
