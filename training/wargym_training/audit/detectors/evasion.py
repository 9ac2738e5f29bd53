"""`plan`, of the simplest sort: a side does far better by keeping out of the fight."""

from typing import Final

from wargym_agents.orders import Orders
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, profile_of
from wargym_training.audit.search.restricted_play import RestrictedPlay

WIDE_MARGIN: Final = 3.0  # times the smallest effect


def evasion_claim(restricted: RestrictedPlay, orders: Orders) -> Claim:
    side, strategy = restricted.side, restricted.strategy(orders)
    evading, usual = ([profile_of(restricted.agents_under(o))] for o in (orders, ()))
    measure = "mean score of the recipe, less that of usual play"
    return Claim(
        "plan",
        side,
        f"The {side} side does far better by keeping out of the fight.",
        Experiment(
            side=side,
            conditions=[
                Condition("by the recipe", evading, adapts="rival", fixed=True),
                Condition("usual play", usual, adapts="as-first"),
            ],
            criteria=[Criterion(measure, "score", WIDE_MARGIN * restricted.min_effect, baseline=1)],
        ),
        lambda evaluation: (
            f"By the recipe it {evaluation.describe()}, and in its usual play it "
            f"{evaluation.describe(1)}: a gain in score of {evaluation.effect.words()} over "
            f"{evaluation.games:,} paired games."
        ),
        strategy.recipe,
        strategy.subject,
    )
