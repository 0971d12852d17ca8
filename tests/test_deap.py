import random
from functools import partial

import numpy as np
import pytest
from deap import algorithms, base, tools

import evonet

LOOPS = {
    "eaSimple": partial(algorithms.eaSimple, cxpb=0.6, mutpb=0.4),
    "eaMuPlusLambda": partial(algorithms.eaMuPlusLambda, mu=20, lambda_=20, cxpb=0.6, mutpb=0.4),
}


def best_of(loop, toolbox, generations):
    random.seed(0)
    population, _ = LOOPS[loop](toolbox.population(n=20), toolbox, ngen=generations, verbose=False)
    return tools.selBest(population, 1)[0]


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("encoding", ["mask", "miller", "kitano", "weights"])
def test_deaps_loops_solve_xor_with_our_toolbox(loop, encoding):
    problem = evonet.Problem.from_data(evonet.read_table("xor"))
    toolbox = evonet.build_toolbox(problem, encoding=encoding, selection="rank", pruner="obs", seed=0)
    assert isinstance(toolbox, base.Toolbox)
    model = toolbox.model(toolbox.prune(toolbox.decode(best_of(loop, toolbox, 2))))
    assert model.predict(np.array([[0, 0], [0, 1], [1, 0], [1, 1]])).astype(int).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("loop", LOOPS)
def test_deaps_loops_minimise_a_function_within_its_bounds(loop):
    problem = evonet.Problem.from_function(sum, length=4, maximize=False, bounds=(1, 3))
    best = best_of(loop, evonet.build_toolbox(problem, seed=0), 30)
    assert min(best) >= 1 and best.fitness.values[0] < 4.3


def test_deaps_operators_repeat_and_leave_the_global_generator_alone():
    operators = {
        "selection": partial(tools.selTournament, tournsize=3),
        "crossover": tools.cxTwoPoint,
        "mutation": partial(tools.mutFlipBit, indpb=0.05),
    }
    runs = []
    for seed in (1, 2):
        random.seed(seed)
        runs.append(evonet.optimize("onemax:length=20", random_state=0, **operators))
        assert random.random() == random.Random(seed).random()
    assert runs[0].solved and runs[0].population == runs[1].population
