"""The Stable-Baselines3 view, on the compiled batch. Importing this loads torch."""

from collections.abc import Iterable
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from wargym.api import common
from wargym.api.loading import checked_seed
from wargym.api.seated import SeatedBatch
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario

Array = NDArray[Any]
Rows = int | Iterable[int] | None
# What a caller can read of each game's environment, besides `game` and `action_masks`.
SHARED: Final = ["render_mode", "metadata", "observation_space", "action_space", "rules", "seats"]


class SeatVecEnv(VecEnv):  # type: ignore[misc]
    """It behaves as a `DummyVecEnv` of Gymnasium views does."""

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        num_envs: int,
        *,
        seed: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.batch = SeatedBatch(scenario, num_envs, **options)
        self.num_envs = len(self.batch)
        self.rules = self.batch.rules
        self.seats = self.batch.seats
        self.render_mode = common.checked_render_mode(render_mode)
        super().__init__(self.num_envs, common.vector_space(), common.action_space())
        self.metadata = dict(common.RENDERING)
        self._actions: Any = None
        if seed is not None:
            self.seed(checked_seed(seed))

    def reset(self) -> Array:
        for row, seed in enumerate(self._seeds):
            self.batch.restart(row, seed)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos([False] * self.num_envs, [0.0] * self.num_envs)
        return self.batch.observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        step = self.batch.step(self._actions)
        infos = self._infos(step.illegal.tolist(), step.scores.tolist())
        for info, truncated in zip(infos, step.truncated.tolist(), strict=True):
            info["TimeLimit.truncated"] = truncated
        ended = step.ended
        if ended:
            for row, last in zip(ended, self.batch.observe(ended), strict=True):
                infos[row]["terminal_observation"] = last
                self.batch.restart(row)
            fresh = self._infos([False] * self.num_envs, [0.0] * self.num_envs)
            for row in ended:
                self.reset_infos[row] = fresh[row]
        if self.render_mode == "human":
            self.render()
        dones = step.terminated | step.truncated
        return self.batch.observe(), step.rewards.astype(np.float32), dones, infos

    def _infos(self, illegal: list[bool], scores: list[float]) -> list[dict[str, Any]]:
        rows = zip(self.batch.masks(), self.batch.turns().tolist(), illegal, scores, strict=True)
        return [
            {"action_mask": mask, "turn": turn, "illegal": replaced, "score": score}
            for mask, turn, replaced, score in rows
        ]

    def action_masks(self) -> Array:
        return self.batch.masks()

    def get_attr(self, attr_name: str, indices: Rows = None) -> list[Any]:
        rows = list(self._get_indices(indices))
        if attr_name == "action_masks":
            return [lambda row=row: self.action_masks()[row] for row in rows]
        if attr_name == "game":
            games = self.batch.games
            return [games[row] for row in rows]
        if attr_name not in SHARED:
            raise AttributeError(f"The games of a SeatVecEnv have no attribute {attr_name!r}.")
        return [getattr(self, attr_name)] * len(rows)

    def set_attr(self, attr_name: str, value: Any, indices: Rows = None) -> None:
        raise AttributeError(f"The games of a SeatVecEnv have no attribute {attr_name!r} to set.")

    def env_method(
        self, method_name: str, *args: Any, indices: Rows = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        if method_name == "render":
            return [common.render(g, self.render_mode) for g in self.get_attr("game", indices)]
        raise AttributeError(f"The games of a SeatVecEnv have no method {method_name!r}.")

    def env_is_wrapped(self, wrapper_class: type, indices: Rows = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def render(self, mode: str | None = None) -> Any:
        """Pictures are tiled into one, and texts joined."""
        if self.render_mode == "rgb_array":
            return super().render(mode)
        texts = self.env_method("render")
        return "\n\n".join(texts) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""
