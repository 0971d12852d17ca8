from itertools import combinations, product

import pytest

import evonet
from evonet.evolution.operators import fits
from evonet.registry.loading import installed
from evonet.seeds import stream

KINDS = ("encoding", "selection", "crossover", "mutation", "pruner")


def pairwise():
    """Fitting combinations of the built-ins, picked greedily until every fitting pair is in one."""
    plugins = [
        [one for one in installed().of_kind(kind) if one.package == "evonet-toolkit"] for kind in KINDS
    ]
    encodings = {plugin.name: plugin.build(2, 1, rng=stream()) for plugin in plugins[0]}
    fitting = [
        tuple(plugin.name for plugin in row)
        for row in product(*plugins)
        if all(fits(plugin, encodings[row[0].name]) for plugin in row)
    ]
    pairs = {row: set(combinations(row, 2)) for row in fitting}
    left = set().union(*pairs.values())
    while left:
        row = max(fitting, key=lambda row: len(pairs[row] & left))
        left -= pairs[row]
        yield row


@pytest.mark.parametrize("names", list(pairwise()), ids=" ".join)
def test_every_fitting_pair_runs(names):
    options = dict(zip(KINDS, names, strict=True)) | {"population": 10, "generations": 2, "crossover_rate": 1}
    result = evonet.evolve(evonet.read_table("xor"), random_state=0, **options)
    assert [result.plugins[kind]["name"] for kind in KINDS] == list(names)
    assert len(result.history) == 3 and result.training_error == 0


def test_an_operator_that_does_not_fit_is_refused_with_those_that_do():
    problem = evonet.Problem.from_data(evonet.read_table("xor"))
    with pytest.raises(evonet.InputError, match="'flip' does not fit.*symbols. These do: redraw"):
        evonet.build_toolbox(problem, encoding="kitano", mutation="flip")
