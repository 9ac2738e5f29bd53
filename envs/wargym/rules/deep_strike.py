"""Arriving from above, and what can go wrong."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import MOVING, TURN, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, HONEYCOMB
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.spatial.routing import BERTH, Router
from wargym.core.units import NO_SEAT, NOBODY, Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.movement.travel import finish_move, log_position
from wargym.rules.placing import set_down, survey_table, whole_table
from wargym.rules.shooting.templates import scatter
from wargym.rules.wounds.casualties import destroy

DEEP_STRIKE: Final = Kind("deep-strike", "choosing where to deep strike")
MISPLACE: Final = Kind("misplace", "placing an enemy whose deep strike went wrong")
DROP_AT: Final = Tag("deep-strike", "deep strike at", MOVING)
MISPLACE_AT: Final = Tag("deep-strike.misplace", "put the enemy down at")
DROPPED: Final = Mark("dropped", TURN)
RING_ENDS: Final = [1, 7, 19, 37, 61, 91]  # how many bases fill each ring and those inside it
DROP_GRID: Final = 7
HOMING_RANGE: Final = 6.0
GUIDING_STEPS: Final = 24
SCATTERS_SAMPLED: Final = [(dx * span, dy * span) for span in (4.5, 9.5) for dx, dy in COMPASS_8]


def _rings(router: Router, unit: Unit, x: float, y: float) -> list[tuple[float, float]]:
    """A place for each model in rings round a point; empty if any must be illegal."""
    count = len(unit.models)
    inner = max([0, *[end for end in RING_ENDS if end < count]])
    outer = min([len(HONEYCOMB), *[end for end in RING_ENDS if end >= count]])
    step = 2.0 * router.radius + BERTH
    places: list[tuple[float, float]] = []
    for index in range(outer):
        dx, dy = HONEYCOMB[index]
        if router.is_free(x + dx * step, y + dy * step):
            places.append((x + dx * step, y + dy * step))
            if len(places) == count:
                return places
        elif index < inner:
            break
    return []


def _set_down(game: Game, rule: Rule, unit: Unit, x: float, y: float) -> bool:
    places = _rings(survey_table(game, unit), unit, x, y)
    if not places:
        return False
    set_down(game, unit, places)
    game.mark(unit, DROPPED)
    unit.may_charge = False
    move = Move(unit, "deep-strike", 0.0)
    for model in unit.models:
        if any(piece.shape.distance(model.x, model.y) < model.radius for piece in game.table.rough):
            move.at_risk.append(model)
    log_position(game, rule, unit, "lands at")
    finish_move(game, move, 0.0)
    return True


def _is_homed(game: Game, unit: Unit, x: float, y: float) -> bool:
    """Whether a point is near a beacon that was on the table when the turn began."""
    teleports = unit.has("cannot-sweep")  # as only those in Terminator armour do
    for friend in game.force(unit.team):
        for model in [] if friend.has(DROPPED.name) else friend.models:
            if model.has("locator-beacon") or (teleports and model.has("teleport-homer")):
                if model.gap_to(x, y) <= HOMING_RANGE:
                    return True
    return False


def _pulled_back(
    router: Router, unit: Unit, aim_x: float, aim_y: float, x: float, y: float
) -> tuple[float, float]:
    """The furthest point of a scatter at which a unit fits."""
    for step in range(GUIDING_STEPS, 0, -1):
        to_x = aim_x + (x - aim_x) * step / GUIDING_STEPS
        to_y = aim_y + (y - aim_y) * step / GUIDING_STEPS
        if _rings(router, unit, to_x, to_y):
            return to_x, to_y
    return aim_x, aim_y


def try_landing(game: Game, unit: Unit, x: float, y: float) -> bool:
    """Scatter from a point and land. False is a mishap, which is the caller's to settle."""
    rule = game.rule(DeepStrike)
    if not _is_homed(game, unit, x, y):
        aim_x, aim_y = x, y
        x, y = scatter(game, unit.team, x, y, 0)
        if unit.has("guided") and game.table.edge_distance(x, y) >= 0.0:
            x, y = _pulled_back(survey_table(game, unit), unit, aim_x, aim_y, x, y)
    game.note(rule, unit, "{name}", name=f"comes down over ({x:.1f}, {y:.1f})")
    return _set_down(game, rule, unit, x, y)


def deep_strike(game: Game, unit: Unit, x: float, y: float) -> None:
    """A whole deep strike at a point. After a mishap the unit may be lost, or still in reserve."""
    if not try_landing(game, unit, x, y):
        game.then(game.rule(DeepStrikeMishap), "roll", unit)


def ask_deep_strike(game: Game, unit: Unit) -> None:
    """Queue a deep strike at a point of its owner's choosing."""
    game.ask(DEEP_STRIKE, unit)


def _offer_points(game: Game, rule: Rule, unit: Unit, decision: Decision, tag: Tag) -> None:
    """Offer each point of a grid where the unit would fit, with its chance of a mishap."""
    table = game.table
    router = survey_table(game, unit)
    points = [
        (table.width * (column + 0.5) / DROP_GRID, table.depth * (row + 0.5) / DROP_GRID)
        for column in range(DROP_GRID)
        for row in range(DROP_GRID)
    ]
    for x, y in points + aimed_at(game, whole_table(table), router.radius):
        if _rings(router, unit, x, y):
            option = decision.add(rule, tag).at(x, y)
            option.rough = any(piece.shape.contains(x, y) for piece in table.rough)
            for dx, dy in [] if _is_homed(game, unit, x, y) else SCATTERS_SAMPLED:
                if unit.has("guided"):
                    option.value += int(table.edge_distance(x + dx, y + dy) < 0.0)
                else:
                    option.value += int(not router.is_free(x + dx, y + dy))


@mypyc_attr(allow_interpreted_subclasses=True)
class DeepStrike(Rule):
    id = "core.mission.deep-strike"
    origin = BASE
    text = (
        "One model is placed and scatters 2D6 on an arrow, and the rest pack round it in rings. "
        "Difficult terrain is dangerous. The unit may then shoot or run, but not move or assault. "
        "There is no scatter within 6 of a locator beacon, or for Terminators of a teleport homer. "
        "A drop pod, a spore or a Trygon stops short of whatever it would land on."
    )
    simplified = "The point is picked from a grid. With no room at any, the unit stays in reserve."
    kinds = (DEEP_STRIKE,)
    tags = (DROP_AT,)
    marks = (DROPPED,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        _offer_points(game, self, unit, decision, DROP_AT)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        deep_strike(game, unit, option.x, option.y)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        # Two scatters in three drift, and one mishap in three is fatal.
        guess.risk = unit.wounds * option.value / len(SCATTERS_SAMPLED) * 2.0 / 9.0

    def before_action(self, game: Game, unit: Unit) -> None:
        if unit.has(DROPPED.name) and game.phase != "shooting":
            unit.done = True


@mypyc_attr(allow_interpreted_subclasses=True)
class DeepStrikeMishap(Rule):
    id = "core.mission.deep-strike-mishap"
    origin = BASE
    text = (
        "If a model would land off the table, in impassable terrain, on a model or within 1 of "
        "an enemy, roll a D6. On 1-2 the unit is destroyed, on 3-4 the opponent places it, and "
        "on 5-6 it goes back into reserve."
    )
    kinds = (MISPLACE,)
    tags = (MISPLACE_AT,)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        roll = game.dice.d6(unit.team)
        if roll <= 2:
            destroy(game, self, unit, "is lost in a deep strike mishap")
        elif roll <= 4:
            game.note(self, unit, "has a mishap, and is placed by the enemy")
            rivals = [n for n, seat in enumerate(game.rules.seats) if seat.team != unit.team]
            game.ask(MISPLACE, NOBODY, unit.id, None, rivals[0] if rivals else NO_SEAT)
        else:
            game.note(self, unit, "has a mishap, and goes back into reserve")

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        _offer_points(game, self, game.units[decision.value], decision, MISPLACE_AT)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        _set_down(game, self, game.units[decision.value], option.x, option.y)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        if option.rough:
            guess.damage = len(game.units[decision.value].models) / 6.0
