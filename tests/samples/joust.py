"""A tiny scenario with a menu of forces for each side, and rulings. Its odds are exact.

The sides take turns to roll a die. A rider who rolls what its mount needs has won.
"""

from wargym import Choice, Rule, Scenario, Switch, Whole
from wargym.core.declarations import Kind, Seat, Tag
from wargym.core.settings import HOUSE
from wargym.data.library import profile
from wargym.rules.placing import set_down
from wargym.rules.turns import TurnCap, TurnSequence

NEEDS = {"horse": 5, "dragon": 1, "mule": 7}
MOUNTS = [Choice(f"{place}_mount", list(NEEDS), "Its mount.", HOUSE) for place in ("left", "right")]
WEATHER = Choice("weather", ["fair", "foul"], "It changes nothing.", HOUSE)
FALLS = Choice("falls", ["lose", "win"], "Whether the rider who falls loses or wins.")
PLUMES = Switch("plumes", False, "Whether riders wear plumes.")
BONUS = Whole("bonus", 0, 0, 4, "What each rider adds to the die.")
TILT, CHARGE = Kind("tilt", "tilting", "charge"), Tag("charge", "charge")


class Tilt(Rule):
    id = "joust.tilt"
    text = "A rider who rolls what its mount needs unhorses the other."
    settings = (*MOUNTS, WEATHER, FALLS, PLUMES, BONUS)
    kinds = (TILT,)
    tags = (CHARGE,)

    def set_up(self, game):
        game.first = game.dice.roll_off()

    def play_phase(self, game):
        game.ask(TILT, game.units[game.active])

    def offer(self, game, unit, decision):
        decision.add(self, CHARGE)

    def choose(self, game, unit, decision, option):
        if game.dice.d6(unit.team) + BONUS.of(game) >= NEEDS[MOUNTS[unit.team].of(game)]:
            game.finish(self, unit.team ^ (FALLS.of(game) == "win"), "A fall.")


class Braying(Rule):
    id = "joust.braying"
    text = "The right-hand mule brays."

    def turn_started(self, game):
        if MOUNTS[1].of(game) == "mule":
            game.note(self)


class Joust(Scenario):
    name = "joust"
    phases = ("tilt",)
    settings = (Whole("max_turns", 12, 1, 1000, "The cap."),)

    def rules(self):
        return [TurnSequence, TurnCap, Tilt, Braying]

    def seats(self, settings):
        return [Seat("host", 0, 0), Seat("guest", 0, 1)]

    def muster(self, game):
        for team, mount in enumerate(MOUNTS):
            rider = profile("captain").changed(name=mount.of(game))
            set_down(game, game.add_unit("Rider", team, team, [rider]), [(20.0 + 8 * team, 24.0)])
