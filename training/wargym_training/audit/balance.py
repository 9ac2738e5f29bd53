"""`wargym balance`: settings under which a side does as well as it is meant to.

Each round races values with the policies frozen, retrains every side under the best of them, and
narrows the ranges round it. The answer is measured afresh, after three more retrainings.
"""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final, cast

import numpy as np
from msgspec import Struct

from wargym.api.loading import with_settings
from wargym.core.errors import UserError, find_name, quoted
from wargym.core.ruleset import Ruleset
from wargym.core.settings import Number, Whole
from wargym_training.audit.changes import Change, size_of
from wargym_training.audit.experiments import Arm, Experiment, Test, cast_of
from wargym_training.audit.figures import showing_of
from wargym_training.audit.findings import Attempt, Showing
from wargym_training.audit.gauges import main_gauge
from wargym_training.audit.learning import good_play
from wargym_training.audit.retraining import TRAINING_SEEDS, mixtures, retrain, rosters_of
from wargym_training.audit.series import Agents
from wargym_training.audit.study import Study
from wargym_training.audit.trials import Trial, play, race

MOST_TUNED: Final = 6
ROUNDS: Final = 3
NARROWING: Final = 0.5
POINTS: Final = 9  # for each setting, in each round
MOST_GAMES: Final = 6_000
# Shares of the budget. Racing and retraining are for each round.
LEARNING, RACING, RETRAINING, FINAL_TRAINING, TESTING = 0.2, 0.12, 0.08, 0.2, 0.08


@dataclass(frozen=True)
class Range:
    setting: Whole | Number
    low: float
    high: float

    def at(self, share: float) -> float:
        value = self.low + share * (self.high - self.low)
        if isinstance(self.setting, Whole):
            return round(value)
        return min(self.high, max(self.low, float(f"{value:.3g}")))

    def round(self, value: float, share: float) -> "Range":
        """A share of this range, about a value. A whole number keeps its neighbours."""
        half = max(share * (self.high - self.low) / 2, float(isinstance(self.setting, Whole)))
        return Range(self.setting, max(self.low, value - half), min(self.high, value + half))


def read_ranges(rules: Ruleset, typed: dict[str, str]) -> list[Range]:
    if not 1 <= len(typed) <= MOST_TUNED:
        raise UserError(f"Give --tune NAME=LO..HI for 1 to {MOST_TUNED} settings.")
    numbers = [name for name, s in rules.declared.items() if isinstance(s, Whole | Number)]
    ranges = []
    for name, text in typed.items():
        setting = rules.declared[find_name("setting", name, rules.declared)]
        if not isinstance(setting, Whole | Number):
            raise UserError(
                f"--tune needs a number, and {setting.name} is {setting.allowed()}. `wargym "
                f"compare` takes any setting. The numbers are: {', '.join(numbers)}."
            )
        first, dots, last = text.partition("..")
        low, high = (setting.parse(end) if dots else None for end in (first, last))
        if low is None or high is None or cast(float, low) > cast(float, high):
            raise UserError(
                f"--tune takes NAME=LO..HI, the lower first, such as {setting.name}="
                f"{setting.low:g}..{setting.high:g}, not {quoted(text)}."
            )
        ranges.append(Range(setting, cast(float, low), cast(float, high)))
    return ranges


class Balanced(Struct, kw_only=True):
    scenario: str
    side: str
    measure: str
    target: float
    settings: dict[str, Any]  # the tuned ones
    value: float
    ci: tuple[float, float]
    runs: list[float]  # the value under each training seed
    met: bool
    showing: Showing
    tried: list[Attempt]
    games: int  # in all, training included


def _points(study: Study, ranges: list[Range]) -> list[Change]:
    """The middle and the ends first, and then points spread evenly along each range."""
    count, rng = POINTS * len(ranges), study.seeds.generator()
    corners = list(itertools.product((0.0, 1.0), repeat=len(ranges)))[:8]
    spread = np.array([rng.permutation(np.linspace(0, 1, count)) for _ in ranges]).T.tolist()
    rows = [[0.5] * len(ranges), *corners, *spread]
    values = dict.fromkeys(tuple(r.at(s) for r, s in zip(ranges, row, strict=True)) for row in rows)
    return [dict(zip((r.setting.name for r in ranges), row, strict=True)) for row in values]


def _playable(rules: Ruleset, changes: list[Change]) -> list[tuple[Change, Ruleset]]:
    found = []
    for change in changes:
        with suppress(UserError):  # the values may not go together
            found.append((change, with_settings(rules, change)))
    return found or [(changes[0], with_settings(rules, changes[0]))]  # which raises, with the cause


def balance(study: Study, ranges: list[Range], side: str, target: float) -> Balanced:
    gauge, measure = main_gauge(study.rules)
    close = 0.05 if study.are_results else 0.1 * max(1.0, abs(target))

    def trial_of(rules: Ruleset, runs: list[Agents], seed: int) -> Trial:
        arm = Arm("the best play found", [cast_of(agents) for agents in runs])
        return Trial(
            rules, Experiment(side=side, arms=[arm], tests=[Test(measure, gauge, 0)]), seed
        )

    study.stage("Learning")
    best, rules = _playable(study.rules, _points(study, ranges))[0]
    league = good_play(study, rules, study.steps * LEARNING, 1)
    rosters, agents = rosters_of(league), mixtures(league)
    tried, box = [], ranges
    for number in range(1, ROUNDS + 1):
        study.stage(f"Round {number} of {ROUNDS}: trying values")
        seed, points = study.seeds.fresh(), _points(study, box)
        playable = _playable(study.rules, [best, *(point for point in points if point != best)])
        changes = {trial_of(own, [agents], seed): change for change, own in playable}

        def merit(trial: Trial, changes: dict[Trial, Change] = changes) -> float:
            # Of two that do as well, the one nearer to the present rules.
            return -abs(trial.effect.mean - target) / close - 0.05 * size_of(
                study.rules, changes[trial]
            )

        ranked = race(study, list(changes), merit, study.steps * RACING)
        tried += [Attempt(changes[t], t.effect.mean, t.games, f"round {number}") for t in ranked]
        best, rules = changes[ranked[0]], ranked[0].rules
        box = [whole.round(best[whole.setting.name], NARROWING**number) for whole in ranges]
        if number < ROUNDS:
            study.stage(f"Round {number} of {ROUNDS}: retraining")
            agents = retrain(study, rules, rosters, agents, study.steps * RETRAINING, number)
    study.stage("Retraining under the answer")
    steps = study.steps * FINAL_TRAINING / TRAINING_SEEDS
    runs: list[Agents] = [
        retrain(study, rules, rosters, agents, steps, n) for n in range(TRAINING_SEEDS)
    ]
    final = trial_of(rules, runs, study.seeds.fresh())
    play(study, [(final, min(MOST_GAMES, study.games_for(TESTING, 4 * TRAINING_SEEDS)))])
    return Balanced(
        scenario=rules.name,
        side=side,
        measure=measure,
        target=target,
        settings=best,
        value=final.effect.mean,
        ci=final.effect.interval,
        runs=final.effect.runs,
        met=abs(final.effect.mean - target) <= close,
        showing=showing_of("the best play found", final.arms[0]),
        tried=tried,
        games=study.games,
    )
