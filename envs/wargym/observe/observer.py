"""The observation vector: context and counters, the nearest entities, and a row for each option."""

import math
from typing import Any, Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS, Decision
from wargym.core.declarations import Counter
from wargym.core.errors import EngineError
from wargym.core.game import Game
from wargym.core.geometry import clamp
from wargym.core.profiles import Profile
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import NO_SAVE, STOREY, Table
from wargym.core.units import NO_MARKS, NOBODY, Unit
from wargym.core.view import EVERY_FEATURE, Observer, View
from wargym.observe.features import Situation
from wargym.observe.layout import (
    COUNTERS_AT,
    DISTANCE_SCALE,
    ENEMY_SLOTS,
    ENTITIES_AT,
    ENTITY_SIZE,
    FRIEND_SLOTS,
    LAST_ROW,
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
FRIENDS_AT: Final = ENTITIES_AT + ENEMY_SLOTS * ENTITY_SIZE
TERRAIN_AT: Final = FRIENDS_AT + FRIEND_SLOTS * ENTITY_SIZE
TRAITS_AT: Final = COUNTERS_AT - MAX_TRAITS
LOOKS: Final = 5  # of an entity's numbers, those that depend on its profile alone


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
        self.marks = vec[i64]([at for at, one in enumerate(self.traits) if one in rules.mark_lives])
        self.trait_bits: dict[frozenset[str], int] = {}
        self.counters = vec[Counter](rules.counters[:MAX_COUNTERS])
        self.vector: Final = vec[float]([0.0] * SIZE)
        self.array: Any = as_array(self.vector)
        # By number of options, the part of an observation that is in use, and a view of it.
        self.parts = [slice(OPTIONS_AT + count * ROW) for count in range(MAX_OPTIONS + 1)]
        self.views: list[Any] = [self.array[part] for part in self.parts]
        self.used: i64 = 0
        self.option_rows = vec[float]([0.0] * SIZE)
        # Who last asked for `option_rows`, about what, and the features that they hold.
        self.reader: View | None = None
        self.decision: Decision | None = None
        self.known = 0
        self.terrain = vec[i64]([0] * (TERRAIN_SLOTS + 1))  # the nearest shelters, and a spare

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
        return flat[: size_of(decision)].reshape(-1, ROW).astype(np.float32)

    def observation(self, game: Game, seat: int) -> Any:
        self.write(game, seat, True)
        return self.array.astype(FLOAT32)

    def numbers(self, view: View, game: Game) -> vec[float]:
        self.write(game, view.seat_index, True)
        vector, rows = self.vector, self.option_rows
        for at in range(self.used - OPTIONS_AT):
            rows[at] = vector[OPTIONS_AT + at]
        self.reader, self.known = view, EVERY_FEATURE
        self.decision = game.decision if self.used > OPTIONS_AT else None
        return vector

    def copy_into(self, zeros: Any, row: int) -> None:
        """Put the last observation written in a row of an array of zeros."""
        count = (self.used - OPTIONS_AT) // ROW
        zeros[row, self.parts[count]] = self.views[count]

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
        _units(vector, ENTITIES_AT, around.enemies, ENEMY_SLOTS, 1, around)
        _units(vector, FRIENDS_AT, around.friends, FRIEND_SLOTS, 0, around)
        self._terrain(game.table, around.x, around.y)
        if decision is not None:
            vector[3] = 1.0
            vector[7] = self.kinds.get(decision.kind) or 0.0
            vector[8] = float(len(decision.options)) / MAX_OPTIONS
            around.fill(decision, vector, OPTIONS_AT, option_features)

    def _context(self, game: Game, view: View, unit: Unit, around: Situation) -> None:
        """In the order of `CONTEXT`."""
        vector = self.vector
        table = game.table
        own_side = around.own_side()
        traits = self._traits_of(unit)
        assert len(vector) == SIZE
        vector[0] = 1.0
        vector[1] = min(LIMIT, game.turn / 10.0)
        vector[2] = float(view.is_own_turn)
        vector[4] = view.seat_index / 4.0
        vector[5] = float(view.team)
        vector[6] = self.phases.get(game.phase) or 0.0
        vector[9] = table.width / 72.0
        vector[10] = table.depth / 72.0
        vector[11] = min(LIMIT, own_side.models / 50.0)
        vector[12] = min(LIMIT, around.enemy_side.models / 50.0)
        vector[13] = min(LIMIT, own_side.wounds / 50.0)
        vector[14] = min(LIMIT, around.enemy_side.wounds / 50.0)
        vector[15] = around.x / table.width
        vector[16] = around.y / table.depth
        vector[17] = around.anchor.z / STOREY
        vector[18] = min(LIMIT, float(len(unit.models)) / 10.0)
        vector[19] = min(LIMIT, around.wounds / 10.0)
        vector[20] = float(unit.locked)
        vector[21] = float(unit.falling_back)
        vector[22] = float(unit.grounded > 0)
        vector[23] = float(unit.moved)
        vector[24] = float(unit.inside >= 0)
        vector[25] = float(game.over)
        for place in range(i64(MAX_TRAITS)):
            vector[TRAITS_AT + place] = float(traits >> place & 1 != 0)

    def _traits_of(self, unit: Unit) -> i64:
        """A bit for each of `traits` that anyone in it has."""
        bits = self._bits_of(unit.traits) | self._mark_bits(unit.marks)
        last = unit.traits
        for model in unit.models:
            bits |= self._mark_bits(model.marks)
            if model.profile.traits is not last:
                last = model.profile.traits
                bits |= self._bits_of(last)
        return bits

    def _mark_bits(self, marks: dict[str, int]) -> i64:
        bits: i64 = 0
        if marks is not NO_MARKS:
            for place in self.marks:
                bits |= i64(self.traits[place] in marks) << place
        return bits

    def _bits_of(self, traits: frozenset[str]) -> i64:
        bits = self.trait_bits.get(traits)
        if bits is None:
            bits = sum([1 << place for place, trait in enumerate(self.traits) if trait in traits])
            self.trait_bits[traits] = bits
        return bits

    def _find_terrain(self, table: Table, distances: vec[float]) -> i64:
        """Fill `terrain` with ids, nearest first, and return how many there are."""
        # The four least distances, found with no branch, leave little to sort.
        first = second = third = fourth = math.inf
        for id in table.shelter_ids:
            gap = distances[id]
            fourth = min(fourth, max(third, gap))
            third = min(third, max(second, gap))
            second = min(second, max(first, gap))
            first = min(first, gap)
        nearest = self.terrain
        count: i64 = 0
        for id in table.shelter_ids:
            gap = distances[id]
            if gap <= fourth:
                at = count
                while at > 0 and distances[nearest[at - 1]] > gap:
                    nearest[at] = nearest[at - 1]
                    at -= 1
                nearest[at] = id
                count = min(count + 1, i64(TERRAIN_SLOTS))
        return count

    def _terrain(self, table: Table, x: float, y: float) -> None:
        """Terrain uses the same slots: toughness for impassable, melee for being a target."""
        vector, distances = self.vector, table.distances(x, y)
        count = self._find_terrain(table, distances)
        assert len(vector) == SIZE
        for rank in range(min(count, i64(TERRAIN_SLOTS))):
            at = TERRAIN_AT + rank * ENTITY_SIZE
            piece = table.pieces[self.terrain[rank]]
            shape = piece.shape
            ground = piece.ground
            vector[at + 2] = 1.0
            _where(vector, at, shape.x - x, shape.y - y, ground.height, distances[piece.id])
            vector[at + 7] = shape.bound / 10.0
            vector[at + 9] = float(ground.impassable)
            vector[at + 10] = float(NO_SAVE - ground.cover) / 5.0
            vector[at + 12] = float(ground.target)
            vector[at + 14] = float(ground.difficult)


def size_of(decision: Decision) -> i64:
    if len(decision.options) > MAX_OPTIONS:
        raise EngineError(f"A decision has grown past {MAX_OPTIONS} options since it was put.")
    return len(decision.options) * ROW


def _clear(vector: vec[float], end: i64) -> None:
    """Up to a multiple of four. Told the sizes, the C compiler can prove every index in range."""
    assert len(vector) == SIZE
    assert 0 <= end <= SIZE
    for at in range(i64(0), end - 3, 4):
        vector[at] = vector[at + 1] = vector[at + 2] = vector[at + 3] = 0.0


def _where(vector: vec[float], at: i64, dx: float, dy: float, z: float, distance: float) -> None:
    vector[at + 3] = dx / DISTANCE_SCALE
    vector[at + 4] = dy / DISTANCE_SCALE
    vector[at + 5] = z / STOREY
    vector[at + 6] = distance / DISTANCE_SCALE


def _units(
    vector: vec[float], at: i64, units: list[Neighbour], slots: i64, flag: i64, around: Situation
) -> None:
    """In the order of `ENTITY`."""
    assert len(vector) == SIZE
    for index in range(min(slots, i64(len(units)))):
        assert 0 <= at <= LAST_ROW
        near = units[index]
        unit = near.unit
        vector[at + flag] = 1.0
        _where(vector, at, near.x - around.x, near.y - around.y, near.z, near.gap)
        vector[at + 7] = min(LIMIT, float(len(unit.models)) / 10.0)
        vector[at + 8] = min(LIMIT, near.wounds / 10.0)
        looks = _looks_of(near.model.profile)
        assert len(looks) == LOOKS
        vector[at + 9] = looks[0]
        vector[at + 10] = looks[1]
        vector[at + 11] = looks[2]
        vector[at + 12] = looks[3]
        vector[at + 13] = float(unit.locked)
        vector[at + 14] = float(unit.falling_back or unit.grounded > 0) - float(unit.inside >= 0)
        vector[at + 15] = looks[4]
        at += ENTITY_SIZE


def _looks_of(profile: Profile) -> vec[float]:
    if len(profile.looks) == 0:
        profile.looks = vec[float](
            [
                float(profile.toughness) / 10.0,
                float(NO_SAVE - min(profile.save, profile.invulnerable)) / 5.0,
                gun_reach(profile.guns[0]) / DISTANCE_SCALE if profile.guns else 0.0,
                min(LIMIT, float(profile.attacks * profile.strength) / 20.0),
                float(profile.is_leader),
            ]
        )
    return profile.looks
