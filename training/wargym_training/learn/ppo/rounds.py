"""A run that trains networks: rounds of learning, with evaluations and a checkpoint between.

A seat is one PettingZoo agent. A side is the seats of one role, which share a policy.

The budget is in engine steps, which count the decisions of every seat, the opponent's too.
Evaluation is paid from the same budget.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np
import torch

from wargym_agents.network.file import Network
from wargym_agents.network.weights import Weights
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, game_seeds
from wargym_training.arena.results import Floats
from wargym_training.arena.stats import standard_error
from wargym_training.learn.best_response import REFERENCE_BOT
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.experience.rollouts import Matchup
from wargym_training.learn.metrics import EVAL, MetricsLogger
from wargym_training.learn.ppo.checkpoint import (
    CHECKPOINT_VERSION,
    MAX_EVAL_GAMES,
    Checkpoint,
    Counts,
    SideState,
    TrainerState,
    read_checkpoint,
    unusable,
)
from wargym_training.learn.ppo.opponents import MAX_PAST_SNAPSHOTS, sample_matchups

ROUND_STEPS: Final = 400_000  # between checkpoints
MIN_ROUNDS: Final = 2
EVAL_SHARE: Final = 0.1  # of the budget, for each evaluation, up to MAX_EVAL_GAMES a side
MIN_GAMES: Final = 4  # in an evaluation, however small the budget
EVAL_EVERY_ROUNDS: Final = 36
MIN_ROUNDS_BEFORE_LAST_EVAL: Final = 4  # an evaluation any nearer to the last one is skipped
EVAL_BOT_SHARE: Final = 0.75  # of self-play's evaluation games; the rest are against the start
MIN_GAIN_STANDARD_ERRORS: Final = 1.0  # by which a network must beat the start, to be kept


@dataclass(frozen=True)
class TrainerConfig:
    start: Network  # a side that it has no weights for plays by its playbook
    sides: list[str]  # those that learn
    opponent: AgentSpec | None  # None for self-play
    total_steps: float
    device: str = "auto"


class Trainer(ABC):
    """Trains a network for each learning side. `arena` plays the games and counts their steps.

    All randomness comes from `seeds`, so a run is reproducible, even if it is stopped and resumed
    from the checkpoint of any round. `save_best` is called with the best policy after each round.
    """

    def __init__(
        self,
        arena: Arena,
        config: TrainerConfig,
        seeds: SeedStream,
        logger: MetricsLogger,
        checkpoint_path: Path | None = None,
        save_best: Callable[[Network], None] = lambda policy: None,
    ) -> None:
        self.arena, self.config, self.seeds, self.logger = arena, config, seeds, logger
        self.checkpoint_path, self.save_best = checkpoint_path, save_best
        self.start = AgentSpec("start", config.start)
        self.end_step = arena.steps + config.total_steps
        self.n_rounds = max(MIN_ROUNDS, math.ceil(config.total_steps / ROUND_STEPS))
        latest = self.n_rounds - MIN_ROUNDS_BEFORE_LAST_EVAL
        self.eval_rounds = {*range(EVAL_EVERY_ROUNDS, latest + 1, EVAL_EVERY_ROUNDS), self.n_rounds}
        self.eval_seed = seeds.next_seed()
        self.eval_games = min(MAX_EVAL_GAMES, self.games_per_side(config.total_steps * EVAL_SHARE))
        self.side_states: dict[str, SideState] = {}
        self.snapshots: dict[str, Weights] = {}  # "best:SIDE" and "past:SIDE:ROUND"
        self.round = 0

    @abstractmethod
    def set_up(self, side: str) -> None:
        """Make a side's model."""

    @abstractmethod
    def train(self, steps: float) -> None:
        """One round, for every side."""

    @abstractmethod
    def export(self, side: str) -> Weights:
        """What is to be evaluated, and kept if it is best."""

    @abstractmethod
    def model_arrays(self, side: str) -> Weights:
        """All that a checkpoint needs of a side's model."""

    @abstractmethod
    def load_model(self, side: str, arrays: Weights) -> bool:
        """Make a side's model from what `model_arrays` gave, and say whether that fits."""

    def learn(self) -> Network:
        """Each side's best policy: the start, unless a network beat that in an evaluation."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # the result would otherwise depend on the cores
        try:
            if self.checkpoint_path is not None and self.checkpoint_path.exists():
                self._load_checkpoint(self.checkpoint_path)
            else:
                for side in self.config.sides:
                    scores = self._evaluate(side, self.start)
                    self.side_states[side] = SideState(scores.tolist(), float(scores.mean()))
                    self.set_up(side)
                self._save()
            while self.round < self.n_rounds:
                self._run_round()
                self._save()
        finally:
            torch.set_num_threads(threads)
        return self._best_policy()

    @property
    def improved_sides(self) -> list[str]:
        return [side for side in self.config.sides if f"best:{side}" in self.snapshots]

    def _run_round(self) -> None:
        """Train, snapshot each side's network, and evaluate it if that is due."""
        self.round += 1
        self.train(self._round_steps())
        for side in self.config.sides:
            weights = self.export(side)
            self._add_past_snapshot(side, weights)
            if self.round in self.eval_rounds:
                agent = AgentSpec("network", self.network({side: weights}))
                self._keep_if_best(side, self._evaluate(side, agent), weights)

    def _round_steps(self) -> float:
        """This round's equal share of the steps left, less those of evaluations."""
        eval_steps = self.eval_games * len(self.config.sides) * self.arena.steps_per_game
        evals_left = sum(number >= self.round for number in self.eval_rounds)
        steps_left = self.end_step - eval_steps * evals_left - self.arena.steps
        return max(1.0, steps_left / (self.n_rounds - self.round + 1))

    # Opponents.

    def matchups(self, side: str, count: int, learners: list[str]) -> list[Matchup]:
        """Who plays in each of `count` games for `side`: the fixed opponent, if there is one.

        In self-play each is drawn from a pool, by `opponents.OPPONENT_SHARES`. If the other side
        is among the `learners`, some are against its current network, and both learn from those.
        """
        rng = self.seeds.next_rng()
        if self.config.opponent is not None:
            return [Matchup((side,), self.config.opponent)] * count
        pool = {bot: [AgentSpec.parse(bot)] for bot in ("tactician", "greedy")}
        pool["start"] = [self.start]
        for other in (name for name in self.config.sides if name != side):
            pool["past"] = [
                AgentSpec("past", replace(self.config.start, sides={other: self.snapshots[name]}))
                for name in self._past_snapshots(other)
            ]
        return sample_matchups(pool, side, learners, count, rng)

    def _past_snapshots(self, side: str) -> list[str]:
        return sorted(name for name in self.snapshots if name.startswith(f"past:{side}:"))

    def _add_past_snapshot(self, side: str, weights: Weights) -> None:
        self.snapshots[f"past:{side}:{self.round}"] = weights
        past = self._past_snapshots(side)
        if len(past) > MAX_PAST_SNAPSHOTS:  # drop one at random, so that some old ones stay
            del self.snapshots[past[self.seeds.next_seed() % len(past)]]

    # Evaluation.

    def _evaluate(self, side: str, agent: AgentSpec) -> Floats:
        """Each game's score. The seeds and opponents never change, so evaluations are paired."""
        opponent = self.config.opponent or AgentSpec.mixing(
            "evaluation",
            [(EVAL_BOT_SHARE, AgentSpec.parse(REFERENCE_BOT)), (1.0 - EVAL_BOT_SHARE, self.start)],
        )
        seeds = game_seeds(self.eval_seed, self.eval_games)
        scores = Evaluator(self.arena, side, opponent).narrowed_scores(agent, seeds)
        self.log(side, EVAL, {"score": float(scores.mean())})
        return scores

    def _keep_if_best(self, side: str, scores: Floats, weights: Weights) -> None:
        state = self.side_states[side]
        gains = scores - np.array(state.start_scores)
        beats_start = gains.mean() > MIN_GAIN_STANDARD_ERRORS * standard_error(gains)
        if beats_start and scores.mean() > state.best_score:
            state.best_score = float(scores.mean())
            self.snapshots[f"best:{side}"] = weights

    def _best_policy(self) -> Network:
        return self.network({side: self.snapshots[f"best:{side}"] for side in self.improved_sides})

    # Checkpoints.

    def _save(self) -> None:
        if self.checkpoint_path is not None:
            arena = self.arena
            counts = Counts(arena.games, arena.steps, float(arena.steps_per_game), self.seeds.used)
            state = TrainerState(
                round=self.round, counts=counts, sides=self.side_states, log=self.logger.rows
            )
            models = {side: self.model_arrays(side) for side in self.config.sides}
            Checkpoint(state, self.snapshots, models).save(self.checkpoint_path)
        self.save_best(self._best_policy())

    def _load_checkpoint(self, path: Path) -> None:
        checkpoint, sides = read_checkpoint(path), self.config.sides
        state = checkpoint.state
        if state.version < CHECKPOINT_VERSION:
            raise unusable(path, "is from an earlier Wargym, whose networks had other inputs")
        fits = checkpoint.fits(sides, self.config.start.names)
        if not (fits and all(self.load_model(side, checkpoint.models[side]) for side in sides)):
            raise unusable(path, "does not fit these rules")
        self.eval_games = len(state.sides[sides[0]].start_scores)
        self.round, self.side_states, self.logger.rows = state.round, state.sides, state.log
        self.snapshots = checkpoint.snapshots
        self.arena.games, self.arena.steps = state.counts.games, state.counts.steps
        self.arena.steps_per_game = state.counts.steps_per_game
        self.seeds.used = state.counts.seeds_used

    # For the methods.

    def games_per_side(self, steps: float) -> int:
        games = steps / len(self.config.sides) / max(1.0, self.arena.steps_per_game)
        return max(MIN_GAMES, int(games))

    def network(self, weights: dict[str, Weights]) -> Network:
        """The start, with these sides' weights in place of its own."""
        return replace(self.config.start, sides=self.config.start.sides | weights)

    def log(self, side: str, stage: str, metrics: dict[str, float]) -> None:
        self.logger.record(side, stage, self.arena.games, self.arena.steps, metrics)
