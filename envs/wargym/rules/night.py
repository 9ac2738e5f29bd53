"""Night fighting. A scenario lists the rule, and says with `set_night` when it is dark."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Attack, Volley
from wargym.core.declarations import PHASE, Counter, Mark
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import BASE, Whole
from wargym.core.units import Unit
from wargym.rules.shooting.gun_types import OneUse, RandomShots, RapidFire
from wargym.rules.shooting.targeting import range_to
from wargym.rules.shooting.templates import FIRED_BLIND
from wargym.rules.units.psykers import PsychicTest

SPOTTING: Final = Whole(
    "night_sight",
    3,
    1,
    12,
    "The inches that each pip of a 2D6 roll lets a unit see at night.",
    BASE,
)
NIGHT: Final = Counter("night", "it is night", scale=1.0)
LIT: Final = Mark("lit", PHASE)  # by an enemy's searchlight
SHINING: Final = Mark("shining")  # its own searchlight gives it away, until its next turn
# The chance that 2D6 comes to at least 2, 3 and so on.
AT_LEAST: Final = [ways / 36.0 for ways in (36, 35, 33, 30, 26, 21, 15, 10, 6, 3, 1)]


def set_night(game: Game, is_dark: bool) -> None:
    game.set_count(NIGHT, int(is_dark))
    game.remember(NIGHT.name, is_dark)


def is_night(game: Game) -> bool:
    """Any game may be asked, whether or not it has the rule."""
    return game.recall(NIGHT.name, False) is True


def _distance(game: Game, unit: Unit, target: Unit) -> float:
    """Between the nearest models."""
    return min([range_to(game, unit, m, target.nearest_to(m.x, m.y)) for m in unit.models])


def _is_plain_to_see(game: Game, target: Unit, distance: float) -> bool:
    return target.has(LIT.name) or target.has(SHINING.name) or distance <= 2 * SPOTTING.of(game)


def spotting_chance(game: Game, unit: Unit, target: Unit) -> float:
    """At night, for estimates."""
    if not (unit.models and target.models):
        return 1.0
    distance = _distance(game, unit, target)
    if _is_plain_to_see(game, target, distance):
        return 1.0
    chance = 0.0
    for total in range(12, 1, -1):
        if total * SPOTTING.of(game) >= distance:
            chance = AT_LEAST[total - 2]
    return chance * (2.0 - chance) if unit.anyone_has("acute-senses") else chance


@mypyc_attr(allow_interpreted_subclasses=True)
class Night(Rule):
    id = "core.mission.night"
    origin = BASE
    before = (PsychicTest, RapidFire, RandomShots, OneUse)
    text = (
        "At night, a unit that has picked a target rolls 2D6 x 3, and loses its shooting if the "
        "target is further off. Acute Senses re-rolls that. A searchlight that finds its target "
        "lights it up for the phase, and its bearer for the enemy's next turn. A barrage that "
        "fails still fires, and scatters a further D6."
    )
    ruling = (
        "A unit that fails has not fired, so it uses up no missile and may charge that target. A "
        "searchlight is always used."
    )
    settings = (SPOTTING,)
    counters = (NIGHT,)
    marks = (LIT, SHINING)

    def turn_started(self, game: Game) -> None:
        for unit in game.force(game.active):
            game.mark(unit, SHINING, 0)

    def modify_attack(self, game: Game, attack: Attack, volley: Volley) -> None:
        if attack.melee or attack.unit.id < 0 or not attack.target.models or not game.count(NIGHT):
            return
        if "spotted" not in volley.memo:
            volley.memo["spotted"] = int(self._spots(game, attack.unit, attack.target))
        if volley.memo["spotted"]:
            return
        if attack.weapon.has("barrage"):
            volley.memo[FIRED_BLIND] = 1
        else:
            attack.shots = 0

    def _spots(self, game: Game, unit: Unit, target: Unit) -> bool:
        distance = _distance(game, unit, target)
        if _is_plain_to_see(game, target, distance):
            return True
        sight = game.dice.total(unit.team, 2) * SPOTTING.of(game)
        if sight < distance and unit.anyone_has("acute-senses"):
            sight = game.dice.total(unit.team, 2) * SPOTTING.of(game)
        if sight < distance:
            game.note(
                self, unit, 'sees only {a}" in the dark, and loses {name}', sight, name=target.name
            )
            return False
        game.note(self, unit, 'sees {a}" in the dark, and finds {name}', sight, name=target.name)
        if unit.has("searchlight"):
            game.mark(target, LIT)
            game.mark(unit, SHINING)
            game.log(self, unit, "turns its searchlight on {name}", name=target.name)
        return True
