"""Who can see what, and what one model's shot at a target would be."""

from typing import Final

from wargym.core.actions import Attack
from wargym.core.game import Game
from wargym.core.geometry import FAR, TINY, Shape
from wargym.core.profiles import Weapon
from wargym.core.spatial.routing import BERTH
from wargym.core.spatial.sight import Eye, hides, look
from wargym.core.units import NO_MODEL, NOBODY, Model, Unit
from wargym.rules.movement.space import in_order

EYE: Final = 0.9  # of a model's height


def _walls(game: Game, unit: Unit, model: Model) -> Shape | None:
    """The piece or hull that a model fires out of."""
    if unit.inside >= 0:
        return game.table.pieces[unit.inside].shape
    return model.hull if unit.carrier < 0 else game.units[unit.carrier].lead.hull


def muzzle(game: Game, unit: Unit, model: Model, x: float, y: float) -> tuple[float, float, float]:
    """The centre and radius that a model measures from. One inside fires from the nearest wall."""
    walls = _walls(game, unit, model)
    if walls is None:
        return model.x, model.y, model.radius
    wall_x, wall_y = walls.rim(x, y, BERTH)
    return wall_x, wall_y, 0.0


def sight(game: Game, unit: Unit, model: Model, other: Model) -> tuple[bool, float, int]:
    """`look` from one model at another, whom a hull may hide too."""
    x, y, _radius = muzzle(game, unit, model, other.x, other.y)
    eye = model.z + model.profile.height * EYE
    height = other.profile.height
    seen, share, save = look(
        game.table, x, y, model.z, eye, other.x, other.y, other.z, other.radius, height
    )
    return seen and not _behind_hull(game, unit, model, other, x, y), share, save


def _behind_hull(game: Game, unit: Unit, model: Model, other: Model, x: float, y: float) -> bool:
    table = game.table
    for vehicle in game.hulls():
        between = vehicle.lead
        hull = between.outline()
        if not hull.meets(x, y, other.x - x, other.y - y, 1.0, TINY):
            continue
        if between is model or between is other or vehicle.id == unit.carrier:
            continue
        eye = table.elevation(x, y) + model.z + model.profile.height * EYE
        head = table.elevation(other.x, other.y) + other.z + other.profile.height
        top = table.elevation(between.x, between.y) + between.profile.height
        if hides(hull, top, x, y, eye, other.outline(), head):
            if not vehicle.has("skimmer"):
                return True
    return False


def eye_of(game: Game, model: Model, ignoring: int = -1) -> Eye:
    return Eye(
        game.table, model.x, model.y, model.z, model.z + model.profile.height * EYE, ignoring
    )


def _sees(game: Game, unit: Unit, model: Model, eye: Eye, other: Model) -> bool:
    x, y, _radius = muzzle(game, unit, model, other.x, other.y)
    eye.x = x
    eye.y = y
    if not eye.sees(other.x, other.y, other.z, other.radius, other.profile.height):
        return False
    return not _behind_hull(game, unit, model, other, x, y)


def sees(game: Game, unit: Unit, model: Model, other: Model) -> bool:
    """The first part of `sight`, which is much cheaper alone."""
    return _sees(game, unit, model, eye_of(game, model), other)


def range_to(game: Game, unit: Unit, model: Model, other: Model) -> float:
    if unit.inside >= 0:
        return game.table.pieces[unit.inside].shape.distance(other.x, other.y) - other.radius
    return (model if unit.carrier < 0 else game.units[unit.carrier].lead).gap(other)


def nearest_seen(game: Game, unit: Unit, model: Model, target: Unit) -> Model:
    """The nearest model of the target that this one can see, or NO_MODEL."""
    nearest = target.nearest_to(model.x, model.y)
    eye = eye_of(game, model)
    if nearest.id < 0 or _sees(game, unit, model, eye, nearest):
        return nearest
    best = NO_MODEL
    least = FAR
    for other in target.models:
        gap = other.gap_to(model.x, model.y)
        if other is not nearest and gap < least and _sees(game, unit, model, eye, other):
            best, least = other, gap
    return best


def can_see(game: Game, unit: Unit, target: Unit) -> bool:
    for model in unit.models:
        if nearest_seen(game, unit, model, target).id >= 0:
            return True
    return False


def nearest_seen_enemy(game: Game, unit: Unit) -> Unit:
    enemies = [enemy for enemy in game.enemies(unit) if enemy.exposed]
    for index in in_order([unit.gap(enemy) for enemy in enemies]):
        if can_see(game, unit, enemies[index]):
            return enemies[index]
    return NOBODY


def bearing(game: Game, unit: Unit, model: Model, target: int) -> tuple[bool, float]:
    """Whether a model sees a target, and the range to the nearest part of it that it sees."""
    if target >= 0:
        enemy = game.units[target]
        other = nearest_seen(game, unit, model, enemy)
        if other.id >= 0:
            return True, range_to(game, unit, model, other)
        return False, range_to(game, unit, model, enemy.nearest_to(model.x, model.y))
    piece = game.piece(target)
    shape = piece.shape
    x, y, radius = muzzle(game, unit, model, shape.x, shape.y)
    eye = model.z + model.profile.height * EYE
    half = min(shape.half_width, shape.half_depth)
    top = piece.ground.height
    seen = Eye(game.table, x, y, model.z, eye, piece.id).sees(shape.x, shape.y, 0.0, half, top)
    return seen, shape.distance(x, y) - radius


def aim(
    game: Game, unit: Unit, model: Model, gun: Weapon, target: int, seen: bool, distance: float
) -> Attack:
    """A model's shot, not yet rolled. It has no `shots` if the rules forbid it."""
    attack = Attack(unit, model, gun, game.unit(target))
    attack.piece = game.piece(target)
    attack.seen = seen
    attack.distance = distance
    for rule in game.hooks.ready_shot:
        rule.ready_shot(game, attack)
    return attack


def target_name(game: Game, target: int) -> str:
    return game.units[target].name if target >= 0 else game.piece(target).name


def is_target(game: Game, target: int) -> bool:
    """Whether it is still there to be attacked."""
    return game.units[target].exposed if target >= 0 else game.piece(target).ground.target


def is_in_reach(game: Game, unit: Unit, target: int, reach: float) -> bool:
    if target >= 0:
        return unit.is_within(game.units[target], reach)
    return gap_to_target(game, unit, target) <= reach


def gap_to_target(game: Game, unit: Unit, target: int) -> float:
    if target >= 0:
        return unit.gap(game.units[target])
    shape = game.piece(target).shape
    least = FAR
    for model in unit.models:
        least = min(least, shape.distance(model.x, model.y) - model.radius)
    return least
