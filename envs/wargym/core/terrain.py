"""The table and what stands on it. Both are replaced, never changed, so clones share them."""

from __future__ import annotations

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import Shape, disc

NO_SAVE: Final = 7
MAX_TABLE: Final = 120.0
STOREY: Final = 3.0
WEST: Final = 0
EAST: Final = 1
NORTH: Final = 2
SOUTH: Final = 3
NEAREST_EDGE: Final = -1
EDGE_NAMES: Final = ["west", "east", "north", "south"]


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

    def __reduce__(self) -> tuple[Any, ...]:
        return Ground, (self.name,), self.__getstate__()


CLEARED: Final = Ground("cleared")


@final
@mypyc_attr(acyclic=True)
class Piece:
    """One piece of terrain."""

    def __init__(self, id: int, ground: Ground, shape: Shape) -> None:
        self.id = id
        self.ground = ground
        self.shape = shape
        self.name = f"{ground.name} {id + 1}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Piece, (self.id, self.ground, self.shape)

    @property
    def kind(self) -> str:
        return self.ground.name


NO_PIECE: Final = Piece(-1, CLEARED, disc(0.0, 0.0, 0.0))


@final
@mypyc_attr(acyclic=True)
class Zone:
    """A named region that is no terrain: an objective, an exit, a spawn point."""

    def __init__(self, name: str, shape: Shape, is_objective: bool = False) -> None:
        self.name = name
        self.shape = shape
        self.is_objective = is_objective

    def __reduce__(self) -> tuple[Any, ...]:
        return Zone, (self.name, self.shape, self.is_objective)


SCREEN_SIZE: Final = 12


def _flattened(screens: list[Piece]) -> vec[float]:
    """The pieces as plain numbers, the opaque first, for the tight loops in `sight`."""
    numbers: list[float] = []
    for opaque in [True, False]:
        for piece in screens:
            shape, ground = piece.shape, piece.ground
            if ground.opaque == opaque:
                numbers += [shape.x, shape.y, shape.bound, shape.half_width, shape.half_depth]
                numbers += [shape.cos, shape.sin, float(shape.is_round), ground.height]
                numbers += [float(ground.cover), float(ground.area), float(piece.id)]
    return vec[float](numbers)


@final
@mypyc_attr(acyclic=True)
class Table:
    """x runs west to east and y north to south, from the north-west corner."""

    def __init__(self, width: float, depth: float, pieces: list[Piece], zones: list[Zone]) -> None:
        self.width = width
        self.depth = depth
        self.pieces = pieces
        self.zones = zones
        self.solids = [p for p in pieces if p.ground.impassable]
        self.rough = [p for p in pieces if p.ground.difficult or p.ground.dangerous]
        self.shelters = [p for p in pieces if p.ground.cover < NO_SAVE or p.ground.opaque]
        self.screens = [p for p in self.shelters if p.ground.height > 0.0]
        self.sight_lines = _flattened(self.screens)
        self.opaque_end: i64 = SCREEN_SIZE * len([p for p in self.screens if p.ground.opaque])
        self.areas = [p for p in self.shelters if p.ground.area]
        self.targets = [p for p in pieces if p.ground.target]

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.width, self.depth, self.pieces, self.zones)

    def adding(self, ground: Ground, shape: Shape) -> Table:
        pieces = [*self.pieces, Piece(len(self.pieces), ground, shape)]
        return Table(self.width, self.depth, pieces, self.zones)

    def turning(self, piece: Piece, ground: Ground) -> Table:
        """This table with one piece become another kind; CLEARED removes it."""
        pieces = self.pieces.copy()
        pieces[piece.id] = Piece(piece.id, ground, piece.shape)
        return Table(self.width, self.depth, pieces, self.zones)

    def with_zones(self, zones: list[Zone]) -> Table:
        return Table(self.width, self.depth, self.pieces, zones)

    def edge_distance(self, x: float, y: float) -> float:
        """To the nearest edge; negative off the table."""
        return min(min(x, self.width - x), min(y, self.depth - y))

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
        best = NO_SAVE
        for piece in self.areas:
            if piece.ground.cover < best and piece.shape.contains(x, y):
                best = piece.ground.cover
        return best

    def storeyed_at(self, x: float, y: float) -> Piece:
        """The piece with upper floors at a point, or NO_PIECE."""
        for piece in self.rough:
            if piece.ground.floors > 0 and piece.shape.contains(x, y):
                return piece
        return NO_PIECE


def outward(edge: int) -> tuple[float, float]:
    """The direction that leads off the table over an edge."""
    if edge == WEST or edge == EAST:
        return (-1.0 if edge == WEST else 1.0), 0.0
    return 0.0, (-1.0 if edge == NORTH else 1.0)
