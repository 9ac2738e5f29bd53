"""Flat shapes on the table, in inches."""

from __future__ import annotations

import math
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from wargym.core.errors import UserError

FAR: Final = 1.0e6
TINY: Final = 1.0e-6
CONTACT: Final = 0.1  # bases this close are touching
TEMPLATE_LENGTH: Final = 8.25
TEMPLATE_RADIUS: Final = 1.375


def check_place(x: float, y: float, z: float) -> None:
    """A search round NaN, or round a point far from any table, would never end."""
    if not abs(x) + abs(y) + abs(z) <= 8.0 * FAR:
        raise UserError(f"A place or a size needs ordinary numbers, not ({x}, {y}, {z}).")


def length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else min(value, high)


def summed(numbers: list[float]) -> float:
    """From first to last. Python's `sum` rounds otherwise from 3.12 on, and games would differ."""
    total = 0.0
    for number in numbers:
        total += number
    return total


def heading(dx: float, dy: float) -> tuple[float, float]:
    """The unit vector along (dx, dy); east if that has no length."""
    size = length(dx, dy)
    return (dx / size, dy / size) if size > TINY else (1.0, 0.0)


def turned(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    return x * cos - y * sin, x * sin + y * cos


def _compass(points: int) -> list[tuple[float, float]]:
    # Rounded, because the last bit of a sine differs between maths libraries.
    angles = [2.0 * math.pi * step / points for step in range(points)]
    return [(round(math.cos(angle), 12), round(math.sin(angle), 12)) for angle in angles]


COMPASS_8: Final = _compass(8)
COMPASS_12: Final = _compass(12)
COMPASS_24: Final = _compass(24)
# Every 15 degrees, from straight ahead outwards on alternate sides.
FAN_24: Final = [COMPASS_24[(step + 1) // 2 * (1 if step % 2 else -1)] for step in range(24)]


def _honeycomb(rings: int) -> list[tuple[float, float]]:
    span = range(-rings, rings + 1)
    cells = sorted((q * q + q * r + r * r, q, r) for q in span for r in span)
    rise = math.sqrt(3.0) / 2.0
    return [(q + r / 2.0, r * rise) for norm, q, r in cells if norm <= 0.75 * rings * rings]


# Points one apart, nearest the origin first: the shape of a packed squad.
HONEYCOMB: Final = _honeycomb(14)
# The same as plain numbers, for long searches: x, y, x, y and so on.
HONEYCOMB_FLAT: Final = vec[float]([number for point in HONEYCOMB for number in point])


def template_gap(along: float, across: float) -> float:
    """How far a point is outside a flame template whose tip is the origin."""
    centre = TEMPLATE_LENGTH - TEMPLATE_RADIUS
    sin = TEMPLATE_RADIUS / centre
    cos = math.sqrt(1.0 - sin * sin)
    up_the_side = along * cos + abs(across) * sin
    if up_the_side <= 0.0:
        return length(along, across)
    if up_the_side >= centre * cos:
        return length(along - centre, across) - TEMPLATE_RADIUS
    return abs(across) * cos - along * sin


@final
@mypyc_attr(acyclic=True)
class Shape:
    """A rectangle at any angle, or a disc of radius `half_width`. It never changes."""

    def __init__(
        self,
        x: float,
        y: float,
        half_width: float,
        half_depth: float,
        cos: float = 1.0,
        sin: float = 0.0,
        is_round: bool = False,
    ) -> None:
        check_place(x, y, half_width + half_depth + cos + sin)
        self.x = x
        self.y = y
        self.half_width = half_width
        self.half_depth = half_depth
        self.cos = cos
        self.sin = sin
        self.is_round = is_round
        self.bound = half_width if is_round else length(half_width, half_depth)
        # How far it reaches from its centre, east and south.
        self.extent_x = half_width if is_round else half_width * abs(cos) + half_depth * abs(sin)
        self.extent_y = half_depth if is_round else half_width * abs(sin) + half_depth * abs(cos)

    def __reduce__(self) -> tuple[Any, ...]:
        sizes = (self.half_width, self.half_depth)
        return Shape, (self.x, self.y, *sizes, self.cos, self.sin, self.is_round)

    def grown(self, margin: float) -> Shape:
        wide = self.half_width + margin
        deep = self.half_depth + margin
        return Shape(self.x, self.y, wide, deep, self.cos, self.sin, self.is_round)

    def local(self, x: float, y: float) -> tuple[float, float]:
        return turned(x - self.x, y - self.y, self.cos, -self.sin)

    def world(self, along: float, across: float) -> tuple[float, float]:
        dx, dy = turned(along, across, self.cos, self.sin)
        return self.x + dx, self.y + dy

    def distance(self, x: float, y: float) -> float:
        """From the outline to a point; zero inside."""
        if self.is_round:
            return max(0.0, length(x - self.x, y - self.y) - self.half_width)
        along, across = self.local(x, y)
        return length(
            max(0.0, abs(along) - self.half_width), max(0.0, abs(across) - self.half_depth)
        )

    def contains(self, x: float, y: float, margin: float = 0.0) -> bool:
        """Whether a point is inside the shape grown by `margin`, corners kept square."""
        dx = x - self.x
        dy = y - self.y
        if self.is_round:
            reach = self.half_width + margin
            return reach > 0.0 and dx * dx + dy * dy < reach * reach
        along = abs(dx * self.cos + dy * self.sin) - (self.half_width + margin)
        across = abs(dy * self.cos - dx * self.sin) - (self.half_depth + margin)
        return max(along, across) < 0.0

    def is_within(self, x: float, y: float, reach: float) -> bool:
        """`distance(x, y) <= reach`, settled quickly for what is far off."""
        near = reach + self.bound
        return max(abs(x - self.x), abs(y - self.y)) <= near and self.distance(x, y) <= reach

    def rim(self, x: float, y: float, margin: float) -> tuple[float, float]:
        """The point of the outline, grown by `margin`, that is nearest to (x, y)."""
        if self.is_round:
            ux, uy = heading(x - self.x, y - self.y)
            reach = self.half_width + margin
            return self.x + ux * reach, self.y + uy * reach
        wide = self.half_width + margin
        deep = self.half_depth + margin
        along, across = self.local(x, y)
        along = clamp(along, -wide, wide)
        across = clamp(across, -deep, deep)
        if wide - abs(along) < deep - abs(across):
            return self.world(math.copysign(wide, along), across)
        return self.world(along, math.copysign(deep, across))

    def clip(self, x: float, y: float, ux: float, uy: float, margin: float) -> tuple[float, float]:
        """Where a line from (x, y) along the unit vector enters and leaves the grown shape.

        The first is not below the second when the line misses.
        """
        if self.is_round:
            return clip_disc(self.x - x, self.y - y, ux, uy, self.half_width + margin)
        along, across = self.local(x, y)
        run, rise = turned(ux, uy, self.cos, -self.sin)
        enter, leave = clip_slab(along, run, self.half_width + margin)
        enter_too, leave_too = clip_slab(across, rise, self.half_depth + margin)
        return max(enter, enter_too), min(leave, leave_too)

    def meets(self, x: float, y: float, ux: float, uy: float, span: float, margin: float) -> bool:
        """Whether the first `span` of such a line touches the grown shape. It is much quicker."""
        wide = self.half_width + margin
        if self.is_round:
            dx, dy = self.x - x, self.y - y
            nearest = min(span, max(0.0, dx * ux + dy * uy))
            dx -= ux * nearest
            dy -= uy * nearest
            return dx * dx + dy * dy < wide * wide
        deep = self.half_depth + margin
        half = span / 2.0
        along, across = self.local(x + ux * half, y + uy * half)
        run, rise = turned(ux, uy, self.cos, -self.sin)
        beyond = max(abs(along) - wide - half * abs(run), abs(across) - deep - half * abs(rise))
        beside = abs(along * rise - across * run) - wide * abs(rise) - deep * abs(run)
        return max(beyond, beside) <= 0.0

    def corner(self, index: int, margin: float) -> tuple[float, float]:
        """Corners 0 to 3, in order round the rectangle."""
        wide = self.half_width + margin
        deep = self.half_depth + margin
        return self.world(wide if index == 0 or index == 3 else -wide, deep if index < 2 else -deep)

    def gap(self, other: Shape) -> float:
        """From outline to outline; zero where they touch or overlap."""
        if other.is_round:
            return max(0.0, self.distance(other.x, other.y) - other.half_width)
        if self.is_round:
            return other.gap(self)
        if not (self._keeps_off(other) or other._keeps_off(self)):
            return 0.0
        best = FAR
        for index in range(4):
            x, y = self.corner(index, 0.0)
            best = min(best, other.distance(x, y))
            x, y = other.corner(index, 0.0)
            best = min(best, self.distance(x, y))
        return best

    def touches(self, other: Shape) -> bool:
        """Whether `gap` is zero."""
        if self.is_round or other.is_round:
            return self.gap(other) <= 0.0
        return not (self._keeps_off(other) or other._keeps_off(self))

    def _keeps_off(self, other: Shape) -> bool:
        """Whether one of this rectangle's own axes separates the two."""
        along, across = self.local(other.x, other.y)
        cos = abs(self.cos * other.cos + self.sin * other.sin)
        sin = abs(self.cos * other.sin - self.sin * other.cos)
        wide = self.half_width + other.half_width * cos + other.half_depth * sin
        deep = self.half_depth + other.half_width * sin + other.half_depth * cos
        return max(abs(along) - wide, abs(across) - deep) > 0.0


def disc(x: float, y: float, radius: float) -> Shape:
    return Shape(x, y, radius, radius, 1.0, 0.0, True)


def rectangle(left: float, top: float, right: float, bottom: float) -> Shape:
    return Shape((left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2)


def clip_disc(dx: float, dy: float, ux: float, uy: float, radius: float) -> tuple[float, float]:
    """`Shape.clip` for a disc whose centre is (dx, dy) from the start of the line."""
    across = dx * uy - dy * ux
    spare = radius * radius - across * across
    if spare <= 0.0:
        return FAR, -FAR
    along = dx * ux + dy * uy
    half = math.sqrt(spare)
    return along - half, along + half


def clip_slab(start: float, speed: float, half: float) -> tuple[float, float]:
    """`Shape.clip` in one dimension, for the band within `half` of zero."""
    if abs(speed) < TINY:
        return (-FAR, FAR) if abs(start) < half else (FAR, -FAR)
    near = (-half - start) / speed
    far = (half - start) / speed
    return min(near, far), max(near, far)
