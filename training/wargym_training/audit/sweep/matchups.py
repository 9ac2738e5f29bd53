"""The matchup table: how the first side fares with each pairing of forces."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Final

import numpy as np

from wargym.api.loading import with_settings
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.render.scene import team_names
from wargym_training.arena.stats import estimate
from wargym_training.audit.findings import Matchup, MatchupTable, Performance
from wargym_training.audit.games.measurements import performance_of
from wargym_training.audit.games.metrics import METRICS
from wargym_training.audit.games.series import Agents, Series, extend
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.sweep.forces import Force, Menu, are_interchangeable
from wargym_training.audit.sweep.variations import Variation, with_forces
from wargym_training.learn.evaluator import SeedStream

MAX_FULL_TABLE: Final = 49  # pairings; in a larger field each force meets only a few others
NEIGHBOURS: Final = (1, -1, 2, -2)
MAX_CELL_GAMES: Final = 400
FIRST_ROUND_SHARE: Final = 0.5
# The later rounds: a share of the steps, for the pairings of this many of the most extreme forces.
LATER_ROUNDS: Final = [(0.3, 12), (0.2, 6)]


@dataclass(frozen=True, eq=False)
class Cell:
    """One pairing. Its games are scored for the first side, which has the row's force."""

    row: Force
    column: Force
    variation: Variation
    series: Series

    @property
    def share(self) -> float:
        """The row's win rate, with draws as half, drawn towards even while its games are few."""
        return float(METRICS["share"](self.series, "").sum() + 1) / (len(self.series) + 2)

    @property
    def draws(self) -> float:
        return float(METRICS["drawn"](self.series, "").mean())


@dataclass(frozen=True)
class Table:
    rules: Ruleset
    menus: list[Menu]  # the rows', and then the columns' if the enemy has a choice
    cells: list[Cell]

    @property
    def audited(self) -> Cell | None:
        return next(
            (cell for cell in self.cells if cell.series.rules.settings == self.rules.settings), None
        )

    def forces(self) -> dict[str, list[tuple[Cell, bool]]]:
        """By name, each force's pairings with others, and whether it has the row in each."""
        met: dict[str, list[tuple[Cell, bool]]] = {}
        as_one = are_interchangeable(self.menus)
        for cell in self.cells:
            for menu, force in zip(self.menus, [cell.row, cell.column], strict=False):
                name = (
                    force.name if as_one else f"{force.name} ({team_names(self.rules)[menu.team]})"
                )
                if not as_one or cell.row != cell.column:
                    met.setdefault(name, []).append((cell, menu is self.menus[0]))
        return met


def pairings(rows: int, columns: int) -> Iterator[tuple[int, int]]:
    """All of a small table. In a large one each force meets its neighbours, both ways round."""
    if rows * columns <= MAX_FULL_TABLE:
        return product(range(rows), range(columns))
    places = range(max(rows, columns))
    pairs = ((at % rows, (at + step) % columns) for step in NEIGHBOURS for at in places)
    return iter(dict.fromkeys(pairs))


def play_table(
    sim: Simulator,
    rules: Ruleset,
    field: Sequence[Menu],
    agents: Agents,
    seeds: SeedStream,
    steps: float,
) -> Table | None:
    """None if there is no choice of forces, or `steps` cannot give each force a few games."""
    side = rules.sides[0]
    teams = [[m for m in field if (m.team == rules.team_of(side)) == own] for own in (True, False)]
    menus = [max(own, key=lambda menu: len(menu.forces)) for own in teams if own]
    if not (teams[0] and rules.scenario.scores_are_results):
        return None
    rows = menus[0].forces
    columns = menus[1].forces if teams[1] else [Force("its enemy", None)]
    games = sim.games_for(steps * FIRST_ROUND_SHARE, at_least=0)
    places = list(pairings(len(rows), len(columns)))
    if games < len(places):  # a large table's first half still has every force, both ways round
        places = places[: len(places) // 2] if len(rows) * len(columns) > MAX_FULL_TABLE else []
    if not 0 < len(places) <= games:
        return None
    cells = []
    for row, column in ((rows[down], columns[across]) for down, across in places):
        text = f"{row.name} against {column.name}"
        variation = with_forces(list(zip(menus, [row, column], strict=False)), text)
        with suppress(UserError):  # the two may not go together
            own = with_settings(rules, variation.settings)
            cells.append(Cell(row, column, variation, Series(own, agents, side, seeds.next_seed())))
    if len(cells) < 2:
        return None

    table, deadline = Table(rules, menus, cells), sim.steps + steps
    extend(sim, [(cell.series, 1) for cell in cells])  # some pairings cost far more than others
    each = int(steps * FIRST_ROUND_SHARE / sum(cell.series.cost(sim) for cell in cells))
    extend(sim, [(cell.series, min(MAX_CELL_GAMES, each)) for cell in cells])
    for number, (share, extremes) in enumerate(LATER_ROUNDS):
        left = (deadline - sim.steps) * share / sum(later for later, _ in LATER_ROUNDS[number:])
        _play_more(sim, table, extremes, left)
    return table


def _play_more(sim: Simulator, table: Table, extremes: int, steps: float) -> None:
    """Neyman allocation: a pairing whose games all go one way needs fewer of them."""

    def edge(met: list[tuple[Cell, bool]]) -> float:
        return abs(sum(cell.share - 0.5 if is_row else 0.5 - cell.share for cell, is_row in met))

    ranked = sorted(table.forces().values(), key=lambda met: -edge(met) / len(met))
    cells = {cell.series: cell for met in ranked[:extremes] for cell, _ in met}
    cells |= {cell.series: cell for cell in table.cells if cell.row == cell.column}  # mirrors
    spreads = {series: math.sqrt(c.share * (1 - c.share)) for series, c in cells.items()}
    cost = sum(spread * series.cost(sim) for series, spread in spreads.items())
    more = {series: int(max(0.0, steps) * spread / cost) for series, spread in spreads.items()}
    extend(sim, [(series, min(MAX_CELL_GAMES, len(series) + n)) for series, n in more.items()])


def _average(name: str, met: Sequence[tuple[Cell, bool]]) -> Performance:
    """Over some pairings, which weigh the same however many games each had."""
    games = sum(len(cell.series) for cell, _ in met)
    weights = [games / len(met) / len(cell.series) for cell, _ in met]
    signed = [
        c.series.scores * (w if row else -w) for (c, row), w in zip(met, weights, strict=True)
    ]
    score = estimate(np.concatenate(signed), bounds=(-max(weights), max(weights)))
    results = [(performance_of("", [cell.series]), is_row) for cell, is_row in met]
    wins, draws, unfinished = np.mean(
        [
            (r.wins if is_row else 1 - r.wins - r.draws - r.unfinished, r.draws, r.unfinished)
            for r, is_row in results
        ],
        axis=0,
    ).tolist()
    low, high = score.interval
    ci = max(-1.0, low), min(1.0, high)
    return Performance(name, score.mean, ci, max(0.0, wins), draws, unfinished, games)


def document_of(table: Table) -> MatchupTable:
    cells, audited, team = table.cells, table.audited, table.menus[0].team
    standings = [_average(name, met) for name, met in table.forces().items()]
    return MatchupTable(
        sides=[team_names(table.rules)[own] for own in (team, 1 - team)],
        rows=list(dict.fromkeys(cell.row.name for cell in cells)),
        columns=list(dict.fromkeys(cell.column.name for cell in cells)),
        cells=[
            Matchup(
                cell.row.name,
                cell.column.name,
                cell.variation.typed,
                performance_of(cell.variation.text, [cell.series]),
            )
            for cell in cells
        ],
        players="the audit's players, without any plan and with no practice at these forces",
        overall=_average(f"over {len(cells)} pairings", [(cell, True) for cell in cells]),
        standings=sorted(standings, key=lambda standing: -standing.score),
        audited=(audited.row.name, audited.column.name) if audited else None,
    )
