"""Army settings, the checks that every army must pass, and putting an army into a game."""

import warnings
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from wargym.core.declarations import Mark
from wargym.core.errors import ArmyWarning, UserError
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.core.settings import BASE, Custom, Setting, Switch
from wargym.core.units import IN_RESERVE, Unit
from wargym.data.armies.army import SLOT_NAMES, Army, Check, Fault
from wargym.data.armies.building import build_army
from wargym.data.armies.factions import listed_traits
from wargym.data.armies.force_chart import FORCE_ORG, chart_faults
from wargym.data.armies.pool import ArmyPool, RandomArmy
from wargym.data.armies.sheet import USUAL_POINTS, army_names
from wargym.data.armies.sources import plain_armies
from wargym.rules.catalogue import base_rules

CHECK_SLOTS: Final = Switch(
    "force_org", True, "Whether armies must keep to the force organisation chart.", BASE
)
DEDICATED_TO: Final = Mark("dedicated-to")  # on a transport: its squad's id, plus 1
# Traits that mission rules read, and that no rule of the base game lists among its needs.
MISSION_TRAITS: Final = ["infiltrate", "scout", "deep-strike", "combat-squads", "swarm"]


@mypyc_attr(allow_interpreted_subclasses=True)
class ForceOrganisation(Rule):
    id = FORCE_ORG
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
    return chart_faults(army)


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
        return plain_armies(value)

    def review(self, value: object, settings: dict[str, Any]) -> Army:
        """The army, with every way in which it is illegal under these settings."""
        checks: list[Check] = [check_slots, check_traits]
        return build_army(value).checked(checks + self.checks, settings)

    def faults_of_draft(self, settings: dict[str, Any], army: Army) -> list[Fault]:
        """For a random army, which keeps to the chart whatever the settings say."""
        return chart_faults(army) + [f for check in self.checks for f in check(army, settings)]


def army_setting(
    name: str, default: object, text: str, checks: list[Check] | None = None
) -> Custom:
    """A setting that takes an army, `random`, or a list of those. `army_of` reads it."""
    valid = (
        f"the path of an army file, list or roster; one of {', '.join(army_names())}; random, as "
        "in random-orks-1000; or a list of these"
    )
    return Custom(name, default, ArmyReader(checks or []), valid, text)


def reader_of(setting: Setting) -> ArmyReader | None:
    """None unless it is an army setting."""
    read: object = setting.read if isinstance(setting, Custom) else None
    return read if isinstance(read, ArmyReader) else None


def army_of(setting: Custom, settings: dict[str, Any]) -> Army:
    """For `Scenario.prepare`: the army that a setting names, which must be legal.

    For `random` or a list of armies it is an `ArmyPool`, from which `muster` draws.
    """
    reader = reader_of(setting)
    assert reader is not None
    members: list[Army | RandomArmy] = []
    for value in _values(settings[setting.name]):
        random = random_army_of(setting, value)
        members.append(random or _legal(setting, reader.review(value, settings)))
    first = members[0]
    if len(members) == 1 and isinstance(first, Army):
        return first
    review = partial(reader.faults_of_draft, settings)
    try:
        return ArmyPool(setting.name, members, review, known_traits())
    except UserError as error:
        raise UserError(f"Setting {setting.name}: {error}") from None


def _values(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def random_army_of(setting: Custom, value: object) -> RandomArmy | None:
    """What `random` asks for. With no points, it has those of the setting's default army."""
    random = RandomArmy.parse(value)
    if random is None or random.points:
        return random
    default = _values(setting.default)[0]
    usual = RandomArmy.parse(default)
    points = build_army(default).limit if usual is None else usual.points
    return RandomArmy(random.faction, points or USUAL_POINTS)


def _legal(setting: Custom, army: Army) -> Army:
    if not army.is_legal:
        raise UserError(f"Setting {setting.name}: {army.refusal()}")
    for fault in army.faults:
        if not (fault.rule in army.waived and army.assumed):
            warnings.warn(f"{army.source}: {fault}", ArmyWarning, stacklevel=1)
    if army.assumed:
        text = f"{army.source} was read with assumptions, which `wargym army` lists."
        warnings.warn(text, ArmyWarning, stacklevel=1)
    return army


def army_notes(rules: Ruleset) -> list[str]:
    """What was assumed of a ruleset's armies, and what of them is not simulated.

    Any result that rests on these rules should repeat it.
    """
    notes: list[str] = []
    for name, setting in rules.declared.items():
        if not isinstance(setting, Custom) or reader_of(setting) is None:
            continue
        for value in _values(rules.settings[name]):
            random = random_army_of(setting, value)
            if random is not None:
                notes.append(
                    f"{name} is drawn for each game as {random}, and may field entries with "
                    "rules that are not simulated."
                )
            elif value is not None:
                army = build_army(value)
                title = f"{name} ({Path(army.source).name})"
                notes += [f"{title}, assumed: {text}" for text in army.assumed]
                notes += [f"{title}, not simulated: {text}" for text in army.not_simulated]
    return notes


def drawn(game: Game, army: Army) -> Army:
    """The army that this game has of what `army_of` gave."""
    if not isinstance(army, ArmyPool):
        return army
    # The seed is kept, since a game from `view.sample` has another.
    key = f"seed of {army.setting}"
    if game.recall(key, None) is None:
        game.remember(key, game.seed)
    return army.draw(game.recall(key, None))


def muster(game: Game, army: Army, team: int, seat: int, prefix: str = "") -> list[Unit]:
    """Add an army's units to a game, in reserve. `prefix` goes before each one's name."""
    units: list[Unit] = []
    for listed in drawn(game, army).units:
        unit = game.add_unit(prefix + listed.name, team, seat, listed.profiles)
        if listed.carries >= 0:
            game.mark(unit, DEDICATED_TO, units[listed.carries].id + 1)
        units.append(unit)
    return units


def waiting(game: Game, team: int) -> list[Unit]:
    """A team's units that are off the table, and in no other unit."""
    return [u for u in game.units if u.team == team and u.status == IN_RESERVE and u.carrier < 0]
