"""A task: the games to train on, the games to be tested on, and the test."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final

from msgspec import Struct

from wargym.api.environments.base import checked_count
from wargym.api.environments.gymnasium_env import SeatEnv
from wargym.api.environments.gymnasium_vector import SeatVectorEnv
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError, plain_name
from wargym.core.ruleset import Ruleset
from wargym_agents.specs import AgentSpec
from wargym_training import sb3_vec_env
from wargym_training.arena.arena import Arena, Lineup, game_seeds, lineup_of, seats_of
from wargym_training.arena.results import Results
from wargym_training.arena.stats import Interval, score_interval
from wargym_training.arena.workers import Workers

if TYPE_CHECKING:
    from wargym_training.sb3 import SeatVecEnv

TEST_SEED: Final = 40_000  # `wargym match --seed 40000` plays the same games
TEST_GAMES: Final = 1_000
FIXED_KEYWORDS: Final = ("seat", "opponent", "allies", "house_rules", "max_cycles")


@dataclass(frozen=True)
class Split:
    """A task's training games or its test games. The learner has every seat of `side`.

    The environments take their usual keywords, but for those that would change the games.
    """

    scenario: str
    side: str
    opponent: str | None  # None where the rules play the enemy
    settings: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def rules(self) -> Ruleset:
        return load_ruleset(self.scenario, self.settings, [])

    def env(self, **options: Any) -> SeatEnv:
        """A Gymnasium environment."""
        return SeatEnv(self.rules, **self._keywords(options))

    def vector_env(self, num_envs: int, **options: Any) -> SeatVectorEnv:
        """A Gymnasium vector environment."""
        return SeatVectorEnv(self.rules, num_envs, **self._keywords(options))

    def sb3_vec_env(self, num_envs: int, **options: Any) -> "SeatVecEnv":
        """A Stable-Baselines3 vector environment."""
        return sb3_vec_env(self.rules, num_envs, **self._keywords(options))

    def lineup(self, agent: object) -> Lineup:
        """The agent in the learner's seats, and the opponent in the rest."""
        spec = AgentSpec.parse(agent)
        spec.check(self.rules, self.side)
        others = {"all": AgentSpec.parse(self.opponent)} if self.opponent else {}
        return lineup_of(self.rules, others | {self.side: spec})

    def _keywords(self, options: Mapping[str, Any]) -> dict[str, Any]:
        fixed = {plain_name(name) for name in [*FIXED_KEYWORDS, *self.rules.declared]}
        for name in options:
            if plain_name(name) in fixed:
                raise UserError(f"A task fixes {name}. To change it, use wargym.SeatEnv.")
        opponent = {"opponent": self.opponent} if self.opponent else {}
        return {"seat": self.side, **opponent, **options}


class Score(Struct, frozen=True):
    """An agent's result on one task. `scores` has each game's, in the order of the test seeds."""

    mean_score: float
    score_ci: Interval
    games: int
    scores: list[float]


@dataclass(frozen=True)
class Task:
    name: str
    summary: str
    steps: int  # the budget: the learner's decisions, over all its training environments
    train: Split
    test: Split

    @property
    def test_seeds(self) -> list[int]:
        return game_seeds(TEST_SEED, TEST_GAMES)

    def score(
        self,
        agent: object,
        games: int = TEST_GAMES,
        workers: Workers | None = None,
        listener: Callable[[Results], None] | None = None,
    ) -> Score:
        """Play the first `games` test games. The agent is a spec, a Policy or a function."""
        seeds = self.test_seeds[: checked_count("games", games, TEST_GAMES)]
        rules = self.test.rules
        results = Arena(rules, workers or Workers(1), listener).play(self.test.lineup(agent), seeds)
        scores = results.score(seats_of(rules, self.test.side))
        interval = score_interval(scores, rules.scenario.scores_are_results)
        return Score(float(scores.mean()), interval, len(seeds), scores.tolist())
