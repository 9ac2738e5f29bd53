"""A Containment game that a test steers through set-up, and then places by hand."""

from tests.table import Table
from wargym.core.running.starting import set_up
from wargym.core.terrain import NORTH, SOUTH
from wargym.scenarios.containment.holding import hold
from wargym.scenarios.containment.roles import CAPTIVE, GUARD, RED
from wargym.scenarios.containment.scenario import Containment


class OpenContainment(Containment):
    """It keeps every rule, so that tests may add any model."""

    def profiles(self, prepared):
        return None


def opening(dice, **settings):
    """A real game on a bare table, at its first decision."""
    table = Table(Containment, **{"terrain_share": 0} | settings)
    drugs = [] if "red_army" in settings else [1]  # the default red army rolls for them first
    with table.loaded(None if dice is None else [*drugs, *dice]):
        set_up(table.game)
    return table


def named(table, name):
    return next(unit for unit in table.game.units if unit.name == name)


def pick(table, name):
    table.choose(where=lambda option: option.subject == name)


def placed(captive, guard, section, edge="edge.north", **settings):
    """Red attacks and goes first. Play stops once the captive stands in its section."""
    table = opening(None, roles="fixed", **settings)
    pick(table, captive)
    with table.loaded([6, 1, section]):
        pick(table, guard)
        table.choose("order.first")
        table.choose(edge)
    return table


class Cell(Table):
    """Red holds a blue captive at (30, 6). Each side has another unit far away."""

    def __init__(self, guard, guard_places, captive="tactical-marine", **settings):
        super().__init__(OpenContainment, size=(72, 48), **settings)
        game = self.game
        self.guard = self.add(0, guard, *guard_places)
        self.captive = self.add(1, captive, (30, 6))
        self.reds = self.add(0, "ork-boy", (70, 2))
        self.blues = self.add(1, "ork-boy", (70, 46))
        assert (self.guard.edge, self.captive.edge) == (NORTH, SOUTH)
        game.rule("ct.roles").appoint(game, RED)
        game.rule("ct.pick.captive").pick(game, self.captive, CAPTIVE)
        game.rule("ct.pick.guard").pick(game, self.guard, GUARD)
        hold(game, self.captive)

    @property
    def held(self):
        return self.game.counters["captive_held"] == 1

    @property
    def points(self):
        counters = self.game.counters
        return counters["red_kill_points"], counters["blue_kill_points"]

    def asked_in(self, team, phase):
        """The units that are given a decision in a whole phase in which everyone passes."""
        self.start_phase(team, phase)
        return self.asked_from_now()

    def asked_from_now(self):
        asked = []
        while self.kind:
            asked.append(self.game.unit(self.game.decision.unit_id))
            self.choose()
        return asked

    def end(self, turn=7):
        self.game.turn = turn
        with self.loaded([]):
            for rule in self.game.hooks.round_ended:
                rule.round_ended(self.game)
