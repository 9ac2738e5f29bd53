"""Moving a mob: each zombie's quarry, its way there, and room to stand."""

from __future__ import annotations

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.declarations import PHASE, Mark
from wargym.core.game import Game
from wargym.core.geometry import CONTACT, FAR, TINY, Shape, heading, length, turned
from wargym.core.profiles import Profile
from wargym.core.settings import Number
from wargym.core.spatial.routing import BERTH, Router
from wargym.core.terrain import NO_PIECE, STOREY
from wargym.core.units import Model, Unit
from wargym.rules.movement.space import ranking
from wargym.scenarios.zombies.battlefield import ladder_of
from wargym.scenarios.zombies.horde.climbing import (
    AT_LADDER,
    NEAR_LADDER,
    ZOMBIES_CLIMB,
    ZombiesClimb,
    add_high_walls,
    meets_wall,
)
from wargym.scenarios.zombies.horde.neighbours import Occupancy
from wargym.scenarios.zombies.sides import SURVIVORS, zombies_on

FAST_MOVE: Final = Number("fast_move", 10, 0, 120, "A target that moves further is fast.")

FRESH: Final = Mark("fresh")  # the same number on zombies that were revealed together
FRENZIED: Final = Mark("frenzied", PHASE)  # inches added on the way to a player model
FAST: Final = Mark("fast")
PACE: Final = Mark("pace", PHASE)  # tenths of an inch moved before a separate charge

TIE: Final = 0.1  # quarries this near to equal are equally near
CHARGERS_TRIED: Final = 6
ROUTES_TRIED: Final = 4
NEAR_REACH: Final = 3.0  # the far side of a quarry's base is about so much further than a move
BACK_OFF: Final = 0.5
SIDESTEPS: Final = [[0.0, 1.0, -1.0], [0.5, -0.5, 1.8, -1.8]]
_PLACES: Final[dict[float, int]] = {}  # in a ring, for each pair of sizes met


def zombie_router(
    game: Game, zombie: Profile, x: float, y: float, z: float, reach: float, clearance: float
) -> Router:
    """What bars a zombie's way on one level, within `reach` of a point. Other zombies do not."""
    router = Router(game.table, zombie.radius)
    if z == 0.0:
        router.add_solids(x, y, reach)
        add_high_walls(game, router, zombie, x, y, reach)
    for unit in game.force(SURVIVORS):
        model = unit.lead
        if model.z == z and model.gap_to(x, y) <= reach + clearance + zombie.radius:
            router.add_disc(model.x, model.y, model.radius + clearance)
    return router


def is_fighting(game: Game, mob: Unit, zombie: Model) -> bool:
    for id in mob.foes:
        if zombie.gap(game.units[id].lead) <= CONTACT:
            return True
    return False


@final
@mypyc_attr(acyclic=True)
class Ring:
    """As many places round a base as fit, the first of them towards a zombie."""

    def __init__(self, model: Model, first: Model, radius: float) -> None:
        ux, uy = heading(first.x - model.x, first.y - model.y)
        apart = model.radius + radius + BERTH
        half = (radius + BERTH / 4.0) / apart  # the sine of half the angle between two
        cos, sin = 1.0 - 2.0 * half * half, 2.0 * half * math.sqrt(1.0 - half * half)
        count = _PLACES.get(half) or _PLACES.setdefault(half, int(math.pi / math.asin(half)))
        self.model = model
        self.xs = vec[float]([0.0] * count)
        self.ys = vec[float]([0.0] * count)
        for at in range(i64(count)):
            self.xs[at] = model.x + ux * apart
            self.ys[at] = model.y + uy * apart
            ux, uy = turned(ux, uy, cos, sin)


@final
@mypyc_attr(acyclic=True)
class MobMove:
    """One mob's move. `zombies` are those free to go, and `quarries` whom each is after."""

    def __init__(self, game: Game, mob: Unit, reach: float) -> None:
        self.game = game
        self.mob = mob
        self.zombies = [zombie for zombie in mob.models if not is_fighting(game, mob, zombie)]
        self.quarries: list[Unit] = []
        self.x, self.y = mob.centre()
        extent = 0.0
        for zombie in self.zombies:
            extent = max(extent, zombie.gap_to(self.x, self.y))
        self.reach = reach + extent + 2.0 * mob.lead.radius + frenzy_of(mob)
        self.occupancy = Occupancy(game, self.x, self.y, self.reach + NEAR_REACH)
        self.routers: list[Router] = []
        self.router_keys = vec[float](capacity=2)
        self.rings: list[Ring] = []
        self.furthest = 0.0
        self.frenzied = False
        self.blocked = False  # a zombie was kept from its quarry by a ladder or a high wall
        self.keeps_pace = False  # a separate charge may follow

    def router(self, z: float, charging: bool) -> Router:
        key = 2.0 * z + float(charging)
        for at in range(i64(len(self.router_keys))):
            if self.router_keys[at] == key:
                return self.routers[at]
        profile, clearance = self.mob.lead.profile, 0.0 if charging else 1.0
        router = zombie_router(self.game, profile, self.x, self.y, z, self.reach, clearance)
        self.routers.append(router)
        self.router_keys = append(self.router_keys, key)
        return router

    # Who goes where.

    def hunt(self, quarry: Unit) -> None:
        """Give every zombie its quarry: this one, or with NOBODY the one that the rules pick."""
        if quarry.id >= 0:
            self.quarries = [quarry for _ in self.zombies]
        else:
            self.quarries = _quarries_of(self.game.force(SURVIVORS), self.zombies)
        if len(self.zombies) > 1:
            quarries = self.quarries
            self._sort(vec[float]([z.gap(quarries[at].lead) for at, z in enumerate(self.zombies)]))

    def _sort(self, keys: vec[float]) -> None:
        order = ranking(keys)
        self.zombies = [self.zombies[at] for at in order]
        if self.quarries:
            self.quarries = [self.quarries[at] for at in order]

    def reachable(self, distance: float) -> list[Unit]:
        """The quarries that some zombie could touch with a charge of this length."""
        found: list[Unit] = []
        tried: list[Unit] = []
        for at, zombie in enumerate(self.zombies):
            quarry = self.quarries[at]
            limit = distance + _frenzy(zombie)
            if zombie.gap(quarry.lead) > limit or quarry in found:
                continue
            if tried.count(quarry) < CHARGERS_TRIED:
                tried.append(quarry)
                if self._route_to_contact(zombie, quarry, limit):
                    found.append(quarry)
        return found

    # Moving.

    def pursue(self, distance: float, charging: bool) -> list[Model]:
        """Send each zombie after its quarry. Returns those that a charge brings into contact."""
        arrived: list[Model] = []
        for at, zombie in enumerate(self.zombies):
            quarry = self.quarries[at]
            bonus = _frenzy(zombie)
            self.frenzied = self.frenzied or bonus > 0
            if charging and self.close_with(zombie, quarry, distance + bonus):
                arrived.append(zombie)
            else:
                self.go_after(zombie, quarry.lead, distance + bonus)
        return arrived

    def head_for(self, x: float, y: float, distance: float) -> None:
        if len(self.zombies) > 1:
            self._sort(vec[float]([zombie.gap_to(x, y) for zombie in self.zombies]))
        for zombie in self.zombies:
            self.go_to(zombie, x, y, 0.0, distance)

    def close_with(self, zombie: Model, quarry: Unit, limit: float) -> bool:
        if not self._route_to_contact(zombie, quarry, limit):
            return False
        router = self.router(zombie.z, True)
        self._put(zombie, router.x, router.y, zombie.z, router.travelled)
        return True

    def go_after(self, zombie: Model, quarry: Model, limit: float) -> None:
        self.go_to(zombie, quarry.x, quarry.y, quarry.z, limit)

    def go_to(self, zombie: Model, x: float, y: float, z: float, limit: float) -> None:
        if z != zombie.z:
            table = self.game.table
            over_x, over_y = (zombie.x, zombie.y) if zombie.z > 0.0 else (x, y)
            ruins = table.storeyed_at(over_x, over_y)
            ladder = ladder_of(table, ruins) if ruins.id >= 0 else NO_PIECE
            if ZOMBIES_CLIMB.of(self.game) and ladder.id >= 0:
                up = z > zombie.z and ruins.shape.contains(x, y)
                self._use_ladder(zombie, ladder.shape, STOREY if up else -STOREY, limit)
                return
            self.blocked = True
        self._advance(zombie, x, y, limit)

    def _use_ladder(self, zombie: Model, ladder: Shape, rise: float, limit: float) -> None:
        router = self.router(zombie.z, True)  # or one model at the ladder would hold it for ever
        router.walk(zombie.x, zombie.y, ladder.x, ladder.y, limit - STOREY)
        spent = router.travelled + STOREY
        if spent <= limit + TINY and ladder.distance(router.x, router.y) <= AT_LADDER:
            z = zombie.z + rise
            for dx, dy in NEAR_LADDER:
                if self._fits(zombie, self.router(z, True), ladder.x + dx, ladder.y + dy, z):
                    self._put(zombie, ladder.x + dx, ladder.y + dy, z, spent)
                    self.game.note_rule(ZombiesClimb)
                    return
        self._advance(zombie, ladder.x, ladder.y, limit)

    def _advance(self, zombie: Model, goal_x: float, goal_y: float, limit: float) -> None:
        """Go as far as there is room: at the end of the route, or beside or short of it."""
        z = zombie.z
        router = self.router(z, False)
        router.walk(zombie.x, zombie.y, goal_x, goal_y, limit)
        end_x, end_y = router.x, router.y
        if router.blocker < 0 and not self.blocked:
            self.blocked = meets_wall(router, zombie, end_x, end_y, goal_x, goal_y)
        if self._fits(zombie, router, end_x, end_y, z):
            self._put(zombie, end_x, end_y, z, router.travelled)
            return
        span = length(end_x - zombie.x, end_y - zombie.y)
        ux, uy = heading(end_x - zombie.x, end_y - zombie.y)
        before = zombie.gap_to(goal_x, goal_y) + zombie.radius
        routes = 0
        for step in range(int(span / BACK_OFF) + 1):
            along = span - step * BACK_OFF
            for side in SIDESTEPS[step & 1]:
                x = zombie.x + ux * along - uy * side
                y = zombie.y + uy * along + ux * side
                if length(along, side) > limit or length(goal_x - x, goal_y - y) >= before:
                    continue
                if self._fits(zombie, router, x, y, z):
                    router.walk(zombie.x, zombie.y, x, y, limit)
                    if router.arrived:
                        self._put(zombie, x, y, z, router.travelled)
                        return
                    routes += 1
                    if routes == ROUTES_TRIED:
                        return

    def _fits(self, zombie: Model, router: Router, x: float, y: float, z: float) -> bool:
        if not (self.occupancy.has_room(zombie, x, y, z) and router.is_free(x, y)):
            return False
        return z == 0.0 or self.game.table.storeyed_at(x, y).ground.floors * STOREY >= z

    def _put(self, zombie: Model, x: float, y: float, z: float, travelled: float) -> None:
        game = self.game
        zombie.put(x, y, z)
        self.occupancy.moved(zombie)
        self.furthest = max(self.furthest, travelled)
        if self.keeps_pace:
            game.mark_model(zombie, PACE, int(travelled * 10.0))
        elif len(zombie.marks) > 0:
            travelled += zombie.marks.get(PACE.name, 0) / 10.0
        if game.phase == "movement" and travelled > FAST_MOVE.of(game) + TINY:
            game.mark_model(zombie, FAST)

    def _route_to_contact(self, zombie: Model, quarry: Unit, limit: float) -> bool:
        """Leave the charging router at the nearest free place on a quarry's base, if any."""
        model = quarry.lead
        if model.z != zombie.z or zombie.gap(model) > limit:
            return False
        router = self.router(zombie.z, True)
        ring = self._ring(zombie, quarry)
        gaps = vec[float]([zombie.gap_to(ring.xs[at], ring.ys[at]) for at in range(len(ring.xs))])
        for at in ranking(gaps):
            x, y = ring.xs[at], ring.ys[at]
            if self._fits(zombie, router, x, y, model.z):
                router.walk(zombie.x, zombie.y, x, y, limit)
                if router.arrived:
                    return True
        return False

    def _ring(self, zombie: Model, quarry: Unit) -> Ring:
        for ring in self.rings:
            if ring.model is quarry.lead:
                return ring
        there = zombies_on(self.game, quarry) if quarry.locked else None
        self.rings.append(Ring(quarry.lead, there[0][1] if there else zombie, zombie.radius))
        return self.rings[-1]


def _frenzy(zombie: Model) -> int:
    return zombie.marks.get(FRENZIED.name, 0) if len(zombie.marks) > 0 else 0


def frenzy_of(mob: Unit) -> int:
    most = 0
    for zombie in mob.models:
        most = max(most, _frenzy(zombie))
    return most


def _quarries_of(survivors: list[Unit], zombies: list[Model]) -> list[Unit]:
    """The nearest player model for each, but for ties and for zombies revealed together."""
    count = len(survivors)
    picks: list[int] = []
    gaps: list[float] = []
    followers = vec[i64]([0] * count)
    torn: list[int] = []
    leaders: dict[int, int] = {}
    for at, zombie in enumerate(zombies):
        least = second = FAR
        pick = 0
        for index in range(count):
            gap = zombie.gap(survivors[index].lead)
            if gap < least:
                pick, second, least = index, least, gap
            elif gap < second:
                second = gap
        picks.append(pick)
        gaps.append(least)
        if second - least <= TIE:
            torn.append(at)
        else:
            followers[pick] += 1
        batch = zombie.marks.get(FRESH.name, 0) if len(zombie.marks) > 0 else 0
        if batch > 0 and (batch not in leaders or least < gaps[leaders[batch]]):
            leaders[batch] = at
    for at in torn:
        for index in range(count):
            tied = zombies[at].gap(survivors[index].lead) - gaps[at] <= TIE
            if tied and followers[index] > followers[picks[at]]:
                picks[at] = index
    if leaders:
        for at, zombie in enumerate(zombies):
            picks[at] = picks[leaders.get(zombie.marks.get(FRESH.name, 0), at)]
    return [survivors[pick] for pick in picks]
