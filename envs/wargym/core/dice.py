"""The game's own random numbers: small enough to copy, and the same compiled or not."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, Final, final

from mypy_extensions import i64, mypyc_attr

from wargym.core.errors import EngineError

MASK: Final = 0xFFFFFFFF
WORDS: Final = 4294967296.0
NEUTRAL: Final = 2  # the stream for set-up; streams 0 and 1 are the two teams'
STREAM_GAP: Final = 0x55555555
SIDES_STEP: Final = 1_000_000


def mix(word: i64) -> i64:
    """Scramble 32 bits. The factors are under 2**31, so no product overflows an i64."""
    word = ((word ^ (word >> 16)) * 0x21F0AAAD) & MASK
    word = ((word ^ (word >> 15)) * 0x735A2D97) & MASK
    return word ^ (word >> 15)


def derive_seed(seed: int, index: int) -> int:
    """A 62-bit seed for the `index`-th child of `seed`, unrelated to its neighbours."""
    low = mix(mix(seed & MASK) ^ mix((index + 0x9E3779B9) & MASK))
    high = mix(mix(((seed >> 32) + (index >> 32) + 1) & MASK) ^ mix((low + index) & MASK))
    return (int(high & 0x3FFFFFFF) << 32) | int(low)


@final
@mypyc_attr(acyclic=True)
class Dice:
    """Three independent streams, so that one side's extra rolls never shift the other's."""

    def __init__(self, low: i64, high: i64) -> None:
        self.low = low
        self.high = high
        self.first: i64 = 0
        self.second: i64 = STREAM_GAP
        self.neutral: i64 = 2 * STREAM_GAP
        self.loaded: list[int] | None = None
        # When recording, the faces since the last event. One that is not of a D6 has its sides
        # added, times SIDES_STEP, and one that was rolled again is negative.
        self.shown: list[int] | None = None

    def copy(self) -> Dice:
        twin = Dice(self.low, self.high)
        twin.first = self.first
        twin.second = self.second
        twin.neutral = self.neutral
        if self.loaded is not None:
            twin.loaded = self.loaded.copy()
        if self.shown is not None:
            twin.shown = self.shown.copy()
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Dice, (0, 0), self.__getstate__()

    def load(self, faces: Iterable[int] | None) -> None:
        """Fix the coming rolls (a direction is one number, in degrees). None frees them."""
        self.loaded = None if faces is None else list(faces)

    def word(self, stream: i64) -> i64:
        if stream == 0:
            count = self.first = (self.first + 1) & MASK
        elif stream == 1:
            count = self.second = (self.second + 1) & MASK
        else:
            count = self.neutral = (self.neutral + 1) & MASK
        return mix(mix((count + self.low) & MASK) ^ self.high)

    def fraction(self, stream: int) -> float:
        """Uniform in [0, 1). It is no die: it cannot be loaded and is never logged."""
        return float(self.word(stream)) / WORDS

    def below(self, stream: int, count: int) -> int:
        """Uniform in 0 to count - 1. Like `fraction`, it is no die."""
        return int((self.word(stream) * i64(count)) >> 32)

    def roll(self, stream: int, sides: int) -> int:
        face = self.below(stream, sides) + 1 if self.loaded is None else self._next_loaded()
        if self.shown is not None:
            self.shown.append(face if sides == 6 else face + sides * SIDES_STEP)
        return face

    def d6(self, stream: int) -> int:
        return self.roll(stream, 6)

    def d3(self, stream: int) -> int:
        face = self.roll(stream, 6)
        if self.shown is not None:
            self.shown[-1] = face + 3 * SIDES_STEP
        return (face + 1) >> 1

    def discard(self, count: int = 1) -> None:
        """Mark the last dice, for the log, as about to be rolled again."""
        shown = self.shown
        if shown is not None:
            for at in range(max(0, len(shown) - count), len(shown)):
                shown[at] = -abs(shown[at])

    def total(self, stream: int, count: int) -> int:
        """The sum of `count` D6."""
        result = 0
        for _die in range(count):
            result += self.roll(stream, 6)
        return result

    def highest(self, stream: int, count: int) -> int:
        """The highest of `count` D6."""
        best = 0
        for _die in range(count):
            best = max(best, self.roll(stream, 6))
        return best

    def scatter_hits(self, stream: int) -> bool:
        """The scatter die's face: 5 and 6 stand for Hit."""
        return self.roll(stream, 6) >= 5

    def direction(self, stream: int) -> tuple[float, float]:
        """A uniform unit vector, drawn without trigonometry so that processors agree."""
        if self.loaded is not None:
            angle = math.radians(self._next_loaded())
            return math.cos(angle), math.sin(angle)
        while True:
            x = 2.0 * self.fraction(stream) - 1.0
            y = 2.0 * self.fraction(stream) - 1.0
            length = math.sqrt(x * x + y * y)
            if 0.01 < length <= 1.0:
                return x / length, y / length

    def roll_off(self) -> int:
        """The team that rolls higher, rolling again on a tie. Team 0 rolls first."""
        while True:
            first = self.d6(NEUTRAL)
            second = self.d6(NEUTRAL)
            if first != second:
                return 0 if first > second else 1

    def _next_loaded(self) -> int:
        if not self.loaded:
            raise EngineError("The loaded dice ran out.")
        return self.loaded.pop(0)


def seeded_dice(seed: int) -> Dice:
    key = derive_seed(seed, 0)
    return Dice(key & MASK, key >> 32)
