"""Finding which of many variations change a verdict: a thresholding race, then a held-out test.

Every variation gets a few games, and those nearest to changing the verdict get more. The suspects
are then played afresh, and tested together with Holm's correction.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.core.errors import UserError
from wargym_training.arena.stats import Estimate, Interval, holm
from wargym_training.audit.confirm.tested import SIGNIFICANCE
from wargym_training.audit.findings import HOLDS, REVERSES, UNCLEAR, VANISHES, Scope
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.sweep.variations import Variation

FIRST_GAMES: Final = 8
MAX_RACE_GAMES: Final = 256
IDLE_GAMES: Final = 16  # a variation that changes none of this many is taken not to matter
TEST_GAMES: Final = (24, 400)  # the least and the most for a suspect
FIRST_ROUND_SHARE: Final = 0.45
RACE_SHARE: Final = 0.6  # with the first round; the test has the rest
POWER_ERRORS: Final = 4.0


@dataclass(frozen=True)
class Verdict:
    """What a figure shows, as ranges of that figure."""

    stands: Interval  # it is the same while the mean is within these
    tested: Interval  # a change must be significantly outside these
    certain: Interval  # it holds if the whole interval is within these
    reversed: Interval | None = None  # it reverses if the whole interval is within these

    @staticmethod
    def at_least(threshold: float, null: float, audited: Estimate, is_signed: bool) -> "Verdict":
        """For a claim that a figure is large. A signed one favours the enemy below `null`."""
        tested = max(threshold, audited.interval[0])
        opposite = (-math.inf, null) if is_signed else None
        return Verdict((threshold, math.inf), (tested, math.inf), (null, math.inf), opposite)

    def falls(self, found: Estimate) -> bool:
        return not self.stands[0] <= found.mean <= self.stands[1]

    def is_settled(self, found: Estimate) -> bool:
        """Whether more games are unlikely to move it across."""
        low, high = found.interval
        return not any(low < edge < high for edge in self.stands)

    def gap(self, found: Estimate) -> float:
        return max(self.tested[0] - found.mean, found.mean - self.tested[1])

    def suspicion(self, found: Estimate) -> float:
        low, high = found.interval
        return self.gap(found) / max(high - low, 1e-9)

    def p_value(self, found: Estimate) -> float:
        return min(found.p_below(self.tested[0]), found.p_above(self.tested[1]))

    def word(self, found: Estimate, p_value: float) -> str:
        if not self.falls(found):
            return HOLDS if _is_within(found.interval, self.certain) else UNCLEAR
        if p_value >= SIGNIFICANCE:
            return UNCLEAR
        return REVERSES if self.reversed and _is_within(found.interval, self.reversed) else VANISHES


def _is_within(inner: Interval, outer: Interval) -> bool:
    return outer[0] < inner[0] and inner[1] < outer[1]


@dataclass(frozen=True)
class Trial:
    variation: Variation
    evaluation: Evaluation
    word: str = UNCLEAR


def scope_of(variation: Variation, found: Estimate, word: str) -> Scope:
    return Scope(variation.typed, found.mean, found.interval, found.games, word, variation.text)


def _varied(audited: Evaluation, variation: Variation, seed: int) -> Evaluation:
    """Only what its first figure needs is played."""
    experiment = audited.experiment
    experiment = replace(experiment, criteria=experiment.criteria[:1]).minimal()
    conditions = [
        c if c.scenario else replace(c, settings=c.settings | variation.settings)
        for c in experiment.conditions
    ]
    varied = Evaluation(audited.rules, replace(experiment, conditions=conditions), seed)
    for series in (runs[0] for runs in varied.series):
        for seat, agent in zip(series.rules.seats, series.lineup, strict=True):
            agent.check(series.rules, seat.side)
    return varied


def race(
    sim: Simulator,
    audited: Evaluation,
    variations: Iterable[Variation],
    verdict: Verdict,
    test_seed: int,
    steps: float,
) -> list[Trial]:
    """As many of the variations as `steps` can try, in their order.

    The race is on the seed of `audited`, so a variation that changes no game is seen at once.
    """
    first = audited.experiment.criteria[0]
    needed = audited.series[: 1 + max(first.condition, first.baseline or 0)]
    start, cost = sim.steps, sum(runs[0].cost(sim) for runs in needed)
    trials: list[Trial] = []
    for variation in variations:
        if (len(trials) + 1) * FIRST_GAMES * cost > steps * FIRST_ROUND_SHARE:
            break
        with suppress(UserError):  # it may not go with the other settings, or with the players
            trials.append(Trial(variation, _varied(audited, variation, audited.experiment.seed)))
    wanted = [(trial.evaluation, FIRST_GAMES) for trial in trials]
    while wanted:
        evaluate(sim, wanted)
        unsure = _unsure([trial.evaluation for trial in trials], audited, verdict)
        left = start + steps * RACE_SHARE - sim.steps
        wanted = [
            (e, 2 * e.games) for e in _affordable(sim, unsure[: (len(unsure) + 1) // 2], left)
        ]

    idle = {at for at, trial in enumerate(trials) if _is_idle(trial.evaluation, audited)}
    moved = {at: trial.evaluation for at, trial in enumerate(trials) if at not in idle}
    sizes = _test_sizes(sim, moved, verdict, start + steps - sim.steps)
    tests = {at: _varied(audited, trials[at].variation, test_seed) for at in sizes}
    evaluate(sim, [(tests[at], games) for at, games in sizes.items()])
    p_values = dict(
        zip(tests, holm([verdict.p_value(t.effect) for t in tests.values()]), strict=True)
    )
    for at, trial in enumerate(trials):
        variation, final = trial.variation, tests.get(at, trial.evaluation)
        word = verdict.word(final.effect, p_values.get(at, 1.0))
        if at in idle:
            text = f"{variation.text}, which changed none of these games"
            variation = Variation(variation.settings, variation.typed, text)
            word = HOLDS if min(final.games, audited.games) >= IDLE_GAMES else word
        trials[at] = Trial(variation, final, word)
    return trials


def _unsure(raced: Sequence[Evaluation], audited: Evaluation, verdict: Verdict) -> list[Evaluation]:
    """The most suspect first."""
    effects = {
        e: e.effect
        for e in raced
        if e.games < (IDLE_GAMES if _is_idle(e, audited) else MAX_RACE_GAMES)
    }
    unsure = [e for e, found in effects.items() if not verdict.is_settled(found)]
    return sorted(unsure, key=lambda e: -verdict.suspicion(effects[e]))


def _is_idle(varied: Evaluation, audited: Evaluation) -> bool:
    """Whether each game has had the length and the score that it had without the variation."""
    pairs = [
        (one.results, other.results)
        for runs in zip(varied.series, audited.series, strict=False)
        for one, other in zip(*runs, strict=True)
        if len(one) and len(other)
    ]
    return all(
        np.array_equal(one.steps[: len(other)], other.steps[: len(one)])
        and np.array_equal(one.scores[: len(other)], other.scores[: len(one)])
        for one, other in pairs
    )


def _affordable(sim: Simulator, doubled: Sequence[Evaluation], steps: float) -> list[Evaluation]:
    kept = []
    for evaluation in doubled:
        if (cost := evaluation.games * evaluation.cost(sim)) <= steps:
            kept.append(evaluation)
            steps -= cost
    return kept


def _test_sizes(
    sim: Simulator, raced: dict[int, Evaluation], verdict: Verdict, steps: float
) -> dict[int, int]:
    """Games for each suspect, by its place. The clearest are served first."""
    effects = {at: evaluation.effect for at, evaluation in raced.items()}
    suspects = [at for at, e in effects.items() if verdict.falls(e) and verdict.gap(e) > e.error]
    suspects.sort(key=lambda at: -verdict.suspicion(effects[at]))
    costs = {at: raced[at].cost(sim) for at in suspects}
    sizes = {}
    for at in suspects:
        found = effects[at]
        need = np.clip(found.variance * (POWER_ERRORS / verdict.gap(found)) ** 2, *TEST_GAMES)
        if (games := int(min(need, steps / costs[at]))) >= max(TEST_GAMES[0], need / 2):
            sizes[at] = games
            steps -= games * costs[at]
    # What is left narrows their intervals, which tells a reversal from an even game.
    spare = int(steps / max(1.0, sum(costs[at] for at in sizes)))
    return {at: min(TEST_GAMES[1], games + spare) for at, games in sizes.items()}
