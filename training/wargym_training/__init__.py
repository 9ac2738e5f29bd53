"""Whatever plays many games: the arena, learning, the audit and the commands."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario

if TYPE_CHECKING:
    from wargym_training.sb3 import SeatVecEnv

__all__ = ["sb3_vec_env"]


def sb3_vec_env(
    scenario: str | type[Scenario] | Ruleset, num_envs: int = 16, **options: Any
) -> "SeatVecEnv":
    """A Stable-Baselines3 VecEnv with masks. It takes `seed` and the Gymnasium view's keywords."""
    if find_spec("stable_baselines3") is None:
        raise UserError('This needs Stable-Baselines3: run pip install ".[train]" in the clone.')
    from wargym_training.sb3 import SeatVecEnv

    return SeatVecEnv(scenario, num_envs, **options)
