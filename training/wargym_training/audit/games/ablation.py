"""Playing with one rule left out."""

from dataclasses import dataclass, replace
from typing import Any

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.decisions import Decision
from wargym.core.errors import EngineError
from wargym.core.events import model_states
from wargym.core.game import Game
from wargym.core.rule import ParametricRule
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View
from wargym_training.arena.arena import (
    Lineup,
    Played,
    build_policies,
    firings_of,
    play_games,
    results_of,
)
from wargym_training.arena.playout import play_out
from wargym_training.arena.results import Results

Choice = tuple[int, int, str, int, int]  # the index taken; seat, kind, unit and number of options


class Absent(ParametricRule):
    """It takes a rule's id, and so its place, and does nothing."""

    def __init__(self, id: str) -> None:
        self.id = id

    def applies(self, settings: dict[str, Any]) -> bool:
        return False


def without_rule(rules: Ruleset, id: str) -> Ruleset:
    return build_ruleset(replace(rules.recipe, house=(*rules.recipe.house, Absent(id))))


def choice_of(decision: Decision, index: int) -> Choice:
    return index, decision.seat_index, decision.kind, decision.unit_id, len(decision.options)


def plays_differently(played: Game, choices: list[Choice], id: str) -> bool:
    """Whether any decision, counter, final position or score differs without the rule."""
    try:
        game = start_game(without_rule(played.rules, id), played.seed)
        for choice in choices:
            if game.decision is None or choice_of(game.decision, choice[0]) != choice:
                return True
            game.pick(choice[0])
    except Exception:  # whatever breaks without it, the rule was needed
        return True
    if game.fired[id]:  # another rule carries it out, so it was not really left out
        return True
    ends = [(g.outcome, g.counters, model_states(g)) for g in (played, game)]
    return ends[0] != ends[1]


@dataclass(frozen=True)
class Ablated(Results):
    is_broken: bool = False  # the game cannot be played without the rule; the figures mean nothing


class _StepLimit(Policy):
    def __init__(self, policy: Policy, game: Game, limit: int) -> None:
        self.policy = policy
        self.game = game
        self.limit = limit

    def reseed(self, seed: int) -> None:
        self.policy.reseed(seed)

    def act(self, view: View) -> int:
        if self.game.steps > self.limit:
            raise EngineError("The game does not end.")
        return self.policy.act(view)


@dataclass(frozen=True)
class AblationJob:
    """A match without the rule `id`; or with every rule, if that is empty."""

    recipe: Recipe
    id: str
    lineup: Lineup
    seeds: list[int]
    step_limit: int

    def run(self) -> Results:
        rules = build_ruleset(self.recipe)
        policies = build_policies(rules, self.lineup)
        if not self.id:
            return play_games(rules, ((seed, policies) for seed in self.seeds))
        try:
            ablated = without_rule(rules, self.id)
            return Ablated(
                **vars(results_of([self._play(ablated, s, policies) for s in self.seeds]))
            )
        except Exception:  # whatever breaks without it, the rule is part of the game's frame
            return Ablated(**vars(play_games(rules, [(self.seeds[0], policies)])), is_broken=True)

    def _play(self, rules: Ruleset, seed: int, policies: list[Policy]) -> Played:
        game = start_game(rules, seed)
        result = play_out(game, [_StepLimit(policy, game, self.step_limit) for policy in policies])
        if game.fired[self.id]:
            raise EngineError("Another rule carries it out.")
        return result, firings_of(game)
