"""The choices that a mission asks for before the battle, and off the table."""

from typing import Final

from wargym.core.geometry import length, summed
from wargym.core.terrain import NEAREST_EDGE, NO_SAVE
from wargym.core.units import Unit
from wargym.core.view import View
from wargym.observe.surroundings import stride
from wargym.rules.missions.goals import HOLD, TOUCH
from wargym.rules.missions.parts.targets import Targets
from wargym.rules.wounds.estimates import blow_damage, hit_damage, points_of
from wargym_agents.scripted.scoring import only, tagged
from wargym_agents.scripted.tacticians.mission_plan import Plan
from wargym_agents.scripted.tacticians.sizing_up import is_brawler, own_units

SET_UP_KINDS: Final = frozenset(
    ["order", "seize", "role", "edge", "place-marker", "name-target", "combat-squads", "write-off"]
)
WITHIN_REACH: Final = 48.0


def set_up_scores(view: View, plan: Plan) -> list[float]:
    decision = view.asked()
    kind = decision.kind
    if kind == "order":
        return only(view, tagged(view, "order.second" if _wants_last_word(plan) else "order.first"))
    if kind == "seize":
        return only(view, int(not _wants_last_word(plan)))
    if kind == "role":
        units = own_units(view)
        attacks = summed([points_of(u) * (1.0 if is_brawler(u) else -0.5) for u in units]) > 0.0
        return only(view, tagged(view, "role.attacker" if attacks else "role.defender"))
    if kind == "edge":
        return [_zone_score(view, plan, option.x, option.y) for option in decision.options]
    if kind == "place-marker":
        return [_marker_score(view, option.x, option.y) for option in decision.options]
    if kind == "name-target":
        return _naming_scores(view)
    if kind == "combat-squads":
        return only(view, int(_splits(plan, view.unit(decision.unit_id))))
    return [_write_off_score(view, plan, index) for index in range(len(decision.options))]


def _wants_last_word(plan: Plan) -> bool:
    """Whether ground is worth more than kills: the second player takes it with no reply."""
    ground = summed([g.pays * (-1.0 if g.sort == TOUCH else 1.0) for g in plan.outlook.goals])
    return ground > summed(plan.outlook.kill_worth)


def _zone_score(view: View, plan: Plan, x: float, y: float) -> float:
    """A zone is better for the markers and the cover that are near it."""
    score = 0.0
    for front in plan.fronts:
        if front.goal.marker >= 0:
            nearness = 1.0 - front.goal.shape.distance(x, y) / WITHIN_REACH
            score += nearness * front.pays / 100.0
    for piece in view.table.areas:
        score += 0.1 * max(0.0, 1.0 - 2.0 * piece.shape.distance(x, y) / WITHIN_REACH)
    return score


def _marker_score(view: View, x: float, y: float) -> float:
    """In cover, and near its own edge or its army; or in the middle, if it has neither yet."""
    table = view.table
    score = 0.3 * float(table.area_cover(x, y) < NO_SAVE)
    units = own_units(view)
    if view.friends:
        centres = [friend.centre() for friend in view.friends]
        gap = summed([length(x - at[0], y - at[1]) for at in centres]) / len(centres)
    elif units and units[0].edge != NEAREST_EDGE:
        gap = table.distance_to(units[0].edge, x, y)
    else:
        gap = 0.2 * length(x - table.width / 2.0, y - table.depth / 2.0)
    return score - gap / 24.0


def _hardiness(view: View, unit: Unit) -> float:
    """The turns that a unit would last against the whole of the other army."""
    target = unit.models[-1].profile
    harm = 0.0
    for other in view.units:
        if other.team != unit.team and not other.gone:
            for model in other.models:
                guns = model.profile.guns
                harm += max([0.0, *[gun.shots * hit_damage(gun, target, NO_SAVE) for gun in guns]])
                harm += blow_damage(model.profile, target)
    hides = 3.0 if unit.has("independent") else 1.0 if is_brawler(unit) else 1.5
    return hides * unit.wounds / max(0.1, harm)


def _naming_scores(view: View) -> list[float]:
    """Its own hardiest or the enemy's frailest; for a captive, whoever is least missed."""
    decision = view.asked()
    rule = view.rules.by_slot[decision.options[0].slot]
    is_captive = isinstance(rule, Targets) and rule.captive_at is not None
    scores: list[float] = []
    for option in decision.options:
        unit = view.unit(option.value)
        score = _hardiness(view, unit)
        if is_captive:
            mobility = 0.0 if unit.has("drop-pod") else stride(unit)
            score = min(score, 1.0) * mobility * 20.0 / (points_of(unit) + 20.0)
        scores.append(score if unit.team == view.team else -score)
    return scores


def _splits(plan: Plan, squad: Unit) -> bool:
    """Two halves hold two goals, but give away two kills."""
    goals = [goal for goal in plan.outlook.goals if squad.id in goal.claimants]
    pays = max([0.0, *[goal.pays for goal in goals]])
    places = sum([1 if goal.sort == HOLD else 2 for goal in goals if 4.0 * goal.pays >= pays])
    return places >= 2 and pays > 2.0 * plan.outlook.life_worth[squad.id]


def _write_off_score(view: View, plan: Plan, index: int) -> float:
    """A remnant with no errand makes way for a fresh unit, if that gives nothing away."""
    if index == 0:
        return 0.0
    unit = view.unit(view.asked().options[index].value)
    is_spent = 3 * len(unit.models) <= unit.size and not plan.party(unit.id).leads
    is_free = plan.outlook.life_worth[unit.id] <= 0.0
    return 1.0 if is_spent and is_free and plan.outlook.turns_left >= 2.0 else -1.0
