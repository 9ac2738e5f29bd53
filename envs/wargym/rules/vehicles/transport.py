"""Transports and their passengers."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import ArmourHit, Attack, Move, Volley
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import MOVING, PHASE, TURN, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.geometry import heading, summed
from wargym.core.profiles import Weapon
from wargym.core.rule import Rule
from wargym.core.settings import BASE
from wargym.core.terrain import NO_SAVE
from wargym.core.units import Unit
from wargym.rules.assault.charges import CHARGE
from wargym.rules.morale.leadership import leadership_test, take_test
from wargym.rules.movement.phase import MOVE, BasicMove, DangerousTerrain
from wargym.rules.movement.space import Spot, in_order, steer, survey
from wargym.rules.movement.travel import (
    finish_move,
    log_position,
    plan_move,
    roll_distance,
    start_move,
    travel,
)
from wargym.rules.placing import carry_along, passengers_of
from wargym.rules.shooting.loadouts import shots_of
from wargym.rules.shooting.phase import (
    FIRE,
    FIRE_OTHER,
    SHOOT,
    ShootingSequence,
    appraise_shots,
    fire,
    offer_shots,
)
from wargym.rules.shooting.targeting import bearing
from wargym.rules.turns import activate
from wargym.rules.vehicles.condition import COMBAT_MOVE, CRUISING, FLAT_OUT, SHAKEN, speed_of
from wargym.rules.vehicles.driving import DOORS_USED
from wargym.rules.vehicles.passengers import (
    DOOR_RANGE,
    Bulky,
    can_carry,
    carrier_of,
    door_distance,
    doors_of,
    seats_needed,
    step_out,
    usual_ways_out,
)
from wargym.rules.vehicles.upgrades import AssaultRamp
from wargym.rules.wounds.casualties import destroy
from wargym.rules.wounds.estimates import gun_hits, hit_damage, weigh
from wargym.rules.wounds.saves import can_go_to_ground, go_to_ground

DISEMBARK: Final = Kind("disembark", "able to leave a transport", "stay aboard")
GET_IN: Final = Tag("embark", "board", MOVING)
GET_OUT: Final = Tag("disembark", "get out at", MOVING)
SHUTTLED: Final = Mark("shuttled", TURN)  # it has boarded or left
DROPPED_OFF: Final = Mark("dropped-off", TURN)  # it left a closed transport that had moved
WAITING: Final = Mark("waiting", PHASE)


def embark(game: Game, unit: Unit, transport: Unit) -> None:
    """Put a unit aboard. If both are in reserve, they arrive together."""
    unit.carrier = transport.id
    if transport.on_table:
        carry_along(game, transport)
    if seats_needed(unit) > len(unit.models):
        game.note_rule(Bulky)
    game.note(game.rule(Transport), unit, "boards {name}", name=transport.name)


def shake_passengers(game: Game, unit: Unit) -> None:
    """Queue the test of passengers whose transport has been destroyed."""
    game.then(game.rule(Transport), "pinning", unit)


def _way_aboard(game: Game, move: Move, transport: Unit) -> Spot | None:
    """Where the model with the furthest to go would come within reach of a door."""
    doors = doors_of(transport)
    models = move.unit.models
    gaps = [door_distance(doors, m.x, m.y) - m.radius + m.z for m in models]
    furthest = in_order(gaps)[-1]
    last = models[furthest]
    if gaps[furthest] > move.distance + DOOR_RANGE:
        return None
    router = survey(game, move, last.x, last.y, move.distance, 0.0)
    for index in in_order([door.distance(last.x, last.y) for door in doors]):
        x, y = doors[index].rim(last.x, last.y, 0.0)
        for share in [0.0, 0.5, 1.0]:
            ux, uy = heading(x - transport.lead.x, y - transport.lead.y)
            to_x, to_y = x + ux * (last.radius + 0.1), y + uy * (last.radius + 0.1)
            steer(router, move, last, to_x, to_y, 0.0, max(last.z, move.distance * share))
            if door_distance(doors, router.x, router.y) <= DOOR_RANGE + last.radius:
                return Spot(last, router, 0.0)
    return None


def _fire_points(transport: Unit, unit: Unit) -> int:
    if speed_of(transport) >= CRUISING:
        return 0
    return len(unit.models) if transport.has("open-topped") else transport.lead.profile.fire_points


def _fire_from(game: Game, unit: Unit, loadout: list[Weapon], target: int) -> None:
    """The models with the most to gain take the fire points."""
    mark = game.units[target].models[-1].profile
    volleys: list[list[Attack]] = []
    worth: list[float] = []
    for model in unit.models:
        seen, distance = bearing(game, unit, model, target)
        attacks = shots_of(game, unit, model, loadout, target, seen, distance)
        if attacks:
            gun = attacks[0].weapon
            hits = gun_hits(gun, model.profile.bs, distance, False)
            volleys.append(attacks)
            worth.append(-hits * hit_damage(gun, mark, NO_SAVE))
    best = in_order(worth)[: _fire_points(carrier_of(game, unit), unit)]
    unit.shot_at = target
    fire(game, [attack for index in best for attack in volleys[index]])


@mypyc_attr(allow_interpreted_subclasses=True)
class Transport(Rule):
    id = "core.vehicle.transport"
    origin = BASE
    needs = ("vehicle",)
    after = (BasicMove, ShootingSequence, DangerousTerrain)
    text = (
        "A transport carries one infantry unit, with its characters. The unit boards or leaves "
        "within 2 of a door, not both in a turn; if it leaves after a move it may shoot, but not "
        "move or assault. Some may use fire points, except at cruising speed. When the vehicle is "
        "destroyed they get out and test for pinning; an explosion hits each at Strength 4."
    )
    simplified = (
        "Empty transports move last, so that they can be boarded first. The model with the "
        "furthest to go settles whether a unit reaches the door, and what it crosses. Fire points "
        "bear all round."
    )
    kinds = (MOVE, DISEMBARK, SHOOT, CHARGE)
    tags = (GET_IN, GET_OUT, FIRE, FIRE_OTHER)
    marks = (SHUTTLED, DROPPED_OFF, WAITING, DOORS_USED)

    def phase_started(self, game: Game) -> None:
        for unit in game.hulls() if game.phase == "movement" else []:
            own = unit.team == game.active and not unit.done and not unit.moved
            if own and unit.lead.profile.seats > 0 and not passengers_of(game, unit):
                unit.done = True
                game.mark(unit, WAITING)

    def play_phase(self, game: Game) -> None:
        for transport in game.hulls():
            if transport.has(WAITING.name):
                game.then(self, "drive", transport)
            elif game.phase == "shooting" and transport.team == game.active:
                for unit in passengers_of(game, transport):
                    game.ask(SHOOT, unit)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if step.name == "drive" and unit.on_table:
            unit.done = False
            activate(game, MOVE, [unit])
        elif step.name == "pinning" and can_go_to_ground(unit):
            if not take_test(game, self, leadership_test(unit, "pinning")):
                go_to_ground(game, unit)
                game.log(self, unit, "is pinned")

    def before_action(self, game: Game, unit: Unit) -> None:
        if game.phase == "movement" and unit.lead.profile.seats > 0:
            self._open_doors(game, unit)

    def moved(self, game: Game, move: Move) -> None:
        transport = move.unit
        if transport.lead.profile.seats > 0:
            carry_along(game, transport)
            for unit in passengers_of(game, transport):
                unit.moved = unit.moved or transport.moved
            if game.phase == "movement" and speed_of(transport) < FLAT_OUT:
                self._open_doors(game, transport)

    def _open_doors(self, game: Game, transport: Unit) -> None:
        for unit in passengers_of(game, transport):
            if not unit.has(SHUTTLED.name):
                game.ask(DISEMBARK, unit)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        kind = decision.kind
        transport = carrier_of(game, unit)
        if kind == MOVE.name:
            if unit.is_free and unit.exposed and not unit.has(SHUTTLED.name):
                self._offer_boarding(game, unit, decision)
        elif not transport.on_table:
            return
        elif kind == DISEMBARK.name:
            for places in usual_ways_out(game, unit, transport):
                x = summed([place[0] for place in places]) / len(places)
                y = summed([place[1] for place in places]) / len(places)
                decision.add(self, GET_OUT).at(x, y).data = places
        elif kind == SHOOT.name and _fire_points(transport, unit) > 0:
            targets = [e.id for e in game.enemies(unit) if e.inside < 0 and not e.locked]
            offer_shots(game, self, unit, decision, targets, FIRE)

    def _offer_boarding(self, game: Game, unit: Unit, decision: Decision) -> None:
        for transport in game.hulls():
            if transport.team != unit.team or transport.lead.profile.seats == 0:
                continue
            near = transport.lead.gap(unit.lead) <= COMBAT_MOVE + DOOR_RANGE
            if near and speed_of(transport) < FLAT_OUT and can_carry(game, transport, unit):
                spot = _way_aboard(game, plan_move(game, unit, "move"), transport)
                if spot is not None:
                    option = decision.add(self, GET_IN).at(transport.lead.x, transport.lead.y)
                    option.subject = transport.name
                    option.value = transport.id
                    option.rough = spot.difficult or spot.dangerous
                    option.shelters = True

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.kind == CHARGE.name and unit.has(DROPPED_OFF.name):
            decision.forbid()

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        if decision.kind == MOVE.name:
            self._board(game, unit, game.units[option.value])
        elif decision.kind == DISEMBARK.name:
            self._leave(game, unit, option.data)
        else:
            if carrier_of(game, unit).has("open-topped"):
                game.note_rule(OpenTopped)
            game.note(self)
            _fire_from(game, unit, option.data, option.target)

    def _board(self, game: Game, unit: Unit, transport: Unit) -> None:
        move = start_move(game, unit, "move")
        spot = _way_aboard(game, move, transport)
        if spot is None:
            return
        move.tested = move.always_slowed or spot.difficult
        roll_distance(game, move)
        if _way_aboard(game, move, transport) is None:
            move.slowed = False
            travel(game, move, spot.x, spot.y)
            log_position(game, self, unit, "falls short of the door, at")
            return
        if spot.dangerous:
            move.at_risk = unit.models.copy()
        finish_move(game, move, spot.travelled)
        if not unit.on_table:
            return
        game.mark(unit, SHUTTLED)
        game.mark(transport, DOORS_USED)
        embark(game, unit, transport)

    def _leave(self, game: Game, unit: Unit, places: list[tuple[float, float]]) -> None:
        transport = carrier_of(game, unit)
        game.mark(unit, SHUTTLED)
        game.mark(transport, DOORS_USED)
        step_out(game, unit, places)
        game.note(self, unit, "leaves {name}", name=transport.name)
        unit.done = transport.moved
        if not transport.moved:
            activate(game, MOVE, [unit])
        elif transport.has("open-topped"):
            game.note_rule(OpenTopped)
        elif transport.has("assault-ramp"):
            game.note_rule(AssaultRamp)
        else:
            game.mark(unit, DROPPED_OFF)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        if decision.kind == SHOOT.name:
            target = game.units[option.target]
            appraise_shots(game, unit, option.data, target, guess)
            share = min(1.0, _fire_points(carrier_of(game, unit), unit) / len(unit.models))
            damage = guess.damage * share
            guess.damage = 0.0
            weigh(guess, target, damage)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        """Passengers who had no chance to get out share their transport's fate."""
        if unit.has("vehicle") or unit.has("drop-pod"):
            for passenger in passengers_of(game, unit):
                destroy(game, self, passenger, "is lost with its transport", by)


@mypyc_attr(allow_interpreted_subclasses=True)
class OpenTopped(Rule):
    id = "core.vehicle.open-topped"
    origin = BASE
    needs = ("open-topped",)
    text = (
        "Damage rolls against an open-topped vehicle have +1. All its passengers may fire, leave "
        "within 2 of any part of it, and assault after it has moved. An explosion hits them at "
        "Strength 3."
    )

    def modify_armour_hit(self, game: Game, hit: ArmourHit, volley: Volley) -> None:
        if hit.vehicle.has("open-topped"):
            hit.wound.damage_bonus += 1
            game.note(self)


@mypyc_attr(allow_interpreted_subclasses=True)
class ShakenPassengers(Rule):
    id = "core.vehicle.shaken-passengers"
    origin = BASE
    needs = ("vehicle",)
    text = "Nobody fires from a vehicle that is shaken or stunned."
    kinds = (SHOOT,)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.carrier >= 0 and carrier_of(game, unit).lead.has(SHAKEN.name):
            if decision.forbid():
                game.note(self, unit, "cannot fire from a shaken vehicle")
