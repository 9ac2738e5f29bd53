"""How player models move and run."""

from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Move
from wargym.core.decisions import Decision, Option
from wargym.core.declarations import MOVING, TURN, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, heading, length, turned
from wargym.core.rule import Rule
from wargym.core.settings import RULING, WRITTEN, Whole
from wargym.core.units import Unit
from wargym.rules.movement.destinations import (
    LEAST_MOVE,
    MOVE_TAGS,
    TO_OBJECTIVE,
    MoveMenu,
    add_tactical_moves,
    may_go_anywhere,
    offer_moves,
)
from wargym.rules.movement.formation import arrange
from wargym.rules.movement.phase import MOVE
from wargym.rules.movement.space import Spot, nearest_enemy
from wargym.rules.movement.travel import (
    finish_move,
    log_position,
    plan_move,
    roll_distance,
    start_move,
    take_spot,
)
from wargym.rules.turns import activate
from wargym.rules.units.types import Infantry
from wargym.scenarios.zombies.battlefield import OBJECTIVES, ending_near
from wargym.scenarios.zombies.movement.mess import PRONE, note_mess
from wargym.scenarios.zombies.sides import SURVIVORS, is_standing
from wargym.scenarios.zombies.tally import can_pay, pay

DOUBLE_MOVE_COST: Final = Whole(
    "double_move_cost", 0, 0, 100, "The tally that Move Move Move! costs.", RULING
)

RUN_ON: Final = Tag("run", "run", MOVING)
RUN_TO_ZONE: Final = Tag("run.objective", "run for a zone", MOVING)
DOUBLE_MOVE: Final = Tag("stratagem.move-move-move", "use Move Move Move!", MOVING)
HEADING_FOR: Final = {
    TO_OBJECTIVE.name: "make for",
    RUN_TO_ZONE.name: "run for",
    DOUBLE_MOVE.name: "use Move Move Move! to make for",
}
NO_SHOOTING: Final = Mark("no-shooting", TURN)

MEAN_RUN: Final = 3.5


def can_move(unit: Unit) -> bool:
    return unit.is_free and is_standing(unit) and not unit.has(PRONE.name)


def go(game: Game, rule: Rule, unit: Unit, legs: list[str], x: float, y: float) -> None:
    """Move a player model towards a point on its own floor. Each leg is a move's purpose."""
    model = unit.lead
    last: Move | None = None
    travelled = 0.0
    for purpose in legs:
        if not can_move(unit) or length(x - model.x, y - model.y) < LEAST_MOVE:
            break
        move = start_move(game, unit, purpose)
        spot = _roll_leg(game, move, x, y)
        if spot is None:
            game.log(rule, unit, "gets no further")
            break
        travelled += take_spot(move, spot)
        last = move
        log_position(game, rule, unit, "runs to" if purpose == "run" else "moves to")
    if last is not None:
        finish_move(game, last, travelled)


def _roll_leg(game: Game, move: Move, x: float, y: float) -> Spot | None:
    unit = move.unit
    if move.dice > 0:
        roll_distance(game, move)
    spots = arrange(game, move, x, y, unit.lead.z, move.distance, False)
    if spots and move.slowed and spots[0].difficult:
        note_mess(game, unit, spots[0].x, spots[0].y, move.distance)
        move.tested = True
        spots = arrange(game, move, x, y, unit.lead.z, roll_distance(game, move), False)
    return spots[0] if spots and not unit.has(PRONE.name) else None


def offer_dashes(
    game: Game, rule: Rule, decision: Decision, unit: Unit, walk: float, tag: Tag, zone_tag: Tag
) -> list[Option]:
    """Offer moves that end in a run, each shown where an average roll would take it."""
    first = len(decision.options)
    menu = MoveMenu(game, rule, decision, plan_move(game, unit, "move", walk + MEAN_RUN))
    model = menu.anchor
    enemy = nearest_enemy(game, unit).nearest_to(model.x, model.y)
    ux, uy = heading(enemy.x - model.x, enemy.y - model.y)
    for point in range(0, 8, 2):
        cos, sin = COMPASS_8[point]
        vx, vy = turned(ux, uy, cos, sin)
        menu.add(tag, model.x + vx * (walk + 6.0), model.y + vy * (walk + 6.0))
    _add_zones(game, menu, zone_tag, 0.5 * walk)
    aim = game.aim
    if aim is not None and length(aim[0] - model.x, aim[1] - model.y) > walk:
        menu.add_aim(tag)
    return decision.options[first:]


def _add_zones(game: Game, menu: MoveMenu, tag: Tag, beyond: float) -> None:
    """A move towards the middle of each zone that is further off than `beyond`."""
    text = HEADING_FOR[tag.name]
    for number in range(OBJECTIVES):
        zone = game.table.zones[number]
        shape = zone.shape
        if menu.anchor.gap_to(shape.x, shape.y) > beyond and menu.add(tag, shape.x, shape.y):
            option = menu.decision.options[-1]
            option.value = number
            option.text = text
            option.subject = ending_near(zone)


@mypyc_attr(allow_interpreted_subclasses=True)
class Moving(Rule):
    id = "zb.move"
    origin = WRITTEN
    text = "In the Movement phase a model of either side moves, runs or charges."
    ruling = (
        "A run is a move and then D6 more, declared before any die is rolled. A player model "
        "keeps 1 from zombies unless it charges, and never leaves a melee."
    )
    simplified = "A model picks from a ring of bearings and some landmarks, not from every point."
    kinds = (MOVE,)
    tags: ClassVar[tuple[Tag, ...]] = (*MOVE_TAGS, RUN_ON, RUN_TO_ZONE)
    after = (Infantry,)

    def play_phase(self, game: Game) -> None:
        if game.phase == "movement" and game.active == SURVIVORS:
            activate(game, MOVE, game.force(SURVIVORS))

    def modify_move(self, game: Game, move: Move) -> None:
        if move.purpose == "run":
            move.dice = 1

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if not can_move(unit):
            return
        move = plan_move(game, unit, "move")
        z = unit.lead.z
        # Floors are changed only at ladders, and every zone is offered, not just the nearest.
        if z > 0.0:
            offer_moves(game, self, decision, move)
            decision.keep(
                [
                    option
                    for option in decision.options
                    if not option.has_place or (option.z == z and option.sort is not TO_OBJECTIVE)
                ]
            )
        elif move.distance > 0.0:
            menu = MoveMenu(game, self, decision, move)
            if may_go_anywhere(game, move):
                add_tactical_moves(game, menu)
            _add_zones(game, menu, TO_OBJECTIVE, 0.0)
            offer_dashes(game, self, decision, unit, move.distance, RUN_ON, RUN_TO_ZONE)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        game.note(self)
        unit.ran = option.sort.serial in (RUN_ON.serial, RUN_TO_ZONE.serial)
        unit.may_charge = not unit.ran
        go(game, self, unit, ["move", "run"] if unit.ran else ["move"], option.aim_x, option.aim_y)


@mypyc_attr(allow_interpreted_subclasses=True)
class MoveMoveMove(Rule):
    id = "zb.stratagem.move-move-move"
    origin = WRITTEN
    text = "Move Move Move! A Marine gives up his shooting to move twice, and then run."
    ruling = "The text names no price, so it is free."
    settings = (DOUBLE_MOVE_COST,)
    kinds = (MOVE,)
    tags = (DOUBLE_MOVE,)
    marks = (NO_SHOOTING,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        cost = DOUBLE_MOVE_COST.of(game)
        if can_move(unit) and unit.lead.z == 0.0 and can_pay(game, unit, cost):
            walk = 2.0 * plan_move(game, unit, "move").distance
            for option in offer_dashes(game, self, decision, unit, walk, DOUBLE_MOVE, DOUBLE_MOVE):
                option.cost = cost

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        pay(game, self, unit, option.cost, "Move Move Move!")
        game.mark(unit, NO_SHOOTING)
        unit.ran = True
        unit.may_charge = False
        go(game, self, unit, ["move", "move", "run"], option.aim_x, option.aim_y)

    def ready_shot(self, game: Game, attack: Attack) -> None:
        if attack.unit.has(NO_SHOOTING.name):
            attack.shots = 0
