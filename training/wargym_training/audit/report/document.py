"""The audit's document: its verdict and findings, what the search saw, and what it left out."""

from dataclasses import dataclass
from typing import Final

import wargym
from wargym.api.loading import changed_settings
from wargym.core.game import start_game
from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.data.files import to_json, write_atomically
from wargym.rules.missions.muster import army_notes
from wargym_agents.orders import Orders
from wargym_training.audit.budget import Preset
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.detectors.inversion import intents
from wargym_training.audit.findings import (
    CONFIRMED,
    DEAD_RULE,
    Audit,
    Coverage,
    Curve,
    Finding,
    Measurement,
    OrdersResult,
    Pairing,
    Payoffs,
)
from wargym_training.audit.games.series import Agents
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.output import FINDINGS_FILE, REPORT_FILE, OutputFolder
from wargym_training.audit.report.page import report_html
from wargym_training.audit.ruleset.wording import orders_words
from wargym_training.audit.search.baselines import balance_by_set_up, heatmaps
from wargym_training.audit.search.map_elites import MapElites
from wargym_training.audit.search.results import SearchResults
from wargym_training.learn.external import BUILT_IN
from wargym_training.learn.league import League

MAX_ELITES: Final = 6  # shown for each side


@dataclass(frozen=True)
class Diagnostics:
    """How far the learned play can be trusted."""

    baselines: list[Pairing]
    against_bots: list[Pairing]
    exploitability: list[Measurement]
    warnings: list[str]


def build_document(
    config: AuditConfig,
    sim: Simulator,
    search: SearchResults,
    findings: list[Finding],
    diagnostics: Diagnostics,
) -> Audit:
    rules, league = search.rules, search.league
    findings = sorted(findings, key=lambda finding: finding.status != CONFIRMED)
    table, fired = start_game(rules, config.seed).table, sim.fired(rules)
    return Audit(
        wargym_version=wargym.__version__,
        scenario=rules.name,
        title=rules.scenario.title or rules.name,
        settings=changed_settings(rules),
        house_rules=rules.recipe.house_fingerprints(),
        army_notes=army_notes(rules),
        seed=config.seed,
        budget=config.budget_name,
        budget_too_small=bool(search.warnings),
        warnings=search.warnings + diagnostics.warnings,
        method=config.learner.name if config.learner else BUILT_IN,
        games=sim.games,
        steps=sim.steps,
        verdict=_verdict(findings, sim.games),
        findings=findings,
        scores_are_results=rules.scenario.scores_are_results,
        balance=balance_by_set_up(search.final_games),
        probes=diagnostics.baselines,
        strength=diagnostics.against_bots,
        payoffs=_payoffs(league),
        curves=[
            Curve(name, points)
            for population in league.populations
            for name, points in zip(population.playbooks, population.curves, strict=True)
        ],
        restrictions=_restrictions(search),
        styles=_elites(search),
        exploiters=diagnostics.exploitability,
        table=(table.width, table.depth),
        places=heatmaps(search.final_games),
        coverage=[_coverage(rules, rule, int(fired[rule.slot])) for rule in rules.listed],
        not_searched=_not_searched(
            search, config.preset, findings, bool(diagnostics.exploitability)
        ),
    )


def save_report(audit: Audit, agents: Agents, folder: OutputFolder) -> None:
    for side, agent in agents.items():
        folder.save_agent(agent, f"{side}-learned")
    write_atomically(folder.path / FINDINGS_FILE, to_json(audit))
    write_atomically(folder.path / REPORT_FILE, report_html(audit, folder.path))


def _payoffs(league: League) -> Payoffs:
    return Payoffs(
        [population.side for population in league.populations],
        [[agent.name for agent in population.agents] for population in league.populations],
        [population.weights.tolist() for population in league.populations],
        league.payoffs.tolist(),
        len(league.payoff_seeds),
    )


def _coverage(rules: Ruleset, rule: Rule, fired: int) -> Coverage:
    text = f"{rule.text} Ruling: {rule.ruling}" if rule.ruling else rule.text
    return Coverage(rule.id, rules.origin_of(rule), text, fired, rule in rules.active)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _verdict(findings: list[Finding], games: int) -> str:
    confirmed = [finding for finding in findings if finding.status == CONFIRMED]
    faults = [finding for finding in confirmed if finding.kind != DEAD_RULE]
    dead, leads = len(confirmed) - len(faults), len(findings) - len(confirmed)
    lesser = [
        _count(n, noun) for n, noun in [(dead, "dead rule"), (leads, "unconfirmed lead")] if n
    ]
    rest = f" It also has {' and '.join(lesser)}." if lesser else ""
    if not faults:
        return f"No exploit was confirmed in {games:,} games, though one may exist.{rest}"
    return f"{faults[0].title} The audit confirmed {_count(len(faults), 'finding')}.{rest}"


def _orders_result(archive: MapElites, orders: Orders) -> OrdersResult:
    words = " ".join(orders_words(archive.rules, orders))
    return OrdersResult(archive.side, words, *archive.gain(orders), len(archive.series[orders]))


def _restrictions(search: SearchResults) -> list[OrdersResult]:
    """Each option that was forced or banned, from the greatest gain to the greatest loss."""
    results = []
    for archive in search.archives.values():
        singles = [(o,) for a in archive.stats.actions if a.tag for o in (a.take(), a.avoid())]
        own = [_orders_result(archive, orders) for orders in singles if orders in archive.series]
        results += sorted(own, key=lambda result: -result.gain)
    return results


def _elites(search: SearchResults) -> list[OrdersResult]:
    return [
        _orders_result(e, orders)
        for e in search.archives.values()
        for orders in e.elites()[:MAX_ELITES]
    ]


def _not_searched(
    search: SearchResults,
    preset: Preset,
    findings: list[Finding],
    ran_exploiters: bool,
) -> list[str]:
    lines = []
    if not search.archives:
        lines.append(
            "Anything but lopsided games and rules that never fire: the budget is too small."
        )
    elif search.warnings:
        lines.append(
            "Whether a side needs skill, or an option of the base game is always right: the budget "
            "is too small to learn much."
        )
    for side, archive in search.archives.items():
        tags = [action for action in archive.stats.actions if action.tag and action.priority]
        swept = {order.tag for orders in archive.series if len(orders) == 1 for order in orders}
        if missed := [action.tag for action in tags if action.tag not in swept]:
            lines.append(
                f"Forcing and banning these of the {side} side's options, which are rare or came "
                f"too late for the budget: {', '.join(missed)}."
            )
    lines.append(
        f"More than {preset.max_claims} claims, more than {preset.max_retrained} of them that need "
        f"retraining, and the timing of more than {preset.timed_actions} actions."
    )
    if not any(intents(search)):
        lines.append(
            "Inversions: the scenario does not say which settings are bonuses or penalties."
        )
    if not search.rules.scenario.scores_are_results:
        lines.append("Whether the game is lopsided: its scores are points, and not results.")
    unpatched = [
        f for f in findings if f.status == CONFIRMED and f.kind != DEAD_RULE and not f.attempts
    ]
    if unpatched:
        lines.append(
            f"Patches for {', '.join(finding.name for finding in unpatched)}. With --patches N the "
            "audit searches for one for each of its first N findings."
        )
    if not ran_exploiters:
        lines.append("A PPO exploiter, which needs the deep budget and torch.")
    return [*lines, "Plans over several turns, which neither a playbook nor an order can express."]
