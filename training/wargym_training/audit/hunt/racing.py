"""Picking among plans on fresh games, and cutting the winner down to the steps that matter."""

import math
from typing import Final

from wargym_agents.plan.stages import Plan
from wargym_agents.specs import AgentSpec
from wargym_training.audit.hunt.mutations import adjustments, pruned, reductions, size_of
from wargym_training.audit.hunt.trials import Candidate, Trials
from wargym_training.learn.evaluator import SeedStream

MIN_GAMES: Final = 4
MAX_GAMES: Final = 160  # for any one plan
WORTH_OF_A_WORD: Final = 0.04  # of a win: what each part of a plan must add, to be kept
SELDOM_USED: Final = 0.15  # of the games: a step that arises in no more is dropped
MAX_CUTS: Final = 4
MAX_FIELD: Final = 10


def race(
    trials: Trials, candidates: list[Candidate], seeds: SeedStream, deadline: float, unit: float
) -> list[Candidate]:
    """Successive halving with common random numbers. Returns those that played, the best first."""

    def merit(candidate: Candidate) -> float:
        return candidate.mean - WORTH_OF_A_WORD * unit * size_of(candidate.plan)

    running = candidates[: trials.games_until(deadline) // (2 * MIN_GAMES)]
    out: list[Candidate] = []
    for left in range(math.ceil(math.log2(max(2, len(running)))), 0, -1) if running else ():
        games = trials.games_until(deadline) // (left * len(running))
        games = min(games if out else max(games, MIN_GAMES), MAX_GAMES // left)
        shared = seeds.next_game_seeds(games)
        trials.play([(candidate, shared) for candidate in running])
        running.sort(key=merit, reverse=True)
        half = math.ceil(len(running) / 2)
        running, out = running[:half], running[half:] + out
    return running + out


def adjusted(trials: Trials, seeds: SeedStream, deadline: float, unit: float) -> AgentSpec:
    """The side's agent with the best form of its plan under these rules, if it has just one."""
    agent = trials.agents[trials.side]
    plan = agent.parts()[0].plan
    if not plan or any(part.plan != plan for part in agent.parts()):
        return agent
    base = AgentSpec.mixing(agent.name, [(p.weight, p.spec.under(p.orders)) for p in agent.parts()])
    field = [Candidate(one, base) for one in [plan, *adjustments(plan)][:MAX_FIELD]]
    ranked = race(trials, field, seeds, deadline, unit) if field[1:] else []
    return base.following(ranked[0].plan) if ranked and ranked[0] is not field[0] else agent


def shrink(trials: Trials, plan: Plan, seeds: SeedStream, deadline: float, unit: float) -> Plan:
    """Greedy test-case reduction: a plan races its own shorter forms."""
    for left in range(MAX_CUTS, 0, -1):
        field = [trials.candidate(one) for one in [plan, *reductions(plan)][:MAX_FIELD]]
        share = trials.part_of(deadline, 0.65 if left > 1 else 1.0)
        ranked = race(trials, field, seeds, share, unit) if len(field) > 1 else []
        if not ranked or ranked[0] is field[0]:
            break
        plan = pruned(ranked[0], SELDOM_USED)
    return plan
