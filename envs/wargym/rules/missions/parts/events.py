"""Events: a moment, a filter, conditions and effects."""

from collections.abc import Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import Kind, Mark, Tag
from wargym.core.dice import NEUTRAL
from wargym.core.game import Game
from wargym.core.profiles import Profile
from wargym.core.units import NOBODY, Unit
from wargym.rules.missions.ledger import Payer
from wargym.rules.missions.parts.referee import Referee
from wargym.rules.missions.parts.scores import COLOURS
from wargym.rules.missions.pitched_battle import side_of
from wargym.rules.missions.vocabulary.areas import Area, area_words, is_in
from wargym.rules.missions.vocabulary.counts import (
    Condition,
    Count,
    Stake,
    all_hold,
)
from wargym.rules.missions.vocabulary.filters import ANY_UNITS, Units, locate
from wargym.rules.missions.vocabulary.part import HAPPEN
from wargym.rules.missions.vocabulary.phrases import condition_words
from wargym.rules.missions.vocabulary.sides import BOTH, is_side, side_words
from wargym.rules.missions.vocabulary.timing import (
    INSTEAD_OF_SHOOTING,
    OF_A_UNIT,
    UNIT_DESTROYED,
    Timing,
    is_due,
    timing_words,
)
from wargym.rules.missions.vocabulary.words import counted, listed, sentence, spelt
from wargym.rules.morale.leadership import leadership_test, take_test
from wargym.rules.shooting.phase import SHOOT

ACTION: Final = Kind("mission-action", "able to act for the mission", "keep its weapons ready")
WHOSE: Final = {"own": " of that side", "enemy": " of its enemy", "both": ""}


@mypyc_attr(allow_interpreted_subclasses=True)
class Effect:
    """One thing that an event does. It holds no state, and overrides one of the two hooks."""

    text: str = ""
    is_on_units: bool = False
    is_last: bool = False  # it waits until the units have been dealt with
    is_wanted: bool = False  # by the unit's owner, so that bots seek it
    marks: tuple[Mark, ...] = ()
    profiles: tuple[Profile, ...] = ()

    def on_table(self, game: Game, event: "Event", teams: list[int], subject: Unit) -> None:
        """`teams` are those for which it happens, and `subject` the unit whose moment it is."""

    def on_unit(self, game: Game, event: "Event", unit: Unit) -> None:
        """Called for each unit that the event picks."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Event(Payer):
    """At its moment, for each side that meets its conditions, its effects happen in order.

    At a unit's moment the filter and the area say which unit sets it off. At any other they pick
    the units that are affected, after any earlier effects. `points` go to the owner of each such
    unit, or else to each side.
    """

    requires = (Referee,)

    def __init__(
        self,
        name: str,
        timing: Timing,
        effects: Sequence[Effect] = (),
        *,
        units: Units | None = None,
        where: Area | None = None,
        whose: str = "own",
        side: str = BOTH,
        conditions: Sequence[Condition] = (),
        roll: int | None = None,
        each_on: int | None = None,
        leadership: str | None = None,
        at_random: int | None = None,
        once: bool = False,
        points: int | None = None,
        sides: tuple[str, str] = COLOURS,
    ) -> None:
        self.declare("event", name, timing, side)
        self.effects = tuple(effects)
        self.units = units or ANY_UNITS
        self.where = where
        self.whose = whose
        self.conditions = tuple(conditions)
        self.roll = roll
        self.each_on = each_on
        self.leadership = leadership
        self.at_random = at_random
        self.once = once
        self.points = points
        self.is_of_a_unit = timing.when in OF_A_UNIT
        is_filtered = (units, where, each_on, leadership, at_random) != (None,) * 5
        self.picks_units = is_filtered or any(effect.is_on_units for effect in effects)
        self.marks = tuple([mark for effect in effects for mark in effect.marks])
        self.profiles = tuple([profile for effect in effects for profile in effect.profiles])
        if points is not None:
            self.keep_points(sides)
        if timing.when == INSTEAD_OF_SHOOTING:
            self.kinds = (ACTION, SHOOT)
            self.tags = (Tag(f"mission.{name}", f"give up shooting for: {spelt(name)}"),)
        self.text = f'"{spelt(name)}": {self._words()}'

    def _words(self) -> str:
        where, points = self.where, self.points
        units = self.units.describe("unit") + ("" if where is None else f" {area_words(where)}")
        when = [timing_words(self.timing)]
        if self.side != BOTH:
            when.append(f"for {side_words(self.side)} only")
        if self.is_of_a_unit and (self.units.words or where is not None):
            when.append(f"for any {units}")
        if self.conditions:
            when.append(f"for a side, if {condition_words(self.conditions)}")
        if self.roll is not None:
            when.append(f"on a {self.roll}+")
        if self.is_of_a_unit and self.each_on is not None:
            when.append(f"on a {self.each_on}+")
        if self.is_of_a_unit and self.leadership is not None:
            when.append(f"if it has {self.leadership} a Leadership test")
        if self.once:
            when.append("once only")
        on_units = [effect.text for effect in self.effects if effect.is_on_units]
        steps = [
            effect.text for effect in self.effects if not (effect.is_on_units or effect.is_last)
        ]
        if points is not None and (self.picks_units or self.is_of_a_unit):
            on_units.append(f"earns its owner {counted(points, 'point')}")
        elif points is not None:
            steps.append(f"that side scores {counted(points, 'point')}")
        if on_units:
            some = (
                "each" if self.at_random is None else f"for {self.at_random} picked at random: each"
            )
            is_all = self.side == BOTH and not self.conditions and "own" not in self.timing.when
            owner = WHOSE[BOTH if is_all else self.whose]
            who = "it" if self.is_of_a_unit else f"{some} {units}{owner}"
            chance = "" if self.each_on is None else f", on a {self.each_on}+,"
            if self.leadership is not None:
                chance += f" that has {self.leadership} a Leadership test"
            steps.append(f"{who}{'' if self.is_of_a_unit else chance} {listed(on_units)}")
        steps += [effect.text for effect in self.effects if effect.is_last]
        return sentence(f"{', '.join(when)}: {'; '.join(steps)}")

    def _fits(self, game: Game, unit: Unit) -> bool:
        where = self.where
        return self.units.matches(game, unit) and (
            where is None or is_in(game, unit, where, unit.team)
        )

    def _teams(self, game: Game, team: int) -> list[int]:
        spent: list[int] = game.recall(self.id, []) if self.once else []
        teams = [each for each in self.teams(game, team) if each not in spent]
        return [each for each in teams if all_hold(game, self.conditions, each)]

    def before_action(self, game: Game, unit: Unit) -> None:
        if self.timing.when == INSTEAD_OF_SHOOTING and game.phase == "shooting" and unit.is_free:
            if is_due(self.timing, game.turn) and is_side(game, self.side, unit.team):
                game.ask(ACTION, unit, self.slot)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.kind == ACTION.name and decision.value == self.slot and not unit.done:
            if self._fits(game, unit) and self._teams(game, unit.team):
                decision.add(self, self.tags[0])

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        guess.damage = (7 - (self.roll or 1)) / 6.0  # its chance of working

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        unit.done = True
        game.then(self, HAPPEN, unit, unit.team)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if step.name == HAPPEN:
            self._happen(game, unit, step.value)
        elif step.name == "table":
            self.effects[step.value].on_table(game, self, step.data, unit)
        elif step.name == "pick":
            self._pick(game, unit, step.data)
        elif not unit.gone:
            self.effects[step.value].on_unit(game, self, unit)

    def _happen(self, game: Game, subject: Unit, team: int) -> None:
        if self.is_of_a_unit and not self._fits(game, subject):
            return
        teams, roll = self._teams(game, team), self.roll
        if not teams:
            return
        if roll is not None and game.dice.d6(team if team >= 0 else NEUTRAL) < roll:
            game.log(
                self, subject, "{name} does not happen, needing {a}+", roll, name=spelt(self.name)
            )
            return
        if self.is_of_a_unit and not self._is_picked(game, subject):
            return
        if self.once:
            game.remember(self.id, game.recall(self.id, []) + teams)
        game.note(
            self,
            subject,
            "sets off {name}" if subject.id >= 0 else "Event: {name}",
            name=spelt(self.name),
        )
        for is_last in (False, True):
            for index, effect in enumerate(self.effects):
                if not effect.is_on_units and effect.is_last == is_last:
                    game.then(self, "table", subject, index, teams)
            if not is_last:
                game.then(self, "pick", subject, 0, teams)

    def _pick(self, game: Game, subject: Unit, teams: list[int]) -> None:
        if not (self.picks_units or self.is_of_a_unit):
            for team in teams:
                self._pay(game, team)
            return
        units = [subject]
        if not self.is_of_a_unit:
            units = [unit for unit in self._affected(game, teams) if self._is_picked(game, unit)]
        for unit in units:
            self._pay(game, unit.team)
            for index, effect in enumerate(self.effects):
                if effect.is_on_units:
                    game.then(self, "unit", unit, index)

    def _is_picked(self, game: Game, unit: Unit) -> bool:
        each_on = self.each_on
        if each_on is not None and game.dice.d6(unit.team) < each_on:
            return False
        if self.leadership is None:
            return True
        passes = unit.is_vehicle or take_test(game, self, leadership_test(unit, "Leadership"))
        return passes == (self.leadership == "passed")

    def _affected(self, game: Game, teams: list[int]) -> list[Unit]:
        """Those on the table; or before the battle, those that wait to deploy."""
        owners = [game.first, 1 - game.first]
        if self.whose != BOTH:
            owners = [team if self.whose == "own" else 1 - team for team in teams]
        units = [
            unit
            for team in owners
            for unit in game.units
            if unit.team == team
            and (locate(game, unit).on_table or (game.phase == "set-up" and not unit.gone))
            and self._fits(game, unit)
        ]
        number = self.at_random
        if number is None:
            return units
        return [
            units.pop(game.dice.roll(NEUTRAL, len(units)) - 1)
            for _ in range(min(number, len(units)))
        ]

    def _pay(self, game: Game, team: int) -> None:
        points = self.points
        if points:
            game.add_count(self.counters[team], points)
            total = game.count(self.counters[team])
            game.log(
                self,
                NOBODY,
                "{name} scores {a}, now on {b}",
                points,
                total,
                name=side_of(game, team),
            )

    def stakes(self, worth: float) -> list[Stake]:
        points = self.points
        if self.timing.when == UNIT_DESTROYED:
            return [Stake(Count("own-unit-lost", self.units), worth * points)] if points else []
        is_wanted = self.timing.when == INSTEAD_OF_SHOOTING or any(
            e.is_wanted for e in self.effects
        )
        gain = worth * (points if points is not None else int(is_wanted))
        if self.where is None or gain <= 0.0:
            return []
        return [Stake(Count("own-unit", self.units, self.where), gain)]
