"""Evaluating one side's agents against a fixed opponent, on common seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.dice import derive_seed
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy
from wargym_agents.orders import Orders, under_orders
from wargym_agents.playbook.book import Playbook, Terms, term_row
from wargym_agents.playbook.player import PlaybookPlayer
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import (
    Arena,
    Lineup,
    build_policies,
    game_seeds,
    lineup_of,
    play_games,
    seats_of,
)
from wargym_training.arena.narrowing import narrowed, play_with_luck
from wargym_training.arena.results import Floats, Results

# What a search maximises in each game, given the results and the learner's seats.
Objective = Callable[[Results, list[int]], Floats]
TRIALS_PER_JOB: Final = 20


@dataclass(frozen=True)
class TrialJob:
    """One game for each row of `weights`, which are multiples of the terms' own."""

    recipe: Recipe
    lineup: Lineup
    seats: list[int]
    terms: Terms
    weights: Floats
    seeds: list[int]
    orders: Orders = ()

    def run(self) -> Results:
        rules = build_ruleset(self.recipe)
        others = build_policies(rules, self.lineup)
        rows = [term_row(term) for term in self.terms]

        def policies(multiples: list[float]) -> list[Policy]:
            own = [
                (*row[:3], row[3] * m, *row[4:])
                for row, m in zip(rows, multiples, strict=True)
                if m
            ]
            free = PlaybookPlayer(rules.name, dict.fromkeys(rules.sides, own))
            player = under_orders(free, self.orders)
            return [player if seat in self.seats else other for seat, other in enumerate(others)]

        return play_games(rules, zip(self.seeds, map(policies, self.weights.tolist()), strict=True))


@dataclass(frozen=True)
class Evaluator:
    """`opponent` plays every seat that is not the side's. The side's agents obey `orders`."""

    arena: Arena
    side: str
    opponent: AgentSpec
    objective: Objective = Results.score
    orders: Orders = ()

    @property
    def rules(self) -> Ruleset:
        return self.arena.rules

    @property
    def seats(self) -> list[int]:
        return seats_of(self.rules, self.side)

    def agent(self, terms: Terms, name: str = "playbook") -> AgentSpec:
        return AgentSpec(name, Playbook(scenario=self.rules.name, sides={self.side: terms}))

    def lineup(self, agent: AgentSpec) -> Lineup:
        return lineup_of(self.rules, {"all": self.opponent, self.side: agent.under(self.orders)})

    def play(self, agents: Sequence[AgentSpec], seeds: list[int]) -> list[Results]:
        return self.arena.play_each([self.lineup(agent) for agent in agents], seeds)

    def values(self, agents: Sequence[AgentSpec], seeds: list[int]) -> list[Floats]:
        """The objective for each agent, game by game."""
        return [self.objective(results, self.seats) for results in self.play(agents, seeds)]

    def narrowed_scores(self, agent: AgentSpec, seeds: list[int]) -> Floats:
        """Each game's score, less some of its luck. Only their mean stands for anything."""
        results, luck = play_with_luck(self.arena, self.lineup(agent), seeds)
        return narrowed(results.score(self.seats), luck)

    def best(self, candidates: Sequence[Terms], seeds: list[int]) -> Terms:
        """The one that does best on these seeds; the earliest on a tie."""
        values = self.values([self.agent(terms) for terms in candidates], seeds)
        return candidates[int(np.argmax([value.mean() for value in values]))]

    def trials(self, terms: Terms, weights: Floats, seeds: list[int]) -> Results:
        """One game for each seed, with the terms' weights multiplied by that row of `weights`."""
        shared = (self.rules.recipe, self.lineup(AgentSpec.parse("passive")), self.seats, terms)
        parts = [slice(at, at + TRIALS_PER_JOB) for at in range(0, len(seeds), TRIALS_PER_JOB)]
        jobs = [TrialJob(*shared, weights[part], seeds[part], self.orders) for part in parts]
        return Results.joined(self.arena.run(jobs))

    def games_for(self, steps: float, least: int = 4) -> int:
        """How many games some engine steps will buy, going by those played so far."""
        return max(least, int(steps / max(1.0, self.arena.steps_per_game)))


class SeedStream:
    """A reproducible stream of seeds. Each method takes the next one, so none is used twice."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.used = 0

    def next_seed(self) -> int:
        self.used += 1
        return derive_seed(self.seed, -self.used) >> 31

    def next_game_seeds(self, count: int) -> list[int]:
        return game_seeds(self.next_seed(), count)

    def next_rng(self) -> np.random.Generator:
        return np.random.default_rng(self.next_seed())
