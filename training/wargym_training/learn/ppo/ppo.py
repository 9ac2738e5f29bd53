"""The update of proximal policy optimisation (PPO), for one side.

The actor makes one epoch over a batch of whole games. The critic, which shares no layer with it,
then takes a few steps on a replay buffer of past games. There is no discount (gamma is 1), and
GAE's lambda decays with game time: see advantages.py.

A decision is one step of the agent, and an option is one of its legal actions. The options of a
batch are packed end to end in flat arrays, so there is no padding and no action mask.
"""

import copy
from typing import Any, Final

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wargym.core.errors import UserError, quoted
from wargym_agents.network.weights import Array, Weights
from wargym_training.learn.experience.advantages import compute_advantages
from wargym_training.learn.experience.rollouts import Ints, RolloutBuffer
from wargym_training.learn.metrics import APPROX_KL
from wargym_training.learn.ppo.actor import Actor, DecisionBatch
from wargym_training.learn.ppo.critic import Critic
from wargym_training.learn.ppo.normalisation import InputStats

# Gradient noise moves a weight by about its learning rate times the root of the number of steps, so
#   an actor's learning rate = ACTOR_LR_SCALE / sqrt(minibatches in the run) * its multiplier.
# For a hidden layer in a run of 1,000 minibatches, that is 7.6e-4.
ACTOR_LR_SCALE: Final = 0.8
MIN_RUN_MINIBATCHES: Final = 100.0  # in that formula, which caps the rate of a short run
# The output layers learn faster. They are the weights in an option's logit:
#   hidden @ output_weight + features @ (state_embedding @ hyper_weight + hyper_bias) + tag_bias
#   + the playbook's score * prior_scale
OUTPUT_LR_MULTIPLIERS: Final = {
    "hyper_bias": 0.5,
    "hyper_weight": 0.13,
    "tag_bias": 0.5,
    "output_weight": 0.1,
    "shared_output": 0.1,
    "prior_scale": 0.1,
}
HIDDEN_LR_MULTIPLIER: Final = 0.04
CRITIC_LR_SCALE: Final = 0.08  # in the same formula
MAX_CRITIC_LEARNING_RATE: Final = 2.0e-3
CRITIC_WEIGHT_DECAY: Final = 0.1
FINAL_LR_FRACTION: Final = 0.15  # the rates fall linearly to this
BATCH_SIZE: Final = 1_024  # decisions in a minibatch
CRITIC_GRADIENT_STEPS: Final = 12  # in each update
CLIP_RANGE: Final = 0.25
MAX_LOG_RATIO: Final = 2.0  # with a negative advantage, clipping leaves the ratio unbounded
MAX_GRAD_NORM: Final = 2.0
ENT_COEF: Final = 0.003
CRITIC_WARM_UP_GAMES: Final = 200  # in which only the critic learns
EMA_WINDOW: Final = 0.08  # as a share of the run


class PPO(torch.nn.Module):  # type: ignore[misc]
    """`ema_actor`, a moving average of `actor`, is less noisy, so it is evaluated and saved.

    Both networks begin as `start`, and `stats` normalises their inputs.
    """

    def __init__(self, start: Weights, stats: InputStats, device: str = "cpu") -> None:
        super().__init__()
        self.actor = Actor(start, stats)
        self.ema_actor = copy.deepcopy(self.actor).requires_grad_(False)
        self.critic = Critic(start, stats)
        self.device = get_device(device)
        self.to(self.device)
        critic_group = {"params": self.critic.parameters(), "weight_decay": CRITIC_WEIGHT_DECAY}
        groups = [critic_group, *_actor_param_groups(self.actor)]
        self.optimizer = torch.optim.AdamW(groups, fused=True)

    def export(self, averaged: bool = True) -> Weights:
        return (self.ema_actor if averaged else self.actor).export() | self.critic.export()

    def train_on(
        self, buffer: RolloutBuffer, progress: float, run_share: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """One update, and its metrics.

        `progress` is the share of the run that came before this buffer, or in Stable-Baselines3's
        terms `1 - progress_remaining`. `run_share` is the share that the buffer itself took.
        """
        self.update_learning_rate(progress, max(1.0, len(buffer.choices) / BATCH_SIZE) / run_share)
        metrics = {}
        if self.critic.games_in_buffer >= CRITIC_WARM_UP_GAMES and len(buffer.choices):
            advantages = compute_advantages(buffer, self.critic.predict_values(buffer))
            metrics = self._train_actor(buffer, advantages, rng)
            self.update_ema(run_share)
        return metrics | self._train_critic(buffer, rng)

    def imitate(self, buffer: RolloutBuffer, rng: np.random.Generator) -> dict[str, float]:
        """One epoch on the KL divergence from the buffer's logits, which are a teacher's."""
        divergences = []
        for indices in _minibatches(buffer, rng):
            batch, taught = self._gather(buffer, indices)
            own, target = (
                _packed_log_softmax(logits, batch.decision_of_option(), len(indices))
                for logits in (self.actor(batch), taught)
            )
            loss = (target.exp() * (target - own)).sum() / len(indices)
            self._gradient_step(loss, self.actor)
            divergences.append(loss.item())
        return {APPROX_KL: float(np.mean(divergences))} | self._train_critic(buffer, rng)

    def update_learning_rate(self, progress: float, total_minibatches: float) -> None:
        """`progress` goes from 0 to 1, in a run of about `total_minibatches`."""
        decay = 1.0 - (1.0 - FINAL_LR_FRACTION) * min(1.0, progress)
        rate = decay / max(total_minibatches, MIN_RUN_MINIBATCHES) ** 0.5
        critic_group, *actor_groups = self.optimizer.param_groups
        critic_group["lr"] = min(MAX_CRITIC_LEARNING_RATE * decay, CRITIC_LR_SCALE * rate)
        for group in actor_groups:
            group["lr"] = ACTOR_LR_SCALE * rate * group["lr_multiplier"]

    def update_ema(self, run_share: float) -> None:
        """Polyak averaging, after this share of the run."""
        for ema, live in zip(self.ema_actor.parameters(), self.actor.parameters(), strict=True):
            ema.lerp_(live.detach(), min(1.0, run_share / EMA_WINDOW))

    def _train_actor(
        self, buffer: RolloutBuffer, advantages: Array, rng: np.random.Generator
    ) -> dict[str, float]:
        """One epoch on the clipped surrogate loss, with an entropy bonus."""
        chosen = advantages[buffer.choices]
        advantages = (advantages - chosen.mean()) / (chosen.std() + 1e-3)
        entropies, approx_kls = [], []
        for indices in _minibatches(buffer, rng):
            batch, old_logits = self._gather(buffer, indices)
            decision_of_option, size = batch.decision_of_option(), len(indices)
            first_options = batch.n_options.cumsum(0) - batch.n_options
            actions = first_options + self._tensor(buffer.actions[indices])
            log_probs = _packed_log_softmax(self.actor(batch), decision_of_option, size)
            old_log_probs = _packed_log_softmax(old_logits, decision_of_option, size)
            log_ratio = log_probs[actions] - old_log_probs[actions]
            ratio = log_ratio.clamp(max=MAX_LOG_RATIO).exp()
            advantage = self._tensor(advantages[indices])
            policy_loss = -torch.minimum(
                ratio * advantage, ratio.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE) * advantage
            ).mean()
            entropy = -(log_probs.exp() * log_probs).sum() / size
            self._gradient_step(policy_loss - ENT_COEF * entropy, self.actor)
            entropies.append(entropy.item())
            approx_kls.append((log_ratio.exp() - 1 - log_ratio).mean().item())
        return {"entropy": float(np.mean(entropies)), APPROX_KL: float(np.mean(approx_kls))}

    def _train_critic(self, buffer: RolloutBuffer, rng: np.random.Generator) -> dict[str, float]:
        """Add a sample of these games to the critic's replay buffer, and train on that.

        The critic has two outputs. `value_loss` fits the value. `error_loss` fits the expected size
        of that value's error, by which advantages are divided where scores are points.
        """
        self.critic.add_transitions(buffer, rng)
        value_losses = []
        for _ in range(CRITIC_GRADIENT_STEPS):
            value_loss, error_loss = self.critic.losses(rng)
            self._gradient_step(value_loss + error_loss, self.critic)
            value_losses.append(value_loss.detach())
        return {"value_loss": torch.stack(value_losses).mean().item()}

    def _gradient_step(self, loss: Tensor, module: torch.nn.Module) -> None:
        self.optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(module.parameters(), MAX_GRAD_NORM)
        self.optimizer.step()

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def _gather(self, buffer: RolloutBuffer, indices: Ints) -> tuple[DecisionBatch, Tensor]:
        """Some decisions, and the logits that their options had when they were played."""
        n_options, options = buffer.n_options[indices], buffer.options_of(indices)
        batch = DecisionBatch(
            states=self._tensor(buffer.states[indices]),
            kinds=self._tensor(buffer.kinds[indices]),
            n_options=self._tensor(n_options),
            option_features=self._tensor(buffer.option_features.take(options, 0)),
            tags=self._tensor(buffer.tags[options]),
            priors=self._tensor(buffer.priors[options]),
        )
        return batch, self._tensor(buffer.logits[options])


def get_device(name: str) -> torch.device:
    """auto is the GPU if there is one."""
    found = torch.accelerator.current_accelerator(check_available=True)
    choices = ["auto", "cpu"]
    if found is not None:
        count = torch.accelerator.device_count()
        choices += [found.type, *(f"{found.type}:{number}" for number in range(count))]
    name = name.strip().lower()
    if name not in choices:
        raise UserError(f"There is no device {quoted(name)} here. Choices: {', '.join(choices)}.")
    return torch.device((found or "cpu") if name == "auto" else name)


def _actor_param_groups(actor: Actor) -> list[dict[str, Any]]:
    """One group for the hidden layers, and one for each output layer."""
    groups: dict[str, list[Tensor]] = {}
    for name, parameter in actor.named_parameters():
        groups.setdefault(name if name in OUTPUT_LR_MULTIPLIERS else "hidden", []).append(parameter)
    return [
        {
            "params": parameters,
            "lr_multiplier": OUTPUT_LR_MULTIPLIERS.get(name, HIDDEN_LR_MULTIPLIER),
            "weight_decay": 0.0,
            "eps": 1e-6,
        }
        for name, parameters in groups.items()
    ]


def _minibatches(buffer: RolloutBuffer, rng: np.random.Generator) -> list[Ints]:
    """The decisions of each minibatch of an epoch, in the order of their kinds."""
    count = max(1, round(len(buffer.choices) / BATCH_SIZE))
    parts = np.array_split(rng.permutation(buffer.choices), count)
    return [part[np.argsort(buffer.kinds[part], kind="stable")] for part in parts]


def _packed_log_softmax(logits: Tensor, decision_of_option: Tensor, n_decisions: int) -> Tensor:
    """A log-softmax over the options of each decision."""
    maxima = logits.new_zeros(n_decisions).scatter_reduce(
        0, decision_of_option, logits.detach(), "amax", include_self=False
    )
    shifted = logits - maxima.index_select(0, decision_of_option)
    sums = logits.new_zeros(n_decisions).index_add(0, decision_of_option, shifted.exp())
    return shifted - sums.log().index_select(0, decision_of_option)
