"""The search for one side's plans: coverage-guided fuzzing, with a race for whatever wins."""

import heapq
import math
from collections import deque
from collections.abc import Iterable
from random import Random
from typing import Final, NamedTuple

import numpy as np

from wargym_agents.plan.stages import Plan
from wargym_training.arena.stats import standard_error
from wargym_training.audit.hunt.goals import Goals
from wargym_training.audit.hunt.mutations import (
    Mutator,
    also_taking,
    ideas_of,
    pruned,
    recastings,
    reductions,
    sequels,
    size_of,
)
from wargym_training.audit.hunt.observing import MARKED, OFFERED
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
FOLLOW_UPS: Final = 3  # of a goal's elites, at most, are tried with each role and sequel
HINT_GAMES: Final = 8
PROVEN: Final = 0.3  # the worth of a plan that has run a race, for more of the search to go to it
CLEAR_GAIN: Final = 0.7  # of the most that the side could gain: there is no need to look further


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
        self.followed: set[tuple[Candidate, int]] = set()  # elites, each with its goal

    def suggest(self, plans: Iterable[Plan]) -> None:
        self.leads += [Entry(plan, self.seeds.next_seed()) for plan in plans]

    def start_from(self, plans: Iterable[Plan]) -> None:
        """Plans that are known to be good, which one bad game must not put out of the race."""
        hints = {key_of(plan): self.trials.candidate(plan) for plan in plans}
        self.candidates |= hints
        self.trials.play([(one, self.seeds.next_game_seeds(HINT_GAMES)) for one in hints.values()])
        self.racing = [one for one in hints.values() if self._weigh(one) >= LEAST_GAIN]

    def run(self, deadline: float, headroom: float) -> None:
        """Until `sim.steps` nears the deadline, or a plan takes most of the possible gain."""
        start = self.trials.sim.steps
        while (room := self.trials.games_until(deadline)) >= 2:
            progress = (self.trials.sim.steps - start) / (deadline - start)
            is_clear = any(self._sure_gain(one) >= CLEAR_GAIN * headroom for one in self.best(1))
            if (is_clear and progress >= 0.4) or not self._round(room, progress):
                return

    def _sure_gain(self, candidate: Candidate) -> float:
        """The best of many plans has been lucky, so two standard errors are taken off."""
        if candidate.games < MAX_RACE:
            return 0.0
        error = standard_error(np.array(candidate.scores))
        return candidate.mean - 2.0 * error - self.goals.usual_score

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
        for one in gains:
            if one.games == 2:
                self.goals.add_rematch(one)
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
        is_unusual = (self.goals.often_reached(candidate) & self.goals.is_notable).any()
        least = LEAST_GAIN if is_unusual else PLAIN_GAIN
        return max([least, *(self.worths[c] for c in champions if _are_kin(c, candidate))])

    def _weigh(self, candidate: Candidate) -> float:
        """Take in a candidate's games, and return its mean gain."""
        total = sum(map(self.goals.value, candidate.scores, candidate.events))
        worth = total / (candidate.games + PRIOR_GAMES) - COST_OF_A_WORD * size_of(candidate.plan)
        self.worths[candidate] = worth
        for goal in self.goals.offer(candidate) if any(candidate.used) else ():
            self._follow_up(candidate, goal)
        return total / candidate.games

    def _follow_up(self, elite: Candidate, goal: int) -> None:
        """Take an option that it has opened, see if it was luck, and try each role and sequel."""
        (sort, name), words = self.goals.names[goal], self.words
        if sort == OFFERED and name not in (*words.untaken, *NEVER_WORTH_A_STEP):
            words.untaken[name] = 0.3
            plan = also_taking(pruned(elite), name)
            self.leads.append(Entry(plan, self._seed_reaching(elite, goal)))
        if not self.goals.is_notable[goal] or (elite, goal) in self.followed:
            return
        if elite.games == 1:
            self.suggest([elite.plan])
            return
        times = sum(goal == other for _, other in self.followed)
        if times < FOLLOW_UPS and self.goals.reached(elite.events[-1])[goal]:
            if all(elite is not other for other, _ in self.followed):
                self.suggest(recastings(pruned(elite), words.whos))
            if sort == MARKED:
                self.suggest(sequels(pruned(elite), self.goals.wait_for(elite, goal), words))
            self.followed.add((elite, goal))

    def _seed_reaching(self, candidate: Candidate, goal: int) -> int:
        return candidate.seeds[int(np.argmax([events[goal] for events in candidate.events]))]

    def _entries(self, count: int, progress: float) -> list[Entry]:
        entries: dict[bytes, Entry] = {}
        leaders = [one for family in self.families() for one in family[:2]]
        drawn = self.goals.draw(self.rng, self.worths, 4 * count)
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
        self, progress: float, leaders: list[Candidate], drawn: list[tuple[int, list[Candidate]]]
    ) -> Entry:
        rng, seed = self.rng, self.seeds.next_seed()
        if self.leads:
            return self.leads.popleft()
        if rng.random() < 0.75 - 0.55 * progress or len(drawn) < 2:
            is_simple = self.simplest and rng.random() < 0.75
            return Entry(self.simplest.popleft() if is_simple else self.proposer.plan(), seed)
        goal, parents = drawn.pop()
        parent = self._favouring_the_first(parents)
        mate = rng.choice(parents if rng.random() < 0.6 else rng.choice(drawn)[1])
        proven = [one for one in leaders if one.games >= MAX_RACE and self.worths[one] >= PROVEN]
        if rng.random() < (0.4 if proven else 0.15):
            leader = self._favouring_the_first(proven or leaders)
            return Entry(self.mutator.mutant(leader, mate, self.goals.waits(leader, rng)), seed)
        if parent.games == 1 and rng.random() < 0.3:
            return Entry(parent.plan, seed)
        return Entry(self.mutator.mutant(parent, mate, self.goals.waits(parent, rng)), seed, goal)

    def _favouring_the_first(self, ranked: list[Candidate]) -> Candidate:
        return ranked[min(self.rng.randrange(len(ranked)), self.rng.randrange(len(ranked)))]
