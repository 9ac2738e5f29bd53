"""Playing by a network: the playbook's scores, plus a correction for each live option."""

from collections.abc import Mapping
from typing import Any, Final

from msgspec.structs import replace

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym_agents.network.critic import BoundCritic
from wargym_agents.network.inputs.compact import CompactEncoder
from wargym_agents.network.inputs.encoder import Encoder
from wargym_agents.network.inputs.general import GeneralEncoder
from wargym_agents.network.scorer import Layers, Scorer
from wargym_agents.network.weights import Names, Weights, compact_names, general_names, reindexed
from wargym_agents.playbook.book import Playbook
from wargym_agents.playbook.player import PlaybookPlayer

ANY: Final = "*"  # as a scenario, any; as a side, each that has nothing of its own
# Layers take as long to make as a short game does to play. Each entry keeps its weights alive, so
# that no others get their id.
MAX_CACHED_LAYERS: Final = 8
_LAYERS: Final[dict[object, tuple[Weights, Layers]]] = {}


def role_of(side: str, sides: Mapping[str, object]) -> str | None:
    """Which of `sides` plays a side."""
    return side if side in sides else ANY if ANY in sides else None


def playbook_for(playbook: Playbook, rules: Ruleset) -> Playbook:
    """With the ruleset's own names in place of `ANY`."""
    roles = {side: role_of(side, playbook.sides) for side in rules.sides}
    return replace(
        playbook,
        scenario=rules.name if playbook.scenario == ANY else playbook.scenario,
        sides=playbook.sides | {s: playbook.sides[role] for s, role in roles.items() if role},
    )


class Binding:
    """A network's sides, ready to play under one ruleset."""

    def __init__(
        self, rules: Ruleset, playbook: Playbook, names: Names, sides: Mapping[str, Weights]
    ) -> None:
        self.rules = rules
        self.prior = prior = playbook_for(playbook, rules).player()
        self.encoder: Encoder
        kinds, tags = names.kinds, names.tags
        if names.summary:
            now = general_names(names.inputs + names.features, kinds, tags)
            self.encoder = GeneralEncoder(
                prior, rules, now.summary, now.inputs, now.features, now.kinds, now.tags
            )
        else:
            now = compact_names(rules, kinds, tags)
            self.encoder = CompactEncoder(prior, rules, kinds, tags)
        self.stored = names, sides
        self.names = replace(now, kinds=[*now.kinds, ""], tags=[*now.tags, ""])
        self.critics: dict[str, BoundCritic] = {}
        self.scorers = {role: Scorer(self._layers(role), self.encoder) for role in sides}
        roles = [role_of(seat.side, sides) for seat in rules.seats]
        self.by_seat: list[Scorer | PlaybookPlayer] = [
            prior if role is None else self.scorers[role] for role in roles
        ]

    def _weights(self, role: str) -> Weights:
        names, sides = self.stored
        return reindexed(sides[role], names, self.names)

    def _layers(self, role: str) -> Layers:
        stored = self.stored[1][role]
        key = id(stored), *self.names.inputs, *self.names.features
        if (entry := _LAYERS.get(key)) is None:
            if len(_LAYERS) >= MAX_CACHED_LAYERS:
                _LAYERS.clear()
            entry = _LAYERS[key] = stored, Layers(self._weights(role))
        return entry[1]

    def critic(self, role: str) -> BoundCritic:
        if role not in self.critics:
            self.critics[role] = BoundCritic(self.rules, self.names, self._weights(role))
        return self.critics[role]


class NetworkPlayer(Policy):
    """It takes the option with the highest score. A side with no network plays by the playbook."""

    def __init__(self, playbook: Playbook, names: Names, sides: Mapping[str, Weights]) -> None:
        self.playbook = playbook
        self.names = names
        self.sides = sides
        self.seed = 0
        self.bound: Binding | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkPlayer, (self.playbook, self.names, self.sides)

    def reseed(self, seed: int) -> None:
        self.seed = seed
        if self.bound is not None:
            self.bound.prior.reseed(seed)

    def binding(self, rules: Ruleset) -> Binding:
        if self.bound is None or self.bound.rules is not rules:
            self.bound = Binding(rules, self.playbook, self.names, self.sides)
            self.bound.prior.reseed(self.seed)
        return self.bound

    def scores(self, view: View) -> list[float]:
        """What each option scores."""
        return self.binding(view.rules).by_seat[view.seat_index].scores(view)

    def act(self, view: View) -> int:
        return self.binding(view.rules).by_seat[view.seat_index].act(view)

    def value(self, view: View) -> float:
        """The score that the view's seat can expect in the end, whoever is to act."""
        role = role_of(view.side, self.sides)
        if role is None or not self.names.summary:
            raise UserError(f"This policy has no critic for {view.side}.")
        return self.binding(view.rules).critic(role).value(view)
