"""What each budget buys, and how an audit shares it out. Budgets count engine steps."""

from dataclasses import dataclass
from typing import Final

from wargym_training.arena.budgets import BUDGETS

# Shares of `AuditConfig.search_steps`, which is the budget less the patches' and the list search's.
# Most stages stop early when their answer is clear. Confirmation and patching take what is left.
BASELINES_SHARE: Final = 0.01
PAYOFFS_SHARE: Final = 0.015  # each time that players join
RESTRICTED_PLAY_SHARE: Final = 0.06
HUNT_SHARE: Final = 0.44  # less the preset's share for adaptation; most of its games are cheap ones
MAX_ADAPTATION_SHARE: Final = 0.2
EXPLOITABILITY_SHARE: Final = 0.045
FINAL_GAMES_SHARE: Final = 0.02
SURVEY_SHARE: Final = 0.14
TRIVIAL_SHARE: Final = 0.01  # this and the next two are for the detectors of those names
TIMING_SHARE: Final = 0.015
INVERSION_SHARE: Final = 0.02
SCREENING_SHARE: Final = 0.025
RETRAINING_SHARE: Final = 0.025
CONFIRMATION_SHARE_RANGE: Final = (0.07, 0.2)  # at least, and at most
WRITE_UP_SHARE: Final = 0.015
SCOPE_SHARE: Final = 0.04
RANKING_SHARE: Final = 0.025
SPOT_CHECK_SHARE: Final = 0.005  # a first look at one line-up

TRUSTED_GAMES: Final = 4_000


@dataclass(frozen=True)
class Preset:
    """How far an audit goes."""

    seconds: float  # of one core, which a named budget's steps should not outlast
    adaptation_share: float  # of the search's steps, if that buys enough games to learn from
    psro_iterations: int  # at most; in each, every side looks for a best response
    hunts: int  # a later one starts from the plans that the earlier ones found
    max_claims: int
    max_retrained: int  # how many of those claims may rest on retraining
    effect_multiplier: float  # those need a larger effect where their retraining is short
    timed_actions: int  # actions whose worth is measured turn by turn
    n_patches: int
    patch_share: float  # of the budget, for each patch
    lists_share: float  # of the budget, for the search of army lists, which scripted bots play


QUICK: Final = Preset(400, 0.07, 2, 1, 6, 3, 2.0, 3, 1, 0.15, 0.0)
STANDARD: Final = Preset(1_600, 0.2, 3, 2, 12, 8, 1.0, 6, 2, 0.06, 0.28)
DEEP: Final = Preset(9_600, 0.2, 6, 3, 30, 20, 1.0, 16, 5, 0.03, 0.28)


def preset_for(steps: int) -> Preset:
    return (
        QUICK if steps <= BUDGETS["quick"] else STANDARD if steps <= BUDGETS["standard"] else DEEP
    )


def adaptation_share(usual: float, games: int, least_games: int) -> float:
    """More than is usual, if only that lets each side learn. It does so in three games of four."""
    is_needed = usual * games < least_games <= 0.75 * MAX_ADAPTATION_SHARE * games
    return MAX_ADAPTATION_SHARE if is_needed else usual


def budget_warnings(steps: float, steps_per_game: float) -> list[str]:
    """A warning if the budget buys too few games for its results to be trusted."""
    games = steps / steps_per_game
    if games >= TRUSTED_GAMES:
        return []
    enough = float(f"{1.1 * TRUSTED_GAMES * steps_per_game:.2g}")
    return [
        f"This budget is too small to trust. It buys about {games:,.0f} games, and with fewer "
        f"than {TRUSTED_GAMES:,} the search misses so much that a result may be about the bots, "
        f"and not about the rules. Use --budget {enough:.0f} or more."
    ]
