"""The state of a trainer between rounds, in one file so that it is replaced whole."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Final, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from wargym import __version__
from wargym.core.errors import UserError
from wargym.data.files import check_document, write_atomically
from wargym_agents.network.file import pack_arrays, unpack_arrays
from wargym_agents.network.weights import Names, Weights, from_stored, shape_error, to_stored
from wargym_training.learn.metrics import METRICS, STAGES, Count, LogRow, Scalar

CHECKPOINT_FORMAT: Final = "wargym-checkpoint"
CHECKPOINT_VERSION: Final = 3
MAX_BYTES: Final = 256 << 20
MAX_EVAL_GAMES: Final = 2_000
MAX_MAGNITUDE: Final = 1e12  # in any array
MODEL_PREFIX: Final = "pupil:"  # of the group of arrays that holds a side's model


class SideState(Struct):
    start_scores: Annotated[list[Scalar], Meta(min_length=2, max_length=MAX_EVAL_GAMES)] = field(
        name="playbook_scores"
    )
    best_score: Scalar


class Counts(NamedTuple):
    """How far the arena and the stream of seeds have got."""

    games: Count
    steps: Count
    steps_per_game: Annotated[float, Meta(ge=0, le=1e9)]
    seeds_used: Count


class TrainerState(Struct, kw_only=True):
    format: str = CHECKPOINT_FORMAT
    version: Annotated[int, Meta(ge=2)] = CHECKPOINT_VERSION
    wargym_version: str = ""
    round: Count
    counts: Counts
    sides: dict[str, SideState] = field(name="standings")
    log: list[LogRow] = field(name="entries")


@dataclass(frozen=True)
class Checkpoint:
    state: TrainerState
    snapshots: dict[str, Weights]  # exported actors, as "best:SIDE" and "past:SIDE:ROUND"
    models: dict[str, Weights]  # by side, from `Trainer.model_arrays`

    def save(self, path: Path) -> None:
        state = msgspec.structs.replace(self.state, wargym_version=__version__)
        text: Any = np.frombuffer(msgspec.json.encode(state), np.uint8)
        groups = {name: to_stored(weights) for name, weights in self.snapshots.items()}
        groups |= {MODEL_PREFIX + side: arrays for side, arrays in self.models.items()}
        write_atomically(path, pack_arrays(groups | {"state": {"json": text}}))

    def fits(self, sides: list[str], names: Names) -> bool:
        """Whether a trainer of these sides could have saved it."""
        state = self.state
        return (
            sorted(state.sides) == sorted(self.models) == sorted(sides)
            and len({len(side.start_scores) for side in state.sides.values()}) == 1
            and all(row.side in sides and row.stage in STAGES for row in state.log)
            and all({"score"} <= row.metrics.keys() <= {*METRICS} for row in state.log)
            and not any(shape_error(weights, names) for weights in self.snapshots.values())
        )


def unusable(path: Path, why: str) -> UserError:
    return UserError(f"{path} {why}. Delete it, and the networks start again.")


def read_checkpoint(path: Path) -> Checkpoint:
    if path.stat().st_size > MAX_BYTES:
        raise unusable(path, f"is over the limit of {MAX_BYTES >> 20} MB")
    try:
        groups = unpack_arrays(path.read_bytes(), path)
        data = msgspec.json.decode(groups.pop("state")["json"].tobytes())
    except (UserError, OSError, KeyError, ValueError, RecursionError):
        raise unusable(path, "is damaged") from None
    arrays = (array for group in groups.values() for array in group.values())
    if not all(one.dtype == np.float32 and (abs(one) <= MAX_MAGNITUDE).all() for one in arrays):
        raise unusable(path, "is damaged")
    state = check_document(data, path, CHECKPOINT_FORMAT, CHECKPOINT_VERSION, TrainerState)
    checkpoint = Checkpoint(state, {}, {})
    for name, group in groups.items():
        if name.startswith(MODEL_PREFIX):
            checkpoint.models[name.removeprefix(MODEL_PREFIX)] = group
        else:
            checkpoint.snapshots[name] = from_stored(group)
    return checkpoint
