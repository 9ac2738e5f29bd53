"""True line of sight, from an eye to a body that is taken to be an upright cylinder."""

from typing import Final

from wargym.core.geometry import TINY, Shape, clamp, length
from wargym.core.terrain import NO_SAVE, Table

WHOLLY_HIDDEN: Final = 0.98
FIRING_OUT: Final = 2.0  # area terrain this close to a firer inside it hides nothing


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
    """Whether a body can be seen, the share of it that terrain hides, and that terrain's save.

    Three lines are traced: to the body's middle and to each side. `ignoring` is a piece's id.
    """
    span = length(to_x - x, to_y - y)
    if span < TINY:
        return True, 0.0, NO_SAVE
    ux = (to_x - x) / span
    uy = (to_y - y) / span
    blocked_left = blocked_middle = blocked_right = False
    left = middle = right = 0.0
    cover = NO_SAVE
    for piece in table.screens:
        shape = piece.shape
        dx = shape.x - x
        dy = shape.y - y
        along = dx * ux + dy * uy
        bound = shape.bound
        if abs(dx * uy - dy * ux) > bound + radius or along < -bound or along > span + bound:
            continue
        ground = piece.ground
        stood_on = (feet >= ground.height and shape.contains(x, y)) or (
            to_z >= ground.height and shape.contains(to_x, to_y)
        )
        if stood_on or piece.id == ignoring:
            continue
        for side in range(-1, 2):
            # The side lines are a little longer than `span`, so work in shares of each line.
            run = ux * span - uy * radius * side
            rise = uy * span + ux * radius * side
            reach = length(run, rise)
            near, far = shape.clip(x, y, run / reach, rise / reach, 0.0)
            if near >= far or far <= 0.0 or near >= reach:
                continue
            if near <= 0.0 and (far <= FIRING_OUT or not ground.area):
                continue
            top = hidden_height(eye, ground.height, near / reach, min(1.0, far / reach))
            share = clamp((top - to_z) / height, 0.0, 1.0)
            if share <= 0.0:
                continue
            cover = min(cover, ground.cover)
            # A model astride a wall is no more hidden by it than it is blinded.
            blocks = ground.opaque and share >= WHOLLY_HIDDEN and not shape.contains(to_x, to_y)
            if side < 0:
                left = max(left, share)
                blocked_left = blocked_left or blocks
            elif side == 0:
                middle = max(middle, share)
                blocked_middle = blocked_middle or blocks
            else:
                right = max(right, share)
                blocked_right = blocked_right or blocks
    seen = not (blocked_left and blocked_middle and blocked_right)
    return seen, (left + middle + right) / 3.0, cover
