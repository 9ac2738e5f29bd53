"""Finding the few shapes near a point, without visiting each of the many."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import TINY, Shape

BOX_SIZE: Final = 4


@final
@mypyc_attr(acyclic=True)
class Atlas:
    """The upright box round each of some shapes, as plain numbers. It never changes."""

    def __init__(self, shapes: list[Shape]) -> None:
        boxes = vec[float]([0.0] * (BOX_SIZE * len(shapes)))
        at: i64 = 0
        for shape in shapes:
            wide, deep = shape.extent()
            boxes[at] = shape.x
            boxes[at + 1] = shape.y
            boxes[at + 2] = wide + TINY
            boxes[at + 3] = deep + TINY
            at += BOX_SIZE
        self.boxes = boxes

    def next_near(self, start: i64, x: float, y: float, reach: float) -> i64:
        """The first index from `start` on of a shape that may be within `reach`, or -1."""
        boxes = self.boxes
        at = start * BOX_SIZE
        while at < len(boxes):
            if (
                max(abs(boxes[at] - x) - boxes[at + 2], abs(boxes[at + 1] - y) - boxes[at + 3])
                <= reach
            ):
                return at >> 2
            at += BOX_SIZE
        return -1

    def near(self, x: float, y: float, reach: float) -> vec[i64]:
        """The index of every shape within `reach` of a point, and of some just beyond."""
        found = vec[i64](capacity=16)
        index = self.next_near(0, x, y, reach)
        while index >= 0:
            found = append(found, index)
            index = self.next_near(index + 1, x, y, reach)
        return found
