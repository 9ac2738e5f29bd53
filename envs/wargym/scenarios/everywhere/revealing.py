"""Turning blips over."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move
from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import Counter, Kind, Tag
from wargym.core.game import Game
from wargym.core.geometry import FAR, disc
from wargym.core.rule import Rule
from wargym.core.settings import RULING, WRITTEN, Number, Whole
from wargym.core.spatial.routing import BERTH
from wargym.core.units import NO_MARKS, NO_MODEL, NOBODY, Model, Unit
from wargym.rules.missions.endings import WipeOut
from wargym.rules.missions.ground import place_anywhere
from wargym.rules.movement.phase import MOVE
from wargym.rules.movement.space import in_order, nearest_enemy, widest_radius
from wargym.rules.movement.travel import finish_move, log_position
from wargym.rules.placing import (
    Region,
    free_spot,
    pack,
    place_near,
    set_down,
    survey_table,
    whole_table,
)
from wargym.rules.shooting.targeting import sees
from wargym.rules.turns import activate
from wargym.rules.vehicles.passengers import carrier_of
from wargym.rules.wounds.casualties import destroy
from wargym.rules.wounds.estimates import melee_damage, shooting_damage
from wargym.scenarios.everywhere.armies import ATTACKER, DEFENDER
from wargym.scenarios.everywhere.outpost import party_of
from wargym.scenarios.everywhere.secrets import BEHIND, blips_on_table, retire, squad_behind

SIGHT_RANGE: Final = Number(
    "sight_reveal_range",
    200,
    0,
    200,
    "How far off a blip in sight is revealed; 200 is no limit.",
    RULING,
)
AUSPEX_RANGE: Final = Number("auspex_range", 12, 0, 120, "How far an auspex or psyker reveals.")
ECHOES: Final = Whole("echo_reveals", 2, 0, 100, "The blips that a real one turns over with it.")
PLACE_RANGE: Final = Number(
    "reveal_place_range", 3, 0, 72, "How near its blip a revealed unit is placed.", RULING
)

REVEAL: Final = Kind("reveal", "able to reveal a blip", "stay hidden")
TURN_OVER: Final = Tag("reveal", "turn the blip over")
BLIPS: Final = Counter("blips", "blips on the table")
MOVES_BEGUN: Final = "moves begun"  # the last turn in which the attacker's units began to move
ENEMIES_AVOIDED: Final = 14.0  # those this much further off than the nearest cannot matter


def count_blips(game: Game) -> None:
    game.set_count(BLIPS, len(blips_on_table(game)))


def gap_to_defenders(game: Game, model: Model) -> float:
    least = FAR
    for unit in game.force(DEFENDER):
        least = min(least, unit.gap_to_model(model))
    return least


def _come_out(game: Game, squad: Unit, blip: Unit) -> bool:
    """Place a squad round its blip if it fits, then further off, and then anywhere."""
    mark = blip.lead
    least = gap_to_defenders(game, mark)
    near = Region(
        disc(mark.x, mark.y, mark.radius + PLACE_RANGE.of(game) + 2.0 * widest_radius(squad))
    )
    wider = whole_table(game.table)
    for unit in game.force(DEFENDER):
        for model in unit.models:
            if model.gap(mark) <= least + ENEMIES_AVOIDED:
                near.avoiding(model.outline(), least - BERTH)
    wider.banned = near.banned
    router = survey_table(game, squad)
    for region in [near, wider]:
        found, x, y = free_spot(router, region, mark.x, mark.y, 6.0)
        places = pack(router, region, squad, x, y, False) if found else []
        if places:
            set_down(game, squad, places)
            return True
    anywhere = whole_table(game.table)
    return place_near(game, squad, anywhere, mark.x, mark.y) or place_anywhere(
        game, squad, anywhere, mark.x, mark.y
    )


def turn_over(game: Game, rule: Rule, blip: Unit) -> bool:
    """Replace a blip with what it hides, and say whether it was real."""
    squad = squad_behind(game, blip)
    retire(game, blip)
    count_blips(game)
    if squad.id < 0:
        game.note(rule, blip, "is a decoy")
        game.rule(WipeOut).unit_lost(game, blip, NOBODY)  # it may have been the last
        return False
    game.note(rule, blip, "is {name}", name=squad.name)
    game.mark(squad, BEHIND, 0)
    for member in party_of(game, squad):
        member.edge = blip.edge
    placing = game.rule(Placing)
    if not _come_out(game, squad, blip):
        destroy(game, placing, squad, "finds no room on the table, and is lost")
        return True
    game.note(placing)
    log_position(game, placing, squad, "comes out at")
    is_moving = game.active == ATTACKER and game.phase == "movement"
    if blip.moved and game.active == ATTACKER:
        squad.done = is_moving
        finish_move(game, Move(squad, "reveal", 0.0), blip.travelled)
    elif not is_moving:
        squad.travelled = blip.travelled
    else:
        if squad.has("jump"):
            game.note_rule(JumpTroops)
        if game.recall(MOVES_BEGUN, 0) == game.turn:
            activate(game, MOVE, [squad])
    return True


def reveal(game: Game, rule: Rule, blips: list[Unit]) -> None:
    """Turn these over together, and then those that the real ones give away."""
    real = len([blip for blip in blips if turn_over(game, rule, blip)])
    rest = blips_on_table(game) if real > 0 else []
    nearest = in_order([gap_to_defenders(game, blip.lead) for blip in rest])
    for index in nearest[: real * ECHOES.of(game)]:
        turn_over(game, game.rule(Echo), rest[index])


def _is_sighted(game: Game, watchers: list[Unit], blip: Unit) -> bool:
    mark = blip.lead
    if game.table.is_solid_at(mark.x, mark.y):
        return False
    reach = SIGHT_RANGE.of(game)
    for unit in watchers:
        for model in unit.models:
            if model.gap(mark) <= reach and sees(game, unit, model, mark):
                return True
    return False


@mypyc_attr(allow_interpreted_subclasses=True)
class Sighting(Rule):
    id = "ev.reveal.sight"
    origin = WRITTEN
    text = (
        "A blip that any defending model can see in the defender's Shooting phase is turned over."
    )
    ruling = (
        "That is judged as the phase starts, and after each run. A blip is the size of a trooper, "
        "and cannot be seen inside impassable terrain. A decoy is removed."
    )
    settings = (SIGHT_RANGE,)
    counters = (BLIPS,)

    def phase_started(self, game: Game) -> None:
        if game.active == DEFENDER and game.phase == "shooting":
            game.then(self, "look")

    def moved(self, game: Game, move: Move) -> None:
        if move.purpose == "run" and move.unit.team == DEFENDER:
            game.then(self, "look", move.unit)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        watchers = [unit] if unit.id >= 0 else game.force(DEFENDER)
        reveal(game, self, [b for b in blips_on_table(game) if _is_sighted(game, watchers, b)])


def scanners(game: Game) -> list[Model]:
    """What the defender's auspexes and psykers measure from: themselves, or their transport."""
    found: list[Model] = []
    for unit in game.units:
        if unit.team == DEFENDER and (unit.on_table or carrier_of(game, unit).on_table):
            lacking = NO_MODEL.profile
            for model in unit.models:
                if unit.gone or (model.profile is lacking and model.marks is NO_MARKS):
                    continue
                if model.has("auspex") or model.has("psyker"):
                    found.append(model if unit.on_table else carrier_of(game, unit).lead)
                else:
                    lacking = model.profile
    return found


def scan(game: Game) -> None:
    """Queue a sweep by the defender's auspexes, if it has any."""
    if game.count(BLIPS) > 0:
        rule = game.rule(Auspex)
        if rule in game.hooks.moved:
            game.then(rule, "scan")


@mypyc_attr(allow_interpreted_subclasses=True)
class Auspex(Rule):
    id = "ev.reveal.auspex"
    origin = WRITTEN
    needs = ("auspex", "psyker")
    text = "A defending auspex or psyker reveals every blip within 12."
    ruling = "It does so as soon as either has moved, with no need of sight, even from a transport."
    settings = (AUSPEX_RANGE,)

    def moved(self, game: Game, move: Move) -> None:
        if move.unit.team == DEFENDER:
            scan(game)

    def phase_ended(self, game: Game) -> None:
        scan(game)  # for models that were placed, or that piled in

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        blips = blips_on_table(game)
        models = scanners(game) if blips else []
        reach = AUSPEX_RANGE.of(game)
        reveal(game, self, [b for b in blips if any(m.gap(b.lead) <= reach for m in models)])


def damage_if_revealed(game: Game, blip: Unit) -> float:
    """Wounds that the squad behind a blip could expect to deal in the rest of this turn."""
    squad = squad_behind(game, blip)
    enemy = nearest_enemy(game, blip)
    if squad.id < 0 or enemy.id < 0:
        return 0.0
    target = enemy.models[-1].profile
    may_move = game.phase == "movement" and not blip.moved
    gap = blip.gap(enemy) - ((12.0 if squad.has("jump") else 6.0) if may_move else 0.0)
    may_shoot = game.phase != "assault"
    reach = (12.0 if squad.has("beast") else 6.0) + (
        3.5 if may_shoot and squad.has("fleet") else 0.0
    )
    damage = melee_damage(squad, target, 1) if gap <= reach else 0.0
    for model in squad.models if may_shoot else []:
        damage += shooting_damage(model.profile, target, max(0.0, gap), blip.moved, 4)
    return damage


@mypyc_attr(allow_interpreted_subclasses=True)
class Voluntary(Rule):
    id = "ev.reveal.voluntary"
    origin = WRITTEN
    text = "The attacker may turn a blip over at any time."
    ruling = (
        "It is asked before and after the blip's move, and as its Shooting and Assault phases "
        "start. A unit whose blip has moved does not move again. It is asked about decoys too, so "
        "that the question gives nothing away."
    )
    kinds = (MOVE, REVEAL)
    tags = (TURN_OVER,)

    def phase_started(self, game: Game) -> None:
        if game.active == ATTACKER and game.phase != "movement":
            for blip in blips_on_table(game):
                game.ask(REVEAL, blip)

    def play_phase(self, game: Game) -> None:
        if game.active == ATTACKER and game.phase == "movement":
            game.remember(MOVES_BEGUN, game.turn)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if unit.inside >= 0:
            decision.add(self, TURN_OVER)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        reveal(game, self, [unit])

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        guess.damage = damage_if_revealed(game, unit)
        guess.risk = 0.5  # whatever it is, the defender then knows


@mypyc_attr(allow_interpreted_subclasses=True)
class JumpTroops(Rule):
    id = "ev.reveal.jump"
    origin = WRITTEN
    needs = ("jump",)
    text = "Jump troops must be revealed in order to make their longer move."


@mypyc_attr(allow_interpreted_subclasses=True)
class Placing(Rule):
    id = "ev.reveal.place"
    origin = RULING
    text = (
        "A revealed unit is placed in coherency within 3 of its blip and no nearer the enemy, or "
        "else on the nearest legal ground. It has moved if its blip has."
    )
    simplified = "It is placed for its owner, packed tight."
    settings = (PLACE_RANGE,)


@mypyc_attr(allow_interpreted_subclasses=True)
class Echo(Rule):
    id = "ev.reveal.echo"
    origin = WRITTEN
    text = "When a real blip is revealed two more are turned over, and those reveal no others."
    ruling = "They are the two nearest to any defending model, real or not."
    settings = (ECHOES,)
