"""From the words of a mission file to the values that parts take."""

import re
from collections.abc import Iterable
from typing import Final

from wargym.core.errors import plain_name, quoted
from wargym.data.places import Place
from wargym.rules.missions.vocabulary.areas import FIXED_AREAS, HOME_AREAS, Area
from wargym.rules.missions.vocabulary.counts import (
    GROUND_THINGS,
    LIVING,
    MARKER_THINGS,
    POINT_THINGS,
    THINGS,
    Condition,
    Count,
)
from wargym.rules.missions.vocabulary.filters import ANY_UNITS, NOT, SLOTS, STATES, TYPES, Units
from wargym.rules.missions.vocabulary.sides import BOTH
from wargym.rules.missions.vocabulary.timing import ONCE_A_GAME, Roll, Timing
from wargym.scenarios.mission.content.form import MissionForm
from wargym.scenarios.mission.content.form_values import Dice
from wargym.scenarios.mission.content.part_forms import (
    AbilityForm,
    ConditionForm,
    EventForm,
    ScoreForm,
    Timed,
)

UNIT_WORDS: Final = [*SLOTS, *TYPES, *STATES]
AREA_WORDS: Final = [*FIXED_AREAS, *HOME_AREAS]
NAME: Final = re.compile(r"[^\W_]+(-[^\W_]+)*")
NO_MARKERS: Final = "the mission has no markers. Add them under [[markers]]."
TESTS: Final = ("any", "no", "all", "most", "count")


def checked_name(typed: str, place: Place, reserved: Iterable[str] = ()) -> str:
    name = plain_name(typed)
    if not NAME.fullmatch(name):
        raise place.error(f"a name has only letters, digits and spaces, unlike {quoted(typed)}.")
    if name in reserved or name.startswith((NOT, "non-")):
        raise place.error(f"the word {name} has a meaning already. Choose another name.")
    return name


def roll_from(value: int | str | Dice | None) -> Roll | None:
    if isinstance(value, Dice):
        return Roll(value.plus, value.dice, value.sides)
    return None if value is None else Roll(int(value))


def timing_from(form: Timed, when: str, place: Place) -> Timing:
    if when in ONCE_A_GAME and (form.turns or form.from_turn or form.until_turn):
        raise place.error(
            f"it names turns, but happens only once, at {when}. Give it another `when`."
        )
    if (form.from_turn or 1) > (form.until_turn or 99):
        raise place.error("until_turn is before from_turn.", key="until_turn")
    return Timing(when, tuple(form.turns), form.from_turn, form.until_turn)


def _total_of(form: MissionForm, scores: list[str]) -> list[str]:
    """The scores that make up a side's points: not tallies, nor those that read the total."""
    left_out: list[str] = []
    for score in form.score:
        counts: list[ScoreForm | ConditionForm] = [score, *score.conditions]
        for count in counts:
            things = [getattr(count, key, None) or "" for key in ("for_each", *TESTS)]
            if any(plain_name(thing) in POINT_THINGS for thing in things):
                left_out += map(plain_name, count.of or [score.name])
    return [name for name in scores if name not in left_out]


class Vocabulary:
    """The words that one mission may use: the built-in ones, and the names of its own parts."""

    def __init__(self, form: MissionForm) -> None:
        self.has_roles = form.attacker is not None
        self.markers = [part.name for part in form.markers]
        self.zone_names = [part.name for part in form.zone]
        self.zones = [plain_name(name) for z in form.zone for name in (z.name, z.group) if name]
        self.scores = [part.name for part in form.score]
        self.scores += [event.name for event in form.event if event.points is not None]
        self.total = _total_of(form, self.scores)
        names = [part.name for part in form.target]
        names += [event.name_as for event in form.event if event.name_as]
        names += [event.spawn.name or event.name for event in form.event if event.spawn]
        self.unit_words = UNIT_WORDS + [plain_name(name) for name in names]

    def side(self, side: str | None, place: Place, key: str = "side") -> str:
        if side in ("attacker", "defender") and not self.has_roles:
            raise place.error(
                f'there is no {side} until the top of the file has a line such as attacker = "red" '
                'or attacker = "roll-off".',
                key=key,
            )
        return side or BOTH

    def unit_word(self, typed: str, place: Place) -> str:
        word = re.sub("^non?-", NOT, plain_name(typed))
        stem = word.removeprefix(NOT)
        for spelling in (stem, stem.removesuffix("s"), f"{stem}s"):
            if spelling in self.unit_words:
                return word.removesuffix(stem) + spelling
        return place.find_name("kind of unit", stem, self.unit_words)

    def units(self, words: list[str] | None, place: Place) -> Units | None:
        if words is None:
            return None
        if [plain_name(word) for word in words] in (["any"], ["all"]):
            return ANY_UNITS
        return Units(*[self.unit_word(word, place) for word in words])

    def area_name(self, typed: str, place: Place, others: Iterable[str] = ()) -> str:
        names = [*others, *self.zones, *self.markers, *AREA_WORDS]
        word = plain_name(typed).replace("'", "")
        return place.find_name(
            "area", word if word in names else word.replace("center", "centre"), names
        )

    def area(
        self, form: ConditionForm | ScoreForm | AbilityForm | EventForm, place: Place
    ) -> Area | None:
        if form.where is not None:
            return Area(
                self.area_name(form.where, place.at("where")), form.within, bool(form.wholly)
            )
        for key in ("within", "wholly"):
            if getattr(form, key) is not None:
                raise place.error(f"{key} needs a `where` to measure from.", key=key)
        return None

    def group(self, typed: str | None, place: Place) -> str:
        if not self.markers:
            raise place.error(NO_MARKERS)
        if typed is None and len(self.markers) > 1:
            raise place.error(f"say which markers: {', '.join(self.markers)}.")
        return place.find_name("group of markers", typed or self.markers[0], self.markers)

    def score(self, typed: str, place: Place) -> str:
        if not self.scores:
            raise place.error("nobody can win, as the mission has no [[score]] to count.")
        return place.find_name("score", typed, self.scores)

    def count(self, form: ConditionForm | ScoreForm, key: str, place: Place) -> Count:
        thing = place.at(key).find_name("thing to count", getattr(form, key), THINGS)
        is_held = thing.endswith("held")
        takes = {
            "units": is_held or thing not in MARKER_THINGS | POINT_THINGS,
            "where": thing in (*LIVING, *MARKER_THINGS, "zone-held"),
            "of": thing in MARKER_THINGS | POINT_THINGS,
            "by": thing not in (*LIVING, *MARKER_THINGS, *GROUND_THINGS, *POINT_THINGS),
            "contested_by": is_held,
        }
        for name, is_taken in takes.items():
            if not is_taken and getattr(form, name) is not None:
                raise place.error(f"{name} means nothing for {thing}.", key=name)
        if thing == "zone-held" and form.where is None:
            raise place.error("zone-held needs a `where`, to say which zone.", key=key)
        of: list[str] = []
        if thing in POINT_THINGS:
            of = [self.score(name, place.at("of")) for name in form.of or []] or self.total
            if not of:
                raise place.error(f"there is no other score for {thing} to count.", key=key)
        elif thing in MARKER_THINGS and not self.markers:
            raise place.at(key).error(NO_MARKERS)
        elif thing in MARKER_THINGS:
            of = [self.group(name, place.at("of")) for name in form.of or []]
        is_whole_quarter = (
            thing == "quarter-held" and form.within is None and form.wholly is not None
        )
        return Count(
            thing,
            self.units(form.units, place.at("units")),
            Area("quarters", None, bool(form.wholly))
            if is_whole_quarter
            else self.area(form, place),
            tuple(dict.fromkeys(of)),
            self.units(form.by, place.at("by")),
            self.units(form.contested_by, place.at("contested_by")) or ANY_UNITS,
        )

    def conditions(self, forms: list[ConditionForm], place: Place) -> list[Condition]:
        return [self._condition(form, place.at("if", index)) for index, form in enumerate(forms)]

    def _condition(self, form: ConditionForm, place: Place) -> Condition:
        tests = [key for key in TESTS if getattr(form, key) is not None]
        if len(tests) != 1:
            raise place.error(f"a condition has exactly one of the keys {', '.join(TESTS)}.")
        test = tests[0]
        count = self.count(form, test, place)
        limits = [
            key for key in ("at_least", "at_most", "percent") if getattr(form, key) is not None
        ]
        if test == "count" and not limits:
            raise place.error("count needs at_least, at_most or percent beside it.")
        for key in limits if test != "count" else []:
            if not (key == "at_least" and test in ("any", "most")):
                raise place.error(f"{key} goes with count, and not with {test}.", key=key)
        percent = 100 if test == "all" else form.percent
        if percent is not None and count.thing in POINT_THINGS:
            raise place.error("points have no whole to take a share of. Use at_least.")
        least = form.at_least if form.at_least is not None or test not in ("any", "most") else 1
        return Condition(count, least, 0 if test == "no" else form.at_most, test == "most", percent)
