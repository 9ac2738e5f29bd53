"""Games that are watched turn by turn, for what their results alone do not show."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Final

import numpy as np

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.dice import derive_seed, seeded_dice
from wargym.core.game import SET_UP, Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import (
    Lineup,
    Played,
    play_game,
    play_seeds,
    results_of,
    seats_of,
)
from wargym_training.arena.playout import play_out
from wargym_training.arena.results import Floats, Results
from wargym_training.audit.games.ablation import Choice, choice_of, plays_differently

GRID: Final = 24  # cells along each edge of the table
PLAIN_BOT: Final = "greedy"


@dataclass(frozen=True)
class TraceOptions:
    """What to find out besides the usual, at some cost."""

    places: bool = False  # where models stand and fall
    rematches: bool = False  # how each game goes when it is played again from its set-up
    without: tuple[str, ...] = ()  # whether it goes differently without each of these rules


@dataclass(frozen=True)
class Traced(Results):
    """A turn is quiet if the side loses no wounds in it, and the enemy neither loses nor gains."""

    farmed: Floats  # by counter slot: what it gained in quiet turns
    farming_turns: Floats  # by counter slot: the quiet turns in which it gained
    opening: Floats  # as play begins: the first team, the counter slots, and which rules have fired
    twins: Floats  # the side's score in the rematch
    changed: Floats  # by rule left out: 1 if the game differed, and NaN if that was not tried
    places: Floats  # summed over the games: by team, standing or falling, row and column


def join_traced(parts: Sequence[Traced]) -> Traced:
    names = ["farmed", "farming_turns", "opening", "twins", "changed"]
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in names
    }
    places = np.sum([part.places for part in parts], axis=0)
    return Traced(**_fields_of(Results.joined(parts)), **arrays, places=places)


def _fields_of(results: Results) -> dict[str, Any]:
    return {field.name: getattr(results, field.name) for field in fields(Results)}


def counter_slots(rules: Ruleset, name: str) -> list[int]:
    """A counter's slots: one, or one for each seat that has its own."""
    names = {name, *(f"{name}.{seat}" for seat in rules.seat_names)}
    return [slot for slot, held in enumerate(rules.counter_names) if held in names]


class _Tracer:
    """Records one game. It looks at the table at the first decision of each turn."""

    def __init__(self, game: Game, team: int, options: TraceOptions, places: Floats) -> None:
        self.game = game
        self.team = team
        self.options = options
        self.places = places
        self.turn = 0
        self.tallies = np.zeros(len(game.rules.counter_names))
        self.farmed = np.zeros_like(self.tallies)
        self.farming_turns = np.zeros_like(self.tallies)
        self.forces = (0, 0, -1)
        self.opening: list[float] = []
        self.rematch: Game | None = None
        self.cells: dict[int, tuple[int, int, int, int]] = {}  # by model: unit, team, row, column
        self.choices: list[Choice] = []

    def record(self) -> None:
        game = self.game
        tallies = np.array(list(game.tallies), dtype=np.float64)
        own, enemy = (sum(u.wounds for u in game.force(self.team ^ whose)) for whose in (0, 1))
        if own >= self.forces[0] and (enemy, game.next_model_id) == self.forces[1:]:
            gains = np.maximum(0.0, tallies - self.tallies)
            self.farmed += gains
            self.farming_turns += gains > 0
        if not self.opening:
            self.opening = [game.first, *tallies, *(count > 0 for count in game.firings)]
            self.rematch = game.clone() if self.options.rematches and not game.over else None
        if self.options.places:
            self._record_places()
        self.turn, self.tallies, self.forces = game.turn, tallies, (own, enemy, game.next_model_id)

    def _record_places(self) -> None:
        game, table = self.game, self.game.table
        cells = {
            model.id: (unit.id, team, _cell(model.y, table.depth), _cell(model.x, table.width))
            for team in (0, 1)
            for unit in game.force(team)
            for model in unit.models
        }
        for _, team, row, column in cells.values():
            self.places[team, 0, row, column] += 1
        for id, (unit_id, team, row, column) in self.cells.items():
            if id not in cells and all(model.id != id for model in game.unit(unit_id).models):
                self.places[team, 1, row, column] += 1
        self.cells = cells


def _cell(inches: float, edge: float) -> int:
    return min(GRID - 1, max(0, int(GRID * inches / edge)))


class _TracedPolicy(Policy):
    def __init__(self, policy: Policy, tracer: _Tracer) -> None:
        self.policy = policy
        self.tracer = tracer

    def reseed(self, seed: int) -> None:
        self.policy.reseed(seed)

    def act(self, view: View) -> int:
        tracer = self.tracer
        if view.turn != tracer.turn and view.phase != SET_UP:
            tracer.record()
        index = self.policy.act(view)
        if tracer.options.without:
            tracer.choices.append(choice_of(view.asked(), index))
        return index


@dataclass(frozen=True)
class TraceJob:
    """The same games as a match on these seeds, seen from one side."""

    recipe: Recipe
    lineup: Lineup
    seeds: list[int]
    side: str
    options: TraceOptions = TraceOptions()

    def run(self) -> Traced:
        rules = build_ruleset(self.recipe)
        places = np.zeros((2, 2, GRID, GRID) if self.options.places else 0)
        changed = np.full((len(self.seeds), len(self.options.without)), np.nan)

        def play(seed: int, policies: list[Policy]) -> tuple[Played, _Tracer, float]:
            game = start_game(rules, seed)
            tracer = _Tracer(game, rules.team_of(self.side), self.options, places)
            result = play_game(game, [_TracedPolicy(policy, tracer) for policy in policies])
            tracer.record()
            return result, tracer, self._rematch_score(tracer, policies)

        played, tracers, twins = zip(*play_seeds(rules, self.lineup, self.seeds, play), strict=True)
        for number, tracer in enumerate(tracers):
            game = tracer.game
            for column, id in enumerate(self.options.without):
                if game.firings[rules.by_id[id].slot] and not (changed[:, column] == 1).any():
                    changed[number, column] = plays_differently(game, tracer.choices, id)
        return Traced(
            **_fields_of(results_of(list(played))),
            farmed=np.array([tracer.farmed for tracer in tracers]),
            farming_turns=np.array([tracer.farming_turns for tracer in tracers]),
            opening=np.array([tracer.opening for tracer in tracers], dtype=np.float64),
            twins=np.array(twins),
            changed=changed,
            places=places,
        )

    def _rematch_score(self, tracer: _Tracer, policies: list[Policy]) -> float:
        """Play on from the set-up with fresh dice, and a plain bot in the winner's place."""
        rematch, outcome = tracer.rematch, tracer.game.outcome
        if not self.options.rematches or outcome is None:
            return np.nan
        seats = seats_of(tracer.game.rules, self.side)
        scores = list(outcome.scores.values())
        if rematch is not None:
            rematch.seed = derive_seed(rematch.seed, 1) >> 10
            rematch.dice = seeded_dice(rematch.seed)
            bot = AgentSpec.parse(PLAIN_BOT).build(0)
            played = [
                bot if score > 0 else own for score, own in zip(scores, policies, strict=True)
            ]
            scores = play_out(rematch, played).scores
        return float(np.mean([scores[seat] for seat in seats]))
