"""What every stage of an audit is given."""

from dataclasses import dataclass, field
from typing import Any

from wargym.core.ruleset import Ruleset
from wargym_agents.orders import Orders
from wargym_agents.specs import AgentSpec
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.games.experiments import Condition, profile_of
from wargym_training.audit.games.series import Series
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.search.retraining import Retrainer


@dataclass(frozen=True)
class AuditContext:
    sim: Simulator
    rules: Ruleset
    config: AuditConfig
    stages: Stages
    folder: OutputFolder
    retrainer: Retrainer
    agents: dict[str, AgentSpec]  # each side's strongest player so far
    games: Series  # between those players, scored for the first side
    min_effect: float  # the least difference in score that matters
    # The players before any plan or orders joined them. They suit other forces too.
    general: dict[str, AgentSpec] = field(default_factory=dict)
    # By side: the score that its player may be giving away, to better play on the other side. With
    # bound enemies it is what better play of its own would gain.
    exploitability: dict[str, float] = field(default_factory=dict)
    is_trusted: bool = True  # the budget is not too small

    @property
    def unit(self) -> float:
        """What a win is worth, or its like where scores are points."""
        return 10.0 * self.min_effect

    def condition(
        self, name: str, side: str, agent: AgentSpec | None = None, orders: Orders = (), **more: Any
    ) -> Condition:
        """The side's best play or else a fixed agent, against the other side's best."""
        agents = self.agents | ({side: agent} if agent else {})
        return Condition(name, [profile_of(agents)], orders, fixed=agent is not None, **more)
