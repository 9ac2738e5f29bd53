"""Changes of setting: which to try first, and each as a sentence."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Final

from wargym.api.loading import changed_settings, with_settings
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.settings import HOUSE, Choice, Custom
from wargym.rules.missions.vocabulary.part import Part
from wargym_training.audit.findings import Finding
from wargym_training.audit.games.metrics import TURN_CAP
from wargym_training.audit.patch.change import Change
from wargym_training.audit.ruleset.changes import change_size, far_values, nearby_values
from wargym_training.audit.ruleset.provenance import own_rules, owners
from wargym_training.audit.ruleset.wording import amendment_words, setting_words

BALANCE_KINDS: Final = ("lopsided", "matchup")


def setting_change(rules: Ruleset, settings: Mapping[str, Any]) -> Change:
    """A mission's part words itself, so its new text is the sentence."""
    sentences = []
    for name, value in settings.items():
        ids, text = owners(rules, name), setting_words(rules, name, value)
        if ids and isinstance(rules.by_id[ids[0]], Part):
            with suppress(UserError, KeyError):
                old = rules.by_id[ids[0]].text
                new = with_settings(rules, {name: value}).by_id[ids[0]].text
                text = text if new == old else amendment_words(old, new)
        sentences.append(text)
    return Change(" ".join(sentences), change_size(rules, dict(settings)), dict(settings))


def undoing_changes(rules: Ruleset, finding: Finding) -> list[Change]:
    """The designer's own changes taken back, and the rulings under which the finding vanishes."""
    undone = [{name: rules.declared[name].default} for name in changed_settings(rules)]
    ruled = [scope.settings for scope in finding.scope if scope.verdict in ("vanishes", "reverses")]
    return [
        setting_change(rules, settings)
        for settings in undone + ruled
        if settings and all(_is_a_rule(rules, name) for name in settings)
    ]


def _is_a_rule(rules: Ruleset, name: str) -> bool:
    """To play with other forces, or for longer before the engine gives up, changes no rule."""
    setting = rules.declared.get(name)
    is_menu = isinstance(setting, Choice) and setting.origin == HOUSE and not setting.lever
    return not (setting is None or name == TURN_CAP or is_menu or isinstance(setting, Custom))


def far_changes(
    rules: Ruleset, finding: Finding, live: Sequence[str]
) -> tuple[list[Change], list[Change]]:
    """Those of the settings that a finding names or that are there for tuning; and the rest.

    `live` are the ids of the rules that took effect in its games.
    """
    subject, scenario = set(finding.subject), rules.scenario
    own = {rule.id for rule in own_rules(rules)}.intersection(live)
    handicaps = " ".join([*scenario.bonuses.values(), *scenario.penalties.values()]).split()

    def rank(name: str) -> int:
        ids, is_uneven = set(owners(rules, name)), finding.kind in BALANCE_KINDS
        is_size = name.endswith("_points") and not any(
            isinstance(rules.by_id[i], Part) for i in ids
        )
        if name in subject or ids & subject or (is_uneven and is_size):
            return 0
        if rules.declared[name].lever or (is_uneven and name in handicaps):
            return 1
        return 2 if ids & own or not ids else 3

    def changes(*ranks: int) -> list[Change]:
        return [
            setting_change(rules, {name: value})
            for name in sorted(rules.declared, key=rank)
            if rank(name) in ranks and _is_a_rule(rules, name)
            for value in far_values(rules, rules.declared[name])
        ]

    return changes(0, 1), changes(2, 3)


def nearby_changes(rules: Ruleset, change: Change) -> list[Change]:
    """For a change of one number, other values near it."""
    if len(change.settings) != 1 or change.edits or change.added or change.omitted:
        return []
    [(name, far)] = change.settings.items()
    return [setting_change(rules, {name: value}) for value in nearby_values(rules, name, far)]
