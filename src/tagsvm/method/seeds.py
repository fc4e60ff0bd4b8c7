"""Random streams named by their purpose, so that job order and core count change nothing."""

import hashlib

import numpy as np


def generator(seed: int, *names: str | int) -> np.random.Generator:
    """The stream that belongs to this seed and these names."""
    digest = hashlib.sha256(repr((int(seed), *map(str, names))).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
