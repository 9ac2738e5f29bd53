"""`Batch`: the array interface to many games."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wargym.api.environments.actions import IllegalActions, checked_actions, illegal_action
from wargym.api.environments.base import MAX_BATCH, CopiedDeeply, checked_count, state_space
from wargym.api.environments.loops import BatchLoop, GameSequence
from wargym.api.loading import HouseRules, checked_seed, load_ruleset
from wargym.api.observations import make_encoder
from wargym.api.shaping import Shaping, shaping_from
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario


class BatchStep(NamedTuple):
    """Arrays with a row for each game. A game that has ended is already replaced by a new one."""

    observations: NDArray[np.float32]  # for the seat to act
    masks: NDArray[np.int8]
    seats: NDArray[np.int64]  # the seat to act, as an index into `Batch.seats`
    rewards: NDArray[np.float32]  # by game and seat, for the step just taken
    terminated: NDArray[np.bool_]  # it ended, and its scores are paid
    truncated: NDArray[np.bool_]  # it was the engine's cap that ended it
    illegal: NDArray[np.bool_]  # the action was replaced by option 0
    finished: dict[int, Game]  # the games that ended, by row


class Batch(CopiedDeeply):
    """`count` games that step together. Game i starts from `seed + i`; keywords are settings."""

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        count: int,
        seed: int | None = None,
        *,
        illegal: str = "replace",
        observation: str = "compact",
        limits: Mapping[str, int] | None = None,
        option_features: bool = True,
        shaping: Shaping | float | None = None,
        house_rules: HouseRules = (),
        **settings: object,
    ) -> None:
        count = checked_count("The number of games", count, MAX_BATCH)
        self.rules = load_ruleset(scenario, settings, house_rules)
        self.seats = list(self.rules.seat_names)
        self._illegal = IllegalActions(illegal)
        self.encoder = make_encoder(self.rules, observation, limits, option_features)
        self.state_space = state_space(self.encoder)  # of one game
        self._shaping = shaping_from(shaping)
        self._potentials = np.zeros((count, len(self.seats)))
        self._sequences = [GameSequence(self.rules, False, None) for _ in range(count)]
        self._is_unplayed = seed is not None  # so the first reset keeps the seed's own games
        self._reseed(seed)

    def __len__(self) -> int:
        return len(self._sequences)

    @cached_property
    def _loop(self) -> BatchLoop:
        """Made on first use, so that each copy of a new batch with no seed has its own games."""
        return BatchLoop(self._sequences, self._next_games(), self.encoder)

    @property
    def games(self) -> list[Game]:
        return self._loop.games

    @property
    def model_actions(self) -> int:
        """The living models of each unit decided about so far, summed."""
        return self._loop.model_actions

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start every game anew. With no seed, the seeds go on from those before."""
        self._reseed(seed)
        if "_loop" in vars(self) and not (seed is None and self._is_unplayed):
            self._loop.games = self._next_games()
        self._is_unplayed = False
        self._potentials[:] = 0.0
        return BatchStep(*self._loop.observe())

    def step(self, actions: Any) -> BatchStep:
        """Take one option in each game."""
        loop, replaced = self._loop, None
        if not loop.are_legal(actions):
            actions, replaced = self._made_legal(actions)
        self._is_unplayed = False
        result = tuple.__new__(BatchStep, loop.step(actions))  # the quickest way to make one
        if replaced:
            result.illegal[replaced] = True
        if self._shaping is not None:
            for (row, seat), before in np.ndenumerate(self._potentials):
                game = result.finished.get(row) or self.games[row]
                pay, self._potentials[row, seat] = self._shaping.pay(game, seat, before)
                result.rewards[row, seat] += pay
        return result

    def state(self) -> NDArray[np.float32]:
        """A row for each game, with what the seats may not know."""
        return np.stack([self.encoder.state(game) for game in self.games])

    def _made_legal(self, actions: Any) -> tuple[list[int], list[int]]:
        """An option of each game, and the rows in which option 0 stands for an illegal action."""
        picks = checked_actions(actions, len(self._sequences))
        replaced = self._loop.illegal_rows(picks)
        for row in replaced:
            if self._illegal.is_watching:
                self._illegal.report(illegal_action(self.games[row], picks[row]))
            picks[row] = 0
        return picks, replaced

    def _reseed(self, seed: int | None) -> None:
        if seed is not None:
            for own_seed, sequence in enumerate(self._sequences, checked_seed(seed)):
                sequence.reseed(own_seed)

    def _next_games(self) -> list[Game]:
        return [sequence.next_game() for sequence in self._sequences]
