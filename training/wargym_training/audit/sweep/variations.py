"""The other ways to play that a result is tried under: one ruling or one force at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

from wargym.core.ruleset import Ruleset
from wargym.core.settings import RULING, Number, Setting, Whole
from wargym_training.audit.ruleset.changes import (
    DIE_RANGE,
    Change,
    clamp,
    far_values,
    format_change,
    format_value,
)
from wargym_training.audit.ruleset.provenance import owners
from wargym_training.audit.sweep.forces import Force, Menu

SHORT_LIMIT: Final = 1 / 16  # of a range, for a number whose greatest value means "no limit"


@dataclass(frozen=True)
class Variation:
    settings: Change
    typed: Change  # the same, with each army by its name or path
    text: str


AS_AUDITED: Final = Variation({}, {}, "as it was tested")


def with_forces(chosen: Sequence[tuple[Menu, Force]], text: str) -> Variation:
    return Variation(
        {menu.setting: force.value for menu, force in chosen},
        {menu.setting: force.typed for menu, force in chosen},
        text,
    )


def other_forces(field: Sequence[Menu]) -> list[Variation]:
    """Each force in the place of an audited one. The menus take turns, in case time runs out."""
    places = [
        (place, menu, force)
        for menu in field
        for place, force in enumerate(f for f in menu.forces if f.value != menu.audited.value)
    ]
    return [
        with_forces([(menu, force)], f"with {force.name} as the {menu.setting.replace('_', ' ')}")
        for _, menu, force in sorted(places, key=lambda entry: entry[0])
    ]


def other_rulings(rules: Ruleset) -> list[Variation]:
    """Each other value of every ruling in play. Numbers come last, with a few far values."""
    in_play = {rule.id for rule in rules.active}
    rulings = [
        setting
        for setting in rules.declared.values()
        if setting.origin == RULING and not setting.lever
        if not (ids := owners(rules, setting.name)) or in_play.intersection(ids)
    ]
    places = [
        (1 + place if isinstance(setting, Whole | Number) else 0, _ruling(rules, setting, value))
        for setting in rulings
        for place, value in enumerate(_other_values(rules, setting))
    ]
    return [variation for _, variation in sorted(places, key=lambda entry: entry[0])]


def _other_values(rules: Ruleset, setting: Setting) -> list[Any]:
    now, values = rules.settings[setting.name], [setting.default, *far_values(rules, setting)]
    if isinstance(setting, Whole | Number) and now == setting.high > setting.low + DIE_RANGE:
        values.append(clamp(setting, SHORT_LIMIT * setting.high))
    return [value for at, value in enumerate(values) if value != now and value not in values[:at]]


def _ruling(rules: Ruleset, setting: Setting, value: object) -> Variation:
    change, now = {setting.name: value}, format_value(rules.settings[setting.name])
    meaning = f"{setting.text[:1].lower()}{setting.text[1:]}".rstrip(".")
    return Variation(change, change, f"with {format_change(change)} in place of {now} ({meaning})")
