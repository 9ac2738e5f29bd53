"""The sizes of a side's inputs, so that every weight learns at a like pace."""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from wargym.observe.layout import ENTITIES_AT, ROW, TAG_NUMBER
from wargym_agents.network.reading import OBSERVATION_AT, Array
from wargym_agents.network.weights import Names
from wargym_training.learn.neural.outlook import ALSO_TOLD, OUTLOOK
from wargym_training.learn.neural.rollouts import Experience, Ints

# These number what a ruleset lists, so they would change meaning when it lists more.
UNREAD: Final = ["kind", "phase"]
LEAST_SPREAD: Final = 0.1
ENTITY_WEIGHT: Final = 0.35  # entities are most of the inputs, and little of what matters
# What exploring may cost at first, as a share of the spread of the playbook's scores.
REGRET: Final = 0.12


@dataclass(frozen=True)
class Scales:
    situation_mean: Array
    situation_scale: Array
    row_mean: Array
    row_scale: Array
    lean_scale: Array  # by kind and feature, from how much options of one decision differ
    trust: Array  # by kind
    outlook_mean: Array
    outlook_scale: Array
    returns: Array  # their mean and spread

    @staticmethod
    def plain(names: Names, trust: float = 1.0) -> "Scales":
        inputs, kinds = len(names.inputs), len(names.kinds)
        zeros, ones = np.zeros(inputs, np.float32), np.ones(inputs, np.float32)
        lean = np.ones((kinds, ROW), np.float32)
        told = len(OUTLOOK) + len(ALSO_TOLD)
        rows, outlooks = (zeros[:ROW], ones[:ROW]), (zeros[:told], ones[:told])
        returns = np.array([0.0, 1.0], np.float32)
        return Scales(zeros, ones, *rows, lean, lean[:, 0] * trust, *outlooks, returns)

    def trusting(self, trust: float) -> "Scales":
        return replace(self, trust=np.full_like(self.trust, trust))

    @staticmethod
    def of(seen: Experience, names: Names) -> "Scales":
        situation = 1.0 / np.maximum(seen.situations.std(axis=0), LEAST_SPREAD)
        situation[OBSERVATION_AT + ENTITIES_AT :] *= ENTITY_WEIGHT
        situation[[names.inputs.index(name) for name in UNREAD]] = 0.0
        row = 1.0 / np.maximum(seen.rows.std(axis=0), 2 * LEAST_SPREAD)
        lean = np.tile(row, (len(names.kinds), 1))
        trust = np.ones(len(names.kinds), np.float32)
        of_option = np.repeat(seen.kinds, seen.sizes)
        for kind in np.unique(seen.kinds):
            sizes, options = seen.sizes[seen.kinds == kind], of_option == kind
            spread = _centred(seen.rows[options], sizes).std(axis=0)
            lean[kind] = 1.0 / np.maximum(spread, LEAST_SPREAD)
            trust[kind] = _trust(_centred(seen.priors[options, None], sizes)[:, 0], sizes)
        row[TAG_NUMBER] = lean[:, TAG_NUMBER] = 0.0
        return Scales(
            seen.situations.mean(axis=0),
            situation,
            seen.rows.mean(axis=0),
            row,
            lean,
            trust,
            seen.outlooks.mean(axis=0),
            1.0 / np.maximum(seen.outlooks.std(axis=0), LEAST_SPREAD),
            np.array([seen.returns.mean(), seen.returns.std() + LEAST_SPREAD], np.float32),
        )


def _centred(values: Array, sizes: Ints) -> Array:
    means = np.add.reduceat(values, np.cumsum(sizes) - sizes) / sizes[:, None]
    return np.asarray(values - np.repeat(means, sizes, axis=0), np.float32)


def _trust(priors: Array, sizes: Ints) -> float:
    """The least multiple of the playbook's scores whose softmax keeps to `REGRET`."""
    spread, starts = float(priors.std()), np.cumsum(sizes) - sizes
    if spread < 1e-6:
        return 1.0
    behind = (np.repeat(np.maximum.reduceat(priors, starts), sizes) - priors) / spread
    for sharpness in np.geomspace(0.5, 30.0, 40):
        odds = np.exp(-sharpness * behind)
        if (np.add.reduceat(odds * behind, starts) / np.add.reduceat(odds, starts)).mean() < REGRET:
            break
    return float(sharpness / spread)
