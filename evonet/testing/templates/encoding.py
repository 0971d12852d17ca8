"""An encoding for evonet."""

from evonet.api import Count, Generator, Genome, Network, Register, hookimpl


class Layers:
    """Two hidden layers, with one bit for each neuron that they may have."""

    genome = "bits"
    crossover = "uniform"
    mutation = "flip"

    def __init__(self, inputs: int, outputs: int, *, width: Count = 6) -> None:
        self.inputs, self.outputs, self.width = inputs, outputs, width

    def random(self, rng: Generator) -> Genome:
        return list(rng.integers(2, size=2 * self.width).tolist())

    def decode(self, genome: Genome) -> Network | None:
        """None marks a genome as nonviable. For any other wiring, see `Network.from_links`."""
        hidden = [sum(genome[: self.width]), sum(genome[self.width :])]
        return Network.layered(self.inputs, hidden, self.outputs) if any(hidden) else None


@hookimpl
def register_encodings(register: Register) -> None:
    register("NAME", Layers)
