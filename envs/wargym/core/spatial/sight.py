"""True line of sight, from an eye to a body that is taken to be an upright cylinder."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import FAR, TINY, Shape, length, turned
from wargym.core.terrain import NO_PIECE, NO_SAVE, SCREEN_SIZE, Piece, Table

WHOLLY_HIDDEN: Final = 0.98
FIRING_OUT: Final = 2.0  # area terrain this close to a firer inside it hides nothing
PARALLEL: Final = 1.0e-30  # stands in for a slope of zero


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
        ground = table.elevation(x, y)
        self.table: Final = table
        self.pieces: Final = table.pieces
        self.discs = table.sight_lines  # round the pieces that may be in the way, the opaque first
        self.opaque_end = table.opaque_end
        self.end: i64 = len(table.sight_lines)
        self.x = x
        self.y = y
        self.feet = ground + feet
        self.eye = ground + eye
        self.ignoring: i64 = ignoring
        self.cover = NO_SAVE  # the best save among the pieces that `hidden_share` has met
        self.blocker = NO_PIECE  # the last piece to block a line, which often blocks the next

    def focus(self, x: float, y: float, radius: float, low_too: bool) -> None:
        """Forget the pieces that can hide nothing within a disc. Only cover needs `low_too`."""
        span = max(TINY, length(x - self.x, y - self.y))
        ux, uy = (x - self.x) / span, (y - self.y) / span
        # Lines to the disc keep to a cone or, from inside it, to a strip.
        sin = radius / span if radius < span else 0.0
        cos = math.sqrt(1.0 - sin * sin)
        slack = 0.0 if radius < span else radius
        nearest, furthest = min(0.0, span - radius), span + radius
        discs = self.discs
        end = self.end if low_too else self.opaque_end
        kept = vec[float]([0.0] * end)
        count: i64 = 0
        opaque_count: i64 = 0
        for at in range(i64(0), end, SCREEN_SIZE):
            dx, dy = discs[at] - self.x, discs[at + 1] - self.y
            along = dx * ux + dy * uy
            beside = abs(dx * uy - dy * ux) * cos - along * sin - slack
            # Each is written, and the next overwrites it unless it counts: no branch to miss.
            kept[count] = discs[at]
            kept[count + 1] = discs[at + 1]
            kept[count + 2] = discs[at + 2]
            kept[count + 3] = discs[at + 3]
            outside = max(beside, max(nearest - along, along - furthest))
            count += SCREEN_SIZE * i64(outside <= discs[at + 2])
            opaque_count = count if at < self.opaque_end else opaque_count
        self.discs = kept
        self.opaque_end = opaque_count
        self.end = count

    def sees(self, x: float, y: float, z: float, radius: float, height: float) -> bool:
        if self.opaque_end == 0:
            return True
        return self.sees_at(x, y, z + self.table.elevation(x, y), radius, height)

    def sees_at(self, x: float, y: float, z: float, radius: float, height: float) -> bool:
        """`sees`, with the height of the ground already in `z`."""
        if self.opaque_end == 0:
            return True
        head = z + height * WHOLLY_HIDDEN
        span = length(x - self.x, y - self.y)
        if not self._blocked(x, y, z, head, span):
            return True
        if radius == 0.0:
            return False
        aside = radius / max(TINY, span)
        dx = (self.y - y) * aside
        dy = (x - self.x) * aside
        span = length(span, radius)
        return not (
            self._blocked(x + dx, y + dy, z, head, span)
            and self._blocked(x - dx, y - dy, z, head, span)
        )

    def hidden_share(self, x: float, y: float, z: float, height: float) -> float:
        """How much of a body's height terrain hides, along one line."""
        span = length(x - self.x, y - self.y)
        z += self.table.elevation(x, y)
        highest = z
        at = self._next_near(0, self.end, x, y, span)
        while at < self.end:
            piece = self.pieces[i64(self.discs[at + 3])]
            top = self._hidden_to(piece, x, y, z, span, False)
            if top > z:
                highest = max(highest, top)
                self.cover = min(self.cover, piece.ground.cover)
            at = self._next_near(at + SCREEN_SIZE, self.end, x, y, span)
        return min(1.0, (highest - z) / height)

    def first_cover(self, x: float, y: float, z: float, height: float) -> int:
        """The save of the first piece found that hides a point up to a height, or NO_SAVE.

        `z` is as for `sees_at`.
        """
        span = length(x - self.x, y - self.y)
        at = self._next_near(0, self.end, x, y, span)
        while at < self.end:
            piece = self.pieces[i64(self.discs[at + 3])]
            if self._hidden_to(piece, x, y, z, span, False) >= z + height:
                return piece.ground.cover
            at = self._next_near(at + SCREEN_SIZE, self.end, x, y, span)
        return NO_SAVE

    def _blocked(self, x: float, y: float, z: float, head: float, span: float) -> bool:
        last = self.blocker
        if last.id >= 0 and self._hidden_to(last, x, y, z, span, True) >= head:
            return True
        at = self._next_near(0, self.opaque_end, x, y, span)
        while at < self.opaque_end:
            piece = self.pieces[i64(self.discs[at + 3])]
            if piece is not last and self._hidden_to(piece, x, y, z, span, True) >= head:
                self.blocker = piece
                return True
            at = self._next_near(at + SCREEN_SIZE, self.opaque_end, x, y, span)
        return False

    def _next_near(self, at: i64, end: i64, x: float, y: float, span: float) -> i64:
        """The next disc that the line to a point may touch, or else `end`."""
        discs = self.discs
        run, rise = x - self.x, y - self.y
        middle_x, middle_y = self.x + run / 2.0, self.y + rise / 2.0
        half = span * span / 2.0
        while at < end:
            dx, dy = discs[at] - middle_x, discs[at + 1] - middle_y
            outside = max(abs(dx * rise - dy * run), abs(dx * run + dy * rise) - half)
            if outside < discs[at + 2] * span:
                break
            at += SCREEN_SIZE
        return at

    def _hidden_to(
        self, piece: Piece, x: float, y: float, z: float, span: float, beyond: bool
    ) -> float:
        """The height up to which one piece hides a point. With `beyond`, not one inside it."""
        if span < TINY or piece.id == self.ignoring:
            return -FAR
        near, far = _crossing(piece.shape, self.x, self.y, x - self.x, y - self.y)
        if min(far - near, min(far, 1.0 - near)) <= 0.0:
            return -FAR
        top = piece.ground.height
        # A model on top of a piece, or astride a wall, is neither blinded nor hidden by it.
        if near <= 0.0 and (self.feet >= top or far * span <= FIRING_OUT or not piece.ground.area):
            return -FAR
        if far >= 1.0 and (beyond or z >= top):
            return -FAR
        return hidden_height(self.eye, top, near, min(1.0, far))


def _crossing(shape: Shape, x: float, y: float, run: float, rise: float) -> tuple[float, float]:
    """`Shape.clip`, in shares of a line of any length."""
    if shape.is_round:
        dx, dy = shape.x - x, shape.y - y
        square = run * run + rise * rise
        across = dx * rise - dy * run
        half = math.sqrt(max(0.0, shape.half_width * shape.half_width * square - across * across))
        along = dx * run + dy * rise
        return (along - half) / square, (along + half) / square
    along, across = shape.local(x, y)
    run, rise = turned(run, rise, shape.cos, -shape.sin)
    per_run, per_rise = 1.0 / (run or PARALLEL), 1.0 / (rise or PARALLEL)
    wide, deep = shape.half_width * abs(per_run), shape.half_depth * abs(per_rise)
    along *= -per_run
    across *= -per_rise
    return max(along - wide, across - deep), min(along + wide, across + deep)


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
