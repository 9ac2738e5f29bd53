"""The full observation's options, each with the rows that it concerns."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import Decision, Option
from wargym.core.game import Game
from wargym.core.profiles import Weapon
from wargym.core.units import NOBODY, Unit
from wargym.core.view import EVERY_FEATURE
from wargym.observe.features import Situation
from wargym.observe.full_layout import FullLayout
from wargym.observe.layout import DX, ROW, SIZE, TAG_NUMBER, TARGET_SLOT, TRAVEL
from wargym.observe.observer import size_of
from wargym.observe.rows import Rows
from wargym.observe.unit_rows import UnitRows, terrain_row
from wargym.observe.vocabulary import id_of
from wargym.observe.zone_rows import ZoneRows


def _first(data: object) -> object:
    if isinstance(data, list) and len(data) > 0:
        first: object = data[0]
        return first
    return data


def unit_of(game: Game, option: Option) -> Unit:
    """Its target; or the unit that its subject names, if its value or data is that unit's id."""
    if option.target != -1:
        return game.unit(option.target)
    if option.subject:
        first = _first(option.data)
        id = first if isinstance(first, int) else option.value
        if 0 <= id < len(game.units) and game.units[id].name in option.subject:
            return game.units[id]
    return NOBODY


@final
class OptionRows:
    def __init__(
        self, numbers: vec[float], layout: FullLayout, units: UnitRows, zones: ZoneRows
    ) -> None:
        self.rows = Rows(numbers, layout, "options")
        self.units = units
        self.zones = zones
        self.features = vec[float]([0.0] * SIZE)

    def write(self, game: Game, decision: Decision, estimates: bool) -> None:
        rows = self.rows
        features = self.features
        for index in range(size_of(decision)):
            features[index] = 0.0
        team = game.rules.seats[decision.seat_index].team
        around = Situation(game, game.unit(decision.unit_id), team, EVERY_FEATURE)
        around.fill(decision, features, 0, estimates)
        at: i64 = 0
        for option in decision.options:
            self._describe(game, option)
            # As `KEPT_FEATURES`.
            rows.copy(features, at, TAG_NUMBER)
            rows.copy(features, at + DX, TARGET_SLOT - DX)
            rows.copy(features, at + TRAVEL, ROW - TRAVEL)
            at += ROW

    def _describe(self, game: Game, option: Option) -> None:
        """In the order of `columns.OPTION`."""
        rows = self.rows
        unit = unit_of(game, option)
        weapon = _first(option.data)
        words = option.detail or ("" if unit.name == option.subject else option.subject)
        rows.add()
        rows.put(id_of(option.sort.name))
        rows.put(self.units.row_of(unit.id))
        rows.put(terrain_row(option.target))
        rows.put(self.zones.row_at(option.x, option.y) if option.has_place else 0.0)
        rows.put(self.units.gear.weapon_row(weapon) if isinstance(weapon, Weapon) else 0.0)
        rows.put(id_of(words) if words else 0.0)
        rows.whole(option.value)
        rows.flag(option.has_place)
        rows.inches(option.x)
        rows.inches(option.y)
        rows.inches(option.z)
        rows.inches(option.aim_x)
        rows.inches(option.aim_y)
        rows.inches(option.reach)
        rows.flag(option.spread)
