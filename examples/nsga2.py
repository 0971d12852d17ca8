"""Error against size, with DEAP's NSGA-II as the selection. A fitness is (error, weights), both minimised."""

import random

from deap import algorithms, tools
from sklearn.datasets import load_wine

import evonet

problem = evonet.Problem.from_data(*load_wine(return_X_y=True), size_cost=0)
toolbox = evonet.build_toolbox(problem, encoding="miller", mutation="resize", seed=0)
# A nonviable network's error is infinite, which would spoil the crowding distances.
toolbox.register("select", lambda everyone, k: tools.selNSGA2([one for one in everyone if not one.failed], k))

random.seed(0)
front = tools.ParetoFront(similar=lambda one, other: one.fitness == other.fitness)
algorithms.eaMuPlusLambda(
    toolbox.population(n=20), toolbox, 20, 20, cxpb=0.3, mutpb=0.7, ngen=15, halloffame=front, verbose=False
)

print("weights  out-of-bag Brier score (the search's own, which flatters)")
for error, weights in (one.fitness.values for one in front):
    print(f"{weights:7.0f}  {error:.4f}")
