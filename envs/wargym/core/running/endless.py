"""The watch on turns that would never end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from wargym.core.decisions import ENGINE, Option
from wargym.core.settings import BASE

if TYPE_CHECKING:
    from wargym.core.game import Game

MAX_DECISIONS_IN_A_TURN: Final = 10_000
SUSPECTS: Final = 100


def ends_endless_turn(game: Game, option: Option) -> bool:
    """Watch the last choices before the limit, to say which rule keeps the turn going."""
    slots: list[int] = [] if game.steps == game.step_limit + 1 else game.recall("suspects", [])
    slots = [*slots, option.slot]
    game.remember("suspects", slots)
    if len(slots) < SUSPECTS:
        return False
    rules = [game.rules.listed[slot] for slot in slots if slot != ENGINE] or game.rules.listed
    rules = [rule for rule in rules if game.rules.origin_of(rule) != BASE] or rules
    rule = max(rules, key=rules.count)
    game.abandon(
        rule,
        f"Turn {game.turn} has taken {MAX_DECISIONS_IN_A_TURN:,} decisions, as {rule.id} can "
        "be used again and again. The game is left unfinished.",
    )
    return True
