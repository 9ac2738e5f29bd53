"""One step of natural policy gradient for the actor, and one of Gauss-Newton for the critic.

Only weights that a logit is linear in are changed: for each kind of decision, the worth of each
feature and tag, and how some inputs of the state change each feature's worth.

A step is the gradient's z-score times a rate, in coordinates whitened by the Fisher matrix. So what
the games cannot tell from chance moves a little, and by an amount that is known beforehand.
"""

from typing import Any, Final

import numpy as np

from wargym_agents.network.encoder import LIMIT
from wargym_agents.network.position import SUMMARY
from wargym_agents.network.weights import Names, Weights
from wargym_training.learn.experience.whitening import feature_whitening

# The change in a logit over a whole run, for each standard error of a gradient.
RATE: Final = 0.3
CROSSED_RATE: Final = 0.09
MAX_KL: Final = 0.08  # of one step, for each decision
FEW_DECISIONS: Final = 10.0  # so many close calls in a step halve it
MIN_INPUT_STD: Final = 0.15
CRITIC_PRECISION: Final = 4.0  # of the belief that each of its weights is right already
CRITIC_MEMORY: Final = 0.75  # the share of its evidence that one step leaves to the next
GENERAL_CROSSED: Final = [
    *["lateness", "moves_last", "mission:standing", "unit:vehicle", "unit:brawls", "unit:claims"],
    "unit:enemy_close",
]


def crossed_inputs(names: Names, named: list[str]) -> list[int]:
    return [names.inputs.index(name) for name in GENERAL_CROSSED + named if name in names.inputs]


def with_linear_units(weights: Weights, crossed: list[int]) -> tuple[Weights, list[int]]:
    """The same policy, with a unit of the embedding for each input that is that input plus LIMIT.

    Returns those units too. One that an earlier adaptation added is used again.
    """
    weights, units = dict(weights), []
    for one_hot in np.eye(len(weights["state_weight"]), dtype=np.float32)[crossed]:
        found = np.flatnonzero((one_hot == weights["state_weight"].T).all(axis=1))
        units.append(int(found[0]) if len(found) else weights["state_weight"].shape[1])
        if not len(found):
            weights["state_weight"] = np.column_stack([weights["state_weight"], one_hot])
            for name, axis, value in [
                ("state_bias", 1, LIMIT),
                ("context_weight", 0, 0.0),
                ("hyper_weight", 1, 0.0),
            ]:
                weights[name] = np.insert(weights[name], units[-1], value, axis)
    return weights, units


class Stepper:
    """It changes one role's `weights`, and keeps what it has seen of each kind's Fisher matrix."""

    def __init__(self, weights: Weights, crossed: list[int]) -> None:
        self.weights, self.units = with_linear_units(weights, crossed)
        self.n_features = weights["hyper_bias"].shape[1]
        self.size = self.n_features + weights["tag_bias"].shape[1]
        self.fishers: dict[int, tuple[Any, float]] = {}  # each with the doubt that it sums over
        self.curvature: Any = 0.0

    def begin_step(self) -> None:
        """Jobs that are still about hold the old arrays, so those are never changed."""
        self.weights = {name: array.copy() for name, array in self.weights.items()}

    def step_actor(self, kind: int, parts: list[Weights], share: float) -> float:
        """`share` scales the rates. Returns the KL divergence, summed over the decisions."""
        fisher, fisher_doubt = self.fishers.get(kind, (np.zeros((self.size, self.size)), 0.0))
        gradient = np.zeros((1 + len(self.units), self.size))
        for part in parts:
            columns = part["columns"].astype(np.int64)
            gradient[:, columns] += part["gradient"]
            if "fisher" in part:
                fisher[np.ix_(columns, columns)] += part["fisher"]
                fisher_doubt += float(part["doubt"][0])
        self.fishers[kind] = fisher, fisher_doubt
        inputs, squares, noise, doubt = (
            np.asarray(sum(part[name] for part in parts), np.float64)
            for name in ["inputs", "squares", "noise", "doubt"]
        )
        columns, count = np.flatnonzero(np.diag(fisher)), inputs[0]
        if not (len(columns) and noise[0] > 0.0 and doubt[0] > 0.0):
            return 0.0
        covariance = fisher[np.ix_(columns, columns)] / (fisher_doubt + 1e-6)
        whitening = feature_whitening(covariance)
        means = inputs[1:] / count
        stds = np.sqrt(np.maximum(0.0, squares[1:] / count - means**2))
        scales = 1.0 / np.maximum(stds, MIN_INPUT_STD)
        gradient[1:] = (gradient[1:] - np.outer(means, gradient[0])) * scales[:, None]
        z_scores = gradient[:, columns] @ whitening.T / np.sqrt(noise[0] / count * doubt[0])
        rates = np.r_[RATE, np.full(len(means), CROSSED_RATE)] * share
        step = np.zeros_like(gradient)
        step[:, columns] = rates[:, None] * z_scores @ whitening * doubt / (doubt + FEW_DECISIONS)
        step[1:, self.n_features :] = 0.0  # a tag's worth cannot depend on the state
        spread = np.r_[1.0, stds * scales][:, None] * step[:, columns]
        kl = float(np.sum(spread @ covariance * spread) * doubt[0] / 2.0)
        step *= np.sqrt(min(1.0, MAX_KL * count / (kl + 1e-12)))
        crossed = step[1:, : self.n_features] * scales[:, None]
        self.weights["hyper_weight"][kind, self.units] += crossed
        self.weights["hyper_bias"][kind] += step[0, : self.n_features] - (means + LIMIT) @ crossed
        self.weights["tag_bias"][kind] += step[0, self.n_features :]
        return min(kl, MAX_KL * float(count))

    def step_critic(self, parts: list[Weights]) -> None:
        self.curvature = CRITIC_MEMORY * self.curvature + sum(part["curvature"] for part in parts)
        precision = self.curvature + CRITIC_PRECISION * np.eye(len(self.curvature))
        step = np.linalg.solve(precision, sum(part["gradient"] for part in parts))
        hidden = len(self.weights["value_weight"])
        self.weights["value_weight"] += step[:hidden]
        self.weights["linear_weight"][len(SUMMARY) :] += step[hidden:-1]
        self.weights["value_bias"] += step[-1]
