"""What the files that players write by hand have in common."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from wargym.core.errors import UserError, find_name, quoted

Name = Annotated[str, Meta(max_length=80)]


def fit_keys(data: object, form: type[Struct], where: str) -> dict[str, Any]:
    """A table with its keys spelt as a form has them. An unknown key is refused."""
    if not isinstance(data, dict):
        raise UserError(f"{where}: expected a table of keys and values, not {quoted(data)}.")
    fitted: dict[str, Any] = {}
    for key, value in data.items():
        try:
            name = find_name("key", key, form.__struct_fields__)
        except UserError as error:
            raise UserError(f"{where}: {error}") from None
        if name in fitted:
            raise UserError(f"{where}: {name} is given twice.")
        fitted[name] = value
    return fitted


def check_version(data: object, newest: int, where: str) -> None:
    """A file with no `version` is taken to be of the first."""
    found = data.get("version", 1) if isinstance(data, dict) else 1
    if str(found) not in [str(version) for version in range(1, newest + 1)]:
        raise UserError(
            f"{where} is of format version {quoted(found)}, and this Wargym reads versions up "
            f"to {newest}."
        )


def shipped_or_file(what: str, value: object, names: list[str]) -> str | Path:
    """One of the shipped names, or else the path that a value looks like."""
    if not isinstance(value, str | Path):
        raise UserError(f"Give the {what} as a name or a file's path, not {quoted(value)}.")
    try:
        return find_name(what, value, names)
    except UserError as error:
        path = Path(value)
        if "\0" not in str(path) and (path.suffix or len(path.parts) > 1 or _is_file(path)):
            return path
        raise UserError(f"{error} Or give the path of a .toml file.") from None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
