"""One step of soft policy iteration for the actor, and one of Gauss-Newton for the critic.

Only weights that a logit is linear in are changed: for each kind of decision, the worth of each
feature and tag, and how some inputs of the state change each feature's worth.

A logit is read as an advantage over a temperature, which is measured. The step adds the part of the
advantages that the logits leave unexplained, so its direction is the natural policy gradient.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from wargym_agents.network.inputs.encoder import LIMIT
from wargym_agents.network.inputs.position import SUMMARY
from wargym_agents.network.scorer import OUTPUT_LAYERS
from wargym_agents.network.weights import Names, Weights
from wargym_training.learn.adaptation.regression import Evidence, fit
from wargym_training.learn.adaptation.statistics import SHARPNESSES

# What one logit of the exploring policy is worth in score.
USUAL_TEMPERATURE: Final = 0.004  # both the mean and the deviation of the prior
TEMPERATURES: Final = 0.002, 0.012  # the least, and the most that it will pay to explore
ENTROPY_SHARE: Final = 0.38  # of a uniform choice's, which exploration aims at
FROZEN_SHARPNESS: Final = 100.0  # at which sampling is all but an argmax
MAX_KL: Final = 0.2  # of one step, for each decision
CRITIC_PRECISION: Final = 4.0  # of the belief that each of its weights is right already
CRITIC_MEMORY: Final = 0.75  # the share of its evidence that one step leaves to the next
GENERAL_CROSSED: Final = [
    *["lateness", "moves_last", "own:share", "mission:ground", "mission:standing", "unit:vehicle"],
    *["unit:brawls", "unit:claims", "unit:holds", "unit:bounty", "unit:cargo", "unit:reach"],
    *["unit:worth", "unit:save", "unit:enemy_close", "mission:every_turn", "enemy:melee"],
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


@dataclass
class _Seen:
    """What the steps so far have shown of one kind of decision."""

    fisher: Any
    decisions: float = 0.0  # that `fisher` sums over
    # For the regression of advantages on the network's own logits, each over the noise.
    agreement: float = 0.0
    information: float = 0.0


class Stepper:
    """It changes one role's `weights`. `effect` is the prior of `regression.fit`.

    In the `frozen` kinds of decision it neither explores nor learns.
    """

    def __init__(
        self, weights: Weights, crossed: list[int], effect: float, frozen: Sequence[int] = ()
    ) -> None:
        self.weights, self.units = with_linear_units(weights, crossed)
        self.effect = effect
        self.n_features = weights["hyper_bias"].shape[1]
        self.size = self.n_features + weights["tag_bias"].shape[1]
        self.sharpness = np.ones(len(weights["prior_scale"]), np.float32)  # by kind
        self.frozen = list(frozen)
        self.sharpness[self.frozen] = FROZEN_SHARPNESS
        self.seen: dict[int, _Seen] = {}
        self.curvature: Any = 0.0

    def exploring(self) -> Weights:
        """The same ranking of options, with logits flat enough to try others than the best."""
        names = [*OUTPUT_LAYERS, "prior_scale"]
        return self.weights | {name: (self.weights[name].T * self.sharpness).T for name in names}

    def begin_step(self) -> None:
        """Jobs that are still about hold the old arrays, so those are never changed."""
        self.weights = {name: array.copy() for name, array in self.weights.items()}

    def step_actor(self, kind: int, parts: list[Weights], games: int) -> float:
        """Returns the KL divergence, summed over the decisions."""
        if kind in self.frozen:
            return 0.0
        seen = self.seen.setdefault(kind, _Seen(np.zeros((self.size, self.size))))
        sharpness = float(self.sharpness[kind])
        moments = np.asarray(sum(part["moments"] for part in parts), np.float64)
        noise, agreement, spread = np.asarray(sum(part["totals"] for part in parts), np.float64)
        count = moments[0, 0]
        noise = noise / count + 1e-6
        seen.agreement += agreement / sharpness / noise
        seen.information += spread / sharpness**2 / noise
        temperature = self._temperature(seen, sharpness)
        self._set_sharpness(kind, parts, temperature * sharpness)
        # Advice can be worth more to a whole army than to any one unit, so it is never flattened.
        explained = float(np.clip(temperature, 0.0, TEMPERATURES[1]))
        temperature = max(explained, TEMPERATURES[0])
        products = np.zeros((len(parts), 1 + len(self.units), self.size))
        for row, part in zip(products, parts, strict=True):
            columns = part["columns"].astype(np.int64)
            row[:, columns] = part["by_advantage"] - explained * part["by_logit"]
            if "fisher" in part:
                seen.fisher[np.ix_(columns, columns)] += part["fisher"]
                seen.decisions += float(part["moments"][0, 0])
        columns = np.flatnonzero(np.diag(seen.fisher) > 1e-4 * seen.decisions)
        if not len(columns):
            return 0.0
        covariance = seen.fisher[np.ix_(columns, columns)] / seen.decisions
        found = fit(
            Evidence(products[:, :, columns], moments, covariance, noise, games), self.effect
        )
        kl = found.variance / temperature**2 / 2.0
        step = np.zeros(products.shape[1:])
        step[:, columns] = found.weights / temperature * np.sqrt(min(1.0, MAX_KL / (kl + 1e-12)))
        self._add(kind, step / sharpness, moments[0, 1:] / count)
        return min(kl, MAX_KL) * float(count)

    def _temperature(self, seen: _Seen, sharpness: float) -> float:
        """The posterior mean."""
        evidence = seen.agreement * sharpness + 1.0 / USUAL_TEMPERATURE
        return evidence / (seen.information * sharpness**2 + USUAL_TEMPERATURE**-2)

    def _set_sharpness(self, kind: int, parts: list[Weights], worth: float) -> None:
        """`worth` is that of one of the network's own logits."""
        sampled = [part["entropies"] for part in parts if "entropies" in part]
        if sampled:
            *entropies, uniform = np.sum(sampled, axis=0)
            factor = np.interp(ENTROPY_SHARE * uniform, entropies, SHARPNESSES)
            least = max(SHARPNESSES[-1], worth / TEMPERATURES[1])
            self.sharpness[kind] = min(1.0, max(least, self.sharpness[kind] * factor))

    def _add(self, kind: int, step: Any, means: Any) -> None:
        """A tag's worth cannot depend on the state, so it is taken at the inputs' `means`."""
        crossed, tags = step[1:, : self.n_features], step[:, self.n_features :]
        self.weights["hyper_weight"][kind, self.units] += crossed
        self.weights["hyper_bias"][kind] += step[0, : self.n_features] - LIMIT * crossed.sum(axis=0)
        self.weights["tag_bias"][kind] += tags[0] + means @ tags[1:]

    def step_critic(self, parts: list[Weights]) -> None:
        self.curvature = CRITIC_MEMORY * self.curvature + sum(part["curvature"] for part in parts)
        precision = self.curvature + CRITIC_PRECISION * np.eye(len(self.curvature))
        step = np.linalg.solve(precision, sum(part["gradient"] for part in parts))
        hidden = len(self.weights["value_weight"])
        self.weights["value_weight"] += step[:hidden]
        self.weights["linear_weight"][len(SUMMARY) :] += step[hidden:-1]
        self.weights["value_bias"] += step[-1]
