"""Self-play by policy-space response oracles (PSRO).

Each side keeps a population of agents, and an empirical payoff table gives a Nash mixture of each.
The sides take turns to add a best response to the other's mixture.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym_agents.playbook.book import Terms
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, lineup_of, seats_of
from wargym_training.arena.results import Floats
from wargym_training.arena.stats import nash
from wargym_training.learn.best_response import (
    REFERENCE_BOT,
    Oracle,
    WarmStart,
    best_response,
    warm_start,
)
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.evolution import Evolved

INITIAL_AGENTS: Final = ["greedy", "tactician"]
PAYOFF_SHARE: Final = 0.14


def require_opposed_sides(rules: Ruleset) -> None:
    if len({rules.team_of(side) for side in rules.sides}) != len(rules.sides):
        raise UserError(f"Self-play needs one side on each team; {rules.name} has allied sides.")


@dataclass
class Population:
    """One side's agents, and the weight of each in its mixture."""

    side: str
    warm_start: WarmStart
    agents: list[AgentSpec]
    weights: Floats
    playbooks: dict[str, Terms] = field(default_factory=dict)
    curves: list[list[tuple[int, float]]] = field(default_factory=list)

    @property
    def mixture(self) -> AgentSpec:
        members = [(float(w), a) for w, a in zip(self.weights, self.agents, strict=True) if w > 0]
        if len(members) == 1:
            return members[0][1]
        return AgentSpec.mixing(f"{self.side}-mixture", members)


class League:
    """The state of PSRO, for two opposed sides or for one against enemies that the rules play."""

    def __init__(
        self,
        arena: Arena,
        steps: float,
        iterations: int,
        seeds: SeedStream,
        oracle: Oracle = best_response,
        advised: bool = False,
    ) -> None:
        rules = arena.rules
        require_opposed_sides(rules)
        self.arena = arena
        self.seeds = seeds
        self.iterations = iterations
        self.oracle = oracle
        self.response_steps = steps * (1.0 - PAYOFF_SHARE) / iterations / len(rules.sides)
        self.populations: list[Population] = []
        for side in rules.sides:
            warm = warm_start(
                Evaluator(arena, side, AgentSpec.parse(REFERENCE_BOT)), steps, seeds, advised
            )
            agents = [AgentSpec.parse(bot) for bot in INITIAL_AGENTS]
            self.populations.append(Population(side, warm, agents, np.eye(len(agents))[-1]))
        cells = (len(INITIAL_AGENTS) + iterations) ** len(rules.sides)
        self.payoff_seeds = seeds.next_game_seeds(
            self.evaluator(rules.sides[0]).games_for(steps * PAYOFF_SHARE / cells)
        )
        self.payoff_table: dict[tuple[str, ...], float] = {}  # the first side's mean score

    def population(self, side: str) -> Population:
        return self.populations[self.arena.rules.sides.index(side)]

    def opponents(self, side: str) -> Population | None:
        return next(
            (population for population in self.populations if population.side != side), None
        )

    def evaluator(self, side: str) -> Evaluator:
        """A side against the other's mixture."""
        other = self.opponents(side)
        return Evaluator(self.arena, side, other.mixture if other else AgentSpec.parse("passive"))

    def respond(self, evaluator: Evaluator, steps: float) -> Evolved:
        population = self.population(evaluator.side)
        known = list(population.playbooks.values())[::-1][:3]
        return self.oracle(evaluator, population.warm_start, known, steps, self.seeds)

    def run(self, announce: Callable[[str], None] = lambda text: None) -> None:
        self._solve()
        for number in range(1, self.iterations + 1):
            for population in self.populations:
                announce(f"round {number} of {self.iterations}, {population.side}")
                evaluator = self.evaluator(population.side)
                evolved = self.respond(evaluator, self.response_steps)
                name = f"{population.side}-{number}"
                population.playbooks[name] = evolved.terms
                population.agents.append(evaluator.agent(evolved.terms, name))
                population.curves.append(evolved.curve)
                self._solve()

    @property
    def payoffs(self) -> Floats:
        """The first side's mean score, by its agent and (if there is one) the other side's."""
        pairings = itertools.product(
            *([a.name for a in population.agents] for population in self.populations)
        )
        return np.array([self.payoff_table[names] for names in pairings]).reshape(
            len(self.populations[0].agents), -1
        )

    def strongest(self, side: str) -> Terms:
        """The side's learned playbook that does best against the other's mixture."""
        population, other = self.population(side), self.opponents(side)
        own = self.payoffs if population is self.populations[0] else -self.payoffs.T
        values = own @ (other.weights if other else np.ones(1))
        learned = {
            a.name: v
            for a, v in zip(population.agents, values, strict=True)
            if a.name in population.playbooks
        }
        return population.playbooks[max(reversed(learned), key=lambda name: learned[name])]

    def _solve(self) -> None:
        """Fill the gaps in the payoff table, and set the mixtures to its Nash equilibrium."""
        rules = self.arena.rules
        pairings = itertools.product(*(population.agents for population in self.populations))
        missing = [
            agents for agents in pairings if tuple(a.name for a in agents) not in self.payoff_table
        ]
        lineups = [
            lineup_of(rules, dict(zip(rules.sides, agents, strict=True))) for agents in missing
        ]
        for agents, results in zip(
            missing, self.arena.play_each(lineups, self.payoff_seeds), strict=True
        ):
            score = results.score(seats_of(rules, rules.sides[0])).mean()
            self.payoff_table[tuple(agent.name for agent in agents)] = float(score)
        for population, weights in zip(self.populations, nash(self.payoffs), strict=False):
            population.weights = weights
