"""Where each finding holds, and the settings under which it vanishes or reverses."""

import copy
from collections.abc import Sequence
from typing import Final

from msgspec.structs import replace

from wargym_training.arena.arena import seats_of
from wargym_training.arena.stats import Estimate, estimate, holm, rate_interval
from wargym_training.audit.confirm.tested import TestedClaim
from wargym_training.audit.findings import HOLDS, REVERSES, UNCLEAR, VANISHES, Finding, Scope
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.metrics import METRICS, metric_bounds
from wargym_training.audit.games.series import Series
from wargym_training.audit.ruleset.changes import Change
from wargym_training.audit.ruleset.provenance import owners
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.sweep.forces import are_interchangeable
from wargym_training.audit.sweep.matchups import Cell
from wargym_training.audit.sweep.racing import Verdict, race, scope_of
from wargym_training.audit.sweep.survey import Survey
from wargym_training.audit.sweep.variations import (
    AS_AUDITED,
    Variation,
    other_forces,
    other_rulings,
    with_forces,
)

FALLS: Final = (REVERSES, VANISHES)
# Of these, a figure below the null value is the same claim the other way round.
SIGNED_METRICS: Final = ("score", "share", "lead", "deficit", "first-turn", "second-turn")
# These are about usual play, of which the survey already has games.
SURVEYED_KINDS: Final = ("lopsided", "matchup", "blowout")
NEVER_FIRES: Final = "share of games in which it fires"


def scope_findings(
    context: AuditContext, survey: Survey, tested: Sequence[TestedClaim], steps: float
) -> list[tuple[list[Scope], list[str]]]:
    """Each claim's `scope` and `depends_on`. A lead has only the figure that it was found with."""
    seeds, deadline = context.stages.begin("Finding where each holds"), context.sim.steps + steps
    results, waiting = [], sum(one.confirmed for one in tested)
    for one in tested:
        scopes = [scope_of(AS_AUDITED, one.evaluation.effect, HOLDS if one.confirmed else UNCLEAR)]
        if one.confirmed:
            # The most serious come first, and have the larger shares.
            share = (deadline - context.sim.steps) * min(1.0, 1.5 / waiting)
            others = _other_scopes(context, survey, one, seeds.next_seed(), share)
            scopes += sorted(others, key=lambda s: (s.verdict != REVERSES, s.verdict != VANISHES))
            waiting -= 1
        results.append((scopes, _depends_on(scopes, _audited_forces(survey, one))))
    return results


def _other_scopes(
    context: AuditContext, survey: Survey, tested: TestedClaim, seed: int, steps: float
) -> list[Scope]:
    evaluation, kind = tested.evaluation, tested.claim.kind
    criterion, experiment = evaluation.experiment.criteria[0], evaluation.experiment
    null = criterion.null or 0.0
    is_signed = criterion.metric in SIGNED_METRICS and 0 <= null < criterion.threshold
    verdict = Verdict.at_least(criterion.threshold, null, evaluation.effect, is_signed)

    # Whatever its rules are about comes first, in case the steps run out.
    rulings = sorted(
        other_rulings(context.rules), key=lambda v: not _concerns(context, tested, v.settings)
    )
    forces, scopes = other_forces(survey.menus), []
    if kind == "first-turn" and are_interchangeable(survey.menus):
        forces = _mirrors(survey)
    else:
        taken = {name for condition in experiment.conditions for name in condition.settings}
        taken -= {menu.setting for menu in survey.menus if kind == "first-turn"}
        rulings, forces = (
            [v for v in vs if taken.isdisjoint(v.settings)] for vs in (rulings, forces)
        )
    if _was_surveyed(survey, tested):
        if survey.table:
            forces, scopes = [], _table_scopes(_cells(survey, tested), evaluation, verdict)
        if kind == "lopsided" and criterion.metric in SIGNED_METRICS:
            rulings = []
            scopes += [
                scope_of(t.variation, _measured(t.evaluation.series[0][0], evaluation), t.word)
                for t in survey.trials
            ]
    trials = race(context.sim, evaluation, rulings + forces, verdict, seed, steps)
    return scopes + [scope_of(t.variation, t.evaluation.effect, t.word) for t in trials]


def _concerns(context: AuditContext, tested: TestedClaim, settings: Change) -> bool:
    def rules_of(names: Sequence[str]) -> set[str]:
        return {id for name in names for id in [name, *owners(context.rules, name)]}

    return not rules_of(tested.claim.subject).isdisjoint(rules_of(list(settings)))


def _mirrors(survey: Survey) -> list[Variation]:
    one, other = survey.menus
    return [
        with_forces([(one, force), (other, force)], f"with {force.name} on both sides")
        for force in one.forces
        if force != one.audited
    ]


def _measured(series: Series, evaluation: Evaluation) -> Estimate:
    """A claim's figure, in some games of the survey."""
    experiment, view = evaluation.experiment, copy.copy(series)
    view.side, view.seats = experiment.side, seats_of(series.rules, experiment.side)
    metric = experiment.criteria[0].metric
    values = METRICS[metric](view, experiment.subject)
    return estimate(values, bounds=metric_bounds(series.rules, metric))


def _was_surveyed(survey: Survey, tested: TestedClaim) -> bool:
    """Whether the survey's players show the claim too, so that their games can give its scope."""
    if survey.audited is None or tested.claim.kind not in SURVEYED_KINDS:
        return False
    criterion = tested.evaluation.experiment.criteria[0]
    found = _measured(survey.audited, tested.evaluation)
    is_shown = found.interval[0] > (criterion.null or 0.0)
    return tested.claim.kind == "matchup" or (
        is_shown and found.mean + found.error >= criterion.threshold
    )


def _cells(survey: Survey, tested: TestedClaim) -> list[Cell]:
    """A `matchup` that holds both ways round is about one army, and so only its row counts."""
    assert survey.table is not None
    cells, setting = survey.table.cells, survey.table.menus[0].setting
    if tested.claim.kind != "matchup" or not are_interchangeable(survey.menus):
        return cells
    army = tested.evaluation.experiment.conditions[0].settings[setting]
    return [cell for cell in cells if cell.row.value == army]


def _table_scopes(cells: Sequence[Cell], evaluation: Evaluation, verdict: Verdict) -> list[Scope]:
    """No pairing was picked for its result, so all are tested together as they stand."""
    measured = [
        (cell, found) for cell in cells if (found := _measured(cell.series, evaluation)).games
    ]
    p_values = holm([verdict.p_value(found) for _, found in measured])
    return [
        scope_of(cell.variation, found, verdict.word(found, p_value))
        for (cell, found), p_value in zip(measured, p_values, strict=True)
    ]


def _audited_forces(survey: Survey, tested: TestedClaim) -> Change:
    """Those that the claim was tested with, as they are typed."""
    settings = tested.evaluation.series[0][0].rules.settings
    return {
        menu.setting: force.typed
        for menu in survey.menus
        for force in [menu.audited, *menu.forces]
        if force.value == settings.get(menu.setting)
    }


def _depends_on(scopes: Sequence[Scope], audited: Change) -> list[str]:
    """Where changing one setting is enough, another that was changed beside it is not blamed."""
    changes = [
        [name for name, value in scope.settings.items() if audited.get(name, ...) != value]
        for scope in scopes
        if scope.verdict in FALLS
    ]
    alone = {names[0] for names in changes if len(names) == 1}
    blamed = [names for names in changes if len(names) == 1 or alone.isdisjoint(names)]
    return list(dict.fromkeys(name for names in blamed for name in names))


def scope_dead_rule(survey: Survey, finding: Finding) -> Finding:
    """For a rule that never fired: the survey's forces and rulings under which it did.

    Firings are not counted game by game, so the effect there is the most that it can have been.
    """
    scopes = [Scope({}, finding.effect, finding.ci, finding.games, HOLDS, AS_AUDITED.text)]
    played = [(trial.variation, trial.evaluation.series[0][0]) for trial in survey.trials]
    played += [
        (cell.variation, cell.series) for cell in (survey.table.cells if survey.table else [])
    ]
    for variation, series in played if finding.measure == NEVER_FIRES else []:
        games, rule = len(series), series.rules.by_id.get(finding.subject[0])
        fired = min(games, int(series.results.fired[rule.slot])) if rule else 0
        ci = rate_interval(min(1, fired), games)[0], rate_interval(fired, games)[1]
        if fired:
            scopes.append(
                Scope(variation.typed, fired / games, ci, games, VANISHES, variation.text)
            )
    audited = {menu.setting: menu.audited.typed for menu in survey.menus}
    return replace(finding, scope=scopes, depends_on=_depends_on(scopes, audited))
