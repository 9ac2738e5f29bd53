"""Fan-made tabletop scenarios as fast multi-agent environments."""

from typing import Any

from wargym.api import registry
from wargym.api.aec import WargymEnv
from wargym.api.arrays import Batch
from wargym.api.build import COMPILED, refuse_stale_extensions
from wargym.api.loading import new_game, scenario_names
from wargym.core.declarations import Counter, Kind, Mark, Tag
from wargym.core.errors import EngineError, IllegalActionError, UserError
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.scenario import Scenario
from wargym.core.settings import Choice, Number, Switch, Whole
from wargym.core.view import Policy, View
from wargym.observe.layout import split_observation

__all__ = [
    "COMPILED",
    "Batch",
    "Choice",
    "Counter",
    "EngineError",
    "Game",
    "IllegalActionError",
    "Kind",
    "Mark",
    "Number",
    "Policy",
    "Rule",
    "Scenario",
    "Switch",
    "Tag",
    "UserError",
    "View",
    "Whole",
    "env",
    "new_game",
    "scenario_names",
    "split_observation",
]


def env(scenario: str | type[Scenario], **options: Any) -> WargymEnv:
    """A PettingZoo AEC environment. Keywords that `WargymEnv` does not take are settings."""
    return WargymEnv(scenario, **options)


refuse_stale_extensions()
registry.register_scenarios()
