"""Getting into and out of a transport."""

from typing import Final

from wargym.core.actions import Move
from wargym.core.game import Game
from wargym.core.geometry import FAR, HONEYCOMB, Shape, length, turned
from wargym.core.routes import BERTH, Router
from wargym.core.rule import Rule
from wargym.core.units import Model, Unit
from wargym.rules.casualties import destroy
from wargym.rules.placing import carry_along, passengers_of, set_down
from wargym.rules.space import COHERENCY, in_order, survey, widest_radius
from wargym.rules.travel import log_position

DOOR_RANGE: Final = 2.0
DOOR_WIDTH: Final = 2.0
CELLS_TRIED: Final = 170


def carrier_of(game: Game, unit: Unit) -> Unit:
    """The transport that a unit is aboard, or NOBODY."""
    return game.unit(unit.carrier)


def seats_needed(unit: Unit) -> int:
    return sum([2 if model.has("bulky") else 1 for model in unit.models])


def is_on_foot(model: Model) -> bool:
    profile = model.profile
    if profile.is_vehicle or profile.is_monstrous:
        return False
    return not any([profile.has(trait) for trait in ["jump", "bike", "jetbike", "beast"]])


def can_carry(game: Game, transport: Unit, unit: Unit) -> bool:
    """Whether a transport has room for a unit, wherever the two are."""
    seats = transport.lead.profile.seats
    if seats == 0 or transport.team != unit.team or unit.carrier >= 0 or unit.gone:
        return False
    if seats_needed(unit) > seats or not all([is_on_foot(model) for model in unit.models]):
        return False
    return not passengers_of(game, transport)


def embark(game: Game, unit: Unit, transport: Unit) -> None:
    """Put a unit aboard. If both are in reserve, they arrive together."""
    unit.carrier = transport.id
    if transport.on_table:
        carry_along(game, transport)
    if seats_needed(unit) > len(unit.models):
        game.note_id("core.codex.bulky")
    game.note(game.rule("core.vehicle.transport"), unit, "boards {name}", name=transport.name)


def doors_of(transport: Unit) -> list[Shape]:
    """The rear door and any at the sides; or the whole hull, if it is open-topped."""
    hull = transport.lead.outline()
    if transport.has("open-topped"):
        return [hull]
    half = DOOR_WIDTH / 2.0
    x, y = hull.world(-hull.half_width, 0.0)
    doors = [Shape(x, y, 0.0, half, hull.cos, hull.sin)]
    for side in [-1.0, 1.0] if transport.has("side-doors") else []:
        x, y = hull.world(0.0, side * hull.half_depth)
        doors.append(Shape(x, y, half, 0.0, hull.cos, hull.sin))
    return doors


def door_distance(doors: list[Shape], x: float, y: float) -> float:
    least = FAR
    for door in doors:
        least = min(least, door.distance(x, y))
    return least


def doorsteps(hull: Shape, count: int, out: float) -> list[tuple[float, float]]:
    """Points `out` from the hull: behind it, then to its sides, then ahead."""
    along = hull.half_width + out
    across = hull.half_depth + out
    spots = [(-along, 0.0), (0.0, -across), (0.0, across), (along, 0.0)]
    return [hull.world(x, y) for x, y in spots[:count]]


def places_by(
    router: Router, unit: Unit, doors: list[Shape], x: float, y: float
) -> list[tuple[float, float]]:
    """A place for each model within 2 of a door, in coherency round a point; or else none."""
    models = unit.models
    order = in_order([-model.radius for model in models])
    step = 2.0 * models[order[-1]].radius + BERTH
    cells: list[tuple[float, float]] = []
    for cell in range(CELLS_TRIED):
        dx, dy = HONEYCOMB[cell]
        along, across = turned(dy * step, dx * step, doors[0].cos, doors[0].sin)
        if door_distance(doors, x + along, y + across) <= DOOR_RANGE + models[order[0]].radius:
            cells.append((x + along, y + across))
    places = [(0.0, 0.0)] * len(models)
    for rank, index in enumerate(order):
        radius = router.radius = models[index].radius
        found = False
        for to_x, to_y in cells:
            nearest = FAR if rank else 0.0
            for earlier in range(rank):
                at_x, at_y = places[order[earlier]]
                gap = length(at_x - to_x, at_y - to_y) - radius - models[order[earlier]].radius
                nearest = min(nearest, gap)
            if 0.0 <= nearest <= COHERENCY and router.is_free(to_x, to_y):
                if door_distance(doors, to_x, to_y) <= DOOR_RANGE + radius:
                    places[index] = (to_x, to_y)
                    found = True
                    break
        if not found:
            return []
    return places


def ways_out(
    game: Game, unit: Unit, hull: Shape, doors: list[Shape], count: int
) -> list[list[tuple[float, float]]]:
    """The places that a unit could take on each of `count` sides of a hull that has room."""
    reach = hull.bound + DOOR_RANGE + widest_radius(unit)
    router = survey(game, Move(unit, "disembark", 0.0), hull.x, hull.y, reach, 0.0)
    steps = doorsteps(hull, count, unit.models[-1].radius + 0.1)
    ways = [places_by(router, unit, doors, x, y) for x, y in steps]
    return [places for places in ways if places]


def usual_ways_out(game: Game, unit: Unit, transport: Unit) -> list[list[tuple[float, float]]]:
    doors = doors_of(transport)
    count = 4 if transport.has("open-topped") else len(doors)
    return ways_out(game, unit, transport.lead.outline(), doors, count)


def step_out(game: Game, unit: Unit, places: list[tuple[float, float]]) -> None:
    unit.carrier = -1
    unit.moved = unit.moved or unit.team == game.active
    set_down(game, unit, places)


def bail_out(game: Game, rule: Rule, unit: Unit, transport: Unit, by: Unit) -> None:
    """Leave a stricken transport: by a door, else anywhere round the hull, else not at all."""
    hull = transport.lead.outline()
    ways = usual_ways_out(game, unit, transport) or ways_out(game, unit, hull, [hull], 4)
    if not ways:
        destroy(game, rule, unit, "cannot get out, and is lost", by)
        return
    step_out(game, unit, ways[0])
    log_position(game, rule, unit, "bails out at")
