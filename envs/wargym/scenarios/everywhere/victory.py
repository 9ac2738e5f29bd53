"""The two markers, and who has won."""

import math
from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move
from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import MOVING, Counter, Tag
from wargym.core.game import DRAW, Game
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, RULING, WRITTEN, Number, Switch, Whole
from wargym.core.spatial.routing import BERTH
from wargym.core.units import DEPARTED, Unit
from wargym.rules.missions.endings import EndRule, GameLength, Scoring
from wargym.rules.missions.pitched_battle import side_of
from wargym.rules.missions.vocabulary.board import NO_TEAM
from wargym.rules.movement.phase import MOVE, RUN, allowance
from wargym.rules.movement.space import Spot, anchor_of, survey
from wargym.rules.movement.travel import (
    finish_move,
    log_position,
    plan_move,
    roll_distance,
    start_move,
    travel,
)
from wargym.rules.placing import passengers_of
from wargym.rules.vehicles.condition import is_stuck
from wargym.rules.wounds.estimates import points_of
from wargym.scenarios.everywhere.armies import ATTACKER, DEFENDER, WhoScores, is_ordinary_trooper
from wargym.scenarios.everywhere.outpost import (
    MARKER,
    army_points,
    party_of,
    party_points,
    safe_line,
)

EVACUEES_NEEDED: Final = Whole(
    "evacuees_needed", 1, 1, 300, "The scoring models that must cross the safe edge."
)
RIDE_OUT: Final = Switch(
    "ride_out", True, "Whether passengers count when a transport that is not fast drives off."
)
HOLDS_OWN: Final = Switch(
    "attacker_holds_own_marker", True, "Whether a failed evacuation counts for the attacker."
)
POINTS_SHARE: Final = Number(
    "evacuate_points_share",
    0,
    0,
    1,
    "The share of the defender's points that must get out as well.",
    HOUSE,
    lever=True,
)

LEAVE: Final = Tag("move.evacuate", "leave over the safe edge at", MOVING)
EVACUEES: Final = Counter("evacuees", "scoring models that have crossed the safe edge")
POINTS_OUT: Final = Counter("points_evacuated", "points that have crossed the safe edge", 500.0)
SWERVES: Final = [0.0, 0.45, -0.45, 0.9, -0.9]  # shares of the most that a move can go sideways


def _ways_off(game: Game, move: Move) -> list[Spot]:
    """For each model that the move would take to safety, where it would cross."""
    line = safe_line(game.table)
    spots: list[Spot] = []
    for model in move.unit.models:
        x = line - max(model.radius, model.profile.half_length)
        limit = move.distance - model.z
        if max(0.0, x - model.x) > limit:
            continue
        router = survey(game, move, model.x, model.y, limit, 0.0)
        router.radius = model.radius
        slack = math.sqrt(limit * limit - max(0.0, x - model.x) ** 2)
        for aside in SWERVES:
            y = model.y + aside * slack
            if move.flies:
                router.leap(model.x, model.y, max(x, model.x), y, limit)
            else:
                router.walk(model.x, model.y, max(x, model.x), y, limit)
            if router.x >= x - BERTH:
                spots.append(Spot(model, router, 0.0))
                break
    return spots


def _evacuees(game: Game, unit: Unit, spots: list[Spot]) -> int:
    models = [spot.model for spot in spots]
    if RIDE_OUT.of(game) and not unit.has("fast"):
        models += [model for squad in passengers_of(game, unit) for model in squad.models]
    return len([model for model in models if is_ordinary_trooper(model)])


def has_evacuated(game: Game) -> bool:
    enough = game.count(POINTS_OUT) >= POINTS_SHARE.of(game) * army_points(game, DEFENDER)
    return enough and game.count(EVACUEES) >= EVACUEES_NEEDED.of(game)


@mypyc_attr(allow_interpreted_subclasses=True)
class Evacuate(Rule):
    id = "ev.objective.evacuate"
    origin = WRITTEN
    text = "The evacuation succeeds when the defender moves a scoring model over the safe edge."
    ruling = (
        "A model leaves by moving or running to the edge, or by riding there in a transport that "
        "is not fast; fleeing does not count. Any unit may leave, and then prevents a wipe-out. "
        "The author calls it the attacker's objective, so until then it counts for the attacker."
    )
    simplified = "A unit leaves all at once, and only the models that could reach the edge count."
    settings = (EVACUEES_NEEDED, RIDE_OUT, HOLDS_OWN)
    counters = (EVACUEES, POINTS_OUT)
    kinds = (MOVE, RUN)
    tags = (LEAVE,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.team != DEFENDER or not unit.is_free or is_stuck(unit):
            return
        spots = _ways_off(game, plan_move(game, unit, decision.kind, allowance(decision)))
        if spots:
            option = decision.add(self, LEAVE).at(game.table.width, spots[0].y)
            option.rough = any(spot.difficult or spot.dangerous for spot in spots)
            option.shelters = True
            option.value = _evacuees(game, unit, spots)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        move = start_move(game, unit, decision.kind, allowance(decision))
        spots = _ways_off(game, move)
        if move.slowed:
            move.tested = move.always_slowed or any(spot.difficult for spot in spots)
            roll_distance(game, move)
            spots = _ways_off(game, move)
        if not spots:
            move.slowed = False
            travel(game, move, option.x, anchor_of(unit).y)
            log_position(game, self, unit, "falls short of the edge, at")
            return
        for spot in spots:
            if spot.dangerous or (spot.difficult and move.difficult_is_dangerous):
                move.at_risk.append(spot.model)
        finish_move(game, move, spots[0].travelled)
        spots = [spot for spot in spots if spot.model.wounds > 0]
        if spots and unit.on_table and not is_stuck(unit):
            self._leave(game, unit, spots)

    def _leave(self, game: Game, unit: Unit, spots: list[Spot]) -> None:
        count = _evacuees(game, unit, spots)
        riding = party_points(game, unit) - int(points_of(unit))
        game.add_count(EVACUEES, count)
        game.add_count(POINTS_OUT, riding + sum([spot.model.profile.points for spot in spots]))
        for member in party_of(game, unit):
            game.set_status(member, DEPARTED)
        if count > 0:
            game.note_rule(WhoScores)
        game.note(self, unit, "leaves by the safe edge. Runners who reached it: {a}", count)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        if not has_evacuated(game):
            owed = max(1, EVACUEES_NEEDED.of(game) - game.count(EVACUEES))
            guess.finishes = min(1.0, option.value / owed)
            guess.worth = float(party_points(game, unit))


@mypyc_attr(allow_interpreted_subclasses=True)
class PointsOut(Rule):
    id = "ev.lever.points-share"
    origin = HOUSE
    standing = True
    text = "With evacuate_points_share, that share of the defender's points must get out as well."
    settings = (POINTS_SHARE,)

    def applies(self, settings: dict[str, Any]) -> bool:
        return bool(settings[POINTS_SHARE.name] > 0.0)


@mypyc_attr(allow_interpreted_subclasses=True)
class Bunker(Rule):
    id = "ev.objective.bunker"
    origin = WRITTEN
    text = "The attacker may take or contest the bunker, which is in the outpost."
    ruling = (
        "Its flag is at the outpost's centre, and either side needs a scoring unit to hold it. "
        "Blips and reserves prevent a wipe-out."
    )


def bunker_holder(game: Game) -> int:
    scoring = game.rule(WhoScores)
    assert isinstance(scoring, Scoring), "a rule that replaces ev.scoring must subclass Scoring"
    game.note_rule(Bunker)
    game.note_rule(Scoring)
    return scoring.holder(game, game.table.zones[MARKER].shape)


@mypyc_attr(allow_interpreted_subclasses=True)
class Victory(EndRule):
    id = "ev.victory"
    origin = RULING
    text = (
        "After a game of the usual random length, the evacuation and the bunker count 1 each. The "
        "side with more wins, and equal is a draw. Defenders fall back to their own short edge, "
        "and attackers to the edge that they came from."
    )
    requires = (WhoScores, GameLength)

    def battle_ended(self, game: Game) -> None:
        holder = bunker_holder(game)
        is_out = has_evacuated(game)
        attacker = int(holder == ATTACKER) + int(HOLDS_OWN.of(game) and not is_out)
        defender = int(holder == DEFENDER) + int(is_out)
        winner = DRAW if attacker == defender else ATTACKER if attacker > defender else DEFENDER
        bunker = "nobody" if holder == NO_TEAM else f"the {side_of(game, holder)}"
        result = "a draw" if winner == DRAW else f"the {side_of(game, winner)} wins"
        escape = "succeeds" if is_out else "fails"
        game.finish(
            self, winner, f"The evacuation {escape}, and {bunker} holds the bunker: {result}."
        )
