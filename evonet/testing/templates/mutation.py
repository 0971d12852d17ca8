"""A mutation for evonet."""

from evonet.api import Count, Generator, Genome, Register, for_genomes, hookimpl


@for_genomes("bits")
def mutate(genome: Genome, *, rng: Generator, bits: Count = 1) -> tuple[Genome]:
    """Flip exactly `bits` bits. As in DEAP, the result is a tuple of one genome."""
    for place in rng.permutation(len(genome))[:bits]:
        genome[place] = 1 - genome[place]
    return (genome,)


@hookimpl
def register_mutations(register: Register) -> None:
    register("NAME", mutate)
