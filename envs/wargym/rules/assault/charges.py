"""The Assault phase up to the first blow."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Blow, Move
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import ATTACKING, TURN, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import CONTACT
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.spatial.routing import BERTH
from wargym.core.units import NOBODY, Model, Unit
from wargym.rules.assault.contact import (
    MARKS_TRIED,
    allow_contact,
    pile_in,
    press_in,
    reach_enemy,
    reach_shape,
)
from wargym.rules.movement.formation import trail_behind
from wargym.rules.movement.space import AVOID_CONTACT, Spot, in_order, is_coherent, is_perched
from wargym.rules.movement.travel import (
    finish_move,
    plan_move,
    roll_distance,
    start_move,
    take_spot,
)
from wargym.rules.shooting.targeting import is_in_reach, target_name
from wargym.rules.turns import activate
from wargym.rules.wounds.estimates import melee_damage, weigh

CHARGE: Final = Kind("charge", "assaulting", "hold")
CHARGE_AT: Final = Tag("charge", "charge", ATTACKING)
THROUGH_COVER: Final = Mark("charged-through-cover", TURN)


def can_charge(game: Game, unit: Unit) -> bool:
    return unit.may_charge and unit.is_free and not is_perched(game, unit)


def may_charge_at(unit: Unit, target: int) -> bool:
    """A unit that shot must charge what it shot at."""
    return unit.shot_at == -1 or unit.shot_at == target


def at_best_roll(move: Move) -> Move:
    """Lengthen a charge by the most that its dice can show."""
    move.distance += 6.0 * move.dice
    return move


def first_contact(game: Game, move: Move, target: int) -> Spot | None:
    """Where the closest model that can reach the target would meet it."""
    unit = move.unit
    if target < 0:
        shape = game.piece(target).shape
        move.clearance = AVOID_CONTACT
        return reach_shape(game, move, unit.nearest_to(shape.x, shape.y), shape)
    enemy = game.units[target]
    allow_contact(move, [enemy])
    if len(unit.models) == 1:
        return reach_enemy(game, move, unit.models[0], [enemy])
    gaps = [enemy.gap_to_model(model) for model in unit.models]
    for index in in_order(gaps)[:MARKS_TRIED]:
        spot = reach_enemy(game, move, unit.models[index], [enemy])
        if spot is not None:
            return spot
    return None


def offer_charges(
    game: Game, rule: Rule, unit: Unit, decision: Decision, targets: list[int], tag: Tag
) -> None:
    """Offer each target that the best roll would reach. `charge` carries one out."""
    move = at_best_roll(plan_move(game, unit, "charge"))
    for target in targets:
        if may_charge_at(unit, target):
            offer_charge(game, rule, decision, move, target, tag)


def offer_charge(
    game: Game, rule: Rule, decision: Decision, move: Move, target: int, tag: Tag
) -> None:
    if is_in_reach(game, move.unit, target, move.distance):
        spot = first_contact(game, move, target)
        if spot is not None:
            option = decision.add(rule, tag, "charge").at(spot.x, spot.y, spot.z)
            option.against(target, target_name(game, target))
            option.rough = spot.difficult or spot.dangerous


def would_reach(game: Game, move: Move, target: Unit, others: list[Unit]) -> bool:
    """Whether a charge at a target would bring the unit into contact with the others too."""
    unit = move.unit
    spot = first_contact(game, move, target.id)
    if spot is None:
        return False
    before = [(model.x, model.y, model.z) for model in unit.models]
    _close_with(game, move, spot, target, others)
    reached = all(unit.is_within(other, CONTACT) for other in others)
    _put_back(move, before)
    return reached


def _put_back(move: Move, places: list[tuple[float, float, float]]) -> None:
    for model, (x, y, z) in zip(move.unit.models, places, strict=True):
        model.put(x, y, z)
    move.at_risk = []


def charge(
    game: Game, rule: Rule, move: Move, target: int, others: list[Unit] | None = None
) -> bool:
    """Make an assault move, reaching `others` too if it can. Short of the target, nobody moves."""
    unit = move.unit
    fixed = move.distance
    spot = first_contact(game, at_best_roll(move), target)
    if spot is not None:
        move.tested = move.always_slowed or spot.difficult or _mired(game, unit)
        best = move.distance
        move.distance = fixed
        if roll_distance(game, move) < best:
            spot = first_contact(game, move, target)
    name = target_name(game, target)
    enemy = game.unit(target)
    travelled = -1.0 if spot is None else _close_with(game, move, spot, enemy, others or [])
    if travelled < 0.0:
        game.log(rule, unit, "cannot reach {name}", name=name)
        return False
    move.tested = move.tested or len(move.at_risk) > 0  # danger costs Initiative, but not reach
    unit.charged = True
    game.note(rule, unit, "charges {name}", name=name)
    finish_move(game, move, travelled)
    for foe in [enemy, *[other for other in others or [] if unit.is_within(other, CONTACT)]]:
        for listener in game.hooks.charged:
            if unit.on_table and foe.on_table:
                listener.charged(game, unit, foe, move)
        if unit.on_table and foe.on_table and foe.lead.hull is None:
            game.lock(unit, foe)
    return True


def _close_with(game: Game, move: Move, first: Spot, enemy: Unit, others: list[Unit]) -> float:
    """Move the chargers, and return how far; or -1 if they cannot get there in coherency."""
    unit = move.unit
    before = [(model.x, model.y, model.z) for model in unit.models]
    was_coherent = is_coherent(unit)
    travelled = take_spot(move, first)
    if enemy.id >= 0:
        allow_contact(move, [enemy, *others])
        travelled = max(travelled, press_in(game, move, [enemy, *others], others))
    if enemy.id < 0 or not was_coherent or is_coherent(unit):
        return travelled
    # Those in front have left the rest behind, so some must hang back instead.
    _put_back(move, before)
    allow_contact(move, [enemy])
    return max([-1.0, *[take_spot(move, spot) for spot in trail_behind(game, move, first)]])


def _mired(game: Game, unit: Unit) -> bool:
    for piece in game.table.rough:
        for model in unit.models:
            if piece.ground.difficult and piece.shape.contains(
                model.x, model.y, model.radius - BERTH
            ):
                return True
    return False


@mypyc_attr(allow_interpreted_subclasses=True)
class AssaultSequence(Rule):
    id = "core.assault.sequence"
    origin = BASE
    text = "Chargers move and defenders react. Then each combat in turn is fought and settled."
    simplified = "Combats are fought in the order of the active player's units."

    def play_phase(self, game: Game) -> None:
        if game.phase == "assault":
            activate(game, CHARGE, game.force(game.active))
            game.then(self, "react")
            game.then(self, "combats")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        hooks = game.hooks
        if step.name == "react":
            for rule in hooks.charges_done:
                rule.charges_done(game)
            return
        if step.name == "combats":
            for ids in combats(game):
                for stage in ["start", "fight", "result", "end"]:
                    game.then(self, stage, NOBODY, 0, ids)
            return
        members: list[int] = step.data
        units = [game.units[id] for id in members]
        if step.name == "start":
            game.note(self)
            for member in units:
                if not member.gone:
                    member.losses = 0
            for rule in hooks.combat_started:
                rule.combat_started(game, units)
        elif step.name == "fight":
            for rule in hooks.fight:
                rule.fight(game, units)
        elif step.name == "result":
            for rule in hooks.combat_result:
                rule.combat_result(game, units)
        else:
            for rule in hooks.combat_ended:
                rule.combat_ended(game, units)


def combats(game: Game) -> list[list[int]]:
    """The ids of the units in each combat."""
    groups: list[list[int]] = []
    seen: set[int] = set()
    for unit in game.force(game.active):
        if not unit.locked or unit.id in seen:
            continue
        group = [unit.id]
        seen.add(unit.id)
        for id in group:
            for foe in game.units[id].foes:
                if foe not in seen:
                    seen.add(foe)
                    group.append(foe)
        groups.append(group)
    return groups


@mypyc_attr(allow_interpreted_subclasses=True)
class Charge(Rule):
    id = "core.assault.charge"
    origin = BASE
    text = (
        "A free unit that has not run may charge an enemy within reach; if it shot, only its "
        "target. The closest model goes first, and the rest follow into contact if they can."
    )
    simplified = "A unit's models are placed for it."
    kinds = (CHARGE,)
    tags = (CHARGE_AT,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if can_charge(game, unit):
            targets = [enemy.id for enemy in game.enemies(unit) if not is_perched(game, enemy)]
            offer_charges(game, self, unit, decision, targets, CHARGE_AT)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        charge(game, self, start_move(game, unit, "charge"), option.target)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        enemy = game.units[option.target]
        weigh(guess, enemy, melee_damage(unit, enemy.models[-1].profile, 1))
        back = melee_damage(enemy, unit.models[-1].profile, 0) / (1 + len(enemy.foes))
        guess.risk = min(back, float(unit.wounds))


@mypyc_attr(allow_interpreted_subclasses=True)
class ThroughCover(Rule):
    id = "core.assault.through-cover"
    origin = BASE
    marks = (THROUGH_COVER,)
    text = (
        "A charge across difficult terrain reaches the higher of 2D6. After any terrain test the "
        "chargers strike at Initiative 1, unless the target was locked or had gone to ground."
    )
    simplified = "The test is taken if a model starts in the terrain, or the first one crosses it."

    def charged(self, game: Game, unit: Unit, target: Unit, move: Move) -> None:
        if move.tested and not target.was_locked and target.grounded == 0:
            game.mark(unit, THROUGH_COVER)

    def ready_blow(self, game: Game, unit: Unit, model: Model, blow: Blow) -> None:
        if unit.has(THROUGH_COVER.name):
            blow.strikes_last = True
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class DefendersReact(Rule):
    id = "core.assault.defenders-react"
    origin = BASE
    text = "Once all charges are made, newly charged units move up to 6 into contact."

    def charges_done(self, game: Game) -> None:
        for unit in game.force(1 - game.active):
            if unit.locked and not unit.was_locked:
                pile_in(game, self, unit)
