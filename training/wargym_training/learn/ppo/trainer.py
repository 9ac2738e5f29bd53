"""Training by our PPO: the workers play the next games while the last ones are learned from.

The policy is residual: an option's logit is a playbook's score plus the network's correction.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Final, TypeVar

import torch

from wargym_agents.network.file import Network
from wargym_agents.network.player import role_of
from wargym_agents.network.weights import Weights
from wargym_training.learn.experience.rollouts import Matchup, RolloutBuffer, RolloutJob, by_role
from wargym_training.learn.experience.starting import blank_weights
from wargym_training.learn.metrics import TRAIN
from wargym_training.learn.ppo.initialisation import HIDDEN_SIZES, initial_weights
from wargym_training.learn.ppo.normalisation import InputStats
from wargym_training.learn.ppo.ppo import PPO
from wargym_training.learn.ppo.rounds import Trainer
from wargym_training.learn.ppo.state_dicts import load_arrays, to_arrays

CALIBRATION_SHARE: Final = 0.01  # of the budget, for the statistics of the inputs
MAX_CALIBRATION_STEPS: Final = 60_000
ROLLOUT_STEPS: Final = 12_000  # for each side, between updates
MIN_ROLLOUT_GAMES: Final = 16
MIN_UPDATES: Final = 30  # a short run has smaller rollouts, so as to make this many
GAMES_PER_JOB: Final = 8

Batch = TypeVar("Batch")
Report = TypeVar("Report")


def learn_while_playing(
    latest: Callable[[], Network],
    play: Callable[[Network], Batch | None],
    learn: Callable[[Batch], Report],
) -> Iterator[Report]:
    """Until `play` gives None. Each batch is played by a network that is one update behind."""
    network = latest()
    learning: Future[Report] | None = None
    with ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,)) as learner:
        while (batch := play(network)) is not None:
            if learning is not None:
                yield learning.result()
                network = latest()
            learning = learner.submit(learn, batch)
        if learning is not None:
            yield learning.result()


class PPOTrainer(Trainer):
    @cached_property
    def models(self) -> dict[str, PPO]:
        return {}

    def _first_weights(self, side: str) -> Weights:
        start = self.config.start
        role = role_of(side, start.sides)
        return start.sides[role] if role else blank_weights(start.names, HIDDEN_SIZES)

    def set_up(self, side: str) -> None:
        """Normalise the model's inputs by some games, and draw its layers if it has none yet."""
        steps = min(MAX_CALIBRATION_STEPS, self.config.total_steps * CALIBRATION_SHARE)
        matchups = self.matchups(side, max(MIN_ROLLOUT_GAMES, self.games_per_side(steps)), [side])
        weights = self._first_weights(side)
        buffer = self._play(self.network({side: weights}), matchups).get(side)
        if buffer and role_of(side, self.config.start.sides) is None:
            are_results = self.arena.rules.scenario.scores_are_results
            weights = initial_weights(weights, buffer, are_results, self.seeds.next_rng())
            buffer = self._play(self.network({side: weights}), matchups).get(side)
        stats = (
            InputStats.from_rollouts(buffer, weights) if buffer else InputStats.identity(weights)
        )
        self.models[side] = PPO(weights, stats, self.config.device)

    def train(self, steps: float) -> None:
        arena, sides = self.arena, self.config.sides
        rng, start = self.seeds.next_rng(), arena.steps
        rollout_steps = min(ROLLOUT_STEPS, steps * self.n_rounds / len(sides) / MIN_UPDATES)

        def latest() -> Network:
            return self.network(
                {s: model.export(averaged=False) for s, model in self.models.items()}
            )

        def play(network: Network) -> tuple[dict[str, RolloutBuffer], float, float] | None:
            if (before := arena.steps) >= start + steps:
                return None
            games = max(MIN_ROLLOUT_GAMES, int(rollout_steps / max(1.0, arena.steps_per_game)))
            matchups = [one for side in sides for one in self.matchups(side, games, sides)]
            buffers = self._play(network, matchups)
            progress = (self.round - 1 + (before - start) / steps) / self.n_rounds
            return buffers, progress, min(1.0, (arena.steps - before) / steps) / self.n_rounds

        def learn(
            batch: tuple[dict[str, RolloutBuffer], float, float],
        ) -> dict[str, dict[str, float]]:
            buffers, progress, run_share = batch
            return {
                side: self.models[side].train_on(buffer, progress, run_share, rng)
                | {"score": float(buffer.returns.mean())}
                for side, buffer in buffers.items()
            }

        for report in learn_while_playing(latest, play, learn):
            for side, metrics in report.items():
                self.log(side, TRAIN, metrics)

    def _play(self, network: Network, matchups: list[Matchup]) -> dict[str, RolloutBuffer]:
        """One game of each matchup, in the workers. The buffers are by side."""
        games = list(zip(matchups, self.seeds.next_game_seeds(len(matchups)), strict=True))
        jobs = [
            RolloutJob(self.arena.rules.recipe, network, games[at : at + GAMES_PER_JOB])
            for at in range(0, len(games), GAMES_PER_JOB)
        ]
        rollouts = list(self.arena.workers.run(jobs))
        for rollout in rollouts:
            self.arena.count(rollout.results)
        return by_role(rollouts)

    def export(self, side: str) -> Weights:
        return self.models[side].export()

    def model_arrays(self, side: str) -> Weights:
        return to_arrays(self.models[side])

    def load_model(self, side: str, arrays: Weights) -> bool:
        weights = self._first_weights(side)
        self.models[side] = PPO(weights, InputStats.identity(weights), self.config.device)
        return load_arrays(self.models[side], arrays)
