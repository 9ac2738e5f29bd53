"""Sub-environments spread over processes. Each step's arrays come back through shared memory."""

import multiprocessing
import os
import signal
import sys
import time
import traceback
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from operator import methodcaller
from typing import Any, Final

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from wargym.api.environments.base import MAX_BATCH, checked_count
from wargym.api.environments.gymnasium_env import SeatEnv
from wargym.api.environments.shared_memory import SPARE, SharedTimestep
from wargym.api.environments.sub_envs import Call, LocalSubEnvs, SubEnvs, Timestep, VectorStep
from wargym.core.decisions import MAX_OPTIONS
from wargym.core.errors import IllegalActionError, UserError

MAX_WORKERS: Final = 256
POLLING_SECONDS: Final = 0.005  # enough for the other workers to finish, and a policy to choose
COUNTERS: Final = ("engine_steps", "games_started")
WORKER_DIED: Final = (
    "A worker process died, so the environment is closed. A script that uses workers must make "
    'its environment under `if __name__ == "__main__":`. Otherwise the likely cause is too little '
    "memory, or an agent or house rule that ends its process: try workers=1 to see which."
)


def make_sub_envs(first: SeatEnv, num_envs: int, workers: int) -> SubEnvs:
    """`num_envs` environments like the first. One worker means this process."""
    num_envs = checked_count("num_envs", num_envs, MAX_BATCH)
    workers = min(num_envs, checked_count("workers", workers, MAX_WORKERS))
    if workers > 1 and (names := first.seating.agents_in_memory):
        raise UserError(
            f"The agent {names[0]} is held in memory, so workers would play copies that miss any "
            "later change to it. Use workers=1, or name it by a spec such as 'my_bot.py:Bot'."
        )
    envs = [first.sibling() for _ in range(num_envs)]
    return LocalSubEnvs(envs) if workers == 1 else WorkerSubEnvs(envs, workers)


class WorkerSubEnvs(SubEnvs):
    """Each worker has a block of rows. A row's games depend only on its seed and its actions."""

    def __init__(self, envs: list[SeatEnv], workers: int) -> None:
        self.count = len(envs)
        edges = [self.count * number // workers for number in range(workers + 1)]
        self._blocks = [slice(start, stop) for start, stop in pairwise(edges)]
        self._masks: NDArray[np.int8] | None = None  # unless a call may have changed them
        self._final_totals: dict[str, int] = {}
        self._pipes: list[Connection] = []
        processes: list[BaseProcess] = []
        self._stop = weakref.finalize(self, _stop, processes, self._pipes)
        context = multiprocessing.get_context("spawn")  # a fork would copy other threads' locks
        self._shared = SharedTimestep(self.count, envs[0].encoder.size)
        for block in self._blocks:
            near, far = context.Pipe()
            process = context.Process(target=_serve, args=(far, self._shared, block), daemon=True)
            with far:
                process.start()
            processes.append(process)
            self._pipes.append(near)
        self._ask([methodcaller("load", envs[block]) for block in self._blocks])

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerSubEnvs, (self.each(lambda env: env), len(self._blocks))

    @property
    def envs(self) -> list[SeatEnv]:
        raise AttributeError("The environments are in worker processes: use get_attr or set_attr.")

    def reset(self, seeds: Mapping[int, int | None]) -> Timestep:
        shares = [
            {row - block.start: seeds[row] for row in range(self.count)[block] if row in seeds}
            for block in self._blocks
        ]
        buffer = self._shared.free_buffer()
        self._ask([methodcaller("reset", share, buffer) for share in shares])
        return self._gather(buffer)

    def first_illegal(self, actions: list[int]) -> IllegalActionError | None:
        if self._masks is not None and min(actions) >= 0 and max(actions) < MAX_OPTIONS:
            if self._masks[np.arange(self.count), actions].all():
                return None
        errors = self._ask([methodcaller("first_illegal", actions[b]) for b in self._blocks])
        return next((error for error in errors if error is not None), None)

    def step(self, actions: list[int], same_step: bool) -> VectorStep:
        buffer = self._shared.free_buffer()
        requests = [methodcaller("step", actions[b], same_step, buffer) for b in self._blocks]
        rows, finals = zip(*self._ask(requests), strict=True)
        ended = [b.start + row for b, own in zip(self._blocks, rows, strict=True) for row in own]
        final = _joined([part for part in finals if part is not None]) if ended else None
        return VectorStep(self._gather(buffer), ended, final)

    def run(self, calls: Sequence[Call]) -> list[Any]:
        rows = [range(self.count)[row] for row, _ in calls]  # a negative one counts from the end
        shares = [
            [at for at, row in enumerate(rows) if block.start <= row < block.stop]
            for block in self._blocks
        ]
        requests = [
            methodcaller("run", [(rows[at] - block.start, calls[at][1]) for at in share])
            for block, share in zip(self._blocks, shares, strict=True)
        ]
        results: dict[int, Any] = {}
        for share, answers in zip(shares, self._ask(requests), strict=True):
            results.update(zip(share, answers, strict=True))
        return [results[at] for at in range(len(calls))]

    def masks(self) -> NDArray[np.int8]:
        return super().masks() if self._masks is None else self._masks.copy()

    def total(self, counter: str) -> int:
        return self._final_totals[counter] if self._final_totals else super().total(counter)

    def close(self) -> None:
        with suppress(UserError):  # it is closed already
            self._final_totals = {counter: self.total(counter) for counter in COUNTERS}
        self._stop()

    def _gather(self, buffer: int) -> Timestep:
        timestep = self._shared.take(buffer)
        self._masks = timestep.masks.copy()
        return timestep

    def _ask(self, requests: Sequence[Callable[[Any], Any]]) -> list[Any]:
        """Send each worker its request, and wait for all. The first error is raised here."""
        if not self._stop.alive:
            raise UserError("The environment is closed.")
        messages = [cloudpickle.dumps(request) for request in requests]
        self._masks = None
        try:
            for pipe, message in zip(self._pipes, messages, strict=True):
                pipe.send_bytes(message)
            replies = [pipe.recv_bytes() for pipe in self._pipes]
        except (EOFError, OSError):
            self._stop()
            raise UserError(WORKER_DIED) from None
        except BaseException:  # after Ctrl-C, the pipes hold answers that no one will read
            self._stop()
            raise
        answers = [cloudpickle.loads(reply) for reply in replies]
        for value, trace in answers:
            if trace is not None:
                raise value from RuntimeError(f"In a worker:\n{trace}")
        return [value for value, _ in answers]


def _joined(parts: list[Timestep]) -> Timestep:
    return Timestep(*map(np.concatenate, zip(*parts, strict=True)))


def _stop(processes: list[BaseProcess], pipes: list[Connection]) -> None:
    for process, pipe in zip(processes, pipes, strict=True):
        process.kill()
        process.join()
        pipe.close()


class _Worker:
    """One process's block of rows. It leaves their timestep in the shared memory."""

    def __init__(self, shared: SharedTimestep, block: slice) -> None:
        self.shared = [  # by buffer
            Timestep._make(column[block] for column in shared.arrays(buffer))
            for buffer in range(SPARE + 1)
        ]

    def load(self, envs: list[SeatEnv]) -> None:
        self.sub_envs = LocalSubEnvs(envs)
        self.first_illegal, self.run = self.sub_envs.first_illegal, self.sub_envs.run

    def reset(self, seeds: Mapping[int, int | None], buffer: int) -> None:
        self._share(self.sub_envs.reset(seeds, self.shared[buffer].observations), buffer)

    def step(
        self, actions: list[int], same_step: bool, buffer: int
    ) -> tuple[list[int], Timestep | None]:
        now, ended, final = self.sub_envs.step(actions, same_step, self.shared[buffer].observations)
        self._share(now, buffer)
        return ended, final

    def _share(self, timestep: Timestep, buffer: int) -> None:
        """Its observations are there already."""
        shared: Any
        for shared, column in zip(self.shared[buffer][1:], timestep[1:], strict=True):
            shared[:] = column


def _serve(pipe: Connection, shared: SharedTimestep, block: slice) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops them all
    worker = _Worker(shared, block)
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            reply = _reply(worker, _next_request(pipe))
            print(end="", flush=True)  # a worker is ended with no warning
            pipe.send_bytes(reply)


def _next_request(pipe: Connection) -> bytes:
    """Poll a while before sleeping, for sleepers are often woken on one core, and take turns."""
    deadline = time.perf_counter() + POLLING_SECONDS
    while not pipe.poll() and time.perf_counter() < deadline:
        if sys.platform == "win32":
            time.sleep(0)  # its way to yield the core
        else:
            os.sched_yield()
    return pipe.recv_bytes()


def _reply(worker: _Worker, message: bytes) -> Any:
    """The answer and None, or an error and its traceback."""
    try:
        return cloudpickle.dumps((cloudpickle.loads(message)(worker), None))
    except Exception as error:
        trace = traceback.format_exc()
        try:
            reply = cloudpickle.dumps((error, trace))
            cloudpickle.loads(reply)
        except Exception:  # not every exception survives pickling
            return cloudpickle.dumps((RuntimeError(f"{type(error).__name__}: {error}"), trace))
        return reply
