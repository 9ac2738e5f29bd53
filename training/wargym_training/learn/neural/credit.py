"""Sharing out a game's result among its decisions."""

from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wargym.observe.layout import TAG_NUMBER
from wargym_agents.network.inputs import Array
from wargym_agents.network.scorer import TAG_SCALE
from wargym_training.learn.neural.rollouts import Experience

CREDIT_TURNS: Final = 1.0  # how long a decision takes credit for what follows it
# The share of a rare choice's credit that is the game's result, and not the critic's opinion.
PATIENCE: Final = 0.7
SET_UP_PATIENCE: Final = 1.0
RARE: Final = 2.0  # choices of a tag in a game, at which those shares are halved
KINSHIP: Final = 0.15  # what each other choice of its kind of decision counts for


class Appraisal(NamedTuple):
    """The critic's, by decision."""

    values: Array
    stirs: Array  # how much is at stake, 1 being usual
    returns: Array
    stakes: Array  # how far a wound would move the value, beside the other decisions


def credit(seen: Experience, appraisal: Appraisal) -> Array:
    """Generalised advantages, whose memory is set in game turns: sides differ in their pace."""
    values, stirs, returns, stakes = appraisal
    is_last = np.diff(seen.games, append=-1) != 0
    surprises = np.where(is_last, returns, np.roll(values, -1)) - values
    surprises = _less_luck(surprises, seen.lucks * stakes[:, None], stirs)
    memories = np.where(is_last, 0.0, np.exp(-seen.waits / (CREDIT_TURNS * seen.stretch)))
    patience = _patience(seen)
    gains = patience * _sums(surprises, ~is_last) + (1.0 - patience) * _sums(surprises, memories)
    # Otherwise a few stirring moments would drown out what the others have to teach.
    return np.asarray(gains / stirs, np.float32)


def _less_luck(surprises: Array, lucks: Array, stirs: Array) -> Array:
    """What the dice of attacks do not explain. Luck averages zero, so no choice is favoured."""
    worths = np.linalg.lstsq(lucks / stirs[:, None], surprises / stirs, rcond=1e-3)[0]
    return np.asarray(surprises - (lucks * worths).sum(axis=1))


def _sums(surprises: Array, memories: NDArray[Any]) -> Array:
    """Each surprise, plus as much of the next one's sum as is remembered."""
    sums, total = [], 0.0
    for surprise, memory in zip(surprises[::-1].tolist(), memories[::-1].tolist(), strict=True):
        total = surprise + memory * total
        sums.append(total)
    return np.array(sums[::-1])


def _patience(seen: Experience) -> Array:
    """The critic may not see what a rare choice changes, such as an upgrade or a cure used up."""
    tags = (seen.rows[seen.starts + seen.chosen, TAG_NUMBER] * TAG_SCALE).astype(np.int64)
    # A move of a rare sort is still only a move.
    each_game = (np.bincount(tags)[tags] + KINSHIP * np.bincount(seen.kinds)[seen.kinds]) / len(
        seen.lengths
    )
    most = np.where(seen.clocks < 1.0, SET_UP_PATIENCE, PATIENCE)
    return np.asarray(most / (1.0 + each_game / RARE))
