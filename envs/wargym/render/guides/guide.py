"""A scenario's guide for players, and finding it."""

import re
from pkgutil import resolve_name
from typing import ClassVar, Final

from wargym.core.decisions import Decision, Option
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit

# By the scenario's module. Each is loaded when it is asked for, as its scenario is.
GUIDES: Final = {
    "wargym.scenarios.everywhere.scenario": "wargym.render.guides.everywhere:EverywhereGuide",
}
BARE_DISTANCE: Final = re.compile(r'\b[Ww]ithin \d+(?:\.\d+)?(?![\d"″]|\.\d| inch| turn| of \d)')


class Guide:
    """All that it says is public. This one, which most scenarios have, adds nothing."""

    words: ClassVar[
        dict[str, str]
    ] = {}  # in place of a zone's name, or a counter's or event's text

    def word_for(self, name: str) -> str:
        return self.words.get(name, name)

    def primer(self, rules: Ruleset) -> dict[str, list[str]]:
        """Sections of the briefing, to be read before the rules' own texts."""
        return {}

    def progress(self, game: Game) -> list[str]:
        """How far the sides have got with the aims that no marker shows."""
        return []

    def notes(self, game: Game, unit: Unit) -> list[str]:
        """A unit's part in the scenario, in a word or two."""
        return []

    def restriction(self, rule: Rule) -> str:
        """What a rule asks of a unit whose options it has cut."""
        return ""

    def note(self, game: Game, decision: Decision) -> str:
        """What is out of the ordinary about a question."""
        return ""

    def facts(self, game: Game, decision: Decision, option: Option) -> list[str]:
        """What taking an option entails."""
        return []


def guide_of(rules: Ruleset) -> Guide:
    name = GUIDES.get(type(rules.scenario).__module__)
    guide: Guide = resolve_name(name)() if name else Guide()
    return guide


def with_inches(text: str) -> str:
    """Rules give their distances as bare numbers."""
    return BARE_DISTANCE.sub(r'\g<0>"', text)
