"""Sharing an army among a mission's goals. Every worth here is in army points.

The plan is made afresh from the position, so it needs no memory and follows every turn of luck.
It is a greedy assignment: the unit that adds most to some goal, less the fighting that it gives
up, is sent there, and so on until no unit adds anything.
"""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.game import SET_UP
from wargym.core.geometry import clamp
from wargym.core.units import INERT, NOBODY, Unit
from wargym.core.view import View
from wargym.rules.missions.goals import ENTER, HOLD, TOUCH, Goal, Prospects, gap_at, prospects
from wargym.rules.movement.space import anchor_of
from wargym.rules.units.types import is_mounted
from wargym.rules.vehicles.condition import IMMOBILISED
from wargym.rules.wounds.estimates import points_of
from wargym_agents.scripted.bodies import body_of, extent_of
from wargym_agents.scripted.tacticians.sizing_up import is_battery, is_outranged, worth_of

# Inches in a turn, less what terrain and detours take.
WALK: Final = 5.0
RUN: Final = 3.0
RIDE: Final = 10.5
DASH: Final = 6.0  # what a turbo-boost or going flat out adds
HEAD_START: Final = 10.0  # how far from its edge a unit deploys

STAKES: Final = 1.5  # all that a mission pays is worth so many times an army
SEVERAL: Final = 3.0  # the units that may be expected to enter a zone
FOOTHOLD: Final = 60.0  # a goal's first defender counts as so much stronger
STURDY: Final = 60.0  # a unit of this cost is as likely as not to last
LONG_GUN: Final = 30.0
CONTENDING_RANGE: Final = 40.0
IDLING: Final = 0.04  # of a unit's cost, for each turn away from the fight
STANDS_OUT: Final = 1.5  # times a unit's own worth, a bounty changes how it is played
LEAST_GAIN: Final = 4.0
NOT_SENT: Final = -1


@final
@mypyc_attr(acyclic=True)
class Party:
    """A unit with all who travel in it, and the errand that the plan gives it."""

    def __init__(self, view: View, unit: Unit, outlook: Prospects) -> None:
        self.unit = unit
        self.fighter = unit  # its passengers, if it has any
        self.points = points_of(unit)
        self.extent = extent_of(unit)
        anchor = anchor_of(unit)
        self.x = anchor.x
        self.y = anchor.y
        self.pace, self.haste = _speeds(unit)
        # The moves and the runs that it is sure to have before the battle ends.
        is_active = view.is_own_turn == (unit.team == view.team)
        has_played = not is_active and outlook.moves_last != (unit.team == view.team)
        moves = runs = float(outlook.least_turns_left)
        phase = view.phase
        if phase != SET_UP and (has_played or is_active):
            is_early = is_active and phase == "movement"
            moves -= float(not is_early or unit.moved)
            runs -= float(not is_early and (has_played or phase != "shooting" or unit.ran))
        held_up = float(not unit.is_free and (unit.on_table or phase != SET_UP))
        self.moves = max(0.0, moves - held_up)
        self.runs = max(0.0, runs - held_up)
        self.claims = 0  # a bit for each goal
        self.contests = 0
        self.bounty = 0.0  # what its death is worth to its enemy, beyond its cost
        self.errand = NOT_SENT
        self.gap = 0.0  # from its errand's goal
        self.worth = 0.0  # what the errand adds
        self.leads = False  # the goal has no claimant before it

    def margin(self, goal: Goal, index: int) -> float:
        """How far inside a goal its middle must be. Below zero, its fringe will do."""
        if not self.claims >> index & 1 or goal.sort == TOUCH:
            return -0.6 * self.extent
        if goal.wholly:
            return 1.0 + 1.5 * self.extent
        return 1.0 if goal.reach == 0.0 else -0.6 * self.extent

    def gap_to(self, view: View, goal: Goal, index: int) -> float:
        unit = self.unit
        if unit.on_table:
            margin = self.margin(goal, index)
            gap = gap_at(goal, self.x, self.y, margin)
            if margin > 0.0 or gap > WALK:
                return gap
            model = unit.nearest_to(goal.shape.x, goal.shape.y)
            return gap_at(goal, model.x, model.y, -model.radius)
        if unit.has("drop-pod") or unit.has("to-deep-strike"):
            return HEAD_START / 2.0
        gap = view.table.distance_to(unit.edge, goal.shape.x, goal.shape.y)
        gap -= goal.reach + min(goal.shape.half_width, goal.shape.half_depth)
        return max(1.0, gap - (HEAD_START if view.phase == SET_UP else 0.0))

    def range(self) -> float:
        return self.moves * self.pace + self.runs * self.haste


def _speeds(unit: Unit) -> tuple[float, float]:
    """Its move, and what it adds by giving up its shooting."""
    if unit.lead.has(IMMOBILISED.name):
        return 0.0, 0.0
    if unit.lead.hull is not None:
        return (WALK, RUN) if unit.has("lumbering") else (RIDE, DASH * float(unit.has("fast")))
    if is_mounted(unit):
        return RIDE, DASH
    return RIDE if unit.has("jump") else WALK, RUN * float(not unit.anyone_has("artillery"))


@final
@mypyc_attr(acyclic=True)
class Front:
    """The struggle for one goal: the chances that each side will be there when it pays."""

    def __init__(self, goal: Goal, rate: float, is_carried: bool) -> None:
        self.goal = goal
        self.pays = goal.pays * rate
        self.denies = goal.denies * rate
        self.is_urgent = goal.every_turn or goal.sort == TOUCH
        self.enemy_force = 0.0
        self.enemy_claim = 0.0
        self.enemy_claimants = 0.0
        self.force = 0.0
        self.claim = float(is_carried)
        self.presence = 0.0

    def _value(self, claim: float, presence: float, force: float) -> float:
        cleared = (force + FOOTHOLD) / (force + FOOTHOLD + self.enemy_force)
        if self.goal.sort != HOLD:
            stopped = self.denies * self.enemy_claim * force / (force + FOOTHOLD + self.enemy_force)
            return self.pays * claim * (0.5 + 0.5 * cleared) + 0.3 * stopped
        denied = self.denies * self.enemy_claim * presence * (0.2 + 0.8 * cleared)
        return self.pays * claim * cleared * (0.5 + 0.5 * cleared) + denied

    def _joined(self, party: Party, index: int, chance: float) -> tuple[float, float, float]:
        lasts = chance * (0.5 + 0.45 * party.points / (party.points + STURDY))
        claim, presence = self.claim, self.presence
        if party.claims >> index & 1:
            claim += lasts if self.goal.sort == ENTER else (1.0 - claim) * lasts
        if party.contests >> index & 1:
            presence += (1.0 - presence) * lasts
        return claim, presence, self.force + chance * party.points

    def gain(self, party: Party, index: int, chance: float) -> float:
        claim, presence, force = self._joined(party, index, chance)
        before = self._value(self.claim, self.presence, self.force)
        return self._value(claim, presence, force) - before

    def send(self, party: Party, index: int, chance: float) -> None:
        party.errand = index
        party.worth = self.gain(party, index, chance)
        is_first = self.claim < 0.4 or self.goal.sort == ENTER
        party.leads = is_first and self.pays > 0.0 and party.claims >> index & 1 == 1
        self.claim, self.presence, self.force = self._joined(party, index, chance)


@final
class Plan:
    def __init__(self, view: View) -> None:
        outlook = self.outlook = prospects(view)
        self.own: list[Party] = []
        self.enemies: list[Party] = []
        self.by_unit: list[Party | None] = [None] * len(outlook.kill_worth)
        members = self._gather(view)
        goals = outlook.goals
        stakes = (_total(outlook.kill_worth) + _total(outlook.life_worth)) / 2.0
        for goal in goals:
            times = min(SEVERAL, float(len(goal.claimants))) if goal.sort == ENTER else 1.0
            stakes += times * (goal.pays + goal.denies) / 2.0
        armies = _points_in(self.enemies, _points_in(self.own, 0.0)) / 2.0
        # Army points to one of the mission's. Models are worth less as the end nears.
        self.rate = STAKES * (0.7 + 2.3 / outlook.turns_left) * armies / max(stakes, 1.0e-6)
        self.fronts = [
            Front(goal, self.rate, goal.sort == TOUCH and view.unit(goal.carrier).team == view.team)
            for goal in goals
        ]
        for unit in members:
            party = self.party(unit.id)
            share = 1.0 if unit is party.unit or party.unit.lead.profile.seats == 0 else 0.3
            worth = outlook.kill_worth[unit.id] + outlook.life_worth[unit.id]
            party.bounty += share * worth * self.rate
        for index, front in enumerate(self.fronts):
            self._enter(front, index)
        count: i64 = len(goals)
        pulls = vec[float]([0.0] * (count * i64(len(self.enemies))))
        for number in range(i64(len(self.enemies))):
            self._foresee(view, self.enemies[number], pulls, number * count)
        for number in range(i64(len(self.enemies))):
            self._price(self.enemies[number], pulls, number * count)
        self._share_out(view)

    def party(self, unit_id: int) -> Party:
        """The one that a unit travels in."""
        party = self.by_unit[unit_id]
        assert party is not None
        return party

    def bounty_on(self, unit: Unit) -> float:
        """Its party's, if it is the head of one."""
        party = self._find(unit.id)
        return party.bounty if party is not None and party.unit.id == unit.id else 0.0

    def _find(self, unit_id: int) -> Party | None:
        return self.by_unit[unit_id] if unit_id >= 0 else None

    def is_marked(self, party: Party, army: list[Party]) -> bool:
        """Whether its bounty stands out, from its cost and from those of the rest of its army."""
        bounty = party.bounty
        if bounty < STANDS_OUT * worth_of(party.unit):
            return False
        others = _total([other.bounty for other in army]) - bounty
        return bounty * (len(army) - 1) > 2.5 * others

    def _gather(self, view: View) -> list[Unit]:
        """Form the parties. Returns the units that are in one."""
        members: list[Unit] = []
        riders: list[Unit] = []
        for unit in view.units:
            if unit.gone or unit.status == INERT or not unit.models:
                continue
            body = body_of(view, unit).id
            if body != unit.id and body != NOBODY.id:
                riders.append(unit)
            else:
                party = Party(view, unit, self.outlook)
                self.by_unit[unit.id] = party
                members.append(unit)
                (self.own if unit.team == view.team else self.enemies).append(party)
        for unit in riders:
            host = self._find(body_of(view, unit).id)
            if host is not None:
                members.append(unit)
                self.by_unit[unit.id] = host
                if unit.carrier >= 0:
                    host.fighter = unit
                    host.points += points_of(unit)
                    if host.pace == 0.0:
                        host.pace, host.haste = WALK, RUN
        return members

    def _enter(self, front: Front, index: int) -> None:
        """Note who may claim a goal, who may contest it, and who carries it."""
        goal = front.goal
        for id in goal.claimants:
            party = self._find(id)
            if party is not None:
                party.claims |= 1 << index
        for id in goal.contesters:
            party = self._find(id)
            if party is not None:
                party.contests |= 1 << index
        carrier = self._find(goal.carrier)
        if carrier is not None:
            carrier.bounty += max(front.pays, front.denies)

    def _chance(self, party: Party, front: Front, gap: float) -> float:
        """That it gets there in time; for a goal that pays each turn, the share that it gets."""
        if party.unit.falling_back:
            return 0.0
        if gap <= 0.0:
            return 1.0
        speed = party.pace + party.haste
        if speed == 0.0:
            return 0.0
        outlook = self.outlook
        overtime = float(outlook.most_turns_left - outlook.least_turns_left)
        late = (gap - party.range()) / speed + 0.4
        chance = clamp(1.0 - late / (overtime + 0.8), 0.0, 1.0)
        turns = gap / speed
        if front.is_urgent:
            chance *= max(0.0, 1.0 - 0.6 * turns / outlook.turns_left)
        return chance / (1.0 + 0.12 * turns)

    def _foresee(self, view: View, enemy: Party, pulls: vec[float], at: i64) -> None:
        """Share an enemy among the goals that it is near, and note its chance of being at each."""
        most, total = 0.01, 0.0
        for index, front in enumerate(self.fronts):
            gap = enemy.gap_to(view, front.goal, index)
            nearness = max(0.0, 1.0 - gap / CONTENDING_RANGE)
            pull = self._chance(enemy, front, gap) * nearness * nearness
            pulls[at + index] = pull
            most, total = max(most, pull), total + pull
        spread = most * math.sqrt(max(1.0, total))
        for index, front in enumerate(self.fronts):
            pull = pulls[at + index] * pulls[at + index] / spread
            pulls[at + index] = pull
            front.enemy_force += pull * enemy.points
            if enemy.claims >> index & 1:
                front.enemy_claimants += pull
                front.enemy_claim += (1.0 - front.enemy_claim) * min(0.9, 1.5 * pull)

    def _price(self, enemy: Party, pulls: vec[float], at: i64) -> None:
        """Add to an enemy's bounty its share in taking goals, and in keeping them from us."""
        lateness = 0.3 + 0.7 / self.outlook.least_turns_left
        for index, front in enumerate(self.fronts):
            at_stake = 0.0
            if enemy.contests >> index & 1:
                force = max(1.0, max(enemy.points, front.enemy_force))
                at_stake += front.pays * enemy.points / force
            if enemy.claims >> index & 1:
                rivals = 1.0 if front.goal.sort == ENTER else max(1.0, front.enemy_claimants)
                at_stake += front.denies / rivals
            at_stake *= 0.7 * pulls[at + index] * (1.0 if front.is_urgent else lateness)
            enemy.bounty += at_stake

    def _cost(self, party: Party, front: Front, gap: float, share: float) -> float:
        """The fighting that a party gives up: long guns by moving, the rest by standing idle."""
        if share > 0.0:
            return share * party.points * gap / max(1.0, party.pace)
        quiet = FOOTHOLD / (FOOTHOLD + front.enemy_force)
        return IDLING * party.points * quiet * self.outlook.turns_left

    def _share_out(self, view: View) -> None:
        count: i64 = len(self.fronts)
        if count == 0:
            return
        # These have a row for each party, and a column for each front.
        size = count * i64(len(self.own))
        gaps, chances = vec[float]([0.0] * size), vec[float]([0.0] * size)
        costs, gains = vec[float]([0.0] * size), vec[float]([0.0] * size)
        at: i64 = 0
        for party in self.own:
            share = _share_lost_by_moving(party)
            for index, front in enumerate(self.fronts):
                gap = party.gap_to(view, front.goal, index)
                is_barred = front.goal.sort == ENTER and not party.claims >> index & 1
                if front.goal.sort == TOUCH:
                    is_barred = self._find(front.goal.carrier) is party
                gaps[at] = gap
                chances[at] = 0.0 if is_barred else self._chance(party, front, gap)
                costs[at] = self._cost(party, front, gap, share)
                gains[at] = front.gain(party, index, chances[at]) - costs[at]
                at += 1
        best = self._best(gains)
        while best >= 0:
            party, index = self.own[best // count], int(best % count)
            front = self.fronts[index]
            party.gap = gaps[best]
            front.send(party, index, chances[best])
            at = best % count
            for party in self.own:
                if party.errand == NOT_SENT:
                    gains[at] = front.gain(party, index, chances[at]) - costs[at]
                at += count
            best = self._best(gains)

    def _best(self, gains: vec[float]) -> i64:
        """The place of the greatest gain by a party that is still free, or -1 if none is enough."""
        count: i64 = len(self.fronts)
        best: i64 = -1
        row: i64 = 0
        most = LEAST_GAIN
        for party in self.own:
            if party.errand == NOT_SENT:
                for at in range(row, row + count):
                    if gains[at] > most:
                        best, most = at, gains[at]
            row += count
        return best


def _share_lost_by_moving(party: Party) -> float:
    """Of its cost, for each turn. It is 0 for a party with no long guns."""
    if party.fighter is not party.unit or is_outranged(party.unit, LONG_GUN):
        return 0.0
    return 0.3 if is_battery(party.unit) else 0.08


def _total(numbers: list[float]) -> float:
    total = 0.0
    for number in numbers:
        total += number
    return total


def _points_in(parties: list[Party], start: float) -> float:
    for party in parties:
        start += party.points
    return start
