"""Files that players write by hand: reading one against its form, however it is spelt."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Final, TypeVar

from msgspec import Meta, inspect

from wargym.core.errors import UserError, find_name, plain_name, quoted
from wargym.core.settings import NO, YES
from wargym.data.files import check_version, convert

MAX_NAME: Final = 80
Name = Annotated[str, Meta(max_length=MAX_NAME)]
T = TypeVar("T")

_layout: Callable[[Any], inspect.Type] = cache(inspect.type_info)


def read_form(data: object, form: type[T], where: str, version: int = 1) -> T:
    """Check plain data against a form, and say in which entry any mistake lies.

    Case, spaces and hyphens do not matter in keys and fixed words, a number may be in quotes,
    and a list of one needs no brackets. `version` is the newest that the form stands for.
    """
    if isinstance(data, dict):
        check_version(data, version, where)
    return convert(_fitted(data, _layout(form), where, ""), form, where)


def _fitted(value: object, layout: inspect.Type, where: str, key: str) -> object:
    """`value` is what `key` holds in the table that `where` names."""
    inside = f"{where}, {key}" if key else where
    match layout, value:
        case inspect.UnionType(types=[only, inspect.NoneType()]), _ if value is not None:
            return _fitted(value, only, where, key)
        case inspect.StructType(), _:
            return _table(value, layout, inside)
        case inspect.DictType(value_type=each), dict():
            _check_count(len(value), layout.max_length, inside)
            return {
                name: _fitted(entry, each, where, f"{_one_of(key)} {name}".strip())
                for name, entry in _by_plain_name(value.items(), inside).items()
            }
        case inspect.ListType(), _:
            return _list(value, layout, where, key)
        case inspect.TupleType(item_types=[each, *_]), list() | tuple():
            return [_fitted(item, each, where, key) for item in value]
        case inspect.LiteralType(values=[str(), *_] as words), str():
            return _named(key, value, map(str, words), where)
        case inspect.IntType() | inspect.FloatType(), str():
            return value.strip().removesuffix("+")  # a save, as a codex prints it
        case inspect.BoolType(), str() if value.strip().lower() in YES + NO:
            return value.strip().lower() in YES
        case inspect.StrType(), str():
            return value.strip()
    return value


def _table(value: object, layout: inspect.StructType, where: str) -> object:
    if not isinstance(value, dict):
        raise UserError(f"{where}: expected a table of keys and values, not {quoted(value)}.")
    fields = {field.name: field.type for field in layout.fields}
    fitted: dict[str, object] = {}
    for typed, entry in _by_plain_name(value.items(), where).items():
        name = _named("key", typed, fields, where)
        fitted[name] = _fitted(entry, fields[name], where, name)
    return convert(fitted, layout.cls, where)


def _list(value: object, layout: inspect.ListType, where: str, key: str) -> list[object]:
    each = layout.item_type
    if isinstance(value, list | tuple):
        items = list(value)
    elif isinstance(each, inspect.StructType):
        start = f"start each {_one_of(key)} with the line [[{key}]], in double brackets"
        raise UserError(f"{where}: {start}.")
    elif isinstance(value, str):
        items = [word for word in value.split(",") if word.strip()]
    else:
        items = [value]
    _check_count(len(items), layout.max_length, f"{where}, {key}")
    return [
        _fitted(item, each, where, f"{_one_of(key)} {number}{_label(item)}")
        for number, item in enumerate(items, 1)
    ]


def _label(item: object) -> str:
    name = item.get("name") or item.get("unit") if isinstance(item, dict) else None
    return f" ({quoted(name)})" if name else ""


def _one_of(plural: str) -> str:
    return "hero" if plural == "heroes" else plural.removesuffix("s")


def _check_count(count: int, limit: int | None, where: str) -> None:
    if limit is not None and count > limit:
        raise UserError(f"{where}: there are {count}, and the limit is {limit}.")


def _by_plain_name(pairs: Iterable[tuple[object, Any]], where: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for typed, value in pairs:
        name = plain_name(str(typed))
        if not 0 < len(name) <= MAX_NAME:
            raise UserError(f"{where}: a key has 1 to {MAX_NAME} letters, unlike {quoted(typed)}.")
        if name in found:
            raise UserError(f"{where}: {name} is given twice.")
        found[name] = value
    return found


def _named(what: str, typed: str, choices: Iterable[str], where: str) -> str:
    try:
        return find_name(what, typed, choices)
    except UserError as error:
        raise UserError(f"{where}: {error}") from None


def shipped_or_file(what: str, value: object, names: list[str]) -> str | Path:
    """One of the shipped names, or else the path that a value looks like."""
    if not isinstance(value, str | Path):
        raise UserError(f"Give the {what} as a name or a file's path, not {quoted(value)}.")
    try:
        return find_name(what, value, names)
    except UserError as error:
        path = Path(value)
        if path.suffix or len(path.parts) > 1 or os.path.isfile(path):
            return path
        raise UserError(f"{error} Or give the path of a .toml file.") from None
