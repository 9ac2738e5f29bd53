"""Playing by a playbook, inside the compiled loop."""

import math
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from wargym.core.decisions import MAX_OPTIONS
from wargym.core.declarations import Counter
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.core.view import Policy, View
from wargym.observe.layout import ROW, feature_names
from wargym_agents.scripted.scoring import best_among, best_of
from wargym_agents.scripted.tactician import Tactician

# kind, feature, tag, weight, and a clause: a fact with its least and greatest value.
TermRow = tuple[str, str, str, float, str, float, float]

# What a clause can test besides counters and traits, each in a player's words.
FACTS: Final = {
    "turn": "the turn",
    "models": "the unit's models",
    "wounds": "the unit's wounds",
    "gun_range": "the range of the unit's usual gun",
    "points": "the points of the unit's usual model",
    "seats": "the unit's seats for passengers",
    "enemy_gap": "the distance to the nearest enemy",
    "friends": "your units on the table",
    "enemies": "enemy units on the table",
}
ANY_OTHER: Final = "*"  # as a kind: every decision that has no term of its own
# Two features that are in no row, and what stands in place of their columns.
ADVISED: Final = "advised"  # 1 for the option that the tactician would take
ADVICE_SCORE: Final = "regard"  # the tactician's score for an option, less that of its choice
ADVISED_AT: Final = -2
ADVICE_SCORE_AT: Final = -3
MAX_ADVICE_GAP: Final = 4.0  # the worst options' advice scores approach minus this
NO_ENEMY: Final = 99.0


def advice_scores(scores: list[float]) -> list[float]:
    """Each score less the best, squashed so that it stays above -MAX_ADVICE_GAP."""
    best = max(scores)
    return [_advice_score(score, best) for score in scores]


def _advice_score(score: float, best: float) -> float:
    return (score - best) / (1.0 + (best - score) / MAX_ADVICE_GAP)


@final
class Fact:
    def __init__(self, name: str, rules: Ruleset) -> None:
        sort, _, subject = name.partition(":")
        self.sort = sort
        self.subject = subject
        self.counter: Counter | None = None
        self.value = 0.0
        self.read_at: i64 = -1  # many clauses test one fact, so a decision reads it once
        for counter in rules.counters:
            if sort == "counter" and counter.name == subject:
                self.counter = counter

    def read(self, view: View, unit: Unit) -> float:
        if self.counter is not None:
            return float(view.count(self.counter))
        sort = self.sort
        if sort == "trait":
            return float(unit.anyone_has(self.subject))
        if sort == "turn":
            return float(view.turn)
        if sort == "enemy_gap":
            least = NO_ENEMY
            if unit.on_table:
                for enemy in view.enemies:
                    least = min(least, unit.gap(enemy))
            return least
        if sort == "wounds":
            return float(unit.wounds)
        if sort == "models":
            return float(len(unit.models))
        if sort == "friends":
            return float(len(view.friends))
        if sort == "enemies":
            return float(len(view.enemies))
        if not unit.models:
            return 0.0
        usual = unit.models[-1].profile  # leaders and special weapons are listed first
        if sort == "gun_range":
            return usual.guns[0].reach if usual.guns else 0.0
        if sort == "points":
            return float(usual.points)
        return float(usual.seats) if sort == "seats" else 0.0


@final
class BoundTerm:
    """One term, bound to a ruleset. Its column or its tag's serial is -1."""

    def __init__(self, column: int, serial: int, weight: float) -> None:
        self.column: i64 = column
        self.serial = serial
        self.weight = weight
        self.fact: Fact | None = None
        self.low = 0.0
        self.high = 0.0


@final
class PlaybookPlayer(Policy):
    def __init__(self, scenario: str, sides: dict[str, list[TermRow]]) -> None:
        self.scenario = scenario
        self.sides = sides
        self.rules: Ruleset | None = None
        self.by_seat: list[dict[str, list[BoundTerm]] | None] = []
        self.totals = vec[float]([0.0] * MAX_OPTIONS)
        self.decisions: i64 = 0
        self.tactician = Tactician()

    def __reduce__(self) -> tuple[Any, ...]:
        return PlaybookPlayer, (self.scenario, self.sides)

    def reseed(self, seed: int) -> None:
        self.tactician.reseed(seed)

    def _terms_by_kind(self, view: View) -> dict[str, list[BoundTerm]]:
        rules = view.rules
        if rules is not self.rules:
            if rules.name != self.scenario:
                raise UserError(f"This policy is for {self.scenario}, not {rules.name}.")
            self.rules = rules
            self.by_seat = [None for _ in rules.seats]
        bound = self.by_seat[view.seat_index]
        if bound is None:
            if view.side not in self.sides:
                raise UserError(f"This policy plays {' and '.join(self.sides)}, not {view.side}.")
            bound = self.by_seat[view.seat_index] = _bind(self.sides[view.side], rules)
        return bound

    def scores(self, view: View) -> list[float]:
        """What each option scores."""
        return [self.totals[index] for index in range(self._score(view))]

    def act(self, view: View) -> int:
        return best_among(self.totals, self._score(view))

    def score_rows(self, view: View, rows: vec[float], at: i64) -> None:
        """Put the scores in `totals`, for a caller that has every feature from `at` on."""
        self._add(self._active_terms(view), rows, at, i64(len(view.asked().options)))

    def _score(self, view: View) -> i64:
        count = i64(len(view.asked().options))
        active = self._active_terms(view)
        if active:
            wanted: i64 = 0
            for term in active:
                wanted |= i64(1) << term.column
            self._add(active, view.rows(wanted), 0, count)
        return count

    def _add(self, active: list[BoundTerm], rows: vec[float], at: i64, count: i64) -> None:
        totals = self.totals
        for term in active:
            weight = term.weight
            column = at + term.column
            for index in range(count):
                totals[index] += weight * rows[index * ROW + column]

    def _active_terms(self, view: View) -> list[BoundTerm]:
        """The weights on features whose clauses hold. It starts `totals` at the tags' bonuses."""
        decision = view.asked()
        options = decision.options
        count = i64(len(options))
        totals = self.totals
        for index in range(count):
            totals[index] = 0.0
        by_kind = self._terms_by_kind(view)
        terms = by_kind.get(decision.sort.name)
        if terms is None:
            terms = by_kind.get(ANY_OTHER)
        active: list[BoundTerm] = []
        if terms is None:
            return active
        unit = view.unit(decision.unit_id)
        self.decisions += 1
        advised = advice_score = 0.0
        for term in terms:
            fact = term.fact
            if fact is not None:
                if fact.read_at != self.decisions:
                    fact.value = fact.read(view, unit)
                    fact.read_at = self.decisions
                if not term.low <= fact.value <= term.high:
                    continue
            if term.column >= 0:
                active.append(term)
            elif term.column == ADVISED_AT:
                advised += term.weight
            elif term.column == ADVICE_SCORE_AT:
                advice_score += term.weight
            else:
                for index in range(count):
                    if options[index].sort.serial == term.serial:
                        totals[index] += term.weight
        if advised != 0.0 or advice_score != 0.0:
            self._take_advice(view, advised, advice_score)
        return active

    def _take_advice(self, view: View, advised: float, advice_score: float) -> None:
        scores = self.tactician.score_options(view)
        totals = self.totals
        totals[best_of(scores)] += advised
        best = -math.inf
        for score in scores:
            best = max(best, score)
        at: i64 = 0
        for score in scores:
            totals[at] += advice_score * _advice_score(score, best)
            at += 1


def _bind(terms: list[TermRow], rules: Ruleset) -> dict[str, list[BoundTerm]]:
    columns = {name: column for column, name in enumerate(feature_names(rules))}
    columns.setdefault(ADVISED, ADVISED_AT)
    columns.setdefault(ADVICE_SCORE, ADVICE_SCORE_AT)
    serials = {tag.name: tag.serial for tag in rules.tags}
    facts: dict[str, Fact] = {}
    by_kind: dict[str, list[BoundTerm]] = {}
    for kind, feature, tag, weight, fact, low, high in terms:
        term = BoundTerm(columns.get(feature, -1), serials.get(tag, -1), weight)
        if weight == 0.0 or (term.column == -1 and term.serial < 0):
            continue
        if fact:
            if fact not in facts:
                facts[fact] = Fact(fact, rules)
            term.fact = facts[fact]
            term.low = low
            term.high = high
        by_kind.setdefault(kind, []).append(term)
    return by_kind
