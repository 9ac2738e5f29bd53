"""How vehicles move, and what their speed leaves them able to fire."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import ArmourHit, Attack, Move, Volley
from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import MOVING, TURN, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, length
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import Unit
from wargym.rules.assault.results import Consolidate
from wargym.rules.movement.destinations import MoveMenu
from wargym.rules.movement.phase import MOVE, START_RUN, Run, follow_option
from wargym.rules.movement.travel import plan_move, start_move
from wargym.rules.shooting.phase import FIRE, SHOOT, can_shoot
from wargym.rules.units.types import Infantry, take_flight
from wargym.rules.vehicles.condition import (
    COMBAT_MOVE,
    CRUISING,
    CRUISING_MOVE,
    FLAT_OUT,
    ROUNDING,
    can_drive,
    is_stuck,
    speed_of,
)
from wargym.rules.vehicles.guns import appraise_gunfire, offer_gunfire, open_fire

GO_FLAT_OUT: Final = Tag("move.flat-out", "go flat out", MOVING)
CRUISE: Final = Tag("move.cruise", "cruise 6 plus D6", MOVING)
DOORS_USED: Final = Mark("doors-used", TURN)
FLAT_OUT_MOVE: Final = 18.0
SKIMMING_MOVE: Final = 24.0
SKIMMING_COVER: Final = 4


def offer_dashes(
    game: Game, rule: Rule, unit: Unit, decision: Decision, tag: Tag, span: float, least: float
) -> None:
    """Offer moves of up to `span` and over `least`: to eight sides, and to the objective."""
    dashes = decision.blank()
    menu = MoveMenu(game, rule, dashes, plan_move(game, unit, "move", span))
    model = unit.lead
    for ux, uy in COMPASS_8:
        menu.add(tag, model.x + ux * span, model.y + uy * span)
    goal = game.rules.scenario.objective(game, unit)
    if goal is not None:
        x, y = (goal.x, goal.y) if goal.is_round else goal.rim(model.x, model.y, 0.0)
        menu.add(tag, x, y)
    menu.add_aim(tag)
    for option in dashes.options:
        if length(option.x - model.x, option.y - model.y) > least + ROUNDING:
            decision.options.append(option)


@mypyc_attr(allow_interpreted_subclasses=True)
class Speed(Rule):
    id = "core.vehicle.speed"
    origin = BASE
    needs = ("vehicle",)
    after = (Infantry, Consolidate, Run)
    text = (
        "A stationary vehicle fires every gun. At combat speed, up to 6, it fires one and those "
        "of Strength 4 or less; cruising, up to 12, none. It neither runs nor charges. Difficult "
        "terrain is dangerous to it, and a failed test immobilises it."
    )
    simplified = (
        "Guns bear all round. A hull finds its way, and meets terrain, as a round base of its own "
        "width would, and then parks where all of it fits. It tests for terrain once, as its move "
        "ends."
    )
    kinds = (SHOOT,)
    tags = (FIRE,)

    def modify_move(self, game: Game, move: Move) -> None:
        if is_stuck(move.unit):
            move.distance = 0.0
            move.dice = 0
        elif move.unit.lead.profile.half_length > 0.0:
            move.distance = CRUISING_MOVE if move.purpose == "move" else move.distance
            move.slowed = False
            move.difficult_is_dangerous = True
            game.note(self)

    def before_action(self, game: Game, unit: Unit) -> None:
        if game.phase == "assault" and (unit.lead.hull is not None or is_stuck(unit)):
            unit.done = True

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.is_vehicle and can_shoot(unit):
            offer_gunfire(game, self, unit, decision)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.lead.hull is not None or is_stuck(unit):
            decision.drop(START_RUN)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        game.note(self)
        open_fire(game, unit, option.data, option.target)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        appraise_gunfire(game, unit, option.data, game.units[option.target], guess)


def flat_out_move(unit: Unit) -> float:
    return SKIMMING_MOVE if unit.has("skimmer") else FLAT_OUT_MOVE


@mypyc_attr(allow_interpreted_subclasses=True)
class Fast(Rule):
    id = "core.vehicle.fast"
    origin = BASE
    needs = ("fast",)
    text = (
        "A fast vehicle fires as if it went one speed slower. It may go flat out, over 12 and up "
        "to 18, in a turn when it does not fire and nobody boards or leaves it."
    )
    kinds = (MOVE,)
    tags = (GO_FLAT_OUT,)
    marks = (DOORS_USED,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.has("fast") and can_drive(unit) and not unit.has(DOORS_USED.name):
            span = flat_out_move(unit)
            offer_dashes(game, self, unit, decision, GO_FLAT_OUT, span, CRUISING_MOVE)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        follow_option(game, self, start_move(game, unit, "move", flat_out_move(unit)), option)

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.unit.moved and attack.unit.has("fast"):
            game.note(self)


def is_skimming(unit: Unit) -> bool:
    return unit.has("skimmer") and speed_of(unit) == FLAT_OUT


@mypyc_attr(allow_interpreted_subclasses=True)
class Skimmer(Rule):
    id = "core.vehicle.skimmer"
    origin = BASE
    needs = ("skimmer",)
    after = (Speed,)
    text = (
        "A skimmer crosses terrain and models, and tests only if it starts or ends in difficult "
        "terrain. A fast one goes flat out up to 24, and then has 4+ cover, but is wrecked if it "
        "is immobilised."
    )
    simplified = "It hides nothing behind it, though it gives cover."

    def modify_move(self, game: Game, move: Move) -> None:
        if move.unit.has("skimmer"):
            take_flight(move)
            game.note(self)

    def modify_armour_hit(self, game: Game, hit: ArmourHit, volley: Volley) -> None:
        if is_skimming(hit.vehicle) and not hit.wound.ignores_cover:
            hit.wound.cover = min(hit.wound.cover, SKIMMING_COVER)
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Lumbering(Rule):
    id = "core.codex.lumbering-behemoth"
    origin = BASE
    needs = ("lumbering",)
    after = (Speed,)
    text = (
        "Up to combat speed, a Leman Russ fires its turret gun on top of what it otherwise could. "
        "It cruises only 6 plus D6."
    )
    kinds = (MOVE,)
    tags = (CRUISE,)

    def modify_move(self, game: Game, move: Move) -> None:
        if move.unit.has("lumbering"):
            move.distance = min(move.distance, COMBAT_MOVE)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.has("lumbering") and can_drive(unit):
            offer_dashes(game, self, unit, decision, CRUISE, CRUISING_MOVE, COMBAT_MOVE)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        span = COMBAT_MOVE + game.dice.d6(unit.team)
        game.log(self, unit, 'may move up to {a}"', int(span))
        follow_option(game, self, start_move(game, unit, "move", span), option)

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        gun = attack.weapon
        if (gun.kind == "ordnance" or gun.has("turret")) and attack.unit.has("lumbering"):
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class AerialAssault(Rule):
    id = "core.codex.aerial-assault"
    origin = BASE
    needs = ("aerial-assault",)
    text = "A Ravager fires all its guns even at cruising speed."

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.unit.has("aerial-assault") and speed_of(attack.unit) == CRUISING:
            game.note(self)
