"""A cheap model of how a list does in each mission: Bayesian linear regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from wargym_training.arena.results import Floats
from wargym_training.audit.lists.features import Features

WEIGHT_VARIANCE: Final = 0.15**2  # of the prior
GAME_VARIANCE: Final = 0.7
LIST_VARIANCE: Final = 0.2**2  # of what its features do not tell about a list
DECIMALS: Final = 6  # so that the order of a sum cannot change which list is chosen


@dataclass(frozen=True)
class LinearModel:
    columns: dict[str, int]
    weights: Floats  # by feature, then by mission

    def predict(self, features: Features) -> Floats:
        """The mean score in each mission. A feature that was never seen counts for nothing."""
        known = [name for name in features if name in self.columns]
        values = np.array([features[name] for name in known])
        scores = values @ self.weights[[self.columns[name] for name in known]]
        return np.asarray(scores.clip(-1.0, 1.0).round(DECIMALS))


class Surrogate:
    """`games` and `totals` of score are by list, and then by mission."""

    def __init__(self, features: Sequence[Features], games: Floats, totals: Floats) -> None:
        columns = {name: at for at, name in enumerate(sorted(set().union(*features)))}
        inputs = np.array([[row.get(name, 0.0) for name in columns] for row in features])
        precisions = games / (GAME_VARIANCE + games * LIST_VARIANCE)
        means = totals / games.clip(1.0)
        prior = np.eye(len(columns)) / WEIGHT_VARIANCE
        self._factors, weights = [], []
        for precision, mean in zip(precisions.T, means.T, strict=True):
            weighted = inputs.T * precision
            self._factors.append(np.linalg.cholesky(prior + weighted @ inputs))
            weights.append(cho_solve((self._factors[-1], True), weighted @ mean))
        self.model = LinearModel(columns, np.array(weights).T)
        predicted = np.array([self.model.predict(row) for row in features])
        # A list's own games count for more as there are more of them.
        self.scores: Floats = predicted + LIST_VARIANCE * precisions * (means - predicted)

    def sample(self, seed: int, temperature: float) -> LinearModel:
        """A model that the games so far leave likely, for Thompson sampling."""
        rng, size = np.random.default_rng(seed), len(self.model.columns)
        noise = [solve_triangular(factor.T, rng.normal(size=size)) for factor in self._factors]
        return LinearModel(self.model.columns, self.model.weights + temperature * np.array(noise).T)


def edges(usual: Floats) -> Floats:
    """How much better any army does in a seat of the audited game than in each standard one."""
    return np.asarray((usual[0] - usual[1:]).clip(0.0))


def merit(scores: Floats, usual: Floats) -> float:
    """The least of a list's leads: over the usual armies, and over itself in each standard mission.

    Both are by mission, the audited game first. What the seat gives any army is no lead.
    """
    return float(min(scores[0] - usual[0], *(scores[0] - scores[1:] - edges(usual))))
