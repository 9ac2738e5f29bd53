"""From a player's list to an army, noting every fault on the way."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Final

from wargym.core.errors import UserError, find_name, plain_name
from wargym.core.profiles import Profile
from wargym.data.armies.army import SLOT_NAMES, TRANSPORT, Army, ArmyUnit, Fault
from wargym.data.armies.factions import Entry, factions
from wargym.data.armies.options import outfit
from wargym.data.armies.sheet import MAX_UNIT_SIZE, Line, Sheet, find_noun, read_sheet
from wargym.data.library import profiles, weapons

MAX_MODELS: Final = 300
SLOTS: Final = [slot for slot in SLOT_NAMES if slot != TRANSPORT]


class Builder:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.units: list[ArmyUnit] = []
        self.faults: list[Fault] = []
        self.platoons: dict[int, Counter[str]] = {}  # by choice: how many of each entry
        self.names: set[str] = set()
        self.entries: dict[str, Entry] = {}
        self.faction = ""
        if sheet.faction:
            try:
                faction = factions()[find_noun("faction", sheet.faction, list(factions()))]
            except UserError as error:
                raise UserError(f"{sheet.source}: {error}") from None
            self.faction, self.entries = faction.name, faction.units
        self.models = profiles() | self._own_models()

    def fault(self, rule: str, unit: str, text: object) -> None:
        self.faults.append(Fault(f"army.{rule}", unit, str(text)))

    def _own_models(self) -> dict[str, Profile]:
        arms = weapons().copy()
        for key, entry in self.sheet.weapons.items():
            built = entry.build(key)
            if not (built.is_melee or built.is_template or built.range > 0):
                self.fault("profile", built.name, "A gun needs a range, or the template trait.")
            if built.is_melee and built.range > 0:
                self.fault("profile", built.name, "It has a range, and so needs a gun's kind.")
            arms[key] = built
        models: dict[str, Profile] = {}
        for key, model in self.sheet.models.items():
            try:
                models[key] = model.build(key, arms)
            except UserError as error:
                self.fault("profile", model.name or key, error)
                models[key] = Profile(key)
        return models

    def _unique(self, name: str) -> str:
        name, number = " ".join(name.split()), 1
        while (numbered := name if number == 1 else f"{name} {number}") in self.names:
            number += 1
        self.names.add(numbered)
        return numbered

    def add(self, line: Line, choice: int) -> None:
        try:
            if line.models and not line.unit:
                self._add_custom(line, choice)
            elif line.unit and not (line.models or line.slot):
                self._add_entry(line, choice)
            else:
                raise UserError("Give either `unit`, or else `slot` and `models`.")
        except UserError as error:
            self.fault("unit", line.name or line.unit or f"Unit {choice + 1}", error)

    def _add_entry(self, line: Line, choice: int) -> None:
        if not self.entries:
            raise UserError(f"It needs the army's `faction`: one of {', '.join(factions())}.")
        key = find_noun(f"{self.faction} unit", line.unit, list(self.entries))
        entry = self.entries[key]
        title = line.name or entry.name or key.replace("-", " ").title()
        name = self._unique(title)
        least, most = entry.size
        size = least if line.size is None else line.size
        if not least <= size <= most:
            span = str(least) if least == most else f"{least} to {most}"
            self.fault("size", name, f"Its size is {size}, and must be {span}.")
            size = max(1, min(size, MAX_UNIT_SIZE))
        models = outfit(entry, size, line.options, lambda text: self.fault("option", name, text))
        choice = self._enlist(key, entry, name, choice)
        squads = [[model] for model in models] if entry.squadron else [models]
        for number, squad in enumerate(squads):
            own = self._unique(title) if number else name
            self._field(ArmyUnit(own, entry.slot, squad, choice, tuple(line.options)))
        self._add_transport(line.transport, entry.transports)

    def _add_custom(self, line: Line, choice: int) -> None:
        if line.size is not None or line.options:
            raise UserError("A unit made of `models` takes no `size` or `options`.")
        slot = find_name("slot", line.slot, SLOTS)
        models: list[Profile] = []
        for key, count in line.models.items():
            models += [self.models[find_noun("model", key, list(self.models))]] * count
        if len(models) > MAX_UNIT_SIZE:
            raise UserError(f"It has {len(models)} models, and the limit is {MAX_UNIT_SIZE}.")
        if len(models) > 1 and any(m.has("vehicle") or m.has("independent") for m in models):
            raise UserError("A vehicle or an independent character must be a unit of its own.")
        models.sort(key=lambda model: (not model.is_leader, -model.points))
        self._field(ArmyUnit(self._unique(line.name or models[-1].name), slot, models, choice))
        carriers = [key for key, model in self.models.items() if model.seats > 0]
        self._add_transport(line.transport, carriers)

    def _field(self, unit: ArmyUnit) -> None:
        # Models with the same gear must share one profile, since they then save as a group.
        same: dict[object, Profile] = {}
        models = [
            same.setdefault(_likeness(model), model.gaining(unit.slot)) for model in unit.profiles
        ]
        self.units.append(replace(unit, profiles=models))

    def _add_transport(self, wanted: str, allowed: list[str]) -> None:
        if not wanted:
            return
        squad = self.units[-1]
        try:
            if not allowed:
                raise UserError("It may not take a dedicated transport.")
            vehicle = self.models[find_noun("transport", wanted, allowed)]
        except UserError as error:
            self.fault("transport", squad.name, error)
            return
        name = self._unique(vehicle.name)
        self._field(ArmyUnit(name, TRANSPORT, [vehicle], squad.choice, (), len(self.units) - 1))

    def _enlist(self, key: str, entry: Entry, name: str, choice: int) -> int:
        """A platoon's squads fill the slot of the command squad above them."""
        if entry.leads_platoon:
            self.platoons[choice] = Counter()
        elif entry.platoon is not None:
            if not self.platoons:
                self.fault("platoon", name, "It must be listed after a platoon command squad.")
                return choice
            choice = max(self.platoons)
            self.platoons[choice][key] += 1
        return choice

    def check_whole(self) -> None:
        for choice, squads in self.platoons.items():
            name = next(unit.name for unit in self.units if unit.choice == choice)
            for key, entry in self.entries.items():
                least, most = entry.platoon or (0, 0)
                if not least <= squads[key] <= most:
                    text = f"Its platoon has {squads[key]} of {key}, and needs {least} to {most}."
                    self.fault("platoon", name, text)
        points = sum(unit.points for unit in self.units)
        limit = self.sheet.points
        if limit is not None and points > limit:
            self.fault("points", "", f"It costs {points} points, over its limit of {limit}.")
        models = sum(len(unit.profiles) for unit in self.units)
        if models > MAX_MODELS:
            self.fault("size", "", f"It has {models} models, and the limit is {MAX_MODELS}.")


def _likeness(model: Profile) -> object:
    fields = model.fields() | {"weapons": tuple(model.weapons), "armour": tuple(model.armour)}
    return (model.name, *fields.values())


def build_army(value: object) -> Army:
    """From anything that `read_sheet` takes. Only a file that cannot be read as a list raises."""
    sheet = read_sheet(value)
    builder = Builder(sheet)
    for choice, line in enumerate(sheet.units):
        builder.add(line, choice)
    builder.check_whole()
    name = " ".join(sheet.name.split()) or Path(sheet.source).stem
    traits = frozenset(plain_name(trait) for trait in sheet.house_traits)
    return Army(
        name, sheet.source, builder.faction, sheet.points, builder.units, builder.faults, traits
    )
