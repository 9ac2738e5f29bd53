"""A row of features for each option, from public facts only."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.decisions import ENGINE, Appraisal, Decision, Option
from wargym.core.declarations import ATTACKING, PASS, PASSING
from wargym.core.frozen import FrozenList
from wargym.core.game import Game
from wargym.core.geometry import FAR, Shape, clamp, length
from wargym.core.profiles import Profile
from wargym.core.terrain import NO_SAVE, STOREY
from wargym.core.units import CARRIED, NO_MODEL, Model, Unit
from wargym.observe.layout import (
    CAN_CHARGE,
    CAN_SHOOT,
    CHARGE_THREAT,
    COST,
    COVER,
    DAMAGE,
    DISTANCE_SCALE,
    DX,
    DY,
    EDGE_DISTANCE,
    ENEMY_CLOSE,
    ENEMY_DISTANCE,
    ENEMY_SLOTS,
    FINISHES,
    HEIGHT,
    LAST_ROW,
    LIMIT,
    MAX_COLUMNS,
    OBJECTIVE_DISTANCE,
    RISK,
    ROUGH,
    ROW,
    SCENARIO_COLUMNS,
    SEEN_BY,
    SHELTERED,
    SHOT_THREAT,
    SIZE,
    SPACING,
    SUPPORT,
    TAG_NUMBER,
    TARGET_SLOT,
    TARGET_WORTH,
    TRAVEL,
)
from wargym.observe.outlook import Glimpse, Outlook, outlook_on
from wargym.observe.surroundings import ENEMIES_SIGHTED, Neighbour, Side
from wargym.observe.threats import weigh_up
from wargym.rules.movement.space import anchor_of
from wargym.rules.night import is_night, spotting_chance
from wargym.rules.shooting.phase import SHOOT
from wargym.rules.shooting.targeting import eye_of
from wargym.rules.vehicles.condition import (
    COMBAT_MOVE,
    COMBAT_SPEED,
    CRUISING,
    CRUISING_MOVE,
    ROUNDING,
    firing_speed,
)

SIGHT_BITS: Final[i64] = (1 << SEEN_BY) | (1 << SHOT_THREAT) | (1 << CAN_SHOOT) | (1 << COVER)
COVER_BITS: Final[i64] = (1 << SHOT_THREAT) | (1 << COVER)
THREAT_BITS: Final[i64] = (1 << SHOT_THREAT) | (1 << CHARGE_THREAT) | (1 << CAN_SHOOT)
GUESS_BITS: Final[i64] = (1 << DAMAGE) | (1 << FINISHES) | (1 << RISK) | (1 << TARGET_WORTH)
COLUMN_BITS: Final[i64] = 15 << SCENARIO_COLUMNS
SPACED: Final = 6.0
FOCUS_WITHIN: Final = 20.0  # places that lie wider apart have most of the terrain in common
NO_OPTION: Final = Option(ENGINE, PASS, "")
NO_NEIGHBOURS: Final[list[Neighbour]] = FrozenList()
SUPPORTING: Final = 7.0  # a friend this near the target could join in


def squash(amount: float) -> float:
    """Any amount of wounds, into -1 to 1, keeping its order."""
    return amount / (1.0 + abs(amount))


@final
@mypyc_attr(acyclic=True)
class Situation:
    """All that the options of one decision share."""

    def __init__(self, game: Game, unit: Unit, team: int, wanted: i64) -> None:
        table = game.table
        anchor = anchor_of(unit) if unit.models else NO_MODEL
        placed = unit.on_table or unit.status == CARRIED
        x = anchor.x if placed else table.width / 2.0
        y = anchor.y if placed else table.depth / 2.0
        self.game: Final = game
        self.unit: Final = unit
        self.wanted = wanted
        self.anchor: Final = anchor
        self.placed = placed
        self.x = x
        self.y = y
        enemy_side = Side(game.force(1 - team), unit, x, y)
        self.enemy_side = enemy_side
        self.enemies = enemy_side.nearest
        self.team = team
        self.friends = NO_NEIGHBOURS
        self.threats = NO_NEIGHBOURS  # the enemies that can matter to some option
        self.watchers: i64 = 0  # how many of the nearest enemies have their sight traced
        self.outlook: Outlook | None = None
        self.glimpses: i64 = 0  # taken from that so far
        self.wounds = float(unit.wounds)
        self.frailty = 1.0 / max(1.0, self.wounds)
        self.goal: Shape | None = None
        self.guess = Appraisal()
        self.is_dark = is_night(game)
        self.usual_support = -1.0  # against the nearest enemy, once it is worked out
        self.fastest_firing = FAR  # the longest move after which it can still shoot

    def own_side(self) -> Side:
        side = Side(self.game.force(self.team), self.unit, self.x, self.y)
        self.friends = side.nearest
        return side

    def _prepare(self, decision: Decision) -> None:
        """The work that only estimates need."""
        game, unit, wanted = self.game, self.unit, self.wanted
        if unit.id >= 0:
            self.goal = game.rules.scenario.objective(game, unit)
        if self.anchor.hull is not None:
            self.fastest_firing = _fastest_firing(unit)
        if not self.friends and wanted & ((1 << SPACING) | (1 << SUPPORT)):
            self.own_side()
        furthest = 0.0
        for option in decision.options:
            if option.has_place:
                dx, dy = option.x - self.x, option.y - self.y
                furthest = max(furthest, dx * dx + dy * dy)
        step = math.sqrt(furthest)
        with_wounds = wanted & THREAT_BITS != 0
        self.threats = weigh_up(unit, self.anchor, self.enemies, self.x, self.y, step, with_wounds)
        if wanted & SIGHT_BITS:
            self._post_watchers(step)

    def _post_watchers(self, step: float) -> None:
        self.watchers = min(i64(ENEMIES_SIGHTED), i64(len(self.enemies)))
        for index in range(self.watchers):
            near = self.enemies[index]
            eye = near.eye = eye_of(self.game, near.model, near.unit.inside)
            near.untraced = 0.0
            if 0.0 < step < FOCUS_WITHIN:
                eye.focus(self.x, self.y, step + self.anchor.radius, index == 0)
        if self.watchers > 0 and step > 0.0 and not self.placed:
            self.outlook = outlook_on(self.game.table, self._sight_terms())

    def _sight_terms(self) -> vec[float]:
        """All that `_cover` and `_trace` depend on, besides the place and the table."""
        profile = self.anchor.profile
        terms = vec[float]([0.0] * (4 + 5 * ENEMIES_SIGHTED))
        terms[0], terms[1] = profile.height, self._girth()
        terms[2], terms[3] = float(_is_big(profile)), float(self.wanted & COVER_BITS != 0)
        for index in range(self.watchers):
            near, at = self.enemies[index], 4 + 5 * index
            terms[at], terms[at + 1], terms[at + 2] = near.x, near.y, near.z
            terms[at + 3], terms[at + 4] = near.model.profile.height, float(near.unit.inside)
        return terms

    def fill(self, decision: Decision, row: vec[float], start: i64, estimates: bool) -> None:
        """Write each option's row into zeros, of which there are SIZE."""
        if estimates:
            self._prepare(decision)
        is_squad = estimates and len(self.unit.models) > 1
        at = start
        placed: i64 = -1  # the last row whose place was worked out, which the next often shares
        last_x = last_y = last_z = 0.0
        was_sheltered = False
        last = NO_OPTION
        for option in decision.options:
            if _is_other_formation(option, last):
                _copy(row, at - ROW, at, 0, ROW)
            elif estimates:
                self._identify(option, row, at)
                x, y, z, sheltered = self.x, self.y, self.anchor.z, self.unit.inside >= 0
                if option.has_place:
                    x, y, z, sheltered = option.x, option.y, option.z, option.shelters
                if (
                    placed >= 0
                    and x == last_x
                    and y == last_y
                    and z == last_z
                    and sheltered == was_sheltered
                ):
                    _copy(row, placed, at, TRAVEL, ROUGH)
                else:
                    self._place(x, y, z, sheltered, row, at)
                    placed, last_x, last_y, last_z, was_sheltered = at, x, y, z, sheltered
                if self.wanted & COLUMN_BITS:
                    self._columns(option, x, y, row, at + SCENARIO_COLUMNS)
                self._effect(decision, option, row, at)
            else:
                self._identify(option, row, at)
            if is_squad:
                row[at + SPACING] = (2.0 if option.spread else 0.25) / SPACED
            last = option
            at += ROW
        if estimates and self.wanted & COLUMN_BITS:
            self._unit_columns(row, start, at)

    def _unit_columns(self, row: vec[float], start: i64, end: i64) -> None:
        at = start + SCENARIO_COLUMNS
        for column in self.game.rules.columns:
            if column.of_unit is not None and at < start + ROW:
                value = column.of_unit(self.game, self.unit)
                for place in range(at, end if value else at, ROW):
                    row[place] = value
            at += 1

    def _columns(self, option: Option, x: float, y: float, row: vec[float], at: i64) -> None:
        rules = self.game.rules
        if len(rules.columns) <= MAX_COLUMNS:
            rules.scenario.fill_columns(self.game, self.unit, option, x, y, row, at)
            return
        every = vec[float]([0.0] * len(rules.columns))
        rules.scenario.fill_columns(self.game, self.unit, option, x, y, every, 0)
        for column in range(i64(MAX_COLUMNS)):
            row[at + column] = every[column]

    def _identify(self, option: Option, row: vec[float], at: i64) -> None:
        _check_row(row, at)
        family = option.sort.family
        if family <= ATTACKING:
            row[at + family] = 1.0
        rules = self.game.rules
        row[at + TAG_NUMBER] = float(rules.tag_number(option.sort)) / 64.0
        x, y = (option.x, option.y) if option.has_place else (self.x, self.y)
        if option.target >= 0:
            slot = 0
            for near in self.enemies:
                slot += 1
                if near.unit.id == option.target:
                    row[at + TARGET_SLOT] = float(slot) / float(ENEMY_SLOTS)
                    x, y = near.x, near.y
                    break
        elif option.target < -1:
            shape = self.game.piece(option.target).shape
            row[at + TARGET_SLOT] = -1.0
            x, y = shape.x, shape.y
        row[at + DX] = (x - self.x) / DISTANCE_SCALE
        row[at + DY] = (y - self.y) / DISTANCE_SCALE

    def _place(
        self, x: float, y: float, z: float, sheltered: bool, row: vec[float], at: i64
    ) -> None:
        """What it is like to be at a point."""
        _check_row(row, at)
        table = self.game.table
        step = length(x - self.x, y - self.y) if self.placed else 0.0
        row[at + TRAVEL] = step / 12.0
        row[at + EDGE_DISTANCE] = min(1.0, table.edge_distance(x, y) / 12.0)
        level = z + table.elevation(x, y)
        row[at + HEIGHT] = level / STOREY
        row[at + SHELTERED] = float(sheltered)
        goal = self.goal
        if goal is not None:
            row[at + OBJECTIVE_DISTANCE] = goal.distance(x, y) / DISTANCE_SCALE
        if self.wanted & (1 << SPACING) and len(self.unit.models) <= 1:
            row[at + SPACING] = self._spacing(x, y) / SPACED
        cover, seen_by = (3, i64(-1)) if sheltered else self._look_at(x, y, level)
        seen_share = self._note_sight(seen_by)
        row[at + COVER] = float(NO_SAVE - cover) / 4.0
        row[at + SEEN_BY] = seen_share if self.watchers > 0 and not sheltered else 0.0
        fire, melee, to_charge = self._enemies(x, y, seen_share, step > 0.0, row, at)
        if not sheltered:
            row[at + SHOT_THREAT] = squash(fire * self.frailty * float(cover - 1) / 6.0)
            if z <= STOREY:
                row[at + CHARGE_THREAT] = squash(melee * self.frailty)
                row[at + CAN_CHARGE] = float(to_charge <= 0.0)
        if self.unit.travelled + step > self.fastest_firing:
            row[at + CAN_SHOOT] = 0.0

    def _spacing(self, x: float, y: float) -> float:
        step = length(x - self.x, y - self.y)
        beyond = SPACED + 2.0 * self.anchor.radius + 1.0
        least = beyond * beyond
        for near in self.friends:
            clear = near.gap - step
            if clear > 0.0 and clear * clear > least:
                break  # the rest are further off
            dx = near.x - x
            dy = near.y - y
            least = min(least, dx * dx + dy * dy)
        return clamp(math.sqrt(least) - 2.0 * self.anchor.radius, 0.0, SPACED)

    def _look_at(self, x: float, y: float, level: float) -> tuple[int, i64]:
        """`_cover` and `_trace`."""
        outlook = self.outlook
        if outlook is not None:
            self.glimpses += 1
            known = outlook.find(self.glimpses - 1, x, y, level)
            if known is not None:
                return known.cover, known.seen_by
        cover, seen_by = self._cover(x, y, level), self._trace(x, y, level)
        if outlook is not None:
            outlook.keep(self.glimpses - 1, Glimpse(x, y, level, cover, seen_by))
        return cover, seen_by

    def _cover(self, x: float, y: float, level: float) -> int:
        """The save that terrain would give against the nearest enemy."""
        if not self.wanted & COVER_BITS:
            return NO_SAVE
        profile = self.anchor.profile
        big = _is_big(profile)
        cover = NO_SAVE if big else self.game.table.area_cover(x, y)
        eye = self.enemies[0].eye if cover > 4 and self.enemies else None
        if eye is None:
            return cover
        return min(cover, eye.first_cover(x, y, level, profile.height * (0.5 if big else 0.1)))

    def _girth(self) -> float:
        """A squad is seen if its middle is, since its anchor's sides say nothing of its others."""
        return self.anchor.radius if len(self.unit.models) == 1 else 0.0

    def _trace(self, x: float, y: float, level: float) -> i64:
        """A bit for each watcher that sees a point."""
        height, girth = self.anchor.profile.height, self._girth()
        seen_by: i64 = 0
        for index in range(self.watchers):
            eye = self.enemies[index].eye
            seen_by |= i64(eye is None or eye.sees_at(x, y, level, girth, height)) << index
        return seen_by

    def _note_sight(self, seen_by: i64) -> float:
        """The share of watchers that see the place, which stands for the other enemies."""
        count = 0.0
        for index in range(self.watchers):
            sees = float(seen_by >> index & 1 != 0)
            self.enemies[index].sees = sees
            count += sees
        return count / float(int(self.watchers)) if self.watchers > 0 else 1.0

    def _enemies(
        self, x: float, y: float, seen_share: float, moves: bool, row: vec[float], at: i64
    ) -> tuple[float, float, float]:
        """Returns the wounds that threaten from fire and melee, and how far off a charge is."""
        _check_row(row, at)
        radius = self.anchor.radius
        moved = moves or self.unit.moved
        nearest = 2.0 * DISTANCE_SCALE
        to_charge = FAR
        fire = melee = shot = 0.0
        for near in self.threats:
            seen = near.sees + near.untraced * seen_share
            gap = length(near.x - x, near.y - y) - near.radius - radius
            nearest = min(nearest, gap)
            to_charge = min(to_charge, gap - near.my_reach)
            # Branches here could not be foreseen.
            fire += near.its_fire * seen * float(gap <= near.its_range)
            melee += near.its_melee * float(gap <= near.its_reach)
            far = near.my_fire if moved else near.my_still_fire
            mine = far + (near.my_close_fire - far) * float(gap <= 12.0)
            shot = max(shot, seen * mine * float(gap <= near.my_range))
        row[at + ENEMY_DISTANCE] = max(0.0, nearest) / DISTANCE_SCALE
        row[at + ENEMY_CLOSE] = 1.0 / (1.0 + max(0.0, nearest) / 4.0)
        row[at + CAN_SHOOT] = squash(shot * 2.0)
        return fire, melee, to_charge

    def _effect(self, decision: Decision, option: Option, row: vec[float], at: i64) -> None:
        """What the option itself does."""
        _check_row(row, at)
        game = self.game
        row[at + ROUGH] = float(option.rough)
        row[at + COST] = min(LIMIT, float(option.cost) / 10.0)
        if option.slot >= 0 and self.wanted & GUESS_BITS:
            guess = self.guess
            guess.clear()
            game.rules.by_slot[option.slot].appraise(game, self.unit, decision, option, guess)
            if option.target >= 0 and self.is_dark and decision.sort is SHOOT:
                seen = spotting_chance(game, self.unit, game.units[option.target])
                guess.damage *= seen
                guess.finishes *= seen
            row[at + DAMAGE] = squash(guess.damage * 2.0)
            row[at + FINISHES] = guess.finishes
            row[at + RISK] = squash(guess.risk * 2.0)
            row[at + TARGET_WORTH] = squash(guess.worth / 50.0)
        if self.wanted & (1 << SUPPORT) and option.sort.family != PASSING and self.enemies:
            if option.target >= 0:
                row[at + SUPPORT] = self._support(
                    game.units[option.target].nearest_to(self.x, self.y)
                )
            elif row[at + CAN_CHARGE] > 0.0:
                if self.usual_support < 0.0:
                    self.usual_support = self._support(self.enemies[0].model)
                row[at + SUPPORT] = self.usual_support

    def _support(self, enemy: Model) -> float:
        count = 0
        for near in self.friends:
            if enemy.gap_to(near.x, near.y) <= SUPPORTING and not near.unit.falling_back:
                count += len(near.unit.models)
        return squash(float(count) / 4.0)


def _is_big(profile: Profile) -> bool:
    return profile.is_monstrous or profile.is_vehicle


def _check_row(row: vec[float], at: i64) -> None:
    """After this, the C compiler can prove that each of the row's indices is in range."""
    assert len(row) == SIZE
    assert 0 <= at <= LAST_ROW


def _copy(row: vec[float], source: i64, target: i64, first: i64, end: i64) -> None:
    """An even number of columns, from one option's row to another's."""
    _check_row(row, source)
    _check_row(row, target)
    for at in range(first, end, 2):
        row[target + at], row[target + at + 1] = row[source + at], row[source + at + 1]


def _is_other_formation(option: Option, last: Option) -> bool:
    """Whether it is the move just before it, made spread out. The two share their estimates."""
    return (
        option.spread
        and not last.spread
        and option.x == last.x
        and option.y == last.y
        and option.z == last.z
        and option.sort is last.sort
        and option.target == last.target
    )


def _fastest_firing(vehicle: Unit) -> float:
    fastest = COMBAT_MOVE if firing_speed(vehicle, CRUISING) > COMBAT_SPEED else CRUISING_MOVE
    return fastest + ROUNDING
