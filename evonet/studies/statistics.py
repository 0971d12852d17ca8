"""Paired tests on one data set, and ranks over many (Demšar 2006). Lower values are better throughout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from evonet.api import Array

ALPHA = 0.05
MOST_ENUMERATED = 13


class Paired(NamedTuple):
    """`effect` is the rank-biserial correlation: -1 if the first is lower in every pair that differs."""

    pairs: int
    difference: float
    effect: float
    p: float


class Ranking(NamedTuple):
    """`critical` is the least gap between two mean ranks that Nemenyi's test calls a difference."""

    mean_ranks: Array
    p: float
    critical: float


def _rounded(values: Array) -> Array:
    """So that 3/178 - 1/178 ties with 4/178 - 2/178."""
    return np.array([float(f"{value:.9g}") for value in values.ravel()]).reshape(values.shape)


def paired(first: Array, second: Array) -> Paired:
    """Wilcoxon's two-sided signed-rank test. Pairs that lack a value are left out; infinite ones count."""
    both = ~(np.isnan(first) | np.isnan(second))
    first, second = first[both], second[both]
    differing = ~np.isclose(first, second, rtol=1e-12, atol=0)
    gaps = first[differing] - second[differing]
    differences = _rounded(gaps)
    if not len(differences):
        return Paired(len(first), 0.0 if len(first) else np.nan, 0.0, 1.0)
    ranks = stats.rankdata(np.abs(differences)) * np.sign(differences)
    effect = float(ranks.sum() / np.abs(ranks).sum())
    if 1 < len(ranks) <= MOST_ENUMERATED:  # what stats.wilcoxon does about ties, but vectorised
        p = float(
            stats.permutation_test((ranks,), np.sum, permutation_type="samples", vectorized=True).pvalue
        )
    else:
        p = float(stats.wilcoxon(ranks).pvalue) if len(ranks) > 1 else 1.0
    return Paired(len(first), sum(gaps.tolist()) / len(first), effect, p)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(adjusted.clip(max=1).tolist())


def fewest_pairs(comparisons: int) -> int:
    """With fewer, not even a clean sweep is significant after Holm's correction."""
    return int(np.floor(np.log2(2 * comparisons / ALPHA))) + 1


def ranking(means: Array) -> Ranking:
    """Friedman's test on data sets x variants. For two variants it comes down to the sign test."""
    ranks = stats.rankdata(_rounded(means), axis=1)
    count, variants = ranks.shape
    untied = int(np.count_nonzero(np.ptp(ranks, axis=1)))
    if not untied:
        p = 1.0
    elif variants == 2:
        p = stats.binomtest(int(np.sum(ranks[:, 0] == 1)), untied).pvalue
    else:
        p = stats.friedmanchisquare(*ranks.T).pvalue
    spread = stats.studentized_range.ppf(1 - ALPHA, variants, np.inf)
    return Ranking(
        ranks.mean(axis=0), float(p), float(spread * np.sqrt(variants * (variants + 1) / 12 / count))
    )
