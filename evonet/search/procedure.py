"""Everything that is done with one set of training rows. Each outer fold repeats all of it."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from evonet.api import Array, Network
from evonet.errors import InputError
from evonet.evolution.engine import Evolution, Spread
from evonet.model.dataset import Dataset
from evonet.model.model import Model
from evonet.network.blas import one_thread
from evonet.pruning.loop import Step
from evonet.registry.loading import resolve
from evonet.search import levels
from evonet.search.calibration import Calibrated, calibrate, smooth_plan, with_best_decay
from evonet.search.levels import Level, finished, levels_along, pruning_path
from evonet.search.plan import Plan
from evonet.search.schedule import Budget, Job
from evonet.search.stages import InputProblem, ranked_masks
from evonet.search.table_problem import TableProblem
from evonet.search.toolbox import build_toolbox, operators_of
from evonet.seeds import derive

MOST_FULL_HIDDEN = 64
RESTARTS = 3
Task = Callable[[Budget], None]


class Procedure(Job):
    """A list of tasks, each with its rough share of the time, that ends in a model for every level.

    `judged` says whether held-out rows will compare the levels. If not, only the main family is made.
    """

    family = levels.SEARCHED

    def __init__(self, dataset: Dataset, plan: Plan, rows: Array, fold: int | None, judged: bool) -> None:
        super().__init__()
        self.dataset, self.plan, self.rows, self.judged = dataset, plan, rows, judged
        self.seed, self.is_main = derive(plan.seed, fold), fold is None
        self.tasks: list[tuple[Task, float]] = []
        self.finished_tasks = 0
        self.models: dict[Level, Model] = {}
        self.paths: dict[str, list[dict[str, Any]]] = {}
        self.cut_short: str | None = None
        self.stop_reason: str | None = None  # of a procedure that has no search
        self.search_error: float | None = None
        self.setup: Calibrated

    @property
    def done(self) -> bool:
        return self.finished_tasks == len(self.tasks)

    @property
    def share_done(self) -> float:
        shares = [share for _, share in self.tasks]
        partly = shares[self.finished_tasks] * super().share_done if self._searching else 0.0
        return (sum(shares[: self.finished_tasks]) + partly) / sum(shares)

    @property
    def _searching(self) -> bool:
        return not self.done and self.evolution is not None and self.evolution.stop_reason is None

    def advance(self, budget: Budget, spread: Spread = map) -> None:
        with one_thread():
            while not self.done:
                if self._searching:
                    super().advance(budget, spread)
                else:
                    self.tasks[self.finished_tasks][0](budget)
                    self.finished_tasks += 1
                if time.time() > budget.deadline:
                    self.hurry("seconds")
                if time.time() > budget.pause or (self.evolution and self.evolution.news):
                    return

    def hurry(self, reason: str) -> None:
        """End now, with the best network so far if there is no model yet."""
        if not any(level.family == self.family for level in self.models):
            problem, network, trains = self.best_so_far()
            network = problem.trained(network, epochs=2 * self.plan.epochs) if trains else network
            path = pruning_path(problem, network, deadline=0, retrain=trains)
            self.models |= levels_along(self.family, path, problem, None)
        self.cut_short, self.finished_tasks = reason, len(self.tasks)

    def best_so_far(self) -> tuple[TableProblem, Network, bool]:
        """A network on the search's rows, and whether it is to be trained."""
        return self.setup.search, self.setup.search.layered(self.setup.hidden), True

    @property
    def full_size(self) -> dict[str, int]:
        problem = self.setup.pruning
        return problem.size(self.full_network())

    def full_network(self) -> Network:
        hidden = 2 * len(self.setup.pruning.inputs) + 1
        return self.setup.pruning.layered(hidden if self.plan.paper else min(hidden, MOST_FULL_HIDDEN))

    def add_family(self, family: str, problem: TableProblem, path: list[Step], finish: bool = True) -> None:
        self.paths[family] = self.path_table(problem, path)
        if self.dataset.exhaustive:
            path = [min(reversed(path), key=lambda step: self._shortfall(problem, step.network))]
        self.models |= levels_along(family, path, problem, self.setup.everything if finish else None)

    def path_table(self, problem: TableProblem, path: list[Step]) -> list[dict[str, Any]]:
        """Each step's size, training objective per row and, for the search on all rows, training error."""
        table = [problem.size(step.network) | {"loss": step.objective / len(problem.rows)} for step in path]
        if self.is_main:
            for line, step in zip(table, path, strict=True):
                line["error"] = self.training_error(problem.model(step.network), problem.sample.rows)
        return table

    def _shortfall(self, problem: TableProblem, network: Network) -> tuple[bool, float]:
        return not self.plan.allows(problem.size(network)), self.training_error(problem.model(network))

    def training_error(self, model: Model, rows: Array | None = None) -> float:
        dataset, rows = self.dataset, self.rows if rows is None else rows
        weights = None if dataset.weights is None else dataset.weights[rows]
        return self.plan.metric.error(
            model.outputs(dataset.columns, rows), model.target.matrix(dataset.y[rows]), weights
        )

    def fit_linear(self, budget: Budget) -> None:
        search, pruning = self.setup.search, self.setup.pruning
        trial = replace(search, plan=smooth_plan(self.plan, self.dataset), inputs=pruning.inputs)
        problem = pruning.changed(decay=with_best_decay(trial, 0, budget.deadline)[0].decay)
        self.linear_models(problem, problem.trained(problem.layered(0)), budget)
        constant = problem.changed(columns=())
        self.models[levels.TRIVIAL] = constant.model(constant.trained(constant.layered(0)))

    def linear_models(self, problem: TableProblem, network: Network, budget: Budget) -> None:
        self.models[levels.LINEAR] = finished(problem, network, self.setup.everything)

    def fit_full(self, budget: Budget) -> None:
        problem = self.setup.pruning
        network = problem.trained(self.full_network(), epochs=levels.FINISHING_EPOCHS)
        self.models[levels.FULL] = finished(problem, network, self.setup.everything)

    def selectable(self, level: Level) -> bool:
        return level.family == self.family


class Topology(Procedure):
    """One stage: a search for a topology on all inputs."""

    def __init__(self, dataset: Dataset, plan: Plan, rows: Array, fold: int | None, judged: bool) -> None:
        super().__init__(dataset, plan, rows, fold, judged)
        searching = 30 if plan.paper else 1
        self.tasks = [(self.calibrate, 0.3), (self.start_search, 0.01), (self.finish_search, searching)]
        if judged:
            self.tasks += [(self.fit_linear, 0.1), (self.fit_full, 0.1)]

    def calibrate(self, budget: Budget) -> None:
        self.setup = calibrate(self.dataset, self.plan, self.rows, self.seed, deadline=budget.search_deadline)

    def start_search(self, budget: Budget) -> None:
        plan, settings = self.plan, self.plan.stages["topology"]
        toolbox = build_toolbox(
            self.setup.search,
            encoding=plan.encoding,
            pruner=plan.pruner,
            seed=self.seed,
            **operators_of(settings),
        )
        self.evolution = Evolution(toolbox, settings, max_evaluations=plan.max_evaluations, racing=True)

    def best_so_far(self) -> tuple[TableProblem, Network, bool]:
        best = self.evolution.best if self.evolution else None
        if best is None:
            return super().best_so_far()
        problem, toolbox, genome = self.winner(best)
        return problem, toolbox.blueprint(genome), getattr(toolbox.encoding, "trains", True)

    def winner(self, best: Any) -> tuple[TableProblem, Any, Any]:
        """The best individual's problem, the toolbox that decodes it, and its genome."""
        assert self.evolution is not None
        return self.setup.search, self.evolution.toolbox, best

    def finish_search(self, budget: Budget) -> None:
        if self.evolution is None or self.evolution.best is None:
            raise InputError(
                "Every candidate was nonviable or failed. Try a larger population or another encoding."
            )
        searched, network, trains = self.best_so_far()
        in_metric = replace(searched, plan=replace(self.plan, fitness=self.plan.metric))
        error = in_metric.assess(network, self.plan.epochs if trains else 0).detail.error
        self.search_error = error * searched.target.scale
        problem = self.setup.pruning.changed(searched.groups)
        start = problem.trained(network, RESTARTS) if trains else network
        self.add_family(
            self.family, problem, pruning_path(problem, start, budget.deadline, trains), finish=trains
        )


class TwoStage(Topology):
    """Input masks outside, any encoding inside."""

    def __init__(self, dataset: Dataset, plan: Plan, rows: Array, fold: int | None, judged: bool) -> None:
        super().__init__(dataset, plan, rows, fold, judged)
        self.ranking: list[str] = []
        if not plan.paper:
            self.tasks.insert(1, (self.fit_all_inputs, 0.5))

    def calibrate(self, budget: Budget) -> None:
        screen, deadline = not self.plan.paper, budget.search_deadline
        self.setup = calibrate(
            self.dataset, self.plan, self.rows, self.seed, screen=screen, deadline=deadline
        )

    def fit_all_inputs(self, budget: Budget) -> None:
        """Prune a network of every input. The longer a column survives, the higher it ranks."""
        problem = self.setup.pruning
        ranker = replace(
            problem, plan=replace(self.plan, pruner=self.plan.pruner or resolve("pruner", "obs"))
        )
        path = pruning_path(
            ranker, problem.trained(problem.layered(self.setup.hidden)), budget.search_deadline
        )
        survivors = (name for step in reversed(path) for name in problem.model(step.network).columns)
        self.ranking = list(dict.fromkeys(survivors))
        if self.judged:
            self.add_family(levels.ALL_INPUTS, problem, path if self.plan.pruner else path[:1])

    def start_search(self, budget: Budget) -> None:
        plan, settings, table = self.plan, self.plan.stages["outer"], self.setup.search
        toolbox = build_toolbox(
            InputProblem(table, self.setup.hidden), seed=self.seed, **operators_of(settings)
        )
        first = []
        if not plan.paper and settings.loop != "random":
            ranking = self.setup.ranking or self.ranking
            first = ranked_masks(list(table.groups), ranking, settings.population or 4, plan.max_inputs)
        self.evolution = Evolution(
            toolbox, settings, max_evaluations=plan.max_evaluations, first=first, racing=not plan.paper
        )

    def winner(self, best: Any) -> tuple[TableProblem, Any, Any]:
        candidate, outer = best.verdict.detail, InputProblem(self.setup.search, self.setup.hidden)
        return (
            outer.table.changed(candidate.columns),
            outer.inner_toolbox(candidate.columns),
            candidate.genome,
        )

    def linear_models(self, problem: TableProblem, network: Network, budget: Budget) -> None:
        if not self.plan.paper:
            self.add_family(levels.LINEAR_FAMILY, problem, pruning_path(problem, network, budget.deadline))
        super().linear_models(problem, network, budget)

    def selectable(self, level: Level) -> bool:
        return (
            level.family in (self.family, levels.FULL.family) if self.plan.paper else level != levels.TRIVIAL
        )
