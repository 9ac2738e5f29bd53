"""Who stands near whom, at a cost that grows only in step with the number of zombies."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from wargym.core.game import Game
from wargym.core.geometry import CONTACT, FAR
from wargym.core.settings import RULING, Number
from wargym.core.spatial.bands import first_of
from wargym.core.terrain import Table
from wargym.core.units import DESTROYED, ON_TABLE, Footprint, Model, Unit
from wargym.rules.assault.contact import touches
from wargym.scenarios.zombies.sides import HORDE, SURVIVORS, horde_seat, mobs

CELL: Final = 1.5
COARSE_CELL: Final = 3.0  # quicker to set up, for an index that is queried little
QUERIES_BEFORE_INDEXING: Final = 8
FEW_MODELS: Final = 20  # are sooner gone through than looked up
WIDEST_BASE: Final = 0.8  # as a radius
LAST_BIT: Final[i64] = 61  # the columns from this one on share a bit

MOB_GAP: Final = Number("mob_gap", 2, 0, 12, "The widest gap that links zombies as a mob.", RULING)


@final
@mypyc_attr(acyclic=True)
class ZombieIndex:
    """A uniform grid of models. Add one again after moving it."""

    def __init__(self, table: Table, cell: float) -> None:
        self.cell = cell
        self.columns: i64 = int(table.width / cell) + 1
        self.rows: i64 = int(table.depth / cell) + 1
        self.last_column = float(int(self.columns) - 1)
        self.last_row = float(int(self.rows) - 1)
        self.models = vec[Model](capacity=128)
        # Each square's chain of entries. An entry is an index into `models`, plus one.
        self.heads = vec[i32]([0] * (self.columns * self.rows))
        self.links = vec[i64](capacity=128)
        self.filled = vec[i64]([0] * self.rows)  # a bit for each square that may have a chain
        self.widest = WIDEST_BASE

    def _column(self, x: float) -> i64:
        return i64(min(self.last_column, max(0.0, x / self.cell)))

    def _row(self, y: float) -> i64:
        return i64(min(self.last_row, max(0.0, y / self.cell)))

    def add(self, model: Model) -> None:
        row, column = self._row(model.y), self._column(model.x)
        square = row * self.columns + column
        self.filled[row] |= _bit(column)
        self.models = append(self.models, model)
        self.links = append(self.links, i64(self.heads[square]))
        self.heads[square] = i32(len(self.models))
        self.widest = max(self.widest, model.radius)

    def has_room(self, model: Model, x: float, y: float, z: float) -> bool:
        """Whether a model could stand at a point with its base on no other's."""
        reach = model.radius + self.widest
        west, east = self._column(x - reach), self._column(x + reach)
        for row in range(self._row(y - reach), self._row(y + reach) + 1):
            for column in range(west, east + 1):
                entry = i64(self.heads[row * self.columns + column])
                while entry > 0:
                    if _overlaps(self.models[entry - 1], model, x, y, z):
                        return False
                    entry = self.links[entry - 1]
        return True

    def take_near(self, model: Model, gap: float, taken: list[Model]) -> None:
        """Move every model within a gap of this one out of the index, and onto a list."""
        reach = gap + 2.0 * model.radius
        west, east = self._column(model.x - reach), self._column(model.x + reach)
        columns = 2 * _bit(east) - _bit(west)
        for row in range(self._row(model.y - reach), self._row(model.y + reach) + 1):
            filled = self.filled[row] & columns
            while filled:
                column = first_of(filled)
                filled &= filled - 1
                if column == LAST_BIT:
                    for beyond in range(max(west, column), east + 1):
                        self._take_from(row * self.columns + beyond, model, gap, taken)
                elif self._take_from(row * self.columns + column, model, gap, taken):
                    self.filled[row] ^= _bit(column)

    def _take_from(self, square: i64, model: Model, gap: float, taken: list[Model]) -> bool:
        """Returns whether that leaves the square empty."""
        entry = i64(self.heads[square])
        before: i64 = 0
        while entry > 0:
            other = self.models[entry - 1]
            after = self.links[entry - 1]
            if other is model or model.gap(other) <= gap:
                taken.append(other)
                if before == 0:
                    self.heads[square] = i32(after)
                else:
                    self.links[before - 1] = after
            else:
                before = entry
            entry = after
        return before == 0


def _bit(column: i64) -> i64:
    return i64(1) << min(column, LAST_BIT)


@final
@mypyc_attr(acyclic=True)
class Occupancy:
    """The models on the table, for queries that are mostly within `reach` of a point.

    Those near are listed when it is first queried, and filed in a grid if it is queried often.
    """

    def __init__(self, game: Game, x: float, y: float, reach: float) -> None:
        self.table = game.table
        self.survivors = game.force(SURVIVORS)
        self.horde = game.force(HORDE)
        self.x = x
        self.y = y
        self.reach = reach
        self.near: list[Model] | None = None
        self.index: ZombieIndex | None = None
        self.queries: i64 = 0

    def moved(self, model: Model) -> None:
        if self.index is not None:
            self.index.add(model)

    def has_room(self, model: Model, x: float, y: float, z: float) -> bool:
        if max(abs(x - self.x), abs(y - self.y)) + model.radius > self.reach:
            self.reach, self.near, self.index = FAR, None, None
        near = self.near
        if near is None:
            near = self.near = self._list_near()
        self.queries += 1
        if self.queries <= QUERIES_BEFORE_INDEXING or len(near) <= FEW_MODELS:
            return not _in_way(near, model, x, y, z)
        index = self.index
        if index is None:
            index = self.index = ZombieIndex(self.table, COARSE_CELL)
            for other in near:
                index.add(other)
        return index.has_room(model, x, y, z)

    def _list_near(self) -> list[Model]:
        x, y, reach = self.x, self.y, self.reach
        return [
            model
            for units in [self.horde, self.survivors]
            for unit in units
            for model in unit.models
            if max(abs(model.x - x), abs(model.y - y)) <= reach + model.radius
        ]


def _in_way(others: list[Model], model: Model, x: float, y: float, z: float) -> bool:
    for other in others:
        if _overlaps(other, model, x, y, z):
            return True
    return False


def _overlaps(other: Model, model: Model, x: float, y: float, z: float) -> bool:
    dx, dy, apart = other.x - x, other.y - y, other.radius + model.radius
    return dx * dx + dy * dy < apart * apart and other is not model and other.z == z


def add_mob(game: Game, zombies: list[Model]) -> Unit:
    """A new mob on the table, of zombies that are already in place."""
    mob = game.add_unit(f"Mob {len(game.units)}", HORDE, horde_seat(game), [zombies[0].profile])
    mob.models = zombies
    mob.size = mob.phase_size = len(zombies)
    game.set_status(mob, ON_TABLE)
    return mob


def disband(game: Game, unit: Unit) -> None:
    """End a unit with nobody slain: its models belong to others now."""
    unit.models = []
    game.set_status(unit, DESTROYED)


def regroup(game: Game) -> None:
    """Make each chain of zombies one mob. An old mob's name stays with its first zombie."""
    old = mobs(game)
    index = ZombieIndex(game.table, CELL)
    for mob in old:
        for zombie in mob.models:
            index.add(zombie)
    gap = MOB_GAP.of(game)
    for mob in old:
        groups: list[list[Model]] = []
        for zombie in mob.models:
            group = _chain_from(index, zombie, gap)
            if group:
                groups.append(group)
        if not groups:
            disband(game, mob)
            continue
        mob.models = groups[0]
        mob.size = len(mob.models)
        relock(game, mob)
        for group in groups[1:]:
            relock(game, add_mob(game, group))


def _chain_from(index: ZombieIndex, zombie: Model, gap: float) -> list[Model]:
    """Take a zombie and all that are linked to it; nothing if an earlier chain has them."""
    group: list[Model] = []
    index.take_near(zombie, -2.0 * zombie.radius, group)
    done = 0
    while done < len(group):
        index.take_near(group[done], gap, group)
        done += 1
    return group


def relock(game: Game, mob: Unit) -> None:
    """Lock a mob with exactly the player models that its zombies touch."""
    footprint = Footprint(mob)
    for unit in game.force(SURVIVORS):
        if footprint.may_reach(unit.lead, CONTACT) and touches(unit.lead, mob):
            game.lock(mob, unit)
        elif unit.id in mob.foes:
            game.part(mob, unit)
