"""One side's network as arrays, with a name for every input so that it survives new ones."""

from typing import Annotated, Final

import msgspec
import numpy as np
from msgspec import Struct

from wargym.api.names import observation_names
from wargym.core.ruleset import Ruleset
from wargym.observe.layout import ENTITY_SLOTS
from wargym_agents.network.inputs import UNIT_INPUTS, Array

MAX_WEIGHT_BYTES: Final = 64 << 20
Weights = dict[str, Array]
NameList = Annotated[list[str], msgspec.Meta(max_length=2_000)]

# What each array's axes run along. The inputs are all of a reading but its rows.
AXES: Final = {
    "situation": ("inputs", "wide"),
    "situation_by_kind": ("kinds", "wide"),
    "steer": ("wide", "narrow"),
    "steer_by_kind": ("kinds", "narrow"),
    "lean": ("kinds", "wide", "features"),
    "lean_by_kind": ("kinds", "features"),
    "option": ("features", "narrow"),
    "option_by_tag": ("tags", "narrow"),
    "verdict": ("kinds", "narrow"),
    "bonus": ("kinds", "tags"),
    "trust": ("kinds",),  # in the playbook
}


class Names(Struct):
    inputs: NameList
    features: NameList
    kinds: NameList
    tags: NameList


def names_of(rules: Ruleset) -> Names:
    parts = observation_names(rules)
    counters = [f"counter:{name}" for name in parts["counters"]]
    entities = [f"entity_{n}:{name}" for n in range(ENTITY_SLOTS) for name in parts["entities"]]
    tags = [tag.name for tag in rules.tags]
    inputs = [f"unit:{name}" for name in UNIT_INPUTS] + parts["context"] + counters + entities
    return Names(inputs, parts["options"], list(rules.kinds), tags)


def flaw_in(weights: Weights, names: Names) -> str:
    """Why these arrays are not a network, or nothing."""
    sizes = {axis: len(listed) for axis, listed in msgspec.structs.asdict(names).items()}
    for name, axes in AXES.items():
        array = weights.get(name)
        if array is None or array.dtype != np.float32 or array.ndim != len(axes):
            return f"it has no float32 array {name} of {len(axes)} dimensions"
        if any(sizes.setdefault(axis, n) != n for axis, n in zip(axes, array.shape, strict=True)):
            return f"{name} has the wrong shape"
        if not np.isfinite(array).all():
            return f"{name} holds a value that is not a number"
    return ""


def upgraded(weights: Weights) -> Weights:
    """In version 1, every kind of decision shared one `lean`."""
    lean, trust = weights.get("lean"), weights.get("trust")
    if lean is None or trust is None or lean.ndim != 2 or trust.ndim != 1:
        return weights
    if len(trust) * lean.nbytes > MAX_WEIGHT_BYTES:
        return weights  # which `flaw_in` refuses
    return weights | {"lean": np.broadcast_to(lean, (len(trust), *lean.shape))}


def relabelled(weights: Weights, old: Names, new: Names) -> Weights:
    """The same network over other names. What it never met is left to the playbook."""
    if old == new:
        return weights
    moved = {}
    for name, axes in AXES.items():
        array = weights[name]
        for number, axis in enumerate(axes):
            if hasattr(old, axis):
                places = {label: place for place, label in enumerate(getattr(old, axis))}
                spare = [(0, int(n == number)) for n in range(array.ndim)]
                padded = np.pad(array, spare, constant_values=float(name == "trust"))
                array = padded.take([places.get(one, -1) for one in getattr(new, axis)], number)
        moved[name] = array
    return moved
