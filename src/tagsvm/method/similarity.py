"""Word-pair similarities from co-occurrence in a corpus (equations 8 to 12).

Each takes `n` texts, of which `n1` hold the first word, `n2` the second and `n12` both. Arrays broadcast.
"""

import numpy as np

from tagsvm.method.registry import by_name, similarity


def _log_or_zero(ratio: np.ndarray) -> np.ndarray:
    return np.log(ratio, out=np.zeros_like(ratio), where=ratio > 0)


@similarity("PMI")
def pmi(n: int, n1: np.ndarray, n2: np.ndarray, n12: np.ndarray) -> np.ndarray:
    """Pointwise mutual information, equation 8."""
    return _log_or_zero(n * n12 / (n1 * n2))


@similarity("MI")
def mi(n: int, n1: np.ndarray, n2: np.ndarray, n12: np.ndarray) -> np.ndarray:
    """Mutual information, equation 9."""
    return n12 / n * pmi(n, n1, n2, n12)


@similarity("MPMI")
def mpmi(n: int, n1: np.ndarray, n2: np.ndarray, n12: np.ndarray) -> np.ndarray:
    """Modified pointwise mutual information, equation 10."""
    return pmi(n, np.maximum(n1 - n12, 1), np.maximum(n2 - n12, 1), n12)


@similarity("MMI")
def mmi(n: int, n1: np.ndarray, n2: np.ndarray, n12: np.ndarray) -> np.ndarray:
    """Modified mutual information, equation 11."""
    return n12 / n * mpmi(n, n1, n2, n12)


@similarity("CR")
def cr(n: int, n1: np.ndarray, n2: np.ndarray, n12: np.ndarray) -> np.ndarray:
    """Correlation coefficient, equation 12."""
    spread = np.sqrt(n1 * (n - n1) * (n2 * (n - n2)))
    return np.divide(n * n12 - n1 * n2, spread, out=np.zeros_like(spread), where=spread > 0)


SIMILARITIES = by_name(mi, mmi, pmi, mpmi, cr)
