"""Finding the shapes that have a point in them, with two look-ups."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import TINY, Shape
from wargym.core.spatial.bands import SET_SIZE, first_of

STRIPS: Final = 64  # each way
LAST_STRIP: Final = 63.0
NO_SETS: Final = vec[i64]()


def _strip(place: float) -> i64:
    return i64(min(LAST_STRIP, max(0.0, place)))


@final
@mypyc_attr(acyclic=True)
class Patches:
    """Shapes on a table, each with a number. It never changes."""

    def __init__(self, shapes: list[Shape], numbers: vec[i64], width: float, depth: float) -> None:
        self.shapes: Final = shapes
        self.numbers: Final = numbers
        self.per_x = STRIPS / max(1.0, width)
        self.per_y = STRIPS / max(1.0, depth)
        # A bit for each shape that meets a strip. Shapes that are SET_SIZE apart share one.
        self.sets = NO_SETS

    def least_at(self, x: float, y: float, most: i64) -> i64:
        """The least of `most` and the numbers of the shapes that contain a point."""
        count = i64(len(self.numbers))
        if count == 0:
            return most
        if len(self.sets) == 0:
            self._file()
        near = self.sets[_strip(x * self.per_x)] & self.sets[STRIPS + _strip(y * self.per_y)]
        while near:
            for index in range(first_of(near), count, SET_SIZE):
                number = self.numbers[index] if self.shapes[index].contains(x, y) else most
                most = min(most, number)
            near &= near - 1
        return most

    def _file(self) -> None:
        """Not before it is needed, as most tables are soon replaced while terrain is laid."""
        sets = vec[i64]([0] * (2 * STRIPS))
        index: i64 = 0
        for shape in self.shapes:
            bit = i64(1) << index % SET_SIZE
            _mark(sets, 0, bit, shape.x * self.per_x, shape.extent_x * self.per_x)
            _mark(sets, STRIPS, bit, shape.y * self.per_y, shape.extent_y * self.per_y)
            index += 1
        self.sets = sets


def _mark(sets: vec[i64], first: i64, bit: i64, middle: float, half: float) -> None:
    for strip in range(_strip(middle - half - TINY), _strip(middle + half + TINY) + 1):
        sets[first + strip] |= bit
