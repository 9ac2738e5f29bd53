"""Imitation of a network in `teachers/`, which reads the compact observation and has no critic.

Dice hide the skill in The Last Stand, so PPO needs CPU-hours to learn what its teacher knows.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.pretrain.training import Pretraining
from wargym.core.view import Policy
from wargym_agents.loading import load_policy
from wargym_agents.network.file import Network
from wargym_training.learn.experience.rollouts import RolloutJob

TEACHERS = Path(__file__).with_name("teachers")
EPOCHS = 3
RATE_MINIBATCHES = 300  # it learns at the rates of a PPO run of so many


class Taught(Policy):
    """The pupil records each decision, and the teacher takes it."""

    def __init__(self, pupil, teacher, logits):
        self.pupil, self.teacher, self.logits = pupil, teacher, logits

    def reseed(self, seed):
        self.pupil.reseed(seed)
        self.teacher.reseed(seed)

    def act(self, view):
        self.pupil.act(view)
        scores = self.teacher.scores(view)
        self.logits += scores
        return int(np.argmax(scores))


@dataclass(frozen=True, kw_only=True)
class LessonJob(RolloutJob):
    teacher: Network
    logits: dict = field(default_factory=dict)  # by side

    def learner(self, side, collector):
        return Taught(collector, self.teacher.player(), self.logits.setdefault(side, []))

    def run(self):
        rollout = super().run()
        for side, buffer in rollout.buffers.items():
            buffer.logits[buffer.options_of(buffer.choices)] = self.logits[side]
        return rollout


class Distillation(Pretraining):
    def job(self, recipe, network, games):
        teacher = load_policy(TEACHERS / f"{self.name}.json")
        return LessonJob(recipe, network, games, teacher=teacher)

    def update(self, model, buffer, progress, rng):
        model.update_learning_rate(progress, RATE_MINIBATCHES)
        metrics = [model.imitate(buffer, rng) for _ in range(EPOCHS)]
        model.update_ema(1 / self.updates)
        return metrics[0]
