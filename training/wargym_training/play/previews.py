"""What a move would look like, or why it cannot be made."""

import math
from typing import Final

from msgspec import Struct

from wargym.core.decisions import Decision, Option
from wargym.core.declarations import MOVING, SPECIAL
from wargym.core.game import Game
from wargym.rules.free_choices import moves_to, open_ground
from wargym.rules.missions.vocabulary.board import MARKER_RADIUS
from wargym.rules.movement.destinations import MOVE_TAGS
from wargym.rules.movement.space import anchor_of, steer, survey, widest_radius
from wargym.rules.movement.travel import plan_move
from wargym.rules.placing import Region
from wargym_training.play.notes import restriction_on

ROUTE_STEPS: Final = 16
BEST_DICE: Final = [6] * 1000
Point = tuple[float, float]


class Preview(Struct):
    """The way that the unit's middle model goes, and where each model ends, with its radius."""

    route: list[Point]
    bases: list[tuple[float, float, float]]


class Reach(Struct):
    """How far a unit's middle model can go from where it is: as usual, and by any means."""

    x: float
    y: float
    usual: float
    furthest: float


def _is_move(option: Option) -> bool:
    """It takes its unit somewhere: on foot, from reserve, or by a power such as a leap."""
    family = option.sort.family
    return option.has_place and (family == MOVING or (family == SPECIAL and option.reach > 0.0))


def reach_of(game: Game, decision: Decision) -> Reach | None:
    """None unless the decision offers the usual moves, or another that takes any point."""
    unit = game.unit(decision.unit_id)
    moves = [option for option in decision.options if _is_move(option)]
    if not (unit.on_table and moves):
        return None
    anchor = anchor_of(unit)

    def furthest(options: list[Option]) -> float:
        spans = [max(o.reach, math.dist((anchor.x, anchor.y), (o.x, o.y))) for o in options]
        return round(max(spans), 2)

    def takes_any_point(option: Option) -> bool:
        x, y = option.x + (anchor.x - option.x) / 50, option.y + (anchor.y - option.y) / 50
        return option.reach > 0.0 and bool(moves_to(game, x, y))

    usual = [option for option in moves if option.sort in MOVE_TAGS]
    if not (usual or any(map(takes_any_point, moves))):
        return None
    return Reach(anchor.x, anchor.y, furthest(usual or moves), furthest(moves))


def _route(game: Game, decision: Decision, option: Option) -> list[Point]:
    """Found by making longer and longer parts of the move. Straight, if they lead elsewhere."""
    unit = game.unit(decision.unit_id)
    anchor = anchor_of(unit)
    start, end = (anchor.x, anchor.y), (option.x, option.y)
    move = plan_move(game, unit, "move", option.reach)
    router = survey(game, move, *start, option.reach, option.z)
    route = [start]
    for step in range(1, ROUTE_STEPS + 1):
        limit = option.reach * step / ROUTE_STEPS
        if steer(router, move, anchor, option.aim_x, option.aim_y, option.z, limit):
            route.append((router.x, router.y))
    return route if math.dist(route[-1], end) < 0.05 else [start, end]


def preview_of(game: Game, decision: Decision, option: Option) -> Preview:
    """The move is made in a copy, on dice that all show 6, so it tells nothing of the real ones."""
    if decision.unit_id < 0 and option.has_place:
        return Preview([], [(option.x, option.y, MARKER_RADIUS)])
    if not _is_move(option) or option.slot < 0:
        return Preview([], [])
    twin = game.clone()
    unit = twin.unit(decision.unit_id)
    route = _route(twin, decision, option) if unit.on_table else []
    models, twin.recorder, twin.decision = unit.models, None, None
    twin.dice.load(BEST_DICE)
    twin.rules.by_slot[option.slot].choose(twin, unit, decision, option)
    is_placed = route or unit.on_table
    return Preview(route, [(model.x, model.y, model.radius) for model in models if is_placed])


def _too_near(ground: list[Region], x: float, y: float, radius: float) -> str:
    """Why a point is in one of the shaded ground's holes, if it is."""
    bans = [ban for region in ground if region.shape.contains(x, y) for ban in region.banned]
    is_near = any(ban.gap > 0.0 and ban.shape.distance(x, y) < ban.gap + radius for ban in bans)
    return " That is too near a marker or the enemy." * is_near


def why_not(game: Game, decision: Decision, x: float, y: float) -> str:
    """For a point to which the engine has found no legal move."""
    reach, unit = reach_of(game, decision), game.unit(decision.unit_id)
    ground, table = open_ground(game), game.table
    if reach is None and not ground:
        return "No point can be picked now: take one of the options."
    radius = anchor_of(unit).radius if reach else widest_radius(unit)
    if table.edge_distance(x, y) < radius:
        return "It would not be wholly on the table."
    if reach is None:
        if not any(region.admits(x, y, radius) for region in ground):
            return "It must be wholly on the shaded ground." + _too_near(ground, x, y, radius)
    elif (distance := math.dist((reach.x, reach.y), (x, y))) > reach.furthest:
        return f'That is {distance:.1f}" away, and it can go {reach.furthest:g}".'
    for piece in table.pieces:
        if piece.ground.impassable and piece.shape.is_within(x, y, radius):
            return f"It cannot stand there: {piece.name} is impassable."
    for other in game.standing() if unit.id >= 0 else []:
        gap = other.nearest_to(x, y).gap_to(x, y) - radius
        if other.team != unit.team and gap < 1.0:
            return f'It must keep 1" from {other.name}, unless it charges.'
        if other is not unit and gap < 0.0:
            return f"{other.name} is in the way."
    if reach is None:
        return "It cannot go there: there is too little room or no way in, or a rule forbids it."
    if restriction := restriction_on(game, decision):
        return f"It cannot end there. {restriction}"
    return "It cannot end there: the way round is too long, or a rule forbids it."
