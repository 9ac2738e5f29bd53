"""Where a unit's models can go: the obstacles round a move, and one model's way through them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.actions import Move
from wargym.core.game import Game
from wargym.core.geometry import FAN_24, FAR, TINY, heading, length, turned
from wargym.core.spatial.routing import Router
from wargym.core.terrain import STOREY
from wargym.core.units import NOBODY, Model, Unit

LEVEL: Final = 1.5  # models this far apart in height are on different floors
COHERENCY: Final = 2.0
AVOID_CONTACT: Final = 0.15
PARKING_TRIES: Final[i64] = 4
PARKING_ANGLES: Final = 12
SHORT_LIST: Final = 32


@final
@mypyc_attr(acyclic=True)
class Spot:
    """Where a model would end a move, and what it would cross on the way."""

    def __init__(self, model: Model, router: Router, z: float) -> None:
        self.model = model
        self.radius = model.radius
        self.x = router.x
        self.y = router.y
        self.z = z
        self.cos = router.cos
        self.sin = router.sin
        self.travelled = router.travelled + abs(model.z - z)
        self.difficult = router.difficult
        self.dangerous = router.dangerous

    def is_like(self, other: "Spot") -> bool:
        return self.x == other.x and self.y == other.y and self.travelled == other.travelled


def widest_radius(unit: Unit) -> float:
    radius = 0.0
    for model in unit.models:
        radius = max(radius, model.profile.bound)
    return radius


def survey(game: Game, move: Move, x: float, y: float, reach: float, z: float) -> Router:
    """The terrain and other units within `reach` of a point, on one level."""
    unit = move.unit
    router = Router(game.table, widest_radius(unit))
    router.add_terrain(x, y, reach)
    through, contacts = move.through, move.contacts
    reach += router.radius
    for other in game.standing():
        if other is unit or other.inside >= 0:
            continue
        crossable = through is not None and other.id in through
        spare = 0.0 if other.team == unit.team else move.clearance
        if not other.on_table:
            spare = min(spare, 1.0)
        if contacts is not None and other.id in contacts:
            spare = 0.0
        for model in other.models:
            near = reach + model.bound + spare
            if max(abs(model.x - x), abs(model.y - y)) > near or abs(model.z - z) > LEVEL:
                continue
            hull = model.hull
            if hull is not None:
                router.add_wall(hull.grown(spare))
            elif crossable:
                router.add_ghost(model.x, model.y, model.radius + spare)
            else:
                router.add_disc(model.x, model.y, model.radius + spare)
    return router


def survey_for(game: Game, move: Move, model: Model, reach: float, z: float) -> Router:
    """`survey` for a model that moves while the rest of its unit stands still."""
    router = survey(game, move, model.x, model.y, reach, z)
    router.radius = model.radius
    for mate in move.unit.models:
        if mate is not model and abs(mate.z - z) <= LEVEL and model.gap(mate) <= reach:
            router.add_disc(mate.x, mate.y, mate.radius)
    return router


def steer(
    router: Router, move: Move, model: Model, x: float, y: float, z: float, limit: float
) -> bool:
    """Send a model towards a point, and say whether it ends somewhere that it may stand."""
    if not model.profile.is_vehicle:
        return _route(router, move, model, x, y, z, limit)
    # A hull travels lengthways, as a base of its own width, and backs off until it can park.
    for _try in range(PARKING_TRIES):
        if _route(router, move, model, x, y, z, limit) and _park(router, model):
            return True
        limit = router.travelled - 1.0
    return False


def _park(router: Router, model: Model) -> bool:
    """Face a vehicle the way that it came, or else as near to that as there is room for."""
    ux, uy = model.cos, model.sin
    if router.travelled > TINY:
        ux, uy = heading(router.x - model.x, router.y - model.y)
    for turn in range(PARKING_ANGLES):
        cos, sin = FAN_24[turn]
        vx, vy = turned(ux, uy, cos, sin)
        if model.hull is None or _has_room(router, model, vx, vy):
            router.cos = vx
            router.sin = vy
            return True
    return False


def _has_room(router: Router, model: Model, cos: float, sin: float) -> bool:
    along, across = model.profile.half_length, model.radius
    wide, deep = along * abs(cos) + across * abs(sin), along * abs(sin) + across * abs(cos)
    on_table = router.table.holds(router.x, router.y, wide, deep)  # the usual fault, and quick
    return on_table and router.has_room(model.hull_at(router.x, router.y, cos, sin))


def _route(
    router: Router, move: Move, model: Model, x: float, y: float, z: float, limit: float
) -> bool:
    limit -= abs(model.z - z)
    if limit < 0.0:
        return False
    router.radius = model.radius
    if move.flies:
        router.leap(model.x, model.y, x, y, limit)
        is_free = router.is_free(router.x, router.y)
    elif move.straight:
        ux, uy = heading(x - model.x, y - model.y)
        router.slide(model.x, model.y, ux, uy, min(limit, length(x - model.x, y - model.y)))
        is_free = router.is_free(router.x, router.y)
    else:
        router.walk(model.x, model.y, x, y, limit)
        is_free = router.ends_free(model.x, model.y)
    if z > 0.0 and router.table.storeyed_at(router.x, router.y).ground.floors * STOREY < z:
        return False
    return is_free


def anchor_of(unit: Unit) -> Model:
    """The model nearest the unit's middle, whose route the others follow."""
    if len(unit.models) == 1:
        return unit.models[0]
    x, y = unit.centre()
    return unit.nearest_to(x, y)


def is_perched(game: Game, unit: Unit) -> bool:
    """Inside or on top of something, so that only that thing's own rules can move it."""
    lead = unit.lead
    return unit.inside >= 0 or (lead.z > 0.0 and game.table.storeyed_at(lead.x, lead.y).id < 0)


def is_coherent(unit: Unit) -> bool:
    """Whether gaps of 2 or less, seen from above, link all its models into one group."""
    if len(unit.models) < 2:
        return True
    models = unit.models.copy()  # the linked are kept at the front
    done = 0
    linked = 1
    while done < linked < len(models):
        here = models[done]
        done += 1
        for index in range(linked, len(models)):
            model = models[index]
            if model.gap_to(here.x, here.y) - here.radius <= COHERENCY + 0.01:
                models[index] = models[linked]
                models[linked] = model
                linked += 1
    return linked == len(models)


def nearest_enemy(game: Game, unit: Unit, under: float = FAR) -> Unit:
    """The nearest enemy unit on the table, or NOBODY if none is nearer than `under`."""
    best = NOBODY
    least = under
    box, lead = unit.box(), unit.lead
    if len(unit.models) > 1:  # a first guess rules most models out
        for enemy in game.enemies(unit):
            if enemy.models:
                least = min(least, lead.gap(enemy.lead) + TINY)
    for enemy in game.enemies(unit):
        gap = unit.gap_under(enemy, least, box)
        if gap < least:
            best, least = enemy, gap
    return best


def in_order(keys: list[float]) -> list[int]:
    """Indices from the least key to the greatest."""
    numbers = vec[float]([0.0] * len(keys))
    for index, key in enumerate(keys):
        numbers[index] = key
    return [int(index) for index in ranking(numbers)]


def ranking(keys: vec[float]) -> vec[i64]:
    """`in_order`, unboxed: with `sorted(key=)` in its place, games are 15% to 25% slower."""
    count: i64 = len(keys)
    order = vec[i64]([0] * count)
    for index in range(count):
        key = keys[index]
        at = index
        first = index - index % SHORT_LIST
        while at > first and keys[order[at - 1]] > key:
            order[at] = order[at - 1]
            at -= 1
        order[at] = index
    run: i64 = SHORT_LIST
    while run < count:
        order = _merged(keys, order, run)
        run *= 2
    return order


def _merged(keys: vec[float], order: vec[i64], run: i64) -> vec[i64]:
    """Each two sorted runs as one."""
    count: i64 = len(order)
    merged = vec[i64]([0] * count)
    start: i64 = 0
    while start < count:
        middle, end = min(start + run, count), min(start + 2 * run, count)
        left, right = start, middle
        for at in range(start, end):
            if left < middle and (right == end or keys[order[left]] <= keys[order[right]]):
                merged[at] = order[left]
                left += 1
            else:
                merged[at] = order[right]
                right += 1
        start = end
    return merged


def nearest_first(models: list[Model], x: float, y: float) -> list[Model]:
    if len(models) < 2:
        return models
    gaps = vec[float]([model.gap_to(x, y) for model in models])
    return [models[index] for index in ranking(gaps)]
