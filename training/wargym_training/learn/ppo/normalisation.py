"""How inputs are normalised for learning. It is measured once, before training, and then fixed."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym_agents.network.weights import Array, Weights
from wargym_training.learn.experience.rollouts import RolloutBuffer
from wargym_training.learn.experience.whitening import feature_whitening, whitening_matrix

MIN_STD: Final = 0.1
EMBEDDING_DAMPING: Final = 1.5  # times the mean variance of the embedding's units
FEW_DECISIONS: Final = 5.0  # a kind with so many in calibration learns at half the rate


@dataclass(frozen=True)
class InputStats:
    """An input is normalised as (x - mean) * scale."""

    state_mean: Array
    state_scale: Array
    option_mean: Array
    option_scale: Array
    # By kind. Each whitening is by PCA.
    embedding_mean: Array
    embedding_whitening: Array
    feature_whitening: Array  # of how the likely options of a decision differ

    @staticmethod
    def identity(weights: Weights) -> "InputStats":
        """No normalisation."""
        kinds, units, features = weights["hyper_weight"].shape
        inputs = len(weights["state_weight"])
        return InputStats(
            np.zeros(inputs, np.float32),
            np.ones(inputs, np.float32),
            np.zeros(features, np.float32),
            np.ones(features, np.float32),
            np.zeros((kinds, units), np.float32),
            np.tile(np.eye(units, dtype=np.float32), (kinds, 1, 1)),
            np.tile(np.eye(features, dtype=np.float32), (kinds, 1, 1)),
        )

    @staticmethod
    def from_rollouts(buffer: RolloutBuffer, weights: Weights) -> "InputStats":
        """`weights` are those that played."""
        blank = InputStats.identity(weights)
        means, of_embedding = blank.embedding_mean, 0.0 * blank.embedding_whitening
        of_features, probs = 0.0 * blank.feature_whitening, buffer.softmax(buffer.logits)
        expected = buffer.per_decision(np.add, buffer.option_features * probs[:, None])
        for kind in np.unique(buffer.kinds[buffer.choices]):
            decisions = np.flatnonzero(buffer.kinds == kind)
            options = buffer.options_of(decisions)
            usual = np.repeat(expected[decisions], buffer.n_options[decisions], axis=0)
            centred, chances = buffer.option_features[options] - usual, probs[options]
            doubt = (chances * (1.0 - chances)).sum() + 1e-6
            whitening = feature_whitening((centred.T * chances) @ centred / doubt)
            of_features[kind] = whitening * len(decisions) / (len(decisions) + FEW_DECISIONS)
            linear = buffer.states[decisions] @ weights["state_weight"]
            embeddings = np.maximum(0.0, linear + weights["state_bias"][kind])
            means[kind] = embeddings.mean(axis=0)
            if len(decisions) > 1:
                covariance = np.atleast_2d(np.cov(embeddings.T))
                damping = EMBEDDING_DAMPING * max(0.1, covariance.diagonal().mean())
                of_embedding[kind] = whitening_matrix(covariance, damping)
        return InputStats(
            *standardising(buffer.states, MIN_STD),
            *standardising(buffer.option_features, 2 * MIN_STD),
            means,
            of_embedding,
            of_features,
        )


def standardising(rows: Array, least_std: float) -> tuple[Array, Array]:
    """The mean and the scale of each column."""
    return rows.mean(axis=0), 1.0 / np.maximum(rows.std(axis=0), least_std)
