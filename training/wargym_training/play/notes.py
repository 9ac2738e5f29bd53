"""Why options that a player would look for are not there, and what some of them risk."""

from itertools import product
from statistics import fmean

from wargym.core.decisions import ENGINE, Decision, Option
from wargym.core.declarations import ATTACKING, PASS
from wargym.core.game import Game
from wargym.core.settings import BASE
from wargym.core.units import Unit
from wargym.render.guides.guide import guide_of, with_inches
from wargym.rules.assault.melee import STRIKE
from wargym.rules.morale.leadership import leadership_test
from wargym.rules.shooting.phase import SHOOT
from wargym.rules.vehicles.condition import (
    COMBAT_SPEED,
    CRUISING,
    SHAKEN,
    STUNNED,
    firing_speed,
    speed_for,
)


def speed_warning(vehicle: Unit, distance: float) -> str:
    """What going so far does to a vehicle's guns."""
    if not (vehicle.is_vehicle and vehicle.lead.profile.guns):
        return ""
    speed = firing_speed(vehicle, speed_for(distance))
    if speed >= CRUISING:
        return "too fast to fire this turn"
    return "only one main gun can then fire" if speed == COMBAT_SPEED else ""


def morale_odds(twin: Game, decision: Decision) -> str:
    """What taking a morale test needs. The rules that modify it may change `twin`."""
    unit = twin.unit(decision.unit_id)
    test = leadership_test(unit, decision.data, True)
    test.margin, test.modifier = decision.value, -decision.value
    test.auto_fail = unit.falling_back
    for rule in twin.hooks.modify_test:
        rule.modify_test(twin, test)
    if test.auto_pass or test.auto_fail:
        return f"it {'passes' if test.auto_pass else 'fails'} with no roll"
    most = max(2, test.leadership + test.modifier)  # a double 1 always passes
    chance = fmean(a + b <= most for a, b in product(range(1, 7), repeat=2))
    return f"it stays on {most} or less on 2D6 ({chance:.0%} on one roll), and otherwise falls back"


def _why_no_shot(unit: Unit) -> str:
    if unit.is_vehicle and unit.lead.has(STUNNED.name):
        return "It is stunned, so it can neither move nor fire this turn."
    if unit.is_vehicle and unit.lead.has(SHAKEN.name):
        return "It is shaken, so it cannot fire this turn."
    if unit.is_vehicle and firing_speed(unit, speed_for(unit.travelled)) >= CRUISING:
        return f'It moved {unit.travelled:.0f}", which is too fast to fire.'
    guns = [gun for model in unit.models for gun in model.profile.guns]
    if unit.moved and not unit.is_vehicle and any(gun.kind == "heavy" for gun in guns):
        return "It moved, so its heavy weapons cannot fire. No other gun has a target."
    return "None of its guns has a target in range and sight, so it cannot shoot."


def restriction_on(game: Game, decision: Decision) -> str:
    """What a rule of the scenario forbids, if it takes away places or targets."""
    twin, again = game.clone(), decision.with_options([])
    unit = twin.unit(decision.unit_id)
    if decision.sort.passing:
        again.options.append(Option(ENGINE, PASS, decision.sort.passing))
    for rule in twin.hooks.offering(decision.sort):
        rule.offer(twin, unit, again)
    for rule in twin.hooks.restricting(decision.sort):
        aimed = sum(o.has_place or o.target >= 0 for o in again.options)
        rule.restrict(twin, unit, again)
        is_cut = sum(o.has_place or o.target >= 0 for o in again.options) < aimed
        if is_cut and game.rules.origin_of(rule) != BASE:
            said = f"A rule takes some options away: {with_inches(rule.text)}"
            return guide_of(game.rules).restriction(rule) or said
    return ""


def note_on(game: Game, decision: Decision) -> str:
    if decision.sort is SHOOT and all(o.sort.family != ATTACKING for o in decision.options):
        return _why_no_shot(game.unit(decision.unit_id))
    if decision.sort is STRIKE:
        return 'Each model with a choice of foes is asked. "Bot: finish phase" answers the rest.'
    return guide_of(game.rules).note(game, decision) or restriction_on(game, decision)
