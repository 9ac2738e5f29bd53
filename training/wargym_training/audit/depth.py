"""What each budget buys, and how an audit shares it out."""

from dataclasses import dataclass
from typing import Final

from wargym_training.arena.budgets import BUDGETS

# Shares of what is left for searching once patches have had theirs. Some are spent only where
# there is cause, and confirming takes what remains.
PROBING: Final = 0.03
LEARNING: Final = 0.27
SURVEYING: Final = 0.015
SWEEPING: Final = 0.12
EXPLORING: Final = 0.10
STALLING: Final = 0.05
SIMPLIFYING: Final = 0.025
TIMING: Final = 0.04
INVERTING: Final = 0.04
EXPLAINING: Final = 0.035  # for each playbook
SCREENING: Final = 0.05
ADAPTING: Final = 0.10
CONFIRMING: Final = (0.12, 0.3)  # at least, and at most
BLAMING: Final = 0.03
GLANCE: Final = 0.005  # a first look at one line-up


@dataclass(frozen=True)
class Depth:
    rounds: int  # of best responses
    claims: int
    restrictions: int  # how many of those claims may rest on retraining
    caution: float  # multiplies the smallest effect for those, where their retraining is short
    timed: int  # actions whose worth is measured turn by turn
    patches: int
    patch_share: float  # of the budget, for each patch
    exploiters: bool = False


QUICK: Final = Depth(2, 5, 2, 2.0, 3, 0, 0.5)
STANDARD: Final = Depth(4, 12, 8, 1.0, 6, 1, 0.3)
DEEP: Final = Depth(8, 30, 20, 1.0, 16, 5, 0.08, exploiters=True)


def depth_of(steps: int) -> Depth:
    return (
        QUICK if steps <= BUDGETS["quick"] else STANDARD if steps <= BUDGETS["standard"] else DEEP
    )
