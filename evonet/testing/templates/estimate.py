"""An estimate of a candidate's error for evonet."""

from dataclasses import dataclass

from evonet.api import Array, Count, Generator, Register, Sampler, Trials, hookimpl


@dataclass
class WorstSplit:
    """The worst error on `count` random held-out thirds."""

    count: Count = 3

    def resamples(self, sampler: Sampler, rng: Generator) -> list[Array]:
        return [sampler.split(1 / 3, rng) for _ in range(self.count)]

    def combine(self, trials: Trials) -> float:
        """Also called after only the first few resamples, to drop a poor candidate early."""
        return float(trials.held_out.max())


@hookimpl
def register_estimates(register: Register) -> None:
    register("NAME", WorstSplit)
