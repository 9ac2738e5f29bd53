"""Games in which networks explore, played in the workers without torch."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np
from numpy.typing import NDArray

from wargym.api.loading import Recipe, build_ruleset
from wargym.core.decisions import MAX_OPTIONS
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym.observe.layout import ROW
from wargym_agents.network.file import Network
from wargym_agents.network.player import Scorer
from wargym_agents.network.reading import ROWS_AT, Array, Reader
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import play_games, seats_of
from wargym_training.arena.results import Results
from wargym_training.learn.neural.outlook import ALSO_TOLD, outlook

Ints = NDArray[np.int64]
STRAYING: Final = 0.4  # of a pupil's moves are its own, so that it learns to mend its mistakes


@dataclass(frozen=True)
class Experience:
    """One side's decisions in the order made, game after game. Options are packed end to end."""

    situations: Array  # by decision
    outlooks: Array
    kinds: Ints
    sizes: Ints
    chosen: Ints
    turns: Ints
    rows: Array  # by option
    priors: Array
    scores: Array  # by the network that played
    lengths: Ints  # by game, in decisions
    returns: Array
    rivals: Ints  # which sort of opponent it had

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @staticmethod
    def joined(parts: Sequence["Experience"]) -> "Experience":
        names = Experience.__dataclass_fields__
        return Experience(**{n: np.concatenate([getattr(p, n) for p in parts]) for n in names})


class Explorer(Policy):
    """It draws each option with the softmax of the network's scores, and keeps what it saw.

    With a teacher it keeps the teacher's choice instead, and mostly plays that too.
    """

    def __init__(self, network: Network, rules: Ruleset, side: str, teacher: Policy | None) -> None:
        self.reader = Reader(network.playbook, rules)
        self.scorer = Scorer(network.sides[side])
        self.teacher = teacher
        # Bytes, because many small arrays that live long are slow to collect.
        self.situations, self.rows, self.priors, self.scores = (bytearray() for _ in range(4))
        self.numbers, self.outlooks = array("q"), array("f")
        self.count = 0
        self.reseed(0)

    def reseed(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.noise = np.zeros(0, np.float32)
        if self.teacher is not None:
            self.teacher.reseed(seed)

    def act(self, view: View) -> int:
        reading = self.reader.read(view, view.observation())
        scores = self.scorer.scores(reading)
        size = len(scores)
        if len(self.noise) < size:
            self.noise = self.rng.gumbel(size=8 * MAX_OPTIONS).astype(np.float32)
        choice = kept = int((scores + self.noise[:size]).argmax())
        self.noise = self.noise[size:]
        if self.teacher is not None:
            kept = self.teacher.act(view)
            choice = choice if self.rng.random() < STRAYING else kept
        seen = reading.seen.data
        self.situations += seen[:ROWS_AT]
        self.rows += seen[ROWS_AT:]
        self.priors += reading.prior.data
        self.scores += scores.data
        self.numbers.extend((reading.kind, size, kept, view.turn))
        self.outlooks.extend(outlook(view))
        self.count += 1
        return choice

    def experience(self, games: list[tuple[int, float, int]]) -> Experience:
        """Each game is the count of decisions at its end, its return and its rival."""
        kinds, sizes, chosen, turns = np.array(self.numbers).reshape(-1, 4).T
        ends, returns, rivals = zip(*games, strict=True)
        situations = np.frombuffer(self.situations, np.float32).reshape(-1, ROWS_AT)
        return Experience(
            situations=situations,
            outlooks=np.c_[np.reshape(self.outlooks, (self.count, -1)), situations[:, ALSO_TOLD]],
            kinds=kinds,
            sizes=sizes,
            chosen=chosen,
            turns=turns,
            rows=np.frombuffer(self.rows, np.float32).reshape(-1, ROW),
            priors=np.frombuffer(self.priors, np.float32),
            scores=np.frombuffer(self.scores, np.float32),
            lengths=np.diff(ends, prepend=0),
            returns=np.array(returns, np.float32),
            rivals=np.array(rivals),
        )


@dataclass(frozen=True)
class Pairing:
    """`opponent` plays the seats that are not the learners'."""

    learners: tuple[str, ...]
    opponent: AgentSpec
    rival: int  # the sort of opponent, which the critic is told


@dataclass(frozen=True)
class Rollout:
    results: Results
    sides: Mapping[str, Experience]


@dataclass(frozen=True)
class RolloutJob:
    recipe: Recipe
    network: Network
    games: list[tuple[Pairing, int]]  # each with its seed
    teacher: AgentSpec | None = None

    def run(self) -> Rollout:
        rules = build_ruleset(self.recipe)
        teacher = None if self.teacher is None else self.teacher.build(0)
        explorers = {s: Explorer(self.network, rules, s, teacher) for s in self.network.sides}
        ended: dict[str, list[tuple[int, float, int]]] = {side: [] for side in explorers}
        opponents: dict[tuple[int, str], Policy] = {}
        parts = []
        for pairing, seed in self.games:
            policies: list[Policy] = []
            for seat in rules.seats:
                key = id(pairing.opponent), seat.side
                if seat.side not in pairing.learners and key not in opponents:
                    opponents[key] = pairing.opponent.build(0)
                learns = seat.side in pairing.learners
                policies.append(explorers[seat.side] if learns else opponents[key])
            parts.append(play_games(rules, [(seed, policies)]))
            for side in pairing.learners:
                score = float(parts[-1].score(seats_of(rules, side))[0])
                ended[side].append((explorers[side].count, score, pairing.rival))
        sides = {s: one.experience(ended[s]) for s, one in explorers.items() if one.count}
        return Rollout(Results.joined(parts), sides)
