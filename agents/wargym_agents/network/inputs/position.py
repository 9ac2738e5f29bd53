"""A summary of the whole position from what one seat knows: all that the critic reads.

A critic that reads every unit overfits the games that we can afford, so this is sums over units.
"""

from typing import Final, final

from mypy_extensions import i64

from wargym.core.declarations import Counter
from wargym.core.game import SET_UP, Game
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import NO_SAVE
from wargym.core.view import View
from wargym.observe.features import squash
from wargym_agents.network.inputs.contests import Contests
from wargym_agents.network.inputs.encoder import Writer
from wargym_agents.network.inputs.forces import MONSTER, VEHICLE, Fighter, Force, Forces, closeness
from wargym_agents.network.inputs.matchups import MATCHUP_SUMMARY, Matchups
from wargym_agents.scripted.tactician import Tactician

CLOCK: Final = [
    *["turn", "turns_left", "lateness", "may_be_last", "own_turn", "moves_last", "set_up"],
    *["own_movement", "own_shooting", "own_assault"],
    *["enemy_movement", "enemy_shooting", "enemy_assault"],
]
# Most are sums of points, as a share of an army.
FORCE: Final = [
    *["points", "share", "units", "wounds", "vehicles", "monsters", "in_reserve", "carried"],
    *["locked", "falling_back", "grounded", "in_cover", "immobilised", "battered", "engaged"],
    *["fire", "fire_in_range", "fire_to_come", "melee", "melee_in_reach", "melee_locked"],
    *["claimants", "claimant_points", "bounty_at_risk", "objective_distance", "at_objective"],
    "nearest_objective",
]
MISSION: Final = [
    *["ground", "goals", "every_turn", "lead", "held", "lost", "claimed", "enemy_claimed"],
    *["claim", "enemy_claim", "likely", "enemy_likely", "mass", "standing", "ahead", "behind"],
    *["outlook", "late_standing", "late_outlook", "kills_balance"],
]
SUMMARY: Final = [
    *CLOCK,
    *[f"own:{name}" for name in FORCE],
    *[f"enemy:{name}" for name in FORCE],
    *[f"mission:{name}" for name in MISSION],
]
# Inputs that only some games have are named with one of these first.
COUNTER: Final = "counter:"
SIDE: Final = "side:"
OUTLOOK: Final = "outlook:"  # one of the tactician's guesses
NAMED: Final = (COUNTER, SIDE, OUTLOOK)
TIED: Final = 1.0e-3


def time_of(game: Game) -> float:
    """In game turns, by phases. It is under 1 during set-up."""
    if game.phase == SET_UP:
        return 0.9
    phases = game.rules.phases
    phase = phases.index(game.phase) if game.phase in phases else 0
    return game.turn + (float(game.active != game.first) + phase / len(phases)) / 2.0


def counter_input(rules: Ruleset, counter: Counter, side: str) -> str:
    """Its name as an input. Of a pair such as red_points and blue_points, one is `own_points`."""
    owner, _, rest = counter.name.partition("_")
    if all(f"{one}_{rest}" in rules.counter_slots for one in rules.sides) and owner in rules.sides:
        return f"{COUNTER}{'own' if owner == side else 'enemy'}_{rest}"
    return COUNTER + counter.name


@final
class Position:
    """`names` is `SUMMARY`, perhaps `MATCHUP_SUMMARY`, and then any that are `NAMED`.

    Those that the rules lack are 0.
    """

    def __init__(self, rules: Ruleset, names: list[str]) -> None:
        self.has_matchups = MATCHUP_SUMMARY[0] in names
        self.named = [name for name in names if name.startswith(NAMED)]
        self.counters: list[list[Counter | None]] = []  # by seat
        for seat in rules.seats:
            known = {counter_input(rules, one, seat.side): one for one in rules.counters}
            self.counters.append([known.get(name) for name in self.named])
        self.sides = [name[len(SIDE) :] if name.startswith(SIDE) else "" for name in self.named]
        self.guesses = [n[len(OUTLOOK) :] if n.startswith(OUTLOOK) else "" for n in self.named]
        self.adviser = Tactician() if any(self.guesses) else None

    def write(
        self, out: Writer, view: View, forces: Forces, contests: Contests, actor: Fighter | None
    ) -> Matchups | None:
        """Returns the matchups, if it reads them."""
        game = view._game
        _clock(out, game, view.team, contests)
        _force(out, game, forces.own, forces.scale, view.team)
        _force(out, game, forces.enemy, forces.scale, 1 - view.team)
        _mission(out, contests, forces)
        matchups = Matchups(game, forces, contests, actor) if self.has_matchups else None
        if matchups is not None:
            matchups.summarise(out)
        side, counters = view.side, self.counters[view.seat_index]
        outlook = None if self.adviser is None else self.adviser.outlook(view)
        for at in range(i64(len(counters))):
            counter = counters[at]
            if outlook is not None and self.guesses[at]:
                out.put(outlook.get(self.guesses[at], 0.0))
            elif counter is None:
                out.flag(self.sides[at] == side)
            else:
                out.put(view.count(counter) / counter.scale)
        return matchups

    def summarise(self, out: Writer, view: View) -> None:
        """`write`, for a caller that needs nothing else of the position."""
        forces = Forces(view)
        out.at = 0
        self.write(out, view, forces, Contests(view, forces, -1), None)


def _clock(out: Writer, game: Game, team: int, contests: Contests) -> None:
    is_own = game.active == team
    out.put(min(4.0, game.turn / 6.0))
    out.put(contests.turns / 6.0)
    out.put(1.0 / contests.turns)
    out.flag(contests.least_turns == 1)
    out.flag(is_own)
    out.flag(game.first != team)
    out.flag(game.phase == SET_UP)
    for own in range(i64(2)):
        is_its = is_own == (own == 0)
        out.flag(is_its and game.phase == "movement")
        out.flag(is_its and game.phase == "shooting")
        out.flag(is_its and game.phase == "assault")


def _force(out: Writer, game: Game, force: Force, scale: float, team: int) -> None:
    """In the order of `FORCE`."""
    wounds = reserve = carried = locked = fleeing = grounded = covered = stuck = battered = 0.0
    engaged = fire = in_range = to_come = melee = in_reach = in_melee = 0.0
    claimants = claimant_points = at_risk = distance = at_objective = nearest = placed = 0.0
    is_shooting = game.active == team and game.phase == "shooting"
    may_shoot = game.active == team and game.phase == "movement"
    for one in force.fighters:
        unit, body, points = one.unit, one.body, one.points
        wounds += one.wounds
        fire += one.fire
        melee += one.melee
        lost = 1.0 - len(unit.models) / max(1, unit.size)
        battered += points * lost
        frailty = 1.0 if body.falling_back else 40.0 / (40.0 + points)
        at_risk += one.bounty * frailty * (0.5 + 0.5 * closeness(one.gap, 18.0))
        if one.claims:
            claimants += 1.0 - frailty
            claimant_points += points
        if not one.is_placed:
            reserve += points
            continue
        placed += points
        carried += points * float(unit.carrier >= 0 or unit.inside >= 0)
        locked += points * float(body.locked)
        fleeing += points * float(body.falling_back)
        grounded += points * float(body.grounded > 0)
        covered += points * float(game.table.area_cover(one.x, one.y) < NO_SAVE)
        stuck += points * float(one.is_stuck)
        engaged += points * closeness(one.gap, 12.0)
        if body.locked:
            in_melee += one.melee
        else:
            in_reach += one.melee * closeness(max(0.0, one.gap - one.pace), 7.0)
            if unit.carrier < 0 and not one.is_shaken:
                shots = one.fire * closeness(max(0.0, one.gap + 3.0 - one.reach), 6.0)
                in_range += shots
                to_come += shots * float(may_shoot or (is_shooting and not body.done))
        objective = game.rules.scenario.objective(game, body) if unit is body else None
        if objective is not None:
            away = objective.distance(one.x, one.y)
            distance += points * away / 24.0
            at_objective += points * closeness(away, 6.0)
            nearest = max(nearest, closeness(away, 6.0))
    out.put(force.points / 750.0)
    out.put(force.points / scale)
    out.put(squash(len(force.fighters) / 8.0))
    out.put(squash(wounds / 40.0))
    out.put(force.mix[VEHICLE])
    out.put(force.mix[MONSTER])
    out.put(reserve / scale)
    out.put(carried / scale)
    out.put(locked / scale)
    out.put(fleeing / scale)
    out.put(grounded / scale)
    out.put(covered / scale)
    out.put(stuck / scale)
    out.put(battered / scale)
    out.put(engaged / scale)
    out.put(squash(2.0 * fire / scale))
    out.put(squash(2.0 * in_range / scale))
    out.put(squash(2.0 * to_come / scale))
    out.put(squash(2.0 * melee / scale))
    out.put(squash(2.0 * in_reach / scale))
    out.put(squash(2.0 * in_melee / scale))
    out.put(squash(claimants / 2.0))
    out.put(claimant_points / scale)
    out.put(at_risk)
    out.put(distance / (placed + 1.0))
    out.put(at_objective / scale)
    out.put(nearest)


def _mission(out: Writer, contests: Contests, forces: Forces) -> None:
    """In the order of `MISSION`. Each is in shares of all that the mission pays."""
    every_turn = held = lost = claimed = enemy_claimed = 0.0
    claim = enemy_claim = likely = enemy_likely = mass = 0.0
    for contest in contests.all:
        own, enemy, share = contest.own, contest.enemy, contest.share()
        pays, denies = contest.pays, contest.denies
        every_turn += (pays + denies) / 2.0 * float(contest.goal.every_turn)
        held += pays * contest.held(own, enemy)
        lost += denies * contest.held(enemy, own)
        claimed += pays * float(own.claimants > 0.0)
        enemy_claimed += denies * float(enemy.claimants > 0.0)
        claim += pays * own.claim
        enemy_claim += denies * enemy.claim
        likely += pays * own.claim * (1.0 - enemy.contest * (1.0 - share * share))
        enemy_likely += denies * enemy.claim * (1.0 - own.contest * share * (2.0 - share))
        mass += (pays + denies) * (share - 0.5)
    balance = (forces.own.points - forces.enemy.points) / forces.scale
    kills = (1.0 - contests.ground - abs(contests.lead)) * balance
    standing = (contests.lead + held - lost) / contests.usual
    outlook = (contests.lead + likely - enemy_likely) / contests.usual
    out.put(contests.ground)
    out.put(len(contests.all) / 5.0)
    out.put(every_turn)
    out.put(contests.lead)
    out.put(held)
    out.put(lost)
    out.put(claimed)
    out.put(enemy_claimed)
    out.put(claim)
    out.put(enemy_claim)
    out.put(likely)
    out.put(enemy_likely)
    out.put(mass)
    out.put(squash(standing))
    out.flag(standing > TIED)
    out.flag(standing < -TIED)
    out.put(squash(outlook))
    out.put(squash(2.0 * standing) / contests.turns)
    out.put(squash(2.0 * outlook) / contests.turns)
    out.put(kills)
