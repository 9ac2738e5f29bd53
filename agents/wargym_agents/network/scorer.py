"""A network's forward pass: NumPy does the matrix products, and compiled loops the rest."""

from typing import Any, Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.view import Policy, View
from wargym.observe.observer import as_array
from wargym_agents.network.inputs.encoder import Encoder
from wargym_agents.scripted.scoring import best_among

OUTPUT_LAYERS: Final = ["hyper_weight", "hyper_bias", "output_weight", "tag_bias"]  # each by kind


def _vec(flat: Any) -> vec[float]:
    return vec[float](flat)


@final
class Layers:
    """Those of `weights.ACTOR`, with a spare kind and a spare tag at the end. They never change."""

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
        # By kind: whether it adds anything to the playbook's scores.
        self.corrects: list[bool] = [
            any(bool(layers[name][kind].any()) for name in OUTPUT_LAYERS)
            for kind in range(len(layers["prior_scale"]))
        ]


@final
class Scorer(Policy):
    """It takes the option with the highest logit. `(x + abs(x)) / 2` is a ReLU with no branch."""

    def __init__(self, layers: Layers, encoder: Encoder) -> None:
        self.layers = layers
        self.encoder = encoder
        self.embedding = vec[float]([0.0] * int(layers.state_dim))
        self.embedding_array: Any = as_array(self.embedding)
        self.logits = vec[float]([0.0] * MAX_OPTIONS)

    def scores(self, view: View) -> list[float]:
        """Each option's logit."""
        kind = self.encoder.kind_of(view)
        if not self.layers.corrects[kind]:
            scale = self.layers.prior_scale[kind]
            return [scale * score for score in self.encoder.player.scores(view)]
        self.forward(view)
        return [self.logits[index] for index in range(self.encoder.n_options)]

    def act(self, view: View) -> int:
        if not self.layers.corrects[self.encoder.kind_of(view)]:
            return self.encoder.player.act(view)
        self.forward(view)
        return best_among(self.logits, self.encoder.n_options)

    def forward(self, view: View) -> None:
        """`scores`, left in `logits`, with their inputs left in the encoder."""
        encoder, layers = self.encoder, self.layers
        encoder.encode(view)
        kind, dim, width = encoder.kind, layers.option_dim, encoder.n_features
        heads = self._state_heads()
        hidden = _vec(encoder.rows.dot(layers.option_weight).ravel())
        by_tag, output, prior = layers.tag_embedding, layers.output_weight, encoder.player.totals
        features, scale = encoder.options.numbers, layers.prior_scale[kind]
        for index in range(encoder.n_options):
            tag = encoder.tags[index]
            logit = layers.tag_bias[kind * layers.n_tags + tag] + scale * prior[index]
            for unit in range(dim):
                x = hidden[index * dim + unit] + by_tag[tag * dim + unit] + heads[unit]
                logit += (x + abs(x)) / 2.0 * output[kind * dim + unit]
            for column in range(width):
                logit += features[index * width + column] * heads[dim + column]
            self.logits[index] = logit

    def _state_heads(self) -> vec[float]:
        """The context for each option's hidden layer, and then a weight for each feature."""
        encoder, layers, embedding = self.encoder, self.layers, self.embedding
        kind, dim = encoder.kind, layers.state_dim
        linear, bias = _vec(encoder.state.array.dot(layers.state_weight)), layers.state_bias
        for unit in range(dim):
            x = linear[unit] + bias[kind * dim + unit]
            embedding[unit] = (x + abs(x)) / 2.0
        heads, bias = _vec(self.embedding_array.dot(layers.head_weights[kind])), layers.head_bias
        size = layers.option_dim + encoder.n_features
        for unit in range(size):
            heads[unit] += bias[kind * size + unit]
        return heads
