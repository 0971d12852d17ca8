"""Program trees, and their operators on `deap.gp`. A genome is a tree's instructions in prefix order.

`deap.gp` draws from the global generator. evonet seeds that for any operator that takes no `rng`.
"""

import random
from functools import partial
from typing import Any

from deap import gp

from evonet.api import Genome, for_genomes

ARITY = {"series": 2, "parallel": 2, "cut": 1, "next": 1, "wait": 1, "end": 0}

INSTRUCTIONS = gp.PrimitiveSet("cell", 0)
for _name, _arity in ARITY.items():
    if _arity:
        INSTRUCTIONS.addPrimitive(None, _arity, _name)  # a cell reads the tree, so nothing is compiled
    else:
        INSTRUCTIONS.addTerminal(_name, _name)

MUTATIONS = (
    partial(gp.mutUniform, expr=partial(gp.genGrow, min_=0, max_=2), pset=INSTRUCTIONS),
    partial(gp.mutInsert, pset=INSTRUCTIONS),
    partial(gp.mutNodeReplacement, pset=INSTRUCTIONS),
    gp.mutShrink,
)


def tree_of(genome: Genome) -> Any:
    return gp.PrimitiveTree(INSTRUCTIONS.mapping[name] for name in genome)


def _varied(operator: Any, encoding: Any, *genomes: Genome) -> tuple[Genome, ...]:
    """A child that has grown too long gives way to a parent."""
    trees = gp.staticLimit(len, encoding.longest)(operator)(*map(tree_of, genomes))
    return tuple([node.name for node in tree] for tree in trees)


@for_genomes("cell programs")
def subtree_swap(first: Genome, second: Genome, *, encoding: Any) -> tuple[Genome, ...]:
    """Swap a random subtree of each parent."""
    return _varied(gp.cxOnePoint, encoding, first, second)


@for_genomes("cell programs")
def regrow(genome: Genome, *, encoding: Any) -> tuple[Genome, ...]:
    """Grow a subtree anew, or insert, replace or remove one instruction."""
    return _varied(random.choice(MUTATIONS), encoding, genome)
