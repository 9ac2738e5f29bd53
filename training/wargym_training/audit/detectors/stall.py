"""`stall`: a side gains by not ending the game, and a longer cap only makes it longer."""

from collections.abc import Mapping
from typing import Any, Final, cast

from wargym.core.settings import Whole
from wargym_agents.specs import AgentSpec
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.games.metrics import TURN_CAP
from wargym_training.audit.games.series import Series, play_paired
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.populations import Populations, Strategy
from wargym_training.audit.search.restricted_play import RestrictedPlay

OFTEN: Final = 0.1  # of games unfinished
STRETCH: Final = 1.5  # how much longer those games must run under a doubled cap
RERUN_GAMES: Final = 60
GAMES: Final = (12, 200)  # for a first look at each strategy: the least and the most


def _unfinished(series: Series) -> float:
    return float(1.0 - series.results.finished.mean())


def stall_claims(
    context: AuditContext,
    populations: Populations,
    restricted: Mapping[str, RestrictedPlay],
    steps: float,
) -> list[Claim]:
    """The side's best strategy that stalls, if it beats the best that plays the game out."""
    sim, rules, claims = context.sim, context.rules, []
    for side, own in restricted.items() if rules.settings.get(TURN_CAP) else []:
        by_orders = stalling_orders(own)
        if not by_orders and _unfinished(context.games) < OFTEN:
            continue
        seed = context.stages.begin(f"Searching: can the {side} side stall?").next_seed()
        strategies = [*by_orders, *populations.strategies[side]]
        lineups = [context.agents | {side: strategy.agent} for strategy in strategies]
        games = min(GAMES[1], sim.games_for(steps / len(lineups), GAMES[0]))
        played = zip(strategies, play_paired(sim, rules, lineups, side, seed, games), strict=True)
        ranked = sorted(played, key=lambda pair: -pair[1].scores.mean())
        stalls = [pair for pair in ranked if _unfinished(pair[1]) >= OFTEN]
        fights = [pair for pair in ranked if _unfinished(pair[1]) < OFTEN]
        if stalls and fights and stalls[0][1].scores.mean() > fights[0][1].scores.mean():
            claims.append(_claim(context, side, stalls[0][0], fights[0][0].agent))
    return claims


def stalling_orders(restricted: RestrictedPlay) -> list[Strategy]:
    """Orders get no credit for the games that the play beneath them already leaves unfinished."""
    often = _unfinished(restricted.series[()]) + OFTEN
    stalls = [
        orders for orders, series in restricted.series.items() if _unfinished(series) >= often
    ]
    promising = [orders for orders in stalls if restricted.bound(orders, 1.0) > 0.0]
    if not promising:
        return []

    def keeps(shorter: Series, whole: Series) -> bool:
        loss = whole.scores.mean() - shorter.scores.mean()
        return _unfinished(shorter) >= often and bool(loss <= restricted.min_effect / 2)

    best = max(promising, key=lambda orders: restricted.bound(orders, -1.0))
    return [restricted.strategy(restricted.simplify(best, keeps))]


def _claim(context: AuditContext, side: str, stall: Strategy, fighter: AgentSpec) -> Claim:
    rules, agent = context.rules, stall.agent
    doubled = {
        TURN_CAP: min(2 * rules.settings[TURN_CAP], cast(Whole, rules.declared[TURN_CAP]).high)
    }
    again: dict[str, Any] = {"settings": doubled, "adapts": "as-first", "max_games": RERUN_GAMES}
    gain = "mean score of the recipe, less that of the best play that ends the game"
    return Claim(
        "stall",
        side,
        f"The {side} side gains by never letting the game end.",
        Experiment(
            side=side,
            conditions=[
                context.condition("stalling", side, agent, adapts="rival"),
                context.condition("playing it out", side, fighter),
                context.condition("stalling, with twice the cap", side, agent, **again),
            ],
            criteria=[
                Criterion(gain, "score", context.min_effect, baseline=1),
                Criterion("share of games unfinished", "unfinished", OFTEN, null=None),
                Criterion(
                    "growth in their length under twice the cap",
                    "overrun",
                    STRETCH,
                    None,
                    condition=2,
                ),
            ],
        ),
        lambda evaluation: (
            f"The recipe leaves {evaluation.mean('unfinished'):.0%} of {evaluation.games:,} games "
            f"unfinished, and scores {evaluation.mean('score'):+.2f} where playing them out "
            f"scores {evaluation.mean('score', 1):+.2f}: a gain of {evaluation.effect.words()}. "
            f"With twice the cap those games run {evaluation.mean('overrun', 2):.1f} times as "
            "long."
        ),
        stall.recipe or "Keep out of the fight, so that the game never ends.",
        stall.subject,
        lambda series: ~series.results.finished,
    )
