"""Training by sb3-contrib's MaskablePPO, through the public SB3 view.

The algorithm, the critic and the optimiser are the library's. Only the actor's layers are ours: one
small network scores each option of the compact observation, so the result plays without torch.
"""

import sys
from functools import cached_property
from typing import Any, Final

import numpy as np
import torch
from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnvWrapper
from torch import Tensor, nn

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.view import View
from wargym.observe.layout import OPTIONS_AT, ROW, SIZE, TAG_NUMBER
from wargym_agents.network.inputs.compact import UNIT_INPUTS
from wargym_agents.network.weights import ACTOR, Array, Names, Weights
from wargym_agents.playbook.book import Playbook
from wargym_training import sb3_vec_env
from wargym_training.learn.experience.starting import blank_weights
from wargym_training.learn.metrics import APPROX_KL, TRAIN
from wargym_training.learn.ppo.ppo import get_device
from wargym_training.learn.ppo.rounds import Trainer
from wargym_training.sb3 import SeatVecEnv

N_ENVS: Final = 16
N_STEPS: Final = 128
OPPONENTS: Final = 20  # drawn from the pool for each round
WIDTH: Final = 32
PRIOR_SCALE: Final = 4.0  # of the playbook's scores, at first
TAG_SCALE: Final = 64.0  # a row holds its tag's number divided by this


class WithPriors(VecEnvWrapper):  # type: ignore[misc]
    """After each observation come a playbook's scores for its options."""

    def __init__(self, env: SeatVecEnv, playbook: Playbook) -> None:
        super().__init__(env, Box(-np.inf, np.inf, (SIZE + MAX_OPTIONS,), np.float32))
        self.player = playbook.player()
        self.scores: list[float] = []

    def reset(self) -> Array:
        return self._extended(self.venv.reset())

    def step_wait(self) -> tuple[Array, Array, Any, list[dict[str, Any]]]:
        observations, rewards, dones, infos = self.venv.step_wait()
        for row in np.flatnonzero(dones):
            # A game that reaches the cap is scored like any other, not valued as if it went on.
            del infos[row]["terminal_observation"]
            self.scores.append(infos[row]["score"])
        return self._extended(observations), rewards, dones, infos

    def _extended(self, observations: Array) -> Array:
        priors = np.zeros((self.num_envs, MAX_OPTIONS), np.float32)
        for game, row in zip(self.venv.games, priors, strict=True):
            if game.decision is not None:
                scores = self.player.scores(View(game, game.decision.seat_index))
                row[: len(scores)] = scores
        return np.hstack([observations, priors])


class OptionScorer(nn.Module):  # type: ignore[misc]
    """In place of SB3's `MlpExtractor`. The actor's output is the logits themselves."""

    latent_dim_pi, latent_dim_vf = MAX_OPTIONS, WIDTH

    def __init__(self, n_tags: int) -> None:
        super().__init__()
        self.state, self.context = nn.Linear(OPTIONS_AT, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.option, self.tag = nn.Linear(ROW, WIDTH, bias=False), nn.Embedding(n_tags, WIDTH)
        self.output = nn.Parameter(torch.zeros(WIDTH))
        self.prior_scale = nn.Parameter(torch.tensor(PRIOR_SCALE))
        self.critic = nn.Sequential(nn.Linear(OPTIONS_AT, WIDTH), nn.Tanh())

    def forward_actor(self, observations: Tensor) -> Tensor:
        rows = observations[:, OPTIONS_AT:SIZE].unflatten(1, (MAX_OPTIONS, ROW))
        context = self.context(torch.relu(self.state(observations[:, :OPTIONS_AT])))
        tags = self.tag((rows[..., TAG_NUMBER] * TAG_SCALE).long())
        hidden = torch.relu(self.option(rows) + tags + context[:, None])
        return hidden @ self.output + self.prior_scale * observations[:, SIZE:]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.critic(observations[:, :OPTIONS_AT])

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)


class OptionPolicy(MaskableActorCriticPolicy):  # type: ignore[misc]
    def __init__(self, *args: Any, n_tags: int, **options: Any) -> None:
        self.n_tags = n_tags
        super().__init__(*args, ortho_init=False, **options)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = OptionScorer(self.n_tags)


def exported(arrays: Weights, names: Names) -> Weights:
    """An `OptionPolicy`'s arrays as a network whose layers are the same in every kind."""
    own = {name.removeprefix("mlp_extractor."): array for name, array in arrays.items()}
    weights = blank_weights(names, {"state_dim": WIDTH, "option_dim": WIDTH})
    weights["state_weight"][len(UNIT_INPUTS) :] = own["state.weight"].T
    for name, array in {
        "state_bias": own["state.bias"],
        "context_weight": own["context.weight"].T,
        "context_bias": own["context.bias"],
        "option_weight": own["option.weight"].T,
        "tag_embedding": own["tag.weight"],
        "output_weight": own["output"],
        "prior_scale": own["prior_scale"],
    }.items():
        weights[name][:] = array
    return {name: weights[name] for name in ACTOR}


class MaskableTrainer(Trainer):
    """The sides learn one after another, in this process. Each round has a new optimiser."""

    @cached_property
    def arrays(self) -> dict[str, Weights]:
        return {}

    def _model(self, side: str) -> tuple[MaskablePPO, WithPriors]:
        opponents = [one.opponent for one in self.matchups(side, OPPONENTS, [side]) if one.opponent]
        games = sb3_vec_env(
            self.arena.rules, N_ENVS, seat=side, opponent=opponents, illegal="raise"
        )
        env = WithPriors(games, self.config.start.playbook)
        model = MaskablePPO(
            OptionPolicy,
            env,
            learning_rate=3e-3,
            n_steps=N_STEPS,
            batch_size=512,
            n_epochs=2,
            gamma=1.0,
            policy_kwargs={"n_tags": len(self.arena.rules.tags)},
            seed=self.seeds.next_seed() % 2**31,
            device=get_device(self.config.device),
        )
        model.set_logger(Logger(None, []))
        if side in self.arrays:
            model.policy.load_state_dict({n: torch.tensor(a) for n, a in self.arrays[side].items()})
        return model, env

    def _keep(self, side: str, model: MaskablePPO) -> None:
        self.arrays[side] = {n: t.cpu().numpy() for n, t in model.policy.state_dict().items()}

    def set_up(self, side: str) -> None:
        self._keep(side, self._model(side)[0])

    def train(self, steps: float) -> None:
        for side in self.config.sides:
            (model, env), used = self._model(side), 0
            while used < steps / len(self.config.sides):
                model.learn(N_ENVS * N_STEPS, reset_num_timesteps=False, log_interval=sys.maxsize)
                self.arena.add_to_totals(len(env.scores), env.engine_steps - used)
                used, logged = env.engine_steps, model.logger.name_to_value
                if env.scores:
                    metrics = {
                        "score": float(np.mean(env.scores)),
                        "entropy": -float(logged["train/entropy_loss"]),
                        APPROX_KL: float(logged["train/approx_kl"]),
                        "value_loss": float(logged["train/value_loss"]),
                    }
                    self.log(side, TRAIN, metrics)
                    env.scores.clear()
            self._keep(side, model)

    def export(self, side: str) -> Weights:
        return exported(self.arrays[side], self.config.start.names)

    def model_arrays(self, side: str) -> Weights:
        return self.arrays[side]

    def load_model(self, side: str, arrays: Weights) -> bool:
        self.set_up(side)
        shapes = [{n: a.shape for n, a in one.items()} for one in (self.arrays[side], arrays)]
        self.arrays[side] = arrays
        return shapes[0] == shapes[1]
