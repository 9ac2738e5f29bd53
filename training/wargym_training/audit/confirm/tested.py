"""A claim with its games."""

from dataclasses import dataclass
from typing import Final

from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.search.retraining import Adaptation

SIGNIFICANCE: Final = 0.05
MIN_GAMES: Final = 30  # in a condition, for a claim to be reported at all


@dataclass(frozen=True)
class TestedClaim:
    """One with no `p_value` passed the screening, but the budget did not reach to its test."""

    claim: Claim
    evaluation: Evaluation
    p_value: float | None = None
    counters: tuple[Adaptation, ...] = ()  # the opponent's best responses to the exploit
    merged: tuple[Claim, ...] = ()  # other claims that are the same flaw
    is_mutual: bool = False  # it holds for both sides

    @property
    def confirmed(self) -> bool:
        significant = self.p_value is not None and self.p_value < SIGNIFICANCE
        evaluation = self.evaluation
        return significant and evaluation.margin() >= 0.0 and evaluation.effect.games >= MIN_GAMES

    @property
    def also(self) -> tuple[str, ...]:
        return tuple(claim.title for claim in self.merged)
