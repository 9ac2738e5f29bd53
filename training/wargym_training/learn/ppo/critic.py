"""The value function. A second output predicts the size of its own error.

Unlike PPO's usual critic, it learns by n-step temporal differences from a replay buffer of many
past games, since one batch of games says too little.
"""

from typing import Final

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wargym_agents.network.weights import Array, Weights
from wargym_training.learn.experience.advantages import ValueEstimates
from wargym_training.learn.experience.rollouts import RolloutBuffer
from wargym_training.learn.ppo.normalisation import InputStats

MAX_OPPONENT_TYPES: Final = 8
LINEAR_GAIN: Final = 2.0  # Adam moves every weight at one rate, and the linear ones have far to go
TRANSITIONS_PER_GAME: Final = 12  # that the replay buffer keeps, on average
BUFFER_SIZE: Final = 64_000
BATCH_SIZE: Final = 512
# A transition's columns: the opponent's type, the return, done, a summary and a later one.
OPPONENT_AT: Final = 0
RETURN_AT: Final = 1
DONE_AT: Final = 2
SUMMARIES_AT: Final = 3
BOOTSTRAP_TURNS: Final = 2.5  # from a transition's summary to its later one, on average
ERROR_LOSS_COEF: Final = 0.2
MIN_ERROR_SCALE: Final = 0.4
MAX_SCALE: Final = 5.0  # of an input that hardly varied in calibration


class Critic(nn.Module):  # type: ignore[misc]
    """The layers of `weights.CRITIC`, for normalised inputs.

    While it learns it is also told the type of opponent. What it exports assumes an equal.
    """

    def __init__(self, start: Weights, stats: InputStats) -> None:
        super().__init__()
        self.size, first_dim = start["first_weight"].shape
        mean, scale = (
            stats.state_mean[: self.size],
            stats.state_scale[: self.size].clip(max=MAX_SCALE),
        )
        for name, array in {
            "first_weight": start["first_weight"] / scale[:, None],
            "first_bias": start["first_bias"] + mean @ start["first_weight"],
            "second_weight": start["second_weight"],
            "second_bias": start["second_bias"],
            "value_weight": start["value_weight"],
            "linear_weight": start["linear_weight"] / scale / LINEAR_GAIN,
            "value_bias": start["value_bias"] + mean @ start["linear_weight"],
            "error_weight": 0.0 * start["value_weight"],
            "error_bias": 0.0 * start["value_bias"],
            "by_opponent": np.zeros((MAX_OPPONENT_TYPES, first_dim), np.float32),
        }.items():
            self.register_parameter(name, nn.Parameter(torch.tensor(array)))
        self.register_buffer("feature_mean", torch.tensor(mean))
        self.register_buffer("feature_scale", torch.tensor(scale))
        self.register_buffer("value_scale", torch.tensor(start["value_scale"]))
        self.register_buffer("replay_buffer", torch.zeros(0, SUMMARIES_AT + 2 * self.size))

    @property
    def win_loss(self) -> bool:
        """Whether returns lie from -1 to +1."""
        return bool(self.value_scale == 0.0)

    def export(self) -> Weights:
        with torch.no_grad():
            first = self.first_weight * self.feature_scale[:, None]
            linear = LINEAR_GAIN * self.linear_weight * self.feature_scale
            layers = {
                "first_weight": first,
                "first_bias": self.first_bias - self.feature_mean @ first,
                "second_weight": self.second_weight,
                "second_bias": self.second_bias,
                "value_weight": self.value_weight,
                "linear_weight": linear,
                "value_bias": self.value_bias - self.feature_mean @ linear,
                "value_scale": self.value_scale,
            }
            return {name: layer.detach().cpu().numpy().copy() for name, layer in layers.items()}

    def _outputs(self, summaries: Tensor, opponent_types: Tensor) -> tuple[Tensor, Tensor]:
        """The value (as log-odds with `win_loss`), and the logarithm of its expected error."""
        x = (summaries - self.feature_mean) * self.feature_scale
        opponent = self.by_opponent.index_select(0, opponent_types) * (opponent_types > 0)[:, None]
        first = torch.tanh(x @ self.first_weight + self.first_bias + opponent)
        hidden = torch.tanh(first @ self.second_weight + self.second_bias)
        output = hidden @ self.value_weight + LINEAR_GAIN * (x @ self.linear_weight)
        log_error = hidden @ self.error_weight + self.error_bias
        return output + self.value_bias, log_error.clamp(-8.0, 8.0)

    def _value(self, output: Tensor) -> Tensor:
        """Log-odds suit a side that hardly ever wins."""
        return torch.tanh(output / 2) if self.win_loss else output

    def forward(self, summaries: Tensor, opponent_types: Tensor) -> Tensor:
        """The expected return, in units of `value_scale`."""
        return self._value(self._outputs(summaries, opponent_types)[0])

    @property
    def games_in_buffer(self) -> int:
        return len(self.replay_buffer) // TRANSITIONS_PER_GAME

    def is_valid(self) -> bool:
        """Whether what a checkpoint put in it can be learned from."""
        if self.replay_buffer.shape[1:] != (SUMMARIES_AT + 2 * self.size,):
            return False
        types = self.replay_buffer[:, OPPONENT_AT]
        in_range = ((types >= 0) & (types < MAX_OPPONENT_TYPES)).all()
        return bool(self.value_scale >= 0 and in_range)

    def _normalised_returns(self, buffer: RolloutBuffer) -> Array:
        """By decision."""
        return np.asarray(buffer.returns / (self.value_scale.item() or 1.0))[buffer.episode_index]

    def add_transitions(self, buffer: RolloutBuffer, rng: np.random.Generator) -> None:
        """Add a sample of the decisions to the replay buffer, each with a later state."""
        # Uniform over decisions: a quota for each game would slight the long ones.
        at = rng.integers(len(buffer), size=TRANSITIONS_PER_GAME * len(buffer.episode_lengths))
        episodes, times = buffer.episode_index[at], np.cumsum(buffer.turns_to_next)
        delays = rng.exponential(BOOTSTRAP_TURNS * buffer.horizon_scale, len(at))
        next_at = np.searchsorted(times, times[at] + delays) + 1
        dones = next_at >= np.cumsum(buffer.episode_lengths)[episodes]
        transitions = np.c_[
            buffer.opponent_types[episodes],
            self._normalised_returns(buffer)[at],
            dones,
            buffer.states[at, : self.size],
            buffer.states[np.where(dones, at, next_at), : self.size],
        ].astype(np.float32)  # Apple's GPUs have no float64
        old: Tensor = self.replay_buffer
        self.replay_buffer: Tensor = torch.cat([old, old.new_tensor(transitions)])[-BUFFER_SIZE:]

    def losses(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """The value loss and the error output's loss, on a minibatch from the replay buffer.

        The target is bootstrapped from some turns later, as a long game's result is mostly dice.
        The second loss is the negative log-likelihood of a Laplace distribution of the errors.
        """
        batch = self.replay_buffer[rng.integers(len(self.replay_buffer), size=BATCH_SIZE)]
        opponent_types = batch[:, OPPONENT_AT].long()
        summaries, later = batch[:, SUMMARIES_AT:].chunk(2, dim=1)
        with torch.no_grad():
            next_values = self(later, opponent_types)
        targets = torch.where(batch[:, DONE_AT] > 0, batch[:, RETURN_AT], next_values)
        output, log_error = self._outputs(summaries, opponent_types)
        errors = self._value(output) - targets
        laplace_nll = (errors.detach().abs() / log_error.exp() + log_error).mean()
        if self.win_loss:
            value_loss = functional.binary_cross_entropy_with_logits(output, (targets + 1) / 2)
        else:
            value_loss = (errors**2 / _error_scales(log_error.detach()) ** 2).mean()
        return value_loss, ERROR_LOSS_COEF * laplace_nll * float(not self.win_loss)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def predict_values(self, buffer: RolloutBuffer) -> ValueEstimates:
        features = self.feature_mean.new_tensor(buffer.states[:, : self.size])
        types = torch.as_tensor(buffer.opponent_types[buffer.episode_index], device=features.device)
        output, log_error = self._outputs(features, types)
        values, scales = self._value(output).cpu().numpy(), _error_scales(log_error).cpu().numpy()
        # A game that is lost anyway has small errors, and scaling those up would amplify noise.
        scales = np.ones_like(scales) if self.win_loss else scales
        return ValueEstimates(values, scales, self._normalised_returns(buffer), self.win_loss)


def _error_scales(log_error: Tensor) -> Tensor:
    """Each state's expected error, over the mean of the batch."""
    return (log_error.exp() / log_error.exp().mean()).clamp(min=MIN_ERROR_SCALE)
