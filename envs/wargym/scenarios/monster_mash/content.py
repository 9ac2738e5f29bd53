"""The monsters and Troops of forces.toml."""

from pathlib import Path
from typing import Final

import msgspec

from wargym.core.profiles import Profile
from wargym.data.files import convert, read_toml
from wargym.data.library import profile


class Pick(msgspec.Struct, forbid_unknown_fields=True):
    model: str
    name: str = ""
    weapons: list[str] | None = None
    points: int = 0

    def build(self) -> Profile:
        usual = profile(self.model, self.weapons)
        return usual.changed(name=self.name or usual.name, points=self.points or usual.points)


class Squad(msgspec.Struct, forbid_unknown_fields=True):
    leader: Pick
    trooper: Pick


class Menu(msgspec.Struct, forbid_unknown_fields=True):
    monsters: dict[str, Pick]
    troops: dict[str, Squad]


_PATH: Final = Path(__file__).with_name("forces.toml")
_MENU: Final = convert(read_toml(_PATH), Menu, _PATH)


def monster_names() -> list[str]:
    return list(_MENU.monsters)


def troop_names() -> list[str]:
    return list(_MENU.troops)


def monster_profile(name: str) -> Profile:
    return _MENU.monsters[name].build()


def troop_profiles(name: str) -> tuple[Profile, Profile]:
    """The leader and the ordinary trooper."""
    squad = _MENU.troops[name]
    return squad.leader.build().gaining("leader"), squad.trooper.build()
