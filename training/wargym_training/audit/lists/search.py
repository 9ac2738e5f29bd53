"""Surrogate-assisted MAP-Elites over army lists.

Each kind of list keeps its own elite. A generation's lists are played as one pool, from which each
game draws, since a ruleset for each would cost as much as its few games.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice, product
from random import Random
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.data.armies.building import build_army
from wargym.data.armies.factions import factions
from wargym.data.armies.pool import ArmyPool
from wargym.data.armies.sources import MAX_ARMIES
from wargym.rules.missions.muster import army_of
from wargym_agents.specs import AgentSpec
from wargym_training.arena.results import Floats
from wargym_training.audit.games.series import Series, extend
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.lists.breeding import ArmyData, BreedJob, DrawJob
from wargym_training.audit.lists.features import features_of, kind_of
from wargym_training.audit.lists.field import AUDITED, PLAYER, Field, army_setting_of
from wargym_training.audit.lists.surrogate import Surrogate, merit
from wargym_training.learn.evaluator import SeedStream

# Shares of the steps. The finals take what is left.
FIELD_SHARE: Final = 0.08
RANDOM_SHARE: Final = 0.2
BREEDING_SHARE: Final = 0.54
GENERATIONS: Final = 8
FINALISTS: Final = (8, 3)  # in each round
GAMES_PER_LIST: Final = 5  # in each mission
PARENTS: Final = 12
TEMPERATURE: Final = 0.4
COST_MARGIN: Final = 1.2  # the next lists' games may be longer than the last ones'
HOPELESS: Final = 0.1  # a merit that is not worth a final


class Candidate:
    """A list for one side, with its games and its total score in each mission."""

    def __init__(self, side: str, data: ArmyData, number: int, missions: int) -> None:
        self.side = side
        self.data = data | {"source": f"list {number}"}
        self.army = build_army(self.data)
        self.features = features_of(self.army, side)
        self.games = np.zeros(missions)
        self.totals = np.zeros(missions)
        self.counters: Counter[str] = Counter()  # totals, in the audited game
        self.scores = np.zeros(missions)  # as the surrogate estimates them
        self.merit = 0.0


class ListEvolution:
    def __init__(self, sim: Simulator, field: Field, seeds: SeedStream) -> None:
        self.sim = sim
        self.field = field
        self.seeds = seeds
        self.missions = field.missions
        self.candidates: list[Candidate] = []
        self.unbred: list[Candidate] = []  # the random ones, which show what is typical
        self.usual: dict[str, Floats] = {}  # the field's scores, by side and then by mission
        self.usual_counters: dict[str, float] = {}
        self._steps_per_game = sim.steps_per_game

    def run(self, steps: float) -> list[Candidate]:
        """The best of each kind that reached the finals, the best first."""
        deadline = self.sim.steps + steps
        self._play_field(steps * FIELD_SHARE)
        self.unbred = self._draw(self._lists_for(steps * RANDOM_SHARE))
        if not self.unbred:
            return []
        surrogate = self._play(self.unbred, steps * RANDOM_SHARE)
        for _ in range(GENERATIONS):
            each = steps * BREEDING_SHARE / GENERATIONS
            surrogate = self._play(self._breed(surrogate, self._lists_for(each)), each)
        finalists = self.elites()
        for done, count in enumerate(FINALISTS):
            finalists = [one for one in finalists[:count] if one.merit > HOPELESS]
            self._play(finalists, (deadline - self.sim.steps) / (len(FINALISTS) - done))
            finalists.sort(key=lambda one: -one.merit)
        return finalists

    def elites(self) -> list[Candidate]:
        best: dict[object, Candidate] = {}
        for one in sorted(self.candidates, key=lambda one: -one.merit):
            best.setdefault((one.side, kind_of(one.army)), one)
        return list(best.values())

    def _games_for(self, steps: float) -> int:
        """In each mission."""
        return int(steps / (COST_MARGIN * self._steps_per_game * len(self.missions)))

    def _lists_for(self, steps: float) -> int:
        return min(MAX_ARMIES, max(1, self._games_for(steps) // GAMES_PER_LIST))

    def _series(self, mission: str, side: str, rules: Ruleset, seed: int) -> Series:
        return Series(rules, {"all": AgentSpec.parse(PLAYER)}, self.field.seat(mission, side), seed)

    def _extend(self, wanted: Sequence[tuple[Series, int]]) -> None:
        before = self.sim.steps
        extend(self.sim, wanted)
        if games := sum(count for _, count in wanted):
            self._steps_per_game = (self.sim.steps - before) / games

    def _play_field(self, steps: float) -> None:
        first, second = self.field.rules.sides
        seed, games = self.seeds.next_seed(), max(1, self._games_for(steps))
        each = [self._series(m, first, self.field.ruleset(m, {}), seed) for m in self.missions]
        self._extend([(series, games) for series in each])
        scores = np.array([series.scores.mean() for series in each])
        self.usual = {first: scores, second: -scores}
        means = each[0].results.counters.mean(axis=0).tolist()
        self.usual_counters = dict(zip(each[0].rules.counter_names, means, strict=True))

    def _draw(self, count: int) -> list[Candidate]:
        recipe, points = self.field.rules.recipe, self.field.points
        kinds = islice(cycle(product(factions(), self.field.rules.sides)), count)
        return self._make(
            [
                DrawJob(recipe, side, faction, points[side], self.seeds.next_seed())
                for faction, side in kinds
            ]
        )

    def _breed(self, surrogate: Surrogate, count: int) -> list[Candidate]:
        elites, recipe = self.elites()[:PARENTS], self.field.rules.recipe
        weights = [1 / rank for rank in range(1, len(elites) + 1)]
        jobs = []
        for parent in Random(self.seeds.next_seed()).choices(elites, weights, k=count):
            side, seed = parent.side, self.seeds.next_seed()
            model = surrogate.sample(seed, TEMPERATURE)
            jobs.append(BreedJob(recipe, side, parent.data, model, self.usual[side], seed))
        return self._make(jobs)

    def _make(self, jobs: Sequence[DrawJob | BreedJob]) -> list[Candidate]:
        results: list[ArmyData | None] = list(self.sim.workers.run(jobs))
        made = []
        for side in self.field.rules.sides:
            lists = [a for job, a in zip(jobs, results, strict=True) if a and job.side == side]
            for data in self.field.allowed(side, lists):
                made.append(Candidate(side, data, len(self.candidates), len(self.missions)))
                self.candidates.append(made[-1])
        return made

    def _play(self, lists: list[Candidate], steps: float) -> Surrogate:
        """Play these against the field, and then estimate every list afresh."""
        batch = []
        for side in self.field.rules.sides:
            pool = [one.data for one in lists if one.side == side]
            seed = self.seeds.next_seed()
            games = self._games_for(steps) * len(pool) // max(1, len(lists))
            for mission in self.missions if games > 0 else []:
                rules = self.field.ruleset(mission, {side: pool})
                batch.append((mission, self._series(mission, side, rules, seed), games))
        self._extend([(series, games) for _, series, games in batch])
        for mission, series, _ in batch:
            self._credit(mission, series, lists)
        everyone = self.candidates
        surrogate = Surrogate(
            [one.features for one in everyone],
            np.array([one.games for one in everyone]),
            np.array([one.totals for one in everyone]),
        )
        for one, scores in zip(everyone, surrogate.scores, strict=True):
            one.scores, one.merit = scores, merit(scores, self.usual[one.side])
        return surrogate

    def _credit(self, mission: str, series: Series, lists: list[Candidate]) -> None:
        """Give each game to the list that its seed drew."""
        rules, results, at = series.rules, series.results, self.missions.index(mission)
        setting = army_setting_of(rules, series.side)
        assert setting is not None
        pool, by_source = army_of(setting, rules.settings), {c.army.source: c for c in lists}
        for seed, score, counters in zip(
            results.seeds, series.scores, results.counters.tolist(), strict=True
        ):
            one = by_source[(pool.draw(seed) if isinstance(pool, ArmyPool) else pool).source]
            one.games[at] += 1
            one.totals[at] += score
            if mission == AUDITED:
                one.counters.update(dict(zip(rules.counter_names, counters, strict=True)))
