"""Whitening by PCA, or else correlated inputs each take the same step and overshoot together."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

FEATURE_DAMPING: Final = 0.5
MIN_FEATURE_STD: Final = 0.05


def whitening_matrix(covariance: NDArray[Any], damping: float) -> NDArray[Any]:
    """A row for each component. One with a variance under `damping` is shrunk."""
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > 0.01 * damping
    return np.asarray((axes * kept / np.sqrt(np.abs(variances) + damping)).T)


def feature_whitening(covariance: NDArray[Any]) -> NDArray[Any]:
    """`covariance` is of how the likely options of a decision differ."""
    scale = 1.0 / np.maximum(np.sqrt(np.diag(covariance)), MIN_FEATURE_STD)
    return np.asarray(
        whitening_matrix(covariance * np.outer(scale, scale), FEATURE_DAMPING) * scale
    )
