"""What hooks are handed while something is being resolved: a move, an attack, a save, a test.

These live only within one step, so they may hold models and units. `Wound` and `Blow` are
the exceptions: they wait on the stack, and hold ids.
"""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from wargym.core.profiles import FRONT, Weapon
from wargym.core.terrain import NO_PIECE, NO_SAVE, Piece
from wargym.core.units import NO_IDS, NO_MODEL, NOBODY, Model, Unit

IMPOSSIBLE: Final = 99  # a roll that no bonus can reach


@final
@mypyc_attr(acyclic=True)
class Move:
    """`purpose` is move, run, charge, fall-back, consolidate, pile-in or a rule's own word."""

    def __init__(self, unit: Unit, purpose: str, distance: float) -> None:
        self.unit = unit
        self.purpose = purpose
        self.distance = distance
        self.dice = 0  # for a move of random length: how many D6
        self.slowed = False  # difficult terrain limits it
        self.always_slowed = False
        self.terrain_dice = 2
        self.terrain_factor = 1.0
        self.flies = False
        self.straight = False
        self.difficult_is_dangerous = False
        self.ignores_danger = False
        self.through: list[int] | None = None  # units that it may pass through
        self.contacts: list[int] | None = None  # enemy units that it may touch
        self.clearance = 1.0  # to keep from enemies
        self.tested = False  # it met difficult or dangerous terrain
        self.at_risk: list[Model] = []  # models that owe a dangerous terrain test


@final
@mypyc_attr(acyclic=True)
class Wound:
    """A wound that has not been saved against yet."""

    def __init__(self, weapon: Weapon, strength: int, ap: int, unit_id: int, model_id: int) -> None:
        self.weapon = weapon
        self.strength = strength
        self.ap = ap
        self.unit_id = unit_id  # who dealt it, or -1
        self.model_id = model_id
        self.melee = False
        self.ignores_armour = False
        self.ignores_cover = False
        self.ignores_invulnerable = False
        self.cover = NO_SAVE
        self.damage = 1
        self.damage_bonus = 0  # to a vehicle's damage roll

    def copy(self) -> Wound:
        twin = Wound(self.weapon, self.strength, self.ap, self.unit_id, self.model_id)
        twin.melee = self.melee
        twin.ignores_armour = self.ignores_armour
        twin.ignores_cover = self.ignores_cover
        twin.ignores_invulnerable = self.ignores_invulnerable
        twin.cover = self.cover
        twin.damage = self.damage
        twin.damage_bonus = self.damage_bonus
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Wound, (self.weapon, 0, 0, 0, 0), self.__getstate__()


@final
@mypyc_attr(acyclic=True)
class Volley:
    """The results of attacks that land together: a unit's shots, or one Initiative step."""

    def __init__(self) -> None:
        self.wounds: dict[int, list[Wound]] = {}  # by the id of the unit that takes them
        self.scenery: list[tuple[int, Wound]] = []  # one entry for each hit on a piece
        self.memo: dict[str, int] = {}  # what is worked out or rolled once for the whole volley
        self.cover: dict[int, int] = {}
        self.marker_x = 0.0  # where its first blast landed
        self.marker_y = 0.0

    def add(self, unit: Unit, wound: Wound) -> None:
        if unit.id in self.wounds:
            self.wounds[unit.id].append(wound)
        else:
            self.wounds[unit.id] = [wound]


@final
@mypyc_attr(acyclic=True)
class Attack:
    """All that one model does with one weapon to one target, a unit or else a piece."""

    def __init__(self, unit: Unit, by: Model, weapon: Weapon, target: Unit) -> None:
        melee = weapon.is_melee
        self.unit = unit
        self.by = by
        self.weapon = weapon
        self.target = target
        self.piece: Piece = NO_PIECE
        self.aimed_at = NO_MODEL  # where a scenario's shots pick out one model of the target
        self.melee = melee
        self.distance = 0.0
        self.seen = True
        self.stationary = not unit.moved
        self.allows_charge = weapon.allows_charge
        self.shots = weapon.shots
        self.skill = by.profile.ws if melee else by.profile.bs
        self.strength = by.profile.strength + weapon.strength if melee else weapon.strength
        self.ap = weapon.ap
        self.target_skill_bonus = 0  # added to the Weapon Skill that a blow is struck against
        self.hit_bonus = 0
        self.auto_hit = False
        self.reroll_hits_to = 0  # misses that show this or less are rolled again
        self.toughness = 0  # of the unit hit
        self.wound_on = IMPOSSIBLE
        self.wound_bonus = 0
        self.reroll_wounds = False
        self.rending = False
        self.ignores_armour = False
        self.ignores_cover = False
        self.cover = NO_SAVE
        self.x = by.x  # where cover is judged from
        self.y = by.y
        self.from_above = False
        self.ones = 0  # hit rolls that showed 1
        self.sixes = 0
        self.misses = 0
        self.hits: list[tuple[Unit, int]] = []
        self.hit_pieces: list[Piece] = []
        self.hit_models: list[tuple[Unit, Model]] | None = None  # hits that none can reallocate
        self.grazed = NO_IDS  # for each hit by a blast centred off a vehicle, that vehicle

    def hit(self, count: int) -> None:
        """Record hits on its own target."""
        if self.piece.id >= 0:
            self.hit_pieces.extend([self.piece] * count)
        elif count > 0:
            self.hits.append((self.target, count))

    def wound(self) -> Wound:
        wound = Wound(self.weapon, self.strength, self.ap, self.unit.id, self.by.id)
        wound.melee = self.melee
        wound.ignores_armour = self.ignores_armour
        wound.ignores_cover = self.ignores_cover or self.melee
        wound.cover = self.cover
        return wound


@final
@mypyc_attr(acyclic=True)
class ArmourHit:
    """One hit on a vehicle, before the roll to penetrate."""

    def __init__(self, attack: Attack, vehicle: Unit) -> None:
        self.attack = attack
        self.vehicle = vehicle
        self.wound = attack.wound()  # what it becomes if it glances or penetrates
        self.grazes = False  # a blast centred off the hull
        self.facing = FRONT
        self.armour_limit = IMPOSSIBLE  # higher armour counts as this
        self.strength = attack.strength
        self.dice = 1  # added together
        self.best_of_two = False
        self.rending = attack.rending
        self.reroll_failure = attack.reroll_wounds


def hazard(weapon: Weapon) -> Attack:
    """An attack that nobody makes, such as an explosion."""
    return Attack(NOBODY, NO_MODEL, weapon, NOBODY)


@final
@mypyc_attr(acyclic=True)
class Blow:
    """One model's attacks in a round of melee. Hooks may change it only as it is readied."""

    def __init__(self, unit_id: int, model_id: int, attacks: int, initiative: int) -> None:
        self.unit_id = unit_id
        self.model_id = model_id
        self.attacks = attacks
        self.initiative = initiative
        self.strikes_last = False
        self.early = 0  # attacks that land before everyone else's
        self.targets: list[int] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Blow, (0, 0, 0, 0), self.__getstate__()


@final
@mypyc_attr(acyclic=True)
class Save:
    """One model's chance against one wound. It takes only the best of the three."""

    def __init__(self, unit: Unit, model: Model, wound: Wound) -> None:
        self.unit = unit
        self.model = model
        self.wound = wound
        self.armour = NO_SAVE
        self.invulnerable = NO_SAVE
        self.cover = NO_SAVE
        self.reroll_failure = False
        self.reroll_success = False
        self.instant_death = False
        self.survives_instant_death = False
        self.shrugged = False  # Feel No Pain has been rolled
        self.passed = False

    @property
    def needed(self) -> int:
        return max(2, min(self.armour, min(self.invulnerable, self.cover)))

    @property
    def taken(self) -> str:
        """armour, invulnerable, cover or no."""
        best = min(self.armour, min(self.invulnerable, self.cover))
        if best >= NO_SAVE:
            return "no"
        if self.armour == best:
            return "armour"
        return "invulnerable" if self.invulnerable == best else "cover"


@final
@mypyc_attr(acyclic=True)
class Test:
    """A Leadership test. `reason` is a word such as pinning, regroup, psychic or combat."""

    def __init__(self, unit: Unit, reason: str, leadership: int, is_morale: bool) -> None:
        self.unit = unit
        self.reason = reason
        self.leadership = leadership
        self.is_morale = is_morale  # failing it means falling back
        self.model = NO_MODEL  # set when one model tests for itself
        self.modifier = 0
        self.margin = 0  # by which it lost a combat
        self.auto_pass = False
        self.auto_fail = False
        self.barred = False  # it may not be taken at all
        self.first = 0
        self.second = 0
        self.passed = False
        self.caught = False  # it failed, and was run down as it fled
