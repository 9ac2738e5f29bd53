"""The errors that Wargym raises, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

MAX_CHOICES_SHOWN = 16
MAX_QUOTED = 80


class UserError(ValueError):
    """A mistake in something that the user gave: a name, a value or a file."""


class IllegalActionError(UserError, IndexError):
    """An index that is not one of the pending decision's options."""


class ArmyWarning(UserWarning):
    """An army may be played, but breaks some advice or was read with assumptions."""


class EngineError(RuntimeError):
    """A game reached a state that its rules should not allow."""


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A name without the differences that people do not mean: case, spaces and hyphens."""
    return "-".join(name.lower().replace("_", " ").replace("-", " ").split())


def quoted(value: object) -> str:
    """A user's value, short enough for one line of a message."""
    text = repr(value)
    return text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "..."


def shortened(message: str) -> str:
    """For a message that may hold any amount of a file's text. Both its ends are kept."""
    return message if len(message) <= 1_000 else f"{message[:200]}...{message[-200:]}"


def _sharing_a_word(typed: str, valid: list[str]) -> list[str]:
    """For a long name cut short, as in "rokkits" for "rokkit-launcha"."""
    return [
        choice
        for choice in valid
        if get_close_matches(typed, plain_name(choice).split("-"), n=1, cutoff=0.8)
    ]


def unknown(what: str, name: object, choices: Iterable[str]) -> UserError:
    """An error that names the wrong word, the nearest valid one, and the valid choices."""
    valid = list(choices)
    typed = str(name)[:MAX_QUOTED].lower()
    near = get_close_matches(typed, valid, n=1) or _sharing_a_word(typed, valid)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    if len(valid) <= MAX_CHOICES_SHOWN:
        return UserError(f"Unknown {what} {quoted(name)}.{hint} Choices: {', '.join(valid)}.")
    nearest = get_close_matches(typed, valid, n=MAX_CHOICES_SHOWN // 2, cutoff=0.0)
    shown = f"Nearest of {len(valid)} choices: {', '.join(nearest)}."
    return UserError(f"Unknown {what} {quoted(name)}.{hint} {shown}")


def find_name(what: str, name: object, choices: Iterable[str]) -> str:
    """The choice that `name` means, however it was capitalised or spaced."""
    valid = list(choices)
    wanted = plain_name(str(name))
    for choice in valid:
        if plain_name(choice) == wanted:
            return choice
    raise unknown(what, name, valid)
