"""Placing a squad's models once its destination is chosen, always legally."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.actions import Move
from wargym.core.game import Game
from wargym.core.geometry import FAN_24, TINY, clamp, heading, length, turned
from wargym.core.spatial.routing import Router
from wargym.core.terrain import NO_PIECES
from wargym.core.units import Model, Unit
from wargym.rules.movement.space import (
    COHERENCY,
    Spot,
    anchor_of,
    in_order,
    nearest_first,
    steer,
    survey,
    widest_radius,
)

TIGHT_GAP: Final = 0.25
SPREAD_GAP: Final = 1.7
LINE_GAP: Final = COHERENCY - 0.05
PACKING: Final = 0.138  # mean square distance from the middle, for each model, at a pitch of 1
SHORTENING: Final = [1.0, 0.85, 0.65, 0.4, 0.0]
NEIGHBOURS_TRIED: Final = 6
CLOSE_FIRST: Final = vec[float]([TIGHT_GAP, LINE_GAP])
WIDE_FIRST: Final = vec[float]([LINE_GAP, 1.1, TIGHT_GAP])
# The cosine and sine of each turn that is tried round a neighbour, from straight ahead outwards.
TURNS: Final = vec[float]([part for at in range(0, 24, 2) for part in FAN_24[at + (at >> 1 & 1)]])


def pitch(unit: Unit, spread: bool) -> float:
    return 2.0 * unit.lead.radius + (SPREAD_GAP if spread else TIGHT_GAP)


@final
@mypyc_attr(acyclic=True)
class Squad:
    """Several models and what lies round them, which all the moves that they might make share."""

    def __init__(self, game: Game, move: Move, z: float) -> None:
        anchor = anchor_of(move.unit)
        models = nearest_first(move.unit.models, anchor.x, anchor.y)
        extent = models[-1].gap_to(anchor.x, anchor.y) + 2.0 * widest_radius(move.unit)
        squares = 0.0
        for model in models:
            dx, dy = model.x - anchor.x, model.y - anchor.y
            squares += dx * dx + dy * dy
        self.move = move
        self.z = z
        self.anchor = anchor
        self.models = models
        self.router = survey(game, move, anchor.x, anchor.y, move.distance + extent, z)
        self.rough = self.router.rough
        self.may_be_slowed = move.slowed
        self.spacing = max(math.sqrt(squares / float(len(models))), TINY)
        self.last_string: list[Spot] | None = None  # as far as it could be made
        self.strung_over = 0.0  # the move's distance at that time

    def arrange(self, x: float, y: float, limit: float, spread: bool) -> list[Spot]:
        router, move, anchor, models, z = self.router, self.move, self.anchor, self.models, self.z
        wanted = pitch(move.unit, spread) * math.sqrt(PACKING * float(len(models)))
        scale = clamp(wanted / self.spacing, 0.4, 2.0)
        for share in SHORTENING:
            router.rough = self.rough
            if steer(router, move, anchor, x, y, z, max(limit * share, abs(anchor.z - z))):
                first = Spot(anchor, router, z)
                if not self._needs_terrain(first):
                    router.rough = NO_PIECES
                spots = [first]
                if _follow(router, move, models, spots, scale):
                    return spots
                if share == 1.0 and move.purpose != "fall-back":  # nobody who flees hangs back
                    spots = self._string_behind(first)
                    if len(spots) == len(models):
                        return spots
        return []

    def _needs_terrain(self, first: Spot) -> bool:
        """Whether it matters what the anchor's followers cross. A unit is slowed only once."""
        if self.router.may_be_dangerous or self.move.difficult_is_dangerous:
            return True
        return self.may_be_slowed and not first.difficult

    def _string_behind(self, first: Spot) -> list[Spot]:
        """The tight and the spread formation of one move share it."""
        spots = self.last_string
        if spots is None or self.strung_over != self.move.distance or not first.is_like(spots[0]):
            self.strung_over = self.move.distance
            spots = self.last_string = [first]
            if _string_out(self.router, self.move, self.models, spots, self.z):
                _catch_up(self.router, self.move, spots)
        return spots


def arrange(
    game: Game,
    move: Move,
    x: float,
    y: float,
    z: float,
    limit: float,
    spread: bool,
    squad: Squad | None = None,
) -> list[Spot]:
    """Every model's spot, the anchor's first; empty if the unit cannot make the move at all.

    `limit` binds the anchor, and `move.distance` the rest. A formation that does not fit is
    compressed, then strung out, and then the move is shortened. A follower's spot is `difficult`
    only where that changes the move. `squad` saves surveying the ground again.
    """
    if len(move.unit.models) != 1:
        return (squad or Squad(game, move, z)).arrange(x, y, limit, spread)
    model = move.unit.models[0]
    router = survey(game, move, model.x, model.y, limit, z)
    return [Spot(model, router, z)] if steer(router, move, model, x, y, z, limit) else []


def arrange_line(
    game: Game, move: Move, x: float, y: float, ux: float, uy: float, is_centred: bool
) -> list[Spot]:
    """Every model's spot in a line along (ux, uy); empty if they cannot keep coherency.

    A centred line has its middle model at the point. Any other starts from its rearmost model.
    """
    unit = move.unit
    models = [unit.models[at] for at in in_order([m.x * ux + m.y * uy for m in unit.models])]
    middle = len(models) // 2 if is_centred else 0
    first = models[middle]
    if any(model.z != first.z for model in models):
        return []
    extent = max([model.gap_to(first.x, first.y) for model in models]) + 2.0 * widest_radius(unit)
    router = survey(game, move, first.x, first.y, move.distance + extent, first.z)
    to_x, to_y = (x, y) if is_centred else (first.x, first.y)
    if not steer(router, move, first, to_x, to_y, first.z, move.distance):
        return []
    spots = [Spot(first, router, first.z)]
    for way, arm in [(1.0, models[middle + 1 :]), (-1.0, models[:middle][::-1])]:
        reach = 0.0
        for model in arm:
            reach += 2.0 * model.radius + LINE_GAP
            to_x, to_y = spots[0].x + way * ux * reach, spots[0].y + way * uy * reach
            if not (
                _squeeze_in(router, move, model, spots, to_x, to_y, first.z, WIDE_FIRST)
                or _squeeze_in(router, move, model, spots, model.x, model.y, first.z, WIDE_FIRST)
            ):
                return []
            spots.append(Spot(model, router, first.z))
    return spots


def trail_behind(game: Game, move: Move, first: Spot) -> list[Spot]:
    """Every model's spot, once one model's is settled; empty if they cannot keep coherency.

    The rest stay on their own floor, which they must share.
    """
    rest = [model for model in move.unit.models if model is not first.model]
    z = rest[0].z if rest else 0.0
    if any(model.z != z for model in rest):
        return []
    extent = max([0.0, *[model.gap_to(first.x, first.y) for model in rest]])
    reach = move.distance + extent + 2.0 * widest_radius(move.unit)
    router = survey(game, move, first.x, first.y, reach, z)
    spots = [first]
    if not _string_out(router, move, rest, spots, z):
        return []
    _catch_up(router, move, spots)
    return spots


def _follow(
    router: Router, move: Move, models: list[Model], spots: list[Spot], scale: float
) -> bool:
    first = spots[0]
    anchor = first.model
    for model in models:
        if model is anchor:
            continue
        x = first.x + (model.x - anchor.x) * scale
        y = first.y + (model.y - anchor.y) * scale
        direct = steer(router, move, model, x, y, first.z, move.distance)
        fits = direct and _joins(spots, model, router.x, router.y)
        if not (
            fits
            or _squeeze_in(router, move, model, spots, x, y, first.z, CLOSE_FIRST)
            or _squeeze_in(router, move, model, spots, model.x, model.y, first.z, CLOSE_FIRST)
        ):
            return False
        spots.append(Spot(model, router, first.z))
    return True


def _joins(spots: list[Spot], model: Model, x: float, y: float) -> bool:
    """Whether a model there is in coherency with those placed, and on top of none."""
    radius = model.radius
    least = least_square = math.inf
    for spot in spots:
        square = (spot.x - x) * (spot.x - x) + (spot.y - y) * (spot.y - y)
        if spot.radius == radius:  # one square root will do for all of these
            least_square = min(least_square, square)
        else:
            least = min(least, math.sqrt(square) - radius - spot.radius)
    return 0.0 <= min(least, math.sqrt(least_square) - radius - radius) <= COHERENCY


def _take_least(numbers: vec[float]) -> i64:
    """The first index of the least, which is then struck out."""
    best: i64 = 0
    least = math.inf
    for index in range(i64(len(numbers))):
        best = index if numbers[index] < least else best
        least = min(least, numbers[index])
    numbers[best] = math.inf
    return best


def _squeeze_in(
    router: Router,
    move: Move,
    model: Model,
    spots: list[Spot],
    x: float,
    y: float,
    z: float,
    gaps: vec[float],
) -> bool:
    """Find room beside a placed model, as near to a point as it can."""
    distances = vec[float]([length(spot.x - x, spot.y - y) for spot in spots])
    turns = TURNS
    too_far = move.distance * move.distance + TINY  # as a square
    for _rank in range(min(i64(NEIGHBOURS_TRIED), i64(len(distances)))):
        spot = spots[_take_least(distances)]
        ux, uy = heading(x - spot.x, y - spot.y)
        touching = model.radius + spot.radius
        apart = length(spot.x - model.x, spot.y - model.y) - touching
        for gap in gaps:
            if apart - gap > move.distance + TINY:
                continue
            for at in range(i64(0), i64(len(turns)), 2):
                vx, vy = turned(ux, uy, turns[at], turns[at + 1])
                to_x = spot.x + vx * (touching + gap)
                to_y = spot.y + vy * (touching + gap)
                square = (to_x - model.x) * (to_x - model.x) + (to_y - model.y) * (to_y - model.y)
                if (
                    square < too_far
                    and (square < too_far - 2.0 * TINY or math.sqrt(square) <= move.distance)
                    and _joins(spots, model, to_x, to_y)
                    and router.is_free(to_x, to_y)
                    and steer(router, move, model, to_x, to_y, z, move.distance)
                    and _joins(spots, model, router.x, router.y)
                ):
                    return True
    return False


def _string_out(
    router: Router, move: Move, models: list[Model], spots: list[Spot], z: float
) -> bool:
    """Link the anchor back to the models that cannot follow it, moving each as little as may be."""
    first = spots[0]
    for model in nearest_first(models, first.x, first.y):
        if model is first.model:
            continue
        stays = _joins(spots, model, model.x, model.y) and steer(
            router, move, model, model.x, model.y, z, move.distance
        )
        if not (stays or _squeeze_in(router, move, model, spots, model.x, model.y, z, WIDE_FIRST)):
            return False
        spots.append(Spot(model, router, z))
    return True


def _catch_up(router: Router, move: Move, spots: list[Spot]) -> None:
    """From the rear of a string, bring up each model that the rest can do without."""
    first = spots[0]
    for index in range(len(spots) - 1, 0, -1):
        spot = spots[index]
        model = spot.model
        others = [other for other in spots if other is not spot]
        x = first.x + model.x - first.model.x
        y = first.y + model.y - first.model.y
        direct = steer(router, move, model, x, y, spot.z, move.distance)
        if (direct and _joins(others, model, router.x, router.y)) or _squeeze_in(
            router, move, model, others, x, y, spot.z, CLOSE_FIRST
        ):
            nearer = length(router.x - x, router.y - y) < length(spot.x - x, spot.y - y)
            spots[index] = Spot(model, router, spot.z)
            if not (nearer and _hang_together(spots)):
                spots[index] = spot


def _hang_together(spots: list[Spot]) -> bool:
    linked = [spots[0]]
    apart = [spots[index] for index in range(1, len(spots))]
    while apart:
        still: list[Spot] = []
        for spot in apart:
            (linked if _joins(linked, spot.model, spot.x, spot.y) else still).append(spot)
        if len(still) == len(apart):
            return False
        apart = still
    return True
