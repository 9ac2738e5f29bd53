"""Dropping a house rule, or limiting an option. Each change is itself a file of house rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from wargym.api.loading import build_ruleset
from wargym.api.plugins import Source, rules_in
from wargym.core.ruleset import Ruleset
from wargym_agents.plan.wording import tag_words
from wargym_training.audit.hunt.mutations import LATE_TURN
from wargym_training.audit.patch.change import Change
from wargym_training.audit.ruleset.changes import DROP_SIZE
from wargym_training.audit.ruleset.provenance import own_tags, owners
from wargym_training.audit.ruleset.wording import rule_name

DROPPING: Final = '''\
"""A patch that Wargym wrote. Give it with --house-rules, after your own files."""

from wargym import Rule


class Dropped(Rule):
    id = {id!r}  # so it takes that rule's place
    text = {text!r}

    def applies(self, settings):
        return False
'''
LIMITING: Final = '''\
"""A patch that Wargym wrote. Give it with --house-rules, after any files of your own."""

from wargym import Kind, Rule


class Limit(Rule):
    id = {id!r}
    text = {text!r}
    kinds = [{kinds}]

    def restrict(self, game, unit, decision):
        others = [option for option in decision.options if option.tag != {tag!r}]
        if {barred}others and decision.keep(others):
            game.note(self)
'''
# When the option is barred, that in words, and the size of the change.
LIMITS: Final = [
    (f"game.turn < {LATE_TURN} and ", f"before turn {LATE_TURN}", 1.0),
    (f"game.turn >= {LATE_TURN} and ", f"after turn {LATE_TURN - 1}", 1.2),
    ("", "at all", 2.5),
]


def dropping_changes(rules: Ruleset, subject: Sequence[str], path: Path) -> list[Change]:
    """One for each house rule, those that a finding names first. `path` is for the new file."""
    built_in = build_ruleset(replace(rules.recipe, house=(), settings="{}")).by_id
    sources = [entry for entry in rules.recipe.house if isinstance(entry, Source)]
    files = {rule.id: source for source in sources for rule in rules_in(source)}
    changes = []
    for id in sorted(rules.house_ids, key=lambda id: id not in subject):
        rule = rules.by_id[id]
        if rule not in rules.active:
            continue
        if id not in built_in:
            text = f"Do not use the house rule {rule_name(rule)}."
            source = Source(str(path), DROPPING.format(id=id, text=text))
            changes.append(Change(text, DROP_SIZE, added=(source,)))
        elif id in files:  # only leaving its file out brings back the rule that it replaced
            text = f"Do not use the house rules in {Path(files[id].path).name}."
            changes.append(Change(text, DROP_SIZE, omitted=(files[id],)))
    return changes


def limiting_changes(rules: Ruleset, subject: Sequence[str], path: Path) -> Iterator[Change]:
    """For each of the scenario's own options that a finding names."""
    own = own_tags(rules)
    for tag in (name for name in subject if name in own):
        kinds = {kind.name: kind for id in owners(rules, tag) for kind in rules.by_id[id].kinds}
        made = ", ".join(f"Kind{(k.name, k.text, k.passing, k.added)!r}" for k in kinds.values())
        for barred, when, size in LIMITS if kinds else []:
            text = f'Nobody may "{tag_words(rules, tag)}" {when}.'
            code = LIMITING.format(id=f"patch.{tag}", text=text, kinds=made, tag=tag, barred=barred)
            yield Change(text, size, added=(Source(str(path), code),))
