"""The full observation's zones: a mission's goals and markers, other zones, and armies' homes."""

from typing import Final, final

from librt.vecs import vec

from wargym.core.game import Game
from wargym.core.geometry import Shape
from wargym.core.units import Unit
from wargym.observe.full_layout import FullLayout
from wargym.observe.rows import Rows
from wargym.observe.unit_rows import UnitRows
from wargym.observe.vocabulary import id_of
from wargym.rules.missions.goals import Goal, holder_of_goal, kept_goals
from wargym.rules.missions.vocabulary.board import (
    IN_PLAY,
    NO_TEAM,
    Marker,
    homes_of,
    markers_of,
    zones_of,
)

GOAL_COLUMNS: Final = 9
MARKER_COLUMNS: Final = 9


def _sign(owner: int, team: int) -> float:
    return 0.0 if owner == NO_TEAM else 1.0 if owner == team else -1.0


@final
class Footprint:
    """The ground within reach of one row's zone."""

    def __init__(self, row: float, shape: Shape, hole: Shape | None, reach: float) -> None:
        self.row = row
        self.shape = shape
        self.hole = hole
        self.reach = reach


@final
class ZoneRows:
    def __init__(self, numbers: vec[float], layout: FullLayout, units: UnitRows) -> None:
        self.rows = Rows(numbers, layout, "zones")
        self.units = units
        self.footprints: list[Footprint] = []

    def row_at(self, x: float, y: float) -> float:
        """The first that has a point in reach, or 0."""
        for area in self.footprints:
            if area.shape.is_within(x, y, area.reach):
                hole = area.hole
                if hole is None or not hole.contains(x, y):
                    return area.row
        return 0.0

    def write(self, game: Game, team: int, acting: Unit) -> None:
        rows = self.rows
        self.footprints = []
        markers = markers_of(game)
        with_goals: list[int] = []
        for goal in kept_goals(game, team):
            if goal.marker >= 0:
                with_goals.append(goal.marker)
                marker = markers[goal.marker]
                self._begin(goal.sort, marker.group, goal.shape, None, goal.reach, True)
                rows.put(_sign(marker.owner, team))
                self._goal(game, goal, team, acting)
                self._marker(marker, team)
            else:
                name = goal.name if goal.count.thing else "captive"
                self._begin(goal.sort, name, goal.shape, goal.plot.hole, goal.reach, True)
                rows.put(0.0)
                self._goal(game, goal, team, acting)
                rows.zeros(MARKER_COLUMNS)
        for index, marker in enumerate(markers):
            if index not in with_goals:
                is_there = marker.fate == IN_PLAY
                self._begin("marker", marker.group, marker.shape, None, marker.reach, is_there)
                rows.put(_sign(marker.owner, team))
                rows.zeros(GOAL_COLUMNS)
                self._marker(marker, team)
        self._plain_zones(game, team, markers)

    def _plain_zones(self, game: Game, team: int, markers: list[Marker]) -> None:
        rows = self.rows
        plots = zones_of(game)
        drawn = [marker.name for marker in markers]  # the table has a zone for each, too
        for zone in game.table.zones:
            if not (zone.is_objective and zone.name in drawn):
                hole = plots[zone.name].hole if zone.name in plots else None
                sort = "objective" if zone.is_objective else "zone"
                self._begin(sort, zone.name, zone.shape, hole, 0.0, True)
                rows.zeros(1 + GOAL_COLUMNS + MARKER_COLUMNS)
        for owner, home in enumerate(homes_of(game)):
            for plot in home.plots:
                self._begin("home", "", plot.shape, plot.hole, 0.0, True)
                rows.put(_sign(owner, team))
                rows.zeros(GOAL_COLUMNS + MARKER_COLUMNS)

    def _begin(
        self, sort: str, name: str, shape: Shape, hole: Shape | None, reach: float, is_there: bool
    ) -> None:
        """A row, up to `reach`."""
        rows = self.rows
        row = rows.add()
        rows.put(id_of(sort))
        rows.put(id_of(name))
        rows.shape(shape)
        if hole is None:
            rows.zeros(3)
        else:
            rows.inches(hole.x)
            rows.inches(hole.y)
            rows.inches(hole.bound)
        rows.inches(reach)
        if is_there:
            self.footprints.append(Footprint(row, shape, hole, reach))

    def _goal(self, game: Game, goal: Goal, team: int, acting: Unit) -> None:
        rows = self.rows
        rows.real(goal.pays * 0.1)
        rows.real(goal.denies * 0.1)
        rows.flag(goal.every_turn)
        rows.put(_sign(holder_of_goal(game, goal), team))
        rows.put(id_of(goal.count.thing))
        rows.flag("scoring" in goal.units.states)
        rows.flag(goal.wholly)
        rows.flag(not acting.gone and goal.suits(game, acting))
        rows.put(self.units.row_of(goal.only))

    def _marker(self, marker: Marker, team: int) -> None:
        rows = self.rows
        rows.real(marker.worth * 0.1)
        rows.flag(marker.is_hidden)
        rows.put(_sign(marker.claimed_by, team))
        rows.flag(marker.is_kept)
        rows.flag(marker.is_exclusive)
        rows.put(self.units.row_of(marker.carrier))
        rows.put(self.units.row_of(marker.body))
        rows.inches(marker.keep_clear)
        rows.put(float(marker.fate))
