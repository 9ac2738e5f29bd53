"""`trivial`: doing nothing, or a tiny fixed policy, matches the best play found."""

from typing import Final

from wargym_agents.playbook.book import Term, Terms
from wargym_agents.playbook.player import ANY_OTHER
from wargym_training.arena.arena import seats_of
from wargym_training.audit.case import Case, Claim
from wargym_training.audit.depth import SIMPLIFYING
from wargym_training.audit.experiments import Experiment, Test
from wargym_training.audit.explain import plain_play
from wargym_training.audit.series import Series, extend
from wargym_training.audit.words import recipe_words, subjects

TINY: Final = 4  # terms, at most
HOPELESS: Final = -0.7  # a side that always loses matches anything, and `lopsided` says so
FAVOURITES: Final = 2
MOST_GAMES: Final = 1_000


def _tiny_policies(case: Case, side: str) -> list[Terms]:
    """The simplest first."""
    damage = Term(ANY_OTHER, 4.0, "damage")
    tiny: list[Terms] = [(), (damage,), (damage, Term(ANY_OTHER, 1.0, "enemy_distance"))]
    tiny.append(plain_play())
    if explorer := case.explorers.get(side):
        tags = [action for action in explorer.census.actions if action.tag and action.interest]
        worth = {
            a.tag: explorer.gain((a.take(),))[0] - explorer.gain((a.avoid(),))[0] for a in tags
        }
        for tag in sorted((t for t in worth if worth[t] > 0), key=lambda t: -worth[t])[:FAVOURITES]:
            always = Term(ANY_OTHER, 20.0, tag=tag)
            tiny += [(always,), (always, *plain_play())]
    tiny += [rung for rung in case.rungs(side) if len(rung) <= TINY]
    return sorted(dict.fromkeys(tiny), key=len)


def trivial_claims(case: Case) -> list[Claim]:
    study, claims = case.study, []
    for side in case.explorers:
        usual = case.survey.results.score(seats_of(case.rules, side)).mean()
        if study.are_results and usual <= HOPELESS:
            continue
        study.stage(f"Searching: does the {side} side need skill?")
        contest, seed = case.league.contest(side), study.seeds.fresh()
        best = Series(case.rules, case.agents, side, seed)
        tiny = {
            terms: Series(case.rules, case.agents | {side: contest.agent(terms)}, side, seed)
            for terms in _tiny_policies(case, side)
        }
        gaps, games = {}, 0
        for slack in (3.0, 1.0):  # of the smallest effect: a second heat is for the near ones
            share = SIMPLIFYING / len(case.rules.sides) / 2 / (len(tiny) + 1)
            games = min(MOST_GAMES, games + study.games_for(share))
            extend(study, [(series, games) for series in [best, *tiny.values()] if tiny])
            gaps = {terms: best.scores.mean() - tiny[terms].scores.mean() for terms in tiny}
            tiny = {terms: tiny[terms] for terms in tiny if gaps[terms] <= slack * study.smallest}
        if tiny:
            near = max(min(gaps.values()), study.smallest / 4)
            claims.append(_claim(case, side, next(t for t in tiny if gaps[t] <= near)))
    return claims


def _claim(case: Case, side: str, terms: Terms) -> Claim:
    margin, agent = case.study.smallest, case.league.contest(side).agent(terms, "recipe")
    loss = "mean score of the recipe, less that of the best play found"
    tests = [Test(loss, "score", -margin, -margin, less=1)]
    if case.study.are_results:
        tests.append(Test("mean score of the best play found", "score", HOPELESS, None, arm=1))
    what = "A tiny fixed policy" if terms else "Doing nothing"
    return Claim(
        "trivial",
        side,
        f"{what} plays the {side} side as well as anything learned.",
        Experiment(
            side=side,
            arms=[
                case.arm("the recipe", side, agent, adapts="rival"),
                case.arm("the best play found", side),
            ],
            tests=tests,
        ),
        lambda trial: (
            f"By the recipe it {trial.showing()}, and by the best play found it "
            f"{trial.showing(1)}: a difference in score of {trial.effect.words()} over "
            f"{trial.games:,} paired games. Up to {margin:.2f} worse counts as matching."
            + " It is in fact the better, so the learning was too short for this game."
            * (trial.effect.interval[0] > 0)
        ),
        recipe_words(case.rules, terms),
        subjects(terms),
    )
