"""Whom a list plays, and where: in the audited game, and in the standard missions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

from wargym.api.loading import changed_settings, load_ruleset
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.settings import Custom
from wargym.data.armies.generator.random_army import check_points
from wargym.rules.missions.muster import CHECK_SLOTS, reader_of
from wargym_agents.specs import AgentSpec
from wargym_training.audit.games.experiments import Condition, profile_of
from wargym_training.audit.sweep.forces import read_field

AUDITED: Final = ""  # in place of a standard mission's name
STANDARD_MISSIONS: Final = ("annihilation", "seize-ground")
STANDARD_SIDES: Final = ("red", "blue")
# It costs half what a network does, and favours no army that it was trained with.
PLAYER: Final = "tactician"


def army_key(side: str) -> str:
    return f"{side}_army"


def army_setting_of(rules: Ruleset, side: str) -> Custom | None:
    setting = rules.declared.get(army_key(side))
    return setting if isinstance(setting, Custom) and reader_of(setting) else None


@dataclass(frozen=True)
class Field:
    """The usual armies of each side, of which each game draws one."""

    rules: Ruleset
    armies: dict[str, list[Any]]  # by side, as a setting holds them
    points: dict[str, int]  # the limit of each side's lists

    @property
    def missions(self) -> list[str]:
        """The audited game first. An unchanged standard mission is not compared with itself."""
        changed = set(changed_settings(self.rules)) - set(map(army_key, self.rules.sides))
        is_plain = not (changed or self.rules.recipe.house or self.rules.recipe.mission())
        return [AUDITED, *(m for m in STANDARD_MISSIONS if not is_plain or m != self.rules.name)]

    def seat(self, mission: str, side: str) -> str:
        """What a side is called in a mission."""
        return STANDARD_SIDES[self.rules.sides.index(side)] if mission else side

    def settings(self, mission: str, own: dict[str, Any]) -> dict[str, Any]:
        """For the field on both sides, but for the armies that `own` gives a side."""
        armies = {army_key(self.seat(mission, s)): a for s, a in (self.armies | own).items()}
        # The audited game may allow a list that the usual chart does not.
        return armies | ({CHECK_SLOTS.name: False} if mission else {})

    def ruleset(self, mission: str, own: dict[str, Any]) -> Ruleset:
        return load_ruleset(mission or self.rules, self.settings(mission, own))

    def condition(self, name: str, mission: str, own: dict[str, Any]) -> Condition:
        players = profile_of(dict.fromkeys(self.rules.sides, AgentSpec.parse(PLAYER)))
        settings = self.settings(mission, own)
        return Condition(name, [players], settings=settings, fixed=True, scenario=mission)

    def allowed(self, side: str, lists: list[Any]) -> list[Any]:
        """A legal list may still not fit its deployment zone. That is rare, so try all at once."""
        if self._takes(side, lists):
            return lists
        return [army for army in lists if self._takes(side, army)]

    def _takes(self, side: str, value: object) -> bool:
        try:
            self.ruleset(AUDITED, {side: value})
        except UserError:
            return False
        return True


def field_of(rules: Ruleset, named: Sequence[str]) -> Field:
    """The sweep's field. It raises if no list can be made at its points."""
    menus = {menu.setting: menu.forces for menu in read_field(rules, named)}
    forces = {side: menus[army_key(side)] for side in rules.sides}
    points = {side: max(force.points for force in own) for side, own in forces.items()}
    for limit in points.values():
        check_points(limit)
    return Field(rules, {side: [f.value for f in own] for side, own in forces.items()}, points)
