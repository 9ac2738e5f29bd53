"""How one stage narrows a unit's options."""

from typing import Any, Final, final

from wargym.core.decisions import Decision, Option
from wargym.core.declarations import ATTACKING, MOVING, Counter
from wargym.core.errors import plain_name
from wargym.core.game import Game
from wargym.core.geometry import FAR
from wargym.core.ruleset import Ruleset
from wargym.core.units import Unit
from wargym.core.view import View
from wargym.observe.layout import ROW, feature_names
from wargym.rules.missions.vocabulary.filters import locate
from wargym.rules.movement.space import anchor_of
from wargym.rules.vehicles.condition import is_stuck
from wargym_agents.plan.following.places import Place, Spot, least_gap
from wargym_agents.plan.following.roles import Role, marks_by_word

SLACK: Final = 0.75  # inches: ways that end this much further off than the best will do
TOLERANCE: Final = 0.15  # of a feature's range among the options: this close to its extreme will do
LAST_STRETCH: Final = 4.0  # passengers get out when their transport is this near to arriving
JOINING: Final = ("deploy.join", "character.join", "deploy.aboard", "embark")
LEAVING: Final = "character.leave"


def near_extreme(view: View, column: int, sign: float, allowed: list[int]) -> list[int]:
    """The options with about the most of a feature, or with a `sign` of -1 the least."""
    rows = view.rows(1 << column)
    values = [sign * rows[index * ROW + column] for index in allowed]
    enough = max(values) - TOLERANCE * (max(values) - min(values))
    return [allowed[at] for at in range(len(allowed)) if values[at] >= enough]


def _moves_unit(decision: Decision, option: Option) -> bool:
    """A shot may have a place too, which is where it is aimed."""
    is_move = option.sort.family == MOVING or decision.kind == "charge" or decision.kind == "move"
    return option.has_place and is_move


def _or_all(kept: list[int], allowed: list[int]) -> list[int]:
    return kept if len(kept) > 0 else allowed


def _cheapest(costs: list[float], allowed: list[int]) -> list[int]:
    least = min(costs)
    enough = least + SLACK if least > 0.0 else 0.0
    return [allowed[at] for at in range(len(allowed)) if costs[at] <= enough]


def gap_of(body: Unit, spots: list[Spot]) -> float:
    """From its nearest model; FAR while it is off the table."""
    least = FAR
    if body.on_table:
        for model in body.models:
            least = min(least, least_gap(spots, model.x, model.y, model.z) - model.radius)
    return least


@final
class Instructions:
    """A `Stage` under one ruleset. An instruction that names what the ruleset lacks is idle."""

    def __init__(self, stage: Any, rules: Ruleset) -> None:
        tags = {plain_name(tag.name): tag.name for tag in rules.tags}
        columns = {plain_name(name): at for at, name in enumerate(feature_names(rules))}
        self.take: list[str] = [tags.get(plain_name(word), "") for word in stage.take]
        self.avoid: list[str] = [tags.get(plain_name(word), "") for word in stage.avoid]
        self.alone: bool = stage.alone
        self.hold_fire: bool = stage.hold_fire
        self.stand_still: bool = stage.stand_still
        self.go_to = Place(stage.go_to, rules)
        self.within = float(stage.within)
        self.run: bool = stage.run
        self.apart: bool = stage.apart
        self.away_from = Place(stage.away_from, rules)
        self.beyond = float(stage.beyond)
        self.target = Role(stage.target, rules)
        self.most: int = columns.get(plain_name(stage.most), -1)
        self.least: int = columns.get(plain_name(stage.least), -1)

        until = stage.until
        self.until_turn: int = until.turn
        self.until_turns: int = until.turns
        self.until_times: int = until.times
        self.until_arrived: bool = until.arrived
        self.until_mark: str = marks_by_word(rules).get(plain_name(until.mark), "")
        self.until_counter: Counter | None = None
        for counter in rules.counters:
            if plain_name(counter.name) == plain_name(until.counter):
                self.until_counter = counter
        self.at_least: int = until.at_least
        self.until_enemy_within = float(until.enemy_within)

    def has_come(self, view: View, body: Unit) -> bool:
        """Whether the turn, counter, mark or enemy that it waits for has come."""
        if 0 < self.until_turn <= view.turn:
            return True
        counter = self.until_counter
        if counter is not None and view.count(counter) >= self.at_least:
            return True
        if self.until_mark != "":
            value = body.marks.get(self.until_mark, 0)
            for model in body.models:
                value = max(value, model.marks.get(self.until_mark, 0))
            if value >= self.at_least:
                return True
        if self.until_enemy_within > 0.0 and body.on_table:
            for enemy in view.enemies:
                if body.is_within(enemy, self.until_enemy_within):
                    return True
        return False

    def act(self, view: View, allowed: list[int]) -> list[int]:
        """What it leaves by `take`, `avoid`, `alone`, `hold_fire` and `stand_still`."""
        decision = view.asked()
        options = decision.options
        for tag in self.take:
            allowed = _or_all([at for at in allowed if options[at].tag == tag], allowed)
        for tag in self.avoid:
            allowed = _or_all([at for at in allowed if options[at].tag != tag], allowed)
        if self.alone:
            allowed = _or_all([at for at in allowed if options[at].tag not in JOINING], allowed)
            allowed = _or_all([at for at in allowed if options[at].tag == LEAVING], allowed)
        if self.hold_fire and view.phase == "shooting":
            quiet = [at for at in allowed if options[at].sort.family != ATTACKING]
            allowed = _or_all(quiet, allowed)
        if self.stand_still and view.unit(decision.unit_id).on_table:
            still = [
                at
                for at in allowed
                if options[at].sort.family != MOVING and not _moves_unit(decision, options[at])
            ]
            allowed = _or_all(still, allowed)
        return allowed

    def steer(self, view: View, spots: list[Spot], allowed: list[int]) -> list[int]:
        """What it leaves by `go_to`, which means these spots, and by `away_from`."""
        game, decision = view._game, view.asked()
        unit, options = game.unit(decision.unit_id), decision.options
        if len(spots) > 0:
            body = locate(game, unit)
            gap = gap_of(body, spots)
            if self.run and gap > self.within:
                allowed = _or_all([at for at in allowed if options[at].tag == "run"], allowed)
            if unit.carrier >= 0 and gap > self.within + LAST_STRETCH and not is_stuck(body):
                return _or_all([at for at in allowed if not options[at].has_place], allowed)
            allowed = _or_all([at for at in allowed if options[at].tag != "embark"], allowed)
            gaps = _end_gaps(game, decision, spots, allowed)
            if len(gaps) > 0:
                # Passengers who could stay aboard get out, even though that is no nearer.
                for at in range(len(gaps) if unit.carrier >= 0 else 0):
                    gaps[at] = gaps[at] if options[allowed[at]].has_place else FAR
                allowed = _cheapest([max(0.0, gap - self.within) for gap in gaps], allowed)
        if self.away_from.is_given and unit.id >= 0:
            gaps = _end_gaps(game, decision, self.away_from.spots(game, unit), allowed)
            if len(gaps) > 0:
                allowed = _cheapest([max(0.0, self.beyond - gap) for gap in gaps], allowed)
        return allowed

    def prefer(self, view: View, allowed: list[int]) -> list[int]:
        """What it leaves by `target`, `most` and `least`."""
        if not self.target.is_everyone:
            game, options = view._game, view.asked().options
            aimed: list[int] = []
            for at in allowed:
                enemy = game.unit(options[at].target)
                if options[at].sort.family == ATTACKING and enemy.team == 1 - view.team:
                    if self.target.matches(game, enemy):
                        aimed.append(at)
            allowed = _or_all(aimed, allowed)
        if self.most >= 0 and len(allowed) > 1:
            allowed = near_extreme(view, self.most, 1.0, allowed)
        if self.least >= 0 and len(allowed) > 1:
            allowed = near_extreme(view, self.least, -1.0, allowed)
        return allowed


def _end_gaps(game: Game, decision: Decision, spots: list[Spot], allowed: list[int]) -> list[float]:
    """How far from the spots each option leaves the unit; empty if none of them moves it."""
    body = locate(game, game.unit(decision.unit_id))
    staying = FAR
    if body.on_table and len(body.models) > 0:
        anchor = anchor_of(body)
        staying = least_gap(spots, anchor.x, anchor.y, anchor.z)
    gaps: list[float] = []
    any_moves = False
    for at in allowed:
        option = decision.options[at]
        moves = _moves_unit(decision, option)
        any_moves = any_moves or moves
        gaps.append(least_gap(spots, option.x, option.y, option.z) if moves else staying)
    return gaps if any_moves else []
