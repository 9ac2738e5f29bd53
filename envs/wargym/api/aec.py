"""The PettingZoo AEC environment."""

from typing import Any, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from wargym.api import common
from wargym.api.batch import infos_of, look, next_game
from wargym.api.loading import HouseRules, checked_seed, load_ruleset
from wargym.api.shaping import Shaping, shaping_from
from wargym.core.errors import UserError
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.scenario import Scenario
from wargym.observe.state import STATE_SIZE, state_of

Observation = dict[str, NDArray[Any]]
MASKS = list(common.MASKS)


class WargymEnv(AECEnv[str, Observation, int]):
    """Every seat stays until the game ends, and is then paid its score.

    `max_cycles` is another name for the setting `max_turns`. `game` is the current Game.
    """

    metadata = common.RENDERING | {"is_parallelizable": False}

    def __init__(
        self,
        scenario: str | type[Scenario] | Ruleset,
        *,
        render_mode: str | None = None,
        illegal: str = "replace",
        max_cycles: int | None = None,
        option_features: bool = True,
        shaping: Shaping | float | None = None,
        house_rules: HouseRules = (),
        record: bool = False,
        **settings: object,
    ) -> None:
        if max_cycles is not None:
            settings["max_turns"] = max_cycles
        self.render_mode = common.checked_render_mode(render_mode)
        self.rules = load_ruleset(scenario, settings, house_rules)
        self.metadata = self.metadata | {"name": f"{self.rules.name.replace('-', '_')}_v0"}
        self.possible_agents = list(self.rules.seat_names)
        self.observation_spaces = {seat: common.masked_space() for seat in self.possible_agents}
        self.action_spaces = {seat: common.action_space() for seat in self.possible_agents}
        self.state_space = common.vector_space(STATE_SIZE)
        self._strict = common.is_strict(illegal)
        self._option_features = bool(option_features)
        self._shaping = shaping_from(shaping)
        self._record = record
        self._seed = checked_seed(None)
        self._episode = 0
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise UserError(common.NOT_RESET)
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
        self._potentials = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._follow_game(self._game, None)

    def observe(self, agent: str) -> Observation:
        game = self._game or self.game
        observation, count = look(game, agent, self._option_features)
        return {"observation": observation, "action_mask": MASKS[count].copy()}

    def state(self) -> NDArray[np.float32]:
        """The whole game, with what the seats may not know."""
        return cast(NDArray[np.float32], state_of(self.game))

    def step(self, action: int | None) -> None:
        game = self._game or self.game
        decision = game.decision
        if decision is None:
            self._was_dead_step(cast(int, action))
            return
        is_plain = type(action) is int and 0 <= action < len(decision.options)
        index = action if is_plain else common.option_index(game, action, self._strict)
        game.pick(index or 0)
        self._cumulative_rewards[decision.seat] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0)
        if game.decision is None or self._shaping is not None:
            self._pay(game)
        self._follow_game(game, decision.seat if index is None else None)
        if self.render_mode == "human":
            self.render()

    def _pay(self, game: Game) -> None:
        if game.outcome is not None:
            self.rewards = dict(game.outcome.scores)
        if self._shaping is not None:
            for index, seat in enumerate(self.agents):
                pay, self._potentials[seat] = self._shaping.pay(game, index, self._potentials[seat])
                self.rewards[seat] += pay
        self._accumulate_rewards()

    def _follow_game(self, game: Game, offender: str | None) -> None:
        self.infos = infos_of(game, self.agents, offender)
        if game.decision is not None:
            self.agent_selection = game.decision.seat
        elif game.outcome is not None:
            self.terminations = dict.fromkeys(self.agents, game.outcome.finished)
            self.truncations = dict.fromkeys(self.agents, not game.outcome.finished)

    def render(self) -> str | NDArray[np.uint8] | None:
        return common.render(self.game, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
