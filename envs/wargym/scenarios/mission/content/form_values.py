"""The sorts of value that the keys of a mission file take."""

import re
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

from wargym.core.errors import quoted
from wargym.data.forms import Name

MAX_PARTS: Final = 24  # of one sort
DICE: Final = re.compile(r"([1-9]?)d(3|6)(?:([+-])(\d{1,2}))?")

Text = Annotated[str, Meta(max_length=2000)]
Words = Annotated[list[Name], Meta(max_length=MAX_PARTS)]
Turn = Annotated[int, Meta(ge=1, le=30)]
D6 = Annotated[int, Meta(ge=1, le=6)]
SaveRoll = Annotated[int, Meta(ge=2, le=6)]
Inches = Annotated[float, Meta(ge=0, le=120)]
Length = Annotated[float, Meta(ge=1, le=120)]
Coordinate = Annotated[float, Meta(ge=-1000, le=1000)]
Few = Annotated[int, Meta(ge=1, le=12)]
Amount = Annotated[int, Meta(ge=0, le=10_000)]
Points = Annotated[int, Meta(ge=-1000, le=1000)]
Bonus = Annotated[int, Meta(ge=-5, le=5)]
Choices = tuple[Annotated[int, Meta(ge=0, le=20)], Annotated[int, Meta(ge=0, le=20)]]
Side = Literal["both", "red", "blue", "attacker", "defender", "first", "second"]
Who = Literal["both", "nobody", "red", "blue", "attacker", "defender", "first", "second"]
Edge = Literal["north", "south", "west", "east"]
TurnMoment = Literal[
    "end-of-game", "end-of-game-turn", "end-of-own-turn", "end-of-player-turn",
    "start-of-own-turn", "start-of-game-turn", "end-of-own-movement", "end-of-own-shooting",
]  # fmt: skip
EarlyMoment = Literal["before-zones", "before-deployment", "start-of-game"]
UnitMoment = Literal["unit-arrives", "unit-moves", "unit-destroyed", "instead-of-shooting"]


class Form(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Dice(Form, kw_only=True):
    """What "2D6+1" is kept as."""

    dice: Annotated[Annotated[int, Meta(ge=0, le=9)], "How many dice are rolled."] = 1
    sides: int = 6
    plus: Annotated[Annotated[int, Meta(ge=-30, le=30)], "What is added to the roll."] = 0

    def __post_init__(self) -> None:
        if self.sides not in (3, 6):
            raise ValueError("a die is a D3 or a D6")


Rolled = Annotated[int, Meta(ge=0, le=30)] | Name | Dice


def read_rolled(value: int | str | Dice | None) -> int | Dice | None:
    if not isinstance(value, str):
        return value
    roll = DICE.fullmatch(value.lower().replace(" ", ""))
    if roll is None or int(roll[4] or 0) > 30:
        raise ValueError(f'{quoted(value)} is neither a number nor a roll such as "D3+2" or "2D6"')
    return Dice(
        dice=int(roll[1] or 1), sides=int(roll[2]), plus=int(f"{roll[3] or ''}{roll[4] or 0}")
    )
