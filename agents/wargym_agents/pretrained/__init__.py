"""The networks that ship with Wargym: one for any battle, and one for each of five scenarios."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Final

from wargym.core.geometry import summed
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym.scenarios.mission.scenario import Mission
from wargym_agents.loading import load_policy
from wargym_agents.network.file import Network
from wargym_agents.network.inputs.forces import points_left
from wargym_agents.network.player import NetworkPlayer, role_of

FOLDER: Final = Path(__file__).parent
GENERAL: Final = "battles"
CASUALTY_SLOPE: Final = 4.0  # by regression of battles' results on their luck


@cache
def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.json"))}


@cache
def _load(name: str) -> Network:
    network = load_policy(shipped()[name])
    assert isinstance(network, Network)
    return network


@cache
def _advice_alone(name: str) -> Network:
    network = _load(name)
    return network.pruned(dict.fromkeys(network.sides, network.names.kinds))


def shipped_for(rules: Ruleset) -> Network:
    # A mission's file may have any name.
    has_own = rules.name in shipped() and not isinstance(rules.scenario, Mission)
    own = _load(rules.name if has_own else GENERAL)
    if not all(role_of(side, own.sides) for side in rules.sides):
        return _load(GENERAL)
    # What it learned against a free horde can lose against one that the rules move.
    return _advice_alone(rules.name) if len(own.sides) > len(rules.sides) else own


class Pretrained(Policy):
    """It hands each decision to the shipped network for the game's rules."""

    def __init__(self) -> None:
        self.seed = 0
        self.rules: Ruleset | None = None
        self.player: NetworkPlayer | None = None
        self.by_seat: Sequence[Policy] = ()  # the player's, to spare each decision two calls

    def __reduce__(self) -> tuple[object, ...]:
        return Pretrained, ()

    def reseed(self, seed: int) -> None:
        self.seed = seed
        if self.player is not None:
            self.player.reseed(seed)

    def _player(self, view: View) -> NetworkPlayer:
        if self.player is None or view.rules is not self.rules:
            self.rules, self.player = view.rules, shipped_for(view.rules).player()
            self.player.reseed(self.seed)
            self.by_seat = self.player.binding(view.rules).by_seat
        return self.player

    def scores(self, view: View) -> list[float]:
        """A logit for each option."""
        return self._player(view).scores(view)

    def act(self, view: View) -> int:
        if view.rules is not self.rules:
            self._player(view)
        return self.by_seat[view.seat_index].act(view)

    def value(self, view: View) -> float:
        """The score that the view's seat can expect in the end, whoever is to act."""
        return self._player(view).value(view)


class Critic:
    """The shipped critic. It goes only by what a seat may know."""

    def __init__(self) -> None:
        self._pretrained = Pretrained()

    def value(self, view: View) -> float:
        """The score that the view's seat can expect between equals, whoever is to act."""
        outcome = view._game.outcome
        return self._pretrained.value(view) if outcome is None else outcome.scores[view.seat]

    def stake(self, view: View) -> float:
        """About what a point of casualties does to the value, where games are won or lost."""
        points = summed([points_left(unit) for unit in view.units if not unit.gone])
        return CASUALTY_SLOPE * (1.0 - self.value(view) ** 2) / max(1.0, points)
