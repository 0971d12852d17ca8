import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from evonet.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(os.environ.get("EVONET_DATA", Path(__file__).parents[2] / "shared" / "data"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not here")
    return SHARED_DATA


@pytest.fixture
def quick():
    """Options for a small, fast run."""
    return {"population": 4, "generations": 1, "cv": 2, "epochs": 15, "random_state": 0}


@pytest.fixture
def ring():
    """Two classes that no line separates. Only the first two of five columns matter."""
    X = np.random.default_rng(0).normal(size=(240, 5))
    return X, (np.hypot(X[:, 0], X[:, 1]) > 1.15).astype(int)
