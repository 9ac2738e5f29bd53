"""True line of sight, from an eye to a body that is taken to be an upright cylinder."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import FAR, TINY, Shape, clip_disc, clip_slab, length
from wargym.core.terrain import NO_SAVE, SCREEN_SIZE, Table

WHOLLY_HIDDEN: Final = 0.98
FIRING_OUT: Final = 2.0  # area terrain this close to a firer inside it hides nothing

# Where a piece's numbers stand in `Table.sight_lines`, after its x and y.
BOUND: Final = 2
HALF_WIDTH: Final = 3
HALF_DEPTH: Final = 4
COS: Final = 5
SIN: Final = 6
IS_ROUND: Final = 7
HEIGHT: Final = 8
COVER: Final = 9
IS_AREA: Final = 10
ID: Final = 11


def hidden_height(eye: float, top: float, near: float, far: float) -> float:
    """The height up to which an obstacle hides a target.

    `near` and `far` are where the line of sight crosses it, as shares of the whole distance.
    """
    return eye + (top - eye) / max(near if top > eye else far, TINY)


def hides(
    shape: Shape, top: float, x: float, y: float, eye: float, body: Shape, head: float
) -> bool:
    """Whether a solid of height `top` hides the whole of a body whose head is that high."""
    span = max(TINY, length(body.x - x, body.y - y))
    if abs((shape.x - x) * (body.y - y) - (shape.y - y) * (body.x - x)) > shape.bound * span:
        return False
    aside = body.half_depth / span
    for side in range(-1, 2):
        run = body.x - x - (body.y - y) * aside * side
        rise = body.y - y + (body.x - x) * aside * side
        reach = max(TINY, length(run, rise))
        near, far = shape.clip(x, y, run / reach, rise / reach, 0.0)
        if near >= far or near <= 0.0 or near >= reach:
            return False
        if hidden_height(eye, top, near / reach, min(1.0, far / reach)) < head:
            return False
    return True


@final
@mypyc_attr(acyclic=True)
class Eye:
    """A point of view. `ignoring` is the id of a piece that does not hinder it.

    A body is traced along three lines: to its middle, and to each side.
    """

    def __init__(
        self, table: Table, x: float, y: float, feet: float, eye: float, ignoring: int = -1
    ) -> None:
        self.numbers = table.sight_lines
        self.opaque_end = table.opaque_end
        self.x = x
        self.y = y
        self.feet = feet
        self.eye = eye
        self.ignoring = float(ignoring)
        self.cover = NO_SAVE  # the best save among the pieces that `hidden_share` has met
        self.blocker: i64 = -1  # the last piece to block a line, which often blocks the next

    def sees(self, x: float, y: float, z: float, radius: float, height: float) -> bool:
        head = z + height * WHOLLY_HIDDEN
        if not self._blocked(x, y, z, head):
            return True
        aside = radius / max(TINY, length(x - self.x, y - self.y))
        dx = (self.y - y) * aside
        dy = (x - self.x) * aside
        return not (
            self._blocked(x + dx, y + dy, z, head) and self._blocked(x - dx, y - dy, z, head)
        )

    def hidden_share(self, x: float, y: float, z: float, height: float) -> float:
        """How much of a body's height terrain hides, along one line."""
        numbers = self.numbers
        span = length(x - self.x, y - self.y)
        highest = z
        at: i64 = 0
        while at < len(numbers):
            if self._passes_near(at, x, y, span):
                top = self._hidden_to(at, x, y, z, span, False)
                if top > z:
                    highest = max(highest, top)
                    self.cover = min(self.cover, int(numbers[at + COVER]))
            at += SCREEN_SIZE
        return min(1.0, (highest - z) / height)

    def _blocked(self, x: float, y: float, z: float, head: float) -> bool:
        span = length(x - self.x, y - self.y)
        if self.blocker >= 0 and self._hidden_to(self.blocker, x, y, z, span, True) >= head:
            return True
        at: i64 = 0
        while at < self.opaque_end:
            if (
                self._passes_near(at, x, y, span)
                and self._hidden_to(at, x, y, z, span, True) >= head
            ):
                self.blocker = at
                return True
            at += SCREEN_SIZE
        return False

    def _passes_near(self, at: i64, x: float, y: float, span: float) -> bool:
        numbers = self.numbers
        dx = numbers[at] - self.x
        dy = numbers[at + 1] - self.y
        bound = numbers[at + BOUND] * span
        if abs(dx * (y - self.y) - dy * (x - self.x)) >= bound:
            return False
        along = dx * (x - self.x) + dy * (y - self.y)
        return -bound < along < span * span + bound

    def _hidden_to(self, at: i64, x: float, y: float, z: float, span: float, beyond: bool) -> float:
        """The height up to which one piece hides a point. With `beyond`, not one inside it."""
        numbers = self.numbers
        if span < TINY or numbers[at + ID] == self.ignoring:
            return -FAR
        dx = self.x - numbers[at]
        dy = self.y - numbers[at + 1]
        ux = (x - self.x) / span
        uy = (y - self.y) / span
        if numbers[at + IS_ROUND] > 0.0:
            near, far = clip_disc(-dx, -dy, ux, uy, numbers[at + HALF_WIDTH])
        else:
            cos = numbers[at + COS]
            sin = numbers[at + SIN]
            near, far = clip_slab(
                dx * cos + dy * sin, ux * cos + uy * sin, numbers[at + HALF_WIDTH]
            )
            start, end = clip_slab(
                dy * cos - dx * sin, uy * cos - ux * sin, numbers[at + HALF_DEPTH]
            )
            near = max(near, start)
            far = min(far, end)
        if near >= far or far <= 0.0 or near >= span:
            return -FAR
        top = numbers[at + HEIGHT]
        # A model on top of a piece, or astride a wall, is neither blinded nor hidden by it.
        if near <= 0.0 and (self.feet >= top or far <= FIRING_OUT or numbers[at + IS_AREA] == 0.0):
            return -FAR
        if far >= span and (beyond or z >= top):
            return -FAR
        return hidden_height(self.eye, top, near / span, min(1.0, far / span))


def look(
    table: Table,
    x: float,
    y: float,
    feet: float,
    eye: float,
    to_x: float,
    to_y: float,
    to_z: float,
    radius: float,
    height: float,
    ignoring: int = -1,
) -> tuple[bool, float, int]:
    """Whether a body can be seen, the share of it that terrain hides, and that terrain's save."""
    viewer = Eye(table, x, y, feet, eye, ignoring)
    aside = radius / max(TINY, length(to_x - x, to_y - y))
    share = 0.0
    for side in range(-1, 2):
        side_x = to_x + (y - to_y) * aside * side
        side_y = to_y + (to_x - x) * aside * side
        share += viewer.hidden_share(side_x, side_y, to_z, height) / 3.0
    seen = share < WHOLLY_HIDDEN - TINY or viewer.sees(to_x, to_y, to_z, radius, height)
    return seen, share, viewer.cover
