"""`wargym audit`."""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Final

from typer import Context, Exit, Option

from wargym.core.errors import ArmyWarning, UserError, find_name, plain_name
from wargym.core.ruleset import Ruleset
from wargym.data.files import make_folder, unused_path
from wargym_agents.specs import AgentSpec
from wargym_training.arena.budgets import budget_steps
from wargym_training.arena.fingerprint import Fingerprint, fingerprint
from wargym_training.arena.journal import Journal, journal_fingerprint
from wargym_training.arena.tournament.entrants import enter
from wargym_training.arena.workers import Workers
from wargym_training.audit.budget import preset_for
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.findings import CONFIRMED, KINDS, Audit
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.output import OUTPUT_FILES, OutputFolder
from wargym_training.audit.pipeline import run_audit
from wargym_training.audit.pricing import audit_steps
from wargym_training.audit.report.summary import summary_text
from wargym_training.audit.search.transfer import is_mirror_match
from wargym_training.audit.sweep.forces import read_field
from wargym_training.cli.flags import (
    ArmiesFlag,
    BudgetFlag,
    HouseRulesFlag,
    JsonFlag,
    MethodFlag,
    OverwriteFlag,
    RayFlag,
    ScenarioArgument,
    SeedFlag,
    SetFlag,
    VariantFlag,
    WorkersFlag,
    ruleset_from,
    ruleset_words,
)
from wargym_training.cli.guard import guard_folder
from wargym_training.cli.output import ProgressBar, deliver, say, show_army_notes
from wargym_training.learn.best_response import REFERENCE_BOT
from wargym_training.learn.external import find_learner
from wargym_training.learn.networks import ADAPT

GUARD_FAILED: Final = 1
ANY_KIND: Final = "any"
MAX_PATCHES: Final = 30


def _show(audit: Audit, folder: OutputFolder) -> None:
    show_army_notes(audit.army_notes)
    say(summary_text(audit, folder))


def _guarded_kinds(typed: list[str] | None) -> set[str]:
    names = [name.strip() for names in typed or [] for name in names.split(",")]
    kinds = {find_name("kind of finding", name, [*KINDS, ANY_KIND]) for name in names}
    return set(KINDS) if ANY_KIND in kinds else kinds


def _given(rules: Ruleset, specs: list[str] | None) -> dict[str, list[AgentSpec]]:
    """The user's players, by side. In a mirror match each plays both, so that no seat gains."""
    sides = enter(rules, list(dict.fromkeys([REFERENCE_BOT, *(specs or [])])))
    given = {side.name: side.agents[1:] for side in sides}
    if is_mirror_match(rules):
        both = {agent.name: agent for agents in given.values() for agent in agents}
        return {side: list(both.values()) for side in given}
    return given


def _default_folder(rules: Ruleset, inputs: Fingerprint) -> Path:
    """That of the same command, if it was interrupted, even under older rules; or a new one."""
    first = Path("audits", rules.name)
    earlier = sorted(first.parent.iterdir()) if first.parent.is_dir() else []
    for folder in earlier:
        if (journal_fingerprint(folder) or {}).get("the command") == inputs["the command"]:
            return folder
    make_folder(folder := unused_path(first))  # at once, so that another audit takes the next
    return folder


def audit(
    context: Context,
    scenario: ScenarioArgument,
    patches: Annotated[
        int | None,
        Option(metavar="N", help="Patch the first N findings. Default: 1, 2 or 5, by budget."),
    ] = None,
    agents: Annotated[
        list[str] | None,
        Option("--agent", metavar="SPEC", help="A player of your own; SIDE=SPEC for one side."),
    ] = None,
    armies: ArmiesFlag = None,
    fail_on: Annotated[
        list[str] | None,
        Option(metavar="KIND", help="Exit 1 if a finding of this kind, or `any`, is confirmed."),
    ] = None,
    method: MethodFlag = ADAPT,
    sets: SetFlag = None,
    variant: VariantFlag = None,
    house_rules: HouseRulesFlag = None,
    seed: SeedFlag = 0,
    workers: WorkersFlag = None,
    ray: RayFlag = None,
    budget: BudgetFlag = "quick",
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The report's folder. Default: a new one in audits/."),
    ] = None,
    overwrite: OverwriteFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find how a scenario's rules can be abused, and write a report.

    If it is interrupted, the same command carries on from where it stopped.
    """
    rules = ruleset_from(scenario, sets, variant, house_rules)
    adapts = plain_name(method) == ADAPT
    learner = None if adapts else find_learner(method, [ADAPT])
    guarded, given = _guarded_kinds(fail_on), _given(rules, agents)
    preset = preset_for(budget_steps(budget))
    patches = preset.n_patches if patches is None else patches
    if not 0 <= patches <= MAX_PATCHES:
        raise UserError(f"--patches must be from 0 to {MAX_PATCHES}, not {patches}.")
    field = [[force.value for force in menu.forces] for menu in read_field(rules, armies or ())]
    steps = audit_steps(rules, budget)
    evolves = not adapts and learner is None
    config = AuditConfig(
        budget, steps, preset, seed, patches, learner, tuple(armies or ()), given, evolves
    )
    words = ruleset_words(scenario, sets, variant, house_rules)
    command = [*words, method, seed, budget, patches, *(agents or []), *(armies or [])]
    inputs = fingerprint(rules, learner=learner, agents=given, field=field, command=command)
    with Workers(workers, ray) as pool:
        folder = out or _default_folder(rules, inputs)
        output = OutputFolder(folder, words)
        with (
            guard_folder(context, folder, OUTPUT_FILES, inputs),
            Journal(pool, folder, inputs) as journal,
        ):
            if journal.resumed:
                print(f"Resuming the audit in {folder}.", file=sys.stderr)
            try:
                with (
                    # The user's armies are read by now. Any more would be about trial settings.
                    warnings.catch_warnings(action="ignore", category=ArmyWarning),
                    ProgressBar("Auditing", config.total_steps) as progress_bar,
                ):
                    sim = Simulator(journal, progress_bar.count_steps)
                    result = run_audit(
                        rules, config, sim, output, progress_bar.announce, progress_bar.forgo
                    )
            except KeyboardInterrupt:
                print("Interrupted. The same command carries on from here.", file=sys.stderr)
                raise
    deliver(result, as_json, None, lambda: _show(result, output))
    confirmed = [finding for finding in result.findings if finding.status == CONFIRMED]
    failed = [kind for f in confirmed for kind in (f.kind, *f.also_kinds) if kind in guarded]
    if failed:
        print(f"Failed on {', '.join(dict.fromkeys(failed))}.", file=sys.stderr)
        raise Exit(GUARD_FAILED)
