"""A game: plain data, and the loop that runs its procedure stack until a seat must choose."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Final, SupportsIndex, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import ENGINE, MAX_OPTIONS, Decision, Option, Step, whole_number
from wargym.core.declarations import BEHAVIOUR, MORE, PASS, PHASE, TURN, Counter, Kind, Mark
from wargym.core.dice import Dice
from wargym.core.errors import EngineError, IllegalActionError, UserError, quoted, unknown
from wargym.core.events import Event, Recorder, RollListener
from wargym.core.outcome import Outcome
from wargym.core.profiles import Profile, shared_traits
from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym.core.running.endless import MAX_DECISIONS_IN_A_TURN, SUSPECTS, ends_endless_turn
from wargym.core.terrain import NO_PIECE, Piece, Table
from wargym.core.units import (
    DEPARTED,
    INERT,
    NO_IDS,
    NO_MARKS,
    NO_SEAT,
    NOBODY,
    ON_TABLE,
    Model,
    Unit,
)
from wargym.core.view import View

MAX_STEPS_BETWEEN_CHOICES: Final = 1_000_000
SET_UP: Final = "set-up"
DRAW: Final = -1
OWNER: Final = -2  # in place of a seat: whoever commands the unit
BARE_TABLE: Final = Table(48.0, 48.0, [], [])
ASK: Final = "ask"
BEGIN: Final = "begin"
NO_MEMORY: Final[dict[str, Any]] = {}


@final
class Game:
    """Make one with `wargym.new_game`."""

    def __init__(
        self, rules: Ruleset, seed: int, dice: Dice, firings: vec[i64], tallies: vec[i64]
    ) -> None:
        self.rules: Final = rules
        self.hooks: Final = rules.hooks
        self.settings = rules.settings
        self.seed = seed
        self.dice = dice
        self.firings = firings
        self.tallies = tallies
        self.table = BARE_TABLE
        self.units: list[Unit] = []
        self.next_model_id = 0
        self.memory = NO_MEMORY  # see `remember`
        self.turn = 1
        self.first = 0  # the team that has the first player turn
        self.active = 0
        self.phase = SET_UP
        self.stack: list[Step] = []
        self.queued: list[Step] = []  # by the running step, in the order that they will run
        self.decision: Decision | None = None
        self.outcome: Outcome | None = None
        self.steps = 0  # decisions so far, those with one option or no seat included
        self.counted_turn = 1
        self.step_limit = MAX_DECISIONS_IN_A_TURN - SUSPECTS
        self.planning = False  # while true, rules do not fire
        self.aim: tuple[float, float] | None = None  # a point to offer moves to, besides the usual
        self.recorder: Recorder | None = None
        self.trail: bytearray | None = None  # its choices, if they and its seed make it again
        self.listener: RollListener | None = None
        self.has_phase_marks = False  # some may be waiting to expire
        self.has_turn_marks = False
        self._first_team: list[Unit] | None = None
        self._second_team: list[Unit] | None = None
        self._hulls: list[Unit] | None = None
        self._standing: list[Unit] | None = None

    # What players see and do.

    @property
    def seats(self) -> list[str]:
        return self.rules.seat_names.copy()

    @property
    def over(self) -> bool:
        return self.outcome is not None

    @property
    def is_endless(self) -> bool:
        """Whether it was stopped because one turn would not end."""
        return self.steps >= self.step_limit + SUSPECTS

    @property
    def fired(self) -> dict[str, int]:
        """How often each rule has taken effect."""
        return {rule.id: int(self.firings[rule.slot]) for rule in self.rules.listed}

    @property
    def counters(self) -> dict[str, int]:
        names = self.rules.counter_names
        return {name: int(self.tallies[slot]) for slot, name in enumerate(names) if name}

    @property
    def events(self) -> list[Event]:
        """Empty unless the game was made with `record=True`."""
        return [] if self.recorder is None else self.recorder.events

    def view(self, seat: str) -> View:
        return View(self, self.rules.seat_index(seat), True)

    def apply(self, index: SupportsIndex) -> None:
        """Take an option, and play on to the next decision. A bad index changes nothing."""
        number = index if isinstance(index, int) else whole_number(index)
        if number is None:
            raise self._illegal(index)
        self.pick(number)

    def pick(self, index: int) -> None:
        """`apply`, for compiled callers."""
        decision = self.decision
        if decision is None or not 0 <= index < len(decision.options):
            raise self._illegal(index)
        if self.recorder is not None:
            self.recorder.choices.append(index)
        if self.trail is not None:
            self.trail.append(index)
        self.take(decision.options[index])

    def take(self, option: Option) -> None:
        """Answer the pending decision with an option that is known to be legal."""
        decision = self.decision
        assert decision is not None
        self.decision = None
        if self.recorder is not None:
            self.recorder.add(self, "", decision.unit_id, option.label).seat = decision.seat
        try:
            self._carry_out(decision, option)
            self.advance()
        except Exception as error:
            self.explain(error)
            raise

    def explain(self, error: Exception) -> None:
        """Add the seed to an error that arose in this game, and save what replays it."""
        self.rules.on_error(self, error)

    def _illegal(self, index: object) -> IllegalActionError:
        decision = self.decision
        if decision is None:
            return IllegalActionError(f"The game (seed {self.seed}) is over: nothing to choose.")
        return IllegalActionError(
            f"{decision.seat} chose {quoted(index)}, but its {decision.kind} decision has options "
            f"0 to {len(decision.options) - 1} ({self.rules.name}, seed {self.seed}, "
            f"turn {self.turn})."
        )

    # Copying.

    def clone(self) -> Game:
        """An exact copy, dice included."""
        return self._with([unit if unit.status >= DEPARTED else unit.copy() for unit in self.units])

    def detached(self) -> Game:
        """A clone that shares no unit, mark or option, for code that might edit them."""
        twin = self._with([unit.detached() for unit in self.units])
        twin.decision = None if self.decision is None else self.decision.detached()
        return twin

    def asking(self, decision: Decision) -> Game:
        """The same units with another decision pending, to look at and not to play."""
        twin = self._with(self.units)
        twin.decision = decision
        return twin

    def _with(self, units: list[Unit]) -> Game:
        twin = Game(self.rules, self.seed, self.dice.copy(), self.firings[:], self.tallies[:])
        twin.table = self.table
        twin.units = units
        twin.next_model_id = self.next_model_id
        twin.memory = self.memory
        twin.turn = self.turn
        twin.first = self.first
        twin.active = self.active
        twin.phase = self.phase
        twin.stack = self.stack.copy()
        twin.decision = self.decision
        twin.outcome = self.outcome
        twin.steps = self.steps
        twin.counted_turn = self.counted_turn
        twin.step_limit = self.step_limit
        if self.trail is not None:
            twin.trail = self.trail.copy()
        if self.listener is not None:
            twin.listener = self.listener.copy()
        twin.has_phase_marks = self.has_phase_marks
        twin.has_turn_marks = self.has_turn_marks
        if self.recorder is not None:
            twin.recorder = self.recorder.copy()
        return twin

    def __copy__(self) -> Game:
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> Game:
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: getattr(self, name) for name in PICKLED}
        made = (self.rules, self.seed, self.dice, list(self.firings), list(self.tallies))
        return restore, (*made, state)

    # The procedure stack.

    def then(
        self, rule: Rule, name: str, unit: Unit = NOBODY, value: int = 0, data: Any = None
    ) -> None:
        """Queue a step for `rule.run`. Steps run in the order queued, before older ones."""
        self.queued.append(Step(rule.slot, name, unit.id, value, data))

    def ask(
        self, kind: Kind, unit: Unit = NOBODY, value: int = 0, data: Any = None, seat: int = OWNER
    ) -> None:
        """Queue a decision. When its moment comes, rules that list `kind` offer the options."""
        decision = Decision(kind, unit.seat if seat == OWNER else seat, unit.id, value, data)
        if kind.name not in self.rules.kinds:
            raise UserError(f"The kind {kind.name!r} is asked, but is in no rule's `kinds`.")
        self.queued.append(Step(ENGINE, ASK, unit.id, 0, decision))

    def ask_now(self, kind: Kind, unit: Unit) -> None:
        """`ask`, as the last act of a step that has queued nothing: it saves a trip."""
        self._put(Decision(kind, unit.seat, unit.id, 0, None), unit)

    def advance(self) -> None:
        """Run steps until a seat must choose or the game is over."""
        stack = self.stack
        queued = self.queued
        slot = ENGINE
        for _step in range(MAX_STEPS_BETWEEN_CHOICES):
            while queued:
                stack.append(queued.pop())
            if self.outcome is not None:
                stack.clear()
                self.decision = None
                return
            if self.decision is not None or not stack:
                return
            step = stack.pop()
            unit = self.unit(step.unit_id)
            if step.slot != ENGINE:
                slot = step.slot
                self.rules.by_slot[slot].run(self, unit, step)
            elif step.name == BEGIN:
                for rule in self.hooks.begin:
                    rule.begin(self)
            elif unit.id < 0 or not unit.gone:
                asked: Decision = step.data
                # The queued one may be shared with clones, so fill in a copy.
                self._put(asked.blank(), unit)
        raise EngineError(
            f"The rule {self.rules.listed[slot].id} loops without end ({self.rules.name}, "
            f"seed {self.seed})."
        )

    def fill(self, decision: Decision, unit: Unit) -> None:
        """Let the rules offer a decision's options, and then veto them."""
        kind = decision.sort
        if kind.passing:
            decision.options.append(Option(ENGINE, PASS, kind.passing))
        for rule in self.hooks.offering(kind):
            rule.offer(self, unit, decision)
        for rule in self.hooks.restricting(kind):
            rule.restrict(self, unit, decision)

    def _put(self, decision: Decision, unit: Unit) -> None:
        self.fill(decision, unit)
        options = decision.options
        if len(options) > 1 and decision.seat_index != NO_SEAT:
            decision.seat = self.rules.seat_names[decision.seat_index]
            self.decision = (
                decision.with_options(options) if len(options) > MAX_OPTIONS else decision
            )
        elif options:
            taken = options[0]
            for option in options:
                if option.sort is BEHAVIOUR:
                    taken = option
            self._carry_out(decision, taken)

    def _carry_out(self, decision: Decision, option: Option) -> None:
        self.steps += 1
        if self.turn != self.counted_turn:
            self.counted_turn = self.turn
            self.step_limit = self.steps + MAX_DECISIONS_IN_A_TURN - SUSPECTS
        elif self.steps > self.step_limit and ends_endless_turn(self, option):
            return
        if option.slot != ENGINE:
            rule = self.rules.by_slot[option.slot]
            rule.choose(self, self.unit(decision.unit_id), decision, option)
        elif option.sort.serial == MORE.serial:
            self.decision = decision.with_options(option.data)

    def finish(
        self,
        rule: Rule,
        team: int,
        reason: str,
        scores: Sequence[float] | None = None,
        *,
        ending: str = "",
        points: Sequence[float] = (),
    ) -> None:
        """End the game, won by a team or a DRAW. Scores, by seat, default to +1, 0 and -1.

        `ending` names this way of ending, where `reason` holds numbers that differ from game to
        game. `points` are the mission's own, by seat.
        """
        seats = self.rules.seats
        if team != DRAW and team != 0 and team != 1:
            raise UserError(f"The rule {rule.id} gave the game to team {team}, not 0, 1 or DRAW.")
        if scores is None:
            scores = [0.0 if team == DRAW else 1.0 if s.team == team else -1.0 for s in seats]
        winners = [seat.name for seat in seats if seat.team == team]
        if not ending:
            ending = rule.id if any(letter.isdigit() for letter in reason) else reason.rstrip(".")
        outcome = Outcome(True, winners, self._by_seat(rule, scores), reason, ending)
        if points:
            outcome.points = self._by_seat(rule, points)
        self._end(rule, outcome)

    def abandon(self, rule: Rule, reason: str) -> None:
        """End the game as unfinished, because it has reached one of the engine's limits."""
        scores = self._by_seat(rule, self.rules.scenario.unfinished_scores(self))
        self._end(rule, Outcome(False, [], scores, reason, f"unfinished: {rule.id}"))

    def _by_seat(self, rule: Rule, numbers: Sequence[float]) -> dict[str, float]:
        names = self.rules.seat_names
        if len(numbers) != len(names) or not all(math.isfinite(number) for number in numbers):
            raise UserError(
                f"The rule {rule.id} ended the game with {quoted(numbers)}, and not with a finite "
                f"number for each of the {len(names)} seats."
            )
        return {name: float(numbers[seat]) for seat, name in enumerate(names)}

    def _end(self, rule: Rule, outcome: Outcome) -> None:
        if self.outcome is None:
            self.outcome = outcome
            self.note(rule, NOBODY, "{name}", name=outcome.reason)

    # Rules firing.

    def rule(self, which: type[Rule] | str) -> Rule:
        """This game's rule of a class, or with an id: a house rule, if one has taken its place."""
        rule = self.rules.find(which)
        if rule is None:
            raise unknown("rule", getattr(which, "id", which), self.rules.by_id)
        return rule

    def note(
        self,
        rule: Rule,
        unit: Unit = NOBODY,
        text: str = "",
        a: int = 0,
        b: int = 0,
        c: int = 0,
        name: str = "",
    ) -> None:
        """Count a rule as having taken effect. With `text`, also `log` it."""
        if self.planning:
            return
        self.firings[rule.slot] += 1
        if self.recorder is not None:
            if text:
                self.log(rule, unit, text, a, b, c, name)
            else:
                self.recorder.noted.append(rule.id)

    def note_rule(self, which: type[Rule] | str) -> None:
        """`note` for a rule that another carries out. A scenario may have left it out."""
        rule = self.rules.find(which)
        if rule is not None:
            self.note(rule)

    def log(
        self, rule: Rule, unit: Unit, text: str, a: int = 0, b: int = 0, c: int = 0, name: str = ""
    ) -> None:
        """Record an event, with the dice rolled since the last. `text` may use {a} and so on."""
        if self.recorder is not None and not self.planning:
            self.recorder.add(self, rule.id, unit.id, text.format(a=a, b=b, c=c, name=name))

    # Counters and marks.

    def count(self, counter: Counter, seat: int = 0) -> int:
        return int(self.tallies[self.rules.counter_slot(counter, seat)])

    def set_count(self, counter: Counter, value: int, seat: int = 0) -> None:
        self.tallies[self.rules.counter_slot(counter, seat)] = value

    def add_count(self, counter: Counter, amount: int = 1, seat: int = 0) -> None:
        self.tallies[self.rules.counter_slot(counter, seat)] += amount

    def mark(self, unit: Unit, mark: Mark, value: int = 1) -> None:
        """Set a mark on a unit; 0 removes it. A unit that is gone takes none."""
        if not unit.gone:
            unit.marks = self._marked(unit.marks, mark, value)

    def mark_model(self, model: Model, mark: Mark, value: int = 1) -> None:
        if model.id >= 0:
            model.marks = self._marked(model.marks, mark, value)

    def _marked(self, marks: dict[str, int], mark: Mark, value: int) -> dict[str, int]:
        life = self.rules.mark_lives.get(mark.name)
        if life is None:
            raise UserError(f"The mark {mark.name!r} is in no rule's `marks`.")
        was = marks.get(mark.name, 0) if len(marks) > 0 else 0
        if was == value:
            return marks
        self.has_phase_marks = self.has_phase_marks or life == PHASE
        self.has_turn_marks = self.has_turn_marks or life == TURN
        if len(marks) == int(was != 0) and 0 <= value < len(mark.alone):
            return mark.alone[value] if value else NO_MARKS
        marks = marks.copy()
        if value:
            marks[mark.name] = value
        else:
            del marks[mark.name]
        return marks

    def remember(self, name: str, data: Any) -> None:
        """Keep what fits no counter or mark. Like a step's data, it pickles and never changes."""
        memory = self.memory.copy()
        memory[name] = data
        self.memory = memory

    def recall(self, name: str, default: Any) -> Any:
        return self.memory.get(name, default)

    # Units.

    def unit(self, id: int) -> Unit:
        """The unit with this id, or NOBODY for a negative one."""
        return self.units[id] if id >= 0 else NOBODY

    def piece(self, target: int) -> Piece:
        """The piece that a target number means, or NO_PIECE."""
        return self.table.pieces[-2 - target] if target < -1 else NO_PIECE

    def add_unit(self, name: str, team: int, seat: int, profiles: Sequence[Profile]) -> Unit:
        """A new unit, in reserve. It has the traits that all its models share."""
        models: list[Model] = []
        traits = profiles[0].traits
        for profile in profiles:
            models.append(Model(self.next_model_id, profile))
            self.next_model_id += 1
            if profile.traits is not traits:
                traits = traits & profile.traits
        unit = Unit(len(self.units), name, team, seat, models, shared_traits(traits))
        self.units.append(unit)
        return unit

    def set_status(self, unit: Unit, status: int) -> None:
        if status != ON_TABLE:
            self.unlock(unit)
        unit.status = status
        self._first_team = self._second_team = self._hulls = self._standing = None

    def force(self, team: int) -> list[Unit]:
        """A team's units on the table. The list stays as it is when one of them leaves."""
        units = self._first_team if team == 0 else self._second_team if team == 1 else None
        if units is None:
            units = [unit for unit in self.units if unit.team == team and unit.status == ON_TABLE]
            if team == 0:
                self._first_team = units
            elif team == 1:
                self._second_team = units
        return units

    def standing(self) -> list[Unit]:
        """Every unit that takes up room on the table, the inert included."""
        units = self._standing
        if units is None:
            units = [u for u in self.units if u.status == ON_TABLE or u.status == INERT]
            self._standing = units
        return units

    def hulls(self) -> list[Unit]:
        """The vehicles on the table, walkers aside."""
        units = self._hulls
        if units is None:
            units = [u for u in self.units if u.status == ON_TABLE and u.lead.hull is not None]
            self._hulls = units
        return units

    def enemies(self, unit: Unit) -> list[Unit]:
        return self.force(1 - unit.team)

    def lock(self, unit: Unit, foe: Unit) -> None:
        if foe.id not in unit.foes:
            unit.foes = [*unit.foes, foe.id]
            foe.foes = [*foe.foes, unit.id]

    def part(self, unit: Unit, foe: Unit) -> None:
        unit.foes = [id for id in unit.foes if id != foe.id]
        foe.foes = [id for id in foe.foes if id != unit.id]

    def unlock(self, unit: Unit) -> None:
        for id in unit.foes:
            self.part(unit, self.units[id])
        unit.foes = NO_IDS


PICKLED: Final = [
    *["table", "units", "next_model_id", "turn", "first", "active", "phase", "trail"],
    *["stack", "decision", "outcome", "steps", "recorder", "memory", "listener"],
    *["has_phase_marks", "has_turn_marks", "counted_turn", "step_limit"],
]


def restore(
    rules: Ruleset,
    seed: int,
    dice: Dice,
    firings: list[int],
    tallies: list[int],
    state: dict[str, Any],
) -> Game:
    game = Game(rules, seed, dice, vec[i64](firings), vec[i64](tallies))
    for name, value in state.items():
        setattr(game, name, value)
    return game
