"""The destinations that a move offers: a ring of bearings, and landmarks."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.actions import Move
from wargym.core.decisions import Decision
from wargym.core.declarations import MOVING, Tag
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, FAR, heading, length, turned
from wargym.core.rule import Rule
from wargym.core.terrain import STOREY, Table
from wargym.core.units import Model
from wargym.rules.movement.space import anchor_of, is_perched, nearest_enemy, ranking, steer, survey
from wargym.rules.vehicles.condition import COMBAT_MOVE

ADVANCE: Final = Tag("move.advance", "go straight at the nearest enemy", MOVING)
RETREAT: Final = Tag("move.retreat", "go straight away from the nearest enemy", MOVING)
FLANK: Final = Tag("move.flank", "make a full move at an angle to the enemy", MOVING)
SHORT: Final = Tag("move.short", "make half a move", MOVING)
INTO_COVER: Final = Tag("move.cover", "make for cover", MOVING)
HIDE: Final = Tag("move.hide", "get behind terrain", MOVING)
TO_RANGE: Final = Tag("move.range", "stand at the edge of a gun's range", MOVING)
TO_OBJECTIVE: Final = Tag("move.objective", "make for the objective", MOVING)
CLIMB: Final = Tag("move.climb", "climb a floor", MOVING)
DESCEND: Final = Tag("move.descend", "go down a floor", MOVING)
UPHILL: Final = Tag("move.uphill", "make for the top of a hill", MOVING, added=True)
MOVE_TAGS: Final = (
    ADVANCE, RETREAT, FLANK, SHORT, INTO_COVER, HIDE, TO_RANGE, TO_OBJECTIVE, CLIMB, DESCEND,
    UPHILL,
)  # fmt: skip

LEAST_MOVE: Final = 0.25
LEAST_FOR_HALVES: Final = 3.0
LANDMARKS_OF_A_SORT: Final = 2
STRAIGHT: Final = 0.924  # the cosine of half the angle between two bearings of the ring
FREE_MOVE: Final = "move to"


@final
@mypyc_attr(acyclic=True)
class MoveMenu:
    """Adds moves to a decision. Only the anchor's route is checked: the rest follow later."""

    def __init__(
        self, game: Game, rule: Rule, decision: Decision, move: Move, z: float = 0.0
    ) -> None:
        anchor = anchor_of(move.unit)
        self.aim: tuple[float, float] | None = game.aim
        self.rule = rule
        self.decision = decision
        self.move = move
        self.anchor = anchor
        self.z = z
        self.formations: i64 = 2 if len(move.unit.models) > 1 else 1
        self.router = survey(game, move, anchor.x, anchor.y, move.distance, z)

    def add(self, tag: Tag, x: float, y: float, limit: float = FAR) -> bool:
        """Offer a move towards a point, unless it is blocked from the start."""
        router = self.router
        anchor = self.anchor
        limit = min(limit, self.move.distance)
        if not steer(router, self.move, anchor, x, y, self.z, limit):
            return False
        if router.travelled < LEAST_MOVE and self.z == anchor.z:
            return False
        for formation in range(self.formations):
            option = self.decision.add(self.rule, tag).at(router.x, router.y, self.z)
            option.aim_x = x
            option.aim_y = y
            option.reach = limit
            option.rough = router.difficult or router.dangerous
            option.spread = formation == 1
            if tag is FLANK and router.travelled < 0.9 * limit:
                option.text = "go at an angle to the enemy, as far as there is room"
            elif tag is SHORT and router.travelled < 0.4 * self.move.distance:
                option.text = "make a short move"
        return True

    def add_aim(self, tag: Tag, text: str = "") -> None:
        """Offer a move to the point that a person has picked, if there is one."""
        aim = self.aim
        if aim is not None:
            first = len(self.decision.options)
            self.add(tag, aim[0], aim[1])
            for option in self.decision.options[first:]:
                option.text = text or tag.text

    def add_free_move(self, ux: float, uy: float, span: float) -> None:
        """`add_aim`, under the tag of the nearest move of a ring."""
        aim = self.aim
        if aim is not None:
            self.add_aim(ring_tag(self.anchor, aim[0], aim[1], ux, uy, span), FREE_MOVE)

    def add_ring(self, ux: float, uy: float, span: float, is_full: bool) -> None:
        """Eight bearings, the first along (ux, uy)."""
        anchor = self.anchor
        limit = FAR if anchor.hull is None else span  # no detour takes a vehicle up a speed
        for point in range(8):
            cos, sin = COMPASS_8[point]
            vx, vy = turned(ux, uy, cos, sin)
            tag = SHORT
            if is_full:
                tag = ADVANCE if point == 0 else RETREAT if point == 4 else FLANK
            self.add(tag, anchor.x + vx * span, anchor.y + vy * span, limit)


def ring_tag(model: Model, x: float, y: float, ux: float, uy: float, span: float) -> Tag:
    """The tag of the ring's move that is most like one to a point, so that a veto covers both."""
    distance = length(x - model.x, y - model.y)
    if span >= LEAST_FOR_HALVES and distance <= 0.75 * span:
        return SHORT
    ahead = (x - model.x) * ux + (y - model.y) * uy
    if abs(ahead) < STRAIGHT * distance:
        return FLANK
    return ADVANCE if ahead > 0.0 else RETREAT


def offer_moves(game: Game, rule: Rule, decision: Decision, move: Move) -> None:
    """Offer all the usual destinations. `follow_option` carries out the one that is picked."""
    if not may_go_anywhere(game, move):
        return
    menu = MoveMenu(game, rule, decision, move)
    anchor = menu.anchor
    ux, uy = add_tactical_moves(game, menu)
    goal = game.rules.scenario.objective(game, move.unit)
    if goal is not None:
        x, y = (goal.x, goal.y) if goal.is_round else goal.rim(anchor.x, anchor.y, 0.0)
        menu.add(TO_OBJECTIVE, x, y)
        if anchor.hull is not None and move.distance > COMBAT_MOVE:
            menu.add(TO_OBJECTIVE, x, y, COMBAT_MOVE)
    _add_floors(game, menu, ux, uy)


def may_go_anywhere(game: Game, move: Move) -> bool:
    return move.distance >= LEAST_MOVE and not is_perched(game, move.unit)


def add_tactical_moves(game: Game, menu: MoveMenu) -> tuple[float, float]:
    """The moves on the ground that depend on where the enemy is. Returns the way to that."""
    unit, span, anchor = menu.move.unit, menu.move.distance, menu.anchor
    enemy = nearest_enemy(game, unit).nearest_to(anchor.x, anchor.y)
    from_x, from_y = (enemy.x, enemy.y) if enemy.id >= 0 else _far_side(game.table, anchor)
    ux, uy = heading(from_x - anchor.x, from_y - anchor.y)
    menu.add_ring(ux, uy, span, True)
    if span >= LEAST_FOR_HALVES:
        menu.add_ring(ux, uy, span / 2.0, False)
    if enemy.id >= 0:
        _add_range(menu, enemy, ux, uy)
    _add_shelter(game.table, menu, from_x, from_y)
    menu.add_free_move(ux, uy, span)
    return ux, uy


def _far_side(table: Table, model: Model) -> tuple[float, float]:
    """With no enemy in play, bearings are taken across the table."""
    return table.width - model.x, table.depth - model.y


def _add_range(menu: MoveMenu, enemy: Model, ux: float, uy: float) -> None:
    anchor = menu.anchor
    guns = anchor.profile.guns
    if not guns or guns[0].is_template:
        return
    reach = min(guns[0].range, 12.0) if guns[0].kind == "rapid-fire" else guns[0].range
    if guns[0].blast_radius > 0.0:
        reach -= enemy.radius  # the marker's centre must be in range
    step = anchor.gap(enemy) - reach + 0.1
    if abs(step) < menu.move.distance:
        menu.add(TO_RANGE, anchor.x + ux * step, anchor.y + uy * step)


def _add_shelter(table: Table, menu: MoveMenu, from_x: float, from_y: float) -> None:
    anchor = menu.anchor
    reach = menu.move.distance
    near = table.shelters_within(anchor.x, anchor.y, reach)
    if len(near) > LANDMARKS_OF_A_SORT:
        distances = table.distances(anchor.x, anchor.y)
        gaps = vec[float]([distances[piece.id] for piece in near])
        near = [near[index] for index in ranking(gaps)]
    covers = hides = 0
    for piece in near:
        shape = piece.shape
        if piece.ground.hill and not shape.contains(anchor.x, anchor.y):
            menu.add(UPHILL, shape.x, shape.y)
        if piece.ground.area:
            if covers < LANDMARKS_OF_A_SORT and menu.add(INTO_COVER, shape.x, shape.y):
                covers += 1
            continue
        ux, uy = heading(shape.x - from_x, shape.y - from_y)
        behind = shape.clip(shape.x, shape.y, ux, uy, anchor.radius + 0.1)[1]
        x = shape.x + ux * behind
        y = shape.y + uy * behind
        if piece.ground.opaque and piece.ground.height >= anchor.profile.height:
            if hides < LANDMARKS_OF_A_SORT and menu.add(HIDE, x, y):
                hides += 1
        elif covers < LANDMARKS_OF_A_SORT and menu.add(INTO_COVER, x, y):
            covers += 1


def _add_floors(game: Game, ground: MoveMenu, ux: float, uy: float) -> None:
    anchor = ground.anchor
    piece = game.table.storeyed_at(anchor.x, anchor.y)
    if piece.id < 0 or anchor.hull is not None:
        return
    rule, decision, move = ground.rule, ground.decision, ground.move
    shape = piece.shape
    if anchor.z + STOREY <= piece.ground.floors * STOREY:
        above = MoveMenu(game, rule, decision, move, anchor.z + STOREY)
        above.add(CLIMB, shape.x, shape.y)
        above.add_aim(CLIMB)
    if anchor.z >= STOREY:
        below = MoveMenu(game, rule, decision, move, anchor.z - STOREY)
        below.add(DESCEND, anchor.x, anchor.y)
        if below.z > 0.0:  # a move to the ground is among the usual ones
            below.add_aim(DESCEND)
        level = MoveMenu(game, rule, decision, move, anchor.z)
        level.add_ring(ux, uy, move.distance / 2.0, False)
        level.add_aim(SHORT, "move along this floor to")
