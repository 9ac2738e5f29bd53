"""`trivial`: doing nothing, or a tiny fixed policy, matches the best play found."""

from collections.abc import Mapping
from typing import Final

from wargym_agents.playbook.book import Playbook, Term, Terms
from wargym_agents.playbook.player import ANY_OTHER
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import seats_of
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.games.series import Series, extend
from wargym_training.audit.ruleset.wording import PLAIN_PLAY, recipe_words, subjects
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.restricted_play import RestrictedPlay

DECIDED: Final = 0.7  # in score; where one side nearly always wins, `lopsided` says so
MAX_GAMES: Final = 1_000


def _tiny_policies(own: RestrictedPlay) -> list[Terms]:
    """The simplest first."""
    tiny: list[Terms] = [(), (Term(ANY_OTHER, 4.0, "damage"),), PLAIN_PLAY]
    options = [action for action in own.actions if action.tag and action.priority]
    # What each is worth, as far as that was measured, and then how often it is taken.
    worth = {
        a.tag: (own.gain((a.take(),))[0] - own.gain((a.avoid(),))[0], a.taken) for a in options
    }
    if worth and max(worth.values()) > (0.0, 0.0):
        always = Term(ANY_OTHER, 20.0, tag=max(worth, key=worth.__getitem__))
        tiny += [(always,), (always, *PLAIN_PLAY)]
    return sorted(tiny, key=len)


def _agent(context: AuditContext, side: str, terms: Terms) -> AgentSpec:
    return AgentSpec("recipe", Playbook(scenario=context.rules.name, sides={side: terms}))


def trivial_claims(
    context: AuditContext, restricted: Mapping[str, RestrictedPlay], steps: float
) -> list[Claim]:
    sim, rules, claims = context.sim, context.rules, []
    for side, own in restricted.items():
        usual = context.games.results.score(seats_of(rules, side)).mean()
        if rules.scenario.scores_are_results and abs(usual) >= DECIDED:
            continue
        seed = context.stages.begin(f"Searching: does the {side} side need skill?").next_seed()
        best = Series(rules, context.agents, side, seed)
        tiny = {
            terms: Series(rules, context.agents | {side: _agent(context, side, terms)}, side, seed)
            for terms in _tiny_policies(own)
        }
        gaps, games = {}, 0
        for slack in (2.0, 0.5):  # of the smallest effect: a second round is for the near ones
            share = steps / len(restricted) / 2 / (len(tiny) + 1)
            games = min(MAX_GAMES, games + sim.games_for(share))
            extend(sim, [(series, games) for series in [best, *tiny.values()] if tiny])
            gaps = {terms: best.scores.mean() - tiny[terms].scores.mean() for terms in tiny}
            tiny = {t: tiny[t] for t in tiny if gaps[t] <= slack * context.min_effect}
        if tiny:
            near = max(min(gaps.values()), context.min_effect / 4)
            claims.append(_claim(context, side, next(t for t in tiny if gaps[t] <= near)))
    return claims


def _claim(context: AuditContext, side: str, terms: Terms) -> Claim:
    margin, agent = context.min_effect, _agent(context, side, terms)
    loss = "mean score of the recipe, less that of the best play found"
    criteria = [Criterion(loss, "score", -margin, -margin, baseline=1)]
    what = "A tiny fixed policy" if terms else "Doing nothing"
    return Claim(
        "trivial",
        side,
        f"{what} plays the {side} side as well as anything learned.",
        Experiment(
            side=side,
            conditions=[
                context.condition("the recipe", side, agent, adapts="rival"),
                context.condition("the best play found", side),
            ],
            criteria=criteria,
        ),
        lambda evaluation: (
            f"By the recipe it {evaluation.describe()}, and by the best play found it "
            f"{evaluation.describe(1)}: a difference in score of {evaluation.effect.words()} over "
            f"{evaluation.games:,} paired games. Up to {margin:.2f} worse counts as matching."
        ),
        recipe_words(context.rules, terms),
        subjects(terms),
    )
