"""Gymnasium environments that step together in one compiled loop.

The vector environments for Gymnasium and Stable-Baselines3 are thin layers over this.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wargym.api.environments import loops
from wargym.api.environments.actions import IllegalActions, checked_actions, illegal_action
from wargym.api.environments.base import MASKS
from wargym.api.environments.gymnasium_env import SeatEnv
from wargym.core.errors import IllegalActionError

Call = tuple[int, Callable[[SeatEnv], Any]]  # a row, and a function of its environment
Observations = NDArray[np.float32]


class Timestep(NamedTuple):
    """Fresh arrays, with a row for each environment. A new game has no reward and no flags."""

    observations: Observations
    masks: NDArray[np.int8]
    turns: NDArray[np.int64]
    rewards: NDArray[np.float64]
    scores: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    illegal: NDArray[np.bool_]

    @staticmethod
    def row_types(observation_size: int) -> list[np.dtype[Any]]:
        """Of one row of each array."""
        vectors = [(np.float32, (observation_size,)), (np.int8, MASKS[0].shape)]
        scalars = [np.int64, np.float64, np.float64, np.bool_, np.bool_, np.bool_]
        return [*map(np.dtype, vectors), *map(np.dtype, scalars)]

    def infos(self) -> dict[str, NDArray[Any]]:
        return {
            "action_mask": self.masks,
            "turn": self.turns,
            "illegal": self.illegal,
            "score": self.scores,
        }


class VectorStep(NamedTuple):
    now: Timestep  # but for its reward and its two flags, a row in `ended` is of the new game
    ended: list[int]  # the rows that ended and were reset in this same step
    final: Timestep | None  # the last of each of those


class SubEnvs(ABC):
    """The sub-environments of a vector environment, in this process or in others."""

    count: int

    @property
    @abstractmethod
    def envs(self) -> list[SeatEnv]: ...

    @abstractmethod
    def reset(self, seeds: Mapping[int, int | None]) -> Timestep:
        """Start a new game in each of the rows given."""

    @abstractmethod
    def first_illegal(self, actions: list[int]) -> IllegalActionError | None:
        """The error for the first action that is outside its mask. No game moves."""

    @abstractmethod
    def step(self, actions: list[int], same_step: bool) -> VectorStep:
        """An episode that ends is reset in the same step, or else in place of its next."""

    @abstractmethod
    def run(self, calls: Sequence[Call]) -> list[Any]: ...

    def checked(self, actions: Any, illegal_actions: IllegalActions) -> list[int]:
        """Actions for `step`. Any error comes now, before a game has moved."""
        picks = checked_actions(actions, self.count)
        if illegal_actions.is_watching:
            illegal_actions.report(self.first_illegal(picks))
        return picks

    def each(
        self, function: Callable[[SeatEnv], Any], rows: Iterable[int] | None = None
    ) -> list[Any]:
        return self.run([(row, function) for row in (range(self.count) if rows is None else rows)])

    def masks(self) -> NDArray[np.int8]:
        return MASKS.take(self.each(lambda env: env.runner.option_count()), 0)

    def states(self) -> NDArray[np.float32]:
        return np.stack(self.each(methodcaller("state")))

    def total(self, counter: str) -> int:
        """The sum of `engine_steps` or of `games_started`."""
        return int(sum(self.each(attrgetter(counter))))

    def close(self) -> None:
        self.each(methodcaller("close"))


class LocalSubEnvs(SubEnvs):
    """Given `out`, a reset or a step writes its observations there."""

    def __init__(self, envs: list[SeatEnv]) -> None:
        self.count = len(envs)
        self._envs = envs
        self._runners = [env.runner for env in envs]

    @property
    def envs(self) -> list[SeatEnv]:
        return self._envs

    def reset(self, seeds: Mapping[int, int | None], out: Observations | None = None) -> Timestep:
        for row, seed in seeds.items():
            self._envs[row].start_game(seed)
        return _timestep(self._runners, out)

    def first_illegal(self, actions: list[int]) -> IllegalActionError | None:
        row = loops.first_illegal_row(self._runners, actions)
        return None if row < 0 else illegal_action(self._runners[row].game, actions[row])

    def step(
        self, actions: list[int], same_step: bool, out: Observations | None = None
    ) -> VectorStep:
        idle = loops.step_runners(self._runners, actions)
        done = loops.done_rows(self._runners) if same_step else []
        ended = [row for row in done if row not in idle]
        if not ended:
            return VectorStep(self.reset(dict.fromkeys(idle), out), [], None)
        final = _timestep([self._runners[row] for row in ended])
        now = self.reset(dict.fromkeys(done), out)
        now.rewards[ended] = final.rewards
        now.terminated[ended], now.truncated[ended] = final.terminated, final.truncated
        return VectorStep(now, ended, final)

    def run(self, calls: Sequence[Call]) -> list[Any]:
        return [function(self._envs[row]) for row, function in calls]


def _timestep(runners: list[loops.SeatRunner], out: Observations | None = None) -> Timestep:
    columns = loops.results_of(runners).T
    counts, turns = columns[:2].astype(np.int64, order="C")
    rewards, scores = columns[2:4].copy()
    terminated, truncated, illegal = columns[4:].astype(np.bool_, order="C")
    if out is None:
        out = np.empty((len(runners), runners[0].encoder.size), np.float32)
    loops.observe_runners(runners, out)
    return Timestep(
        out, MASKS.take(counts, 0), turns, rewards, scores, terminated, truncated, illegal
    )
