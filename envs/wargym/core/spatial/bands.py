"""Finding which of many small discs may meet a box, with four look-ups."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import FAR, TINY

DISC_SIZE: Final = 3  # x, y and radius
SET_SIZE: Final = 32  # a set of discs is the bits of one number
BANDS: Final = 16
LAST_BAND: Final = 15.0
# For each band, the discs that begin in or before it from west to east, those that end in or after
# it, and the same two from north to south.
BEGUN_X: Final = 0
UNENDED_X: Final = 16
BEGUN_Y: Final = 32
UNENDED_Y: Final = 48
TABLE_SIZE: Final = 64
DE_BRUIJN: Final = 0x077CB531
_PLACES: Final = vec[i64](sorted(range(SET_SIZE), key=lambda at: (DE_BRUIJN << at) >> 27 & 31))


def first_of(members: i64) -> i64:
    """The place of the lowest bit that is set."""
    return _PLACES[((members & -members) * DE_BRUIJN) >> 27 & 31]


@final
@mypyc_attr(acyclic=True)
class Bands:
    """The ground that some discs cover, cut into bands each way. It never changes."""

    def __init__(self, discs: vec[float], count: i64) -> None:
        west = north = FAR
        east = south = -FAR
        for disc in range(count):
            x, y = discs[disc * DISC_SIZE], discs[disc * DISC_SIZE + 1]
            west, east, north, south = min(west, x), max(east, x), min(north, y), max(south, y)
        self.west = west - 2.0
        self.north = north - 2.0
        self.per_inch = BANDS / (max(0.0, max(east - west, south - north)) + 4.0)
        self.sets = vec[i64]([0] * (TABLE_SIZE * ((count + SET_SIZE - 1) // SET_SIZE)))
        self._file(discs, count)

    def _band(self, inches: float) -> i64:
        return i64(min(LAST_BAND, max(0.0, inches * self.per_inch)))

    def _file(self, discs: vec[float], count: i64) -> None:
        sets = self.sets
        for disc in range(count):
            at = disc * DISC_SIZE
            x, y, radius = discs[at] - self.west, discs[at + 1] - self.north, discs[at + 2] + TINY
            table, bit = (disc >> 5) * TABLE_SIZE, i64(1) << (disc & 31)
            sets[table + BEGUN_X + self._band(x - radius)] |= bit
            sets[table + UNENDED_X + self._band(x + radius)] |= bit
            sets[table + BEGUN_Y + self._band(y - radius)] |= bit
            sets[table + UNENDED_Y + self._band(y + radius)] |= bit
        for first in range(i64(0), i64(len(sets)), 2 * BANDS):
            begun: i64 = 0
            unended: i64 = 0
            for band in range(i64(BANDS)):
                begun |= sets[first + band]
                sets[first + band] = begun
                unended |= sets[first + 2 * BANDS - 1 - band]
                sets[first + 2 * BANDS - 1 - band] = unended

    def meeting(self, first: i64, x: float, y: float, wide: float, deep: float) -> i64:
        """Of the set that starts at a disc, those that may come so near to a point each way."""
        sets, table = self.sets, (first >> 5) * TABLE_SIZE
        x -= self.west
        y -= self.north
        return (
            sets[table + BEGUN_X + self._band(x + wide)]
            & sets[table + UNENDED_X + self._band(x - wide)]
            & sets[table + BEGUN_Y + self._band(y + deep)]
            & sets[table + UNENDED_Y + self._band(y - deep)]
        )
