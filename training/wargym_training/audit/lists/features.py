"""An army as numbers for the surrogate model, and as the few words that a designer would use."""

import math
from collections import Counter
from typing import Final

from wargym.data.armies.army import TRANSPORT, Army, ArmyUnit
from wargym.rules.missions.vocabulary.filters import MOUNTED, SLOTS, TYPES

Features = dict[str, float]

# What a finding may say that a list has many or few of.
NOUNS: Final = {
    "unit": "units",
    "model": "models",
    **{slot: f"{name} units" for slot, name in SLOTS.items() if slot != TRANSPORT},
    **TYPES,
    "infantry": "infantry units",
    "infiltrate": "units of infiltrators",
    "scout": "units of scouts",
    "deep-strike": "units that can deep strike",
    "fearless": "fearless units",
}
TYPE_OF_TRAIT: Final = {"jetbike": "bike", "independent": "character"}
THEMES: Final = ("infantry", "vehicle", "monstrous", "bike", "beast")
MANY_UNITS: Final = 12  # for each 1,000 points
# A feature's scale is how much the model expects it to matter.
MODEL_SCALE: Final = 0.3
MINOR_SCALE: Final = 0.4
SIDE_SCALE: Final = 0.5
INTERCEPT: Final = 5.0


def _words(unit: ArmyUnit) -> set[str]:
    words = {"unit"}.union(*(profile.traits for profile in unit.profiles))
    words |= {word for trait, word in TYPE_OF_TRAIT.items() if trait in words}
    words |= {"infantry"} if words.isdisjoint(MOUNTED) else set()
    return words | ({"transport"} if unit.profiles[0].seats else set())


def counts_of(army: Army) -> Counter[str]:
    """How many of its units have each trait, and how many units and models it has."""
    counts = Counter(word for unit in army.units for word in _words(unit))
    counts["model"] = len(army.profiles)
    return counts


def features_of(army: Army, side: str) -> Features:
    """What is learned in one seat holds for the other, until the games show otherwise."""
    counts = counts_of(army)
    for unit in army.units:
        counts[f"entry {unit.profiles[-1].name}"] += 1
        weapons = {weapon for profile in unit.profiles for weapon in profile.weapons}
        counts.update({f"weapon {trait}" for weapon in weapons for trait in weapon.traits})
    features = {f"side {side}": INTERCEPT, f"faction {army.faction}": 1.0}
    for word, count in sorted(counts.items()):
        scale = MODEL_SCALE if word == "model" else 1.0 if word in NOUNS else MINOR_SCALE
        features[word] = scale * math.sqrt(count)
        if word in NOUNS:
            features[f"{word} as {side}"] = SIDE_SCALE * features[word]
    return features


def kind_of(army: Army) -> tuple[str, str, bool]:
    """Its faction, the type of unit that it spends most on, and whether it has many units."""
    spent = {t: sum(unit.points for unit in army.units if t in _words(unit)) for t in THEMES}
    has_many = 1000 * len(army.units) > MANY_UNITS * army.points
    return army.faction, max(spent, key=spent.__getitem__), has_many
