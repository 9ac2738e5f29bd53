"""The compiled loops of the views that hold many games."""

from collections.abc import Callable
from typing import Any, Final, cast, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import Decision
from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.core.game import Game, blank_game, start_game
from wargym.core.outcome import Outcome
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym.observe.layout import SIZE
from wargym.observe.observer import EMPTY, FLOAT32, VectorObserver

MAX_EMPTY_GAMES: Final = 100


def next_game(rules: Ruleset, seed: int, episode: int, record: bool = False) -> tuple[Game, int]:
    """An environment's next game that has a choice in it, and the number of the one after.

    Its first game has the environment's own seed, and each later one a seed drawn from that.
    """
    for number in range(episode, episode + MAX_EMPTY_GAMES):
        game = start_game(rules, seed if number == 0 else derive_seed(seed, number), record)
        if game.decision is not None:
            return game, number + 1
    raise UserError("Under these settings the game ends before anyone has a choice to make.")


def _view_of(numbers: Any) -> Any:
    return np.frombuffer(numbers, np.int64)


def _look(observer: VectorObserver, game: Game, seat: int, option_features: bool) -> None:
    try:
        observer.write(game, seat, option_features)
    except Exception as error:
        game.explain(error)
        raise


def look(game: Game, seat: str, option_features: bool) -> tuple[Any, int]:
    """A fresh observation, and how many options the seat has: 1 if it is not to act."""
    observer = cast(VectorObserver, game.rules.observer)
    decision = game.decision
    if decision is not None and decision.seat == seat:
        index, count = decision.seat_index, len(decision.options)
    else:
        index, count = game.rules.seat_index(seat), 1
    _look(observer, game, index, option_features)
    return observer.written(), count


def infos_of(game: Game, seats: list[str], offender: str | None) -> dict[str, dict[str, Any]]:
    return {seat: {"turn": game.turn, "illegal": seat == offender} for seat in seats}


@final
class Games:
    """The compiled half of `Batch`."""

    def __init__(self, rules: Ruleset, count: int, seed: int, option_features: bool) -> None:
        self.rules = rules
        self.observer = cast(VectorObserver, rules.observer)
        self.option_features = option_features
        self.seeds = [seed + index for index in range(count)]
        self.episodes = [0] * count
        self.games = [self._next_game(index) for index in range(count)]
        self.model_actions = 0
        self.counts = vec[i64]([0] * count)
        self.seats = vec[i64]([0] * count)
        self.counts_array = _view_of(self.counts)
        self.seats_array = _view_of(self.seats)
        self.seen: Any = None  # the observations that `step` has made for `observe`

    def _next_game(self, index: int) -> Game:
        game, self.episodes[index] = next_game(self.rules, self.seeds[index], self.episodes[index])
        return game

    def restart(self) -> None:
        self.games = [self._next_game(index) for index in range(len(self.games))]

    def _write(self, index: int, observations: Any) -> None:
        game = self.games[index]
        _look(self.observer, game, cast(Decision, game.decision).seat_index, self.option_features)
        self.observer.copy_to(observations, index)

    def observe(self) -> tuple[Any, Any, Any]:
        """Fresh arrays: observations, option counts, and the seats to act."""
        observations = self.seen
        self.seen = None
        if observations is None:
            observations = EMPTY((len(self.games), SIZE), FLOAT32)
            for index in range(len(self.games)):
                self._write(index, observations)
        for index, game in enumerate(self.games):
            decision = cast(Decision, game.decision)
            self.counts[index] = len(decision.options)
            self.seats[index] = decision.seat_index
        return observations, self.counts_array.copy(), self.seats_array.copy()

    def step(self, actions: list[int], strict: bool) -> tuple[list[tuple[int, Game]], list[int]]:
        """Returns the games that ended, which have been replaced, and those given a bad action.

        Each game is observed while it is still in the processor's cache: call `observe` next.
        """
        illegal = [
            index
            for index, game in enumerate(self.games)
            if not 0 <= actions[index] < len(cast(Decision, game.decision).options)
        ]
        for index in illegal:
            if strict:
                self.games[index].pick(actions[index])  # it raises, before any game has moved
            actions[index] = 0
        ended: list[tuple[int, Game]] = []
        observations = EMPTY((len(self.games), SIZE), FLOAT32)
        for index, game in enumerate(self.games):
            self.model_actions += len(game.unit(cast(Decision, game.decision).unit_id).models)
            game.pick(actions[index])
            if game.outcome is not None:
                ended.append((index, game))
                self.games[index] = self._next_game(index)
            self._write(index, observations)
        self.seen = observations
        return ended, illegal


@final
class Sitting:
    """One game after another, in which policies play every seat but the learner's.

    `cast_for` gives a game's policies from its seed: by seat, with None for the learner.
    """

    def __init__(
        self, rules: Ruleset, cast_for: Callable[[int], list[Policy | None]], record: bool
    ) -> None:
        self.rules = rules
        self.cast_for = cast_for
        self.record = record
        self.seed = 0
        self.episode = 0
        self.started = 0
        self.earlier_steps = 0
        self.game = blank_game(rules, 0)
        self.policies: list[Policy | None] = []
        self.choices: list[int] = []  # every seat's, in this game

    def start(self) -> None:
        """Play up to the learner's first choice, passing over games that give it none."""
        for _ in range(MAX_EMPTY_GAMES):
            self.earlier_steps += self.game.steps
            self.game, self.episode = next_game(self.rules, self.seed, self.episode, self.record)
            self.started += 1
            self.policies = self.cast_for(self.game.seed)
            self.choices = []
            self._let_others_play()
            if self.game.decision is not None:
                return
        raise UserError("Under these settings the game ends before this seat has a choice to make.")

    def take(self, index: int) -> None:
        self.game.pick(index)
        self.choices.append(index)
        self._let_others_play()

    def _let_others_play(self) -> None:
        game = self.game
        while game.decision is not None:
            seat = game.decision.seat_index
            policy = self.policies[seat]
            if policy is None:
                return
            index = policy.act(View(game, seat))
            game.pick(index)
            self.choices.append(index)

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = (self.seed, self.episode, self.started, self.earlier_steps)
        return resume, (self.game, self.cast_for, self.record, numbers, self.choices)


def resume(
    game: Game,
    cast_for: Callable[[int], list[Policy | None]],
    record: bool,
    numbers: tuple[int, int, int, int],
    choices: list[int],
) -> Sitting:
    """Policies need not pickle: new ones reach the same state by seeing the game again."""
    sitting = Sitting(game.rules, cast_for, record)
    sitting.seed, sitting.episode, sitting.started, sitting.earlier_steps = numbers
    sitting.game = game
    sitting.choices = choices.copy()
    if sitting.started:
        sitting.policies = cast_for(game.seed)
        again = start_game(game.rules, game.seed, record)
        for index in choices:
            decision = again.decision
            if decision is None or index >= len(decision.options):
                break  # the game was changed by hand
            policy = sitting.policies[decision.seat_index]
            if policy is not None:
                policy.act(View(again, decision.seat_index))
            again.pick(index)
    return sitting


def step_sittings(
    sittings: list[Sitting], actions: list[int], strict: bool
) -> tuple[list[int], list[tuple[int, Outcome]], list[int]]:
    """Returns the rows that moved, those that ended, and those given a bad action."""
    moving: list[int] = []
    illegal: list[int] = []
    for row, sitting in enumerate(sittings):
        decision = sitting.game.decision
        if decision is None:
            continue
        moving.append(row)
        if not 0 <= actions[row] < len(decision.options):
            if strict:
                sitting.game.pick(actions[row])  # it raises, before any game has moved
            actions[row] = 0
            illegal.append(row)
    ended: list[tuple[int, Outcome]] = []
    for row in moving:
        sittings[row].take(actions[row])
        outcome = sittings[row].game.outcome
        if outcome is not None:
            ended.append((row, outcome))
    return moving, ended, illegal


def observe_sittings(sittings: list[Sitting], seat: int, option_features: bool) -> Any:
    """A fresh array: what the seat to act sees in each game, or `seat` in one that is over."""
    observations = EMPTY((len(sittings), SIZE), FLOAT32)
    for row, sitting in enumerate(sittings):
        game = sitting.game
        observer = cast(VectorObserver, game.rules.observer)
        decision = game.decision
        _look(observer, game, seat if decision is None else decision.seat_index, option_features)
        observer.copy_to(observations, row)
    return observations
