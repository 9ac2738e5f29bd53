"""Picking among plans on fresh games, and cutting the winner down to the steps that matter."""

import math
from typing import Final

from wargym_agents.plan.stages import Plan
from wargym_training.audit.hunt.mutations import pruned, reductions, size_of
from wargym_training.audit.hunt.trials import Candidate, Trials, key_of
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


def shrink(
    trials: Trials, family: list[Candidate], seeds: SeedStream, deadline: float, unit: float
) -> Plan:
    """Greedy test-case reduction: a family's best races its kin and its own shorter forms."""
    best, *rivals = [pruned(one, SELDOM_USED) for one in family]
    for left in range(MAX_CUTS, 0, -1):
        plans = {key_of(plan): plan for plan in [best, *rivals, *reductions(best)]}
        field = [trials.candidate(plan) for plan in plans.values()][:MAX_FIELD]
        share = trials.sim.steps + (deadline - trials.sim.steps) * (0.65 if left > 1 else 1.0)
        ranked = race(trials, field, seeds, share, unit) if len(field) > 1 else []
        if not ranked or ranked[0] is field[0]:
            break
        best, rivals = pruned(ranked[0], SELDOM_USED), []
    return best
