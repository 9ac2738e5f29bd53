"""The compiled loops behind the environments."""

import secrets
from typing import Any, Final, cast, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64, u8

from wargym.api.opponents import Opponents
from wargym.api.shaping import Shaping
from wargym.core.decisions import MAX_OPTIONS, Decision
from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.core.game import Game
from wargym.core.outcome import Outcome
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import blank_game, start_game
from wargym.core.view import Policy, View
from wargym.observe.encoder import Encoder
from wargym.observe.observer import FLOAT32, as_array

MAX_EMPTY_GAMES: Final = 100
NOT_RESET: Final = "Call reset() before using the environment."
NO_LIMIT: Final = -1
# So many games step, and are then observed: both their data and the code stay in the cache.
GAMES_IN_CACHE: Final = 8
ZEROS: Final[Any] = np.zeros


@final
class GameSequence:
    """An environment's games. The first has its seed, and each later one a seed drawn from that.

    Until it is seeded, every game gets a fresh seed, so that copies do not play the same games.
    """

    def __init__(self, rules: Ruleset, record: bool, seed: int | None, episode: int = 0) -> None:
        self.rules = rules
        self.record = record
        self.seed = seed
        self.episode = episode

    def __reduce__(self) -> tuple[Any, ...]:
        return GameSequence, (self.rules, self.record, self.seed, self.episode)

    def reseed(self, seed: int) -> None:
        self.seed = seed
        self.episode = 0

    def next_game(self) -> Game:
        """The next that has a choice in it."""
        for _ in range(MAX_EMPTY_GAMES):
            game = start_game(self.rules, self._next_seed(), self.record)
            if game.decision is not None:
                return game
        raise UserError("Under these settings the game ends before anyone has a choice to make.")

    def _next_seed(self) -> int:
        seed = self.seed
        if seed is None:
            return secrets.randbits(62)
        episode = self.episode
        self.episode = episode + 1
        return seed if episode == 0 else derive_seed(seed, episode)


def is_legal(game: Game, action: int) -> bool:
    decision = game.decision
    return decision is not None and 0 <= action < len(decision.options)


@final
class BatchLoop:
    """The compiled half of `Batch`."""

    def __init__(
        self,
        sequences: list[GameSequence],
        games: list[Game],
        encoder: Encoder,
        model_actions: int = 0,
    ) -> None:
        self.sequences = sequences
        self.games = games
        self.encoder = encoder
        self.model_actions = model_actions
        self.counts = vec[i64]([0] * len(games))  # of options
        self.seats = vec[i64]([0] * len(games))
        self.masks = vec[u8]([0] * (len(games) * MAX_OPTIONS))
        self.seats_array = _view_of(self.seats, np.int64)
        self.masks_array = _view_of(self.masks, np.int8).reshape(len(games), MAX_OPTIONS)
        self.no_rewards: Any = np.zeros((len(games), len(sequences[0].rules.seats)), FLOAT32)
        self.no_flags: Any = np.zeros(len(games), np.bool_)

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchLoop, (self.sequences, self.games, self.encoder, self.model_actions)

    def are_legal(self, actions: object) -> bool:
        """Whether it is a list of Python's integers, with an option of each game."""
        if not isinstance(actions, list) or len(actions) != len(self.games):
            return False
        for row, game in enumerate(self.games):
            action: object = actions[row]
            if isinstance(action, bool) or not (isinstance(action, int) and is_legal(game, action)):
                return False
        return True

    def illegal_rows(self, actions: list[int]) -> list[int]:
        return [row for row, game in enumerate(self.games) if not is_legal(game, actions[row])]

    def observe(self) -> tuple[Any, ...]:
        """The fields of a `BatchStep`."""
        observations = ZEROS((len(self.games), self.encoder.size), FLOAT32)
        self._observe(0, len(self.games), observations)
        return self._fields(observations, {})

    def step(self, actions: list[int]) -> tuple[Any, ...]:
        games = self.games
        observations = ZEROS((len(games), self.encoder.size), FLOAT32)
        ended: dict[int, Game] = {}
        for first in range(0, len(games), GAMES_IN_CACHE):
            end = min(first + GAMES_IN_CACHE, len(games))
            for row in range(first, end):
                game = games[row]
                self.model_actions += len(game.unit(cast(Decision, game.decision).unit_id).models)
                game.pick(actions[row])
                if game.outcome is not None:
                    ended[row] = game
                    games[row] = self.sequences[row].next_game()
            self._observe(first, end, observations)
        return self._fields(observations, ended)

    def _observe(self, first: int, end: int, observations: Any) -> None:
        self.encoder.write_rows(self.games, first, end, observations)
        masks = self.masks
        for row in range(i64(first), i64(end)):
            decision = cast(Decision, self.games[row].decision)
            was, count = self.counts[row], i64(len(decision.options))
            for option in range(min(was, count), max(was, count)):
                masks[row * MAX_OPTIONS + option] = u8(count > was)
            self.counts[row] = count
            self.seats[row] = decision.seat_index

    def _fields(self, observations: Any, ended: dict[int, Game]) -> tuple[Any, ...]:
        rewards, flags = self.no_rewards.copy(), self.no_flags
        terminated, truncated = flags.copy(), flags.copy()
        for row, game in ended.items():
            outcome = cast(Outcome, game.outcome)
            rewards[row] = list(outcome.scores.values())
            terminated[row], truncated[row] = True, not outcome.finished
        masks, seats = self.masks_array.copy(), self.seats_array.copy()
        return observations, masks, seats, rewards, terminated, truncated, flags.copy(), ended


def _view_of(numbers: Any, dtype: Any) -> Any:
    return np.frombuffer(numbers, dtype)


@final
class SeatRunner:
    """One game after another for a learner, with opponents in the other seats.

    `reward`, `score` and the flags are those of the last step, and zero at the start of a game.
    """

    def __init__(
        self,
        sequence: GameSequence,
        opponents: Opponents,
        shaping: Shaping | None,
        encoder: Encoder,
        max_episode_steps: int,
    ) -> None:
        self.sequence = sequence
        self.opponents = opponents
        self.shaping = shaping
        self.encoder = encoder
        self.max_episode_steps = max_episode_steps
        self.own_seats: list[int] = opponents.seating.own
        self.game = blank_game(sequence.rules, 0)
        self.policies: list[Policy | None] = []  # by seat, with None for the learner
        self.choices: list[int] = []  # every seat's, in this game
        self.is_ready = False  # false before a reset, and after an error
        self.games_started = 0
        self.earlier_steps = 0
        self.episode_steps = 0
        self.potential = 0.0
        self.reward = 0.0
        self.score = 0.0
        self.terminated = False
        self.truncated = False
        self.illegal = False

    def __reduce__(self) -> tuple[Any, ...]:
        given = (self.sequence, self.opponents, self.shaping, self.encoder)
        state = {name: getattr(self, name) for name in PICKLED}
        return restore_runner, (*given, self.max_episode_steps, state)

    @property
    def is_done(self) -> bool:
        return self.terminated or self.truncated

    @property
    def engine_steps(self) -> int:
        """In all its games so far, the other seats' included. Budgets count these."""
        return self.earlier_steps + self.game.steps

    def current_game(self) -> Game:
        if self.games_started == 0:
            raise UserError(NOT_RESET)
        return self.game

    def option_count(self) -> int:
        decision = self.current_game().decision
        return 1 if decision is None else len(decision.options)

    def observing_seat(self) -> int:
        decision = self.current_game().decision
        return self.own_seats[0] if decision is None else decision.seat_index

    def start(self) -> None:
        """Play up to the learner's first choice, passing over games that give it none."""
        self.is_ready = self.terminated = self.truncated = self.illegal = False
        self.potential = self.reward = self.score = 0.0
        self.episode_steps = 0
        for _ in range(MAX_EMPTY_GAMES):
            game = self.sequence.next_game()
            self.earlier_steps += self.game.steps
            self.game = game
            self.games_started += 1
            self.policies = self.opponents.start(game.seed)
            self.choices = []
            self._let_others_play()
            if game.decision is not None:
                self.is_ready = True
                return
        raise UserError("Under these settings the game ends before this seat has a choice to make.")

    def step(self, action: int) -> None:
        """An action outside the mask becomes option 0."""
        if not self.is_ready:
            raise UserError(NOT_RESET)
        game = self.game
        self.is_ready = False
        self.illegal = not is_legal(game, action)
        self._pick(0 if self.illegal else action)
        self._let_others_play()
        self.episode_steps += 1
        self.truncated = self.episode_steps == self.max_episode_steps
        outcome = game.outcome
        if outcome is not None:
            names = game.rules.seat_names
            for seat in self.own_seats:
                self.score += outcome.scores[names[seat]]
            self.score /= len(self.own_seats)
            self.terminated = True
            self.truncated = self.truncated or not outcome.finished
        self.reward = self.score
        if self.shaping is not None:
            payment, self.potential = self.shaping.pay(game, self.own_seats[0], self.potential)
            self.reward += payment
        self.is_ready = True

    def _pick(self, index: int) -> None:
        self.game.pick(index)
        self.choices.append(index)

    def _let_others_play(self) -> None:
        game = self.game
        while game.decision is not None:
            seat = game.decision.seat_index
            policy = self.policies[seat]
            if policy is None:
                return
            self._pick(policy.act(View(game, seat)))


PICKLED: Final = [
    *["game", "choices", "is_ready", "games_started", "earlier_steps", "episode_steps"],
    *["potential", "reward", "score", "terminated", "truncated", "illegal"],
]


def restore_runner(
    sequence: GameSequence,
    opponents: Opponents,
    shaping: Shaping | None,
    encoder: Encoder,
    max_episode_steps: int,
    state: dict[str, Any],
) -> SeatRunner:
    runner = SeatRunner(sequence, opponents, shaping, encoder, max_episode_steps)
    for name, value in state.items():
        setattr(runner, name, value)
    if runner.is_ready:
        runner.policies = opponents.resume(runner.game, runner.choices)
    return runner


def first_illegal_row(runners: list[SeatRunner], actions: list[int]) -> int:
    """-1 if there is none. The action for an episode that is done is not read."""
    for row, runner in enumerate(runners):
        if runner.is_ready and not runner.is_done and not is_legal(runner.game, actions[row]):
            return row
    return -1


def step_runners(runners: list[SeatRunner], actions: list[int]) -> list[int]:
    """Step those whose episodes go on. Returns the rows of the others."""
    idle: list[int] = []
    for row, runner in enumerate(runners):
        if runner.is_done:
            idle.append(row)
        else:
            runner.step(actions[row])
    return idle


def done_rows(runners: list[SeatRunner]) -> list[int]:
    return [row for row, runner in enumerate(runners) if runner.is_done]


def observe_runners(runners: list[SeatRunner], out: Any) -> None:
    """Write a row for each."""
    for row, runner in enumerate(runners):
        out[row] = runner.encoder.write(runner.game, runner.observing_seat())


RESULT_SIZE: Final = 7


def results_of(runners: list[SeatRunner]) -> Any:
    """A row for each: option count, turn, reward, score, terminated, truncated and illegal."""
    numbers = vec[float]([0.0] * (RESULT_SIZE * len(runners)))
    at: i64 = 0
    for runner in runners:
        numbers[at] = float(runner.option_count())
        numbers[at + 1] = float(runner.game.turn)
        numbers[at + 2] = runner.reward
        numbers[at + 3] = runner.score
        numbers[at + 4] = float(runner.terminated)
        numbers[at + 5] = float(runner.truncated)
        numbers[at + 6] = float(runner.illegal)
        at += RESULT_SIZE
    return as_array(numbers).reshape(len(runners), RESULT_SIZE)
