"""Many games in which a learner has some seats and agents play the rest.

The Gymnasium and Stable-Baselines3 views are shells round this.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wargym.api.batch import Sitting, observe_sittings, step_sittings
from wargym.api.common import MASKS, NOT_RESET, checked_actions, checked_count, is_strict
from wargym.api.loading import HouseRules, checked_seed, load_ruleset
from wargym.api.opponents import Agents, Cast, Seating
from wargym.api.shaping import Shaping, shaping_from
from wargym.core.errors import UserError
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario


class SeatedStep(NamedTuple):
    """What a step did to each game. It is all zeros for a game that was already over."""

    rewards: NDArray[np.float64]
    scores: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    illegal: NDArray[np.bool_]

    @property
    def ended(self) -> list[int]:
        return list(np.flatnonzero(self.terminated | self.truncated).tolist())


class SeatedBatch:
    """A game that ends stays as it is until it is restarted."""

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        count: int,
        *,
        seat: str | None = None,
        opponent: Agents = "greedy",
        allies: Agents | None = None,
        illegal: str = "replace",
        option_features: bool = True,
        shaping: Shaping | float | None = None,
        house_rules: HouseRules = (),
        record: bool = False,
        **settings: object,
    ) -> None:
        count = checked_count(count)
        self.rules = load_ruleset(scenario, settings, house_rules)
        self.strict = is_strict(illegal)
        seating = Seating(self.rules, seat, opponent, allies)
        self.seats = [self.rules.seat_names[index] for index in seating.own]
        self._own = seating.own
        self._option_features = bool(option_features)
        self._shaping = shaping_from(shaping)
        self._potentials = [0.0] * count
        self._sittings = [
            Sitting(self.rules, Cast(seating).for_game, bool(record)) for _ in range(count)
        ]
        self._is_started = [False] * count

    def __len__(self) -> int:
        return len(self._sittings)

    def _playing(self) -> list[Sitting]:
        if not all(self._is_started):
            raise UserError(NOT_RESET)
        return self._sittings

    @property
    def games(self) -> list[Game]:
        return [sitting.game for sitting in self._playing()]

    @property
    def games_started(self) -> int:
        return sum(sitting.started for sitting in self._sittings)

    @property
    def steps(self) -> int:
        """Engine steps so far, the other seats' included. Budgets count these."""
        return sum(sitting.earlier_steps + sitting.game.steps for sitting in self._sittings)

    def restart(self, row: int, seed: int | None = None) -> None:
        """Start a row's next game. With no seed, its seeds go on from those before."""
        sitting = self._sittings[row]
        if seed is not None or not self._is_started[row]:
            sitting.seed, sitting.episode = checked_seed(seed), 0
        sitting.start()
        self._potentials[row] = 0.0
        self._is_started[row] = True

    def step(self, actions: Any) -> SeatedStep:
        count = len(self)
        sittings = self._playing()
        moved, ended, replaced = step_sittings(
            sittings, checked_actions(actions, count), self.strict
        )
        scores = np.zeros(count)
        terminated, truncated, illegal = (np.zeros(count, dtype=np.bool_) for _ in range(3))
        illegal[replaced] = True
        for row, outcome in ended:
            scores[row] = sum(outcome.scores[seat] for seat in self.seats) / len(self.seats)
            (terminated if outcome.finished else truncated)[row] = True
        rewards = scores.copy()
        if self._shaping is not None:
            for row in moved:
                game, before = sittings[row].game, self._potentials[row]
                pay, self._potentials[row] = self._shaping.pay(game, self._own[0], before)
                rewards[row] += pay
        return SeatedStep(rewards, scores, terminated, truncated, illegal)

    def observe(self, rows: Iterable[int] | None = None) -> NDArray[np.float32]:
        sittings = self._playing()
        wanted = sittings if rows is None else [sittings[row] for row in rows]
        return np.asarray(observe_sittings(wanted, self._own[0], self._option_features))

    def masks(self) -> NDArray[np.int8]:
        decisions = [game.decision for game in self.games]
        return MASKS[[1 if asked is None else len(asked.options) for asked in decisions]]

    def turns(self) -> NDArray[np.int64]:
        return np.array([game.turn for game in self.games], dtype=np.int64)
