"""Set a position, load the dice, and drive one rule: the helpers that rule tests share.

    table = Table()
    marine = table.add(0, "tactical-marine", (10, 10))
    boy = table.add(1, "ork-boy", (10, 20))
    table.shoot(marine, boy, dice=[3, 1, 4])      # two shots, one hit, one wound

Loaded dice must be used up exactly, so a test also proves how many were rolled.
"""

import os
from contextlib import contextmanager

from wargym.api.loading import load_ruleset
from wargym.core.declarations import Seat
from wargym.core.geometry import Shape
from wargym.core.profiles import Profile
from wargym.core.running.starting import blank_game
from wargym.core.scenario import Scenario
from wargym.core.terrain import NORTH, SOUTH, Ground, Piece
from wargym.core.terrain import Table as Board
from wargym.core.units import ON_TABLE, piece_target
from wargym.data.library import profile, weapon
from wargym.render.replay import replay_of
from wargym.render.text import replay_text
from wargym.rules.assault.charges import CHARGE, combats
from wargym.rules.catalogue import base_rules
from wargym.rules.entering import Outflank
from wargym.rules.invariants import broken_invariants
from wargym.rules.morale.leadership import check_morale
from wargym.rules.movement.phase import MOVE
from wargym.rules.shooting.phase import SHOOT
from wargym.rules.turns import activate

WALL = Ground("wall", height=5.0, cover=4, opaque=True, impassable=True)
HEDGE = Ground("hedge", height=1.0, cover=5, difficult=True)
WOOD = Ground("wood", height=3.0, cover=4, area=True, difficult=True)
RUINS = Ground("ruins", height=6.0, cover=4, area=True, difficult=True, floors=2)
LAVA = Ground("lava", dangerous=True)


class Sandbox(Scenario):
    """The whole base game, with no forces and no way to win."""

    name = "sandbox"

    def rules(self):
        # One pass of the tests lists them backwards, to show that each declares the order it needs.
        return [*base_rules(), Outflank][:: -1 if os.environ.get("REVERSE_RULES") else 1]

    def seats(self, settings):
        return [Seat("north", 0, 0), Seat("south", 0, 1)]


def model(name, carrying=None, traits=(), **stats):
    """A built-in profile with other weapons, more traits or other stats."""
    return profile(name, carrying).gaining(*traits).changed(**stats)


def dummy(*traits, **stats):
    """A target that never strikes back: WS4, T4, 10 wounds and no save, unless changed."""
    usual = {"ws": 4, "strength": 4, "toughness": 4, "wounds": 10, "initiative": 1}
    return Profile("Dummy", traits=traits, **usual | stats)


def soldier(*carrying, traits=(), **stats):
    """WS, BS, S, T and I 4, one wound, one attack, Ld 8 and no save, unless changed."""
    usual = {"ws": 4, "bs": 4, "strength": 4, "toughness": 4, "initiative": 4}
    usual |= {"attacks": 1, "leadership": 8}
    gear = [weapon(w) if isinstance(w, str) else w for w in carrying]
    return Profile("Soldier", weapons=gear, traits=traits, **usual | stats)


def row(x, y, count, pitch=1.2):
    """Places in a line, eastwards from a point."""
    return [(x + index * pitch, y) for index in range(count)]


class Table:
    """A game with no steps on its stack, so that only what a test starts will run."""

    def __init__(self, scenario=Sandbox, size=(48, 48), seed=0, house_rules=(), **settings):
        self.game = blank_game(load_ruleset(scenario, settings, house_rules), seed, record=True)
        self.game.table = Board(float(size[0]), float(size[1]), [], [])

    # Setting the position.

    def add(self, team, profiles, *places, seat=None, name=None):
        """A unit with a model at each (x, y) or (x, y, z). One profile serves for them all."""
        if isinstance(profiles, str | Profile):
            profiles = [profiles] * len(places)
        built = [profile(p) if isinstance(p, str) else p for p in profiles]
        name = name or f"{built[-1].name} #{len(self.game.units)}"
        unit = self.game.add_unit(name, team, team if seat is None else seat, built)
        unit.edge = SOUTH if team else NORTH
        if places:
            self.put(unit, *places)
        return unit

    def put(self, unit, *places):
        for one, place in zip(unit.models, places, strict=True):
            one.put(*map(float, place))
        self.game.set_status(unit, ON_TABLE)
        return unit

    def terrain(self, ground, centre, size, is_round=False):
        x, y, width, depth = map(float, (*centre, *size))
        shape = Shape(x, y, width / 2, depth / 2, 1.0, 0.0, is_round)
        self.game.table = self.game.table.adding(ground, shape)
        return self.game.table.pieces[-1]

    def engage(self, unit, *foes):
        """Lock units that the test has placed in contact."""
        for foe in foes:
            assert unit.gap(foe) <= 0.1, f"{unit.gap(foe):.2f} apart"
            self.game.lock(unit, foe)

    def face_off(self, north, south, gap):
        """Two ranks whose bases are `gap` apart, from (20, 20). Each is a profile or a list."""
        ranks = [side if isinstance(side, list) else [side] for side in (north, south)]
        ranks = [[profile(p) if isinstance(p, str) else p for p in rank] for rank in ranks]
        pitch = 2 * max(p.radius for rank in ranks for p in rank) + 0.2
        units = []
        for team, rank in enumerate(ranks):
            ys = [20 + gap + p.radius if team else 20 - p.radius for p in rank]
            units.append(self.add(team, rank, *[(20 + i * pitch, y) for i, y in enumerate(ys)]))
        return units

    def brawl(self, north, south, charged=False):
        """Two ranks locked in combat: an old one, unless north has just charged."""
        first, second = self.face_off(north, south, 0.02)
        self.engage(first, second)
        first.charged = charged
        first.was_locked = second.was_locked = not charged
        return first, second

    # Driving it.

    @contextmanager
    def loaded(self, dice):
        """Roll exactly these dice inside the block. None leaves them to the seed."""
        if dice is None:
            yield
            return
        self.game.dice.load(dice)
        yield
        left = self.game.dice.loaded
        self.game.dice.load(None)
        assert left == [], f"dice left over: {left}\n{self.log}"

    def run(self):
        """Run whatever is queued, up to the next decision."""
        self.game.advance()
        faults = [f for f in broken_invariants(self.game) if "either over or waiting" not in f]
        assert not faults, faults

    def activate(self, unit, phase, kind):
        """Give one unit its action, as in its own turn."""
        self.game.active, self.game.phase = unit.team, phase
        self.game.decision = None
        unit.done = False
        activate(self.game, kind, [unit])
        self.run()

    def start_phase(self, team, phase):
        """Start a whole phase, with all its hooks."""
        self.game.active = team
        self.game.then(self.game.rule("core.turn.sequence"), "phase", data=phase)
        self.run()

    def start_turn(self, team):
        """Start a player turn. Play then goes on from turn to turn."""
        self.game.then(self.game.rule("core.turn.sequence"), "turn", value=team)
        self.run()

    def options(self, tag=None, target=None):
        options = self.game.decision.options if self.game.decision else []
        number = piece_target(target.id) if isinstance(target, Piece) else target and target.id
        return [
            o for o in options if tag in (None, o.tag) and (target is None or o.target == number)
        ]

    @property
    def tags(self):
        return {option.tag for option in self.options()}

    @property
    def kind(self):
        return self.game.decision and self.game.decision.kind

    def choose(self, tag=None, target=None, near=None, where=None):
        """Take the first matching option, or the one that ends nearest to a point."""
        found = [o for o in self.options(tag, target) if where is None or where(o)]
        assert found, f"no such option among {self.options()}\n{self.log}"
        if near is not None:
            found.sort(key=lambda o: (o.x - near[0]) ** 2 + (o.y - near[1]) ** 2)
        self.game.apply(self.game.decision.options.index(found[0]))
        self.run()
        return found[0]

    def pass_on(self, until=None):
        """Take option 0 until a decision of this kind comes, or nothing is left to decide."""
        while self.game.decision and self.kind != until:
            self.game.apply(0)
            self.run()

    def move(self, unit, tag=None, near=None, dice=()):
        with self.loaded(dice):
            self.activate(unit, "movement", MOVE)
            return self.choose(tag, near=near)

    def shoot(self, unit, target, dice, gun=None):
        """One volley, with nobody going to ground."""
        with self.loaded(dice):
            self.activate(unit, "shooting", SHOOT)
            self.choose(target=target, where=lambda o: gun in (None, o.detail))
            self.pass_on()

    def charge(self, unit, target, dice=()):
        """The assault move only."""
        with self.loaded(dice):
            self.activate(unit, "assault", CHARGE)
            self.choose(target=target)

    def fight(self, team, dice, until=None):
        """Reactions and all combats of a team's Assault phase, taking option 0 throughout."""
        self.game.active, self.game.phase = team, "assault"
        self.game.decision = None
        with self.loaded(dice):
            for step in ("react", "combats"):
                self.game.then(self.game.rule("core.assault.sequence"), step)
            self.run()
            self.pass_on(until)

    def blows(self, dice, team=0, until=None):
        """Only the blows of each combat, with no result and no moves."""
        self.game.active, self.game.phase = team, "assault"
        with self.loaded(dice):
            for ids in combats(self.game):
                for step in ("start", "fight"):
                    self.game.then(self.game.rule("core.assault.sequence"), step, data=ids)
            self.run()
            self.pass_on(until)

    def morale(self, unit, dice, margin=0):
        """A morale test in the enemy's Shooting phase, and any flight that follows."""
        self.game.active, self.game.phase = 1 - unit.team, "shooting"
        with self.loaded(dice):
            check_morale(self.game, unit, "casualty", margin)
            self.run()
            self.pass_on()

    def targets(self, unit, phase):
        """The units and pieces that it is offered to shoot at, or to charge."""
        self.activate(unit, phase, SHOOT if phase == "shooting" else CHARGE)
        numbers = dict.fromkeys(o.target for o in self.options() if o.target != -1)
        self.game.decision = None
        return [self.game.unit(n) if n >= 0 else self.game.piece(n) for n in numbers]

    # Reading the result.

    def fired(self, id):
        return self.game.fired[id]

    @property
    def log(self):
        return replay_text(replay_of(self.game, {})).split("are Hit.")[1]


def place(unit, index=0):
    one = unit.models[index]
    return round(one.x, 1), round(one.y, 1)
