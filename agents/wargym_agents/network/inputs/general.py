"""A network's inputs for one decision. They mean the same in every game.

After them come inputs that only some games have, such as a house rule's marks. Each is found by
its name, and is 0 where the rules lack it.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import Option
from wargym.core.geometry import FAR, length
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.core.view import View
from wargym.observe.features import squash
from wargym.observe.layout import (
    DAMAGE,
    DISTANCE_SCALE,
    ENEMY_DISTANCE,
    FEATURES,
    IDENTIFYING,
    MAX_COLUMNS,
    RISK,
    ROW,
    SCENARIO_COLUMNS,
    TAG_NUMBER,
)
from wargym.rules.missions.goals import ENTER, gap_at
from wargym_agents.network.inputs.compact import PROFILE_INPUTS
from wargym_agents.network.inputs.contests import Contests, arrival
from wargym_agents.network.inputs.encoder import Encoder, Writer
from wargym_agents.network.inputs.forces import VEHICLE, Fighter, Forces, closeness
from wargym_agents.network.inputs.matchups import (
    MATCHUP,
    MATCHUP_PLACE_SIZE,
    MATCHUP_TARGET_SIZE,
    Matchups,
)
from wargym_agents.network.inputs.position import Position
from wargym_agents.playbook.player import MAX_ADVICE_GAP, PlaybookPlayer
from wargym_agents.scripted.scoring import TIE, wounds_in

UNIT: Final = [
    *PROFILE_INPUTS,
    *["share_left", "models", "worth", "fire", "melee_power", "brawls", "reach", "enemy_gap"],
    *["enemy_close", "placed", "carried", "locked", "moved", "cargo", "claims", "holds", "bounty"],
]
UNIT_INPUTS: Final = [f"unit:{name}" for name in UNIT]
PLACE: Final = [
    *["advance", "enemy_mass", "friend_mass", "within_12", "within_18", "goal_near", "claim_here"],
    *["claim_now", "claim_near", "claim_chance", "contest_here", "contest_now", "contest_chance"],
]
TARGET: Final = [
    *["points_killed", "share_killed", "bounty_killed", "target_left", "target_vehicle"],
    *["target_claims", "target_holds", "target_fleeing", "target_fire", "target_melee"],
    "target_close",
]
OPTION_FEATURES: Final = [
    *[name for name, _, _ in FEATURES[:TAG_NUMBER] + FEATURES[IDENTIFYING:]],
    *["prior", "prior_best", "points_risked"],
    *PLACE,
    *TARGET,
]
PLACE_SIZE: Final = 13
TARGET_SIZE: Final = 11
# How the name of an input that only some games have begins.
MARK: Final = "mark:"  # or trait, of the acting unit
COLUMN: Final = "column:"  # one of the scenario's features of an option
TAG: Final = "tag:"
ZONE: Final = "zone:"  # how near an option ends to a zone of that name
TARGET_MARK: Final = "target:"
ZONE_NEAR: Final = 5.0


def _bears(unit: Unit, mark: str) -> bool:
    return unit.has(mark) or unit.lead.has(mark)


@final
class NamedFeature:
    """`column` is its place in the observer's row, or -1."""

    def __init__(self, name: str, rules: Ruleset) -> None:
        self.subject = name.partition(":")[2]
        self.is_tag = name.startswith(TAG)
        self.is_zone = name.startswith(ZONE)
        self.is_target = name.startswith(TARGET_MARK)
        columns = [COLUMN + column.name for column in rules.scenario.columns[:MAX_COLUMNS]]
        self.column: i64 = SCENARIO_COLUMNS + columns.index(name) if name in columns else -1

    def read(self, view: View, option: Option, x: float, y: float) -> float:
        if self.is_tag:
            return float(option.sort.name == self.subject)
        if self.is_target:
            return float(option.target >= 0 and _bears(view.unit(option.target), self.subject))
        if not self.is_zone:
            return 0.0
        gap = FAR
        for zone in view.table.zones:
            if zone.name == self.subject:
                gap = min(gap, zone.shape.distance(x, y))
        return 1.0 if gap <= 0.0 else 0.6 * ZONE_NEAR / (ZONE_NEAR + gap)


@final
class GeneralEncoder(Encoder):
    """The state is `summary`, then `UNIT_INPUTS`, and then any marks."""

    def __init__(
        self,
        player: PlaybookPlayer,
        rules: Ruleset,
        summary: list[str],
        inputs: list[str],
        features: list[str],
        kinds: list[str],
        tags: list[str],
    ) -> None:
        super().__init__(player, rules, len(inputs), len(features), kinds, tags)
        self.position = Position(rules, summary)
        self.marks = [name[len(MARK) :] for name in inputs[len(summary) + len(UNIT) :]]
        self.named = [
            NamedFeature(name, rules)
            for name in features[len(OPTION_FEATURES) :]
            if not name.startswith(MATCHUP)
        ]
        self.basics = Writer(len(self.tags) * ROW)

    def write(self, view: View) -> None:
        decision = view.asked()
        unit = view.unit(decision.unit_id)
        # The playbook's advice asks the observer again, which reuses its buffer.
        self.basics.at = 0
        self.basics.copy(view.rows(), 0, self.n_options * ROW)
        self.player.score_rows(view, self.basics.numbers, 0)
        forces = Forces(view)
        contests = Contests(view, forces, unit.id)
        actor = forces.find(unit.id) or Fighter(view, unit)
        matchups = self.position.write(self.state, view, forces, contests, actor)
        _unit(self.state, actor, forces)
        for mark in self.marks:
            self.state.flag(_bears(unit, mark))
        self._options(view, actor, forces, contests, matchups)

    def encode_waiting(self, view: View) -> None:
        """For a seat with nothing to decide: the summary, and one blank option of no known kind."""
        state = self.state
        self.position.summarise(state, view)
        state.zeros(i64(len(state.numbers)) - state.at)
        self.kind, self.n_options, self.options.at = len(self.kinds), 1, 0
        self.options.zeros(self.n_features)
        self.tags[0] = 0

    def _options(
        self,
        view: View,
        actor: Fighter,
        forces: Forces,
        contests: Contests,
        matchups: Matchups | None,
    ) -> None:
        """In the order of `OPTION_FEATURES`, then of `MATCHUP_FEATURES`, and then the named."""
        out, basics, prior = self.options, self.basics.numbers, self.player.totals
        decision = view.asked()
        best = prior[0]
        for index in range(self.n_options):
            best = max(best, prior[index])
        moves = max(0.0, actor.moves - (0.8 if decision.kind == "move" else 0.0))
        at: i64 = 0
        number: i64 = 0
        placed: i64 = -1  # where the last place was written, which the next option often shares
        last_x = last_y = 0.0
        was_placed = False
        matched: i64 = -1  # the same, for the matchups
        for option in decision.options:
            out.copy(basics, at, TAG_NUMBER)
            out.copy(basics, at + IDENTIFYING, SCENARIO_COLUMNS - IDENTIFYING)
            out.put(max(-MAX_ADVICE_GAP, prior[number] - best) / 2.0)
            out.flag(prior[number] >= best - TIE)
            risked = wounds_in(basics[at + RISK]) * actor.usual.per_wound
            out.put(squash(20.0 * risked / forces.scale))
            x, y = (option.x, option.y) if option.has_place else (actor.x, actor.y)
            is_placed = option.has_place or actor.is_placed
            is_same = placed >= 0 and x == last_x and y == last_y and is_placed == was_placed
            if is_same:
                out.copy(out.numbers, placed, PLACE_SIZE)
            elif is_placed:
                placed, last_x, last_y, was_placed = out.at, x, y, True
                _company(out, actor, forces, x, y, basics[at + ENEMY_DISTANCE] * DISTANCE_SCALE)
                _goals(out, actor, contests, x, y, moves)
            else:
                out.zeros(PLACE_SIZE)
            target = forces.find(option.target) if option.target >= 0 else None
            if target is None:
                out.zeros(TARGET_SIZE)
            else:
                _target(out, actor, target, forces.scale, basics, at)
            if matchups is not None:
                if is_same:
                    out.copy(out.numbers, matched, MATCHUP_PLACE_SIZE)
                elif is_placed:
                    matched = out.at
                    matchups.write_place(out, actor, x, y, option.has_place, basics, at)
                else:
                    out.zeros(MATCHUP_PLACE_SIZE)
                is_packed = option.has_place and not option.spread and len(actor.unit.models) > 2
                out.put(squash(2.0 * matchups.blasts) if is_packed else 0.0)
                if target is None:
                    out.zeros(MATCHUP_TARGET_SIZE)
                else:
                    matchups.write_target(out, target, wounds_in(basics[at + DAMAGE]))
            for feature in self.named:
                if feature.column >= 0:
                    out.put(basics[at + feature.column])
                else:
                    out.put(feature.read(view, option, x, y))
            at += ROW
            number += 1


def _unit(out: Writer, actor: Fighter, forces: Forces) -> None:
    """In the order of `UNIT`."""
    unit = actor.unit
    cargo = 0.0
    claims = actor.claims
    for one in forces.own.fighters:
        if one.body.id == unit.id and one is not actor:
            cargo += one.points
            claims = claims or one.claims
    out.copy(actor.usual.inputs, 0, len(actor.usual.inputs))
    out.put(len(unit.models) / max(1, unit.size))
    out.put(squash(len(unit.models) / 8.0))
    out.put(squash(4.0 * actor.points / forces.scale))
    out.put(squash(3.0 * actor.fire / (actor.points + 1.0)))
    out.put(squash(3.0 * actor.melee / (actor.points + 1.0)))
    out.put((actor.melee - actor.fire) / (actor.melee + actor.fire + 1.0))
    out.put(min(2.0, actor.reach / DISTANCE_SCALE))
    out.put(min(2.0, actor.gap / DISTANCE_SCALE))
    out.put(closeness(actor.gap, 10.0))
    out.flag(actor.is_placed)
    out.flag(unit.carrier >= 0)
    out.flag(unit.locked)
    out.flag(unit.moved)
    out.put(squash(4.0 * cargo / forces.scale))
    out.flag(claims)
    out.put(squash(3.0 * actor.holds))
    out.put(squash(6.0 * actor.bounty))


def _company(out: Writer, actor: Fighter, forces: Forces, x: float, y: float, gap: float) -> None:
    """The first of `PLACE`: who is near."""
    enemy = forces.enemy
    advance = 0.0
    if enemy.placed:
        before = length(enemy.x - actor.x, enemy.y - actor.y) if actor.is_placed else 36.0
        advance = (before - length(enemy.x - x, enemy.y - y)) / 12.0
    itself = actor.points * closeness(length(actor.x - x, actor.y - y), 8.0)
    out.put(advance)
    out.put(2.0 * enemy.mass_near(x, y, 12.0) / forces.scale)
    out.put(
        2.0 * (forces.own.mass_near(x, y, 8.0) - itself * float(actor.is_placed)) / forces.scale
    )
    out.flag(gap <= 12.0 + actor.extent)
    out.flag(gap <= 18.0 + actor.extent)


def _goals(
    out: Writer, actor: Fighter, contests: Contests, x: float, y: float, moves: float
) -> None:
    """The rest of `PLACE`: what the unit adds to the goals, beyond what its friends do."""
    near = claim_here = claim_now = claim_near = claim_chance = 0.0
    contest_here = contest_now = contest_chance = 0.0
    for contest in contests.all:
        goal, others, enemy = contest.goal, contest.others, contest.enemy
        gap = gap_at(goal, x, y, actor.extent if goal.wholly else -0.6 * actor.extent)
        pays, denies = contest.pays / contests.usual, contest.denies / contests.usual
        is_shared = goal.sort != ENTER
        urgency = 1.0 if goal.every_turn else 1.0 / contests.turns if moves < 2.0 else 0.0
        chance = arrival(gap, actor, moves)
        nearness = 6.0 / (6.0 + gap)
        near = max(near, (pays + denies) / 2.0 * nearness)
        if contest.may_claim:
            lacking = 1.0 - others.claim * float(is_shared)
            claim_near = max(claim_near, pays * lacking * nearness)
            claim_chance = max(claim_chance, pays * lacking * chance * (1.0 - 0.5 * enemy.contest))
            if gap <= 0.0 and not (is_shared and others.claimants > 0.0):
                claim_here += pays
                claim_now += pays * urgency * (1.0 if enemy.contesters == 0.0 else 0.4)
        if contest.may_contest:
            at_stake = denies * max(enemy.claim, float(enemy.claimants > 0.0))
            contest_chance = max(contest_chance, at_stake * (1.0 - others.contest) * chance)
            if gap <= 0.0 and others.contesters == 0.0:
                contest_here += at_stake
                contest_now += at_stake * urgency
    out.put(near)
    out.put(claim_here)
    out.put(claim_now)
    out.put(claim_near)
    out.put(claim_chance)
    out.put(contest_here)
    out.put(contest_now)
    out.put(contest_chance)


def _target(
    out: Writer, actor: Fighter, target: Fighter, scale: float, basics: vec[float], at: i64
) -> None:
    """In the order of `TARGET`."""
    unit = target.unit
    killed = min(1.0, wounds_in(basics[at + DAMAGE]) / max(1.0, target.wounds))
    out.put(squash(20.0 * killed * target.points / scale))
    out.put(killed)
    out.put(squash(20.0 * killed * target.bounty))
    out.put(len(unit.models) / max(1, unit.size))
    out.flag(target.usual.sort == VEHICLE)
    out.flag(target.claims)
    out.put(squash(3.0 * target.holds))
    out.flag(unit.falling_back or unit.grounded > 0 or target.is_shaken)
    out.put(squash(3.0 * target.fire / (target.points + 1.0)))
    out.put(squash(3.0 * target.melee / (target.points + 1.0)))
    out.put(closeness(length(target.x - actor.x, target.y - actor.y), 12.0))
