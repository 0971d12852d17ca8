import math

import numpy as np
import pytest

from evonet.evolution.individual import Fitness, Individual
from evonet.registry.loading import resolve

NAN = math.nan


def bits(text):
    return [int(bit) for bit in text if bit != "|"]


def call(kind, spec, *arguments, seed=0):
    plugin = resolve(kind, spec)
    return plugin.operator(*arguments, rng=np.random.default_rng(seed), **plugin.options)


def measured_odds(spec, scores, direction, draws=40_000):
    population = [Individual([place], Fitness((direction,))) for place in range(len(scores))]
    for individual, score in zip(population, scores, strict=True):
        individual.fitness.values = (score,)
    picks = resolve("selection", spec).build()(population, draws, rng=np.random.default_rng(0))
    return np.bincount([pick[0] for pick in picks], minlength=len(scores)) / draws


@pytest.mark.parametrize(
    ("spec", "scores", "direction", "sectors"),
    [
        ("roulette", [169, 39204, 3249, 58081], 1, [169, 39204, 3249, 58081]),
        ("roulette", [0.1, 0.2, 0.4], -1, [4, 2, 1]),
        ("roulette", [0.1000, 0.1001], -1, [1, 1]),
        ("roulette", [0, 0, 0], 1, [1, 1, 1]),
        ("roulette", [0, 0, 0], -1, [1, 1, 1]),
        ("roulette", [0, 1, 3], 1, [0, 1, 3]),
        ("roulette", [0, 0.5], -1, [1, 0]),
        ("roulette", [-1, -2, -4], 1, [4, 2, 1]),
        ("roulette", [-1, -2, -4], -1, [1, 2, 4]),
        ("roulette", [-1, 0, 2], 1, [1, 2, 4]),
        ("roulette", [-2, 0, 1], -1, [4, 2, 1]),
        ("roulette", [NAN, 1, 3], 1, [0, 1, 3]),
        ("roulette", [NAN, 1, 3], -1, [0, 3, 1]),
        ("roulette", [NAN, NAN], 1, [1, 1]),
        ("rank", list(range(10)), 1, list(range(1, 11))),
        ("rank", list(range(10)), -1, list(range(10, 0, -1))),
        ("rank", [5, 5, 0, -7], 1, [3.5, 3.5, 2, 1]),
        ("rank", [5, 5, 0, -7], -1, [1.5, 1.5, 3, 4]),
        ("rank", [NAN, 0, -1], 1, [1, 3, 2]),
        ("rank", [NAN, 0, -1], -1, [1, 2, 3]),
        ("tournament", [-1, 0, 1], 1, [1, 7, 19]),
        ("tournament:size=2", [-1, 0, 1], -1, [5, 3, 1]),
        ("tournament:size=2", [2, 2, 0], 1, [4, 4, 1]),
        ("tournament:size=2", [NAN, 2, 0], -1, [1, 3, 5]),
        ("tournament:size=2", [NAN, 2, 0], 1, [1, 5, 3]),
    ],
)
def test_measured_odds(spec, scores, direction, sectors):
    np.testing.assert_allclose(
        measured_odds(spec, scores, direction), np.divide(sectors, sum(sectors)), atol=0.008
    )


def test_the_textbooks_two_point_crossover():
    first, second = call(
        "crossover", "two-point-fixed:start=2,end=7", bits("11|00010|101"), bits("00|00100|010")
    )
    assert (first, second) == (bits("1100100101"), bits("0000010010"))


def test_the_textbooks_mutation():
    class StrikesTheFourth:
        def random(self, count):
            return (np.arange(count) != 3).astype(float)

    assert resolve("mutation", "flip").operator(bits("1010010101"), rng=StrikesTheFourth()) == (
        bits("1011010101"),
    )


def patterns(spec, length, draws=3000):
    """Each way in which the first child was seen to take genes from the second parent, with its share."""
    seen = [
        "".join(map(str, call("crossover", spec, [0] * length, [1] * length, seed=s)[0]))
        for s in range(draws)
    ]
    return {pattern: seen.count(pattern) / draws for pattern in set(seen)}


def test_fixed_crossovers_always_cut_at_the_middle_or_the_thirds():
    assert patterns("one-point-fixed", 6, 5) == {"000111": 1}
    assert patterns("one-point-fixed:cut=1", 6, 5) == {"011111": 1}
    assert patterns("two-point-fixed", 9, 5) == {"000111000": 1}


def test_floating_crossovers_draw_every_cut_evenly():
    assert patterns("one-point-floating", 4) == pytest.approx(
        dict.fromkeys(["0111", "0011", "0001"], 1 / 3), abs=0.03
    )
    assert patterns("two-point-floating", 4) == pytest.approx(
        dict.fromkeys(["0100", "0110", "0010"], 1 / 3), abs=0.03
    )
    assert len(patterns("uniform", 3)) == 8


@pytest.mark.parametrize(("fixed_bits", "chance"), [((0, 7), 7 / 7), ((5, 6), 1 / 7)])
def test_one_point_crossover_cuts_a_schema_by_its_defining_length(fixed_bits, chance):
    shares = patterns("one-point-floating", 8, 1000)
    cut = sum(share for pattern, share in shares.items() if pattern[fixed_bits[0]] != pattern[fixed_bits[1]])
    assert cut == pytest.approx(chance, abs=0.03)


def test_drop_one_clears_exactly_one_bit():
    results = {tuple(call("mutation", "drop-one", [1, 0, 1, 1], seed=seed)[0]) for seed in range(30)}
    assert results == {(0, 0, 1, 1), (1, 0, 0, 1), (1, 0, 1, 0)}
    assert call("mutation", "drop-one", [0, 0]) == ([0, 0],)


def test_flip_strikes_at_its_rate():
    assert sum(call("mutation", "flip:rate=0.2", [0] * 5000)[0]) == pytest.approx(1000, abs=90)
    assert np.mean([sum(call("mutation", "flip", [0] * 50, seed=s)[0]) for s in range(500)]) == pytest.approx(
        1, abs=0.15
    )
