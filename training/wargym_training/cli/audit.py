"""`wargym audit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from wargym.data.files import unused_path
from wargym_training.arena.arena import Arena
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.workers import Workers
from wargym_training.audit.findings import CONFIRMED, Audit
from wargym_training.audit.run import REPORT_FILE, run_audit
from wargym_training.audit.study import Study
from wargym_training.cli.flags import (
    BudgetFlag,
    HouseRulesFlag,
    JsonFlag,
    MethodFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    ruleset_from,
    ruleset_words,
)
from wargym_training.cli.output import Meter, check_writable, deliver, say
from wargym_training.learn.outside import find_learner


def _show(audit: Audit, folder: Path) -> None:
    say(f"{audit.verdict}\n")
    for number, finding in enumerate(audit.findings, 1):
        say(f"{number}. [{finding.status}] {finding.kind}, {finding.side}: {finding.title}")
        say(f"   {finding.evidence}")
        for step in finding.recipe.splitlines() if finding.status == CONFIRMED else []:
            say(f"   - {step}")
    say(f"\n{audit.games:,} games. Report: {folder / REPORT_FILE}")


def audit(
    scenario: ScenarioArgument,
    method: MethodFlag = "evolve",
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    budget: BudgetFlag = "quick",
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The report's folder. Default: a new one in audits/."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find how a scenario's rules can be abused, and write a report."""
    rules = ruleset_from(scenario, sets, variant, house_rules)
    learner = find_learner(method)
    steps = budget_steps(budget)
    with Workers(workers) as pool:
        folder = out or unused_path(Path("audits", rules.name))
        check_writable(folder / REPORT_FILE)
        words = ruleset_words(scenario, sets, variant, house_rules)
        with Meter("Auditing", steps) as meter:
            arena = Arena(rules, pool, meter.count_steps)
            study = Study(arena, steps, seed, folder, words, meter.announce, learner)
            result = run_audit(study, budget)
    deliver(result, as_json, None, lambda: _show(result, folder))
