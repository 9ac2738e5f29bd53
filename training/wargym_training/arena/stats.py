"""Confidence intervals, tests and equilibria. Every interval is (low, high), at 95%.

A rate has the Clopper-Pearson interval. A mean has Gaffke's extension of it to any bounded values:
the Bayesian bootstrap, with one more game at the worst value for the lower limit and at the best
for the upper. Ours takes each limit from the beta distribution with that bootstrap's mean and
variance. That is exact for wins and losses, so a score's interval agrees with that of the wins.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np
from msgspec import Struct, structs
from scipy import special

from wargym_training.arena.results import Floats

Interval = tuple[float, float]
Bounds = tuple[float, float] | None  # the least and the most that one game can give, if known

RATE: Final = (0.0, 1.0)
RESULT: Final = (-1.0, 1.0)
RESULT_DIFFERENCE: Final = (-2.0, 2.0)
TAIL: Final = 0.025
TOLERANCE: Final = 1e-7


def score_bounds(are_results: bool) -> Bounds:
    return RESULT if are_results else None


def difference_bounds(are_results: bool) -> Bounds:
    """For one score less another, on the same seed."""
    return RESULT_DIFFERENCE if are_results else None


class Estimate(Struct, frozen=True):
    """A mean over games, with its uncertainty."""

    mean: float
    games: int
    variance: float  # of one game
    seen: Interval  # the least and the most that a game gave
    bounds: Interval  # and that it might give
    error: float  # the standard error of the mean; never 0
    freedom: float | None  # where Student's interval must be covered too, its degrees of freedom
    runs: list[float] = []  # the mean under each training seed

    @property
    def interval(self) -> Interval:
        low = self._limit(self.bounds[0], self.seen[1])
        high = self._limit(self.bounds[1], self.seen[0])
        if self.freedom is not None:
            half = self.error * float(special.stdtrit(self.freedom, 1.0 - TAIL))
            low, high = min(low, self.mean - half), max(high, self.mean + half)
        return min(low, self.mean), max(high, self.mean)

    def p_above(self, floor: float) -> float:
        """The two-sided p-value for the mean being `floor`; 1 if it is not above it."""
        least, most = self.bounds[0], self.seen[1]
        if self.mean <= floor:
            return 1.0
        a, b = self._beta(least, most)
        share = max(0.0, floor - least) / max(most - least, TOLERANCE)
        tail = float(special.betainc(a, b, share)) if a else float(floor >= least)
        if self.freedom is not None:
            tail = max(tail, float(special.stdtr(self.freedom, (floor - self.mean) / self.error)))
        return min(1.0, 2.0 * tail)

    def p_below(self, ceiling: float) -> float:
        """The two-sided p-value for the mean being `ceiling`; 1 if it is not below it."""
        seen, bounds = ((-high, -low) for low, high in (self.seen, self.bounds))
        return structs.replace(self, mean=-self.mean, seen=seen, bounds=bounds).p_above(-ceiling)

    def words(self, form: str = "+.2f", plus: float = 0.0) -> str:
        figures = np.array([self.mean, *self.interval]) + plus
        mean, low, high = figures.clip(0.0, 1.0) if form.endswith("%") else figures
        return f"{mean:{form}} [{low:{form}}, {high:{form}}]"

    def _limit(self, near: float, far: float) -> float:
        a, b = self._beta(near, far)
        return near + (far - near) * float(special.betaincinv(a, b, TAIL)) if a else near

    def _beta(self, near: float, far: float) -> tuple[float, float]:
        """The parameters for one more game at `near`, on a scale from 0 there to 1 at `far`."""
        if abs(self.mean - near) < 1e-12 or not self.games:
            return 0.0, 1.0
        share = (self.mean - near) / (far - near)
        weight = self.games / (self.games + 1)
        mean = weight * share
        spread = weight * (self.variance / (far - near) ** 2 + share**2 / (self.games + 1))
        size = mean * (1.0 - mean) / spread * (self.games + 2) - 1.0
        return mean * size, (1.0 - mean) * size


def _summarise(values: Floats, counts: Floats, bounds: Bounds) -> Estimate:
    """`values` are distinct and in order, and `counts` are their games."""
    games = round(counts.sum())
    if not games:
        return Estimate(0.0, 0, 0.0, (0.0, 0.0), bounds or RESULT, 1.0, None)
    mean = float(np.clip(values @ counts / games, values[0], values[-1]))
    variance = float((values - mean) ** 2 @ counts / games)
    least, most = float(values[0]), float(values[-1])
    size = max(1.0, abs(least), abs(most))
    differ = most - least > TOLERANCE * size
    freedom = None
    if bounds is None or least < bounds[0] - TOLERANCE or most > bounds[1] + TOLERANCE:
        # An unseen value is taken to lie one usual gap past those seen; or, with no gap to go by,
        # as far away as the opposite score.
        steps = int(np.count_nonzero(np.diff(values) > TOLERANCE * size))
        gap = (most - least) / max(1, steps) if differ else 2.0 * size
        bounds, freedom = (least - gap, most + gap), games - 1.0 if differ else None
    bounds = (min(bounds[0], least), max(bounds[1], most))  # a sum may round past one
    # When no game differed, outcomes too rare to have been seen are still possible.
    error = math.sqrt(variance / (games - 1)) if differ else 1.5 * size / games
    return Estimate(mean, games, variance, (least, most), bounds, error, freedom)


def estimate(values: Floats, runs: int = 1, bounds: Bounds = None) -> Estimate:
    """The mean of some games, or of paired differences. NaN does not count.

    Game `i` was played by the policies of training seed `i % runs`. Give `bounds` where they are
    known: without them, an outcome that is both rare and far from the rest can be missed.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    found = _summarise(distinct.astype(float), counts.astype(float), bounds)
    groups = [group[~np.isnan(group)] for group in (values[run::runs] for run in range(runs))]
    means = [float(group.mean()) for group in groups if len(group)]
    if len(means) < 2:
        return found
    dice = found.error**2
    training = float(np.var(means, ddof=1)) / len(means) - dice
    if training <= 0.0:
        return structs.replace(found, runs=means)
    # Satterthwaite: the more that training seeds disagree, the nearer this is to their number.
    parts = dice**2 / (found.games - 1) + training**2 / (len(means) - 1)
    total = dice + training
    return structs.replace(found, runs=means, error=math.sqrt(total), freedom=total**2 / parts)


def mean_interval(values: Floats, bounds: Bounds = None) -> Interval:
    return estimate(values, bounds=bounds).interval


def score_interval(values: Floats, are_results: bool) -> Interval:
    return mean_interval(values, score_bounds(are_results))


def counted_interval(counts: Mapping[float, int], bounds: Bounds) -> Interval:
    """`mean_interval`, from the number of games that gave each value."""
    values, games = np.array(sorted(pair for pair in counts.items() if pair[1]), dtype=float).T
    return _summarise(values, games, bounds).interval


def rate_interval(successes: int, trials: int) -> Interval:
    return counted_interval({0.0: trials - successes, 1.0: successes}, RATE) if trials else RATE


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else 0.0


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
    rows, columns = (maximin(table)[:-1].clip(0.0).round(3) for table in (payoffs, -payoffs.T))
    return rows / rows.sum(), columns / columns.sum()


def maximin(payoffs: Floats, unknown: int = -1, least_value: float | None = None) -> Floats:
    """Each row's weight, and then the value that they guarantee, with one of those at its most."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    solution = linprog(
        -np.eye(rows + 1)[unknown],
        A_ub=np.c_[-payoffs.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=np.r_[np.ones(rows), 0.0][None],
        b_eq=[1.0],
        bounds=[(0, None)] * rows + [(least_value, None)],
    )
    return np.asarray(solution.x)
