"""Goals: the events that usual play seldom reaches, and the plans that come nearest to each.

This is the corpus and the power schedule of a coverage-guided fuzzer. A goal gets more of the
search the less it has been reached, and the better the games went in which it was.
"""

from collections import defaultdict, deque
from random import Random
from typing import Final

import numpy as np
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
)
from wargym_training.audit.hunt.trials import Candidate, Events

NOVELTY: Final = 3.0  # how much more a goal weighs if usual play never comes near it
ECHO: Final = 0.12  # and how much less, if it is just what follows from taking one option
COUNTER: Final = 2.0  # games are won on counters
RARE: Final = 10.0  # games: a goal that so many have reached unsought weighs half
VISITORS: Final = 12  # the latest plans to reach a goal, which are crossed with its elite
SELDOM: Final = 0.06  # an event that is in fewer of the usual games is a goal however small
LEAD_WEIGHTS: Final = {"points": 0.2, "wounds": 0.1}
PRIOR_GAMES: Final = 3.0
GREED: Final = 2.0  # a goal's weight grows by e to this power for each unit of value
PATIENCE: Final = 16.0  # mutants that take a goal no further, before its weight halves


class Goals:
    def __init__(self, rules: Ruleset, usual: Candidate, unit: float) -> None:
        """`unit` is the score that counts as 1: a win, where scores are results."""
        events = np.array(usual.events)
        self.columns = event_columns(rules)
        self.usual_score, self.unit = usual.mean, unit
        self.centre, self.spread = events.mean(axis=0), events.std(axis=0)
        is_seldom = (events != 0).mean(axis=0) < SELDOM
        self.bar = np.where(is_seldom, 0.0, events.max(axis=0) + self.spread)
        self.novelty = np.where(events.any(axis=0), 1.0, NOVELTY)
        self.tags = [column for (sort, _), column in self.columns.items() if sort == TAKEN]
        self.tag_bar = self.bar[self.tags]
        self.counters = {counter.name for counter in rules.counters}
        for (sort, _), column in self.columns.items():
            self.novelty[column] *= COUNTER if sort == PEAK else 1.0
            # A plan can simply take an option, and more sightings mean only a longer life.
            if sort == TAKEN or (sort in (BORNE, OFFERED) and not is_seldom[column]):
                self.bar[column] = np.inf

        count = len(self.columns)
        self.games, self.total = 0, 0.0
        self.hits, self.hit_total = np.zeros(count), np.zeros(count)
        # Of the mutants that sought each goal: how many, how many reached it, and their value.
        self.tries, self.returns, self.try_total = np.zeros((3, count))
        self.stale = np.zeros(count)  # those since it was last reached further
        self.tag_hits = np.zeros(len(self.tags))  # games in which a tag was taken unusually often
        self.joint_hits = np.zeros((count, len(self.tags)))
        self.echoes = np.zeros(count, dtype=bool)
        self.visitors: dict[int, deque[Candidate]] = defaultdict(lambda: deque(maxlen=VISITORS))
        self.levels = np.zeros(count)
        self.elites: dict[int, Candidate] = {}  # those that reach each goal furthest
        self.earners: dict[int, tuple[float, Candidate]] = {}  # and those that gain most with it
        for score, row in zip(usual.scores, usual.events, strict=True):
            self.add_game(score, row)

    def reached(self, events: Events) -> NDArray[np.bool_]:
        return np.asarray(events > self.bar)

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
            self.try_total[sought] += value

    def find_echoes(self) -> None:
        """The goals that need one option and little else, such as deep striking's marks."""
        needs = self.joint_hits >= 0.8 * self.hits[:, None]
        brings = self.joint_hits >= np.maximum(2.0, 0.25 * self.tag_hits)
        self.echoes = np.asarray((needs & brings).any(axis=1))

    def waits(self, candidate: Candidate, rng: Random) -> list[Until]:
        """For the unusual marks and counters of its last game, at some value that they reached."""
        events, waits = candidate.events[-1], []
        names = list(self.columns)
        for column in map(int, np.flatnonzero(self.reached(events))):
            (sort, name), most = names[column], int(min(events[column], 100))
            value = rng.choice([most, rng.randint(1, max(1, most))])
            if sort == MARKED and (most > 1 or not self.echoes[column]):
                waits.append(Until(mark=name, at_least=value))
            elif sort == PEAK and name in self.counters:
                waits.append(Until(counter=name, at_least=value))
        return waits

    def offer(self, candidate: Candidate, worth: float) -> list[int]:
        """Keep a candidate wherever it is the best yet. Returns the goals that it is first to."""
        excess = np.maximum(0.0, np.array(candidate.events) - self.bar)
        sureness = candidate.games / (candidate.games + 0.3)
        # It must reach a goal in half of its games, and the shorter of two equals is kept.
        levels = (
            np.quantile(excess, 0.5, axis=0, method="higher")
            * sureness
            * (1.0 - 0.03 * size_of(candidate.plan))
        )
        firsts = []
        for goal in map(int, np.flatnonzero(levels > 0.0)):
            self.visitors[goal].append(candidate)
            firsts += [goal] * (goal not in self.elites)
            if levels[goal] > self.levels[goal] or self.elites[goal] is candidate:
                if levels[goal] > 1.1 * self.levels[goal]:
                    self.stale[goal] *= 0.5
                self.levels[goal], self.elites[goal] = levels[goal], candidate
            best, earner = self.earners.get(goal, (-np.inf, candidate))
            if worth > best or earner is candidate:
                self.earners[goal] = (worth, candidate)
        return firsts

    def weights(self) -> NDArray[np.float64]:
        """What reaching each goal seems to be worth, how rare it is, and whether a plan can."""
        typical = self.total / max(1, self.games)
        mined = (self.hit_total - typical * self.hits) / (self.hits + PRIOR_GAMES)
        # Many events follow from winning, so what mining says yields to what seeking them brings.
        games = self.tries + PRIOR_GAMES
        hope = (PRIOR_GAMES * mined + self.try_total - typical * self.tries) / games
        # A loss says little, since the first half of a winning combination is often a cost.
        hope = np.maximum(0.0, hope) + 0.25 * np.minimum(0.0, hope)
        control = (self.returns + 0.3) / (self.tries + 1.0)  # low if only luck reaches it
        rarity = self.novelty / (self.hits - self.returns + RARE)
        rarity *= np.where(self.echoes, ECHO, 1.0)
        return np.asarray(np.exp(GREED * hope) * control * rarity / (1.0 + self.stale / PATIENCE))

    def draw(self, rng: Random, count: int) -> list[tuple[int, Candidate]]:
        """Goals by weight, each with a plan to build on. Goals that share an elite count once."""
        weights, chief = self.weights(), {}
        for goal in sorted(self.elites, key=lambda goal: weights[goal]):
            chief[self.elites[goal]] = goal
        goals = list(chief.values())
        drawn = rng.choices(goals, weights[goals].tolist(), k=count) if goals else []
        return [
            (goal, self.elites[goal] if rng.random() < 0.6 else self.earners[goal][1])
            for goal in drawn
        ]
