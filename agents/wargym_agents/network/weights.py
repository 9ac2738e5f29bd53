"""One side's network as arrays, with a name for every input so that it survives new ones."""

from typing import Annotated, Final

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from wargym.api.observations import observation_names
from wargym.core.ruleset import Ruleset
from wargym.observe.layout import ENTITY_SLOTS
from wargym_agents.network.inputs import compact
from wargym_agents.network.inputs.general import (
    COLUMN,
    MARK,
    OPTION_FEATURES,
    TAG,
    TARGET_MARK,
    UNIT_INPUTS,
    ZONE,
)
from wargym_agents.network.inputs.matchups import MATCHUP_FEATURES, MATCHUP_SUMMARY
from wargym_agents.network.inputs.position import NAMED, SUMMARY

MAX_WEIGHT_BYTES: Final = 64 << 20
Array = NDArray[np.float32]
Weights = dict[str, Array]
NameList = Annotated[list[str], msgspec.Meta(max_length=2_000)]

# Each layer's name in files, and its axes. With x as an option's features:
#   embedding = relu(state @ state_weight + state_bias[kind])
#   context = embedding @ context_weight + context_bias[kind]
#   hidden = relu(x @ option_weight + tag_embedding[tag] + context)
#   logit = hidden @ output_weight[kind]
#       + x @ (embedding @ hyper_weight[kind] + hyper_bias[kind])  (a linear hypernetwork)
#       + tag_bias[kind, tag] + prior_scale[kind] * the playbook's score
ACTOR: Final = {
    "state_weight": ("situation", ("inputs", "state_dim")),
    "state_bias": ("situation_by_kind", ("kinds", "state_dim")),
    "context_weight": ("steer", ("state_dim", "option_dim")),
    "context_bias": ("steer_by_kind", ("kinds", "option_dim")),
    "hyper_weight": ("lean", ("kinds", "state_dim", "features")),
    "hyper_bias": ("lean_by_kind", ("kinds", "features")),
    "option_weight": ("option", ("features", "option_dim")),
    "tag_embedding": ("option_by_tag", ("tags", "option_dim")),
    "output_weight": ("verdict", ("kinds", "option_dim")),
    "tag_bias": ("bonus", ("kinds", "tags")),
    "prior_scale": ("trust", ("kinds",)),
}
# With x as the summary:
#   hidden = tanh(tanh(x @ first_weight + first_bias) @ second_weight + second_bias)
#   output = hidden @ value_weight + x @ linear_weight + value_bias
# With a `value_scale` of 0 the output is the log-odds of winning, and else it is in that unit.
CRITIC: Final = {
    name: (name, axes)
    for name, axes in {
        "first_weight": ("summary", "first_dim"),
        "first_bias": ("first_dim",),
        "second_weight": ("first_dim", "second_dim"),
        "second_bias": ("second_dim",),
        "value_weight": ("second_dim",),
        "linear_weight": ("summary",),
        "value_bias": ("one",),
        "value_scale": ("one",),
    }.items()
}
LAYERS: Final = ACTOR | CRITIC
STORED_NAMES: Final = {name: stored for name, (stored, _) in LAYERS.items()}


def to_stored(weights: Weights) -> Weights:
    return {stored: weights[name] for name, stored in STORED_NAMES.items() if name in weights}


def from_stored(arrays: Weights) -> Weights:
    """A layer that the file lacks is left out, for `shape_error` to report."""
    return {name: arrays[stored] for name, stored in STORED_NAMES.items() if stored in arrays}


class Names(Struct, omit_defaults=True):
    """The labels along the axes of the layers. A version 2 network has no `summary` or critic."""

    inputs: NameList
    features: NameList
    kinds: NameList
    tags: NameList
    summary: NameList = []


def general_names(named: list[str], kinds: list[str], tags: list[str]) -> Names:
    """In the encoder's order. Of `named` it takes the inputs that only some games have."""

    def starting(*prefixes: str) -> list[str]:
        return [name for name in dict.fromkeys(named) if name.startswith(prefixes)]

    has_matchups = MATCHUP_SUMMARY[0] in named
    summary = SUMMARY + MATCHUP_SUMMARY * has_matchups + starting(*NAMED)
    return Names(
        inputs=summary + UNIT_INPUTS + starting(MARK),
        features=OPTION_FEATURES
        + MATCHUP_FEATURES * has_matchups
        + starting(COLUMN, TAG, ZONE, TARGET_MARK),
        kinds=list(dict.fromkeys(kinds)),
        tags=list(dict.fromkeys(tags)),
        summary=summary,
    )


def compact_names(rules: Ruleset, kinds: list[str], tags: list[str]) -> Names:
    parts = observation_names(rules)
    unit = [f"unit:{name}" for name in compact.UNIT_INPUTS]
    counters = [f"counter:{name}" for name in parts["counters"]]
    entities = [f"entity_{n}:{name}" for n in range(ENTITY_SLOTS) for name in parts["entities"]]
    return Names(unit + parts["context"] + counters + entities, parts["options"], kinds, tags)


def shape_error(weights: Weights, names: Names) -> str:
    """Why these arrays are not a network, or nothing."""
    sizes = {axis: len(listed) for axis, listed in msgspec.structs.asdict(names).items()}
    sizes["one"] = 1
    for name, (stored, axes) in (LAYERS if names.summary else ACTOR).items():
        array = weights.get(name)
        if array is None or array.dtype != np.float32 or array.ndim != len(axes):
            return f"it has no float32 array {stored} of {len(axes)} dimensions"
        if any(sizes.setdefault(axis, n) != n for axis, n in zip(axes, array.shape, strict=True)):
            return f"{stored} has the wrong shape"
        if not np.isfinite(array).all():
            return f"{stored} holds a value that is not a number"
    return ""


def reindexed(weights: Weights, old: Names, new: Names) -> Weights:
    """The same network over other names. What it never met is left to the playbook."""
    moved = {}
    for name, array in weights.items():
        for number, axis in enumerate(LAYERS[name][1]):
            if getattr(old, axis, None) != getattr(new, axis, None):
                places = {label: place for place, label in enumerate(getattr(old, axis))}
                spare = [(0, int(n == number)) for n in range(array.ndim)]
                padded = np.pad(array, spare, constant_values=float(name == "prior_scale"))
                array = padded.take([places.get(one, -1) for one in getattr(new, axis)], number)
        moved[name] = array
    return moved
