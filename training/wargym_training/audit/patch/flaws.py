"""The flaws that a change must not bring, as they show in games of ordinary play."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from wargym_training.arena.stats import Estimate, estimate
from wargym_training.audit.games.metrics import METRICS, went_first
from wargym_training.audit.games.series import Series
from wargym_training.audit.search.context import AuditContext

FAIR_MARGIN: Final = 0.15  # either side of an even chance
MAX_DRAWN: Final = 0.5
MAX_UNFINISHED: Final = 0.1
MAX_SHIFT: Final = 3.0  # where scores are points: of the least difference that matters


class Symptom(NamedTuple):
    """A figure that is a flaw when it is further than `limit` from `fair`."""

    figure: Estimate
    limit: float
    fair: float = 0.0

    @property
    def size(self) -> float:
        return abs(self.figure.mean - self.fair)


def symptoms(runs: Sequence[Series], context: AuditContext) -> dict[str, Symptom]:
    """By the flaw, in words."""
    played, rules = [series for series in runs if len(series)], runs[0].rules
    lead, drawn, unfinished, score = (
        np.concatenate([METRICS[metric](series, "") for series in played])
        for metric in ("lead", "drawn", "unfinished", "score")
    )
    found = {"too many games never end": Symptom(estimate(unfinished), MAX_UNFINISHED)}
    if not rules.scenario.scores_are_results:
        usual = float(context.games.results.score(runs[0].seats).mean())
        shift = Symptom(estimate(score), MAX_SHIFT * context.min_effect, usual)
        return found | {"scores change out of recognition": shift}
    found["too many games are drawn"] = Symptom(estimate(drawn), MAX_DRAWN)
    found["one side wins too often"] = Symptom(estimate(lead), FAIR_MARGIN)
    first = np.concatenate([went_first(series) for series in played])
    if 0.25 < first.mean() < 0.75:  # or else it cannot be told from the sides' own strength
        edge = estimate(np.where(first, lead, -lead))
        found["the first turn decides too much"] = Symptom(edge, FAIR_MARGIN)
    return found


def new_flaws(
    before: dict[str, Symptom], after: dict[str, Symptom], errors: float
) -> dict[str, float]:
    """Those that pass both their limit and their old size, by so many standard errors.

    Each has its excess, as a multiple of its limit.
    """
    flaws = {}
    for words, now in after.items():
        allowed = max(now.limit, before[words].size if words in before else 0.0)
        if (excess := now.size - errors * now.figure.error - allowed) > 0.0:
            flaws[words] = excess / now.limit
    return flaws
