"""Which units a plan's words mean."""

from typing import Final, final

from wargym.core.errors import plain_name
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.rules.missions.vocabulary.filters import NAMED, NOT, SLOTS, STATES, TYPES, Units

MISSION_WORDS: Final = frozenset([*SLOTS, *TYPES, *STATES])


def _is_called(unit: Unit, word: str) -> bool:
    """Any run of the words in its name will do, as "tactical squad" for Red Tactical Squad 2."""
    return f"-{word}-" in f"-{plain_name(unit.name)}-"


def marks_by_word(rules: Ruleset) -> dict[str, str]:
    """A name that a mission gives to units stands for the mark that they bear."""
    marks = {plain_name(mark.removeprefix(NAMED)): mark for mark in rules.mark_lives}
    return marks | {plain_name(mark): mark for mark in rules.mark_lives}


@final
class Role:
    """A mission's words for units mean what they do there. Any other is a trait, mark or name."""

    def __init__(self, typed: list[str], rules: Ruleset) -> None:
        words = [plain_name(word) for word in typed]
        others = [word for word in words if word.removeprefix(NOT) not in MISSION_WORDS]
        self.is_everyone = len(words) == 0
        self.units = Units(*[word for word in words if word not in others])
        self.wanted = [word for word in others if not word.startswith(NOT)]
        self.barred = [word.removeprefix(NOT) for word in others if word.startswith(NOT)]
        self.marks: dict[str, str] = marks_by_word(rules) if others else {}

    def matches(self, game: Game, unit: Unit) -> bool:
        if self.is_everyone:
            return True
        if self._is_any(unit, self.barred) or not self.units.matches(game, unit):
            return False
        return len(self.wanted) == 0 or self._is_any(unit, self.wanted)

    def _is_any(self, unit: Unit, words: list[str]) -> bool:
        for word in words:
            if unit.anyone_has(self.marks.get(word, word)) or _is_called(unit, word):
                return True
        return False
