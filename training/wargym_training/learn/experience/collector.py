"""The stochastic policy that collects rollouts, inside the compiled loop."""

import math
from typing import Any, Final, final

import numpy as np
from librt.vecs import append, vec
from mypy_extensions import i64

from wargym.core.dice import NEUTRAL, seeded_dice
from wargym.core.game import Game
from wargym.core.view import Policy, View
from wargym_agents.luck import POINTS_AT, luck_of
from wargym_agents.network.inputs.general import GeneralEncoder
from wargym_agents.network.inputs.position import time_of
from wargym_agents.network.scorer import Scorer

FLOAT32: Final[Any] = np.dtype(np.float32)


@final
class RolloutCollector(Policy):
    """It samples one side's actions from the softmax of the logits, and records each decision.

    `seat` is the side's first.
    """

    def __init__(self, encoder: GeneralEncoder, scorer: Scorer, seat: int, team: int) -> None:
        self.encoder = encoder
        self.scorer = scorer
        self.seat = seat
        self.team = team
        self.time = 0.0  # of the last decision
        self.dice = seeded_dice(0)
        self.n_decisions = 0
        self.n_ended = 0  # decisions of games that are over
        # Bytes, because many small arrays that live long are slow to collect.
        self.states: Any = bytearray()
        self.option_features: Any = bytearray()
        self.by_decision = vec[float]([])  # kind, number of options, action and time
        self.by_option = vec[float]([])  # prior, logit and tag
        self.luck_deltas = vec[float]([])  # from each decision to the next
        self.luck: list[float] = []  # the game's, at the last decision

    def reseed(self, seed: int) -> None:
        self.dice = seeded_dice(seed)
        self.encoder.player.reseed(seed)

    def act(self, view: View) -> int:
        self.scorer.forward(view)
        action = self._sample(self.scorer.logits, self.encoder.n_options)
        self._record(view._game, action)
        return int(action)

    def watch(self, game: Game) -> None:
        """Once in each of the enemy's phases, record a choice of one, for the critic's sake."""
        if time_of(game) != self.time:
            self.encoder.encode_waiting(View(game, self.seat))
            self._record(game, 0)

    def _record(self, game: Game, action: i64) -> None:
        encoder, logits = self.encoder, self.scorer.logits
        self._record_luck(game)
        self.time = time_of(game)
        self.states.extend(encoder.state.array.astype(FLOAT32))
        self.option_features.extend(encoder.rows.astype(FLOAT32))
        for number in [float(encoder.kind), float(encoder.n_options), float(action), self.time]:
            self.by_decision = append(self.by_decision, number)
        for index in range(encoder.n_options):
            self.by_option = append(self.by_option, encoder.player.totals[index])
            self.by_option = append(self.by_option, logits[index])
            self.by_option = append(self.by_option, float(encoder.tags[index]))
        self.n_decisions += 1

    def end_game(self, game: Game) -> int:
        """Returns how many decisions it made in that game."""
        self._record_luck(game)
        made = self.n_decisions - self.n_ended
        self.n_ended, self.time = self.n_decisions, 0.0
        return made

    def _record_luck(self, game: Game) -> None:
        """Its own wounds, the enemy's, and then the same in points."""
        luck, team = luck_of(game), self.team
        if self.n_decisions > self.n_ended:
            for at in [team, 1 - team, POINTS_AT + team, POINTS_AT + 1 - team]:
                self.luck_deltas = append(self.luck_deltas, luck[at] - self.luck[at])
        self.luck = luck

    def _sample(self, logits: vec[float], count: i64) -> i64:
        """One pass of weighted reservoir sampling."""
        best = logits[0]
        for index in range(count):
            best = max(best, logits[index])
        action: i64 = 0
        total = 0.0
        for index in range(count):
            odds = math.exp(logits[index] - best)
            total += odds
            if self.dice.fraction(NEUTRAL) * total < odds:
                action = index
        return action


@final
class Watched(Policy):
    """A seat's policy, at whose decisions the other sides' collectors look."""

    def __init__(self, policy: Policy, watchers: list[RolloutCollector]) -> None:
        self.policy = policy
        self.watchers = watchers

    def reseed(self, seed: int) -> None:
        self.policy.reseed(seed)

    def act(self, view: View) -> int:
        for watcher in self.watchers:
            watcher.watch(view._game)
        return self.policy.act(view)
