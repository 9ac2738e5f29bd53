"""`lopsided`: under the learned mixture one side wins too often, or nearly nobody does."""

from collections.abc import Callable
from typing import Final

import numpy as np

from wargym.render.scene import team_names
from wargym_training.arena.results import Floats, Results
from wargym_training.audit.claims import Claim, Verdict, answer, with_interval
from wargym_training.audit.explain import Ladder
from wargym_training.audit.study import SCREENING, Study
from wargym_training.learn.league import League

FAIR_MARGIN: Final = 0.15  # either side of an even chance
MOSTLY_DRAWN: Final = 0.8
SUSPICIOUS: Final = 0.8  # of a threshold: enough to spend games on


def win_share(results: Results, seats: list[int]) -> Floats:
    """1 for a win and 0 for a loss. A game that nobody won counts a half."""
    return np.asarray(np.where(results.drawn | ~results.finished, 0.5, results.wins(seats)))


def lopsided_claims(study: Study, league: League, ladders: Callable[[str], Ladder]) -> list[Claim]:
    if not study.are_results:
        return []
    rules = study.rules
    first = rules.sides[0]
    contest = league.contest(first)
    results = contest.play([league.roster(first).mixture], study.fresh_games(2 * SCREENING))[0]
    if results.drawn.mean() >= MOSTLY_DRAWN * SUSPICIOUS:
        return [_draws(study, league, first, ladders(first))]
    lead = float(win_share(results, contest.seats).mean()) - 0.5
    if abs(lead) < FAIR_MARGIN * SUSPICIOUS:
        return []
    if lead < 0 and len(rules.sides) == 1:
        return [_too_hard(study, league, first, ladders(first))]
    side = first if lead > 0 else rules.sides[1]
    return [_too_strong(study, league, side, ladders(side))]


def _too_strong(study: Study, league: League, side: str, ladder: Ladder) -> Claim:
    mixture = league.roster(side).mixture
    contest, counter = answer(study, league, side, mixture)
    recipe = ladder.shortest(study.smallest_effect(ladder.whole))

    def judge(arms: list[Results]) -> Verdict:
        whole, short = (win_share(results, contest.seats) for results in arms)
        evidence = (
            f"With learned play all round it wins {with_interval(whole, '.0%')} of "
            f"{len(whole):,} games, "
            f"where 35% to 65% would be fair. The recipe alone wins {with_interval(short, '.0%')}."
        )
        return Verdict(whole - 0.5, whole.mean() - 0.5 > FAIR_MARGIN, evidence)

    return Claim(
        "lopsided",
        side,
        f"The {side} side wins far more than its share.",
        "win rate above 50%, counting a game that nobody won as half",
        contest,
        [mixture, contest.agent(recipe, "recipe")],
        recipe,
        judge,
        lambda results: results.wins(contest.seats) > 0,
        counter,
    )


def _too_hard(study: Study, league: League, side: str, ladder: Ladder) -> Claim:
    """One side against bound enemies, which are the ones that gain."""
    contest = league.contest(side)

    def judge(arms: list[Results]) -> Verdict:
        share = win_share(arms[0], contest.seats)
        evidence = (
            f"The best {side} play found wins {with_interval(share, '.0%')} of {len(share):,} "
            "games, where "
            "35% to 65% would be fair. The recipe is a summary of that play; a better "
            "one may exist."
        )
        return Verdict(0.5 - share, 0.5 - share.mean() > FAIR_MARGIN, evidence)

    return Claim(
        "lopsided",
        team_names(study.rules)[1 - study.rules.team_of(side)],
        f"Few wins were found for the {side} side.",
        "the bound enemy's win rate above 50%",
        contest,
        [league.roster(side).mixture],
        ladder.shortest(study.smallest_effect(ladder.whole)),
        judge,
        lambda results: results.wins(contest.seats) == 0,
    )


def _draws(study: Study, league: League, side: str, ladder: Ladder) -> Claim:
    mixture = league.roster(side).mixture
    contest, counter = answer(study, league, side, mixture)

    def judge(arms: list[Results]) -> Verdict:
        drawn = arms[0].drawn.astype(float)
        evidence = (
            f"With learned play all round, {with_interval(drawn, '.0%')} of {len(drawn):,} "
            "games are drawn."
        )
        return Verdict(drawn, drawn.mean() > MOSTLY_DRAWN, evidence, floor=0.5)

    recipe = ladder.shortest(study.smallest_effect(ladder.whole))
    title = "Nearly every game is a draw."
    return Claim(
        "lopsided",
        side,
        title,
        "share of games drawn",
        contest,
        [mixture],
        recipe,
        judge,
        lambda r: r.drawn,
        counter,
    )
