"""The numbers behind the report's pictures."""

import math
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from wargym_training.audit.findings import Curve, MatchupTable, Performance

CURVE_SIZE: Final = (300, 110)
MAX_GRID: Final = 12  # forces along an edge of the matchup table; with more it is not drawn
MAX_BARS: Final = 10  # on each side of a level score


class Bar(NamedTuple):
    low: int  # the least and the greatest lead that it counts
    high: int
    games: int


def curve_chart(curve: Curve) -> dict[str, Any]:
    games, scores = zip(*curve.points, strict=True)
    low, high = math.floor(min(scores) * 5) / 5, math.floor(max(scores) * 5 + 1) / 5
    width, height = CURVE_SIZE
    points = [
        f"{width * g / max(1, games[-1]):.0f},{height * (high - s) / (high - low):.0f}"
        for g, s in curve.points
    ]
    return {
        "name": curve.name,
        "points": " ".join(points),
        "low": low,
        "high": high,
        "games": games[-1],
    }


def shades(grid: Sequence[Sequence[int]]) -> list[tuple[int, int, str]]:
    """Each cell that is not empty: its column, its row and its opacity."""
    most = max(map(max, grid))
    return [
        (column, row, f"{math.sqrt(count / most):.2f}")
        for row, counts in enumerate(grid)
        for column, count in enumerate(counts)
        if count
    ]


def margin_bars(leads: Sequence[tuple[float, int]]) -> list[Bar]:
    """A histogram that is as wide on both sides of a level score, which has a bar of its own."""
    widest = max(1, math.ceil(max(abs(lead) for lead, _ in leads)))
    width = math.ceil(widest / MAX_BARS)
    count = math.ceil(widest / width)
    games = dict.fromkeys(range(-count, count + 1), 0)
    for lead, number in leads:
        games[int(math.copysign(math.ceil(abs(lead) / width), lead))] += number

    def ends(place: int) -> list[int]:
        inner = place * width - int(np.sign(place)) * (width - 1)
        return sorted([inner, place * width])

    return [Bar(ends(place)[0], ends(place)[1], number) for place, number in games.items()]


def pooled(results: Sequence[Performance]) -> Performance | None:
    """Several pairings as one, each counting the same. It has no interval."""
    if not results:
        return None
    score, wins, draws, unfinished = np.mean(
        [(r.score, r.wins, r.draws, r.unfinished) for r in results], axis=0
    ).tolist()
    games = sum(result.games for result in results)
    return Performance("", score, (score, score), wins, draws, unfinished, games)


def matchup_grid(table: MatchupTable) -> list[list[Performance | None]]:
    """By row and column, and then each one's average. None where a pairing was not played."""

    def average(row: str | None, column: str | None) -> Performance | None:
        cells = [c for c in table.cells if row in (None, c.row) and column in (None, c.column)]
        return pooled([cell.result for cell in cells])

    return [[average(row, c) for c in [*table.columns, None]] for row in [*table.rows, None]]
