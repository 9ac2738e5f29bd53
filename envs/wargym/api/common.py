"""What the views have in common: spaces, masks, the switch for illegal actions, and rendering."""

import operator
from typing import Any, Final

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.errors import UserError, find_name, quoted
from wargym.core.game import Game
from wargym.observe.layout import LIMIT, SIZE
from wargym.render.scene import scene_of
from wargym.render.text import scene_text

MAX_BATCH: Final = 65_536
MASKS: Final = np.tri(MAX_OPTIONS + 1, MAX_OPTIONS, -1, dtype=np.int8)  # by number of options
RENDER_MODES: Final = ["ansi", "rgb_array", "human"]
RENDERING: Final[dict[str, Any]] = {"render_modes": RENDER_MODES, "render_fps": 4}
NOT_RESET: Final = "Call reset() before using the environment."


def action_space() -> spaces.Space[Any]:
    return spaces.Discrete(MAX_OPTIONS)


def vector_space(size: int = SIZE) -> spaces.Space[Any]:
    return spaces.Box(-LIMIT, LIMIT, (size,), np.float32)


def masked_space(
    observation_key: str = "observation", mask_key: str = "action_mask"
) -> spaces.Space[Any]:
    mask = spaces.Box(0, 1, (MAX_OPTIONS,), np.int8)
    return spaces.Dict({observation_key: vector_space(), mask_key: mask})


def is_strict(illegal: str) -> bool:
    return find_name("value of illegal", illegal, ["replace", "raise"]) == "raise"


def option_index(game: Game, action: Any, strict: bool) -> int | None:
    """The option that an action names. If it names none, None; or with `strict`, an error."""
    try:
        index = operator.index(action)
    except TypeError:
        index = -1
    if game.decision is not None and 0 <= index < len(game.decision.options):
        return index
    if strict:
        game.apply(action)  # it raises, and says what was wrong
    return None


def checked_count(count: object) -> int:
    if not (isinstance(count, int | np.integer) and 1 <= count <= MAX_BATCH):
        raise UserError(f"A batch holds 1 to {MAX_BATCH} games, not {quoted(count)}.")
    return int(count)


def checked_actions(actions: Any, count: int) -> list[int]:
    if type(actions) is list and len(actions) == count and set(map(type, actions)) == {int}:
        return actions.copy()
    picks = np.asarray(actions)
    if picks.shape != (count,) or picks.dtype.kind not in "iu":
        raise UserError(
            f"A step needs {count} whole numbers, not shape {picks.shape} of {picks.dtype}."
        )
    return list(picks.tolist())


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else find_name("render_mode", mode, RENDER_MODES)


def render(game: Game, mode: str | None) -> str | NDArray[np.uint8] | None:
    """The whole table, as a spectator sees it. "human" prints the text form."""
    if mode == "rgb_array":
        from wargym.render.picture import draw_scene

        return np.array(draw_scene(scene_of(game)))
    if mode == "ansi":
        return scene_text(scene_of(game))
    if mode == "human":
        print(scene_text(scene_of(game)))
    return None
