"""What a person may do beyond a decision's options: pick the next unit, and pick any point."""

import math
from typing import Final

from wargym.core.decisions import Decision, Option
from wargym.core.declarations import ATTACKING
from wargym.core.errors import UserError
from wargym.core.events import Choice
from wargym.core.game import Game
from wargym.core.geometry import length
from wargym.core.units import Unit
from wargym.rules.aiming import OPEN_GROUND
from wargym.rules.placing import Region
from wargym.rules.turns import UnitOrder

ARRIVED: Final = 0.005


def _ask_again(game: Game, decision: Decision, x: float, y: float) -> tuple[Game, list[Option]]:
    """A copy of the game, and the options that the rules offer in it with a point in mind."""
    twin = game.clone()
    twin.aim = (x, y)
    again = decision.with_options([])
    twin.fill(again, twin.unit(decision.unit_id))
    return twin, again.options


def moves_to(game: Game, x: float, y: float) -> list[Option]:
    """The legal ways to end a move at a point, or to put there whatever is being placed.

    The question is put again, in a copy, and the rules that offer places add that point to their
    own. So it is routed, and then vetoed, just as those are.
    """
    decision = game.decision
    if decision is None or not (math.isfinite(x) and math.isfinite(y)):
        return []
    if game.table.edge_distance(x, y) <= 0.0:
        return []
    return [
        option
        for option in _ask_again(game, decision, x, y)[1]
        if option.has_place and option.sort.family != ATTACKING
        if length(option.x - x, option.y - y) <= ARRIVED
    ]


def open_ground(game: Game) -> list[Region]:
    """Where a point may be picked for what is being placed. Empty for any other decision."""
    decision = game.decision
    if decision is None:
        return []
    regions: list[Region] = _ask_again(game, decision, 0.0, 0.0)[0].recall(OPEN_GROUND, [])
    return regions


def yet_to_act(game: Game) -> list[Unit]:
    """The units that may act before the one that is being asked."""
    order = game.rules.find(UnitOrder)
    return order.waiting(game) if isinstance(order, UnitOrder) else []


def option_for(game: Game, choice: Choice) -> Option:
    """The option that a choice stands for. One that is not legal is a UserError."""
    decision = game.decision
    if decision is None:
        raise UserError("The game is over: there is nothing to choose.")
    if isinstance(choice, int):
        if not 0 <= choice < len(decision.options):
            raise UserError(f"The options are 0 to {len(decision.options) - 1}, not {choice}.")
        return decision.options[choice]
    if choice.unit != decision.unit_id:
        order = game.rules.find(UnitOrder)
        if not isinstance(order, UnitOrder):
            raise UserError("In this scenario units act in a fixed order.")
        return order.calling_up(game, choice.unit)
    ways = moves_to(game, choice.x, choice.y)
    if not 0 <= choice.way < len(ways):
        raise UserError("That point is not a legal one.")
    return ways[choice.way]


def make_choice(game: Game, choice: Choice) -> None:
    """`Game.pick`, for any choice that a replay may hold. A bad one changes nothing."""
    option = option_for(game, choice)
    if isinstance(choice, int):
        game.pick(choice)
        return
    if game.recorder is not None:
        game.recorder.choices.append(choice)
    game.trail = None  # it holds only the numbers of options
    game.take(option)
