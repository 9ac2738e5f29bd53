"""Painting in inches with Pillow, over a table and its scenery."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Final

from PIL import Image, ImageDraw, ImageFont

from wargym.core.geometry import Shape, clamp
from wargym.render.scene import Outline, Scenery
from wargym.render.terrain_art import COLOURS, Point, in_drawing_order, strokes_of

SMOOTHING: Final = 2  # drawn this many times too large, then shrunk
MARGIN: Final = 10
FOOTER: Final = 50
GRID_EVERY: Final = 6
LABEL_SIZE: Final = 10


def faded(colour: str, alpha: float) -> str:
    return f"{colour[:7]}{round(255 * min(1.0, max(0.0, alpha))):02x}"


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(max(1, size))


class Canvas:
    """Places and widths are in inches. `hair` is one pixel of the finished picture."""

    def __init__(self, image: Image.Image, inches: float) -> None:
        self.image, self.inches = image, inches
        self.pen = ImageDraw.Draw(image, "RGBA")
        self.margin = MARGIN * SMOOTHING
        self.scale = (image.width - 2 * self.margin) / inches
        self.hair = SMOOTHING / self.scale

    def at(self, x: float, y: float) -> Point:
        return self.margin + x * self.scale, self.margin + y * self.scale

    def _pixels(self, width: float) -> int:
        return max(1, round(width * self.scale))

    def circle(self, centre: Point, radius: float, colour: str, width: float = 0.0) -> None:
        """Filled, or with a `width` a ring."""
        middle, reach = self.at(*centre), max(0.0, radius + width / 2) * self.scale
        if width:
            self.pen.circle(middle, reach, None, colour, self._pixels(width))
        else:
            self.pen.circle(middle, reach, colour)

    def arc(self, centre: Point, radius: float, turns: Point, colour: str, width: float) -> None:
        """`turns` are its two ends, in radians."""
        (x, y), reach = self.at(*centre), (radius + width / 2) * self.scale
        box = (x - reach, y - reach, x + reach, y + reach)
        start, end = map(math.degrees, turns)
        self.pen.arc(box, start, end, colour, self._pixels(width))

    def path(self, points: Sequence[Point], colour: str, width: float = 0.0) -> None:
        """Filled, or with a `width` a line."""
        places = [self.at(x, y) for x, y in points]
        if width:
            self.pen.line(places, colour, self._pixels(width), "curve")
        else:
            self.pen.polygon(places, colour)

    def shape(self, shape: Shape, colour: str, width: float = 0.0, grow: float = 0.0) -> None:
        if shape.is_round:
            self.circle((shape.x, shape.y), shape.half_width + grow, colour, width)
        else:
            self.path([shape.corner(n % 4, grow) for n in range(6 if width else 4)], colour, width)

    def write(self, place: Point, text: str, size: float, colour: str, anchor: str = "mm") -> float:
        """`size` is in pixels. Returns the text's length, in inches."""
        font = _font(round(size * SMOOTHING))
        line = " ".join(text.split())
        self.pen.text(self.at(*place), line, colour, font, anchor)
        return font.getlength(line) / self.scale

    def label(self, place: Point, text: str, colour: str) -> None:
        """Small text on a dark plate, shifted to lie within the table's width."""
        half = (_font(LABEL_SIZE * SMOOTHING).getlength(text) / 2 + 3 * SMOOTHING) / self.scale
        x, y = clamp(place[0], half, self.inches - half), place[1]
        self.shape(Shape(x, y, half, 0.7 * LABEL_SIZE * self.hair), faded(COLOURS["ink"], 0.7))
        self.write((x, y), text, LABEL_SIZE, colour)

    def finished(self) -> Image.Image:
        return self.image.reduce(SMOOTHING)


@lru_cache(maxsize=4)
def _ground(wide: float, deep: float, pieces: tuple[Outline, ...], pixels: int) -> Image.Image:
    height = round(deep * (pixels - 2 * MARGIN) / wide) + MARGIN + FOOTER
    size = (pixels * SMOOTHING, height * SMOOTHING)
    canvas = Canvas(Image.new("RGB", size, COLOURS["ground"]), wide)
    for x in range(GRID_EVERY, math.ceil(wide), GRID_EVERY):
        canvas.path([(x, 0.0), (x, deep)], COLOURS["grid"], canvas.hair)
    for y in range(GRID_EVERY, math.ceil(deep), GRID_EVERY):
        canvas.path([(0.0, y), (wide, y)], COLOURS["grid"], canvas.hair)
    for piece in pieces:
        for colour, width, numbers in strokes_of(piece):
            points = list(zip(numbers[::2], numbers[1::2], strict=False))
            if len(numbers) == 3:
                canvas.circle(points[0], numbers[2], colour, width)
            else:
                canvas.path(points, colour, width)
    left, top, right, bottom = map(round, (*canvas.at(0.0, 0.0), *canvas.at(wide, deep)))
    framed = Image.new("RGB", size, COLOURS["backdrop"])
    framed.paste(canvas.image.crop((left, top, right, bottom)), (left, top))
    ImageDraw.Draw(framed).rectangle((left, top, right, bottom), None, COLOURS["rim"], SMOOTHING)
    return framed


def table_canvas(scenery: Scenery, pixels: int) -> Canvas:
    """A table with its scenery and no models, so many pixels wide."""
    pieces = tuple(in_drawing_order(scenery))
    return Canvas(_ground(scenery.width, scenery.depth, pieces, pixels).copy(), scenery.width)
