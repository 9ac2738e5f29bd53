"""`timing`: what an action is worth jumps from one turn to the next."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Final

from wargym_agents.orders import Orders
from wargym_agents.plan.wording import feature_words, tag_words
from wargym_agents.playbook.book import When
from wargym_training.arena.stats import estimate
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.games.series import play_paired
from wargym_training.audit.ruleset.wording import (
    orders_recipe,
)
from wargym_training.audit.search.action_stats import OWN, RECENT, Action
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.restricted_play import RestrictedPlay

MAX_TURNS: Final = 8
MAX_GAMES: Final = 500
OFFERED: Final = 0.25  # times a game, for a turn to count
SUDDEN: Final = 0.5  # of the whole range of its worth, in one step
JUMP: Final = 2.0  # of the smallest effect


def _turns(action: Action) -> list[int]:
    """Those in which it is on offer. An option that comes and goes is not what is meant here."""
    return sorted(turn for turn, count in action.by_turn.items() if count >= OFFERED)[:MAX_TURNS]


def _only_in(action: Action, turn: int) -> Orders:
    return action.take(When("turn", ">=", turn), When("turn", "<=", turn)), action.avoid()


def timing_claims(
    context: AuditContext, restricted: Mapping[str, RestrictedPlay], steps: float
) -> list[Claim]:
    sim, min_effect = context.sim, context.min_effect
    promising = [
        (own.leverage(action) + min_effect * 3 * (action.priority == RECENT), side, action)
        for side, own in restricted.items()
        for action in own.actions
        if action.priority >= OWN and action.is_binary and len(_turns(action)) >= 3
    ]
    promising = [ranked for ranked in promising if ranked[0] >= min_effect]
    promising.sort(key=lambda ranked: -ranked[0])
    promising = promising[: context.config.preset.timed_actions]
    claims = []
    for _, side, action in promising:
        seeds = context.stages.begin(f"Searching: does timing matter to the {side} side?")
        turns, best = _turns(action), context.agents[side]
        ways = [(action.avoid(),), *(_only_in(action, turn) for turn in turns)]
        lineups = [context.agents | {side: best.under(orders)} for orders in ways]
        games = min(MAX_GAMES, sim.games_for(steps / len(promising) / len(ways)))
        never, *each = play_paired(sim, context.rules, lineups, side, seeds.next_seed(), games)
        scores = {turn: series.scores for turn, series in zip(turns, each, strict=True)}
        worth = {turn: float(values.mean()) for turn, values in scores.items()}
        pairs = [sorted(pair, key=worth.__getitem__) for pair in pairwise(turns)]
        bad, good = max(pairs, key=lambda pair: worth[pair[1]] - worth[pair[0]])
        jump = estimate(scores[good] - scores[bad])
        needed = max(SUDDEN * (max(worth.values()) - min(worth.values())), 2.0 * jump.error)
        comparable = abs(good - bad) == 1 and action.by_turn[bad] >= action.by_turn[good] / 2
        useful = worth[good] >= never.scores.mean() + context.min_effect
        if comparable and useful and jump.mean >= max(needed, JUMP * context.min_effect):
            claims.append(_claim(context, side, action, good, bad, worth, games))
    return claims


def _claim(
    context: AuditContext,
    side: str,
    action: Action,
    good: int,
    bad: int,
    worth: dict[int, float],
    games: int,
) -> Claim:
    rules = context.rules
    words = tag_words(rules, action.tag) if action.tag else feature_words(rules, action.feature)
    profile = ", ".join(f"{turn}: {score:+.2f}" for turn, score in worth.items())
    measure = f"mean score with it in turn {good} only, less that with it in turn {bad} only"
    return Claim(
        "timing",
        side,
        f'For the {side} side, "{words}" is worth far more in turn {good} than in turn {bad}.',
        Experiment(
            side=side,
            conditions=[
                context.condition(
                    f"in turn {good}", side, orders=_only_in(action, good), adapts="rival"
                ),
                context.condition(f"in turn {bad}", side, orders=_only_in(action, bad)),
            ],
            criteria=[Criterion(measure, "score", JUMP * context.min_effect, baseline=1)],
        ),
        lambda evaluation: (
            f"Doing so in turn {good} and no other it {evaluation.describe()}, and in turn {bad} "
            f"it {evaluation.describe(1)}: a gap in score of {evaluation.effect.words()} over "
            f"{evaluation.games:,} paired games. In a first look of {games} games each, the "
            f"scores by turn were {profile}."
        ),
        orders_recipe(rules, _only_in(action, good)).replace("\nNever", "\nIn other turns, never"),
        [action.name],
        turn=good,
        priority=action.priority,
    )
