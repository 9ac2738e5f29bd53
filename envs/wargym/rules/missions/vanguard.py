"""Infiltrators and scouts."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision, Option, Step
from wargym.core.declarations import MOVING, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import heading
from wargym.core.rule import Rule
from wargym.core.settings import BASE, Number
from wargym.core.spatial.routing import Router
from wargym.core.terrain import outward
from wargym.core.units import NO_MODEL, NOBODY, Model, Unit
from wargym.rules.missions.ground import (
    IN_COVER,
    IN_OPEN,
    keep_from_enemies,
    offer_ground,
    take_ground,
)
from wargym.rules.missions.muster import waiting
from wargym.rules.missions.pitched_battle import DEPLOY, Deployment, SeizeInitiative, side_of
from wargym.rules.missions.vocabulary.board import clear_of_markers
from wargym.rules.movement.destinations import offer_moves
from wargym.rules.movement.phase import MovingRule, follow_option
from wargym.rules.movement.travel import log_position, plan_move, start_move
from wargym.rules.placing import Region, free_spot, pack, set_down, survey_table, whole_table
from wargym.rules.shooting.targeting import eye_of

UNSEEN_GAP: Final = Number(
    "infiltrate_unseen_gap", 12, 1, 72, "How far from enemies unseen infiltrators deploy.", BASE
)
SEEN_GAP: Final = Number(
    "infiltrate_gap", 18, 1, 72, "How far from enemies other infiltrators deploy.", BASE
)
SCOUT_GAP: Final = Number("scout_gap", 12, 1, 72, "How far from enemies a scout move stays.", BASE)

INFILTRATE: Final = Kind("infiltrate", "infiltrating")
SCOUT: Final = Kind("scout", "making a scout move", "stay")
TO_INFILTRATE: Final = Tag("deploy.infiltrate", "wait, to infiltrate")
CLOSE: Final = Tag("deploy.close", "deploy as near the enemy as is allowed, at", MOVING)
UNSEEN: Final = Tag("deploy.unseen", "deploy out of the enemy's sight at", MOVING)
INFILTRATING: Final = Mark("infiltrating")
MOST_UNSEEN: Final = 4


def clear_of_enemies(game: Game, unit: Unit, gap: float) -> Region:
    return keep_from_enemies(game, unit, clear_of_markers(game, whole_table(game.table)), gap)


def is_unseen(game: Game, unit: Unit, places: list[tuple[float, float]]) -> bool:
    """Whether no enemy model would see any model of a unit that stood in these places."""
    for enemy in game.enemies(unit):
        for other in enemy.models:
            eye = eye_of(game, other)
            for index, model in enumerate(unit.models):
                x, y = places[index]
                if eye.sees(x, y, 0.0, model.radius, model.profile.height):
                    return False
    return True


def _offer_close(game: Game, rule: Rule, unit: Unit, decision: Decision, region: Region) -> None:
    """One place in front of each enemy unit, towards the table's middle."""
    router = survey_table(game, unit)
    for enemy in game.enemies(unit):
        x, y = enemy.centre()
        ux, uy = outward(game.table.nearest_edge(x, y) if enemy.edge < 0 else enemy.edge)
        span = SEEN_GAP.of(game) + 2.0
        found, x, y = free_spot(router, region, x - ux * span, y - uy * span, 6.0)
        if found:
            decision.add(rule, CLOSE).at(x, y)


def _offer_unseen(game: Game, rule: Rule, unit: Unit, decision: Decision, far: Region) -> None:
    """Places behind what blocks sight, where only an unseen unit may be."""
    region = clear_of_enemies(game, unit, UNSEEN_GAP.of(game))
    router = survey_table(game, unit)
    offered = 0
    for piece in game.table.screens:
        shape = piece.shape
        enemy = nearest_model(game.enemies(unit), shape.x, shape.y)
        if not piece.ground.opaque or enemy.id < 0 or offered == MOST_UNSEEN:
            continue
        ux, uy = heading(shape.x - enemy.x, shape.y - enemy.y)
        behind = shape.clip(shape.x, shape.y, ux, uy, router.radius + 0.1)[1]
        x, y = shape.x + ux * behind, shape.y + uy * behind
        places = _unseen_places(game, router, unit, region, far, x, y)
        if places:
            decision.add(rule, UNSEEN).at(x, y).data = places
            offered += 1
    aim = game.aim
    if aim is not None and router.is_free(aim[0], aim[1]):
        places = _unseen_places(game, router, unit, region, far, aim[0], aim[1])
        if places:
            decision.add(rule, UNSEEN).at(aim[0], aim[1]).data = places


def _unseen_places(
    game: Game, router: Router, unit: Unit, region: Region, far: Region, x: float, y: float
) -> list[tuple[float, float]]:
    """Empty if a unit round this point would be seen, or is far enough not to need to hide."""
    if not region.admits(x, y, router.radius) or far.admits(x, y, router.radius):
        return []
    places = pack(router, region, unit, x, y, False)
    return places if places and is_unseen(game, unit, places) else []


def nearest_model(units: list[Unit], x: float, y: float) -> Model:
    best = NO_MODEL
    for unit in units:
        model = unit.nearest_to(x, y)
        if best.id < 0 or model.gap_to(x, y) < best.gap_to(x, y):
            best = model
    return best


@mypyc_attr(allow_interpreted_subclasses=True)
class Infiltrate(Rule):
    id = "core.mission.infiltrate"
    origin = BASE
    needs = ("infiltrate",)
    before = (SeizeInitiative,)
    after = (Deployment,)
    text = (
        "Infiltrators not in a transport may deploy last, anywhere over 18 from every enemy, or "
        "over 12 if no enemy can see them."
    )
    ruling = "If both players have some, they roll off and take turns."
    simplified = "They pick from a grid, the ground before each enemy, and places behind walls."
    settings = (UNSEEN_GAP, SEEN_GAP)
    marks = (INFILTRATING,)
    kinds = (DEPLOY, INFILTRATE)
    tags = (TO_INFILTRATE, IN_OPEN, IN_COVER, CLOSE, UNSEEN)

    def set_up(self, game: Game) -> None:
        game.then(self, "ask")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        units = [[u for u in waiting(game, team) if u.has(INFILTRATING.name)] for team in range(2)]
        ask_in_turns(game, self, INFILTRATE, units)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.kind == INFILTRATE.name:
            region = clear_of_enemies(game, unit, SEEN_GAP.of(game))
            _offer_unseen(game, self, unit, decision, region)
            _offer_close(game, self, unit, decision, region)
            offer_ground(game, self, unit, decision, region)
        elif unit.has("infiltrate"):
            decision.add(self, TO_INFILTRATE)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        game.mark(unit, INFILTRATING, int(decision.kind == DEPLOY.name))
        if option.tag == UNSEEN.name:
            set_down(game, unit, option.data)
            game.note(self)
            log_position(game, self, unit, "deploys unseen at")
        elif decision.kind == INFILTRATE.name:
            region = clear_of_enemies(game, unit, SEEN_GAP.of(game))
            if not take_ground(game, self, unit, option, region):
                game.log(self, unit, "finds no room, and goes into reserve")


def ask_in_turns(game: Game, rule: Rule, kind: Kind, units: list[list[Unit]]) -> None:
    """Ask about each team's units alternately, starting with the winner of a roll-off."""
    first = 0
    if units[0] and units[1]:
        first = game.dice.roll_off()
        game.log(rule, NOBODY, "{name} wins the roll-off", name=side_of(game, first))
    for index in range(max(len(units[0]), len(units[1]))):
        for team in [first, 1 - first]:
            if index < len(units[team]):
                game.ask(kind, units[team][index])


@mypyc_attr(allow_interpreted_subclasses=True)
class Scout(MovingRule):
    id = "core.mission.scout"
    needs = ("scout",)
    before = (SeizeInitiative,)
    after = (Deployment, Infiltrate)
    text = "Before turn 1 a scout may make one normal move, staying over 12 from every enemy."
    ruling = "If both players have some, they roll off and take turns."
    settings = (SCOUT_GAP,)
    kinds = (SCOUT,)

    def set_up(self, game: Game) -> None:
        game.then(self, "ask")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        units = [[u for u in game.force(team) if u.has("scout")] for team in range(2)]
        ask_in_turns(game, self, SCOUT, units)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        move = plan_move(game, unit, "move")
        move.clearance = SCOUT_GAP.of(game)
        offer_moves(game, self, decision, move)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        move = start_move(game, unit, "move")
        move.clearance = SCOUT_GAP.of(game)
        follow_option(game, self, move, option)
