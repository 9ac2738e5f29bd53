"""The hunt from end to end: survey, search, race, try against the strongest players, and shrink."""

import math
from dataclasses import dataclass, field, replace
from typing import Final

import numpy as np

from wargym_agents.plan.stages import Plan
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import seats_of
from wargym_training.arena.stats import Estimate, estimate
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.hunt.claims import WIDE_MARGIN, plan_claim
from wargym_training.audit.hunt.mutations import ideas_of, pruned
from wargym_training.audit.hunt.racing import SELDOM_USED, race, shrink
from wargym_training.audit.hunt.search import PlanSearch
from wargym_training.audit.hunt.trials import Candidate, Trials, key_of
from wargym_training.audit.search.context import AuditContext
from wargym_training.learn.evaluator import SeedStream

TACTICIAN: Final = AgentSpec.parse("tactician")
FINAL_SHARE: Final = 0.26  # of the hunt's steps, for trying plans in earnest and shrinking them
SEARCH_SHARE: Final = 0.88  # of each side's share of the rest; the families' races have the others
SURVEY_GAMES: Final = (8, 60)  # the least and the most; it takes a twentieth of a side's steps
MIN_GAMES: Final = 60  # with fewer, a side is not searched
LEAST_WORTH: Final = 0.2  # of a win: what a family's best must seem to gain, to be taken further
KIN: Final = 4  # of a family, that race to stand for it
LENIENT: Final = 0.25  # of the usual price of a plan's words, until it is shrunk
HINTS: Final = 3  # of a side's plans, that the other side tries too
MAX_CLAIMS: Final = 2  # for a side
CLEAR_ERRORS: Final = 1.5
USUAL_GAMES: Final = 24  # to tell which rules a plan sets off
MISLEADING: Final = 0.5  # of a win: a tactician that far above the strongest play is no stand-in


@dataclass(frozen=True)
class Hunt:
    """By side, `agents` clearly gained on fresh seeds, the best first, and `doubtful` did not."""

    agents: dict[str, list[AgentSpec]] = field(default_factory=dict)
    doubtful: dict[str, list[AgentSpec]] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    not_searched: list[str] = field(default_factory=list)


def hunt_plans(context: AuditContext, steps: float) -> Hunt:
    sim, hunt = context.sim, Hunt()
    start = sim.steps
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
    scouts: dict[str, Trials] = {}
    plans: dict[str, list[Plan]] = {}

    def borrowed(side: str) -> list[Plan]:
        """Where the sides are alike, what was found for one may serve the other."""
        return [plan for other, found in plans.items() if other != side for plan in found[:HINTS]]

    for done, side in enumerate(sides):
        share = ((1.0 - FINAL_SHARE) * steps - (sim.steps - start)) / (len(sides) - done)
        scouts[side], plans[side] = _search(context, side, borrowed(side), sim.steps + share)
    for done, side in enumerate(sides):
        share = min((start + steps - sim.steps) / (len(sides) - done), 0.75 * FINAL_SHARE * steps)
        finalists = [*plans[side], *borrowed(side)[:2]]
        _try_in_earnest(context, scouts[side], finalists, sim.steps + share, hunt)
    return hunt


def _usual(context: AuditContext, side: str) -> Estimate:
    return estimate(context.games.results.score(seats_of(context.rules, side)))


def _headroom(context: AuditContext, side: str) -> float:
    if not context.rules.scenario.scores_are_results:
        return float("inf")
    return 1.0 - _usual(context, side).mean


def _stand_in(agent: AgentSpec) -> AgentSpec:
    """The tactician, which is far cheaper than a network, with the agent's orders and plans."""
    parts = [(p.weight, TACTICIAN.following(p.plan).under(p.orders)) for p in agent.parts()]
    return AgentSpec.mixing(TACTICIAN.name, parts)


def _search(
    context: AuditContext, side: str, hints: list[Plan], deadline: float
) -> tuple[Trials, list[Plan]]:
    """The games that were searched, and the best few plans, each of a different family."""
    sim, rules, unit = context.sim, context.rules, context.unit
    seeds = context.stages.begin(f"Hunting for plans for the {side} side")
    stand_ins = {name: _stand_in(agent) for name, agent in context.agents.items()}
    for agents in [stand_ins, context.agents]:
        trials = Trials(sim, rules, agents, side)
        usual = trials.candidate([])
        games = trials.games_until(trials.part_of(deadline, 0.05))
        trials.play([(usual, seeds.next_game_seeds(int(np.clip(games, *SURVEY_GAMES))))])
        if usual.mean < _usual(context, side).mean + MISLEADING * unit:
            break
    search = PlanSearch(trials, usual, unit, seeds)
    racing_steps = (1.0 - SEARCH_SHARE) * (deadline - sim.steps)
    search.start_from(hints)
    headroom = 1.0 - usual.mean if rules.scenario.scores_are_results else float("inf")
    search.run(deadline - racing_steps, headroom)

    # A search that stopped early leaves the rest of its share to the next side.
    deadline = min(deadline, sim.steps + racing_steps)
    families = [family for family in search.families() if search.worths[family[0]] >= LEAST_WORTH]
    champions: list[Candidate] = []
    for done, family in enumerate(families):
        kin = _distinct([pruned(one, SELDOM_USED) for one in family])[:KIN]
        share = trials.part_of(deadline, min(1.0, 1.5 / (len(families) - done)))
        entries = [trials.candidate(plan) for plan in kin]
        champions += race(trials, entries, seeds, share, LENIENT * unit)[:1]
    champions.sort(key=lambda one: -one.mean)
    return trials, [one.plan for one in champions if one.mean > usual.mean]


def _distinct(plans: list[Plan]) -> list[Plan]:
    return list({key_of(plan): plan for plan in plans}.values())


def _try_in_earnest(
    context: AuditContext, scout: Trials, plans: list[Plan], deadline: float, hunt: Hunt
) -> None:
    """Race them against the strongest opponent, over the side's player or else the tactician.

    Only those that pay there are shrunk, since many a plan beats nobody but the tactician.
    """
    if not plans:
        return
    side, unit, min_effect = scout.side, context.unit, context.min_effect
    seeds = context.stages.begin(f"Trying the {side} side's plans against the strongest play")
    trials, floor = Trials(context.sim, context.rules, context.agents, side), _usual(context, side)
    own, plain = context.agents[side], _stand_in(context.agents[side])
    # The tactician comes second, as a plan over it loses to a better player who copies the plan.
    for base in [own] if own.parts() == plain.parts() else [own, plain]:
        entries = [Candidate(plan, base) for plan in _distinct(plans)]
        ranked = race(trials, entries, seeds, trials.part_of(deadline, 0.35), LENIENT * unit)
        if winners := _winners(ranked, floor.mean, min_effect):
            break
        doubtful = [base.following(one.plan, f"{side}-plan") for one in ranked[:1]]
        hunt.doubtful.setdefault(side, doubtful)
    usual = trials.candidate([])
    for number, winner in enumerate(winners, 1):
        share = trials.part_of(deadline, 1.0 if number == len(winners) else 0.65)
        best = _shortened(scout, trials, winner, seeds, share, unit)
        agent = best.base.following(best.plan, f"{side}-plan-{number}")
        gain = best.mean - floor.mean
        error = math.hypot(estimate(np.array(best.scores)).error, floor.error)
        is_clear = gain >= max(min_effect, CLEAR_ERRORS * error)
        (hunt.agents if is_clear else hunt.doubtful).setdefault(side, []).append(agent)
        if is_clear and gain >= (WIDE_MARGIN - 0.7) * min_effect:
            trials.play([(usual, seeds.next_game_seeds(max(0, USUAL_GAMES - usual.games)))])
            hunt.claims.append(plan_claim(context, side, agent, best, usual))


def _winners(ranked: list[Candidate], floor: float, min_effect: float) -> list[Candidate]:
    """The best if it gains, and any other of a different family that gains much."""
    winners: list[Candidate] = []
    for one in ranked[: 2 * MAX_CLAIMS]:
        is_new = all(ideas_of(one.plan).isdisjoint(ideas_of(other.plan)) for other in winners)
        if is_new and one.mean >= floor + min_effect * (WIDE_MARGIN if winners else 1.5):
            winners.append(one)
    return winners[:MAX_CLAIMS]


def _shortened(
    scout: Trials, trials: Trials, found: Candidate, seeds: SeedStream, deadline: float, unit: float
) -> Candidate:
    """It is shrunk in the cheap games. Its short form must then do as well in fresh, real ones."""
    whole = pruned(found, SELDOM_USED)
    short = shrink(scout, whole, seeds, scout.part_of(deadline, 0.55), unit)
    forms = [Candidate(plan, found.base) for plan in _distinct([short, whole])]
    best = next(iter(race(trials, forms, seeds, deadline, unit)), found)
    return replace(best, plan=pruned(best, SELDOM_USED))
