"""What an audit is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wargym_agents.specs import AgentSpec
from wargym_training.audit.budget import Preset
from wargym_training.learn.external import Learner


@dataclass(frozen=True)
class AuditConfig:
    budget_name: str  # as the user typed it
    steps: int  # engine steps, with the preset's own patches included
    preset: Preset
    seed: int = 0
    n_patches: int = 0  # how many of the top findings to patch
    learner: Learner | None = None  # the user's, in place of the built-in one
    armies: tuple[str, ...] = ()  # the field to sweep, as names or paths; none means the usual one
    agents: Mapping[str, Sequence[AgentSpec]] = field(default_factory=dict)  # the user's, by side
    evolves: bool = False  # the built-in learner is the evolution strategy, not policy gradient

    @property
    def patch_steps(self) -> float:
        """For each patch."""
        return self.steps * self.preset.patch_share

    @property
    def lists_steps(self) -> float:
        return self.steps * self.preset.lists_share

    @property
    def search_steps(self) -> float:
        """For everything but the patches and the lists."""
        return self.steps - self.preset.n_patches * self.patch_steps - self.lists_steps

    @property
    def total_steps(self) -> float:
        return self.search_steps + self.lists_steps + self.n_patches * self.patch_steps
