"""Playing by a network: the playbook's scores, plus a correction for each live option."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym.observe.layout import ROW, TAG_NUMBER
from wargym_agents.network.reading import ROWS_AT, Array, Reader, Reading
from wargym_agents.network.weights import Names, Weights, names_of, relabelled
from wargym_agents.playbook.book import Playbook

TAG_SCALE = np.float32(64.0)  # a row holds its tag's number divided by this


class Scorer:
    """The forward pass, in as few NumPy calls as it can be: each costs more than its sums."""

    def __init__(self, weights: Weights) -> None:
        self.situation = weights["situation"]
        self.mix = np.hstack([weights["steer"], weights["lean"]])
        self.option = weights["option"]
        self.option_by_tag = weights["option_by_tag"]
        self.narrow = self.option.shape[1]
        mix_by_kind = np.hstack([weights["steer_by_kind"], weights["lean_by_kind"]])
        others = (weights[name] for name in ["situation_by_kind", "verdict", "bonus", "trust"])
        self.by_kind: list[tuple[Any, ...]] = list(zip(mix_by_kind, *others, strict=True))
        self.zero = np.zeros((), np.float32)

    def scores(self, reading: Reading) -> Array:
        kind, seen, prior = reading
        mix_bias, situation_bias, verdict, bonus, trust = self.by_kind[kind]
        wide = np.maximum(seen[:ROWS_AT].dot(self.situation) + situation_bias, self.zero)
        mixed = wide.dot(self.mix) + mix_bias
        rows = seen[ROWS_AT:].reshape(-1, ROW)
        tags = (rows[:, TAG_NUMBER] * TAG_SCALE).astype(np.intp)
        narrow = rows.dot(self.option) + self.option_by_tag.take(tags, 0) + mixed[: self.narrow]
        scores: Array = np.maximum(narrow, self.zero).dot(verdict)
        scores += rows.dot(mixed[self.narrow :]) + bonus.take(tags) + trust * prior
        return scores


class NetworkPlayer(Policy):
    """It takes the option with the highest score. A side with no network plays by the playbook."""

    def __init__(self, playbook: Playbook, names: Names, sides: Mapping[str, Weights]) -> None:
        self.playbook = playbook
        self.names = names
        self.sides = sides
        self.plain = playbook.player()
        self.bound: tuple[Ruleset, Reader, dict[str, Scorer]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkPlayer, (self.playbook, self.names, self.sides)

    def _scores(self, view: View) -> Array:
        rules = view.rules
        if self.bound is None or self.bound[0] is not rules:
            names = names_of(rules)
            scorers = {s: Scorer(relabelled(w, self.names, names)) for s, w in self.sides.items()}
            self.bound = rules, Reader(self.playbook, rules), scorers
        _, reader, scorers = self.bound
        return scorers[view.side].scores(reader.read(view, view.observation()))

    def scores(self, view: View) -> list[float]:
        """What each option scores."""
        if view.side not in self.sides:
            return self.plain.scores(view)
        return list(self._scores(view).tolist())

    def act(self, view: View) -> int:
        if view.side not in self.sides:
            return self.plain.act(view)
        return int(self._scores(view).argmax())
