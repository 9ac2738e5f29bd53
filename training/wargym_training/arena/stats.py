"""Intervals and tests. Every interval is [low, high], at 95%."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from wargym_training.arena.results import Floats

Interval = tuple[float, float]


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else 0.0


def mean_interval(values: Floats) -> Interval:
    """Student's interval. When no game differed, it allows for outcomes too rare to be seen."""
    mean, count = float(values.mean()), len(values)
    half = standard_error(values) * float(special.stdtrit(max(1, count - 1), 0.975))
    half = half or min(2.0, 3.0 / count)
    return mean - half, mean + half


def score_interval(values: Floats, are_results: bool) -> Interval:
    """`mean_interval`, kept from -1 to +1 if the scores are results."""
    low, high = mean_interval(values)
    return (max(-1.0, low), min(1.0, high)) if are_results else (low, high)


def rate_interval(successes: float, trials: int) -> Interval:
    """Wilson's interval."""
    z = float(special.ndtri(0.975))
    middle = (successes + z * z / 2) / (trials + z * z)
    half = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    rate = successes / trials
    return min(rate, max(0.0, middle - half)), max(rate, min(1.0, middle + half))


def p_above(values: Floats, floor: float) -> float:
    """The two-sided p-value for the mean being `floor`; 1 if it is not above it."""
    lead = float(values.mean()) - floor
    if lead <= 0.0:
        return 1.0
    error = standard_error(values) or 1.5 / len(values)
    return 2.0 * float(special.stdtr(max(1, len(values) - 1), -lead / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment, for claims that are tested together."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def nash(payoffs: Floats) -> tuple[Floats, Floats]:
    """Equilibrium mixtures of a zero-sum game whose payoffs are the row player's."""
    return _maximin(payoffs), _maximin(-payoffs.T)


def _maximin(payoffs: Floats) -> Floats:
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    # The unknowns are each row's weight and the value that they guarantee.
    solution = linprog(
        np.r_[np.zeros(rows), -1.0],
        A_ub=np.c_[-payoffs.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=np.r_[np.ones(rows), 0.0][None],
        b_eq=[1.0],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    weights = np.round(np.asarray(solution.x)[:rows].clip(0.0), 3)
    return np.asarray(weights / weights.sum())
