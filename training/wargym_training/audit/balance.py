"""`wargym balance`: settings under which a side does as well as it is meant to.

Each round picks values by successive halving with the policies frozen, retrains every side under
them, and narrows the ranges. The answer is measured afresh, after three more retrainings.
"""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final, cast

import numpy as np
from msgspec import Struct

import wargym
from wargym.api.loading import with_settings
from wargym.core.errors import UserError, find_name, quoted
from wargym.core.ruleset import Ruleset
from wargym.core.settings import Number, Whole
from wargym.rules.missions.muster import army_notes
from wargym_training.audit.budget import budget_warnings
from wargym_training.audit.findings import PatchAttempt, Performance
from wargym_training.audit.games.evaluation import Evaluation, evaluate, successive_halving
from wargym_training.audit.games.metrics import main_metric
from wargym_training.audit.games.series import Agents
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.ruleset.changes import Change, change_size
from wargym_training.audit.search.players import train_players
from wargym_training.audit.search.retraining import TRAINING_SEEDS, Retrainer
from wargym_training.audit.sweep.targets import Target, check_order
from wargym_training.learn.evaluator import SeedStream

MAX_TUNED: Final = 6
ROUNDS: Final = 3
NARROWING: Final = 0.5
POINTS: Final = 9  # for each setting, in each round
MAX_GAMES: Final = 6_000
# Shares of the budget. Searching and retraining are for each round.
LEARNING, SEARCHING, RETRAINING, FINAL_TRAINING, TESTING = 0.2, 0.12, 0.08, 0.2, 0.08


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

    def around(self, value: float, share: float) -> "Range":
        """A share of this range, about a value. A whole number keeps its neighbours."""
        half = max(share * (self.high - self.low) / 2, float(isinstance(self.setting, Whole)))
        return Range(self.setting, max(self.low, value - half), min(self.high, value + half))


def read_ranges(rules: Ruleset, typed: dict[str, str]) -> list[Range]:
    if not 1 <= len(typed) <= MAX_TUNED:
        raise UserError(f"Give --tune NAME=LO..HI for 1 to {MAX_TUNED} settings.")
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
    wargym_version: str = wargym.__version__
    scenario: str
    side: str
    measure: str
    target: float
    settings: dict[str, Any]  # the tuned ones
    value: float
    ci: tuple[float, float]
    runs: list[float]  # the value under each training seed
    met: bool
    showing: Performance
    tried: list[PatchAttempt]
    games: int  # in all, training included
    budget_too_small: bool
    warnings: list[str]
    army_notes: list[str]


def _points(ranges: list[Range], seeds: SeedStream) -> list[Change]:
    """The middle and the ends first, and then points spread evenly along each range."""
    count, rng = POINTS * len(ranges), seeds.next_rng()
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


def _rank(
    sim: Simulator,
    base: Ruleset,
    trials: list[tuple[Target, Change]],
    target: float,
    tolerance: float,
    steps: float,
) -> list[tuple[Target, Change]]:
    """The nearest to the target first. Of two that do as well, the nearer to the present rules."""
    by_games = {one.evaluation: (one, change) for one, change in trials}

    def objective(evaluation: Evaluation) -> float:
        one, change = by_games[evaluation]
        return -abs(one.value.mean - target) / tolerance - 0.05 * change_size(base, change)

    return [by_games[e] for e in successive_halving(sim, list(by_games), objective, steps)]


def balance(
    sim: Simulator,
    base: Ruleset,
    ranges: list[Range],
    side: str,
    target: float,
    stages: Stages,
    budget: int,
) -> Balanced:
    check_order(sim, base, side)
    tolerance = 0.05 if base.scenario.scores_are_results else 0.1 * max(1.0, abs(target))

    best, rules = _playable(base, _points(ranges, stages.begin("Learning")))[0]
    retrainer = Retrainer(sim)
    agents: Agents = train_players(sim, rules, retrainer, stages, budget * LEARNING)
    tried, box = [], ranges
    for number in range(1, ROUNDS + 1):
        seeds = stages.begin(f"Round {number} of {ROUNDS}: trying values")
        seed, points = seeds.next_seed(), _points(box, seeds)
        playable = _playable(base, [best, *(point for point in points if point != best)])
        trials = [(Target(own, side, [agents], seed), change) for change, own in playable]
        ranked = _rank(sim, base, trials, target, tolerance, budget * SEARCHING)
        tried += [
            PatchAttempt(change, one.value.mean, one.evaluation.games, f"round {number}")
            for one, change in ranked
        ]
        best, rules = ranked[0][1], ranked[0][0].evaluation.rules
        box = [whole.around(best[whole.setting.name], NARROWING**number) for whole in ranges]
        if number < ROUNDS:
            seeds = stages.begin(f"Round {number} of {ROUNDS}: retraining")
            agents = retrainer.retrain(rules, agents, seeds, budget * RETRAINING, number)

    seeds = stages.begin("Retraining under the answer")
    steps = budget * FINAL_TRAINING / TRAINING_SEEDS
    runs = [retrainer.retrain(rules, agents, seeds, steps, run) for run in range(TRAINING_SEEDS)]
    final = Target(rules, side, runs, seeds.next_seed())
    games = sim.games_for(budget * TESTING / len(final.evaluation.series), 4 * TRAINING_SEEDS)
    evaluate(sim, [(final.evaluation, min(MAX_GAMES, games))])
    value = final.value
    warnings = budget_warnings(budget, sim.steps / sim.games)
    return Balanced(
        scenario=rules.name,
        side=side,
        measure=main_metric(base)[1],
        target=target,
        settings=best,
        value=value.mean,
        ci=final.interval(value),
        runs=value.runs,
        met=abs(value.mean - target) <= tolerance,
        showing=final.showing("the best play found"),
        tried=tried,
        games=sim.games,
        budget_too_small=bool(warnings),
        warnings=warnings,
        army_notes=army_notes(base),
    )
