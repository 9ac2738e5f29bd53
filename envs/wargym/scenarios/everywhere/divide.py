"""The half of the defender's army that is sent towards safety, and must keep going."""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Appraisal, Decision, Option, Step
from wargym.core.declarations import PHASE, Counter, Kind, Mark, Tag
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import WRITTEN, Number, Switch
from wargym.core.terrain import NO_PIECES
from wargym.core.units import Unit
from wargym.rules.missions.forming import form_up
from wargym.rules.missions.muster import waiting
from wargym.rules.movement.formation import Squad
from wargym.rules.movement.phase import MOVE, RUN, Coherency
from wargym.rules.movement.space import anchor_of
from wargym.rules.movement.travel import plan_move
from wargym.rules.placing import passengers_of
from wargym.rules.units.characters import JOIN, JOIN_UNIT, LEAVE_UNIT
from wargym.rules.vehicles.passengers import carrier_of
from wargym.rules.vehicles.transport import DISEMBARK, GET_IN, GET_OUT
from wargym.scenarios.everywhere.armies import DEFENDER, is_ordinary_trooper
from wargym.scenarios.everywhere.outpost import DeployDefender, army_points, party_of, party_points
from wargym.scenarios.everywhere.victory import LEAVE

SENT_SHARE: Final = Number(
    "sent_share", 0.5, 0, 1, "The share of the defender's points that must be sent to safety."
)
MUST_ADVANCE: Final = Switch(
    "sent_must_advance", True, "Whether a unit that is sent must go half a move nearer safety."
)

DIVIDE: Final = Kind("divide", "dividing the defender's forces")
KEEP: Final = Tag("divide.keep", "stay to hold the outpost")
SEND: Final = Tag("divide.send", "be sent towards safety")
SENT: Final = Mark("sent")
DUE_AT: Final = Mark("due-at", PHASE)  # the x that its move must reach, in hundredths of an inch
SENT_POINTS: Final = Counter("sent_points", "the points sent towards safety", 500.0)
LEAST_RUN: Final = 0.1


@mypyc_attr(allow_interpreted_subclasses=True)
class Divide(Rule):
    id = "ev.divide"
    origin = WRITTEN
    text = "The defender must send at least half of its points towards safety."
    ruling = (
        "It names those units before it deploys. Each must end its move with the middle of its "
        "models half a move nearer the safe edge, unless it is locked, pinned, fleeing or blocked, "
        "or the dice fall short. That goes for passengers too. It may not run the other way, and "
        "may board or join only what is sent."
    )
    settings = (SENT_SHARE, MUST_ADVANCE)
    counters = (SENT_POINTS,)
    marks = (SENT, DUE_AT)
    kinds = (DIVIDE, MOVE, RUN, JOIN, DISEMBARK)
    tags = (KEEP, SEND)
    after = (Coherency,)  # or closing ranks would be a way to stay
    before = (DeployDefender,)

    def set_up(self, game: Game) -> None:
        game.then(self, "form")

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        if step.name == "form":
            game.active = DEFENDER
            form_up(game, DEFENDER)
            game.then(self, "divide")
            return
        undecided = army_points(game, DEFENDER)
        for head in waiting(game, DEFENDER):
            undecided -= party_points(game, head)
            game.ask(DIVIDE, head, undecided)

    def offer(self, game: Game, unit: Unit, decision: Decision) -> None:
        if decision.kind == DIVIDE.name:
            owed = SENT_SHARE.of(game) * army_points(game, DEFENDER) - game.count(SENT_POINTS)
            if decision.value >= owed:
                decision.add(self, KEEP)
            decision.add(self, SEND)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        if option.tag == SEND.name:
            for member in party_of(game, unit):
                game.mark(member, SENT)
            game.add_count(SENT_POINTS, party_points(game, unit))
            game.note(self, unit, "is sent towards safety")

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        """Sending is worth most with Troops who ride, as few can walk so far in time."""
        if option.tag == SEND.name:
            riding = [m for squad in passengers_of(game, unit) for m in squad.models]
            guess.finishes = float(any(is_ordinary_trooper(model) for model in riding))
            guess.worth = float(party_points(game, unit))

    def before_action(self, game: Game, unit: Unit) -> None:
        if game.phase == "movement" and is_sent(unit):
            x = unit.centre()[0]
            for member in [unit, *passengers_of(game, unit)]:
                if DUE_AT.name not in member.marks:
                    game.mark(member, DUE_AT, int(100.0 * (x + _full_move(game, member) / 2.0)))

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        if not (is_sent(unit) and MUST_ADVANCE.of(game)) or decision.kind == DIVIDE.name:
            return
        options = [o for o in decision.options if not _hides_among_stayers(game, o)]
        if decision.kind == RUN.name:
            x = anchor_of(unit).x + LEAST_RUN
            options = [option for option in options if not option.has_place or option.x >= x]
        elif decision.kind != JOIN.name and DUE_AT.name in unit.marks:
            march = March(game, unit)
            onward = [option for option in options if march.goes_far_enough(option)]
            # It is blocked if its only ways on are to board, to split up or to leave the table.
            if any(
                not (option.shelters or option.sort.serial == LEAVE_UNIT.serial)
                for option in onward
            ):
                options = onward
        if decision.keep(options):
            game.note(self)


def is_sent(unit: Unit) -> bool:
    return SENT.name in unit.marks


def _hides_among_stayers(game: Game, option: Option) -> bool:
    joins = option.sort.serial == GET_IN.serial or option.sort.serial == JOIN_UNIT.serial
    return joins and not is_sent(game.units[option.value])


def _full_move(game: Game, unit: Unit) -> float:
    return plan_move(game, unit, "move").distance


def _ride_ends_at(game: Game, transport: Unit) -> float:
    return transport.lead.x + (0.0 if transport.moved else _full_move(game, transport) / 2.0)


@final
@mypyc_attr(acyclic=True)
class March:
    """What the options of one sent unit share."""

    def __init__(self, game: Game, unit: Unit) -> None:
        self.game = game
        self.unit = unit
        self.due = unit.marks[DUE_AT.name] / 100.0
        self.full_move = _full_move(game, unit)
        self.transport = carrier_of(game, unit)
        self.surveyed: list[Squad] = []

    def goes_far_enough(self, option: Option) -> bool:
        """Whether the middle of its models can end where it is due, if the dice allow."""
        game, due, transport = self.game, self.due, self.transport
        if option.sort.serial == LEAVE.serial or option.sort.serial == LEAVE_UNIT.serial:
            return True
        if option.sort.serial == GET_IN.serial:
            return _ride_ends_at(game, game.units[option.value]) >= due
        if option.sort.serial == GET_OUT.serial:
            return option.x + (0.0 if transport.moved else self.full_move) >= due
        if transport.on_table:
            return _ride_ends_at(game, transport) >= due
        if not option.has_place or option.x < due:
            return False
        if len(self.unit.models) == 1:
            return True
        # An option shows where one model would end, and the rest may be left strung out behind it.
        squad = self._squad(option.z, max(self.full_move, option.reach))
        spots = squad.arrange(option.aim_x, option.aim_y, option.reach, option.spread)
        total = 0.0
        for spot in spots:
            total += spot.x
        return len(spots) > 0 and total >= due * float(len(spots))

    def _squad(self, z: float, distance: float) -> Squad:
        for squad in self.surveyed:
            if squad.z == z and squad.move.distance == distance:
                return squad
        move = plan_move(self.game, self.unit, "move")
        move.distance = distance
        squad = Squad(self.game, move, z)
        squad.rough = NO_PIECES  # what they would cross is no matter here
        self.surveyed.append(squad)
        return squad
