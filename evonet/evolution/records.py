"""What a callback is told about a generation. None of it is gathered unless one is attached."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from evonet.api import FIXED_LENGTH
from evonet.errors import PluginError
from evonet.evolution.individual import Individual
from evonet.evolution.operators import Bound


@dataclass(frozen=True)
class Birth:
    """How one child was made."""

    parents: tuple[int | None, int | None]  # places in the population before; it began as a copy of the first
    crossed: bool
    sources: list[int] | None  # for each gene, 0 or 1 for the parent that gave it; None if that can't be told
    after_crossover: list[Any]
    after_mutation: list[Any]
    child: Individual  # repaired and judged

    @classmethod
    def of(
        cls,
        population: list[Individual],
        parents: tuple[Individual, Individual],
        crossed: bool,
        sources: list[int] | None,
        after_crossover: list[Any],
        child: Individual,
    ) -> "Birth":
        first, second = (next((i for i, one in enumerate(population) if one is p), None) for p in parents)
        if sources and [parents[side][i] for i, side in enumerate(sources)] != after_crossover:
            sources = None
        return cls((first, second), crossed, sources, after_crossover, list(child), child)


@dataclass(frozen=True)
class Generation:
    """Passed to each callback after a generation. Number 0 is the first population."""

    number: int
    population: list[Individual]
    best: Individual  # so far
    record: dict[str, Any]  # this generation's row of the history
    births: list[Birth]
    odds: list[float] | None  # each member's chance at one pick, if the selection can say
    encoding: Any


def traced_sources(mate: Bound, first: Individual, second: Individual) -> list[list[int] | None]:
    """Where `mate` is about to cut, found by running a copy of it, generator and all, on marked genes."""
    if mate.encoding.genome not in FIXED_LENGTH:
        return [None, None]
    marked = deepcopy(first), deepcopy(second)
    marked[0][:], marked[1][:] = [0] * len(first), [1] * len(second)
    try:
        one, other = deepcopy(mate, {id(mate.encoding): mate.encoding}).call(*marked)
    except PluginError:  # it reads the genes, so marks mean nothing to it
        return [None, None]
    if not {0, 1}.issuperset([*one, *other]):
        return [None, None]
    return [[int(side) for side in one], [1 - int(side) for side in other]]
