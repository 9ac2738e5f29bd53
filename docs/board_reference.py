"""The board's reference page, from its docstrings and each scenario's rules."""

import inspect
import json
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import wargym
from wargym import board
from wargym.api.loading import load_ruleset

Table = Callable[[list[str], list[list[str]]], str]
RECORDS = "Option Unit Model Stats Armour Weapon Objective Terrain Zone Outline Point"
AT_ANY_KIND = ("pass", "more", "behaviour")


def _line(text: str) -> str:
    return " ".join(text.split())


def _names(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _board(table: Table) -> str:
    attributes, methods = [], []
    for name, member in vars(board.Board).items():
        if name.startswith("_"):
            continue
        text = _line(member.__doc__)
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            attributes.append([f"`{name}`", f"`{getter.__annotations__['return']}`", text])
        else:
            signature = inspect.signature(member)
            call = f"`{name}({', '.join(list(signature.parameters)[1:])})`"
            methods.append([call, f"`{signature.return_annotation}`", text])
    tables = [
        table(["attribute", "type", "meaning"], attributes),
        table(["question", "answer", "meaning"], methods),
    ]
    return "\n\n".join(["## Board", _line(board.Board.__doc__), *tables])


def _record(table: Table, record: type) -> str:
    summary, _, listed = inspect.getdoc(record).partition("Attributes:")
    texts = dict(re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", listed, re.MULTILINE))
    rows = []
    for name, sort in record.__annotations__.items():
        sort = re.sub("Holder|Status|Claim", "str", getattr(sort, "__forward_arg__", sort))
        rows.append([f"`{name}`", f"`{sort}`", _line(texts[name])])
    rows_text = table(["attribute", "type", "meaning"], rows)
    return f"## {record.__name__}\n\n{_line(summary)}\n\n{rows_text}"


def _decisions(table: Table) -> str:
    used = {}
    seen_at = json.loads(Path(__file__).with_name("tag_kinds.json").read_text())
    for name in wargym.scenario_names():
        rules = load_ruleset(name, {})
        kinds = {("kind", kind.name, f"when {kind.text}") for kind in rules.kinds.values()}
        used[name] = kinds | {("tag", tag.name, tag.text) for tag in rules.tags}
    battles = ["seize-ground", "capture-and-control", "annihilation"]
    everywhere = set.intersection(*used.values())
    in_battles = set.intersection(*(used[name] for name in battles)) - everywhere
    groups = {"In every scenario": everywhere, "In the built-in missions": in_battles}
    for name, words in used.items():
        groups[f"In {name}"] = words - everywhere - (in_battles if name in battles else set())
    parts = [
        "## Kinds of decision and tags",
        "These are the values of `board.kind` and `option.tag`. Many need a particular unit or "
        "setting to come up. For any other ruleset, see `view.rules.kinds` and `view.rules.tags`. "
        "A tag's kinds are those at which it was seen in several hundred games under random "
        "settings, so a rare one may be missing.",
    ]
    for title, words in groups.items():
        parts += [f"### {title}"] if words else []
        kinds = [[f"`{name}`", text] for sort, name, text in sorted(words) if sort == "kind"]
        tags = [
            [f"`{name}`", text, "any" if name in AT_ANY_KIND else _names(seen_at.get(name, []))]
            for sort, name, text in sorted(words)
            if sort == "tag"
        ]
        parts += [table(["kind", "meaning"], kinds)] if kinds else []
        parts += [table(["tag", "meaning", "seen at"], tags)] if tags else []
    return "\n\n".join(parts)


def board_reference(table: Table) -> str:
    records = [_record(table, getattr(board, name)) for name in RECORDS.split()]
    return "\n\n".join([_board(table), *records, _decisions(table)])
