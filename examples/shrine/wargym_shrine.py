"""Hold the Shrine: Marines and Orks fight over the middle of a small table.

pip install ./examples/shrine
wargym check shrine
wargym audit shrine
"""

from wargym import Counter, Kind, Rule, Scenario, Seat, Tag, Whole
from wargym.core.game import DRAW
from wargym.core.geometry import disc, rectangle
from wargym.core.terrain import NORTH, SOUTH, Table, Zone
from wargym.data.library import profile
from wargym.rules.catalogue import base_rules
from wargym.rules.landscape import BLOCKHOUSE, WOOD
from wargym.rules.placing import place_near, strip

SIDES = ["marines", "orks"]  # by team
SHRINE = disc(18.0, 18.0, 3.0)

MARINES = Whole("marines", 4, 1, 10, "Marines in each of two squads.")
ORKS = Whole("orks", 9, 1, 30, "Orks in each of two mobs.")
TURNS = Whole("turns", 6, 1, 40, "The game turn after which the game ends.")
RITE_WORTH = Whole("rite_worth", 1, 0, 100, "The favour that a rite earns.")
FAVOUR = [Counter(f"{side}_favour", f"the favour of the {side}", scale=6.0) for side in SIDES]


def at_shrine(game, team):
    """A team's units that have a model at the shrine, and are not fleeing."""
    return [
        unit
        for unit in game.force(team)
        if not unit.falling_back and any(SHRINE.distance(m.x, m.y) <= m.radius for m in unit.models)
    ]


class Holding(Rule):
    id = "shrine.holding"
    origin = "written"
    text = "A side that starts its turn alone at the shrine earns 1 favour."

    def turn_started(self, game):
        team = game.active
        if at_shrine(game, team) and not at_shrine(game, 1 - team):
            game.add_count(FAVOUR[team])
            game.note(self, text="the {name} hold the shrine", name=SIDES[team])


class Rite(Rule):
    id = "shrine.rite"
    origin = "written"
    text = "A unit at the shrine may give up its shooting for a rite, which earns favour on a 4+."
    settings = (RITE_WORTH,)
    kinds = (Kind("rite", "at the shrine", passing="keep its weapons ready"),)
    tags = (Tag("rite", "perform the rite"),)

    def before_action(self, game, unit):
        if game.phase == "shooting" and unit.is_free and unit in at_shrine(game, unit.team):
            game.ask(self.kinds[0], unit)

    def offer(self, game, unit, decision):
        decision.add(self, self.tags[0])

    def choose(self, game, unit, decision, option):
        unit.done = True
        earned = RITE_WORTH.of(game) if game.dice.d6(unit.team) >= 4 else 0
        game.add_count(FAVOUR[unit.team], earned)
        game.note(self, unit, "performs the rite, for {a} favour", earned)


class Victory(Rule):
    id = "shrine.victory"
    origin = "written"
    text = (
        "A side that is wiped out loses. Else, after the last turn, the one with more favour wins."
    )
    settings = (TURNS,)
    counters = tuple(FAVOUR)

    def turn_ended(self, game):
        alive = [team for team in (0, 1) if game.force(team)]
        if len(alive) < 2:
            game.finish(self, alive[0] if alive else DRAW, "A side is wiped out.")

    def round_ended(self, game):
        if game.turn >= TURNS.of(game):
            marines, orks = (game.count(favour) for favour in FAVOUR)
            winner = DRAW if marines == orks else int(orks > marines)
            game.finish(self, winner, f"Time is up, with favour at {marines} to {orks}.")


class Shrine(Scenario):
    name = "shrine"
    title = "Hold the Shrine"
    summary = "Marines and Orks fight over the middle of a small table."
    settings = (MARINES, ORKS)

    def rules(self):
        return [*base_rules(), Holding, Rite, Victory]

    def seats(self, settings):
        return [Seat(side, 0, team) for team, side in enumerate(SIDES)]

    def muster(self, game):
        table = Table(36.0, 36.0, [], [Zone("shrine", SHRINE, is_objective=True)])
        table = table.adding(WOOD, disc(8.0, 18.0, 4.0))
        game.table = table.adding(BLOCKHOUSE, rectangle(25.0, 16.0, 30.0, 20.0))
        game.first = game.dice.roll_off()
        forces = [("tactical-marine", MARINES, NORTH), ("ork-boy", ORKS, SOUTH)]
        for team, (model, size, edge) in enumerate(forces):
            for number in (1, 2):
                name = f"{SIDES[team].title()} {number}"
                unit = game.add_unit(name, team, team, [profile(model)] * size.of(game))
                unit.edge = edge
                x, y = game.table.from_edge(edge, 12.0 * number, 3.0)
                place_near(game, unit, strip(game.table, edge, 8.0), x, y)
