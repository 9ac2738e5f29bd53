"""The forces that each team may field, found from what the settings declare."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from wargym.api.loading import with_settings
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.settings import RULING, Choice, Custom
from wargym.data.armies.building import build_army
from wargym.data.armies.factions import factions
from wargym.data.armies.sheet import army_names
from wargym.data.armies.sources import MAX_ARMIES, plain_armies
from wargym.render.scene import team_names
from wargym.rules.missions.muster import random_army_of, reader_of

LIKE_COST: Final = 0.1  # armies within this share of each other's points are of equal cost


@dataclass(frozen=True)
class Force:
    name: str
    value: Any  # as its setting holds it
    points: int = 0  # 0 where the scenario itself makes the costs equal

    @property
    def typed(self) -> str:
        """As --set takes it."""
        return ",".join(_source(army) for army in _as_list(self.value))

    def costs_like(self, other: "Force") -> bool:
        return abs(self.points - other.points) <= LIKE_COST * max(self.points, other.points)


@dataclass(frozen=True)
class Menu:
    """A setting that chooses a team's force, and the forces to try in it."""

    setting: str
    team: int
    audited: Force
    forces: list[Force]


def read_field(rules: Ruleset, names: Sequence[str] = ()) -> list[Menu]:
    """The armies in `names`; or else the usual field, or the scenario's own menus of forces.

    A name may be several, with commas between. Each army is tried wherever it is legal, and
    one that is legal nowhere is an error.
    """
    settings = _army_settings(rules)
    if names:
        return _named_field(rules, settings, names)
    return _usual_field(rules, settings) if settings else _scenario_menus(rules)


def forces_of(rules: Ruleset) -> dict[str, str]:
    """What each team fields, where a setting chooses that."""
    armies = [(team, _army(s, rules.settings[s.name])) for s, team in _army_settings(rules).items()]
    forces = armies or [(menu.team, menu.audited) for menu in _scenario_menus(rules)]
    return {
        name: " and ".join(own)
        for team, name in enumerate(team_names(rules))
        if (own := [force.name for owner, force in forces if owner == team])
    }


def over_field(rules: Ruleset, field: Sequence[Menu]) -> Ruleset:
    """The same rules, with each side's army drawn from the field for each game."""
    return with_settings(rules, {m.setting: [force.value for force in m.forces] for m in field})


def are_interchangeable(field: Sequence[Menu]) -> bool:
    """Whether both teams choose from the same forces, so that each can play both ways round."""
    return len(field) == 2 and field[0].forces == field[1].forces


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _source(army: Any) -> str:
    return str(army.get("source") or army.get("name")) if isinstance(army, dict) else str(army)


def _army_settings(rules: Ruleset) -> dict[Custom, int]:
    """Each with its team: that of the side in its name, or else by the order of declaration."""
    found = [s for s in rules.declared.values() if isinstance(s, Custom) and reader_of(s)]
    teams = {}
    for number, setting in enumerate(found):
        named = [side for side in rules.sides if side in setting.name]
        teams[setting] = rules.team_of(max(named, key=len)) if named else number % 2
    return teams


def _army(setting: Custom, value: object) -> Force:
    if isinstance(value, list):
        members = [_army(setting, member) for member in value]
        points = sum(member.points for member in members) // len(members)
        return Force(f"one of {', '.join(member.name for member in members)}", value, points)
    if value is None:
        return Force("no army", value)
    if random := random_army_of(setting, value):
        return Force(str(value), value, random.points)
    army = build_army(value)
    limit = army.limit or army.points
    points = limit if abs(army.points - limit) <= LIKE_COST * limit else army.points
    return Force(Path(_source(value)).name, value, points)


def _distinct(forces: Sequence[Force]) -> list[Force]:
    """Each once. Files of one name are known by their paths."""
    kept = list({force.typed: force for force in forces}.values())
    uses = Counter(force.name for force in kept)
    return [Force(f.typed, f.value, f.points) if uses[f.name] > 1 else f for f in kept]


def _refusal(rules: Ruleset, setting: Custom, value: object) -> str:
    """Why the setting does not take an army; nothing if it does."""
    try:
        with_settings(rules, {setting.name: value})
    except UserError as error:
        return str(error)
    return ""


def _named_field(rules: Ruleset, settings: dict[Custom, int], names: Sequence[str]) -> list[Menu]:
    if not settings:
        raise UserError(f"--armies needs a game that takes armies, and {rules.name} takes none.")
    values = [army for name in names for army in _as_list(plain_armies(name))]
    if len(values) > MAX_ARMIES:
        raise UserError(f"--armies takes at most {MAX_ARMIES} armies, not {len(values)}.")
    menus, refusals = [], {}
    for setting, team in settings.items():
        forces = _distinct([_army(setting, value) for value in values])
        refusals[setting] = [_refusal(rules, setting, force.value) for force in forces]
        legal = [force for force, why in zip(forces, refusals[setting], strict=True) if not why]
        if not legal:
            raise UserError(f"None of --armies can be the {setting.name}. {refusals[setting][0]}")
        menus.append(Menu(setting.name, team, _army(setting, rules.settings[setting.name]), legal))
    for reasons in zip(*refusals.values(), strict=True):
        if all(reasons):
            raise UserError(f"One of --armies cannot play on either side. {reasons[0]}")
    return menus


def _usual_field(rules: Ruleset, settings: dict[Custom, int]) -> list[Menu]:
    """The audited armies, and one of each faction at the same cost. A list is its own field."""
    audited = {setting: _army(setting, rules.settings[setting.name]) for setting in settings}
    menus = []
    for setting, team in settings.items():
        own = audited[setting]
        forces = [_army(setting, value) for value in _as_list(own.value)]
        if len(forces) == 1 and own.points:
            others = [f for f in audited.values() if not isinstance(f.value, list)]
            forces += [
                force
                for force in others
                if force.costs_like(own) and not _refusal(rules, setting, force.value)
            ]
            forces += [f for name in factions() if (f := _stock_army(rules, setting, name, own))]
        menus.append(Menu(setting.name, team, own, sorted(_distinct(forces), key=lambda f: f.name)))
    return menus


def _stock_army(rules: Ruleset, setting: Custom, faction: str, like: Force) -> Force | None:
    """A faction's plainest shipped list that is legal at this cost, or else its random ones."""
    shipped = sorted((name for name in army_names() if name.startswith(faction)), key=len)
    names = [name for name in shipped if _army(setting, name).costs_like(like)]
    for name in [*names, f"random-{faction}-{like.points}"]:
        if not _refusal(rules, setting, name):
            return _army(setting, name)
    return None


def _scenario_menus(rules: Ruleset) -> list[Menu]:
    """The choices of which each value gives a team other kinds of model."""
    menus = []
    for setting in rules.declared.values():
        if not isinstance(setting, Choice) or setting.lever or setting.origin == RULING:
            continue
        fielded = {v: found for v in setting.choices if (found := _models(rules, setting, v))}
        kinds = [len({models[team] for models in fielded.values()}) for team in range(2)]
        if len(fielded) > 1 and len(fielded) in kinds:
            now, team = rules.settings[setting.name], kinds.index(len(fielded))
            menus.append(Menu(setting.name, team, Force(now, now), [Force(v, v) for v in fielded]))
    return menus


def _models(rules: Ruleset, setting: Choice, value: str) -> list[frozenset[str]]:
    """The kinds of model that each team starts with; nothing if the value makes another game."""
    try:
        changed = with_settings(rules, {setting.name: value})
    except UserError:
        return []
    units = start_game(changed, 0).units
    teams = [[unit for unit in units if unit.team == team] for team in range(2)]
    names = [frozenset(m.profile.name for unit in team for m in unit.models) for team in teams]
    return names if changed.seat_names == rules.seat_names else []
