"""The ways in which a unit can choose among its guns."""

from typing import Final

from wargym.core.actions import Attack
from wargym.core.game import Game
from wargym.core.profiles import Weapon
from wargym.core.units import NO_MODEL, Model, Unit
from wargym.rules.shooting.targeting import aim

MAIN_GUNS: Final[list[Weapon]] = []


def guns_at_once(model: Model) -> int:
    return 2 if model.profile.is_monstrous or model.profile.has("two-guns") else 1


def loadouts(unit: Unit) -> list[list[Weapon]]:
    """A lone model's are the sets of guns that it may fire together.

    A squad's are its main guns (an empty list), and each other gun, which is then fired by
    whoever has it. A vehicle's depend on its speed, and are left to its own rule.
    """
    if len(unit.models) == 1:
        return _sets_of(unit.models[0])
    others: list[list[Weapon]] = []
    armed = False
    last = NO_MODEL.profile
    for model in unit.models:
        if model.profile is not last:
            last = model.profile
            armed = armed or len(last.guns) > 0
            for index in range(guns_at_once(model), len(last.guns)):
                gun = last.guns[index]
                if not any(other[0].name == gun.name for other in others):
                    others.append([gun])
    if armed:
        others.insert(0, MAIN_GUNS)
    return others


def _sets_of(model: Model) -> list[list[Weapon]]:
    if model.profile.is_vehicle:
        return []
    guns = model.profile.guns
    if len(guns) < 2:
        return [guns] if guns else []
    sets = {gun.name: [gun] for gun in guns}
    if guns_at_once(model) > 1:
        for index, gun in enumerate(guns):
            for other in guns[index + 1 :]:
                if fire_together(gun, other):
                    sets[f"{gun.name} and {other.name}"] = [gun, other]
    return list(sets.values())


def fire_together(gun: Weapon, other: Weapon) -> bool:
    if gun.kind == "ordnance" or other.kind == "ordnance":
        return False
    return not gun.mount or gun.mount != other.mount


def preferred_guns(unit: Unit, model: Model, loadout: list[Weapon]) -> list[Weapon]:
    """The guns that a model tries under a loadout, in order."""
    if len(unit.models) == 1:
        return loadout
    guns = model.profile.guns
    if not loadout:
        return guns
    wanted = loadout[0]
    if wanted.allows_charge and wanted.kind == "pistol":
        return [gun for gun in guns if gun.allows_charge]  # pistols are drawn in order to charge
    own = [gun for gun in guns if gun.name == wanted.name]
    return own + [gun for gun in guns if gun.name != wanted.name]


def shots_of(
    game: Game,
    unit: Unit,
    model: Model,
    loadout: list[Weapon],
    target: int,
    seen: bool,
    distance: float,
) -> list[Attack]:
    """What one model fires under a loadout."""
    attacks: list[Attack] = []
    for gun in preferred_guns(unit, model, loadout):
        if attacks and not fire_together(attacks[0].weapon, gun):
            continue
        attack = aim(game, unit, model, gun, target, seen, distance)
        if attack.shots > 0:
            attacks.append(attack)
            if len(attacks) == guns_at_once(model):
                break
    return attacks


def loadout_name(loadout: list[Weapon]) -> str:
    if len(loadout) == 1:
        return loadout[0].name
    return " and ".join([gun.name for gun in loadout])
