"""A tiny scenario that the audit has never met, with faults that settings can plant.

Each turn, each side may strike, and wins on a high enough roll. It may instead dodge, which
makes it unhittable until its next turn, or trip over, which loses.
"""

from wargym import Counter, Kind, Mark, Rule, Scenario, Switch, Tag, Whole
from wargym.core.declarations import Seat
from wargym.data.library import profile
from wargym.rules.placing import set_down
from wargym.rules.turns import TurnCap, TurnSequence

NEEDS = [
    Whole("knight_needs", 5, 1, 7, "The roll that the knight needs."),
    Whole("rogue_needs", 5, 1, 7, "The roll that the rogue needs."),
]
DODGING = Switch("dodging", False, "Whether the rogue may dodge.")
STRIKES = Counter("strikes", "strikes")
DODGED = Mark("dodged")
BOUT = Kind("bout", "duelling", "wait")
STRIKE, DODGE, TRIP = Tag("strike", "strike"), Tag("dodge", "dodge"), Tag("trip", "trip over")


class Bout(Rule):
    id = "duel.bout"
    text = "A duellist waits, strikes, dodges or trips."
    settings = (*NEEDS, DODGING)
    counters = (STRIKES,)
    marks = (DODGED,)
    kinds = (BOUT,)
    tags = (STRIKE, DODGE, TRIP)

    def set_up(self, game):
        game.first = game.dice.roll_off()

    def play_phase(self, game):
        game.mark(game.units[game.active], DODGED, 0)
        game.ask(BOUT, game.units[game.active])

    def offer(self, game, unit, decision):
        decision.add(self, TRIP)
        decision.add(self, STRIKE)
        if unit.team == 1 and DODGING.of(game):
            decision.add(self, DODGE)

    def choose(self, game, unit, decision, option):
        game.note(self)
        if option.tag == "trip":
            game.finish(self, 1 - unit.team, "A fall.")
        elif option.tag == "dodge":
            game.mark(unit, DODGED)
        elif not game.units[1 - unit.team].has("dodged"):
            game.add_count(STRIKES)
            if game.dice.d6(unit.team) >= NEEDS[unit.team].of(game):
                game.finish(self, unit.team, "A hit.")


class Thunder(Rule):
    id = "duel.thunder"
    text = "It thunders <b>if</b> the knight needs a 7."
    settings = (NEEDS[0],)

    def turn_started(self, game):
        if NEEDS[0].of(game) == 7:
            game.note(self)


class Duel(Scenario):
    name = "duel"
    phases = ("bout",)
    settings = (Whole("max_turns", 12, 1, 1000, "The cap."),)

    def rules(self):
        return [TurnSequence, TurnCap, Bout, Thunder]

    def seats(self, settings):
        return [Seat("knight", 0, 0), Seat("rogue", 0, 1)]

    def muster(self, game):
        for team, name in enumerate(["</pre><script>x", "Rogue"]):
            set_down(
                game,
                game.add_unit(name, team, team, [profile("captain")]),
                [(20.0 + 8 * team, 24.0)],
            )
