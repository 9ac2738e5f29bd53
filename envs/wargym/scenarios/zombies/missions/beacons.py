"""The main mission: planting beacons."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move, Wound
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import Counter, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import FAR
from wargym.core.rule import Rule
from wargym.core.settings import RULING, WRITTEN, Choice, Whole
from wargym.core.units import NOBODY, Model, Unit
from wargym.scenarios.seating import roll_for_order, seat_names
from wargym.scenarios.zombies.battlefield import (
    CENTRE,
    OBJECTIVES,
    ZONE_TITLES,
    head_count,
    zone_of,
)
from wargym.scenarios.zombies.marines import StaysDown
from wargym.scenarios.zombies.melee.combat import PilingIn
from wargym.scenarios.zombies.rolls import dice_setting, roll_dice
from wargym.scenarios.zombies.sequence import TURNS
from wargym.scenarios.zombies.sides import (
    HORDE,
    MISSION,
    SURVIVOR,
    SURVIVORS,
    gap_to_shape,
    zombies_near,
)

BEACON_DICE: Final = Choice(
    "beacon_dice", ["cumulative", "flat"], "Whether the extra D3 for later objectives add up."
)
BEACON_ROLL: Final = dice_setting("beacon_roll", "2d3", "What a beacon scores before bonuses.")
NEW_ZONE_BONUS: Final = Whole("new_zone_bonus", 1, 0, 100, "Added for a zone new to the player.")
REPEATS: Final = Choice(
    "repeat_beacons",
    ["after-new", "centre", "any", "none"],
    "Where a player may plant again: in the centre once it has planted in two zones, in the "
    "centre at once, anywhere, or nowhere.",
)
CENTRE_GOAL: Final = Whole(
    "centre_goal", 4, 1, 100, "The beacons in the centre that meet the goal."
)
QUARTERS_GOAL: Final = Whole("quarters_goal", 4, 1, 4, "The quarters with a beacon that meet it.")
TOO_MANY_MARGIN: Final = Whole(
    "too_many_margin", 1, 1, 100, "The zombies' lead in a zone that takes it.", RULING
)

SCORE: Final = Counter("score", "its score", 20.0, each=SURVIVOR)
BEACONS: Final = Counter("beacons", "its beacons", 4.0, each=SURVIVOR)
OWN_ZONES: Final = Counter("own_zones", "its beacons' zones", 31.0, SURVIVOR, bits=ZONE_TITLES)
LIT_QUARTERS: Final = Counter("lit_quarters", "quarters with a beacon", 15.0, bits=ZONE_TITLES)
CENTRE_BEACONS: Final = Counter("centre_beacons", "beacons in the centre", 4.0)

PLANT: Final = Kind("plant", "able to plant a beacon", "plant nothing")
START_PLANTING: Final = Tag("beacon.plant", "plant a beacon")
TAKE_OVER: Final = Tag("beacon.relieve", "finish the fallen model's beacon")
RELIEVE: Final = Kind("relieve", "a planter has died", "leave the beacon")
PLANTING: Final = Mark("planting")  # one more than its zone
RELIEVING: Final = Mark("relieving")


def goal_met(game: Game) -> bool:
    if game.count(CENTRE_BEACONS) >= CENTRE_GOAL.of(game):
        return True
    return game.count(LIT_QUARTERS).bit_count() >= QUARTERS_GOAL.of(game)


def planting_in(unit: Unit) -> int:
    """The zone where it is planting, or -1."""
    return unit.marks.get(PLANTING.name, 0) - 1


def has_planter(game: Game, zone: int) -> bool:
    return any(planting_in(unit) == zone for unit in game.force(SURVIVORS))


def may_plant_again(game: Game, seat: int, zone: int) -> bool:
    repeats = REPEATS.of(game)
    own = game.count(OWN_ZONES, seat)
    if own >> zone & 1 == 0 or repeats == "any":
        return True
    return zone == CENTRE and (
        repeats == "centre" or (repeats == "after-new" and own.bit_count() > 1)
    )


def is_overrun(game: Game, zone: int) -> bool:
    lead = head_count(game, HORDE, zone) - head_count(game, SURVIVORS, zone)
    return lead >= TOO_MANY_MARGIN.of(game)


def stop_planting(game: Game, unit: Unit) -> None:
    game.mark(unit, PLANTING, 0)
    game.mark(unit, RELIEVING, 0)


def ask_in_zone(game: Game, kind: Kind, zone: int) -> None:
    """Ask each model in a zone about planting. Players who could start there roll off first."""
    units = [unit for unit in game.force(SURVIVORS) if zone_of(game.table, unit.lead) == zone]
    if not units:
        return
    seats = list(dict.fromkeys([unit.seat for unit in units]))
    rivals = [seat for seat in seats if may_plant_again(game, seat, zone)]
    if len(rivals) > 1 and not (has_planter(game, zone) or is_overrun(game, zone)):
        rivals = roll_for_order(game, rivals, SURVIVORS)
        order = f"{game.table.zones[zone].name}: {seat_names(game, rivals)}"
        game.note(game.rule(Contest), NOBODY, "The roll-off for {name}", name=order)
    for seat in rivals + [seat for seat in seats if seat not in rivals]:
        for unit in units:
            if unit.seat == seat:
                game.ask(kind, unit, zone)


@mypyc_attr(allow_interpreted_subclasses=True)
class BeaconRule(Rule):
    """A rule that is in play only in the beacons mission."""

    origin = WRITTEN

    def applies(self, settings: dict[str, Any]) -> bool:
        return bool(settings[MISSION.name] == "beacons")


@mypyc_attr(allow_interpreted_subclasses=True)
class Plant(BeaconRule):
    id = "zb.beacon.plant"
    text = (
        "A model plants a beacon by staying in a zone until its next command phase. A zone has "
        "one planter at a time."
    )
    ruling = (
        "It may start as the Movement phase ends, and may shoot and fight meanwhile. Falling and "
        "getting up again does not interrupt it."
    )
    kinds = (PLANT,)
    tags = (START_PLANTING,)
    marks = (PLANTING, RELIEVING)
    counters = (BEACONS, OWN_ZONES, LIT_QUARTERS, CENTRE_BEACONS)
    after = (StaysDown,)

    def phase_ended(self, game: Game) -> None:
        if game.phase == "movement" and game.active == SURVIVORS:
            for zone in range(OBJECTIVES):
                ask_in_zone(game, PLANT, zone)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        zone = zone_of(game.table, unit.lead)
        if not has_planter(game, zone):
            decision.add(self, START_PLANTING).value = zone

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        game.mark(unit, PLANTING, option.value + 1)
        game.log(self, unit, "starts planting in {name}", name=game.table.zones[option.value].name)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        appraise_planting(game, option.value, guess)

    def moved(self, game: Game, move: Move) -> None:
        unit = move.unit
        if planting_in(unit) >= 0 and zone_of(game.table, unit.lead) != planting_in(unit):
            stop_planting(game, unit)
            game.log(self, unit, "has left the zone, and stops planting")

    def phase_started(self, game: Game) -> None:
        if game.phase != "command" or game.active != SURVIVORS:
            return
        for unit in game.force(SURVIVORS):
            zone = planting_in(unit)
            if zone >= 0:
                stop_planting(game, unit)
                game.add_count(BEACONS, 1, unit.seat)
                if zone == CENTRE:
                    game.add_count(CENTRE_BEACONS)
                else:
                    game.set_count(LIT_QUARTERS, game.count(LIT_QUARTERS) | 1 << zone)
                game.note(self, unit, "plants a beacon in {name}", name=game.table.zones[zone].name)
                score_beacon(game, unit, zone)


def appraise_planting(game: Game, zone: int, guess: Appraisal) -> None:
    """`finishes` is a rough chance that the beacon is planted, from the zombies near the zone."""
    if game.turn < TURNS.of(game):
        near = len(zombies_near(game, game.table.zones[zone].shape, 6.0))
        guess.finishes = 1.0 / (1.0 + near / (4.0 * max(1, head_count(game, SURVIVORS, zone))))


@mypyc_attr(allow_interpreted_subclasses=True)
class Relief(BeaconRule):
    id = "zb.beacon.relief"
    text = "If a planter is slain, one other friendly model may finish the job."
    ruling = "It must be in the zone, may be any player's, and scores the beacon for its own."
    kinds = (RELIEVE,)
    tags = (TAKE_OVER,)

    def slain(self, game: Game, unit: Unit, model: Model, wound: Wound) -> None:
        zone = planting_in(unit)
        if zone >= 0 and not unit.has(RELIEVING.name):
            game.then(self, "relieve", NOBODY, zone)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        ask_in_zone(game, RELIEVE, step.value)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if not has_planter(game, decision.value):
            decision.add(self, TAKE_OVER).value = decision.value

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        game.mark(unit, PLANTING, option.value + 1)
        game.mark(unit, RELIEVING)
        game.note(self, unit, "takes over the beacon")

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        appraise_planting(game, option.value, guess)


@mypyc_attr(allow_interpreted_subclasses=True)
class BeaconScore(BeaconRule):
    id = "zb.beacon.score"
    text = (
        "A beacon scores 2D3, an extra D3 for each objective after the player's first, and 1 more "
        "in a zone that is new to the player."
    )
    ruling = "The extra dice add up. The first beacon gets the +1, and a repeat scores a plain 2D3."
    settings = (BEACON_ROLL, BEACON_DICE, NEW_ZONE_BONUS)
    counters = (SCORE,)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        own = game.count(OWN_ZONES, unit.seat)
        score = roll_dice(game, BEACON_ROLL, SURVIVORS)
        if own >> step.value & 1 == 0:
            earlier = own.bit_count()
            for _ in range(earlier if BEACON_DICE.of(game) == "cumulative" else min(1, earlier)):
                score += game.dice.d3(SURVIVORS)
            score += NEW_ZONE_BONUS.of(game)
            game.set_count(OWN_ZONES, own | 1 << step.value, unit.seat)
        game.add_count(SCORE, score, unit.seat)
        game.note(self, unit, "scores {a}, for a total of {b}", score, game.count(SCORE, unit.seat))


def score_beacon(game: Game, unit: Unit, zone: int) -> None:
    game.then(game.rule(BeaconScore), "score", unit, zone)


@mypyc_attr(allow_interpreted_subclasses=True)
class MoveOn(BeaconRule):
    id = "zb.beacon.move-on"
    text = "After its first beacon, a player must try a new zone."
    ruling = (
        "Its second beacon must be in another zone. After that it may repeat the centre, so that "
        "four there stay possible, but never a quarter."
    )
    settings = (REPEATS,)
    kinds = (PLANT, RELIEVE)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if not may_plant_again(game, unit.seat, zone_of(game.table, unit.lead)):
            if decision.forbid():
                game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class Contest(BeaconRule):
    id = "zb.beacon.contest"
    origin = RULING
    text = (
        "When models of several players could start or take over a beacon in one zone, a roll-off "
        "decides who is asked first."
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class TooMany(BeaconRule):
    id = "zb.too-many"
    text = "Too many zombies in a zone take it from the players, and end any action there."
    ruling = "Too many is more zombies than player models, judged as each phase ends."
    settings = (TOO_MANY_MARGIN,)
    kinds = (PLANT, RELIEVE)
    after = (Plant, PilingIn)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if len(decision.options) > 1 and is_overrun(game, zone_of(game.table, unit.lead)):
            decision.forbid()
            game.note(self, unit, "cannot plant among so many zombies")

    def phase_ended(self, game: Game) -> None:
        if any(planting_in(unit) >= 0 for unit in game.force(SURVIVORS)):
            game.then(self, "judge")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        for planter in game.force(SURVIVORS):
            if planting_in(planter) >= 0 and is_overrun(game, planting_in(planter)):
                stop_planting(game, planter)
                game.note(self, planter, "is crowded out, and stops planting")


def next_zone(game: Game, unit: Unit) -> int:
    """The nearest zone where a beacon would bring the goal closer; failing that, the centre."""
    if planting_in(unit) >= 0:
        return planting_in(unit)
    turns_left = TURNS.of(game) - game.turn
    if goal_met(game) or turns_left < 1:
        return CENTRE
    lit = game.count(LIT_QUARTERS)
    if game.count(CENTRE_BEACONS) + turns_left >= CENTRE_GOAL.of(game):
        if may_plant_again(game, unit.seat, CENTRE):
            return CENTRE
        if REPEATS.of(game) == "after-new":
            lit = 0  # a beacon in any quarter opens the centre to it again
    best = CENTRE
    least = FAR
    for zone in range(CENTRE):
        distance = gap_to_shape(unit.lead, game.table.zones[zone].shape)
        if distance < least and lit >> zone & 1 == 0:
            best, least = zone, distance
    return best
