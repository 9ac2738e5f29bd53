"""A scripted bot.

wargym match monster-mash --agent monster=examples/bot.py:Marksman --agent troops=greedy
"""

import numpy as np

import wargym

# What it likes in an option. docs/environments.md lists the features.
TASTE = {"damage": 4.0, "can_shoot": 1.0, "cover": 0.2, "enemy_distance": -0.2, "risk": -0.25}


class Marksman:
    """It looks for a shot, from cover if it can, and breaks off from any melee."""

    def act(self, view):
        names = wargym.observation_names(view.rules)["options"]
        weights = np.array([TASTE.get(name, 0.0) for name in names])
        scores = view.features() @ weights
        for index, option in enumerate(view.decision.options):
            if option.tag == "hit-and-run":
                scores[index] += 10.0
        return scores.argmax()
