"""The policy network, in torch. `wargym_agents.network.weights` describes its layers."""

from typing import Final, NamedTuple

import torch
from torch import Tensor, nn

from wargym_agents.network.weights import ACTOR, Weights
from wargym_training.learn.ppo.normalisation import InputStats

INPUT_STATS: Final = [
    *["state_mean", "state_scale", "option_mean", "option_scale"],
    *["embedding_mean", "embedding_whitening", "feature_whitening"],
]


class DecisionBatch(NamedTuple):
    """The actor's input. Only legal options are in it, packed end to end, so it needs no mask."""

    states: Tensor  # by decision, in the order of their kinds
    kinds: Tensor
    n_options: Tensor
    option_features: Tensor  # by option
    tags: Tensor
    priors: Tensor  # the playbook's scores

    def decision_of_option(self) -> Tensor:
        """For each option, the index of its decision."""
        return torch.repeat_interleave(self.n_options)


class Actor(nn.Module):  # type: ignore[misc]
    """Its layers are those of `start`, plus a change that it learns.

    The change is kept for normalised and whitened inputs, in which Adam's equal steps make sense.
    """

    def __init__(self, start: Weights, stats: InputStats) -> None:
        super().__init__()
        for name in INPUT_STATS:
            self.register_buffer(name, torch.tensor(getattr(stats, name), dtype=torch.float32))
        for name in ACTOR:
            self.register_buffer(f"start_{name}", torch.tensor(start[name]))
            self.register_parameter(name, nn.Parameter(torch.zeros(start[name].shape)))
        # What holds for one kind of move mostly holds for the others.
        self.shared_output = nn.Parameter(torch.zeros(start["output_weight"].shape[1]))

    def layers(self) -> dict[str, Tensor]:
        """As they play, on inputs as they come."""
        state_weight = self.state_weight * self.state_scale[:, None]
        option_weight = self.option_weight * self.option_scale[:, None]
        hyper_weight = self.embedding_whitening.mT @ self.hyper_weight @ self.feature_whitening
        hyper_bias = self.hyper_bias[:, None] @ self.feature_whitening
        changes = {
            "state_weight": state_weight,
            "state_bias": self.state_bias - self.state_mean @ state_weight,
            "context_weight": self.context_weight,
            "context_bias": self.context_bias - self.option_mean @ option_weight,
            "hyper_weight": hyper_weight,
            "hyper_bias": (hyper_bias - self.embedding_mean[:, None] @ hyper_weight)[:, 0],
            "option_weight": option_weight,
            "tag_embedding": self.tag_embedding,
            "output_weight": self.output_weight + self.shared_output,
            "tag_bias": self.tag_bias,
            "prior_scale": self.start_prior_scale * torch.expm1(self.prior_scale),
        }
        return {name: getattr(self, f"start_{name}") + change for name, change in changes.items()}

    def forward(self, batch: DecisionBatch) -> Tensor:
        """A logit for each option."""
        layers, kinds, features = self.layers(), batch.kinds, batch.option_features
        decision_of_option = batch.decision_of_option()
        # Once for each decision.
        embedding = batch.states @ layers["state_weight"] + layers["state_bias"][kinds]
        embedding = torch.relu(embedding)
        context = embedding @ layers["context_weight"] + layers["context_bias"][kinds]
        present, counts = kinds.unique_consecutive(return_counts=True)
        by_kind = zip(
            embedding.split(counts.tolist()), layers["hyper_weight"][present].unbind(), strict=True
        )
        feature_weights = torch.cat([rows @ weight for rows, weight in by_kind])
        feature_weights = feature_weights + layers["hyper_bias"].index_select(0, kinds)
        output_weights = layers["output_weight"].index_select(0, kinds)
        # Once for each option.
        hidden = features @ layers["option_weight"]
        hidden = hidden + layers["tag_embedding"].index_select(0, batch.tags)
        hidden = torch.relu(hidden + context.index_select(0, decision_of_option))
        kinds = kinds.index_select(0, decision_of_option)
        tag_places = kinds * layers["tag_bias"].shape[1] + batch.tags
        return (
            (hidden * output_weights.index_select(0, decision_of_option)).sum(1)
            + (features * feature_weights.index_select(0, decision_of_option)).sum(1)
            + layers["tag_bias"].flatten().index_select(0, tag_places)
            + layers["prior_scale"].index_select(0, kinds) * batch.priors
        )

    def export(self) -> Weights:
        """The arrays for playing without torch."""
        with torch.no_grad():
            return {name: layer.cpu().numpy() for name, layer in self.layers().items()}
