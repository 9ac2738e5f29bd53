"""Reading files as people save them, and writing them so that a failure spoils nothing."""

import codecs
import itertools
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, TypeVar

import msgspec

from wargym.core.errors import UserError, plain_name, quoted, shortened

MAX_TEXT_BYTES: Final = 1 << 20
MAX_JSON_BYTES: Final = 64 << 20
MAX_NESTING: Final = 32
MAX_WHOLE: Final = 1 << 64
# tomllib takes time that grows with the square of a dotted key's parts.
LONG_KEY: Final = re.compile(
    rf"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*')[ \t]*){{{MAX_NESTING}}}"""
)
T = TypeVar("T")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark; failing those, Windows-1252."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise UserError(f"{quoted(str(path))} is not a file's name.") from None
    if len(raw) > limit:
        raise UserError(f"{path} is over the limit of {limit >> 20} MB for this kind of file.")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in raw[:2]:
        encodings = ["utf-16-be" if raw[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        with suppress(UnicodeDecodeError):
            text = raw.decode(encoding)
            if "\0" not in text:
                return text.replace("\r\n", "\n").replace("\r", "\n")
    raise UserError(f"{path} is not a text file.")


def _too_deep(path: Path) -> UserError:
    return UserError(f"{path} is nested too deeply: the limit is {MAX_NESTING} levels.")


def _within_limits(data: T, path: Path) -> T:
    level: list[Any] = [data]
    for _ in range(MAX_NESTING + 1):
        if any(type(value) is int and abs(value) > MAX_WHOLE for value in level):
            raise UserError(f"{path} has a number that is over the limit of 64 bits.")
        level = [
            inner
            for value in level
            if type(value) in (dict, list)
            for inner in (value.values() if type(value) is dict else value)
        ]
        if not level:
            return data
    raise _too_deep(path)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")  # pasted from a web page
    if LONG_KEY.search(text):
        raise _too_deep(path)
    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        hint = ' Words need straight quotes, as in name = "word".' if "value" in str(error) else ""
        raise UserError(f"{path} is not valid TOML: {error}.{hint}") from None
    return _within_limits(data, path)


def convert(data: object, shape: type[T], where: object) -> T:
    """Check plain data against a type. Numbers in quotes are read as numbers."""
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"{where}: {shortened(str(error))}.") from None


def read_json(path: Path, what: str) -> Any:
    text = read_text(path, MAX_JSON_BYTES)
    try:
        return _within_limits(msgspec.json.decode(text), path)
    except RecursionError:
        raise _too_deep(path) from None
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not a {what} file, or is damaged: {error}.") from None


def read_document(path: Path, format: str, version: int, shape: type[T]) -> T:
    """One of Wargym's JSON files, each of which names its format and that format's version."""
    return check_document(
        read_json(path, format.removeprefix("wargym-")), path, format, version, shape
    )


def _field(data: dict[Any, Any], name: str, default: object) -> object:
    return next((value for key, value in data.items() if plain_name(str(key)) == name), default)


def check_version(data: dict[Any, Any], newest: int, where: object, absent: object = 1) -> None:
    """A file that people write may leave out its `version`, and is then of the first."""
    found = _field(data, "version", absent)
    if str(found).strip().removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise UserError(
            f"{where} is of format version {quoted(found)}, and this Wargym reads versions up "
            f"to {newest}."
        )


def check_format(data: object, path: Path, format: str, version: int) -> None:
    if not isinstance(data, dict) or plain_name(str(_field(data, "format", ""))) != format:
        what = format.removeprefix("wargym-")
        raise UserError(f'{path} is not a {what} file: it lacks "format": "{format}".')
    check_version(data, version, path, None)


def check_document(data: object, path: Path, format: str, version: int, shape: type[T]) -> T:
    check_format(data, path, format, version)
    return convert(data, shape, path)


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot use {path} as a folder: {error.strerror}.") from None


def unused_path(path: Path) -> Path:
    """The path, or else the first of path-2, path-3 and so on that does not exist."""
    names = (path.with_name(f"{path.name}-{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], names) if not free.exists())


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file whole, or leave it as it was."""
    make_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def to_json(document: object, indent: int = 2) -> str:
    encoded = msgspec.json.encode(document)
    return (msgspec.json.format(encoded, indent=indent) if indent else encoded).decode() + "\n"
