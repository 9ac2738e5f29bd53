"""Playing line-ups on seeds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, cast

import numpy as np

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.dice import derive_seed
from wargym.core.game import Game, start_game
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy
from wargym.render.replay import Replay, replay_of
from wargym_agents.specs import AgentSpec
from wargym_training.arena.playout import play_out
from wargym_training.arena.results import Results
from wargym_training.arena.workers import Job, Workers

Lineup = tuple[AgentSpec, ...]  # by seat
GAMES_PER_JOB: Final = 25
RECENT_GAMES: Final = 400
MAX_JOBS_AT_ONCE: Final = 2_000


def lineup_of(rules: Ruleset, agents: Mapping[str, AgentSpec]) -> Lineup:
    """An agent for each seat: a seat's name overrides its side, which overrides `all`."""
    for name in agents:
        if name not in ["all", *rules.sides, *rules.seat_names]:
            raise rules.no_such("side or seat", name, ["all", *rules.sides, *rules.seat_names])
    return tuple(agents.get(s.name) or agents.get(s.side) or agents["all"] for s in rules.seats)


def seats_of(rules: Ruleset, side: str) -> list[int]:
    return [index for index, seat in enumerate(rules.seats) if seat.side == side]


def build_policies(rules: Ruleset, lineup: Lineup) -> list[Policy]:
    """Seats of one side that have the same agent share one policy."""
    built: dict[tuple[str, int], Policy] = {}
    for seat, spec in zip(rules.seats, lineup, strict=True):
        if (seat.side, id(spec)) not in built:
            built[seat.side, id(spec)] = spec.build(0)
    return [built[seat.side, id(spec)] for seat, spec in zip(rules.seats, lineup, strict=True)]


def game_seeds(seed: int, count: int) -> list[int]:
    """The seeds of a run's games. Runs with different seeds share none."""
    return [derive_seed(seed, index) >> 10 for index in range(count)]  # JSON keeps 53 bits


def play_games(
    rules: Ruleset,
    games: Iterable[tuple[int, list[Policy]]],
    keep: Callable[[Game], None] | None = None,
) -> Results:
    """Play each seed with its policies, in this process. `keep` gets each game, recorded."""
    rows = []
    fired = np.zeros(len(rules.listed), dtype=np.int64)
    for seed, policies in games:
        game = start_game(rules, seed, keep is not None)
        rows.append(play_out(game, policies))
        fired += np.frombuffer(cast(Any, game.firings), dtype=np.int64)
        if keep is not None:
            keep(game)
    return Results.of(rows, fired)


def replay_game(rules: Ruleset, lineup: Lineup, seed: int) -> Replay:
    game = start_game(rules, seed, True)
    play_out(game, build_policies(rules, lineup))
    return _replay(game, lineup)


def _replay(game: Game, lineup: Lineup) -> Replay:
    return replay_of(game, {seat: spec.name for seat, spec in zip(game.seats, lineup, strict=True)})


@dataclass(frozen=True)
class MatchJob:
    recipe: Recipe
    lineup: Lineup
    seeds: list[int]
    record: Path | None = None

    def run(self) -> Results:
        rules = build_ruleset(self.recipe)
        policies = build_policies(rules, self.lineup)
        games = ((seed, policies) for seed in self.seeds)
        return play_games(rules, games, self._save if self.record else None)

    def _save(self, game: Game) -> None:
        _replay(game, self.lineup).save(
            cast(Path, self.record) / f"{game.rules.name}-{game.seed}.json"
        )


class Arena:
    """One ruleset and some workers. It counts all that is played, and tells a listener."""

    def __init__(
        self, rules: Ruleset, workers: Workers, listener: Callable[[Results], None] | None = None
    ) -> None:
        self.rules = rules
        self.workers = workers
        self.listener = listener
        self.games = 0
        self.steps = 0
        self.steps_per_game = 0.0  # of late: it follows a change to much longer games
        self.fired = np.zeros(len(rules.listed), dtype=np.int64)

    def run(self, jobs: Sequence[Job[Results]]) -> list[Results]:
        parts = []
        for start in range(0, len(jobs), MAX_JOBS_AT_ONCE):
            for part in self.workers.run(jobs[start : start + MAX_JOBS_AT_ONCE]):
                self.games += len(part)
                self.steps += int(part.steps.sum())
                weight = len(part) / min(self.games, RECENT_GAMES)
                self.steps_per_game += min(1.0, weight) * (part.steps.mean() - self.steps_per_game)
                self.fired += part.fired
                parts.append(part)
                if self.listener is not None:
                    self.listener(part)
        return parts

    def play(self, lineup: Lineup, seeds: list[int], record: Path | None = None) -> Results:
        return self.play_each([lineup], seeds, record)[0]

    def play_each(
        self, lineups: Sequence[Lineup], seeds: list[int], record: Path | None = None
    ) -> list[Results]:
        """Every line-up on the same seeds, so that their games can be compared in pairs."""
        chunks = [seeds[at : at + GAMES_PER_JOB] for at in range(0, len(seeds), GAMES_PER_JOB)]
        jobs = [
            MatchJob(self.rules.recipe, lineup, chunk, record)
            for lineup in lineups
            for chunk in chunks
        ]
        parts = self.run(jobs)
        return [
            Results.joined(parts[at : at + len(chunks)]) for at in range(0, len(parts), len(chunks))
        ]
