"""Playing line-ups on seeds."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Final, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.dice import derive_seed
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import Policy
from wargym.data.files import to_json
from wargym.render.replay import Replay, replay_of
from wargym_agents.pretrained import Critic
from wargym_agents.specs import AgentSpec
from wargym_training.arena.batching import Queues, can_batch, side_by_side, with_queues
from wargym_training.arena.playout import GameResult, play_out
from wargym_training.arena.results import Results
from wargym_training.arena.workers import Job, Workers

Lineup = tuple[AgentSpec, ...]  # by seat
Played = tuple[GameResult, NDArray[np.int64]]  # a game, and how often each rule fired in it
T = TypeVar("T")
Recorder = Callable[[int, bytes], None]  # given a game's seed, and its replay as JSON
GAMES_PER_JOB: Final = 25
BATCHED_GAMES_PER_JOB: Final = 100  # batches shrink as games end, so they must start large
RECENT_GAMES: Final = 400


def lineup_of(rules: Ruleset, agents: Mapping[str, AgentSpec]) -> Lineup:
    """An agent for each seat: a seat's name overrides its side, which overrides `all`."""
    for name in agents:
        if name not in ["all", *rules.sides, *rules.seat_names]:
            raise rules.no_such("side or seat", name, ["all", *rules.sides, *rules.seat_names])
    return tuple(agents.get(s.name) or agents.get(s.side) or agents["all"] for s in rules.seats)


def seats_of(rules: Ruleset, side: str) -> list[int]:
    return [index for index, seat in enumerate(rules.seats) if seat.side == side]


def build_policies(
    rules: Ruleset, lineup: Lineup, built: dict[tuple[str, int], Policy] | None = None
) -> list[Policy]:
    """Seats of one side that have the same agent share one policy, as do calls with one `built`."""
    built = {} if built is None else built
    for seat, spec in zip(rules.seats, lineup, strict=True):
        if (seat.side, id(spec)) not in built:
            built[seat.side, id(spec)] = spec.build(0)
    return [built[seat.side, id(spec)] for seat, spec in zip(rules.seats, lineup, strict=True)]


def game_seeds(seed: int, count: int) -> list[int]:
    """The seeds of a run's games. Runs with different seeds share none."""
    return list(each_seed(seed, count))


def each_seed(seed: int, count: int) -> Iterator[int]:
    """`game_seeds`, one at a time."""
    return (derive_seed(seed, index) >> 10 for index in range(count))  # JSON keeps 53 bits


def in_chunks(seeds: Iterable[int], lineups: Sequence[Lineup]) -> Iterator[list[int]]:
    """The seeds of each job. The cuts never depend on the workers, as agents may remember."""
    size = BATCHED_GAMES_PER_JOB if any(map(can_batch, lineups)) else GAMES_PER_JOB
    left = iter(seeds)
    while chunk := list(islice(left, size)):
        yield chunk


def play_seeds(
    rules: Ruleset, lineup: Lineup, seeds: Sequence[int], play: Callable[[int, list[Policy]], T]
) -> list[T]:
    """What `play(seed, policies)` gives for each seed. With `act_batch` the calls overlap."""
    return play_lineups(rules, [(lineup, partial(play, seed)) for seed in seeds])


def play_lineups(
    rules: Ruleset, games: Sequence[tuple[Lineup, Callable[[list[Policy]], T]]]
) -> list[T]:
    """The same for games that each have a line-up, and a function that plays with its policies."""
    specs = {
        (seat.side, id(spec)): spec
        for lineup, _ in games
        for seat, spec in zip(rules.seats, lineup, strict=True)
    }
    if not can_batch(specs.values()):
        built: dict[tuple[str, int], Policy] = {}
        return [play(build_policies(rules, lineup, built)) for lineup, play in games]
    queues: dict[str, Queues] = {side: {} for side in rules.sides}
    specs = {key: with_queues(spec, queues[key[0]]) for key, spec in specs.items()}
    plays = []
    for lineup, play in games:
        seats = zip(rules.seats, lineup, strict=True)
        queued = tuple(specs[seat.side, id(spec)] for seat, spec in seats)
        # Every other agent is made anew for each game, as it has dice and a memory of its own.
        plays.append(partial(play, build_policies(rules, queued)))
    return side_by_side(plays, [queue for own in queues.values() for queue in own.values()])


def play_game(game: Game, policies: list[Policy]) -> Played:
    try:
        return play_out(game, policies), firings_of(game)
    except Exception as error:  # perhaps in an agent, or in a game that it imagined
        game.explain(error)
        raise


def firings_of(game: Game) -> NDArray[np.int64]:
    return np.frombuffer(cast(Any, game.firings), dtype=np.int64).copy()


def results_of(played: Sequence[Played]) -> Results:
    return Results.of([row for row, _ in played], np.sum([fired for _, fired in played], axis=0))


def play_games(rules: Ruleset, games: Iterable[tuple[int, list[Policy]]]) -> Results:
    """Play each seed with its own policies, in this process."""
    return results_of([play_game(start_game(rules, seed), policies) for seed, policies in games])


def replay_game(rules: Ruleset, lineup: Lineup, seed: int) -> Replay:
    game = start_game(rules, seed, True)
    policies = build_policies(rules, lineup)
    play_out(game, policies)
    return _replay(game, lineup, policies)


def _replay(game: Game, lineup: Lineup, policies: list[Policy]) -> Replay:
    names = {seat: spec.name for seat, spec in zip(game.seats, lineup, strict=True)}
    return replay_of(game, names, policies, Critic().value)


@dataclass(frozen=True)
class MatchJob:
    recipe: Recipe
    lineup: Lineup
    seeds: list[int]

    def run(self) -> Results:
        rules = build_ruleset(self.recipe)

        def play(seed: int, policies: list[Policy]) -> Played:
            return play_game(start_game(rules, seed), policies)

        return results_of(play_seeds(rules, self.lineup, self.seeds, play))


@dataclass(frozen=True)
class RecordingJob:
    """A match, with the text of each game's replay, compressed for its wait in the queue."""

    match: MatchJob

    def run(self) -> tuple[Results, list[bytes]]:
        rules, lineup = build_ruleset(self.match.recipe), self.match.lineup

        def play(seed: int, policies: list[Policy]) -> tuple[Played, bytes]:
            game = start_game(rules, seed, True)
            played = play_game(game, policies)
            replay = to_json(_replay(game, lineup, policies), indent=0)
            return played, zlib.compress(replay.encode(), 1)

        games = play_seeds(rules, lineup, self.match.seeds, play)
        return results_of([played for played, _ in games]), [replay for _, replay in games]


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

    def count(self, part: Results) -> Results:
        """Take note of some games. `run` and the ways to play do so themselves."""
        self.games += len(part)
        self.steps += int(part.steps.sum())
        weight = len(part) / min(self.games, RECENT_GAMES)
        self.steps_per_game += min(1.0, weight) * (part.steps.mean() - self.steps_per_game)
        self.fired += part.fired
        if self.listener is not None:
            self.listener(part)
        return part

    def add_to_totals(self, games: int, steps: int) -> None:
        """Count games that were played elsewhere, such as in a library's vector environment."""
        self.games += games
        self.steps += steps

    def run(self, jobs: Iterable[Job[Results]]) -> list[Results]:
        return [self.count(part) for part in self.workers.run(jobs)]

    def stream(
        self, lineups: Sequence[Lineup], seeds: Iterable[int], record: Recorder | None = None
    ) -> Iterator[Results]:
        """Each job's games as they come: every line-up's on the first seeds, then on the next."""
        recipe = self.rules.recipe
        chunks = in_chunks(seeds, lineups)
        jobs = (MatchJob(recipe, lineup, chunk) for chunk in chunks for lineup in lineups)
        if record is None:
            yield from map(self.count, self.workers.run(jobs))
            return
        for part, replays in self.workers.run(map(RecordingJob, jobs)):
            for seed, replay in zip(part.seeds, replays, strict=True):
                record(seed, zlib.decompress(replay))
            yield self.count(part)

    def play(self, lineup: Lineup, seeds: list[int]) -> Results:
        return self.play_each([lineup], seeds)[0]

    def play_each(self, lineups: Sequence[Lineup], seeds: list[int]) -> list[Results]:
        """Every line-up on the same seeds, so that their games can be compared in pairs."""
        parts = list(self.stream(lineups, seeds))
        return [Results.joined(parts[at :: len(lineups)]) for at in range(len(lineups))]
