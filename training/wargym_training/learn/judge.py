"""Telling a narrow loss from a rout, so that a side which seldom wins can still learn.

Nothing here is a hand-made reward. A counter matters only as far as it has gone with the
objective in this run, and it only suggests changes: the objective alone sizes and keeps them.
"""

from typing import Final

import numpy as np

from wargym_training.arena.results import Floats, Results

REMEMBERED: Final = 5_000  # games
LEAST_EVIDENCE: Final = 3.0  # standard errors, for a counter to matter at all


class Judge:
    def __init__(self) -> None:
        self.seen: Floats | None = None  # by game: the objective, then the counters at the end

    def merits(self, results: Results, values: Floats) -> Floats:
        """Each game's rank: by its objective, and among equals by its counters."""
        rows = np.c_[values, results.counters]
        seen = self.seen = (rows if self.seen is None else np.r_[self.seen, rows])[-REMEMBERED:]
        mean, spread = seen.mean(axis=0), seen.std(axis=0) + 1e-9
        standard = (seen - mean) / spread
        links = (standard * standard[:, :1]).mean(axis=0)
        links[np.abs(links) * len(seen) ** 0.5 < LEAST_EVIDENCE] = 0.0
        nearness = ((rows - mean) / spread * links * np.abs(links)).sum(axis=1)
        _, places, ties = np.unique(
            np.c_[values, nearness], axis=0, return_inverse=True, return_counts=True
        )
        return np.asarray((np.cumsum(ties) - ties / 2)[places.ravel()])
