"""Saying which units a part means."""

from __future__ import annotations

import sys
from typing import Any, Final, final

from wargym.core.declarations import Mark
from wargym.core.game import Game
from wargym.core.geometry import Shape
from wargym.core.profiles import Profile
from wargym.core.units import CARRIED, DEPARTED, IN_RESERVE, INERT, Model, Unit
from wargym.data.armies.army import SLOT_NAMES, TRANSPORT, TROOPS
from wargym.rules.missions.vocabulary.board import IN_PLAY, markers_of
from wargym.rules.missions.vocabulary.words import listed, spelt
from wargym.rules.units.characters import JOINED, host_of
from wargym.rules.vehicles.condition import IMMOBILISED

OBJECTIVE: Final = "mission-objective"  # the trait of a marker that can be attacked
RETURNED: Final = Mark("returned")
WRITTEN_OFF: Final = Mark("written-off")
OUTFLANKING: Final = Mark("outflanking")
NAMED: Final = "named-"
NOT: Final = "not-"
NO_ROSTER: Final[dict[int, list[Profile]]] = {}
MOUNTED: Final = ["vehicle", "monstrous", "bike", "jetbike", "beast"]

SLOTS: Final = SLOT_NAMES | {TRANSPORT: "dedicated transport"}
TYPES: Final = {
    "infantry": "infantry, on foot or with jump packs",
    "jump": "jump infantry",
    "bike": "bikes or jetbikes",
    "beast": "beasts",
    "swarm": "swarms",
    "monstrous": "monstrous creatures",
    "vehicle": "vehicles",
    "walker": "walkers",
    "skimmer": "skimmers",
    "tank": "tanks",
    "transport": "vehicles with seats",
    "character": "independent characters",
    "psyker": "psykers",
}
STATES: Final = {
    "scoring": "able to hold objectives",
    "single-model": "a single model",
    "half-strength": "at half strength or better, or a mobile vehicle",
    "full-strength": "at full strength",
    "fleeing": "falling back",
    "locked": "locked in combat",
    "embarked": "in a transport",
    "in-cover": "mostly in area terrain",
    "in-reserve": "in reserve",
    "outflanking": "outflanking",
    "at-marker": "within holding range of a marker",
    "carrying": "carrying a marker",
    "captive": "still captive",
    "escaped": "safely off the table",
    "original": "of the starting army",
    "written-off": "written off",
    "dearest": "the dearest such in its army",
    "cheapest": "the cheapest such in its army",
}


def named(name: str) -> Mark:
    """The mark of the units to which a mission has given a name."""
    return Mark(NAMED + name)


@final
class Units:
    """A filter, as in `Units("elites", "fast-attack", "not-vehicle")`.

    A unit must be of one of the slots, of one of the types and bear one of the mission's own
    names, where any are given. It must be in every state given, and be nothing that has `not-`.
    """

    def __init__(self, *words: str) -> None:
        self.words = words
        plain = [word for word in words if not word.startswith(NOT)]
        self.barred = [word[len(NOT) :] for word in words if word.startswith(NOT)]
        self.slots = [word for word in plain if word in SLOTS]
        self.types = [word for word in plain if word in TYPES]
        self.states = [word for word in plain if word in STATES]
        self.names = [word for word in plain if word not in self.slots + self.types + self.states]
        self.marks = [sys.intern(NAMED + name) for name in self.names]

    def __reduce__(self) -> tuple[Any, ...]:
        return Units, self.words

    def matches(self, game: Game, unit: Unit) -> bool:
        if self is SCORING_UNITS:  # it is asked about each option of each move
            return is_scoring(unit)
        if not self._fits(game, unit):
            return False
        for word in self.states:
            if word == "dearest" or word == "cheapest":
                return unit is self._extreme(game, unit, 1 if word == "dearest" else -1)
        return True

    def _fits(self, game: Game, unit: Unit) -> bool:
        if OBJECTIVE in unit.traits:
            return False
        for word in self.states:
            if not _is_in_state(game, unit, word):
                return False
        for word in self.barred:
            if _is(game, unit, word):
                return False
        if self.slots and not any(word in unit.traits for word in self.slots):
            return False
        if self.types and not any(_is_of_type(game, unit, word) for word in self.types):
            return False
        return not self.marks or any(unit.has(mark) for mark in self.marks)

    def _extreme(self, game: Game, unit: Unit, sign: int) -> Unit:
        """Of equals, the one that is first in the army's list."""
        rivals = [u for u in game.units if u.team == unit.team and self._fits(game, u)]
        costs = [sign * cost_of(game, rival) for rival in rivals]
        return rivals[costs.index(max(costs))]

    def describe(self, noun: str = "units") -> str:
        """As in "enemy Troops units (not vehicle)", for the noun "enemy units"."""
        *owner, last = noun.split()
        notes = [listed([f'named "{spelt(name)}"' for name in self.names], "or")]
        notes.extend([STATES[word] for word in self.states if word != "scoring"])
        notes.extend([f"not {_meaning(word)}" for word in self.barred])
        note = ", ".join([note for note in notes if note])
        words = [
            *owner,
            "scoring" if "scoring" in self.states else "",
            listed([SLOTS[word] for word in self.slots], "or"),
            listed(self.types, "or"),
            last,
            f"({note})" if note else "",
        ]
        return " ".join([word for word in words if word])


ANY_UNITS: Final = Units()
SCORING_UNITS: Final = Units("scoring")


def _meaning(word: str) -> str:
    return word if word in TYPES else SLOTS.get(word) or STATES.get(word) or f'"{spelt(word)}"'


def _is(game: Game, unit: Unit, word: str) -> bool:
    if word in SLOTS:
        return word in unit.traits
    if word in TYPES:
        return _is_of_type(game, unit, word)
    if word == "dearest" or word == "cheapest":
        return Units(word).matches(game, unit)
    return _is_in_state(game, unit, word) if word in STATES else unit.has(NAMED + word)


def _is_of_type(game: Game, unit: Unit, word: str) -> bool:
    if word == "infantry":
        return unit.traits.isdisjoint(MOUNTED)
    if word == "transport":
        return profiles_of(game, unit)[0].seats > 0
    if word == "psyker":
        return any(profile.has(word) for profile in profiles_of(game, unit))
    if word == "bike":
        return unit.has(word) or unit.has("jetbike")
    return unit.has("independent" if word == "character" else word)


def _is_in_state(game: Game, unit: Unit, word: str) -> bool:
    if word == "scoring":
        return is_scoring(unit)
    if word == "single-model":
        return len(profiles_of(game, unit)) == 1
    if word == "half-strength":
        return is_half_strength(game, unit)
    if word == "full-strength":
        return len(own_models(unit)) == len(profiles_of(game, unit))
    if word == "fleeing":
        return locate(game, unit).falling_back
    if word == "locked":
        return locate(game, unit).locked
    if word == "embarked":
        return unit.carrier >= 0 or host_of(game, unit).carrier >= 0
    if word == "in-cover":
        return _is_in_cover(game, locate(game, unit))
    if word == "at-marker" or word == "carrying":
        return _is_with_marker(game, unit, word == "carrying")
    if word == "in-reserve":
        return locate(game, unit).status == IN_RESERVE
    if word == "captive" or word == "escaped":
        return unit.status == (INERT if word == "captive" else DEPARTED)
    if word == "original":
        return not unit.has(RETURNED.name)
    return word == "dearest" or word == "cheapest" or unit.has(word)


def _is_in_cover(game: Game, unit: Unit) -> bool:
    covered = [model for model in unit.models if game.table.area_cover(model.x, model.y) <= 6]
    return unit.on_table and 2 * len(covered) >= len(unit.models)


def _is_with_marker(game: Game, unit: Unit, carried: bool) -> bool:
    body = locate(game, unit)
    for marker in markers_of(game):
        if marker.carrier >= 0:
            carrier = game.units[marker.carrier]
            if carrier is unit or host_of(game, carrier) is unit or host_of(game, unit) is carrier:
                return True
        elif not carried and marker.fate == IN_PLAY and body.on_table:
            if is_near(body, marker.shape, marker.reach):
                return True
    return False


def is_scoring(unit: Unit) -> bool:
    """Troops that are neither vehicles nor swarms, and whatever a mission makes scoring."""
    if unit.has("scoring"):
        return True
    return unit.anyone_has(TROOPS) and not (unit.has("vehicle") or unit.anyone_has("swarm"))


def is_half_strength(game: Game, unit: Unit) -> bool:
    """At half strength or better. A lone model counts its wounds."""
    profiles = profiles_of(game, unit)
    if unit.is_vehicle:
        return not unit.lead.has(IMMOBILISED.name)
    if len(profiles) > 1:
        return 2 * len(own_models(unit)) >= len(profiles)
    host = host_of(game, unit) if unit.status == CARRIED else unit
    model = (unit if host.id < 0 else host).model(unit.lead.id)
    return model.id >= 0 and 2 * model.wounds >= profiles[0].wounds


def model_is_near(model: Model, shape: Shape, reach: float) -> bool:
    if not shape.is_within(model.x, model.y, reach + model.bound):
        return False
    hull = model.hull
    return hull is None or hull.gap(shape) <= reach


def is_near(unit: Unit, shape: Shape, reach: float) -> bool:
    for model in unit.models:
        if model_is_near(model, shape, reach):
            return True
    return False


def locate(game: Game, unit: Unit) -> Unit:
    """What stands on the table for a unit: itself, the squad that it has joined, or a transport."""
    if unit.status != CARRIED and unit.carrier < 0:
        return unit
    host = host_of(game, unit)
    unit = host if unit.status == CARRIED and host.id >= 0 else unit
    return game.units[unit.carrier] if unit.carrier >= 0 else unit


def own_models(unit: Unit) -> list[Model]:
    """Without the characters who have joined it."""
    return [model for model in unit.models if not model.has(JOINED.name)]


def enrol(game: Game, units: list[Unit]) -> None:
    """Keep what these units consist of, as a destroyed one has no models to ask."""
    entries = {unit.id: [model.profile for model in own_models(unit)] for unit in units}
    game.remember("roster", game.recall("roster", NO_ROSTER) | entries)


def profiles_of(game: Game, unit: Unit) -> list[Profile]:
    """Of the models that it began with."""
    roster: dict[int, list[Profile]] = game.recall("roster", NO_ROSTER)
    return roster.get(unit.id) or [model.profile for model in own_models(unit) or [unit.lead]]


def cost_of(game: Game, unit: Unit) -> int:
    return sum([profile.points for profile in profiles_of(game, unit)])
