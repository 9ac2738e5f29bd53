"""The margins of victory, and `blowout`: nearly every win is a rout, or a tier never matters."""

from collections import Counter
from typing import Final

import numpy as np

from wargym.rules.missions.vocabulary.part import parts_of
from wargym.rules.missions.vocabulary.words import spelt
from wargym_training.arena.stats import estimate
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import Margins
from wargym_training.audit.games import margins
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment
from wargym_training.audit.games.series import Series

NEARLY_EVERY: Final = 0.8
NEARLY_NEVER: Final = 0.02  # of games
RARELY: Final = 0.1
# A score that splits the sides in fewer games than this may be one that our players neglect.
CONTESTED: Final = 0.15


def margins_of(series: Series) -> Margins:
    points, wide = margins.points_by_team(series), estimate(margins.wide_wins(series))
    leads = points[:, 0] - points[:, 1]
    return Margins(
        side=series.side,
        games=len(series),
        points=sorted(Counter(leads[~np.isnan(leads)].tolist()).items()),
        endings=dict(Counter(series.results.endings).most_common()),
        deciders=dict(Counter(margins.deciders(series)).most_common()),
        widest=wide.mean if wide.games else None,
        widest_text=margins.widest_words(series.rules) if wide.games else "",
    )


def blowout_claims(series: Series, usual: Condition) -> list[Claim]:
    """`series` has the games of the condition `usual`."""
    wide = estimate(margins.wide_wins(series))
    claims = []
    if wide.games and wide.mean + wide.error / 2 >= NEARLY_EVERY:
        claims.append(_routs(series, usual))
    for name in margins.summed_scores(series.rules):
        points = margins.score_points(series, name)
        is_contested = (points[:, 0] != points[:, 1]).mean() >= CONTESTED
        if is_contested and margins.idle_games(series, name).mean() >= 1 - NEARLY_NEVER:
            claims.append(_idle_score(series, usual, name))
    return claims


def _routs(series: Series, usual: Condition) -> Claim:
    words = margins.widest_words(series.rules)

    def evidence(evaluation: Evaluation) -> str:
        return (
            f"Of {evaluation.effect.games:,} games that somebody won, "
            f"{evaluation.effect.words('.0%')} were {words}."
        )

    criterion = Criterion("share of wins that are by the widest margin", "wide", NEARLY_EVERY, 0.6)
    return Claim(
        "blowout",
        "all",
        f"There are few close wins: nearly every one is {words}.",
        Experiment(side=series.side, conditions=[usual], criteria=[criterion]),
        evidence,
        "Play as usual, and compare the sides' points at the end.",
        shows=lambda games: margins.wide_wins(games) > 0,
    )


def _idle_score(series: Series, usual: Condition, name: str) -> Claim:
    def evidence(evaluation: Evaluation) -> str:
        return (
            f'Leave the points for "{spelt(name)}" out of the final count, and '
            f"{evaluation.effect.words('.0%')} of {evaluation.games:,} games have the same winner, "
            "or are still drawn."
        )

    measure = f'share of games whose result is the same without "{spelt(name)}"'
    criterion = Criterion(measure, "idle", 1 - NEARLY_NEVER, 1 - RARELY)
    return Claim(
        "blowout",
        "all",
        f'The points for "{spelt(name)}" almost never change who wins.',
        Experiment(side=series.side, subject=name, conditions=[usual], criteria=[criterion]),
        evidence,
        f'Play as usual, and count the points again without "{spelt(name)}".',
        [part.id for part in parts_of(series.rules).all if part.name == name and part.counters],
        lambda games: np.asarray(np.ptp(margins.score_points(games, name), axis=1) > 0),
    )
