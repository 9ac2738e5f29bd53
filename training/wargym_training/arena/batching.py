"""Playing a job's games side by side, so that an agent's `act_batch` decides for many at once.

Each game runs in a greenlet, which waits whenever such an agent is asked. So the loop that plays a
game is the usual one, whatever wraps the agent or watches the game.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

from greenlet import getcurrent, greenlet

from wargym.api.plugins import Reference
from wargym.core.errors import IllegalActionError, quoted
from wargym.core.view import View
from wargym_agents.specs import Adapted, AgentSpec, Blend, InMemory

T = TypeVar("T")


def can_batch(specs: Iterable[AgentSpec]) -> bool:
    agents = [agent for spec in specs for agent in _users_agents(spec)]
    return any(map(_takes_batches, agents)) and not any(map(_plays_one_game_at_a_time, agents))


def _users_agents(spec: AgentSpec) -> Iterator[Any]:
    if isinstance(spec.source, Blend):
        for part in spec.source.parts:
            yield from _users_agents(part.spec)
    elif isinstance(spec.source, Reference | InMemory):
        yield spec.source.load()


def _takes_batches(agent: Any) -> bool:
    return hasattr(agent, "act_batch")


def _plays_one_game_at_a_time(agent: Any) -> bool:
    """One object with randomness of its own, of which no second can be made."""
    return hasattr(agent, "reseed") and not isinstance(agent, type) and not _takes_batches(agent)


class BatchQueue:
    """Stands in for an agent that takes batches, and holds the games that wait for it."""

    def __init__(self, agent: Any) -> None:
        self.owner = agent
        self.waiting: list[tuple[greenlet, View]] = []
        self._is_seeded = False

    def reseed(self, seed: int) -> None:
        if not self._is_seeded and hasattr(self.owner, "reseed"):
            self.owner.reseed(seed)
        self._is_seeded = True

    def act(self, view: View) -> Any:
        game = getcurrent()
        self.waiting.append((game, view))
        return cast(greenlet, game.parent).switch()

    def answer(self) -> None:
        """Decide for every waiting game, and play each on until it waits again or ends."""
        waiting, self.waiting = self.waiting, []
        views = [view for _, view in waiting]
        choices = self._decide(views)
        if isinstance(choices[0], BaseException) and len(views) > 1:
            # Only the games at fault should get the error, unless it needs a batch to happen.
            alone = [self._decide([view])[0] for view in views]
            choices = alone if any(isinstance(one, BaseException) for one in alone) else choices
        for (game, _), choice in zip(waiting, choices, strict=True):
            if isinstance(choice, BaseException):
                game.throw(type(choice), choice, choice.__traceback__)
            else:
                game.switch(choice)

    def _decide(self, views: list[View]) -> list[Any]:
        """For each view, the agent's choice or its error."""
        try:
            given = self.owner.act_batch(list(views))
            choices = given.tolist() if hasattr(given, "tolist") else given
            if not isinstance(choices, list | tuple) or len(choices) != len(views):
                raise IllegalActionError(
                    f"act_batch must give one index for each of its {len(views)} views, "
                    f"and gave {quoted(given)}."
                )
        except (Exception, SystemExit) as error:
            return [error] * len(views)
        return list(choices)


Queues = dict[int, BatchQueue]  # by the id of the agent's spec


def with_queues(spec: AgentSpec, queues: Queues) -> AgentSpec:
    """The spec with a queue in place of each agent that takes batches. `queues` gains those."""
    if isinstance(spec.source, Blend):
        parts = [part._replace(spec=with_queues(part.spec, queues)) for part in spec.source.parts]
        return AgentSpec(spec.name, Blend(tuple(parts)))
    if not any(map(_takes_batches, _users_agents(spec))):
        return spec
    if id(spec) not in queues:
        agent = spec.build(0)
        queues[id(spec)] = BatchQueue(agent.owner if isinstance(agent, Adapted) else agent)
    return AgentSpec(spec.name, InMemory(spec.name, queues[id(spec)]))


def side_by_side(plays: Sequence[Callable[[], T]], queues: list[BatchQueue]) -> list[T]:
    results: dict[int, T] = {}

    def run(index: int) -> None:
        results[index] = plays[index]()

    games = [greenlet(run) for _ in plays]
    try:
        for index, game in enumerate(games):
            game.switch(index)
        while len(results) < len(plays):
            max(queues, key=lambda queue: len(queue.waiting)).answer()
    finally:
        for game in games:
            if game:  # it is still waiting, as another game failed
                game.throw()
    return [results[index] for index in range(len(plays))]
