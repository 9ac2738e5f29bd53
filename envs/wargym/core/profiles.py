"""Stat lines for models and weapons. They never change: `changed` makes another."""

from __future__ import annotations

import itertools
import math
import re
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.errors import UserError, find_name, quoted
from wargym.core.frozen import FrozenList
from wargym.core.geometry import TEMPLATE_LENGTH
from wargym.core.terrain import NO_SAVE

MM_PER_INCH: Final = 25.4
MELEE: Final = "melee"
NO_AP: Final = 7
KINDS: Final = ("pistol", "rapid-fire", "assault", "heavy", "ordnance", MELEE, "hazard")
NOTHING: Final = ("", "-", "--", "\u2013", "\u2014", "none", "n/a")  # as typed for a missing stat
MAX_STAT: Final = 100
MAX_WOUNDS: Final = 10_000
MAX_POINTS: Final = 100_000
MAX_RANGE: Final = 240.0  # inches
MAX_SIZE: Final = 500.0  # mm
_SERIALS: Final = itertools.count()
_TRAIT_SETS: Final[dict[frozenset[str], frozenset[str]]] = {}
FRONT: Final = 0
SIDE: Final = 1
REAR: Final = 2
WEAPON_FIELDS: Final = ["kind", "range", "strength", "ap", "shots", "poison", "traits", "mount"]
PROFILE_FIELDS: Final = [
    *["ws", "bs", "strength", "toughness", "wounds", "initiative", "attacks", "leadership"],
    *["save", "invulnerable", "points", "base", "height", "weapons", "traits"],
    *["armour", "length", "seats", "fire_points"],
]


def shared_traits(traits: frozenset[str]) -> frozenset[str]:
    """One copy of each set, which stays in the processor's cache from game to game."""
    return _TRAIT_SETS.setdefault(traits, traits)


def _interned(traits: Iterable[str]) -> frozenset[str]:
    """A rule then finds a trait by its identity, with no comparing of letters."""
    return shared_traits(frozenset([sys.intern(str(trait)) for trait in traits]))


def _whole(value: int, stat: str, owner: str, least: int = 0, most: int = MAX_STAT) -> int:
    if not least <= value <= most:
        raise UserError(f"The {stat} of {owner} must be from {least} to {most}, not {value}.")
    return value


def _measure(value: float, stat: str, owner: str, least: float, most: float) -> float:
    if not least <= value <= most:
        raise UserError(f"The {stat} of {owner} must be from {least} to {most}, not {value}.")
    return value


def read_roll(value: int | str, what: str, best: int = 2) -> int:
    """A save or an AP, from 4, "4+", "4++" or "AP4". A dash, 0, or 7 and over mean none: 7."""
    if isinstance(value, int):
        number = value
    else:
        typed = re.sub(r"^(ap|sv)|\+{1,2}$", "", value.strip().lower()).strip()
        number = 0 if typed in NOTHING else int(typed) if re.fullmatch("[0-9]{1,3}", typed) else -1
    if number == 0 or NO_SAVE <= number <= MAX_STAT:
        return NO_SAVE
    if not best <= number < NO_SAVE:
        raise UserError(f'{what} must be from {best} to 6, or "-" for none, not {quoted(value)}.')
    return number


@final
@mypyc_attr(acyclic=True)
class Weapon:
    """`kind` is pistol, rapid-fire, assault, heavy, ordnance or melee.

    A melee weapon's `strength` is added to its bearer's. Weapons with one `mount` are modes
    of one gun, of which only one fires.
    """

    def __init__(
        self,
        name: str,
        *,
        kind: str = MELEE,
        range: float = 0.0,
        strength: int = 0,
        ap: int | str = NO_AP,
        shots: int = 1,
        poison: int = 0,
        traits: Iterable[str] = (),
        mount: str = "",
    ) -> None:
        words = _interned(traits)
        kind = kind if kind in KINDS else find_name(f"kind of {name}", kind, KINDS)
        self.name = name
        self.kind = sys.intern(str(kind))
        self.range = _measure(range, "range", name, 0.0, MAX_RANGE)
        self.strength = _whole(strength, "Strength", name)
        self.ap = read_roll(ap, f"The AP of {name}", 1)
        self.shots = _whole(shots, "shots", name)
        self.poison = _whole(poison, "poison", name, 0, 6)
        self.traits = words
        self.mount = mount
        self.is_melee = kind == MELEE
        self.is_plain = len(words) == 0
        self.is_template = "template" in words
        large = "large-blast" in words or (kind == "ordnance" and "blast" not in words)
        self.blast_radius = 2.5 if large else 1.5 if "blast" in words else 0.0
        self.reach = TEMPLATE_LENGTH if "template" in words and range == 0.0 else range
        self.allows_charge = kind in ("pistol", "assault")

    def has(self, trait: str) -> bool:
        return not self.is_plain and trait in self.traits

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in WEAPON_FIELDS}

    def changed(self, **changes: Any) -> Weapon:
        fields = self.fields() | changes
        return Weapon(fields.pop("name", self.name), **fields)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Weapon, **self.fields()), (self.name,)


BARE_HANDS: Final = Weapon("bare hands")


@final
@mypyc_attr(acyclic=True)
class Profile:
    """A kind of model with its gear. `base` is a diameter in mm, and `height` in inches.

    A vehicle has `armour`: front, side and rear. With a `length` in mm it is a hull, `base` wide.
    """

    def __init__(
        self,
        name: str,
        *,
        ws: int = 0,
        bs: int = 0,
        strength: int = 0,
        toughness: int = 0,
        wounds: int = 1,
        initiative: int = 0,
        attacks: int = 0,
        leadership: int = 10,
        save: int | str = NO_SAVE,
        invulnerable: int | str = NO_SAVE,
        points: int = 0,
        base: float = 25.0,
        height: float = 1.4,
        weapons: Iterable[Weapon] = (),
        traits: Iterable[str] = (),
        armour: Iterable[int] = (),
        length: float = 0.0,
        seats: int = 0,
        fire_points: int = 0,
    ) -> None:
        plates = [_whole(plate, "armour", name, 1) for plate in armour]
        if len(plates) not in (0, 3):
            raise UserError(f"The armour of {name} must be three numbers: front, side and rear.")
        carried = list(weapons)
        words = _interned(traits)
        self.name = name
        self.ws = _whole(ws, "Weapon Skill", name)
        self.bs = _whole(bs, "Ballistic Skill", name)
        self.strength = _whole(strength, "Strength", name)
        self.toughness = _whole(toughness, "Toughness", name)
        self.wounds = _whole(wounds, "Wounds", name, 1, MAX_WOUNDS)
        self.initiative = _whole(initiative, "Initiative", name)
        self.attacks = _whole(attacks, "Attacks", name)
        self.leadership = _whole(leadership, "Leadership", name)
        self.save = read_roll(save, f"The save of {name}")
        self.invulnerable = read_roll(invulnerable, f"The invulnerable save of {name}")
        self.points = _whole(points, "points", name, 0, MAX_POINTS)
        self.base = _measure(base, "base in mm", name, 1.0, MAX_SIZE)
        self.height = _measure(height, "height in inches", name, 0.1, 24.0)
        self.weapons: list[Weapon] = FrozenList(carried)
        self.traits = words
        self.armour: list[int] = FrozenList(plates)
        self.length = _measure(length, "length in mm", name, 0.0, MAX_SIZE)
        self.seats = _whole(seats, "seats", name)
        self.fire_points = _whole(fire_points, "fire points", name)
        self.is_vehicle = len(plates) > 0
        self.radius = base / MM_PER_INCH / 2.0
        self.half_length = length / MM_PER_INCH / 2.0
        # The radius that it needs in order to face any way.
        self.bound = math.sqrt(base * base + length * length) / MM_PER_INCH / 2.0
        self.guns: list[Weapon] = FrozenList([gun for gun in carried if not gun.is_melee])
        self.reach = max([0.0, *[weapon.reach for weapon in carried]])
        self.serial: i64 = next(_SERIALS)
        self.odds = vec[float]()  # the observer's store of estimates against other profiles
        self.looks = vec[float]()  # and of the numbers that describe it
        self.blade = _best_blade(carried)
        self.is_monstrous = "monstrous" in words
        self.is_leader = "leader" in words

    def has(self, trait: str) -> bool:
        return trait in self.traits

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PROFILE_FIELDS}

    def changed(self, **changes: Any) -> Profile:
        fields = self.fields() | changes
        return Profile(fields.pop("name", self.name), **fields)

    def gaining(self, *traits: str) -> Profile:
        return self.changed(traits=self.traits | frozenset(traits))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Profile, **self.fields()), (self.name,)


def is_special(weapon: Weapon) -> bool:
    """Whether a melee weapon does more than a plain one."""
    return weapon.is_melee and not (weapon.is_plain and weapon.strength + weapon.poison == 0)


def _best_blade(weapons: list[Weapon]) -> Weapon:
    """A model fights with its first special melee weapon, if it has one."""
    blades = [weapon for weapon in weapons if weapon.is_melee]
    special = [blade for blade in blades if is_special(blade)]
    return special[0] if special else blades[0] if blades else BARE_HANDS
