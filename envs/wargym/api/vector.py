"""The Gymnasium vector view, on the compiled batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from wargym.api import common
from wargym.api.loading import checked_seed
from wargym.api.seated import SeatedBatch
from wargym.core.errors import UserError, find_name
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario

Array = NDArray[Any]


class SeatVectorEnv(VectorEnv[Array, Array, Array]):
    """It behaves as a `SyncVectorEnv` of `SeatEnv`s does, and takes the same keywords."""

    metadata = common.RENDERING | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        num_envs: int,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            modes = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(find_name("autoreset_mode", autoreset_mode, modes))
        self.autoreset_mode = autoreset_mode
        self.metadata = self.metadata | {"autoreset_mode": autoreset_mode}
        self.render_mode = common.checked_render_mode(render_mode)
        self.batch = SeatedBatch(scenario, num_envs, **options)
        self.rules = self.batch.rules
        self.seats = self.batch.seats
        self.num_envs = len(self.batch)
        self.single_observation_space = common.vector_space()
        self.single_action_space = common.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._over: list[int] = []

    @property
    def games(self) -> list[Game]:
        return self.batch.games

    def action_masks(self) -> NDArray[np.int8]:
        return self.batch.masks()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        count = self.num_envs
        if isinstance(seed, Sequence):
            seeds = list(seed)
        else:
            seeds = [None if seed is None else checked_seed(seed) + row for row in range(count)]
        wanted = np.asarray((options or {}).get("reset_mask", np.ones(count, dtype=np.bool_)))
        if len(seeds) != count:
            raise UserError(f"A list of seeds needs {count} of them, not {len(seeds)}.")
        if wanted.shape != (count,) or wanted.dtype != np.bool_:
            raise UserError(f"reset_mask must be an array of {count} booleans.")
        for row in np.flatnonzero(wanted).tolist():
            self.batch.restart(row, seeds[row])
        self._over = [row for row in self._over if not wanted[row]]
        return self._observe(), self._infos(wanted, np.zeros_like(wanted), np.zeros(count))

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self._over and self.autoreset_mode is AutoresetMode.DISABLED:
            raise UserError(f"The games in rows {self._over} are over: reset them with reset_mask.")
        step = self.batch.step(actions)
        final: dict[str, Any] = {}
        ended = step.terminated | step.truncated
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            observations = np.full(self.num_envs, None, dtype=object)
            for row, observation in zip(step.ended, self.batch.observe(step.ended), strict=True):
                observations[row] = observation
            final = {
                "final_obs": observations,
                "_final_obs": ended.copy(),
                "final_info": self._infos(ended, step.illegal, step.scores),
                "_final_info": ended.copy(),
            }
            step.illegal[ended] = step.scores[ended] = 0
            restarting, self._over = step.ended, []
        else:
            restarting, self._over = self._over, step.ended
        for row in restarting:
            self.batch.restart(row)
        infos = self._infos(np.ones_like(ended), step.illegal, step.scores) | final
        return self._observe(), step.rewards, step.terminated, step.truncated, infos

    def _observe(self) -> Array:
        if self.render_mode == "human":
            self.render()
        return self.batch.observe()

    def _infos(self, rows: Array, illegal: Array, scores: Array) -> dict[str, Any]:
        """Gymnasium's form: zeros outside `rows`, and beside each key the rows that have it."""
        infos = {
            "action_mask": self.batch.masks() * rows[:, None],
            "turn": self.batch.turns() * rows,
            "illegal": illegal & rows,
            "score": scores * rows,
        }
        return infos | {f"_{key}": rows.copy() for key in infos}

    def render(self) -> tuple[Any, ...]:
        return tuple(common.render(game, self.render_mode) for game in self.games)
