"""The Imperial Guard's orders."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Move, Save, Volley
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import ATTACKING, MOVING, PHASE, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import FAR
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import NO_MODEL, Model, Unit
from wargym.rules.morale.leadership import leadership_test, roll_test, take_test
from wargym.rules.movement.phase import START_RUN, Run
from wargym.rules.shooting.gun_types import RapidFire, twin_link
from wargym.rules.shooting.phase import SHOOT, appraise_shots, longest_range
from wargym.rules.shooting.targeting import nearest_seen, range_to
from wargym.rules.turns import activate
from wargym.rules.wounds.saves import GoToGround, can_go_to_ground, go_to_ground

GIVE_ORDER: Final = Kind("give-order", "an officer can give an order", "give no order", added=True)
BRING_IT_DOWN: Final = Tag("orders.bring-it-down", "order Bring It Down!", ATTACKING, True)
MY_TARGET: Final = Tag("orders.my-target", "order Fire on My Target!", ATTACKING, True)
GET_BACK: Final = Tag("orders.get-back", "order Get Back in the Fight!", added=True)
RANK_FIRE: Final = Tag("orders.rank-fire", "order First Rank, Fire!", ATTACKING, True)
INCOMING: Final = Tag("orders.incoming", "order Incoming!", added=True)
MOVE_MOVE: Final = Tag("orders.move", "order Move! Move! Move!", MOVING, True)
ORDERS: Final = (BRING_IT_DOWN, MY_TARGET, GET_BACK, RANK_FIRE, INCOMING, MOVE_MOVE)
ORDER_NUMBERS: Final = {order.name: number for number, order in enumerate(ORDERS, 1)}

ORDERED: Final = Mark("ordered", PHASE)  # it has had its order, obeyed or not
OBEYING: Final = Mark("obeying", PHASE)  # the order's place in ORDERS, plus 1
ORDERED_BY: Final = Mark("ordered-by", PHASE)  # the id, plus 1, of the officer's squad
DUG_IN: Final = Mark("dug-in")
SILENCED: Final = Mark("silenced", PHASE)
COMPANY: Final = "company-orders"
PLATOON: Final = "platoon-orders"
COMPANY_RANGE: Final = 12.0
PLATOON_RANGE: Final = 6.0


def _officer(squad: Unit) -> Model:
    for model in squad.models:
        if model.is_leader and (model.has(COMPANY) or model.has(PLATOON)):
            return model
    return NO_MODEL


def _can_command(game: Game, squad: Unit) -> bool:
    present = squad.on_table or game.unit(squad.carrier).on_table
    steady = not (squad.locked or squad.falling_back or squad.grounded > 0 or squad.ran)
    idle = squad.shot_at == -1 and not squad.has(SILENCED.name)
    return present and steady and idle and _officer(squad).id >= 0


def _is_obeying(unit: Unit, order: Tag) -> bool:
    number = unit.marks.get(OBEYING.name, 0)
    return number > 0 and ORDERS[number - 1] is order


def _suits(game: Game, squad: Unit, order: Tag, enemy: Unit) -> bool:
    """Whether an officer can point an enemy out for one of the two orders that name a target."""
    if order is BRING_IT_DOWN and not (enemy.is_vehicle or enemy.is_monstrous):
        return False
    return nearest_seen(game, squad, _officer(squad), enemy).id >= 0


def _in_range(game: Game, unit: Unit) -> list[Unit]:
    reach = longest_range(unit)
    return [
        e for e in game.enemies(unit) if e.exposed and not e.locked and unit.is_within(e, reach)
    ]


def _best_damage(
    game: Game, squad: Unit, unit: Unit, order: Tag, enemies: list[Unit], enough: float = FAR
) -> float:
    """What the order should add to the unit's best volley, or to any that gains over `enough`."""
    if not enemies:
        return 0.0
    best = 0.0
    lasguns = 0
    for model in unit.models if order is RANK_FIRE else []:
        lasguns += any(gun.name == "lasgun" for gun in model.profile.guns)
    for enemy in enemies:
        if order is RANK_FIRE:
            share = 0.0 if enemy.is_vehicle else 0.5 * lasguns / len(unit.models)
        elif not _suits(game, squad, order, enemy):
            share = 0.0
        elif order is BRING_IT_DOWN:
            share = 0.5
        else:
            share = 0.5 * float(game.table.area_cover(enemy.lead.x, enemy.lead.y) <= 6) + 0.01
        if share > 0.0:
            guess = Appraisal()
            appraise_shots(game, unit, [], enemy, guess)
            best = max(best, share * guess.damage)
            if best > enough:
                break
    return best


@mypyc_attr(allow_interpreted_subclasses=True)
class Orders(Rule):
    id = "core.codex.orders"
    origin = BASE
    needs = (COMPANY, PLATOON)
    after = (Run, RapidFire, GoToGround)
    text = (
        "As the Shooting phase opens, each company commander may give two orders within 12, and "
        "then each platoon commander one within 6. A squad takes one order, and acts on it at once "
        "if it passes a Leadership test, re-rolled if both squads have vox-casters. A double 1 "
        "earns another order, and a double 6 ends the side's orders. First Rank, Fire! gives "
        "lasguns a further shot. Incoming! sends it to ground with 2 better cover. Move! Move! "
        "Move! runs the highest of 3D6. A company commander also has Bring It Down! (twin-linked, "
        "at a vehicle or monster that he sees), Fire on My Target! (a target that he sees re-rolls "
        "passed cover saves) and Get Back in the Fight! (it regroups or gets up)."
    )
    simplified = (
        "The target is picked after the test. An officer may give orders from any transport, and "
        "the order earned by a double 1 is tested as usual."
    )
    kinds = (GIVE_ORDER, SHOOT)
    tags = ORDERS
    marks = (ORDERED, OBEYING, ORDERED_BY, DUG_IN, SILENCED)

    def phase_started(self, game: Game) -> None:
        if game.phase != "shooting":
            return
        squads = [unit for unit in game.units if unit.team == game.active and not unit.gone]
        for rank, count in [(COMPANY, 2), (PLATOON, 1)]:
            for squad in squads:
                if _officer(squad).has(rank):
                    game.ask(GIVE_ORDER, squad, count)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.sort.serial != GIVE_ORDER.serial or not _can_command(game, unit):
            return
        officer = _officer(unit)
        reach = COMPANY_RANGE if officer.has(COMPANY) else PLATOON_RANGE
        for squad in game.force(unit.team):
            if squad.is_vehicle or squad.locked or squad.done or squad.has(ORDERED.name):
                continue
            if any(range_to(game, unit, officer, model) <= reach for model in squad.models):
                for order in self._open_to(game, unit, squad, officer.has(COMPANY)):
                    option = decision.add(self, order)
                    option.subject = f"to {squad.name}"
                    option.value = squad.id

    def _open_to(self, game: Game, unit: Unit, squad: Unit, is_senior: bool) -> list[Tag]:
        if not squad.is_free:
            return [GET_BACK] if is_senior else []
        volleys = [BRING_IT_DOWN, MY_TARGET, RANK_FIRE] if is_senior else [RANK_FIRE]
        near = _in_range(game, squad)
        orders = [one for one in volleys if _best_damage(game, unit, squad, one, near, 0.0) > 0.0]
        return [*orders, MOVE_MOVE, *([INCOMING] if can_go_to_ground(squad) else [])]

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        squad, order = game.units[option.value], ORDERS[self._number(option) - 1]
        if order is GET_BACK:
            guess.damage = len(squad.models) / 10.0
        elif order.family == ATTACKING:
            # An officer who fires can give no more orders.
            is_early = squad is unit and decision.value > 1
            damage = _best_damage(game, unit, squad, order, _in_range(game, squad))
            guess.damage = damage * (0.5 if is_early else 1.0)
        else:
            guess.damage = -0.1  # the squad gives up its shooting

    def _number(self, option: Option) -> int:
        return ORDER_NUMBERS[option.tag]

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        squad = game.units[option.value]
        game.mark(squad, ORDERED)
        test = leadership_test(squad, "orders")
        take_test(game, self, test)
        if not test.passed and unit.anyone_has("vox-caster") and squad.anyone_has("vox-caster"):
            roll_test(game, test)
            game.log(self, squad, "hears it by vox" if test.passed else "misses it by vox too")
        rolled = test.first + test.second
        if rolled == 12:
            for friend in game.units:
                if friend.team == unit.team:
                    game.mark(friend, SILENCED)
            game.log(self, unit, "throws the chain of command into confusion")
        elif test.passed:
            self._obey(game, unit, squad, self._number(option))
        left = decision.value - int(rolled != 2)
        if left > 0:
            game.ask(GIVE_ORDER, unit, left)

    def _obey(self, game: Game, unit: Unit, squad: Unit, number: int) -> None:
        order = ORDERS[number - 1]
        if order is GET_BACK:
            squad.moved = squad.moved or squad.falling_back
            squad.falling_back = False
            squad.grounded = 0
            game.mark(squad, DUG_IN, 0)
            game.log(self, squad, "gets back in the fight")
        elif order is INCOMING:
            go_to_ground(game, squad)
            game.mark(squad, DUG_IN)
        else:
            game.mark(squad, OBEYING, number)
            game.mark(squad, ORDERED_BY, unit.id + 1)
            activate(game, SHOOT, [squad])
            game.then(self, "obeyed", squad)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if not unit.gone:
            unit.done = True
            game.mark(unit, OBEYING, 0)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        number = unit.marks.get(OBEYING.name, 0)
        if number == 0 or decision.sort.serial != SHOOT.serial:
            return
        order, squad = ORDERS[number - 1], game.units[unit.marks[ORDERED_BY.name] - 1]
        if order is MOVE_MOVE:
            kept = [option for option in decision.options if option.sort is START_RUN]
        else:
            kept = [
                option
                for option in decision.options
                if option.target >= 0 and option.sort.family == ATTACKING
                if order is RANK_FIRE or _suits(game, squad, order, game.units[option.target])
            ]
        decision.keep(kept)

    def ready_shot(self, game: Game, attack: Attack) -> None:
        if attack.shots > 0 and attack.weapon.name == "lasgun":
            attack.shots += int(_is_obeying(attack.unit, RANK_FIRE))

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if _is_obeying(attack.unit, BRING_IT_DOWN):
            twin_link(attack)

    def modify_move(self, game: Game, move: Move) -> None:
        if move.purpose == "run" and _is_obeying(move.unit, MOVE_MOVE):
            move.dice = 0

    def roll_move(self, game: Game, move: Move) -> None:
        if move.purpose == "run" and _is_obeying(move.unit, MOVE_MOVE):
            move.distance += game.dice.highest(move.unit.team, 3)

    def modify_save(self, game: Game, save: Save) -> None:
        if save.unit.has(DUG_IN.name) and save.unit.grounded > 0 and not save.wound.ignores_cover:
            save.cover = max(2, save.cover - 1)
        if _is_obeying(game.unit(save.wound.unit_id), MY_TARGET) and save.taken == "cover":
            save.reroll_success = True

    def turn_started(self, game: Game) -> None:
        for unit in game.force(0) + game.force(1):
            if unit.grounded == 0:
                game.mark(unit, DUG_IN, 0)
