"""What a network is given for one decision: the acting unit's make, the observation, the prior."""

from collections.abc import Callable
from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wargym.core.profiles import Profile
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import NO_SAVE
from wargym.core.view import View
from wargym.observe.layout import DISTANCE_SCALE, OPTIONS_AT, ROW
from wargym_agents.playbook.book import Playbook

Array = NDArray[np.float32]

# The observation describes the units around the acting one. These tell a gunner from a brawler.
MAKE: Final[dict[str, Callable[[Profile], float]]] = {
    "toughness": lambda p: p.toughness / 5.0,
    "save": lambda p: (NO_SAVE - min(p.save, p.invulnerable)) / 5.0,
    "points": lambda p: p.points / (p.points + 30.0),
    "melee": lambda p: min(3.0, p.attacks * p.strength / 10.0),
    "weapon_skill": lambda p: p.ws / 5.0,
    "ballistic_skill": lambda p: p.bs / 5.0,
    "gun_range": lambda p: min(3.0, p.reach / DISTANCE_SCALE),
    "gun_strength": lambda p: max([gun.strength for gun in p.guns], default=0) / 5.0,
    "no_rifle": lambda p: not p.guns or p.guns[0].kind == "pistol",
    "heavy_gun": lambda p: any(gun.kind == "heavy" for gun in p.guns),
    "assault_gun": lambda p: any(gun.kind == "assault" for gun in p.guns),
    "vehicle": lambda p: p.is_vehicle,
    "transport": lambda p: p.seats > 0,
    "fleet": lambda p: "fleet" in p.traits,
    "flies": lambda p: not p.traits.isdisjoint(["jump", "jetbike", "skimmer"]),
}
UNIT_INPUTS: Final = [*MAKE, "share_left"]
OBSERVATION_AT: Final = len(UNIT_INPUTS)
ROWS_AT: Final = OBSERVATION_AT + OPTIONS_AT


class Reading(NamedTuple):
    kind: int
    seen: Array  # the unit's inputs, then the observation up to its last live row
    prior: Array  # the playbook's score for each option


@lru_cache(maxsize=1_024)
def _unit_inputs(profile: Profile | None, share_left: float) -> Array:
    make = [0.0 if profile is None else read(profile) for read in MAKE.values()]
    return np.array([*make, share_left], np.float32)


class Reader:
    def __init__(self, playbook: Playbook, rules: Ruleset) -> None:
        self.player = playbook.player()
        self.kinds = {name: number for number, name in enumerate(rules.kinds)}

    def read(self, view: View, observation: Array) -> Reading:
        decision = view.asked()
        unit = view.unit(decision.unit_id)
        models = unit.models
        own = _unit_inputs(models[-1].profile if models else None, len(models) / (unit.size or 1))
        seen = np.concatenate((own, observation[: OPTIONS_AT + len(decision.options) * ROW]))
        leanings = np.array(self.player.leanings(view), np.float32)
        prior = seen[ROWS_AT:].reshape(-1, ROW).dot(leanings[:ROW]) + leanings[ROW:]
        return Reading(self.kinds[decision.kind], seen, prior)
