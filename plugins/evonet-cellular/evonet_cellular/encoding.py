"""A network grown from one cell that reads a program tree (Gruau 1994)."""

from collections import deque
from collections.abc import Hashable
from itertools import accumulate

import numpy as np

from evonet.api import Count, Generator, Genome, Network
from evonet_cellular.trees import ARITY, tree_of

MOST_FIRST_CELLS = 10


class Cellular:
    """One cell, wired to every input and output, divides and rewires itself. Each cell ends as a neuron.

    `longest` is the most instructions in a program.
    """

    genome = "cell programs"
    crossover = "subtree-swap"
    mutation = "regrow"

    def __init__(self, inputs: int, outputs: int, *, longest: Count = 63) -> None:
        self.inputs, self.outputs, self.longest = inputs, outputs, longest

    def random(self, rng: Generator) -> Genome:
        def program(cells: int) -> Genome:
            if rng.random() < 0.2:
                return [("cut", "next", "wait")[rng.integers(3)], *program(cells)]
            if cells == 1:
                return ["end"]
            first = int(rng.integers(1, cells))
            return ["series" if rng.random() < 0.2 else "parallel", *program(first), *program(cells - first)]

        genome = program(int(rng.integers(MOST_FIRST_CELLS)) + 1)
        return genome if len(genome) <= self.longest else self.sized(genome.count("end"))

    def sized(self, hidden: int) -> Genome:
        cells = min(hidden, (self.longest + 1) // 2)
        return (
            ["parallel", *self.sized(cells // 2), *self.sized(cells - cells // 2)] if cells > 1 else ["end"]
        )

    def inherit(self, genome: Genome, source: "Cellular", origins: list[int | None]) -> Genome:
        return genome

    def valid(self, genome: Genome) -> bool:
        """Whether it is one whole tree: no branch is left open, and none closes before the end."""
        if not ARITY.keys() >= set(genome):
            return False
        *before, last = accumulate((ARITY[name] - 1 for name in genome), initial=1)
        return last == 0 and all(before)

    def key(self, genome: Genome) -> Hashable:
        return tuple(map(tuple, self.grown(genome).values()))

    def decode(self, genome: Genome) -> Network | None:
        sources = self.grown(genome)
        # The outputs were numbered before the cells, and `from_links` wants them last.
        place = np.r_[
            : self.inputs, -self.outputs : 0, self.inputs : self.inputs + len(sources) - self.outputs
        ]
        links = np.zeros((len(place), len(place)), bool)
        for neuron, reads in sources.items():
            links[place[reads], place[neuron]] = True
        return Network.from_links(self.inputs, self.outputs, links)

    def grown(self, genome: Genome) -> dict[int, list[int]]:
        """What each output and cell reads, in order. Cells take turns, one instruction each."""
        tree, ancestor = tree_of(genome), self.inputs + self.outputs
        sources = {output: [ancestor] for output in range(self.inputs, ancestor)}
        sources[ancestor] = list(range(self.inputs))
        turns = deque([(ancestor, 0, 0)])
        while turns:
            cell, step, pointer = turns.popleft()
            instruction, reads = genome[step], sources[cell]
            if instruction == "cut" and reads:
                del reads[pointer % len(reads)]
            if instruction != "end":
                turns.append((cell, step + 1, pointer + (instruction == "next")))
            if ARITY[instruction] == 2:
                sister, in_series = self.inputs + len(sources), instruction == "series"
                for others in sources.values():
                    if cell in others:
                        at = others.index(cell)
                        others[at : at + 1] = [sister] if in_series else [cell, sister]
                sources[sister] = [cell] if in_series else list(reads)
                turns.append((sister, tree.searchSubtree(step + 1).stop, pointer))
        return sources
