"""Reading a learner's actions, and what becomes of one that is outside the mask."""

import logging
from typing import Any, Final

import numpy as np

from wargym.core.decisions import whole_number
from wargym.core.errors import IllegalActionError, UserError, find_name, quoted
from wargym.core.game import Game

LOG: Final = logging.getLogger("wargym")


def checked_action(game: Game, action: object) -> int:
    """A whole number, which may still be outside the mask."""
    index = whole_number(action)
    if index is None:
        raise illegal_action(game, action, " An action is an integer, or an array of one integer.")
    return index


def checked_actions(actions: Any, count: int) -> list[int]:
    """A whole number for each of `count` games."""
    given = actions if isinstance(actions, (list, tuple)) else np.asarray(actions)
    if isinstance(given, np.ndarray):
        if given.dtype.kind in "iu" and given.shape in ((count,), (count, 1)):
            return list(given.ravel().tolist())
        given = list(given) if given.ndim else []
    numbers: list[Any] = [one if type(one) is int else whole_number(one) for one in given]
    if len(numbers) != count or None in numbers:
        raise UserError(f"A step needs {count} whole numbers, not {quoted(actions)}.")
    return numbers


def illegal_action(game: Game, action: object, advice: str = "") -> IllegalActionError:
    """The error, which names the seat, the decision and the seed."""
    return IllegalActionError(f"{game._illegal(action)}{advice}")


class IllegalActions:
    """The keyword `illegal`: an action outside the mask raises, or is replaced by option 0."""

    def __init__(self, mode: str) -> None:
        self.mode = find_name("value of illegal", mode, ["replace", "raise"])
        self.is_watching = True  # false once there is nothing more to raise or log

    def report(self, error: IllegalActionError | None) -> None:
        """Call this before any game moves. Only the first replacement is logged."""
        if error is None or not self.is_watching:
            return
        if self.mode == "raise":
            raise error
        self.is_watching = False
        # A Python warning would fail the libraries' checkers, which ignore masks.
        LOG.warning(
            "%s Option 0 was played instead. Later replacements are only flagged as `illegal`; "
            'illegal="raise" makes them errors.',
            error,
        )
