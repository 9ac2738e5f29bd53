"""Scoring options by weights on their features: the arithmetic that bots share."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.decisions import Option
from wargym.core.view import Policy, View
from wargym.observe.layout import ROW
from wargym.rules.movement.line import SCREEN, STRETCH
from wargym.rules.turns import WAIT

TIE: Final = 1.0e-9  # an earlier option wins unless a later one is better by this much
NO_REASON: Final = -100.0


def needs_reason(option: Option) -> bool:
    """Whether it is to wait or to string out, which by its features is like any stay or move."""
    sort = option.sort
    return sort.added and sort.serial in (WAIT.serial, SCREEN.serial, STRETCH.serial)


@final
class FeatureWeights:
    """Weights by feature column, and bonuses by tag. They pick nothing that `needs_reason`."""

    def __init__(self, weights: dict[int, float], tags: dict[str, float] | None = None) -> None:
        self.weights = weights
        self.tags = tags or {}
        self.columns = vec[i64](list(weights))
        self.values = vec[float](list(weights.values()))
        self.wanted = sum([1 << column for column in weights])

    def __reduce__(self) -> tuple[Any, ...]:
        return FeatureWeights, (self.weights, self.tags)

    def scores(self, view: View) -> list[float]:
        rows = view.rows(self.wanted)
        columns = self.columns
        values = self.values
        scores: list[float] = []
        at: i64 = 0
        for option in view.asked().options:
            score = self.tags.get(option.sort.name, 0.0) if self.tags else 0.0
            for index in range(i64(len(columns))):
                score += values[index] * rows[at + columns[index]]
            scores.append(score + NO_REASON if needs_reason(option) else score)
            at += ROW
        return scores

    def pick(self, view: View) -> int:
        return best_of(self.scores(view))


@mypyc_attr(allow_interpreted_subclasses=True)
class ScoringAgent(Policy):
    """A bot that scores every option, so that a learner can tell a close call from a clear one."""

    def score_options(self, view: View) -> list[float]:
        """Not `scores`, which a replay would keep for every choice."""
        raise NotImplementedError

    def outlook(self, view: View) -> dict[str, float]:
        """Its guesses at what will pay only turns later, for a critic. The keys never change."""
        return {}

    def act(self, view: View) -> int:
        return best_of(self.score_options(view))


def only(view: View, index: int) -> list[float]:
    """The scores of a choice that is made by rule. A negative index means the first option."""
    scores = [0.0] * len(view.asked().options)
    scores[max(0, index)] = 1.0
    return scores


def best_of(scores: list[float]) -> int:
    best = 0
    for index in range(1, len(scores)):
        if scores[index] > scores[best] + TIE:
            best = index
    return best


def best_among(scores: vec[float], count: i64) -> int:
    """`best_of`, for the start of a buffer."""
    best: i64 = 0
    for index in range(i64(1), count):
        if scores[index] > scores[best] + TIE:
            best = index
    return int(best)


def wounds_in(feature: float) -> float:
    """The wounds that a damage or a risk feature stands for."""
    return feature / (1.0 - abs(feature)) / 2.0


def tagged(view: View, tag: str) -> int:
    """The first option with a tag, or -1."""
    for index, option in enumerate(view.asked().options):
        if option.sort.name == tag:
            return index
    return -1
