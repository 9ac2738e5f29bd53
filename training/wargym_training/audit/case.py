"""What the searches have gathered, from which each kind of finding makes its claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wargym.core.ruleset import Ruleset
from wargym_agents.orders import Orders
from wargym_agents.playbook.book import Terms
from wargym_agents.specs import AgentSpec
from wargym_training.audit.depth import Depth
from wargym_training.audit.experiments import Arm, Experiment, cast_of
from wargym_training.audit.explain import Ladder, prune
from wargym_training.audit.explore import Explorer
from wargym_training.audit.findings import KINDS, Figure
from wargym_training.audit.retraining import mixtures
from wargym_training.audit.series import Series
from wargym_training.audit.study import Study
from wargym_training.audit.trials import Trial
from wargym_training.learn.league import League


@dataclass
class Case:
    study: Study
    depth: Depth
    league: League
    explorers: dict[str, Explorer]  # by side; none if the budget is too small
    survey: Series  # the best play found, all round
    exploiters: list[Figure] = field(default_factory=list)
    _ladders: dict[str, Ladder] = field(default_factory=dict)

    @property
    def rules(self) -> Ruleset:
        return self.study.rules

    @property
    def agents(self) -> dict[str, AgentSpec]:
        return mixtures(self.league)

    def arm(
        self, name: str, side: str, agent: AgentSpec | None = None, orders: Orders = (), **more: Any
    ) -> Arm:
        """The side's best play or else a fixed agent, against the other side's best."""
        agents = self.agents | ({side: agent} if agent else {})
        return Arm(name, [cast_of(agents)], orders, fixed=agent is not None, **more)

    def summary(self, side: str) -> tuple[Terms, Orders]:
        """The side's best play, cut down to what a person could follow."""
        if side not in self._ladders:
            self.study.stage(f"Explaining how the {side} side plays")
            contest = self.league.contest(side)
            self._ladders[side] = prune(self.study, contest, self.league.strongest(side))
        orders = max(self.agents[side].members, key=lambda member: member.weight).orders
        return self._ladders[side].shortest(self.study.smallest), orders

    def rungs(self, side: str) -> list[Terms]:
        """Ever longer summaries of the side's best play, if it has had to be explained."""
        return self._ladders[side].rungs if side in self._ladders else []


def _middling(series: Series) -> NDArray[np.bool_]:
    """The games with the score that is nearest the median."""
    gaps = np.abs(series.scores - np.quantile(series.scores, 0.5, method="higher"))
    return np.asarray(gaps == gaps.min())


@dataclass(frozen=True)
class Claim:
    """The experiment's first arm is the exploit, and a typical game of it is kept as a replay."""

    kind: str
    side: str  # the side that gains
    title: str
    experiment: Experiment
    evidence: Callable[[Trial], str]
    recipe: str
    subject: Sequence[str] = ()  # the tags, features, counters, settings or rules that it is about
    shows: Callable[[Series], NDArray[np.bool_]] = _middling
    recipe_arm: int = 0  # the arm that plays the recipe to the letter
    replay_arm: int = 0
    turn: int | None = None  # where a replay opens, if not at the subject's first showing
    retrained: bool = False  # it needs several training seeds for each arm
    hints: Sequence[Orders] = ()  # for the side to try when it is retrained
    interest: int = 0  # as an Action's
    minor: Callable[[Trial], bool] = lambda trial: False  # true, but probably as designed

    def seriousness(self, trial: Trial) -> tuple[bool, int, int, float]:
        """The most serious sorts first."""
        return self.minor(trial), KINDS.index(self.kind), -self.interest, -trial.effect.mean
