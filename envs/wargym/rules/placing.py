"""Putting a unit on the table without moving it there: deploying, entering, being turned out."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from wargym.core.actions import Move
from wargym.core.game import Game
from wargym.core.geometry import FAR, HONEYCOMB_FLAT, TINY, Shape, length, rectangle
from wargym.core.spatial.routing import BERTH, Router
from wargym.core.terrain import NEAREST_EDGE, Table, outward
from wargym.core.units import CARRIED, ON_TABLE, Unit
from wargym.rules.movement.formation import SPREAD_GAP, TIGHT_GAP
from wargym.rules.movement.space import COHERENCY, survey, widest_radius

SEARCH_PITCH: Final = 0.55


@final
@mypyc_attr(acyclic=True)
class Ban:
    """Ground that is closed: a shape, and a gap round it."""

    def __init__(self, shape: Shape, gap: float) -> None:
        self.shape = shape
        self.gap = gap


NO_BAN: Final = Ban(rectangle(0.0, 0.0, 0.0, 0.0), -FAR)


@final
@mypyc_attr(acyclic=True)
class Region:
    """Where whole bases may be put: inside `shape`, and more than a gap from each banned one."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.banned: list[Ban] = []
        self.last_ban = NO_BAN  # the last to close a point, which often closes the next

    def avoiding(self, shape: Shape, gap: float) -> Region:
        self.banned.append(Ban(shape, gap))
        return self

    def admits(self, x: float, y: float, radius: float) -> bool:
        return self.shape.contains(x, y, TINY - radius) and not self.bans(x, y, radius)

    def bans(self, x: float, y: float, radius: float) -> bool:
        last = self.last_ban
        if last.shape.is_within(x, y, last.gap + radius):
            return True
        for ban in self.banned:
            if ban.shape.is_within(x, y, ban.gap + radius):
                self.last_ban = ban
                return True
        return False


def whole_table(table: Table) -> Region:
    return Region(rectangle(0.0, 0.0, table.width, table.depth))


def strip(table: Table, edge: int, depth: float) -> Region:
    """The ground within `depth` of an edge."""
    return stretch(table, edge, 0.0, table.edge_length(edge), depth)


def stretch(table: Table, edge: int, start: float, end: float, depth: float) -> Region:
    """The part of a `strip` that lies between `start` and `end` along its edge."""
    x, y = table.from_edge(edge, start, 0.0)
    far_x, far_y = table.from_edge(edge, end, depth)
    return Region(rectangle(min(x, far_x), min(y, far_y), max(x, far_x), max(y, far_y)))


def survey_table(game: Game, unit: Unit, clearance: float = 1.0) -> Router:
    """Everything on the ground that is in a unit's way."""
    move = Move(unit, "place", 0.0)
    move.clearance = clearance
    return survey(game, move, 0.0, 0.0, FAR, 0.0)


def free_spot(
    router: Router, region: Region, x: float, y: float, within: float
) -> tuple[bool, float, float]:
    """The nearest place for one base, searching up to `within` from a point."""
    if region.bans(x, y, router.radius - within - TINY):
        return False, x, y
    step = max(SEARCH_PITCH, within / 12.0)
    cells = HONEYCOMB_FLAT
    for at in range(i64(0), i64(len(cells)), 2):
        dx, dy = cells[at], cells[at + 1]
        if (dx * dx + dy * dy) * step * step > within * within:
            break
        to_x = x + dx * step
        to_y = y + dy * step
        if region.admits(to_x, to_y, router.radius) and router.is_free(to_x, to_y):
            return True, to_x, to_y
    return False, x, y


def any_spot(router: Router, region: Region, x: float, y: float) -> tuple[bool, float, float]:
    """The nearest place for one base, however far that is. It is slow: a last resort."""
    table = router.table
    least = FAR
    best_x = best_y = 0.0
    for column in range(int(table.width * 2.0) + 1):
        for row in range(int(table.depth * 2.0) + 1):
            to_x = column / 2.0
            to_y = row / 2.0
            distance = length(to_x - x, to_y - y)
            if distance < least and region.admits(to_x, to_y, router.radius):
                if router.is_free(to_x, to_y):
                    least, best_x, best_y = distance, to_x, to_y
    return least < FAR, best_x, best_y


def pack(
    router: Router, region: Region, unit: Unit, x: float, y: float, spread: bool
) -> list[tuple[float, float]]:
    """A place for each model, in coherency round a point; empty if they do not all fit."""
    radius = widest_radius(unit)
    router.radius = radius
    step = 2.0 * radius + (SPREAD_GAP if spread else TIGHT_GAP)
    link = FAR
    for model in unit.models:
        link = min(link, COHERENCY + 2.0 * model.radius)
    step = max(2.0 * radius + BERTH, min(step, link - BERTH))
    places: list[tuple[float, float]] = []
    link = max(link, step + TINY)
    # Beyond this, a cell is outside the region, or else too far from every place to be linked.
    furthest = length(region.shape.x - x, region.shape.y - y) + region.shape.bound
    cells = HONEYCOMB_FLAT
    for at in range(i64(0), i64(len(cells)), 2):
        dx, dy = cells[at] * step, cells[at + 1] * step
        if dx * dx + dy * dy > furthest * furthest:
            break
        to_x = x + dx
        to_y = y + dy
        if not (region.admits(to_x, to_y, radius) and router.is_free(to_x, to_y)):
            continue
        if not places or _is_linked(places, to_x, to_y, link):
            furthest = length(dx, dy) + link + TINY
            places.append((to_x, to_y))
            if len(places) == len(unit.models):
                return places
    return pack(router, region, unit, x, y, False) if spread else []


def _is_linked(places: list[tuple[float, float]], x: float, y: float, link: float) -> bool:
    for other_x, other_y in places:
        if length(other_x - x, other_y - y) <= link:
            return True
    return False


def set_down(game: Game, unit: Unit, places: list[tuple[float, float]], z: float = 0.0) -> None:
    for index, model in enumerate(unit.models):
        x, y = places[index]
        model.put(x, y, z)
        if model.profile.is_vehicle:
            own = game.table.nearest_edge(x, y) if unit.edge == NEAREST_EDGE else unit.edge
            out_x, out_y = outward(own)
            model.face(-out_x, -out_y)
    unit.inside = -1
    game.set_status(unit, ON_TABLE)
    if unit.lead.profile.seats > 0:
        carry_along(game, unit)


def passengers_of(game: Game, transport: Unit) -> list[Unit]:
    return [unit for unit in game.units if unit.carrier == transport.id and not unit.gone]


def carry_along(game: Game, transport: Unit) -> None:
    """Keep passengers at the middle of their transport, which is on the table."""
    for unit in passengers_of(game, transport):
        for model in unit.models:
            model.put(transport.lead.x, transport.lead.y)
        if unit.status != CARRIED:
            game.set_status(unit, CARRIED)


def place_near(
    game: Game, unit: Unit, region: Region, x: float, y: float, spread: bool = False
) -> bool:
    """Put a unit down as near to a point as the region allows. False if it has no room."""
    router = survey_table(game, unit)
    found, to_x, to_y = free_spot(router, region, x, y, 6.0)
    if not found:
        found, to_x, to_y = any_spot(router, region, x, y)
    places = pack(router, region, unit, to_x, to_y, spread) if found else []
    if places:
        set_down(game, unit, places)
    return len(places) > 0
