"""The units round a decision, summed up once so that each option's features are cheap."""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wargym.core.geometry import FAR
from wargym.core.profiles import Profile
from wargym.core.terrain import NO_SAVE, STOREY
from wargym.core.units import NO_MODEL, Model, Unit
from wargym.rules.estimates import melee_damage, shooting_damage
from wargym.rules.shooting import longest_range

ENEMIES_WEIGHED: Final = 24
ENEMIES_SIGHTED: Final = 3
FRIENDS_WEIGHED: Final = 12


@final
@mypyc_attr(acyclic=True)
class Neighbour:
    """Another unit, by its model nearest to the point of view."""

    def __init__(self, unit: Unit, model: Model, gap: float) -> None:
        self.unit = unit
        self.model = model
        self.gap = gap
        self.x = model.x
        self.y = model.y
        self.radius = model.radius
        # Filled in for enemies by `weigh_up`: wounds a turn each way, and from how far.
        self.its_fire = 0.0
        self.its_range = 0.0
        self.its_melee = 0.0
        self.its_reach = 0.0
        self.my_fire = 0.0
        self.my_close_fire = 0.0
        self.my_still_fire = 0.0


def neighbours(units: list[Unit], skipping: Unit, x: float, y: float, most: int) -> list[Neighbour]:
    """The nearest units, nearest first."""
    found: list[Neighbour] = []
    for unit in units:
        if unit is skipping:
            continue
        model = unit.nearest_to(x, y)
        gap = model.gap_to(x, y)
        at = len(found)
        if at == most:
            if gap >= found[at - 1].gap:
                continue
            at -= 1
        near = Neighbour(unit, model, gap)
        if at == len(found):
            found.append(near)
        while at > 0 and found[at - 1].gap > gap:
            found[at] = found[at - 1]
            at -= 1
        found[at] = near
    return found


def stride(unit: Unit) -> float:
    """How far a unit can be expected to move before it shoots or charges."""
    if unit.inside >= 0 or unit.lead.z > STOREY:
        return 0.0
    if unit.lead.hull is not None:
        return 12.0 if unit.has("fast") else 6.0
    return 12.0 if unit.has("jump") or unit.has("jetbike") or unit.has("bike") else 6.0


def charge_range(unit: Unit) -> float:
    if unit.lead.hull is not None:
        return -FAR
    return 12.0 if unit.has("beast") else 6.0


def threat_reach(unit: Unit) -> float:
    """From how far it could charge in its next turn."""
    if unit.falling_back or unit.grounded > 0 or unit.inside >= 0 or unit.lead.z > STOREY:
        return -FAR
    if unit.locked:
        return 3.0
    return stride(unit) + charge_range(unit) + (3.5 if unit.has("fleet") else 0.0)


def fire_of(unit: Unit, target: Profile, distance: float, moved: bool) -> float:
    total = each = 0.0
    last = NO_MODEL.profile
    for model in unit.models:
        if model.profile is not last:
            last = model.profile
            each = shooting_damage(last, target, distance, moved, NO_SAVE)
        total += each
    return total


def weigh_up(unit: Unit, enemies: list[Neighbour], my_range: float) -> None:
    """Estimate the damage that would pass each way between a unit and each enemy."""
    mine = unit.models[-1].profile
    before: Neighbour | None = None
    for near in enemies:
        enemy = near.unit
        theirs = near.model.profile
        alike = before is not None and before.model.profile is theirs
        if before is not None and alike and len(before.unit.models) == len(enemy.models):
            near.its_fire = before.its_fire
            near.its_melee = before.its_melee
            near.my_fire = before.my_fire
            near.my_close_fire = before.my_close_fire
            near.my_still_fire = before.my_still_fire
        else:
            near.its_fire = fire_of(enemy, mine, 8.0, False)
            near.its_melee = melee_damage(enemy, mine, 1)
            near.my_close_fire = fire_of(unit, theirs, min(my_range, 8.0), True)
            near.my_fire = fire_of(unit, theirs, my_range, True)
            near.my_still_fire = fire_of(unit, theirs, my_range, False)
        reach = longest_range(enemy)
        near.its_range = -FAR if enemy.locked or reach == 0.0 else reach + stride(enemy)
        near.its_reach = threat_reach(enemy)
        before = near
