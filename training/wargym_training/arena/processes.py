"""Workers on this machine.

`ProcessPoolExecutor` will not do. Its workers share one pipe, so the death of one breaks them all,
or hangs them if it was writing; and they outlive a parent that is killed.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Final, cast

from wargym_training.arena.jobs import (
    ATTEMPTS,
    WORKER_ENVIRONMENT,
    Job,
    prepare_worker,
    run_and_pack,
    worker_death_error,
)

# Results wait for those before them, so a slow job idles the others only after this many each.
JOBS_AHEAD: Final = 16


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops them all
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare_worker()
    with suppress(EOFError, OSError):
        while True:
            packed = run_and_pack(pipe.recv_bytes())
            sys.stdout.flush()  # a worker is ended with no warning
            pipe.send_bytes(packed)


def _exit_with_parent() -> None:
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)


@contextmanager
def _worker_start_up() -> Iterator[None]:
    """What a worker must have from its first instant: its environment, and no ear for Ctrl-C."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # starting it unblocks the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # in this thread only
    added = {name: value for name, value in WORKER_ENVIRONMENT.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


class Processes:
    """Each of `count` threads keeps one process, hands it jobs, and replaces it if it dies."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count, "wargym-worker")
        self._workers: dict[int, tuple[BaseProcess, Connection]] = {}  # by thread
        self._lock = threading.Lock()
        self._closed = False

    def room(self) -> int:
        return JOBS_AHEAD * self.count

    def submit(self, job: Job[Any]) -> Future[bytes]:
        return self._threads.submit(self._ask, pickle.dumps(job))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process, _ in self._workers.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for thread in list(self._workers):
            self._stop_worker(thread)

    def _ask(self, pickled_job: bytes) -> bytes:
        thread = threading.get_ident()
        for _ in range(ATTEMPTS):
            pipe = self._pipe(thread)
            try:
                pipe.send_bytes(pickled_job)
                return pipe.recv_bytes()
            except (EOFError, OSError):
                self._stop_worker(thread)
        raise worker_death_error()

    def _pipe(self, thread: int) -> Connection:
        with self._lock:
            if self._closed:
                raise CancelledError
            if thread not in self._workers:
                # A fork would copy the other threads half-way through their work.
                context = multiprocessing.get_context("spawn")
                near, far = context.Pipe()
                process = context.Process(target=_serve, args=(far,), daemon=True)
                with _worker_start_up(), far:
                    process.start()
                self._workers[thread] = process, near
            return self._workers[thread][1]

    def _stop_worker(self, thread: int) -> None:
        with self._lock:
            process, pipe = self._workers.pop(thread)
            process.kill()
            process.join()
            pipe.close()
