"""Decisions, their options, and the steps that wait on the procedure stack.

None of them changes once a game is at rest, so clones share them.
"""

from __future__ import annotations

import copy
import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final, final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Blow, Wound
from wargym.core.declarations import MORE, PASS, Kind, Tag
from wargym.core.geometry import check_place

if TYPE_CHECKING:
    from wargym.core.rule import Rule

MAX_OPTIONS: Final = 64
ENGINE: Final = -1  # in place of a rule's slot, for what the engine does itself


@final
@mypyc_attr(acyclic=True)
class Step:
    """Something that a rule will do later. It holds ids, and `data` that never changes."""

    def __init__(self, slot: int, name: str, unit_id: int, value: int, data: Any) -> None:
        self.slot = slot
        self.name = name
        self.unit_id = unit_id
        self.value = value
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        return Step, (self.slot, self.name, self.unit_id, self.value, self.data)


@final
@mypyc_attr(acyclic=True)
class Option:
    """One legal choice. The rule that offered it fills in what it needs to carry it out."""

    def __init__(self, slot: int, sort: Tag, text: str) -> None:
        self.slot = slot
        self.sort = sort
        self.text = text
        self.subject = ""  # the name that completes `text`
        self.detail = ""
        self.has_place = False
        self.x = 0.0
        self.y = 0.0
        self.z = 0.0
        self.aim_x = 0.0  # a move heads here, though it may end short, at (x, y)
        self.aim_y = 0.0
        self.reach = 0.0
        self.rough = False  # the way crosses difficult or dangerous ground
        self.spread = False
        self.shelters = False  # the unit ends where it cannot be attacked
        self.target = -1
        self.value = 0
        self.cost = 0
        self.data: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Option, (self.slot, self.sort, self.text), self.__getstate__()

    def __repr__(self) -> str:
        return f"<Option {self.tag}: {self.label}>"

    def detached(self) -> Option:
        """A copy that shares nothing that could be edited."""
        twin = Option(self.slot, self.sort, self.text)
        twin.subject, twin.detail, twin.has_place = self.subject, self.detail, self.has_place
        twin.x, twin.y, twin.z = self.x, self.y, self.z
        twin.aim_x, twin.aim_y, twin.reach = self.aim_x, self.aim_y, self.reach
        twin.rough, twin.spread, twin.shelters = self.rough, self.spread, self.shelters
        twin.target, twin.value, twin.cost = self.target, self.value, self.cost
        twin.data = _detached(self.data)
        return twin

    @property
    def tag(self) -> str:
        return self.sort.name

    @property
    def label(self) -> str:
        words = [self.text, self.subject]
        if self.has_place:
            words.append(f"({self.x:.1f}, {self.y:.1f})")
        if self.spread:
            words.append("spread out")
        if self.detail:
            words.append(f"with {self.detail}")
        return " ".join([word for word in words if word])

    def at(self, x: float, y: float, z: float = 0.0) -> Option:
        """Say where the unit, or the thing being placed, ends up."""
        check_place(x, y, z)
        self.has_place = True
        self.x = x
        self.y = y
        self.z = z
        return self

    def against(self, target: int, name: str) -> Option:
        self.target = target
        self.subject = name
        return self


@final
@mypyc_attr(acyclic=True)
class Decision:
    """A seat's choice about one unit. `value` and `data` are those given to `Game.ask`."""

    def __init__(self, sort: Kind, seat_index: int, unit_id: int, value: int, data: Any) -> None:
        self.sort = sort
        self.seat_index = seat_index
        self.seat = ""
        self.unit_id = unit_id
        self.value = value
        self.data = data
        self.options: list[Option] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Decision, (self.sort, 0, 0, 0, None), self.__getstate__()

    def __repr__(self) -> str:
        return f"<Decision {self.kind} for {self.seat}: {len(self.options)} options>"

    @property
    def kind(self) -> str:
        return self.sort.name

    def add(self, rule: Rule, tag: Tag, text: str = "") -> Option:
        """Offer an option. If it is picked, `rule.choose` carries it out."""
        option = Option(rule.slot, tag, text or tag.text)
        self.options.append(option)
        return option

    def drop(self, tag: Tag) -> bool:
        """Veto every option with a tag, and say whether there was one."""
        return self.keep([option for option in self.options if option.sort.serial != tag.serial])

    def keep(self, options: Sequence[Option]) -> bool:
        """Veto every option but these, and say whether any went."""
        changed = len(options) != len(self.options)
        self.options = options if isinstance(options, list) else list(options)
        return changed

    def forbid(self) -> bool:
        """Veto everything but doing nothing."""
        return self.keep([option for option in self.options if option.sort.serial == PASS.serial])

    def detached(self) -> Decision:
        """A copy that shares nothing that could be edited."""
        twin = self.with_options([option.detached() for option in self.options])
        twin.data = _detached(self.data)
        return twin

    def blank(self) -> Decision:
        """The same question, with no options."""
        twin = Decision(self.sort, self.seat_index, self.unit_id, self.value, self.data)
        twin.seat = self.seat
        return twin

    def with_options(self, options: list[Option]) -> Decision:
        """The same question. Options past the limit wait behind a last one, `more`."""
        page = self.blank()
        page.options = options
        if len(options) > MAX_OPTIONS:
            more = Option(ENGINE, MORE, MORE.text)
            more.data = options[MAX_OPTIONS - 1 :]
            page.options = [*options[: MAX_OPTIONS - 1], more]
        return page


def _detached(data: Any) -> Any:
    """Whatever else a step's data holds is frozen, or is a rule's own secret."""
    if isinstance(data, list):
        return [_detached(item) for item in data]
    if type(data) is tuple:
        return tuple([_detached(item) for item in data])
    if isinstance(data, Option):
        return data.detached()
    return copy.copy(data) if isinstance(data, Wound | Blow | dict | set) else data


@final
@mypyc_attr(acyclic=True)
class Appraisal:
    """A rule's rough guess at what one of its options will do, for the option's features."""

    def __init__(self) -> None:
        self.damage = 0.0  # wounds expected on the enemy
        self.finishes = 0.0  # the chance that it finishes its target
        self.risk = 0.0  # wounds expected on its own side
        self.worth = 0.0  # the target's points

    def clear(self) -> None:
        self.damage = self.finishes = self.risk = self.worth = 0.0


def whole_number(action: Any) -> int | None:
    """The value of an integer, or of an integer array or tensor of size one. Otherwise None."""
    if hasattr(action, "item") and math.prod(getattr(action, "shape", ())) == 1:
        action = action.item()
    try:
        return None if isinstance(action, bool) else operator.index(action)
    except TypeError:
        return None
