"""The agents that play the seats which a learner does not."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, Final, Protocol

from wargym.api.plugins import installed
from wargym.core.dice import derive_seed, seeded_dice
from wargym.core.errors import UserError, quoted
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View

SPEC_READERS: Final = "wargym.agent_specs"  # the agents' package fills this entry point group
DRAWING: Final = 90  # seeds the draws from pools, apart from the dice and the agents


class Spec(Protocol):
    """An agent spec that has been read."""

    @property
    def name(self) -> str: ...

    @property
    def is_in_memory(self) -> bool: ...

    def check(self, rules: Ruleset, side: str) -> None: ...

    def build(self, seed: int) -> Policy: ...


Agent = str | Path | Spec | Policy | Callable[[View], Any]
Agents = Agent | Sequence[Agent] | Mapping[Any, float]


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
        reader = installed(SPEC_READERS)["parse"].load()
        self.specs: list[Spec] = [reader.parse(agent) for agent, _ in entries]
        self.weights = [_weight(keyword, weight) for _, weight in entries]

    def draw(self, seed: int) -> int:
        left = seeded_dice(seed).fraction(0) * sum(self.weights)
        for number, weight in enumerate(self.weights):
            left -= weight
            if left < 0.0:
                return number
        return len(self.weights) - 1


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

    @property
    def agents_in_memory(self) -> list[str]:
        return [s.name for pool in self.pools.values() for s in pool.specs if s.is_in_memory]


class Opponents:
    """One environment's policies. Each is built when it is first drawn, and kept.

    They are listed by seat, with None for the learner, and shared and seeded as in the arena.
    """

    def __init__(self, seating: Seating) -> None:
        self.seating = seating
        self._built: dict[tuple[str, int], Policy] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Opponents, (self.seating,)

    def start(self, seed: int) -> list[Policy | None]:
        """The policies for the game with this seed."""
        policies, _ = self._draw(seed)
        _reseed(policies, seed)
        return policies

    def resume(self, game: Game, choices: list[int]) -> list[Policy | None]:
        """The policies for a copy of a game that is under way.

        Those built from specs need not pickle: new ones reach the same state by seeing the game
        again. An agent in memory was copied with its state.
        """
        policies, rebuilt = self._draw(game.seed)
        _reseed(rebuilt, game.seed)
        again = start_game(game.rules, game.seed, game.recorder is not None)
        for index in choices:
            decision = again.decision
            if decision is None or index >= len(decision.options):
                break  # the game was changed by hand
            policy = rebuilt[decision.seat_index]
            if policy is not None:
                policy.act(View(again, decision.seat_index))
            again.pick(index)
        return policies

    def _draw(self, seed: int) -> tuple[list[Policy | None], list[Policy | None]]:
        """A game's policies, and the same list without the agents in memory."""
        seats = self.seating.rules.seats
        policies: list[Policy | None] = [None] * len(seats)
        from_specs = policies.copy()
        for index, pool in self.seating.pools.items():
            number = pool.draw(derive_seed(seed, DRAWING + seats[index].team))
            key, spec = (seats[index].side, number), pool.specs[number]
            if key not in self._built:
                self._built[key] = spec.build(0)
            policies[index] = self._built[key]
            from_specs[index] = None if spec.is_in_memory else self._built[key]
        return policies, from_specs


def _reseed(policies: list[Policy | None], seed: int) -> None:
    for seat, policy in enumerate(policies):
        if policy is not None:
            policy.reseed(derive_seed(seed, 100 + seat))
