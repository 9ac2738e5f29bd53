"""Finding which of many small discs may meet a box, with four look-ups.

A set of discs is the bits of one number. Asserting a size lets the C compiler prove that each index
after it is in range.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import FAR, TINY

SET_SIZE: Final = 62
DISC_SIZE: Final = 3  # x, y and radius
SLOTS: Final = 64
NUMBERS: Final = SLOTS * DISC_SIZE
DE_BRUIJN: Final = 0x03F79D71B4CB0A89
BANDS: Final = 16
LAST_BAND: Final = 15.0
# For each band, the discs that begin in or before it from west to east, those that end in or after
# it, and the same two from north to south.
BEGUN_X: Final = 0
UNENDED_X: Final = 16
BEGUN_Y: Final = 32
UNENDED_Y: Final = 48
TABLE_SIZE: Final = 64


def slot_of(members: i64) -> i64:
    """A number under SLOTS, which differs for each bit that may be the lowest one set."""
    return ((members & -members) * DE_BRUIJN) >> 58 & (SLOTS - 1)


def _places() -> vec[i64]:
    places = vec[i64]([0] * SLOTS)
    for place in range(i64(SET_SIZE)):
        places[slot_of(i64(1) << place)] = place
    return places


_PLACES: Final = _places()


def first_of(members: i64) -> i64:
    """The place of the lowest bit that is set."""
    return _PLACES[slot_of(members)]


def _band(place: float) -> i64:
    return i64(min(LAST_BAND, max(0.0, place))) & (BANDS - 1)


@final
@mypyc_attr(acyclic=True)
class Bands:
    """The ground that some discs cover, cut into bands each way. It never changes."""

    def __init__(self, discs: vec[float], members: i64) -> None:
        assert len(discs) == NUMBERS
        west = north = FAR
        east = south = -FAR
        while members:
            at = slot_of(members) * DISC_SIZE
            members &= members - 1
            x, y = discs[at], discs[at + 1]
            west, east, north, south = min(west, x), max(east, x), min(north, y), max(south, y)
        self.west = west - 2.0
        self.north = north - 2.0
        self.per_x = BANDS / (max(0.0, east - west) + 4.0)
        self.per_y = BANDS / (max(0.0, south - north) + 4.0)
        self.sets: Final = vec[i64]([0] * TABLE_SIZE)

    def meeting(self, x: float, y: float, wide: float, deep: float) -> i64:
        """Those that may come so near to a point each way."""
        sets = self.sets
        assert len(sets) == TABLE_SIZE
        x -= self.west
        y -= self.north
        return (
            sets[BEGUN_X + _band((x + wide) * self.per_x)]
            & sets[UNENDED_X + _band((x - wide) * self.per_x)]
            & sets[BEGUN_Y + _band((y + deep) * self.per_y)]
            & sets[UNENDED_Y + _band((y - deep) * self.per_y)]
        )


def bands_of(discs: vec[float], members: i64) -> Bands:
    bands = Bands(discs, members)
    sets, per_x, per_y = bands.sets, bands.per_x, bands.per_y
    assert len(discs) == NUMBERS
    assert len(sets) == TABLE_SIZE
    while members:
        at, bit = slot_of(members) * DISC_SIZE, members & -members
        members ^= bit
        x, y, radius = discs[at] - bands.west, discs[at + 1] - bands.north, discs[at + 2] + TINY
        sets[BEGUN_X + _band((x - radius) * per_x)] |= bit
        sets[UNENDED_X + _band((x + radius) * per_x)] |= bit
        sets[BEGUN_Y + _band((y - radius) * per_y)] |= bit
        sets[UNENDED_Y + _band((y + radius) * per_y)] |= bit
    for band in range(i64(1), i64(BANDS)):
        back = BANDS - 1 - band
        sets[BEGUN_X + band] |= sets[BEGUN_X + band - 1]
        sets[UNENDED_X + back] |= sets[UNENDED_X + back + 1]
        sets[BEGUN_Y + band] |= sets[BEGUN_Y + band - 1]
        sets[UNENDED_Y + back] |= sets[UNENDED_Y + back + 1]
    return bands
