"""The agents that play the seats which a learner does not."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Final, Protocol, runtime_checkable

from wargym.api.plugins import Reference
from wargym.core.dice import derive_seed, seeded_dice
from wargym.core.errors import UserError, quoted
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy

# The agents' package depends on this one, so its reader of specs is found as a plugin is.
SPEC_READER: Final = Reference("wargym_agents.specs", "AgentSpec")
DRAWING: Final = 90  # seeds the draws from pools, apart from the dice and the agents


@runtime_checkable
class Spec(Protocol):
    """An agent spec that has been read."""

    def check(self, rules: Ruleset, side: str) -> None: ...

    def build(self, seed: int) -> Policy: ...


Agent = str | Path | Spec
Agents = Agent | Sequence[Agent] | Mapping[str, float]


class Pool:
    """Agent specs, each with its chance of playing a game."""

    def __init__(self, keyword: str, given: Agents) -> None:
        entries: list[tuple[object, object]]
        if isinstance(given, Mapping):
            entries = list(given.items())
        else:
            entries = [(one, 1) for one in (given if isinstance(given, list | tuple) else [given])]
        if not entries:
            raise UserError(f"{keyword} needs at least one agent.")
        self.specs = [_spec(keyword, agent) for agent, _ in entries]
        self.weights = [_weight(keyword, weight) for _, weight in entries]

    def draw(self, seed: int) -> int:
        left = seeded_dice(seed).fraction(0) * sum(self.weights)
        for number, weight in enumerate(self.weights):
            left -= weight
            if left < 0.0:
                return number
        return len(self.weights) - 1


def _spec(keyword: str, agent: object) -> Spec:
    if isinstance(agent, str | Path):
        agent = SPEC_READER.load().parse(agent)
    if not isinstance(agent, Spec):
        raise UserError(
            f"{keyword} takes an agent spec such as 'greedy' or 'my_bot.py:Bot', a list of them, "
            f"or a dict of them with weights; not {quoted(agent)}."
        )
    return agent


def _weight(keyword: str, weight: object) -> float:
    if not (isinstance(weight, Real) and 0.0 < float(weight) < math.inf):
        raise UserError(f"Each weight in {keyword} must be above 0, not {quoted(weight)}.")
    return float(weight)


class Seating:
    """Which seats the learner has, and the pool that each of the others is drawn from."""

    def __init__(
        self, rules: Ruleset, seat: str | None, opponent: Agents, allies: Agents | None
    ) -> None:
        name = rules.seat_names[0] if seat is None else seat
        self.rules = rules
        self.own = [i for i, one in enumerate(rules.seats) if name in (one.name, one.side)]
        if not self.own:
            raise rules.no_such("seat or side", name, [*rules.seat_names, *rules.sides])
        team = rules.seats[self.own[0]].team
        rivals = Pool("opponent", opponent)
        friends = rivals if allies is None else Pool("allies", allies)
        self.pools: dict[int, Pool] = {}
        for index, other in enumerate(rules.seats):
            if index in self.own:
                continue
            pool = self.pools[index] = friends if other.team == team else rivals
            try:
                for spec in pool.specs:
                    spec.check(rules, other.side)
            except UserError as error:
                if other.team == team and allies is None:
                    raise UserError(f"{error} Name an agent for {other.name} as allies.") from None
                raise


class Cast:
    """The policies of one stream of games. Each is built when it is first drawn, and kept."""

    def __init__(self, seating: Seating) -> None:
        self.seating = seating
        self.built: dict[tuple[str, int], Policy] = {}

    def for_game(self, seed: int) -> list[Policy | None]:
        """By seat, with None for the learner. They are shared and seeded as in the arena."""
        seats = self.seating.rules.seats
        policies: list[Policy | None] = [None] * len(seats)
        for index, pool in self.seating.pools.items():
            number = pool.draw(derive_seed(seed, DRAWING + seats[index].team))
            key = (seats[index].side, number)
            if key not in self.built:
                self.built[key] = pool.specs[number].build(0)
            policies[index] = self.built[key]
            self.built[key].reseed(derive_seed(seed, 100 + index))
        return policies

    def __reduce__(self) -> tuple[object, ...]:
        return Cast, (self.seating,)
