"""Goals: the events that usual play seldom reaches, and the plans that come nearest to each.

This is the corpus and the power schedule of a coverage-guided fuzzer. A goal gets more of the
search the less usual play reaches it, and the better the games went in which it was reached.
"""

import heapq
from collections import defaultdict
from random import Random
from typing import Final

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from wargym.core.ruleset import Ruleset
from wargym_agents.plan.stages import Until
from wargym_training.audit.hunt.mutations import size_of
from wargym_training.audit.hunt.observing import (
    BORNE,
    LEAD,
    MARKED,
    OFFERED,
    PEAK,
    TAKEN,
    event_columns,
    own_columns,
)
from wargym_training.audit.hunt.trials import Candidate, Events

SELDOM: Final = 0.06  # an event that is in fewer of the usual games is a goal however small
UNCOMMON: Final = 0.5
# A goal's weight: for an event that is seldom, uncommon or common in usual play.
NOVELTY: Final = (3.0, 2.0, 0.6)
BASE_GAME: Final = 0.12  # and how much less it weighs if the scenario did not add it
ECHO: Final = 0.3  # or if it is just what follows from taking one option
LEAD_WEIGHTS: Final = {"points": 0.2, "wounds": 0.1}
PRIOR_GAMES: Final = 4.0
GREED: Final = 1.5  # a goal's weight grows by e to this power for each unit of value
PATIENCE: Final = 16.0  # mutants that take a goal no further, before its weight halves
PARENTS: Final = 5  # for each goal: so many that reach it furthest, and so many that gain most


class Goals:
    def __init__(self, rules: Ruleset, usual: Candidate, unit: float) -> None:
        """`unit` is the score that counts as 1: a win, where scores are results."""
        events, is_own = np.array(usual.events), own_columns(rules)
        self.columns = event_columns(rules)
        self.names = list(self.columns)
        self.usual_score, self.unit = usual.mean, unit
        self.centre, self.spread = events.mean(axis=0), events.std(axis=0)
        share, sorts = (events != 0).mean(axis=0), np.array([sort for sort, _ in self.columns])
        is_seldom, is_uncommon = share < SELDOM, share < UNCOMMON
        self.bar = np.where(is_seldom, 0.0, self.centre + 2.0 * self.spread)
        self.tags = np.flatnonzero(sorts == TAKEN)
        self.tag_bar = self.bar[self.tags]
        # A plan can simply take an option, and more sightings mean only a longer life.
        self.bar[(sorts == TAKEN) | (np.isin(sorts, [BORNE, OFFERED]) & ~is_uncommon)] = np.inf
        self.bar[~is_own & ~is_seldom] = np.inf
        self.novelty = np.select([is_seldom, is_uncommon, True], NOVELTY)
        self.novelty *= np.where(is_own, 1.0, BASE_GAME)
        self.is_notable = is_own & is_uncommon
        self.counters = {counter.name for counter in rules.counters}

        count = len(self.columns)
        self.games, self.total = 0, 0.0
        self.hits, self.hit_total = np.zeros((2, count))
        # Of the games that had reason to reach each goal: how many there were, and how many did.
        self.tries, self.returns = np.zeros((2, count))
        self.stale = np.zeros(count)  # mutants since it was last reached further
        self.tag_hits = np.zeros(len(self.tags))  # games in which a tag was taken unusually often
        self.joint_hits = np.zeros((count, len(self.tags)))
        self.echoes = np.zeros(count, dtype=bool)
        self.levels: dict[int, dict[Candidate, float]] = defaultdict(dict)  # how far each goes
        for score, row in zip(usual.scores, usual.events, strict=True):
            self.add_game(score, row)

    def reached(self, events: Events) -> NDArray[np.bool_]:
        return np.asarray(events > self.bar)

    def often_reached(self, candidate: Candidate) -> NDArray[np.bool_]:
        """In half of its games or more."""
        return np.asarray(self.reached(np.array(candidate.events)).mean(axis=0) >= 0.5)

    def value(self, score: float, events: Events) -> float:
        """A game's gain over usual play. Its margins count a little, as they are less noisy."""
        value = (score - self.usual_score) / self.unit
        for name, weight in LEAD_WEIGHTS.items():
            column = self.columns[LEAD, name]
            lead = (events[column] - self.centre[column]) / max(1.0, self.spread[column])
            value += weight * float(np.tanh(lead / 2.0)) * 2.0
        return value

    def add_game(self, score: float, events: Events, sought: int | None = None) -> None:
        """Count any game but those of a race, which would favour whatever wins."""
        reached, value = self.reached(events), self.value(score, events)
        self.games, self.total = self.games + 1, self.total + value
        self.hits += reached
        self.hit_total += reached * value
        taken = events[self.tags] > self.tag_bar
        self.tag_hits += taken
        self.joint_hits[reached] += taken
        if sought is not None:
            self.tries[sought] += 1
            self.stale[sought] += 1
            self.returns[sought] += reached[sought]

    def add_rematch(self, candidate: Candidate) -> None:
        """A plan's second game shows which of its first game's goals were more than luck."""
        first, second = map(self.reached, candidate.events[:2])
        self.tries += first
        self.returns += first & second

    def find_echoes(self) -> None:
        """The goals that need one option and little else, such as deep striking's marks."""
        needs = self.joint_hits >= 0.8 * self.hits[:, None]
        brings = self.joint_hits >= np.maximum(2.0, 0.25 * self.tag_hits)
        self.echoes = np.asarray((needs & brings).any(axis=1))

    def wait_for(self, candidate: Candidate, goal: int) -> Until:
        """For a mark or a counter, at the value that it reached in the candidate's last game."""
        (sort, name), most = self.names[goal], int(np.clip(candidate.events[-1][goal], 1, 100))
        until = Until(mark=name) if sort == MARKED else Until(counter=name)
        return replace(until, at_least=most)

    def waits(self, candidate: Candidate, rng: Random) -> list[Until]:
        """For the unusual marks and counters of its last game, at some value that they reached."""
        waits = []
        for goal in map(int, np.flatnonzero(self.reached(candidate.events[-1]))):
            sort, name = self.names[goal]
            if sort == MARKED or (sort == PEAK and name in self.counters):
                until = self.wait_for(candidate, goal)
                if until.at_least > 1 or sort == PEAK or not self.echoes[goal]:
                    value = rng.choice([until.at_least, rng.randint(1, until.at_least)])
                    waits.append(replace(until, at_least=value))
        return waits

    def offer(self, candidate: Candidate) -> list[int]:
        """Record how far a candidate takes each goal. Returns those that it now takes furthest."""
        excess = np.maximum(0.0, np.array(candidate.events) - self.bar)
        # One lucky game counts for little, and the shorter of two equals is ahead.
        levels = np.sqrt(excess).sum(axis=0) / (candidate.games + 1.0)
        levels *= 1.0 - 0.03 * size_of(candidate.plan)
        is_regular, leading = (excess > 0.0).mean(axis=0) >= 1 / 3, []
        for goal in map(int, np.flatnonzero(levels > 0.0)):
            others = self.levels[goal]
            others.pop(candidate, None)
            if is_regular[goal]:
                record = max(others.values(), default=0.0)
                others[candidate] = float(levels[goal])
                leading += [goal] * bool(levels[goal] > record)
                self.stale[goal] *= 0.5 if levels[goal] > 1.1 * record else 1.0
        return leading

    def weights(self) -> NDArray[np.float64]:
        """What reaching each goal seems to be worth, how new it is, and whether a plan can."""
        typical = self.total / max(1, self.games)
        hope = (self.hit_total - typical * self.hits) / (self.hits + PRIOR_GAMES)
        # A loss says little, since the first half of a winning combination is often a cost.
        hope = np.maximum(0.0, hope) + 0.25 * np.minimum(0.0, hope)
        control = (self.returns + 0.6) / (self.tries + 2.0)  # low if it merely follows from winning
        novelty = self.novelty * np.where(self.echoes, ECHO, 1.0)
        return np.asarray(np.exp(GREED * hope) * control * novelty / (1.0 + self.stale / PATIENCE))

    def draw(
        self, rng: Random, worths: dict[Candidate, float], count: int
    ) -> list[tuple[int, list[Candidate]]]:
        """Goals by weight, each with plans to build on. Goals that share an elite count once."""
        weights, chiefs = self.weights(), {}
        for goal in sorted(self.levels, key=lambda goal: weights[goal]):
            if levels := self.levels[goal]:
                furthest = heapq.nlargest(PARENTS, levels, key=levels.__getitem__)
                richest = heapq.nlargest(PARENTS, levels, key=worths.__getitem__)
                parents = [one for pair in zip(furthest, richest, strict=True) for one in pair]
                chiefs[furthest[0]] = goal, parents
        goals = list(chiefs.values())
        return rng.choices(goals, [weights[goal] for goal, _ in goals], k=count) if goals else []
