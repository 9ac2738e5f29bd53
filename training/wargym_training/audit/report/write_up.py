"""From a claim that has been tested to a finding, with its replay, policy and experiment."""

from collections import Counter

from wargym.core.ruleset import Ruleset
from wargym_agents.plan.wording import tag_words
from wargym_training.audit.confirm.attribution import find_causes, rules_involved
from wargym_training.audit.confirm.tested import TestedClaim
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import CONFIRMED, LEAD, Finding
from wargym_training.audit.games.experiments import Condition
from wargym_training.audit.games.measurements import (
    measurements_of,
    performances_of,
)
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.report.examples import example_game
from wargym_training.audit.ruleset.changes import format_change
from wargym_training.audit.ruleset.wording import sentence
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.transfer import opponent_of


def _best_counter(rules: Ruleset, tested: TestedClaim) -> str:
    if not tested.counters:
        return ""
    opponent = opponent_of(rules, tested.claim.experiment.side)
    best, count = (
        max(tested.counters, key=lambda a: a.score_after - a.score_before),
        len(tested.counters),
    )
    searches = "A fresh search" if count == 1 else f"The best of {count} fresh searches"
    opening = f"{searches} for the {opponent} side, of {best.games:,} games,"
    if best.score_after <= best.score_before:
        return f"{opening} found nothing better than its earlier play."
    shifts = " and ".join(
        f'"{tag_words(rules, tag)}" {after:.1f} times a game (it was {before:.1f})'
        for tag, before, after in best.shifts
    )
    return (
        f"{opening} lifted its mean score from {best.score_before:+.2f} to {best.score_after:+.2f}."
        f"{f' It now chooses {shifts}.' if shifts else ''} The figures are against that answer."
    )


def _opposition(tested: TestedClaim, opponent: str | None) -> str:
    """Against an opponent who copies it, a winning plan wins only half its games."""
    if tested.claim.kind != "plan" or opponent is None:
        return ""
    experiment = tested.evaluation.experiment
    agents = experiment.conditions[0].agents(experiment.side)
    own = [part.plan for part in agents[experiment.side].parts()]
    if not (plans := [part.plan for part in agents[opponent].parts() if part.plan]):
        return ""
    which = "this plan too" if any(plan in own for plan in plans) else "a plan of its own"
    return f"In both rows the {opponent} side follows {which}, as it found no better answer."


def write_up(context: AuditContext, claims: list[TestedClaim], steps: float) -> list[Finding]:
    """A finding for each claim, in the same order, with its replay, policy and experiment saved.

    `steps` are for finding causes among the designer's own changes, the first finding's first.
    """
    context.stages.announce("Finding the rules involved")
    sim, deadline = context.sim, context.sim.steps + steps
    seen: Counter[str] = Counter()
    findings = []
    for tested in claims:
        kind, share = tested.claim.kind, min(steps * 2 / 3, deadline - sim.steps)
        seen[kind] += 1
        findings.append(_finding(sim, context.folder, tested, f"{kind}-{seen[kind]}", share))
    return findings


def _set_words(condition: Condition, claim: Claim, folder: OutputFolder) -> list[str]:
    """A condition's settings in a command. An army that was bred is named by its file."""
    words = []
    for name, value in condition.settings.items():
        if claim.army and isinstance(value, dict) and name.startswith(claim.experiment.side):
            value = str(folder.path / claim.army)
        elif isinstance(value, list) and all(isinstance(each, str) for each in value):
            value = ",".join(value)
        if not isinstance(value, dict | list):
            words += ["--set", format_change({name: value})]
    return words


def _finding(
    sim: Simulator, folder: OutputFolder, tested: TestedClaim, name: str, steps: float
) -> Finding:
    claim, evaluation = tested.claim, tested.evaluation
    side, game = evaluation.experiment.side, example_game(tested)
    path = f"replays/{name}.json"
    game.replay.save(folder.path / path)
    causes = find_causes(sim, tested, steps) if tested.confirmed else []
    involved = rules_involved(tested, causes)
    settings = [name for _, names in causes for name in names if name in evaluation.rules.declared]
    condition = claim.experiment.conditions[claim.recipe_condition]
    recipe = condition.agents(side)[side]
    policy = folder.save_agent(recipe, f"{name}-recipe")
    opponent, figures = opponent_of(evaluation.rules, side), measurements_of(evaluation)
    facing = [*_set_words(condition, claim, folder), "--agent", f"{side}={folder.path / policy}"]
    evidence = [
        claim.evidence(evaluation),
        *(sentence(why) for why, _ in causes),
    ]
    if tested.p_value is None:
        evidence.append("This is a first look: the budget did not reach to a test.")
    return Finding(
        kind=claim.kind,
        side=claim.side,
        status=CONFIRMED if tested.confirmed else LEAD,
        title=claim.title if tested.confirmed else f"Suspected, but not shown: {claim.title}",
        subject=list(dict.fromkeys([*(rule.id for rule in involved), *claim.subject, *settings])),
        measure=figures[0].measure,
        effect=figures[0].effect,
        ci=figures[0].ci,
        games=figures[0].games,
        evidence=" ".join(evidence),
        recipe=claim.recipe,
        name=name,
        counter=_best_counter(evaluation.rules, tested),
        opposition=_opposition(tested, opponent),
        p_value=tested.p_value,
        figures=figures,
        player=side,
        showings=performances_of(evaluation),
        rules=involved,
        replay=path,
        moment=game.opening,
        moments=game.moments,
        army=claim.army,
        policy=policy,
        reproduce=folder.save_experiment(evaluation, name),
        play=folder.play_command(opponent, facing) if opponent else "",
        take_over=folder.take_over_command(path, folder.agent_words(game.agents, name)),
    )
