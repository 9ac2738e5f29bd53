"""Intervals and tests. Every interval is [low, high], at 95%."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from wargym_training.arena.results import Floats

Interval = tuple[float, float]


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else 0.0


def mean_interval(values: Floats) -> Interval:
    """Student's interval. When no game differed, it allows for outcomes too rare to be seen."""
    return _student(float(values.mean()), standard_error(values), len(values), False)


def score_interval(values: Floats, are_results: bool) -> Interval:
    """`mean_interval`, kept from -1 to +1 if the scores are results."""
    return _student(float(values.mean()), standard_error(values), len(values), are_results)


def counted_interval(counts: Mapping[float, int], are_results: bool) -> Interval:
    """`score_interval`, from the number of games that gave each score."""
    games = sum(counts.values())
    mean = sum(score * count for score, count in counts.items()) / games
    squares = sum((score - mean) ** 2 * count for score, count in counts.items())
    error = math.sqrt(squares / (games - 1) / games) if len(counts) > 1 else 0.0
    return _student(mean, error, games, are_results)


def unseen_margin(games: int) -> float:
    """How far a mean may be out when no game differed: the rule of three."""
    return min(2.0, 3.0 / games)


def _student(mean: float, error: float, games: int, are_results: bool) -> Interval:
    half = error * float(special.stdtrit(max(1, games - 1), 0.975)) or unseen_margin(games)
    low, high = mean - half, mean + half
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
