"""From games played to the figures that are kept."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wargym_training.arena.results import Results
from wargym_training.arena.stats import Estimate, estimate
from wargym_training.audit.findings import Measurement, Performance
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.metrics import TURN_ORDERS, metric_bounds, went_first
from wargym_training.audit.games.series import Series


def measurement_of(measure: str, found: Estimate, threshold: float | None = None) -> Measurement:
    return Measurement(measure, found.mean, found.interval, found.games, found.runs, threshold)


def measurements_of(evaluation: Evaluation) -> list[Measurement]:
    return [
        measurement_of(c.measure, evaluation.result(c), c.threshold)
        for c in evaluation.experiment.criteria
    ]


def performance_of(
    name: str, runs: Sequence[Series], only: NDArray[np.bool_] | None = None
) -> Performance:
    results, seats = Results.joined([s.results for s in runs if len(s)]), runs[0].seats
    kept = np.ones(len(results), dtype=bool) if only is None else only
    score = estimate(results.score(seats)[kept], bounds=metric_bounds(runs[0].rules, "score"))
    wins, draws, unfinished = (
        float(games[kept].mean())
        for games in (results.wins(seats), results.drawn, ~results.finished)
    )
    return Performance(name, score.mean, score.interval, wins, draws, unfinished, score.games)


def performances_of(evaluation: Evaluation) -> list[Performance]:
    """One for each condition; or for each order of play, if the first figure compares those."""
    metric, runs = evaluation.experiment.criteria[0].metric, evaluation.series[0]
    if metric in ("first-turn", "second-turn"):
        first = np.concatenate([went_first(series) for series in runs if len(series)])
        orders = list(zip(TURN_ORDERS, [first, ~first], strict=True))
        orders = orders if metric == "first-turn" else orders[::-1]
        return [performance_of(name, runs, only) for name, only in orders if only.any()]
    pairs = zip(evaluation.experiment.conditions, evaluation.series, strict=True)
    return [performance_of(condition.name, runs) for condition, runs in pairs]
