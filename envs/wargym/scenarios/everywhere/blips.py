"""How blips move."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision, Option
from wargym.core.declarations import MOVING, Tag
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, clamp, heading, length, turned
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Number, Switch
from wargym.core.terrain import Piece, Table
from wargym.core.units import ON_TABLE, Model, Unit
from wargym.rules.movement.destinations import (
    ADVANCE,
    FLANK,
    FREE_MOVE,
    HIDE,
    LEAST_MOVE,
    RETREAT,
    SHORT,
    TO_OBJECTIVE,
    ring_tag,
)
from wargym.rules.movement.phase import MOVE
from wargym.rules.movement.space import in_order, nearest_enemy
from wargym.rules.movement.travel import log_position
from wargym.scenarios.everywhere.armies import BLIPS_CONTEST
from wargym.scenarios.everywhere.outpost import MARKER, THE_WALLS
from wargym.scenarios.everywhere.revealing import REVEAL, count_blips, scan

BLIP_MOVE: Final = Number("blip_move", 6, 0, 72, "How far a blip moves.")
LEGAL_GROUND: Final = Switch(
    "blips_end_on_legal_ground", False, "No blip may end inside impassable terrain.", HOUSE, True
)
AMBUSH: Final = Tag("move.ambush", "lurk inside impassable terrain at", MOVING)
HIDING_PLACES: Final = 4


def screens_near(
    table: Table, x: float, y: float, reach: float, from_x: float, from_y: float
) -> list[Piece]:
    """A few pieces in reach that block sight, those nearest the enemy first."""
    near = [p for p in table.shelters_within(x, y, reach) if p.ground.opaque]
    order = in_order([piece.shape.distance(from_x, from_y) for piece in near])
    return [near[index] for index in order[:HIDING_PLACES]]


def hiding_place(piece: Piece, radius: float, from_x: float, from_y: float) -> tuple[float, float]:
    """Just inside a piece that is impassable, and else just behind it."""
    shape = piece.shape
    if piece.ground.impassable:
        return shape.rim(from_x, from_y, -radius)
    ux, uy = heading(shape.x - from_x, shape.y - from_y)
    behind = shape.clip(shape.x, shape.y, ux, uy, radius + 0.1)[1]
    return shape.x + ux * behind, shape.y + uy * behind


def may_stop_at(game: Game, x: float, y: float) -> bool:
    return not (LEGAL_GROUND.of(game) and game.table.is_solid_at(x, y))


def put_blip(game: Game, rule: Rule, blip: Unit, x: float, y: float, travelled: float) -> None:
    """End a blip's move or arrival: it may be detected, and else its owner may reveal it."""
    blip.lead.put(x, y)
    blip.inside = THE_WALLS
    blip.moved = blip.done = True
    blip.travelled = travelled
    if not blip.on_table:
        game.set_status(blip, ON_TABLE)
        count_blips(game)
    game.note(rule)
    log_position(game, rule, blip, "is now at")
    scan(game)
    game.ask(REVEAL, blip)


@mypyc_attr(allow_interpreted_subclasses=True)
class BlipMove(Rule):
    id = "ev.blip.move"
    origin = WRITTEN
    text = "A blip moves 6 in any direction, through any terrain, even the impassable."
    ruling = (
        "It cannot run, be attacked, stand in a model's way, or hold or contest the bunker. The "
        "squad behind it has no effect on the game, but any blip keeps the enemy from regrouping."
    )
    simplified = (
        "It picks from a ring of bearings, the bunker, and places to hide. Blips may overlap."
    )
    settings = (BLIP_MOVE, BLIPS_CONTEST)
    kinds = (MOVE,)
    tags = (ADVANCE, RETREAT, FLANK, SHORT, TO_OBJECTIVE, HIDE, AMBUSH)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.inside < 0:
            return
        blip = unit.lead
        decision.options[0].at(blip.x, blip.y)  # or its features would call it sheltered
        span = BLIP_MOVE.of(game)
        marker = game.table.zones[MARKER].shape
        enemy = nearest_enemy(game, unit).nearest_to(blip.x, blip.y)
        from_x, from_y = (enemy.x, enemy.y) if enemy.id >= 0 else (marker.x, marker.y)
        ux, uy = heading(from_x - blip.x, from_y - blip.y)
        for point, (cos, sin) in enumerate(COMPASS_8):
            vx, vy = turned(ux * span, uy * span, cos, sin)
            tag = ADVANCE if point == 0 else RETREAT if point == 4 else FLANK
            self._add(game, blip, decision, tag, blip.x + vx, blip.y + vy)
            self._add(game, blip, decision, SHORT, blip.x + vx / 2.0, blip.y + vy / 2.0)
        self._add(game, blip, decision, TO_OBJECTIVE, marker.x, marker.y)
        for piece in screens_near(game.table, blip.x, blip.y, span, from_x, from_y):
            x, y = hiding_place(piece, blip.radius, from_x, from_y)
            self._add(game, blip, decision, AMBUSH if piece.ground.impassable else HIDE, x, y)
        aim = game.aim
        if aim is not None:
            first = len(decision.options)
            tag = ring_tag(blip, aim[0], aim[1], ux, uy, span)
            self._add(game, blip, decision, tag, aim[0], aim[1])
            for option in decision.options[first:]:
                option.text = FREE_MOVE

    def _add(
        self, game: Game, blip: Model, decision: Decision, tag: Tag, x: float, y: float
    ) -> None:
        table = game.table
        x = clamp(x, blip.radius, table.width - blip.radius)
        y = clamp(y, blip.radius, table.depth - blip.radius)
        ux, uy = heading(x - blip.x, y - blip.y)
        step = min(BLIP_MOVE.of(game), length(x - blip.x, y - blip.y))
        x, y = blip.x + ux * step, blip.y + uy * step
        if step >= LEAST_MOVE and may_stop_at(game, x, y):
            decision.add(self, tag).at(x, y).shelters = table.is_solid_at(x, y)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        travelled = length(option.x - unit.lead.x, option.y - unit.lead.y)
        put_blip(game, self, unit, option.x, option.y, travelled)


@mypyc_attr(allow_interpreted_subclasses=True)
class LegalGround(Rule):
    id = "ev.lever.legal-ground"
    origin = HOUSE
    standing = True
    text = "With blips_end_on_legal_ground, no blip may stop inside impassable terrain."
    settings = (LEGAL_GROUND,)

    def applies(self, settings: dict[str, Any]) -> bool:
        return bool(settings[LEGAL_GROUND.name])
