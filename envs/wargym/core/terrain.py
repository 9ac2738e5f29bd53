"""The table and what stands on it. Both are replaced, never changed, so clones share them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.frozen import FrozenList
from wargym.core.geometry import TINY, Shape, check_place, disc
from wargym.core.spatial.distances import NO_DISTANCES, Distances, outlines_of
from wargym.core.spatial.index import ShapeIndex
from wargym.core.spatial.patches import Patches

NO_SAVE: Final = 7
MAX_TABLE: Final = 120.0
STOREY: Final = 3.0
WEST: Final = 0
EAST: Final = 1
NORTH: Final = 2
SOUTH: Final = 3
NEAREST_EDGE: Final = -1


@final
@mypyc_attr(acyclic=True)
class Ground:
    """What a kind of terrain does."""

    def __init__(
        self,
        name: str,
        *,
        height: float = 0.0,
        cover: int = NO_SAVE,
        area: bool = False,
        opaque: bool = False,
        impassable: bool = False,
        difficult: bool = False,
        dangerous: bool = False,
        floors: int = 0,
        target: bool = False,
        hill: bool = False,
    ) -> None:
        self.name = name
        self.height = height
        self.cover = cover
        self.area = area  # gives its cover to whatever stands in it
        self.opaque = opaque
        self.impassable = impassable
        self.difficult = difficult
        self.dangerous = dangerous
        self.floors = floors  # above the ground floor
        self.target = target  # can be shot and assaulted
        self.hill = hill  # whatever stands on it is raised by its height

    def __reduce__(self) -> tuple[Any, ...]:
        fields: dict[str, Any] = getattr(self, "__getstate__")()  # noqa: B009
        return partial(Ground, **fields), ()


CLEARED: Final = Ground("cleared")


@final
@mypyc_attr(acyclic=True)
class Piece:
    """One piece of terrain."""

    def __init__(self, id: int, ground: Ground, shape: Shape) -> None:
        self.id = id
        self.ground: Final = ground
        self.shape: Final = shape

    def __reduce__(self) -> tuple[Any, ...]:
        return Piece, (self.id, self.ground, self.shape)

    @property
    def name(self) -> str:
        return f"{self.ground.name} {self.id + 1}"

    @property
    def kind(self) -> str:
        return self.ground.name


NO_PIECE: Final = Piece(-1, CLEARED, disc(0.0, 0.0, 0.0))
NO_PIECES: Final[list[Piece]] = FrozenList()


@final
@mypyc_attr(acyclic=True)
class Zone:
    """A named region that is no terrain: an objective, an exit, a spawn point."""

    def __init__(self, name: str, shape: Shape, is_objective: bool = False) -> None:
        self.name = name
        self.shape: Final = shape
        self.is_objective = is_objective

    def __reduce__(self) -> tuple[Any, ...]:
        return Zone, (self.name, self.shape, self.is_objective)


SCREEN_SIZE: Final = 4


def _bounding_discs(pieces: list[Piece]) -> vec[float]:
    """The x, y, radius and id of each, as plain numbers for the tight loops in `sight`."""
    numbers = vec[float]([0.0] * (SCREEN_SIZE * len(pieces)))
    at: i64 = 0
    for piece in pieces:
        numbers[at] = piece.shape.x
        numbers[at + 1] = piece.shape.y
        numbers[at + 2] = piece.shape.bound
        numbers[at + 3] = float(piece.id)
        at += SCREEN_SIZE
    return numbers


def _frozen(pieces: list[Piece]) -> list[Piece]:
    return FrozenList(pieces) if pieces else NO_PIECES


def _ids_of(pieces: list[Piece]) -> vec[i64]:
    return vec[i64]([piece.id for piece in pieces])


def _shapes_of(pieces: list[Piece]) -> list[Shape]:
    return [piece.shape for piece in pieces]


@final
@mypyc_attr(acyclic=True)
class Table:
    """x runs west to east and y north to south, from the north-west corner."""

    def __init__(
        self, width: float, depth: float, pieces: Sequence[Piece], zones: Sequence[Zone]
    ) -> None:
        check_place(width, depth, 0.0)
        self.width = width
        self.depth = depth
        self.pieces: list[Piece] = FrozenList(pieces)
        every = self.pieces  # quicker to go through than any sequence
        self.zones: list[Zone] = FrozenList(zones)
        self.solids = _frozen([p for p in every if p.ground.impassable])
        self.rough = _frozen([p for p in every if p.ground.difficult or p.ground.dangerous])
        self.shelters = _frozen([p for p in every if p.ground.cover < NO_SAVE or p.ground.opaque])
        self.screens = _frozen([p for p in self.shelters if p.ground.height > 0.0])
        self.opaque = _frozen([p for p in self.screens if p.ground.opaque])
        self.areas = _frozen([p for p in self.shelters if p.ground.area])
        self.storeyed = _frozen([p for p in self.rough if p.ground.floors > 0])
        self.targets = _frozen([p for p in every if p.ground.target])
        self.hills = _frozen([p for p in every if p.ground.hill])
        self.has_danger = any(piece.ground.dangerous for piece in self.rough)
        self.sight_lines = _bounding_discs(
            self.opaque + [p for p in self.screens if not p.ground.opaque]
        )
        self.opaque_end: i64 = SCREEN_SIZE * len(self.opaque)
        self.solid_ids: Final = _ids_of(self.solids)
        self.rough_ids: Final = _ids_of(self.rough)
        self.shelter_ids: Final = _ids_of(self.shelters)
        self._outlines: Final = outlines_of(_shapes_of(self.pieces))
        self._distances = NO_DISTANCES
        self.outlook: Any = None  # the observer's store of what it has traced
        saves = vec[i64]([piece.ground.cover for piece in self.areas])
        self._covers: Final = Patches(_shapes_of(self.areas), saves, width, depth)
        self._solids: Final = Patches(_shapes_of(self.solids), self.solid_ids, width, depth)
        self._storeys: Final = Patches(
            _shapes_of(self.storeyed), _ids_of(self.storeyed), width, depth
        )
        self.target_index: Final = ShapeIndex(_shapes_of(self.targets))

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.width, self.depth, self.pieces, self.zones)

    def adding(self, ground: Ground, shape: Shape) -> Table:
        pieces = [*self.pieces, Piece(len(self.pieces), ground, shape)]
        return Table(self.width, self.depth, pieces, self.zones)

    def turning(self, piece: Piece, ground: Ground) -> Table:
        """This table with one piece become another kind; CLEARED removes it."""
        pieces = list(self.pieces)
        pieces[piece.id] = Piece(piece.id, ground, piece.shape)
        return Table(self.width, self.depth, pieces, self.zones)

    def with_zones(self, zones: Sequence[Zone]) -> Table:
        return Table(self.width, self.depth, self.pieces, zones)

    def edge_distance(self, x: float, y: float) -> float:
        """To the nearest edge; negative off the table."""
        return min(min(x, self.width - x), min(y, self.depth - y))

    def holds(self, x: float, y: float, wide: float, deep: float) -> bool:
        """Whether all within `wide` east and west of a point, and `deep` north and south, is on."""
        return min(min(x, self.width - x) - wide, min(y, self.depth - y) - deep) >= -TINY

    def distance_to(self, edge: int, x: float, y: float) -> float:
        if edge == WEST:
            return x
        if edge == EAST:
            return self.width - x
        return y if edge == NORTH else self.depth - y

    def nearest_edge(self, x: float, y: float) -> int:
        best = 0
        for edge in range(1, 4):
            if self.distance_to(edge, x, y) < self.distance_to(best, x, y):
                best = edge
        return best

    def edge_length(self, edge: int) -> float:
        return self.depth if edge == WEST or edge == EAST else self.width

    def from_edge(self, edge: int, along: float, inward: float) -> tuple[float, float]:
        """The point `along` an edge from its north or west end, and `inward` from it."""
        if edge == WEST:
            return inward, along
        if edge == EAST:
            return self.width - inward, along
        return (along, inward) if edge == NORTH else (along, self.depth - inward)

    def area_cover(self, x: float, y: float) -> int:
        """The best cover save of the area terrain at a point."""
        return int(self._covers.least_at(x, y, NO_SAVE))

    def is_solid_at(self, x: float, y: float) -> bool:
        """Whether a point is inside impassable terrain."""
        return self._solids.least_at(x, y, len(self.pieces)) < len(self.pieces)

    def elevation(self, x: float, y: float) -> float:
        """The height of the ground at a point. A model's own `z` is measured from that."""
        for piece in self.hills:
            if piece.shape.contains(x, y):
                return piece.ground.height
        return 0.0

    def storeyed_at(self, x: float, y: float) -> Piece:
        """The piece with upper floors at a point, or NO_PIECE."""
        id = self._storeys.least_at(x, y, len(self.pieces))
        return self.pieces[id] if id < len(self.pieces) else NO_PIECE

    def distances(self, x: float, y: float) -> vec[float]:
        """To each piece, by its id. The last are kept, as a decision asks often about one point."""
        known = self._distances
        if known.x != x or known.y != y:
            known = Distances(self._outlines, x, y)
            self._distances = known
        return known.each

    def within(self, ids: vec[i64], x: float, y: float, reach: float) -> list[Piece]:
        """Those of some pieces that are within `reach` of a point."""
        distances = self.distances(x, y)
        return [self.pieces[id] for id in ids if distances[id] <= reach]

    def shelters_within(self, x: float, y: float, reach: float) -> list[Piece]:
        return self.within(self.shelter_ids, x, y, reach)


def outward(edge: int) -> tuple[float, float]:
    """The direction that leads off the table over an edge."""
    if edge == WEST or edge == EAST:
        return (-1.0 if edge == WEST else 1.0), 0.0
    return 0.0, (-1.0 if edge == NORTH else 1.0)
