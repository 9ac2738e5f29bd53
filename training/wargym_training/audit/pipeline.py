"""The audit from end to end: find strong play, propose claims, confirm them, patch and report.

`sim` plays games on the workers and counts their engine steps, and `stages` gives each stage its
seeds, so that one seed gives one result. budget.py has each stage's share of the steps.
"""

from collections.abc import Callable
from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym_training.audit.budget import (
    BASELINES_SHARE,
    CONFIRMATION_SHARE_RANGE,
    RANKING_SHARE,
    RETRAINING_SHARE,
    SCOPE_SHARE,
    SCREENING_SHARE,
    SPOT_CHECK_SHARE,
    SURVEY_SHARE,
    WRITE_UP_SHARE,
)
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.confirm.merging import merge_flaws
from wargym_training.audit.confirm.tested import TestedClaim
from wargym_training.audit.confirm.testing import confirm_claims
from wargym_training.audit.detectors.dead_rules import find_dead_rules
from wargym_training.audit.detectors.propose import propose_claims, scoring_warnings
from wargym_training.audit.document import Diagnostics, build_document
from wargym_training.audit.findings import Audit, Finding, Scope
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.lists.stage import search_lists
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.patch.stage import propose_changes
from wargym_training.audit.report.page import save_report
from wargym_training.audit.report.write_up import write_up
from wargym_training.audit.search.baselines import play_against_bots, play_baselines
from wargym_training.audit.search.rule_ranking import rank_rules
from wargym_training.audit.strong_play import find_strong_play
from wargym_training.audit.sweep.scope import FALLS, scope_dead_rule, scope_findings
from wargym_training.audit.sweep.survey import Survey, survey

# What the stages after the test itself, and those inside confirmation before it, will need.
RESERVED_SHARE: Final = (
    SCREENING_SHARE + RETRAINING_SHARE + WRITE_UP_SHARE + SCOPE_SHARE + RANKING_SHARE
)


def run_audit(
    rules: Ruleset,
    config: AuditConfig,
    sim: Simulator,
    folder: OutputFolder,
    announce: Callable[[str], None] = lambda stage: None,
    on_steps_skipped: Callable[[float], None] = lambda steps: None,
) -> Audit:
    """Audit a ruleset, and write findings.json, report.html and their files to `folder`.

    The two callbacks are for a progress bar.
    """
    stages, budget = Stages(config.seed, announce), config.search_steps

    # 1. The strongest play for each side. Whatever wins joins it before balance is judged.
    play = find_strong_play(sim, rules, config, stages, folder)
    context = play.context
    seeds = stages.begin("Playing the scripted bots")
    baselines = play_baselines(sim, rules, seeds, budget * BASELINES_SHARE)
    against_bots = play_against_bots(sim, rules, context.agents, seeds, budget * SPOT_CHECK_SHARE)

    # 2. Claims, such as "this option is always right", each with an experiment.
    swept = survey(context, budget * SURVEY_SHARE)
    before_lists = sim.steps
    lists = search_lists(context, config.lists_steps)
    lists_steps = sim.steps - before_lists
    claims = [*play.claims, *swept.claims, *lists.claims]
    claims += propose_claims(context, play.populations, play.restricted)

    # 3. Test them on fresh seeds, after retraining whichever side could refute each.
    left = 1.0 - RESERVED_SHARE - (sim.steps - lists_steps) / budget
    steps = budget * float(np.clip(left, *CONFIRMATION_SHARE_RANGE))
    confirmation = confirm_claims(context, claims, steps)
    tested = merge_flaws(confirmation.claims, swept.explains_imbalance)
    if not swept.explains_imbalance:  # then a matchup is about other forces, and matters least
        tested.sort(key=lambda one: (not one.confirmed, one.claim.kind == "matchup"))

    # 4. A finding for each flaw, with a replay, the rules that cause it, and where it holds.
    findings = write_up(context, tested, budget * WRITE_UP_SHARE)
    scopes = scope_findings(context, swept, tested, budget * SCOPE_SHARE)
    findings = [_completed(swept, *each) for each in zip(findings, tested, scopes, strict=True)]
    dead_rules = [scope_dead_rule(swept, finding) for finding in find_dead_rules(context)]
    ranking = rank_rules(context, budget * RANKING_SHARE)

    # 5. A tested change for the top findings, with whatever the earlier stages have saved.
    patches = min(config.n_patches, sum(one.confirmed for one in tested))
    saved = max(0.0, budget + config.lists_steps - sim.steps)
    steps = config.patch_steps + min(config.patch_steps, saved / max(1, patches))
    on_steps_skipped(max(0.0, config.total_steps - sim.steps - patches * steps))
    findings = propose_changes(context, tested, findings, steps)

    stages.announce("Writing the report")
    # A plan may win without scoring, which says nothing about the objectives.
    unscored = scoring_warnings(swept.audited or context.games)
    warnings = [*play.warnings, *unscored, *confirmation.warnings]
    not_searched = [*play.not_searched, *swept.not_searched, *lists.not_searched]
    diagnostics = Diagnostics(
        baselines, against_bots, ranking, warnings + swept.warnings, not_searched
    )
    audit = build_document(play, swept, findings + dead_rules, diagnostics)
    save_report(audit, folder)
    return audit


def _completed(
    swept: Survey, finding: Finding, tested: TestedClaim, where: tuple[list[Scope], list[str]]
) -> Finding:
    """With where it holds, and with what the claims that it stands for were about."""
    scope, depends_on = where
    names = [name for claim in tested.merged for name in claim.subject]
    kinds = [claim.kind for claim in tested.merged if claim.kind != finding.kind]
    if finding.kind == "matchup" and "lopsided" in kinds:
        rulings = [name for one in swept.rulings if one.verdict in FALLS for name in one.settings]
        depends_on = list(dict.fromkeys(depends_on + rulings))
    return replace(
        finding,
        subject=list(dict.fromkeys([*finding.subject, *names])),
        scope=scope,
        depends_on=depends_on,
        also=[title for title in tested.also if title != finding.title],
        also_kinds=list(dict.fromkeys(kinds)),
    )
