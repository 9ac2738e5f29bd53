"""What each faction may field: unit entries, with their slots, sizes and options."""

from functools import cache
from pathlib import Path
from typing import Final, Literal

from msgspec import Struct

from wargym.data.files import convert, read_toml
from wargym.data.library import profiles, weapons

FOLDER: Final = Path(__file__).with_name("menus")


class Upgrade(Struct, forbid_unknown_fields=True):
    """One option. `on` says who takes it: one ordinary model, the leader, or all the models."""

    points: int = 0  # for each model that takes it
    on: Literal["one", "leader", "all"] = "one"
    gives: list[str] = []  # weapons
    replaces: list[str] = []
    traits: list[str] = []
    loses: list[str] = []  # traits
    becomes: str = ""  # another model, at its own points
    adds: str = ""  # a further model, at its own points
    group: str = ""  # options of one group share their limit
    limit: int = 1
    per: int = 0  # the limit is for each so many models


class Entry(Struct, forbid_unknown_fields=True):
    """`size` is the least and the most models, the leader included."""

    slot: str
    model: str
    name: str = ""
    leader: str = ""
    size: tuple[int, int] = (1, 1)
    transports: list[str] = []
    options: dict[str, Upgrade] = {}
    platoon: tuple[int, int] | None = None  # how many of it a platoon has
    leads_platoon: bool = False
    squadron: bool = False  # its models fill one slot, but act as separate units


class Faction(Struct, forbid_unknown_fields=True):
    name: str
    units: dict[str, Entry]


@cache
def factions() -> dict[str, Faction]:
    paths = sorted(FOLDER.glob("*.toml"))
    return {path.stem: convert(read_toml(path), Faction, path) for path in paths}


def listed_traits() -> set[str]:
    """The traits of every built-in model, weapon and option."""
    entries = [entry for faction in factions().values() for entry in faction.units.values()]
    return set().union(
        *[model.traits for model in profiles().values()],
        *[weapon.traits for weapon in weapons().values()],
        *[upgrade.traits for entry in entries for upgrade in entry.options.values()],
    )
