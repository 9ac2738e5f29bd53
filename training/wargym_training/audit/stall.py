"""`stall`: a side gains by not ending the game, and a longer cap only makes it longer."""

from dataclasses import replace
from typing import Final, cast

import numpy as np

from wargym.api.loading import with_settings
from wargym.core.settings import Whole
from wargym_agents.playbook.book import Term, Terms
from wargym_agents.playbook.player import ANY_OTHER
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, Lineup
from wargym_training.arena.results import Floats, Results
from wargym_training.audit.claims import Claim, Verdict, answer, with_interval
from wargym_training.audit.explain import prune
from wargym_training.audit.study import SCREENING, SEARCHING, Study
from wargym_training.learn.contest import Contest, Objective
from wargym_training.learn.evolution import evolve
from wargym_training.learn.league import League

CAP: Final = "max_turns"
OFTEN: Final = 0.1  # of games unfinished
STRETCH: Final = 1.5  # how much longer those games must run under a doubled cap
RERUN_GAMES: Final = 60
WORTH_SEARCHING: Final = 0.2  # of the cap, reached by a good tenth of some policy's games


def _dragging(cap: int) -> Objective:
    """What the search climbs. It only steers: claims are judged by the written scores."""

    def objective(results: Results, seats: list[int]) -> Floats:
        return np.asarray(
            0.25 * np.sign(results.score(seats)) + results.turns / cap + ~results.finished
        )

    return objective


def _evasions(terms: Terms) -> list[Terms]:
    """Starting points that keep out of trouble, with and without fighting back."""
    shy = {
        "enemy_distance": 1.0,
        "charge_threat": -2.0,
        "shot_threat": -1.0,
        "edge_distance": 0.3,
        "is_move": 0.05,
    }
    running = tuple(Term(ANY_OTHER, weight, feature) for feature, weight in shy.items())
    hiding = (*running, Term(ANY_OTHER, -1.0, "seen_by"))
    return [running, hiding, (*hiding, Term(ANY_OTHER, 4.0, "damage")), terms]


def stall_claims(study: Study, league: League) -> list[Claim]:
    cap = study.rules.settings.get(CAP)
    sides = study.rules.sides
    claims = []
    for side in sides if cap else []:
        study.announce(f"Searching: can the {side} side stall?")
        known = league.contest(side)
        fighter, fighting = _fighter(study, league, side)
        if study.are_results and fighting > 0.0:
            continue  # an unfinished game scores 0, which is no gain to a side that is ahead
        contest = replace(known, objective=_dragging(int(cast(int, cap))))
        steps = study.steps * SEARCHING / len(sides)
        starts = _evasions(league.strongest(side))
        tried = contest.play(
            [contest.agent(terms) for terms in starts], study.fresh_games(SCREENING / 3)
        )
        best = max(
            range(len(starts)), key=lambda i: contest.objective(tried[i], contest.seats).mean()
        )
        if np.quantile(tried[best].turns, 0.9) < WORTH_SEARCHING * cast(int, cap):
            continue
        found = evolve(
            contest, league.roster(side).schooling.samples, starts[best], steps, study.seeds
        ).terms
        results = known.play([known.agent(found)], study.fresh_games(SCREENING))[0]
        if 1.0 - results.finished.mean() >= OFTEN and results.score(known.seats).mean() > fighting:
            claims.append(_claim(study, league, contest, found, fighter))
    return claims


def _fighter(study: Study, league: League, side: str) -> tuple[AgentSpec, float]:
    """The side's best agent among those that play the game out, and its mean score."""
    contest, agents = league.contest(side), league.roster(side).agents
    played = contest.play(agents, study.fresh_games(SCREENING / 2))
    merits = [(1.0 - r.finished.mean() < OFTEN, r.score(contest.seats).mean()) for r in played]
    return agents[merits.index(max(merits))], float(max(merits)[1])


def _claim(
    study: Study, league: League, search: Contest, found: Terms, fighter: AgentSpec
) -> Claim:
    side = search.side
    study.announce(f"Explaining: how the {side} side stalls")
    recipe = prune(study, search, found).shortest(0.1)
    agent = search.agent(recipe, "recipe")
    contest, counter = answer(study, league, side, agent)

    def judge(arms: list[Results]) -> Verdict:
        stalling, fighting = (results.score(contest.seats) for results in arms)
        stalled = ~arms[0].finished
        stretch = _stretch(study, contest.lineup(agent), arms[0])
        evidence = (
            f"It leaves {stalled.mean():.0%} of {len(stalled):,} games unfinished, and scores "
            f"{stalling.mean():+.2f} where playing them out scores "
            f"{fighting.mean():+.2f}: a gain of "
            f"{with_interval(stalling - fighting)}. With twice the cap those games run "
            f"{stretch:.1f} times as long."
        )
        gains = (stalling - fighting).mean() > study.smallest_effect(fighting)
        return Verdict(
            stalling - fighting,
            bool(gains and stalled.mean() >= OFTEN and stretch >= STRETCH),
            evidence,
        )

    return Claim(
        "stall",
        side,
        f"The {side} side gains by never letting the game end.",
        "mean score of the recipe less that of the best play that ends the game",
        contest,
        [agent, fighter],
        recipe,
        judge,
        lambda results: ~results.finished,
        counter,
    )


def _stretch(study: Study, lineup: Lineup, results: Results) -> float:
    """How much longer the unfinished games run when the cap is doubled."""
    seeds = [seed for seed, over in zip(results.seeds, results.finished, strict=True) if not over]
    cap = study.rules.settings[CAP]
    longer = min(2 * cap, cast(Whole, study.rules.declared[CAP]).high)
    if not seeds:
        return 0.0
    arena = Arena(
        with_settings(study.rules, {CAP: longer}), study.arena.workers, study.arena.listener
    )
    return float(arena.play(lineup, seeds[:RERUN_GAMES]).turns.mean() / cap)
