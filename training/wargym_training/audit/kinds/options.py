"""`dominant` and `trap`: an option is always right, or only ever hurts.

How often an option is used proves nothing. These rest on what forcing it and banning it cost.
"""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym_agents.orders import Orders
from wargym_training.audit.case import Case, Claim
from wargym_training.audit.census import OWN, RECENT, Action
from wargym_training.audit.experiments import Experiment, Test
from wargym_training.audit.explore import Explorer
from wargym_training.audit.series import Series
from wargym_training.audit.trials import Trial
from wargym_training.audit.words import orders_recipe, tag_words

PROPOSED: Final = 3  # for each claim that may rest on retraining
NEARLY: Final = 1 / 3  # always taking it may cost this much of what losing it does
NEVER_WINS: Final = 0.01


def option_claims(case: Case) -> list[Claim]:
    least = case.study.smallest * case.depth.caution
    ranked: list[tuple[float, Claim]] = []
    for explorer in case.explorers.values():
        for action in (a for a in explorer.census.actions if a.tag and a.interest):
            (forced, one), (banned, other) = map(
                explorer.gain, [(action.take(),), (action.avoid(),)]
            )
            gap, error = abs(forced - banned), float(np.hypot(one, other))
            if gap < max(least, error) or not _was_swept(explorer, action):
                continue
            promise = (gap - error) * action.interest
            if forced > banned and forced + one >= -NEARLY * gap:
                ranked.append((promise, _dominant(case, explorer, action, least, gap)))
            elif forced < banned and banned + other >= -least and action.interest >= OWN:
                if not _has_one_rival(explorer, action):
                    ranked.append((promise / 2, _trap(case, explorer.side, action, least)))
    ranked.sort(key=lambda pair: -pair[0])
    return [claim for _, claim in ranked[: PROPOSED * case.depth.restrictions]]


def _has_one_rival(explorer: Explorer, action: Action) -> bool:
    """It is one of just two answers. If it is a trap the other is dominant, which says the same."""
    others = [a for a in explorer.census.actions if a.tag and a.kinds & action.kinds]
    kinds = [explorer.rules.kinds.get(name) for name in action.kinds]
    return len(others) == 2 and not any(kind is None or kind.passing for kind in kinds)


def _was_swept(explorer: Explorer, action: Action) -> bool:
    """Each of its two orders was played, or else is what the side does anyway."""
    forced = (action.take(),) in explorer.styles or action.offered - action.taken < 0.05
    return forced and ((action.avoid(),) in explorer.styles or action.taken < 0.05)


def _uses(series: Series, tag: str) -> NDArray[np.bool_]:
    number = [t.name for t in series.rules.tags].index(tag)
    return np.asarray(series.results.taken[:, series.rules.team_of(series.side), number] > 0)


def _substitutes(explorer: Explorer, action: Action) -> list[Orders]:
    """The best of the other options in the same decisions, each forced."""
    others = [a for a in explorer.census.actions if a is not action and a.kinds & action.kinds]
    tried: list[Orders] = [
        style for a in others if a.tag and (style := (a.take(),)) in explorer.styles
    ]
    return sorted(tried, key=lambda style: -explorer.bound(style, 0.0))[:1]


def _dominant(case: Case, explorer: Explorer, action: Action, least: float, gap: float) -> Claim:
    side = explorer.side
    deed, slack = tag_words(case.rules, action.tag), max(case.study.smallest, NEARLY * gap)

    def is_the_goal(trial: Trial) -> bool:
        hopeless = case.study.are_results and trial.mean("wins", 1) <= NEVER_WINS
        return hopeless and action.interest < RECENT

    def evidence(trial: Trial) -> str:
        goal = " Next to no win was found without it, so it may simply be how the game is won."
        return (
            f"Always doing so it {trial.showing()}, and never doing so it {trial.showing(1)}: a "
            f"gap in score of {trial.effect.words()} over {trial.games:,} paired games. Free to "
            f"choose, it {trial.showing(2)}.{goal * is_the_goal(trial)}"
        )

    return Claim(
        "dominant",
        side,
        f'For the {side} side, "{deed}" is always the right choice.',
        Experiment(
            side=side,
            arms=[
                case.arm("always", side, orders=(action.take(),), adapts="rival"),
                case.arm("never", side, orders=(action.avoid(),), adapts="side"),
                case.arm("free to choose", side, adapts="as-first"),
            ],
            tests=[
                Test("mean score when forced, less that when banned", "score", least, less=1),
                Test(
                    "mean score when forced, less that when free", "score", -slack, -slack, less=2
                ),
            ],
        ),
        evidence,
        orders_recipe(case.rules, (action.take(),)),
        [action.tag],
        lambda series: _uses(series, action.tag) & (series.scores >= np.median(series.scores)),
        retrained=True,
        hints=_substitutes(explorer, action),
        interest=action.interest,
        minor=lambda trial: is_the_goal(trial) or action.interest < OWN,
    )


def _trap(case: Case, side: str, action: Action, least: float) -> Claim:
    deed = tag_words(case.rules, action.tag)
    return Claim(
        "trap",
        side,
        f'For the {side} side, "{deed}" only ever hurts.',
        Experiment(
            side=side,
            arms=[
                case.arm("never", side, orders=(action.avoid(),), adapts="rival"),
                case.arm("always", side, orders=(action.take(),), adapts="side"),
                case.arm("once a game", side, orders=_once(action), adapts="as-first"),
                case.arm("free to choose", side, adapts="as-first"),
            ],
            tests=[
                Test("mean score when banned, less that when forced", "score", least, less=1),
                Test("mean score when banned, less that when used once", "score", 0.0, less=2),
                Test(
                    "mean score when banned, less that when free", "score", -least, -least, less=3
                ),
            ],
        ),
        lambda trial: (
            f"Never doing so it {trial.showing()}, and always doing so it {trial.showing(1)}: a "
            f"gap in score of {trial.effect.words()} over {trial.games:,} paired games. Doing so "
            f"only once it {trial.showing(2)}, and free to choose it {trial.showing(3)}."
        ),
        orders_recipe(case.rules, (action.avoid(),)),
        [action.tag],
        lambda series: _uses(series, action.tag) & (series.scores <= np.median(series.scores)),
        replay_arm=1,
        retrained=True,
        interest=action.interest,
    )


def _once(action: Action) -> Orders:
    return action.take(times=1), action.avoid()
