"""Random streams that depend on the seed and on what is computed, never on where or when."""

import hashlib
import numbers
import secrets
from typing import Any

import numpy as np

from evonet.errors import InputError


def derive(*what: object) -> int:
    """A seed for `what`: numbers, text, bytes, and tuples or lists of them."""
    return int.from_bytes(hashlib.blake2b(repr(what).encode(), digest_size=8).digest())


def stream(*what: object) -> np.random.Generator:
    return np.random.default_rng(derive(*what))


def as_seed(random_state: Any) -> int:
    """The run's seed. None draws a fresh one, and leaves the global generators alone."""
    if random_state is None:
        return secrets.randbelow(2**31)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int(random_state.random() * 2**31)
    if isinstance(random_state, numbers.Integral) and int(random_state) >= 0:
        return int(random_state)
    raise InputError(f"The seed should be a whole number from 0 up, or None; got {random_state!r}.")
