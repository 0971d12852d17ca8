"""One of DEAP's operators, unchanged. evonet seeds the generator that it draws from, so runs repeat."""

from functools import partial

from deap import tools

import evonet


@evonet.hookimpl
def register_crossovers(register):
    """In an installed plugin, this line makes `--crossover uniform-deap:indpb=0.3` work."""
    register("uniform-deap", tools.cxUniform, indpb=0.5)


if __name__ == "__main__":
    # In a script there is nothing to register: pass the operator itself.
    found = evonet.optimize("onemax", crossover=partial(tools.cxUniform, indpb=0.5), random_state=0)
    print(f"{found.fitness:.0f} ones after {found.generations} generations")
