"""Hit and Run."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move
from wargym.core.decisions import Decision, Option
from wargym.core.declarations import MOVING, Kind, Tag
from wargym.core.game import Game
from wargym.core.geometry import heading
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.units import Unit
from wargym.rules.assault.contact import foes_of
from wargym.rules.assault.results import consolidate, initiative_of
from wargym.rules.morale.leadership import HeavyCasualties
from wargym.rules.movement.destinations import MOVE_TAGS, MoveMenu
from wargym.rules.movement.travel import log_position, plan_move, travel
from wargym.rules.turns import characteristic_test

BREAK_OFF: Final = Kind("hit-and-run", "able to Hit and Run", "stay and fight")
ESCAPE: Final = Kind("escape", "leaving a combat")
TRY_TO_LEAVE: Final = Tag("hit-and-run", "break off with Hit and Run", MOVING)


def _escape_move(game: Game, unit: Unit, distance: float) -> Move:
    move = plan_move(game, unit, "escape", distance)
    move.straight = True
    move.through = unit.foes
    return move


@mypyc_attr(allow_interpreted_subclasses=True)
class HitAndRun(Rule):
    id = "core.usr.hit-and-run"
    origin = BASE
    needs = ("hit-and-run",)
    after = (HeavyCasualties,)
    text = (
        "As the Assault phase ends, a locked unit may test Initiative to move up to 3D6 in a "
        "straight line, through its foes. Enemies left free consolidate. If both sides can, "
        "they roll off and take turns."
    )
    kinds = (BREAK_OFF, ESCAPE)
    tags = (TRY_TO_LEAVE, *MOVE_TAGS)

    def phase_ended(self, game: Game) -> None:
        if game.phase != "assault":
            return
        able = [
            [u for u in game.force(team) if u.locked and u.has("hit-and-run")] for team in range(2)
        ]
        first = 0
        if able[0] and able[1]:
            first = game.dice.roll_off()
            game.log(self, able[first][0], "wins the roll-off to break off first")
        for index in range(max(len(able[0]), len(able[1]))):
            for team in [first, 1 - first]:
                if index < len(able[team]):
                    game.ask(BREAK_OFF, able[team][index])

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if not unit.locked:
            return
        if decision.kind == BREAK_OFF.name:
            decision.add(self, TRY_TO_LEAVE)
            return
        menu = MoveMenu(game, self, decision, _escape_move(game, unit, decision.value))
        anchor = menu.anchor
        foe = game.units[unit.foes[0]].nearest_to(anchor.x, anchor.y)
        ux, uy = heading(foe.x - anchor.x, foe.y - anchor.y)
        menu.add_ring(ux, uy, decision.value, True)
        menu.add_ring(ux, uy, decision.value / 2.0, False)
        menu.add_free_move(ux, uy, decision.value)
        if not decision.options:
            game.log(self, unit, "has no way out, and stays")

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        if decision.kind == BREAK_OFF.name:
            if characteristic_test(game, unit, initiative_of(unit)):
                distance = game.dice.total(unit.team, 3)
                game.note(self, unit, 'passes its Initiative test, and may move {a}"', distance)
                game.ask(ESCAPE, unit, distance)
            else:
                game.log(self, unit, "fails its Initiative test")
            return
        foes = foes_of(game, unit)
        move = _escape_move(game, unit, decision.value)
        if travel(game, move, option.aim_x, option.aim_y, 0.0, option.reach, option.spread):
            if not unit.gone:
                game.unlock(unit)
            log_position(game, self, unit, "breaks off to")
            for foe in foes:
                consolidate(game, foe)
