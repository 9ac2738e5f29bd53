"""What an audit is asked to do."""

from dataclasses import dataclass

from wargym_training.audit.budget import Preset
from wargym_training.learn.best_response import Oracle, best_response
from wargym_training.learn.external import Learner


@dataclass(frozen=True)
class AuditConfig:
    budget_name: str  # as the user typed it
    steps: int  # engine steps, with the preset's own patches included
    preset: Preset
    seed: int = 0
    n_patches: int = 0  # how many of the top findings to patch
    learner: Learner | None = None  # the user's, in place of the evolution strategy
    armies: tuple[str, ...] = ()  # the field to sweep, as names or paths; none means the usual one

    @property
    def oracle(self) -> Oracle:
        """What finds a best response."""
        return self.learner.respond if self.learner else best_response

    @property
    def patch_steps(self) -> float:
        """For each patch."""
        return self.steps * self.preset.patch_share

    @property
    def search_steps(self) -> float:
        """For everything but the patches."""
        return self.steps - self.preset.n_patches * self.patch_steps

    @property
    def total_steps(self) -> float:
        return self.search_steps + self.n_patches * self.patch_steps
