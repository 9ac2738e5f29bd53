"""Random hidden layers for a network that has not learned yet."""

from typing import Final

import numpy as np

from wargym_agents.network.weights import Array, Weights
from wargym_training.learn.experience.rollouts import RolloutBuffer
from wargym_training.learn.experience.starting import exploring_scales, for_points
from wargym_training.learn.ppo.normalisation import MIN_STD, standardising

HIDDEN_SIZES: Final = {"state_dim": 32, "option_dim": 16, "first_dim": 48, "second_dim": 24}


def initial_weights(
    blank: Weights, buffer: RolloutBuffer, are_results: bool, rng: np.random.Generator
) -> Weights:
    """`buffer` has games of `blank`. The outputs stay at zero, so it ranks as the playbook does."""
    weights = dict(blank)

    def normal(name: str, std: float) -> Array:
        return rng.normal(0.0, std, blank[name].shape).astype(np.float32)

    def standardised(name: str, rows: Array, least_std: float) -> Array:
        """Draws a layer for these inputs, and returns the bias that centres it."""
        mean, scale = standardising(rows, least_std)
        weights[name] = normal(name, len(mean) ** -0.5) * scale[:, None]
        return np.asarray(-mean @ weights[name])

    centre = standardised("state_weight", buffer.states, MIN_STD)
    weights["state_bias"] = centre + normal("state_bias", 0.5)
    weights["context_weight"] = normal("context_weight", 0.12)
    centre = standardised("option_weight", buffer.option_features, 2 * MIN_STD)
    weights["context_bias"] = blank["context_bias"] + centre
    weights["tag_embedding"] = normal("tag_embedding", 0.5)
    weights["prior_scale"] = exploring_scales(buffer, range(len(blank["prior_scale"])))
    summaries = buffer.states[:, : len(blank["first_weight"])]
    weights["first_bias"] = standardised("first_weight", summaries, 2 * MIN_STD)
    weights["second_weight"] = normal("second_weight", len(blank["second_weight"]) ** -0.5)
    return weights if are_results else for_points(weights, buffer.returns)
