"""How scenery looks, as strokes that both the viewer and the pictures paint.

A piece's look follows from what it does, and not from its name, so new terrain needs no art.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from random import Random
from typing import Final

from wargym.core.terrain import NO_SAVE
from wargym.render.scene import Outline, Scenery
from wargym.rules.landscape import HILL

# A colour, a line's width (0 to fill), and either x, y and a radius, or a path's x, y, x, y...
Stroke = tuple[str, float, list[float]]
Point = tuple[float, float]

COLOURS: Final = {
    "backdrop": "#14171a",
    "ground": "#363d38",
    "grid": "#ffffff0f",
    "rim": "#6b736a",
    "ink": "#111315",
    "paper": "#f2efe6",
    "quiet": "#a3a9a6",
    "team0": "#ff7062",
    "team1": "#6fd0ff",
    "hollow": "#12293a",
    "fire": "#ff9d2e",
    "spark": "#ffe49a",
    "goal": "#f0cb5a",
    "edge": "#8be06a",
}
SHADOW: Final = "#00000047"
LIGHT_COVER: Final = 5
STRONG_COVER: Final = 3
SMALL: Final = 1.6  # from its middle to its furthest corner
MOST_DETAILS: Final = 60


class Sketch:
    """Strokes in a piece's own frame, where x runs along its width."""

    def __init__(self, piece: Outline) -> None:
        self.piece = piece
        self.shape = piece.shape()
        self.wide, self.deep = piece.half_width, piece.half_depth
        self.random = Random(f"{piece.x:.2f} {piece.y:.2f}")
        self.strokes: list[Stroke] = []

    def path(self, colour: str, points: list[Point], width: float = 0.0, drop: float = 0.0) -> None:
        places = [self.shape.world(x, y) for x, y in points]
        self.strokes.append((colour, width, [round(n + drop, 2) for at in places for n in at]))

    def disc(self, colour: str, at: Point, radius: float, width: float = 0.0) -> None:
        x, y = self.shape.world(*at)
        self.strokes.append((colour, width, [round(x, 2), round(y, 2), round(max(0, radius), 2)]))

    def rim(self, inset: float = 0.0) -> list[Point]:
        wide, deep = max(0.0, self.wide - inset), max(0.0, self.deep - inset)
        if not self.piece.is_round:
            return [(-wide, -deep), (wide, -deep), (wide, deep), (-wide, deep), (-wide, -deep)]
        angles = [step * math.tau / 36 for step in range(37)]
        return [(wide * math.cos(angle), wide * math.sin(angle)) for angle in angles]

    def body(self, colour: str, inset: float = 0.0, width: float = 0.0) -> None:
        if self.piece.is_round:
            self.disc(colour, (0.0, 0.0), self.wide - inset, width)
        else:
            self.path(colour, self.rim(inset), width)

    def shadow(self) -> None:
        self.path(SHADOW, self.rim(), drop=min(0.5, 0.08 + 0.08 * self.piece.height))

    def scatter(self, each: float, inset: float) -> Iterator[Point]:
        """Points inside the piece, about one for `each` square inch."""
        wide, deep = max(0.0, self.wide - inset), max(0.0, self.deep - inset)
        for _ in range(min(MOST_DETAILS, math.ceil(4 * self.wide * self.deep / each))):
            x, y = self.random.uniform(-1, 1), self.random.uniform(-1, 1)
            if not self.piece.is_round or math.hypot(x, y) <= 1:
                yield x * wide, y * deep

    def along_rim(self, inset: float, pace: float) -> Iterator[tuple[Point, Point]]:
        """The rim in short lengths."""
        rim = self.rim(inset)
        for (x, y), (to_x, to_y) in zip(rim, rim[1:], strict=False):  # noqa: RUF007
            parts = max(1, min(MOST_DETAILS, round(math.hypot(to_x - x, to_y - y) / pace)))
            steps = [(x + (to_x - x) * n / parts, y + (to_y - y) * n / parts) for n in range(parts)]
            yield from zip(steps, [*steps[1:], (to_x, to_y)], strict=True)

    def stones(self, each: float, colours: list[str]) -> None:
        for x, y in self.scatter(each, 0.4):
            size, turn = self.random.uniform(0.12, 0.3), self.random.uniform(0, math.tau)
            angles = [turn + corner for corner in (0.0, 1.3, 3.0, 4.6)]
            corners = [(x + size * math.cos(a), y + size * math.sin(a)) for a in angles]
            self.path(self.random.choice(colours), corners)


def _building(s: Sketch) -> None:
    s.shadow()
    s.body("#868b92")
    s.body("#5b6068", 0.25)
    s.body("#4c5158", 0.3, 0.1)
    for part in (-0.55, 0.1, 0.6)[: int(s.wide)]:
        x, y = part * (s.wide - 0.9), s.random.uniform(-0.6, 0.6) * max(0.0, s.deep - 0.9)
        vent = [(x - 0.4, y - 0.28), (x + 0.4, y - 0.28), (x + 0.4, y + 0.28), (x - 0.4, y + 0.28)]
        s.path(SHADOW, vent, drop=0.1)
        s.path("#737982", vent)


def _barrel(s: Sketch) -> None:
    s.shadow()
    s.body("#c8922f" if s.piece.target else "#7c8188")
    s.body("#5e4316" if s.piece.target else "#4c5158", 0.35 * s.wide, 0.1)


def _box(s: Sketch) -> None:
    s.shadow()
    s.body("#8f7248")
    corners = s.rim(0.12)
    for line in (corners, corners[0:3:2], corners[1:4:2]):
        s.path("#55422a", line, 0.08)


def _hulk(s: Sketch) -> None:
    s.shadow()
    s.body("#232324")
    for at in s.scatter(1.5, 0.5):
        s.disc(s.random.choice(["#5c3a26", "#3a3634"]), at, s.random.uniform(0.2, 0.45))
    s.body("#6a5546", 0.06, 0.12)


def _hazard(s: Sketch) -> None:
    s.body("#c8922f1f")
    for start, end in list(s.along_rim(0.0, 0.6))[::2]:
        s.path("#c8922f", [start, end], 0.1)
    for at in s.scatter(2.0, 0.4):
        s.disc("#1f2221", at, 0.18)


def _hollow(s: Sketch) -> None:
    s.body("#524f44")
    s.body("#33332e", 0.22 * min(s.wide, s.deep))
    s.body("#282925", 0.55 * min(s.wide, s.deep))
    s.stones(3.0, ["#656052"])


def _hill(s: Sketch) -> None:
    s.shadow()
    for ring, colour in enumerate(["#4f5a3f", "#5d6847", "#6c7650"]):
        s.body(colour, 0.16 * ring * min(s.wide, s.deep))


def _foliage(s: Sketch) -> None:
    tall = s.piece.height >= 3.0
    s.body("#2f4832" if tall else "#3f4d33")
    size = min(1.0 if tall else 0.5, s.wide, s.deep)
    greens = ["#3b5e3d", "#446b44", "#36573b"] if tall else ["#53663c", "#5c7043", "#4a5d39"]
    for x, y in s.scatter(1.6 * size * size, 0.8 * size):
        radius = size * s.random.uniform(0.6, 0.95)
        s.disc("#00000030", (x + 0.12 * size, y + 0.12 * size), radius)
        s.disc(s.random.choice(greens), (x, y), radius)


def _earthwork(s: Sketch) -> None:
    s.body("#4b4a40")
    for (x, y), (to_x, to_y) in s.along_rim(0.22, 0.9):
        bag = [(x + (to_x - x) * part, y + (to_y - y) * part) for part in (0.22, 0.78)]
        s.path(SHADOW, bag, 0.42, 0.08)
        s.path("#8c8467", bag, 0.42)


def _debris(s: Sketch) -> None:
    s.body("#464a46")
    s.stones(0.6, ["#666964", "#757670", "#565a56"])


def _shell(s: Sketch) -> None:
    """What is left of a building, with a line inside it for each upper floor."""
    s.body("#4b4e4e")
    for floor in range(1, s.piece.floors + 1):
        s.body("#ffffff0d", 0.75 * floor)
        s.body("#ffffff24", 0.75 * floor, 0.06)
    s.stones(2.0, ["#666964", "#5a5d5b"])
    stands = True
    for start, end in s.along_rim(0.12, 0.8):
        stands = s.random.random() < (0.8 if stands else 0.45)
        if stands:
            s.path("#80837f", [start, end], 0.24)


def _barrier(s: Sketch) -> None:
    s.shadow()
    s.body("#9a9c97" if s.piece.opaque else "#7d7c70")
    s.body("#00000040", 0.03, 0.06)


def _stain(s: Sketch) -> None:
    s.body("#6b2f2f4d")
    for at in s.scatter(1.2, 0.4):
        s.disc("#6b2f2f66", at, s.random.uniform(0.15, 0.5))


def _fixture(s: Sketch) -> None:
    wide, deep = 0.6 * s.wide, s.deep
    for x in (-wide, wide):
        s.path("#c2a878", [(x, -deep), (x, deep)], 0.1)
    for y in (-0.6 * deep, 0.0, 0.6 * deep):
        s.path("#c2a878", [(-wide, y), (wide, y)], 0.1)


def _zone(s: Sketch) -> None:
    is_goal = s.piece.kind == "objective"
    colour = COLOURS["goal"] if is_goal else COLOURS["paper"]
    is_small = min(s.piece.half_width, s.piece.half_depth) <= SMALL  # a marker, or an edge
    s.body(colour + ("66" if is_small else "14" if is_goal else "0d"))
    for start, end in list(s.along_rim(0.0, 0.6))[::2]:
        s.path(colour + ("c0" if is_goal else "59"), [start, end], 0.09)
    if is_goal:
        s.path(colour, [(-0.3, 0.5), (-0.3, -0.5), (0.5, -0.2), (-0.2, 0.1), (-0.2, 0.5)])  # a flag


def _look(piece: Outline) -> Callable[[Sketch], None]:
    if piece.is_zone:
        return _zone
    if piece.kind == HILL.name:
        return _hill
    if piece.impassable:
        small = piece.shape().bound < SMALL
        return _building if not small else _barrel if piece.is_round else _box
    if piece.dangerous:
        return _hulk if piece.opaque else _hazard
    if piece.cover >= NO_SAVE and not piece.opaque:
        return _stain if piece.difficult else _fixture if piece.shape().bound < SMALL else _debris
    if piece.cover == LIGHT_COVER or (piece.area and piece.height >= 3.0 and not piece.floors):
        return _foliage
    if not piece.area:
        return _barrier
    if piece.cover <= STRONG_COVER:
        return _earthwork
    return _hollow if piece.height == 0.0 else _debris if piece.height < 1.0 else _shell


@lru_cache(maxsize=4096)
def strokes_of(piece: Outline) -> list[Stroke]:
    sketch = Sketch(piece)
    _look(piece)(sketch)
    return sketch.strokes


def in_drawing_order(scenery: Scenery) -> list[Outline]:
    """Areas first, then what stands on them, with zones marked over all."""
    pieces = sorted(scenery.pieces, key=lambda p: (_look(p) is _fixture, not p.area, p.height))
    return pieces + scenery.zones


def piece_description(piece: Outline) -> str:
    """What a piece does, for a player."""
    words = {
        "objective": piece.kind == "objective",
        f'{piece.height:g}" high': piece.height > 0,
        f"{piece.floors + 1} floors": piece.floors > 0,
        f"{piece.cover}+ cover": piece.cover < NO_SAVE,
        "blocks sight": piece.opaque,
        "impassable": piece.impassable,
        "difficult": piece.difficult,
        "dangerous": piece.dangerous,
        "can be attacked": piece.target,
    }
    return ", ".join(word for word, holds in words.items() if holds)
