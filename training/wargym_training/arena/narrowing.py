"""Scores with some of the dice taken out, so that a comparison needs fewer games.

It is a control variate. Each attack's luck, in points, is weighted by how open the critic thought
the game as that turn began. Luck averages zero whatever was known before the roll, so a poor critic
only narrows less, and cannot move a mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.api.loading import build_ruleset
from wargym.core.game import Game
from wargym.core.running.starting import start_game
from wargym.core.view import Policy, View
from wargym_agents.luck import POINTS_AT, Luck, luck_of, no_luck
from wargym_agents.pretrained import Critic
from wargym_training.arena.arena import (
    Arena,
    Lineup,
    MatchJob,
    Played,
    in_chunks,
    play_game,
    play_seeds,
    results_of,
)
from wargym_training.arena.results import Floats, Results

MIN_GAMES: Final = 50  # with fewer, the fit would add more noise than it takes away


@dataclass(frozen=True)
class LuckyResults(Results):
    luck: Floats  # by team: the weighted points that it lost beyond the odds


class _Ledger:
    """One game's weighted luck. The critic is asked once in each player's turn."""

    def __init__(self, game: Game, critic: Critic) -> None:
        game.listener = Luck(no_luck())
        self.game, self.critic = game, critic
        self.moment: object = None
        self.stake = 0.0
        self.counted, self.total = np.zeros(2), np.zeros(2)

    def settle(self) -> None:
        luck = np.array(luck_of(self.game)[POINTS_AT:])
        self.total += self.stake * (luck - self.counted)
        self.counted = luck

    def look(self) -> None:
        game = self.game
        if (moment := (game.turn, game.active)) != self.moment:
            self.settle()
            is_for_points = not game.rules.scenario.scores_are_results
            self.moment = moment
            self.stake = 1.0 if is_for_points else self.critic.stake(View(game, 0))


class _Ledgered(Policy):
    def __init__(self, policy: Policy, ledger: _Ledger) -> None:
        self.policy, self.ledger = policy, ledger

    def reseed(self, seed: int) -> None:
        self.policy.reseed(seed)

    def act(self, view: View) -> int:
        self.ledger.look()
        return self.policy.act(view)


@dataclass(frozen=True)
class LuckJob:
    """A match whose games are those of `match`, die for die."""

    match: MatchJob

    def run(self) -> LuckyResults:
        rules, critic = build_ruleset(self.match.recipe), Critic()

        def play(seed: int, policies: list[Policy]) -> tuple[Played, Floats]:
            ledger = _Ledger(start_game(rules, seed), critic)
            played = play_game(ledger.game, [_Ledgered(policy, ledger) for policy in policies])
            ledger.settle()
            return played, ledger.total

        played, luck = zip(
            *play_seeds(rules, self.match.lineup, self.match.seeds, play), strict=True
        )
        return LuckyResults(**vars(results_of(played)), luck=np.array(luck))


def narrowed(scores: Floats, luck: Floats) -> Floats:
    """Scores, or paired differences, less the part that luck explains by least squares."""
    if len(scores) < MIN_GAMES:
        return scores
    slopes = np.linalg.lstsq(luck - luck.mean(axis=0), scores - scores.mean(), rcond=1e-6)[0]
    return np.asarray(scores - luck @ slopes)


def play_with_luck(arena: Arena, lineup: Lineup, seeds: Sequence[int]) -> tuple[Results, Floats]:
    recipe = arena.rules.recipe
    parts = arena.run(LuckJob(MatchJob(recipe, lineup, one)) for one in in_chunks(seeds, [lineup]))
    luck = [part.luck for part in parts if isinstance(part, LuckyResults)]
    return Results.joined(parts), np.concatenate(luck)
