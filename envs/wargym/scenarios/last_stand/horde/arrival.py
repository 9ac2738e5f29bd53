"""How a wave's units come onto the table, and where they flee to."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Test
from wargym.core.decisions import Decision, Option, Step
from wargym.core.declarations import BEHAVIOUR, TURN, Kind, Mark
from wargym.core.game import Game
from wargym.core.geometry import Shape, clamp
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Number, Switch
from wargym.core.spatial.routing import BERTH, Router
from wargym.core.terrain import EAST, NO_SAVE, NORTH, SOUTH, WEST, outward
from wargym.core.units import IN_RESERVE, NO_SEAT, NOBODY, Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.deep_strike import try_landing
from wargym.rules.entering import ENTER_DEEP, ENTER_EDGE, MOVE_ON
from wargym.rules.movement.space import in_order, widest_radius
from wargym.rules.movement.travel import (
    finish_move,
    log_position,
    plan_move,
    roll_distance,
    start_move,
)
from wargym.rules.placing import Region, free_spot, pack, set_down, strip, survey_table
from wargym.rules.units.characters import characters_of
from wargym.scenarios.last_stand.horde.behaviour import Horde, heading_for
from wargym.scenarios.last_stand.horde.waves import DROPS_IN, NextWave, horde_left
from wargym.scenarios.last_stand.setting_up import ZONE_EDGES, zone_ground, zone_span
from wargym.scenarios.last_stand.sides import HORDE

CHARGE_ON_ARRIVAL: Final = Switch(
    "charge_on_arrival", True, "Enemies may assault in the turn that they enter.", HOUSE, True
)
OVERFLOW_DEPTH: Final = Number(
    "overflow_depth", 6, 2, 72, "How far from an edge a unit deploys when no zone has room."
)
ENTRY: Final = Kind("entry", "entering by a zone")
FROM_ZONE: Final = Mark("from-zone")  # 1 to 3
ARRIVED: Final = Mark("arrived", TURN)
POINTS_ALONG: Final = 5
SEARCHED: Final = 13.0  # how far from its aim a unit looks for room

Places = list[tuple[float, float]]


def home_zone(game: Game, unit: Unit) -> Shape:
    """The zone that it came from, or the nearest if it came from none."""
    zones = game.table.zones
    if unit.has(FROM_ZONE.name):
        return zones[unit.marks[FROM_ZONE.name] - 1].shape
    x, y = unit.centre()
    return zones[in_order([zone.shape.distance(x, y) for zone in zones])[0]].shape


def _room(router: Router, unit: Unit, ground: Shape, x: float, y: float) -> Places:
    """Places for a whole unit on some ground, near a point if it can; empty if there are none."""
    region = Region(ground)
    inset = widest_radius(unit) + BERTH
    wide, deep = max(0.0, ground.half_width - inset), max(0.0, ground.half_depth - inset)
    aims = [(clamp(x - ground.x, -wide, wide), clamp(y - ground.y, -deep, deep))]
    for dx, dy in [*aims, (0.0, 0.0), (-wide, -deep), (wide, deep)]:
        found, to_x, to_y = free_spot(router, region, ground.x + dx, ground.y + dy, SEARCHED)
        places = pack(router, region, unit, to_x, to_y, False) if found else []
        if places or not found:
            return places
    return []


def _is_rough(game: Game, unit: Unit, zone: int, places: Places) -> bool:
    """Whether a model's straight way in from the edge meets difficult terrain."""
    edge = ZONE_EDGES[zone]
    out_x, out_y = outward(edge)
    for piece in game.table.rough:
        for x, y in places:
            near, far = piece.shape.clip(x, y, out_x, out_y, unit.lead.radius - BERTH)
            if near < far and far > 0.0:
                return True
    return False


def _aim(game: Game, unit: Unit, zone: int) -> tuple[float, float]:
    """Where its behaviour would take a unit that stood in the middle of a zone."""
    start, end = zone_span(game, zone)
    x, y = game.table.from_edge(ZONE_EDGES[zone], (start + end) / 2.0, 0.0)
    scout = unit.lead.copy()
    scout.put(x, y)
    return heading_for(game, Unit(-1, unit.name, HORDE, NO_SEAT, [scout], unit.traits))


def move_on(game: Game, rule: Rule, unit: Unit, zone: int, x: float, y: float) -> None:
    """Bring a unit on by a zone that has room, as its move, heading for a point."""
    move = start_move(game, unit, "move")
    router = survey_table(game, unit)
    whole = move.distance
    ground = zone_ground(game, zone, whole)
    places = _room(router, unit, ground, x, y) or _room(router, unit, ground, ground.x, ground.y)
    is_rough = _is_rough(game, unit, zone, places)
    if move.slowed and (is_rough or move.always_slowed):
        move.tested = True
        depth = roll_distance(game, move)
        while depth < whole:
            slowed = _room(router, unit, zone_ground(game, zone, depth), x, y)
            if slowed:
                places = slowed
                break
            depth += 1.0
    set_down(game, unit, places)
    if is_rough and move.difficult_is_dangerous:
        move.at_risk = [m for m in unit.models if game.table.area_cover(m.x, m.y) < NO_SAVE]
    for member in [unit, *characters_of(game, unit)]:
        game.mark(member, FROM_ZONE, zone + 1)
    game.mark(unit, ARRIVED)
    log_position(game, rule, unit, "moves on to")
    finish_move(game, move, game.table.distance_to(ZONE_EDGES[zone], *places[0]))


@mypyc_attr(allow_interpreted_subclasses=True)
class EnterByZone(Rule):
    id = "ls.wave.entry"
    origin = WRITTEN
    text = (
        "A D3 picks each unit's zone. With no room there it takes the next zone, and with no "
        "room in any it deploys within 6 of an edge."
    )
    ruling = "Every unit makes a move onto the table, even with no cover in sight."
    simplified = (
        "A unit is put down in front of its zone, as deep as its move allows. One that terrain "
        "slows still goes far enough to fit. One with no room in any zone is placed for its "
        "owner, and that is its move."
    )
    settings = (OVERFLOW_DEPTH,)
    kinds = (ENTRY,)
    tags = (ENTER_DEEP, ENTER_EDGE)
    marks = (FROM_ZONE, ARRIVED)
    after = (NextWave,)
    before = (Horde,)  # entering takes the place of its move

    def turn_started(self, game: Game) -> None:
        if game.active == HORDE:
            waiting = [unit.id for unit in horde_left(game) if unit.status == IN_RESERVE]
            if waiting:
                game.then(self, "enter", game.units[waiting[0]], 0, waiting[1:])

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        waiting: list[int] = step.data
        if not (
            self._drop_in(game, unit) or self._by_zone(game, unit) or self._by_edge(game, unit)
        ):
            text = "The table is full: {a} units wait for a later turn"
            game.note(game.rule(NoRoom), NOBODY, text, 1 + len(waiting))
        elif waiting:
            game.then(self, "enter", game.units[waiting[0]], 0, waiting[1:])

    def _drop_in(self, game: Game, unit: Unit) -> bool:
        if not unit.has(DROPS_IN.name):
            return False
        game.mark(unit, DROPS_IN, 0)
        insertion = game.rule(Insertion)
        game.note(insertion)
        if try_landing(game, unit, game.table.width / 2.0, game.table.depth / 2.0):
            return True
        game.log(insertion, unit, "cannot land there, and enters by a zone")
        return False

    def _by_zone(self, game: Game, unit: Unit) -> bool:
        rolled = game.dice.d3(HORDE) - 1
        game.note(self, unit, "rolls zone {a}", rolled + 1)
        router = survey_table(game, unit)
        depth = plan_move(game, unit, "move").distance
        for tried in range(3):
            zone = (rolled + tried) % 3
            ground = zone_ground(game, zone, depth)
            if _room(router, unit, ground, ground.x, ground.y):
                game.ask(ENTRY, unit, zone)
                return True
            game.log(self, unit, "has no room in zone {a}", zone + 1)
        return False

    def _by_edge(self, game: Game, unit: Unit) -> bool:
        table = game.table
        router = survey_table(game, unit)
        for edge in [SOUTH, NORTH, WEST, EAST]:
            ground = strip(table, edge, OVERFLOW_DEPTH.of(game)).shape
            for along in [0.5, 0.0, 1.0]:
                x, y = table.from_edge(edge, table.width * along, 0.0)
                places = _room(router, unit, ground, x, y)
                if places:
                    set_down(game, unit, places)
                    unit.moved = True
                    game.mark(unit, ARRIVED)
                    log_position(game, self, unit, "deploys near an edge, at")
                    return True
        return False

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        zone = decision.value
        option = decision.add(self, BEHAVIOUR)
        if unit.seat == NO_SEAT:
            return
        depth = plan_move(game, unit, "move").distance
        ground = zone_ground(game, zone, depth)
        was = game.planning
        game.planning = True
        x, y = _aim(game, unit, zone)
        game.planning = was
        option.at(*((x, y) if ground.contains(x, y) else ground.rim(x, y, -unit.lead.radius)))
        start, end = zone_span(game, zone)
        for point in range(POINTS_ALONG):
            along = start + (end - start) * (point + 0.5) / POINTS_ALONG
            for tag, inward in [(ENTER_EDGE, 1.0), (ENTER_DEEP, depth - 1.0)]:
                decision.add(self, tag).at(*game.table.from_edge(ZONE_EDGES[zone], along, inward))
        for x, y in aimed_at(game, Region(ground), widest_radius(unit) + BERTH):
            router = survey_table(game, unit)
            if router.is_free(x, y) and pack(router, Region(ground), unit, x, y, False):
                decision.add(self, ENTER_DEEP, MOVE_ON).at(x, y)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        obeys = option.tag == BEHAVIOUR.name
        x, y = _aim(game, unit, decision.value) if obeys else (option.x, option.y)
        move_on(game, self, unit, decision.value, x, y)

    def before_action(self, game: Game, unit: Unit) -> None:
        if game.phase == "movement" and unit.has(ARRIVED.name):
            unit.done = True


@mypyc_attr(allow_interpreted_subclasses=True)
class Insertion(Rule):
    id = "ls.wave.insertion"
    origin = WRITTEN
    text = "One unit of Storm Troopers deep strikes at the centre of the table."
    ruling = "If that would be a mishap, it enters by a zone instead."


@mypyc_attr(allow_interpreted_subclasses=True)
class NoRoom(Rule):
    id = "ls.wave.no-room"
    origin = HOUSE
    text = "A unit with no room near any edge waits for the next turn, as do those behind it."


@mypyc_attr(allow_interpreted_subclasses=True)
class NoChargeOnArrival(Rule):
    id = "ls.lever.charge-on-arrival"
    origin = HOUSE
    text = "With charge_on_arrival off, an enemy cannot assault in the turn that it enters."
    settings = (CHARGE_ON_ARRIVAL,)
    before = (Horde,)

    def applies(self, settings: dict[str, Any]) -> bool:
        return not settings[CHARGE_ON_ARRIVAL.name]

    def before_action(self, game: Game, unit: Unit) -> None:
        if game.phase == "assault" and unit.has(ARRIVED.name):
            unit.done = True
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Retreat(Rule):
    id = "ls.retreat"
    origin = WRITTEN
    text = "Enemies flee to the zone that they came from. Heroes never flee."
    ruling = "A unit that came by no zone flees to the nearest."

    def after_morale(self, game: Game, test: Test) -> None:
        if test.unit.falling_back:
            game.note(self)
