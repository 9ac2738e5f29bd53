"""The search for one side's plans: coverage-guided fuzzing, with a race for whatever wins."""

import heapq
import math
from collections import deque
from collections.abc import Iterable
from random import Random
from typing import Final, NamedTuple

import numpy as np

from wargym_agents.plan.stages import Plan
from wargym_training.audit.hunt.goals import Goals
from wargym_training.audit.hunt.mutations import (
    Mutator,
    also_taking,
    ideas_of,
    pruned,
    reductions,
    size_of,
)
from wargym_training.audit.hunt.observing import OFFERED
from wargym_training.audit.hunt.proposals import Proposer, simplest_plans
from wargym_training.audit.hunt.trials import Candidate, Trials, key_of
from wargym_training.audit.hunt.vocabulary import NEVER_WORTH_A_STEP, Vocabulary
from wargym_training.learn.evaluator import SeedStream

NEW_PLANS: Final = 32  # in a round
MAX_RACE: Final = 32  # games
LEAST_GAIN: Final = 0.35  # a plan plays on while it gains this much
PLAIN_GAIN: Final = 0.6  # or this much, if nothing unusual happens in most of its games
RETRIES: Final = 3  # games that an elite may be given, to tell whether it reached its goal by luck
PRIOR_GAMES: Final = 6.0  # how strongly a plan is presumed to be no better than usual play
COST_OF_A_WORD: Final = 0.02
LEADERS: Final = 40  # the best plans, which are sorted into families
FAMILIES: Final = 4
CUTS: Final = 5  # shorter forms that are tried of a plan which has run a whole race
CLEAR_GAIN: Final = 0.75  # of the most that the side could gain: there is no need to look further


class Entry(NamedTuple):
    """A new plan, its first game, and any goal that it seeks."""

    plan: Plan
    seed: int
    goal: int | None = None


def _are_kin(one: Candidate, other: Candidate) -> bool:
    return not ideas_of(one.plan).isdisjoint(ideas_of(other.plan))


class PlanSearch:
    def __init__(self, trials: Trials, usual: Candidate, unit: float, seeds: SeedStream) -> None:
        self.trials = trials
        self.seeds = seeds
        self.rng = Random(seeds.next_seed())
        self.words = Vocabulary(trials, usual, self.rng)
        self.proposer = Proposer(self.words, self.rng)
        self.mutator = Mutator(self.proposer)
        self.goals = Goals(trials.rules, usual, unit)
        self.candidates: dict[bytes, Candidate] = {}
        self.worths: dict[Candidate, float] = {}
        self.racing: list[Candidate] = []
        self.leads: deque[Entry] = deque()  # to be followed up before anything else
        self.simplest = deque(simplest_plans(self.words))

    def suggest(self, plans: Iterable[Plan]) -> None:
        self.leads += [Entry(plan, self.seeds.next_seed()) for plan in plans]

    def run(self, deadline: float, headroom: float) -> None:
        """Until `sim.steps` nears the deadline, or a plan takes most of the possible gain."""
        start = self.trials.sim.steps
        while (room := self.trials.games_until(deadline)) >= 2:
            progress = (self.trials.sim.steps - start) / (deadline - start)
            best = self.best(1)
            is_clear = (
                best
                and best[0].games >= MAX_RACE
                and best[0].mean - self.goals.usual_score >= CLEAR_GAIN * headroom
            )
            if (is_clear and progress >= 0.5) or not self._round(room, progress):
                return

    def best(self, count: int) -> list[Candidate]:
        return heapq.nlargest(count, self.worths, key=self.worths.__getitem__)

    def families(self) -> list[list[Candidate]]:
        """The best plans, by their likeness to a champion, so that one idea cannot hide another."""
        families: list[list[Candidate]] = []
        for candidate in self.best(LEADERS):
            kin = next((f for f in families if _are_kin(f[0], candidate)), None)
            if kin is not None:
                kin.append(candidate)
            elif len(families) < FAMILIES:
                families.append([candidate])
        return families

    def _round(self, room: int, progress: float) -> bool:
        wanted = []
        for candidate in sorted(self.racing, key=lambda one: -self.worths[one]):
            games = min(candidate.games, room)
            wanted += [(candidate, self.seeds.next_game_seeds(games))] * (games > 0)
            room -= games
        entries = self._entries(min(room, NEW_PLANS), progress)
        fresh = [(self.candidates[key_of(entry.plan)], [entry.seed]) for entry in entries]
        self.trials.play([*wanted, *fresh])
        for entry, (candidate, _) in zip(entries, fresh, strict=True):
            self.goals.add_game(candidate.scores[-1], candidate.events[-1], entry.goal)
        self.goals.find_echoes()
        gains = {candidate: self._weigh(candidate) for candidate, _ in [*wanted, *fresh]}
        champions = [family[0] for family in self.families()]
        gaining = [one for one, gain in gains.items() if gain >= self._bar(one, champions)]
        self.racing = [one for one in gaining if one.games < MAX_RACE]
        for one in gaining:
            self.suggest(reductions(pruned(one))[:CUTS] if one.games >= MAX_RACE else [])
        return bool(gains)

    def _bar(self, candidate: Candidate, champions: list[Candidate]) -> float:
        """What it must gain to stay in the race, which is never less than its family's best."""
        if not any(candidate.used):  # it has been usual play, and any gain is luck
            return math.inf
        shares = self.goals.reached(np.array(candidate.events)).mean(axis=0)
        least = LEAST_GAIN if (shares[~self.goals.echoes] >= 0.5).any() else PLAIN_GAIN
        return max([least, *(self.worths[c] for c in champions if _are_kin(c, candidate))])

    def _weigh(self, candidate: Candidate) -> float:
        """Take in a candidate's games, and return its mean gain."""
        total = sum(map(self.goals.value, candidate.scores, candidate.events))
        worth = total / (candidate.games + PRIOR_GAMES) - COST_OF_A_WORD * size_of(candidate.plan)
        self.worths[candidate] = worth
        firsts = self.goals.offer(candidate, worth)
        for (sort, tag), column in self.goals.columns.items() if firsts else ():
            is_new = tag not in self.words.offered and tag not in NEVER_WORTH_A_STEP
            if sort == OFFERED and column in firsts and is_new:
                self.words.untaken[tag] = 0.3
                plan = also_taking(pruned(candidate), tag)
                self.leads.append(Entry(plan, self._seed_reaching(candidate, column)))
        return total / candidate.games

    def _seed_reaching(self, candidate: Candidate, goal: int) -> int:
        return candidate.seeds[int(np.argmax([events[goal] for events in candidate.events]))]

    def _entries(self, count: int, progress: float) -> list[Entry]:
        entries: dict[bytes, Entry] = {}
        leaders = [one for family in self.families() for one in family[:2]]
        drawn = self.goals.draw(self.rng, 4 * count)
        for _ in range(4 * count):  # some will have been tried already
            entry = self._entry(progress, leaders, drawn)
            key = key_of(entry.plan)
            known = self.candidates.get(key)
            if entry.plan and (
                known is None or (known.games < RETRIES and known not in self.racing)
            ):
                self.candidates[key] = known or self.trials.candidate(entry.plan)
                entries.setdefault(key, entry)
            if len(entries) == count:
                break
        return list(entries.values())

    def _entry(
        self, progress: float, leaders: list[Candidate], drawn: list[tuple[int, Candidate]]
    ) -> Entry:
        rng, seed = self.rng, self.seeds.next_seed()
        if self.leads:
            return self.leads.popleft()
        draw = rng.random()
        if draw < 0.7 - 0.5 * progress or len(drawn) < 2:
            is_simple = self.simplest and rng.random() < 0.75
            return Entry(self.simplest.popleft() if is_simple else self.proposer.plan(), seed)
        goal, parent = drawn.pop()
        mate = rng.choice(self.goals.visitors[goal]) if rng.random() < 0.6 else rng.choice(drawn)[1]
        if draw > 0.95 - 0.15 * progress:
            leader = leaders[min(rng.randrange(len(leaders)), rng.randrange(len(leaders)))]
            return Entry(self.mutator.mutant(leader, mate, self.goals.waits(leader, rng)), seed)
        if parent.games == 1 and rng.random() < 0.4:
            return Entry(parent.plan, seed, goal)
        return Entry(self.mutator.mutant(parent, mate, self.goals.waits(parent, rng)), seed, goal)
