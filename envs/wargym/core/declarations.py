"""What a rule declares, so that the game can store it and the audit can see it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any, Final, final

from mypy_extensions import i64

from wargym.core.errors import UserError, unknown

# A tag's family.
PASSING: Final = 0
MOVING: Final = 1
ATTACKING: Final = 2
SPECIAL: Final = 3

# How long a mark lasts.
PHASE: Final = "phase"
TURN: Final = "turn"  # one player's turn
GAME: Final = "game"

MARK_NAMES: Final[set[str]] = set()  # of every mark in this process
_NUMBERING: Final = threading.Lock()
_TAGS: Final[dict[str, int]] = {}
_KINDS: Final[dict[str, int]] = {}
_COUNTERS: Final[dict[str, int]] = {}
_SETTINGS: Final[dict[str, int]] = {}


def _serial(known: dict[str, int], name: str) -> i64:
    """An index for quick look-ups in this process. It never reaches a file or a result."""
    with _NUMBERING:
        return known.setdefault(name, len(known))


def setting_serial(name: str) -> i64:
    return _serial(_SETTINGS, name)


@final
class Tag:
    """A stable name for a sort of option. `text` is an order that a player could follow.

    Observations number the tags in order. One that is `added` comes last, and so moves no other.
    """

    def __init__(self, name: str, text: str, family: int = SPECIAL, added: bool = False) -> None:
        self.name = name
        self.text = text
        self.family = family
        self.added = added
        self.serial = _serial(_TAGS, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tag, (self.name, self.text, self.family, self.added)


PASS: Final = Tag("pass", "do nothing", PASSING)
MORE: Final = Tag("more", "see more options")
BEHAVIOUR: Final = Tag("behaviour", "follow the written behaviour")


@final
class Kind:
    """A sort of decision. `text` finishes the words "When ...".

    `passing` labels the option of doing nothing; without it there is no such option.
    `added` is as for a tag.
    """

    def __init__(self, name: str, text: str, passing: str = "", added: bool = False) -> None:
        self.name = name
        self.text = text
        self.passing = passing
        self.added = added
        self.serial = _serial(_KINDS, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Kind, (self.name, self.text, self.passing, self.added)


@final
class Counter:
    """A number that the game keeps. `scale` is a large but ordinary value for it.

    `text` names what is counted. At a scale of 1 the counter is a flag, and `text` a statement.
    With `each` naming a side, every seat of that side has its own. With `seen_by` naming a
    side, only that side may know it. With `bits` it is a set, and these name its members from the
    lowest bit up; the pages flag each zone of the table that is so named. With `is_spent`,
    options' costs are paid from it.
    """

    def __init__(
        self,
        name: str,
        text: str,
        scale: float = 10.0,
        each: str = "",
        seen_by: str = "",
        bits: Sequence[str] = (),
        is_spent: bool = False,
    ) -> None:
        if not abs(scale) > 0.0:
            raise UserError(f"The counter {name!r} needs a scale other than 0.")
        self.name = name
        self.text = text
        self.scale = scale
        self.each = each
        self.seen_by = seen_by
        self.bits = tuple(bits)
        self.is_spent = is_spent
        self.is_plain = not (each or seen_by)  # there is one, and all may know it
        self.serial = _serial(_COUNTERS, name)

    def __reduce__(self) -> tuple[Any, ...]:
        made = (self.name, self.text, self.scale, self.each, self.seen_by)
        return Counter, (*made, self.bits, self.is_spent)


@final
class Mark:
    """A number on a unit or a model. While it is not zero, `has(name)` is true."""

    def __init__(self, name: str, lasts: str = GAME) -> None:
        if lasts not in (PHASE, TURN, GAME):
            raise unknown(f"life for the mark {name!r}:", lasts, [PHASE, TURN, GAME])
        self.name = name
        self.lasts = lasts
        self.alone = [{name: value} for value in range(16)]  # shared by all that bear no other
        MARK_NAMES.add(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Mark, (self.name, self.lasts)


@final
class Column:
    """A feature of options that one scenario adds. `more` and `less` are a player's words.

    One that is the same for all a unit's options can be given as `of_unit(game, unit)`.
    """

    def __init__(
        self, name: str, more: str, less: str, of_unit: Callable[[Any, Any], float] | None = None
    ) -> None:
        self.name = name
        self.more = more
        self.less = less
        self.of_unit = of_unit


@final
class Seat:
    """A player. Seats of one team are allies, and a game has two teams: 0 and 1."""

    def __init__(self, side: str, number: int, team: int) -> None:
        self.side = side
        self.team = team
        self.name = f"{side}_{number}"
