"""The share of a paper-preset search spent in the compiled trainer, and our loop beside DEAP's eaSimple."""

import random

import numpy as np
from common import table, timed
from deap import algorithms, base, creator, tools

import evonet
from evonet.network import kernels

GENES, POPULATION, GENERATIONS = 100, 300, 40


def share_in_trainer(X, y):
    compiled, inside = kernels.fit, []
    kernels.fit = lambda *arguments: inside.append(timed(compiled, *arguments)[1])
    _, seconds = timed(evonet.reduce, X, y, preset="paper", cv=None, random_state=0)
    kernels.fit = compiled
    return sum(inside) / seconds, seconds


def textbook(seed):
    """The OneMax set-up of DEAP's documentation."""
    random.seed(seed)
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, creator.Individual, lambda: random.randint(0, 1), GENES)
    toolbox.register("evaluate", lambda individual: (sum(individual),))
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.05)
    toolbox.register("select", tools.selTournament, tournsize=3)
    best, statistics = tools.HallOfFame(1), tools.Statistics(lambda individual: individual.fitness.values)
    statistics.register("mean", np.mean)
    population = tools.initRepeat(list, toolbox.individual, POPULATION)
    algorithms.eaSimple(population, toolbox, 0.5, 0.2, GENERATIONS, statistics, best, verbose=False)
    return best[0].fitness.values[0]


def ours(seed):
    rates = {"crossover_rate": 0.5, "mutation_rate": 0.2, "mutation": "flip:rate=0.05", "elite": 0}
    sizes = {"length": GENES, "population": POPULATION, "generations": GENERATIONS}
    return evonet.optimize(sum, random_state=seed, **rates, **sizes).fitness


X, y = table("wdbc")
evonet.reduce(X, y, cv=None)
for title, data in (("400 rows, 12 inputs", (X.iloc[:400, :12], y[:400])), ("wine", table("wine"))):
    print(title, "{:.0%} of {:.1f} s is inside the trainer (target 75%)".format(*share_in_trainer(*data)))

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)
ours(0)
(best, seconds), (peer_best, peer_seconds) = np.median(
    [[timed(ours, s), timed(textbook, s)] for s in range(9)], axis=0
)
print(
    f"OneMax: {seconds * 1e3:.0f} ms against {peer_seconds * 1e3:.0f} ms, "
    f"{peer_seconds / seconds:.1f}x (target 2x); "
    f"best {best:.0f} against {peer_best:.0f}"
)
