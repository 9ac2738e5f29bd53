"""The units round a decision, summed up once so that each option's features are cheap."""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wargym.core.geometry import FAR
from wargym.core.profiles import Profile
from wargym.core.sight import Eye
from wargym.core.terrain import NO_SAVE, STOREY
from wargym.core.units import NO_MODEL, Model, Unit
from wargym.rules.estimates import blow_damage, shooting_damage

ENEMIES_WEIGHED: Final = 24
ENEMIES_SIGHTED: Final = 3
CLOSE_RANGE: Final = 8.0
ODDS_KEPT: Final = 500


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
        self.eye: Eye | None = None  # for the few enemies whose sight is traced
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


def threat_reach(unit: Unit, pace: float = -1.0) -> float:
    """From how far it could charge in its next turn."""
    if unit.falling_back or unit.grounded > 0 or unit.inside >= 0 or unit.lead.z > STOREY:
        return -FAR
    if unit.locked:
        return 3.0
    return (
        (stride(unit) if pace < 0.0 else pace)
        + charge_range(unit)
        + (3.5 if unit.has("fleet") else 0.0)
    )


def fire_of(unit: Unit, target: Profile, distance: float, moved: bool) -> float:
    total = each = 0.0
    last = NO_MODEL.profile
    for model in unit.models:
        if model.profile is not last:
            last = model.profile
            each = shooting_damage(last, target, distance, moved, NO_SAVE)
        total += each
    return total


@final
@mypyc_attr(acyclic=True)
class Odds:
    """Wounds that one model expects to deal another in a turn. It is worked out once."""

    def __init__(self, firer: Profile, target: Profile) -> None:
        close = min(firer.reach, CLOSE_RANGE)
        self.close = shooting_damage(firer, target, close, False, NO_SAVE)
        self.close_moved = shooting_damage(firer, target, close, True, NO_SAVE)
        self.far = shooting_damage(firer, target, firer.reach, False, NO_SAVE)
        self.far_moved = shooting_damage(firer, target, firer.reach, True, NO_SAVE)
        self.melee = (firer.attacks + 1) * blow_damage(firer, target)


def odds_of(firer: Profile, target: Profile) -> Odds:
    odds: Odds | None = firer.odds.get(target.serial)
    if odds is None:
        if len(firer.odds) > ODDS_KEPT:
            firer.odds.clear()  # some scenarios make new profiles in every game
        odds = firer.odds[target.serial] = Odds(firer, target)
    return odds


def weigh_up(unit: Unit, enemies: list[Neighbour]) -> None:
    """Estimate the damage that would pass each way between a unit and each enemy."""
    mine = unit.models[-1].profile
    for near in enemies:
        enemy = near.unit
        last = NO_MODEL.profile
        odds = NO_ODDS
        reach = 0.0
        for model in enemy.models:
            if model.profile is not last:
                last = model.profile
                odds = odds_of(last, mine)
                reach = max(reach, last.reach)
            near.its_fire += odds.close
            near.its_melee += odds.melee
        last = NO_MODEL.profile
        for model in unit.models:
            if model.profile is not last:
                last = model.profile
                odds = odds_of(last, near.model.profile)
            near.my_close_fire += odds.close_moved
            near.my_fire += odds.far_moved
            near.my_still_fire += odds.far
        pace = stride(enemy)
        near.its_range = -FAR if enemy.locked or reach == 0.0 else reach + pace
        near.its_reach = threat_reach(enemy, pace)


NO_ODDS: Final = Odds(NO_MODEL.profile, NO_MODEL.profile)
