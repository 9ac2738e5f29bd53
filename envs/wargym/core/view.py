"""What one seat may know of a game, and the base class of whatever chooses from it."""

from __future__ import annotations

import copy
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

    def numbers(self, view: View, game: Game) -> vec[float]:
        raise NotImplementedError

    def rows(self, view: View, game: Game, decision: Decision, wanted: int) -> vec[float]:
        raise NotImplementedError

    def feature_table(self, game: Game, decision: Decision) -> Any:
        raise NotImplementedError


@final
class View:
    """A seat's window on a game. It follows the game as that goes on.

    A detached view hands out copies, so nothing that is done to them can change the game. Only
    Wargym's own agents, which edit nothing, are spared that cost.
    """

    def __init__(self, game: Game, seat_index: int, is_detached: bool = False) -> None:
        self._game = game
        self._is_detached = is_detached
        self._asked: Decision | None = None  # when the copies were made
        self._decision: Decision | None = None
        self._units: list[Unit] | None = None
        self._board: Any = None
        self.seat_index = seat_index
        self.team = game.rules.seats[seat_index].team

    def detached(self) -> View:
        return View(self._game, self.seat_index, True)

    def narrowed(self, indices: list[int]) -> View:
        """The position as it is now, with only these of its options."""
        asked = self._pending()
        page = asked.with_options([asked.options[index] for index in indices])
        return View(self._game.asking(page), self.seat_index, self._is_detached)

    def _forget_old_copies(self) -> None:
        if self._asked is not self._game.decision:
            self._asked = self._game.decision
            self._decision = self._units = None
            self._board = None

    def _copies(self) -> list[Unit]:
        self._forget_old_copies()
        units = self._units
        if units is None:
            units = self._units = [unit.detached() for unit in self._game.units]
        return units

    def _force(self, team: int) -> list[Unit]:
        force = self._game.force(team)
        if not self._is_detached:
            return force
        copies = self._copies()
        return [copies[unit.id] for unit in force]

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
        if decision is None or decision.seat_index != self.seat_index:
            return None
        if not self._is_detached:
            return decision
        self._forget_old_copies()
        if self._decision is None:
            self._decision = decision.detached()
        return self._decision

    def asked(self) -> Decision:
        """`decision`, for a policy that has been asked to act."""
        return self.decision or self._pending()

    def _pending(self) -> Decision:
        decision = self._game.decision
        if decision is None or decision.seat_index != self.seat_index:
            raise ValueError(f"{self.seat} has nothing to decide now.")
        return decision

    @property
    def friends(self) -> list[Unit]:
        """Its team's units on the table."""
        return self._force(self.team)

    @property
    def enemies(self) -> list[Unit]:
        return self._force(1 - self.team)

    @property
    def units(self) -> list[Unit]:
        """Every unit that it may know of, wherever that is."""
        units = self._copies() if self._is_detached else self._game.units
        return [units[unit.id] for unit in self._game.units if self._knows(unit)]

    def unit(self, id: int) -> Unit:
        """A unit by id; NOBODY if there is none, or if this seat may not know it."""
        unit = self._game.unit(id)
        if unit.id < 0 or not self._knows(unit):
            return NOBODY.detached() if self._is_detached else NOBODY
        return self._copies()[id] if self._is_detached else unit

    def _knows(self, unit: Unit) -> bool:
        if unit.on_table or unit.team == self.team:
            return True
        return not self._game.rules.scenario.hides(self._game, unit, self.team)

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
        known = [event for event in self._game.events if event.known_to in (PUBLIC, self.team)]
        return [copy.copy(event) for event in known] if self._is_detached else known

    @property
    def board(self) -> Any:
        """The position as it is now, as a `wargym.Board`."""
        self._forget_old_copies()
        if self._board is None:
            self._board = self._game.rules.make_board(self._game, self.seat_index)
        return self._board

    def describe(self) -> str:
        """The goal, the position, stats and numbered options, for people and language models."""
        return self._game.rules.describe_view(self)

    def observation(self) -> Any:
        """The flat float32 vector that this seat gets."""
        try:
            return self._game.rules.observer.observation(self._game, self.seat_index)
        except Exception as error:
            self._game.explain(error)
            raise

    def numbers(self) -> vec[float]:
        """`observation` for compiled callers, good only until the next call."""
        return self._game.rules.observer.numbers(self, self._game)

    def features(self) -> Any:
        """A float32 array with a row of features for each option."""
        return self._game.rules.observer.feature_table(self._game, self._pending())

    def rows(self, wanted: int = EVERY_FEATURE) -> vec[float]:
        """`features` for compiled callers: flat, and good only until the next call.

        `wanted` has a bit for each feature that is needed; the others may be left at zero. What
        this view's last call, or `numbers`, found for the same decision is not worked out again.
        """
        return self._game.rules.observer.rows(self, self._game, self._pending(), wanted)

    def sample(self, seed: int) -> Game:
        """A whole game that fits what this seat knows, with fresh dice."""
        game = self._game.detached() if self._is_detached else self._game.clone()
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

    def __getstate__(self) -> dict[str, Any]:
        """mypyc would keep only compiled attributes, and drop those of a subclass in Python."""
        names = getattr(type(self), "__mypyc_attrs__", ())
        state = {name: getattr(self, name) for name in names if hasattr(self, name)}
        state.update(getattr(self, "__dict__", {}))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
