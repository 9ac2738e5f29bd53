"""Terrain drawn from the seed."""

import math
from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.dice import NEUTRAL, Dice
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, COMPASS_24, Shape, disc, length
from wargym.core.rule import Rule
from wargym.core.settings import BASE, HOUSE, Number
from wargym.core.terrain import Ground, Piece, Table

RUINS: Final = Ground("ruins", height=2.0, cover=4, area=True, difficult=True, floors=1)
TALL_RUINS: Final = Ground("ruins", height=2.0, cover=4, area=True, difficult=True, floors=2)
RUINED_WALL: Final = Ground("ruined wall", height=3.0, cover=4, opaque=True, difficult=True)
WOOD: Final = Ground("wood", height=4.0, cover=4, area=True, difficult=True)
CRATER: Final = Ground("crater", cover=4, area=True, difficult=True)
LOW_WALL: Final = Ground("wall", height=1.0, cover=4, difficult=True)
BLOCKHOUSE: Final = Ground("blockhouse", height=5.0, cover=4, opaque=True, impassable=True)

# Each piece is drawn from a list, so a kind that is listed twice comes up twice as often.
COUNTRYSIDE: Final = [RUINS, RUINS, TALL_RUINS, WOOD, WOOD, WOOD, CRATER, LOW_WALL, BLOCKHOUSE]
CITY: Final = [RUINS, RUINS, RUINS, TALL_RUINS, TALL_RUINS, CRATER, LOW_WALL, BLOCKHOUSE]

TERRAIN_SHARE: Final = Number(
    "terrain_share", 0.25, 0, 0.6, "The share of the table that terrain covers.", HOUSE
)
LANE: Final = 2.0  # the least gap between pieces
WALL_HALF_DEPTH: Final = 0.2
TRIES: Final = 250


def area_of(shape: Shape) -> float:
    return shape.half_width * shape.half_depth * (math.pi if shape.is_round else 4.0)


def _random_shape(dice: Dice, table: Table, ground: Ground, size: float) -> Shape:
    x = dice.fraction(NEUTRAL) * table.width
    y = dice.fraction(NEUTRAL) * table.depth
    half = size * (3.0 + 2.5 * dice.fraction(NEUTRAL))
    if ground is WOOD or ground is CRATER:
        return disc(x, y, half if ground is WOOD else half * 0.6)
    cos, sin = COMPASS_24[dice.below(NEUTRAL, 24)] if dice.below(NEUTRAL, 2) else COMPASS_8[0]
    if ground is LOW_WALL:
        return Shape(x, y, half, WALL_HALF_DEPTH, cos, sin)
    half *= 0.6 if ground is BLOCKHOUSE else 1.0
    return Shape(x, y, half, half * (0.65 + 0.35 * dice.fraction(NEUTRAL)), cos, sin)


def _fits(table: Table, shape: Shape, taken: list[Shape]) -> bool:
    if table.edge_distance(shape.x, shape.y) < shape.bound:
        return False
    for other in taken:
        apart = length(other.x - shape.x, other.y - shape.y)
        if apart < other.bound + shape.bound + LANE and shape.gap(other) < LANE:
            return False
    return True


def build_piece(pieces: list[Piece], ground: Ground, shape: Shape) -> None:
    """Add a piece to a list. Ruins get two standing walls, which cut sight."""
    pieces.append(Piece(len(pieces), ground, shape))
    if ground.floors == 0:
        return
    wide, deep, thin = shape.half_width, shape.half_depth, WALL_HALF_DEPTH
    for along, across, half_width, half_depth in [
        (-0.25 * wide, thin - deep, 0.75 * wide, thin),
        (thin - wide, -0.4 * deep, thin, 0.6 * deep),
    ]:
        x, y = shape.world(along, across)
        wall = Shape(x, y, half_width, half_depth, shape.cos, shape.sin)
        pieces.append(Piece(len(pieces), RUINED_WALL, wall))


def scatter_terrain(
    game: Game, share: float, kinds: list[Ground], keep_clear: list[Shape], mirrored: bool
) -> None:
    """Add terrain until it covers a share of the table, or no more fits.

    If `mirrored`, each piece has a twin half a turn round the table's centre, which is fair
    to armies on opposite edges.
    """
    dice = game.dice
    table = game.table
    pieces = table.pieces.copy()
    taken = keep_clear + [piece.shape for piece in pieces]
    wanted = share * table.width * table.depth
    size = min(1.0, min(table.width, table.depth) / 40.0)
    for attempt in range(TRIES):
        if wanted <= 0.0:
            break
        ground = kinds[dice.below(NEUTRAL, len(kinds))]
        # Large pieces go down first, and small ones fill the gaps.
        shapes = [_random_shape(dice, table, ground, size * (1.15 - 0.6 * attempt / TRIES))]
        first = shapes[0]
        if not _fits(table, first, taken):
            continue
        if mirrored:
            x, y = table.width - first.x, table.depth - first.y
            twin = Shape(
                x, y, first.half_width, first.half_depth, -first.cos, -first.sin, first.is_round
            )
            if not _fits(table, twin, [*taken, first]):
                continue
            shapes.append(twin)
        for shape in shapes:
            build_piece(pieces, ground, shape)
            taken.append(shape)
            wanted -= area_of(shape)
    game.table = Table(table.width, table.depth, pieces, table.zones)


@mypyc_attr(allow_interpreted_subclasses=True)
class TerrainDensity(Rule):
    id = "core.terrain.density"
    origin = BASE
    standing = True
    text = (
        "Terrain covers about a quarter of the table, in pieces at least 2 apart. Ruins are "
        "difficult area terrain, with floors 3 apart."
    )
    settings = (TERRAIN_SHARE,)
