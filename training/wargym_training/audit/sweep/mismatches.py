"""`matchup`: the forces decide the game.

A pairing that a side nearly always wins is set beside one that it seldom does. The same players
have both, so a gap in skill between the sides cannot pass for this.
"""

from collections.abc import Iterator
from itertools import product
from typing import Final, NamedTuple

import numpy as np

from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, profile_of
from wargym_training.audit.games.metrics import METRICS
from wargym_training.audit.games.series import Agents
from wargym_training.audit.sweep.forces import are_interchangeable
from wargym_training.audit.sweep.matchups import MAX_FULL_TABLE, Cell, Table

AUDITED_RATE: Final = 0.8
OTHER_RATE: Final = 0.9  # for the most extreme of many pairings, which the designer did not pick
SWING: Final = 0.55
LUCK: Final = 0.05  # a pairing that falls this short in the table is still worth a test


class Mismatch(NamedTuple):
    """The side has the rows' forces if `has_rows`, and otherwise the columns'."""

    won: Cell
    lost: Cell
    has_rows: bool
    rate: float  # what the claim needs of `won`
    swing: float  # and of `won` less `lost`

    def share(self, cell: Cell) -> float:
        return cell.share if self.has_rows else 1.0 - cell.share

    @property
    def gap(self) -> float:
        return self.share(self.won) - self.share(self.lost)

    def forces(self, cell: Cell) -> tuple[str, str]:
        """The side's own, and then its enemy's."""
        row, column = cell.row.name, cell.column.name
        return (row, column) if self.has_rows else (column, row)


def matchup_claims(table: Table, agents: Agents) -> list[Claim]:
    """One at most. It explains the audited game if it can, and otherwise shows the widest gap."""
    found = _swaps(table) if are_interchangeable(table.menus) else _extremes(table)
    large = [m for m in found if m.share(m.won) + LUCK >= m.rate and m.gap + LUCK >= m.swing]
    best = max(large, key=lambda m: (m.rate == AUDITED_RATE, m.gap), default=None)
    return [_claim(table, agents, best)] if best else []


def _swaps(table: Table) -> Iterator[Mismatch]:
    """Each pairing beside the same two the other way round."""
    audited = table.audited
    by_forces = {(cell.row.name, cell.column.name): cell for cell in table.cells}
    for cell in table.cells:
        swapped = by_forces.get((cell.column.name, cell.row.name))
        if swapped and cell.row.costs_like(cell.column):
            rate = AUDITED_RATE if audited in (cell, swapped) else OTHER_RATE
            yield Mismatch(cell, swapped, True, rate, 2 * rate - 1)


def _extremes(table: Table) -> Iterator[Mismatch]:
    """The best pairings beside the worst, and the audited one beside both."""
    ranked, audited = sorted(table.cells, key=lambda cell: cell.share), table.audited
    best, worst = ranked[-MAX_FULL_TABLE:], ranked[:MAX_FULL_TABLE]
    found = [Mismatch(won, lost, True, OTHER_RATE, SWING) for won, lost in product(best, worst)]
    if audited:
        found += [Mismatch(audited, lost, True, AUDITED_RATE, SWING) for lost in worst]
    if audited and len(table.rules.sides) > 1:
        found += [Mismatch(audited, lost, False, AUDITED_RATE, SWING) for lost in best]
    return (
        m
        for m in found
        if m.won.row.costs_like(m.lost.row) and m.won.column.costs_like(m.lost.column)
    )


def _claim(table: Table, agents: Agents, found: Mismatch) -> Claim:
    side, cells = table.rules.sides[0 if found.has_rows else 1], (found.won, found.lost)
    names = [" against ".join(found.forces(cell)) for cell in cells]
    rest = f"but {' seldom beats '.join(found.forces(found.lost))}"
    if are_interchangeable(table.menus):
        rest = "whichever side it plays"
    shares = [float(METRICS["share"](cell.series, "").mean()) for cell in table.cells]

    def evidence(evaluation: Evaluation) -> str:
        first, second = (evaluation.estimate("share", at).words(".0%") for at in range(2))
        return (
            f"With draws as half, the {side} side wins {first} of games with {names[0]}, and "
            f"{second} with {names[1]}, between the same players. Over the {len(shares)} pairings "
            f"of the table the {table.rules.sides[0]} side wins {np.mean(shares):.0%}, from "
            f"{min(shares):.0%} to {max(shares):.0%}."
        )

    conditions = [
        Condition(name, [profile_of(agents)], settings=cell.variation.settings)
        for name, cell in zip(names, cells, strict=True)
    ]
    criteria = [
        Criterion(f"the {side} side's win rate, with draws as half", "share", found.rate, 0.5),
        Criterion(f"the same, less that with {names[1]}", "share", found.swing, baseline=1),
    ]
    beats = " nearly always beats ".join(found.forces(found.won))
    return Claim(
        "matchup",
        "all",
        f"The pairing decides the game: {beats}, {rest}.",
        Experiment(side=side, conditions=conditions, criteria=criteria),
        evidence,
        f"Take {names[0]}, and play as usual.",
        [menu.setting for menu in table.menus],
        lambda series: series.results.wins(series.seats) > 0,
    )
