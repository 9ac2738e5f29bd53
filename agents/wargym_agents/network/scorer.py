"""A network's forward pass: NumPy does the matrix products, and compiled loops the rest."""

from typing import Any, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.view import View
from wargym.observe.observer import as_array
from wargym_agents.network.encoder import Encoder
from wargym_agents.scripted.scoring import best_of


def _vec(flat: Any) -> vec[float]:
    return vec[float](flat)


@final
class Scorer:
    """The layers are those of `weights.ACTOR`, with a spare kind and a spare tag at the end.

    `(x + abs(x)) / 2` is a ReLU with no branch.
    """

    def __init__(self, weights: dict[str, Any]) -> None:
        layers: dict[str, Any] = {name: array.astype(np.float64) for name, array in weights.items()}
        self.state_dim: i64 = layers["context_weight"].shape[0]
        self.option_dim: i64 = layers["context_weight"].shape[1]
        self.n_tags: i64 = layers["tag_bias"].shape[1]
        self.state_weight: Any = layers["state_weight"]
        self.state_bias = _vec(layers["state_bias"].ravel())
        # The context layer and the hypernetwork read the same input, so one product does both.
        self.head_weights: list[Any] = [
            np.hstack([layers["context_weight"], hyper]) for hyper in layers["hyper_weight"]
        ]
        biases: Any = np.hstack([layers["context_bias"], layers["hyper_bias"]])
        self.head_bias = _vec(biases.ravel())
        self.option_weight: Any = layers["option_weight"]
        self.tag_embedding = _vec(layers["tag_embedding"].ravel())
        self.output_weight = _vec(layers["output_weight"].ravel())
        self.tag_bias = _vec(layers["tag_bias"].ravel())
        self.prior_scale = _vec(layers["prior_scale"])
        self.embedding = vec[float]([0.0] * int(self.state_dim))
        self.embedding_array: Any = as_array(self.embedding)
        self.logits = vec[float]([0.0] * MAX_OPTIONS)

    def scores(self, encoder: Encoder, view: View) -> list[float]:
        """Each option's logit."""
        self.forward(encoder, view)
        return [self.logits[index] for index in range(encoder.n_options)]

    def best(self, encoder: Encoder, view: View) -> int:
        return best_of(self.scores(encoder, view))

    def forward(self, encoder: Encoder, view: View) -> None:
        """`scores`, left in `logits`."""
        encoder.encode(view)
        kind, dim, width = encoder.kind, self.option_dim, encoder.n_features
        heads = self._state_heads(encoder)
        hidden = _vec(encoder.rows.dot(self.option_weight).ravel())
        by_tag, output, prior = self.tag_embedding, self.output_weight, encoder.player.totals
        features = encoder.options.numbers
        for index in range(encoder.n_options):
            tag = encoder.tags[index]
            logit = self.tag_bias[kind * self.n_tags + tag] + self.prior_scale[kind] * prior[index]
            for unit in range(dim):
                x = hidden[index * dim + unit] + by_tag[tag * dim + unit] + heads[unit]
                logit += (x + abs(x)) / 2.0 * output[kind * dim + unit]
            for column in range(width):
                logit += features[index * width + column] * heads[dim + column]
            self.logits[index] = logit

    def _state_heads(self, encoder: Encoder) -> vec[float]:
        """The context for each option's hidden layer, and then a weight for each feature."""
        kind, dim, embedding = encoder.kind, self.state_dim, self.embedding
        linear = _vec(encoder.state.array.dot(self.state_weight))
        for unit in range(dim):
            x = linear[unit] + self.state_bias[kind * dim + unit]
            embedding[unit] = (x + abs(x)) / 2.0
        heads = _vec(self.embedding_array.dot(self.head_weights[kind]))
        size = self.option_dim + encoder.n_features
        for unit in range(size):
            heads[unit] += self.head_bias[kind * size + unit]
        return heads
