"""The hunt from end to end: survey, search, race, shrink, and try against the strongest players."""

from dataclasses import dataclass, field
from typing import Final

import numpy as np

from wargym_agents.plan.stages import Plan
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import seats_of
from wargym_training.arena.stats import standard_error
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.hunt.claims import WIDE_MARGIN, plan_claim
from wargym_training.audit.hunt.mutations import ideas_of, pruned
from wargym_training.audit.hunt.racing import SELDOM_USED, race, shrink
from wargym_training.audit.hunt.search import PlanSearch
from wargym_training.audit.hunt.trials import Candidate, Trials, key_of
from wargym_training.audit.search.context import AuditContext

TACTICIAN: Final = AgentSpec.parse("tactician")
FINAL_SHARE: Final = 0.14  # of the hunt's steps, for games between the strongest players
SEARCH_SHARE: Final = 0.82  # of each side's share of the rest; shrinking has the remainder
SURVEY_GAMES: Final = (8, 60)  # the least and the most; it takes a twentieth of a side's steps
MIN_GAMES: Final = 60  # with fewer, a side is not searched
LEAST_WORTH: Final = 0.25  # of a win: what a family's best must seem to gain, to be taken further
KEPT: Final = 3
MAX_CLAIMS: Final = 2  # for a side
MISLEADING: Final = 0.5  # of a win: a tactician that far above the strongest play is no stand-in


@dataclass(frozen=True)
class Hunt:
    agents: dict[str, list[AgentSpec]] = field(default_factory=dict)  # by side, the best first
    claims: list[Claim] = field(default_factory=list)
    not_searched: list[str] = field(default_factory=list)


def hunt_plans(context: AuditContext, steps: float) -> Hunt:
    sim, hunt = context.sim, Hunt()
    end = sim.steps + steps
    sides = [
        s for s in context.rules.sides if _headroom(context, s) >= WIDE_MARGIN * context.min_effect
    ]
    hunt.not_searched.extend(
        f"Plans for the {side} side, which already wins nearly every game."
        for side in context.rules.sides
        if side not in sides
    )
    if steps < MIN_GAMES * len(sides) * sim.steps_per_game:
        hunt.not_searched.append("Plans, as the budget is too small to look for any.")
        return hunt
    plans: dict[str, list[Plan]] = {}
    for done, side in enumerate(sides):
        share = (end - FINAL_SHARE * steps - sim.steps) / (len(sides) - done)
        hints = [plan for found in plans.values() for plan in found]
        plans[side] = _search(context, side, hints, sim.steps + share)
    for done, side in enumerate(sides):
        # Where the sides are alike, what was found for one may serve the other.
        borrowed = [plan for other, found in plans.items() if other != side for plan in found[:2]]
        share = min(end - sim.steps, 2.0 * FINAL_SHARE * steps) / (len(sides) - done)
        _try_in_earnest(context, side, [*plans[side], *borrowed], sim.steps + share, hunt)
    return hunt


def _unit(context: AuditContext) -> float:
    """What a win is worth, or its like where scores are points."""
    return 10.0 * context.min_effect


def _usual_score(context: AuditContext, side: str) -> float:
    return float(context.games.results.score(seats_of(context.rules, side)).mean())


def _headroom(context: AuditContext, side: str) -> float:
    if not context.rules.scenario.scores_are_results:
        return float("inf")
    return 1.0 - _usual_score(context, side)


def _search(context: AuditContext, side: str, hints: list[Plan], deadline: float) -> list[Plan]:
    """The side's best few plans, each of a different family."""
    sim, rules, unit, start = context.sim, context.rules, _unit(context), context.sim.steps
    seeds = context.stages.begin(f"Hunting for plans for the {side} side")

    def part(share: float) -> float:
        return sim.steps + share * (deadline - sim.steps)

    # The tactician is far cheaper than a network, but would only find the players' own plans again.
    has_plans = any(part.plan for agent in context.agents.values() for part in agent.parts())
    stand_ins = [] if has_plans else [dict.fromkeys(rules.sides, TACTICIAN)]
    for agents in [*stand_ins, context.agents]:
        trials = Trials(sim, rules, agents, side)
        usual = trials.candidate([])
        games = min(max(SURVEY_GAMES[0], trials.games_until(part(0.05))), SURVEY_GAMES[1])
        trials.play([(usual, seeds.next_game_seeds(games))])
        if usual.mean < _usual_score(context, side) + MISLEADING * unit:
            break
    search = PlanSearch(trials, usual, unit, seeds)
    search.suggest(hints)
    headroom = 1.0 - usual.mean if rules.scenario.scores_are_results else float("inf")
    search.run(part(SEARCH_SHARE), headroom)

    # A search that stopped early leaves the rest of its share to the next side.
    deadline = min(deadline, sim.steps + (1.0 - SEARCH_SHARE) * (deadline - start))
    families = [f for f in search.families() if search.worths[f[0]] >= LEAST_WORTH][:KEPT]
    return [
        shrink(trials, family[:KEPT], seeds, part(0.6 if later else 1.0), unit)
        for later, family in zip(reversed(range(len(families))), families, strict=True)
    ]


def _is_worth_a_test(best: Candidate, usual_score: float, min_effect: float) -> bool:
    """The winner of a race has been lucky, and so must be clear of usual play."""
    gain, error = best.mean - usual_score, standard_error(np.array(best.scores))
    return gain >= max((WIDE_MARGIN - 0.5) * min_effect, min_effect + 1.5 * error)


def _try_in_earnest(
    context: AuditContext, side: str, plans: list[Plan], deadline: float, hunt: Hunt
) -> None:
    """Race them against the strongest opponent, over the side's player and over the tactician."""
    if not plans:
        return
    seeds = context.stages.begin(f"Trying the {side} side's plans against the strongest play")
    trials, unit = Trials(context.sim, context.rules, context.agents, side), _unit(context)
    own = context.agents[side]
    usual = trials.candidate([])
    trials.play(
        [(usual, seeds.next_game_seeds(max(2, min(100, trials.games_until(deadline) // 6))))]
    )
    bases = [own] if own.source == TACTICIAN.source else [own, TACTICIAN]
    distinct = {key_of(plan): plan for plan in plans}.values()
    ranked = race(
        trials, [Candidate(p, base) for p in distinct for base in bases], seeds, deadline, unit
    )
    floor = _usual_score(context, side)
    winners: list[Candidate] = []
    for one in ranked[: 2 * KEPT]:
        if one.mean >= floor + context.min_effect and all(one.plan != w.plan for w in winners):
            winners.append(one)
    for number, one in enumerate(winners[:KEPT], 1):
        one.plan = pruned(one, SELDOM_USED)
        agent = one.base.following(one.plan, f"{side}-plan-{number}")
        hunt.agents.setdefault(side, []).append(agent)
        is_new = all(ideas_of(one.plan).isdisjoint(ideas_of(w.plan)) for w in winners[: number - 1])
        if is_new and number <= MAX_CLAIMS and _is_worth_a_test(one, floor, context.min_effect):
            hunt.claims.append(plan_claim(context, side, agent, one, usual))
