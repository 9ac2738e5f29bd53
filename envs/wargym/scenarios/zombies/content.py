"""The Marines, guns and zombies of forces.toml."""

from pathlib import Path
from typing import Final

import msgspec

from wargym.core.profiles import Profile, Weapon
from wargym.data.files import convert, read_toml
from wargym.data.library import ModelEntry, WeaponEntry, profile, weapons


class Pick(msgspec.Struct, forbid_unknown_fields=True):
    model: str
    carries: list[str]
    name: str = ""

    def build(self) -> Profile:
        usual = profile(self.model)
        carried = [gun_named(name) for name in self.carries]
        return usual.changed(name=self.name or usual.name, weapons=carried).gaining("marine")


class Menu(msgspec.Struct, forbid_unknown_fields=True):
    special_guns: list[str]
    trooper: Pick
    heroes: dict[str, Pick]
    weapons: dict[str, WeaponEntry]
    models: dict[str, ModelEntry]


_PATH: Final = Path(__file__).with_name("forces.toml")
_MENU: Final = convert(read_toml(_PATH), Menu, _PATH)


def gun_named(name: str) -> Weapon:
    return _MENU.weapons[name].build(name) if name in _MENU.weapons else weapons()[name]


def special_gun_names() -> list[str]:
    return list(_MENU.special_guns)


def hero_names() -> list[str]:
    return list(_MENU.heroes)


def hero_profile(name: str) -> Profile:
    return _MENU.heroes[name].build().gaining("hero")


def trooper_profile() -> Profile:
    return _MENU.trooper.build()


def own_profile(name: str) -> Profile:
    """The zombie, the token or the VIP."""
    return _MENU.models[name].build(name, weapons())
