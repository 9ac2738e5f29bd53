"""`wargym compare`: how much a side gains from one variant to another, once all have adapted."""

from typing import Any, Final

from msgspec import Struct

from wargym.api.loading import changed_settings
from wargym.core.ruleset import Ruleset
from wargym_training.audit.depth import depth_of
from wargym_training.audit.estimates import estimate
from wargym_training.audit.experiments import Arm, Experiment, Test, cast_of
from wargym_training.audit.figures import figure_of, showing_of
from wargym_training.audit.findings import Figure, Showing
from wargym_training.audit.gauges import main_gauge
from wargym_training.audit.learning import good_play
from wargym_training.audit.retraining import TRAINING_SEEDS, mixtures
from wargym_training.audit.study import Study
from wargym_training.audit.trials import Trial, play

TESTING: Final = 0.16
MOST_GAMES: Final = 12_000


class Variant(Struct):
    settings: dict[str, Any]  # those that are not at their defaults
    value: Figure
    showing: Showing
    mean_turns: float


class Comparison(Struct, kw_only=True):
    scenario: str
    side: str
    measure: str
    difference: float  # B less A
    ci: tuple[float, float]
    runs: list[float]  # the difference under each training seed
    a: Variant
    b: Variant
    games: int  # in all, training included


def compare(study: Study, a: Ruleset, b: Ruleset, side: str) -> Comparison:
    """Each variant is learned from nothing, on the same three training seeds."""
    gauge, measure = main_gauge(a)
    steps = study.steps * (1.0 - TESTING) / 2 / TRAINING_SEEDS
    rounds = max(1, depth_of(int(study.steps)).rounds // 2)
    seed, *training_seeds = (study.seeds.fresh() for _ in range(1 + TRAINING_SEEDS))
    trials, spent = [], []
    for name, rules in [("A", a), ("B", b)]:
        casts = []
        for number, training_seed in enumerate(training_seeds, 1):
            # A study of its own, so that equal variants are trained alike to the last game.
            run = study.branch(rules, steps, training_seed, f"{name}, seed {number}")
            casts.append(cast_of(mixtures(good_play(run, rules, steps, rounds))))
            spent.append(run.cost)
        experiment = Experiment(side=side, arms=[Arm(name, casts)], tests=[Test(measure, gauge, 0)])
        trials.append(Trial(rules, experiment, seed))
    study.announce("Playing both variants")
    games = int(study.steps * TESTING * TRAINING_SEEDS / sum(spent))
    play(study, [(trial, min(MOST_GAMES, max(4 * TRAINING_SEEDS, games))) for trial in trials])
    difference = estimate(trials[1].values(gauge) - trials[0].values(gauge), TRAINING_SEEDS)
    first, second = (
        Variant(
            changed_settings(trial.rules),
            figure_of(measure, trial.effect),
            showing_of(trial.experiment.arms[0].name, trial.arms[0]),
            trial.mean("turns"),
        )
        for trial in trials
    )
    return Comparison(
        scenario=a.name,
        side=side,
        measure=measure,
        difference=difference.mean,
        ci=difference.interval,
        runs=difference.runs,
        a=first,
        b=second,
        games=study.games,
    )
