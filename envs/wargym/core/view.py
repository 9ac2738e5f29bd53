"""What one seat may know of a game, and the base class of whatever chooses from it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, final

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision
from wargym.core.declarations import Counter
from wargym.core.dice import seeded_dice
from wargym.core.events import PUBLIC, Event
from wargym.core.terrain import Table
from wargym.core.units import NOBODY, Unit

if TYPE_CHECKING:
    from wargym.core.game import Game
    from wargym.core.ruleset import Ruleset

EVERY_FEATURE: Final = (1 << 40) - 1


class Observer:
    """Turns a game into numbers. `wargym.observe` has the one that is used."""

    def observation(self, game: Game, seat: int) -> Any:
        raise NotImplementedError

    def numbers(self, game: Game, seat: int) -> vec[float]:
        raise NotImplementedError

    def rows(self, game: Game, decision: Decision, wanted: int) -> vec[float]:
        raise NotImplementedError

    def feature_table(self, game: Game, decision: Decision) -> Any:
        raise NotImplementedError


@final
class View:
    """A seat's window on a game. It follows the game as that goes on, and is for reading only."""

    def __init__(self, game: Game, seat_index: int) -> None:
        self._game = game
        self.seat_index = seat_index
        self.team = game.rules.seats[seat_index].team

    @property
    def seat(self) -> str:
        return self._game.rules.seat_names[self.seat_index]

    @property
    def side(self) -> str:
        return self._game.rules.seats[self.seat_index].side

    @property
    def rules(self) -> Ruleset:
        return self._game.rules

    @property
    def turn(self) -> int:
        return self._game.turn

    @property
    def phase(self) -> str:
        return self._game.phase

    @property
    def is_own_turn(self) -> bool:
        return self._game.active == self.team

    @property
    def table(self) -> Table:
        return self._game.table

    @property
    def decision(self) -> Decision | None:
        """The pending decision, if it is this seat's."""
        decision = self._game.decision
        return decision if decision is not None and decision.seat_index == self.seat_index else None

    def asked(self) -> Decision:
        """`decision`, for a policy that has been asked to act."""
        decision = self.decision
        if decision is None:
            raise ValueError(f"{self.seat} has nothing to decide now.")
        return decision

    @property
    def friends(self) -> list[Unit]:
        """Its team's units on the table."""
        return self._game.force(self.team)

    @property
    def enemies(self) -> list[Unit]:
        return self._game.force(1 - self.team)

    @property
    def units(self) -> list[Unit]:
        """Every unit that it may know of, wherever that is."""
        return [unit for unit in self._game.units if self.unit(unit.id) is unit]

    def unit(self, id: int) -> Unit:
        """A unit by id; NOBODY if there is none, or if this seat may not know it."""
        game = self._game
        unit = game.unit(id)
        if unit.on_table or unit.team == self.team or unit.id < 0:
            return unit
        return NOBODY if game.rules.scenario.hides(game, unit, self.team) else unit

    def count(self, counter: Counter) -> int:
        """A counter's value, its own where each seat has one; 0 if it may not know it."""
        if counter.is_plain:
            return self._game.count(counter)
        if counter.seen_by and counter.seen_by != self.side:
            return 0
        if counter.each and counter.each != self.side:
            total = 0
            for seat in range(len(self._game.rules.seats)):
                total += self._game.count(counter, seat)
            return total
        return self._game.count(counter, self.seat_index)

    @property
    def counters(self) -> dict[str, int]:
        """Those that it may know. Of another side's counters for each seat it gets the sum."""
        known = [c for c in self._game.rules.counters if c.seen_by in ("", self.side)]
        return {counter.name: self.count(counter) for counter in known}

    @property
    def events(self) -> list[Event]:
        return [event for event in self._game.events if event.known_to in (PUBLIC, self.team)]

    def observation(self) -> Any:
        """The flat float32 vector that this seat gets."""
        try:
            return self._game.rules.observer.observation(self._game, self.seat_index)
        except Exception as error:
            self._game.explain(error)
            raise

    def numbers(self) -> vec[float]:
        """`observation` for compiled callers, good only until the next call."""
        return self._game.rules.observer.numbers(self._game, self.seat_index)

    def features(self) -> Any:
        """A float32 array with a row of features for each option."""
        return self._game.rules.observer.feature_table(self._game, self.asked())

    def rows(self, wanted: int = EVERY_FEATURE) -> vec[float]:
        """`features` for compiled callers: flat, and good only until the next call.

        `wanted` has a bit for each feature that is needed; the others may be left at zero.
        """
        return self._game.rules.observer.rows(self._game, self.asked(), wanted)

    def sample(self, seed: int) -> Game:
        """A whole game that fits what this seat knows, with fresh dice."""
        game = self._game.clone()
        game.recorder = None
        game.trail = None
        game.seed = seed
        game.dice = seeded_dice(seed)
        game.rules.scenario.redraw(game, self.team)
        return game


@mypyc_attr(allow_interpreted_subclasses=True)
class Policy:
    """Whatever picks options. One object may play several seats and games at once."""

    def act(self, view: View) -> int:
        """The index of one of `view.decision.options`."""
        raise NotImplementedError

    def reseed(self, seed: int) -> None:
        """Restart any randomness of its own. The arena calls this before each game."""
