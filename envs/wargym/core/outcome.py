"""How a game ended."""

from __future__ import annotations

from typing import Any, final


@final
class Outcome:
    """`finished` is False when the engine's cap ended the game, which is not a draw."""

    def __init__(
        self, finished: bool, winners: list[str], scores: dict[str, float], reason: str
    ) -> None:
        self.finished = finished
        self.winners = winners
        self.scores = scores
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return Outcome, (self.finished, self.winners, self.scores, self.reason)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outcome) and self.__reduce__() == other.__reduce__()

    def __repr__(self) -> str:
        return f"Outcome(finished={self.finished}, winners={self.winners}, scores={self.scores})"
