"""Moving one round base across the table, going round what it cannot cross."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import FAR, TINY, Shape, clamp, heading, length, turned
from wargym.core.spatial.discs import Discs
from wargym.core.spatial.swerves import BLOCKED, CLEAR, OFF_TABLE, UNTRIED, Start, Swerve
from wargym.core.terrain import NO_PIECES, Table

MAX_LEGS: Final = 7
MAX_SWERVES: Final = 4
START_SLOTS: Final = 32
NO_STARTS: Final[list[Start | None]] = [None] * START_SLOTS
BERTH: Final = 0.02  # room left beside an obstacle, so that rounding never touches it
CORNER: Final = 1.5  # a margin round a rectangle reaches less than this times as far at a corner
SHARPEST_TURN: Final = -0.35  # cosine of the widest angle that a detour may leave at


@final
@mypyc_attr(acyclic=True)
class Router:
    """The obstacles near one move. `walk` leaves its result in the attributes below.

    Every leg of a route is checked, so a route that is found is legal. The search is
    greedy, so it can miss a way through a maze.
    """

    def __init__(self, table: Table, radius: float) -> None:
        self.table: Final = table
        self.radius = radius
        self.discs: Final = Discs()
        self.ghosts: Discs | None = None  # discs that may be crossed, but not stopped in
        self.walls: list[Shape] = []
        self.rough = NO_PIECES
        self.may_be_dangerous = False
        # These are good until an obstacle is added.
        self.starts: list[Start | None] | None = None  # each in a slot that its place picks
        self.free_x = 0.0  # the last place found free at the start of a walk
        self.free_y = 0.0
        self.free_radius = -FAR
        self.blocker: i64 = 0  # a disc's number, or -1 minus a wall's index
        self.x = 0.0
        self.y = 0.0
        self.cos = 1.0  # the way that a vehicle ends up facing
        self.sin = 0.0
        self.travelled = 0.0
        self.arrived = False
        self.difficult = False
        self.dangerous = False

    def add_disc(self, x: float, y: float, radius: float) -> None:
        self.discs.add(x, y, radius)
        self._forget()

    def add_wall(self, shape: Shape) -> None:
        self.walls.append(shape)
        self._forget()

    def _forget(self) -> None:
        self.free_radius = -FAR
        if self.starts is not None:
            self.starts = None

    def add_ghost(self, x: float, y: float, radius: float) -> None:
        self.ghosts = self.ghosts or Discs()
        self.ghosts.add(x, y, radius)

    def add_terrain(self, x: float, y: float, reach: float) -> None:
        """Take in the terrain within `reach` of a point."""
        self.add_solids(x, y, reach)
        self.rough = self.table.within(self.table.rough_ids, x, y, reach + self.radius)
        if self.table.has_danger:
            self.may_be_dangerous = any(piece.ground.dangerous for piece in self.rough)

    def add_solids(self, x: float, y: float, reach: float) -> None:
        """`add_terrain`, for one that rough ground does not hinder."""
        table = self.table
        distances = table.distances(x, y)
        for id in table.solid_ids:
            if distances[id] > reach + self.radius * CORNER:
                continue
            shape = table.pieces[id].shape
            if shape.is_round:
                self.add_disc(shape.x, shape.y, shape.half_width)
            else:
                self.add_wall(shape)

    def is_free(self, x: float, y: float) -> bool:
        """Whether the base may stand at a point."""
        radius = self.radius
        if self.table.edge_distance(x, y) < radius - TINY:
            return False
        if self.discs.touch(x, y, radius):
            return False
        if self.ghosts is not None and self.ghosts.touch(x, y, radius):
            return False
        for wall in self.walls:
            if wall.contains(x, y, radius - TINY):
                return False
        return True

    def ends_free(self, x: float, y: float) -> bool:
        """`is_free` where a walk from a point has ended. One that starts free stays so."""
        if self.ghosts is None:
            if x == self.free_x and y == self.free_y and self.radius == self.free_radius:
                return True
            if self.is_free(x, y):
                self.free_x, self.free_y, self.free_radius = x, y, self.radius
                return True
        return self.is_free(self.x, self.y)

    def has_room(self, hull: Shape) -> bool:
        """Whether a hull may stand there."""
        if not self.table.holds(hull.x, hull.y, hull.extent_x, hull.extent_y):
            return False
        for wall in self.walls:
            if wall.touches(hull):
                return False
        return not (self.discs.under(hull) or (self.ghosts is not None and self.ghosts.under(hull)))

    def cast(self, x: float, y: float, ux: float, uy: float, limit: float) -> float:
        """How far the base can go in a straight line. It may leave a margin that it starts in."""
        radius = self.radius
        limit, hit = self.discs.cast(x, y, ux, uy, radius, limit, BERTH)
        if hit >= 0:
            self.blocker = hit
        if not self.walls:
            return limit
        index: i64 = 0
        half_x, half_y = ux * limit / 2.0, uy * limit / 2.0
        middle_x, middle_y = x + half_x, y + half_y
        wide, deep = abs(half_x) + CORNER * radius, abs(half_y) + CORNER * radius
        for wall in self.walls:
            beside = abs(wall.x - middle_x) - wall.extent_x - wide
            beyond = abs(wall.y - middle_y) - wall.extent_y - deep
            if max(beside, beyond) <= 0.0 and wall.meets(x, y, ux, uy, limit, radius):
                enter, leave = wall.clip(x, y, ux, uy, radius - TINY)
                if enter < leave and enter < limit and enter + leave > 0.0:
                    limit = max(0.0, enter - BERTH)
                    self.blocker = -1 - index
            index += 1
        return limit

    def start(self, x: float, y: float) -> None:
        self.x = x
        self.y = y
        self.travelled = 0.0
        self.arrived = False
        self.difficult = False
        self.dangerous = False

    def slide(self, x: float, y: float, ux: float, uy: float, limit: float) -> None:
        """Go straight, and stop at the first obstacle or table edge."""
        self.start(x, y)
        room = min(
            _room(x, ux, self.radius, self.table.width - self.radius),
            _room(y, uy, self.radius, self.table.depth - self.radius),
        )
        self._advance(ux, uy, self.cast(x, y, ux, uy, min(limit, room)))
        self.arrived = self.travelled >= limit - TINY

    def leap(self, x: float, y: float, goal_x: float, goal_y: float, limit: float) -> None:
        """Go over everything, and land on the furthest free ground along the line."""
        goal_x, goal_y = self._on_table(goal_x, goal_y)
        whole = length(goal_x - x, goal_y - y)
        ux, uy = heading(goal_x - x, goal_y - y)
        span = min(whole, limit)
        while span > 0.0 and not self.is_free(x + ux * span, y + uy * span):
            span = max(0.0, span - 0.5)
        self.start(x, y)
        self._advance(ux, uy, 0.0)
        self.x = x + ux * span
        self.y = y + uy * span
        self._advance(ux, uy, 0.0)
        self.travelled = span
        self.arrived = span >= whole - TINY

    def walk(self, x: float, y: float, goal_x: float, goal_y: float, limit: float) -> None:
        """Head for a goal for at most `limit` inches, skirting obstacles."""
        self.start(x, y)
        goal_x, goal_y = self._on_table(goal_x, goal_y)
        side = 0.0
        for leg in range(MAX_LEGS):
            dx, dy = goal_x - self.x, goal_y - self.y
            whole = length(dx, dy)
            ux, uy = heading(dx, dy)
            step = max(0.0, min(whole, limit - self.travelled))
            clear = self.cast(self.x, self.y, ux, uy, step)
            if clear >= step:
                self._advance(ux, uy, step)
                self.arrived = step >= whole - TINY
                return
            blocker = self.blocker
            best = FAR
            best_x = best_y = best_span = best_side = 0.0
            if leg < MAX_LEGS - 1 and not self._covers(blocker, goal_x, goal_y):
                start = self._start(limit - self.travelled)
                for turn in range(2):
                    way = 1.0 if turn == 0 else -1.0
                    if side == -way:
                        continue
                    vx, vy, span = self._detour(start, blocker, ux, uy, way)
                    if span <= 0.0:
                        continue
                    rest = length(goal_x - self.x - vx * span, goal_y - self.y - vy * span)
                    if span + rest < best:
                        best = span + rest
                        best_x, best_y, best_span, best_side = vx, vy, span, way
            if best == FAR:
                self._advance(ux, uy, clear)
                return
            side = best_side
            self._advance(best_x, best_y, min(best_span, limit - self.travelled))
            if self.travelled >= limit - TINY:
                return

    def _on_table(self, x: float, y: float) -> tuple[float, float]:
        radius = self.radius
        table = self.table
        return clamp(x, radius, table.width - radius), clamp(y, radius, table.depth - radius)

    def _advance(self, ux: float, uy: float, span: float) -> None:
        for piece in self.rough:
            if self.difficult and not self.may_be_dangerous:
                break  # the rest could add nothing
            if piece.shape.meets(self.x, self.y, ux, uy, span, self.radius - BERTH):
                self.difficult = self.difficult or piece.ground.difficult
                self.dangerous = self.dangerous or piece.ground.dangerous
        self.x += ux * span
        self.y += uy * span
        self.travelled += span

    def _covers(self, blocker: i64, x: float, y: float) -> bool:
        if blocker < 0:
            return self.walls[-1 - blocker].contains(x, y, self.radius - TINY)
        disc_x, disc_y, radius = self.discs.disc(blocker)
        return length(disc_x - x, disc_y - y) < radius + self.radius - TINY

    def _start(self, limit: float) -> Start:
        """Where it stands now."""
        starts = self.starts
        if starts is None:
            starts = self.starts = NO_STARTS.copy()
        x, y, radius = self.x, self.y, self.radius
        slot = i64(x * 61.0 + y * 1009.0) & (START_SLOTS - 1)
        start = starts[slot]
        if start is None or not (
            start.x == x and start.y == y and start.limit == limit and start.radius == radius
        ):
            start = starts[slot] = Start(x, y, radius, limit)
        return start

    def _detour(
        self, start: Start, blocker: i64, ux: float, uy: float, side: float
    ) -> tuple[float, float, float]:
        """A clear leg past one side of an obstacle and of any behind it; length 0 if none."""
        for _swerve in range(MAX_SWERVES):
            swerve = self._swerve(start, blocker, side)
            if swerve.x * ux + swerve.y * uy < SHARPEST_TURN:
                break
            if swerve.outcome == UNTRIED:
                self._try(swerve, min(swerve.span, start.limit))
            if swerve.outcome == CLEAR:
                return swerve.x, swerve.y, swerve.span
            if swerve.outcome != BLOCKED:
                break
            blocker = self.blocker = swerve.next_blocker
        return 0.0, 0.0, 0.0

    def _swerve(self, start: Start, blocker: i64, side: float) -> Swerve:
        known = start.swerve
        while known is not None:
            if known.blocker == blocker and known.side == side:
                return known
            known = known.earlier
        x, y, span = self._tangent(blocker, side)
        swerve = start.swerve = Swerve(blocker, side, x, y, span, start.swerve)
        return swerve

    def _try(self, swerve: Swerve, step: float) -> None:
        end_x, end_y = self.x + swerve.x * step, self.y + swerve.y * step
        if self.table.edge_distance(end_x, end_y) < self.radius:
            swerve.outcome = OFF_TABLE
        elif self.cast(self.x, self.y, swerve.x, swerve.y, step) >= step:
            swerve.outcome = CLEAR
        else:
            swerve.outcome = BLOCKED
            swerve.next_blocker = self.blocker

    def _tangent(self, blocker: i64, side: float) -> tuple[float, float, float]:
        if blocker < 0:
            return self._past_corner(self.walls[-1 - blocker], side)
        x, y, radius = self.discs.disc(blocker)
        dx, dy = x - self.x, y - self.y
        reach = radius + self.radius + BERTH
        apart = max(length(dx, dy), TINY)
        sin = min(1.0, reach / apart)
        cos = math.sqrt(1.0 - sin * sin)
        vx, vy = turned(dx / apart, dy / apart, cos, sin * side)
        return vx, vy, apart * cos + 0.35 * reach

    def _past_corner(self, wall: Shape, side: float) -> tuple[float, float, float]:
        ux, uy = heading(wall.x - self.x, wall.y - self.y)
        widest = -FAR
        best_x = best_y = best_span = 0.0
        for index in range(4):
            x, y = wall.corner(index, self.radius + BERTH)
            span = length(x - self.x, y - self.y)
            if span < BERTH:
                continue
            vx = (x - self.x) / span
            vy = (y - self.y) / span
            swing = math.copysign(1.0 - (ux * vx + uy * vy), (ux * vy - uy * vx) * side)
            if swing > widest:
                widest, best_x, best_y, best_span = swing, vx, vy, span
        return best_x, best_y, best_span


def _room(start: float, speed: float, low: float, high: float) -> float:
    """How far a line runs before one coordinate leaves its bounds."""
    if abs(speed) < TINY:
        return FAR
    return max(0.0, ((high if speed > 0.0 else low) - start) / speed)
