"""What a job is, and how its result or its error comes back from another process."""

import os
import pickle
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any, Final, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from wargym.core.errors import ArmyWarning, UserError

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)
ATTEMPTS: Final = 5  # at a job whose worker dies
# Wargym's parent process has already said so if the build is slow.
WORKER_ENVIRONMENT: Final = {
    "WARGYM_QUIET": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


def prepare_worker() -> None:
    for name, value in WORKER_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    warnings.simplefilter("ignore", ArmyWarning)  # the parent gave it when it read the army


class Job(Protocol[Result_co]):
    """Seeded work that can be pickled, so that it gives the same result wherever it runs.

    It may run on another machine, and more than once, so it neither reads nor writes files.
    """

    def run(self) -> Result_co: ...


class Pool(Protocol):
    """Somewhere else for jobs to run."""

    def room(self) -> int:
        """How many jobs may be out at once."""

    def submit(self, job: Job[Any]) -> Future[bytes]:
        """The future holds the result of `run_and_pack`."""

    def close(self) -> None:
        """Stop at once, whatever is running."""


class WorkersLostError(UserError):
    """Workers kept dying, or the cluster went away."""


def worker_death_error() -> WorkersLostError:
    return WorkersLostError(
        f"A worker died on the same job {ATTEMPTS} times. The likely cause is too little memory, "
        "or an agent or house rule that ends its process. Try --workers 1 to see which."
    )


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def run_job(job: Job[Result]) -> Result:
    # A sum that is split between threads rounds differently, and so would depend on the machine.
    with _libraries().limit(limits=1, user_api="blas"):
        return job.run()


def run_and_pack(pickled_job: bytes, dumps: Callable[[Any], bytes] = pickle.dumps) -> bytes:
    """In a worker: run a job, and pack its result or its error for `unpack`."""
    try:
        return dumps((run_job(pickle.loads(pickled_job)), None))
    except BaseException as error:
        where = "".join(traceback.format_exception(error))
        try:
            packed = dumps((error, where))
            pickle.loads(packed)
        except Exception:
            return dumps((RuntimeError(f"{type(error).__name__}: {error}"), where))
        return packed


def unpack(packed: bytes) -> Any:
    """The result that `run_and_pack` packed; or its error, raised."""
    try:
        value, where = pickle.loads(packed)
    except ImportError as error:
        raise UserError(f"A worker's answer needs what only the worker has: {error}.") from None
    if where is not None:
        raise value from RuntimeError(f"In a worker:\n{where}")
    return value
