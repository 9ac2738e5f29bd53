"""What a worker makes of its games: the sums from which the next step is worked out."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym_agents.network.critic import critic_hidden, critic_values
from wargym_agents.network.file import pack_arrays
from wargym_agents.network.inputs.position import SUMMARY
from wargym_agents.network.weights import Array, Weights
from wargym_training.arena.results import Results
from wargym_training.learn.experience.advantages import (
    GAE_HORIZON_TURNS,
    ValueEstimates,
    compute_advantages,
    value_errors,
)
from wargym_training.learn.experience.rollouts import Ints, RolloutBuffer, RolloutJob

CRITIC_HORIZON_TURNS: Final = 2.5
SAMPLES_PER_GAME: Final = 3.0  # the independent positions that a game's decisions are worth
CRITIC: Final = "critic"  # in place of a kind
SHARPNESSES: Final = np.geomspace(
    2.0, 0.1, 9
)  # factors on the logits, at which entropy is measured


@dataclass(frozen=True)
class Learned(Results):
    """`sums` is `pack_arrays` of a group for each "KIND ROLE", so that a journal can keep it."""

    sums: bytes


@dataclass(frozen=True)
class GradientJob:
    """`crossed` has the state's inputs that may change what each feature of an option is worth."""

    rollouts: RolloutJob
    crossed: list[int]
    with_fisher: bool  # it is most of the answer's size, and a sample will do
    horizon: float = GAE_HORIZON_TURNS

    def run(self) -> Learned:
        rollout, groups = self.rollouts.run(), {}
        for role, buffer in rollout.buffers.items():
            weights = self.rollouts.network.sides[role]
            estimates = _estimates(buffer, weights)
            groups[f"{CRITIC} {role}"] = _critic_sums(buffer, weights, estimates)
            advantages = compute_advantages(buffer, estimates, self.horizon)
            probs = buffer.softmax(buffer.logits)
            for kind in np.unique(buffer.kinds[buffer.choices]):
                decisions = np.flatnonzero(buffer.kinds == kind)
                groups[f"{kind} {role}"] = self._actor_sums(buffer, decisions, advantages, probs)
        return Learned(**vars(rollout.results), sums=pack_arrays(groups))

    def _actor_sums(
        self, buffer: RolloutBuffer, decisions: Ints, advantages: Array, probs: Array
    ) -> Weights:
        """`columns` says which features they are for. Tags follow the features, as one-hots.

        Features and logits are those of the option taken, less their means under the policy.
        """
        options, counts = buffer.options_of(decisions), buffer.n_options[decisions]
        starts, probs = np.cumsum(counts) - counts, probs[options]
        tags, places = np.unique(buffer.tags[options], return_inverse=True)
        features, logits = buffer.option_features[options], buffer.logits[options]
        rows = np.column_stack([features, np.eye(len(tags), dtype=np.float32)[places], logits])
        rows -= np.repeat(np.add.reduceat(rows * probs[:, None], starts), counts, axis=0)
        rows, logits = rows[:, :-1], rows[:, -1]
        varies = np.abs(rows).max(axis=0) > 1e-4
        columns = np.r_[: features.shape[1], features.shape[1] + tags][varies]
        rows, advantages = rows[:, varies], advantages[decisions]
        inputs = np.insert(buffer.states[decisions][:, self.crossed], 0, 1.0, axis=1)
        taken = starts + buffer.actions[decisions]
        logit = logits[taken]
        sums = {
            "columns": columns,
            "by_advantage": (inputs.T * advantages) @ rows[taken],
            "by_logit": (inputs.T * logit) @ rows[taken],
            "moments": inputs.T @ inputs,
            "totals": np.array([advantages @ advantages, advantages @ logit, logit @ logit]),
        }
        if self.with_fisher:
            sums |= {"fisher": (rows.T * probs) @ rows, "entropies": _entropies(logits, counts)}
        return sums


def _entropies(logits: Array, counts: Ints) -> Array:
    """Summed over the decisions, at each of `SHARPNESSES` and then for a uniform choice."""
    starts = np.cumsum(counts) - counts
    gaps = np.outer(logits - np.repeat(np.maximum.reduceat(logits, starts), counts), SHARPNESSES)
    odds = np.exp(gaps)
    totals = np.add.reduceat(odds, starts)
    entropies = np.log(totals) - np.add.reduceat(odds * gaps, starts) / totals
    return np.append(entropies.sum(axis=0), np.log(counts).sum()).astype(np.float32)


def _estimates(buffer: RolloutBuffer, weights: Weights) -> ValueEstimates:
    scale = float(weights["value_scale"][0])
    values = critic_values(weights, buffer.states[:, : len(weights["linear_weight"])])
    returns = buffer.returns[buffer.episode_index]
    unit = scale or 1.0
    return ValueEstimates(values / unit, np.ones_like(values), returns / unit, not scale)


def _critic_sums(buffer: RolloutBuffer, weights: Weights, estimates: ValueEstimates) -> Weights:
    """For a Gauss-Newton step on its last layer, the inputs that only some games have, and bias."""
    summaries = buffer.states[:, : len(weights["linear_weight"])]
    ones = np.ones((len(summaries), 1), np.float32)
    slopes = np.hstack([critic_hidden(weights, summaries), summaries[:, len(SUMMARY) :], ones])
    if estimates.are_results:
        slopes *= (1.0 - estimates.values[:, None] ** 2) / 2.0
    share = SAMPLES_PER_GAME * len(buffer.returns) / len(buffer)
    errors = value_errors(buffer, estimates, CRITIC_HORIZON_TURNS)
    return {"curvature": share * slopes.T @ slopes, "gradient": share * errors @ slopes}
