"""Finding the few shapes near a point, without visiting each of the many."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import TINY, Shape

BOX_SIZE: Final = 4


@final
@mypyc_attr(acyclic=True)
class ShapeIndex:
    """The upright box round each of some shapes, as plain numbers. It never changes."""

    def __init__(self, shapes: list[Shape]) -> None:
        boxes = vec[float]([0.0] * (BOX_SIZE * len(shapes)))
        at: i64 = 0
        for shape in shapes:
            boxes[at] = shape.x
            boxes[at + 1] = shape.y
            boxes[at + 2] = shape.extent_x + TINY
            boxes[at + 3] = shape.extent_y + TINY
            at += BOX_SIZE
        self.boxes = boxes

    def next_near(self, start: i64, x: float, y: float, reach: float) -> i64:
        """The first index from `start` on of a shape that may be within `reach`, or -1."""
        boxes = self.boxes
        at = start * BOX_SIZE
        while at < len(boxes):
            if _gap(boxes, at, x, y) <= reach:
                return at >> 2
            at += BOX_SIZE
        return -1


def _gap(boxes: vec[float], at: i64, x: float, y: float) -> float:
    return max(abs(boxes[at] - x) - boxes[at + 2], abs(boxes[at + 1] - y) - boxes[at + 3])
