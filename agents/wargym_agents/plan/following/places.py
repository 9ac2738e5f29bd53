"""Which parts of the table a plan's words mean."""

from typing import Final, final

from wargym.core.errors import plain_name
from wargym.core.game import Game
from wargym.core.geometry import FAR, Shape, disc, rectangle
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import EAST, NORTH, SOUTH, STOREY, WEST, Table
from wargym.core.units import Unit
from wargym.rules.movement.space import anchor_of
from wargym_agents.plan.following.roles import Role

# Each as a player would say it. Where a word means several places, a unit takes the nearest.
PLACES: Final = {
    "centre": "the centre of the table",
    "quarter": "the middle of a table quarter",
    "edge": "a table edge",
    "own-edge": "your own table edge",
    "enemy-edge": "the enemy's table edge",
    "side-edge": "a side edge of the table",
    "north-edge": "the north edge",
    "south-edge": "the south edge",
    "east-edge": "the east edge",
    "west-edge": "the west edge",
    "corner": "a corner of the table",
    "own-corner": "a corner on your own edge",
    "enemy-corner": "a corner on the enemy's edge",
    "north-west-corner": "the north-west corner",
    "north-east-corner": "the north-east corner",
    "south-west-corner": "the south-west corner",
    "south-east-corner": "the south-east corner",
    "objective": "an objective",
    "top-floor": "the top floor of a ruin",
    "enemy": "the nearest enemy",
    "friend": "the nearest friend",
}
EDGES: Final = {"west": WEST, "east": EAST, "north": NORTH, "south": SOUTH}
# Distances to terrain and zones are taken this far inside, so that a unit goes well in.
INSIDE: Final = 4.5


def unnumbered(name: str) -> str:
    """A plain name without the number that tells it from others of its sort."""
    return plain_name(name).rstrip("0123456789").rstrip("-")


def _is_called(name: str, word: str) -> bool:
    return word == plain_name(name) or word == unnumbered(name)


def role_in(word: str) -> str:
    """The `hq` of `enemy-hq` or `friend-hq`; empty for any other place."""
    whose, _, role = word.partition("-")
    return role if (whose == "enemy" or whose == "friend") and word not in PLACES else ""


def _edge(table: Table, edge: int) -> Shape:
    left, top = table.from_edge(edge, 0.0, 0.0)
    right, bottom = table.from_edge(edge, table.edge_length(edge), 0.0)
    return rectangle(left, top, right, bottom)


def _edges_called(word: str, own: int) -> list[int]:
    """An edge's opposite differs from it in the lowest bit. An army may have no edge."""
    if word == "":
        return [WEST, EAST, NORTH, SOUTH]
    if word in EDGES:
        return [EDGES[word]]
    if own < 0:
        return []
    return [own] if word == "own" else [own ^ 1] if word == "enemy" else [own ^ 2, own ^ 3]


def _corners(table: Table, words: list[str], own: int) -> list[Shape]:
    """Those on every edge that is named."""
    corners: list[Shape] = []
    for across in [WEST, EAST]:
        for down in [NORTH, SOUTH]:
            named = [_edges_called(word, own) for word in words]
            if all(across in edges or down in edges for edges in named):
                x = 0.0 if across == WEST else table.width
                corners.append(disc(x, 0.0 if down == NORTH else table.depth, 0.0))
    return corners


def _heart(shape: Shape) -> Shape:
    return shape.grown(-min(INSIDE, min(shape.half_width, shape.half_depth)))


@final
class Spot:
    """One place, and the height to be reached there."""

    def __init__(self, shape: Shape, z: float = 0.0) -> None:
        self.shape = shape
        self.z = z

    def gap(self, x: float, y: float, z: float) -> float:
        # To climb is worth more than any walk within one ruin.
        return self.shape.distance(x, y) + 2.0 * max(0.0, self.z - z)


def least_gap(spots: list[Spot], x: float, y: float, z: float) -> float:
    least = FAR
    for spot in spots:
        least = min(least, spot.gap(x, y, z))
    return least


@final
class Place:
    """One of PLACES, a unit's role after `enemy` or `friend`, terrain, a zone, or a point."""

    def __init__(self, where: object, rules: Ruleset) -> None:
        self.word = plain_name(where) if isinstance(where, str) else ""
        self.point: Shape | None = None
        if isinstance(where, tuple):
            self.point = disc(float(where[0]), float(where[1]), 0.0)
        self.is_given = self.word != "" or self.point is not None
        self.parts = self.word.split("-")
        role = role_in(self.word)
        self.is_units = role != "" or self.word == "enemy" or self.word == "friend"
        self.role = Role([role] if role else [], rules)

    def spots(self, game: Game, unit: Unit) -> list[Spot]:
        if self.word == "top-floor":
            ruins = game.table.storeyed
            return [Spot(_heart(ruin.shape), ruin.ground.floors * STOREY) for ruin in ruins]
        return [Spot(shape) for shape in self._shapes(game, unit)]

    def _shapes(self, game: Game, unit: Unit) -> list[Shape]:
        table, word, point = game.table, self.word, self.point
        if point is not None:
            return [point]
        if word not in PLACES:
            shapes = [zone.shape for zone in table.zones if _is_called(zone.name, word)]
            shapes += [piece.shape for piece in table.pieces if _is_called(piece.name, word)]
            if shapes:
                return [_heart(shape) for shape in shapes]
        if self.is_units:
            return self._units(game, unit)
        if word == "objective":
            return [_heart(zone.shape) for zone in table.zones if zone.is_objective]
        if word == "centre":
            return [disc(table.width / 2.0, table.depth / 2.0, 0.0)]
        if word == "quarter":
            shares = [0.25, 0.75]
            return [disc(x * table.width, y * table.depth, 0.0) for x in shares for y in shares]
        if word not in PLACES:
            return []
        if self.parts[-1] == "corner":
            return _corners(table, self.parts[:-1], unit.edge)
        return [_edge(table, e) for e in _edges_called("".join(self.parts[:-1]), unit.edge)]

    def _units(self, game: Game, unit: Unit) -> list[Shape]:
        team = unit.team if self.parts[0] == "friend" else 1 - unit.team
        shapes: list[Shape] = []
        for other in game.force(team):
            if other.id != unit.id and other.models and self.role.matches(game, other):
                anchor = anchor_of(other)
                shapes.append(disc(anchor.x, anchor.y, anchor.bound))
        return shapes
