"""The smallest change of setting that removes a finding.

Changes are raced with the policies frozen. The best is then put to the real test: both sides
retrain under it, beside a control that has the same training under the rules as they were.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from wargym.api.loading import changed_settings, with_settings
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym_training.audit.case import Case
from wargym_training.audit.census import take_census
from wargym_training.audit.changes import Change, far_values, nearby_values, size_of, spelt, typed
from wargym_training.audit.confirm import FEWEST, Judged
from wargym_training.audit.dossier import Dossier
from wargym_training.audit.experiments import Experiment, Test, cast_of
from wargym_training.audit.explore import Explorer, scores_as_well
from wargym_training.audit.figures import figure_of, showing_of
from wargym_training.audit.findings import Attempt, Finding, Involved, Patch
from wargym_training.audit.gauges import CAP
from wargym_training.audit.origins import own_rules, owners
from wargym_training.audit.retraining import (
    TRAINING_SEEDS,
    contest_of,
    reschool,
    retrain,
    rosters_of,
)
from wargym_training.audit.series import Agents
from wargym_training.audit.trials import Trial, play, race
from wargym_training.audit.words import orders_words

# Shares of a patch's budget. Training and testing are for the control, and again for each try.
RACING, REFINING, TRAINING, TESTING, FOLLOWING = 0.3, 0.1, 0.14, 0.05, 0.1
TRIES: Final = 2
FIRST_HEAT: Final = 20  # games; with fewer, luck picks the changes that go on
MOST_GAMES: Final = 3_000
FAIR: Final = 0.08  # how far from an even game a patch may leave things at no cost
SIZE_COUNTS: Final = 0.25  # a doubling, against one smallest effect
CLEAR: Final = 2.0  # errors


@dataclass(frozen=True)
class Retrained:
    trial: Trial
    runs: list[Agents]
    games: int  # of training, in each run


class PatchSearch:
    def __init__(self, case: Case, judged: Judged, finding: Finding, steps: float) -> None:
        self.case = case
        self.study = case.study
        self.rules = case.rules
        self.finding = finding
        self.steps = steps
        self.seed = case.study.seeds.fresh()
        self.is_about_balance = judged.claim.kind == "lopsided"
        experiment = judged.trial.experiment.tested()
        # The last arm is always the best play all round, which shows what becomes of the balance.
        arms = experiment.arms
        if not self.is_about_balance:
            free = [n for n, a in enumerate(arms) if n and not (a.orders or a.fixed or a.settings)]
            arms = arms + [case.arm("usual", experiment.side)] * (len(arms) - 1 not in free)
        self.experiment = replace(experiment, arms=arms)
        self.usual = len(arms) - 1
        self.tried: dict[Trial, Change] = {}
        self.results: dict[Trial, str] = {}
        self.unpatched = Trial(self.rules, self.experiment, self.seed)

    # Judging a change.

    def _unevenness(self, trial: Trial) -> float:
        """How far from a fair fight the best play is; or with points, from today's scores."""
        if self.study.are_results:
            undecided = trial.mean("drawn", self.usual) + trial.mean("unfinished", self.usual)
            return max(abs(trial.mean("lead", self.usual)), undecided - 0.5)
        shift = trial.mean("score", self.usual) - self.unpatched.mean("score", self.usual)
        return 0.03 * abs(shift) / self.study.smallest

    def _doubt(self, trial: Trial) -> float:
        """How uneven a few games can look by luck alone."""
        if self.study.are_results:
            return min(0.5, trial.figure("lead", self.usual).error)
        return 0.03 * trial.figure("score", self.usual).error / self.study.smallest

    def _harm(self, trial: Trial) -> float:
        """A patch may not cure one fault by handing the game to either side."""
        allowed = FAIR
        if not self.is_about_balance:
            allowed = max(FAIR, self._unevenness(self.unpatched)) + self._doubt(trial)
        return max(0.0, self._unevenness(trial) - allowed) / 0.1

    def _is_promising(self, trial: Trial) -> bool:
        return trial.strength() < 0.0 and self._harm(trial) < 0.7

    def _is_near(self, trial: Trial) -> bool:
        """It goes most of the way, and sides that learn to use it may go the rest."""
        is_safe = self.is_about_balance or self._harm(trial) < 0.7
        return is_safe and 0.0 <= trial.strength() < self.unpatched.strength() / 3

    def _merit(self, trial: Trial) -> float:
        left = max(-0.5, trial.strength())  # past a safe margin, only smallness counts
        size = size_of(self.rules, self.tried[trial])
        return -left - self._harm(trial) - self._unevenness(trial) - SIZE_COUNTS * size

    # Racing changes.

    def _first_changes(self) -> list[Change]:
        """The likeliest first: undoing, the finding's own settings, levers, and then the rest."""
        rules, subject = self.rules, set(self.finding.subject)
        live = {rule.id for rule in own_rules(rules) if self.study.fired[rule.slot]}

        def rank(name: str) -> int:
            ids = set(owners(rules, name))
            if name in subject or ids & subject:
                return 0
            return 1 if rules.declared[name].lever else 2 if ids & live or not ids else 3

        names = sorted((name for name in rules.declared if name != CAP), key=rank)
        undoing = [{name: rules.declared[name].default} for name in changed_settings(rules)]
        far = [{name: v} for name in names for v in far_values(rules, rules.declared[name])]
        return [change for change in undoing if CAP not in change] + far

    def _race(self, changes: list[Change], steps: float, known: list[Trial]) -> list[Trial]:
        new = []
        for change in changes:
            with suppress(UserError):  # the value may not go with the other settings
                rules = with_settings(self.rules, change)
                if change not in self.tried.values() and rules.seat_names == self.rules.seat_names:
                    new.append(Trial(rules, self.experiment, self.seed))
                    self.tried[new[-1]] = change
        return race(self.study, known + new, self._merit, steps, FIRST_HEAT)

    def _finalists(self) -> list[Trial]:
        games = int(self.steps * 0.01 / self.unpatched.cost(self.study))
        play(self.study, [(self.unpatched, min(MOST_GAMES, max(8, games)))])
        leaders = self._race(self._first_changes(), self.steps * RACING, [])[:3]
        changes = [self.tried[trial] for trial in leaders]
        finer = [
            {name: value}
            for change in changes
            for name, far in change.items()
            for value in nearby_values(self.rules, name, far)
        ]
        if leaders and not self._is_promising(leaders[0]):
            together = [changes[0] | other for other in changes[1:]]
            together.append({name: v for change in changes[::-1] for name, v in change.items()})
            finer = together + finer
        ranked = self._race(finer, self.steps * REFINING, leaders)[:3]
        promising = [trial for trial in ranked if self._is_promising(trial)]
        return [*promising, *filter(self._is_near, ranked)][:TRIES]

    def _retuned(self, change: Change, retrained: Agents) -> list[Trial]:
        """A number that missed once the sides adapted: the best value near it, for those sides."""
        experiment, trials = _recast(self.experiment, [retrained]), []
        for name, far in change.items():
            for value in nearby_values(self.rules, name, far):
                with suppress(UserError):
                    rules = with_settings(self.rules, change | {name: value})
                    if rules.seat_names == self.rules.seat_names:
                        trials.append(Trial(rules, experiment, self.seed))
                        self.tried[trials[-1]] = change | {name: value}
        ranked = race(self.study, trials, self._merit, self.steps * REFINING / 2)
        return [trial for trial in ranked[:1] if self._is_promising(trial)]

    # The real test.

    def _retrained(self, rules: Ruleset, seed: int) -> Retrained:
        study, steps = self.study, self.steps * TRAINING
        rosters = rosters_of(self.case.league)
        if rules is not self.rules:
            rosters = reschool(study, rules, rosters, steps)
        started = study.games
        runs: list[Agents] = [
            retrain(study, rules, rosters, self.case.agents, steps / TRAINING_SEEDS, run)
            for run in range(TRAINING_SEEDS)
        ]
        trained = (study.games - started) // TRAINING_SEEDS
        trial = Trial(rules, _recast(self.experiment, runs), seed)
        games = int(self.steps * TESTING / self.unpatched.cost(study))
        play(study, [(trial, min(MOST_GAMES, max(TRAINING_SEEDS * 2, games)))])
        return Retrained(trial, runs, trained)

    def _broken_test(self, control: Trial, patched: Trial) -> Test | None:
        """The first of the claim's tests that now fails, and has clearly fallen."""
        for test in self.experiment.tests:
            before, after = control.result(test), patched.result(test)
            fallen = before.mean - after.mean > CLEAR * math.hypot(before.error, after.error)
            if fallen and after.mean < test.least and patched.games >= FEWEST:
                return test
        return None

    def run(self, dossier: Dossier) -> None:
        """Fills in the finding's `patch`, if one is found, and its `attempts`."""
        study, control = self.study, None
        finalists, seed = self._finalists(), study.seeds.fresh()
        for attempt in range(TRIES):
            if not finalists:
                break
            finalist = finalists.pop(0)
            study.stage(f"Patching: retraining under {spelt(self.tried[finalist])}")
            control = control or self._retrained(self.rules, seed)
            patched = self._retrained(finalist.rules, seed)
            test = self._broken_test(control.trial, patched.trial)
            if test is None or self._harm(patched.trial) >= 0.7:
                outcome = "the game was uneven" if test else "the finding was not clearly gone"
                self.results[finalist] = (
                    f"after retraining {outcome}: {patched.trial.effect.words()}, against "
                    f"{control.trial.effect.words()} unpatched"
                )
                if attempt + 1 < TRIES:
                    finalists[:0] = self._retuned(self.tried[finalist], patched.runs[0])
                continue
            self.results[finalist] = "the patch"
            self.finding.patch = self._patch(dossier, self.tried[finalist], test, control, patched)
            self._name_rules(self.tried[finalist])
            break
        played = sorted(
            (t for t in self.tried if t.games), key=lambda t: (-t.games, -self._merit(t))
        )
        self.finding.attempts = [
            Attempt(self.tried[trial], trial.effect.mean, trial.games, self._result(trial))
            for trial in played
        ]

    def _name_rules(self, change: Change) -> None:
        """A rule whose setting removes a finding is involved in it; for balance, above all."""
        finding = self.finding
        for name in change:
            new = [id for id in owners(self.rules, name)[:1] if id not in finding.subject]
            at = 0 if self.is_about_balance else len(finding.rules)
            finding.rules[at:at] = [Involved(id, f"its {name} is the patch") for id in new]
            finding.subject[at:at] = new
            finding.subject += [name] * (name not in finding.subject)

    def _result(self, trial: Trial) -> str:
        if trial in self.results:
            return self.results[trial]
        if trial.strength() >= 0.0:
            return "the finding stays"
        if not self._is_promising(trial):
            return "makes the game uneven"
        return "looks promising" if trial.strength(1.0) < 0.0 else "too close to tell"

    def _patch(
        self, dossier: Dossier, change: Change, test: Test, control: Retrained, patched: Retrained
    ) -> Patch:
        name, rules, side = self.finding.name, patched.trial.rules, self.experiment.side
        text = " ".join(
            f"Set {spelt({n: value})}, in place of {typed(self.rules.settings[n])}. "
            f"{rules.declared[n].text}"
            for n, value in change.items()
        )
        before, after = (
            dossier.save_experiment(control.trial.experiment, f"{name}-control"),
            dossier.save_experiment(patched.trial.experiment, f"{name}-patched", change),
        )
        return Patch(
            settings=change,
            text=text,
            variant=dossier.save_variant(rules, name, f"A patch for: {self.finding.title}"),
            before=figure_of(test.measure, control.trial.result(test), test.least),
            after=figure_of(test.measure, patched.trial.result(test), test.least),
            balance_before=showing_of("unpatched", control.trial.arms[self.usual]),
            balance_after=showing_of("patched", patched.trial.arms[self.usual]),
            training_games=patched.games,
            next_exploit=self._next_exploit(rules, patched.runs[0], side),
            reproduce=f"{before} && {after}",
        )

    def _next_exploit(self, rules: Ruleset, agents: Agents, first: str) -> str:
        study, started = self.study, self.study.games
        study.stage("Patching: looking for the next exploit")
        steps = self.steps * FOLLOWING / len(rules.sides)
        for side in sorted(rules.sides, key=lambda side: side != first):
            census = take_census(study, contest_of(study, rules, agents, side), agents[side])
            explorer = Explorer(study, rules, agents, side, census)
            explorer.sweep(0.35 * steps)
            explorer.illuminate(0.45 * steps)
            found = explorer.improvement(0.2 * steps)
            if found and found[1] >= study.smallest:
                style = explorer.pruned(found[0], scores_as_well(study))
                return (
                    f"A lead: under the patch, the {side} side gains {found[1]:+.2f} in score by "
                    f"this. {' '.join(orders_words(rules, style))}"
                )
        return f"A short search of {study.games - started:,} games found no new exploit."


def _recast(experiment: Experiment, runs: list[Agents]) -> Experiment:
    """The same experiment between retrained sides. A recipe is kept to the letter."""
    side = experiment.side
    arms = [
        replace(
            arm,
            casts=[
                cast_of(run) | ({side: arm.casts[0][side]} if arm.fixed else {}) for run in runs
            ],
        )
        for arm in experiment.arms
    ]
    return replace(experiment, arms=arms)
