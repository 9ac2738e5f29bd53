"""`dead-rule`: one of the scenario's own rules never takes effect, or changes nothing when it does.

These are outside the limit on claims: they rest on a count, and not on a comparison.
"""

from contextlib import suppress
from typing import Final

import numpy as np

from wargym.api.loading import changed_settings, with_settings
from wargym.core.errors import UserError
from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.core.settings import Choice, Number, Switch, Whole
from wargym.render.moments import moment_of
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import game_seeds
from wargym_training.arena.stats import rate_interval
from wargym_training.audit.budget import SPOT_CHECK_SHARE
from wargym_training.audit.findings import CONFIRMED, DEAD_RULE, LEAD, Finding, RuleInvolved
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, profile_of
from wargym_training.audit.games.series import Agents, Series, extend
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.traces import TraceOptions
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.ruleset.changes import DIE_RANGE, far_values, format_change
from wargym_training.audit.ruleset.provenance import own_rules, recent_rules
from wargym_training.audit.search.context import AuditContext
from wargym_training.learn.best_response import REFERENCE_BOT
from wargym_training.learn.evaluator import SeedStream

ENOUGH_GAMES: Final = 3_000
ENOUGH_FIRINGS: Final = 100  # games in which it fires, and leaving it out changes nothing
MAX_REPLAYED: Final = 1_000
GAMES_PER_TRY: Final = 10
ROUNDS: Final = (2, 6, 16, 36)  # games
RARELY: Final = 0.05


def find_dead_rules(context: AuditContext) -> list[Finding]:
    """Those that the designer's own changes touch come first."""
    sim, rules, recent = context.sim, context.rules, recent_rules(context.rules)
    seeds = context.stages.begin("Confirming: rules that do nothing")
    fired = sim.fired(rules)
    suspects = [r for r in own_rules(rules) if not _is_switched_off(rules, r, fired[r.slot] > 0)]
    idle = _changing_nothing(context, [rule for rule in suspects if fired[rule.slot]], seeds)
    silent = _never_firing(context, [r for r in suspects if not sim.fired(rules)[r.slot]], seeds)
    return sorted(idle + silent, key=lambda finding: not recent.intersection(finding.subject))


def _is_switched_off(rules: Ruleset, rule: Rule, has_fired: bool) -> bool:
    """An optional rule is meant to be idle until its lever is pulled, or its file is given."""
    levers = [setting for setting in rule.settings if setting.lever or setting.default == {}]
    unpulled = all(rules.settings[lever.name] == lever.default for lever in levers)
    return rule.standing or (bool(levers) and unpulled and not has_fired)


def _varied(rules: Ruleset, best: Agents | None = None) -> dict[str, AgentSpec]:
    """Good play in most games, and random play in the rest."""
    teacher, wild = AgentSpec.parse(REFERENCE_BOT), AgentSpec.parse("random")
    return {
        side: AgentSpec.mixing("varied", [(0.7, best[side] if best else teacher), (0.3, wild)])
        for side in rules.sides
    }


def _waking_settings(
    context: AuditContext, dead: list[Rule], seeds: SeedStream
) -> dict[str, tuple[str, object]]:
    """For each dead rule, if one is found, a single change of setting under which it fires."""
    sim, rules = context.sim, context.rules
    games = sim.games_for(context.config.search_steps * SPOT_CHECK_SHARE)
    undoing = [(name, rules.declared[name].default) for name in changed_settings(rules)]
    settings = [rules.declared[setting.name] for rule in dead for setting in rule.settings]
    numbers = [setting for setting in settings if isinstance(setting, Whole | Number)]
    tries = undoing + [
        (s.name, end) for s in numbers if s.high - s.low <= DIE_RANGE for end in (s.low, s.high)
    ]
    settings += [s for s in rules.declared.values() if isinstance(s, Choice | Switch)]
    tries += [(s.name, v) for s in dict.fromkeys(settings) for v in far_values(rules, s)]
    played, seed = [], seeds.next_seed()
    for number, (name, value) in enumerate(tries[: len(undoing) + games // GAMES_PER_TRY]):
        with suppress(UserError):  # the value may not go with the other settings
            changed = with_settings(rules, {name: value})
            series = Series(
                changed, {"all": _varied(rules)[rules.sides[0]]}, changed.sides[0], seed
            )
            count = games // len(undoing) if number < len(undoing) else 0
            played.append((name, value, series, max(count, GAMES_PER_TRY)))
    extend(sim, [(series, count) for _, _, series, count in played])
    woken: dict[str, tuple[str, object]] = {}
    for name, value, series, _ in played:
        for rule in dead:
            other = series.rules.by_id.get(rule.id)
            if other is not None and series.results.fired[other.slot]:
                woken.setdefault(rule.id, (name, value))
    return woken


def _never_firing(context: AuditContext, dead: list[Rule], seeds: SeedStream) -> list[Finding]:
    """One finding for all the rules that one setting wakes, and one for each family of the rest."""
    if not dead:
        return []
    rules, folder = context.rules, context.folder
    games, woken = context.sim.games_under(rules), _waking_settings(context, dead, seeds)
    agents, seed = _varied(rules), seeds.next_seed()
    replay = folder.save_replay(rules, agents, game_seeds(seed, 1)[0], DEAD_RULE)[0]
    command = folder.match_command(agents, DEAD_RULE, seed, ENOUGH_GAMES)
    groups: dict[tuple[bool, str], list[Rule]] = {}
    for rule in dead:
        family = woken[rule.id][0] if rule.id in woken else rule.id.rpartition(".")[0] or rule.id
        groups.setdefault((rule.id in woken, family), []).append(rule)
    findings: list[Finding] = []
    for group in groups.values():
        ids = [rule.id for rule in group]
        title = f"The rule {ids[0]} never takes effect."
        if ids[1:]:
            title = f"The rules {', '.join(ids[:-1])} and {ids[-1]} never take effect."
        changes = list(dict.fromkeys(format_change(dict([woken[id]])) for id in ids if id in woken))
        why = (
            f"There was one with {' or '.join(changes)}, so these settings are the cause."
            if changes
            else "Nor was there with any single change of setting that was tried. Either it is out "
            "of reach, or it needs play that no agent explored."
        )
        findings.append(
            Finding(
                kind=DEAD_RULE,
                side="all",
                status=CONFIRMED if games >= ENOUGH_GAMES else LEAD,
                title=title,
                subject=[*ids, *dict.fromkeys(woken[id][0] for id in ids if id in woken)],
                measure="share of games in which it fires",
                effect=0.0,
                ci=rate_interval(0, games),
                games=games,
                evidence=f"There was no firing in {games:,} games of passive, random, scripted and "
                f"learned play. {why}",
                recipe="\n".join(f"Leave out this rule: {rule.text or rule.id}" for rule in group),
                name=f"{DEAD_RULE}-{len(findings) + 1}",
                rules=[RuleInvolved(id, "never fires") for id in ids],
                replay=replay,
                reproduce=command,
            )
        )
    return findings


def _unchanged_games(
    sim: Simulator, rules: Ruleset, agents: Agents, ids: list[str], seeds: SeedStream
) -> dict[str, int]:
    """The rules whose absence changed no game, and in how many games each fired.

    Most change the first game that they fire in, so only a few are played for long.
    """
    fired = dict.fromkeys(ids, 0)
    for count in ROUNDS:
        if fired:
            series = Series(
                rules, agents, rules.sides[0], seeds.next_seed(), TraceOptions(without=(*fired,))
            )
            extend(sim, [(series, count)])
            columns = zip(fired, series.results.changed.T, strict=True)
            fired = {id: fired[id] + int((c == 0).sum()) for id, c in columns if not (c == 1).any()}
    return fired


def _may_be_idle(rules: Ruleset, rule: Rule) -> bool:
    """Some rules only give a name to what other code does, often with their number.

    Wargym's own are known to, so those are suspects only once a setting has been changed.
    """
    if rule.id in recent_rules(rules):
        return True
    at_nought = any(repr(setting.default) in ("0", "0.0") for setting in rule.settings)
    return not type(rule).__module__.startswith("wargym.") and (at_nought or not rule.settings)


def _changing_nothing(context: AuditContext, live: list[Rule], seeds: SeedStream) -> list[Finding]:
    sim, folder, budget = context.sim, context.folder, context.config.search_steps
    side, agents = context.rules.sides[0], _varied(context.rules, context.agents)
    changed = changed_settings(context.rules)
    suspects = [r.id for r in live if context.is_trusted and _may_be_idle(context.rules, r)]
    fired = _unchanged_games(sim, context.rules, agents, suspects, seeds)
    findings: list[Finding] = []
    for id in (id for id, count in fired.items() if count >= 5):
        undone = {s.name: s.default for s in context.rules.by_id[id].settings if s.name in changed}
        if undone and id not in context.rules.house_ids:
            if _unchanged_games(sim, with_settings(context.rules, undone), agents, [id], seeds):
                continue
        criterion = Criterion(
            "share of the games in which it fires that it changes", "changed", 0.0, None
        )
        condition = Condition("varied play", [profile_of(agents)])
        evaluation = Evaluation(
            context.rules,
            Experiment(side=side, subject=id, conditions=[condition], criteria=[criterion]),
            seeds.next_seed(),
        )
        needed = min(MAX_REPLAYED, int(1.4 * ENOUGH_FIRINGS * sum(ROUNDS) / fired[id]))
        evaluate(sim, [(evaluation, min(needed, sim.games_for(budget * 4 * SPOT_CHECK_SHARE)))])
        if evaluation.effect.games and evaluation.effect.mean == 0.0:
            findings.append(_idle_finding(evaluation, folder, f"idle-rule-{len(findings) + 1}"))
    return findings


def _idle_finding(evaluation: Evaluation, folder: OutputFolder, name: str) -> Finding:
    experiment, series, games = (
        evaluation.experiment,
        evaluation.series[0][0],
        evaluation.effect.games,
    )
    rule, interval = evaluation.rules.by_id[experiment.subject], rate_interval(0, games)
    seed = series.results.seeds[int(np.flatnonzero(evaluation.values("changed") == 0)[0])]
    path, replay = folder.save_replay(
        evaluation.rules, experiment.conditions[0].agents(series.side), seed, name
    )
    return Finding(
        kind=DEAD_RULE,
        side="all",
        status=CONFIRMED if games >= ENOUGH_FIRINGS and interval[1] < RARELY else LEAD,
        title=f"Removing the rule {rule.id} changes nothing.",
        subject=[rule.id],
        measure=experiment.criteria[0].measure,
        effect=0.0,
        ci=interval,
        games=games,
        evidence=f"It fired in {games:,} games. Played again without it, with the same dice and "
        "choices, each had the same decisions, counters, final positions and score. Either it "
        "does nothing, or another rule already does the same.",
        recipe=f"Play as you like, and leave out this rule: {rule.text or rule.id}",
        name=name,
        rules=[RuleInvolved(rule.id, "fires, to no effect")],
        replay=path,
        moment=moment_of(replay, [rule.id]),
        reproduce=folder.save_experiment(evaluation, name),
    )
