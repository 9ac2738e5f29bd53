"""The rollout buffer, and the job that fills one in a worker, without torch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.running.starting import start_game
from wargym.core.view import Policy
from wargym.observe.observer import as_array
from wargym_agents.luck import ENTRIES, Luck, no_luck
from wargym_agents.network.file import Network
from wargym_agents.network.inputs.general import GeneralEncoder
from wargym_agents.network.player import role_of
from wargym_agents.network.weights import Array
from wargym_agents.orders import Orders, under_orders
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import play_game, results_of, seats_of
from wargym_training.arena.results import Results
from wargym_training.learn.experience.collector import RolloutCollector, Watched

Ints = NDArray[np.int64]
BATTLE_TURNS: Final = 7  # the most that a standard battle lasts


@dataclass(frozen=True)
class RolloutBuffer:
    """One network's decisions in the order made, game after game. Options are packed end to end.

    Those with one option are moments of the enemy's turn, which only the critic learns from.
    """

    # By decision.
    states: Array  # each starts with the critic's summary
    kinds: Ints
    n_options: Ints
    actions: Ints
    times: Array  # in game turns; under 1 during set-up
    luck: Array  # how the dice strayed from their odds, until the next decision
    # By option.
    option_features: Array
    tags: Ints
    priors: Array  # the playbook's scores
    logits: Array  # of the network that played
    # By game.
    episode_lengths: Ints  # in decisions
    returns: Array
    opponent_types: Ints

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def option_starts(self) -> Ints:
        """For each decision, the index of its first option."""
        return np.cumsum(self.n_options) - self.n_options

    @cached_property
    def episode_index(self) -> Ints:
        """For each decision, the index of its game."""
        return np.repeat(np.arange(len(self.episode_lengths)), self.episode_lengths)

    @cached_property
    def is_last(self) -> NDArray[np.bool_]:
        """Whether each decision is the last of its game."""
        return np.asarray(np.diff(self.episode_index, append=-1) != 0)

    @cached_property
    def turns_to_next(self) -> Array:
        """The game turns from each decision to the next of its game."""
        turns = np.diff(self.times.astype(np.float64), append=0.0).clip(min=0.0)
        return np.asarray(turns * ~self.is_last)

    @cached_property
    def horizon_scale(self) -> float:
        """How many times longer than a battle its median game is, and at least 1."""
        ends = np.cumsum(self.episode_lengths[self.episode_lengths > 0]) - 1
        return max(1.0, float(np.median(np.floor(self.times[ends]))) / BATTLE_TURNS)

    @cached_property
    def choices(self) -> Ints:
        """The indices of the real decisions."""
        return np.flatnonzero(self.n_options > 1)

    def per_decision(self, reduce: np.ufunc, by_option: Array) -> Array:
        """The sum or the maximum over each decision's options."""
        return np.asarray(reduce.reduceat(by_option, self.option_starts))

    def softmax(self, logits: Array) -> Array:
        """By option."""
        odds = np.exp(logits - np.repeat(self.per_decision(np.maximum, logits), self.n_options))
        return np.asarray(odds / np.repeat(self.per_decision(np.add, odds), self.n_options))

    def options_of(self, decisions: Ints) -> Ints:
        """The indices of some decisions' options, end to end."""
        counts = self.n_options[decisions]
        shifts = self.option_starts[decisions] - (np.cumsum(counts) - counts)
        return np.asarray(np.repeat(shifts, counts) + np.arange(counts.sum()))

    @staticmethod
    def concatenate(parts: Sequence["RolloutBuffer"]) -> "RolloutBuffer":
        if len(parts) == 1:
            return parts[0]
        names = RolloutBuffer.__dataclass_fields__
        return RolloutBuffer(**{n: np.concatenate([getattr(p, n) for p in parts]) for n in names})


def _buffer_of(collector: RolloutCollector, games: list[tuple[int, float, int]]) -> RolloutBuffer:
    """Each game is its count of decisions, its return and its opponent's type."""
    by_decision = as_array(collector.by_decision).reshape(-1, 4).T
    kinds, n_options, actions = by_decision[:3].astype(np.int64)
    priors, logits, tags = as_array(collector.by_option).reshape(-1, 3).T.astype(np.float32)
    lengths, returns, opponent_types = zip(*games, strict=True)
    return RolloutBuffer(
        states=np.frombuffer(collector.states, np.float32).reshape(len(kinds), -1),
        kinds=kinds,
        n_options=n_options,
        actions=actions,
        times=by_decision[3].astype(np.float32),
        luck=as_array(collector.luck_deltas).reshape(-1, ENTRIES).astype(np.float32),
        option_features=np.frombuffer(collector.option_features, np.float32).reshape(len(tags), -1),
        tags=tags.astype(np.int64),
        priors=priors,
        logits=logits,
        episode_lengths=np.array(lengths),
        returns=np.array(returns, np.float32),
        opponent_types=np.array(opponent_types),
    )


@dataclass(frozen=True)
class Matchup:
    """`opponent` plays the seats that are not the learners'."""

    learners: tuple[str, ...]  # sides
    opponent: AgentSpec | None  # None if the learners fill every seat
    opponent_type: int = 0  # an input of the critic, while it learns; 0 is an equal


@dataclass(frozen=True)
class Rollout:
    results: Results
    buffers: Mapping[str, RolloutBuffer]  # by the network's roles


def by_role(rollouts: Iterable[Rollout]) -> dict[str, RolloutBuffer]:
    parts: dict[str, list[RolloutBuffer]] = {}
    for rollout in rollouts:
        for role, buffer in rollout.buffers.items():
            parts.setdefault(role, []).append(buffer)
    return {role: RolloutBuffer.concatenate(buffers) for role, buffers in parts.items()}


@dataclass(frozen=True)
class RolloutJob:
    """The learners obey `orders`."""

    recipe: Recipe
    network: Network
    games: list[tuple[Matchup, int]]  # each with its seed
    orders: Orders = ()

    def learner(self, side: str, collector: RolloutCollector) -> Policy:
        return under_orders(collector, self.orders)

    def run(self) -> Rollout:
        rules = build_ruleset(self.recipe)
        bound = self.network.player().binding(rules)
        assert isinstance(bound.encoder, GeneralEncoder)
        learners = dict.fromkeys(side for matchup, _ in self.games for side in matchup.learners)
        roles = {side: role_of(side, self.network.sides) or side for side in learners}
        collectors = {
            side: RolloutCollector(
                bound.encoder, bound.scorers[role], seats_of(rules, side)[0], rules.team_of(side)
            )
            for side, role in roles.items()
        }
        episodes: dict[str, list[tuple[int, float, int]]] = {side: [] for side in collectors}
        opponents: dict[tuple[int, str], Policy] = {}
        played = []
        for matchup, seed in self.games:
            policies: list[Policy] = []
            for seat in rules.seats:
                if matchup.opponent is None or seat.side in matchup.learners:
                    policy = self.learner(seat.side, collectors[seat.side])
                else:
                    key = id(matchup.opponent), seat.side
                    if key not in opponents:
                        opponents[key] = matchup.opponent.build(0)
                    policy = opponents[key]
                watchers = [collectors[side] for side in matchup.learners if side != seat.side]
                policies.append(Watched(policy, watchers))
            game = start_game(rules, seed)
            game.listener = Luck(no_luck())
            played.append(play_game(game, policies))
            for side in matchup.learners:
                score = fmean(played[-1][0].scores[seat] for seat in seats_of(rules, side))
                made = collectors[side].end_game(game)
                episodes[side].append((made, score, matchup.opponent_type))
        results = results_of(played)
        buffers = by_role(
            Rollout(results, {roles[side]: _buffer_of(collector, episodes[side])})
            for side, collector in collectors.items()
            if collector.n_decisions
        )
        return Rollout(results, buffers)
