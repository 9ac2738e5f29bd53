"""The inputs of a version 2 network: the compact observation, and the acting unit's profile."""

from typing import Final, final

from wargym.core.profiles import Profile
from wargym.core.ruleset import Ruleset
from wargym.core.terrain import NO_SAVE
from wargym.core.view import View
from wargym.observe.layout import DISTANCE_SCALE, OPTIONS_AT, ROW
from wargym_agents.network.inputs.encoder import Encoder
from wargym_agents.playbook.player import PlaybookPlayer

PROFILE_INPUTS: Final = [
    *["toughness", "save", "points", "melee", "weapon_skill", "ballistic_skill", "gun_range"],
    *["gun_strength", "no_rifle", "heavy_gun", "assault_gun", "vehicle", "transport", "fleet"],
    "flies",
]
UNIT_INPUTS: Final = [*PROFILE_INPUTS, "share_left"]


def profile_inputs(profile: Profile) -> list[float]:
    """In the order of `PROFILE_INPUTS`. They tell a gunner from a brawler."""
    guns = profile.guns
    return [
        profile.toughness / 5.0,
        (NO_SAVE - min(profile.save, profile.invulnerable)) / 5.0,
        profile.points / (profile.points + 30.0),
        min(3.0, profile.attacks * profile.strength / 10.0),
        profile.ws / 5.0,
        profile.bs / 5.0,
        min(3.0, profile.reach / DISTANCE_SCALE),
        max([0, *[gun.strength for gun in guns]]) / 5.0,
        float(not guns or guns[0].kind == "pistol"),
        float(any(gun.kind == "heavy" for gun in guns)),
        float(any(gun.kind == "assault" for gun in guns)),
        float(profile.is_vehicle),
        float(profile.seats > 0),
        float("fleet" in profile.traits),
        float(not profile.traits.isdisjoint(["jump", "jetbike", "skimmer"])),
    ]


@final
class CompactEncoder(Encoder):
    def __init__(
        self, player: PlaybookPlayer, rules: Ruleset, kinds: list[str], tags: list[str]
    ) -> None:
        super().__init__(player, rules, len(UNIT_INPUTS) + OPTIONS_AT, ROW, kinds, tags)

    def write(self, view: View) -> None:
        unit, state = view.unit(view.asked().unit_id), self.state
        if unit.models:
            for value in profile_inputs(unit.models[-1].profile):
                state.put(value)
        else:
            state.zeros(len(PROFILE_INPUTS))
        state.put(len(unit.models) / (unit.size or 1))
        numbers = view.numbers()
        state.copy(numbers, 0, OPTIONS_AT)
        self.options.copy(numbers, OPTIONS_AT, self.n_options * ROW)
        self.player.score_rows(view, self.options.numbers, 0)
