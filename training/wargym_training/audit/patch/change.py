"""One change to the rules, and the ruleset that it makes."""

from dataclasses import dataclass, field, replace
from typing import Any

from wargym.api.loading import build_ruleset, changed_settings, with_settings
from wargym.api.plugins import Source
from wargym.core.ruleset import Ruleset
from wargym_training.audit.patch.mission_data import Edit, edited_mission, mission_file


@dataclass(frozen=True)
class Change:
    text: str  # as a tournament pack would put it
    size: float = 1.0  # how much it disturbs the design; doubling a number is 1
    settings: dict[str, Any] = field(default_factory=dict)
    edits: tuple[Edit, ...] = ()  # to a mission's file
    added: tuple[Source, ...] = ()  # house rules that drop or limit others
    omitted: tuple[Source, ...] = ()  # house-rule files that are left out

    def __add__(self, other: "Change") -> "Change":
        return Change(
            f"{self.text} {other.text}",
            self.size + other.size,
            self.settings | other.settings,
            self.edits + other.edits,
            self.added + other.added,
            self.omitted + other.omitted,
        )

    def goes_with(self, other: "Change") -> bool:
        """Whether the two touch different things, so that both sentences stay true."""
        return self._touches().isdisjoint(other._touches())

    def _touches(self) -> set[str]:
        house = {"house rules"} if self.added or self.omitted else set()
        return {*self.settings, *(edit.sort for edit in self.edits), *house}

    def apply(self, rules: Ruleset) -> Ruleset:
        """Raises UserError if it does not go with the rest of the rules.

        A mission's settings are written into its content, as they will be in its patched copy.
        """
        recipe, settings = rules.recipe, changed_settings(rules) | self.settings
        if (mission := mission_file(rules)) is not None:
            mission, settings = edited_mission(mission, settings, self.edits)
            recipe = replace(recipe, scenario=mission)
        house = (*(entry for entry in recipe.house if entry not in self.omitted), *self.added)
        bare = build_ruleset(replace(recipe, house=house, settings="{}"))
        # An omitted file takes its own settings with it.
        return with_settings(bare, {k: v for k, v in settings.items() if k in bare.declared})
