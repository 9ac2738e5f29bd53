"""An experiment as it is played, and a race that spends games on the most promising ones."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.api.loading import with_settings
from wargym.core.ruleset import Ruleset
from wargym_training.arena.results import Floats
from wargym_training.audit.estimates import Estimate, estimate
from wargym_training.audit.experiments import Experiment, Test
from wargym_training.audit.gauges import GAUGES, Gauge
from wargym_training.audit.series import Series, extend
from wargym_training.audit.study import Study
from wargym_training.audit.traces import Extras

FEWEST_GAMES: Final = 8
MOST_RACED: Final = 2_000
SURVIVE: Final = 3  # one in this many goes on to the next heat


class Trial:
    def __init__(self, rules: Ruleset, experiment: Experiment, seed: int) -> None:
        gauges = {test.gauge for test in experiment.tests}
        without = (experiment.subject,) if "changed" in gauges else ()
        extras = Extras(twins="foretold" in gauges, without=without)
        side = experiment.side
        self.rules = rules
        self.games = 0
        self._experiment = replace(experiment, seed=seed)
        self.arms: list[list[Series]] = []
        for arm in experiment.arms:
            own, runs = (
                with_settings(rules, arm.settings) if arm.settings else rules,
                len(arm.casts),
            )
            parts = [slice(run, arm.most_games, runs) for run in range(runs)]
            self.arms.append(
                [Series(own, arm.agents(side, p.start), side, seed, extras, p) for p in parts]
            )

    @property
    def experiment(self) -> Experiment:
        """With the seed and the number of games that give these figures again."""
        return replace(self._experiment, games=max(1, self.games))

    def cost(self, study: Study) -> float:
        """Engine steps for one more game in every arm."""
        arms = zip(self._experiment.arms, self.arms, strict=True)
        return sum(s[0].cost(study) for arm, s in arms if arm.most_games > self.games) or 1.0

    def values(self, gauge: Gauge, arm: int = 0) -> Floats:
        runs = self.arms[arm]
        values = np.zeros(sum(len(series) for series in runs))
        for run, series in enumerate(runs):
            if len(series):
                values[run :: len(runs)] = GAUGES[gauge](series, self._experiment.subject)
        return values

    def figure(self, gauge: Gauge, arm: int = 0, less: int | None = None) -> Estimate:
        values, runs = self.values(gauge, arm), len(self.arms[arm])
        if less is not None:
            others = self.values(gauge, less)
            count = min(len(values), len(others))
            values, runs = values[:count] - others[:count], max(runs, len(self.arms[less]))
        return estimate(values, runs)

    def mean(self, gauge: Gauge, arm: int = 0) -> float:
        return self.figure(gauge, arm).mean

    def result(self, test: Test) -> Estimate:
        return self.figure(test.gauge, test.arm, test.less)

    @property
    def effect(self) -> Estimate:
        return self.result(self._experiment.tests[0])

    def margin(self, test: Test, errors: float = 0.0) -> float:
        """By how much a test clears its `least`, in units of that, given some errors' grace."""
        found = self.result(test)
        return (found.mean + errors * found.error - test.least) / max(abs(test.least), 0.1)

    def strength(self, errors: float = 0.0) -> float:
        """The narrowest margin. The claim's effects are all large enough if it is not negative."""
        return min(self.margin(test, errors) for test in self._experiment.tests)

    @property
    def p_value(self) -> float:
        """All the tests must pass, so the claim's p-value is the worst of theirs."""
        tests = self._experiment.tests
        return max(self.result(t).p_above(t.floor) for t in tests if t.floor is not None)

    def showing(self, arm: int = 0) -> str:
        """How the side fares in an arm, as in "wins 62% and draws 10%"."""
        if not type(self.rules.scenario).scores_are_results:
            return f"scores {self.mean('score', arm):.2f}"
        drawn = self.mean("drawn", arm)
        draws = f" and draws {drawn:.0%}" if drawn >= 0.05 else ""
        return f"wins {self.mean('wins', arm):.0%}{draws}"


def play(study: Study, wanted: Iterable[tuple[Trial, int]]) -> None:
    """Bring each trial up to a number of games in every arm."""
    batch = []
    for trial, games in wanted:
        trial.games = max(trial.games, games)
        batch += [(series, trial.games) for arm in trial.arms for series in arm]
    extend(study, batch)


def race(
    study: Study,
    trials: Sequence[Trial],
    merit: Callable[[Trial], float],
    steps: float,
    fewest: int = FEWEST_GAMES,
) -> list[Trial]:
    """Successive halving. Returns those that were played, the best first.

    If the budget cannot give them all a first heat, the last are left out.
    """
    heats = 2 + int(math.log(max(1, len(trials)), SURVIVE) / 1.5)
    costs = np.cumsum([fewest * trial.cost(study) for trial in trials])
    running = list(trials[: max(1, int((costs <= steps / 2).sum()))])
    out: list[Trial] = []
    deadline = study.spent + steps
    for heat in range(heats if running else 0):
        cost = sum(trial.cost(study) for trial in running)
        more = int((deadline - study.spent) / (heats - heat) / cost)
        games = min(MOST_RACED, max(fewest, running[0].games + more))
        play(study, [(trial, games) for trial in running])
        running.sort(key=merit, reverse=True)
        survivors = max(3, math.ceil(len(running) / SURVIVE))
        running, out = running[:survivors], running[survivors:] + out
    return running + out
