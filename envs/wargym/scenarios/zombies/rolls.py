"""Settings that name a roll, such as 3d3."""

import re
from functools import partial
from typing import Final

from wargym.core.errors import UserError, quoted
from wargym.core.game import Game
from wargym.core.settings import WRITTEN, Custom

MOST_DICE: Final = 50
MOST_ADDED: Final = 100
VALID_ROLLS: Final = (
    f"a roll such as 3d3, 2d6+1 or 4, with up to {MOST_DICE} D3 or D6 and up to {MOST_ADDED} added"
)
ROLL: Final = re.compile(r"(?:([0-9]{0,2})d([36])(?:\+([0-9]{1,3}))?|([0-9]{1,3}))")
_PARSED: Final[dict[str, tuple[int, int, int]]] = {}


def parse_roll(text: str) -> tuple[int, int, int]:
    """The number of dice, their sides and what is added; -1 dice if it is no roll."""
    found = ROLL.fullmatch(text)
    if found is None:
        return -1, 0, 0
    if found.group(4):
        return 0, 6, int(found.group(4))
    return int(found.group(1) or "1"), int(found.group(2)), int(found.group(3) or "0")


def _read_roll(name: str, value: object) -> object:
    text = str(value).lower().replace(" ", "")
    count, _, added = parse_roll(text)
    if not 0 <= count <= MOST_DICE or added > MOST_ADDED:
        raise UserError(f"Setting {name} must be {VALID_ROLLS}, not {quoted(value)}.")
    return text


def dice_setting(name: str, default: str, text: str) -> Custom:
    return Custom(name, default, partial(_read_roll, name), VALID_ROLLS, text, WRITTEN)


def roll_dice(game: Game, setting: Custom, stream: int) -> int:
    text: str = setting.of(game)
    if text not in _PARSED:
        _PARSED[text] = parse_roll(text)
    count, sides, total = _PARSED[text]
    for _ in range(count):
        total += game.dice.d3(stream) if sides == 3 else game.dice.d6(stream)
    return total
