"""The audit from end to end: search, detect, confirm, patch and report.

Two things pass through the stages. `sim` plays games on the workers and counts their engine steps,
and `stages` gives each stage its seeds, so that one seed gives one result. Each stage spends its
own share of `search_steps`, which is the budget less the patches': budget.py has the shares.

A side is one role in the game, such as the attacker. A playbook is a linear policy.
"""

from collections.abc import Callable

from wargym.core.ruleset import Ruleset
from wargym_training.audit.budget import ATTRIBUTION_SHARE, SELF_PLAY_SHARE, budget_warnings
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.confirm.testing import confirm_claims
from wargym_training.audit.detectors.dead_rules import find_dead_rules
from wargym_training.audit.detectors.propose import propose_claims
from wargym_training.audit.findings import Audit
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.patch.stage import propose_changes
from wargym_training.audit.report.document import Diagnostics, build_document, save_report
from wargym_training.audit.report.write_up import write_up
from wargym_training.audit.search.baselines import (
    play_against_bots,
    play_baselines,
    play_final_mixtures,
)
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.exploiters import measure_exploitability
from wargym_training.audit.search.results import SearchResults
from wargym_training.audit.search.retraining import Retrainer
from wargym_training.audit.search.self_play import (
    SELF_PLAY_STAGE,
    add_explored_policies,
    add_transferred_policies,
    estimate_min_effect,
    train_by_self_play,
)
from wargym_training.learn.exploiter import torch_is_installed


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
    stages = Stages(config.seed, announce)
    preset, search_steps = config.preset, config.search_steps

    # 1. Baselines: the scripted bots play each other, which also shows how long a game is.
    baselines = play_baselines(sim, rules, stages.begin("Probing with bots"), search_steps)

    # 2. Self-play by policy-space response oracles (PSRO). `league` holds a population of policies
    # for each side, and a Nash mixture over it. `config.oracle` trains each best response, from a
    # playbook that is warm-started by imitating the scripted bots.
    seeds = stages.begin(SELF_PLAY_STAGE)
    steps = search_steps * SELF_PLAY_SHARE
    league = train_by_self_play(
        sim, rules, config.oracle, stages, seeds, steps, preset.psro_iterations
    )
    # A few games of that play give a game's length, and the least gain in score that matters.
    min_effect = estimate_min_effect(sim, league, seeds, search_steps)

    # 3. Quality-diversity search (MAP-Elites) for unusual play. Then each side tries its
    # opponent's policy. Both add to the populations whatever beats a side's mixture.
    archives = add_explored_policies(sim, league, stages, search_steps, min_effect)
    add_transferred_policies(sim, league, stages, search_steps)

    # 4. Evaluate the final mixtures, against each other and against the scripted bots.
    seeds = stages.begin("Surveying the best play")
    final_games = play_final_mixtures(sim, league, seeds, search_steps)
    against_bots = play_against_bots(sim, league, seeds, search_steps)
    warnings = budget_warnings(search_steps, sim.steps / sim.games)
    search = SearchResults(league, archives, final_games, min_effect, warnings)

    # 5. Detectors propose claims, such as "this option is always right", each with an experiment.
    claims = propose_claims(sim, search, stages, search_steps, preset)

    # 6. Test the claims on fresh seeds, after fine-tuning whichever side could refute each. A claim
    # that the rules favour a side must also hold with one policy playing both sides (a mirror
    # match), and over independent training runs.
    retrainer = Retrainer.from_league(sim, config.oracle, league)
    confirmation = confirm_claims(sim, rules, claims, retrainer, stages, search_steps, preset)

    # 7. Each claim becomes a finding, with a replay and the rules that cause it. One that was not
    # confirmed is reported as a "lead". Rules that never fire, or change nothing, are findings too.
    context = AuditContext(
        sim, rules, config, stages, folder, retrainer, search.agents, final_games, min_effect
    )
    findings = write_up(context, confirmation.claims, search_steps * ATTRIBUTION_SHARE)
    dead_rules = find_dead_rules(sim, search, folder, stages, search_steps)

    # 8. For the top findings, search for the smallest change of setting that removes each.
    confirmed = sum(claim.confirmed for claim in confirmation.claims)
    on_steps_skipped(config.patch_steps * max(0, config.n_patches - confirmed))
    findings = propose_changes(context, confirmation.claims, findings, config.patch_steps)

    # 9. At the largest budget, see how much a PPO best response gains over each final mixture.
    # Where this is skipped, the report lists it under what was not searched.
    exploitability = []
    if preset.measures_exploitability and torch_is_installed():
        exploitability = measure_exploitability(sim, league, stages, search_steps)

    # 10. Report.
    stages.announce("Writing the report")
    diagnostics = Diagnostics(baselines, against_bots, exploitability, confirmation.warnings)
    audit = build_document(config, sim, search, findings + dead_rules, diagnostics)
    save_report(audit, search.agents, folder)
    return audit
