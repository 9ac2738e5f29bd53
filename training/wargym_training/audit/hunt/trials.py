"""Candidate plans, and the games that they have played."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from wargym.core.ruleset import Ruleset
from wargym_agents.plan.stages import Plan
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import seats_of
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.hunt.observing import Observed, PlanJob

GAMES_PER_JOB: Final = 8
Events = NDArray[np.float32]


def key_of(plan: Plan) -> bytes:
    return msgspec.json.encode(plan)


@dataclass(eq=False)
class Candidate:
    """A plan over some agent, and its games so far."""

    plan: Plan
    base: AgentSpec
    seeds: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    events: list[Events] = field(default_factory=list)
    used: list[set[tuple[int, int]]] = field(default_factory=list)  # the steps that had a say

    @property
    def games(self) -> int:
        return len(self.scores)

    @property
    def mean(self) -> float:
        return float(np.mean(self.scores))


class Trials:
    """Plays one side's candidates against fixed opponents."""

    def __init__(
        self, sim: Simulator, rules: Ruleset, agents: dict[str, AgentSpec], side: str
    ) -> None:
        self.sim = sim
        self.rules = rules
        self.agents = agents
        self.side = side
        self.landmarks: list[list[str]] = []  # of each game with no plan
        self.turns: list[int] = []  # how long each of those was
        self._steps = sim.steps_per_game
        self._games = 1

    def candidate(self, plan: Plan) -> Candidate:
        return Candidate(plan, self.agents[self.side])

    def games_until(self, deadline: float) -> int:
        """How many more games there is room for, before `sim.steps` reaches the deadline."""
        return max(0, int((deadline - self.sim.steps) * self._games / self._steps))

    def part_of(self, deadline: float, share: float) -> float:
        """The deadline for a share of the steps that are left."""
        return self.sim.steps + share * (deadline - self.sim.steps)

    def play(self, wanted: Sequence[tuple[Candidate, list[int]]]) -> None:
        by_base: dict[int, list[tuple[Candidate, int]]] = {}
        for candidate, seeds in wanted:
            by_base.setdefault(id(candidate.base), []).extend((candidate, seed) for seed in seeds)
        chunks = [
            games[at : at + GAMES_PER_JOB]
            for games in by_base.values()
            for at in range(0, len(games), GAMES_PER_JOB)
        ]
        parts = self.sim.arena(self.rules).run([self._job(chunk) for chunk in chunks])
        for chunk, part in zip(chunks, cast(list[Observed], parts), strict=True):
            self._record([candidate for candidate, _ in chunk], part)

    def _job(self, chunk: list[tuple[Candidate, int]]) -> PlanJob:
        seeds: dict[Candidate, list[int]] = {}
        for candidate, seed in chunk:
            seeds.setdefault(candidate, []).append(seed)
        trials = [(candidate.plan, own) for candidate, own in seeds.items()]
        return PlanJob(
            self.rules.recipe, self.agents | {self.side: chunk[0][0].base}, self.side, trials
        )

    def _record(self, candidates: list[Candidate], part: Observed) -> None:
        self._steps += float(part.steps.sum())
        self._games += len(part)
        scores = part.score(seats_of(self.rules, self.side))
        for game, candidate in enumerate(candidates):
            candidate.seeds.append(part.seeds[game])
            candidate.scores.append(float(scores[game]))
            candidate.events.append(part.events[game])
            candidate.used.append({(group, stage) for group, stage in part.used[game]})
            if not candidate.plan:
                self.landmarks.append(part.landmarks[game])
                self.turns.append(int(part.turns[game]))
