"""Picking among plans on fresh games, and cutting the winner down to the steps that matter."""

import math
from typing import Final

from wargym_training.audit.hunt.mutations import pruned, reductions, size_of
from wargym_training.audit.hunt.trials import Candidate, Trials, key_of
from wargym_training.learn.evaluator import SeedStream

MIN_GAMES: Final = 4
MAX_GAMES: Final = 160  # for any one plan
WORTH_OF_A_WORD: Final = 0.04  # of a win: what each part of a plan must add, to be kept
SELDOM_USED: Final = 0.15  # of the games: a step that arises in no more is dropped
MAX_CUTS: Final = 4
MAX_REDUCTIONS: Final = 9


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
    trials: Trials, winner: Candidate, seeds: SeedStream, deadline: float, unit: float
) -> Candidate:
    """Greedy test-case reduction: the plan races against its own shorter forms until it wins."""
    for left in range(MAX_CUTS, 0, -1):
        plan = pruned(winner, SELDOM_USED)
        if key_of(plan) != key_of(winner.plan):
            winner = Candidate(plan, winner.base)
        shorter = [Candidate(one, winner.base) for one in reductions(plan)[:MAX_REDUCTIONS]]
        share = trials.sim.steps + (deadline - trials.sim.steps) / min(2, left)
        ranked = race(trials, [winner, *shorter], seeds, share, unit) if shorter else []
        if not ranked or ranked[0] is winner:
            break
        winner = ranked[0]
    return winner
