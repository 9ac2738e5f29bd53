"""When a battle ends, and what is counted then."""

from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Step
from wargym.core.declarations import Counter, Mark
from wargym.core.dice import NEUTRAL
from wargym.core.game import DRAW, Game
from wargym.core.geometry import Shape
from wargym.core.rule import Rule
from wargym.core.settings import BASE, HOUSE, Number, Setting, Whole
from wargym.core.units import CARRIED, DESTROYED, IN_RESERVE, NOBODY, Unit
from wargym.rules.missions.pitched_battle import side_of
from wargym.rules.missions.vocabulary.board import NO_TEAM
from wargym.rules.missions.vocabulary.filters import is_scoring
from wargym.rules.placing import passengers_of
from wargym.rules.units.characters import host_of

SHORTEST: Final = Whole("shortest_game", 5, 1, 20, "The first turn after which it may end.", BASE)
LONGEST: Final = Whole("longest_game", 7, 1, 20, "The turn after which it always ends.", BASE)
GO_ON: Final = Whole(
    "play_on", 3, 1, 7, "The roll that first brings another turn; it rises by 1 each turn.", BASE
)
FIXED_LENGTH: Final = Whole(
    "fixed_length", None, 1, 30, "The turns that are played, with no roll.", HOUSE, lever=True
)
TURNS: Final = Whole("turns", None, 1, 30, "The battle's length; none means a random one.")
HOLDING_RANGE: Final = Number(
    "holding_range", 3, 0, 72, "How near a unit must be to hold or contest an objective.", BASE
)
KILL_POINTS: Final = [
    Counter("red_kill_points", "red's kill points"),
    Counter("blue_kill_points", "blue's kill points"),
]
HELPLESS: Final = Mark("helpless")  # it does not keep its army in the battle


@mypyc_attr(allow_interpreted_subclasses=True)
class EndRule(Rule):
    """A rule with a part to play when time is up. One of them must finish the game."""

    def battle_ended(self, game: Game) -> None:
        """The last turn is over. They are called in the scenario's order."""


@mypyc_attr(allow_interpreted_subclasses=True)
class GameLength(Rule):
    id = "core.mission.game-length"
    origin = BASE
    text = "After turn 5 the battle goes on with a 3+, and after turn 6 a 4+. Turn 7 is the last."
    settings: ClassVar[tuple[Setting, ...]] = (SHORTEST, LONGEST, GO_ON, FIXED_LENGTH)

    def round_ended(self, game: Game) -> None:
        if self.is_last_turn(game):
            game.note(self, NOBODY, "The battle ends after turn {a}", game.turn)
            for rule in game.rules.active:
                if isinstance(rule, EndRule) and not game.over:
                    rule.battle_ended(game)

    def is_last_turn(self, game: Game) -> bool:
        if FIXED_LENGTH.is_set(game):
            return game.turn >= FIXED_LENGTH.of(game)
        late = game.turn - SHORTEST.of(game)
        if game.turn >= LONGEST.of(game):
            return True
        if late < 0:
            return False
        if game.dice.d6(NEUTRAL) < GO_ON.of(game) + late:
            return True
        game.note(self, NOBODY, "The battle goes on")
        return False


def turns_left(game: Game) -> tuple[int, float, int]:
    """The least, the mean and the most game turns that are left, this one included."""
    settings = game.settings
    fixed: int | None = settings.get(FIXED_LENGTH.name) or settings.get(TURNS.name)
    if fixed is not None or SHORTEST.name not in settings:
        left = max(1, (fixed or 1) - game.turn + 1)
        return left, float(left), left
    least = most = 1
    mean = chance = 1.0
    shortest, go_on = SHORTEST.of(game), GO_ON.of(game)
    for turn in range(game.turn, LONGEST.of(game)):
        late = turn - shortest
        if late >= 0:
            chance *= max(0, 7 - go_on - late) / 6.0
        least += chance == 1.0
        most += chance > 0.0
        mean += chance
    return least, mean, most


def is_lost(game: Game, unit: Unit) -> bool:
    """At the end: destroyed, fleeing or still in reserve, or else with a unit that is."""
    if unit.status == CARRIED and host_of(game, unit).id >= 0:
        return is_lost(game, host_of(game, unit))
    return unit.status == DESTROYED or unit.status == IN_RESERVE or unit.falling_back


def award(game: Game, rule: Rule, team: int, points: int, unit: Unit, why: str) -> None:
    game.add_count(KILL_POINTS[team], points)
    if game.recorder is None:
        game.note(rule)
    else:
        text = f"{why}: +{points} to {side_of(game, team)}"
        game.note(rule, unit, "{name}, now on {a}", game.count(KILL_POINTS[team]), name=text)


@mypyc_attr(allow_interpreted_subclasses=True)
class KillPoints(EndRule):
    id = "core.mission.kill-points"
    origin = BASE
    text = (
        "Each enemy unit destroyed is a kill point, as is each that is fleeing or in reserve at "
        "the end. Characters, transports and combat squads count separately."
    )
    counters = tuple(KILL_POINTS)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        award(game, self, 1 - unit.team, 1, unit, "is destroyed")

    def battle_ended(self, game: Game) -> None:
        for unit in game.units:
            if not unit.gone and is_lost(game, unit):
                award(game, self, 1 - unit.team, 1, unit, "is out of the battle")


@mypyc_attr(allow_interpreted_subclasses=True)
class WipeOut(Rule):
    id = "core.mission.wipe-out"
    origin = BASE
    text = "An army that is wiped out loses at once, whatever the score."
    ruling = "Units in reserve keep an army alive. If one blow wipes out both, it is a draw."
    marks = (HELPLESS,)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if not self.survives(game, unit.team):
            game.then(self, "judge")  # once the rest of the volley has landed

    def survives(self, game: Game, team: int) -> bool:
        for unit in game.units:
            if unit.team == team and unit.status != DESTROYED and not unit.has(HELPLESS.name):
                return True
        return False

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        left = [team for team in range(2) if self.survives(game, team)]
        if not left:
            self.finish(game, DRAW, "Both armies are wiped out: a draw.")
        elif len(left) == 1:
            winner, loser = side_of(game, left[0]), side_of(game, 1 - left[0])
            self.finish(game, left[0], f"The {loser} army is wiped out: {winner} wins.")

    def finish(self, game: Game, team: int, reason: str) -> None:
        game.finish(self, team, reason)


@mypyc_attr(allow_interpreted_subclasses=True)
class Scoring(Rule):
    id = "core.mission.scoring"
    origin = BASE
    text = (
        "An objective is held by a Troops unit within 3, if no enemy unit of any kind is within "
        "3 too. Vehicles and swarms never score."
    )
    ruling = "A fleeing unit neither holds nor contests. Passengers measure from their transport."
    settings = (HOLDING_RANGE,)

    def scores(self, game: Game, unit: Unit) -> bool:
        return is_scoring(unit)

    def holder(self, game: Game, objective: Shape) -> int:
        """The team that holds an objective now, or NO_TEAM."""
        near = [self.units_at(game, objective, team) for team in range(2)]
        for units in near:
            units.extend([aboard for unit in units for aboard in passengers_of(game, unit)])
        for team in range(2):
            if not near[1 - team] and any(self.scores(game, unit) for unit in near[team]):
                game.note(self, NOBODY, "{name} holds the objective", name=side_of(game, team))
                return team
        return NO_TEAM

    def units_at(self, game: Game, objective: Shape, team: int) -> list[Unit]:
        reach = HOLDING_RANGE.of(game)
        return [
            unit
            for unit in game.force(team)
            if not unit.falling_back
            and any(objective.distance(m.x, m.y) - m.radius <= reach for m in unit.models)
        ]
