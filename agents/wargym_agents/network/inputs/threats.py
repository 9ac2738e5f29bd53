"""What one unit could do to one enemy in a turn, and what that would be worth."""

import math
from typing import Final, final

from mypy_extensions import mypyc_attr

from wargym.core.geometry import FAR, clamp
from wargym.core.units import NO_MODEL
from wargym.observe.surroundings import charge_range
from wargym.observe.threats import AT_RANGE, AT_RANGE_MOVED, CLOSE_MOVED, MELEE, odds_at
from wargym_agents.network.inputs.contests import Contests
from wargym_agents.network.inputs.forces import Fighter

ARMY_WORTH: Final = 6.0  # beside a goal's or a kill's 1, while three turns or more are left
PRIZE_WORTH: Final = 0.7
RAPID_RANGE: Final = 12.0
SLACK: Final = 4.0  # the inches over which being in reach goes from no to yes
FLEET_RUN: Final = 3.5
LEAP: Final = 2.0  # out of a transport
PASSENGER_FIRE: Final = 0.6
UNCHARGED: Final = 0.65  # the blows of a unit that is charged, beside those of one that charges
ROUT: Final = 0.7  # the loser's further wounds, for each that it lost by


def within(gap: float, reach: float) -> float:
    return clamp(0.5 + (reach - gap) / SLACK, 0.0, 1.0)


def _saturated(share: float) -> float:
    return share / math.sqrt(1.0 + share * share)


@final
@mypyc_attr(acyclic=True)
class Combatant:
    """A fighter, with what it is worth to the mission and the best that it could do next."""

    def __init__(self, fighter: Fighter, scale: float, contests: Contests) -> None:
        unit, body = fighter.unit, fighter.body
        self.fighter = fighter
        self.wounds = max(1.0, fighter.wounds)
        material = ARMY_WORTH * min(1.0, contests.turns / 3.0) * fighter.points / scale
        self.price = material + fighter.role / contests.usual / math.sqrt(contests.turns)
        self.prize = PRIZE_WORTH * abs(fighter.bounty) / contests.usual  # for its last wound
        self.is_aboard = unit.carrier >= 0
        self.is_exposed = not self.is_aboard and unit.inside < 0
        self.is_locked = body.locked
        is_idle = body.falling_back or body.grounded > 0
        self.pace = 0.0 if is_idle or body.locked else fighter.pace
        self.fire = 0.0 if body.locked or fighter.is_shaken else 1.0
        self.lunge = -FAR if is_idle else charge_range(unit) + FLEET_RUN * float(unit.has("fleet"))
        self.may_leap = True  # to charge after its transport has moved
        if self.is_aboard:
            self.may_leap = body.has("open-topped") or body.has("assault-ramp")
            self.pace = 12.0 if self.may_leap and not fighter.is_stuck else 6.0
            self.fire *= PASSENGER_FIRE
            self.lunge += LEAP
        elif body.locked:
            self.lunge = LEAP
        # `Matchups` fills in the rest. Each is a worth, of its best target.
        self.shot = 0.0  # in its next turn
        self.charge = 0.0
        self.shot_now = 0.0  # in what is left of this turn
        self.charge_now = 0.0
        self.other_shot = 0.0  # at anyone but the acting unit
        self.other_charge = 0.0
        self.charged_now = 0.0  # the best charge at it that a friend of the acting unit has

    def loss(self, wounds: float) -> float:
        """What so many wounds on it are worth."""
        if wounds <= 0.0:
            return 0.0
        share = _saturated(wounds / self.wounds)
        finishing = share if self.wounds <= 1.0 else share * share * share
        return self.price * share + self.prize * finishing


@final
@mypyc_attr(acyclic=True)
class Threat:
    """`close`, `moving`, `still` and `melee` are wounds. `charge` is a worth, less its cost."""

    def __init__(self, attacker: Combatant, target: Combatant) -> None:
        self.attacker = attacker
        self.target = target
        struck, last = target.fighter.usual.profile, NO_MODEL.profile
        close = moving = still = melee = 0.0
        each_close = each_moving = each_still = each_melee = 0.0
        for model in attacker.fighter.unit.models:
            if model.profile is not last:
                last = model.profile
                at = odds_at(last, struck)
                odds = last.odds
                each_close, each_moving = odds[at + CLOSE_MOVED], odds[at + AT_RANGE_MOVED]
                each_still, each_melee = odds[at + AT_RANGE], odds[at + MELEE]
            close += each_close
            moving += each_moving
            still += each_still
            melee += each_melee
        fire = 0.0 if target.is_locked else attacker.fire
        self.close = fire * close
        self.moving = fire * moving
        self.still = fire * still
        self.melee = melee if last.length == 0.0 else 0.0
        self.charge = 0.0

    def shots(self, gap: float, pace: float, may_stand: bool) -> float:
        """The wounds of its best volley, if it may move so far first."""
        reach = self.attacker.fighter.reach
        wounds = self.still * within(gap, reach) if may_stand else 0.0
        wounds = max(wounds, self.moving * within(gap - pace, reach))
        return max(wounds, self.close * within(gap - pace, min(reach, RAPID_RANGE)))

    def assault(self, gap: float, pace: float) -> float:
        """The worth of its charge, times the chance that it reaches."""
        return self.charge * within(gap - pace, self.attacker.lunge)

    def weigh_charge(self, reply: "Threat") -> None:
        attacker, target = self.attacker, self.target
        dealt, taken = self.melee, UNCHARGED * reply.melee
        lead = attacker.fighter.usual.profile.initiative - target.fighter.usual.profile.initiative
        if lead > 0:
            taken *= 1.0 - _saturated(dealt / target.wounds)
        elif lead < 0:
            dealt *= 1.0 - _saturated(taken / attacker.wounds)
        margin = ROUT * (dealt - taken)
        if target.fighter.usual.profile.is_vehicle or attacker.fighter.usual.profile.is_vehicle:
            margin = 0.0
        gain = target.loss(dealt + max(0.0, margin))
        self.charge = gain - attacker.loss(taken + max(0.0, -margin))
