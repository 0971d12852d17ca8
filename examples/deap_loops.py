"""evonet's toolbox in DEAP's own loops: evolve a network's links for the wine table, then prune it."""

import random

from deap import algorithms, tools
from sklearn.datasets import load_wine

import evonet

problem = evonet.Problem.from_data(*load_wine(return_X_y=True))
toolbox = evonet.build_toolbox(problem, encoding="miller", selection="rank", pruner="obs", seed=0)
random.seed(0)  # DEAP's loops decide who is crossed and mutated with the global generator

simple, _ = algorithms.eaSimple(toolbox.population(n=20), toolbox, cxpb=0.6, mutpb=0.4, ngen=5, verbose=False)
plus, _ = algorithms.eaMuPlusLambda(
    toolbox.population(n=10), toolbox, mu=10, lambda_=20, cxpb=0.6, mutpb=0.4, ngen=5, verbose=False
)

for name, population in (("eaSimple", simple), ("eaMuPlusLambda", plus)):
    best = tools.selBest(population, 1)[0]
    network = toolbox.decode(best)
    print(f"{name}: score {best.fitness.values[0]:.4f}, {network} pruned to {toolbox.prune(network)}")
