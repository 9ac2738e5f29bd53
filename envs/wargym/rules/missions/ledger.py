"""What a mission rewards, traced back from its tests of victory, and so what units are worth."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, NamedTuple, final

from mypy_extensions import mypyc_attr

from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.rules.missions.vocabulary.board import Marker, markers_of
from wargym.rules.missions.vocabulary.counts import (
    LIVING,
    POINT_THINGS,
    UNIT_THINGS,
    Stake,
    weight_of,
    whose,
)
from wargym.rules.missions.vocabulary.filters import (
    ANY_UNITS,
    Units,
    cost_of,
)
from wargym.rules.missions.vocabulary.part import Part, Parts, parts_of
from wargym.rules.missions.vocabulary.sides import is_side
from wargym.rules.missions.vocabulary.timing import END_OF_GAME

TIE_BREAK: Final = 0.3  # what a test is worth beside the one before it
OUTRIGHT: Final = 4.0  # what meeting a test's conditions is worth, in points of a test of scores
MAX_DEPTH: Final = 4  # of scores that read scores; one may read itself in a condition
CREDIT: Final = 0.1  # the share of kills that fall to the units which a count asks for
BONUS: Final = 0.05  # what a point is worth that decides nothing


@mypyc_attr(allow_interpreted_subclasses=True)
class Payer(Part):
    """A part that makes something worth doing."""

    decides: bool = False  # it is a test of victory

    def stakes(self, worth: float) -> list[Stake]:
        """What it rewards, if a point of its own, or passing its test, is worth so much."""
        return []

    def rises(self) -> bool:
        """Whether it pays the turn's number."""
        return False

    def is_limited(self) -> bool:
        """Whether it pays only once, however often it is tried."""
        return False

    def deciding_scores(self) -> tuple[str, ...]:
        return ()


@mypyc_attr(allow_interpreted_subclasses=True)
class Portable(Part):
    """A part that lets units pick up the markers of the group that has its name."""

    units: Units = ANY_UNITS
    reach: float = 1.0


class Prize(NamedTuple):
    stake: Stake
    payer: Payer
    for_enemy: bool  # it is the enemy's earning it that is worth so much


def scores_read_by(payers: Sequence[Payer]) -> list[str]:
    counts = [stake.counted for payer in payers for stake in payer.stakes(1.0)]
    return [name for count in counts if count.thing in POINT_THINGS for name in count.of]


@final
class Ledger:
    """What a ruleset rewards, traced back from its tests of victory."""

    def __init__(self, rules: Ruleset) -> None:
        parts: Parts = parts_of(rules)
        payers = [part for part in parts.all if isinstance(part, Payer)]
        self.scores = {payer.name: payer for payer in payers if not payer.decides}
        self.portable = {p.name: p for p in parts.all if isinstance(p, Portable)}
        self.prizes: list[Prize] = []
        self.worths: dict[str, float] = {}  # of a point of each score
        tests = [payer for payer in payers if payer.decides]
        read = scores_read_by(payers)
        self.bonuses = [
            name for name, part in self.scores.items() if name not in read and part.counters
        ]
        deciding = [test.deciding_scores() for test in tests if test.deciding_scores()]
        # The scores that make up the points with which a side ends the battle.
        self.reported = [*(deciding[0] if deciding else ()), *self.bonuses]
        worth = 1.0
        for test in tests:
            self._add(test, worth * (1.0 if test.deciding_scores() else OUTRIGHT), False, 0)
            if test.timing.when == END_OF_GAME:
                worth *= TIE_BREAK
        for name, payer in self.scores.items():
            if name not in read:
                self._add(payer, BONUS if tests and payer.counters else 1.0, False, 0)
        self.unit_prizes = [p for p in self.prizes if p.stake.counted.thing in UNIT_THINGS]

    def _add(self, payer: Payer, worth: float, for_enemy: bool, depth: int) -> None:
        if not payer.decides and not for_enemy:
            self.worths[payer.name] = self.worths.get(payer.name, 0.0) + worth
        for stake in payer.stakes(worth):
            count = stake.counted
            if count.thing not in POINT_THINGS:
                self.prizes.append(Prize(stake, payer, for_enemy))
                continue
            for name in count.of if depth < MAX_DEPTH else ():
                if name in self.scores:
                    flips = count.thing == "enemy-point"
                    self._add(self.scores[name], stake.worth, for_enemy != flips, depth + 1)


@lru_cache(maxsize=128)
def ledger_of(rules: Ruleset) -> Ledger:
    return Ledger(rules)


def worth_of(game: Game, unit: Unit, team: int) -> float:
    """What a team gains if an enemy unit dies, or loses if one of its own does."""
    return worth_by(game, ledger_of(game.rules), markers_of(game), unit, team)


def worth_by(game: Game, ledger: Ledger, markers: list[Marker], unit: Unit, team: int) -> float:
    """`worth_of`, for those who ask about many units. Only markers with a body matter."""
    if unit.gone:
        return 0.0
    total = 0.0
    for prize in ledger.unit_prizes:
        count = prize.stake.counted
        for earner in range(2):
            if count.where is None and whose(count, earner) == unit.team:
                if is_side(game, prize.payer.side, earner):
                    size = weight_of(game, count, unit) * (1.0 if count.by is None else CREDIT)
                    if "model" in count.thing:
                        size *= float(len(unit.models))
                    elif count.thing == "victory-point":
                        size *= cost_of(game, unit)
                    gain = prize.stake.worth * size * (-1.0 if count.thing in LIVING else 1.0)
                    total += gain if (earner == team) != prize.for_enemy else -gain
    for marker in markers:
        if marker.body == unit.id:
            total += _body_worth(game, ledger, marker) * (-1.0 if unit.team == team else 1.0)
    return -total if unit.team == team else total


def _body_worth(game: Game, ledger: Ledger, marker: Marker) -> float:
    total = 0.0
    for prize in ledger.prizes:
        count = prize.stake.counted
        is_its = not count.of or marker.group in count.of
        if is_its and count.thing in ("own-marker", "enemy-marker-destroyed"):
            total += abs(prize.stake.worth) * marker.worth
    return total
