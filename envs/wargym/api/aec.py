"""The PettingZoo AEC environment."""

import operator
from typing import Any, Final, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from wargym.api.arrays import MASKS, is_strict
from wargym.api.batch import next_game
from wargym.api.loading import HouseRules, checked_seed, load_ruleset
from wargym.core.decisions import MAX_OPTIONS, Decision
from wargym.core.errors import UserError, find_name
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario
from wargym.observe.layout import LIMIT, SIZE
from wargym.observe.observer import VectorObserver
from wargym.render.scene import scene_of
from wargym.render.text import scene_text

Observation = dict[str, NDArray[Any]]
RENDER_MODES: Final = ["ansi", "rgb_array", "human"]


class WargymEnv(AECEnv[str, Observation, int]):
    """Every seat stays until the game ends, and is then paid its score.

    `max_cycles` is another name for the setting `max_turns`. `game` is the current Game.
    """

    metadata = {"render_modes": RENDER_MODES, "is_parallelizable": False, "render_fps": 4}

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        *,
        render_mode: str | None = None,
        illegal: str = "replace",
        max_cycles: int | None = None,
        option_features: bool = True,
        house_rules: HouseRules = (),
        record: bool = False,
        **settings: object,
    ) -> None:
        if max_cycles is not None:
            settings["max_turns"] = max_cycles
        if render_mode is not None:
            render_mode = find_name("render_mode", render_mode, RENDER_MODES)
        self.rules = load_ruleset(scenario, settings, house_rules)
        self.metadata = self.metadata | {"name": f"{self.rules.name.replace('-', '_')}_v0"}
        self.render_mode = render_mode
        self.possible_agents = list(self.rules.seat_names)
        self.observation_spaces = {seat: _observation_space() for seat in self.possible_agents}
        self.action_spaces = {seat: _action_space() for seat in self.possible_agents}
        self._strict = is_strict(illegal)
        self._option_features = option_features
        self._record = record
        self._seed = checked_seed(None)
        self._episode = 0
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise UserError("Call reset() before using the environment.")
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seed, self._episode = checked_seed(seed), 0
        self._game, self._episode = next_game(self.rules, self._seed, self._episode, self._record)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._after_step(None)

    def observe(self, agent: str) -> Observation:
        game = self.game
        observer = cast(VectorObserver, self.rules.observer)
        observer.write(game, self.rules.seat_index(agent), self._option_features)
        decision = game.decision
        count = len(decision.options) if decision is not None and decision.seat == agent else 1
        return {
            "observation": observer.array.astype(np.float32),
            "action_mask": MASKS[count].copy(),
        }

    def step(self, action: int | None) -> None:
        game = self.game
        decision = game.decision
        if decision is None:
            self._was_dead_step(cast(int, action))
            return
        replaced = not (self._strict or _is_option(action, decision))
        game.apply(0 if replaced else cast(int, action))
        self._cumulative_rewards[decision.seat] = 0.0
        self._after_step(decision.seat if replaced else None)
        if self.render_mode == "human":
            self.render()

    def _after_step(self, offender: str | None) -> None:
        game = self.game
        self.infos = {
            seat: {"turn": game.turn, "illegal": seat == offender} for seat in self.agents
        }
        if game.decision is not None:
            self.agent_selection = game.decision.seat
            self.rewards = dict.fromkeys(self.agents, 0.0)
        elif game.outcome is not None:
            self.rewards = dict(game.outcome.scores)
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, game.outcome.finished)
            self.truncations = dict.fromkeys(self.agents, not game.outcome.finished)

    def render(self) -> str | NDArray[np.uint8] | None:
        """The whole table, as a spectator sees it. "human" prints the text form."""
        if self.render_mode == "rgb_array":
            from wargym.render.picture import draw_scene

            return np.array(draw_scene(scene_of(self.game)))
        if self.render_mode is None:
            return None
        text = scene_text(scene_of(self.game))
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""


def _action_space() -> spaces.Space[Any]:
    return spaces.Discrete(MAX_OPTIONS)


def _observation_space() -> spaces.Space[Any]:
    return spaces.Dict(
        observation=spaces.Box(-LIMIT, LIMIT, (SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (MAX_OPTIONS,), np.int8),
    )


def _is_option(action: Any, decision: Decision) -> bool:
    try:
        return 0 <= operator.index(action) < len(decision.options)
    except TypeError:
        return False
