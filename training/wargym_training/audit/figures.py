"""From games played to the figures that are kept."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wargym_training.arena.results import Results
from wargym_training.audit.estimates import Estimate, estimate
from wargym_training.audit.findings import Figure, Showing
from wargym_training.audit.series import Series
from wargym_training.audit.trials import Trial


def figure_of(measure: str, found: Estimate, least: float | None = None) -> Figure:
    return Figure(measure, found.mean, found.interval, found.games, found.runs, least)


def figures_of(trial: Trial) -> list[Figure]:
    return [figure_of(t.measure, trial.result(t), t.least) for t in trial.experiment.tests]


def showing_of(name: str, runs: Sequence[Series], only: NDArray[np.bool_] | None = None) -> Showing:
    results, seats = Results.joined([s.results for s in runs if len(s)]), runs[0].seats
    kept = np.ones(len(results), dtype=bool) if only is None else only
    score = estimate(results.score(seats)[kept])
    wins, draws, unfinished = (
        float(games[kept].mean())
        for games in (results.wins(seats), results.drawn, ~results.finished)
    )
    return Showing(name, score.mean, score.interval, wins, draws, unfinished, score.games)


def showings_of(trial: Trial) -> list[Showing]:
    arms = zip(trial.experiment.arms, trial.arms, strict=True)
    return [showing_of(arm.name, runs) for arm, runs in arms]
