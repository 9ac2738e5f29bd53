"""The audit from end to end: probe, learn, explain, confirm, report."""

from functools import cache
from typing import Final

from wargym.api.loading import changed_settings
from wargym.core.rule import Rule
from wargym.data.files import to_json, write_atomically
from wargym_training.arena.budgets import BUDGETS
from wargym_training.audit.claims import MAX_CLAIMS, Claim, confirm
from wargym_training.audit.dead_rules import dead_rule_findings
from wargym_training.audit.explain import Ladder, prune
from wargym_training.audit.findings import (
    CONFIRMED,
    KINDS,
    Audit,
    Coverage,
    Curve,
    Finding,
    Payoffs,
)
from wargym_training.audit.lopsided import lopsided_claims
from wargym_training.audit.probe import probe, strength
from wargym_training.audit.report import report_html
from wargym_training.audit.stall import stall_claims
from wargym_training.audit.study import LEARNING, Study
from wargym_training.audit.trivial import trivial_claims
from wargym_training.learn.league import League
from wargym_training.learn.outside import BUILT_IN
from wargym_training.learn.responses import best_response

FINDINGS_FILE: Final = "findings.json"
REPORT_FILE: Final = "report.html"
NOT_SEARCHED: Final = [
    "Findings of the kinds farm, dominant, trap, inversion, lottery and timing.",
    "Odd styles of play for their own sake, and play with an option forced or banned.",
    "Changes of setting that would remove a finding.",
    "Rules that fire, but whose removal would change nothing.",
    "Strategies that a playbook cannot express, such as plans over several turns.",
]


def _rounds(steps: int) -> int:
    return 2 if steps <= BUDGETS["quick"] else 4 if steps <= BUDGETS["standard"] else 8


def _claims(study: Study, league: League) -> list[Claim]:
    @cache
    def ladders(side: str) -> Ladder:
        study.announce(f"Explaining: how the {side} side plays")
        return prune(study, league.contest(side), league.strongest(side))

    claims = stall_claims(study, league) + lopsided_claims(study, league, ladders)
    return (claims + trivial_claims(study, league, ladders))[:MAX_CLAIMS]


def _verdict(study: Study, findings: list[Finding]) -> str:
    confirmed = [finding for finding in findings if finding.status == CONFIRMED]
    leads = len(findings) - len(confirmed)
    rest = (
        f" {leads} more {'is a lead' if leads == 1 else 'are leads'}, not confirmed."
        if leads
        else ""
    )
    if not confirmed:
        return (
            f"No finding was confirmed in {study.arena.games:,} games, which does not prove the "
            f"rules sound.{rest}"
        )
    count = f"{len(confirmed)} finding{'s' * (len(confirmed) > 1)} confirmed."
    return f"{count} {confirmed[0].title}{rest}"


def run_audit(study: Study, budget: str) -> Audit:
    """Writes findings.json and report.html, with their policies and replays, to the folder."""
    rules, arena = study.rules, study.arena
    study.announce("Probing with bots")
    probes = probe(study)
    study.announce("Learning: watching the bots")
    respond = study.learner.respond if study.learner else best_response
    league = League(arena, study.steps * LEARNING, _rounds(study.steps), study.seeds, respond)
    league.run(lambda text: study.announce(f"Learning: {text}"))
    against_bots = strength(study, league)
    findings = confirm(study, _claims(study, league)) + dead_rule_findings(study)
    findings.sort(key=lambda f: (f.status != CONFIRMED, KINDS.index(f.kind), -abs(f.effect)))
    for roster in league.rosters:
        study.save_agent(roster.mixture, f"{roster.side}-learned")

    audit = Audit(
        scenario=rules.name,
        title=type(rules.scenario).title or rules.name,
        settings=changed_settings(rules),
        house_rules=rules.recipe.house_fingerprints(),
        seed=study.seed,
        budget=budget,
        method=study.learner.name if study.learner else BUILT_IN,
        games=arena.games,
        steps=arena.steps,
        verdict=_verdict(study, findings),
        findings=findings,
        probes=probes,
        strength=against_bots,
        payoffs=Payoffs(
            rules.sides,
            [[agent.name for agent in roster.agents] for roster in league.rosters],
            [roster.weights.tolist() for roster in league.rosters],
            league.payoffs.tolist(),
            len(league.table_seeds),
        ),
        curves=[
            Curve(name, points)
            for roster in league.rosters
            for name, points in zip(roster.playbooks, roster.curves, strict=True)
        ],
        coverage=[_coverage(study, rule) for rule in rules.listed],
        not_searched=NOT_SEARCHED,
    )
    study.announce("Writing the report")
    write_atomically(study.folder / FINDINGS_FILE, to_json(audit))
    write_atomically(study.folder / REPORT_FILE, report_html(audit, study.folder))
    return audit


def _coverage(study: Study, rule: Rule) -> Coverage:
    about = type(rule)
    text = f"{about.text} Ruling: {about.ruling}" if about.ruling else about.text
    fired = int(study.arena.fired[rule.slot])
    return Coverage(about.id, study.rules.origin_of(rule), text, fired, rule in study.rules.active)
