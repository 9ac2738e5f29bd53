"""Sizing up the runners of They're Everywhere!, who make for the safe edge."""

from typing import Final

from wargym.core.game import SET_UP
from wargym.core.geometry import FAR, clamp
from wargym.core.units import NOBODY, Unit
from wargym.core.view import View
from wargym.rules.missions.endings import turns_left
from wargym.scenarios.everywhere.armies import ATTACKER, DEFENDER, is_ordinary_trooper
from wargym.scenarios.everywhere.divide import SENT
from wargym.scenarios.everywhere.outpost import safe_line
from wargym.scenarios.everywhere.victory import EVACUEES, has_evacuated

START: Final = 12.0  # about where a runner deploys, from the west edge
HALF_LIFE: Final = 2.5  # moves still to make, that halve its chance
THREATENING: Final = 18.0


def is_scoring(unit: Unit) -> bool:
    return unit.id >= 0 and is_ordinary_trooper(unit.models[-1])


def is_runner(view: View, unit: Unit) -> bool:
    """Whether a defending unit is on its way out with models who would score."""
    if not unit.has(SENT.name) or view.count(EVACUEES) > 0:
        return False
    if unit.lead.profile.seats == 0:
        return is_scoring(unit)
    return any(is_scoring(u) for u in view.units if u.carrier == unit.id and not u.gone)


def pace_of(unit: Unit) -> float:
    """About how far it goes in a turn, through a city."""
    if unit.lead.hull is None:
        return 8.0
    if unit.lead.has("immobilised"):
        return 0.0
    return 16.0 if unit.has("fast") else 11.0


def can_escape(view: View, unit: Unit) -> bool:
    """Whether it could still reach safety, if the game went its full length."""
    last: int = view.rules.settings["fixed_length"] or view.rules.settings["longest_game"]
    way = safe_line(view.table) - unit.lead.x
    return way <= max(8.0, pace_of(unit)) * (last + 1 - view.turn)


def leading_runner(view: View) -> Unit:
    """The defender's runner that will be out soonest, or NOBODY."""
    best = NOBODY
    least = FAR
    for unit in view.enemies:
        if is_runner(view, unit) and can_escape(view, unit) and not unit.falling_back:
            turns = (safe_line(view.table) - unit.lead.x) / max(7.0, pace_of(unit))
            if turns < least:
                best, least = unit, turns
    return best


def escape_outlook(view: View) -> dict[str, float]:
    """Of the likeliest runner: that it has the time, that it gets out, and how it is beset."""
    game = view._game
    in_time = chance = float(has_evacuated(game))
    beset = 0.0
    least, _, most = turns_left(game)
    for unit in view.units:
        is_able = unit.team == DEFENDER and not (unit.gone or unit.falling_back)
        if is_able and unit.carrier < 0 and is_runner(view, unit):
            way = safe_line(view.table) - (unit.lead.x if unit.on_table else START)
            moves = max(0.0, way) / max(7.0, pace_of(unit))
            has_moved = unit.moved or view.phase not in (SET_UP, "movement")
            needed = moves + float(game.active == DEFENDER and has_moved) + float(unit.locked)
            timely = clamp((most + 0.5 - needed) / (most - least + 1.0), 0.0, 1.0)
            own = timely / (1.0 + moves / HALF_LIFE)
            if own > chance:
                in_time, chance, beset = timely, own, own * _threat(view, unit)
    return {"in_time": in_time, "escapes": chance, "beset": beset}


def _threat(view: View, runner: Unit) -> float:
    gap = THREATENING
    if runner.on_table:
        for enemy in view._game.force(ATTACKER):
            gap = min(gap, runner.gap(enemy))
    return 1.0 - gap / THREATENING
