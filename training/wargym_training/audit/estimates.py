"""A mean with its interval, allowing for the spread between training seeds."""

import math

import numpy as np
from msgspec import Struct
from scipy import special

from wargym_training.arena.results import Floats


class Estimate(Struct, frozen=True):
    mean: float
    error: float
    freedom: float  # Student's degrees
    games: int
    runs: list[float]  # the mean under each training seed

    @property
    def interval(self) -> tuple[float, float]:
        half = self.error * float(special.stdtrit(self.freedom, 0.975))
        return self.mean - half, self.mean + half

    def p_above(self, floor: float) -> float:
        """The two-sided p-value for the mean being `floor`; 1 if it is not above it."""
        if self.mean <= floor:
            return 1.0
        return 2.0 * float(special.stdtr(self.freedom, (floor - self.mean) / self.error))

    def words(self, form: str = "+.2f", plus: float = 0.0) -> str:
        figures = np.array([self.mean, *self.interval]) + plus
        mean, low, high = figures.clip(0.0, 1.0) if form.endswith("%") else figures
        return f"{mean:{form}} [{low:{form}}, {high:{form}}]"


def estimate(values: Floats, runs: int = 1) -> Estimate:
    """Game `i` was played by the policies of training seed `i % runs`. NaN does not count."""
    kept = values[~np.isnan(values)]
    count = len(kept)
    if count < 2:
        return Estimate(float(kept.sum()), 1.0, 1.0, count, [])
    # When no game differed, allow for outcomes too rare to have been seen.
    dice = float(kept.var(ddof=1)) / count or (1.5 / count) ** 2
    groups = [group[~np.isnan(group)] for group in (values[run::runs] for run in range(runs))]
    means = [float(group.mean()) for group in groups if len(group)]
    if len(means) < 2:
        return Estimate(float(kept.mean()), math.sqrt(dice), count - 1.0, count, [])
    training = max(0.0, float(np.var(means, ddof=1)) / len(means) - dice)
    # Satterthwaite: the more that training seeds disagree, the nearer this is to their number.
    freedom = (dice + training) ** 2 / (dice**2 / (count - 1) + training**2 / (len(means) - 1))
    return Estimate(float(kept.mean()), math.sqrt(dice + training), freedom, count, means)
