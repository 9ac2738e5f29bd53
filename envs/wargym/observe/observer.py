"""The observation vector: context and counters, the nearest entities, and a row for each option."""

from typing import Any, final

import numpy as np
from librt.vecs import append, vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS, Decision
from wargym.core.game import Game
from wargym.core.geometry import FAR, clamp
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
    OPTIONS_AT,
    ROW,
    SIZE,
    TERRAIN_SLOTS,
)
from wargym.observe.surroundings import Neighbour, neighbours
from wargym.rules.estimates import gun_reach


def as_array(numbers: Any) -> Any:
    """A read-only view of a `vec`, with no copy."""
    return np.frombuffer(numbers, dtype=np.float64)


@final
class VectorObserver(Observer):
    """It writes into buffers of its own, and clears only what the last call used."""

    def __init__(self, rules: Ruleset) -> None:
        self.kinds = {name: (number + 1) / 32.0 for number, name in enumerate(rules.kinds)}
        self.phases = {name: (number + 1) / 8.0 for number, name in enumerate(rules.phases)}
        self.traits = list(type(rules.scenario).traits)
        self.vector = vec[float]([0.0] * SIZE)
        self.array: Any = as_array(self.vector)
        self.used: i64 = 0
        self.option_rows = vec[float]([0.0] * (MAX_OPTIONS * ROW))

    def rows(self, game: Game, decision: Decision, wanted: int) -> vec[float]:
        rows = self.option_rows
        for at in range(i64(len(decision.options) * ROW)):
            rows[at] = 0.0
        team = game.rules.seats[decision.seat_index].team
        Situation(game, game.unit(decision.unit_id), team, wanted).fill(decision, rows, 0, True)
        return rows

    def feature_table(self, game: Game, decision: Decision) -> Any:
        flat = as_array(self.rows(game, decision, EVERY_FEATURE))
        return flat.reshape(MAX_OPTIONS, ROW)[: len(decision.options)].astype(np.float32)

    def observation(self, game: Game, seat: int) -> Any:
        self.write(game, seat, True)
        return self.array.astype(np.float32)

    def write(self, game: Game, seat: int, option_features: bool) -> None:
        """Put a seat's observation in `array`. Only its first `used` numbers can be non-zero."""
        vector = self.vector
        for at in range(self.used):
            vector[at] = 0.0
        view = View(game, seat)
        decision = view.decision
        unit = NOBODY if decision is None else game.unit(decision.unit_id)
        around = Situation(game, unit, view.team, EVERY_FEATURE)
        self.used = OPTIONS_AT + (0 if decision is None else len(decision.options) * ROW)
        self._context(game, view, unit, around)
        at = COUNTERS_AT
        for counter in game.rules.counters:
            vector[at] = clamp(view.count(counter) / counter.scale, -LIMIT, LIMIT)
            at += 1
        friends = neighbours(game.force(view.team), unit, around.x, around.y, FRIEND_SLOTS)
        _units(vector, ENTITIES_AT, around.enemies, ENEMY_SLOTS, 1, around)
        _units(vector, ENTITIES_AT + ENEMY_SLOTS * ENTITY_SIZE, friends, FRIEND_SLOTS, 0, around)
        _terrain(vector, OPTIONS_AT - TERRAIN_SLOTS * ENTITY_SIZE, game.table, around)
        if decision is not None:
            vector[3] = 1.0
            vector[7] = self.kinds.get(decision.kind, 0.0)
            vector[8] = len(decision.options) / float(MAX_OPTIONS)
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
        vector[6] = self.phases.get(game.phase, 0.0)
        vector[9] = table.width / 72.0
        vector[10] = table.depth / 72.0
        for whose in range(2):
            models = wounds = 0
            for other in game.force(view.team ^ whose):
                for model in other.models:
                    models += 1
                    wounds += model.wounds
            vector[11 + whose] = min(LIMIT, models / 50.0)
            vector[13 + whose] = min(LIMIT, wounds / 50.0)
        vector[15] = around.x / table.width
        vector[16] = around.y / table.depth
        vector[17] = around.anchor.z / STOREY
        vector[18] = min(LIMIT, len(unit.models) / 10.0)
        vector[19] = min(LIMIT, unit.wounds / 10.0)
        vector[20] = float(unit.locked)
        vector[21] = float(unit.falling_back)
        vector[22] = float(unit.grounded > 0)
        vector[23] = float(unit.moved)
        vector[24] = float(unit.inside >= 0)
        vector[25] = float(game.over)
        at = 26
        for trait in self.traits:
            vector[at] = float(unit.anyone_has(trait))
            at += 1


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
        vector[at + 7] = min(LIMIT, len(unit.models) / 10.0)
        vector[at + 8] = min(LIMIT, unit.wounds / 10.0)
        vector[at + 9] = profile.toughness / 10.0
        vector[at + 10] = (NO_SAVE - min(profile.save, profile.invulnerable)) / 5.0
        vector[at + 11] = gun_reach(profile.guns[0]) / DISTANCE_SCALE if profile.guns else 0.0
        vector[at + 12] = min(LIMIT, profile.attacks * profile.strength / 20.0)
        vector[at + 13] = float(unit.locked)
        vector[at + 14] = float(unit.falling_back or unit.grounded > 0) - float(unit.inside >= 0)
        vector[at + 15] = float(profile.is_leader)
        at += ENTITY_SIZE


def _terrain(vector: vec[float], at: i64, table: Table, around: Situation) -> None:
    """Terrain uses the same slots: toughness for impassable, melee for being a target."""
    pieces = table.shelters
    gaps = vec[float](capacity=len(pieces))
    for piece in pieces:
        gaps = append(gaps, piece.shape.distance(around.x, around.y))
    for _ in range(min(TERRAIN_SLOTS, len(pieces))):
        index: i64 = 0
        for other in range(i64(1), len(gaps)):
            if gaps[other] < gaps[index]:
                index = other
        shape = pieces[index].shape
        ground = pieces[index].ground
        vector[at + 2] = 1.0
        _where(vector, at, shape.x - around.x, shape.y - around.y, ground.height, gaps[index])
        vector[at + 7] = shape.bound / 10.0
        vector[at + 9] = float(ground.impassable)
        vector[at + 10] = (NO_SAVE - ground.cover) / 5.0
        vector[at + 12] = float(ground.target)
        vector[at + 14] = float(ground.difficult)
        gaps[index] = FAR
        at += ENTITY_SIZE
