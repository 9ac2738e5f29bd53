"""A table from above, to scale."""

import io
import math
from collections.abc import Iterable
from functools import cache
from typing import Final

from PIL import Image, ImageDraw, ImageFont

from wargym.core.errors import UserError
from wargym.core.geometry import Shape, disc, rectangle
from wargym.render.replay import Replay
from wargym.render.scene import Figure, Scene, Scenery

Point = tuple[float, float]
Colour = tuple[int, int, int] | tuple[int, int, int, int]

SMOOTHING: Final = 2  # drawn this many times too large, then shrunk
MARGIN: Final = 10
FOOTER: Final = 46
PAPER: Final = (250, 248, 243)
FIELD: Final = (226, 220, 200)
GRID: Final = (213, 206, 184)
INK: Final = (40, 38, 34)
FIRE: Final = (245, 150, 20)
TEAMS: Final = [(186, 52, 44), (36, 96, 168)]
GROUNDS: Final = {
    "drum": (226, 150, 40),
    "crate": (150, 112, 60),
    "wood": (140, 170, 118),
    "rubble": (190, 181, 166),
    "mess": (176, 128, 120),
    "deep mess": (150, 90, 86),
    "ladder": (92, 70, 40),
}
SOLID: Final = (128, 126, 124)
OPEN_GROUND: Final = (178, 172, 160)


class Canvas:
    def __init__(self, scenery: Scenery, width: int) -> None:
        self.margin = MARGIN * SMOOTHING
        self.scale = (width - 2 * MARGIN) * SMOOTHING / scenery.width
        self.size = (width, round(scenery.depth * self.scale / SMOOTHING) + MARGIN + FOOTER)
        self.image = Image.new("RGB", (self.size[0] * SMOOTHING, self.size[1] * SMOOTHING), PAPER)
        self.pen = ImageDraw.Draw(self.image, "RGBA")

    def at(self, x: float, y: float) -> Point:
        return self.margin + x * self.scale, self.margin + y * self.scale

    def shape(self, shape: Shape, fill: Colour | None, edge: Colour | None, width: int = 1) -> None:
        if shape.is_round:
            radius = max(0.0, shape.half_width) * self.scale
            self.pen.circle(self.at(shape.x, shape.y), radius, fill, edge, width * SMOOTHING)
        else:
            corners = [self.at(*shape.corner(index, 0.0)) for index in range(4)]
            self.pen.polygon(corners, fill, edge, width * SMOOTHING)

    def line(self, points: Iterable[Point], colour: Colour, width: float = 1.0) -> None:
        self.pen.line([self.at(x, y) for x, y in points], colour, round(width * SMOOTHING), "curve")

    def write(
        self, where: Point, text: str, size: float, colour: Colour, anchor: str = "mm"
    ) -> None:
        self.pen.text(where, text, colour, _font(round(size * SMOOTHING)), anchor)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(max(1, size))


def draw_scene(
    scene: Scene,
    width: int = 560,
    trails: Iterable[tuple[int, list[Point]]] = (),
    fallen: Iterable[Figure] = (),
) -> Image.Image:
    """`trails` are paths, each with its team. `fallen` are marked with a cross."""
    scenery = scene.scenery
    canvas = Canvas(scenery, width)
    table = rectangle(0.0, 0.0, scenery.width, scenery.depth)
    canvas.shape(table, FIELD, None)
    for x in range(6, math.ceil(scenery.width), 6):
        canvas.line([(x, 0.0), (x, scenery.depth)], GRID)
    for y in range(6, math.ceil(scenery.depth), 6):
        canvas.line([(0.0, y), (scenery.width, y)], GRID)
    for piece in scenery.pieces:
        fill = GROUNDS.get(piece.kind, SOLID if piece.impassable else OPEN_GROUND)
        canvas.shape(piece.shape(), fill, INK if piece.impassable else (*INK, 70))
    for zone in scenery.zones:
        canvas.shape(
            zone.shape(), (240, 200, 60, 50), (160, 120, 10), 2 if zone.kind == "objective" else 1
        )
    canvas.shape(table, None, INK)
    for team, points in trails:
        canvas.line(points, (*TEAMS[team], 120), 1.5)
    for figure in fallen:
        for lean in (0.35, -0.35):
            ends = [(figure.x - 0.35, figure.y - lean), (figure.x + 0.35, figure.y + lean)]
            canvas.line(ends, (*TEAMS[figure.team], 170), 1.5)
    for figure in sorted(scene.figures, key=lambda figure: figure.z):
        _draw_figure(canvas, figure)
    _draw_footer(canvas, scene)
    return canvas.image.resize(canvas.size, Image.Resampling.LANCZOS)


def _draw_base(canvas: Canvas, team: int, base: Shape, faded: bool = False) -> Colour:
    """Team 0 is solid and team 1 ringed, so that they differ without colour. Returns the ink."""
    alpha = 130 if faded else 255
    if team == 0:
        canvas.shape(base, (*TEAMS[0], alpha), INK)
        return PAPER
    canvas.shape(base, (*PAPER, alpha), (*TEAMS[1], alpha), 2)
    return TEAMS[1]


def _draw_figure(canvas: Canvas, figure: Figure) -> None:
    states = figure.state.split()
    if "burning" in states:
        canvas.shape(disc(figure.x, figure.y, figure.radius + 0.25), FIRE, None)
    if figure.z > 0.0:
        canvas.shape(disc(figure.x + 0.2, figure.y + 0.2, figure.radius), (*INK, 110), None)
    base = figure.shape()
    ink = _draw_base(canvas, figure.team, base, "inside" in states or "held" in states)
    if figure.is_vehicle:
        nose, wing = 0.75 * base.half_width, 0.6 * base.half_depth
        arrow = [(nose - wing, -wing), (nose, 0.0), (nose - wing, wing)]
        canvas.line([base.world(*point) for point in arrow], ink, 1.5)
    label = "!" if "fleeing" in states else str(figure.wounds) if figure.full_wounds > 1 else ""
    if "unknown" in states:
        canvas.shape(disc(figure.x, figure.y, figure.radius + 0.5), None, TEAMS[figure.team])
        label = "?"
    size = min(18.0, 1.3 * figure.radius * canvas.scale / SMOOTHING)
    if label and size >= 6.0:
        canvas.write(canvas.at(figure.x, figure.y), label, size, ink)


def _draw_footer(canvas: Canvas, scene: Scene) -> None:
    inch = SMOOTHING / canvas.scale  # of one pixel in the finished picture
    depth = scene.scenery.depth
    canvas.write(canvas.at(0.0, depth + 14 * inch), scene.caption, 13, INK, "lm")
    x = 6 * inch
    for team, name in enumerate(scene.teams):
        text = f"{name}: {sum(figure.team == team for figure in scene.figures)}"
        _draw_base(canvas, team, disc(x, depth + 33 * inch, 6 * inch))
        canvas.write(canvas.at(x + 11 * inch, depth + 33 * inch), text, 12, INK, "lm")
        x += (36 + 6.5 * len(text)) * inch


def draw_replay(replay: Replay, width: int = 560) -> Image.Image:
    """A whole game in one picture: where it ended, where each model went, and where each fell."""
    paths: dict[int, tuple[int, list[Point]]] = {}
    seen: dict[int, Figure] = {}
    last: Scene | None = None
    for entry, last in replay.scenes():
        if entry.models:
            seen |= {figure.id: figure for figure in last.figures}
        for id, _, x, y, *_ in entry.models:
            paths.setdefault(id, (seen[id].team, []))[1].append((x, y))
    if last is None:
        raise UserError("The replay has no events to draw.")
    standing = {figure.id for figure in last.figures}
    last.caption = (
        f"Turn {replay.events[-1].turn}. {replay.outcome.reason if replay.outcome else ''}"
    )
    # The paths of the fallen would bury those of the survivors, which tell the story.
    few = len(seen) <= 12
    trails = [
        path for id, path in paths.items() if few or id in standing or seen[id].full_wounds > 2
    ]
    return draw_scene(last, width, trails, [f for id, f in seen.items() if id not in standing])


def png_bytes(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", optimize=True)
    return buffer.getvalue()
