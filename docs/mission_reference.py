"""The reference page of mission files, from the forms that read them and the parts' own words."""

import typing
from collections.abc import Callable

from msgspec import inspect

from wargym.rules.missions.parts.abilities import GIFTS
from wargym.rules.missions.parts.zones import DEPLOYMENTS
from wargym.rules.missions.vocabulary import areas, counts, filters, sides, timing
from wargym.scenarios.mission.content import form, form_values, part_forms
from wargym.scenarios.mission.content.tuning import fields_of, key_texts
from wargym_training.cli.scenarios.rules import value_text

Table = Callable[[list[str], list[list[str]]], str]
INNER = {
    "if": part_forms.ConditionForm,
    "placed": part_forms.PlacedForm,
    "hits": part_forms.HitsForm,
    "scatter": part_forms.ScatterForm,
    "push": part_forms.PushForm,
    "spawn": part_forms.SpawnForm,
}
MOST_LISTED = 8


def values(schema: inspect.Type) -> str:
    match schema:
        case inspect.UnionType(types=members):
            if any(getattr(member, "cls", None) is form_values.Dice for member in members):
                return 'a number, or a roll such as `"D3+2"`'
            return " or ".join(filter(None, map(values, members)))
        case inspect.IntType(ge=low, le=high) | inspect.FloatType(ge=low, le=high):
            return "a number" if low is None else f"{low:g} to {high:g}"
        case inspect.LiteralType(values=words):
            if len(words) > MOST_LISTED and set(words) <= set(timing.MOMENTS):
                return "a [moment](#moments)"
            return ", ".join(f"`{word}`" for word in words)
        case inspect.ListType(item_type=inspect.StructType()):
            return "a table, or a list of them"
        case inspect.ListType(item_type=each):
            return "words" if isinstance(each, inspect.StrType) else f"a list: {values(each)}"
        case inspect.TupleType():
            return "`[a, b]`"
    names = {inspect.StrType: "text", inspect.BoolType: "true or false", inspect.AnyType: "text"}
    return "" if isinstance(schema, inspect.NoneType) else names.get(type(schema), "a table")


def keys(table: Table, sort: type, heading: str) -> str:
    texts, rows = key_texts(sort), []
    for field in fields_of(sort):
        if field.name in texts and not texts[field.name].startswith("`[allow"):
            default = field.default
            usual = " Required." if field.required else ""
            if isinstance(default, int | float | str) and default != "":
                usual = f" Default: `{value_text(default)}`."
            rows.append([f"`{field.encode_name}`", values(field.type), texts[field.name] + usual])
    about = " ".join(typing.cast(str, sort.__doc__).split())
    return f"### {heading}\n\n{about}\n\n{table(['key', 'value', 'meaning'], rows)}"


def words(table: Table, heading: str, about: str, meanings: dict[str, str]) -> str:
    rows = [[f"`{word}`", meaning] for word, meaning in meanings.items()]
    return f"### {heading}\n\n{about}\n\n{table(['word', 'means'], rows)}"


def mission_reference(table: Table, settings: list[dict]) -> str:
    units = {word: f"slot: {name}" for word, name in filters.SLOTS.items()}
    units |= {word: f"type: {name}" for word, name in filters.TYPES.items()}
    units |= {word: f"state: {name}" for word, name in filters.STATES.items()}
    general = [
        [f"`{s['name']}`", value_text(s["default"]), s["text"]]
        for s in settings
        if not s["name"].startswith("kill_points")
    ]
    return "\n\n".join(
        [
            "## Keys",
            keys(table, form.MissionForm, "The top"),
            keys(table, form.AllowForm, "[allow]"),
            *(keys(table, sort, f"[[{name}]]") for name, sort in form.PART_FORMS.items()),
            "## Tables inside a part",
            *(keys(table, sort, name) for name, sort in INNER.items()),
            "## Words",
            words(
                table,
                "Things",
                "What `for_each`, `most` and conditions count, for each side in turn. A marker "
                "counts as its `worth`.",
                counts.THINGS,
            ),
            words(
                table,
                "Units",
                "Slots are alternatives, and so are types, and so are your own names from "
                "`[[target]]`, `name_as` and `spawn`. Every state must hold. `not-` goes before "
                'any word, and `"any"` alone means all units.',
                units,
            ),
            words(
                table,
                "Areas",
                "Besides these, the name of a `[[zone]]` or of a group of markers is an area.",
                areas.FIXED_AREAS | areas.HOME_AREAS,
            ),
            words(table, "Moments", "What `when` takes.", timing.MOMENTS),
            words(table, "Sides", "What `side` takes.", sides.SIDE_WORDS),
            words(table, "Deployments", "Each 12 is the setting `deploy_gap`.", DEPLOYMENTS),
            "### Gains\n\n" + ", ".join(f"`{gift}`" for gift in GIFTS) + ".",
            "## Settings of every mission\n\nGive them with `--set`, or under `[settings]`.",
            table(["setting", "default", "meaning"], general),
        ]
    )
