"""Army settings, the checks that every army must pass, and putting an army into a game."""

import warnings
from difflib import get_close_matches
from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from wargym.core.declarations import Mark
from wargym.core.errors import UserError
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import BASE, Custom, Setting, Switch
from wargym.core.units import IN_RESERVE, Unit
from wargym.data.armies.army import HQ, SLOT_NAMES, TRANSPORT, TROOPS, Army, Check, Fault
from wargym.data.armies.building import build_army
from wargym.data.armies.factions import listed_traits
from wargym.data.armies.sheet import army_names, plain_army
from wargym.rules.catalogue import base_rules

CHECK_SLOTS: Final = Switch(
    "force_org", True, "Whether armies must keep to the force organisation chart.", BASE
)
DEDICATED_TO: Final = Mark("dedicated-to")  # on a transport: its squad's id, plus 1
CHART: Final = {HQ: (1, 2), TROOPS: (2, 6)}
OTHER_SLOTS: Final = (0, 3)
# Traits that mission rules read, and that no rule of the base game lists among its needs.
MISSION_TRAITS: Final = ["infiltrate", "scout", "deep-strike", "combat-squads", "swarm"]


@mypyc_attr(allow_interpreted_subclasses=True)
class ForceOrganisation(Rule):
    id = "core.mission.force-org"
    origin = BASE
    standing = True
    text = (
        "An army has 1-2 HQ and 2-6 Troops choices, and up to 3 each of Elites, Fast Attack and "
        "Heavy Support. A platoon is one choice, and a dedicated transport is none."
    )
    simplified = "The vehicles of a squadron fill one slot, but act and score as separate units."
    settings = (CHECK_SLOTS,)
    marks = (DEDICATED_TO,)


def check_slots(army: Army, settings: dict[str, Any]) -> list[Fault]:
    if not settings.get(CHECK_SLOTS.name, True):
        is_empty = not (army.units or army.faults)
        return [Fault(ForceOrganisation.id, "", "It has no units.")] if is_empty else []
    faults: list[Fault] = []
    for slot, title in SLOT_NAMES.items():
        choices: dict[int, str] = {}
        for unit in army.units:
            if unit.slot == slot and slot != TRANSPORT:
                choices.setdefault(unit.choice, unit.name)
        least, most = CHART.get(slot, OTHER_SLOTS)
        if len(choices) < least:
            text = f"It needs at least {least} {title}, and has {len(choices)}."
            faults.append(Fault(ForceOrganisation.id, "", text))
        for number, name in enumerate(list(choices.values())[most:]):
            text = f"It is {title} choice {most + number + 1}, and an army may have {most}."
            faults.append(Fault(ForceOrganisation.id, name, text))
    return faults


def known_traits() -> list[str]:
    """Every trait that a built-in rule or stat line has."""
    known = listed_traits() | set(SLOT_NAMES) | set(MISSION_TRAITS)
    for rule in base_rules():
        known.update(rule.needs)
    return sorted(known)


def check_traits(army: Army, settings: dict[str, Any]) -> list[Fault]:
    """A misspelt trait would do nothing, and nobody would notice."""
    known = known_traits() + sorted(army.house_traits)
    faults: list[Fault] = []
    for unit in army.units:
        traits: set[str] = set()
        for profile in unit.profiles:
            traits.update(profile.traits)
            for weapon in profile.weapons:
                traits.update(weapon.traits)
        for trait in sorted(traits.difference(known)):
            near = get_close_matches(trait, known, n=1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            text = f"No rule knows the trait {trait!r}.{hint} List your own in house_traits."
            faults.append(Fault("army.profile", unit.name, text))
    return faults


@final
class ArmyReader:
    """How an army setting reads its value. It keeps the scenario's own checks."""

    def __init__(self, checks: list[Check]) -> None:
        self.checks = checks

    def __call__(self, value: object) -> object:
        return plain_army(value)

    def review(self, value: object, settings: dict[str, Any]) -> Army:
        """The army, with every way in which it is illegal under these settings."""
        checks: list[Check] = [check_slots, check_traits]
        return build_army(value).checked(checks + self.checks, settings)


def army_setting(name: str, default: str, text: str, checks: list[Check] | None = None) -> Custom:
    """A setting that takes a shipped army's name or a file. `army_of` reads it."""
    valid = f"the path of an army file, or one of {', '.join(army_names())}"
    return Custom(name, default, ArmyReader(checks or []), valid, text)


def reader_of(setting: Setting) -> ArmyReader | None:
    """None unless it is an army setting."""
    read: object = setting.read if isinstance(setting, Custom) else None
    return read if isinstance(read, ArmyReader) else None


def army_of(setting: Custom, settings: dict[str, Any]) -> Army:
    """For `Scenario.prepare`: the army that a setting names, which must be legal."""
    reader = reader_of(setting)
    assert reader is not None
    army = reader.review(settings[setting.name], settings)
    if not army.is_legal:
        raise UserError(f"Setting {setting.name}: {army.refusal()}")
    for fault in army.faults:
        warnings.warn(f"{army.source}: {fault}", stacklevel=1)
    return army


def muster(game: Game, army: Army, team: int, seat: int, prefix: str = "") -> list[Unit]:
    """Add an army's units to a game, in reserve. `prefix` goes before each one's name."""
    units: list[Unit] = []
    for listed in army.units:
        unit = game.add_unit(prefix + listed.name, team, seat, listed.profiles)
        if listed.carries >= 0:
            game.mark(unit, DEDICATED_TO, units[listed.carries].id + 1)
        units.append(unit)
    return units


def waiting(game: Game, team: int) -> list[Unit]:
    """A team's units that are off the table, and in no other unit."""
    return [u for u in game.units if u.team == team and u.status == IN_RESERVE and u.carrier < 0]
