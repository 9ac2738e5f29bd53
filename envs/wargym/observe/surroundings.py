"""The units round a decision, summed up once so that each option's features are cheap."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import FAR
from wargym.core.profiles import Profile
from wargym.core.spatial.sight import Eye
from wargym.core.terrain import NO_SAVE, STOREY
from wargym.core.units import NO_MODEL, Model, Unit
from wargym.rules.movement.space import ranking
from wargym.rules.wounds.estimates import shooting_damage

MOST_WEIGHED: Final = 24  # of each side's units
ENEMIES_SIGHTED: Final = 3


@final
@mypyc_attr(acyclic=True)
class Neighbour:
    """Another unit, by its model nearest to the point of view."""

    def __init__(self, unit: Unit, model: Model, gap: float, wounds: float, reach: float) -> None:
        self.unit: Final = unit
        self.model: Final = model
        self.gap = gap
        self.x = model.x
        self.y = model.y
        self.radius = model.radius
        self.z = model.z
        self.wounds = wounds  # of the whole unit
        self.reach = reach  # of its longest gun
        self.eye: Eye | None = None  # for the few enemies whose sight is traced
        self.sees = 0.0  # 1 if that reaches the place that is being weighed
        self.untraced = 1.0
        # Filled in for enemies by `weigh_up`: wounds a turn each way, and from how far.
        self.its_fire = 0.0
        self.its_range = -FAR
        self.its_melee = 0.0
        self.its_reach = -FAR
        self.my_fire = 0.0
        self.my_close_fire = 0.0
        self.my_still_fire = 0.0
        self.my_range = -FAR
        self.my_reach = -FAR


@final
@mypyc_attr(acyclic=True)
class Side:
    """One team's units on the table, from a point of view, in one pass over their models."""

    def __init__(self, units: list[Unit], skipping: Unit, x: float, y: float) -> None:
        found = [_neighbour(unit, x, y) for unit in units]
        models = 0
        wounds = 0.0
        kept: i64 = len(found)
        gaps = vec[float]([0.0] * kept)
        at: i64 = 0
        for near in found:
            models += len(near.unit.models)
            wounds += near.wounds
            gaps[at] = math.inf if near.unit is skipping else near.gap
            kept -= i64(near.unit is skipping)
            at += 1
        order = ranking(gaps)
        self.nearest = [found[order[rank]] for rank in range(min(i64(MOST_WEIGHED), kept))]
        self.models = float(models)
        self.wounds = wounds


def _neighbour(unit: Unit, x: float, y: float) -> Neighbour:
    index: i64 = 0
    best: i64 = 0
    least = FAR * FAR
    wounds = 0
    reach = 0.0
    for model in unit.models:
        square = (model.x - x) * (model.x - x) + (model.y - y) * (model.y - y)
        best = index if square < least else best
        least = min(least, square)
        wounds += model.wounds
        reach = max(reach, model.profile.reach)
        index += 1
    model = unit.models[best] if index > 0 else NO_MODEL
    return Neighbour(unit, model, model.gap_to(x, y), float(wounds), reach)


def stride(unit: Unit) -> float:
    """How far a unit can be expected to move before it shoots or charges."""
    lead = unit.lead
    if unit.inside >= 0 or lead.z > STOREY:
        return 0.0
    if lead.hull is not None:
        return 12.0 if "fast" in unit.traits else 6.0
    return 12.0 if unit.has("jump") or "jetbike" in unit.traits or "bike" in unit.traits else 6.0


def charge_range(unit: Unit) -> float:
    if unit.lead.hull is not None:
        return -FAR
    return 12.0 if "beast" in unit.traits else 6.0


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
