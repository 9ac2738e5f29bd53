"""Making a move: planning it, rolling for it, and putting the models down."""

from wargym.core.actions import Move
from wargym.core.game import Game
from wargym.core.geometry import FAR
from wargym.core.rule import Rule
from wargym.core.units import Unit
from wargym.rules.movement.formation import Squad, arrange
from wargym.rules.movement.space import (
    Spot,
    anchor_of,
    nearest_first,
    steer,
    survey_for,
)


def plan_move(game: Game, unit: Unit, purpose: str, distance: float = 0.0) -> Move:
    """How a unit could move, with no rule firing."""
    was = game.planning
    game.planning = True
    move = start_move(game, unit, purpose, distance)
    game.planning = was
    return move


def start_move(game: Game, unit: Unit, purpose: str, distance: float = 0.0) -> Move:
    """How a unit will move. A `distance` that is given stands, whatever its type."""
    move = Move(unit, purpose, distance)
    for rule in game.hooks.modify_move:
        rule.modify_move(game, move)
    if distance > 0.0:
        move.distance = distance
        move.dice = 0
    return move


def roll_distance(game: Game, move: Move) -> float:
    """Roll the dice of a move of random length, and let the rules change the result."""
    move.distance += game.dice.total(move.unit.team, move.dice)
    for rule in game.hooks.roll_move:
        rule.roll_move(game, move)
    return max(0.0, move.distance)


def is_cut_short(game: Game, move: Move, spots: list[Spot]) -> bool:
    """Roll for the terrain on the way to some spots, and say whether that leaves less distance."""
    if not move.slowed:
        return False
    move.tested = move.always_slowed or any(spot.difficult for spot in spots)
    allowed = move.distance
    return roll_distance(game, move) < allowed


def travel(
    game: Game,
    move: Move,
    x: float,
    y: float,
    z: float = 0.0,
    limit: float = FAR,
    spread: bool = False,
) -> bool:
    """Move a unit towards a point, as far as terrain and the dice allow. False if it cannot."""
    squad = Squad(game, move, z) if len(move.unit.models) > 1 else None
    spots = arrange(game, move, x, y, z, min(limit, move.distance), spread, squad)
    if not spots:
        return False
    if is_cut_short(game, move, spots):
        if squad is not None:
            squad.may_be_slowed = False
        spots = arrange(game, move, x, y, z, min(limit, move.distance), spread, squad)
    put_down(game, move, spots)
    return True


def put_down(game: Game, move: Move, spots: list[Spot]) -> None:
    """Carry out a move whose spots are settled."""
    furthest = 0.0
    for spot in spots:
        furthest = max(furthest, take_spot(move, spot))
    finish_move(game, move, furthest)


def take_spot(move: Move, spot: Spot) -> float:
    spot.model.put(spot.x, spot.y, spot.z)
    if spot.model.profile.is_vehicle:
        spot.model.face(spot.cos, spot.sin)
    if spot.dangerous or (spot.difficult and move.difficult_is_dangerous):
        move.at_risk.append(spot.model)
    return spot.travelled


def finish_move(game: Game, move: Move, travelled: float) -> None:
    unit = move.unit
    if game.active == unit.team:
        unit.moved = True
        unit.travelled += travelled
    for rule in game.hooks.moved:
        if unit.on_table:
            rule.moved(game, move)


def close_up(game: Game, move: Move) -> None:
    """Mend coherency, or come as near to that as the move allows."""
    unit = move.unit
    anchor = anchor_of(unit)
    if travel(game, move, anchor.x, anchor.y, anchor.z):
        return
    furthest = 0.0
    for model in nearest_first(unit.models, anchor.x, anchor.y):
        if model is not anchor:
            router = survey_for(game, move, model, move.distance, model.z)
            if steer(router, move, model, anchor.x, anchor.y, model.z, move.distance):
                furthest = max(furthest, take_spot(move, Spot(model, router, model.z)))
    finish_move(game, move, furthest)


def spelt_place(game: Game, x: float, y: float) -> str:
    """For the log, if one is kept."""
    return "" if game.recorder is None else f"({x:.1f}, {y:.1f})"


def log_position(game: Game, rule: Rule, unit: Unit, verb: str) -> None:
    if game.recorder is not None and unit.on_table:
        anchor = anchor_of(unit)
        game.log(rule, unit, "{name}", name=f"{verb} ({anchor.x:.1f}, {anchor.y:.1f})")
