"""What a network is given for one decision: the acting unit's make, the observation, the prior."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.profiles import Profile
from wargym.core.ruleset import Ruleset
from wargym.core.view import View
from wargym.observe.layout import OPTIONS_AT, ROW
from wargym.observe.observer import as_array
from wargym_agents.network.inputs import MAKE, OBSERVATION_AT, ROWS_AT, make_of
from wargym_agents.playbook.player import PlaybookPlayer

MOST_MAKES: Final = 1_024  # a game may make up new profiles


@final
class Reader:
    """It holds one decision at a time, in buffers that NumPy sees without a copy."""

    def __init__(self, player: PlaybookPlayer, rules: Ruleset) -> None:
        self.player = player
        self.kinds = {name: number for number, name in enumerate(rules.kinds)}
        self.makes: dict[Profile, list[float]] = {}
        self.no_make = [0.0] * len(MAKE)
        self.observation_at: i64 = OBSERVATION_AT
        self.rows_at: i64 = ROWS_AT
        self.kind: i64 = 0
        self.count: i64 = 0  # of options
        self.seen = vec[float]([0.0] * int(self.rows_at + MAX_OPTIONS * ROW))
        self.situation: Any = as_array(self.seen)[:ROWS_AT]
        rows = as_array(self.seen)[ROWS_AT:].reshape(MAX_OPTIONS, ROW)
        self.rows_by_count: list[Any] = [rows[:count] for count in range(MAX_OPTIONS + 1)]

    @property
    def rows(self) -> Any:
        return self.rows_by_count[self.count]

    @property
    def prior(self) -> list[float]:
        """The playbook's score for each option."""
        return [self.player.totals[index] for index in range(self.count)]

    def read(self, view: View) -> None:
        decision = view.asked()
        self.kind = self.kinds[decision.kind]
        self.count = len(decision.options)
        unit = view.unit(decision.unit_id)
        seen = self.seen
        at: i64 = 0
        for value in self._make(unit.models[-1].profile) if unit.models else self.no_make:
            seen[at] = value
            at += 1
        seen[at] = len(unit.models) / (unit.size or 1)
        numbers = view.numbers()
        at = self.observation_at
        for index in range(OPTIONS_AT + self.count * ROW):
            seen[at + index] = numbers[index]
        self.player.score_rows(view, seen, self.rows_at)

    def _make(self, profile: Profile) -> list[float]:
        make = self.makes.get(profile)
        if make is None:
            if len(self.makes) >= MOST_MAKES:
                self.makes.clear()
            make = self.makes[profile] = make_of(profile)
        return make
