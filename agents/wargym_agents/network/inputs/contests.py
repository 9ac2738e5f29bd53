"""How each goal of a mission stands between the two forces."""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wargym.core.game import SET_UP, Game
from wargym.core.geometry import clamp
from wargym.core.view import View
from wargym.rules.missions.endings import SHORTEST, turns_left
from wargym.rules.missions.goals import ENTER, HOLD, Goal, gap_at, kept_goals
from wargym.rules.missions.ledger import Ledger, ledger_of, worth_of
from wargym.rules.missions.vocabulary.filters import ANY_UNITS
from wargym.rules.missions.vocabulary.part import points_of
from wargym_agents.network.inputs.forces import Fighter, Force, Forces, closeness

UNTIMED_TURNS: Final = 4.0  # taken to be left in a game of no set length
NEAR: Final = 9.0
RUN: Final = 2.5
OFF_TABLE_GAP: Final = 20.0
CONTESTING: Final = 0.3  # what a unit that can only contest is worth, beside one that can claim


def arrival(gap: float, fighter: Fighter, moves: float) -> float:
    """A rough chance that it is at a goal when the game ends."""
    if gap <= 0.0:
        return 1.0
    speed = fighter.pace * 0.85 + RUN
    spare = (moves * speed - gap) / speed
    return clamp(0.4 + 0.5 * spare, 0.0, 0.9) * float(fighter.pace > 0.0 and moves > 0.0)


@final
@mypyc_attr(acyclic=True)
class Presence:
    """One force at one goal."""

    def __init__(self) -> None:
        self.claimants = 0.0  # that are there now
        self.contesters = 0.0
        self.claim = 0.0  # the chance that a claimant will be there in the end
        self.contest = 0.0
        self.mass = 0.0  # its points near by


@final
@mypyc_attr(acyclic=True)
class Contest:
    """`pays` and `denies` are shares of the stakes. `others` is the own force but for one unit."""

    def __init__(self, goal: Goal, stakes: float) -> None:
        self.goal = goal
        self.pays = goal.pays / stakes
        self.denies = goal.denies / stakes
        self.own = Presence()
        self.others = Presence()
        self.enemy = Presence()
        self.may_claim = False  # the unit that `others` leaves out
        self.may_contest = False

    def held(self, by: Presence, against: Presence) -> float:
        """How many times a force would be paid now."""
        if self.goal.sort == ENTER:
            return by.claimants
        return float(by.claimants > 0.0 and against.contesters == 0.0)

    def share(self) -> float:
        """The own force's, of the points near by."""
        return (self.own.mass + 20.0) / (self.own.mass + self.enemy.mass + 40.0)


def _enlist(
    presence: Presence, one: Fighter, gap: float, claims: bool, contests: bool, chance: float
) -> None:
    lasts = chance * one.points / (one.points + 30.0)
    if claims:
        presence.claimants += float(gap <= 0.0)
        presence.claim += (1.0 - presence.claim) * lasts
    if contests:
        presence.contesters += float(gap <= 0.0)
        presence.contest += (1.0 - presence.contest) * lasts
    presence.mass += one.points * closeness(gap, NEAR)


def _try_filters(game: Game, goal: Goal, one: Fighter) -> None:
    if one.claim_filter is not goal.units:
        one.claim_filter, one.suits = goal.units, goal.units.matches(game, one.unit)
    rivals = goal.count.contested_by
    if one.contest_filter is not rivals:
        one.contest_filter, one.contests = rivals, rivals.matches(game, one.unit)


def _goals(game: Game, team: int, is_mission: bool) -> list[Goal]:
    """Outside a mission, every objective counts the same, and anyone may hold it."""
    goals = kept_goals(game, team)
    if is_mission:
        return goals
    goals = goals.copy()
    for zone in game.table.zones:
        if zone.is_objective:
            goal = Goal(zone.name, HOLD, zone.shape, 3.0, ANY_UNITS)
            goal.pays = goal.denies = 1.0
            goals.append(goal)
    return goals


@final
class Contests:
    """It also fills in each fighter's `moves`, `bounty`, `claims`, `holds` and `role`."""

    def __init__(self, view: View, forces: Forces, acting_id: int) -> None:
        game, team = view._game, view.team
        ledger: Ledger = ledger_of(game.rules)
        is_mission = len(ledger.prizes) > 0
        self.least_turns, self.turns, _ = turns_left(game)
        if not is_mission and SHORTEST.name not in game.settings:
            self.least_turns, self.turns = int(UNTIMED_TURNS), UNTIMED_TURNS
        goals = _goals(game, team, is_mission)
        everyone = forces.own.fighters + forces.enemy.fighters
        ground = kills = lead = usual = 0.0
        for goal in goals:
            ground += (goal.pays + goal.denies) / 2.0
            usual = max(usual, max(goal.pays, goal.denies))
        for one in everyone:
            one.moves = self._moves(game, one)
            if is_mission:
                one.bounty = worth_of(game, one.unit, team)
                kills += abs(one.bounty) / 2.0
        for name, worth in ledger.worths.items():
            lead += worth * (points_of(game, name, team) - points_of(game, name, 1 - team))
        stakes = max(1.0e-6, ground + kills + abs(lead))
        for one in everyone:
            one.bounty /= stakes
        self.ground = ground / stakes
        self.lead = lead / stakes
        # What one goal or one kill is usually worth.
        self.usual = max(1.0e-3, max(usual, 2.0 * kills / max(1, len(everyone))) / stakes)
        self.all = [Contest(goal, stakes) for goal in goals]
        for contest in self.all:
            self._weigh(game, contest, forces.own, contest.own, acting_id)
            self._weigh(game, contest, forces.enemy, contest.enemy, acting_id)

    def _moves(self, game: Game, one: Fighter) -> float:
        body = one.body
        moves = self.turns - float(body.falling_back or body.locked or body.grounded > 0)
        if game.phase != SET_UP:
            if game.active == body.team:
                is_early = game.phase == "movement" and not body.moved
                moves -= 0.0 if is_early else 0.8 if game.phase != "assault" else 1.0
            elif game.first == body.team:
                moves -= 1.0
        return max(0.0, moves)

    def _weigh(
        self, game: Game, contest: Contest, force: Force, presence: Presence, acting_id: int
    ) -> None:
        goal = contest.goal
        is_own = presence is contest.own
        pays = contest.pays if is_own else contest.denies
        is_held, is_entered = goal.sort == HOLD, goal.sort == ENTER
        for one in force.fighters:
            unit = one.unit
            gap = gap_at(goal, one.x, one.y, -one.extent) if one.is_placed else OFF_TABLE_GAP
            if one.is_placed and gap < 4.0:  # near enough for the very models to matter
                model = one.body.nearest_to(goal.shape.x, goal.shape.y)
                gap = gap_at(goal, model.x, model.y, -model.radius)
                if goal.wholly:
                    gap = gap_at(goal, one.x, one.y, one.extent)
            if not is_entered and goal.carrier == unit.id:
                gap = 0.0
            _try_filters(game, goal, one)
            claims = pays > 0.0 and (unit.id == goal.only if goal.only >= 0 else one.suits)
            contests = is_held and one.contests
            chance = arrival(gap, one, one.moves)
            _enlist(presence, one, gap, claims, contests, chance)
            one.claims = one.claims or claims
            denies = contest.denies if is_own else contest.pays
            at_stake = pays if claims else CONTESTING * denies * float(contests)
            one.role = max(one.role, at_stake * chance)
            if gap <= 0.0 and (claims or contests):
                one.holds += (contest.pays + contest.denies) / 2.0
            if is_own and (one.body.id == acting_id or unit.id == acting_id):
                contest.may_claim = contest.may_claim or claims
                contest.may_contest = contest.may_contest or contests
            elif is_own:
                _enlist(contest.others, one, gap, claims, contests, chance)
