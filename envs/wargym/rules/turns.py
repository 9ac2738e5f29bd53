"""The order of play."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import MAX_OPTIONS, Decision, Option, Step
from wargym.core.declarations import PASSING, Kind, Tag
from wargym.core.errors import UserError
from wargym.core.game import Game
from wargym.core.rule import Rule
from wargym.core.settings import BASE, HOUSE, Switch, Whole
from wargym.core.units import NO_MARKS, NOBODY, Unit

MAY_WAIT: Final = Switch("waiting", True, "Whether a unit may wait for the others to act.", BASE)
WAIT: Final = Tag("wait", "wait until the other units have acted", PASSING, added=True)


@mypyc_attr(allow_interpreted_subclasses=True)
class TurnSequence(Rule):
    id = "core.turn.sequence"
    origin = BASE
    text = "A player turn is Movement, Shooting and Assault. A game turn is one for each player."

    def begin(self, game: Game) -> None:
        game.then(self, "turn", NOBODY, game.first)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        name = step.name
        if name == "act":
            self._act(game, unit, step.data)
        elif name == "decide":
            if unit.on_table and not unit.done:
                self._decide(game, unit, step.data, step.value == 0)
        elif name == "phase":
            self._start_phase(game, step.data)
        elif name == "play":
            for rule in game.hooks.play_phase:
                rule.play_phase(game)
        elif name == "end phase":
            for rule in game.hooks.phase_ended:
                rule.phase_ended(game)
        elif name == "turn":
            self._start_turn(game, step.value)
        elif name == "end turn":
            for rule in game.hooks.turn_ended:
                rule.turn_ended(game)
            game.then(self, "hand over")
        elif name == "hand over":
            self._hand_over(game)
        else:
            game.turn += 1
            game.then(self, "turn", NOBODY, game.first)

    def _start_turn(self, game: Game, team: int) -> None:
        game.active = team
        game.phase = "start"
        game.note(self)
        for unit in game.units:
            if unit.team == team and not unit.gone:
                unit.moved = unit.ran = False
                unit.travelled = 0.0
                unit.shot_at = -1
                unit.may_charge = True
        for rule in game.hooks.turn_started:
            rule.turn_started(game)
        for phase in game.rules.phases:
            game.then(self, "phase", NOBODY, 0, phase)
        game.then(self, "end turn")

    def _start_phase(self, game: Game, phase: str) -> None:
        game.phase = phase
        for unit in game.units:
            if not unit.gone:
                unit.done = False
                unit.phase_size = len(unit.models)
                unit.was_locked = unit.locked
        _expire_phase_marks(game)
        for rule in game.hooks.phase_started:
            rule.phase_started(game)
        game.then(self, "play")
        game.then(self, "end phase")

    def _act(self, game: Game, unit: Unit, kind: Kind) -> None:
        if not unit.on_table or unit.done:
            return
        for rule in game.hooks.before_action:
            if unit.on_table:
                rule.before_action(game, unit)
        if game.queued:
            game.then(self, "decide", unit, 0, kind)
        elif unit.on_table and not unit.done:
            self._decide(game, unit, kind, True)

    def _decide(self, game: Game, unit: Unit, kind: Kind, may_wait: bool) -> None:
        game.ask_now(kind, unit)
        if may_wait and game.decision is not None:
            order = game.rules.find(UnitOrder)
            if isinstance(order, UnitOrder) and MAY_WAIT.of(game):
                order.offer_waiting(game, unit, self.slot)

    def _hand_over(self, game: Game) -> None:
        for unit in game.units:
            if not unit.gone:
                unit.charged = False
                if unit.grounded > 0 and unit.team == game.active:
                    unit.grounded -= 1
        _expire_phase_marks(game)
        if game.has_turn_marks:
            game.has_turn_marks = False
            _expire(game, game.rules.turn_marks)
        if game.active == game.first:
            game.then(self, "turn", NOBODY, 1 - game.first)
        else:
            for rule in game.hooks.round_ended:
                rule.round_ended(game)
            game.then(self, "next round")


@mypyc_attr(allow_interpreted_subclasses=True)
class UnitOrder(Rule):
    id = "core.turn.order"
    origin = BASE
    requires = (TurnSequence,)
    text = "A player picks the order in which its units act."
    ruling = (
        "Units are asked in the order of their army's list, and once in a phase each may wait "
        "until the others have acted. A squadron's vehicles keep their order."
    )
    settings = (MAY_WAIT,)
    tags = (WAIT,)

    def _queue_end(self, game: Game) -> int:
        """Where in the stack the units that have yet to act end; the later, the lower."""
        slot, stack = game.rule(TurnSequence).slot, game.stack
        at = len(stack)
        while at > 0 and _is_action(stack[at - 1], slot):
            at -= 1
        return at

    def offer_waiting(self, game: Game, unit: Unit, sequence_slot: int) -> None:
        """Added last, so that it makes no decision out of one that had a single option."""
        decision = game.decision
        if decision is None or len(decision.options) >= MAX_OPTIONS:
            return
        for step in reversed(game.stack):
            if not _is_action(step, sequence_slot):
                return
            other = game.units[step.unit_id]
            if other is not unit and other.seat == unit.seat and other.is_free and not other.done:
                if not _is_in_squadron(unit):
                    decision.add(self, WAIT)
                return

    def waiting(self, game: Game) -> list[Unit]:
        """The units that a person may pick in place of the one that is being asked."""
        decision = game.decision
        if decision is None or decision.unit_id < 0 or not MAY_WAIT.of(game):
            return []
        asked = game.units[decision.unit_id]
        if asked.done or decision.value != 0 or decision.data is not None:
            return []  # it is in the middle of its action
        units: list[Unit] = []
        follows_squadron = _is_in_squadron(asked)
        for step in game.stack[self._queue_end(game) :][::-1]:
            other = game.units[step.unit_id]
            kind: Kind = step.data
            if kind.serial != decision.sort.serial:
                break
            if other.seat == asked.seat and other.on_table and not (other.done or other is asked):
                if not (follows_squadron and other.has("squadron-member")):
                    units.append(other)
                follows_squadron = follows_squadron or _is_in_squadron(other)
        return units

    def calling_up(self, game: Game, unit_id: int) -> Option:
        """The option, which no agent is offered, that lets one of the `waiting` units act now."""
        decision = game.decision
        if decision is None or unit_id not in [unit.id for unit in self.waiting(game)]:
            raise UserError("That unit has acted already, or cannot act just now.")
        twin = game.clone()
        unit = twin.units[unit_id]
        trial = Decision(decision.sort, unit.seat, unit_id, 0, None)
        twin.fill(trial, unit)
        if len(trial.options) < 2:
            raise UserError(f"{unit.name} has no choice to make when {decision.sort.text}.")
        return Option(self.slot, WAIT, "wait for").against(unit_id, unit.name)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        slot, stack, end = game.rule(TurnSequence).slot, game.stack, self._queue_end(game)
        if option.target < 0:
            stack.insert(end, Step(slot, "decide", unit.id, 1, decision.sort))
        else:
            places = [at for at in range(end, len(stack)) if stack[at].unit_id == option.target]
            called = stack.pop(places[-1])
            stack.append(Step(slot, "decide", unit.id, 0, decision.sort))
            stack.append(called)
        game.note(self)


def _is_action(step: Step, sequence_slot: int) -> bool:
    return step.slot == sequence_slot and (step.name == "act" or step.name == "decide")


def _is_in_squadron(unit: Unit) -> bool:
    return unit.has("squadron-leader") or unit.has("squadron-member")


def _expire_phase_marks(game: Game) -> None:
    if game.has_phase_marks:
        game.has_phase_marks = False
        _expire(game, game.rules.phase_marks)


def _expire(game: Game, names: set[str]) -> None:
    for unit in game.units:
        if not unit.gone:
            if unit.marks is not NO_MARKS:
                unit.marks = _without(unit.marks, names)
            for model in unit.models:
                if model.marks is not NO_MARKS:
                    model.marks = _without(model.marks, names)


def _without(marks: dict[str, int], names: set[str]) -> dict[str, int]:
    for name in marks:
        if name in names:
            if len(marks) == 1:
                return NO_MARKS
            return {kept: value for kept, value in marks.items() if kept not in names}
    return marks


def activate(game: Game, kind: Kind, units: list[Unit]) -> None:
    """Give each unit its action for this phase: the `before_action` hooks, then a decision."""
    sequence = game.rule(TurnSequence)
    for unit in units:
        game.then(sequence, "act", unit, 0, kind)


MAX_TURNS: Final = Whole(
    "max_turns", 40, 1, 1000, "The game turn after which the engine stops a game.", HOUSE
)


@mypyc_attr(allow_interpreted_subclasses=True)
class TurnCap(Rule):
    id = "core.turn.cap"
    origin = HOUSE
    text = "A game still going after max_turns is stopped as unfinished, which is not a draw."
    settings = (MAX_TURNS,)

    def round_ended(self, game: Game) -> None:
        if game.turn >= MAX_TURNS.of(game):
            game.then(self, "stop")  # queued, so that a scenario's own ending comes first

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        game.abandon(self, "The turn cap is reached, and the game is left unfinished.")


@mypyc_attr(allow_interpreted_subclasses=True)
class DiceBasics(Rule):
    id = "core.dice.basics"
    origin = BASE
    standing = True
    text = (
        "A D3 is half a D6, rounded up. No die is re-rolled twice. The scatter die shows Hit one "
        "time in three. A characteristic test passes on the value or less, and never on a 6."
    )


def characteristic_test(game: Game, unit: Unit, value: int) -> bool:
    return game.dice.d6(unit.team) <= min(value, 5)
