"""The state of a coach between rounds, in one file so that it is replaced whole."""

from pathlib import Path
from typing import Any, Final

import msgspec
import numpy as np
from msgspec import Struct

from wargym.core.errors import UserError
from wargym.data.files import check_document, write_atomically
from wargym_agents.network.file import pack_arrays, unpack_arrays
from wargym_agents.network.weights import Weights
from wargym_agents.playbook.book import Terms
from wargym_training.learn.logbook import Entry

CHECKPOINT_FORMAT: Final = "wargym-checkpoint"
CHECKPOINT_VERSION: Final = 1


class Standing(Struct):
    """How one side's training stands."""

    terms: Terms  # that its network corrects
    playbook_scores: list[float]  # in the trial
    best_score: float
    exploiter: Terms = ()  # the other side's answer to it


class Checkpoint(Struct, kw_only=True):
    format: str = CHECKPOINT_FORMAT
    version: int = CHECKPOINT_VERSION
    round: int
    counts: tuple[int, int, float, int]  # games, steps, steps a game of late, seeds used
    standings: dict[str, Standing]
    entries: list[Entry]

    def save(self, path: Path, groups: dict[str, Weights]) -> None:
        text: Any = np.frombuffer(msgspec.json.encode(self), np.uint8)
        write_atomically(path, pack_arrays(groups | {"state": {"json": text}}))


def read_checkpoint(path: Path) -> tuple[Checkpoint, dict[str, Weights]]:
    try:
        groups = unpack_arrays(path.read_bytes(), path)
        data = msgspec.json.decode(groups.pop("state")["json"].tobytes())
    except (UserError, OSError, KeyError, msgspec.DecodeError):
        raise UserError(f"{path} is damaged. Delete it, and the networks start again.") from None
    return check_document(data, path, CHECKPOINT_FORMAT, CHECKPOINT_VERSION, Checkpoint), groups
