"""Moving on from a table edge, and Outflank."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move
from wargym.core.decisions import Decision, Option, Step
from wargym.core.declarations import MOVING, PASS, Kind, Tag
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.spatial.routing import BERTH
from wargym.core.terrain import EAST, NORTH, SOUTH, WEST, Table, outward
from wargym.core.units import Model, Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.movement.space import widest_radius
from wargym.rules.movement.travel import finish_move, log_position, plan_move, start_move
from wargym.rules.placing import pack, place_near, stretch, strip, survey_table, whole_table

ENTER: Final = Kind("enter", "moving on from an edge")
OUTFLANK_DIE: Final = Kind("outflank", "the Outflank die is rolled")
ENTER_DEEP: Final = Tag("enter.deep", "move on as far as possible, to", MOVING)
ENTER_EDGE: Final = Tag("enter.edge", "only just move on, at", MOVING)
# The edges on the left and the right of a player who stands at each.
FLANKS: Final = {
    NORTH: (EAST, WEST),
    SOUTH: (WEST, EAST),
    WEST: (NORTH, SOUTH),
    EAST: (SOUTH, NORTH),
}
MOVE_ON: Final = "move on to"  # a point that a person has picked
ENTRY_POINTS: Final = 9
SIDESTEP: Final = 0.5
UNSLOWED: Final = "Terrain does not slow the move onto the table, and is a danger only at its end."


def offer_entries(
    game: Game, rule: Rule, unit: Unit, decision: Decision, edge: int, start: float, end: float
) -> None:
    """Offer points between `start` and `end` along an edge. `enter` carries one out."""
    table = game.table
    router = survey_table(game, unit)
    radius = router.radius
    deepest = max(radius, plan_move(game, unit, "move").distance - radius)
    out_x, out_y = outward(edge)
    spacing = (end - start - 2.0 * radius) / (ENTRY_POINTS - 1)
    for point in range(ENTRY_POINTS):
        for nudge in range(max(1, int(spacing / SIDESTEP))):
            along = min(start + radius + point * spacing + nudge * SIDESTEP, end - radius)
            x, y = table.from_edge(edge, along, -radius)
            depth = router.cast(x, y, -out_x, -out_y, deepest + radius) - radius
            if depth < radius:
                continue
            x, y = table.from_edge(edge, along, radius)
            if router.is_free(x, y):
                decision.add(rule, ENTER_EDGE).at(x, y).value = edge
            x, y = table.from_edge(edge, along, depth)
            if depth > radius + SIDESTEP and router.is_free(x, y):
                decision.add(rule, ENTER_DEEP).at(x, y).value = edge
            break
    if game.aim is None:
        return
    ground = stretch(table, edge, start, end, deepest + radius)
    for x, y in aimed_at(game, ground, radius):
        way = table.distance_to(edge, x, y) + radius  # it comes straight in, from off the table
        is_clear = router.cast(x + out_x * way, y + out_y * way, -out_x, -out_y, way) >= way
        if is_clear and router.is_free(x, y) and pack(router, ground, unit, x, y, False):
            tag = ENTER_DEEP if way > 2.0 * radius + SIDESTEP else ENTER_EDGE
            decision.add(rule, tag, MOVE_ON).at(x, y).value = edge


def _is_in_danger(table: Table, move: Move, model: Model) -> bool:
    for piece in table.rough:
        ground = piece.ground
        if ground.dangerous or (ground.difficult and move.difficult_is_dangerous):
            if piece.shape.distance(model.x, model.y) < model.radius:
                return True
    return False


def enter(game: Game, rule: Rule, unit: Unit, edge: int, x: float, y: float) -> bool:
    """Bring a unit on near a point, as its move. False if the table has no room for it."""
    move = start_move(game, unit, "move")
    table = game.table
    depth = max(move.distance, 2.0 * widest_radius(unit)) + BERTH
    if not (
        place_near(game, unit, strip(table, edge, depth), x, y)
        or place_near(game, unit, whole_table(table), x, y)
    ):
        return False
    unit.done = True
    move.at_risk = [model for model in unit.models if _is_in_danger(table, move, model)]
    log_position(game, rule, unit, "arrives at")
    finish_move(game, move, table.distance_to(edge, x, y))
    return True


def outflank(game: Game, unit: Unit) -> None:
    """Queue a unit's arrival from a flank."""
    game.then(game.rule(Outflank), "roll", unit)


def ask_flank(game: Game, unit: Unit, roll: int) -> None:
    left, right = FLANKS.get(unit.edge, FLANKS[SOUTH])
    game.ask(ENTER, unit, 0, [left] if roll <= 2 else [right] if roll <= 4 else [left, right])


@mypyc_attr(allow_interpreted_subclasses=True)
class Outflank(Rule):
    id = "core.mission.outflank"
    origin = BASE
    text = (
        "An outflanking unit rolls a D6, and moves on from its owner's left edge on 1-2, "
        "the right on 3-4, and either on 5-6."
    )
    ruling = "If the whole edge is blocked, it arrives on the nearest legal ground."
    simplified = UNSLOWED
    kinds = (OUTFLANK_DIE, ENTER)
    tags = (ENTER_DEEP, ENTER_EDGE)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        roll = game.dice.d6(unit.team)
        game.note(self, unit, "rolls {a} to outflank", roll)
        game.ask(OUTFLANK_DIE, unit, roll)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.kind == OUTFLANK_DIE.name:
            decision.add(self, PASS, "keep the roll")
            return
        edges: list[int] = decision.data
        for edge in edges:
            offer_entries(game, self, unit, decision, edge, 0.0, game.table.edge_length(edge))
        if not decision.options:
            x, y = game.table.from_edge(edges[0], game.table.edge_length(edges[0]) / 2.0, 0.0)
            decision.add(self, ENTER_EDGE).at(x, y).value = edges[0]

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        if decision.kind == OUTFLANK_DIE.name:
            ask_flank(game, unit, decision.value)
        elif not enter(game, self, unit, option.value, option.x, option.y):
            game.log(self, unit, "finds no room, and stays in reserve")
