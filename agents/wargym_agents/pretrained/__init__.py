"""The policies that ship with Wargym: one file a scenario, which plays all its sides."""

from functools import cache
from pathlib import Path
from typing import Final

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym_agents.loading import load_policy
from wargym_agents.network.file import Network
from wargym_agents.network.player import NetworkPlayer
from wargym_agents.playbook.book import Playbook
from wargym_agents.playbook.player import PlaybookPlayer

FOLDER: Final = Path(__file__).parent


@cache
def shipped(scenario: str) -> Playbook | Network:
    files = {path.stem: path for path in sorted(FOLDER.glob("*.json"))}
    policy = load_policy(files[scenario]) if scenario in files else None
    if not isinstance(policy, Playbook | Network):
        raise UserError(
            f"There is no pretrained policy for {scenario}, only for {', '.join(files)}. "
            "wargym train makes one."
        )
    return policy


class Pretrained(Policy):
    """It hands each decision to the shipped policy of the game's scenario."""

    def __init__(self) -> None:
        self.players: dict[str, PlaybookPlayer | NetworkPlayer] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Pretrained, ()

    def check(self, rules: Ruleset, side: str) -> None:
        shipped(rules.name).check(rules, side, "pretrained")

    def _player(self, view: View) -> PlaybookPlayer | NetworkPlayer:
        name = view.rules.name
        if name not in self.players:
            self.players[name] = shipped(name).player()
        return self.players[name]

    def scores(self, view: View) -> list[float]:
        return self._player(view).scores(view)

    def act(self, view: View) -> int:
        return self._player(view).act(view)
