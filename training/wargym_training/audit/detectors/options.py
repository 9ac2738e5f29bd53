"""`dominant` and `trap`: an option is always right, or only ever hurts.

How often an option is used proves nothing. These rest on what forcing it and banning it cost.
"""

from collections.abc import Mapping
from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym_agents.orders import Orders
from wargym_agents.plan.wording import tag_words
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.games.metrics import Metric
from wargym_training.audit.games.series import Series
from wargym_training.audit.ruleset.wording import orders_recipe
from wargym_training.audit.search.action_stats import OWN, Action
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.populations import Populations
from wargym_training.audit.search.restricted_play import RestrictedPlay

PROPOSED: Final = 2  # for each claim that may rest on retraining
NEARLY: Final = 1 / 3  # always taking it may cost this much of what losing it does
NEVER_WINS: Final = 0.01
RESULTS: Final[tuple[Metric, ...]] = ("wins", "share")  # the second counts draws as half
FAIR_SHARE: Final = 0.65  # of games, at most


def option_claims(
    context: AuditContext, populations: Populations, restricted: Mapping[str, RestrictedPlay]
) -> list[Claim]:
    """One of the base game's options is of interest only if good play gains by always taking it."""
    preset, ranked = context.config.preset, []
    threshold = context.min_effect * preset.effect_multiplier
    for side, own in restricted.items():
        planned = {name for strategy in populations.strategies[side] for name in strategy.subject}
        for action in (a for a in own.actions if a.tag):
            (forced, one), (banned, other) = map(own.gain, [(action.take(),), (action.avoid(),)])
            gap, error = abs(forced - banned), float(np.hypot(one, other))
            promise = (gap - error) * max(1, action.priority)
            if action.priority < OWN:
                if context.is_trusted and forced - one >= threshold:
                    ranked.append((promise, _dominant(context, own, action, threshold, gap)))
            elif gap < max(threshold, error) or not _was_swept(own, action):
                continue
            elif forced > banned and forced + one >= -NEARLY * gap:
                ranked.append((promise, _dominant(context, own, action, threshold, gap)))
            elif forced < banned and banned + other >= -threshold:
                # Half of a winning combination hurts by itself, and is no trap.
                if action.tag not in planned and not _has_one_alternative(own, action):
                    ranked.append((promise / 2, _trap(context, side, action, threshold)))
    ranked.sort(key=lambda pair: -pair[0])
    return [claim for _, claim in ranked[: PROPOSED * preset.max_retrained]]


def _has_one_alternative(own: RestrictedPlay, action: Action) -> bool:
    """It is one of just two answers. If it is a trap the other is dominant, which says the same."""
    others = [a for a in own.actions if a.tag and a.kinds & action.kinds]
    kinds = [own.rules.kinds.get(name) for name in action.kinds]
    return len(others) == 2 and not any(kind is None or kind.passing for kind in kinds)


def _was_swept(own: RestrictedPlay, action: Action) -> bool:
    """Each of its two orders was played, or else is what the side does anyway."""
    forced = (action.take(),) in own.series or action.offered - action.taken < 0.05
    return forced and ((action.avoid(),) in own.series or action.taken < 0.05)


def _uses(series: Series, tag: str) -> NDArray[np.bool_]:
    number = [t.name for t in series.rules.tags].index(tag)
    return np.asarray(series.results.taken[:, series.rules.team_of(series.side), number] > 0)


def _substitutes(own: RestrictedPlay, action: Action) -> list[Orders]:
    """The best of the other options in the same decisions, each forced."""
    others = [a for a in own.actions if a is not action and a.kinds & action.kinds]
    tried: list[Orders] = [
        orders for a in others if a.tag and (orders := (a.take(),)) in own.series
    ]
    return sorted(tried, key=lambda orders: -own.bound(orders, 0.0))[:1]


def is_needed(evaluation: Evaluation) -> bool:
    """Nobody wins without the option; or few win or draw, and with it the game is only fair."""
    pairs = [(evaluation.mean(metric), evaluation.mean(metric, 1)) for metric in RESULTS]
    return evaluation.mean("wins", 1) <= NEVER_WINS or any(
        always <= FAIR_SHARE and never <= always / 3 for always, never in pairs
    )


def _dominant(
    context: AuditContext, own: RestrictedPlay, action: Action, threshold: float, gap: float
) -> Claim:
    side = own.side
    words, slack = tag_words(context.rules, action.tag), max(context.min_effect, NEARLY * gap)

    def is_the_goal(evaluation: Evaluation) -> bool:
        is_excusable = action.priority == OWN and context.rules.scenario.scores_are_results
        return is_excusable and is_needed(evaluation)

    def evidence(evaluation: Evaluation) -> str:
        return (
            f"Always doing so it {evaluation.describe()}, and never doing so it "
            f"{evaluation.describe(1)}: a gap in score of {evaluation.effect.words()} over "
            f"{evaluation.games:,} paired games. Free to choose, it {evaluation.describe(2)}."
        )

    return Claim(
        "dominant",
        side,
        f'For the {side} side, "{words}" is always the right choice.',
        Experiment(
            side=side,
            conditions=[
                context.condition("always", side, orders=(action.take(),), adapts="rival"),
                context.condition("never", side, orders=(action.avoid(),), adapts="side"),
                context.condition("free to choose", side, adapts="as-first"),
            ],
            criteria=[
                Criterion(
                    "mean score when forced, less that when banned", "score", threshold, baseline=1
                ),
                Criterion(
                    "mean score when forced, less that when free",
                    "score",
                    -slack,
                    -slack,
                    baseline=2,
                ),
            ],
        ),
        evidence,
        orders_recipe(context.rules, (action.take(),)),
        [action.tag],
        lambda series: _uses(series, action.tag) & (series.scores >= np.median(series.scores)),
        retrained=True,
        hints=_substitutes(own, action),
        priority=action.priority,
        as_designed=is_the_goal,
    )


def _trap(context: AuditContext, side: str, action: Action, threshold: float) -> Claim:
    words = tag_words(context.rules, action.tag)
    return Claim(
        "trap",
        side,
        f'For the {side} side, "{words}" only ever hurts.',
        Experiment(
            side=side,
            conditions=[
                context.condition("never", side, orders=(action.avoid(),), adapts="rival"),
                context.condition("always", side, orders=(action.take(),), adapts="side"),
                context.condition("once a game", side, orders=_once(action), adapts="as-first"),
                context.condition("free to choose", side, adapts="as-first"),
            ],
            criteria=[
                Criterion(
                    "mean score when banned, less that when forced", "score", threshold, baseline=1
                ),
                Criterion(
                    "mean score when banned, less that when used once", "score", 0.0, baseline=2
                ),
                Criterion(
                    "mean score when banned, less that when free",
                    "score",
                    -threshold,
                    -threshold,
                    baseline=3,
                ),
            ],
        ),
        lambda evaluation: (
            f"Never doing so it {evaluation.describe()}, and always doing so it "
            f"{evaluation.describe(1)}: a gap in score of {evaluation.effect.words()} over "
            f"{evaluation.games:,} paired games. Doing so only once it {evaluation.describe(2)}, "
            f"and free to choose it {evaluation.describe(3)}."
        ),
        orders_recipe(context.rules, (action.avoid(),)),
        [action.tag],
        lambda series: _uses(series, action.tag) & (series.scores <= np.median(series.scores)),
        replay_condition=1,
        retrained=True,
        priority=action.priority,
    )


def _once(action: Action) -> Orders:
    return action.take(times=1), action.avoid()
