"""Running every detector. Some only read what the search found, and some play further games."""

from collections.abc import Mapping
from typing import Final

import numpy as np

from wargym_training.audit.budget import (
    INVERSION_SHARE,
    SPOT_CHECK_SHARE,
    TIMING_SHARE,
    TRIVIAL_SHARE,
)
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.detectors.farm import farm_claims
from wargym_training.audit.detectors.inversion import inversion_claims
from wargym_training.audit.detectors.lopsided import lopsided_claims
from wargym_training.audit.detectors.lottery import lottery_claims
from wargym_training.audit.detectors.options import option_claims
from wargym_training.audit.detectors.stall import stall_claims
from wargym_training.audit.detectors.timing import timing_claims
from wargym_training.audit.detectors.trivial import trivial_claims
from wargym_training.audit.games.series import Series
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.populations import Populations
from wargym_training.audit.search.restricted_play import RestrictedPlay

SELDOM: Final = 0.5  # of games


def scoring_warnings(games: Series) -> list[str]:
    """A warning if the mission counts points, and in most games nobody scores one."""
    points = games.results.points
    counted = points[~np.isnan(points).all(axis=1)]
    scored = float(np.nan_to_num(counted).any(axis=1).mean()) if len(counted) else 1.0
    if scored >= SELDOM:
        return []
    return [
        f"The objectives are seldom scored: somebody scored in only {scored:.0%} of the games "
        "between the best players found. Either they are too hard to score, or those players miss "
        "how. So the audit claims nothing about draws, or about how much skill the game takes."
    ]


def propose_claims(
    context: AuditContext, populations: Populations, restricted: Mapping[str, RestrictedPlay]
) -> list[Claim]:
    budget, is_scored = context.config.search_steps, not scoring_warnings(context.games)
    claims = [
        *stall_claims(context, populations, restricted, budget * 2 * SPOT_CHECK_SHARE),
        *farm_claims(context, populations, restricted),
        *lopsided_claims(context, populations, is_scored),
        *option_claims(context, populations, restricted),
        *inversion_claims(context, restricted, budget * INVERSION_SHARE),
        *timing_claims(context, restricted, budget * TIMING_SHARE),
    ]
    if restricted and is_scored:
        claims += lottery_claims(context)
    # To match play that is itself poor shows nothing about the game.
    if context.is_trusted and is_scored:
        claims += trivial_claims(context, restricted, budget * TRIVIAL_SHARE)
    return claims
