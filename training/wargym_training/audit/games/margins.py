"""How widely games are won, and which of a mission's scores settles them."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym.core.ruleset import Ruleset
from wargym.rules.missions.parts.scores import Victory
from wargym.rules.missions.vocabulary.part import parts_of
from wargym.rules.missions.vocabulary.timing import END_OF_GAME
from wargym.rules.missions.vocabulary.words import listed, spelt
from wargym_training.arena.results import Floats
from wargym_training.audit.games.series import Series

WIPE_OUT: Final = "wipe-out"
WIDE: Final = 3  # with no named results, a wide win has this many times the points, and this lead


def _tests(rules: Ruleset) -> list[Victory]:
    """Those that compare scores when the game ends, in their order."""
    tests = [part for part in parts_of(rules).all if isinstance(part, Victory)]
    return [test for test in tests if test.most and test.timing.when == END_OF_GAME]


def _widest_results(rules: Ruleset) -> list[str]:
    names = [spelt(test.margins[0][1]) for test in _tests(rules) if len(test.margins) > 1]
    return list(dict.fromkeys(names))


def widest_words(rules: Ruleset) -> str:
    names = [f'a "{name}"' for name in _widest_results(rules)]
    return listed([*(names or [f"a rout ({WIDE} times the loser's points)"]), "a wipe-out"], "or")


def points_by_team(series: Series) -> Floats:
    """For each game, the side's points and then its enemy's. NaN where the game gave none."""
    points, seats = series.results.points, series.rules.seats
    enemies = [at for at, seat in enumerate(seats) if seat.team != seats[series.seats[0]].team]
    if len(points) != len(series) or not enemies:
        return np.full((len(series), 2), np.nan)
    return np.asarray(points[:, [series.seats[0], enemies[0]]])


def wide_wins(series: Series, _: str = "") -> Floats:
    """1 for a win by the widest margin, and 0 for any other. NaN unless the game counts points."""
    points, endings = points_by_team(series), np.array(series.results.endings)
    if np.isnan(points).all():
        return np.full(len(series), np.nan)
    most, least = points.max(axis=1), points.min(axis=1)
    wide = (most >= WIDE * least) & (most - least >= WIDE)
    if names := _widest_results(series.rules):
        wide = np.isin(endings, names)
    wide |= (endings == WIPE_OUT) | np.isnan(most)  # it was over before points were counted
    return np.where(series.results.won.any(axis=1), wide, np.nan)


def summed_scores(rules: Ruleset) -> list[str]:
    """The scores that are added to others to find the winner, such as a mission's tiers."""
    tests = [test for test in _tests(rules) if len(test.most) > 1 and not test.conditions]
    return list(dict.fromkeys(name for test in tests for name in test.most))


def score_points(series: Series, name: str) -> NDArray[np.int64]:
    """For each game and team, its points for one score."""
    rules = series.rules
    for part in parts_of(rules).all:
        if part.name == name and part.counters:
            return series.results.counters[:, [rules.counter_slots[c.name] for c in part.counters]]
    return np.zeros((len(series), 2), dtype=np.int64)


def _winners(series: Series, test: Victory, without: str = "") -> NDArray[np.int64]:
    """By this test alone: 1 for the first team, -1 for the second, and 0 for neither."""
    totals = np.zeros((len(series), 2), dtype=np.int64)
    totals += sum(score_points(series, name) for name in test.most if name != without)
    most, least = totals.max(axis=1), totals.min(axis=1)
    need = test.margins[-1][0] if test.margins else 0.0
    is_enough = most >= need * least if test.by_ratio else most - least >= need
    return np.asarray(np.sign(totals[:, 0] - totals[:, 1]) * is_enough)


def _decided_by(series: Series, test: Victory) -> NDArray[np.bool_]:
    """The games whose ending is one that this test gives."""
    plain = test.result or f"on {test.most[0] if len(test.most) == 1 else 'points'}"
    names = [spelt(name) for name in [word for _, word in test.margins] or [plain]]
    return np.asarray(np.isin(series.results.endings, names) & (_winners(series, test) != 0))


def idle_games(series: Series, name: str) -> Floats:
    """1 where the winner, or the draw, would be the same if this score were not counted."""
    matters, open_games = np.zeros(len(series), dtype=bool), np.ones(len(series), dtype=bool)
    open_games &= np.array(series.results.endings) != WIPE_OUT
    for test in _tests(series.rules):
        if name in test.most:
            matters |= open_games & (_winners(series, test) != _winners(series, test, name))
        open_games &= ~_decided_by(series, test)
    return np.asarray(1.0 - matters)


def deciders(series: Series) -> list[str]:
    """For each game that was won: the score in which the winner led most, or else its ending."""
    if not _tests(series.rules):
        return []
    found = np.array(series.results.endings, dtype=object)
    for test in reversed(_tests(series.rules)):  # the first to decide has the last word
        points = np.array([score_points(series, name) for name in test.most])
        leads = (points[:, :, 0] - points[:, :, 1]) * _winners(series, test)
        names = np.array([spelt(name) for name in test.most], dtype=object)
        found = np.where(_decided_by(series, test), names[leads.argmax(axis=0)], found)
    return list(found[series.results.won.any(axis=1)])
