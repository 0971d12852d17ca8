import ast
from pathlib import Path

import numpy as np
import pytest

import evonet
import evonet_cellular
from evonet.testing import assert_conforms
from evonet_cellular.encoding import Cellular


@pytest.mark.parametrize(
    ("kind", "name"), [("encoding", "cellular"), ("crossover", "subtree-swap"), ("mutation", "regrow")]
)
def test_it_keeps_the_contracts(kind, name):
    assert_conforms(kind, name)


@pytest.mark.parametrize(
    ("program", "reads"),
    [
        ("end", ["110", "001"]),
        ("parallel end end", ["1100", "1100", "0011"]),
        ("series end end", ["1100", "0010", "0001"]),
        ("parallel cut end next cut wait end", ["0100", "1000", "0011"]),
        ("series parallel end end end", ["11000", "11000", "00110", "00001"]),
        # Cells take turns: the second cuts its link after the first has divided, or before.
        ("series parallel end end cut end", ["1100", "0010", "0001"]),
        ("series wait parallel end end cut end", None),
    ],
)
def test_a_program_grows_its_network(program, reads):
    network = Cellular(2, 1).decode(program.split())
    assert reads == (network and ["".join(map(str, row)) for row in network.mask[:, :-1].astype(int)])


def test_networks_agree_with_a_naive_evaluator():
    rng, encoding, row = np.random.default_rng(0), Cellular(3, 2), [0.2, 0.5, 0.9]

    def total(neuron, sources):
        return sum(0.5 * (row[one] if one < 3 else np.tanh(total(one, sources))) for one in sources[neuron])

    for genome in (encoding.random(rng) for _ in range(100)):
        network = encoding.decode(genome)
        expected = [total(output, encoding.grown(genome)) for output in (3, 4)]
        assert (network is not None) == all(expected)
        if network:
            weights = np.full(network.mask.shape, 0.5)
            weights[:, -1] = 0
            assert network.with_weights(weights).forward([row])[0] == pytest.approx(expected)


@pytest.mark.parametrize("program", ["", "parallel end", "end end", "end parallel end", "jump end"])
def test_only_a_whole_tree_is_valid(program):
    assert not Cellular(2, 1).valid(program.split())


def test_programs_vary_but_stay_within_their_limit():
    problem = evonet.Problem.from_data(evonet.read_table("xor"))
    toolbox, seen = evonet.build_toolbox(problem, encoding="cellular:longest=9", seed=0), set()
    pair = toolbox.population(2)
    for _ in range(100):
        seen |= {tuple(toolbox.mutate(child)[0]) for child in toolbox.mate(*pair)}
    assert len(seen) > 50 and max(map(len, seen)) == 9


def test_it_solves_xor_in_19_of_20_seeds():
    xor = evonet.read_table("xor")
    runs = (evonet.evolve(xor, encoding="cellular", target_fitness=0.01, random_state=n) for n in range(20))
    assert sum(run.training_error == 0 for run in runs) >= 19


@pytest.mark.parametrize("search", [evonet.evolve, evonet.reduce])
def test_it_works_on_breast_cancer(search):
    result = search(
        evonet.read_table("breast-cancer"), encoding="cellular", generations=2, cv=2, random_state=0
    )
    assert result.search_error < 0.06 and result.heldout.error < 0.08
    assert result.plugins["encoding"]["package"] == "evonet-cellular"


def test_it_imports_only_the_public_api():
    sources = (path.read_text() for path in Path(evonet_cellular.__file__).parent.glob("*.py"))
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {module for module in modules if module.split(".")[0] == "evonet"} == {"evonet.api"}
