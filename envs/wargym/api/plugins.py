"""Finding scenarios, agents and house rules: by entry point, by module, or in a user's file."""

import hashlib
import importlib
import os
import sys
import traceback
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from wargym.core.errors import UserError, find_name, unknown
from wargym.core.rule import Rule
from wargym.data.files import read_text


@dataclass(frozen=True)
class Source:
    """A user's Python file. It carries its text, so that a worker needs no access to the file."""

    path: str
    text: str

    @staticmethod
    def read(path: str | Path) -> "Source":
        if Path(path).suffix.lower() != ".py":
            raise UserError(f"{path} is not a Python file: its name must end in .py.")
        return Source(str(path), read_text(Path(path)))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    def module(self) -> ModuleType:
        """Run the file, once in each process."""
        # Two copies of one file are two modules: each may read what lies beside it.
        place = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:8]
        name = f"wargym_user_{self.digest}_{place}"
        if name in sys.modules:
            return sys.modules[name]
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = self.path
        try:
            exec(compile(self.text, self.path, "exec"), module.__dict__)
        except Exception as error:
            del sys.modules[name]
            raise UserError(
                f"Cannot load {self.path}: {describe_failure(error, self.path)}"
            ) from error
        return module


def describe_failure(error: Exception, path: str) -> str:
    """An exception in one line, with the last line of `path` that it passed through."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    where = f" (line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{where}"


@cache
def installed(group: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=group)}


@dataclass(frozen=True)
class Reference:
    """Something named by `module:attribute` or `file.py:attribute`."""

    home: str | Source
    attribute: str

    @staticmethod
    def parse(what: str, spec: str, group: str) -> "Reference":
        """An installed name in the entry point group, or either long form."""
        home, colon, attribute = spec.rpartition(":")
        if spec.lower().endswith(".py"):
            raise UserError(f"Name the {what} in {spec} too, as {spec}:NAME.")
        if not colon:
            point = installed(group)[find_name(what, spec, installed(group))]
            return Reference(point.module, point.attr)
        return Reference(Source.read(home) if home.lower().endswith(".py") else home, attribute)

    def load(self) -> Any:
        if isinstance(self.home, Source):
            module, name = self.home.module(), self.home.path
        else:
            try:
                module, name = importlib.import_module(self.home), self.home
            except (ImportError, ValueError, TypeError) as error:
                raise UserError(f"Cannot import {self.home!r}: {error}.") from None
        if not hasattr(module, self.attribute):
            own = [
                k
                for k, v in vars(module).items()
                if getattr(v, "__module__", "") == module.__name__
            ]
            raise unknown(f"name in {name}:", self.attribute, own)
        return getattr(module, self.attribute)


def rules_in(source: Source) -> list[type[Rule]]:
    """The rules that a file defines, in the order written."""
    module = source.module()
    found = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Rule)
        if value.__module__ == module.__name__ and value.id
    ]
    if not found:
        raise UserError(f"{source.path} defines no subclass of wargym.Rule that has an id.")
    return found
