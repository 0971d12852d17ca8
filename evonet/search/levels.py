"""Levels of reduction: the finished models, from large to small, that the outer folds choose among."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from evonet.api import Network
from evonet.evaluation.sampling import Sample
from evonet.model.model import Model
from evonet.network.polishing import polish
from evonet.network.training import train
from evonet.pruning.loop import Step
from evonet.pruning.paths import best_step, shrinking
from evonet.registry.loading import resolve
from evonet.search.table_problem import TableProblem

PENALTIES = (0.0, *(2.0**power for power in range(-2, 9)))
FINISHING_EPOCHS, LONG_TABLE_EPOCHS = 100, 30
POLISHING_STEPS = {"classification": 2, "regression": 30}


class Level(NamedTuple):
    """A family is a network that was pruned; `penalty` is what a weight cost when a step was picked."""

    family: str
    penalty: float = 0.0


SEARCHED, ALL_INPUTS, LINEAR_FAMILY, PRUNED = "searched", "all inputs", "linear", "pruned"
FULL, LINEAR, TRIVIAL = Level("full"), Level(LINEAR_FAMILY), Level("trivial")


def pruning_path(
    problem: TableProblem, network: Network, deadline: float = math.inf, retrain: bool = True
) -> list[Step]:
    """The path from a trained network. With no pruner, or no time, it goes only as far as the hard limits."""
    plan, path = problem.plan, []
    surgery = problem.surgery(plan.pruner or resolve("pruner", "obs"), **({} if retrain else {"epochs": 0}))
    for step in shrinking(network, surgery):
        path.append(step)
        if (plan.pruner is None or time.time() > deadline) and plan.allows(problem.size(step.network)):
            break
    return path


def levels_along(
    family: str,
    path: list[Step],
    problem: TableProblem,
    everything: Sample | None,
    penalties: Iterable[float] = PENALTIES,
) -> dict[Level, Model]:
    """The step for each penalty, finished on `everything` if that is given."""
    allowed = [step for step in path if problem.plan.allows(problem.size(step.network))]
    if not allowed:
        return {}
    picks = {
        Level(family, penalty): best_step(allowed, problem.rows, penalty).network for penalty in penalties
    }
    models = {network: finished(problem, network, everything) for network in dict.fromkeys(picks.values())}
    return {level: models[network] for level, network in picks.items()}


def finished(problem: TableProblem, network: Network, everything: Sample | None) -> Model:
    """Trained to a minimum of the exact objective, and then on all rows if the problem has only a sample."""
    model = problem.model(network)
    if everything is None:
        return model
    rows = replace(problem.rows, x=problem.rows.x[network.used_inputs])
    network = polish(
        train(model.network, rows, FINISHING_EPOCHS)[0], rows, POLISHING_STEPS[problem.dataset.task]
    )
    if len(everything.rows) > len(rows):
        network = train(
            network, replace(problem, inputs=model.inputs, sample=everything).rows, LONG_TABLE_EPOCHS
        )[0]
    return replace(model, network=network)
