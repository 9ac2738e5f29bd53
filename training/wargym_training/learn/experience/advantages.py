"""Generalised advantage estimation (GAE), with no discount and a reward only at a game's end.

It differs from the usual in four ways:
- lambda decays with game turns and not with steps, since sides differ in decisions per turn;
- the luck of the dice is a control variate, which is regressed out of the TD errors;
- a rare action's advantage is mixed with the Monte Carlo one (lambda = 1);
- advantages are divided by the critic's estimate of its own error in that state.
"""

from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wargym_agents.network.inputs.position import SUMMARY
from wargym_agents.network.weights import Array
from wargym_training.learn.experience.rollouts import RolloutBuffer

GAE_HORIZON_TURNS: Final = 0.5  # over which the product of the lambdas falls to 1/e
MAX_MONTE_CARLO_WEIGHT: Final = 0.7
SET_UP_MONTE_CARLO_WEIGHT: Final = 1.0  # the same, before the first turn
HALF_WEIGHT_FREQUENCY: Final = 2.0  # uses of an action's tag in a game, which halve that weight
SAME_KIND_WEIGHT: Final = 0.4  # what each other decision of its kind adds to that frequency
POINTS_COLUMNS: Final = [SUMMARY.index("own:points"), SUMMARY.index("enemy:points")]


class ValueEstimates(NamedTuple):
    """By decision, in the critic's normalised units."""

    values: Array
    error_scales: Array  # the expected size of the value's error, 1 being usual
    returns: Array
    are_results: bool  # returns lie from -1 to +1


def compute_advantages(
    buffer: RolloutBuffer, estimates: ValueEstimates, turns: float = GAE_HORIZON_TURNS
) -> Array:
    td_errors = _td_errors(buffer, estimates)
    gae = _discounted_cumsum(td_errors, _lambdas(buffer, turns))
    monte_carlo = _discounted_cumsum(td_errors, ~buffer.is_last)
    weight = _monte_carlo_weight(buffer)
    advantages = weight * monte_carlo + (1.0 - weight) * gae
    # Otherwise a few states of high variance would dominate the gradient.
    return np.asarray(advantages / estimates.error_scales, np.float32)


def value_errors(buffer: RolloutBuffer, estimates: ValueEstimates, turns: float) -> Array:
    """The lambda-return over a horizon of some turns, less the critic's value."""
    return _discounted_cumsum(_td_errors(buffer, estimates), _lambdas(buffer, turns))


def _lambdas(buffer: RolloutBuffer, turns: float) -> Array:
    decay = np.exp(-buffer.turns_to_next / (turns * buffer.horizon_scale))
    return np.where(buffer.is_last, 0.0, decay)


def _td_errors(buffer: RolloutBuffer, estimates: ValueEstimates) -> Array:
    """Less the part that the dice of attacks explain, by least squares."""
    values, error_scales, returns, are_results = estimates
    errors = np.where(buffer.is_last, returns, np.roll(values, -1)) - values
    stakes = error_scales
    if are_results:  # a wound matters more in a close game, and between small armies
        stakes = (1.0 - values**2) / (0.2 + buffer.states[:, POINTS_COLUMNS].sum(axis=1))
    luck = buffer.luck * stakes[:, None]
    weights = 1.0 / error_scales
    coefficients = np.linalg.lstsq(luck * weights[:, None], errors * weights, rcond=1e-3)[0]
    return np.asarray(errors - luck @ coefficients)


def _discounted_cumsum(terms: Array, discounts: NDArray[Any]) -> Array:
    """sums[t] = terms[t] + discounts[t] * sums[t + 1]"""
    sums, total = [], 0.0
    for term, discount in zip(terms[::-1].tolist(), discounts[::-1].tolist(), strict=True):
        total = term + discount * total
        sums.append(total)
    return np.array(sums[::-1])


def _monte_carlo_weight(buffer: RolloutBuffer) -> Array:
    """High for a rare action, such as buying an upgrade, whose effect the critic may not see."""
    tags, kinds = buffer.tags[buffer.option_starts + buffer.actions], buffer.kinds
    # A move with a rare tag is still only one of many moves.
    count = np.bincount(tags)[tags] + SAME_KIND_WEIGHT * np.bincount(kinds)[kinds]
    per_game = count / len(buffer.episode_lengths)
    most = np.where(buffer.times < 1.0, SET_UP_MONTE_CARLO_WEIGHT, MAX_MONTE_CARLO_WEIGHT)
    return np.asarray(most / (1.0 + per_game / HALF_WEIGHT_FREQUENCY))
