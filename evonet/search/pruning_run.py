"""`prune`: prune a supplied network, or train one and prune it."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from evonet.api import Array, Curvature, Network
from evonet.errors import InputError
from evonet.model.adopting import adopted
from evonet.model.columns import matched_columns
from evonet.model.dataset import Dataset
from evonet.model.model import Model
from evonet.model.storage import load
from evonet.network.curvature import MAX_HESSIAN_WEIGHTS
from evonet.network.polishing import polish
from evonet.options import PruneOptions
from evonet.pruning.loop import Step
from evonet.search import levels
from evonet.search.calibration import Calibrated, calibrate, samples, with_best_decay
from evonet.search.plan import Plan, delivery_plan
from evonet.search.procedure import Procedure
from evonet.search.result import Result
from evonet.search.runs import dataset_and_options, run
from evonet.search.schedule import Budget
from evonet.search.session import OnProgress, Session
from evonet.search.table_problem import TableProblem
from evonet.seeds import derive

STARTING_EPOCHS, POLISHING_STEPS = 300, 20
RETRAINING_EPOCHS, TRIES = 60, 6


def prune(
    X: Any,
    y: Any = None,
    *,
    model: Any = None,
    validation: Any = None,
    on_progress: OnProgress | None = None,
    **options: Any,
) -> Result:
    """Prune `model`, or a new network with `hidden` neurons, to `weights` or `max_error`.

    `model` is a `Model`, a path, a `Network`, or a fitted evonet estimator or scikit-learn perceptron.
    `validation` is a pair (X, y) of rows that it has not seen. With no limit, pruning stops where the
    error on held-out rows starts to rise.
    """
    start = None if model is None else _as_model(model, X, y)
    if start is not None:
        options["task"] = start.task
        options["categorical"] = options.get("categorical") or start.categorical or None
    dataset, checked = dataset_and_options(X, y, options, PruneOptions)
    if (start is None) == (checked.hidden is None):
        raise InputError("Give either a model to prune (--model), or the size of one to train (--hidden).")
    if start is not None:
        limits = checked.weights, checked.max_error, checked.max_weights, checked.max_inputs, validation
        if all(limit is None for limit in limits):
            raise InputError(
                "A supplied model has probably seen these rows, so they can't say where to stop. "
                "Give rows that it hasn't seen (--validation), or a limit (--weights or --max-error)."
            )
        dataset, checked.cv = _for_model(dataset, start, X), None
    session = Session("prune", checked, on_progress)
    plan = delivery_plan(dataset, checked, session.seed)
    if plan.pruner is None:
        raise InputError("prune needs a pruner, such as obs.")
    if start is not None:
        metric = replace(plan.metric, threshold=checked.threshold or start.threshold)
        plan = replace(plan, activation=start.network.activation, metric=metric)
    unseen = None if validation is None else _validation(validation, dataset)
    settings = replace(checked, executor=None, callbacks=None, cv=None)
    return run(session, checked, dataset, plan, partial(Pruning, settings, start, unseen), unseen)


def _as_model(model: Any, X: Any, y: Any) -> Model:
    if isinstance(model, str | Path):
        return load(model)
    model = getattr(model, "model_", None) or getattr(model, "model", model)
    if isinstance(model, Model):
        return model
    network = model.checked() if isinstance(model, Network) else Network.from_sklearn(model)
    return adopted(
        network, Dataset.of(X, y, task="regression" if network.output == "identity" else "classification")
    )


def _for_model(dataset: Dataset, model: Model, X: Any) -> Dataset:
    """The model's own columns, and its own order of classes."""
    labels = dataset.y if dataset.classes is None else np.array(dataset.classes, object)[dataset.y]
    known = Dataset.matching(
        model.match(getattr(X, "features", X)), labels, model.target.name, model.target.classes
    )
    return replace(dataset, columns=known.columns, y=known.y, classes=known.classes)


def _validation(validation: Any, dataset: Dataset) -> Dataset:
    if hasattr(validation, "row_numbers"):
        validation = validation.features, validation.target
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise InputError("validation should be a pair (X, y).")
    names = list(dataset.columns)
    categorical = [name for name, column in dataset.columns.items() if column.categories is not None]
    columns = matched_columns(validation[0], names, categorical, names)
    unseen = Dataset.matching(columns, validation[1], dataset.target_name, dataset.classes)
    if len(unseen) < 2:
        raise InputError("validation should have two or more rows.")
    return unseen


class Pruning(Procedure):
    """Each start is pruned in its own task, and the steps of all their paths compete."""

    family = levels.PRUNED

    def __init__(
        self,
        options: PruneOptions,
        start: Model | None,
        validation: Dataset | None,
        dataset: Dataset,
        plan: Plan,
        rows: Array,
        fold: int | None,
        judged: bool,
    ) -> None:
        super().__init__(dataset, plan, rows, fold, judged)
        self.options, self.start, self.validation = options, start, validation
        self.attempts: list[list[Step]] = []
        self.stop_reason = (
            "weights" if options.weights else "error" if options.max_error is not None else "loss"
        )
        restarts = range(1 if start else options.restarts)
        self.tasks = [(self.calibrate, 0.3), *((partial(self.attempt, restart), 1.0) for restart in restarts)]
        self.tasks += [(self.conclude, 0.1), *([(self.fit_linear, 0.1)] if judged else [])]

    def calibrate(self, budget: Budget) -> None:
        dataset, plan, start = self.dataset, self.plan, self.start
        everything, pruning, searching = samples(dataset, plan, self.rows, self.seed)
        if start is None:
            self.setup = calibrate(
                dataset, plan, self.rows, self.seed, hidden=self.options.hidden, check=self._refuse_if_large
            )
            return
        trial = TableProblem(
            dataset, plan, self.seed, searching, start.inputs, start.target, plan.decay or 1.0
        )
        self._refuse_if_large(trial)
        trial = with_best_decay(trial, min(start.network.n_hidden, 16), budget.search_deadline)[0]
        self.setup = Calibrated(trial, replace(trial, sample=pruning), everything, start.network.n_hidden)

    def _refuse_if_large(self, problem: TableProblem) -> None:
        """Before any training, let a pruner that needs the whole Hessian find that it can't have it."""
        network = self._untrained(problem)
        if network.n_weights > MAX_HESSIAN_WEIGHTS and self.plan.pruner:
            ranker = problem.surgery(self.plan.pruner).ranker
            next(
                ranker(network, problem.rows, Curvature(network, problem.rows), np.zeros_like(network.mask)),
                None,
            )

    def _untrained(self, problem: TableProblem) -> Network:
        return self.start.network if self.start else problem.layered(self.options.hidden or 0)

    def full_network(self) -> Network:
        return self._untrained(self.setup.pruning)

    def attempt(self, restart: int, budget: Budget) -> None:
        options, assessed = self.options, self.setup.pruning
        assert self.plan.pruner is not None
        problem = replace(assessed, seed=derive(self.seed, restart))
        network = polish(
            problem.trained(self.full_network(), epochs=STARTING_EPOCHS), problem.rows, POLISHING_STEPS, 1e-5
        )
        if self.start and not self._accurate(network):
            network = self.start.network
        self.models.setdefault(levels.FULL, self.start or problem.model(network))
        modes = [options.retrain] if options.retrain is not None else [True, False][: options.restarts]
        for retrain in modes:
            surgery = problem.surgery(self.plan.pruner, epochs=RETRAINING_EPOCHS * retrain, tries=TRIES)
            self.attempts.append(path := [])
            for step in replace(surgery, allowed=self._accurate).path(network, options.weights or 1):
                path.append(step)
                if time.time() > budget.deadline:
                    break
            # The hard limits hold whatever they cost in error.
            for step in surgery.path(path.pop().network):
                path.append(step)
                if self.plan.allows(problem.size(step.network)):
                    break

    def _error(self, network: Network) -> float:
        model, unseen = self.setup.pruning.model(network), self.validation
        if unseen is None or self.options.max_error is None:
            return self.training_error(model)
        return self.plan.metric.error(model.outputs(unseen.columns), model.target.matrix(unseen.y))

    def _accurate(self, network: Network) -> bool:
        return self.options.max_error is None or self._error(network) <= self.options.max_error

    def conclude(self, budget: Budget) -> None:
        options, problem = self.options, self.setup.pruning
        steps = [step for path in self.attempts for step in path]
        limited = options.weights or options.max_error is not None
        if limited or (self.start and not self.validation):
            allowed = [step for step in steps if self.plan.allows(problem.size(step.network))] or steps
            steps = [min(allowed, key=self._rank)]
            if self.is_main and not any(self._accurate(path[0].network) for path in self.attempts):
                least = min(self._error(path[0].network) for path in self.attempts)
                raise InputError(
                    f"The {self.plan.metric.label} is {least:.4g} before any cut, "
                    f"which is over the limit of {options.max_error}. Raise it, or use a larger network."
                )
            if steps[0].network.n_weights > (options.weights or np.inf):
                self.stop_reason = "error" if options.max_error is not None else "no cut left"
        # Further training could break an error limit, and is not wanted without retraining.
        self.add_family(
            self.family, problem, steps, finish=options.retrain is not False and options.max_error is None
        )
        last = self.models.get(levels.Level(self.family, 1.0))
        nearest = min(self.attempts, key=lambda path: min(_gap(step, last) for step in path))
        self.paths[self.family] = self.path_table(problem, nearest)
        self.attempts = []

    def _rank(self, step: Step) -> tuple[float, ...]:
        """Within the error limit, then as near the wanted size as may be, then the most accurate."""
        size = step.network.n_weights
        wanted = self.options.weights or (1 if self.options.max_error is not None else size)
        return not self._accurate(step.network), max(size, wanted), self._error(step.network), step.objective

    def hurry(self, reason: str) -> None:
        if any(self.attempts):
            self.conclude(Budget())
        super().hurry(reason)

    def best_so_far(self) -> tuple[TableProblem, Network, bool]:
        return self.setup.search, self.full_network(), self.start is None


def _gap(step: Step, model: Model | None) -> tuple[int, float]:
    """How unlike the delivered model a step is, to find the path that it came from."""
    return abs(step.network.n_weights - (model.network.n_weights if model else 0)), step.objective
