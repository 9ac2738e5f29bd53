"""A Bayesian regression of one kind of decision's advantages on the options that were taken.

Its terms are each feature of an option, alone and times each of some inputs of the state. Their
Gram matrix is taken to be a Kronecker product, as in K-FAC. Both parts are whitened, and then each
term has a normal prior, whose variance is tuned to the games (empirical Bayes).
So what they cannot tell from chance moves little.
"""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wargym_training.learn.experience.whitening import feature_whitening

Floats = NDArray[np.float64]

CROSSED_SHARE: Final = 0.5  # the prior variance of all the crossed rows, beside the first row's
MIN_DECISIONS_PER_GAME: Final = 2.0  # a rarer kind is not expected to matter more each time
# A row's prior is widened by chance with a probability under e to the minus these.
SURPRISE: Final = 3.0
CROSSED_SURPRISE: Final = 6.0
LEAST_FACTOR: Final = 0.05  # on a prior variance
MIN_INPUT_STD: Final = 0.15
INPUT_DAMPING: Final = 0.5
MIN_VARIANCE: Final = 0.3  # of a whitened feature, as a small one is poorly measured


class Evidence(NamedTuple):
    """An input's first entry is the constant 1."""

    products: Floats  # by job, input and feature: the sum of target * input * centred feature
    moments: Floats  # the sum of input * input
    covariance: Floats  # of the features, among the likely options of a decision
    noise: float  # the targets' variance
    games: int


class Fit(NamedTuple):
    weights: Floats  # by input and feature
    variance: float  # of what they predict, in a decision


def fit(evidence: Evidence, effect: float) -> Fit:
    """`effect` is the prior's root of the summed squares of a game's advantages in this kind."""
    products, moments, covariance, noise, games = evidence
    count = moments[0, 0]
    of_inputs, of_features = _input_whitening(moments / count), feature_whitening(covariance)
    of_features = of_features[of_features.any(axis=1)]
    gram = of_inputs @ moments @ of_inputs.T
    variances = np.diag(of_features @ covariance @ of_features.T)
    curvatures, by_job = np.outer(np.diag(gram), variances), of_inputs @ products @ of_features.T
    first = curvatures[0].sum()
    shares = np.full(len(gram), CROSSED_SHARE / max(first, curvatures[1:].sum()))
    shares[0] = 1.0 / first
    priors = shares * count * effect**2 / max(MIN_DECISIONS_PER_GAME, count / games)
    priors = _tuned(priors, by_job, curvatures, noise)
    # The features are independent now, so each has a ridge regression of its own on the inputs.
    precisions = variances.clip(min=MIN_VARIANCE)[:, None, None] * gram + np.diag(noise / priors)
    weights = np.linalg.solve(precisions, by_job.sum(axis=0).T[..., None])[..., 0].T
    variance = np.sum(gram @ weights * weights * variances) / count
    return Fit(of_inputs.T @ weights @ of_features, float(variance))


def _input_whitening(moments: Floats) -> Floats:
    """It keeps the constant, and centres the rest. By ZCA, so each row stays near one input."""
    means = moments[0, 1:]
    covariance = moments[1:, 1:] - np.outer(means, means)
    scales = 1.0 / np.sqrt(np.maximum(np.diag(covariance), MIN_INPUT_STD**2))
    variances, axes = np.linalg.eigh(covariance * np.outer(scales, scales))
    whitening = np.eye(len(moments))
    whitening[1:, 1:] = axes / np.sqrt(np.abs(variances) + INPUT_DAMPING) @ axes.T * scales
    whitening[1:, 0] = -whitening[1:, 1:] @ means
    return whitening


def _tuned(priors: Floats, by_job: Floats, curvatures: Floats, noise: float) -> Floats:
    """Each row's prior variance, in the light of how far its sums exceed what chance gives."""
    jobs = len(by_job)
    # The spread between jobs allows for uneven noise, and the other for too few jobs.
    spread = by_job.var(axis=0).sum(axis=1) * jobs**2 / max(1, jobs - 1)
    chance = np.maximum(spread, noise * curvatures.sum(axis=1)) + 1e-12
    excess = (by_job.sum(axis=0) ** 2).sum(axis=1) - chance
    squares = (curvatures**2).sum(axis=1) + 1e-9
    freedom = np.maximum(1.0, curvatures.sum(axis=1) ** 2 / squares)
    # One factor for the first row and one for the rest: 1, give or take 1, until the games say.
    expected, doubt = priors * squares, 2.0 * chance**2 / freedom
    factors = np.empty(len(priors))
    for rows in (slice(1), slice(1, None)):
        evidence = np.sum((excess * expected / doubt)[rows])
        factors[rows] = (1.0 + evidence) / (1.0 + np.sum((expected**2 / doubt)[rows]))
    # A row far beyond chance, by Laurent and Massart's bound on chi-squared, stands alone.
    ratio = np.r_[SURPRISE, np.full(len(priors) - 1, CROSSED_SURPRISE)] / freedom
    is_clear = (excess > 2.0 * chance * (np.sqrt(ratio) + ratio)) & (curvatures.max(axis=1) > 1.0)
    return np.asarray(
        np.maximum(priors * factors.clip(min=LEAST_FACTOR), is_clear * excess / squares)
    )
