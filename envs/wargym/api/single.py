"""The Gymnasium view: one learner, with agents in the other seats."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from wargym.api import common
from wargym.api.seated import SeatedBatch
from wargym.core.errors import UserError
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario

Vector = NDArray[np.float32]


class SeatEnv(gymnasium.Env[Vector, Any]):
    """The other seats play inside `reset` and `step`. It takes the keywords of `SeatedBatch`."""

    metadata = common.RENDERING

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        *,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.render_mode = common.checked_render_mode(render_mode)
        self.batch = SeatedBatch(scenario, 1, **options)
        self.rules = self.batch.rules
        self.seats = self.batch.seats
        self.observation_space = common.vector_space()
        self.action_space = common.action_space()

    @property
    def game(self) -> Game:
        return self.batch.games[0]

    def action_masks(self) -> NDArray[np.int8]:
        return np.array(self.batch.masks()[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and not self.batch.games_started:
            seed = int(self.np_random.integers(1 << 62))
        self.batch.restart(0, seed)
        return self._show(False, 0.0)

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        if self.game.over:
            raise UserError("The game is over: call reset().")
        index = common.option_index(self.game, action, self.batch.strict)
        step = self.batch.step([index or 0])
        observation, info = self._show(index is None, float(step.scores[0]))
        flags = bool(step.terminated[0]), bool(step.truncated[0])
        return observation, float(step.rewards[0]), *flags, info

    def _show(self, illegal: bool, score: float) -> tuple[Vector, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {
            "action_mask": self.action_masks(),
            "turn": self.game.turn,
            "illegal": illegal,
            "score": score,
        }
        return self.batch.observe()[0], info

    def render(self) -> Any:
        return common.render(self.game, self.render_mode)


class MaskInObservation(gymnasium.ObservationWrapper[dict[str, Any], Any, Vector]):
    """The observation and the mask in one dict, under the keys that a library wants."""

    def __init__(
        self,
        env: gymnasium.Env[Vector, Any],
        observation_key: str = "observation",
        mask_key: str = "action_mask",
    ) -> None:
        super().__init__(env)
        self._keys = observation_key, mask_key
        self.observation_space = common.masked_space(observation_key, mask_key)

    def observation(self, observation: Vector) -> dict[str, Any]:
        mask = self.env.get_wrapper_attr("action_masks")()
        return dict(zip(self._keys, (observation, mask), strict=True))
