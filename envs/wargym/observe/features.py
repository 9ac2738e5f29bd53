"""A row of features for each option, from public facts only."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import ATTACKING, PASSING
from wargym.core.game import Game
from wargym.core.geometry import FAR, clamp, length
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
    LIMIT,
    OBJECTIVE_DISTANCE,
    RISK,
    ROUGH,
    ROW,
    SCENARIO_COLUMNS,
    SEEN_BY,
    SHELTERED,
    SHOT_THREAT,
    SPACING,
    SUPPORT,
    TAG_NUMBER,
    TARGET_SLOT,
    TARGET_WORTH,
    TRAVEL,
)
from wargym.observe.surroundings import (
    ENEMIES_SIGHTED,
    ENEMIES_WEIGHED,
    charge_range,
    neighbours,
    weigh_up,
)
from wargym.rules.shooting import longest_range
from wargym.rules.space import anchor_of
from wargym.rules.targeting import eye_of
from wargym.rules.vehicles.condition import COMBAT_SPEED, firing_speed, speed_for

SIGHT_BITS: Final = (1 << SEEN_BY) | (1 << SHOT_THREAT) | (1 << CAN_SHOOT) | (1 << COVER)
COVER_BITS: Final = (1 << SHOT_THREAT) | (1 << COVER)
THREAT_BITS: Final = (1 << SHOT_THREAT) | (1 << CHARGE_THREAT) | (1 << CAN_SHOOT)
GUESS_BITS: Final = (1 << DAMAGE) | (1 << FINISHES) | (1 << RISK) | (1 << TARGET_WORTH)
COLUMN_BITS: Final = 15 << SCENARIO_COLUMNS
SPACED: Final = 6.0
FRIENDS_WITHIN: Final = 20.0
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
        self.game = game
        self.unit = unit
        self.wanted = wanted
        self.anchor = anchor
        self.placed = placed
        self.x = x
        self.y = y
        self.enemies = neighbours(game.force(1 - team), unit, x, y, ENEMIES_WEIGHED)
        self.team = team
        self.friends = vec[float]()  # x, y, and the models that would help in a fight
        self.my_range = longest_range(unit)
        guns = anchor.profile.guns
        if guns and guns[0].blast_radius > 0.0 and self.enemies:
            self.my_range -= self.enemies[0].radius  # the marker's centre must be in range
        self.my_charge = charge_range(unit)
        self.frailty = 1.0 / max(1, unit.wounds)
        self.goal = game.rules.scenario.objective(game, unit) if unit.id >= 0 else None
        self.guess = Appraisal()

    def _prepare(self) -> None:
        """The work that only estimates need."""
        game, unit, wanted = self.game, self.unit, self.wanted
        if unit.models and wanted & THREAT_BITS:
            weigh_up(unit, self.enemies)
        if wanted & SIGHT_BITS:
            for near in self.enemies[:ENEMIES_SIGHTED]:
                near.eye = eye_of(game, near.model, near.unit.inside)
        if wanted & ((1 << SPACING) | (1 << SUPPORT)):
            friends = vec[float](capacity=3 * len(game.force(self.team)))
            for friend in game.force(self.team):
                model = friend.nearest_to(self.x, self.y)
                near_by = abs(model.x - self.x) < FRIENDS_WITHIN > abs(model.y - self.y)
                if friend is not unit and (near_by or not self.placed):
                    helping = 0.0 if friend.falling_back else float(len(friend.models))
                    friends = append(append(append(friends, model.x), model.y), helping)
            self.friends = friends

    def fill(self, decision: Decision, row: vec[float], start: i64, estimates: bool) -> None:
        """Write each option's row into zeros."""
        if estimates:
            self._prepare()
        at = start
        placed: i64 = -1  # the last row whose place was worked out, which the next often shares
        last_x = last_y = last_z = 0.0
        was_sheltered = False
        for option in decision.options:
            self._identify(option, row, at)
            if estimates:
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
                    for column in range(i64(TRAVEL), i64(ROUGH)):
                        row[at + column] = row[placed + column]
                else:
                    self._place(x, y, z, sheltered, row, at)
                    placed, last_x, last_y, last_z, was_sheltered = at, x, y, z, sheltered
                if len(self.unit.models) > 1:
                    row[at + SPACING] = (2.0 if option.spread else 0.25) / SPACED
                if self.wanted & COLUMN_BITS:
                    scenario = self.game.rules.scenario
                    scenario.fill_columns(
                        self.game, self.unit, option, x, y, row, at + SCENARIO_COLUMNS
                    )
                self._effect(decision, option, row, at)
            at += ROW

    def _identify(self, option: Option, row: vec[float], at: i64) -> None:
        family = option.sort.family
        if family <= ATTACKING:
            row[at + family] = 1.0
        rules = self.game.rules
        row[at + TAG_NUMBER] = rules.tag_number(option.sort) / 64.0
        x, y = (option.x, option.y) if option.has_place else (self.x, self.y)
        if option.target >= 0:
            slot = 0
            for near in self.enemies:
                slot += 1
                if near.unit.id == option.target:
                    row[at + TARGET_SLOT] = slot / float(ENEMY_SLOTS)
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
        table = self.game.table
        step = length(x - self.x, y - self.y) if self.placed else 0.0
        row[at + TRAVEL] = step / 12.0
        row[at + EDGE_DISTANCE] = min(1.0, table.edge_distance(x, y) / 12.0)
        row[at + HEIGHT] = z / STOREY
        row[at + SHELTERED] = float(sheltered)
        goal = self.goal
        if goal is not None:
            row[at + OBJECTIVE_DISTANCE] = goal.distance(x, y) / DISTANCE_SCALE
        if self.wanted & (1 << SPACING) and len(self.unit.models) <= 1:
            row[at + SPACING] = self._spacing(x, y) / SPACED
        self._enemies(x, y, z, sheltered, step > 0.0 or self.unit.moved, row, at)
        if self.anchor.hull is not None:
            speed = speed_for(self.unit.travelled + step)
            if firing_speed(self.unit, speed) > COMBAT_SPEED:
                row[at + CAN_SHOOT] = 0.0

    def _spacing(self, x: float, y: float) -> float:
        friends = self.friends
        least = FAR
        at: i64 = 0
        while at < len(friends):
            dx = friends[at] - x
            dy = friends[at + 1] - y
            least = min(least, dx * dx + dy * dy)
            at += 3
        return clamp(math.sqrt(least) - 2.0 * self.anchor.radius, 0.0, SPACED)

    def _enemies(
        self, x: float, y: float, z: float, sheltered: bool, moved: bool, row: vec[float], at: i64
    ) -> None:
        table = self.game.table
        radius = self.anchor.radius
        height = self.anchor.profile.height
        reachable = not sheltered and z <= STOREY
        big = self.anchor.profile.is_monstrous or self.anchor.profile.is_vehicle
        cover = 3 if sheltered else NO_SAVE
        if self.wanted & COVER_BITS and not (sheltered or big):
            cover = table.area_cover(x, y)
        nearest = 2.0 * DISTANCE_SCALE
        sighted = seen_count = 0
        fire = melee = shot = charges = 0.0
        seen_share = 1.0
        for near in self.enemies:
            gap = length(near.x - x, near.y - y) - near.radius - radius
            nearest = min(nearest, gap)
            hidden_inside = near.unit.inside >= 0
            seen = seen_share
            eye = near.eye
            if eye is not None and not sheltered:
                visible = eye.sees(x, y, z, radius, height)
                if sighted == 0 and cover > 4 and self.wanted & COVER_BITS:
                    eye.cover = NO_SAVE
                    if eye.hidden_share(x, y, z, height) >= (0.5 if big else 0.1):
                        cover = min(cover, eye.cover)
                seen = float(visible)
                sighted += 1
                seen_count += visible
                seen_share = seen_count / sighted  # it stands for the further ones
            if gap <= near.its_range:
                fire += near.its_fire * seen
            if reachable and gap <= near.its_reach:
                melee += near.its_melee
            if hidden_inside:
                continue
            if gap <= self.my_range and not near.unit.locked:
                far = near.my_fire if moved else near.my_still_fire
                shot = max(shot, seen * (near.my_close_fire if gap <= 12.0 else far))
            if gap <= self.my_charge and reachable and near.model.z <= STOREY:
                charges = 1.0
        row[at + ENEMY_DISTANCE] = max(0.0, nearest) / DISTANCE_SCALE
        row[at + ENEMY_CLOSE] = 1.0 / (1.0 + max(0.0, nearest) / 4.0)
        row[at + SEEN_BY] = seen_share if sighted > 0 else 0.0
        row[at + SHOT_THREAT] = (
            0.0 if sheltered else squash(fire * self.frailty * (cover - 1) / 6.0)
        )
        row[at + CHARGE_THREAT] = squash(melee * self.frailty)
        row[at + CAN_SHOOT] = squash(shot * 2.0)
        row[at + CAN_CHARGE] = charges
        row[at + COVER] = (NO_SAVE - cover) / 4.0

    def _effect(self, decision: Decision, option: Option, row: vec[float], at: i64) -> None:
        """What the option itself does."""
        game = self.game
        row[at + ROUGH] = float(option.rough)
        row[at + COST] = min(LIMIT, option.cost / 10.0)
        if option.slot >= 0 and self.wanted & GUESS_BITS:
            guess = self.guess
            guess.clear()
            game.rules.listed[option.slot].appraise(game, self.unit, decision, option, guess)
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
                row[at + SUPPORT] = self._support(self.enemies[0].model)

    def _support(self, enemy: Model) -> float:
        friends = self.friends
        count = 0.0
        at: i64 = 0
        while at < len(friends):
            if enemy.gap_to(friends[at], friends[at + 1]) <= SUPPORTING:
                count += friends[at + 2]
            at += 3
        return squash(count / 4.0)
