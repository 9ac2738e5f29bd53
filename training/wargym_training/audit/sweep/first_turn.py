"""`first-turn`: going first, or second, decides too many games between equals.

The figure is a swing: a side's win rate when it goes first, less that when it goes second. It is
the same for both sides, so neither the sides' forces nor their players' skill can pass for it.
"""

from collections.abc import Sequence
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.core.settings import Choice
from wargym.render.scene import team_names
from wargym_training.arena.stats import RESULT, estimate
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import Performance
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, Profile
from wargym_training.audit.games.metrics import TURN_ORDERS, went_first
from wargym_training.audit.games.series import Series
from wargym_training.audit.ruleset.changes import Change

DECISIVE_SWING: Final = 0.2  # one of them wins 60% of games
RAREST_ORDER: Final = 0.1  # the share of games in which each team must be seen to go first


def first_turn_setting(rules: Ruleset) -> str | None:
    """The one that says who goes first, if any does."""
    for name, setting in rules.declared.items():
        if isinstance(setting, Choice) and "first" in name.split("_") and len(rules.sides) == 2:
            if set(rules.sides) <= set(setting.choices):
                return name
    return None


def order_varies(games: Sequence[Series]) -> bool:
    share = np.concatenate([went_first(series) for series in games]).mean()
    return bool(RAREST_ORDER <= share <= 1 - RAREST_ORDER)


def first_turn_experiment(
    rules: Ruleset,
    profiles: list[Profile],
    forces: Change,
    second: bool = False,
    threshold: float = DECISIVE_SWING,
) -> Experiment:
    """Both orders on the same seeds, where a setting allows. Otherwise the game's dice decide."""
    side, order = rules.sides[0], slice(None, None, -1 if second else 1)
    better, worse = TURN_ORDERS[order]
    measure, per_run = f"win rate {better}, less that {worse}", len(profiles) > 1
    if setting := first_turn_setting(rules):
        conditions = [
            Condition(name, profiles, settings=forces | {setting: starter})
            for name, starter in zip(TURN_ORDERS, rules.sides, strict=True)
        ][order]
        criterion = Criterion(measure, "share", threshold, baseline=1, per_run=per_run)
    else:
        conditions = [Condition("in either order", profiles, settings=forces)]
        criterion = Criterion(
            measure, "second-turn" if second else "first-turn", threshold, per_run=per_run
        )
    return Experiment(side=side, conditions=conditions, criteria=[criterion])


def first_players_results(rules: Ruleset, games: Sequence[Series]) -> list[Performance]:
    """How whoever goes first fares: with both orders weighing the same, and then by team."""
    team = rules.team_of(games[0].side)
    first = np.concatenate([went_first(series) for series in games])
    scores = np.concatenate([series.scores for series in games]) * np.where(first, 1, -1)
    drawn = np.concatenate([series.results.drawn for series in games])
    unfinished = ~np.concatenate([series.results.finished for series in games])
    side_won = np.concatenate([series.results.wins(series.seats) > 0 for series in games])
    won = np.where(first, side_won, ~(side_won | drawn | unfinished))
    balanced = 0.5 / np.where(first, first.mean(), 1 - first.mean())
    rows = []
    for name, kept, weights in [
        ("whoever goes first", np.ones_like(first), balanced),
        (f"{team_names(rules)[team]} going first", first, np.ones(len(first))),
        (f"{team_names(rules)[1 - team]} going first", ~first, np.ones(len(first))),
    ]:
        score = estimate((scores * weights)[kept], bounds=RESULT)
        wins, draws, rest = (float((x * weights)[kept].mean()) for x in (won, drawn, unfinished))
        rows.append(Performance(name, score.mean, score.interval, wins, draws, rest, score.games))
    return rows


def first_turn_claims(pilot: Evaluation, forces: Change, between: str, least: float) -> list[Claim]:
    """`pilot` has played `first_turn_experiment`. No swing under `least` is claimed."""
    swing, threshold = pilot.effect, max(DECISIVE_SWING, least)
    if abs(swing.mean) + swing.error / 2 < threshold:
        return []
    second, profiles = swing.mean < 0, pilot.experiment.conditions[0].profiles
    word = "second" if second else "first"

    def evidence(evaluation: Evaluation) -> str:
        rate, low, high = (
            0.5 + x / 2 for x in (evaluation.effect.mean, *evaluation.effect.interval)
        )
        return (
            f"{between}, whoever goes {word} wins {rate:.0%} [{max(0.0, low):.0%}, "
            f"{min(1.0, high):.0%}] of games, with draws as half and each side going first as "
            "often as the other. From 40% to 60% would be fair."
        )

    setting = first_turn_setting(pilot.rules)
    return [
        Claim(
            "first-turn",
            "all",
            f"Going {word} decides too many games.",
            first_turn_experiment(pilot.rules, profiles, forces, second, threshold),
            evidence,
            f"Go {word} if you can, and play as usual.",
            [setting] if setting else [],
            lambda series: (went_first(series) != second) & (series.results.wins(series.seats) > 0),
        )
    ]
