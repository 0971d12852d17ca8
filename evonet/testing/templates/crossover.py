"""A crossover for evonet."""

from evonet.api import FIXED_LENGTH, Count, Generator, Genome, Register, for_genomes, hookimpl


@for_genomes(*FIXED_LENGTH)
def cross(first: Genome, second: Genome, *, rng: Generator, genes: Count = 3) -> tuple[Genome, Genome]:
    """Swap a run of `genes` genes. The parents are copies, so they can be changed in place."""
    start = rng.integers(len(first))
    run = slice(start, start + genes)
    first[run], second[run] = second[run], first[run]
    return first, second


@hookimpl
def register_crossovers(register: Register) -> None:
    register("NAME", cross)
