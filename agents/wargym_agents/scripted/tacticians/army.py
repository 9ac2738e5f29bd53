"""How a sensible hobbyist handles an army. A scenario's tactician adds its own errands."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Option
from wargym.core.geometry import FAR
from wargym.core.terrain import NO_SAVE, STOREY
from wargym.core.units import Unit
from wargym.core.view import View
from wargym.observe.layout import (
    CAN_CHARGE,
    CAN_SHOOT,
    DAMAGE,
    ENEMY_DISTANCE,
    FINISHES,
    IS_ATTACK,
    OBJECTIVE_DISTANCE,
    RISK,
    ROW,
    SUPPORT,
    TARGET_WORTH,
)
from wargym.rules.missions.muster import DEDICATED_TO
from wargym.rules.units.types import is_mounted
from wargym.rules.vehicles.condition import IMMOBILISED, is_stuck
from wargym.rules.vehicles.passengers import seats_needed
from wargym_agents.scripted.scoring import (
    NO_REASON,
    FeatureWeights,
    ScoringAgent,
    best_of,
    only,
    tagged,
)
from wargym_agents.scripted.tacticians.sizing_up import (
    allows_charge,
    can_hurt,
    cargo_of,
    enemy_gap,
    facing_factor,
    has_shot,
    is_battery,
    is_brawler,
    is_outranged,
    own_units,
    points_lost,
)
from wargym_agents.scripted.tacticians.stances import (
    BOMBARD,
    BRAWL,
    FERRY,
    FIREFIGHT,
    NEVER,
    SURVIVE,
)
from wargym_agents.scripted.tacticians.teamwork import (
    awaits_passengers,
    awaits_searchlight,
    is_boxed_in,
    should_screen,
)

PLACING: Final = frozenset(
    ["deploy", "infiltrate", "arrive", "enter", "come-on", "deep-strike", "ring"]
)
MOVING_KINDS: Final = frozenset(["move", "run", "consolidate", "regroup", "scout", "escape"])
CHARGE_IN: Final = FeatureWeights(
    {DAMAGE: 3.0, FINISHES: 1.2, RISK: -0.9, SUPPORT: 0.3, IS_ATTACK: 0.05},
    {"move.jink": -0.01},
)
PLAIN: Final = FeatureWeights({DAMAGE: 2.0, FINISHES: 1.0, RISK: -1.0, TARGET_WORTH: 0.1})
ASSAULT_REACH: Final = 11.0  # a move and a charge, with a little to spare
RIDING_RANGE: Final = 24.0  # any nearer the enemy, and a squad would only have to get out again
# A volley is valued in points. Any unit is worth more to finish off.
FINISHING_WORTH: Final = 100.0
FAIR_VOLLEY: Final = 25.0  # it scores 1, and the best score 2
VEHICLE_FIRST: Final = 1.4  # few guns can hurt one, so those that can should try
FLEEING_LAST: Final = 0.7
BAD_TRADE: Final = 1.5  # the points that gunners would lose in a charge, for each that they gain


def volley_score(points: float) -> float:
    """The score of whatever gains so many points in the Shooting phase."""
    return 2.0 * points / (abs(points) + FAIR_VOLLEY)


def _share_with_lasguns(squad: Unit) -> float:
    """Weapon teams carry them too, but fire their heavy weapons."""
    firsts = [model.profile.guns[0].name for model in squad.models if model.profile.guns]
    return firsts.count("lasgun") / len(squad.models)


def prefer(scores: list[float], index: int) -> None:
    """Put an option, if there is one, just above the rest."""
    if index >= 0:
        scores[index] = max(scores) + 0.1


@mypyc_attr(allow_interpreted_subclasses=True)
class ArmyTactician(ScoringAgent):
    """Brawlers close in, gunners keep to cover, and transports deliver their passengers.

    A subclass steers it through `position_weights`, `objective_weight`, `priority` and
    `option_bonus`, or takes over decisions.
    """

    def position_weights(self, view: View, unit: Unit) -> FeatureWeights:
        """What a unit looks for in a place."""
        if unit.lead.profile.seats > 0:
            cargo = cargo_of(view, unit)
            closes = cargo.id >= 0 and (is_brawler(cargo) or unit.has("drop-pod"))
            return FERRY if closes else FIREFIGHT
        if is_battery(unit):
            return BOMBARD
        if 3 * len(unit.models) <= unit.size:
            return SURVIVE
        return BRAWL if is_brawler(unit) else FIREFIGHT

    def objective_weight(self, view: View, unit: Unit) -> float:
        """How much it matters that a unit nears its objective; 1 outweighs most other things."""
        return 0.0

    def priority(self, view: View, target: Unit) -> float:
        """How many times its usual worth it is to shoot at an enemy."""
        return 1.0

    def option_bonus(self, view: View, unit: Unit, option: Option) -> float:
        """An addition to the score of any one option of a move or a charge."""
        return 0.0

    def score_options(self, view: View) -> list[float]:
        decision = view.asked()
        kind = decision.kind
        unit = view.unit(decision.unit_id)
        if kind in MOVING_KINDS or kind in PLACING:
            return self.place_scores(view, unit, self.position_weights(view, unit))
        if kind == "shoot":
            return self.shoot(view, unit)
        if kind == "charge":
            return self.charge(view, unit)
        if kind == "disembark":
            return self.disembark(view, unit)
        if kind == "give-order":
            return self.give_order(view)
        if kind == "attach":
            return self.attach(view, unit)
        if kind == "go-to-ground":
            return only(view, int(self.goes_to_ground(view, unit)))
        if kind == "waaagh":
            return only(view, int(view.rows(1 << DAMAGE)[ROW + DAMAGE] > 0.7 or view.turn >= 5))
        if kind == "start-aboard" or kind == "seize":
            return only(view, 1)
        return PLAIN.scores(view)

    def scores_with_bonus(self, view: View, unit: Unit, weights: FeatureWeights) -> list[float]:
        scores = weights.scores(view)
        for index, option in enumerate(view.asked().options):
            bonus = self.option_bonus(view, unit, option)
            if bonus != 0.0:
                scores[index] += bonus
        return scores

    def place_scores(self, view: View, unit: Unit, weights: FeatureWeights) -> list[float]:
        scores = self.scores_with_bonus(view, unit, weights)
        if unit.lead.hull is not None or unit.has("jump") or is_mounted(unit):
            # Terrain is a danger to these, and area terrain gives a hull no cover.
            terrain_penalty = 0.45 if unit.lead.hull is not None else 0.15
            for index, option in enumerate(view.asked().options):
                if option.has_place and view.table.area_cover(option.x, option.y) < NO_SAVE:
                    scores[index] -= terrain_penalty if unit.on_table else 2.0 * terrain_penalty
                scores[index] -= terrain_penalty * float(option.rough)
        if weights is BRAWL:
            for index, option in enumerate(view.asked().options):
                scores[index] -= 0.3 * option.z / STOREY
        if view.asked().kind == "move":
            self._weigh_moving(view, unit, weights, scores)
        elif view.asked().kind == "deep-strike":
            rows = view.rows(1 << RISK)
            for index in range(len(scores)):
                scores[index] -= 0.1 * points_lost(unit, rows[index * ROW + RISK])
        boarding = tagged(view, "embark")
        if boarding >= 0:
            is_near = weights is not SURVIVE and enemy_gap(view, unit) < RIDING_RANGE
            if is_near or is_stuck(view.unit(view.asked().options[boarding].value)):
                scores[boarding] += NEVER
        objective_weight = self.objective_weight(view, unit)
        if objective_weight != 0.0:
            rows = view.rows(1 << OBJECTIVE_DISTANCE)
            for index in range(len(scores)):
                scores[index] -= 3.0 * objective_weight * rows[index * ROW + OBJECTIVE_DISTANCE]
        if (weights is BRAWL or weights is FERRY) and view.asked().kind == "move":
            waiting = tagged(view, "wait")
            if waiting >= 0 and is_boxed_in(view, unit):
                prefer(scores, waiting)
        return scores

    def _weigh_moving(
        self, view: View, unit: Unit, weights: FeatureWeights, scores: list[float]
    ) -> None:
        """What the features miss about a move in the Movement phase."""
        options = view.asked().options
        if weights is FIREFIGHT or weights is BOMBARD:
            staying = -1.0 if not has_shot(view, unit) else 1.5 if weights is BOMBARD else 0.0
            for index, option in enumerate(options):
                scores[index] += 0.0 if option.has_place else staying
        is_ramp = weights is FERRY and unit.has("assault-ramp")
        is_squad = weights is FIREFIGHT and len(unit.models) > 1
        if is_ramp or (is_squad and is_outranged(unit, enemy_gap(view, unit))):
            rows = view.rows(1 << ENEMY_DISTANCE)
            for index in range(len(scores)):
                scores[index] -= 2.0 * rows[index * ROW + ENEMY_DISTANCE]
        if is_mounted(unit):  # a turbo-boost ends its turn
            rows = view.rows(1 << CAN_SHOOT)
            for index, option in enumerate(options):
                if option.tag == "move.turbo":
                    for column in [CAN_SHOOT, CAN_CHARGE]:
                        scores[index] -= (
                            weights.weights.get(column, 0.0) * rows[index * ROW + column]
                        )
        screen = tagged(view, "move.screen")
        if screen >= 0 and should_screen(view, unit):
            scores[screen] += 1.0 - NO_REASON

    def shot_scores(self, view: View, unit: Unit) -> list[float]:
        """By the points that each shot should destroy, less those that it may cost."""
        options = view.asked().options
        scores = [0.0] * len(options)
        rows = view.rows(1 << DAMAGE | 1 << FINISHES | 1 << RISK)
        for index, option in enumerate(options):
            if option.target < 0:
                scores[index] = NO_REASON if option.tag == "wait" else 0.0
                continue
            at = index * ROW
            target = view.unit(option.target)
            gain = points_lost(target, rows[at + DAMAGE])
            gain *= VEHICLE_FIRST if target.is_vehicle else 1.0
            gain += rows[at + FINISHES] * FINISHING_WORTH
            if target.is_vehicle and gain > 0.0:
                gain *= facing_factor(unit, option, target)
            if gain <= 0.0:
                scores[index] = NEVER
                continue
            gain *= self.priority(view, target) * (FLEEING_LAST if target.falling_back else 1.0)
            gain -= points_lost(unit, rows[at + RISK])
            scores[index] = volley_score(gain)
        return scores

    def shoot(self, view: View, unit: Unit) -> list[float]:
        """The best shot, unless running, waiting or holding fire serves the unit better."""
        options = view.asked().options
        scores = self.shot_scores(view, unit)
        weights = self.position_weights(view, unit)
        gap = enemy_gap(view, unit)
        fleet = unit.has("fleet")
        for index, option in enumerate(options):
            if option.tag == "run":
                scores[index] = self.run_score(view, unit, weights, gap)
            elif option.tag == "smoke":
                is_exposed = view.rows(1 << RISK)[index * ROW + RISK] < 0.0
                scores[index] = (0.25 if view.turn <= 2 else 0.02) if is_exposed else NEVER
            elif weights is BRAWL and option.target >= 0 and gap <= 6.0:
                # It must charge what it shoots at, and casualties may leave it out of reach.
                near = unit.gap(view.unit(option.target)) <= (3.0 if fleet else 4.5)
                if not (near and allows_charge(unit, option)):
                    scores[index] = NEVER
        waiting = tagged(view, "wait")
        if waiting >= 0 and weights is not BRAWL:
            best = options[best_of(scores)]
            target = view.unit(best.target)
            if (best.tag != "run" and not target.is_vehicle and awaits_passengers(view, unit)) or (
                target.id >= 0 and awaits_searchlight(view, unit, target)
            ):
                prefer(scores, waiting)
        return scores

    def give_order(self, view: View) -> list[float]:
        """The order that adds most to what a squad would do anyway."""
        scores = PLAIN.scores(view)
        for index, option in enumerate(view.asked().options):
            if index == 0 or option.tag == "orders.get-back":
                continue
            squad = view.unit(option.value)
            weights = self.position_weights(view, squad)
            gap = enemy_gap(view, squad)
            haste = self.run_score(view, squad, weights, gap)
            runs = haste >= 1.0 or (haste >= 0.2 and not has_shot(view, squad))
            if option.tag == "orders.move":
                scores[index] = 0.3 * haste if runs else NEVER
            elif option.tag == "orders.incoming":
                scores[index] = 0.3 if self.digs_in(view, squad) and not runs else NEVER
            elif runs or (weights is BRAWL and gap <= 6.0):
                scores[index] = NEVER
            elif option.tag == "orders.rank-fire":
                scores[index] *= _share_with_lasguns(squad)
        return scores

    def run_score(self, view: View, unit: Unit, weights: FeatureWeights, gap: float) -> float:
        if weights is BRAWL:
            if unit.has("fleet"):
                return 1.5 if gap > 3.0 else 0.01
            return NEVER if gap <= 6.0 else 0.9
        return 0.6 if weights is SURVIVE else 0.01 + 0.6 * self.objective_weight(view, unit)

    def charge(self, view: View, unit: Unit) -> list[float]:
        scores = self.scores_with_bonus(view, unit, CHARGE_IN)
        weights = self.position_weights(view, unit)
        charge_bonus = 0.4 if weights is BRAWL else -1.0 if weights is SURVIVE else 0.0
        options = view.asked().options
        rows = view.rows(1 << DAMAGE | 1 << RISK)
        for index, option in enumerate(options):
            if option.target < 0:
                continue
            scores[index] += charge_bonus
            target = view.unit(option.target)
            others: tuple[int, ...] = option.data if isinstance(option.data, tuple) else ()
            if not all(can_hurt(unit, view.unit(id)) for id in (target.id, *others)):
                scores[index] -= 1.0
            elif weights is not BRAWL:
                gain = points_lost(target, rows[index * ROW + DAMAGE]) * self.priority(view, target)
                if points_lost(unit, rows[index * ROW + RISK]) > BAD_TRADE * gain:
                    scores[index] -= 1.5
        if options[best_of(scores)].target >= 0 or tagged(view, "move.jink") < 0:
            return scores
        scores = self.place_scores(view, unit, SURVIVE)
        return [NEVER if o.target >= 0 else scores[at] for at, o in enumerate(options)]

    def disembark(self, view: View, unit: Unit) -> list[float]:
        """Brawlers leap out when they can charge. Gunners do when they have a close shot."""
        transport = view.unit(unit.carrier)
        gap = enemy_gap(view, transport)
        is_open = transport.has("open-topped")
        brawls = is_brawler(unit)
        if brawls:
            stride = 3.0 if unit.has("fleet") else 0.0
            reach = stride + (8.0 if transport.moved else ASSAULT_REACH + 2.0)
            may_charge = is_open or transport.has("assault-ramp") or not transport.moved
            leaves = gap <= reach and may_charge
        else:
            near = gap <= (11.0 if transport.moved else 16.0)
            is_spent = self.position_weights(view, unit) is SURVIVE
            leaves = not (is_open or is_spent) and near and has_shot(view, transport)
        stranded = transport.lead.has(IMMOBILISED.name) and (brawls or not is_open)
        return self.leave_or_stay(view, unit, leaves or stranded)

    def leave_or_stay(self, view: View, unit: Unit, leaves: bool) -> list[float]:
        may_stay = not view.asked().options[0].has_place
        if may_stay and not leaves:
            return only(view, 0)
        scores = self.place_scores(view, unit, BRAWL if is_brawler(unit) else FIREFIGHT)
        if may_stay:
            scores[0] = -FAR
        return scores

    def attach(self, view: View, unit: Unit) -> list[float]:
        """A character joins a squad that fights as it does, and costs it no speed or seat."""
        scores = [0.0]
        for option in view.asked().options[1:]:
            squad = view.unit(option.value)
            score = 1.0 + min(squad.wounds, 12) / 24.0
            score += 0.6 * float(is_brawler(squad) == is_brawler(unit))
            for pace in ["jump", "jetbike", "bike", "infiltrate", "scout", "fleet"]:
                score -= 0.9 * float(squad.has(pace) and not unit.has(pace))
            for other in own_units(view):
                if other.marks.get(DEDICATED_TO.name, 0) == squad.id + 1:
                    fits = seats_needed(squad) + seats_needed(unit) <= other.lead.profile.seats
                    score += 0.3 if fits else -0.9
            scores.append(score)
        return scores

    def digs_in(self, view: View, unit: Unit) -> bool:
        """It gives up its next turn only if staying alive is all that is left for it to do."""
        is_spent = self.position_weights(view, unit) is SURVIVE
        return is_spent and enemy_gap(view, unit) > ASSAULT_REACH

    def goes_to_ground(self, view: View, unit: Unit) -> bool:
        return self.digs_in(view, unit) and view.rows(1 << RISK)[ROW + RISK] < -0.2
