"""`lopsided`: between the final players one side wins too often, or nearly nobody does.

Our own players could cause either. So the edge must be greater than what better play is known to
take back, the loser retrains, the winner's policy is put on both sides, and the scripted bots, who
share no training with our networks, must lean the same way.
"""

from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.render.scene import team_names
from wargym_agents.specs import AgentSpec
from wargym_training.arena.stats import estimate
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, profile_of
from wargym_training.audit.games.metrics import METRICS, Metric
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.players import USERS
from wargym_training.audit.search.populations import Populations
from wargym_training.audit.search.transfer import is_mirror_match, opponent_of
from wargym_training.learn.best_response import REFERENCE_BOT

FAIR_MARGIN: Final = 0.15  # either side of an even chance
MOSTLY_DRAWN: Final = 0.8
LEANING: Final = 0.05
SELDOM_DECIDED: Final = 0.2  # of games
SCRIPTED: Final = AgentSpec.parse(REFERENCE_BOT)
BEST_PLAY: Final = "the best play found"
NO_TRICK: Final = "Play soundly, by the mission: no trick is needed."


def lopsided_claims(
    context: AuditContext, populations: Populations, is_scored: bool
) -> list[Claim]:
    """Draws are not blamed on the rules if our players seldom score."""
    rules, sides = context.rules, context.rules.sides
    if not rules.scenario.scores_are_results:
        return []
    drawn, lead = (estimate(METRICS[metric](context.games, "")) for metric in ("drawn", "lead"))
    claims = [_draws(context)] * (is_scored and drawn.mean + drawn.error >= MOSTLY_DRAWN)
    if drawn.mean < MOSTLY_DRAWN and lead.games and abs(lead.mean) + lead.error >= FAIR_MARGIN:
        if lead.mean < 0 and len(sides) == 1:
            return [*claims, _too_hard(context, sides[0])]
        return [*claims, _too_strong(context, populations, sides[0] if lead.mean > 0 else sides[1])]
    return claims


def _edge(context: AuditContext, side: str, measure: str, metric: Metric) -> Criterion:
    doubt = context.exploitability.get(side, 0.0) / 2  # a share of games is half as much as a score
    return Criterion(measure, metric, max(FAIR_MARGIN, doubt), doubt)


def _needs_replicating(populations: Populations, side: str) -> bool:
    """A recipe or a user's bot may be the very cause, unless the sides have the same army."""
    rules, favourite = populations.rules, populations.favourite(side)
    if is_mirror_match(rules):
        return True
    scripted = [
        series
        for cell, series in populations.cells.items()
        if all(strategy.agent == SCRIPTED for strategy in cell)
    ]
    # Bots that cannot win this game say nothing about it.
    can_tell = any(np.isfinite(METRICS["lead"](s, "")).mean() >= SELDOM_DECIDED for s in scripted)
    return can_tell and not favourite.recipe and favourite.origin != USERS


def _too_strong(context: AuditContext, populations: Populations, side: str) -> Claim:
    rules, favourite = context.rules, populations.favourite(side)
    edge = _edge(context, side, "share of the decided games won, less a half", "lead")
    conditions, criteria = [context.condition(BEST_PLAY, side, adapts="rival")], [edge]
    winner, opponent = context.agents[side], opponent_of(rules, side)
    if opponent and (copies := context.retrainer.borrow(rules, winner, side, opponent)):
        name = "with its policy on both sides"
        conditions.append(Condition(name, [profile_of({side: winner, opponent: copies[0]})]))
        control = replace(edge, measure=f"the same, {name}", condition=1, is_control=True)
        criteria.append(replace(control, threshold=FAIR_MARGIN, null=0.0))
    is_mirrored = bool(criteria[1:])
    if _needs_replicating(populations, side):
        name, at = "with the scripted bot on both sides", len(conditions)
        conditions.append(Condition(name, [profile_of(dict.fromkeys(rules.sides, SCRIPTED))]))
        criteria.append(Criterion(f"the same, {name}", "lead", LEANING, 0.0, at, is_control=True))
    if favourite.recipe:
        recipe = favourite.agent
        conditions.append(
            context.condition("by the recipe", side, recipe, adapts="as-first", max_games=150)
        )

    def evidence(evaluation: Evaluation) -> str:
        undecided = evaluation.mean("drawn") + evaluation.mean("unfinished")
        rest = f" Nobody wins the other {undecided:.0%} of games." * (undecided >= 0.02)
        if is_mirrored:
            share = evaluation.result(criteria[1]).words(".0%", 0.5)
            rest += f" With its policy on both sides, the share is {share}."
        return (
            f"With the best play found all round, it wins {evaluation.effect.words('.0%', 0.5)} of "
            f"{evaluation.effect.games:,} decided games, where 35% to 65% would be fair.{rest}"
        )

    shown = len(conditions) - 1 if favourite.recipe else 0
    return Claim(
        "lopsided",
        side,
        f"The {side} side wins far more than its share.",
        Experiment(side=side, conditions=conditions, criteria=criteria),
        evidence,
        favourite.recipe or NO_TRICK,
        favourite.subject,
        lambda series: series.results.wins(series.seats) > 0,
        recipe_condition=shown,
        replay_condition=shown,
        retrained=opponent is not None,
    )


def _too_hard(context: AuditContext, side: str) -> Claim:
    """One side against bound enemies, which are the ones that gain."""
    return Claim(
        "lopsided",
        team_names(context.rules)[1 - context.rules.team_of(side)],
        f"Few wins were found for the {side} side.",
        Experiment(
            side=side,
            conditions=[context.condition(BEST_PLAY, side, adapts="side")],
            criteria=[
                _edge(context, side, "share of the decided games lost, less a half", "deficit")
            ],
        ),
        lambda evaluation: (
            f"The best {side} play found loses {evaluation.effect.words('.0%', 0.5)} of "
            f"{evaluation.effect.games:,} decided games, where 35% to 65% would be fair. Better "
            "play may exist."
        ),
        f"Play the {side} side as well as you can, and you will still lose most games.",
        shows=lambda series: series.results.wins(series.seats) == 0,
        retrained=True,
    )


def _draws(context: AuditContext) -> Claim:
    side = context.rules.sides[0]
    return Claim(
        "lopsided",
        "all",
        "Nearly every game is a draw.",
        Experiment(
            side=side,
            conditions=[context.condition(BEST_PLAY, side, adapts="rival")],
            criteria=[Criterion("share of games drawn", "drawn", MOSTLY_DRAWN, null=0.5)],
        ),
        lambda evaluation: (
            f"With the best play found all round, {evaluation.effect.words('.0%')} of "
            f"{evaluation.games:,} games are drawn."
        ),
        "Both sides play soundly, by the mission.",
        shows=lambda series: series.results.drawn,
        retrained=True,
    )
