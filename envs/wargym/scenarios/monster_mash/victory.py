"""How Monster Mash ends."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Step
from wargym.core.game import DRAW, Game
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Choice, Whole
from wargym.core.units import Unit
from wargym.scenarios.monster_mash.forces import MONSTER, TROOPS, the_monster

TURN_LIMIT: Final = Whole(
    "turn_limit", None, 1, 1000, "The game ends after this turn.", HOUSE, lever=True
)
LIMIT_WINNER: Final = Choice(
    "turn_limit_winner",
    ["most-damage", "monster", "troops", "draw"],
    "Who wins at the turn limit. most-damage compares the shares of wounds lost.",
    HOUSE,
    lever=True,
)


def troops_left(game: Game) -> list[Unit]:
    return [unit for unit in game.units if unit.team == TROOPS and not unit.gone]


@mypyc_attr(allow_interpreted_subclasses=True)
class TroopsWin(Rule):
    id = "mm.victory.troops"
    origin = WRITTEN
    text = "The game ends when the monster is destroyed."
    ruling = "The Troops win, unless the same blow has left none of them, which is a draw."

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if unit.team == MONSTER:
            game.then(self, "judge")  # once the rest of the volley has landed

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if troops_left(game):
            game.finish(self, TROOPS, "The monster is destroyed: the Troops win.")
        else:
            game.finish(self, DRAW, "Nobody is left on either side: a draw.")


@mypyc_attr(allow_interpreted_subclasses=True)
class MonsterWins(Rule):
    id = "mm.victory.monster"
    origin = WRITTEN
    text = "The game ends when every trooper is destroyed or falling back."
    ruling = "The monster wins. Falling back is judged as each player turn ends."

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if unit.team == TROOPS and not game.force(TROOPS):
            game.then(self, "judge")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if not the_monster(game).gone:
            game.finish(self, MONSTER, "The Troops are wiped out: the monster wins.")

    def turn_ended(self, game: Game) -> None:
        if all(unit.falling_back for unit in game.force(TROOPS)):
            game.finish(self, MONSTER, "All the Troops are fleeing: the monster wins.")


@mypyc_attr(allow_interpreted_subclasses=True)
class TurnLimit(Rule):
    id = "mm.lever.turn-limit"
    origin = HOUSE
    text = "With turn_limit, the game ends after that turn, and turn_limit_winner says who has won."
    settings = (TURN_LIMIT, LIMIT_WINNER)

    def applies(self, settings: dict[str, Any]) -> bool:
        return settings[TURN_LIMIT.name] is not None

    def round_ended(self, game: Game) -> None:
        if game.turn < TURN_LIMIT.of(game):
            return
        winner = LIMIT_WINNER.of(game)
        if winner == "most-damage":
            profiles: list[Profile] = game.rules.prepared
            monster = the_monster(game).wounds * sum([p.wounds for p in profiles[1:]])
            troops = sum([unit.wounds for unit in troops_left(game)]) * profiles[0].wounds
            winner = "monster" if monster > troops else "troops" if troops > monster else "draw"
        if winner == "draw":
            game.finish(self, DRAW, "Time is up: a draw.")
        else:
            game.finish(self, game.rules.team_of(winner), f"Time is up: a win for the {winner}.")
