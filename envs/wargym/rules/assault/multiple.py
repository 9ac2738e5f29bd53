"""Charges that go beyond the one declared target."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move, Wound
from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import TURN, Mark
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import BASE, Switch
from wargym.core.units import Unit
from wargym.rules.assault.charges import (
    CHARGE,
    CHARGE_AT,
    Charge,
    at_best_roll,
    can_charge,
    charge,
    offer_charge,
    would_reach,
)
from wargym.rules.movement.space import is_perched
from wargym.rules.movement.travel import plan_move, start_move
from wargym.rules.placing import passengers_of
from wargym.rules.wounds.estimates import melee_damage, weigh

MULTIPLE_CHARGES: Final = Switch(
    "multiple_charges", True, "Whether one charge may reach several enemy units.", BASE
)
RODE_IN: Final = Mark("rode-in", TURN)  # the id, plus 1, of a transport that has been hit
BROKE_OPEN: Final = Mark("broke-open", TURN)  # the same, of one that it has destroyed
BRIDGED: Final = 3.0  # inches between two units that each further charger can span


def _may_be_charged(game: Game, unit: Unit, enemies: list[Unit], asking: Rule) -> list[Unit]:
    """Those that no rule would forbid as the declared target."""
    trial = Decision(CHARGE, unit.seat, unit.id, 0, None)
    for enemy in enemies:
        near = enemy.nearest_to(unit.lead.x, unit.lead.y)
        trial.add(asking, CHARGE_AT).at(near.x, near.y, near.z).against(enemy.id, enemy.name)
    was = game.planning
    game.planning = True
    for rule in game.hooks.restricting(CHARGE):
        rule.restrict(game, unit, trial)
    game.planning = was
    return [game.units[option.target] for option in trial.options if option.target >= 0]


@mypyc_attr(allow_interpreted_subclasses=True)
class MultipleCharge(Rule):
    id = "core.assault.multi-charge"
    origin = BASE
    after = (Charge,)
    text = (
        "Once the closest model has reached the declared target, later ones may move into contact "
        "with other enemy units, keeping coherency."
    )
    simplified = (
        "The other units are chosen as the charge is declared: any one, or all that can be "
        "reached. None of the units may be a vehicle, walkers aside."
    )
    settings = (MULTIPLE_CHARGES,)
    kinds = (CHARGE,)
    tags = (CHARGE_AT,)

    def applies(self, settings: dict[str, Any]) -> bool:
        return bool(settings[MULTIPLE_CHARGES.name])

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if len(unit.models) < 2 or unit.seat < 0:
            return
        for single in decision.options.copy():
            is_charge = single.sort is CHARGE_AT and single.target >= 0
            if is_charge and game.units[single.target].lead.hull is None:
                self._offer_with(game, unit, decision, single)

    def _offer_with(self, game: Game, unit: Unit, decision: Decision, single: Option) -> None:
        target = game.units[single.target]
        move = at_best_roll(plan_move(game, unit, "charge"))
        span = BRIDGED * min(3, len(unit.models) - 1)
        near = [
            enemy
            for enemy in game.enemies(unit)
            if enemy is not target and enemy.lead.hull is None and not is_perched(game, enemy)
            if unit.is_within(enemy, move.distance) and target.is_within(enemy, span)
        ]
        allowed = _may_be_charged(game, unit, near, self) if near else near
        singly = [[enemy] for enemy in allowed if would_reach(game, move, target, [enemy])]
        every = [group[0] for group in singly]
        if len(every) > 1 and would_reach(game, move, target, every):
            singly.append(every)
        for others in singly:
            option = decision.add(self, CHARGE_AT).at(single.x, single.y, single.z)
            option.against(target.id, " and ".join([one.name for one in [target, *others]]))
            option.rough = single.rough
            option.data = tuple([other.id for other in others])

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        others = [game.units[id] for id in option.data]
        move = start_move(game, unit, "charge")
        charge(game, game.rule(Charge), move, option.target, others)
        for other in others:
            if other.id in unit.foes:
                game.note(self, unit, "reaches {name} too", name=other.name)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        """Its blows are shared among them, and they all strike back."""
        enemies = [game.units[id] for id in [option.target, *option.data]]
        damage = back = 0.0
        for enemy in enemies:
            blows = melee_damage(unit, enemy.models[-1].profile, 1) / len(enemies)
            damage += min(blows, float(enemy.wounds))
            back += melee_damage(enemy, unit.models[-1].profile, 0) / (1 + len(enemy.foes))
        weigh(guess, enemies[0], damage / len(enemies))
        guess.damage = damage
        guess.risk = min(back, float(unit.wounds))


@mypyc_attr(allow_interpreted_subclasses=True)
class DisembarkedTarget(Rule):
    id = "core.assault.disembarked-target"
    origin = BASE
    needs = ("vehicle",)
    after = (Charge,)
    before = (MultipleCharge,)
    text = "A unit that destroyed a transport by shooting may charge those who were in it."
    kinds = (CHARGE,)
    marks = (RODE_IN, BROKE_OPEN)

    def vehicle_damaged(self, game: Game, unit: Unit, wound: Wound) -> None:
        for passenger in passengers_of(game, unit):
            game.mark(passenger, RODE_IN, unit.id + 1)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if by.id >= 0 and by.shot_at == unit.id and game.phase == "shooting":
            game.mark(by, BROKE_OPEN, unit.id + 1)

    def _rode_in(self, unit: Unit, enemy: Unit) -> bool:
        return enemy.marks.get(RODE_IN.name, 0) == unit.marks.get(BROKE_OPEN.name, -1)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.has(BROKE_OPEN.name) and can_charge(game, unit):
            move = at_best_roll(plan_move(game, unit, "charge"))
            for enemy in game.enemies(unit):
                if self._rode_in(unit, enemy):
                    offer_charge(game, game.rule(Charge), decision, move, enemy.id, CHARGE_AT)

    def charged(self, game: Game, unit: Unit, target: Unit, move: Move) -> None:
        if self._rode_in(unit, target):
            game.note(self)
