"""The return to expect from an outlook, and the credit that it gives to each decision."""

from typing import Final

import numpy as np
import torch
from scipy.signal import lfilter
from torch import Tensor, nn
from torch.nn import functional

from wargym_agents.network.reading import Array
from wargym_training.learn.neural.outlook import ALSO_TOLD, OUTLOOK
from wargym_training.learn.neural.rollouts import Experience
from wargym_training.learn.neural.scales import Scales

TOLD: Final = len(OUTLOOK) + len(ALSO_TOLD)
WIDTH: Final = 24
RIVALS: Final = 8
DIRECT_PACE: Final = 4.0  # Adam moves every weight at one pace, and these few have far to go
MOMENTS_PER_GAME: Final = 8
REMEMBERED: Final = 32_000  # moments
MINIBATCH: Final = 512


class Critic(nn.Module):  # type: ignore[misc]
    """It learns from moments of many past games, as one batch of games says too little."""

    def __init__(self, scales: Scales, are_results: bool) -> None:
        super().__init__()
        self.are_results = are_results
        self.deep = nn.Sequential(nn.Linear(TOLD, WIDTH), nn.Tanh(), nn.Linear(WIDTH, 1))
        self.deep[-1].weight.data.zero_()
        self.direct = nn.Parameter(torch.zeros(TOLD))
        self.by_rival = nn.Parameter(torch.zeros(RIVALS))
        self.register_buffer("mean", torch.tensor(scales.outlook_mean))
        self.register_buffer("scale", torch.tensor(scales.outlook_scale))
        units = np.array([0.0, 1.0], np.float32) if are_results else scales.returns
        self.register_buffer("units", torch.tensor(units))  # the mean and spread of points
        self.register_buffer("moments", torch.zeros(0, TOLD + 2))  # then the rival and the return

    def _output(self, outlooks: Tensor, rivals: Tensor) -> Tensor:
        told = ((outlooks - self.mean) * self.scale).clamp(-8.0, 8.0)
        direct = told @ self.direct + self.by_rival.index_select(0, rivals)
        return self.deep(told)[:, 0] + DIRECT_PACE * direct

    def forward(self, outlooks: Tensor, rivals: Tensor) -> Tensor:
        """In `units`. Results go through log-odds, which suit a side that hardly ever wins."""
        output = self._output(outlooks, rivals)
        return torch.tanh(output / 2) if self.are_results else output

    def is_sound(self) -> bool:
        """Whether what a checkpoint put in it can be learned from."""
        if self.moments.shape[1:] != (TOLD + 2,):
            return False
        rivals = self.moments[:, TOLD]
        return bool(self.units[1] > 0 and ((rivals >= 0) & (rivals < RIVALS)).all())

    def _returns(self, seen: Experience) -> Array:
        mean, spread = self.units.tolist()
        return np.asarray((seen.returns - mean) / spread, np.float32)

    def remember(self, seen: Experience, rng: np.random.Generator) -> None:
        games = np.repeat(np.flatnonzero(seen.lengths), MOMENTS_PER_GAME)
        at = np.cumsum(seen.lengths)[games] - 1 - rng.integers(seen.lengths[games])
        fresh = np.c_[seen.outlooks[at], seen.rivals[games], self._returns(seen)[games]]
        older: Tensor = self.moments
        self.moments: Tensor = torch.cat([older, older.new_tensor(fresh)])[-REMEMBERED:]

    def loss(self, rng: np.random.Generator) -> Tensor:
        """On a draw of what it remembers."""
        drawn = self.moments[rng.integers(len(self.moments), size=MINIBATCH)]
        output, returns = self._output(drawn[:, :TOLD], drawn[:, TOLD].long()), drawn[:, -1]
        if self.are_results:
            return functional.binary_cross_entropy_with_logits(output, (returns + 1) / 2)
        return functional.mse_loss(output, returns)

    def credit(self, seen: Experience, turns: float) -> Array:
        """Generalised advantages, whose memory is set in game turns: sides differ in their pace."""
        outlooks = self.mean.new_tensor(seen.outlooks)
        rivals = torch.as_tensor(np.repeat(seen.rivals, seen.lengths), device=outlooks.device)
        values = self(outlooks, rivals).detach().cpu().numpy()
        sums = []
        for end, length, paid in zip(
            np.cumsum(seen.lengths), seen.lengths, self._returns(seen), strict=True
        ):
            if length:
                surprises = np.diff(values[end - length : end], append=paid)
                played = seen.turns[end - 1] - seen.turns[end - length] + 1
                memory = np.exp(-played / (turns * length))
                sums.append(lfilter([1.0], [1.0, -memory], surprises[::-1])[::-1])
        return np.concatenate(sums).astype(np.float32)
