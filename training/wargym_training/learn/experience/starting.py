"""The network that learning starts from: a blank one, or a trained one made ready for new rules."""

from collections.abc import Iterable
from itertools import cycle
from typing import Final

import numpy as np

from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.settings import BASE
from wargym.observe.layout import MAX_COLUMNS
from wargym_agents.network.file import Network
from wargym_agents.network.inputs.general import COLUMN, MARK, TAG, TARGET_MARK, ZONE
from wargym_agents.network.inputs.position import OUTLOOK, counter_input
from wargym_agents.network.weights import LAYERS, Array, Names, Weights, general_names, reindexed
from wargym_agents.pretrained import Pretrained, shipped_for
from wargym_agents.scripted.tactician import Tactician
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.learn.evaluator import SeedStream
from wargym_training.learn.experience.rollouts import Matchup, RolloutBuffer, RolloutJob

INITIAL_EXPLORATION: Final = 0.25  # the share of actions that are not the playbook's best, at first
DEFAULT_PRIOR_SCALE: Final = 10.0  # in a kind of decision too rare to measure
GREEDY_PRIOR_SCALE: Final = 1_000.0  # at which sampling is all but an argmax
MAX_NAMED: Final = 24  # of each sort, as each costs time at every decision
CALIBRATION_GAMES: Final = 12
SET_UP_GAMES: Final = 3  # that are set up, to see what zones their tables have


def named_inputs(rules: Ruleset) -> list[str]:
    """The inputs that are particular to a ruleset. Its house rules' come first."""
    house = [rule for rule in rules.active if rule.id in rules.house_ids]
    own = house + [rule for rule in rules.active if rules.origin_of(rule) != BASE]
    counters = [counter for rule in house for counter in rule.counters] + rules.counters
    marks = [mark.name for rule in own for mark in rule.marks]
    sorts = {
        "": [counter_input(rules, counter, side) for counter in counters for side in rules.sides],
        OUTLOOK: list(Tactician().outlook(start_game(rules, 0).view(rules.seat_names[0]))),
        MARK: marks + list(rules.scenario.traits),
        COLUMN: [column.name for column in rules.scenario.columns[:MAX_COLUMNS]],
        TAG: [tag.name for rule in house for tag in rule.tags],
        ZONE: _zone_names(rules),
        TARGET_MARK: [mark.name for rule in house for mark in rule.marks],
    }
    return [
        prefix + name
        for prefix, names in sorts.items()
        for name in list(dict.fromkeys(names))[:MAX_NAMED]
    ]


def _zone_names(rules: Ruleset) -> list[str]:
    """Zones belong to a game's table, and some come only as it is set up."""
    names: list[str] = []
    for seed in range(SET_UP_GAMES):
        game = start_game(rules, seed)
        while game.decision is not None and game.turn <= 1:
            game.pick(0)
        names += [zone.name for zone in game.table.zones if not zone.is_objective]
    return names


def names_for(rulesets: Iterable[Ruleset], named: list[str], old: Names | None = None) -> Names:
    """All that `old` has, the named inputs, and each kind and tag of these rules."""
    old = old or Names([], [], [], [])
    kinds, tags = list(old.kinds), list(old.tags)
    for rules in rulesets:
        kinds += rules.kinds
        tags += [tag.name for tag in rules.tags]
    return general_names(old.inputs + old.features + named, kinds, tags)


def blank_weights(names: Names, sizes: dict[str, int]) -> Weights:
    """They play as the playbook does. `sizes` has those of the hidden layers."""
    sizes = sizes | {axis: len(getattr(names, axis)) for axis in Names.__struct_fields__}
    weights = {
        name: np.zeros([sizes.get(axis, 1) for axis in axes], np.float32)
        for name, (_, axes) in LAYERS.items()
    }
    weights["prior_scale"] += GREEDY_PRIOR_SCALE
    return weights


def network_of(start: AgentSpec, rules: Ruleset) -> Network:
    """The network that an agent is, or that `pretrained` uses under these rules."""
    if isinstance(start.source, Network) and start.source.names.summary:
        return start.source
    if isinstance(start.build(0), Pretrained):
        return shipped_for(rules)
    raise UserError(f"Learning can start from pretrained or an adapted network, not {start.name}.")


def ready_for(
    arena: Arena, network: Network, named: list[str], matchups: list[Matchup], seeds: SeedStream
) -> Network:
    """The same policy, with the `named_inputs` of the arena's rules.

    A few games set how much it explores in a new kind of decision, and the unit of a new score.
    """
    rules, old = arena.rules, network.names
    names = names_for([rules], named, old)
    sides = {role: reindexed(weights, old, names) for role, weights in network.sides.items()}
    network, new = Network(network.playbook, names, sides), slice(len(old.kinds), None)
    games = seeds.next_game_seeds(CALIBRATION_GAMES)
    rollouts = arena.workers.run(
        [RolloutJob(rules.recipe, network, list(zip(cycle(matchups), games, strict=False)))]
    )
    rollout = next(rollouts)
    arena.count(rollout.results)
    for role, buffer in rollout.buffers.items():
        weights = sides[role] = {name: array.copy() for name, array in sides[role].items()}
        weights["prior_scale"][new] = exploring_scales(buffer, range(len(names.kinds))[new])
        for name in ["state_bias", "context_bias"]:
            weights[name][new] = weights[name][: len(old.kinds)].mean(axis=0)
        if not (rules.scenario.scores_are_results or weights["value_scale"][0]):
            sides[role] = for_points(weights, buffer.returns)
    return network


def for_points(weights: Weights, returns: Array) -> Weights:
    """With a critic that starts afresh, in the units of these scores."""
    scale = returns.std(keepdims=True) + 0.1
    cleared = {name: 0.0 * weights[name] for name in ["value_weight", "linear_weight"]}
    return weights | cleared | {"value_scale": scale, "value_bias": returns.mean() / scale}


def exploring_scales(buffer: RolloutBuffer, kinds: Iterable[int]) -> Array:
    """For each kind, the least weight on the playbook that keeps to `INITIAL_EXPLORATION`."""
    return np.array([_exploring_scale(buffer, kind) for kind in kinds], np.float32)


def _exploring_scale(buffer: RolloutBuffer, kind: int) -> float:
    decisions = np.flatnonzero(buffer.kinds == kind)
    if len(decisions) == 0:
        return DEFAULT_PRIOR_SCALE
    counts, priors = buffer.n_options[decisions], buffer.priors[buffer.options_of(decisions)]
    starts = np.cumsum(counts) - counts
    gaps = np.repeat(np.maximum.reduceat(priors, starts), counts) - priors
    is_worse = gaps > 1e-6
    mean_gap = float(gaps[is_worse].mean()) if is_worse.any() else 1.0
    for scale in np.geomspace(1.0, 100.0, 40) / mean_gap:
        odds = np.exp(-scale * gaps)
        probs = odds / np.repeat(np.add.reduceat(odds, starts), counts)
        if probs[is_worse].sum() < INITIAL_EXPLORATION * len(counts):
            break
    return float(scale)
