"""The full observation's units, models, marks and combats."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.game import Game
from wargym.core.units import CARRIED, IN_RESERVE, INERT, NO_MARKS, NO_MODEL, Unit
from wargym.observe.full_layout import STAT_COUNT, FullLayout
from wargym.observe.profile_rows import ProfileRows
from wargym.observe.rows import Rows
from wargym.observe.vocabulary import id_of
from wargym.rules.missions.ledger import Ledger, ledger_of, worth_by
from wargym.rules.missions.vocabulary.board import markers_of
from wargym.rules.missions.vocabulary.filters import is_scoring
from wargym.rules.units.characters import host_of
from wargym.rules.vehicles.condition import IMMOBILISED, SHAKEN, STUNNED


def terrain_row(target: int) -> float:
    """Of a target number. See `piece_target`."""
    return float(-1 - target) if target < -1 else 0.0


def _is_placed(unit: Unit) -> bool:
    return unit.status != IN_RESERVE and len(unit.models) > 0


@final
class UnitRows:
    def __init__(self, numbers: vec[float], layout: FullLayout) -> None:
        self.units = Rows(numbers, layout, "units")
        self.models = Rows(numbers, layout, "models")
        self.marks = Rows(numbers, layout, "marks")
        self.combats = Rows(numbers, layout, "combats")
        self.gear = ProfileRows(numbers, layout)
        self.row_by_id = vec[float]()
        self.aboard = vec[float]()  # models, by their transport's id

    def row_of(self, id: int) -> float:
        """0 for a unit that is gone or not known."""
        return self.row_by_id[id] if 0 <= id < len(self.row_by_id) else 0.0

    def write(
        self, game: Game, known: list[Unit], seat: int, team: int, acting: Unit, has_worth: bool
    ) -> None:
        """`known` are the units that get rows."""
        self.gear.start()
        self._number(game, known)
        from_x, from_y = game.table.width / 2.0, game.table.depth / 2.0
        if _is_placed(acting):
            from_x, from_y = acting.centre()
        rows = self.units
        ledger: Ledger = ledger_of(game.rules)
        markers = markers_of(game)
        for unit in known:
            row = rows.add()
            rows.put(float(unit.id))
            rows.flag(unit.team == team)
            rows.flag(unit.team == 1 - team)
            rows.flag(seat >= 0 and unit.seat == seat)
            rows.put(float(unit.seat))
            rows.flag(unit.id == acting.id)
            self._whereabouts(unit, from_x, from_y)
            self._strength(unit)
            rows.real(worth_by(game, ledger, markers, unit, team) * 0.1 if has_worth else 0.0)
            host = -1 if unit.marks is NO_MARKS else host_of(game, unit).id
            rows.put(self.row_of(unit.carrier))
            rows.put(self.row_of(host))
            rows.put(self.aboard[unit.id] * 0.1)
            self._condition(unit)
            profile = self.gear.shown(unit.lead.profile)
            rows.put(profile.row)
            rows.copy(profile.numbers, 0, STAT_COUNT)
            self._unit_marks(unit, row)
            if host < 0 or unit.status != CARRIED:  # else its model is among its host's
                self._models(unit, row)

    def _number(self, game: Game, known: list[Unit]) -> None:
        if len(self.row_by_id) < len(game.units):
            self.row_by_id = vec[float]([0.0] * (2 * len(game.units)))
            self.aboard = vec[float]([0.0] * (2 * len(game.units)))
        row_by_id = self.row_by_id
        aboard = self.aboard
        for at in range(i64(len(row_by_id))):
            row_by_id[at] = 0.0
            aboard[at] = 0.0
        row = 0.0
        for unit in known:
            row += 1.0
            row_by_id[unit.id] = row
            if unit.carrier >= 0:
                aboard[unit.carrier] = aboard[unit.carrier] + float(len(unit.models))

    def _whereabouts(self, unit: Unit, from_x: float, from_y: float) -> None:
        rows = self.units
        rows.flag(unit.on_table)
        rows.flag(unit.status == IN_RESERVE)
        rows.flag(unit.status == CARRIED)
        rows.flag(unit.status == INERT)
        if not _is_placed(unit):
            rows.zeros(7)
            return
        x, y = unit.centre()
        rows.inches(x)
        rows.inches(y)
        rows.inches(unit.lead.z)
        rows.inches(x - from_x)
        rows.inches(y - from_y)
        rows.put(unit.lead.cos)
        rows.put(unit.lead.sin)

    def _strength(self, unit: Unit) -> None:
        rows = self.units
        points = 0
        for model in unit.models:
            points += model.profile.points
        rows.tenths(len(unit.models))
        rows.tenths(unit.wounds)
        rows.tenths(unit.size)
        rows.tenths(unit.phase_size)
        rows.put(float(points) * 0.01)
        rows.flag(is_scoring(unit))

    def _condition(self, unit: Unit) -> None:
        rows = self.units
        rows.put(float(unit.inside + 1))
        rows.put(float(unit.edge))
        rows.flag(unit.locked)
        rows.flag(unit.was_locked)
        rows.flag(unit.falling_back)
        rows.whole(unit.grounded)
        rows.flag(unit.done)
        rows.flag(unit.moved)
        rows.flag(unit.ran)
        rows.flag(unit.charged)
        rows.flag(unit.may_charge)
        rows.inches(unit.travelled)
        rows.put(self.row_of(unit.shot_at))
        rows.put(terrain_row(unit.shot_at))
        rows.tenths(unit.losses)
        marks = unit.lead.marks
        if marks is NO_MARKS:
            rows.zeros(3)
        else:
            rows.flag(SHAKEN.name in marks)
            rows.flag(STUNNED.name in marks)
            rows.flag(IMMOBILISED.name in marks)

    def _unit_marks(self, unit: Unit, row: float) -> None:
        if unit.marks is not NO_MARKS:
            self._marks(unit.marks, row, 0.0)
        shared = unit.lead.profile.traits
        if unit.traits is not shared and not unit.traits <= shared:
            self._marks(dict.fromkeys(unit.traits - shared, 1), row, 0.0)
        for id in unit.foes if len(unit.foes) < 2 else sorted(unit.foes):
            if id > unit.id:
                self.combats.add()
                self.combats.put(row)
                self.combats.put(self.row_of(id))

    def _models(self, unit: Unit, unit_row: float) -> None:
        rows = self.models
        is_placed = _is_placed(unit)
        last = NO_MODEL.profile
        profile_row = 0.0
        for model in unit.models:
            if model.profile is not last:
                last = model.profile
                profile_row = self.gear.shown(last).row
            row = rows.add()
            rows.put(unit_row)
            rows.put(profile_row)
            if is_placed:
                rows.inches(model.x)
                rows.inches(model.y)
                rows.inches(model.z)
                rows.put(model.cos)
                rows.put(model.sin)
            else:
                rows.zeros(5)
            rows.tenths(model.wounds)
            if model.marks is not NO_MARKS:
                self._marks(model.marks, unit_row, row)

    def _marks(self, marks: dict[str, int], unit_row: float, model_row: float) -> None:
        """By name, so that the order in which they were set does not show."""
        if len(marks) == 1:
            for name, value in marks.items():
                self._mark(name, value, unit_row, model_row)
        else:
            for name in sorted(marks):
                self._mark(name, marks[name], unit_row, model_row)

    def _mark(self, name: str, value: int, unit_row: float, model_row: float) -> None:
        rows = self.marks
        rows.add()
        rows.put(unit_row)
        rows.put(model_row)
        rows.put(id_of(name))
        rows.whole(value)
