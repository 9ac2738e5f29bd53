"""The last stages: adaptation over a stream, and then pruning.

PPO's own noise limits it. Adaptation explores more widely, and keeps only what its games support.
"""

from dataclasses import replace
from random import Random

from benchmarks.pretrain.streams import draw
from wargym_agents.network.inputs.encoder import LIMIT
from wargym_agents.network.player import ANY, role_of
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.learn.adaptation.adapt import adapt_in
from wargym_training.learn.adaptation.steps import with_linear_units
from wargym_training.learn.evaluator import SeedStream
from wargym_training.learn.experience.rollouts import Matchup

EFFECT = 0.01  # less than in one game, as much of what there is to gain differs between games
GAMES_PER_RULESET = 9
HEAVY_LOGIT = 25.0


class StreamArena(Arena):
    """It moves adaptation's games to rulesets from a stream."""

    def __init__(self, rules, workers, polish):
        super().__init__(rules, workers)
        self.polish, self.rng, self.steps_per_game = polish, Random("polish"), 1.0

    def count(self, part):
        """A game is one step, so that a budget is in games."""
        self.add_to_totals(len(part), len(part))
        return part

    def run(self, jobs):
        return super().run(part for job in jobs for part in self._spread(job))

    def _spread(self, job):
        games = job.rollouts.games
        for at in range(0, len(games), GAMES_PER_RULESET):
            recipe, some = (
                draw(self.polish.choose, self.rng).recipe,
                games[at : at + GAMES_PER_RULESET],
            )
            rollouts = replace(job.rollouts, recipe=recipe, games=some)
            yield replace(job, rollouts=rollouts, horizon=self.polish.horizon)


def polished(network, polish, scale, workers):
    rules = draw(polish.choose, Random(0))
    if ANY in network.sides and "red" not in rules.sides:  # sides that differ get a copy each
        sides = {side: network.sides[role_of(side, network.sides)] for side in rules.sides}
        network = replace(network, sides=sides)
    matchups = [Matchup((side,), AgentSpec.parse("tactician")) for side in polish.sides]
    arena, start = StreamArena(rules, workers, polish), AgentSpec("start", network)
    games = polish.games * scale
    network = adapt_in(arena, start, matchups, (), games, SeedStream(0), None, EFFECT, polish.kinds)
    network = with_advice(network, polish)
    return polished(network, polish.then, scale, workers) if polish.then else network


def with_advice(network, polish):
    """It leaves to the tactician what that does better, or as well."""
    names, sides = network.names, dict(network.sides)
    for side, (kind, name) in polish.advised_if.items():
        weights, (unit,) = with_linear_units(sides[side], [names.inputs.index(name)])
        sides[side] = weights = {layer: array.copy() for layer, array in weights.items()}
        kind, best = names.kinds.index(kind), names.features.index("prior_best")
        weights["hyper_weight"][kind, unit, best] += HEAVY_LOGIT
        weights["hyper_bias"][kind, best] -= HEAVY_LOGIT * LIMIT
    return replace(network, sides=sides).pruned(polish.advised)
