"""The wounds that would pass each way between a unit and the enemies round it."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.geometry import FAR, TINY, length
from wargym.core.profiles import Profile
from wargym.core.terrain import NO_SAVE, STOREY
from wargym.core.units import NO_MODEL, Model, Unit
from wargym.observe.surroundings import (
    ENEMIES_SIGHTED,
    Neighbour,
    charge_range,
    stride,
    threat_reach,
)
from wargym.rules.shooting.phase import longest_range
from wargym.rules.wounds.estimates import blow_damage, shooting_damage

CLOSE_RANGE: Final = 8.0
LONGEST_STRIDE: Final = 12.0
LONGEST_CHARGE: Final = 27.5  # with a stride and a run

# A profile keeps its odds against others in slots, by their serials. After the serial come:
CLOSE: Final = 1
CLOSE_MOVED: Final = 2
AT_RANGE: Final = 3
AT_RANGE_MOVED: Final = 4
MELEE: Final = 5
SLOT_SIZE: Final = 6
SLOTS: Final = 64


def odds_at(firer: Profile, target: Profile) -> i64:
    """Where `firer.odds` has the wounds that one model expects to deal another in a turn."""
    at = (target.serial & (SLOTS - 1)) * SLOT_SIZE
    if len(firer.odds) == 0 or firer.odds[at] != float(int(target.serial)):
        _work_out(firer, target, at)
    return at


def _work_out(firer: Profile, target: Profile, at: i64) -> None:
    if len(firer.odds) == 0:
        firer.odds = vec[float]([-1.0] * (SLOTS * SLOT_SIZE))
    odds = firer.odds
    close = min(firer.reach, CLOSE_RANGE)
    odds[at + CLOSE] = shooting_damage(firer, target, close, False, NO_SAVE)
    odds[at + CLOSE_MOVED] = shooting_damage(firer, target, close, True, NO_SAVE)
    odds[at + AT_RANGE] = shooting_damage(firer, target, firer.reach, False, NO_SAVE)
    odds[at + AT_RANGE_MOVED] = shooting_damage(firer, target, firer.reach, True, NO_SAVE)
    odds[at + MELEE] = (firer.attacks + 1) * blow_damage(firer, target)
    odds[at] = float(int(target.serial))


def _weigh_its_attacks(near: Neighbour, mine: Profile, closest: float) -> None:
    enemy = near.unit
    pace = stride(enemy)
    near.its_range = -FAR if enemy.locked or near.reach == 0.0 else near.reach + pace
    near.its_reach = threat_reach(enemy, pace)
    if closest > max(near.its_range, near.its_reach):
        return
    last = NO_MODEL.profile
    fire = melee = all_fire = all_melee = 0.0
    for model in enemy.models:
        if model.profile is not last:
            last = model.profile
            at = odds_at(last, mine)
            fire, melee = last.odds[at + CLOSE], last.odds[at + MELEE]
        all_fire += fire
        all_melee += melee
    near.its_fire = all_fire
    near.its_melee = all_melee


def _weigh_my_fire(unit: Unit, near: Neighbour) -> None:
    last = NO_MODEL.profile
    close = moving = still = 0.0
    for model in unit.models:
        if model.profile is not last:
            last = model.profile
            at = odds_at(last, near.model.profile)
            odds = last.odds
            close = odds[at + CLOSE_MOVED]
            moving, still = odds[at + AT_RANGE_MOVED], odds[at + AT_RANGE]
        near.my_close_fire += close
        near.my_fire += moving
        near.my_still_fire += still


def weigh_up(
    unit: Unit,
    anchor: Model,
    enemies: list[Neighbour],
    x: float,
    y: float,
    step: float,
    with_wounds: bool,
) -> list[Neighbour]:
    """Fill in the enemies' estimates. Returns those that can matter within `step` of a point."""
    my_range = longest_range(unit)
    guns = anchor.profile.guns
    if guns and guns[0].blast_radius > 0.0 and enemies:
        my_range -= enemies[0].radius  # the marker's centre must be in range
    my_reach = charge_range(unit)
    with_wounds = with_wounds and len(unit.models) > 0
    mine = unit.models[-1].profile if with_wounds else anchor.profile
    threats: list[Neighbour] = []
    nearest = enemies[0].gap + enemies[0].model.bound + step if enemies else 0.0
    for near in enemies:
        least_gap = near.gap - step - anchor.radius
        if with_wounds and least_gap <= max(near.reach + LONGEST_STRIDE, LONGEST_CHARGE):
            apart = max(0.0, length(near.x - x, near.y - y) - step)
            closest = apart - near.radius - anchor.radius - TINY
            _weigh_its_attacks(near, mine, closest)
        if near.unit.inside < 0:
            if near.z <= STOREY:
                near.my_reach = my_reach
            if with_wounds and least_gap <= my_range and not near.unit.locked:
                near.my_range = my_range
                _weigh_my_fire(unit, near)
        longest = max(max(near.its_range, near.its_reach), max(near.my_range, near.my_reach))
        if len(threats) < ENEMIES_SIGHTED or near.gap - step <= nearest or least_gap <= longest:
            threats.append(near)
    return threats
