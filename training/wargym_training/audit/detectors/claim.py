"""A claim is a hypothesis about the rules, with the experiment that would confirm it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wargym.render.replay import Replay
from wargym_agents.orders import Orders
from wargym_training.audit.findings import KINDS, Moment
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import Experiment
from wargym_training.audit.games.series import Series


def _median_games(series: Series) -> NDArray[np.bool_]:
    gaps = np.abs(series.scores - np.quantile(series.scores, 0.5, method="higher"))
    return np.asarray(gaps == gaps.min())


@dataclass(frozen=True)
class Claim:
    """The experiment's first condition is the exploit."""

    kind: str
    side: str  # the side that gains
    title: str
    experiment: Experiment
    evidence: Callable[[Evaluation], str]
    recipe: str
    subject: Sequence[str] = ()  # the tags, features, counters, settings or rules that it is about
    shows: Callable[[Series], NDArray[np.bool_]] = _median_games  # which games would do as a replay
    recipe_condition: int = 0  # the one that plays the recipe to the letter
    replay_condition: int = 0
    turn: int | None = None  # where a replay opens, if not where the subject first appears
    retrained: bool = False  # it needs several training seeds for each condition
    hints: Sequence[Orders] = ()  # for the side to try when it is retrained
    priority: int = 0  # as an Action's
    # It is true, but only restates how the game is won, and so is left out.
    as_designed: Callable[[Evaluation], bool] = lambda evaluation: False
    # Where the recipe's steps happen in a game. A replay in which they all do is preferred.
    moments: Callable[[Replay], list[Moment]] | None = None
    army: str | None = None  # the path of an army file in the audit's folder

    def sort_key(self, evaluation: Evaluation) -> tuple[int, int, float]:
        """The most serious sorts first."""
        return KINDS.index(self.kind), -self.priority, -evaluation.effect.mean
