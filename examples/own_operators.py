"""An adaptive mutation and a pruner that reads activations, with no packaging. From the command line:

evonet evolve wine --encoding miller --mutation own_operators.py:OneFifth --pruner own_operators.py:quietest
"""

import numpy as np

import evonet


@evonet.for_genomes("bits")
class OneFifth:
    """Rechenberg's rule: flip more bits while over a fifth of the children beat their parents, else fewer."""

    def __init__(self, flips: float = 2.0):
        self.flips = flips

    def __call__(self, genome, *, rng):
        for place in np.flatnonzero(rng.random(len(genome)) < self.flips / len(genome)):
            genome[place] = 1 - genome[place]
        return (genome,)

    def observe(self, generation, parents, children):
        wins = [child.fitness > parent.fitness for parent, child in zip(parents, children, strict=True)]
        self.flips = max(1.0, self.flips * (1.2 if np.mean(wins) > 0.2 else 1 / 1.2))


def quietest(network, rows, curvature):
    """Cut the link whose signal varies least over the rows, and move its mean into the neuron's bias."""
    signals = network.activations(rows.x)
    neurons, sources = network.positions
    is_bias = sources == network.mask.shape[1] - 1
    links = np.flatnonzero(~is_bias)
    spreads = np.abs(network.vector[links]) * signals.std(axis=1)[sources[links]]
    for spread, link in sorted(zip(spreads, links, strict=True)):
        mean = network.vector[link] * signals[sources[link]].mean()
        yield evonet.Cut([link], spread, change=mean * (is_bias & (neurons == neurons[link])))


if __name__ == "__main__":
    wine = evonet.read_table("wine")
    print(evonet.evolve(wine, encoding="miller", mutation=OneFifth, pruner=quietest, cv=2, random_state=0))
