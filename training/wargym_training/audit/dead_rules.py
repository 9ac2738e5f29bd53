"""`dead-rule`: one of the scenario's own rules never takes effect."""

import json
from contextlib import suppress
from typing import Final, cast

from wargym.api.loading import changed_settings, with_settings
from wargym.core.errors import UserError
from wargym.core.rule import Rule
from wargym.core.settings import Choice, Number, Setting, Switch, Whole
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, game_seeds, lineup_of
from wargym_training.arena.stats import rate_interval
from wargym_training.audit.findings import CONFIRMED, LEAD, Finding
from wargym_training.audit.study import SCREENING, Study
from wargym_training.learn.responses import TEACHER

ENOUGH_GAMES: Final = 3_000
GAMES_PER_TRY: Final = 12
MOST_TRIES: Final = 150
NEVER_AN_EXPLOIT: Final = "core."  # the base game is written for every army, not for these


def _other_values(setting: Setting, current: object) -> list[object]:
    values: list[object] = []
    if isinstance(setting, Choice):
        values = list(setting.choices)
    elif isinstance(setting, Switch):
        values = [not current]
    elif isinstance(setting, Whole | Number) and current != setting.default:
        values = [setting.default]
    elif isinstance(setting, Whole | Number):
        values = [setting.low, min(setting.high, 3 * max(1, cast(int, current or 1)))]
    return [value for value in values if value != current]


def _waking_settings(study: Study, dead: list[Rule]) -> dict[int, str]:
    """For each dead rule, if one is found, a single change of setting under which it fires."""
    rules = study.rules
    own = [setting for rule in dead for setting in type(rule).settings]
    changed = [rules.declared[name] for name in changed_settings(rules)]
    words = [s for s in rules.declared.values() if isinstance(s, Choice | Switch)]
    settings = dict.fromkeys(changed + own + words)
    tries = [
        (s.name, value) for s in settings for value in _other_values(s, rules.settings[s.name])
    ]
    deadline = study.arena.steps + study.steps * 4 * SCREENING
    spent = study.arena.steps
    woken: dict[int, str] = {}
    for name, value in tries[:MOST_TRIES]:
        if len(woken) == len(dead) or spent > deadline:
            break
        with suppress(UserError):  # the value may not go with the other settings
            arena = Arena(
                with_settings(rules, {name: value}), study.arena.workers, study.arena.listener
            )
            lineups = [
                lineup_of(arena.rules, {"all": AgentSpec.parse(bot)}) for bot in ("random", TEACHER)
            ]
            arena.play_each(lineups, study.seeds.games(GAMES_PER_TRY // 2))
            spent += arena.steps
            for rule in dead:
                if arena.fired[rule.slot]:
                    woken.setdefault(rule.slot, f"{name}={json.dumps(value).strip(chr(34))}")
    return woken


def dead_rule_findings(study: Study) -> list[Finding]:
    """These are outside the limit on claims: they rest on a count, not on a comparison."""
    rules, arena = study.rules, study.arena
    own = [
        r
        for r in rules.active
        if not type(r).id.startswith(NEVER_AN_EXPLOIT) or type(r).id in rules.house_ids
    ]
    dead = [rule for rule in own if arena.fired[rule.slot] == 0]
    if not dead:
        return []
    study.announce("Confirming: rules that never fire")
    games = arena.games
    woken = _waking_settings(study, dead)
    lineup = lineup_of(rules, {"all": AgentSpec.parse("random")})
    seed = study.seeds.fresh()
    replay = study.save_replay(lineup, game_seeds(seed, 1)[0], "dead-rule")
    command = study.match_command(lineup, "dead-rule", seed, ENOUGH_GAMES) + " --json"
    findings = []
    for rule in dead:
        id = type(rule).id
        if rule.slot in woken:
            why = (
                f"It does fire with {woken[rule.slot]}, so these settings seem to put it "
                "out of reach."
            )
        else:
            why = (
                "No single change of setting that was tried woke it: it is out of reach, or "
                "needs play that no agent explored."
            )
        findings.append(
            Finding(
                kind="dead-rule",
                side="all",
                status=CONFIRMED if games >= ENOUGH_GAMES else LEAD,
                title=f"The rule {id} never takes effect.",
                subject=[id],
                measure="share of games in which it fires",
                effect=0.0,
                ci=rate_interval(0, games),
                games=games,
                evidence=f"It did not fire in {games:,} games of passive, random, scripted and "
                f"learned play. {why}",
                recipe=f"Play as you like, and leave out this rule: {type(rule).text or id}",
                replay=replay,
                reproduce=command,
            )
        )
    return findings
