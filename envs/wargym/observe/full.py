"""The full observation, and the state that matches it."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS, Decision
from wargym.core.declarations import Counter
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import Table
from wargym.core.units import DEPARTED, DESTROYED, NO_SEAT, NOBODY, Unit
from wargym.observe.full_layout import FullLayout
from wargym.observe.observer import as_array
from wargym.observe.option_rows import OptionRows
from wargym.observe.rows import Rows, chance_of
from wargym.observe.unit_rows import UnitRows
from wargym.observe.vocabulary import id_of
from wargym.observe.zone_rows import ZoneRows
from wargym.rules.missions.endings import FIXED_LENGTH, SHORTEST, TURNS, turns_left
from wargym.rules.missions.ledger import Ledger, ledger_of
from wargym.rules.missions.vocabulary.board import NO_TEAM
from wargym.rules.missions.vocabulary.filters import cost_of
from wargym.rules.missions.vocabulary.part import points_of
from wargym.rules.night import is_night

LENGTH_SETTINGS: Final = [FIXED_LENGTH.name, TURNS.name, SHORTEST.name]
LEAST_SKIPPED: Final = 1500  # zeros: NumPy copies fewer sooner than it starts another copy


def counter_stem(rules: Ruleset, counter: Counter) -> tuple[str, int]:
    """Its name without any side in front, and that side's team."""
    for seat in rules.seats:
        if counter.name.startswith(seat.side + "_"):
            return counter.name[len(seat.side) + 1 :], seat.team
    return counter.name, NO_TEAM


@final
class CounterSlot:
    """One of a game's tallies."""

    def __init__(self, rules: Ruleset, counter: Counter, seat: int) -> None:
        stem, team = counter_stem(rules, counter)
        self.counter = counter
        self.name = id_of(stem)
        self.seat = seat
        self.team = team if seat == NO_SEAT else rules.seats[seat].team


def _counter_slots(rules: Ruleset) -> list[CounterSlot]:
    slots: list[CounterSlot] = []
    for counter in rules.counters:
        if not counter.each:
            slots.append(CounterSlot(rules, counter, NO_SEAT))
        for index, seat in enumerate(rules.seats):
            if seat.side == counter.each:
                slots.append(CounterSlot(rules, counter, index))
    return slots


@final
class FullObserver:
    """It writes into a buffer of its own, `array`, which is good until the next call."""

    def __init__(self, rules: Ruleset, layout: FullLayout) -> None:
        numbers = vec[float]([0.0] * layout.size)
        units = UnitRows(numbers, layout)
        zones = ZoneRows(numbers, layout, units)
        options = OptionRows(numbers, layout, units, zones)
        ledger: Ledger = ledger_of(rules)
        self.rules = rules
        self.array: Any = as_array(numbers)
        self.context = Rows(numbers, layout, "context")
        self.counters = Rows(numbers, layout, "counters")
        self.terrain = Rows(numbers, layout, "terrain")
        self.units = units
        self.zones = zones
        self.options = options
        self.rewritten = [
            *[self.context, self.counters, units.units, units.models, units.marks, units.combats],
            *[units.gear.profiles, units.gear.weapons, zones.rows, options.rows],
        ]
        self.in_order = sorted([*self.rewritten, self.terrain], key=lambda rows: rows.start)
        self.table: Table | None = None  # the one that `terrain` holds
        self.slots = _counter_slots(rules)
        self.ledger = ledger
        self.is_mission = len(ledger.prizes) > 0
        self.has_length = len([name for name in LENGTH_SETTINGS if name in rules.settings]) > 0

    def write(self, game: Game, seat: int, option_features: bool) -> None:
        decision = game.decision
        if decision is None or decision.seat_index != seat:
            self._write(game, seat, NOBODY, None, False)
        else:
            self._write(game, seat, game.unit(decision.unit_id), decision, option_features)

    def copy_into(self, zeros: Any, row: int) -> None:
        """Put the last observation written in a row of an array of zeros."""
        target, array = zeros[row], self.array
        start: i64 = 0
        end: i64 = 0
        for rows in self.in_order:
            if rows.start > end + LEAST_SKIPPED:
                target[start:end] = array[start:end]
                start = rows.start
            end = rows.start + rows.count * rows.width
        target[start:end] = array[start:end]

    def write_waiting(self, game: Game, seat: int, unit: Unit) -> None:
        """`write`, from where a unit stands that has nothing to decide."""
        self._write(game, seat, unit, None, False)

    def write_state(self, game: Game) -> None:
        """As team 0 would see it with no secrets, and with any seat's decision."""
        decision = game.decision
        acting = NOBODY if decision is None else game.unit(decision.unit_id)
        self._write(game, NO_SEAT, acting, decision, False)

    def _write(
        self, game: Game, seat: int, acting: Unit, decision: Decision | None, estimates: bool
    ) -> None:
        team = 0 if seat == NO_SEAT else game.rules.seats[seat].team
        scenario = game.rules.scenario
        living: list[Unit] = []
        gone: list[Unit] = []
        for unit in game.units:
            is_open = seat == NO_SEAT or unit.on_table or unit.team == team
            if is_open or not scenario.hides(game, unit, team):
                if unit.gone:
                    gone.append(unit)
                else:
                    living.append(unit)
        for rows in self.rewritten:
            rows.count = 0
        self.units.write(game, living, seat, team, acting, self.is_mission)
        self.zones.write(game, team, acting)
        self._context(game, seat, team)
        self._losses(game, gone, team)
        self._decision(acting, decision)
        self._counters(game, seat, team)
        if decision is not None:
            self.options.write(game, decision, estimates)
        if game.table is not self.table:
            self._terrain(game.table)
        for rows in self.rewritten:
            rows.finish()

    def _context(self, game: Game, seat: int, team: int) -> None:
        """In the order of `columns.CONTEXT`, which the next two continue."""
        rows = self.context
        rows.add()
        rows.put(float(seat))
        rows.put(float(team))
        rows.put(0.0 if seat == NO_SEAT else id_of(game.rules.seats[seat].side))
        rows.tenths(game.turn)
        rows.put(id_of(game.phase))
        rows.flag(game.active == team)
        rows.flag(game.first == team)
        rows.flag(game.over)
        rows.flag(is_night(game))
        rows.inches(game.table.width)
        rows.inches(game.table.depth)
        if self.has_length:
            least, mean, most = turns_left(game)
            rows.tenths(least)
            rows.put(mean * 0.1)
            rows.tenths(most)
        else:
            rows.zeros(3)
        lead = 0.0
        for name, worth in self.ledger.worths.items():
            lead += worth * float(points_of(game, name, team) - points_of(game, name, 1 - team))
        rows.real(lead * 0.1)

    def _losses(self, game: Game, gone: list[Unit], team: int) -> None:
        rows = self.context
        rows.tenths(_count(gone, team, DESTROYED))
        rows.tenths(_count(gone, 1 - team, DESTROYED))
        rows.tenths(_count(gone, team, DEPARTED))
        rows.tenths(_count(gone, 1 - team, DEPARTED))
        own = enemy = 0
        if self.is_mission:
            for unit in gone:
                if unit.status == DESTROYED and unit.team == team:
                    own += cost_of(game, unit)
                elif unit.status == DESTROYED:
                    enemy += cost_of(game, unit)
        rows.put(float(own) * 0.01)
        rows.put(float(enemy) * 0.01)

    def _decision(self, acting: Unit, decision: Decision | None) -> None:
        rows = self.context
        rows.put(self.units.row_of(acting.id))
        if decision is None:
            rows.zeros(5)
            return
        rows.put(1.0)
        rows.put(float(decision.seat_index))
        rows.put(id_of(decision.kind))
        rows.whole(decision.value)
        rows.put(float(len(decision.options)) / MAX_OPTIONS)

    def _counters(self, game: Game, seat: int, team: int) -> None:
        rows = self.counters
        for slot in self.slots:
            counter = slot.counter
            if counter.seen_by and seat >= 0 and counter.seen_by != game.rules.seats[seat].side:
                continue
            value = game.count(counter, max(0, slot.seat))
            rows.add()
            rows.put(slot.name)
            rows.flag(slot.team == team)
            rows.flag(slot.team == 1 - team)
            rows.flag(seat >= 0 and slot.seat == seat)
            rows.put(float(slot.seat))
            rows.whole(value)
            rows.real(float(value) / counter.scale)

    def _terrain(self, table: Table) -> None:
        """A piece's row is its id plus 1, so one that has been cleared keeps its row."""
        rows = self.terrain
        self.table = None
        rows.count = 0
        for piece in table.pieces:
            ground = piece.ground
            rows.add()
            rows.put(id_of(ground.name))
            rows.shape(piece.shape)
            rows.inches(ground.height)
            rows.put(chance_of(ground.cover))
            rows.put(float(ground.floors))
            rows.flag(ground.area)
            rows.flag(ground.opaque)
            rows.flag(ground.impassable)
            rows.flag(ground.difficult)
            rows.flag(ground.dangerous)
            rows.flag(ground.target)
            rows.flag(ground.hill)
        rows.finish()
        self.table = table


def _count(units: list[Unit], team: int, status: int) -> int:
    count = 0
    for unit in units:
        if unit.team == team and unit.status == status:
            count += 1
    return count
