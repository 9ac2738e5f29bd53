"""The buffers in which one decision is laid out for a network."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.ruleset import Ruleset
from wargym.core.view import View
from wargym.observe.observer import as_array
from wargym_agents.playbook.player import PlaybookPlayer

LIMIT: Final = 10.0


@final
class Writer:
    """Fills a buffer from its start, one number after another."""

    def __init__(self, size: int) -> None:
        self.numbers = vec[float]([0.0] * size)
        self.array: Any = as_array(self.numbers)
        self.at: i64 = 0

    def put(self, value: float) -> None:
        self.numbers[self.at] = LIMIT if value > LIMIT else -LIMIT if value < -LIMIT else value
        self.at += 1

    def flag(self, value: bool) -> None:
        self.numbers[self.at] = 1.0 if value else 0.0
        self.at += 1

    def zeros(self, count: i64) -> None:
        numbers = self.numbers
        for at in range(self.at, self.at + count):
            numbers[at] = 0.0
        self.at += count

    def copy(self, source: vec[float], start: i64, count: i64) -> None:
        numbers, at = self.numbers, self.at
        for index in range(count):
            numbers[at + index] = source[start + index]
        self.at += count


class Encoder:
    """It holds one decision at a time, in buffers that NumPy sees without a copy.

    Kinds and tags are numbered by their places in the network's lists. One that is not listed
    gets the number after the last.
    """

    def __init__(
        self,
        player: PlaybookPlayer,
        rules: Ruleset,
        n_inputs: int,
        n_features: int,
        kinds: list[str],
        tags: list[str],
    ) -> None:
        self.player = player
        self.kinds = {name: number for number, name in enumerate(kinds)}
        places = {name: number for number, name in enumerate(tags)}
        self.tag_places = vec[i64]([places.get(tag.name, len(tags)) for tag in rules.tags])
        self.kind: i64 = 0
        self.n_options: i64 = 0
        self.n_features: i64 = n_features
        self.tags = vec[i64]([0] * MAX_OPTIONS)
        self.state = Writer(n_inputs)
        self.options = Writer(MAX_OPTIONS * n_features)
        rows = self.options.array.reshape(MAX_OPTIONS, n_features)
        self.rows_by_count: list[Any] = [rows[:count] for count in range(MAX_OPTIONS + 1)]

    @property
    def rows(self) -> Any:
        return self.rows_by_count[self.n_options]

    def kind_of(self, view: View) -> i64:
        return self.kinds.get(view.asked().kind, len(self.kinds))

    def encode(self, view: View) -> None:
        """Fill `state`, `options` and `tags`, and put the playbook's scores in `player.totals`."""
        decision, rules = view.asked(), view.rules
        self.kind = self.kind_of(view)
        self.n_options = len(decision.options)
        index: i64 = 0
        for option in decision.options:
            self.tags[index] = self.tag_places[rules.tag_number(option.sort)]
            index += 1
        self.state.at = 0
        self.options.at = 0
        self.write(view)

    def write(self, view: View) -> None:
        raise NotImplementedError
