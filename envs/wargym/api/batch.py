"""Many games at once, with arrays in and out."""

from typing import Any, Final, cast, final

import numpy as np

from wargym.core.decisions import Decision
from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.core.game import Game, start_game
from wargym.core.ruleset import Ruleset
from wargym.observe.layout import SIZE
from wargym.observe.observer import VectorObserver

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

    def _next_game(self, index: int) -> Game:
        game, self.episodes[index] = next_game(self.rules, self.seeds[index], self.episodes[index])
        return game

    def restart(self) -> None:
        self.games = [self._next_game(index) for index in range(len(self.games))]

    def observe(self) -> tuple[Any, Any, Any]:
        """Fresh arrays: observations, option counts, and the seats to act."""
        observer = self.observer
        observations = np.empty((len(self.games), SIZE), dtype=np.float32)
        counts: list[int] = []
        seats: list[int] = []
        for index, game in enumerate(self.games):
            decision = cast(Decision, game.decision)
            observer.write(game, decision.seat_index, self.option_features)
            observations[index] = observer.array
            counts.append(len(decision.options))
            seats.append(decision.seat_index)
        return observations, np.array(counts), np.array(seats)

    def step(self, actions: list[int], strict: bool) -> tuple[list[tuple[int, Game]], list[int]]:
        """Returns the games that ended, which have been replaced, and those given a bad action."""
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
        for index, game in enumerate(self.games):
            self.model_actions += len(game.unit(cast(Decision, game.decision).unit_id).models)
            game.pick(actions[index])
            if game.outcome is not None:
                ended.append((index, game))
                self.games[index] = self._next_game(index)
        return ended, illegal
