"""Tyranids."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Blow, Test, Volley, Wound
from wargym.core.decisions import Decision
from wargym.core.declarations import MOVING, TURN, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import CONTACT, Shape
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import NO_MARKS, Model, Unit
from wargym.rules.assault.charges import CHARGE
from wargym.rules.assault.contact import foes_of
from wargym.rules.assault.melee import Grenades
from wargym.rules.morale.fall_back import FallBack, Regroup
from wargym.rules.morale.leadership import leadership_test, personal_test, take_test
from wargym.rules.movement.phase import MOVE, RUN, START_RUN, MovingRule
from wargym.rules.movement.space import anchor_of, in_order
from wargym.rules.shooting.phase import SHOOT
from wargym.rules.units.special_rules import be_fearless, compel_move
from wargym.rules.wounds.casualties import lose_wounds, plan_save

SYNAPSE_RANGE: Final = 12.0
LURKING: Final = Mark("lurking", TURN)
FEEDING: Final = Mark("rage", TURN)
SKULK: Final = Tag("move.lurk", "run for area terrain", MOVING)


def in_synapse(game: Game, unit: Unit) -> bool:
    if unit.has("tyranid"):
        for friend in game.force(unit.team):
            if friend.anyone_has("synapse") and (
                friend is unit or friend.gap(unit) <= SYNAPSE_RANGE
            ):
                return True
    return False


@mypyc_attr(allow_interpreted_subclasses=True)
class Synapse(Rule):
    id = "core.codex.synapse"
    origin = BASE
    needs = ("synapse",)
    before = (Regroup,)
    text = (
        "Tyranids within 12 of a synapse creature are Fearless, rally at once and need no instinct."
    )

    def modify_test(self, game: Game, test: Test) -> None:
        if in_synapse(game, test.unit):
            be_fearless(game, self, test)

    def before_action(self, game: Game, unit: Unit) -> None:
        if unit.falling_back and game.phase == "movement" and in_synapse(game, unit):
            unit.falling_back = False
            game.note(self, unit, "rallies")


@mypyc_attr(allow_interpreted_subclasses=True)
class InstinctiveBehaviour(MovingRule):
    id = "core.codex.instinctive-behaviour"
    needs = ("lurk", "feed")
    after = (FallBack,)
    text = (
        "Out of synapse range, a free unit tests Leadership as its move begins. If it fails, one "
        "that lurks neither moves nor charges, and shoots the nearest enemy or runs for area "
        "terrain; one that feeds has Rage and cannot shoot."
    )
    kinds = (MOVE, SHOOT, RUN, CHARGE)
    tags = (SKULK,)
    marks = (LURKING, FEEDING)

    def before_action(self, game: Game, unit: Unit) -> None:
        if game.phase != "movement" or unit.done or not unit.is_free:
            return
        lurks = unit.has("lurk")
        if not (lurks or unit.has("feed")) or in_synapse(game, unit):
            return
        if not take_test(game, self, leadership_test(unit, "instinct")):
            game.mark(unit, LURKING if lurks else FEEDING)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        """It only takes options away."""

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.marks is NO_MARKS:
            return
        if decision.kind == "shoot" and FEEDING.name in unit.marks and unit.has("feed"):
            decision.keep([option for option in decision.options if option.target == -1])
        if LURKING.name not in unit.marks:
            return
        refuge = _nearest_area(game, unit)
        if decision.kind == "shoot":
            _lurking_fire(game, unit, decision, refuge is not None)
        elif decision.kind == "run" and refuge is not None:
            compel_move(game, self, unit, decision, SKULK, refuge.x, refuge.y)
        else:
            decision.forbid()


def _lurking_fire(game: Game, unit: Unit, decision: Decision, has_refuge: bool) -> None:
    shots = [option for option in decision.options if option.target >= 0]
    if shots:
        nearest = shots[in_order([unit.gap(game.units[shot.target]) for shot in shots])[0]].target
        decision.keep([shot for shot in shots if shot.target == nearest])
        return
    runs = [option for option in decision.options if option.sort is START_RUN]
    if runs and has_refuge:
        decision.keep(runs)
    else:
        decision.forbid()


def _nearest_area(game: Game, unit: Unit) -> Shape | None:
    """The nearest area terrain; None if there is none, or the unit is in some."""
    anchor = anchor_of(unit)
    shapes = [piece.shape for piece in game.table.areas]
    gaps = [shape.distance(anchor.x, anchor.y) for shape in shapes]
    return shapes[in_order(gaps)[0]] if gaps and min(gaps) > 0.0 else None


@mypyc_attr(allow_interpreted_subclasses=True)
class ScythingTalons(Rule):
    id = "core.gear.scything-talons"
    origin = BASE
    needs = ("talons", "paired-talons")
    text = "One set of talons re-rolls 1s to hit in melee, and two sets re-roll every miss."

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.melee:
            limit = 6 if attack.by.has("paired-talons") else 1 if attack.by.has("talons") else 0
            if limit > attack.reroll_hits_to:
                attack.reroll_hits_to = limit
                game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Bonesword(Rule):
    id = "core.gear.bonesword"
    origin = BASE
    needs = ("bonesword",)
    text = "A bonesword ignores armour, and a model that it wounds tests Leadership or dies."
    simplified = "The test is taken for each wound lost."

    def wounded(self, game: Game, unit: Unit, model: Model, wound: Wound) -> None:
        if model.wounds <= 0 or not wound.weapon.has("bonesword"):
            return
        if plan_save(game, unit, model, wound).survives_instant_death:
            return
        if not take_test(game, self, personal_test(unit, model, "bonesword")):
            lose_wounds(unit, model, wound, model.wounds)


@mypyc_attr(allow_interpreted_subclasses=True)
class LashWhip(Rule):
    id = "core.gear.lash-whip"
    origin = BASE
    needs = ("lash-whip",)
    after = (Grenades,)
    text = "Enemies in base contact with a lash whip's bearer strike at Initiative 1."

    def ready_blow(self, game: Game, unit: Unit, model: Model, blow: Blow) -> None:
        for foe in foes_of(game, unit):
            for other in foe.models:
                if other.has("lash-whip") and other.gap(model) <= CONTACT:
                    blow.strikes_last = True
                    game.note(self)
                    return


@mypyc_attr(allow_interpreted_subclasses=True)
class LivingRam(Rule):
    id = "core.codex.living-battering-ram"
    origin = BASE
    needs = ("battering-ram",)
    text = "A Carnifex has +2 Initiative in the turn that it charges."

    def ready_blow(self, game: Game, unit: Unit, model: Model, blow: Blow) -> None:
        if unit.charged and model.has("battering-ram"):
            blow.initiative += 2
            game.note(self)
