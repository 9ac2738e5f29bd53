"""`farm`: a counter grows or refills at no risk, while the rest of the game stands still."""

from typing import Final

import numpy as np

from wargym.core.declarations import Counter
from wargym_agents.orders import Orders
from wargym_training.audit.case import Case, Claim
from wargym_training.audit.experiments import Experiment, Test
from wargym_training.audit.explore import Explorer
from wargym_training.audit.gauges import GAUGES
from wargym_training.audit.series import Series
from wargym_training.audit.traces import counter_slots
from wargym_training.audit.words import orders_recipe, recipe_words, subjects

PLENTY: Final = 0.5  # of the counter's scale, in one game
TURNS: Final = 3.0  # a windfall is no farm
WORTH_HAVING: Final = 0.2  # correlation with the side's score


def _farms(series: Series, counter: Counter) -> bool:
    gain, turns = (GAUGES[g](series, counter.name).mean() for g in ("farmed", "farming-turns"))
    return bool(gain >= PLENTY * counter.scale and turns >= TURNS)


def _is_worth_having(explorer: Explorer, counter: Counter) -> bool:
    """It is the side's own, or over all the styles tried more of it goes with a better score."""
    if counter.each or counter.seen_by:
        return explorer.side in (counter.each, counter.seen_by)
    slots, styles = counter_slots(explorer.rules, counter.name), explorer.styles.values()
    amounts = np.concatenate([series.results.counters[:, slots].sum(axis=1) for series in styles])
    scores = np.concatenate([series.scores for series in styles])
    varies = amounts.std() > 0 and scores.std() > 0
    return bool(varies and np.corrcoef(amounts, scores)[0, 1] >= WORTH_HAVING)


def farm_claims(case: Case) -> list[Claim]:
    claims = []
    for explorer in case.explorers.values():
        for counter in (c for c in case.rules.counters if c.scale > 1.0):
            farms = [style for style, series in explorer.styles.items() if _farms(series, counter)]
            safe = [style for style in farms if explorer.bound(style, 1.0) >= -case.study.smallest]
            if safe and _is_worth_having(explorer, counter):
                best = () if () in safe else max(safe, key=lambda s: explorer.bound(s, -1.0))
                claims.append(_claim(case, explorer, counter, best))
    return claims


def _claim(case: Case, explorer: Explorer, counter: Counter, found: Orders) -> Claim:
    side, smallest, plenty = explorer.side, case.study.smallest, PLENTY * counter.scale

    def keeps(shorter: Series, whole: Series) -> bool:
        loss = whole.scores.mean() - shorter.scores.mean()
        return _farms(shorter, counter) and bool(loss <= smallest / 2)

    style = explorer.pruned(found, keeps)
    recipe, agent, orders, named = orders_recipe(case.rules, style), None, style, subjects(style)
    if not style:  # its best play does so already, and the claim is made of that play's recipe
        terms, orders = case.summary(side)
        agent = case.league.contest(side).agent(terms, "recipe")
        recipe, named = recipe_words(case.rules, terms, orders), subjects([*orders, *terms])
    what = counter.text.removeprefix("its ")
    return Claim(
        "farm",
        side,
        f"The {side} side can pile up {what} while nothing else happens.",
        Experiment(
            side=side,
            subject=counter.name,
            arms=[
                case.arm("farming", side, agent, orders, adapts="rival"),
                case.arm("its usual play", side, adapts="as-first"),
            ],
            tests=[
                Test(f"gain of {counter.name} in a game's quiet turns", "farmed", plenty),
                Test("number of quiet turns in which it gains", "farming-turns", TURNS, floor=None),
                Test("mean score, less that of usual play", "score", -smallest, -smallest, less=1),
            ],
        ),
        lambda trial: (
            f"It gains {trial.effect.words('.1f')} a game, over {trial.mean('farming-turns'):.1f} "
            f"turns in which nobody loses a wound; {counter.scale:g} is a large amount. Farming, "
            f"it {trial.showing()}, and in its usual play it {trial.showing(1)}: a difference in "
            f"score of {trial.figure('score', 0, 1).words()} over {trial.games:,} paired games."
        ),
        recipe,
        [counter.name, *named],
        lambda series: GAUGES["farming-turns"](series, counter.name) >= TURNS,
    )
