"""A scenario's rules under one choice of settings: all that its games share."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.declarations import (
    BEHAVIOUR,
    MORE,
    PASS,
    PHASE,
    TURN,
    Column,
    Counter,
    Kind,
    Tag,
)
from wargym.core.errors import UserError, unknown
from wargym.core.hooks import Hooks, check_requirements, in_hook_order
from wargym.core.profiles import Profile
from wargym.core.rule import Rule, bind, id_of
from wargym.core.scenario import Scenario
from wargym.core.settings import HOUSE, Setting, read_settings

if TYPE_CHECKING:
    from wargym.core.game import Game
    from wargym.core.view import Observer, View


def _traits_of(profiles: list[Profile]) -> set[str]:
    traits: set[str] = set()
    for profile in profiles:
        traits |= profile.traits
        for weapon in profile.weapons:
            traits |= weapon.traits
            traits.add(weapon.kind)
            if weapon.poison:
                traits.add("poisoned")
    return traits


def _in_play(rules: list[Rule], traits: set[str]) -> list[Rule]:
    """The rules that these traits call for, and those that their grants call for in turn."""
    while True:
        kept = [r for r in rules if not r.needs or not traits.isdisjoint(r.needs)]
        known = len(traits)
        for rule in kept:
            traits.update(rule.grants)
            traits.update([mark.name for mark in rule.marks])
        if len(traits) == known:
            return kept


def _by_serial(numbers: dict[int, int]) -> vec[i64]:
    """A table that holds -1 for every other serial."""
    table = vec[i64]([-1] * (1 + max([0, *numbers])))
    for serial, number in numbers.items():
        table[serial] = number
    return table


def _values_by_serial(declared: dict[str, Setting], settings: dict[str, Any]) -> list[Any]:
    values: list[Any] = [None] * (1 + max([0, *[int(one.serial) for one in declared.values()]]))
    for name, setting in declared.items():
        values[setting.serial] = settings[name]
    return values


@final
class Ruleset:
    """`rebuild(recipe)` makes the same ruleset again, which is how it is pickled."""

    def __init__(
        self,
        scenario: Scenario,
        given: Mapping[str, object],
        own: list[Rule],
        house: list[Rule],
        make_observer: Callable[[Ruleset], Observer],
        rebuild: Callable[[Any], Ruleset],
        recipe: Any,
        on_error: Callable[[Game, Exception], None],
        make_board: Callable[[Game, int], Any],
        describe_view: Callable[[View], str],
    ) -> None:
        self.scenario = scenario
        self.name = scenario.name
        self.phases = list(scenario.phases)
        self.rebuild = rebuild
        self.recipe = recipe
        self.on_error = on_error
        self.make_board = make_board
        self.describe_view = describe_view

        self.listed = [bind(rule, slot) for slot, rule in enumerate(in_hook_order(own + house))]
        self.by_slot = vec[Rule](self.listed)  # a list would check each rule's class
        self.house_ids = [rule.id for rule in house]
        self.by_id = {rule.id: rule for rule in self.listed}
        self._found: dict[object, int] = {}  # slots, or -1

        # A replaced rule's settings and counters stay, as its neighbours may read them.
        self.declared: dict[str, Setting] = {s.name: s for s in scenario.settings}
        for rule in own + house:
            self.declared.update({setting.name: setting for setting in rule.settings})
        self.declared.update({s.name: s for s in scenario.settings})  # its defaults win
        defaults: dict[str, Any] = {name: s.default for name, s in self.declared.items()}
        self.settings = defaults | read_settings(self.declared, given)
        self.prepared = scenario.prepare(self.settings)
        self.values: Final = _values_by_serial(self.declared, self.settings)

        self.seats = scenario.seats(self.settings)
        self.seat_names = [seat.name for seat in self.seats]
        self.sides = list(dict.fromkeys([seat.side for seat in self.seats]))

        self.active = [rule for rule in self.listed if rule.applies(self.settings)]
        profiles = scenario.profiles(self.prepared)
        # A house rule may bring any trait into play, so then no rule is taken to be idle.
        if profiles is not None and not house:
            self.active = _in_play(self.active, _traits_of(profiles))
        check_requirements(self.active, self.listed)
        self.hooks = Hooks(self.active)
        self.standing = [rule for rule in self.active if rule.standing]

        self.counters: list[Counter] = []
        self.counter_slots: dict[str, int] = {}
        self.counter_names: list[str] = []
        self.mark_lives: dict[str, str] = {}
        self.tags: list[Tag] = []
        self.kinds: dict[str, Kind] = {}
        for rule in own + house:
            self._declare(rule)
        self.tags = list({t.name: t for t in [PASS, MORE, BEHAVIOUR, *self.tags]}.values())
        self.tags.sort(key=lambda tag: tag.added)
        self.kinds = {k.name: k for k in sorted(self.kinds.values(), key=lambda k: k.added)}
        self.tag_numbers = _by_serial({int(t.serial): at for at, t in enumerate(self.tags)})
        self.counter_places = _by_serial(
            {int(counter.serial): self.counter_slots[counter.name] for counter in self.counters}
        )
        self.phase_marks = {name for name, life in self.mark_lives.items() if life == PHASE}
        self.turn_marks = {name for name, life in self.mark_lives.items() if life == TURN}
        self.columns: Final = vec[Column](scenario.columns)
        self._make_observer = make_observer
        self._observers: Any = threading.local()

    @property
    def observer(self) -> Observer:
        """Each thread has its own, since an observer writes into buffers that it keeps."""
        try:
            observer: Observer = self._observers.own
        except AttributeError:
            observer = self._observers.own = self._make_observer(self)
        return observer

    def _declare(self, rule: Rule) -> None:
        for counter in rule.counters:
            if counter.name not in self.counter_slots:
                self.counters.append(counter)
                self.counter_slots[counter.name] = len(self.counter_names)
                if counter.each:
                    # One slot for every seat keeps indexing simple; the unused have no name.
                    for seat in self.seats:
                        owns = seat.side == counter.each
                        self.counter_names.append(f"{counter.name}.{seat.name}" if owns else "")
                else:
                    self.counter_names.append(counter.name)
        for mark in rule.marks:
            if self.mark_lives.setdefault(mark.name, mark.lasts) != mark.lasts:
                raise UserError(f"Two rules give the mark {mark.name!r} different lifetimes.")
        self.tags.extend(rule.tags)
        self.kinds.update({kind.name: kind for kind in rule.kinds})

    def __reduce__(self) -> tuple[Any, ...]:
        return self.rebuild, (self.recipe,)

    def find(self, which: type[Rule] | str) -> Rule | None:
        """The rule that has an id, or a class's id: a house rule, if one has taken it."""
        slot = self._found.get(which)
        if slot is None:
            rule = self.by_id.get(which if isinstance(which, str) else id_of(which))
            slot = self._found[which] = -1 if rule is None else rule.slot
        return None if slot < 0 else self.by_slot[slot]

    def origin_of(self, rule: Rule) -> str:
        """A house rule is house content, even if it subclasses a written one."""
        return HOUSE if rule.id in self.house_ids else rule.origin

    def tag_number(self, tag: Tag) -> int:
        """Its place in `tags`."""
        numbers = self.tag_numbers
        if tag.serial >= len(numbers) or numbers[tag.serial] < 0:
            raise UserError(f"The tag {tag.name!r} is offered, but is in no rule's `tags`.")
        return int(numbers[tag.serial])

    def counter_slot(self, counter: Counter, seat: i64) -> i64:
        slots = self.counter_places
        if counter.serial >= len(slots) or slots[counter.serial] < 0:
            raise UserError(f"The counter {counter.name!r} is in no rule's `counters`.")
        if not counter.is_plain and counter.each:
            return slots[counter.serial] + seat
        return slots[counter.serial]

    def seat_index(self, name: str) -> int:
        if name not in self.seat_names:
            raise self.no_such("seat", name, self.seat_names)
        return self.seat_names.index(name)

    def team_of(self, side: str) -> int:
        for seat in self.seats:
            if seat.side == side:
                return seat.team
        raise self.no_such("side", side, self.sides)

    def no_such(self, what: str, name: object, choices: list[str]) -> UserError:
        """The error for a wrong seat or side, which names the setting that would add it."""
        side, _, number = str(name).rpartition("_")
        side = side if number.isdigit() else str(name)
        setting = self.scenario.optional_sides.get(side)
        if setting and side not in self.sides:
            return UserError(
                f"{self.name} has no {what} {name!r} unless {setting} is set. "
                f"Choices now: {', '.join(choices)}."
            )
        return unknown(what, name, choices)
