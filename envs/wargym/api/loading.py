"""From a scenario's name, settings and house rules to a ruleset and its games."""

import json
import operator
import pickle
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, cast

from wargym.api.build import warn_if_interpreted
from wargym.api.crash_file import explain
from wargym.api.plugins import Reference, Source, installed, rules_in
from wargym.board.board import Board
from wargym.board.describing import describe
from wargym.core.errors import UserError, find_name, plain_name, quoted
from wargym.core.game import Game
from wargym.core.rule import Rule, bind, parameters_of
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game
from wargym.core.scenario import Scenario
from wargym.core.settings import read_settings
from wargym.data.files import check_version, read_toml
from wargym.observe.observer import VectorObserver
from wargym.scenarios.mission.content.reading import MissionFile, mission_name, read_mission
from wargym.scenarios.mission.content.starting import starting_text
from wargym.usercode.vetting import make_rule, refuse_twins, vet_rule, vet_scenario

SCENARIOS: Final = "wargym.scenarios"
VARIANT_VERSION: Final = 1
ScenarioName = str | Path | type[Scenario] | MissionFile
HouseRule = type[Rule] | Rule | str | Path | Source
HouseRules = HouseRule | Iterable[HouseRule]


def _identity(entry: object) -> object:
    """Rules that were made with the same parameters are the same rule."""
    if not isinstance(entry, Rule):
        return entry
    try:
        return type(entry), pickle.dumps(parameters_of(entry))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise UserError(f"The parameters of the rule {entry.id} must pickle: {error}.") from None


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that it takes to make a ruleset again, in any process."""

    scenario: Reference | type[Scenario] | MissionFile
    settings: str  # as JSON, so that a recipe can be hashed
    house: tuple[Source | type[Rule] | Rule, ...]

    def _key(self) -> object:
        return self.scenario, self.settings, tuple(map(_identity, self.house))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def mission(self) -> dict[str, Any] | None:
        """What a replay keeps of a mission's file: all of it, since it holds no code."""
        scenario = self.scenario
        return json.loads(scenario.content) if isinstance(scenario, MissionFile) else None

    def house_fingerprints(self) -> list[dict[str, str]]:
        """What a replay keeps of each house rule."""
        return [
            {"name": Path(entry.path).name, "hash": entry.digest}
            if isinstance(entry, Source)
            else {"name": entry.id, "hash": ""}
            for entry in self.house
        ]


def scenario_names() -> list[str]:
    """The scenarios that are built in or installed."""
    return list(installed(SCENARIOS))


def stored_scenario(name: str, mission: dict[str, Any] | None) -> str | MissionFile:
    """The scenario of a replay or a crash file, which never names code to run."""
    if mission is None:
        return find_name("scenario", name, scenario_names())
    return MissionFile(mission_name(name), json.dumps(mission))


def starting_file(source: str, out: Path) -> str:
    """The text of a new mission at `out`, to start from an installed mission or from a file."""
    found: object = Path(source)
    if not source.lower().endswith(".toml"):
        found = installed(SCENARIOS)[find_name("mission", source, scenario_names())].load()
    if not isinstance(found, Path):
        raise UserError(
            f"{source} is written in Python. Start from seize-ground, capture-and-control, "
            "annihilation, or a mission's .toml file."
        )
    return starting_text(found, out)


_installed_mission: Final = lru_cache(maxsize=None)(read_mission)


@lru_cache(maxsize=128)
def build_ruleset(recipe: Recipe) -> Ruleset:
    settings = json.loads(recipe.settings)
    found = recipe.scenario.load() if isinstance(recipe.scenario, Reference) else recipe.scenario
    if isinstance(found, Path):
        found = _installed_mission(found)
    if isinstance(found, MissionFile):
        found = found.scenario(settings)
    scenario = found() if isinstance(found, type) and issubclass(found, Scenario) else found
    if not isinstance(scenario, Scenario):
        raise UserError(f"{quoted(found)} is not a subclass of wargym.Scenario.")
    vet_scenario(scenario)
    own = [vet_rule(make_rule(spec)) for spec in scenario.rules()]
    house = [
        vet_rule(rule)
        for entry in recipe.house
        for rule in (rules_in(entry) if isinstance(entry, Source) else [make_rule(entry)])
    ]
    refuse_twins(own)
    refuse_twins(house)
    warn_if_interpreted()
    return Ruleset(
        scenario,
        settings,
        own,
        house,
        VectorObserver,
        build_ruleset,
        recipe,
        explain,
        Board,
        describe,
    )


def _house_entry(entry: HouseRule) -> Source | type[Rule] | Rule:
    if isinstance(entry, str | Path):
        return Source.read(entry)
    if isinstance(entry, Rule):
        return bind(entry, -1) if parameters_of(entry) else type(entry)  # its owner may edit it
    if isinstance(entry, Source) or (isinstance(entry, type) and issubclass(entry, Rule)):
        return entry
    raise UserError(f"A house rule is a Rule subclass or a .py file, not {quoted(entry)}.")


def _find(scenario: ScenarioName) -> Reference | type[Scenario] | MissionFile:
    if isinstance(scenario, type | MissionFile):
        return scenario
    if str(scenario).lower().endswith(".toml"):
        return read_mission(Path(scenario))
    return Reference.parse("scenario", str(scenario), SCENARIOS)


def load_ruleset(
    scenario: ScenarioName | Ruleset,
    settings: Mapping[str, object],
    house_rules: HouseRules = (),
) -> Ruleset:
    if isinstance(scenario, Ruleset):
        return with_settings(scenario, settings)
    entries = house_rules if isinstance(house_rules, list | tuple) else [house_rules]
    house = tuple(_house_entry(cast(HouseRule, entry)) for entry in entries)
    return with_settings(build_ruleset(Recipe(_find(scenario), "{}", house)), settings)


def with_settings(rules: Ruleset, settings: Mapping[str, object]) -> Ruleset:
    """The same scenario and house rules, with some settings changed.

    Values are checked here and now, so that a file that one names is read once, and its
    content travels with the recipe.
    """
    values = rules.settings | read_settings(rules.declared, settings)
    changed = {k: value for k, value in values.items() if value != rules.declared[k].default}
    return build_ruleset(replace(rules.recipe, settings=json.dumps(changed)))


def changed_settings(rules: Ruleset) -> dict[str, Any]:
    """The settings that are not at their defaults."""
    return {k: value for k, value in rules.settings.items() if value != rules.declared[k].default}


def read_variant(path: str | Path) -> tuple[str | None, dict[str, Any]]:
    """A variant file's scenario, if it names one, and its settings."""
    settings: dict[str, Any] = {}
    data = read_toml(Path(path))
    check_version(data, VARIANT_VERSION, path)
    for key, value in data.items():
        is_table = isinstance(value, dict) and plain_name(key) == "settings"
        for name, setting in value.items() if is_table else [(key, value)]:
            if plain_name(name) in settings:
                raise UserError(f"{path} sets {name} twice.")
            settings[plain_name(name)] = setting
    settings.pop("version", None)
    scenario = settings.pop("scenario", None)
    spelt = {name.replace("-", "_"): value for name, value in settings.items()}
    return None if scenario is None else str(scenario), spelt


def checked_seed(seed: object) -> int:
    """A whole number; a fresh one for None."""
    if seed is None:
        return secrets.randbits(62)
    try:
        return operator.index(cast(Any, seed))
    except TypeError:
        raise UserError(f"A seed must be a whole number, not {quoted(seed)}.") from None


def new_game(
    scenario: ScenarioName,
    seed: int | None = None,
    *,
    house_rules: HouseRules = (),
    record: bool = False,
    **settings: object,
) -> Game:
    """A game at its first decision. `record` keeps its events; other keywords are settings."""
    return start_game(load_ruleset(scenario, settings, house_rules), checked_seed(seed), record)
