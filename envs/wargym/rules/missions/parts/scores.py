"""Earning points, and the tests that turn points into a result."""

from collections.abc import Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import Step
from wargym.core.game import Game
from wargym.core.units import NOBODY, Unit
from wargym.rules.missions.endings import Scoring
from wargym.rules.missions.ledger import Payer
from wargym.rules.missions.parts.referee import Referee, finish
from wargym.rules.missions.pitched_battle import side_of
from wargym.rules.missions.vocabulary.board import NO_TEAM
from wargym.rules.missions.vocabulary.counts import (
    LIVING,
    UNIT_THINGS,
    Condition,
    Count,
    Stake,
    all_hold,
    count_of,
    stakes_in,
)
from wargym.rules.missions.vocabulary.part import HAPPEN, points_of
from wargym.rules.missions.vocabulary.phrases import condition_words, count_words
from wargym.rules.missions.vocabulary.sides import BOTH, side_words
from wargym.rules.missions.vocabulary.timing import AT_THE_END, END_OF_GAME, Timing, timing_words
from wargym.rules.missions.vocabulary.words import counted, listed, sentence, spelt

COLOURS: Final = ("red", "blue")
TURN: Final = "turn"
SHARED: Final = "shared"


@mypyc_attr(allow_interpreted_subclasses=True)
class Score(Payer):
    """Pays `points` for each of a count, to whoever has `most` of one, or for `conditions` alone.

    `points` may be "turn", the turn's number. `tie` is what each side gets when they are level:
    a number, or "shared" for half, rounded up. `sides` name its two counters.
    """

    requires = (Referee,)

    def __init__(
        self,
        name: str,
        *,
        for_each: Count | None = None,
        most: Count | None = None,
        conditions: Sequence[Condition] = (),
        points: int | str = 1,
        timing: Timing = AT_THE_END,
        side: str = BOTH,
        tie: int | str | None = None,
        once: bool = False,
        in_a_row: int | None = None,
        limit: int | None = None,
        sides: tuple[str, str] = COLOURS,
    ) -> None:
        self.declare("score", name, timing, side)
        self.keep_points(sides)
        self.for_each = for_each
        self.most = most
        self.conditions = tuple(conditions)
        self.points = points
        self.tie = tie
        self.once = once
        self.in_a_row = in_a_row
        self.limit = limit
        # Kills that are added up at the end are shown as they are made.
        is_kills = for_each is not None and for_each.thing in UNIT_THINGS
        is_kills = is_kills and for_each is not None and for_each.thing not in LIVING
        self.is_running = is_kills and timing == AT_THE_END and not conditions
        self.text = self._words()

    def _words(self) -> str:
        points, each, most, tie = self.points, self.for_each, self.most, self.tie
        pay = counted(points, "point") if isinstance(points, int) else "the turn's number in points"
        if each is not None and each.weights:
            weights = [
                f"{units.describe() if units.words else 'others'} {number}"
                for units, number in each.weights
            ]
            pay = f"for each {count_words(each, False)}: {listed(weights)}"
        elif each is not None:
            pay += f" for each {count_words(each, False)}"
        if most is not None:
            pay += f" if it leads in {count_words(most, True)}"
        if self.conditions:
            pay += f"{',' * (each is not None or most is not None)} if "
            pay += condition_words(self.conditions)
        words = [f"{timing_words(self.timing)}, {side_words(self.side)} scores {pay}"]
        if tie is not None:
            words.append(
                f"if they are level, each gets {'half, rounded up' if tie == SHARED else tie}"
            )
        if self.in_a_row is not None:
            words.append(f"it pays only when that has been so {self.in_a_row} times running")
        if self.once:
            words.append("it pays each side only once")
        if self.limit is not None:
            words.append(f"it pays each side {self.limit} at most")
        return f'"{spelt(self.name)}": ' + " ".join([sentence(w) for w in words])

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        if self.is_running:
            game.then(self, HAPPEN, NOBODY, NO_TEAM)

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        teams = self.teams(game, step.value)
        earned = [self._earned(game, team) for team in teams]
        for index, team in enumerate(teams):
            points = earned[index]
            had = game.count(self.counters[team])
            if self.in_a_row is not None or self.once:
                points = self._after_history(game, team, points)
            total = points if self.is_running else had + points
            limit = self.limit
            total = total if limit is None else max(-limit, min(limit, total))
            if total != had:
                game.set_count(self.counters[team], total)
                self._tell(game, team, total - had, total)

    def _tell(self, game: Game, team: int, gain: int, total: int) -> None:
        count = self.for_each or self.most
        if count is not None and count.thing.endswith("held"):
            game.note_rule(Scoring)
        what = (
            ""
            if game.recorder is None
            else f"{side_of(game, team)} scores {gain} for {spelt(self.name)}"
        )
        game.note(self, NOBODY, "{name}, now on {a}", total, name=what)

    def _earned(self, game: Game, team: int) -> int:
        points, each, most, tie = self.points, self.for_each, self.most, self.tie
        pay = points if isinstance(points, int) else game.turn
        holds = all_hold(game, self.conditions, team)
        if each is not None:
            return pay * count_of(game, each, team) if holds else 0
        if most is not None and not holds:
            return 0
        if most is not None:
            lead = count_of(game, most, team) - count_of(game, most, 1 - team)
        elif tie is not None:
            lead = int(holds) - int(all_hold(game, self.conditions, 1 - team))
        else:
            return pay * int(holds)
        if lead != 0 or tie is None:
            return pay * int(lead > 0)
        return tie if isinstance(tie, int) else (pay + 1) // 2

    def _after_history(self, game: Game, team: int, points: int) -> int:
        key = f"{self.id}.{team}"
        history: tuple[int, bool] = game.recall(key, (0, False))
        streak = history[0] + 1 if points else 0
        pays = streak >= (self.in_a_row or 1) and not (self.once and history[1])
        game.remember(key, (streak, history[1] or pays))
        return points if pays else 0

    def stakes(self, worth: float) -> list[Stake]:
        points, each, most = self.points, self.for_each, self.most
        worth *= points if isinstance(points, int) else 1
        stakes = stakes_in(self.conditions, worth)
        if each is not None:
            stakes.append(Stake(each, worth))
        if most is not None:
            stakes.append(Stake(most, worth / (200.0 if most.thing == "victory-point" else 2.0)))
        return stakes

    def rises(self) -> bool:
        return self.points == TURN

    def is_limited(self) -> bool:
        return self.once


@mypyc_attr(allow_interpreted_subclasses=True)
class Victory(Payer):
    """One test. If it finds no winner, the next is tried.

    A side wins that has `most` points from these scores together, and meets the `conditions`; or,
    with no scores, that alone meets them. `lead` and `ratio` name results, by the least that each
    takes. At any moment but the end of the game, it is sudden death.
    """

    requires = (Referee,)

    def __init__(
        self,
        name: str = "1",
        *,
        most: Sequence[str] = (),
        conditions: Sequence[Condition] = (),
        lead: Sequence[tuple[str, int]] = (),
        ratio: Sequence[tuple[str, float]] = (),
        result: str = "",
        timing: Timing = AT_THE_END,
        side: str = BOTH,
    ) -> None:
        self.declare("victory", name, timing, side)
        self.decides = True
        self.most = tuple(most)
        self.conditions = tuple(conditions)
        self.by_ratio = len(ratio) > 0
        margins = [(float(least), word) for word, least in [*lead, *ratio]]
        self.margins = tuple(sorted(margins, reverse=True))
        self.result = result
        self.text = self._words()

    def _words(self) -> str:
        needs = [condition_words(self.conditions)] if self.conditions else []
        if self.most:
            scores = listed([f'"{spelt(name)}"' for name in self.most])
            scores = scores.replace('"markers"', "markers")
            needs.append(f"it has more points for {scores}{' together' * (len(self.most) > 1)}")
        who = "a side" if self.side == BOTH else side_words(self.side)
        words = f"{timing_words(self.timing)}, {who} wins"
        words += f" ({spelt(self.result)})" if self.result else ""
        words += f" if {', and '.join(needs)}" if needs else " if nobody has yet"
        if not self.margins:
            return sentence(words)
        form = "{} takes {:g} times the enemy's" if self.by_ratio else "{} takes a lead of {:g}"
        margins = listed([form.format(spelt(word), least) for least, word in self.margins])
        return f"{sentence(words)} {sentence(margins)} Any less does not decide it."

    def run(self, game: Game, unit: Unit, step: Step) -> None:
        teams = [t for t in self.teams(game, step.value) if all_hold(game, self.conditions, t)]
        totals = [sum([points_of(game, name, team) for name in self.most]) for team in range(2)]
        if self.most:
            teams = [team for team in teams if totals[team] > totals[1 - team]]
        if len(teams) != 1:
            return
        team = teams[0]
        own, other = totals[team], totals[1 - team]
        results = [
            word
            for least, word in self.margins
            if (own >= least * other if self.by_ratio else own - other >= least)
        ]
        if self.margins and not results:
            return
        result = results[0] if results else self.result
        reason = f"A win for {side_of(game, team)}" + (f" ({spelt(result)})" if result else "")
        ending = "win" if self.timing.when == END_OF_GAME else "sudden death"
        if self.most:
            ending = f"on {spelt(self.most[0]) if len(self.most) == 1 else 'points'}"
            reason += f", by {own} to {other} {ending}"
        elif self.conditions:
            reason += f", as {condition_words(self.conditions)}"
        finish(game, self, team, f"{reason}.", spelt(result) or ending)

    def stakes(self, worth: float) -> list[Stake]:
        stakes = [Stake(Count("own-point", of=(name,)), worth) for name in self.most]
        return stakes + stakes_in(self.conditions, worth)

    def is_limited(self) -> bool:
        return True

    def deciding_scores(self) -> tuple[str, ...]:
        return self.most
