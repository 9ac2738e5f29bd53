"""Terrain, drawn from the seed or read from a map."""

import math
from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from wargym.core.dice import NEUTRAL
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_24, TINY, Shape, disc, length, rectangle, summed
from wargym.core.rule import Rule
from wargym.core.settings import BASE, HOUSE, Custom, Number
from wargym.core.spatial.routing import BERTH
from wargym.core.terrain import Ground, Piece, Table
from wargym.data.maps import map_names, plain_map, shapes_of

RUINS: Final = Ground("ruins", height=2.0, cover=4, area=True, difficult=True, floors=1)
TALL_RUINS: Final = Ground("ruins", height=2.0, cover=4, area=True, difficult=True, floors=2)
RUINED_WALL: Final = Ground("ruined wall", height=3.0, cover=4, opaque=True, difficult=True)
WOOD: Final = Ground("wood", height=4.0, cover=4, area=True, difficult=True)
CRATER: Final = Ground("crater", cover=4, area=True, difficult=True)
LOW_WALL: Final = Ground("wall", height=1.0, cover=4, difficult=True)
BLOCKHOUSE: Final = Ground("blockhouse", height=5.0, cover=4, opaque=True, impassable=True)
HEDGE: Final = Ground("hedge", height=1.0, cover=5, difficult=True)
HILL: Final = Ground("hill", height=3.0, cover=4, opaque=True, hill=True)
RIVER: Final = Ground("river", difficult=True)
MINEFIELD: Final = Ground("minefield", dangerous=True)

# Each piece is drawn from a list, so a kind that is listed twice comes up twice as often.
COUNTRYSIDE: Final = [RUINS, RUINS, TALL_RUINS, WOOD, WOOD, WOOD, CRATER, LOW_WALL, BLOCKHOUSE]
UPLANDS: Final = [*COUNTRYSIDE, HILL, HILL]
CITY: Final = [RUINS, RUINS, RUINS, TALL_RUINS, TALL_RUINS, CRATER, LOW_WALL, BLOCKHOUSE]
MAP_KINDS: Final = {
    "ruins": RUINS,
    "tall-ruins": TALL_RUINS,
    "ruined-wall": RUINED_WALL,
    "wood": WOOD,
    "crater": CRATER,
    "wall": LOW_WALL,
    "hedge": HEDGE,
    "blockhouse": BLOCKHOUSE,
    "minefield": MINEFIELD,
    "hill": HILL,
    "river": RIVER,
}


def _read_map(value: object) -> object:
    return plain_map(value, MAP_KINDS)


TERRAIN_SHARE: Final = Number(
    "terrain_share", 0.25, 0, 0.6, "The share of the table that terrain covers.", HOUSE
)
MAP: Final = Custom(
    "map",
    None,
    _read_map,
    f"none, the path of a map file, or {', '.join(map_names())}",
    "A fixed table, in place of terrain drawn from the seed.",
)
LANE: Final = 2.0  # the least gap between pieces
WALL_HALF_DEPTH: Final = 0.2
USUAL_AREA: Final = 56.0  # of one piece, in square inches
LEAST_AREA: Final = 9.0
LEAST_HALF: Final = 1.4
WIDEST: Final = 12.0
LEAST_PLOT: Final = 12.0
CROWDED: Final = 0.7  # of the plots that are left; beyond it, only large pieces go down
SQUARE_ABOVE: Final = 0.33  # pieces line up in streets once they cover this share
PLOT_TRIES: Final = 6
GAP_TRIES: Final = 200


def area_of(shape: Shape) -> float:
    return shape.half_width * shape.half_depth * (math.pi if shape.is_round else 4.0)


def _fits(table: Table, shape: Shape, taken: list[Shape]) -> bool:
    wide, deep = shape.extent_x, shape.extent_y
    if min(shape.x, table.width - shape.x) < wide or min(shape.y, table.depth - shape.y) < deep:
        return False
    return _is_clear(shape, taken, LANE)


def _is_clear(shape: Shape, taken: list[Shape], lane: float) -> bool:
    for other in taken:
        apart = length(other.x - shape.x, other.y - shape.y)
        if apart < other.bound + shape.bound + lane and shape.gap(other) < lane:
            return False
    return True


def _moved(shape: Shape, x: float, y: float, turn: float = 1.0) -> Shape:
    """A `turn` of -1 is half a turn."""
    cos, sin = shape.cos * turn, shape.sin * turn
    return Shape(x, y, shape.half_width, shape.half_depth, cos, sin, shape.is_round)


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


@final
class Landscaper:
    """Lays one table. It is cut into plots with a piece in each, and gaps are filled after."""

    def __init__(self, game: Game, share: float, taken: list[Shape], mirrored: bool) -> None:
        table = game.table
        self.dice = game.dice
        self.table = table
        self.pieces = list(table.pieces)
        self.taken = taken
        self.mirrored = mirrored
        self.wanted = share * table.width * table.depth
        self.in_streets = share > SQUARE_ABOVE

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.dice.fraction(NEUTRAL)

    def any_of(self, kinds: list[Ground]) -> Ground:
        return kinds[self.dice.below(NEUTRAL, len(kinds))]

    def twin_of(self, shape: Shape) -> Shape:
        return _moved(shape, self.table.width - shape.x, self.table.depth - shape.y, -1.0)

    def outline(self, ground: Ground, area: float, wide: float, deep: float) -> Shape:
        """A shape at the origin, of about this area unless its kind or its room is smaller."""
        if _is_small(ground):
            area = min(area, self.between(22.0, 40.0))
        if ground is WOOD or ground is CRATER or ground.hill:
            return disc(0.0, 0.0, min(min(wide, deep) / 2.0, math.sqrt(area / math.pi)))
        square = self.in_streets or self.dice.below(NEUTRAL, 4) == 0
        turn = self.dice.below(NEUTRAL, 4) * 6 if square else self.dice.below(NEUTRAL, 24)
        cos, sin = COMPASS_24[turn]
        if _is_linear(ground):
            return Shape(0.0, 0.0, self.between(2.5, 4.5), WALL_HALF_DEPTH, cos, sin)
        if abs(sin) > abs(cos):
            wide, deep = deep, wide
        across = min(deep, math.sqrt(area * self.between(0.65, 1.0)))
        along = min(wide, area / across)
        return Shape(0.0, 0.0, along / 2.0, min(deep, area / along) / 2.0, cos, sin)

    def lay(self, ground: Ground, shape: Shape, alone: bool = False) -> bool:
        """Put a piece down, with its twin if it needs one, unless either has no room."""
        table = self.table
        shapes = [shape]
        if self.mirrored and not alone:
            shapes.append(self.twin_of(shape))
            if not _is_clear(shapes[1], [shape], LANE):
                return False
        for each in shapes:
            if not _fits(table, each, self.taken):
                return False
        for each in shapes:
            build_piece(self.pieces, ground, each)
            self.taken.append(each)
            self.wanted -= area_of(each)
        return True

    def plots(self) -> list[Shape]:
        """A grid over the table, or over half of it, less the ground that is already taken."""
        table = self.table
        side = max(LEAST_PLOT, math.sqrt(table.width * table.depth * USUAL_AREA / self.wanted))
        columns = max(1, int(table.width / side + 0.5))
        rows = max(1, int(table.depth / side + 0.5))
        wide, deep = table.width / columns, table.depth / rows
        twins = [self.twin_of(shape) for shape in self.taken if self.mirrored]
        plots: list[Shape] = []
        for index in range((columns * rows + 1) // 2 if self.mirrored else columns * rows):
            x, y = (index % columns + 0.5) * wide, (index // columns + 0.5) * deep
            plot = Shape(x, y, (wide - LANE) / 2.0 - BERTH, (deep - LANE) / 2.0 - BERTH)
            for shape in self.taken + twins:
                plot = _trimmed(plot, shape)
            if min(plot.half_width, plot.half_depth) >= LEAST_HALF:
                plots.append(plot)
        return plots

    def fill_plots(self, kinds: list[Ground]) -> None:
        plots = self.plots()
        room = summed([area_of(plot) for plot in plots]) * (2.0 if self.mirrored else 1.0)
        large = [kind for kind in kinds if not _is_small(kind)] or kinds
        while plots and self.wanted > LEAST_AREA:
            plot = plots.pop(self.dice.below(NEUTRAL, len(plots)))
            crowding = self.wanted / max(room, 1.0)
            room -= area_of(plot) * (2.0 if self.mirrored else 1.0)
            area = area_of(plot) * crowding * (self.between(0.9, 1.4) if len(plots) > 2 else 1.0)
            ground = self.any_of(large if crowding > CROWDED else kinds)
            # The middle plot is its own twin, so its piece must look the same from both sides.
            middle = self.mirrored and plot.gap(self.twin_of(plot)) < TINY
            if middle and ground.floors > 0:
                ground = self.any_of([kind for kind in kinds if kind.floors == 0] or [CRATER])
            wide, deep = min(WIDEST, 2.0 * plot.half_width), min(WIDEST, 2.0 * plot.half_depth)
            for attempt in range(PLOT_TRIES):
                shape = self.outline(
                    ground, max(LEAST_AREA, area * (1.0 - 0.12 * attempt)), wide, deep
                )
                reach_x, reach_y = shape.extent_x, shape.extent_y
                x = plot.x + max(0.0, plot.half_width - reach_x) * self.between(-1.0, 1.0)
                y = plot.y + max(0.0, plot.half_depth - reach_y) * self.between(-1.0, 1.0)
                if middle:
                    x, y = self.table.width / 2.0, self.table.depth / 2.0
                if self.lay(ground, _moved(shape, x, y), middle):
                    break

    def drop(self, ground: Ground, area: float) -> bool:
        """Try one piece at a random point."""
        x, y = self.between(0.0, self.table.width), self.between(0.0, self.table.depth)
        return self.lay(ground, _moved(self.outline(ground, area, WIDEST, WIDEST), x, y))

    def fill_gaps(self, kinds: list[Ground]) -> None:
        twins = 2.0 if self.mirrored else 1.0
        for attempt in range(GAP_TRIES):
            if self.wanted < LEAST_AREA * twins / 2.0:
                break
            area = min(self.wanted / twins, USUAL_AREA * (1.0 - attempt / GAP_TRIES))
            self.drop(self.any_of(kinds), max(LEAST_AREA, area))

    def add_walls(self, kinds: list[Ground], count: int) -> None:
        for _ in range(count * 3 * PLOT_TRIES):
            if count > 0 and self.drop(self.any_of(kinds), 0.0):
                count -= 2 if self.mirrored else 1


def _is_linear(ground: Ground) -> bool:
    return not (ground.area or ground.impassable or ground.dangerous or ground.hill)


def _is_small(ground: Ground) -> bool:
    return ground is CRATER or ground is BLOCKHOUSE


def _trimmed(plot: Shape, other: Shape) -> Shape:
    """The largest part of a plot that lies to one side of another shape."""
    if _is_clear(plot, [other], LANE):
        return plot
    wide, deep = other.extent_x + LANE + BERTH, other.extent_y + LANE + BERTH
    left, right = plot.x - plot.half_width, plot.x + plot.half_width
    top, bottom = plot.y - plot.half_depth, plot.y + plot.half_depth
    best = disc(plot.x, plot.y, 0.0)
    for part in [
        rectangle(left, top, min(right, other.x - wide), bottom),
        rectangle(max(left, other.x + wide), top, right, bottom),
        rectangle(left, top, right, min(bottom, other.y - deep)),
        rectangle(left, max(top, other.y + deep), right, bottom),
    ]:
        if area_of(part) > area_of(best):
            best = part
    return best


def scatter_terrain(
    game: Game, share: float, kinds: list[Ground], keep_clear: list[Shape], mirrored: bool
) -> None:
    """Add terrain until it covers a share of the table, or no more fits.

    If `mirrored`, each piece has a twin half a turn round the table's centre, which is fair
    to armies on opposite edges. Where the scenario has `FixedMap`, a map takes its place.
    """
    table = game.table
    taken = keep_clear + [piece.shape for piece in table.pieces]
    if game.settings.get(MAP.name) is not None:
        _lay_map(game, taken)
    elif share > 0.0:
        layout = Landscaper(game, share, taken, mirrored)
        broad = [kind for kind in kinds if not _is_linear(kind)]
        linear = [kind for kind in kinds if _is_linear(kind)]
        walls = int(layout.wanted / USUAL_AREA * len(linear) / len(kinds) + 0.5)
        if broad:
            layout.fill_plots(broad)
            layout.fill_gaps(broad)
        layout.add_walls(linear, walls)
        game.table = Table(table.width, table.depth, layout.pieces, table.zones)


def bare_table(game: Game, width: float, depth: float) -> Table:
    """An empty table of this size, or else of the map's."""
    chart = game.settings.get(MAP.name)
    if chart is not None:
        width, depth = chart["width"], chart["depth"]
    return Table(width, depth, [], [])


def _lay_map(game: Game, taken: list[Shape]) -> None:
    table = game.table
    pieces = list(table.pieces)
    for kind, shape in shapes_of(MAP.of(game)):
        if _is_clear(shape, taken, TINY):
            build_piece(pieces, MAP_KINDS[kind], shape)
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


@mypyc_attr(allow_interpreted_subclasses=True)
class FixedMap(Rule):
    id = "core.terrain.map"
    origin = HOUSE
    standing = True
    text = (
        "With a map, the table and its terrain are the map's, less any piece on ground that the "
        "scenario keeps clear."
    )
    settings = (MAP,)

    def applies(self, settings: dict[str, Any]) -> bool:
        return settings[MAP.name] is not None
