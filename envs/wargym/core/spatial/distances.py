"""How far a point is from each of some shapes."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import Shape, length

OUTLINE_SIZE: Final = 7


def outlines_of(shapes: list[Shape]) -> vec[float]:
    """Each as a rectangle with a margin, so that discs need no branch of their own."""
    numbers = vec[float]([0.0] * (OUTLINE_SIZE * len(shapes)))
    at: i64 = 0
    for shape in shapes:
        numbers[at] = shape.x
        numbers[at + 1] = shape.y
        if shape.is_round:
            numbers[at + 2] = 1.0
            numbers[at + 6] = shape.half_width
        else:
            numbers[at + 2] = shape.cos
            numbers[at + 3] = shape.sin
            numbers[at + 4] = shape.half_width
            numbers[at + 5] = shape.half_depth
        at += OUTLINE_SIZE
    return numbers


@final
@mypyc_attr(acyclic=True)
class Distances:
    """`Shape.distance` from one point to each outline. It never changes."""

    def __init__(self, outlines: vec[float], x: float, y: float) -> None:
        count = i64(len(outlines)) // OUTLINE_SIZE
        each = vec[float]([0.0] * count)
        for index in range(count):
            at = index * OUTLINE_SIZE
            dx, dy = x - outlines[at], y - outlines[at + 1]
            cos, sin = outlines[at + 2], outlines[at + 3]
            along = max(0.0, abs(dx * cos + dy * sin) - outlines[at + 4])
            across = max(0.0, abs(dy * cos - dx * sin) - outlines[at + 5])
            each[index] = max(0.0, length(along, across) - outlines[at + 6])
        self.x = x
        self.y = y
        self.each = each


NO_DISTANCES: Final = Distances(vec[float](), math.nan, math.nan)
