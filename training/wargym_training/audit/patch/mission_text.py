"""Saving a patched mission as a copy of the designer's file, with its comments and layout.

tomlkit gathers all the parts of one sort in one place, and takes the comment above a part for the
end of the part before. So the text is first cut into sections, and each is edited alone.
"""

import difflib
import os
import re
import textwrap
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import tomli_w
import tomlkit
from tomlkit.exceptions import TOMLKitError

import wargym
from wargym.core.errors import UserError, plain_name
from wargym.data.files import toml_text, write_atomically
from wargym.scenarios.mission.content.form import PART_FORMS
from wargym.scenarios.mission.content.reading import MissionFile, read_mission
from wargym.scenarios.mission.content.tuning import fields_of
from wargym_training.audit.patch.mission_data import NAMING_FILES, Data, content_of

TABLES: Final = ("allow", "settings")
HEADER: Final = re.compile(r"""\s*\[\[?\s*["']?([\w -]+?)["']?\s*\]\]?\s*(#.*)?""")


@dataclass
class Section:
    """The top of a file, or one table or part, with the blank lines and comments above it."""

    sort: str
    above: str
    text: str

    def values(self) -> Data:
        return dict(self._table(tomlkit.parse(self.text)).unwrap())

    def _table(self, document: tomlkit.TOMLDocument) -> Any:
        table = next(iter(document.values())) if self.sort else document
        return table[0] if isinstance(table, list) else table

    def update(self, old: Data, new: Data) -> None:
        document = tomlkit.parse(self.text)
        _update(self._table(document), old, new)
        self.text = document.as_string()


def save_mission(mission: MissionFile, source: Path | None, path: Path, note: str) -> str:
    """Write a mission as an edited copy of `source`, and return the lines that differ.

    If that copy would not be this very mission, as when the source has been edited meanwhile, the
    mission is written out afresh, and nothing is returned.
    """
    lines = textwrap.wrap(f"{note} Written by Wargym {wargym.__version__}.", 98)
    heading = "".join(f"# {line}\n" for line in lines)
    content = content_of(mission)
    if source is not None:
        with suppress(UserError, TOMLKitError, ValueError):
            text = toml_text(source).rstrip("\n") + "\n"
            edited = _edited(text, content_of(read_mission(source)), content)
            write_atomically(path, heading + _moved(edited, source.parent, path.parent))
            if _placeless(content_of(read_mission(path))) == _placeless(content):
                return _difference(text, edited)
    write_atomically(path, heading + tomli_w.dumps(content))
    return ""


def _placeless(value: Any) -> Any:
    """An army remembers the path by which it was found."""
    if isinstance(value, dict):
        return {key: _placeless(item) for key, item in value.items() if key != "source"}
    return [_placeless(item) for item in value] if isinstance(value, list) else value


def _difference(old: str, new: str) -> str:
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=3, lineterm=""))
    return "\n".join("..." if line.startswith("@@") else line for line in lines[3:])


def _spelt(key: str) -> str:
    return plain_name(key).replace("-", "_")


def _sections(text: str) -> list[Section]:
    """The last holds only the comments at the end."""
    sections, loose = [Section("", "", "")], ""
    for line in text.splitlines(keepends=True):
        header = HEADER.fullmatch(line.rstrip())
        if header and _spelt(header[1]) in (*PART_FORMS, *TABLES):
            sections.append(Section(_spelt(header[1]), loose, line))
            loose = ""
        elif not line.strip() or line.lstrip().startswith("#"):
            loose += line
        else:
            sections[-1].text += loose + line
            loose = ""
    return [*sections, Section("end", loose, "")]


def _joined(sections: list[Section]) -> str:
    return "".join(section.above + section.text for section in sections)


def _add(sections: list[Section], sort: str) -> Section:
    """After the last of its sort, or else at the end."""
    places = [at + 1 for at, section in enumerate(sections) if section.sort == sort]
    section = Section(sort, "\n", f"[{sort}]\n" if sort in TABLES else f"[[{sort}]]\n")
    sections.insert(places[-1] if places else -1, section)
    return section


def _edited(text: str, old: Data, new: Data) -> str:
    sections = _sections(text)
    tops = [{k: v for k, v in d.items() if k not in (*PART_FORMS, *TABLES)} for d in (old, new)]
    sections[0].update(*tops)
    for sort in TABLES:
        if old.get(sort) != new.get(sort):
            table = next((s for s in sections if s.sort == sort), None) or _add(sections, sort)
            table.update(old.get(sort, {}), new.get(sort, {}))
    for sort in PART_FORMS:
        if old.get(sort) != new.get(sort):
            by_name = [{part["name"]: part for part in data.get(sort, [])} for data in (old, new)]
            _edit_parts(sections, sort, *by_name)
    return _joined(sections)


def _edit_parts(sections: list[Section], sort: str, old: Data, new: Data) -> None:
    own = {}
    for index, section in enumerate(s for s in sections if s.sort == sort):
        typed = {_spelt(key): value for key, value in section.values().items()}.get("name")
        own[plain_name(str(typed or (f"{sort}-{index + 1}" if index else sort)))] = section
    if sort == "victory" and not own:
        old = {}  # a file's own tests replace all those of the file that it extends
    usual = {f.encode_name: f.default for f in fields_of(PART_FORMS[sort])}
    for name, part in new.items():
        # A key that goes back to its default says so, or the file that this extends would show.
        lost = [key for key in old.get(name, {}) if key not in part]
        part = part | {key: usual[key] for key in lost if isinstance(usual[key], str | int)}
        if name in own:
            own[name].update(old[name], part)
        elif part != old.get(name):
            is_unnamed = name not in old and name.rstrip("-0123456789") == sort
            _add(sections, sort).update(old.get(name, {}) | {"name": name * is_unnamed}, part)
    gone = [name for name in old if name not in new]
    for section in (own[name] for name in gone if name in own):
        section.text = textwrap.indent(section.text, "# ")
        section.sort = "comment"
    if inherited := [name for name in gone if name not in own]:
        top = {_spelt(key): value for key, value in sections[0].values().items()}
        sections[0].update({}, {"without": [*_listed(top.get("without", [])), *inherited]})


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _update(table: MutableMapping[str, Any], old: Data, new: Data) -> None:
    """Change only the keys that differ, under the spelling that the file has for them."""
    typed = {_spelt(key): key for key in table}
    for key in old | new:
        if old.get(key) == new.get(key):
            continue
        name = typed.get(_spelt(key), _spelt(key))
        if key not in new:
            table.pop(name, None)
        elif isinstance(table.get(name), MutableMapping) and isinstance(new[key], dict):
            _update(table[name], old[key], new[key])
        else:
            table[name] = _inline(new[key])


def _inline(value: Any) -> Any:
    if isinstance(value, Mapping):
        pairs = (
            f"{tomlkit.key(k).as_string()} = {_inline(v).as_string()}" for k, v in value.items()
        )
        return tomlkit.value(f"{{ {', '.join(pairs)} }}")
    if isinstance(value, list):
        return tomlkit.value(f"[{', '.join(_inline(item).as_string() for item in value)}]")
    return tomlkit.item(int(value) if isinstance(value, float) and value.is_integer() else value)


def _moved(text: str, home: Path, folder: Path) -> str:
    """With the files that it names, which lie beside the original, found from another folder."""

    def path_to(value: Any) -> Any:
        if isinstance(value, list):
            return [path_to(item) for item in value]
        if isinstance(value, str) and Path(value).suffix and os.path.isfile(home / value):
            return Path(os.path.relpath((home / value).resolve(), folder.resolve())).as_posix()
        if isinstance(value, str) and "," in value:
            return ", ".join(path_to(part.strip()) for part in value.split(","))
        return value

    sections = _sections(text)
    top = sections[0].values()
    named = {key: value for key, value in top.items() if _spelt(key) in ("extends", *NAMING_FILES)}
    sections[0].update(named, {key: path_to(value) for key, value in named.items()})
    return _joined(sections)
