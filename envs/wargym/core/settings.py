"""Typed settings with ranges. A rule declares one and reads it with `SETTING.of(game)`."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final, cast, final

from wargym.core.declarations import setting_serial
from wargym.core.errors import UserError, find_name, quoted

if TYPE_CHECKING:
    from wargym.core.game import Game

BASE: Final = "base"
WRITTEN: Final = "written"
RULING: Final = "ruling"
HOUSE: Final = "house"
ORIGINS: Final = [BASE, WRITTEN, RULING, HOUSE]

YES: Final = ["true", "yes", "on", "1"]
NO: Final = ["false", "no", "off", "0"]
UNSET: Final = ["none", "off", "null", ""]


class Setting:
    """`lever` marks an optional change to the rules, which is off by default."""

    def __init__(self, name: str, default: object, text: str, origin: str, lever: bool) -> None:
        self.name = name
        self.default = default
        self.text = text
        self.origin = origin
        self.lever = lever
        self.serial = setting_serial(name)

    def _value(self, game: Game) -> Any:
        values = game.rules.values
        value = values[self.serial] if self.serial < len(values) else None
        return game.settings[self.name] if value is None else value

    def allowed(self) -> str:
        """The valid values, for people."""
        raise NotImplementedError

    def parse(self, value: object) -> object:
        """A user's value as the setting's own type. Text is read as it would be typed."""
        raise NotImplementedError

    def refuse(self, value: object) -> UserError:
        return UserError(f"Setting {self.name} must be {self.allowed()}, not {quoted(value)}.")


def _number(value: object) -> float:
    """NaN for anything that is no number, so that every range check fails."""
    if isinstance(value, bool):
        return math.nan
    try:
        # Players write a roll as 4+, and a distance as 6".
        typed: Any = value.strip().rstrip('+"”″') if isinstance(value, str) else value
        return float(typed)
    except (TypeError, ValueError, OverflowError):
        return math.nan


@final
class Whole(Setting):
    """A whole number. With a default of None it may be left unset."""

    def __init__(
        self,
        name: str,
        default: int | None,
        low: int,
        high: int,
        text: str,
        origin: str = WRITTEN,
        lever: bool = False,
    ) -> None:
        super().__init__(name, default, text, origin, lever)
        self.low = low
        self.high = high

    def __reduce__(self) -> tuple[Any, ...]:
        return Whole, (
            self.name,
            self.default,
            self.low,
            self.high,
            self.text,
            self.origin,
            self.lever,
        )

    def allowed(self) -> str:
        unset = ", or none" if self.default is None else ""
        return f"a whole number from {self.low} to {self.high}{unset}"

    def parse(self, value: object) -> object:
        if self.default is None and str(value).strip().lower() in UNSET:
            return None
        number = _number(value)
        if not (self.low <= number <= self.high and number == int(number)):
            raise self.refuse(value)
        return int(number)

    def is_set(self, game: Game) -> bool:
        return self._value(game) is not None

    def of(self, game: Game) -> int:
        return cast(int, self._value(game))


@final
class Number(Setting):
    """A distance in inches, or a share."""

    def __init__(
        self,
        name: str,
        default: float,
        low: float,
        high: float,
        text: str,
        origin: str = WRITTEN,
        lever: bool = False,
    ) -> None:
        super().__init__(name, float(default), text, origin, lever)
        self.low = low
        self.high = high

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (
            self.name,
            self.default,
            self.low,
            self.high,
            self.text,
            self.origin,
            self.lever,
        )

    def allowed(self) -> str:
        return f"a number from {self.low:g} to {self.high:g}"

    def parse(self, value: object) -> object:
        number = _number(value)
        if not self.low <= number <= self.high:
            raise self.refuse(value)
        return number

    def of(self, game: Game) -> float:
        return cast(float, self._value(game))


@final
class Switch(Setting):
    def __init__(
        self, name: str, default: object, text: str, origin: str = RULING, lever: bool = False
    ) -> None:
        super().__init__(name, bool(default), text, origin, lever)

    def __reduce__(self) -> tuple[Any, ...]:
        return Switch, (self.name, self.default, self.text, self.origin, self.lever)

    def allowed(self) -> str:
        return "true or false"

    def parse(self, value: object) -> object:
        word = str(value).strip().lower()
        if word not in YES and word not in NO:
            raise self.refuse(value)
        return word in YES

    def of(self, game: Game) -> bool:
        return cast(bool, self._value(game))


@final
class Choice(Setting):
    """One of a few words. The first is the default."""

    def __init__(
        self,
        name: str,
        choices: Sequence[str],
        text: str,
        origin: str = RULING,
        lever: bool = False,
    ) -> None:
        super().__init__(name, choices[0], text, origin, lever)
        self.choices = list(choices)

    def __reduce__(self) -> tuple[Any, ...]:
        return Choice, (self.name, self.choices, self.text, self.origin, self.lever)

    def allowed(self) -> str:
        return "one of " + ", ".join(self.choices)

    def parse(self, value: object) -> object:
        return find_name(self.name, value, self.choices)

    def of(self, game: Game) -> str:
        return cast(str, self._value(game))


@final
class Custom(Setting):
    """Anything else. `read` returns plain JSON data, accepts its own result, or raises."""

    def __init__(
        self,
        name: str,
        default: object,
        read: Callable[[object], object],
        valid: str,
        text: str,
        origin: str = HOUSE,
    ) -> None:
        super().__init__(name, default, text, origin, False)
        self.read = read
        self.valid = valid

    def __reduce__(self) -> tuple[Any, ...]:
        return Custom, (self.name, self.default, self.read, self.valid, self.text, self.origin)

    def allowed(self) -> str:
        return self.valid

    def parse(self, value: object) -> object:
        return self.read(value)

    def of(self, game: Game) -> Any:
        return self._value(game)


def read_settings(declared: dict[str, Setting], given: Mapping[str, object]) -> dict[str, Any]:
    """The given values, checked, under the settings' own names."""
    values: dict[str, Any] = {}
    for typed, value in given.items():
        name = find_name("setting", typed, declared)
        values[name] = declared[name].parse(value)
    return values
