"""Changes of setting: which to try, how large each is, and the variant file that holds them."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final

import tomli_w

import wargym
from wargym.api.loading import changed_settings
from wargym.core.ruleset import Ruleset
from wargym.core.settings import Choice, Number, Setting, Switch, Whole
from wargym.data.files import write_atomically

Change = dict[str, Any]
DIE_RANGE: Final = 7  # a range no wider than this is a roll, where two pips is a long way
SWITCHED_ON: Final = (4, 8, 20)  # for a number that is unset
FINER: Final = (0.2, 0.4, 0.6, 0.8)  # of the way to a value that works
DROP_SIZE: Final = 2.0  # of a change that takes a rule away, or sets its number to nothing
FURTHER: Final = (1.5, 3.0)


def format_value(value: Any) -> str:
    """As --set takes it."""
    if value is None or isinstance(value, str):
        return value or "none"
    return json.dumps(value).removesuffix(".0")


def format_change(change: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={format_value(value)}" for name, value in change.items())


def clamp(setting: Whole | Number, value: float) -> float:
    value = min(setting.high, max(setting.low, value))
    return round(value) if isinstance(setting, Whole) else float(f"{value:.2g}")


def far_values(rules: Ruleset, setting: Setting) -> list[Any]:
    """Values far enough from the present one to show whether the setting matters."""
    now = rules.settings[setting.name]
    values: list[Any] = []
    if isinstance(setting, Choice):
        values = list(setting.choices)
    elif isinstance(setting, Switch):
        values = [not now]
    elif isinstance(setting, Whole | Number):
        span = setting.high - setting.low
        if now is None:
            far = [*SWITCHED_ON] if setting.lever else [setting.high / n for n in (6, 2, 1)]
        elif span <= DIE_RANGE:
            far = [now - span / 3, now + span / 3]
        else:
            far = [now / 3, max(2 * now, now + 2)] if now else [5, 20]
        values = [clamp(setting, value) for value in far]
    return [value for value in dict.fromkeys(values) if value != now]


def nearby_values(rules: Ruleset, name: str, far: Any) -> list[Any]:
    """For a number: values on the way from the present one to `far`, and some beyond."""
    setting, now = rules.declared[name], rules.settings[name]
    if not isinstance(setting, Whole | Number) or far is None:
        return []
    start = (far * 2 if setting.lever else far / 2) if now is None else now
    values = [clamp(setting, start + part * (far - start)) for part in (*FINER, *FURTHER)]
    return [value for value in dict.fromkeys(values) if value not in (now, far)]


def change_size(rules: Ruleset, change: Change) -> float:
    """How much a change disturbs the design. Doubling a number is 1.

    Going back to a default is the least, and then a lever, which the designer offered for this.
    """
    total = 0.0
    for name, value in change.items():
        setting, now = rules.declared[name], rules.settings[name]
        size = 2.0 if isinstance(setting, Choice) else 1.0
        if isinstance(setting, Whole | Number) and now is not None and value is not None:
            unit = 1.0 if setting.high - setting.low > 1 else 0.1
            size = 0.2 + abs(math.log2((abs(value) + unit) / (abs(now) + unit)))
            size = max(size, DROP_SIZE) if value == 0 else size
        total += 0.0 if value == setting.default else size / 2 if setting.lever else size
    return total


def _without_nulls(value: Any) -> Any:
    """TOML has none, and what a setting leaves out is unset."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def save_variant(path: Path, rules: Ruleset, note: str) -> None:
    """Every setting that is not at its default, so that the file stands alone."""
    table = {"scenario": rules.name, **_without_nulls(changed_settings(rules))}
    comment = " ".join([*note.split(), f"Written by Wargym {wargym.__version__}."])
    write_atomically(path, f"# {comment}\n{tomli_w.dumps(table)}")
