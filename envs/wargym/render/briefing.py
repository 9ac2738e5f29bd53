"""A scenario or a mission said back in plain words."""

from functools import lru_cache
from typing import Final

from msgspec import Struct

from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.core.settings import BASE
from wargym.render.guides.guide import guide_of, with_inches
from wargym.rules.missions.endings import (
    FIXED_LENGTH,
    GO_ON,
    LONGEST,
    SHORTEST,
    TURNS,
    EndRule,
    GameLength,
    Scoring,
    WipeOut,
)
from wargym.rules.missions.ledger import ledger_of
from wargym.rules.missions.muster import army_notes, reader_of
from wargym.rules.missions.parts.referee import WIPE_OUT, Referee
from wargym.rules.missions.parts.terms import Premise
from wargym.rules.missions.vocabulary.part import parts_of
from wargym.rules.missions.vocabulary.words import listed, spelt

HEADINGS: Final = {
    "Armies": ["limit", "roles"],
    "Table and deployment": ["zone", "deployment", "allow", "reserve"],
    "Objectives": ["markers", "hull-points", "carrying", "target"],
    "Special rules": ["darkness", "recycle", "ability", "event"],
    "Length": [],
    "Scoring": ["score"],
    "Victory": ["victory"],
}
WIPE_OUTS: Final = {
    "loses": "An army that is wiped out loses at once.",
    "plays-on": "If an army is wiped out, the other plays the remaining turns.",
    "ends-game": "If an army is wiped out, the battle ends and the score is counted.",
}
# A rule says how to win if one of the words of its id, between dots, is among these.
WINNING_WORDS: Final = {"victory", "objective", "mission", "beacon", "bonus", "divide", "end"}
SAID_ELSEWHERE: Final = {s.name for s in (TURNS, FIXED_LENGTH, SHORTEST, LONGEST, GO_ON, WIPE_OUT)}
COUNTING: Final = ("score", "victory", "event", "ability")


class Briefing(Struct):
    title: str
    opening: list[str]
    sections: dict[str, list[str]]  # by heading

    def text(self) -> str:
        parts = [
            f"{name}\n" + "\n".join(f"- {line}" for line in lines)
            for name, lines in self.sections.items()
        ]
        return "\n\n".join(["\n".join([self.title, *self.opening]), *parts])


def _said(rule: Rule) -> str:
    return (rule.text or rule.id) + (f" (Ruling: {rule.ruling})" if rule.ruling else "")


def _army_name(value: object) -> str:
    if isinstance(value, list):
        return "one of " + listed([_army_name(army) for army in value], "or")
    return str(value.get("name") or value.get("source") if isinstance(value, dict) else value)


def _table(rules: Ruleset) -> str:
    settings, chart = rules.settings, rules.settings["map"]
    if chart is not None:
        return f'The table is a fixed map, {chart["width"]:g}" by {chart["depth"]:g}".'
    size = f'{settings["table_width"]:g}" by {settings["table_depth"]:g}"'
    return f"The table is {size}, with {settings['terrain']} terrain drawn for each game."


def _length(rules: Ruleset) -> str:
    settings = rules.settings
    if fixed := settings[FIXED_LENGTH.name] or settings.get(TURNS.name):
        return f"The battle lasts {fixed} game turns."
    return (
        f"The battle lasts {settings[SHORTEST.name]} to {settings[LONGEST.name]} game turns. After "
        f"turn {settings[SHORTEST.name]} a D6 is rolled, and a {settings[GO_ON.name]}+ brings "
        "another turn. Each later roll must be 1 higher."
    )


def _changed_settings(rules: Ruleset) -> list[str]:
    """Those of the base game, whose rules are worded with their usual numbers."""
    usual = {s.name: s for rule in rules.listed for s in rule.settings if rule.origin == BASE}
    return [
        f"{name} is {rules.settings[name]}, and not {setting.default}. {setting.text}"
        for name, setting in usual.items()
        if name not in SAID_ELSEWHERE and rules.settings[name] != setting.default
    ]


def _is_idle_lever(rules: Ruleset, rule: Rule) -> bool:
    return ".lever." in rule.id and all(rules.settings[s.name] == s.default for s in rule.settings)


def _of_own_rules(rules: Ruleset) -> dict[str, list[str]]:
    """For a scenario that is not made of parts."""
    own = [r for r in rules.active if rules.origin_of(r) != BASE and not _is_idle_lever(rules, r)]
    deciding = [rule for rule in own if not WINNING_WORDS.isdisjoint(rule.id.split("."))]
    deciding.sort(key=lambda rule: "victory" not in rule.id)
    deciding += [
        rule
        for rule in rules.active
        if isinstance(rule, EndRule | Scoring | WipeOut) and rule not in deciding
    ]
    length = "It goes on until one of the ways to win comes about."
    if rules.find(GameLength) is not None:
        length = _length(rules)
    elif turns := rules.settings.get(TURNS.name):
        length = f"The battle lasts {turns} game turns at most."
    primer = guide_of(rules).primer(rules)
    rest = [rule for rule in own if rule not in deciding]
    return {
        "How to win": [with_inches(f"{rule.text} {rule.ruling}".strip()) for rule in deciding],
        **primer,
        "Length": [length],
        "Rules": [with_inches(_said(rule)) for rule in (deciding + rest if primer else rest)],
    }


@lru_cache(maxsize=128)
def briefing_of(rules: Ruleset) -> Briefing:
    """Of any scenario, from what its rules and parts declare."""
    scenario, parts = rules.scenario, parts_of(rules).all
    premise = next((part for part in parts if isinstance(part, Premise)), None)
    if premise is None:
        own = {heading: lines for heading, lines in _of_own_rules(rules).items() if lines}
        return Briefing(scenario.title or rules.name, [scenario.summary], own)
    sections = {
        heading: [_said(part) for sort in sorts for part in parts if part.sort == sort]
        for heading, sorts in HEADINGS.items()
    }
    armies = [name for name, setting in rules.declared.items() if reader_of(setting)]
    sections["Armies"][:0] = [
        f"{name.removesuffix('_army').title()} has {_army_name(rules.settings[name])}."
        for name in armies
    ]
    sections["Armies"] += army_notes(rules)
    settings = rules.settings
    sections["Table and deployment"].insert(0, _table(rules))
    sections["Length"] = [_length(rules), WIPE_OUTS[settings[WIPE_OUT.name]]]
    if any(part.sort == "markers" for part in parts):
        sections["Objectives"].append(
            "Unless a rule here says otherwise, a side holds a marker if it has a Troops unit "
            f'within {settings["holding_range"]:g}" and the enemy has no unit that near. Vehicles, '
            "swarms and fleeing units never hold, but Troops do from inside a transport."
        )
    if any("table quarter" in part.text for part in parts if part.sort in COUNTING):
        sections["Objectives"].append(
            "A side holds a quarter if a scoring unit has its middle there, and the enemy has no "
            "model there that is not fleeing."
        )
    if bonuses := [f'"{spelt(name)}"' for name in ledger_of(rules).bonuses]:
        sections["Scoring"].append(
            f"These add to a side's points, and decide nothing: {listed(bonuses)}."
        )
    sections["Scoring"].append(Referee.ruling)
    sections["Victory"].append(
        "The first of these that finds a winner decides. If none does, it is a draw."
        if len(sections["Victory"]) > 1
        else "If that finds no winner, it is a draw."
    )
    sections["House rules"] = [_said(rules.by_id[id]) for id in rules.house_ids]
    sections["Changes to the base game"] = _changed_settings(rules)
    opening = [_said(premise), *([f"From {premise.source}"] if premise.source else [])]
    return Briefing(scenario.title, opening, {k: lines for k, lines in sections.items() if lines})
