"""What watchers make of the places offered to a unit that is off the table.

Those lie wide apart, and so are dear to trace, but the next to arrive is often offered the same.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.terrain import Table


@final
@mypyc_attr(acyclic=True)
class Glimpse:
    """A place's cover save, and a bit for each watcher that sees it. It never changes."""

    def __init__(self, x: float, y: float, level: float, cover: int, seen_by: i64) -> None:
        self.x = x
        self.y = y
        self.level = level
        self.cover = cover
        self.seen_by = seen_by


@final
@mypyc_attr(acyclic=True)
class Outlook:
    """`terms` is all that a glimpse depends on, besides its place and the table."""

    def __init__(self, terms: vec[float]) -> None:
        self.terms: Final = terms
        self.glimpses: Final[list[Glimpse]] = []  # in the order that they were last wanted

    def find(self, rank: i64, x: float, y: float, level: float) -> Glimpse | None:
        if rank >= len(self.glimpses):
            return None
        glimpse = self.glimpses[rank]
        return glimpse if glimpse.x == x and glimpse.y == y and glimpse.level == level else None

    def keep(self, rank: i64, glimpse: Glimpse) -> None:
        if rank < len(self.glimpses):
            self.glimpses[rank] = glimpse
        else:
            self.glimpses.append(glimpse)


def outlook_on(table: Table, terms: vec[float]) -> Outlook:
    outlook: Outlook | None = table.outlook
    if outlook is None or outlook.terms != terms:
        outlook = table.outlook = Outlook(terms)
    return outlook
