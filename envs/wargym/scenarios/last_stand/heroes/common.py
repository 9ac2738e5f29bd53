"""What holds for every hero, from the first turn to the last."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Test, Wound
from wargym.core.declarations import Counter
from wargym.core.game import Game
from wargym.core.geometry import summed
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, RULING, WRITTEN, Choice, Switch
from wargym.core.units import NOBODY, Model, Unit
from wargym.scenarios.last_stand.heroes.sheets import (
    RECOVERY_SCALE,
    SP,
    SP_SCALE,
    WOUNDS,
    WOUNDS_SCALE,
    sheet_of,
    sp_pool,
    sp_recovery,
)
from wargym.scenarios.last_stand.sides import HEROES, HORDE, PLAYERS, is_hero, standing_heroes
from wargym.scenarios.seating import roll_for_seating, seat_names, seating

NO_RETREAT: Final = Switch("no_retreat", False, "Heroes who lose a combat take No Retreat wounds.")
SCORED: Final = Choice(
    "score", ["waves", "turns"], "A hero scores the waves cleared, or the turns, while it stood."
)
SCORE: Final = Counter("score", "the hero's score", 5.0, each="hero")
STANDING: Final = Counter("heroes_standing", "heroes standing", 4.0)


def scores_of(game: Game) -> list[float]:
    """By seat. A free horde has the negative of the heroes' mean."""
    scores = [float(game.count(SCORE, seat)) for seat in range(PLAYERS.of(game))]
    if len(game.rules.seats) > len(scores):
        scores.append(0.0 - summed(scores) / len(scores))
    return scores


def award_score(game: Game, measure: str) -> None:
    if SCORED.of(game) == measure:
        for hero in standing_heroes(game):
            game.add_count(SCORE, 1, hero.seat)


@mypyc_attr(allow_interpreted_subclasses=True)
class Sequence(Rule):
    id = "ls.sequence"
    origin = WRITTEN
    standing = True
    text = (
        "The enemies go first: a wave phase, then a normal turn as one force. The heroes follow "
        "with recovery, one shared normal turn, and then experience and items."
    )
    ruling = "The players roll off once, and pick, deploy and act in that order all game."

    def set_up(self, game: Game) -> None:
        game.first = HORDE
        roll_for_seating(game, HEROES, HEROES)
        names = seat_names(game, seating(game, HEROES))
        game.log(self, NOBODY, "The players' order: {name}", name=names)


@mypyc_attr(allow_interpreted_subclasses=True)
class HeroProfiles(Rule):
    id = "ls.hero.profile"
    origin = HOUSE
    standing = True
    text = "Each hero has a stat line, a pool of SP and a +SP, and is immune to instant death."
    settings = (WOUNDS_SCALE, SP_SCALE, RECOVERY_SCALE)

    def wounded(self, game: Game, unit: Unit, model: Model, wound: Wound) -> None:
        if is_hero(unit):
            game.set_count(WOUNDS, model.wounds, unit.seat)


@mypyc_attr(allow_interpreted_subclasses=True)
class Heroic(Rule):
    id = "ls.hero.common"
    origin = HOUSE
    standing = True
    text = (
        "Heroes are Fearless independent characters with assault grenades. Each may use one "
        "special move in a game turn; a psyker, one in each phase, with no test."
    )
    ruling = "Heroes do not join each other, and take no No Retreat wounds."
    settings = (NO_RETREAT,)

    def modify_test(self, game: Game, test: Test) -> None:
        if test.margin > 0 and is_hero(test.unit) and not NO_RETREAT.of(game):
            test.margin = 0
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Recovery(Rule):
    id = "ls.recovery"
    origin = WRITTEN
    text = "As the heroes' turn starts, each who stands regains its +SP, up to its pool."

    def turn_started(self, game: Game) -> None:
        if game.active != HEROES:
            return
        for hero in standing_heroes(game):
            sheet = sheet_of(game, hero)
            gain = min(sp_recovery(game, sheet), sp_pool(game, sheet) - game.count(SP, hero.seat))
            if gain > 0:
                game.add_count(SP, gain, hero.seat)
                game.note(
                    self, hero, "regains {a} SP, and has {b}", gain, game.count(SP, hero.seat)
                )


@mypyc_attr(allow_interpreted_subclasses=True)
class OutOfAction(Rule):
    id = "ls.out-of-action"
    origin = RULING
    text = "A hero with no wounds left is out for the rest of the game."
    counters = (STANDING,)

    def begin(self, game: Game) -> None:
        game.set_count(STANDING, len(standing_heroes(game)))

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if is_hero(unit):
            game.set_count(STANDING, len(standing_heroes(game)))
            game.note(self, unit, "is out of action")


@mypyc_attr(allow_interpreted_subclasses=True)
class End(Rule):
    id = "ls.end"
    origin = WRITTEN
    text = "The heroes lose when all of them are out of action."
    ruling = (
        "A hero scores the waves cleared while it stood, and a free horde the negative of the "
        "heroes' mean. A game that reaches max_turns is unfinished, and keeps its scores."
    )
    settings = (SCORED,)
    counters = (SCORE,)
    after = (OutOfAction,)

    def round_ended(self, game: Game) -> None:
        award_score(game, "turns")

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if is_hero(unit) and not standing_heroes(game):
            game.finish(self, HORDE, "The last hero has fallen.", scores_of(game))
