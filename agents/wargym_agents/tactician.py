"""The bot that plays as a sensible hobbyist would. Each scenario installs its own."""

from typing import Final, final

from wargym.api.plugins import installed
from wargym.core.view import Policy, View
from wargym_agents.greedy import Greedy
from wargym_agents.scoring import Weigher, only

TACTICIANS: Final = "wargym.tacticians"


@final
class Tactician(Policy):
    """It hands each decision to the scenario's tactician, or to `Greedy` if there is none."""

    def __init__(self) -> None:
        self.seed = 0
        self.experts: dict[str, Policy] = {}

    def reseed(self, seed: int) -> None:
        self.seed = seed
        for expert in self.experts.values():
            expert.reseed(seed)

    def act(self, view: View) -> int:
        return self._expert(view).act(view)

    def weigh(self, view: View) -> list[float]:
        expert = self._expert(view)
        return expert.weigh(view) if isinstance(expert, Weigher) else only(view, expert.act(view))

    def _expert(self, view: View) -> Policy:
        name = view.rules.name
        expert = self.experts.get(name)
        if expert is None:
            point = installed(TACTICIANS).get(name)
            made: Policy = Greedy() if point is None else point.load()()
            made.reseed(self.seed)
            expert = self.experts[name] = made
        return expert
