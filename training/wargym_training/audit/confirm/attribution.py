"""Which rules a finding comes from: by undoing the designer's changes, and by weaker signs."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final

import numpy as np

from wargym.api.loading import build_ruleset, changed_settings, with_settings
from wargym.api.plugins import Source, rules_in
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym_training.arena.results import Floats
from wargym_training.audit.confirm.tested import MIN_GAMES, TestedClaim
from wargym_training.audit.findings import RuleInvolved
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.series import Series
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.ruleset.changes import format_change
from wargym_training.audit.ruleset.provenance import own_rules, own_tags, owners

MAX_NAMED: Final = 4
MAX_UNDONE: Final = 6
CLEAR_ERRORS: Final = 2.5
MIN_RATIO: Final = 2.0  # times as often


def _undoings(rules: Ruleset) -> Iterator[tuple[str, list[str], Ruleset]]:
    """Each of the designer's changes undone alone: in words, what it names, and the rules then."""
    changed = changed_settings(rules)
    for entry in rules.recipe.house:
        with suppress(UserError):
            others = tuple(other for other in rules.recipe.house if other is not entry)
            bare = build_ruleset(replace(rules.recipe, house=others, settings="{}"))
            without = with_settings(bare, {k: v for k, v in changed.items() if k in bare.declared})
            if isinstance(entry, Source):
                yield f"without {Path(entry.path).name}", _at_work(rules, entry), without
            else:
                yield f"without {entry.id}", [entry.id], without
    for name in changed:
        with suppress(UserError):
            default = {name: rules.declared[name].default}
            yield f"back at {format_change(default)[:60]}", [name], with_settings(rules, default)


def _at_work(rules: Ruleset, file: Source) -> list[str]:
    return [rule.id for rule in rules_in(file) if rules.by_id[rule.id] in rules.active]


def find_causes(sim: Simulator, tested: TestedClaim, steps: float) -> list[tuple[str, list[str]]]:
    """The changed settings and house rules without which a finding is clearly weaker."""
    evaluation, experiment = tested.evaluation, tested.evaluation.experiment.minimal()
    undone: list[tuple[str, list[str], Evaluation]] = []
    cost = len(experiment.conditions) * sim.steps_per_game
    most = min(MAX_UNDONE, int(steps / cost / MIN_GAMES))
    for words, names, rules in _undoings(evaluation.rules):
        with suppress(UserError):  # a condition may set what a house rule declared
            if rules.sides == evaluation.rules.sides and len(undone) < most:
                undone.append((words, names, Evaluation(rules, experiment, experiment.seed)))
    games = int(steps / max(1, len(undone)) / cost)
    evaluate(sim, [(other, min(max(MIN_GAMES, games), evaluation.games)) for _, _, other in undone])
    found = []
    for words, names, other in undone:
        if tested.claim.kind == "trap" and other.mean("score", 1) <= evaluation.mean("score", 1):
            continue  # the option hurts as much as ever, and there is only less to lose
        for criterion in (
            t for t in experiment.criteria if t.metric != "score" or t.baseline is not None
        ):
            now, then = evaluation.result(criterion), other.result(criterion)
            if now.mean - then.mean > max(CLEAR_ERRORS * math.hypot(now.error, then.error), 0.05):
                what = "effect" if criterion == experiment.criteria[0] else criterion.measure
                fall = f"the {what} falls from {now.mean:+.2f} to {then.mean:+.2f}"
                found.append(
                    (f"{words}, {fall} ({other.games:,} games, with the same policies)", names)
                )
                break
    return found


def _rate(runs: list[Series]) -> Floats:
    played = [series for series in runs if len(series)]
    return np.asarray(sum(s.results.fired for s in played) / sum(len(s) for s in played))


def _most_used(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    """The scenario's rules that fire far more often in the exploit than in its baseline."""
    baseline = evaluation.experiment.criteria[0].baseline
    if baseline is not None:
        here, there = _rate(evaluation.series[0]), _rate(evaluation.series[baseline])
        excess = (here + 0.2) / (there + 0.2)
        for rule in sorted(own_rules(evaluation.rules), key=lambda rule: -excess[rule.slot])[:2]:
            if excess[rule.slot] >= MIN_RATIO:
                rates = f"{here[rule.slot]:.1f} times a game, against {there[rule.slot]:.1f}"
                yield (
                    rule.id,
                    f"it fires {rates} ({evaluation.experiment.conditions[baseline].name})",
                )


def rules_involved(tested: TestedClaim, causes: list[tuple[str, list[str]]]) -> list[RuleInvolved]:
    """From the strongest evidence to the weakest."""
    rules = tested.evaluation.rules
    own = {rule.id for rule in own_rules(rules)}
    named: dict[str, str] = {}
    for why, names in causes:
        ids = [
            id for name in names for id in ([name] if name in rules.by_id else owners(rules, name))
        ]
        # Of a file's rules, those that the finding is about; failing that, those that fired.
        about = {id for name in tested.claim.subject for id in owners(rules, name)}
        fired = [id for id in ids if _rate(tested.evaluation.series[0])[rules.by_id[id].slot]]
        likeliest = [id for id in ids if id in about] or fired or ids
        named |= {id: why for id in likeliest[:2] if id not in named}
    is_about_endings = tested.claim.kind in ("stall", "lopsided")
    ordinary = {tag.name for tag in rules.tags} - own_tags(rules)
    for name in tested.claim.subject:
        if name in rules.by_id:
            is_lottery = tested.claim.kind == "lottery"
            why = "whether it fires in the set-up tells the winner"
            named.setdefault(name, why if is_lottery else "the recipe sets it off")
        elif name not in ordinary or not is_about_endings:
            for id in sorted(owners(rules, name), key=lambda id: id not in own)[:2]:
                named.setdefault(id, f"it declares {name}")
    for id, why in _most_used(tested.evaluation) if not own & set(named) else []:
        named.setdefault(id, why)
    return [RuleInvolved(id, why) for id, why in named.items()][:MAX_NAMED]
