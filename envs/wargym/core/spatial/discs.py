"""Many round obstacles, as plain numbers for the tight loops of moving."""

import math
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import TINY, Shape
from wargym.core.spatial.bands import DISC_SIZE, SET_SIZE, Bands, first_of

FIRST_ROOM: Final = 48  # numbers
FEW_DISCS: Final = 3
FEW_SEARCHES: Final = 3


@final
@mypyc_attr(acyclic=True)
class Discs:
    """They are searched in the order added. Many that are searched often are filed in bands."""

    def __init__(self) -> None:
        self.numbers = vec[float]()  # x, y and radius of each, and then room for more
        self.count: i64 = 0
        self.searches: i64 = 0
        self.bands: Bands | None = None

    def add(self, x: float, y: float, radius: float) -> None:
        at = self.count * DISC_SIZE
        if at == 0:
            self.numbers = vec[float]([0.0] * FIRST_ROOM)
        elif at == len(self.numbers):
            self.numbers = extend(self.numbers, vec[float]([0.0] * at))
        numbers = self.numbers
        numbers[at] = x
        numbers[at + 1] = y
        numbers[at + 2] = radius
        self.count += 1
        self.bands = None

    def _near(self, first: i64, x: float, y: float, wide: float, deep: float) -> i64:
        """As `Bands.meeting`."""
        bands = self.bands
        if bands is None:
            self.searches += 1
            if self.count <= FEW_DISCS or self.searches <= FEW_SEARCHES:
                return (i64(1) << min(self.count - first, i64(SET_SIZE))) - 1
            self.searches = 0
            bands = self.bands = Bands(self.numbers, self.count)
        return bands.meeting(first, x, y, wide, deep)

    def touch(self, x: float, y: float, radius: float) -> bool:
        """Whether a base there would overlap one."""
        discs = self.numbers
        for first in range(i64(0), self.count, SET_SIZE):
            near = self._near(first, x, y, radius, radius)
            while near:
                at = (first + first_of(near)) * DISC_SIZE
                near &= near - 1
                dx = discs[at] - x
                dy = discs[at + 1] - y
                reach = discs[at + 2] + radius - TINY
                if dx * dx + dy * dy < reach * reach:
                    return True
        return False

    def under(self, hull: Shape) -> bool:
        discs = self.numbers
        for first in range(i64(0), self.count, SET_SIZE):
            near = self._near(first, hull.x, hull.y, hull.extent_x, hull.extent_y)
            while near:
                at = (first + first_of(near)) * DISC_SIZE
                near &= near - 1
                x, y, radius = discs[at], discs[at + 1], discs[at + 2]
                if hull.contains(x, y, radius) and hull.distance(x, y) < radius - TINY:
                    return True
        return False

    def cast(
        self, x: float, y: float, ux: float, uy: float, radius: float, limit: float, berth: float
    ) -> tuple[float, i64]:
        """How far a base can go along a line, and the offset of the disc that stops it, or -1."""
        discs = self.numbers
        hit: i64 = -1
        for first in range(i64(0), self.count, SET_SIZE):
            half_x, half_y = ux * limit / 2.0, uy * limit / 2.0
            wide, deep = abs(half_x) + radius, abs(half_y) + radius
            near = self._near(first, x + half_x, y + half_y, wide, deep)
            while near:
                at = (first + first_of(near)) * DISC_SIZE
                near &= near - 1
                dx = discs[at] - x
                dy = discs[at + 1] - y
                along = dx * ux + dy * uy
                across = dx * uy - dy * ux
                reach = discs[at + 2] + radius - TINY
                spare = reach * reach - across * across
                # One test that is seldom true costs less than three that are hard to foresee.
                if min(spare, min(along - TINY, limit + reach - along)) > 0.0:
                    enter = along - math.sqrt(spare)
                    if enter < limit:
                        limit = max(0.0, enter - berth)
                        hit = at
        return limit, hit
