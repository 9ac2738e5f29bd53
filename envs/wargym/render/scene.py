"""One moment of a game as plain data, which is all that a picture needs."""

import math
import re
from typing import Annotated

import msgspec

from wargym.core.events import model_states
from wargym.core.game import Game
from wargym.core.geometry import Shape
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import CLEARED, MAX_TABLE, NO_SAVE, Ground, Table
from wargym.render.guides.guide import Guide, guide_of

Inches = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
Size = Annotated[float, msgspec.Meta(ge=0, le=1000)]
Side = Annotated[float, msgspec.Meta(ge=1, le=MAX_TABLE)]
Cosine = Annotated[float, msgspec.Meta(ge=-1.001, le=1.001)]
STANCE = re.compile(r"facing=(\d{1,3}) length=(\d{1,2}\.\d+)")


class Footprint(msgspec.Struct, frozen=True):
    """A `Shape` as it is stored. Its width runs along (cos, sin)."""

    x: Inches
    y: Inches
    half_width: Size
    half_depth: Size
    cos: Cosine
    sin: Cosine
    is_round: bool

    def shape(self) -> Shape:
        return Shape(*numbers_of(self))


def numbers_of(s: Footprint | Shape) -> tuple[float, float, float, float, float, float, bool]:
    return s.x, s.y, s.half_width, s.half_depth, s.cos, s.sin, s.is_round


class Outline(Footprint, frozen=True, omit_defaults=True):
    """A piece of terrain or a zone."""

    name: str
    kind: str
    height: Size = 0.0
    impassable: bool = False
    target: bool = False
    cover: int = NO_SAVE
    area: bool = False
    opaque: bool = False
    difficult: bool = False
    dangerous: bool = False
    floors: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0

    @property
    def is_zone(self) -> bool:
        return self.kind in ("zone", "objective")


class Scenery(msgspec.Struct):
    width: Side
    depth: Side
    pieces: list[Outline]
    zones: list[Outline]


class Figure(msgspec.Struct):
    """A model on the table. `state` holds words such as locked, fleeing and inside."""

    id: int
    unit: str
    team: int
    name: str
    radius: float
    full_wounds: int
    x: float
    y: float
    z: float
    wounds: int
    state: str
    is_monstrous: bool = False

    @property
    def is_vehicle(self) -> bool:
        return STANCE.search(self.state) is not None

    def shape(self) -> Shape:
        """Its base or hull. A vehicle faces along the shape's width."""
        stance = STANCE.search(self.state)
        angle, half = (math.radians(int(stance[1])), float(stance[2]) / 2.0) if stance else (0, 0)
        sizes = (half or self.radius, self.radius, math.cos(angle), math.sin(angle), not half)
        return Shape(self.x, self.y, *sizes)


class Scene(msgspec.Struct):
    caption: str
    teams: list[str]
    scenery: Scenery
    figures: list[Figure]
    counters: dict[str, int]


def _outline(name: str, kind: str, shape: Shape, ground: Ground = CLEARED) -> Outline:
    bulk = (ground.height, ground.impassable, ground.target)
    effects = (ground.cover, ground.area, ground.opaque, ground.difficult, ground.dangerous)
    fields = (*numbers_of(shape), name, kind, *bulk, *effects, ground.floors)
    return Outline(*fields)


def scenery_of(table: Table, guide: Guide) -> Scenery:
    standing = [piece for piece in table.pieces if piece.kind != CLEARED.name]
    pieces = [_outline(piece.name, piece.kind, piece.shape, piece.ground) for piece in standing]
    zones = [
        _outline(guide.word_for(z.name), "objective" if z.is_objective else "zone", z.shape)
        for z in table.zones
    ]
    return Scenery(table.width, table.depth, pieces, zones)


def team_names(rules: Ruleset) -> list[str]:
    """Each team by its sides; one with no seat is the horde."""
    sides = [[s for s in rules.sides if rules.team_of(s) == team] for team in range(2)]
    return [" and ".join(names) or "horde" for names in sides]


def scene_of(game: Game) -> Scene:
    figures = []
    for id, unit_id, x, y, z, wounds, state in model_states(game).values():
        unit = game.units[unit_id]
        profile = unit.model(id).profile
        about = (unit.name, unit.team, profile.name, profile.radius, profile.wounds)
        figures.append(Figure(id, *about, x, y, z, wounds, state, profile.is_monstrous))
    caption = game.outcome.reason if game.outcome else f"Turn {game.turn}, {game.phase}"
    scenery = scenery_of(game.table, guide_of(game.rules))
    return Scene(caption, team_names(game.rules), scenery, figures, game.counters)
