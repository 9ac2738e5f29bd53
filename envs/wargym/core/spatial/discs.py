"""Many round obstacles, as plain numbers for the tight loops of moving."""

from __future__ import annotations

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import TINY, Shape
from wargym.core.spatial.bands import DISC_SIZE, NUMBERS, SET_SIZE, Bands, bands_of, slot_of

FULL: Final = (1 << SET_SIZE) - 1
FEW: Final = 0b111  # discs
FEW_SEARCHES: Final = 3


@final
@mypyc_attr(acyclic=True)
class Discs:
    """They are searched in the order added. Many that are searched often are filed in bands."""

    def __init__(self) -> None:
        self.numbers = vec[float]()  # x, y and radius of each, in the slot of its bit
        self.members: i64 = 0
        self.searches: i64 = 0
        self.bands: Bands | None = None
        self.more: Discs | None = None  # those after the first SET_SIZE

    def add(self, x: float, y: float, radius: float) -> None:
        members = self.members
        if members == FULL:
            self.more = self.more or Discs()
            self.more.add(x, y, radius)
            return
        if members == 0:
            self.numbers = vec[float]([0.0] * NUMBERS)
        numbers, at = self.numbers, slot_of(members + 1) * DISC_SIZE
        assert len(numbers) == NUMBERS
        numbers[at] = x
        numbers[at + 1] = y
        numbers[at + 2] = radius
        self.members = 2 * members + 1
        if self.bands is not None:
            self.bands = None

    def disc(self, at: i64) -> tuple[float, float, float]:
        """The x, y and radius of one that `cast` has named."""
        if at >= NUMBERS and self.more is not None:
            return self.more.disc(at - NUMBERS)
        return self.numbers[at], self.numbers[at + 1], self.numbers[at + 2]

    def near(self, x: float, y: float, wide: float, deep: float) -> i64:
        """As `Bands.meeting`, of the first SET_SIZE."""
        bands = self.bands
        if bands is None:
            self.searches += 1
            if self.members <= FEW or self.searches <= FEW_SEARCHES:
                return self.members
            self.searches = 0
            bands = self.bands = bands_of(self.numbers, self.members)
        return bands.meeting(x, y, wide, deep)

    def touch(self, x: float, y: float, radius: float) -> bool:
        """Whether a base there would overlap one."""
        if self.members == 0:
            return False
        near, discs = self.near(x, y, radius, radius), self.numbers
        assert len(discs) == NUMBERS
        while near:
            at = slot_of(near) * DISC_SIZE
            near &= near - 1
            dx = discs[at] - x
            dy = discs[at + 1] - y
            reach = discs[at + 2] + radius - TINY
            if dx * dx + dy * dy < reach * reach:
                return True
        return self.more is not None and self.more.touch(x, y, radius)

    def under(self, hull: Shape) -> bool:
        near, discs = self.near(hull.x, hull.y, hull.extent_x, hull.extent_y), self.numbers
        while near:
            at = slot_of(near) * DISC_SIZE
            near &= near - 1
            x, y, radius = discs[at], discs[at + 1], discs[at + 2]
            if hull.contains(x, y, radius) and hull.distance(x, y) < radius - TINY:
                return True
        return self.more is not None and self.more.under(hull)

    def cast(
        self, x: float, y: float, ux: float, uy: float, radius: float, limit: float, berth: float
    ) -> tuple[float, i64]:
        """How far a base can go along a line, and a number for the disc that stops it, or -1."""
        hit: i64 = -1
        if self.members == 0:
            return limit, hit
        half_x, half_y = ux * limit / 2.0, uy * limit / 2.0
        near = self.near(x + half_x, y + half_y, abs(half_x) + radius, abs(half_y) + radius)
        discs = self.numbers
        assert len(discs) == NUMBERS
        while near:
            at = slot_of(near) * DISC_SIZE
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
        if self.more is not None:
            limit, later = self.more.cast(x, y, ux, uy, radius, limit, berth)
            hit = hit if later < 0 else NUMBERS + later
        return limit, hit
