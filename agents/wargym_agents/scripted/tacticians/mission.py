"""How a sensible hobbyist plays any mission that is made of parts."""

from typing import Final, final

from librt.vecs import vec

from wargym.core.decisions import Option
from wargym.core.geometry import FAR, clamp, heading, length
from wargym.core.units import Unit
from wargym.core.view import View
from wargym.rules.missions.goals import ENTER, HOLD, TOUCH, gap_at
from wargym.rules.movement.formation import LINE_GAP
from wargym.rules.shooting.phase import longest_range
from wargym.rules.vehicles.condition import is_stuck
from wargym_agents.scripted.scoring import FeatureWeights, tagged
from wargym_agents.scripted.tacticians.army import (
    ASSAULT_REACH,
    ArmyTactician,
    prefer,
    volley_score,
)
from wargym_agents.scripted.tacticians.mission_plan import (
    NOT_SENT,
    STANDS_OUT,
    WALK,
    Party,
    Plan,
)
from wargym_agents.scripted.tacticians.mission_set_up import SET_UP_KINDS, set_up_scores
from wargym_agents.scripted.tacticians.sizing_up import (
    can_harm,
    can_hurt,
    enemy_gap,
    has_shot,
    worth_of,
)
from wargym_agents.scripted.tacticians.stances import (
    BRAWL,
    FERRY,
    GUARD,
    NEVER,
    SURVIVE,
)

DISPUTED: Final = 14.0  # an enemy this near a goal must be driven off
FAR_OFF: Final = 30.0  # from its goal, a unit does better to come on from a flank or from above
MERE_RIDE: Final = 60.0  # a transport that costs less has no guns to speak of
MOST_PRIORITY: Final = 8.0


@final
class MissionTactician(ArmyTactician):
    """Each unit fights as usual, on a leash that brings it to its goal by the time that pays."""

    def __init__(self) -> None:
        self.made: Plan | None = None  # for the decision in hand

    def score_options(self, view: View) -> list[float]:
        is_set_up = view.asked().kind in SET_UP_KINDS
        try:
            return (
                set_up_scores(view, self.plan(view)) if is_set_up else super().score_options(view)
            )
        finally:
            self.made = None

    def plan(self, view: View) -> Plan:
        plan = self.made
        if plan is None:
            plan = self.made = Plan(view)
        return plan

    def party(self, view: View, unit: Unit) -> Party:
        return self.plan(view).party(unit.id)

    def _bounty(self, view: View, unit: Unit) -> float:
        """What the mission adds to a unit's worth, as a multiple of that."""
        return self.plan(view).bounty_on(unit) / worth_of(unit)

    def priority(self, view: View, target: Unit) -> float:
        return clamp(1.0 + self._bounty(view, target), 0.0, MOST_PRIORITY)

    def position_weights(self, view: View, unit: Unit) -> FeatureWeights:
        usual = super().position_weights(view, unit)
        plan, party = self.plan(view), self.party(view, unit)
        if party.leads:
            goal = plan.fronts[party.errand].goal
            fights = (usual is BRAWL or usual is FERRY) and goal.carrier != party.fighter.id
            if fights:
                for enemy in plan.enemies:
                    if enemy.unit.on_table and gap_at(goal, enemy.x, enemy.y, 0.0) <= DISPUTED:
                        return usual
            return GUARD
        if any(front.goal.carrier == party.fighter.id for front in plan.fronts):
            return SURVIVE
        bounty = self._bounty(view, party.unit)
        is_hurt = 2 * len(unit.models) <= unit.size
        is_empty = (
            unit.lead.profile.seats > 0 and party.fighter is unit and party.points < MERE_RIDE
        )
        if bounty >= STANDS_OUT and party.worth < bounty * worth_of(unit):
            if is_hurt or is_empty or plan.is_marked(party, plan.own):
                return SURVIVE
        return usual

    def place_scores(self, view: View, unit: Unit, weights: FeatureWeights) -> list[float]:
        scores = super().place_scores(view, unit, weights)
        party = self.party(view, unit)
        options = view.asked().options
        if party.errand == NOT_SENT and weights is SURVIVE:
            return scores
        is_placed = party.unit.on_table
        prey = self._prey(view, party) if party.errand == NOT_SENT else None
        losses = vec[float]([0.0] * len(options))
        for index, option in enumerate(options):
            x, y = (option.x, option.y) if option.has_place else (party.x, party.y)
            if not (option.has_place or is_placed):
                losses[index] = -1.0
            elif prey is not None:
                reach = 0.0 if weights is BRAWL else 0.75 * longest_range(party.fighter)
                losses[index] = 0.05 * max(0.0, length(prey.x - x, prey.y - y) - reach)
            elif party.errand != NOT_SENT:
                losses[index] = self._loss(view, party, option)
        # Only differences count, or a far goal would make every place worse than the reserves.
        least = FAR
        for loss in losses:
            least = min(least, loss) if loss >= 0.0 else least
        for index in range(len(options)):
            if losses[index] > least:
                scores[index] = scores[index] - (losses[index] - least)
        if party.errand != NOT_SENT:
            self._shortcuts(view, party, scores)
        return scores

    def _loss(self, view: View, party: Party, option: Option) -> float:
        """How badly an option leaves a party placed for its errand."""
        front = self.plan(view).fronts[party.errand]
        goal, kind = front.goal, view.asked().kind
        x, y = (option.x, option.y) if option.has_place else (party.x, party.y)
        margin = party.margin(goal, party.errand)
        margin += party.extent * float(option.spread and goal.wholly)
        gap = gap_at(goal, x, y, margin) if option.has_place else party.gap
        if goal.sort == TOUCH and option.tag == "move.flat-out":  # nobody can get out after it
            gap += WALK
        if option.rough and party.pace == WALK and kind == "move":  # it may fall short
            short_x, short_y = party.x + 0.7 * (x - party.x), party.y + 0.7 * (y - party.y)
            gap = (gap + gap_at(goal, short_x, short_y, margin)) / 2.0
        worth = min(3.0, party.worth / 100.0)
        moves = party.moves - float(kind == "move" or kind == "arrive" or kind == "enter")
        leash = 0.0 if front.is_urgent else 0.8 * max(0.0, moves) * party.pace
        late = max(0.0, gap - leash)
        loss = worth * (0.3 * late + 1.5 * min(1.0, late) * float(leash == 0.0))
        if party.leads:  # it goes early, and well in, so that losses leave it in range
            return loss + 0.07 * gap + 0.04 * min(4.0, gap_at(goal, x, y, margin + 3.0))
        return loss + 0.015 * gap

    def _prey(self, view: View, party: Party) -> Party | None:
        """The enemy that is best worth hunting, if any stands out from the rest."""
        plan = self.plan(view)
        best: Party | None = None
        most = 0.0
        for enemy in plan.enemies:
            if enemy.unit.on_table and plan.is_marked(enemy, plan.enemies):
                lure = enemy.bounty / (12.0 + length(enemy.x - party.x, enemy.y - party.y))
                if lure > most and can_harm(party.fighter, enemy.unit):
                    best, most = enemy, lure
        return best

    def _shortcuts(self, view: View, party: Party, scores: list[float]) -> None:
        """Other ways to a goal than walking: a flank, the sky, a ride, or a longer line."""
        kind = view.asked().kind
        if kind == "deploy" and party.gap > FAR_OFF:
            prefer(scores, max(tagged(view, "deploy.outflank"), tagged(view, "deploy.deep-strike")))
        if kind != "move":
            return
        boarding = tagged(view, "embark")
        if boarding >= 0 and party.leads and party.gap > 3.0 * WALK:
            if not is_stuck(view.unit(view.asked().options[boarding].value)):
                prefer(scores, boarding)
        is_due = party.moves <= 2.0 or self.plan(view).fronts[party.errand].is_urgent
        held = self._held(view, party) if is_due else []
        if len(held) > 1:
            prefer(scores, tagged(view, "pass"))
        elif held and self._spans(view, party, held[0]):
            prefer(scores, tagged(view, "move.stretch"))

    def _held(self, view: View, party: Party) -> list[int]:
        """The markers that a party may claim and has a model at."""
        held: list[int] = []
        for index, front in enumerate(self.plan(view).fronts):
            goal = front.goal
            if goal.sort == HOLD and goal.marker >= 0 and party.claims >> index & 1:
                model = party.unit.nearest_to(goal.shape.x, goal.shape.y)
                if gap_at(goal, model.x, model.y, -model.radius) == 0.0:
                    held.append(index)
        return held

    def _spans(self, view: View, party: Party, held: int) -> bool:
        """Whether stringing out would reach a second marker from the one that it is at."""
        stretch = tagged(view, "move.stretch")
        if stretch < 0:
            return False
        option, unit = view.asked().options[stretch], party.unit
        ux, uy = heading(option.aim_x - option.x, option.aim_y - option.y)
        span = (2.0 * unit.lead.radius + LINE_GAP) * (len(unit.models) - 1)
        fronts = self.plan(view).fronts
        first = fronts[held].goal
        for index, front in enumerate(fronts):
            goal = front.goal
            if index != held and goal.marker >= 0 and party.claims >> index & 1:
                dx, dy = goal.shape.x - party.x, goal.shape.y - party.y
                model = unit.nearest_to(goal.shape.x, goal.shape.y)
                is_ahead = dx * ux + dy * uy > 0.95 * length(dx, dy)
                if is_ahead and gap_at(goal, model.x, model.y, 0.0) <= WALK:
                    return gap_at(goal, first.shape.x, first.shape.y, -first.reach) <= span
        return False

    def run_score(self, view: View, unit: Unit, weights: FeatureWeights, gap: float) -> float:
        """A run is worth the share of its errand that it would otherwise be late for."""
        usual = super().run_score(view, unit, weights, gap)
        party = self.party(view, unit)
        if party.errand == NOT_SENT:
            return usual
        front = self.plan(view).fronts[party.errand]
        if party.gap <= 0.0:
            return NEVER if party.leads and weights is not BRAWL else usual
        if front.is_urgent:
            need = 0.5 / self.plan(view).outlook.turns_left
        else:
            short = party.gap - party.moves * party.pace + party.moves
            need = clamp(short / (3.0 * max(1.0, party.runs)), 0.0, 1.0) / max(1.0, party.runs)
        if weights is BRAWL and gap <= 6.0 and not unit.has("fleet") and party.moves > 0.0:
            return usual
        return max(usual, volley_score(need * party.worth))

    def option_bonus(self, view: View, unit: Unit, option: Option) -> float:
        """A charge is better for a bounty, and for ending on a goal that is about to pay."""
        if option.target < 0 or view.asked().kind != "charge":
            return 0.0
        target, party = view.unit(option.target), self.party(view, unit)
        if not can_hurt(unit, target):
            return 0.0
        bonus = 0.1 * min(3.0, self._bounty(view, target))
        if party.errand == NOT_SENT:
            return bonus
        front = self.plan(view).fronts[party.errand]
        if front.goal.sort == ENTER and party.worth > 2.0 * worth_of(unit):
            return NEVER  # it has only to arrive
        if party.moves > 1.0 and not (front.is_urgent and party.leads):
            return bonus
        after = gap_at(front.goal, option.x, option.y, -1.0)
        mark = target.nearest_to(front.goal.shape.x, front.goal.shape.y)
        if party.gap <= 0.0 and gap_at(front.goal, mark.x, mark.y, -mark.radius) <= 0.0:
            return bonus  # it is contested anyway
        change = float(after <= 0.0) - float(party.gap <= party.moves * WALK / 2.0)
        return bonus + change * min(3.0, party.worth / 50.0)

    def disembark(self, view: View, unit: Unit) -> list[float]:
        """Those with an errand ride to it. They get out to pick things up, or to fight for it."""
        party = self.party(view, unit)
        transport = party.unit
        if party.errand == NOT_SENT:
            return super().disembark(view, unit)
        if party.leads and party.gap > 0.0 and is_stuck(transport):
            return self.leave_or_stay(view, unit, True)
        goal = self.plan(view).fronts[party.errand].goal
        is_loose = goal.sort == TOUCH and goal.carrier < 0
        if is_loose and unit.id in goal.claimants and transport.id not in goal.claimants:
            return self.leave_or_stay(view, unit, party.gap <= (3.0 if transport.moved else WALK))
        moves = party.moves - float(not transport.moved)
        is_far = party.gap > WALK * (max(0.0, moves - 1.0) + float(not transport.moved))
        if party.leads and (is_far or party.gap > 2.0 * WALK):
            return self.leave_or_stay(view, unit, False)
        return super().disembark(view, unit)

    def digs_in(self, view: View, unit: Unit) -> bool:
        """So does a holder that has no shot, or no more turns."""
        party = self.party(view, unit)
        if party.errand == NOT_SENT:
            return super().digs_in(view, unit)
        if party.gap > 0.0:
            return False
        is_over = self.plan(view).outlook.most_turns_left == 1 and party.moves == 0.0
        is_idle = party.leads and not has_shot(view, unit) and enemy_gap(view, unit) > ASSAULT_REACH
        return is_over or is_idle or super().digs_in(view, unit)
