"""The table, and the defender's deployment."""

import math
from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision, Option, Step
from wargym.core.game import Game
from wargym.core.geometry import COMPASS_8, Shape, disc, rectangle
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, RULING, WRITTEN, Choice, Number
from wargym.core.spatial.routing import BERTH
from wargym.core.terrain import CLEARED, Ground, Table, Zone
from wargym.core.units import Unit
from wargym.data.armies.army import Army
from wargym.rules.landscape import CITY, bare_table, scatter_terrain
from wargym.rules.missions.ground import IN_COVER, IN_OPEN, offer_ground, take_ground
from wargym.rules.missions.muster import drawn, waiting
from wargym.rules.missions.pitched_battle import DEPLOY
from wargym.rules.missions.vanguard import Scout
from wargym.rules.movement.space import in_order
from wargym.rules.placing import Region, pack, passengers_of, survey_table
from wargym.rules.units.characters import characters_of
from wargym.rules.wounds.estimates import points_of
from wargym.scenarios.everywhere.armies import DEFENDER

WIDTH: Final = Number("table_width", 72, 36, 120, "The table's long edge.")
DEPTH: Final = Number("table_depth", 48, 24, 120, "The table's short edge.")
RUINS_SHARE: Final = Number(
    "terrain_share", 0.4, 0, 0.6, "The share of the table that terrain covers.", HOUSE
)
BOX_SIZE: Final = Number("box_size", 12, 1, 48, "The side of the outpost.")
BOX_GAP: Final = Number("box_gap", 6, 0, 120, "How far the outpost is from its short edge.")
BUNKER_SIZE: Final = Number("bunker_size", 6, 1, 48, "The side of the bunker itself.", HOUSE)
SAFE_DEPTH: Final = Number(
    "safe_depth", 0, 0, 120, "The inches before the safe edge that also count as safe.", RULING
)
FIRST_TURN: Final = Choice("first_turn", ["attacker", "defender"], "Who goes first.", WRITTEN)

BUNKER: Final = Ground("bunker", height=1.0, cover=3, area=True, difficult=True)
# The places of the zones in `Table.zones`.
BOX: Final = 0
MARKER: Final = 1
SAFETY: Final = 2
# Blips shelter in this piece, which is nowhere, so that nothing can attack or bump into them.
THE_WALLS: Final = 0


def lay_table(game: Game) -> None:
    """The defender's edge is the west one, and the safe edge the east."""
    table = bare_table(game, WIDTH.of(game), DEPTH.of(game))
    half = min(BOX_SIZE.of(game), min(table.width, table.depth)) / 2.0
    x = min(BOX_GAP.of(game) + half, table.width - half)
    y = table.depth / 2.0
    box = Shape(x, y, half, half)
    line = max(0.0, table.width - SAFE_DEPTH.of(game))
    zones = [
        Zone("box", box),
        Zone("marker", disc(x, y, 0.5), True),
        Zone("safe edge", rectangle(line, 0.0, table.width, table.depth)),
    ]
    wall = min(half, BUNKER_SIZE.of(game) / 2.0)
    table = table.adding(CLEARED, disc(x, y, 0.0)).adding(BUNKER, Shape(x, y, wall, wall))
    game.table = table.with_zones(zones)
    scatter_terrain(game, RUINS_SHARE.of(game), CITY, [box], False)


def safe_line(table: Table) -> float:
    """The x at which safety begins."""
    shape = table.zones[SAFETY].shape
    return shape.x - shape.half_width


def party_of(game: Game, unit: Unit) -> list[Unit]:
    """A unit, its passengers, and the characters who have joined either."""
    party: list[Unit] = []
    for member in [unit, *passengers_of(game, unit)]:
        party += [member, *characters_of(game, member)]
    return party


def party_points(game: Game, unit: Unit) -> int:
    """A joined character's model is among its squad's."""
    points = points_of(unit)
    for member in passengers_of(game, unit):
        points += points_of(member)
    return int(points)


def army_points(game: Game, team: int) -> int:
    armies: list[Army] = game.rules.prepared
    return drawn(game, armies[team]).points


@mypyc_attr(allow_interpreted_subclasses=True)
class Battlefield(Rule):
    id = "ev.table"
    origin = WRITTEN
    standing = True
    text = "The table is 72 by 48, with city scenery spread fairly over it and no roads."
    ruling = "That means dense ruins, which cover 40% of it."
    settings = (WIDTH, DEPTH)


@mypyc_attr(allow_interpreted_subclasses=True)
class SafeEdge(Rule):
    id = "ev.safe-edge"
    origin = RULING
    standing = True
    text = "The safe edge is the short edge further from the outpost."
    settings = (SAFE_DEPTH,)


@mypyc_attr(allow_interpreted_subclasses=True)
class AttackerFirst(Rule):
    id = "ev.first-turn"
    origin = WRITTEN
    standing = True
    text = "The attacker has the first turn."
    ruling = "The defender cannot seize the initiative."
    settings = (FIRST_TURN,)

    def set_up(self, game: Game) -> None:
        game.first = game.rules.team_of(FIRST_TURN.of(game))


def _ground(game: Game, overflow: int) -> Region:
    return Region(game.table.zones[BOX].shape.grown(float(overflow)))


def _least_overflow(game: Game, unit: Unit) -> int:
    """The whole inches by which the box must grow on every side to hold a unit."""
    router = survey_table(game, unit)
    most = int(max(game.table.width, game.table.depth))
    for overflow in range(most):
        region = _ground(game, overflow)
        shape = region.shape
        inset = max(0.0, shape.half_width - router.radius - BERTH)
        for ux, uy in COMPASS_8:
            x, y = shape.world(
                math.copysign(inset, ux) * (ux != 0), math.copysign(inset, uy) * (uy != 0)
            )
            if pack(router, region, unit, x, y, False):
                return overflow
    return most


@mypyc_attr(allow_interpreted_subclasses=True)
class DeployDefender(Rule):
    id = "ev.deploy.defender"
    origin = WRITTEN
    text = (
        "The defender deploys in the outpost, which is 12 square, 18 from each long edge and 6 "
        "from a short one. In it stands the bunker, which is an objective."
    )
    ruling = (
        "The bunker is 6 square, and is difficult terrain with 3+ cover. A unit "
        "that does not fit overflows the outpost by as little as it can."
    )
    simplified = (
        "Vehicles deploy first, each on ground where it could face any way. Overflow is in whole "
        "inches."
    )
    settings = (BOX_SIZE, BOX_GAP, BUNKER_SIZE)
    kinds = (DEPLOY,)
    tags = (IN_OPEN, IN_COVER)
    before = (Scout,)

    def set_up(self, game: Game) -> None:
        game.then(self, "deploy")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        units = waiting(game, DEFENDER)
        for index in in_order([-head.lead.profile.bound * head.is_vehicle for head in units]):
            game.ask(DEPLOY, units[index])

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        overflow = _least_overflow(game, unit)
        first = len(decision.options)
        offer_ground(game, self, unit, decision, _ground(game, overflow))
        for option in decision.options[first:]:
            option.value = overflow

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        for overflow in range(option.value, int(max(game.table.width, game.table.depth)) + 1):
            if take_ground(game, self, unit, option, _ground(game, overflow)):
                return
        game.log(self, unit, "finds no room, and goes into reserve")
