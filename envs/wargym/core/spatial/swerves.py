"""What a router has learnt of the ways past obstacles, which most routes from a point share."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

UNTRIED: Final = 0
CLEAR: Final = 1
OFF_TABLE: Final = 2
BLOCKED: Final = 3


@final
@mypyc_attr(acyclic=True)
class Swerve:
    """A straight leg along (x, y), past one side of an obstacle."""

    def __init__(
        self, blocker: i64, side: float, x: float, y: float, span: float, earlier: Swerve | None
    ) -> None:
        self.earlier: Final = earlier
        self.blocker = blocker
        self.side = side
        self.x = x
        self.y = y
        self.span = span
        self.outcome: i64 = UNTRIED
        self.next_blocker: i64 = 0


@final
@mypyc_attr(acyclic=True)
class Start:
    """A base at a point with so far to go, and the swerves that have been weighed from there."""

    def __init__(self, x: float, y: float, radius: float, limit: float) -> None:
        self.x = x
        self.y = y
        self.radius = radius
        self.limit = limit
        self.swerve: Swerve | None = None  # the last, which links to those before it
