"""Kitano against Miller on the N-X-N encoders: python tests/benchmarks/encoders.py [SEEDS]

A link from each input to its own output would solve an encoder at once, so there are no skip links, and
X is log2 N. Both encodings get the same loop, the same number of trained candidates, a bias on every neuron,
and first populations with the same mean number of working links. Random search shows what evolution adds.

Only the mean is matched, so the spread is printed too. Nonviable genomes cost nothing and a generation is
always finished, so counts below the population's size reflect viability and not the search.
"""

import sys

import numpy as np
from scipy.optimize import brentq
from scipy.stats import mannwhitneyu

import evonet
from evonet.registry.loading import resolve

SIZES = (4, 8, 16)
KITANO_DENSITY = 0.5
BUDGET = 200
SOLVED = 0.02  # the Brier score of a trained candidate
SEARCH = {"population": 10, "generations": 1000, "max_evaluations": BUDGET, "target_fitness": SOLVED}


def first_links(spec, size):
    """The mean and spread of the links in random genomes' networks, and the share that are viable."""
    encoding, rng = resolve("encoding", spec).build(size, size), np.random.default_rng(0)
    networks = [encoding.decode(encoding.random(rng)) for _ in range(400)]
    links = [network.mask[:, :-1].sum() for network in networks if network]
    return np.mean(links), np.std(links), len(links) / len(networks)


def matched(size):
    """Kitano's diagonal also removes neurons, so Miller's density is fitted to the links that are left."""
    shape = f"hidden={size.bit_length() - 1},skips=false"
    kitano, miller = f"kitano:{shape},density={KITANO_DENSITY}", f"miller:{shape},bias=false,density="
    links = first_links(kitano, size)[0]
    density = brentq(lambda d: first_links(f"{miller}{d}", size)[0] - links, 0.3, 1, xtol=0.005)
    return {"kitano": kitano, "miller": f"{miller}{density:.2f}"}


def run(table, spec, loop, seed):
    """The candidates trained until one was good enough, or infinity, and the best score."""
    try:
        result = evonet.evolve(
            table, encoding=spec, loop=loop, size_cost=0, pruner="none", random_state=seed, **SEARCH
        )
    except evonet.InputError as error:
        if "nonviable" not in str(error):
            raise
        return np.inf, np.inf
    solved = result.stop_reason == "target"
    return result.counts["evaluations"] if solved else np.inf, result.history[-1]["best"]


def main(seeds):
    for size in SIZES:
        table, costs = evonet.read_table(f"encoder:size={size}"), {}
        print(f"{size}-{size.bit_length() - 1}-{size}, at most {BUDGET} candidates trained")
        for name, spec in matched(size).items():
            links, spread, viable = first_links(spec, size)
            print(f"  {spec}: starts with {links:.1f} links (s.d. {spread:.1f}), {viable:.0%} viable")
            for loop in ("generational", "random"):
                cost, best = np.transpose([run(table, spec, loop, seed) for seed in range(seeds)])
                costs[name, loop] = cost
                print(
                    f"    {loop:<13}solved {np.isfinite(cost).sum()} of {seeds}; "
                    f"median {np.median(cost):.0f} candidates, best score {np.median(best):.4f}"
                )
        test = mannwhitneyu(costs["kitano", "generational"], costs["miller", "generational"])
        print(f"  kitano against miller, candidates to solve: Mann-Whitney p = {test.pvalue:.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
