"""Workers on a Ray cluster that is already running. Wargym never starts one."""

import logging
import math
import os
import socket
import sys
import time
from concurrent.futures import Future
from importlib.util import find_spec
from typing import Any, Final
from urllib.parse import urlsplit

from wargym.core.errors import UserError, quoted
from wargym_training.arena.fingerprint import wargym_digest
from wargym_training.arena.jobs import (
    ATTEMPTS,
    Job,
    WorkersLostError,
    prepare_worker,
    run_and_pack,
    worker_death_error,
)

AUTO: Final = "auto"
JOBS_AHEAD: Final = 8  # for each of the cluster's CPUs
CONNECT_SECONDS: Final = 10.0
RECOUNT_SECONDS: Final = 5.0
# Ray reads these when it is imported.
RAY_ENVIRONMENT: Final = {
    # Or it would find its own address by opening a socket to a public one. This holds only in the
    # command's process, which takes its node's address in any case.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # `max_retries` does not count the workers that Ray kills for want of memory.
    "RAY_task_oom_retries": str(ATTEMPTS - 1),
}


def _work(expected: str, pickled_job: bytes) -> bytes:
    from ray import cloudpickle

    prepare_worker()
    if wargym_digest() != expected:
        raise UserError(f"{socket.gethostname()} has another version")
    return run_and_pack(pickled_job, cloudpickle.dumps)


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address and "@" not in address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise UserError(
        f"--ray takes the HOST:PORT that `ray start --head` printed, or {AUTO}, "
        f"not {quoted(address)}."
    )


def _check_reachable(address: str, host: str, port: int) -> None:
    """Ray itself would try a wrong address for minutes."""
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(
            f"No Ray cluster answers at {address}: {reason}. Start one with `ray start --head`."
        ) from None


class Cluster:
    """`limit` is the most jobs to run at once; without it, all the cluster's CPUs are used."""

    def __init__(self, address: str, limit: int | None) -> None:
        place = None if address == AUTO else _host_and_port(address)
        if find_spec("ray") is None:
            raise UserError('--ray needs Ray: run pip install ".[ray]" in the clone.')
        if place is not None:
            _check_reachable(address, *place)
        for name, value in RAY_ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        import ray

        self._ray: Any = ray
        self._limit = limit
        self._counted, self._recount_at = 0, -math.inf
        self._is_ours = not ray.is_initialized()
        if self._is_ours:
            try:
                ray.init(address, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ValueError) as error:
                raise UserError(
                    f"Cannot join the Ray cluster at {address}: {_one_line(error)} "
                    "Run this on one of its nodes, with the same Python and Ray."
                ) from None
        self._remote = ray.remote(num_cpus=1, max_retries=ATTEMPTS - 1)(_work)
        if not self._cpus():
            print(f"The Ray cluster at {address} has no CPUs. Waiting for some.", file=sys.stderr)

    def _cpus(self) -> int:
        """Nodes come and go, so it asks again now and then."""
        if time.monotonic() > self._recount_at:
            self._counted = int(self._ray.cluster_resources().get("CPU", 0))
            self._recount_at = time.monotonic() + RECOUNT_SECONDS
        return self._counted

    def room(self) -> int:
        return self._limit or JOBS_AHEAD * max(1, self._cpus())

    def submit(self, job: Job[Any]) -> Future[bytes]:
        # As bytes, since Ray would make the arrays in a job or a result read-only.
        task = self._remote.remote(wargym_digest(), self._ray.cloudpickle.dumps(job))
        answered: Future[bytes] = Future()

        def pass_on(done: Future[bytes]) -> None:
            if answered.set_running_or_notify_cancel():
                if (error := done.exception()) is None:
                    answered.set_result(done.result())
                else:
                    answered.set_exception(self._explained(error))

        # The callback also keeps the task's reference alive.
        answered.add_done_callback(lambda own: own.cancelled() and self._ray.cancel(task))
        task.future().add_done_callback(pass_on)
        return answered

    def _explained(self, error: BaseException) -> UserError:
        """A job's own error is inside its answer, so this one is the cluster's."""
        errors = self._ray.exceptions
        if isinstance(error, errors.RayTaskError):
            cause = str(error.cause).strip().rpartition("\n")[2]
            return UserError(f"Every Ray node needs this same Wargym installed: {cause}.")
        if isinstance(error, errors.WorkerCrashedError | errors.OutOfMemoryError):
            return worker_death_error()
        return WorkersLostError(f"The Ray cluster lost a job for good: {_one_line(error)}")

    def close(self) -> None:
        if self._is_ours:
            self._ray.shutdown()


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split()).rstrip(".") + "."
