"""One moment of a game as plain data, which is all that a picture needs."""

import math
import re

import msgspec

from wargym.core.events import model_states
from wargym.core.game import Game
from wargym.core.geometry import Shape
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import CLEARED, Table

STANCE = re.compile(r"facing=(\d{1,3}) length=(\d{1,2}\.\d+)")


class Outline(msgspec.Struct):
    """A piece of terrain or a zone. Its width runs along (cos, sin)."""

    name: str
    kind: str
    x: float
    y: float
    half_width: float
    half_depth: float
    cos: float
    sin: float
    is_round: bool
    height: float = 0.0
    impassable: bool = False
    target: bool = False

    def shape(self) -> Shape:
        return Shape(
            self.x, self.y, self.half_width, self.half_depth, self.cos, self.sin, self.is_round
        )


class Scenery(msgspec.Struct):
    width: float
    depth: float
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


def _outline(name: str, kind: str, shape: Shape) -> Outline:
    sizes = (shape.half_width, shape.half_depth, shape.cos, shape.sin, shape.is_round)
    return Outline(name, kind, shape.x, shape.y, *sizes)


def scenery_of(table: Table) -> Scenery:
    pieces = []
    for piece in table.pieces:
        ground = piece.ground
        if ground.name != CLEARED.name:
            outline = _outline(piece.name, ground.name, piece.shape)
            outline.height, outline.impassable = ground.height, ground.impassable
            outline.target = ground.target
            pieces.append(outline)
    zones = [
        _outline(z.name, "objective" if z.is_objective else "zone", z.shape) for z in table.zones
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
        about = (profile.name, profile.radius, profile.wounds)
        figures.append(Figure(id, unit.name, unit.team, *about, x, y, z, wounds, state))
    caption = game.outcome.reason if game.outcome else f"Turn {game.turn}, {game.phase}"
    return Scene(caption, team_names(game.rules), scenery_of(game.table), figures, game.counters)
