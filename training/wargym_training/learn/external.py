"""Learners from outside: a function that is given a `Task`, and returns an agent."""

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, SupportsFloat

from wargym.api.environments.gymnasium_env import SeatEnv
from wargym.api.environments.gymnasium_vector import SeatVectorEnv
from wargym.api.plugins import Reference, installed
from wargym.core.errors import UserError, find_name, quoted, unknown
from wargym.core.ruleset import Ruleset
from wargym.observe.layout import feature_names
from wargym_agents.playbook.book import Playbook, Term, Terms
from wargym_agents.playbook.player import ANY_OTHER
from wargym_agents.specs import AgentSpec
from wargym_training import sb3_vec_env
from wargym_training.arena.results import Floats
from wargym_training.learn.best_response import MAX_SAMPLED_GAMES, WarmStart
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.evolution import Evolved
from wargym_training.learn.imitation import imitate
from wargym_training.learn.metrics import LEARNER, MetricsLogger
from wargym_training.learn.samples import sample_decisions

if TYPE_CHECKING:
    from wargym_training.sb3 import SeatVecEnv

LEARNERS: Final = "wargym.learners"
BUILT_IN: Final = "evolve"
CLONING_SHARE: Final = 0.1
MAX_WEIGHT: Final = 1e6


class Task:
    """To do as well as possible as `side` against `opponent`, in about `steps` engine steps.

    `seed` is for the learner's own randomness, and `folder` for its files.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        steps: float,
        seeds: SeedStream,
        folder: Path,
        on_score: Callable[[float], None] = lambda score: None,
    ) -> None:
        self.rules = evaluator.rules
        self.side = evaluator.side
        self.opponent = evaluator.opponent
        self.steps = int(steps)
        self.seed = seeds.next_seed() % 2**31
        self.folder = folder
        self._evaluator = evaluator
        self._seeds = seeds
        self._on_score = on_score
        self._envs: list[SeatEnv | SeatVectorEnv | SeatVecEnv] = []
        self._steps_before = evaluator.arena.steps

    @property
    def steps_used(self) -> int:
        """By `scores`, and in the environments made here."""
        return self._evaluator.arena.steps - self._steps_before + self.env_steps

    @property
    def env_steps(self) -> int:
        return sum(env.engine_steps for env in self._envs)

    @property
    def env_games(self) -> int:
        return sum(env.games_started for env in self._envs)

    def env(self, **options: Any) -> SeatEnv:
        """The Gymnasium view of this task."""
        env = SeatEnv(self.rules, **self._env_options(options))
        self._envs.append(env)
        return env

    def vector_env(self, num_envs: int, **options: Any) -> SeatVectorEnv:
        env = SeatVectorEnv(self.rules, num_envs, **self._env_options(options))
        self._envs.append(env)
        return env

    def sb3_vec_env(self, num_envs: int, **options: Any) -> "SeatVecEnv":
        env = sb3_vec_env(self.rules, num_envs, **self._env_options(options))
        self._envs.append(env)
        return env

    def _env_options(self, options: dict[str, Any]) -> dict[str, Any]:
        return {"seat": self.side, "opponent": self.opponent, "illegal": "raise"} | options

    def scores(self, agents: Sequence[object], games: int) -> list[Floats]:
        """Each agent's score in each of the same new games, played by all the workers."""
        if not (isinstance(games, int) and games >= 1):
            raise UserError(f"scores needs at least 1 game, not {quoted(games)}.")
        # A Policy or a function can be scored, though it cannot be saved as the result.
        specs = [
            AgentSpec.parse(one) if callable(getattr(one, "act", one)) else self.agent(one)
            for one in agents
        ]
        scores = self._evaluator.values(specs, self._seeds.next_game_seeds(games))
        if scores:
            self.log(float(sum(one.mean() for one in scores)) / len(scores))
        return scores

    def log(self, score: float) -> None:
        """Add a point to the run's log and curve. `scores` adds its own."""
        if not (isinstance(score, SupportsFloat) and math.isfinite(score)):
            raise UserError(f"log needs a finite score, not {quoted(score)}.")
        self._on_score(float(score))

    def agent(self, given: object) -> AgentSpec:
        """From a dict of weights on features and tags, a Playbook, or an agent spec."""
        if isinstance(given, Mapping):
            terms = tuple(_term(self.rules, name, weight) for name, weight in given.items())
            return self._evaluator.agent(terms)
        if isinstance(given, Playbook):
            spec = AgentSpec("playbook", given)
        elif isinstance(given, str | Path):
            spec = AgentSpec.parse(given)
        else:
            raise UserError(
                "A learner's agent is a dict of weights, a Playbook or an agent spec, "
                f"not {quoted(given)}."
            )
        spec.check(self.rules, self.side)
        return spec


def _term(rules: Ruleset, name: str, weight: object) -> Term:
    if not (isinstance(weight, Real) and math.fabs(weight) <= MAX_WEIGHT):
        raise UserError(
            f"The weight of {name} must be within {MAX_WEIGHT:g}, not {quoted(weight)}."
        )
    features, tags = feature_names(rules), [tag.name for tag in rules.tags]
    if name in features:
        return Term(ANY_OTHER, float(weight), feature=name)
    if name in tags:
        return Term(ANY_OTHER, float(weight), tag=name)
    raise unknown("feature or tag", name, features + tags)


@dataclass
class Learner:
    name: str
    learn: Callable[[Task], object]
    source: Reference | None = None  # where `learn` came from, for a fingerprint
    env_games: int = field(default=0, init=False)  # played in its environments, not the arena
    env_steps: int = field(default=0, init=False)
    logger: MetricsLogger | None = field(default=None, init=False)

    def train(
        self, evaluator: Evaluator, steps: float, seeds: SeedStream, folder: Path
    ) -> AgentSpec:
        def record(score: float) -> None:
            if self.logger is not None:
                games = evaluator.arena.games + self.env_games + task.env_games
                played = evaluator.arena.steps + self.env_steps + task.env_steps
                self.logger.record(task.side, LEARNER, games, played, {"score": score})

        task = Task(evaluator, steps, seeds, folder, record)
        agent = task.agent(self.learn(task))
        self.env_games += task.env_games
        self.env_steps += task.env_steps
        return agent

    def respond(
        self,
        evaluator: Evaluator,
        warm: WarmStart,
        known: Sequence[Terms],
        steps: float,
        seeds: SeedStream,
    ) -> Evolved:
        """In place of `best_response`.

        A league keeps only playbooks, which can be explained and saved as data. So any other
        agent is cloned into a playbook.
        """
        with tempfile.TemporaryDirectory() as folder:
            agent = self.train(evaluator, steps * (1.0 - CLONING_SHARE), seeds, Path(folder))
            if isinstance(agent.source, Playbook):
                return Evolved(agent.source.sides[evaluator.side], [])
            games = seeds.next_game_seeds(
                min(2 * MAX_SAMPLED_GAMES, evaluator.games_for(steps * CLONING_SHARE))
            )
            samples = sample_decisions(
                evaluator.arena, evaluator.lineup(agent), evaluator.seats, games
            )
        return Evolved(imitate(evaluator.arena, samples), [])


def find_learner(method: str, others: Sequence[str] = ()) -> Learner | None:
    """None for the built-in one. `others` are what the caller also takes, for the error."""
    if ":" not in method and not method.lower().endswith(".py"):
        try:
            if find_name("method", method, [BUILT_IN, *others, *installed(LEARNERS)]) == BUILT_IN:
                return None
        except UserError as error:
            raise UserError(f"{error} FILE.py:NAME also works.") from None
    source = Reference.parse("learner", method, LEARNERS)
    learn = source.load()
    if not callable(learn):
        raise UserError(f"The learner {method} must be a function of a task.")
    return Learner(method, learn, source)
