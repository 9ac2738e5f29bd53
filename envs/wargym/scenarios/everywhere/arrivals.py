"""How the attacker's blips come onto the table."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import mypyc_attr

from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import MOVING, PASS, Counter, Kind, Tag
from wargym.core.game import Game
from wargym.core.geometry import FAR, TINY
from wargym.core.rule import Rule
from wargym.core.settings import WRITTEN, Choice, Whole
from wargym.core.terrain import EAST, NORTH, SOUTH, WEST
from wargym.core.units import NOBODY, Footprint, Unit
from wargym.data.armies.army import HQ, TROOPS, Army
from wargym.rules.aiming import aimed_at
from wargym.rules.entering import ENTER_DEEP, ENTER_EDGE, MOVE_ON
from wargym.rules.missions.forming import ATTACH, form_up
from wargym.rules.missions.muster import drawn, waiting
from wargym.rules.missions.reserves import Reserves, reserve_roll_needed
from wargym.rules.missions.vanguard import SEEN_GAP, UNSEEN_GAP, is_unseen
from wargym.rules.movement.space import in_order
from wargym.rules.placing import stretch
from wargym.rules.wounds.estimates import points_of
from wargym.scenarios.everywhere.armies import ATTACKER, DEFENDER
from wargym.scenarios.everywhere.blips import BLIP_MOVE, hiding_place, may_stop_at, put_blip
from wargym.scenarios.everywhere.outpost import MARKER, DeployDefender
from wargym.scenarios.everywhere.revealing import gap_to_defenders
from wargym.scenarios.everywhere.secrets import (
    BATCH,
    BEHIND,
    INFILTRATED,
    STARTS,
    UNKNOWN,
    deal_blips,
    draw,
    is_blip,
    may_infiltrate,
    retire,
    squad_behind,
    starts_in_play,
    tell_attacker,
    undrawn,
    unrevealed,
)

ENTRY_EDGES: Final = Choice(
    "entry_edges",
    ["far-half", "three", "long", "any"],
    "Where blips enter: the safe edge and the nearer half of each long edge, all but the "
    "defender's edge, the long edges, or anywhere.",
)
STARTING_TROOPS: Final = Whole("starting_troops", 2, 0, 6, "The Troops choices that start in play.")
TWO_DECOYS_ON: Final = Whole("two_decoys_on", 4, 1, 7, "The roll that adds a second decoy.")
THREE_DECOYS_ON: Final = Whole("three_decoys_on", 6, 1, 7, "The roll that adds a third decoy.")
LEAST_DECOYS: Final = Whole("least_decoys", 1, 0, 10, "The decoys that any starting blip brings.")
RESERVE_DECOYS: Final = Whole("reserve_decoys", 2, 0, 10, "The decoys that come with a reserve.")
SNEAK_ROLL: Final = Whole("infiltrate_roll", 6, 1, 7, "The reserve roll that earns a second die.")
SNEAK_ON: Final = Whole("infiltrate_on", 4, 1, 7, "The second die's roll that allows infiltration.")

PICK: Final = Kind("pick-starters", "picking what starts in play")
ARRIVE: Final = Kind("blip-entry", "bringing on a blip")
START_WITH: Final = Tag("start-with", "start with")
ENTER_HIDDEN: Final = Tag("enter.hidden", "move on into hiding, at", MOVING)
SNEAK: Final = Tag("enter.infiltrate", "infiltrate alone to", MOVING)
WAITING: Final = Counter("squads_in_reserve", "attacking squads that have no blip yet")
ENTRY_SPACING: Final = 8.0
SNEAK_SPACING: Final = 4.0
SNEAKS_OFFERED: Final = 12


def _stretches(game: Game) -> list[tuple[int, float, float]]:
    """Each edge that blips may use, with where its stretch starts and ends."""
    table = game.table
    choice = ENTRY_EDGES.of(game)
    start = table.width / 2.0 if choice == "far-half" else 0.0
    short = [] if choice == "long" else [EAST, WEST] if choice == "any" else [EAST]
    stretches = [(edge, 0.0, table.depth) for edge in short]
    return [*stretches, (NORTH, start, table.width), (SOUTH, start, table.width)]


def _choices(game: Game, slot: str) -> dict[int, list[Unit]]:
    """The attacker's choices of a slot that are not yet picked, each with its units."""
    armies: list[Army] = game.rules.prepared
    listed = drawn(game, armies[ATTACKER]).units
    wanted = [unit.choice for unit in listed if unit.slot == slot]
    choices: dict[int, list[Unit]] = {}
    for id, entry in enumerate(listed):  # the attacker is mustered first
        if entry.choice in wanted and not game.units[id].has(STARTS.name):
            choices.setdefault(entry.choice, []).append(game.units[id])
    return choices


@mypyc_attr(allow_interpreted_subclasses=True)
class DeployAttacker(Rule):
    id = "ev.deploy.attacker"
    origin = WRITTEN
    text = "The attacker's HQ and two Troops start in play, as blips, and the rest in reserve."
    ruling = (
        "It names them openly, and forms its squads openly too. Every blip moves on where the "
        "attacker likes, from the safe edge or the nearer half of a long edge: the first on turn 1."
    )
    simplified = "Points of entry are about 8 apart, besides places to hide."
    settings = (ENTRY_EDGES, STARTING_TROOPS)
    marks = (STARTS,)
    kinds = (PICK, ARRIVE, ATTACH)
    tags = (START_WITH, ENTER_EDGE, ENTER_DEEP, ENTER_HIDDEN)
    after = (DeployDefender,)

    def set_up(self, game: Game) -> None:
        game.then(self, "pick")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if step.name == "pick":
            game.active = ATTACKER
            for slot in [HQ] + [TROOPS] * STARTING_TROOPS.of(game):
                game.ask(PICK, NOBODY, 0, slot, ATTACKER)
            form_up(game, ATTACKER)

    def phase_started(self, game: Game) -> None:
        if game.active == ATTACKER and game.phase == "movement" and game.turn == 1:
            for blip in waiting(game, ATTACKER):
                if is_blip(blip):
                    game.ask(ARRIVE, blip)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.kind == PICK.name:
            for units in _choices(game, decision.data).values():
                option = decision.add(self, START_WITH)
                option.subject = units[0].name
                option.data = [member.id for member in units]
        elif decision.kind == ARRIVE.name:
            self._offer_entries(game, unit, decision, False)
            self._offer_hiding_places(game, unit, decision)
            if not decision.options:
                self._offer_entries(game, unit, decision, True)

    def _offer_entries(self, game: Game, blip: Unit, decision: Decision, anywhere: bool) -> None:
        table = game.table
        radius = blip.lead.radius
        deepest = min(BLIP_MOVE.of(game), min(table.width, table.depth)) - radius
        depths = vec[float]([radius, deepest]) if deepest > radius else vec[float]([radius])
        for edge, start, end in _stretches(game):
            gaps = max(1, int((end - start) / ENTRY_SPACING + 0.5))
            for point in range(gaps + 1):
                along = start + radius + (end - start - 2.0 * radius) * point / gaps
                for depth in depths:
                    x, y = table.from_edge(edge, along, depth)
                    if anywhere or may_stop_at(game, x, y):
                        option = decision.add(self, ENTER_DEEP if depth > radius else ENTER_EDGE)
                        option.at(x, y).value = edge
                        option.shelters = table.is_solid_at(x, y)
            if game.aim is None:
                continue
            for x, y in aimed_at(game, stretch(table, edge, start, end, deepest + radius), radius):
                if anywhere or may_stop_at(game, x, y):
                    option = decision.add(self, ENTER_DEEP, MOVE_ON)
                    option.at(x, y).value = edge
                    option.shelters = table.is_solid_at(x, y)

    def _offer_hiding_places(self, game: Game, blip: Unit, decision: Decision) -> None:
        table = game.table
        radius = blip.lead.radius
        marker = table.zones[MARKER].shape
        reach = BLIP_MOVE.of(game)
        for edge, start, end in _stretches(game):
            for piece in table.opaque:
                shape = piece.shape
                if table.distance_to(edge, shape.x, shape.y) > reach + shape.bound + 2.0 * radius:
                    continue
                x, y = hiding_place(piece, radius, marker.x, marker.y)
                along = y if edge == EAST or edge == WEST else x
                depth = table.distance_to(edge, x, y)
                reached = start <= along <= end and depth + radius <= reach
                if reached and table.edge_distance(x, y) >= radius and may_stop_at(game, x, y):
                    option = decision.add(self, ENTER_HIDDEN).at(x, y)
                    option.value = edge
                    option.shelters = table.is_solid_at(x, y)

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        """A character joins only a squad that comes when it does."""
        if decision.kind == ATTACH.name and unit.team == ATTACKER:
            starts = unit.has(STARTS.name)
            decision.keep(
                [
                    option
                    for option in decision.options
                    if option.tag == PASS.name
                    or game.units[option.value].has(STARTS.name) == starts
                ]
            )

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        if decision.kind == PICK.name:
            ids: list[int] = option.data
            for id in ids:
                game.mark(game.units[id], STARTS)
            game.note(self, game.units[ids[0]], "starts in play")
            return
        unit.edge = option.value
        travelled = game.table.distance_to(unit.edge, option.x, option.y) + unit.lead.radius
        put_blip(game, self, unit, option.x, option.y, travelled)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        if decision.kind == PICK.name:
            ids: list[int] = option.data
            guess.worth = sum([points_of(game.units[id]) for id in ids])


@mypyc_attr(allow_interpreted_subclasses=True)
class RealBlips(Rule):
    id = "ev.blip.real"
    origin = WRITTEN
    text = "Each squad or combat squad is one numbered blip, and only the attacker knows which."
    ruling = (
        "A joined character or a transport shares its squad's blip. Numbers are dealt at random, "
        "so that the order in which blips arrive and move tells nothing."
    )
    marks = (BEHIND, BATCH, UNKNOWN)


@mypyc_attr(allow_interpreted_subclasses=True)
class Decoys(Rule):
    id = "ev.blip.decoys"
    origin = WRITTEN
    text = "Each real blip brings decoys, by a D6: one on 1-3, two on 4-5, and three on 6."
    ruling = "That is for the blips that start in play. The dice are rolled in the open."
    settings = (LEAST_DECOYS, TWO_DECOYS_ON, THREE_DECOYS_ON)
    after = (DeployAttacker,)
    requires = (RealBlips,)

    def set_up(self, game: Game) -> None:
        game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        squads = [squad for squad in unrevealed(game) if starts_in_play(game, squad)]
        game.set_count(WAITING, len(unrevealed(game)) - len(squads))
        decoys = 0
        for _ in squads:
            roll = game.dice.d6(ATTACKER)
            more = int(roll >= TWO_DECOYS_ON.of(game)) + int(roll >= THREE_DECOYS_ON.of(game))
            decoys += LEAST_DECOYS.of(game) + more
            game.note(self, NOBODY, "Decoys so far: {a}", decoys)
        deal_blips(game, game.rule(RealBlips), squads, decoys)


@mypyc_attr(allow_interpreted_subclasses=True)
class ReserveDraw(Rule):
    id = "ev.reserve.draw"
    origin = WRITTEN
    text = (
        "The attacker makes the usual reserve roll for each waiting squad. Each success brings "
        "one drawn at random, which the defender is not shown."
    )
    counters = (WAITING,)
    after = (DeployAttacker,)

    def phase_started(self, game: Game) -> None:
        if game.active == ATTACKER and game.phase == "movement" and reserve_roll_needed(game) <= 6:
            game.then(self, "roll")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if step.name == "draw":
            game.add_count(WAITING, -1)
            squads = [draw(game, undrawn(game))]
            game.note_rule(RealBlips)
            blips = deal_blips(game, game.rule(ReserveDecoys), squads, RESERVE_DECOYS.of(game))
            for blip in blips:
                game.ask(ARRIVE, blip, step.value if blip is blips[0] else 0)
            return
        needed = reserve_roll_needed(game)
        for _ in undrawn(game):
            roll = game.dice.d6(ATTACKER) if needed > 1 else 0
            if needed > 1 and roll < needed:
                game.log(self, NOBODY, "A reserve roll fails, needing {a}+", needed)
                continue
            game.note_rule(Reserves)
            sneaks = roll >= SNEAK_ROLL.of(game) and game.dice.d6(ATTACKER) >= SNEAK_ON.of(game)
            game.note(
                self, NOBODY, "A squad is called" + (", and may infiltrate" if sneaks else "")
            )
            game.then(self, "draw", NOBODY, int(sneaks))


@mypyc_attr(allow_interpreted_subclasses=True)
class ReserveDecoys(Rule):
    id = "ev.reserve.decoys"
    origin = WRITTEN
    text = "A squad from reserve arrives as a blip, with two decoys."
    settings = (RESERVE_DECOYS,)


def _batch_of(game: Game, blip: Unit) -> list[Unit]:
    batch = blip.marks[BATCH.name]
    return [unit for unit in game.units if not unit.gone and unit.marks.get(BATCH.name, 0) == batch]


def _squad_among(game: Game, blips: list[Unit]) -> Unit:
    return next(squad for squad in [squad_behind(game, blip) for blip in blips] if squad.id >= 0)


@mypyc_attr(allow_interpreted_subclasses=True)
class ReserveInfiltrates(Rule):
    id = "ev.reserve.infiltrate"
    origin = WRITTEN
    text = (
        "After a reserve roll of 6, a further 4+ lets the attacker infiltrate that squad instead, "
        "with no decoys: over 18 from the enemy, or over 12 if unseen, and not in a transport."
    )
    ruling = (
        "Any squad may do so. It arrives as a blip, which counts as its move, and it falls back "
        "to the safe edge."
    )
    simplified = "The twelve points of a grid that are nearest the enemy are offered."
    settings = (SNEAK_ROLL, SNEAK_ON, UNSEEN_GAP, SEEN_GAP)
    marks = (INFILTRATED,)
    kinds = (ARRIVE,)
    tags = (SNEAK,)
    after = (DeployAttacker,)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        """It shares the first blip's decision, as a question of its own would tell the defender."""
        if not decision.value or not may_infiltrate(_squad_among(game, _batch_of(game, unit))):
            return
        table = game.table
        probe = unit.lead.copy()
        points: list[tuple[float, float]] = []
        gaps: list[float] = []
        squads = [Footprint(squad) for squad in game.force(DEFENDER)]
        for column in range(int(table.width / SNEAK_SPACING)):
            gap = FAR
            for row in range(int(table.depth / SNEAK_SPACING)):
                probe.put((column + 0.5) * SNEAK_SPACING, (row + 0.5) * SNEAK_SPACING)
                gap = min(FAR, gap + SNEAK_SPACING + TINY)  # it grows by a step at most
                for squad in squads:
                    gap = squad.gap_under(probe, gap)
                if gap > UNSEEN_GAP.of(game) and not table.is_solid_at(probe.x, probe.y):
                    points.append((probe.x, probe.y))
                    gaps.append(gap)
        aim = game.aim
        if aim is not None and table.edge_distance(aim[0], aim[1]) >= probe.radius:
            probe.put(aim[0], aim[1])
            gap = gap_to_defenders(game, probe)
            if gap > UNSEEN_GAP.of(game) and not table.is_solid_at(probe.x, probe.y):
                if gap > SEEN_GAP.of(game) or is_unseen(game, unit, [(probe.x, probe.y)]):
                    decision.add(self, SNEAK).at(probe.x, probe.y)
        offered = 0
        for index in in_order(gaps):
            if gaps[index] > SEEN_GAP.of(game) or is_unseen(game, unit, [points[index]]):
                decision.add(self, SNEAK).at(points[index][0], points[index][1])
                offered += 1
                if offered == SNEAKS_OFFERED:
                    return

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        batch = _batch_of(game, unit)
        game.mark(_squad_among(game, batch), BEHIND, unit.id + 1)
        for other in batch[1:]:
            retire(game, other)
        game.mark(unit, INFILTRATED)
        unit.edge = EAST
        put_blip(game, self, unit, option.x, option.y, 0.0)
        tell_attacker(game, self, unit)
