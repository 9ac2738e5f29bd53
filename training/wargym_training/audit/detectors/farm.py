"""`farm`: a counter grows or refills at no risk, while the rest of the game stands still."""

from collections.abc import Mapping
from typing import Final

import numpy as np

from wargym.core.declarations import Counter
from wargym_agents.orders import Orders
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.games.metrics import METRICS
from wargym_training.audit.games.series import Series
from wargym_training.audit.games.traces import counter_slots
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.populations import Populations
from wargym_training.audit.search.restricted_play import RestrictedPlay

PLENTY: Final = 0.5  # of the counter's scale, in one game
TURNS: Final = 3.0  # a windfall is no farm
WORTH_HAVING: Final = 0.2  # correlation with the side's score


def _farms(series: Series, counter: Counter) -> bool:
    gain, turns = (METRICS[g](series, counter.name).mean() for g in ("farmed", "farming-turns"))
    return bool(gain >= PLENTY * counter.scale and turns >= TURNS)


def _is_worth_having(own: RestrictedPlay, counter: Counter) -> bool:
    """It is the side's own, or in sensible play more of it goes with a better score."""
    if counter.each or counter.seen_by:
        return own.side in (counter.each, counter.seen_by)
    slots = counter_slots(own.rules, counter.name)
    # Play that throws the game away has less of everything.
    candidates = [series for orders, series in own.series.items() if own.bound(orders, 3.0) >= 0]
    amounts = np.concatenate(
        [series.results.counters[:, slots].sum(axis=1) for series in candidates]
    )
    scores = np.concatenate([series.scores for series in candidates])
    varies = amounts.std() > 0 and scores.std() > 0
    return bool(varies and np.corrcoef(amounts, scores)[0, 1] >= WORTH_HAVING)


def farm_claims(
    context: AuditContext, populations: Populations, restricted: Mapping[str, RestrictedPlay]
) -> list[Claim]:
    claims = []
    for own in restricted.values():
        for counter in (c for c in context.rules.counters if c.scale > 1.0):
            farms = [orders for orders, series in own.series.items() if _farms(series, counter)]
            safe = [orders for orders in farms if own.bound(orders, 1.0) >= -context.min_effect]
            if safe and _is_worth_having(own, counter):
                best = () if () in safe else max(safe, key=lambda s: own.bound(s, -1.0))
                claims.append(_claim(context, populations, own, counter, best))
    return claims


def _claim(
    context: AuditContext,
    populations: Populations,
    own: RestrictedPlay,
    counter: Counter,
    found: Orders,
) -> Claim:
    side, min_effect, plenty = own.side, context.min_effect, PLENTY * counter.scale

    def keeps(shorter: Series, whole: Series) -> bool:
        loss = whole.scores.mean() - shorter.scores.mean()
        return _farms(shorter, counter) and bool(loss <= min_effect / 2)

    orders = own.simplify(found, keeps)
    # With no orders, its best play does so already.
    farming = own.strategy(orders) if orders else populations.favourite(side)
    what = counter.text.removeprefix("its ")
    return Claim(
        "farm",
        side,
        f"The {side} side can pile up {what} while nothing else happens.",
        Experiment(
            side=side,
            subject=counter.name,
            conditions=[
                context.condition("farming", side, farming.agent, adapts="rival"),
                context.condition("its usual play", side, adapts="as-first"),
            ],
            criteria=[
                Criterion(f"gain of {counter.name} in a game's quiet turns", "farmed", plenty),
                Criterion(
                    "number of quiet turns in which it gains", "farming-turns", TURNS, null=None
                ),
                Criterion(
                    "mean score, less that of usual play",
                    "score",
                    -min_effect,
                    -min_effect,
                    baseline=1,
                ),
            ],
        ),
        lambda evaluation: (
            f"It gains {evaluation.effect.words('.1f')} a game, over "
            f"{evaluation.mean('farming-turns'):.1f} turns in which nobody loses a wound; "
            f"{counter.scale:g} is a large amount. Farming, it {evaluation.describe()}, and in "
            f"its usual play it {evaluation.describe(1)}: a difference in score of "
            f"{evaluation.estimate('score', 0, 1).words()} over {evaluation.games:,} paired games."
        ),
        farming.recipe or "Play as well as you can: the best play found does this already.",
        [counter.name, *farming.subject],
        lambda series: METRICS["farming-turns"](series, counter.name) >= TURNS,
    )
