"""Playing plans on the workers, and recording all that each game reached."""

from dataclasses import dataclass, fields
from functools import cache, partial
from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.game import SET_UP, Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.units import Unit
from wargym.core.view import Policy, View
from wargym_agents.plan.following.player import Follower
from wargym_agents.plan.stages import Plan
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import (
    Played,
    firings_of,
    lineup_of,
    play_game,
    play_lineups,
    results_of,
)
from wargym_training.arena.results import Results
from wargym_training.audit.hunt.landmarks import landmarks_of
from wargym_training.audit.ruleset.provenance import own_rules, own_tags

# The sorts of event. Each rule, counter, mark or tag has a column of each sort that fits it.
FIRED: Final = "fired"  # how often the rule did
PEAK: Final = "peak"  # the counter's highest value
BORNE: Final = "borne"  # how often a unit was seen with the mark
MARKED: Final = "marked"  # its highest value
OFFERED: Final = "offered"  # the side's decisions that had an option with the tag
TAKEN: Final = "taken"
LEAD: Final = "lead"  # the side's, at the end, in "points" and in "wounds" left


@cache
def event_columns(rules: Ruleset) -> dict[tuple[str, str], int]:
    names = [(FIRED, rule.id) for rule in rules.listed]
    names += [(PEAK, name or f"unused {slot}") for slot, name in enumerate(rules.counter_names)]
    names += [(sort, mark) for mark in rules.mark_lives for sort in (BORNE, MARKED)]
    names += [(sort, tag.name) for tag in rules.tags for sort in (OFFERED, TAKEN)]
    names += [(LEAD, "points"), (LEAD, "wounds")]
    return {name: column for column, name in enumerate(names)}


@cache
def own_columns(rules: Ruleset) -> NDArray[np.bool_]:
    """The events that the scenario adds to the base game, old and new alike."""
    own = own_rules(rules)
    names = {(FIRED, rule.id) for rule in own}
    names |= {(sort, mark.name) for rule in own for mark in rule.marks for sort in (BORNE, MARKED)}
    names |= {(OFFERED, tag) for tag in own_tags(rules)}
    return np.array([name in names or name[0] in (PEAK, LEAD) for name in event_columns(rules)])


@dataclass(frozen=True)
class Observed(Results):
    events: NDArray[np.float32]  # by game, then by `event_columns`
    used: list[list[list[int]]]  # by game: the group and stage of each step that had a say
    landmarks: list[list[str]]  # by game, for those played with no plan


class _Observer:
    """Records one game. It sees each of the side's decisions, and the table at each new phase."""

    def __init__(self, game: Game, side: str, plan: Plan) -> None:
        self.game = game
        self.side = side
        self.is_usual = not plan
        self.follower = Follower(plan, game.rules)
        self.steps = sum(not stage.is_idle for group in plan for stage in group.stages)
        self.columns = event_columns(game.rules)
        self.events = [0.0] * len(self.columns)
        self.peaks = list(game.tallies)
        self.used: set[tuple[int, int]] = set()
        self.landmarks: set[str] = set()
        self.phase = ""

    def see_decision(self, view: View, index: int) -> None:
        game, columns, events = self.game, self.columns, self.events
        if game.phase != self.phase:
            self.phase = game.phase
            self._see_table()
        if view.side == self.side:
            options = view.asked().options
            for tag in {option.sort for option in options}:
                events[columns[OFFERED, tag.name]] += 1
            events[columns[TAKEN, options[index].tag]] += 1
            if len(self.used) < self.steps:  # after that there is nothing more to learn
                self.follower.narrow(view)
                self.follower.chose(view, index)
                self.used.update((deed.group, deed.stage) for deed in self.follower.deeds)

    def _see_table(self) -> None:
        game = self.game
        self.peaks = list(map(max, self.peaks, game.tallies))
        for unit in game.standing():
            self._see_marks(unit)
        if self.is_usual and game.phase != SET_UP and game.turn <= 2:
            self.landmarks |= landmarks_of(game, self.side)

    def _see_marks(self, unit: Unit) -> None:
        for marks in (unit.marks, unit.lead.marks):
            for mark, value in marks.items():
                self.events[self.columns[BORNE, mark]] += 1
                column = self.columns[MARKED, mark]
                self.events[column] = max(self.events[column], value)

    def row(self) -> NDArray[np.float32]:
        game, rules = self.game, self.game.rules
        row = np.array(self.events, dtype=np.float32)
        counts = [*firings_of(game), *map(max, self.peaks, game.tallies)]
        row[: len(counts)] = counts
        team = rules.team_of(self.side)
        points = game.outcome.points if game.outcome else {}
        row[self.columns[LEAD, "points"]] = sum(
            points.get(seat.name, 0.0) * (1 if seat.team == team else -1) for seat in rules.seats
        )
        row[self.columns[LEAD, "wounds"]] = sum(
            unit.wounds * (1 if unit.team == team else -1) for unit in game.units if not unit.gone
        )
        return row


class _ObservedPolicy(Policy):
    def __init__(self, policy: Policy, observer: _Observer) -> None:
        self.policy = policy
        self.observer = observer

    def reseed(self, seed: int) -> None:
        self.policy.reseed(seed)

    def act(self, view: View) -> int:
        index = self.policy.act(view)
        self.observer.see_decision(view, index)
        return index


@dataclass(frozen=True)
class PlanJob:
    """Each plan on its seeds, laid over one side's agent. An empty plan is usual play."""

    recipe: Recipe
    agents: dict[str, AgentSpec]
    side: str
    trials: list[tuple[Plan, list[int]]]

    def run(self) -> Observed:
        rules = build_ruleset(self.recipe)

        def play(plan: Plan, seed: int, policies: list[Policy]) -> tuple[Played, _Observer]:
            game = start_game(rules, seed)
            observer = _Observer(game, self.side, plan)
            return play_game(game, [_ObservedPolicy(p, observer) for p in policies]), observer

        games = []
        for plan, seeds in self.trials:
            follower = self.agents[self.side].following(plan)
            lineup = lineup_of(rules, self.agents | {self.side: follower})
            games += [(lineup, partial(play, plan, seed)) for seed in seeds]
        played, observers = zip(*play_lineups(rules, games), strict=True)
        results = results_of(played)
        return Observed(
            **{field.name: getattr(results, field.name) for field in fields(Results)},
            events=np.array([observer.row() for observer in observers]),
            used=[[list(step) for step in sorted(observer.used)] for observer in observers],
            landmarks=[sorted(observer.landmarks) for observer in observers],
        )
