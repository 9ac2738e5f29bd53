"""The Gymnasium vector environment."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, Final

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from wargym.api.environments import base
from wargym.api.environments.gymnasium_env import SeatEnv
from wargym.api.environments.sub_envs import Timestep
from wargym.api.environments.workers import make_sub_envs
from wargym.api.loading import checked_seed
from wargym.core.errors import UserError, find_name, quoted
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario

Array = NDArray[Any]
VECTOR_KEYWORDS: Final = (
    *("num_envs", "vectorization_mode", "workers", "autoreset_mode"),
    *("copy", "observation_mode", "disable_env_checker"),
)


class SeatVectorEnv(base.CopiedDeeply, VectorEnv[Array, Array, Array]):
    """It behaves as a `SyncVectorEnv` of `SeatEnv`s does, and takes the keywords of both.

    `copy` and `disable_env_checker` change nothing: arrays are always fresh, and no checker runs.
    """

    metadata = base.metadata(autoreset_mode=AutoresetMode.NEXT_STEP)
    _spec: EnvSpec | None = None

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        num_envs: int,
        *,
        workers: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        observation_mode: str | tuple[Space[Any], Space[Any]] = "same",
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            modes = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(find_name("autoreset_mode", autoreset_mode, modes))
        if not isinstance(observation_mode, tuple):
            find_name("observation_mode", observation_mode, ["same", "different"])
        self._template = env = SeatEnv(scenario, **options)
        self.sub_envs = make_sub_envs(env, num_envs, workers)
        self.num_envs = self.sub_envs.count
        self.rules, self.seats, self.render_mode = env.rules, env.seats, env.render_mode
        self.autoreset_mode = autoreset_mode
        self.copy = copy
        self.observation_mode = observation_mode
        self.metadata = base.metadata(autoreset_mode=autoreset_mode)
        self.single_action_space = env.action_space
        self.action_space = batch_space(env.action_space, self.num_envs)
        self.observation_space, self.single_observation_space = (
            observation_mode
            if isinstance(observation_mode, tuple)
            else (batch_space(env.observation_space, self.num_envs), env.observation_space)
        )
        self.single_state_space = env.state_space
        self.state_space = batch_space(env.state_space, self.num_envs)
        self._awaiting_reset = np.zeros(self.num_envs, np.bool_)

    @property
    def envs(self) -> list[SeatEnv]:
        return self.sub_envs.envs

    @property
    def env_fns(self) -> list[Callable[[], SeatEnv]]:
        return [self._template.sibling] * self.num_envs

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        """`make_vec` sets it. Each sub-environment gets the part that would make it alone."""
        self._spec = spec
        if spec is not None:
            own = {key: value for key, value in spec.kwargs.items() if key not in VECTOR_KEYWORDS}
            self.set_attr("spec", replace(spec, kwargs=own))

    @property  # type: ignore[misc]
    def np_random(self) -> tuple[np.random.Generator, ...]:  # type: ignore[override]
        return self.get_attr("np_random")

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        return self.get_attr("np_random_seed")

    @property
    def games(self) -> list[Game]:
        """With workers, these are copies."""
        return self.sub_envs.each(attrgetter("game"))

    @property
    def games_started(self) -> int:
        return self.sub_envs.total("games_started")

    @property
    def engine_steps(self) -> int:
        return self.sub_envs.total("engine_steps")

    def action_masks(self) -> NDArray[np.int8]:
        return self.sub_envs.masks()

    def state(self) -> NDArray[np.float32]:
        """A row for each game, with what the seats may not know."""
        return self.sub_envs.states()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        count = self.num_envs
        base.check_reset_options(self.rules, options)
        if isinstance(seed, Sequence):
            seeds = [None if one is None else checked_seed(one) for one in seed]
        else:
            seeds = [None if seed is None else checked_seed(seed) + row for row in range(count)]
        wanted = np.asarray((options or {}).get("reset_mask", np.ones(count, dtype=np.bool_)))
        if len(seeds) != count:
            raise UserError(f"A list of seeds needs {count} of them, not {len(seeds)}.")
        if wanted.shape != (count,) or wanted.dtype != np.bool_ or not wanted.any():
            raise UserError(f"reset_mask must be an array of {count} booleans, not all false.")
        now = self.sub_envs.reset({row: seeds[row] for row in np.flatnonzero(wanted).tolist()})
        self._awaiting_reset[wanted] = False
        self._render_for_human()
        return now.observations, self._infos(_take(now, wanted), wanted)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self.autoreset_mode is AutoresetMode.DISABLED and self._awaiting_reset.any():
            rows = quoted(np.flatnonzero(self._awaiting_reset).tolist())
            raise UserError(f"The games in rows {rows} are over: reset them with reset_mask.")
        picks = self.sub_envs.checked(actions, self._template.illegal_actions)
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        now, ended, final = self.sub_envs.step(picks, same_step)
        infos: dict[str, Any] = now.infos()
        infos |= {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}
        self._awaiting_reset = now.terminated | now.truncated
        if final is not None:
            infos |= self._final_infos(final, ended)
        self._render_for_human()
        return now.observations, now.rewards, now.terminated, now.truncated, infos

    def _infos(self, timestep: Timestep, rows: NDArray[np.bool_]) -> dict[str, Any]:
        """Gymnasium's form: zeros outside `rows`, and beside each key the rows that have it."""
        infos: dict[str, Any] = {}
        for key, values in timestep.infos().items():
            infos[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            infos[key][rows] = values
            infos[f"_{key}"] = rows.copy()
        return infos

    def _final_infos(self, final: Timestep, ended: list[int]) -> dict[str, Any]:
        rows = np.zeros(self.num_envs, np.bool_)
        observations = np.full(self.num_envs, None, dtype=object)
        for row, observation in zip(ended, final.observations, strict=True):
            rows[row], observations[row] = True, observation
        return {
            "final_obs": observations,
            "_final_obs": rows.copy(),
            "final_info": self._infos(final, rows),
            "_final_info": rows,
        }

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each sub-environment, or read an attribute of each."""
        return tuple(self.sub_envs.each(partial(_call, name, args, kwargs)))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """A list or a tuple has a value for each sub-environment. Anything else is for all."""
        each = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise UserError(f"A list of values needs {self.num_envs} of them, not {len(each)}.")
        calls = [methodcaller("set_wrapper_attr", name, value) for value in each]
        self.sub_envs.run(list(enumerate(calls)))

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def _render_for_human(self) -> None:
        if self.render_mode == "human":
            self.render()

    def close_extras(self, **kwargs: Any) -> None:
        self.sub_envs.close()


def _take(timestep: Timestep, rows: NDArray[np.bool_]) -> Timestep:
    return Timestep._make(column[rows] for column in timestep)


def _call(name: str, args: tuple[Any, ...], kwargs: dict[str, Any], env: SeatEnv) -> Any:
    found = getattr(env, name)
    return found(*args, **kwargs) if callable(found) else found
