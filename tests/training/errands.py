"""Small jobs, in a module that workers can import."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wargym.core.errors import UserError


@dataclass(frozen=True)
class Double:
    values: np.ndarray
    seconds: float = 0.0

    def run(self):
        time.sleep(self.seconds)
        self.values[:] *= 2  # so its arrays must be writable
        return self.values


class Awkward(Exception):
    """It pickles, but cannot be unpickled."""

    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


@dataclass(frozen=True)
class Fail:
    awkwardly: bool = False

    def run(self):
        raise Awkward("this", "that") if self.awkwardly else UserError("No such thing.")


@dataclass(frozen=True)
class Die:
    """It kills its worker each time, and adds a mark to a file."""

    tally: Path

    def run(self):
        with self.tally.open("a") as file:
            file.write("x")
        os.kill(os.getpid(), signal.SIGKILL)
