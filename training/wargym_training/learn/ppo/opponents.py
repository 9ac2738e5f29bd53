"""The opponent pool of self-play: bots, and the other side's networks."""

from collections.abc import Mapping
from typing import Final

import numpy as np

from wargym_agents.specs import AgentSpec
from wargym_training.learn.experience.rollouts import Matchup

# The share of games against each type of opponent. The critic is told the type's index.
OPPONENT_SHARES: Final = {
    "latest": 0.35,  # the other side's current network, which learns from the same game
    "tactician": 0.35,
    "greedy": 0.05,
    "start": 0.1,
    "past": 0.15,
}
MAX_PAST_SNAPSHOTS: Final = 6

OpponentPool = Mapping[str, list[AgentSpec]]  # by type


def sample_matchups(
    pool: OpponentPool, side: str, learners: list[str], count: int, rng: np.random.Generator
) -> list[Matchup]:
    """Games for `side`, drawn by `OPPONENT_SHARES` from the types that the pool has.

    "latest" needs no agent in the pool. It is a game in which all the `learners` play and collect
    experience, so it is drawn only if there are several.
    """
    matchups, weights = [], []
    for index, (name, share) in enumerate(OPPONENT_SHARES.items()):
        if name == "latest" and len(learners) > 1:
            matchups.append(Matchup(tuple(learners), None, index))
            weights.append(share)
        for opponent in pool.get(name, []):
            matchups.append(Matchup((side,), opponent, index))
            weights.append(share / len(pool[name]))
    drawn = rng.choice(len(matchups), count, p=np.divide(weights, sum(weights)))
    return [matchups[index] for index in drawn]
