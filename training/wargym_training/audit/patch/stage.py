"""Proposing a change for each of the top findings, or saying why there is none."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Final

from msgspec.structs import replace

from wargym.api.loading import changed_settings
from wargym.core.ruleset import Ruleset
from wargym.data.shell import command_line
from wargym.rules.missions.parts.scores import Victory
from wargym.rules.missions.vocabulary.words import listed
from wargym_training.audit.confirm.tested import MIN_GAMES, TestedClaim
from wargym_training.audit.findings import Finding, Patch, PatchAttempt, RuleInvolved
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.measurements import measurement_of, performance_of, performances_of
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.patch.change import Change
from wargym_training.audit.patch.flaws import FAIR_MARGIN, symptoms
from wargym_training.audit.patch.house_changes import dropping_changes, limiting_changes
from wargym_training.audit.patch.mission_changes import is_structural, mission_changes
from wargym_training.audit.patch.mission_data import content_of, edited_mission, mission_file
from wargym_training.audit.patch.race import Race
from wargym_training.audit.patch.saving import house_rules_file, save_change
from wargym_training.audit.patch.setting_changes import far_changes, undoing_changes
from wargym_training.audit.patch.verification import TRAINING, Trial, next_exploit, try_out
from wargym_training.audit.ruleset.provenance import own_rules, owners
from wargym_training.audit.search.context import AuditContext

RACING: Final = 0.4  # of a patch's steps
HUNTING: Final = 0.2  # at most, for plans under the changed rules
TRIALS: Final = (0.55, 0.7, 1.0)  # of what is then left, for the winner and for any later tries
EVEN_PAIRINGS: Final = 3
LARGER_BUDGET: Final = "A longer audit, with a larger --budget,"
ADVICE: Final = {
    "list": "Meanwhile, bar lists like this one.",
    "first-turn": "Meanwhile, play two games and swap the first turn.",
}


def propose_changes(
    context: AuditContext, tested: list[TestedClaim], findings: list[Finding], steps: float
) -> list[Finding]:
    """The findings, each confirmed one with a patch or the reason for none. `steps` is for each."""
    done, wanted = list(findings), context.config.n_patches
    for place, at in enumerate((at for at, one in enumerate(tested) if one.confirmed), 1):
        if place <= wanted:
            done[at] = _with_patch(context, tested[at], findings[at], steps)
        else:
            why = f"No change was looked for. Add --patches {place} to look for one."
            done[at] = replace(findings[at], no_patch=why)
    return done


def candidate_changes(
    context: AuditContext, tested: TestedClaim, finding: Finding
) -> tuple[list[Change], list[Change]]:
    """Those that suit the finding, and the rest. A small budget reaches only the first of each."""
    rules, games = context.rules, tested.evaluation.series[0][0]
    if tested.evaluation.experiment.conditions[0].scenario or not len(games):
        games = context.games
    path = context.folder.path / house_rules_file(finding.name)
    fired = zip(games.rules.listed, games.results.fired, strict=True)
    named, others = far_changes(rules, finding, [rule.id for rule, count in fired if count])
    suited: list[Change] = []
    unsuited: list[Change] = []
    if (mission := mission_file(rules)) is not None:
        data = content_of(edited_mission(mission, changed_settings(rules))[0])
        suited, unsuited = mission_changes(rules, data, finding.kind, finding.subject, games)
        named, others = ([c for c in each if not is_structural(c)] for each in (named, others))
    house = dropping_changes(rules, finding.subject, path)
    limits = list(limiting_changes(rules, finding.subject, path))
    twice = [half for each in (suited, named) for half in (each[::2], each[1::2])]
    first = _in_turn(undoing_changes(rules, finding), house, limits, *twice)
    return list(first), list(_in_turn(unsuited, others))


def _in_turn(*lists: list[Change]) -> Iterator[Change]:
    return (change for changes in zip_longest(*lists) for change in changes if change)


def _with_patch(
    context: AuditContext, tested: TestedClaim, finding: Finding, steps: float
) -> Finding:
    sim = context.sim
    deadline = sim.steps + steps
    test_games = sim.games_for(steps * (1 - RACING) * TRIALS[0] * (1 - TRAINING))
    if test_games < MIN_GAMES * len(tested.evaluation.experiment.minimal().conditions):
        why = f"This budget is too small to test a change. {LARGER_BUDGET} will look for one."
        return replace(finding, no_patch=why)

    seed = context.stages.begin("Trying changes to the rules").next_seed()
    race = Race(context, tested, seed, steps)
    likely, rest = candidate_changes(context, tested, finding)
    finalists = race.finalists(likely, steps * RACING)
    finalists = finalists or race.finalists(rest, (deadline - sim.steps) * RACING)
    trials: dict[Evaluation, Trial] = {}
    for finalist, share in zip(finalists, TRIALS, strict=False):
        trial = trials[finalist] = try_out(race, finalist, (deadline - sim.steps) * share)
        if trial.passed:
            patch = _patch(race, trial, finding)
            patch.next_exploit = next_exploit(
                race, trial, min(deadline - sim.steps, steps * HUNTING)
            )
            finding = replace(_with_rules_changed(finding, context.rules, trial), patch=patch)
            break

    played = sorted((e for e in race.changes if e.games), key=race.objective, reverse=True)
    attempts = [
        PatchAttempt(
            race.changes[each].settings,
            each.effect.mean,
            each.games,
            _outcome(trials[each]) if each in trials else race.describe(each),
            race.changes[each].text,
        )
        for each in sorted(played, key=lambda each: (each not in trials, -each.games))
    ]
    why = "" if finding.patch else _why_none(race, played, list(trials.values()))
    return replace(finding, attempts=attempts, no_patch=why and f"{why} {_advice(finding)}".strip())


def _advice(finding: Finding) -> str:
    """What an organiser can still do, where no change to the rules was found."""
    if finding.kind != "matchup":
        return ADVICE.get(finding.kind, "")
    even = [s for s in finding.scope if len(s.settings) > 1 and abs(s.effect - 0.5) <= FAIR_MARGIN]
    even.sort(key=lambda scope: max(abs(limit - 0.5) for limit in scope.ci))
    names = f", such as {listed([scope.text for scope in even[:EVEN_PAIRINGS]], 'or')}" * bool(even)
    return f"Meanwhile, keep to the pairings that came out even{names}."


def _with_rules_changed(finding: Finding, rules: Ruleset, trial: Trial) -> Finding:
    """A rule that had to change is involved in the flaw, unless it only names the winner."""
    texts = {rule.id: rule.text for rule in trial.evaluation.rules.active}
    ids = [id for name in trial.change.settings for id in owners(rules, name)[:1]]
    ids += [rule.id for rule in own_rules(rules) if texts.get(rule.id) != rule.text]
    new = [
        id
        for id in dict.fromkeys(ids)
        if id not in finding.subject and not isinstance(rules.by_id[id], Victory)
    ]
    return replace(
        finding,
        rules=[*finding.rules, *(RuleInvolved(id, "changing it removes the flaw") for id in new)],
        subject=list(dict.fromkeys([*finding.subject, *new, *trial.change.settings])),
    )


def _outcome(trial: Trial) -> str:
    if trial.flaws:
        return f"once the players had adapted to it, {trial.flaws[0]}"
    if trial.passed:
        return "the change proposed"
    if trial.evaluation.margin(-1.0) < 0.0:
        return f"its {trial.evaluation.games:,} fresh games could not show that the flaw had gone"
    return "the flaw was still there in fresh games, once the players had adapted"


def _why_none(race: Race, played: list[Evaluation], trials: list[Trial]) -> str:
    """`played` are the changes that raced, the best first."""
    tried = len(played)
    if not tried:
        return "These rules have no setting or part that could be changed to try."
    if not trials:
        nearest = [
            f"The nearest was: {race.changes[one].text} But {race.describe(one)}. "
            for one in played
            if one.margin() < 0.0 and race.flaws(one, 1.5)
        ]
        return (
            f"None of the {tried} changes tried removed the flaw without leaving another. "
            f"{''.join(nearest[:1])}"
            f"{LARGER_BUDGET} tries more."
        )
    best = min(trials, key=lambda trial: (bool(trial.flaws), trial.evaluation.margin()))
    return (
        f"None of the {tried} changes tried passed its test. The most promising was: "
        f"{best.change.text} But {_outcome(best)}. {LARGER_BUDGET} tries more, and for longer."
    )


def _patch(race: Race, trial: Trial, finding: Finding) -> Patch:
    context, criterion, patched = race.context, trial.unmet, trial.evaluation
    assert criterion is not None
    saved = save_change(trial.change, context.rules, context.folder, finding.name)
    # Its rules are named as they were saved, so that `reproduce` finds no difference.
    stored = Evaluation(saved.rules, patched.experiment, patched.experiment.seed)
    stored.games = patched.games
    folder = OutputFolder(context.folder.path, saved.words)
    ordinary = patched.series[race.ordinary]
    before, after = (
        measurement_of(criterion.measure, evaluation.result(criterion), criterion.threshold)
        for evaluation in (race.original, patched)
    )
    return Patch(
        settings=trial.change.settings,
        text=trial.change.text,
        variant=saved.variant,
        mission=saved.mission,
        house_rules=saved.house_rules,
        arguments=command_line(saved.words),
        diff=saved.diff,
        before=before,
        after=after,
        showings=performances_of(patched)[: len(race.original.experiment.minimal().conditions)],
        balance_before=performance_of("as the rules are", race.games_before),
        balance_after=performance_of("with the change", ordinary),
        training_games=trial.training_games,
        checked=list(symptoms(ordinary, context)),
        reproduce=folder.save_experiment(stored, f"{finding.name}-patched"),
    )
