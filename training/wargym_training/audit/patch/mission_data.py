"""Changing a mission's content, which is its file as plain data."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Final, NamedTuple

import msgspec

from wargym.api.loading import load_ruleset
from wargym.api.plugins import Reference
from wargym.core.errors import plain_name
from wargym.core.ruleset import Ruleset
from wargym.data.forms import read_form
from wargym.data.places import Place
from wargym.scenarios.mission.content.building import with_names
from wargym.scenarios.mission.content.form import PART_FORMS, MissionForm
from wargym.scenarios.mission.content.reading import MissionFile, read_mission
from wargym.scenarios.mission.content.tuning import Tuner

Data = dict[str, Any]
NAMING_FILES: Final = ("red_army", "blue_army", "map")
TOP_KEYS: Final = ("deployment", "first", "terrain", "wipe_out", "turns", *NAMING_FILES)
TABLE_SIZE: Final = ("table_width", "table_depth")


class Edit(NamedTuple):
    """Gives a part some values, and adds it if it is new. With no values it removes the part.

    `sort` may also be "allow", or "" for the top of the file; those have no name.
    """

    sort: str
    name: str
    values: Data | None


def installed_file(rules: Ruleset) -> Path | None:
    """The file of a mission that is built in or installed."""
    scenario = rules.recipe.scenario
    found = scenario.load() if isinstance(scenario, Reference) else None
    return found if isinstance(found, Path) else None


def mission_file(rules: Ruleset) -> MissionFile | None:
    """None for a scenario that is written in Python."""
    if (path := installed_file(rules)) is not None:
        return read_mission(path)
    scenario = rules.recipe.scenario
    return scenario if isinstance(scenario, MissionFile) else None


def content_of(mission: MissionFile) -> Data:
    content: Data = json.loads(mission.content)
    return content


def edited_mission(
    mission: MissionFile, settings: Mapping[str, Any], edits: Sequence[Edit] = ()
) -> tuple[MissionFile, dict[str, Any]]:
    """With the settings written in and the edits made; and those settings that it cannot hold."""
    place = Place(f"The mission {mission.name}")
    data, left = _with_settings(mission, settings, place)
    for edit in edits:
        _make(edit, data)
    form = with_names(read_form(data, MissionForm, place), place)
    return MissionFile(mission.name, json.dumps(_plain(form) | {"version": form.version})), left


def _plain(form: MissionForm) -> Data:
    data: Data = msgspec.json.decode(msgspec.json.encode(form))
    return data


def _with_settings(
    mission: MissionFile, settings: Mapping[str, Any], place: Place
) -> tuple[Data, dict[str, Any]]:
    form, tuner = read_form(content_of(mission), MissionForm, place), Tuner(settings)
    # In the order in which a mission is built, since a name that is taken twice is numbered.
    form = tuner.tune(form, "", "", ("attacker", "night_from", "night_until"))
    form.allow = form.allow and tuner.tune(form.allow, "allow", "")
    for sort in PART_FORMS:
        setattr(form, sort, [tuner.tune(part, part.name, "") for part in getattr(form, sort)])

    data, left, own = _plain(form), {}, load_ruleset(mission, {}).settings
    for name, value in settings.items():
        if name in tuner.names:
            continue
        if name not in own or isinstance(value, dict | list):  # a house rule's, or a whole army
            left[name] = value
            continue
        others = data.get("settings", {}).items()
        data["settings"] = {k: v for k, v in others if plain_name(k) != plain_name(name)}
        if name in TABLE_SIZE:
            data["table"] = [settings.get(side, own[side]) for side in TABLE_SIZE]
        elif name in TOP_KEYS:
            data[name] = "random" if (name, value) == ("turns", None) else value
        elif value is not None:
            data["settings"][name] = value
    return data, left


def _make(edit: Edit, data: Data) -> None:
    if edit.sort not in PART_FORMS:
        (data.setdefault(edit.sort, {}) if edit.sort else data).update(edit.values or {})
        return
    parts = data.setdefault(edit.sort, [])
    if (part := next((part for part in parts if part["name"] == edit.name), None)) is None:
        parts.append(part := {"name": edit.name})
    if edit.values is None:
        parts.remove(part)
    else:
        part.update(edit.values)
