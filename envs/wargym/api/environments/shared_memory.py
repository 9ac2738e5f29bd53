"""The memory in which worker processes leave each timestep."""

import multiprocessing
import os
import sys
import weakref
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from wargym.api.environments.sub_envs import Timestep

LENDABLE: Final = 2  # a loop still holds the last observations while it takes a step
SPARE: Final = LENDABLE  # the number of the buffer that is copied from, and never lent

# By the id of its buffer, each array that a caller still holds, or holds a view of.
_lent: Final[weakref.WeakValueDictionary[int, NDArray[Any]]] = weakref.WeakValueDictionary()
_inherited: Final[dict[int, NDArray[Any]]] = {}  # a forked child may go on reading these
if sys.platform != "win32":
    os.register_at_fork(before=lambda: _inherited.update(_lent))


class SharedTimestep:
    """A timestep with several buffers for its observations, which are too large to copy.

    A buffer is lent to the caller as an array, and is not written again until that array is gone.
    """

    def __init__(self, rows: int, observation_size: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._types = Timestep.row_types(observation_size)
        first, *others = (rows * row.itemsize for row in self._types)
        self._observations = [context.RawArray("b", first) for _ in range(LENDABLE + 1)]
        self._others = [context.RawArray("b", size) for size in others]

    def free_buffer(self) -> int:
        return next((n for n in range(LENDABLE) if id(self._observations[n]) not in _lent), SPARE)

    def arrays(self, buffer: int) -> Timestep:
        """Views of the memory, with the observations in that buffer."""
        memory = [self._observations[buffer], *self._others]
        return Timestep._make(map(np.frombuffer, memory, self._types))

    def take(self, buffer: int) -> Timestep:
        """Arrays that no later step changes."""
        shared = self.arrays(buffer)
        if buffer == SPARE:
            return Timestep._make(map(np.array, shared))
        _lent[id(self._observations[buffer])] = shared.observations
        return Timestep._make([shared.observations, *map(np.array, shared[1:])])
