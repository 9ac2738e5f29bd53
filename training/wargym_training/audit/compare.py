"""`wargym compare`: how much a side gains from one variant to another, once all have adapted."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

import wargym
from wargym.api.loading import changed_settings
from wargym.core.ruleset import Ruleset
from wargym.rules.missions.muster import army_notes
from wargym_training.arena.stats import RESULT, estimate
from wargym_training.arena.workers import Workers
from wargym_training.audit.budget import budget_warnings
from wargym_training.audit.findings import Measurement, Performance
from wargym_training.audit.games.evaluation import across_runs, evaluate
from wargym_training.audit.games.measurements import measurement_of
from wargym_training.audit.games.metrics import main_metric
from wargym_training.audit.games.simulator import Listener, Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.search.players import train_players
from wargym_training.audit.search.retraining import TRAINING_SEEDS, Retrainer
from wargym_training.audit.sweep.forces import Menu
from wargym_training.audit.sweep.targets import Target, check_order
from wargym_training.learn.evaluator import SeedStream

TESTING: Final = 0.16  # of the budget
MAX_GAMES: Final = 12_000


class Variant(Struct):
    settings: dict[str, Any]  # those that are not at their defaults
    value: Measurement
    showing: Performance
    mean_turns: float


class ArmyChange(Struct):
    """One army's own win rate against the rest of the field."""

    army: str
    a: float
    b: float
    difference: float
    ci: tuple[float, float]
    games: int


class Comparison(Struct, kw_only=True):
    wargym_version: str = wargym.__version__
    scenario: str
    side: str
    measure: str
    difference: float  # B less A
    ci: tuple[float, float]
    runs: list[float]  # the difference under each training seed
    a: Variant
    b: Variant
    games: int  # in all, training included
    budget_too_small: bool
    warnings: list[str]
    army_notes: list[str]
    armies: list[ArmyChange] = []  # over a field: the greatest gain first


def _army_changes(a: Target, b: Target, field: Sequence[Menu]) -> list[ArmyChange]:
    before, after = a.by_army(field), b.by_army(field)
    changes = []
    for army in before:
        gain = estimate(after[army] - before[army], TRAINING_SEEDS, RESULT)
        old, new = (float(np.nanmean(values[army])) for values in (before, after))
        changes.append(ArmyChange(army, old, new, gain.mean, gain.interval, gain.games))
    return sorted(changes, key=lambda change: -change.difference)


def compare(
    a: Ruleset,
    b: Ruleset,
    side: str,
    workers: Workers,
    listener: Listener,
    stages: Stages,
    budget: int,
    field: Sequence[Menu] = (),
) -> Comparison:
    """Each variant is trained afresh, on the same training seeds.

    `field` is the one from which both variants draw their armies, if they do.
    """
    measure, sim = main_metric(a)[1], Simulator(workers, listener)
    for rules in (a, b):
        check_order(sim, rules, side)
    steps = budget * (1.0 - TESTING) / 2 / TRAINING_SEEDS
    seeds = SeedStream(stages.seed)
    test_seed, *training_seeds = (seeds.next_seed() for _ in range(1 + TRAINING_SEEDS))
    targets, trainings = [], []
    for name, rules in [("A", a), ("B", b)]:
        runs = []
        for number, seed in enumerate(training_seeds, 1):
            # A simulator of its own, so that equal variants are trained alike to the last game.
            training = Simulator(workers, listener)
            own = stages.independent(seed, f"{name}, seed {number}")
            runs.append(train_players(training, rules, Retrainer(training), own, steps))
            trainings.append(training)
        targets.append(Target(rules, side, runs, test_seed))

    stages.announce("Playing both variants")
    steps_per_game = sum(training.steps_per_game for training in trainings) / len(trainings)
    cost = steps_per_game * sum(len(target.evaluation.series) for target in targets)
    games = min(MAX_GAMES, max(4 * TRAINING_SEEDS, int(budget * TESTING / cost)))
    evaluate(sim, [(target.evaluation, games) for target in targets])
    gains = targets[1].values - targets[0].values
    difference = across_runs(estimate(gains, TRAINING_SEEDS, targets[0].bounds(paired=True)))
    first, second = (
        Variant(
            changed_settings(target.evaluation.rules),
            replace(measurement_of(measure, target.value), ci=target.interval(target.value)),
            target.showing(name),
            target.evaluation.mean("turns"),
        )
        for name, target in zip("AB", targets, strict=True)
    )
    warnings = budget_warnings(budget, steps_per_game)
    return Comparison(
        scenario=a.name,
        side=side,
        measure=measure,
        difference=difference.mean,
        ci=targets[0].interval(difference, paired=True),
        runs=difference.runs,
        a=first,
        b=second,
        games=sim.games + sum(training.games for training in trainings),
        budget_too_small=bool(warnings),
        warnings=warnings,
        army_notes=list(dict.fromkeys(army_notes(a) + army_notes(b))),
        armies=_army_changes(targets[0], targets[1], field) if field else [],
    )
