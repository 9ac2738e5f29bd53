"""The compiled loops behind the environments."""

import secrets
from typing import Any, Final, cast, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from wargym.api.opponents import Opponents
from wargym.api.shaping import Shaping
from wargym.core.decisions import Decision
from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import blank_game, start_game
from wargym.core.view import Policy, View
from wargym.observe.encoder import Encoder
from wargym.observe.observer import FLOAT32, as_array

MAX_EMPTY_GAMES: Final = 100
NOT_RESET: Final = "Call reset() before using the environment."
NO_LIMIT: Final = -1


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
        self.counts = vec[i64]([0] * len(games))
        self.seats = vec[i64]([0] * len(games))
        self.counts_array = _as_integers(self.counts)
        self.seats_array = _as_integers(self.seats)

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchLoop, (self.sequences, self.games, self.encoder, self.model_actions)

    def illegal_rows(self, actions: list[int]) -> list[int]:
        return [row for row, game in enumerate(self.games) if not is_legal(game, actions[row])]

    def observe(self) -> Any:
        observations = np.zeros((len(self.games), self.encoder.size), FLOAT32)
        for row in range(len(self.games)):
            self._observe_row(row, observations)
        return observations

    def step(self, actions: list[int]) -> tuple[Any, dict[int, Game]]:
        """The observations, and by row the games that ended, which have been replaced."""
        observations = np.zeros((len(self.games), self.encoder.size), FLOAT32)
        ended: dict[int, Game] = {}
        for row, game in enumerate(self.games):
            self.model_actions += len(game.unit(cast(Decision, game.decision).unit_id).models)
            game.pick(actions[row])
            if game.outcome is not None:
                ended[row] = game
                self.games[row] = self.sequences[row].next_game()
            self._observe_row(row, observations)  # while it is in the processor's cache
        return observations, ended

    def _observe_row(self, row: int, observations: Any) -> None:
        game = self.games[row]
        decision = cast(Decision, game.decision)
        self.encoder.write_into(game, decision.seat_index, observations, row)
        self.counts[row] = len(decision.options)
        self.seats[row] = decision.seat_index


def _as_integers(numbers: Any) -> Any:
    return np.frombuffer(numbers, np.int64)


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
