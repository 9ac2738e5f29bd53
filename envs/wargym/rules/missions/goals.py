"""What there is to gain in a mission, and where: for bots, observations and pictures.

Every worth is in points of the test that decides the battle. Tie-breaks and bonuses count for less.
Nothing here is secret: a marker of hidden worth pays the mean of what it may be.
"""

from __future__ import annotations

from typing import Any, Final, final

from wargym.core.game import BARE_TABLE, SET_UP, Game
from wargym.core.geometry import Shape, disc, length
from wargym.core.terrain import Table
from wargym.core.units import INERT, NO_IDS, Unit
from wargym.core.view import View
from wargym.rules.missions.endings import turns_left
from wargym.rules.missions.ledger import Ledger, Payer, ledger_of, worth_by
from wargym.rules.missions.vocabulary.areas import Area, is_at, plots_of, reach_of
from wargym.rules.missions.vocabulary.board import IN_PLAY, NO_TEAM, Plot, markers_of
from wargym.rules.missions.vocabulary.counts import (
    GROUND_THINGS,
    MARKER_THINGS,
    UNIT_THINGS,
    Count,
    counts_marker,
    ground_holder,
    ground_of,
)
from wargym.rules.missions.vocabulary.filters import (
    ANY_UNITS,
    SCORING_UNITS,
    Units,
)
from wargym.rules.missions.vocabulary.holding import marker_holder
from wargym.rules.missions.vocabulary.part import points_of
from wargym.rules.missions.vocabulary.sides import is_side
from wargym.rules.missions.vocabulary.timing import END_OF_GAME, OF_A_UNIT, ONCE_A_GAME, is_due

HOLD: Final = "hold"  # with a claimant in reach, and no enemy contester
ENTER: Final = "enter"  # each claimant inside pays, and nobody contests
TOUCH: Final = "touch"  # by ending a move in reach
CAPTIVE_REACH: Final = 1.0
NO_COUNT: Final = Count("")


@final
class Goal:
    """A place that pays. `pays` is for having it from now to the end, and `denies` the enemy's."""

    def __init__(
        self,
        name: str,
        sort: str,
        shape: Shape,
        reach: float,
        units: Units,
        plot: Plot | None = None,
    ) -> None:
        self.name = name
        self.sort = sort
        self.shape = shape
        self.reach = reach  # from the shape to the edge of a base
        self.units = units  # who may claim it
        self.wholly = False
        self.pays = 0.0
        self.denies = 0.0
        self.every_turn = False
        self.carrier = -1
        self.marker = -1  # its place among the markers
        self.only = -1  # the one unit that may claim it
        self.count = NO_COUNT
        self.plot = Plot(shape) if plot is None else plot
        # Only `prospects` fills in these two.
        self.claimants = NO_IDS
        self.contesters = NO_IDS

    def __reduce__(self) -> tuple[Any, ...]:
        made = (self.name, self.sort, self.shape, self.reach, self.units)
        return Goal, made, self.__getstate__()

    def copy(self) -> Goal:
        twin = Goal(self.name, self.sort, self.shape, self.reach, self.units, self.plot)
        twin.wholly, twin.every_turn, twin.count = self.wholly, self.every_turn, self.count
        twin.pays, twin.denies = self.pays, self.denies
        twin.carrier, twin.marker, twin.only = self.carrier, self.marker, self.only
        return twin

    def suits(self, game: Game, unit: Unit) -> bool:
        return unit.id == self.only if self.only >= 0 else self.units.matches(game, unit)


def gap_at(goal: Goal, x: float, y: float, margin: float) -> float:
    """How far a point is from being `margin` inside a goal's reach."""
    shape = goal.shape
    if shape.is_round or margin <= goal.reach:
        if shape.is_round:
            span = length(x - shape.x, y - shape.y) - shape.half_width
        else:
            span = shape.distance(x, y)
        gap = span - goal.reach + min(margin, goal.reach + shape.half_width / 2.0)
    else:
        inset = min(margin - goal.reach, min(shape.half_width, shape.half_depth))
        along, across = shape.local(x, y)
        wide, deep = abs(along) - shape.half_width + inset, abs(across) - shape.half_depth + inset
        gap = length(max(0.0, wide), max(0.0, deep))
    hole: Shape | None = goal.plot.hole
    if hole is not None:
        gap = max(gap, hole.half_width + margin - length(x - hole.x, y - hole.y))
    return max(0.0, gap)


@final
class Prospects:
    """A mission as one seat stands in it. The two lists of worths are by unit id."""

    def __init__(self, game: Game, team: int) -> None:
        self.goals = _own_goals(game, team)
        _enlist(game, self.goals, team)
        ledger: Ledger = ledger_of(game.rules)
        bodies = [marker for marker in markers_of(game) if marker.body >= 0]
        self.kill_worth = [0.0] * len(game.units)
        self.life_worth = [0.0] * len(game.units)
        for unit in game.units:
            worth = worth_by(game, ledger, bodies, unit, team)
            if worth != 0.0:
                (self.life_worth if unit.team == team else self.kill_worth)[unit.id] = worth
        self.least_turns_left, self.turns_left, self.most_turns_left = turns_left(game)
        self.moves_last = game.first != team
        self.lead = 0.0
        for name, worth in ledger.worths.items():
            self.lead += worth * (points_of(game, name, team) - points_of(game, name, 1 - team))


def holder_of_goal(game: Game, goal: Goal) -> int:
    """The team that has a goal now, or NO_TEAM."""
    if goal.marker < 0:
        return ground_holder(game, goal.count, goal.plot) if goal.sort == HOLD else NO_TEAM
    if goal.sort != HOLD and goal.carrier < 0:
        return NO_TEAM
    return marker_holder(game, markers_of(game)[goal.marker], goal.units, goal.count.contested_by)


def prospects(view: View) -> Prospects:
    return Prospects(view._game, view.team)


def _times(game: Game, payer: Payer) -> float:
    """How often a part will yet pay, with a rising one's turns added up."""
    timing = payer.timing
    if timing.when in ONCE_A_GAME or timing.when in OF_A_UNIT or payer.is_limited():
        return float(game.turn if payer.rises() else 1)
    _, left, most = turns_left(game)
    total = 0.0
    for ahead in range(most):
        turn = game.turn + ahead
        if is_due(timing, turn):
            total += min(1.0, max(0.0, left - ahead)) * (turn if payer.rises() else 1)
    return total


def goals_of(game: Game, team: int) -> list[Goal]:
    ledger: Ledger = ledger_of(game.rules)
    found: dict[tuple[str, float, float], Goal] = {}
    for prize in ledger.prizes:
        count = prize.stake.counted
        if count.thing in UNIT_THINGS and count.where is None:
            continue
        times = _times(game, prize.payer)
        for earner in [team, 1 - team]:
            if times == 0.0 or not is_side(game, prize.payer.side, earner):
                continue
            for goal in _sites(game, ledger, count, earner):
                gain = abs(prize.stake.worth) * times * goal.pays
                goal.pays = 0.0
                goal = found.setdefault((goal.sort, goal.shape.x, goal.shape.y), goal)
                goal.every_turn = goal.every_turn or prize.payer.timing.when != END_OF_GAME
                # Keeping the enemy out of a place is worth what getting in is worth to the enemy.
                if (earner == team) != (count.thing in ("enemy-unit", "enemy-model")):
                    goal.pays += gain
                else:
                    goal.denies += gain
    return _with_captives(game, list(found.values()), team)


def _own_goals(game: Game, team: int) -> list[Goal]:
    """`goals_of`, but sooner. The kept ones miss a role being taken, and a captive being freed."""
    if game.phase == SET_UP:
        return goals_of(game, team)
    paid = [goal.copy() for goal in kept_goals(game, team) if goal.count.thing]
    return _with_captives(game, paid, team)


def _with_captives(game: Game, goals: list[Goal], team: int) -> list[Goal]:
    prize_pool = 1.0
    for paid in goals:
        prize_pool = max(prize_pool, paid.pays)
    for unit in game.units:
        if unit.status == INERT:
            # Its middle model stands for the unit.
            model = unit.models[len(unit.models) // 2]
            goal = Goal(unit.name, TOUCH, model.outline(), CAPTIVE_REACH, ANY_UNITS)
            goal.pays = prize_pool if unit.team == team else 0.0
            goal.denies = prize_pool - goal.pays
            goals.append(goal)
    return goals


def _sites(game: Game, ledger: Ledger, count: Count, team: int) -> list[Goal]:
    """Each place where a team can add to a count. `pays` is for now what it would add."""
    if count.thing in MARKER_THINGS:
        return _marker_sites(game, ledger, count, team)
    is_held = count.thing in GROUND_THINGS
    area = ground_of(count) if is_held else count.where
    if area is None:
        return []
    units = count.units or (SCORING_UNITS if is_held else ANY_UNITS)
    goals = _area_sites(game, area, team, HOLD if is_held else ENTER, units)
    for goal in goals:
        goal.count = count
        goal.pays = 5.0 if "model" in count.thing else 1.0
    return goals


def _area_sites(game: Game, area: Area, team: int, sort: str, units: Units) -> list[Goal]:
    goals: list[Goal] = []
    for plot in plots_of(game, area.name, team):
        goal = Goal(area.name, sort, plot.shape, reach_of(game, area, plot), units, plot)
        goal.wholly = area.wholly
        goals.append(goal)
    return goals


def _marker_sites(game: Game, ledger: Ledger, count: Count, team: int) -> list[Goal]:
    goals: list[Goal] = []
    where = count.where
    for index, marker in enumerate(markers_of(game)):
        if marker.fate != IN_PLAY or not counts_marker(game, count, marker, team):
            continue
        portable = ledger.portable.get(marker.group)
        is_there = where is None or is_at(game, where, team, marker.shape.x, marker.shape.y)
        if portable is None:
            units = (count.units or SCORING_UNITS) if count.thing.endswith("held") else ANY_UNITS
            sites = [Goal(marker.name, HOLD, marker.shape, marker.reach, units)] if is_there else []
        elif where is not None and game.unit(marker.carrier).team == team:
            sites = _area_sites(game, where, team, ENTER, ANY_UNITS)
        else:
            sites = [Goal(marker.name, TOUCH, marker.shape, portable.reach, portable.units)]
        for goal in sites:
            goal.count = count
            goal.pays = marker.worth
            goal.carrier = marker.carrier
            if goal.sort == ENTER:
                goal.only = marker.carrier
            else:
                goal.marker = index
        goals.extend(sites)
    return goals


def _enlist(game: Game, goals: list[Goal], team: int) -> None:
    """Fill in who may claim and contest each goal. Most goals share their filters."""
    fitting: dict[Units, list[int]] = {}
    for goal in goals:
        ids = _fitting(game, goal.units, fitting) if goal.only < 0 else [goal.only]
        if goal.pays > 0.0 and goal.denies > 0.0:
            goal.claimants = ids
        else:
            goal.claimants = [
                id
                for id in ids
                if (goal.pays if game.units[id].team == team else goal.denies) > 0.0
            ]
        if goal.sort == HOLD:
            goal.contesters = _fitting(game, goal.count.contested_by, fitting)


def _fitting(game: Game, sort: Units, known: dict[Units, list[int]]) -> list[int]:
    ids = known.get(sort)
    if ids is None:
        ids = [
            u.id for u in game.units if not u.gone and u.status != INERT and sort.matches(game, u)
        ]
        known[sort] = ids
    return ids


@final
class KeptGoals:
    """Each team's goals as they were on one table. Whatever moves a goal replaces the table."""

    def __init__(self, table: Table, turn: int, first: int, by_team: list[list[Goal]]) -> None:
        self.table = table
        self.turn = turn
        self.first = first
        self.by_team = by_team

    def __reduce__(self) -> tuple[Any, ...]:
        return KeptGoals, (self.table, self.turn, self.first, self.by_team)

    def hold_for(self, game: Game) -> bool:
        return self.table is game.table and self.turn == game.turn and self.first == game.first


NONE_KEPT: Final = KeptGoals(BARE_TABLE, 0, 0, [])


def keep_goals(game: Game) -> None:
    """Work the goals out ahead of the many looks that a decision takes at them."""
    kept: KeptGoals = game.recall("goals", NONE_KEPT)
    if not kept.hold_for(game):
        by_team = [goals_of(game, 0), goals_of(game, 1)]
        game.remember("goals", KeptGoals(game.table, game.turn, game.first, by_team))


def kept_goals(game: Game, team: int) -> list[Goal]:
    kept: KeptGoals = game.recall("goals", NONE_KEPT)
    return kept.by_team[team] if kept.hold_for(game) else goals_of(game, team)


def nearest_goal(game: Game, unit: Unit) -> Shape | None:
    """The nearest that a unit can earn something at, or else the nearest that it can contest."""
    x, y = unit.lead.x, unit.lead.y
    best: Goal | None = None
    least = 0.0
    for goal in kept_goals(game, unit.team):
        if goal.carrier == unit.id and goal.sort == TOUCH:
            continue
        distance = goal.shape.distance(x, y)
        if best is None or distance < least:
            if goal.pays == 0.0 or not goal.suits(game, unit):
                distance += 1000.0
            if best is None or distance < least:
                best, least = goal, distance
    if best is None or (least >= 1000.0 and best.sort == ENTER and best.denies == 0.0):
        return None
    shape = best.shape
    if shape.is_round or min(shape.half_width, shape.half_depth) == 0.0:
        return shape
    # Well inside, and not only as far as its outline.
    inner = shape.grown(-min(6.0, min(shape.half_width, shape.half_depth)))
    if not inner.contains(x, y):
        x, y = inner.rim(x, y, 0.0)
    return disc(x, y, 1.0)
