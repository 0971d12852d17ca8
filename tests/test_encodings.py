import json

import numpy as np
import pytest

import evonet
from evonet_plugins.crossovers import neuron_swap
from evonet_plugins.kitano import Kitano
from evonet_plugins.miller import Miller
from evonet_plugins.weights import Weights

ENCODINGS = ("miller", "kitano", "weights")
TEXTBOOK = [int(bit) for bit in "0011000110000010000100000"]


def naive_outputs(links, biases, inputs, outputs, row):
    values = list(row)
    for neuron in range(inputs, len(links)):
        sources = range(min(neuron, len(links) - outputs))
        total = biases[neuron] + sum(links[source][neuron] * values[source] for source in sources)
        values.append(np.tanh(total) if neuron < len(links) - outputs else total)
    return values[-outputs:]


def assert_agrees(network, links, inputs, outputs, rng):
    """With every link 0.5 and no biases, so that the order of the hidden neurons does not matter."""
    row = rng.uniform(0.1, 1, inputs)
    expected = naive_outputs(0.5 * links, [0] * len(links), inputs, outputs, row)
    assert (network is not None) == all(expected)
    if network:
        weights = np.full(network.mask.shape, 0.5)
        weights[:, -1] = 0
        assert network.with_weights(weights).forward([row])[0] == pytest.approx(expected)


def test_the_textbooks_string_decodes_to_its_figure():
    figure = [[1, 1, 0, 0, 1], [1, 1, 0, 0, 1], [0, 0, 1, 1, 1]]  # what neurons 3, 4 and 5 read; their biases
    for encoding in (Miller(2, 1), Miller(2, 1, hidden=2, bias=False, illegal="discard")):
        assert encoding.decode(TEXTBOOK).mask.tolist() == figure
    with_biases = np.column_stack([np.reshape(TEXTBOOK, (5, 5)), [1, 0, 1, 0, 1]]).ravel().tolist()
    figure[1][-1] = 0
    assert Miller(2, 1).decode(with_biases).mask.tolist() == figure
    with pytest.raises(evonet.InputError, match="got 24 bits"):
        Miller(2, 1).decode(TEXTBOOK[1:])


@pytest.mark.parametrize(
    ("extra", "viable"),
    [([(2, 0)], False), ([(4, 2)], False), ([(2, 2)], False), ([(2, 3), (3, 2)], False), ([(3, 2)], True)],
)
def test_illegal_links_are_ignored_or_discard_the_network(extra, viable):
    genome = list(TEXTBOOK)
    for source, target in extra:
        genome[5 * source + target] = 1
    assert Miller(2, 1).decode(genome).n_weights == 9 + ((2, 3) in extra)
    discarding = Miller(2, 1, illegal="discard").decode(genome)
    assert discarding.n_weights == 10 if viable else discarding is None


@pytest.mark.parametrize("compact", [False, True])
def test_miller_agrees_with_a_naive_evaluator(compact):
    rng, encoding = np.random.default_rng(0), Miller(3, 2, hidden=4, compact=compact)
    for _ in range(60):
        matrix = (rng.random((9, 10)) < rng.random()).astype(int)
        assert_agrees(encoding.decode(matrix[:, 3 * compact :].ravel().tolist()), matrix[:, :9], 3, 2, rng)


def naive_growth(genome, rewrites):
    rules = {"S": genome[:4]}
    for start in range(4, len(genome), 5):
        rules.setdefault(genome[start], genome[start + 1 : start + 5])
    matrix = [["S"]]
    for left in reversed(range(rewrites)):
        blocks = rules if left else {symbol: [int(bit) for bit in f"{symbol:04b}"] for symbol in range(16)}
        blank = [None if left else 0] * 4
        matrix = [
            [cell for symbol in row for cell in blocks.get(symbol, blank)[half : half + 2]]
            for row in matrix
            for half in (0, 2)
        ]
    return np.array(matrix)


def test_kitano_agrees_with_naive_rewriting_and_a_naive_evaluator():
    rng, encoding = np.random.default_rng(0), Kitano(4, 2, hidden=6)
    for trial in range(80):
        genome = encoding.random(rng) if trial % 2 else rng.integers(16, size=84).tolist()
        matrix = naive_growth(genome, 4)
        assert np.array_equal(encoding.rewrites(genome)[-1], matrix)
        neurons = [0, 1, 2, 3, *(place for place in range(8, 14) if matrix[place, place]), 14, 15]
        assert_agrees(encoding.decode(genome), matrix[np.ix_(neurons, neurons)], 4, 2, rng)


def test_kitanos_first_rule_wins_and_a_missing_rule_gives_zeros():
    genome, encoding = [0, 0, 1, 0, *(0, 15, 8, 1, 15), *(0, 2, 2, 2, 2)], Kitano(2, 1)
    assert encoding.rules(genome) == {"S": [["a", "a"], ["b", "a"]], "a": [["p", "i"], ["b", "p"]]}
    first, second, bits = encoding.rewrites(genome)
    assert first.tolist() == [["a", "a"], ["b", "a"]]
    assert ["".join(row) for row in second] == ["pipi", "bpbp", "..pi", "..bp"]
    assert bits[0].tolist() == [1, 1, 1, 0, 1, 1, 1, 0] and not bits[4:, :4].any()


def test_genomes_grow_no_faster_than_they_must():
    rng = np.random.default_rng(0)
    assert len(Kitano(2, 1).random(rng)) == len(Kitano(3000, 10, hidden=100).random(rng))
    assert len(Miller(3000, 1).random(rng)) < 11 * len(Miller(300, 1).random(rng))


def test_weights_agree_with_a_naive_evaluator():
    rng, encoding = np.random.default_rng(0), Weights(3, 2, hidden=4)
    genome, row = encoding.random(rng), rng.normal(size=3)
    hidden = np.tanh(np.reshape(genome[:16], (4, 4)) @ [*row, 1])
    expected = np.reshape(genome[16:], (2, 5)) @ [*hidden, 1]
    assert encoding.decode(genome).forward([row])[0] == pytest.approx(expected)


def test_weights_are_judged_as_decoded_or_trained_but_never_overwritten():
    problem, scores = evonet.Problem.from_data(evonet.read_table("xor")), []
    for train in (False, True):
        toolbox = evonet.build_toolbox(problem, encoding=f"weights:train={train}", seed=0)
        individual = toolbox.individual()
        genes = list(individual)
        scores.append(toolbox.evaluate(individual)[0])
        assert (toolbox.decode(individual).vector.tolist() == genes) != train
        assert individual == genes
    assert scores[0] > 0.1 and scores[1] < 0.01


def test_neuron_swap_trades_one_column_and_its_bias():
    rng, encoding, swapped = np.random.default_rng(0), Miller(2, 1, hidden=2), set()
    for _ in range(20):
        first, second = neuron_swap([0] * 30, [1] * 30, rng=rng, encoding=encoding)
        matrix = encoding.matrix(first)
        neuron = matrix[:, -1].argmax()
        assert matrix[:, neuron].all() and matrix.sum() == 6 and np.add(first, second).tolist() == [1] * 30
        swapped.add(neuron)
    assert swapped == {2, 3, 4}


@pytest.mark.parametrize("kind", [Miller, Weights])
def test_an_heir_keeps_the_links_of_the_inputs_that_stay(kind):
    source, heir = kind(12, 2), kind(5, 2)
    genome = source.random(np.random.default_rng(1))
    old, new = source.decode(genome), heir.decode(heir.inherit(genome, source, [0, 3, None, 7, 11]))
    assert np.array_equal(new.mask[-2:, [0, 1, 3, 4]], old.mask[-2:, [0, 3, 7, 11]])
    if kind is Weights:
        assert np.array_equal(
            np.delete(new.weights, 2, axis=1), old.weights[:, [0, 3, 7, 11, *range(12, 21)]]
        )
    assert new.used_inputs[2]


def test_nonviable_genomes_are_counted_and_never_trained():
    result = evonet.evolve(
        evonet.read_table("xor"), encoding="miller:density=0.15", population=30, generations=0, random_state=0
    )
    assert result.counts["nonviable"] > 0 and result.counts["nonviable"] + result.counts["evaluations"] <= 30


def test_gaussian_steps_scale_with_the_bounds():
    for high in (1e-3, 1e3):
        toolbox = evonet.build_toolbox(
            evonet.Problem.from_function(sum, 500, bounds=(-high, high)), mutation="gaussian:rate=1", seed=0
        )
        assert np.std(toolbox.mutate(toolbox.individual([0.0] * 500))[0]) == pytest.approx(
            0.2 * high, rel=0.1
        )


@pytest.mark.parametrize("search", [evonet.evolve, evonet.reduce])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_xor_is_solved_in_19_of_20_seeds(encoding, search):
    xor = evonet.read_table("xor")
    runs = (search(xor, encoding=encoding, target_fitness=0.01, random_state=seed) for seed in range(20))
    rows = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    assert sum(run.predict(rows).astype(int).tolist() == [0, 1, 1, 0] for run in runs) >= 19


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("data", "most"),
    [("parity", 0), ("encoder:size=8", 0), ("quadrants", 0.05), ("breast-cancer", 0.05), ("wine", 0.05)],
)
def test_each_encoding_learns(cli, encoding, data, most):
    options = "--encoding", encoding, "--generations", 1, "--cv", "none", "--seed", 0, "--json"
    assert json.loads(cli("evolve", data, *options).out)["training_error"] <= most


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_is_an_inner_stage_and_fits_one_input(encoding, ring):
    options = {"encoding": encoding, "generations": 2, "cv": None, "random_state": 0}
    result = evonet.reduce(*ring, **options)
    assert result.search_error < 0.15 and result.plugins["encoding"]["name"] == encoding
    X = np.linspace(-2, 2, 80)[:, None]
    assert evonet.TopologyRegressor(**options).fit(X, X[:, 0] ** 2).score(X, X[:, 0] ** 2) > 0.95
