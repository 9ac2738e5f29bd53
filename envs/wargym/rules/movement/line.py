"""Stringing a squad out."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision, Option
from wargym.core.declarations import MOVING, Tag
from wargym.core.game import Game
from wargym.core.geometry import heading, length
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, Switch
from wargym.core.units import Unit
from wargym.rules.movement.formation import LINE_GAP, arrange_line
from wargym.rules.movement.phase import MOVE, BasicMove, allowance
from wargym.rules.movement.space import anchor_of, nearest_enemy
from wargym.rules.movement.travel import (
    is_cut_short,
    log_position,
    plan_move,
    put_down,
    start_move,
)

LINES: Final = Switch("lines", True, "Whether a squad may string out into a line.", HOUSE)
SCREEN: Final = Tag("move.screen", "form a line across the enemy's way", MOVING, added=True)
STRETCH: Final = Tag("move.stretch", "string out towards the objective", MOVING, added=True)
LEAST_MODELS: Final = 4
SCREEN_WITHIN: Final = 18.0  # further off, no enemy can charge before the squad moves again
SCREEN_AHEAD: Final = 1.0
NEAR_GOAL: Final = 3.0


@mypyc_attr(allow_interpreted_subclasses=True)
class Line(Rule):
    id = "core.move.line"
    origin = HOUSE
    after = (BasicMove,)
    text = (
        "Besides tight and spread, a squad may string out in a line, just under 2 apart: across "
        "the nearest enemy's way, or from its rearmost model towards its objective."
    )
    simplified = (
        "It is offered to four or more models on the ground, with an enemy within 18 or the "
        "objective within the line's reach. Each model goes as far along it as its move allows."
    )
    settings = (LINES,)
    kinds = (MOVE,)
    tags = (SCREEN, STRETCH)

    def applies(self, settings: dict[str, Any]) -> bool:
        return bool(settings[LINES.name])

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if len(unit.models) < LEAST_MODELS or unit.seat < 0 or not decision.options:
            return
        anchor = anchor_of(unit)
        # Only a unit that has just been offered the usual moves is free to make this one.
        usual = game.rule(BasicMove).slot
        if anchor.z > 0.0 or not any(option.slot == usual for option in decision.options):
            return
        enemy = nearest_enemy(game, unit, SCREEN_WITHIN + 1.0).nearest_to(anchor.x, anchor.y)
        if enemy.id >= 0 and anchor.gap(enemy) <= SCREEN_WITHIN:
            ux, uy = heading(enemy.x - anchor.x, enemy.y - anchor.y)
            x, y = anchor.x + ux * SCREEN_AHEAD, anchor.y + uy * SCREEN_AHEAD
            self._add(game, decision, SCREEN, x, y, -uy, ux)
        goal = game.rules.scenario.objective(game, unit)
        if goal is not None:
            pitch = 2.0 * anchor.radius + LINE_GAP
            distance = goal.distance(anchor.x, anchor.y)
            if NEAR_GOAL < distance <= pitch * float(len(unit.models)):
                ux, uy = heading(goal.x - anchor.x, goal.y - anchor.y)
                step = plan_move(game, unit, "move", allowance(decision)).distance / 2.0
                step = min(step, length(goal.x - anchor.x, goal.y - anchor.y) / 2.0)
                self._add(
                    game, decision, STRETCH, anchor.x + ux * step, anchor.y + uy * step, ux, uy
                )

    def _add(
        self, game: Game, decision: Decision, tag: Tag, x: float, y: float, ux: float, uy: float
    ) -> None:
        """The option's place is about where the squad's middle will be."""
        if game.table.edge_distance(x, y) > 0.0:
            option = decision.add(self, tag).at(x, y)
            option.aim_x, option.aim_y = x + ux, y + uy
            option.rough = any(piece.shape.contains(x, y) for piece in game.table.rough)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        move = start_move(game, unit, "move", allowance(decision))
        ux, uy = heading(option.aim_x - option.x, option.aim_y - option.y)
        is_centred = option.sort.serial == SCREEN.serial
        spots = arrange_line(game, move, option.x, option.y, ux, uy, is_centred)
        if spots and is_cut_short(game, move, spots):
            spots = arrange_line(game, move, option.x, option.y, ux, uy, is_centred)
        if not spots:
            game.log(self, unit, "finds no room for a line")
            return
        put_down(game, move, spots)
        game.note(self)
        log_position(game, self, unit, "strings out at")
