"""The bot that plays as a sensible hobbyist would. A scenario may install its own."""

import operator
from typing import Any, Final, final

from wargym.api.plugins import installed
from wargym.core.view import Policy, View
from wargym.rules.missions.parts.referee import Referee
from wargym.scenarios.mission.scenario import Mission
from wargym_agents.scripted.greedy import Greedy
from wargym_agents.scripted.scoring import ScoringAgent, only
from wargym_agents.scripted.tacticians.mission import MissionTactician

TACTICIANS: Final = "wargym.tacticians"


def is_shipped(policy: Policy) -> bool:
    """Wargym's own agents edit nothing that a view hands them, so they need no copies."""
    return str(getattr(type(policy), "__module__")).startswith("wargym_agents.")  # noqa: B009


@final
class _Installed(ScoringAgent):
    """A tactician from another package."""

    def __init__(self, bot: Any = None) -> None:
        self.bot = bot

    def reseed(self, seed: int) -> None:
        self.bot.reseed(seed)

    def act(self, view: View) -> int:
        return operator.index(self.bot.act(view.detached()))

    def score_options(self, view: View) -> list[float]:
        if isinstance(self.bot, ScoringAgent):
            return self.bot.score_options(view.detached())
        return only(view, self.act(view))

    def outlook(self, view: View) -> dict[str, float]:
        return self.bot.outlook(view.detached()) if isinstance(self.bot, ScoringAgent) else {}


@final
class Tactician(Policy):
    """It hands each decision to the scenario's own tactician.

    With none, that is the missions' one for whatever is made of parts, and else `Greedy`.
    """

    def __init__(self) -> None:
        self.seed = 0
        self.by_scenario: dict[str, Policy] = {}
        self.for_missions = MissionTactician()

    def reseed(self, seed: int) -> None:
        self.seed = seed
        for bot in self.by_scenario.values():
            bot.reseed(seed)

    def act(self, view: View) -> int:
        return self._bot_for(view).act(view)

    def score_options(self, view: View) -> list[float]:
        bot = self._bot_for(view)
        return (
            bot.score_options(view) if isinstance(bot, ScoringAgent) else only(view, bot.act(view))
        )

    def outlook(self, view: View) -> dict[str, float]:
        bot = self._bot_for(view)
        return bot.outlook(view) if isinstance(bot, ScoringAgent) else {}

    def _bot_for(self, view: View) -> Policy:
        rules = view.rules
        if isinstance(rules.scenario, Mission):  # a file may have any name
            return self.for_missions
        name = rules.name
        bot = self.by_scenario.get(name)
        if bot is None:
            point = installed(TACTICIANS).get(name)
            made: Policy = Greedy() if point is None else point.load()()
            made = made if is_shipped(made) else _Installed(made)
            made.reseed(self.seed)
            bot = self.by_scenario[name] = made
        is_stand_in = isinstance(bot, Greedy)
        return self.for_missions if is_stand_in and rules.find(Referee) is not None else bot
