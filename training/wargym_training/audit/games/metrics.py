"""What an experiment can measure: one figure for each game, or NaN where it does not apply."""

from collections.abc import Callable
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray

from wargym.core.ruleset import Ruleset
from wargym_training.arena.results import Floats
from wargym_training.arena.stats import RATE, Bounds, score_bounds
from wargym_training.audit.games.margins import idle_games, wide_wins
from wargym_training.audit.games.series import Series
from wargym_training.audit.games.traces import counter_slots

TURN_CAP: Final = "max_turns"
TURN_ORDERS: Final = ["going first", "going second"]
Metric = Literal[
    "score",
    "wins",
    "share",
    "turns",
    "lead",
    "deficit",
    "drawn",
    "unfinished",
    "overrun",
    "farmed",
    "farming-turns",
    "foretold",
    "changed",
    "first-turn",
    "second-turn",
    "wide",
    "idle",
]


def _lead(series: Series, _: str) -> Floats:
    """Its mean is the side's share of the games that somebody won, less a half."""
    results = series.results
    return np.where(results.drawn | ~results.finished, np.nan, results.wins(series.seats) - 0.5)


def _overrun(series: Series, _: str) -> Floats:
    """For games that reach half the cap: their length as a multiple of that."""
    stretch = series.results.turns / (series.rules.settings.get(TURN_CAP, 2) / 2)
    return np.where(stretch >= 1.0, stretch, np.nan)


def _of_counter(values: Floats, series: Series, name: str) -> Floats:
    slots = counter_slots(series.rules, name)
    return np.asarray(values[:, slots].mean(axis=1)) if slots else np.zeros(len(values))


def _foretold(series: Series, _: str) -> Floats:
    """Its mean is how often the rematch goes the same way, less the half that chance gives.

    Good and bad games weigh the same, so that a side that always wins foretells nothing.
    """
    scores = series.scores
    middle = 0.0 if series.rules.scenario.scores_are_results else float(scores.mean())
    first, again = np.sign(scores - middle), np.sign(series.results.twins - middle)
    good, bad = (first > 0).sum(), (first < 0).sum()
    if min(good, bad) < 0.15 * len(first):
        return np.zeros(len(first))
    weights = (good + bad) / (2.0 * np.where(first > 0, good, bad))
    return np.where(first == 0, np.nan, weights * ((first == again) - 0.5))


def went_first(series: Series) -> NDArray[np.bool_]:
    """In which games the side had the first turn."""
    return np.asarray(series.results.opening[:, 0] == series.rules.team_of(series.side))


def _first_turn(series: Series, subject: str) -> Floats:
    """Its mean is the side's win rate when it goes first, less that when it goes second."""
    first = went_first(series)
    if first.all() or not first.any():
        return np.full(len(series), np.nan)
    lead = np.nan_to_num(_lead(series, subject))
    return np.asarray(lead / np.where(first, first.mean(), first.mean() - 1.0))


# The second argument is the experiment's subject: a counter or a rule.
METRICS: Final[dict[Metric, Callable[[Series, str], Floats]]] = {
    "score": lambda series, _: series.scores,
    "wins": lambda series, _: series.results.wins(series.seats),
    "share": lambda series, subject: np.nan_to_num(_lead(series, subject)) + 0.5,
    "turns": lambda series, _: series.results.turns.astype(float),
    "lead": _lead,
    "deficit": lambda series, subject: -_lead(series, subject),
    "drawn": lambda series, _: series.results.drawn.astype(float),
    "unfinished": lambda series, _: 1.0 - series.results.finished,
    "overrun": _overrun,
    "farmed": lambda series, name: _of_counter(series.results.farmed, series, name),
    "farming-turns": lambda series, name: _of_counter(series.results.farming_turns, series, name),
    "foretold": _foretold,
    "changed": lambda series, _: np.asarray(series.results.changed.sum(axis=1)),
    "first-turn": _first_turn,
    "second-turn": lambda series, subject: -_first_turn(series, subject),
    "wide": wide_wins,
    "idle": idle_games,
}
BOUNDS: Final[dict[Metric, Bounds]] = {
    "wins": RATE,
    "share": RATE,
    "lead": (-0.5, 0.5),
    "deficit": (-0.5, 0.5),
    "drawn": RATE,
    "unfinished": RATE,
    "changed": RATE,
    "wide": RATE,
    "idle": RATE,
}


def metric_bounds(rules: Ruleset, metric: Metric, paired: bool = False) -> Bounds:
    """The range of one game's value, or of a paired difference, where that is known."""
    are_results = rules.scenario.scores_are_results
    bounds = score_bounds(are_results) if metric == "score" else BOUNDS.get(metric)
    return (bounds[0] - bounds[1], bounds[1] - bounds[0]) if bounds and paired else bounds


def main_metric(rules: Ruleset) -> tuple[Metric, str]:
    """How well a side does, and that in words."""
    if rules.scenario.scores_are_results:
        return "share", "win rate, counting a game that nobody won as half"
    return "score", "mean score"
