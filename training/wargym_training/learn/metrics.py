"""A run's learning curve: as CSV, as a picture, and for TensorBoard if that is installed."""

import csv
import io
import logging
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Final

from msgspec import Meta, Struct, field

from wargym.data.files import write_atomically
from wargym_training.learn.chart import curve_picture

# The stages of a run, as the logs and checkpoints name them.
EVOLVE: Final = "evolve"
TRAIN: Final = "practice"
EVAL: Final = "trial"
LEARNER: Final = "learner"  # a user's, which no checkpoint holds
STAGES: Final = [EVOLVE, TRAIN, EVAL]
APPROX_KL: Final = "kl"  # as the logs and checkpoints name it
METRICS: Final = ["score", "entropy", APPROX_KL, "value_loss"]
CSV_FILE: Final = "log.csv"
CURVE_FILE: Final = "curve.png"
TENSORBOARD_FOLDER: Final = "tensorboard"
SAVE_EVERY: Final = 10.0  # seconds
Count = Annotated[int, Meta(ge=0, le=10**15)]
Scalar = Annotated[float, Meta(ge=-1e12, le=1e12)]


class LogRow(Struct):
    side: str
    stage: str
    games: Count  # in the whole run so far
    steps: Count
    metrics: dict[str, Scalar] = field(name="measures")


class MetricsLogger:
    """With no folder it only keeps the rows. `on_progress` gets the steps played so far.

    A log that cannot be written never stops a run: it is written whole at the next save.
    """

    def __init__(
        self, folder: Path | None = None, on_progress: Callable[[int], None] | None = None
    ) -> None:
        self.folder = folder
        self.on_progress = on_progress
        self.rows: list[LogRow] = []
        self._saved_at = time.monotonic()
        self._failed: set[str] = set()
        self._writer: Any = None  # TensorBoard's
        self._rows_written = 0

    def record(
        self, side: str, stage: str, games: int, steps: int, metrics: Mapping[str, float]
    ) -> None:
        self.rows.append(LogRow(side, stage, games, steps, dict(metrics)))
        if self.on_progress is not None:
            self.on_progress(steps)
        if time.monotonic() - self._saved_at > SAVE_EVERY:
            self.save()

    def save(self) -> None:
        if self.folder is not None and self.rows:
            with self._optional(CSV_FILE):
                write_atomically(self.folder / CSV_FILE, self._csv())
            with self._optional(CURVE_FILE):
                write_atomically(self.folder / CURVE_FILE, curve_picture(self._curves()))
            with self._optional(TENSORBOARD_FOLDER):
                if find_spec("tensorboard") is not None:
                    self._write_tensorboard(self.folder / TENSORBOARD_FOLDER)
        self._saved_at = time.monotonic()

    def close(self) -> None:
        self.save()
        if self._writer is not None:
            with self._optional(TENSORBOARD_FOLDER):
                self._writer.close()

    @contextmanager
    def _optional(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # TensorBoard and Matplotlib raise errors of their own
            if name not in self._failed:
                self._failed.add(name)
                logging.getLogger(__name__).warning("Training goes on without %s. %s", name, error)

    def _csv(self) -> str:
        text = io.StringIO()
        table = csv.writer(text, lineterminator="\n")
        table.writerow(["side", "stage", "games", "steps", *METRICS])
        for row in self.rows:
            cells = [f"{row.metrics[name]:.4g}" if name in row.metrics else "" for name in METRICS]
            side = row.side if row.side[:1].isalnum() else f"'{row.side}"  # no formula
            table.writerow([side, row.stage, row.games, row.steps, *cells])
        return text.getvalue()

    def _curves(self) -> dict[str, dict[str, list[tuple[int, float]]]]:
        curves: dict[str, dict[str, list[tuple[int, float]]]] = {}
        for row in self.rows:
            curve = curves.setdefault(row.side, {}).setdefault(row.stage, [])
            curve.append((row.games, row.metrics["score"]))
        return curves

    def _write_tensorboard(self, folder: Path) -> None:
        from tensorboard.summary import Writer

        if self._writer is None:
            shutil.rmtree(folder, ignore_errors=True)  # a resumed run gives every row again
            self._writer = Writer(str(folder))
        for row in self.rows[self._rows_written :]:
            for name, value in row.metrics.items():
                self._writer.add_scalar(f"{row.side}/{row.stage}/{name}", value, row.games)
            self._rows_written += 1
        self._writer.flush()
