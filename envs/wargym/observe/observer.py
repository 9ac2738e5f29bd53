"""The observation vector: context and counters, the nearest entities, and a row for each option."""

import math
from typing import Any, Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS, Decision
from wargym.core.errors import EngineError
from wargym.core.game import Game
from wargym.core.geometry import clamp
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import NO_SAVE, STOREY, Table
from wargym.core.units import NOBODY, Unit
from wargym.core.view import EVERY_FEATURE, Observer, View
from wargym.observe.features import Situation
from wargym.observe.layout import (
    COUNTERS_AT,
    DISTANCE_SCALE,
    ENEMY_SLOTS,
    ENTITIES_AT,
    ENTITY_SIZE,
    FRIEND_SLOTS,
    LIMIT,
    MAX_COUNTERS,
    MAX_TRAITS,
    OPTIONS_AT,
    ROW,
    SIZE,
    TERRAIN_SLOTS,
)
from wargym.observe.surroundings import Neighbour
from wargym.rules.wounds.estimates import gun_reach

FLOAT32: Final[Any] = np.dtype(np.float32)


def as_array(numbers: Any) -> Any:
    """A read-only view of a `vec`, with no copy."""
    return np.frombuffer(numbers, dtype=np.float64)


@final
class VectorObserver(Observer):
    """It writes into buffers of its own, and clears only what the last call used."""

    def __init__(self, rules: Ruleset) -> None:
        self.kinds = {name: (number + 1) / 32.0 for number, name in enumerate(rules.kinds)}
        self.phases = {name: (number + 1) / 8.0 for number, name in enumerate(rules.phases)}
        self.traits = list(rules.scenario.traits[:MAX_TRAITS])
        self.counters = rules.counters[:MAX_COUNTERS]
        self.vector = vec[float]([0.0] * SIZE)
        self.array: Any = as_array(self.vector)
        self.used: i64 = 0
        self.option_rows = vec[float]([0.0] * (MAX_OPTIONS * ROW))
        # Who last asked for `option_rows`, about what, and the features that they hold.
        self.reader: View | None = None
        self.decision: Decision | None = None
        self.known = 0
        self.terrain = vec[i64]([0] * TERRAIN_SLOTS)  # the nearest shelters, and how far off
        self.gaps = vec[float]([0.0] * TERRAIN_SLOTS)

    def rows(self, view: View, game: Game, decision: Decision, wanted: int) -> vec[float]:
        if view is not self.reader or decision is not self.decision or wanted & ~self.known:
            self._fill_rows(game, decision, wanted)
            self.reader, self.decision, self.known = view, decision, wanted
        return self.option_rows

    def _fill_rows(self, game: Game, decision: Decision, wanted: int) -> None:
        self.reader = None
        rows = self.option_rows
        _clear(rows, size_of(decision))
        team = game.rules.seats[decision.seat_index].team
        Situation(game, game.unit(decision.unit_id), team, wanted).fill(decision, rows, 0, True)

    def feature_table(self, game: Game, decision: Decision) -> Any:
        self._fill_rows(game, decision, EVERY_FEATURE)
        flat = as_array(self.option_rows)
        return flat.reshape(MAX_OPTIONS, ROW)[: len(decision.options)].astype(np.float32)

    def observation(self, game: Game, seat: int) -> Any:
        self.write(game, seat, True)
        return self.written()

    def numbers(self, view: View, game: Game) -> vec[float]:
        self.write(game, view.seat_index, True)
        vector, rows = self.vector, self.option_rows
        for at in range(self.used - OPTIONS_AT):
            rows[at] = vector[OPTIONS_AT + at]
        self.reader, self.known = view, EVERY_FEATURE
        self.decision = game.decision if self.used > OPTIONS_AT else None
        return vector

    def written(self) -> Any:
        """A fresh float32 array of the last observation written."""
        return self.array.astype(FLOAT32)

    def write(self, game: Game, seat: int, option_features: bool) -> None:
        """Put a seat's observation in `array`. Only its first `used` numbers can be non-zero."""
        view = View(game, seat)
        decision = view.decision
        unit = NOBODY if decision is None else game.unit(decision.unit_id)
        self._write(game, view, unit, decision, option_features)

    def write_waiting(self, game: Game, seat: int, unit: Unit) -> None:
        """`write`, from where a unit stands that has nothing to decide."""
        self._write(game, View(game, seat), unit, None, False)

    def _write(
        self, game: Game, view: View, unit: Unit, decision: Decision | None, option_features: bool
    ) -> None:
        vector = self.vector
        _clear(vector, self.used)
        around = Situation(game, unit, view.team, EVERY_FEATURE)
        self.used = OPTIONS_AT
        if decision is not None:
            self.used += size_of(decision)
        self._context(game, view, unit, around)
        at: i64 = COUNTERS_AT
        for counter in self.counters:
            vector[at] = clamp(view.count(counter) / counter.scale, -LIMIT, LIMIT)
            at += 1
        friends = around.friends
        _units(vector, ENTITIES_AT, around.enemies, ENEMY_SLOTS, 1, around)
        _units(vector, ENTITIES_AT + ENEMY_SLOTS * ENTITY_SIZE, friends, FRIEND_SLOTS, 0, around)
        self._terrain(OPTIONS_AT - TERRAIN_SLOTS * ENTITY_SIZE, game.table, around.x, around.y)
        if decision is not None:
            vector[3] = 1.0
            vector[7] = self.kinds.get(decision.kind) or 0.0
            vector[8] = float(len(decision.options)) / MAX_OPTIONS
            around.fill(decision, vector, OPTIONS_AT, option_features)

    def _context(self, game: Game, view: View, unit: Unit, around: Situation) -> None:
        """In the order of `CONTEXT`."""
        vector = self.vector
        table = game.table
        vector[0] = 1.0
        vector[1] = min(LIMIT, game.turn / 10.0)
        vector[2] = float(view.is_own_turn)
        vector[4] = view.seat_index / 4.0
        vector[5] = float(view.team)
        vector[6] = self.phases.get(game.phase) or 0.0
        vector[9] = table.width / 72.0
        vector[10] = table.depth / 72.0
        own_side = around.own_side()
        vector[11] = min(LIMIT, own_side.models / 50.0)
        vector[12] = min(LIMIT, around.enemy_side.models / 50.0)
        vector[13] = min(LIMIT, own_side.wounds / 50.0)
        vector[14] = min(LIMIT, around.enemy_side.wounds / 50.0)
        vector[15] = around.x / table.width
        vector[16] = around.y / table.depth
        vector[17] = around.anchor.z / STOREY
        vector[18] = min(LIMIT, float(len(unit.models)) / 10.0)
        vector[19] = min(LIMIT, unit.wounds / 10.0)
        vector[20] = float(unit.locked)
        vector[21] = float(unit.falling_back)
        vector[22] = float(unit.grounded > 0)
        vector[23] = float(unit.moved)
        vector[24] = float(unit.inside >= 0)
        vector[25] = float(game.over)
        at: i64 = 26
        for trait in self.traits:
            vector[at] = float(unit.anyone_has(trait))
            at += 1

    def _find_terrain(self, table: Table, x: float, y: float) -> i64:
        """Fill `terrain` and `gaps`, nearest first, and return how many there are."""
        nearest, gaps = self.terrain, self.gaps
        count: i64 = 0
        reach = math.inf
        index = table.shelter_index.next_near(0, x, y, reach)
        while index >= 0:
            gap = table.shelters[index].shape.distance(x, y)
            if gap < reach:
                count = min(count + 1, i64(TERRAIN_SLOTS))
                at = count - 1
                while at > 0 and gaps[at - 1] > gap:
                    nearest[at], gaps[at] = nearest[at - 1], gaps[at - 1]
                    at -= 1
                nearest[at], gaps[at] = index, gap
                reach = gaps[count - 1] if count == TERRAIN_SLOTS else reach
            index = table.shelter_index.next_near(index + 1, x, y, reach)
        return count

    def _terrain(self, at: i64, table: Table, x: float, y: float) -> None:
        """Terrain uses the same slots: toughness for impassable, melee for being a target."""
        vector = self.vector
        for rank in range(self._find_terrain(table, x, y)):
            piece = table.shelters[self.terrain[rank]]
            shape = piece.shape
            ground = piece.ground
            vector[at + 2] = 1.0
            _where(vector, at, shape.x - x, shape.y - y, ground.height, self.gaps[rank])
            vector[at + 7] = shape.bound / 10.0
            vector[at + 9] = float(ground.impassable)
            vector[at + 10] = (NO_SAVE - ground.cover) / 5.0
            vector[at + 12] = float(ground.target)
            vector[at + 14] = float(ground.difficult)
            at += ENTITY_SIZE


def size_of(decision: Decision) -> i64:
    if len(decision.options) > MAX_OPTIONS:
        raise EngineError(f"A decision has grown past {MAX_OPTIONS} options since it was put.")
    return len(decision.options) * ROW


def _clear(vector: vec[float], end: i64) -> None:
    for at in range(end):
        vector[at] = 0.0


def _where(vector: vec[float], at: i64, dx: float, dy: float, z: float, distance: float) -> None:
    vector[at + 3] = dx / DISTANCE_SCALE
    vector[at + 4] = dy / DISTANCE_SCALE
    vector[at + 5] = z / STOREY
    vector[at + 6] = distance / DISTANCE_SCALE


def _units(
    vector: vec[float], at: i64, units: list[Neighbour], slots: i64, flag: i64, around: Situation
) -> None:
    """In the order of `ENTITY`."""
    for index in range(min(slots, i64(len(units)))):
        near = units[index]
        unit = near.unit
        profile = near.model.profile
        vector[at + flag] = 1.0
        _where(vector, at, near.x - around.x, near.y - around.y, near.model.z, near.gap)
        vector[at + 7] = min(LIMIT, float(len(unit.models)) / 10.0)
        vector[at + 8] = min(LIMIT, near.wounds / 10.0)
        vector[at + 9] = profile.toughness / 10.0
        vector[at + 10] = (NO_SAVE - min(profile.save, profile.invulnerable)) / 5.0
        vector[at + 11] = gun_reach(profile.guns[0]) / DISTANCE_SCALE if profile.guns else 0.0
        vector[at + 12] = min(LIMIT, profile.attacks * profile.strength / 20.0)
        vector[at + 13] = float(unit.locked)
        vector[at + 14] = float(unit.falling_back or unit.grounded > 0) - float(unit.inside >= 0)
        vector[at + 15] = float(profile.is_leader)
        at += ENTITY_SIZE
