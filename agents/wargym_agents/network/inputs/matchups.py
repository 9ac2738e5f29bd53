"""Inputs about who would hurt whom, from every pair of units.

They cost time with the square of the units, so a network reads them only if it names them.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.game import Game
from wargym.core.geometry import length
from wargym.observe.features import squash
from wargym.observe.layout import CAN_SHOOT, COVER, SEEN_BY
from wargym_agents.network.inputs.contests import Contests
from wargym_agents.network.inputs.encoder import Writer
from wargym_agents.network.inputs.forces import HEAVY, Fighter, Force, Forces, closeness
from wargym_agents.network.inputs.threats import Combatant, Threat, within

MATCHUP: Final = "matchup:"
MATCHUP_SUMMARY: Final = [
    f"{MATCHUP}{force}_{name}"
    for force in ["own", "enemy"]
    for name in ["shots", "charges", "shots_now", "charges_now", "combats"]
]
# Of a place: what the acting unit could do from there, and what could be done to it. An `extra`
# is the part that the enemy could not do as well to some other unit.
MATCHUP_PLACE: Final = [
    *["shot_now", "shot_next", "shot_lure", "charge_now", "charge_next", "charge_lure"],
    *["shot_at", "shot_at_extra", "shot_at_in_cover", "charged", "charged_extra", "charged_later"],
    "doom",
]
MATCHUP_TARGET: Final = [
    *["worth_killed", "menace", "menace_killed", "role", "cargo_spilt", "own_charge"],
    "friends_charge",
]
MATCHUP_FEATURES: Final = [MATCHUP + name for name in [*MATCHUP_PLACE, "blasted", *MATCHUP_TARGET]]
MATCHUP_PLACE_SIZE: Final = 13
MATCHUP_TARGET_SIZE: Final = 7
EDGE_SHARE: Final = 0.7  # of a unit's extent, by which its nearest model is nearer than its middle
UNSEEN: Final = 0.35  # the share of its fire that a unit keeps with no sight, as it may move


def _gap(x: float, y: float, extent: float, other: Fighter) -> float:
    return max(0.0, length(other.x - x, other.y - y) - EDGE_SHARE * (extent + other.extent))


def _combatants(force: Force, scale: float, contests: Contests) -> list[Combatant]:
    return [Combatant(one, scale, contests) for one in force.placed]


@final
class Matchups:
    """`outgoing` has the threats of the acting unit and its passengers, and `incoming` at it."""

    def __init__(
        self, game: Game, forces: Forces, contests: Contests, actor: Fighter | None
    ) -> None:
        self.own = _combatants(forces.own, forces.scale, contests)
        self.enemies = _combatants(forces.enemy, forces.scale, contests)
        self.outgoing: list[Threat] = []
        self.incoming: list[Threat] = []
        self.active = game.active
        self.is_moving = game.phase == "movement"
        self.is_shooting = game.phase == "shooting"
        self.blasts = 0.0  # the enemy's that reach the last place written
        self.combats = 0.0  # what the own force gains by a round of those that are under way
        acting = -1 if actor is None else actor.unit.id
        for one in self.own:
            is_actor = one.fighter is actor
            is_party = is_actor or (one.is_aboard and one.fighter.unit.carrier == acting)
            for enemy in self.enemies:
                self._meet(one, enemy, is_actor, is_party)
        if actor is not None and not actor.is_placed and actor.unit.models:
            one = Combatant(actor, forces.scale, contests)
            for enemy in self.enemies:
                self._meet(one, enemy, True, True)

    def _meet(self, one: Combatant, enemy: Combatant, is_actor: bool, is_party: bool) -> None:
        fighter = one.fighter
        gap = _gap(fighter.x, fighter.y, fighter.extent, enemy.fighter)
        may_charge = within(gap, max(one.pace + one.lunge, enemy.pace + enemy.lunge)) > 0.0
        reach = max(one.pace + fighter.reach, enemy.pace + enemy.fighter.reach)
        is_near = may_charge or within(gap, reach) > 0.0
        if not (is_party or is_near) or not (is_actor or one.is_exposed or enemy.is_exposed):
            return
        out, back = Threat(one, enemy), Threat(enemy, one)
        if is_party or may_charge:
            out.weigh_charge(back)
            back.weigh_charge(out)
        if is_party and enemy.is_exposed:
            self.outgoing.append(out)
        if is_actor:
            self.incoming.append(back)
        if not fighter.is_placed:
            return
        if one.is_locked and enemy.is_locked:
            self.combats += (out.assault(gap, 0.0) - back.assault(gap, 0.0)) / 2.0
            return
        if enemy.is_exposed:
            self._aim(out, gap, False, is_party)
        if one.is_exposed:
            self._aim(back, gap, is_actor, False)

    def _aim(self, threat: Threat, gap: float, is_at_actor: bool, is_by_actor: bool) -> None:
        """Keep the best that the attacker could do."""
        one, target = threat.attacker, threat.target
        shot, charge = target.loss(threat.shots(gap, one.pace, True)), threat.assault(gap, one.pace)
        one.shot, one.charge = max(one.shot, shot), max(one.charge, charge)
        if not is_at_actor:
            one.other_shot = max(one.other_shot, shot)
            one.other_charge = max(one.other_charge, charge)
        body = one.fighter.body
        if body.team != self.active:
            return
        if not (self.is_moving and not body.moved):
            may_shoot = self.is_moving or (self.is_shooting and not body.done)
            may_charge = one.may_leap and (self.is_moving or self.is_shooting or not body.done)
            shot = target.loss(threat.shots(gap, 0.0, not body.moved)) if may_shoot else 0.0
            charge = threat.assault(gap, 0.0) if may_charge else 0.0
        one.shot_now, one.charge_now = max(one.shot_now, shot), max(one.charge_now, charge)
        if not is_by_actor:
            target.charged_now = max(target.charged_now, charge)

    def summarise(self, out: Writer) -> None:
        """In the order of `MATCHUP_SUMMARY`."""
        _sums(out, self.own, self.combats)
        _sums(out, self.enemies, -self.combats)

    def write_place(
        self, out: Writer, actor: Fighter, x: float, y: float, moves: bool, row: vec[float], at: i64
    ) -> None:
        """In the order of `MATCHUP_PLACE`. `row` has the place's plainer features from `at` on."""
        sight = 1.0 if row[at + CAN_SHOOT] > 0.0 or actor.unit.lead.profile.seats > 0 else UNSEEN
        shot_now = shot_next = shot_lure = charge_now = charge_next = charge_lure = 0.0
        may_stand = not (moves or actor.unit.moved)
        for threat in self.outgoing:
            one, target = threat.attacker, threat.target
            gap = _gap(x, y, actor.extent, target.fighter)
            best = max(threat.close, threat.still)
            if best > 0.0:
                worth = target.loss(best)
                shot_now = max(shot_now, worth * threat.shots(gap, 0.0, may_stand) / best)
                shot_next = max(shot_next, worth * threat.shots(gap, one.pace, True) / best)
                beyond = max(0.0, gap - min(one.fighter.reach, 24.0) * 0.75)
                shot_lure = max(shot_lure, worth * closeness(beyond, 12.0))
            if threat.charge > 0.0:
                if one.may_leap or one.fighter is actor:
                    charge_now = max(charge_now, threat.assault(gap, 0.0))
                charge_next = max(charge_next, threat.assault(gap, one.pace))
                charge_lure = max(charge_lure, threat.charge * closeness(gap, 16.0))
        out.put(squash(2.0 * shot_now * sight))
        out.put(squash(2.0 * shot_next))
        out.put(squash(2.0 * shot_lure))
        out.put(squash(charge_now))
        out.put(squash(charge_next))
        out.put(squash(charge_lure))
        if moves or actor.unit.carrier < 0:
            self._write_dangers(out, actor, x, y, row[at + SEEN_BY], row[at + COVER])
        else:
            self.blasts = 0.0
            out.zeros(MATCHUP_PLACE_SIZE - 6)

    def _write_dangers(
        self, out: Writer, actor: Fighter, x: float, y: float, seen: float, cover: float
    ) -> None:
        sight = UNSEEN + (1.0 - UNSEEN) * seen
        shot_at = shot_extra = charged = charged_extra = later = wounds = blasts = 0.0
        for threat in self.incoming:
            enemy = threat.attacker
            gap = _gap(x, y, actor.extent, enemy.fighter)
            hits = sight * threat.shots(gap, enemy.pace, True)
            shot = threat.target.loss(hits)
            wounds += hits * (1.0 if shot >= enemy.other_shot else 0.3)
            shot_at += shot
            shot_extra += max(0.0, shot - enemy.other_shot)
            blasts += shot * float(enemy.fighter.blasts)
            if threat.charge > 0.0:
                charge = threat.assault(gap, enemy.pace)
                charged = max(charged, charge)
                charged_extra += max(0.0, charge - enemy.other_charge)
                beyond = max(0.0, gap - enemy.pace - enemy.lunge)
                later = max(later, threat.charge * closeness(beyond, 8.0))
        sheltering = cover * (0.3 if actor.usual.sort == HEAVY else 1.0)
        self.blasts = blasts
        out.put(squash(shot_at))
        out.put(squash(2.0 * shot_extra))
        out.put(squash(shot_at) * sheltering)
        out.put(squash(charged))
        out.put(squash(charged_extra))
        out.put(squash(later))
        out.put(squash(self.incoming[0].target.loss(wounds)) if self.incoming else 0.0)

    def write_target(self, out: Writer, target: Fighter, wounds: float) -> None:
        """In the order of `MATCHUP_TARGET`, for an option that should deal so many wounds."""
        for threat in self.outgoing:
            enemy = threat.target
            if enemy.fighter is target:
                share = min(1.0, wounds / enemy.wounds)
                cargo = 0.0
                for one in self.enemies:
                    cargo += one.price if one.fighter.unit.carrier == target.unit.id else 0.0
                out.put(squash(3.0 * enemy.loss(wounds)))
                out.put(squash(enemy.shot + enemy.charge))
                out.put(squash(4.0 * share * (enemy.shot + enemy.charge)))
                out.put(squash(4.0 * target.role))
                out.put(squash(2.0 * share * cargo))
                out.put(squash(2.0 * threat.charge))
                out.put(squash(2.0 * enemy.charged_now))
                return
        out.zeros(MATCHUP_TARGET_SIZE)


def _sums(out: Writer, force: list[Combatant], combats: float) -> None:
    shots = charges = shots_now = charges_now = 0.0
    for one in force:
        shots += one.shot
        charges += one.charge
        shots_now += one.shot_now
        charges_now += one.charge_now
    out.put(squash(shots / 2.0))
    out.put(squash(charges / 2.0))
    out.put(squash(shots_now / 2.0))
    out.put(squash(charges_now / 2.0))
    out.put(squash(combats))
