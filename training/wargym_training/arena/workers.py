"""The one seam through which all work runs: here, or in local processes."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from types import TracebackType
from typing import Final, Protocol, TypeVar

from wargym.core.errors import UserError

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)
MAX_WORKERS: Final = 256
ONE_THREAD: Final = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]


class Job(Protocol[Result_co]):
    """Seeded work that can be pickled, so that it gives the same result wherever it runs."""

    def run(self) -> Result_co: ...


def _run(job: Job[Result]) -> Result:
    return job.run()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops them all
    os.environ["WARGYM_QUIET"] = "1"  # the parent has already said so if the build is slow


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Use it in a `with` block. One worker means this process, and None means every core."""

    def __init__(self, count: int | None = None, ray: str | None = None) -> None:
        if ray is not None:
            raise UserError("This version cannot use a Ray cluster. Leave out --ray.")
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise UserError(f"--workers must be from 1 to {MAX_WORKERS}, not {count}.")
        self.count = count or usable_cores()
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if self._pool is None:
            return
        if error is not None:
            for child in multiprocessing.active_children():
                child.terminate()
        self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def run(self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        """Each job's result, in the order of the jobs."""
        if self.count == 1 or (len(jobs) == 1 and self._pool is None):
            return (job.run() for job in jobs)
        if self._pool is None:
            for name in ONE_THREAD:
                os.environ.setdefault(name, "1")
            # A fork would copy the progress bar's thread half-way through its work.
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(self.count, context, _start_worker)
        return self._pool.map(_run, jobs)
