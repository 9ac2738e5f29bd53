"""Scenery, the first turn, deployment, and the monster's arrival."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Decision, Option, Step
from wargym.core.declarations import MOVING, Counter, Kind, Tag
from wargym.core.dice import NEUTRAL
from wargym.core.game import Game
from wargym.core.geometry import TINY, Shape, rectangle
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Number, Whole
from wargym.core.spatial.routing import BERTH
from wargym.core.terrain import Table
from wargym.core.units import IN_RESERVE, NOBODY, Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.entering import OUTFLANK_DIE, Outflank, ask_flank, outflank
from wargym.rules.movement.travel import log_position
from wargym.rules.placing import Region, any_spot, free_spot, survey_table, whole_table
from wargym.scenarios.monster_mash.buildings import buildings, offer_building_place, take_place
from wargym.scenarios.monster_mash.forces import MONSTER, TROOPS, the_monster
from wargym.scenarios.monster_mash.scenery import BUILDING, CRATE, DRUM

TABLE_SIZE: Final = Number("table_size", 36, 24, 72, "The side of the square table.")
BUILDING_SIZE: Final = Number("building_size", 6, 5, 10, "The side of a building.", HOUSE)
BUILDINGS: Final = Whole("buildings", None, 0, 6, "How many buildings; none means D3.")
DRUMS: Final = Whole("drums", None, 0, 12, "How many oil drums; none means D3.")
CRATES: Final = Whole("crates", None, 0, 12, "How many ammo crates; none means D3.")
PREPARED_ON: Final = Whole("prepared_on", 4, 1, 7, "The roll on which the Troops are Prepared.")
FROM_BUILDINGS: Final = Number(
    "surprised_building_gap", 4, 0, 72, "How far Surprised Troops deploy from any building."
)
FROM_EDGES: Final = Number(
    "surprised_edge_gap", 6, 0, 72, "How far Surprised Troops deploy from any edge."
)
IS_PREPARED: Final = Counter("prepared", "the Troops were Prepared", 1.0)

PLACE: Final = Kind("scenery", "placing scenery")
DEPLOY: Final = Kind("deploy", "deploying")
PLACE_TAGS: Final = [
    Tag("place.building", "put a building at"),
    Tag("place.drum", "put a drum at"),
    Tag("place.crate", "put a crate at"),
]
IN_OPEN: Final = Tag("deploy.ground", "deploy on the ground", MOVING)
IN_BUILDING: Final = Tag("deploy.inside", "deploy inside a building", MOVING)
ON_ROOF: Final = Tag("deploy.roof", "deploy on a roof", MOVING)
REROLL: Final = Tag("outflank.reroll", "re-roll the Outflank die")
SCENERY: Final = [BUILDING, DRUM, CRATE]
AMOUNTS: Final = [BUILDINGS, DRUMS, CRATES]
DEPLOY_GRID: Final = 6


def _footprint(game: Game, sort: int, x: float, y: float) -> Shape:
    half = BUILDING_SIZE.of(game) / 2.0 if sort == 0 else 0.5
    return Shape(x, y, half, half, 1.0, 0.0, SCENERY[sort] is DRUM)


@mypyc_attr(allow_interpreted_subclasses=True)
class PlaceScenery(Rule):
    id = "mm.setup.scenery"
    origin = WRITTEN
    text = (
        "D3 buildings are placed, then D3 drums, then D3 crates. For each kind the players roll "
        "off, and then take turns."
    )
    ruling = (
        "A building is 6 square and 4 high, and blocks moves and sight. The others are 1 across."
    )
    simplified = "Scenery goes on a grid of points, or beside a piece that is already there."
    settings = (TABLE_SIZE, BUILDING_SIZE, BUILDINGS, DRUMS, CRATES)
    kinds = (PLACE,)
    tags = tuple(PLACE_TAGS)

    def set_up(self, game: Game) -> None:
        for sort in range(3):
            game.then(self, "roll", NOBODY, sort)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        amount = AMOUNTS[step.value]
        count = amount.of(game) if amount.is_set(game) else game.dice.d3(NEUTRAL)
        first = game.dice.roll_off()
        who = "the monster" if first == MONSTER else "the Troops"
        game.log(self, NOBODY, "Placing {name}: {a}, " + who + " first", count, name=amount.name)
        for index in range(count):
            game.ask(PLACE, NOBODY, step.value, None, (first + index) % 2)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        sort = decision.value
        table = game.table
        half = _footprint(game, sort, 0.0, 0.0).half_width
        across = 5 if sort == 0 else 6
        inset = half if sort == 0 else 2.0
        step = (table.width - 2.0 * inset) / (across - 1)
        points = [
            (inset + i * step, inset + j * step) for j in range(across) for i in range(across)
        ]
        for piece in table.pieces if sort > 0 else []:
            out = piece.shape.half_width + half + 0.5
            points.extend([piece.shape.world(out, 0.0), piece.shape.world(-out, 0.0)])
        for x, y in points + aimed_at(game, whole_table(table), half):
            shape = _footprint(game, sort, x, y)
            if table.edge_distance(x, y) >= half - TINY and _is_clear(table, shape):
                decision.add(self, PLACE_TAGS[sort]).at(x, y)
        if not decision.options:
            game.log(self, NOBODY, "There is no room for another {name}", name=SCENERY[sort].name)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        shape = _footprint(game, decision.value, option.x, option.y)
        game.table = game.table.adding(SCENERY[decision.value], shape)
        game.note(self, NOBODY, "{name} is placed", name=game.table.pieces[-1].name)


def _is_clear(table: Table, shape: Shape) -> bool:
    for piece in table.pieces:
        if piece.shape.contains(shape.x, shape.y, shape.half_width - TINY):
            return False
    return True


@mypyc_attr(allow_interpreted_subclasses=True)
class FirstTurn(Rule):
    id = "mm.setup.first-turn"
    origin = WRITTEN
    text = "The winner of a roll-off has the first turn."
    ruling = "Only the Troops deploy, so there is no choice of who deploys first. Nobody seizes."
    after = (PlaceScenery,)

    def set_up(self, game: Game) -> None:
        game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        game.first = game.dice.roll_off()
        game.note(
            self,
            NOBODY,
            "The monster goes first" if game.first == MONSTER else "The Troops go first",
        )


def deploy_troops(game: Game, prepared: bool) -> None:
    for unit in game.units:
        if unit.team == TROOPS:
            game.ask(DEPLOY, unit, int(prepared))


def offer_ground(game: Game, rule: Rule, unit: Unit, decision: Decision, region: Region) -> bool:
    """Offer a free place near each point of a grid over the region."""
    router = survey_table(game, unit)
    shape = region.shape
    half = shape.half_width - router.radius - BERTH
    step = 2.0 * half / (DEPLOY_GRID - 1)
    before = len(decision.options)
    for row in range(DEPLOY_GRID if half > 0.0 else 0):
        for column in range(DEPLOY_GRID):
            x, y = shape.world(column * step - half, row * step - half)
            found, x, y = free_spot(router, region, x, y, step * 0.5)
            if found:
                decision.add(rule, IN_OPEN).at(x, y)
    if len(decision.options) == before:
        found, x, y = any_spot(router, region, shape.x, shape.y)
        if found:
            decision.add(rule, IN_OPEN).at(x, y)
    for x, y in aimed_at(game, region, router.radius):
        if router.is_free(x, y):
            decision.add(rule, IN_OPEN).at(x, y)
    return len(decision.options) > before


def deploy(game: Game, rule: Rule, unit: Unit, option: Option) -> None:
    take_place(game, unit, option)
    log_position(game, rule, unit, "stands at")


@mypyc_attr(allow_interpreted_subclasses=True)
class Prepared(Rule):
    id = "mm.deploy.prepared"
    origin = WRITTEN
    text = "On a D6 of 4+ the Troops are Prepared, and deploy anywhere, roofs included."
    ruling = "They may deploy inside buildings too."
    simplified = "Each model picks the free place nearest to one of 36 points."
    settings = (PREPARED_ON,)
    counters = (IS_PREPARED,)
    kinds = (DEPLOY,)
    tags = (IN_OPEN, IN_BUILDING, ON_ROOF)
    after = (FirstTurn,)

    def set_up(self, game: Game) -> None:
        game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if game.dice.d6(NEUTRAL) < PREPARED_ON.of(game):
            surprise(game)
            return
        game.set_count(IS_PREPARED, 1)
        game.note(self, NOBODY, "The Troops are Prepared")
        deploy_troops(game, True)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.value == 1:
            offer_ground(game, self, unit, decision, whole_table(game.table))
            for piece in buildings(game):
                offer_building_place(game, self, decision, piece, IN_BUILDING, False)
                offer_building_place(game, self, decision, piece, ON_ROOF, True)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        deploy(game, self, unit, option)


@mypyc_attr(allow_interpreted_subclasses=True)
class Surprised(Rule):
    id = "mm.deploy.surprised"
    origin = WRITTEN
    text = (
        "Otherwise they are Surprised, and deploy on the ground, over 4 from every building and "
        "over 6 from every edge."
    )
    ruling = "If no such ground is left, the gap to buildings gives way, and then that to edges."
    settings = (FROM_BUILDINGS, FROM_EDGES)
    kinds = (DEPLOY,)
    tags = (IN_OPEN,)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        game.note(self, NOBODY, "The Troops are Surprised")
        deploy_troops(game, False)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.value == 1:
            return
        table = game.table
        gap = min(FROM_EDGES.of(game) + BERTH, table.width / 2.0)
        middle = rectangle(gap, gap, table.width - gap, table.depth - gap)
        strict = Region(middle)
        for piece in buildings(game):
            strict.avoiding(piece.shape, FROM_BUILDINGS.of(game))
        for region in [strict, Region(middle), whole_table(table)]:
            if offer_ground(game, self, unit, decision, region):
                return

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        deploy(game, self, unit, option)


def surprise(game: Game) -> None:
    game.then(game.rule(Surprised), "deploy")


@mypyc_attr(allow_interpreted_subclasses=True)
class MonsterOutflanks(Rule):
    id = "mm.outflank"
    origin = WRITTEN
    text = "The monster arrives on its first turn, by Outflank."
    ruling = (
        "The flanks are the west and east edges, and its player picks the point. "
        "It does not roll to rampage in that Movement phase."
    )
    requires = (Outflank,)

    def phase_started(self, game: Game) -> None:
        monster = the_monster(game)
        if game.active == MONSTER and game.phase == "movement" and monster.status == IN_RESERVE:
            game.note(self)
            outflank(game, monster)


@mypyc_attr(allow_interpreted_subclasses=True)
class OutflankReroll(Rule):
    id = "mm.outflank.reroll"
    origin = WRITTEN
    text = "The monster's player may re-roll the Outflank die."
    kinds = (OUTFLANK_DIE,)
    tags = (REROLL,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        decision.add(self, REROLL)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        roll = game.dice.d6(unit.team)
        game.note(self, unit, "rolls {a} instead", roll)
        ask_flank(game, unit, roll)
