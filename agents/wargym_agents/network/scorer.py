"""A network's forward pass: NumPy does the products, and compiled loops the rest."""

from typing import Any, Final, final

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS
from wargym.observe.layout import ROW, TAG_NUMBER
from wargym.observe.observer import as_array
from wargym_agents.network.reading import Reader

TAG_SCALE: Final = 64.0  # a row holds its tag's number divided by this


def _numbers(flat: Any) -> vec[float]:
    return vec[float](flat)


@final
class Scorer:
    def __init__(self, weights: dict[str, Any]) -> None:
        exact: dict[str, Any] = {name: array.astype(np.float64) for name, array in weights.items()}
        self.wide: i64 = exact["steer"].shape[0]
        self.narrow: i64 = exact["steer"].shape[1]
        self.tags: i64 = exact["bonus"].shape[1]
        self.situation: Any = exact["situation"]
        self.situation_by_kind = _numbers(exact["situation_by_kind"].ravel())
        self.mixes: list[Any] = [np.hstack([exact["steer"], lean]) for lean in exact["lean"]]
        biases: Any = np.hstack([exact["steer_by_kind"], exact["lean_by_kind"]])
        self.mix_by_kind = _numbers(biases.ravel())
        self.option: Any = exact["option"]
        self.option_by_tag = _numbers(exact["option_by_tag"].ravel())
        self.verdict = _numbers(exact["verdict"].ravel())
        self.bonus = _numbers(exact["bonus"].ravel())
        self.trust = _numbers(exact["trust"])
        self.gates = vec[float]([0.0] * int(self.wide))
        self.gate_array: Any = as_array(self.gates)
        self.totals = vec[float]([0.0] * MAX_OPTIONS)

    def scores(self, reader: Reader) -> list[float]:
        """For the decision that has just been read."""
        self.score(reader)
        return [self.totals[index] for index in range(reader.count)]

    def score(self, reader: Reader) -> None:
        """`scores`, left in `totals`."""
        kind, narrow, seen = reader.kind, self.narrow, reader.seen
        mixed = self._mixed(reader)
        hidden = _numbers(reader.rows.dot(self.option).ravel())
        by_tag, verdict, prior = self.option_by_tag, self.verdict, reader.player.totals
        for index in range(reader.count):
            at = reader.rows_at + index * ROW
            tag = i64(int(seen[at + TAG_NUMBER] * TAG_SCALE))
            score = self.bonus[kind * self.tags + tag] + self.trust[kind] * prior[index]
            for unit in range(narrow):
                level = hidden[index * narrow + unit] + by_tag[tag * narrow + unit] + mixed[unit]
                score += (level + abs(level)) / 2.0 * verdict[kind * narrow + unit]  # no branch
            for column in range(i64(ROW)):
                score += seen[at + column] * mixed[narrow + column]
            self.totals[index] = score

    def _mixed(self, reader: Reader) -> vec[float]:
        """What the situation adds to each option's hidden layer, then to each column's weight."""
        kind, wide, gates = reader.kind, self.wide, self.gates
        levels = _numbers(reader.situation.dot(self.situation))
        for unit in range(wide):
            level = levels[unit] + self.situation_by_kind[kind * wide + unit]
            gates[unit] = (level + abs(level)) / 2.0
        mixed = _numbers(self.gate_array.dot(self.mixes[kind]))
        size = self.narrow + ROW
        for unit in range(size):
            mixed[unit] += self.mix_by_kind[kind * size + unit]
        return mixed
