"""The critic: what a seat can expect to score from here, by what it knows."""

from typing import Any

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.core.view import View
from wargym_agents.network.inputs.encoder import Writer
from wargym_agents.network.inputs.position import Position
from wargym_agents.network.weights import Names, Weights


def critic_hidden(weights: Weights, summaries: Any) -> Any:
    first = np.tanh(summaries @ weights["first_weight"] + weights["first_bias"])
    return np.tanh(first @ weights["second_weight"] + weights["second_bias"])


def critic_values(weights: Weights, summaries: Any) -> Any:
    """For one summary, or for a row of each of many."""
    output = critic_hidden(weights, summaries) @ weights["value_weight"]
    output = output + summaries @ weights["linear_weight"] + weights["value_bias"][0]
    scale = weights["value_scale"][0]
    return output * scale if scale else np.tanh(output / 2.0)


class BoundCritic:
    """One side's critic, under one ruleset."""

    def __init__(self, rules: Ruleset, names: Names, weights: Weights) -> None:
        self.weights = weights
        self.position = Position(rules, names.summary)
        self.summary = Writer(len(names.summary))

    def value(self, view: View) -> float:
        self.position.summarise(self.summary, view)
        return float(critic_values(self.weights, self.summary.array))
