"""Real genes: the weights themselves."""

from typing import Any

import numpy as np

from evonet.api import Array, Generator, Genome, Network
from evonet_plugins.matrices import Hidden, room_for

# Without training the search must do all the learning, but each candidate is far cheaper.
UNTRAINED = {"population": 30, "generations": 60, "patience": 15, "mutation": "gaussian:rate=0.2"}


class Weights:
    """One gene per weight of a perceptron: where training starts or, with `train=false`, the network itself.

    Trained weights are never written back to the genome (the Baldwin effect).
    """

    genome = "reals"
    crossover = "neuron-swap"
    mutation = "gaussian:rate=0.1"

    def __init__(
        self, inputs: int, outputs: int, *, hidden: Hidden | None = None, train: bool = True
    ) -> None:
        self.shape = Network.layered(inputs, room_for(inputs, hidden), outputs)
        self.trains = train
        self.settings: dict[str, Any] = {} if train else UNTRAINED

    def random(self, rng: Generator) -> Genome:
        reads = self.shape.mask.sum(axis=1)[self.shape.positions[0]]
        return list((rng.standard_normal(len(reads)) / np.sqrt(reads)).tolist())

    def inherit(self, genome: Genome, source: "Weights", origins: list[int | None]) -> Genome:
        """Weights follow their neurons. Those of a new input or neuron start near zero."""
        old, new = source.decode(genome), self.shape
        shared = min(old.n_hidden, new.n_hidden)
        rows = np.r_[:shared, -new.n_outputs : 0]
        weights = 0.01 * np.cos(np.arange(new.mask.size)).reshape(new.mask.shape)  # unlike one another
        hidden = [(new.n_inputs + neuron, old.n_inputs + neuron) for neuron in range(shared)]
        for column, origin in [*enumerate(origins), *hidden, (-1, -1)]:
            if origin is not None:
                weights[rows, column] = old.weights[rows, origin]
        return list(weights[new.mask].tolist())

    def neuron_genes(self) -> list[Array]:
        return [np.flatnonzero(self.shape.positions[0] == row) for row in range(len(self.shape.mask))]

    def decode(self, genome: Genome) -> Network:
        return self.shape.with_vector(np.array(genome, float))
