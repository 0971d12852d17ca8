"""Choosing a level of reduction from held-out rows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evonet.api import Array
from evonet.evaluation.metrics import Metric, stake
from evonet.model.dataset import Dataset
from evonet.model.model import Model
from evonet.model.preprocessing import plausible_range
from evonet.search.levels import FULL, TRIVIAL, Level


class Part(NamedTuple):
    """Rows that none of these models was trained on."""

    models: Mapping[Level, Model]
    rows: Array


class Evidence:
    """Every level's loss on every held-out row. The parts' rows stand end to end."""

    def __init__(self, dataset: Dataset, parts: Sequence[Part], levels: list[Level], metric: Metric) -> None:
        self.dataset, self.parts, self.levels, self.metric = dataset, parts, levels, metric
        self.rows = np.concatenate([part.rows for part in parts])
        self.truth = parts[0].models[FULL].target.matrix(dataset.y[self.rows])
        self.weights = metric.weights(
            self.truth, None if dataset.weights is None else dataset.weights[self.rows]
        )
        # One mistyped target must not decide between levels.
        truth = self.truth if dataset.classes else self.truth.clip(*plausible_range(np.sort(self.truth[0])))
        self.losses, self.smooth = np.empty(
            (2, len(levels), len(self.rows)), np.float32 if dataset.classes else float
        )
        self.sizes = np.array([[part.models[level].network.n_weights for part in parts] for level in levels])
        previous: list[Model] = []
        for place, level in enumerate(levels):
            if (models := [part.models[level] for part in parts]) != previous:
                previous, outputs = models, self.outputs([level] * len(parts))
            self.losses[place], self.smooth[place] = (
                metric.losses(outputs, truth),
                metric.smooth.losses(outputs, truth),
            )

    def outputs(self, levels: Sequence[Level]) -> Array:
        """Held-out outputs, with each part at its own level."""
        pairs = zip(self.parts, levels, strict=True)
        return np.hstack(
            [part.models[level].outputs(self.dataset.columns, part.rows) for part, level in pairs]
        )

    def errors(self, losses: Array, weights: Array) -> Array:
        return self.metric.finish(losses @ weights / weights.sum())

    def choose(self, among: Sequence[Level], tolerance: float, without: int | None = None) -> Level:
        """The level to deliver, judged on all parts or on all but one."""
        weights = (
            self.weights if without is None else self.weights * ~np.isin(self.rows, self.parts[without].rows)
        )
        sizes = np.log(self.sizes if without is None else np.delete(self.sizes, without, axis=1)).mean(axis=1)
        errors, smooth = self.errors(self.losses, weights), self.errors(self.smooth, weights)
        places = [self.levels.index(level) for level in among]
        at_stake = stake(smooth.min(), smooth[self.levels.index(TRIVIAL)], self.dataset.classes is not None)
        best = min(places, key=lambda place: smooth[place] + 0.035 * at_stake * sizes[place])
        fine = [
            place
            for place in places
            if place == best or (tolerance and errors[place] <= errors[best] + tolerance)
        ]
        return self.levels[min(fine, key=lambda place: sizes[place])]
