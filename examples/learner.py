"""A learner: it climbs through weights on the options' features.

wargym train monster-mash --side troops --opponent greedy --method examples/learner.py:climb
wargym audit monster-mash --method examples/learner.py:climb
"""

import numpy as np

import wargym

RIVALS, GAMES = 4, 16


def climb(task):
    rng = np.random.default_rng(task.seed)
    names = wargym.observation_names(task.rules)["options"] + [tag.name for tag in task.rules.tags]
    best = np.array([4.0 * (name == "damage") for name in names])
    while task.steps_used < task.steps:
        shape = (RIVALS, len(names))
        tried = [best, *(best + rng.normal(size=shape) * (rng.random(shape) < 0.3))]
        scores = task.scores([dict(zip(names, weights, strict=True)) for weights in tried], GAMES)
        best = tried[np.argmax(np.mean(scores, axis=1))]
    return dict(zip(names, best, strict=True))
