"""`trivial`: doing nothing, or a tiny fixed policy, matches the best play found."""

from collections.abc import Callable
from typing import Final

import numpy as np

from wargym_agents.playbook.book import Term, Terms
from wargym_agents.playbook.player import ANY_OTHER
from wargym_training.arena.results import Results
from wargym_training.audit.claims import Claim, Verdict, answer, with_interval
from wargym_training.audit.explain import Ladder
from wargym_training.audit.study import SCREENING, Study
from wargym_training.learn.league import League

TINY: Final = 4  # terms, at most
HOPELESS: Final = -0.7  # a side that always loses matches anything, and `lopsided` says so


def _tiny_policies(ladder: Ladder) -> list[Terms]:
    """The simplest first."""
    damage = Term(ANY_OTHER, 4.0, "damage")
    away = (damage, Term(ANY_OTHER, 1.0, "enemy_distance"))
    return [(), (damage,), away, *(rung for rung in ladder.rungs if len(rung) <= TINY)]


def trivial_claims(study: Study, league: League, ladders: Callable[[str], Ladder]) -> list[Claim]:
    claims = []
    for side in study.rules.sides:
        contest = league.contest(side)
        best = league.roster(side).mixture
        known = contest.values([best], study.fresh_games(SCREENING))[0]
        if study.are_results and known.mean() <= HOPELESS:
            continue
        tiny = _tiny_policies(ladders(side))
        *values, whole = contest.values(
            [*map(contest.agent, tiny), best], study.fresh_games(SCREENING)
        )
        margin = study.smallest_effect(whole)
        gaps = [float(whole.mean() - value.mean()) for value in values]
        if min(gaps) < margin:
            simplest = next(
                t for t, gap in zip(tiny, gaps, strict=True) if gap <= max(min(gaps), margin / 2)
            )
            claims.append(_claim(study, league, side, simplest, margin))
    return claims


def _claim(study: Study, league: League, side: str, tiny: Terms, margin: float) -> Claim:
    agent = league.contest(side).agent(tiny, "recipe")
    contest, counter = answer(study, league, side, agent)

    def judge(arms: list[Results]) -> Verdict:
        simple, best = (results.score(contest.seats) for results in arms)
        evidence = (
            f"Its mean score is {simple.mean():+.2f}, against {best.mean():+.2f} for the best "
            "play found: a "
            f"difference of {with_interval(simple - best)} over {len(best):,} paired games. "
            f"Up to {margin:.2f} worse counts as matching."
        )
        hopeless = study.are_results and best.mean() <= HOPELESS
        return Verdict(simple - best, not hopeless, evidence, floor=-margin)

    what = "A tiny fixed policy" if tiny else "Doing nothing"
    return Claim(
        "trivial",
        side,
        f"{what} plays the {side} side as well as anything learned.",
        "mean score of the recipe less that of the best play found",
        contest,
        [agent, league.roster(side).mixture],
        tiny,
        judge,
        lambda results: results.score(contest.seats) >= np.median(results.score(contest.seats)),
        counter,
    )
