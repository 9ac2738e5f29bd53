"""`Batch`: the array interface to many games."""

from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from wargym.api.batch import Games
from wargym.api.common import MASKS, checked_actions, checked_count, is_strict
from wargym.api.loading import HouseRules, checked_seed, load_ruleset
from wargym.api.shaping import Shaping, shaping_from
from wargym.core.game import Game
from wargym.core.outcome import Outcome
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario


class BatchStep(NamedTuple):
    """Arrays with a row for each game. A game that has ended is already replaced by a new one."""

    observations: NDArray[np.float32]  # for the seat to act
    masks: NDArray[np.int8]
    seats: NDArray[np.int64]  # the seat to act, as an index into `Batch.seats`
    rewards: NDArray[np.float32]  # by game and seat, for the step just taken
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]  # ended by the engine's cap
    illegal: NDArray[np.bool_]  # the action was replaced by option 0
    finished: dict[int, Game]  # the games that ended, by row


class Batch:
    """`count` games that step together. Game i starts from `seed + i`; keywords are settings."""

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        count: int,
        seed: int | None = None,
        *,
        illegal: str = "replace",
        option_features: bool = True,
        shaping: Shaping | float | None = None,
        house_rules: HouseRules = (),
        **settings: object,
    ) -> None:
        count = checked_count(count)
        self.rules = load_ruleset(scenario, settings, house_rules)
        self.seats = list(self.rules.seat_names)
        self._strict = is_strict(illegal)
        self._shaping = shaping_from(shaping)
        self._potentials = np.zeros((count, len(self.seats)))
        self._no_rewards = np.zeros((count, len(self.seats)), np.float32)
        self._no_flags = np.zeros(count, np.bool_)
        self._core = Games(self.rules, count, checked_seed(seed), bool(option_features))
        self._is_fresh = True

    def __len__(self) -> int:
        return len(self._core.games)

    @property
    def games(self) -> list[Game]:
        return self._core.games

    @property
    def model_actions(self) -> int:
        """The living models of each unit decided about so far, summed."""
        return self._core.model_actions

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start every game anew. With no seed, the seeds go on from those before."""
        if seed is not None:
            self._core = Games(
                self.rules, len(self), checked_seed(seed), self._core.option_features
            )
        elif not self._is_fresh:
            self._core.restart()
        self._is_fresh = False
        self._potentials[:] = 0.0
        return self._result([], [])

    def step(self, actions: Any) -> BatchStep:
        """Take one option in each game."""
        picks = checked_actions(actions, len(self._no_flags))
        self._is_fresh = False
        result = self._result(*self._core.step(picks, self._strict))
        if self._shaping is not None:
            for (row, seat), before in np.ndenumerate(self._potentials):
                game = result.finished.get(row) or self.games[row]
                pay, self._potentials[row, seat] = self._shaping.pay(game, seat, before)
                result.rewards[row, seat] += pay
        return result

    def _result(self, ended: list[tuple[int, Game]], replaced: list[int]) -> BatchStep:
        observations, counts, seats = self._core.observe()
        rewards, flags = self._no_rewards.copy(), self._no_flags
        terminated, truncated, illegal = flags.copy(), flags.copy(), flags.copy()
        for row in replaced:
            illegal[row] = True
        for row, game in ended:
            outcome = cast(Outcome, game.outcome)
            rewards[row] = list(outcome.scores.values())
            (terminated if outcome.finished else truncated)[row] = True
        masks = MASKS.take(counts, 0)
        return BatchStep(
            observations, masks, seats, rewards, terminated, truncated, illegal, dict(ended)
        )
