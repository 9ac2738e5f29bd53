"""What the enemies do when nobody commands them.

One plan serves a bound horde, which carries it out, and a free one, which is offered it.
"""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.decisions import ENGINE, Appraisal, Decision, Option
from wargym.core.declarations import BEHAVIOUR, PASS
from wargym.core.game import Game
from wargym.core.geometry import FAR
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Choice
from wargym.core.spatial.sight import look
from wargym.core.terrain import NO_PIECE, NO_SAVE, Piece
from wargym.core.units import NO_SEAT, NOBODY, Unit
from wargym.rules.assault.charges import (
    CHARGE,
    CHARGE_AT,
    Charge,
    can_charge,
    charge,
    may_charge_at,
    offer_charges,
)
from wargym.rules.assault.hit_and_run import BREAK_OFF, ESCAPE
from wargym.rules.assault.melee import STRIKE
from wargym.rules.assault.results import CONSOLIDATE
from wargym.rules.morale.fall_back import REGROUP
from wargym.rules.morale.leadership import MORALE
from wargym.rules.movement.destinations import ADVANCE, INTO_COVER, MoveMenu
from wargym.rules.movement.phase import MOVE, RUN, START_RUN, Run, allowance, follow_option
from wargym.rules.movement.space import anchor_of, in_order
from wargym.rules.movement.travel import (
    log_position,
    plan_move,
    roll_distance,
    start_move,
    travel,
)
from wargym.rules.shooting.phase import FIRE, SHOOT, ShootingSequence, can_shoot, offer_shots, shoot
from wargym.rules.shooting.targeting import EYE, can_see
from wargym.rules.units.characters import JOIN
from wargym.rules.wounds.attacks import GO_TO_GROUND
from wargym.scenarios.last_stand.sides import HEROES, HORDE

HORDE_MODE: Final = Choice(
    "horde", ["bound", "free"], "Whether enemies follow their behaviour, or have a seat.", HOUSE
)
ASSAULT: Final = "assault-behaviour"
RANGED: Final = "ranged-behaviour"
ACTIONS: Final = {"movement": MOVE, "shooting": SHOOT, "assault": CHARGE}
TIED: Final = 0.01  # distances that differ by less are the same


def _break_tie(game: Game, count: int) -> int:
    """Which of several equally close things. A plan rolls nothing, and takes the first."""
    if count < 2 or game.planning:
        return 0
    choice = game.dice.roll(HORDE, count) - 1
    game.log(game.rule(Horde), NOBODY, "A die breaks a {a}-way tie", count)
    return choice


def closest(game: Game, unit: Unit, heroes: list[Unit], in_sight: bool) -> list[int]:
    """The ids of the equally closest of some heroes or demons, or of those that it sees."""
    gaps = [unit.gap(hero) for hero in heroes]
    tied: list[int] = []
    least = FAR
    for index in in_order(gaps):
        if gaps[index] > least + TIED:
            break
        if not in_sight or can_see(game, unit, heroes[index]):
            least = min(least, gaps[index])
            tied.append(heroes[index].id)
    return tied


def _point_of(unit: Unit, hero: Unit) -> tuple[float, float]:
    anchor = anchor_of(unit)
    model = hero.nearest_to(anchor.x, anchor.y) if hero.id >= 0 else anchor
    return model.x, model.y


def is_in_cover(game: Game, unit: Unit) -> bool:
    sheltered = 0
    for model in unit.models:
        sheltered += game.table.area_cover(model.x, model.y) < NO_SAVE
    return 2 * sheltered >= len(unit.models)


def _sees(game: Game, unit: Unit, piece: Piece) -> bool:
    shape = piece.shape
    for model in unit.models:
        x, y = shape.rim(model.x, model.y, 0.0)
        eye = model.z + model.profile.height * EYE
        if look(game.table, model.x, model.y, model.z, eye, x, y, 0.0, 1.0, 1.0, piece.id)[0]:
            return True
    return False


def nearest_cover(game: Game, unit: Unit) -> Piece:
    """The nearest area terrain that a unit sees, or NO_PIECE."""
    pieces = game.table.areas
    x, y = unit.centre()
    for index in in_order([piece.shape.distance(x, y) for piece in pieces]):
        if _sees(game, unit, pieces[index]):
            return pieces[index]
    return NO_PIECE


def heading_for(game: Game, unit: Unit, by_sight: bool = True) -> tuple[float, float]:
    """Where its behaviour takes a unit; to where it stands, if it stays."""
    if unit.has(RANGED):
        piece = NO_PIECE if is_in_cover(game, unit) else nearest_cover(game, unit)
        return (piece.shape.x, piece.shape.y) if piece.id >= 0 else _point_of(unit, NOBODY)
    heroes = game.force(HEROES)
    tied = (closest(game, unit, heroes, True) if by_sight else []) or closest(
        game, unit, heroes, False
    )
    return _point_of(unit, game.units[tied[_break_tie(game, len(tied))]] if tied else NOBODY)


def _rule_for(game: Game, unit: Unit) -> Rule:
    return game.rule(RangedBehaviour if unit.has(RANGED) else AssaultBehaviour)


def _blank(decision: Decision) -> Decision:
    return decision.with_options([Option(ENGINE, PASS, decision.sort.passing)])


def _allowed(game: Game, unit: Unit, wished: Decision, rule: Rule) -> list[Option]:
    """The behaviour's options that no other rule vetoes: the first for each target."""
    for other in game.hooks.restricting(wished.sort):
        if other is not game.rule(Horde):
            other.restrict(game, unit, wished)
    firsts: list[Option] = []
    for option in wished.options:
        if option.slot == rule.slot and not (firsts and option.target == firsts[-1].target):
            firsts.append(option)
    return firsts


def _attacks(game: Game, unit: Unit, decision: Decision, heroes: list[Unit]) -> list[Option]:
    """Its shots or charges at the closest of some heroes, passing over any that are vetoed."""
    rule = _rule_for(game, unit)
    shooting = decision.kind == SHOOT.name
    while heroes:
        targets = closest(game, unit, heroes, shooting)
        wished = _blank(decision)
        if shooting:
            offer_shots(game, rule, unit, wished, targets, FIRE)
        else:
            offer_charges(game, rule, unit, wished, targets, CHARGE_AT)
        if len(wished.options) == 1:
            break
        allowed = _allowed(game, unit, wished, rule)
        if allowed:
            return allowed
        heroes = [hero for hero in heroes if hero.id not in targets]
    return []


def _shots(game: Game, unit: Unit, decision: Decision) -> list[Option]:
    if unit.has("fleet") and unit.is_free and not unit.has(RANGED):
        fleet = game.rule(FleetBehaviour)
        wished = _blank(decision)
        wished.add(fleet, START_RUN)
        runs = _allowed(game, unit, wished, fleet)
        if runs:
            return runs
    if not can_shoot(unit):
        return []
    return _attacks(game, unit, decision, [h for h in game.force(HEROES) if not h.locked])


def _moves(game: Game, unit: Unit, decision: Decision) -> list[Option]:
    """Its move; or else one that another rule compels, such as closing ranks."""
    kind = decision.kind
    rule = _rule_for(game, unit)
    wished = _blank(decision)
    x, y = heading_for(game, unit, kind != CONSOLIDATE.name)
    if anchor_of(unit).gap_to(x, y) > 0.0:
        menu = MoveMenu(game, rule, wished, plan_move(game, unit, kind, allowance(decision)))
        menu.formations = 1
        menu.add(INTO_COVER if unit.has(RANGED) else ADVANCE, x, y)
    return _allowed(game, unit, wished, rule) or wished.options[:1]


def plan(game: Game, unit: Unit, decision: Decision) -> Option:
    """The option that a unit's behaviour gives it, with the tag that a player's would have."""
    options: list[Option] = []
    if decision.kind == SHOOT.name:
        options = _shots(game, unit, decision)
    elif decision.kind == CHARGE.name:
        if unit.has(ASSAULT) and can_charge(game, unit):
            heroes = [hero for hero in game.force(HEROES) if may_charge_at(unit, hero.id)]
            options = _attacks(game, unit, decision, heroes)
    elif unit.is_free:
        options = _moves(game, unit, decision)
    return options[_break_tie(game, len(options))] if options else Option(ENGINE, PASS, "")


def obey(game: Game, unit: Unit, decision: Decision) -> None:
    """Plan with the dice, and do it."""
    option = plan(game, unit, decision)
    if option.slot == ENGINE:
        return
    rule = game.rules.listed[option.slot]
    kind = decision.kind
    if option.sort is START_RUN:
        _run(game, rule, unit)
    elif kind == SHOOT.name:
        game.note(rule, unit, "shoots at {name}", name=option.subject)
        shoot(game, unit, option.data, option.target)
    elif kind == CHARGE.name:
        game.note(rule)
        charge(game, game.rule(Charge), start_move(game, unit, "charge"), option.target)
    elif rule is _rule_for(game, unit):
        follow_option(game, rule, start_move(game, unit, kind, allowance(decision)), option)
    else:
        rule.choose(game, unit, decision, option)


def _run(game: Game, rule: Rule, unit: Unit) -> None:
    unit.ran = True
    unit.may_charge = False
    distance = roll_distance(game, start_move(game, unit, "run"))
    game.note(game.rule(Run), unit, 'may move up to {a}"', int(distance))
    x, y = heading_for(game, unit, False)
    travel(game, start_move(game, unit, "run", distance), x, y)
    game.note(rule)
    log_position(game, rule, unit, "runs to")


@mypyc_attr(allow_interpreted_subclasses=True)
class Behaviour(Rule):
    """A rule whose option is a plan."""

    origin = WRITTEN

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        obey(game, unit, decision)

    def appraise(
        self, game: Game, unit: Unit, decision: Decision, option: Option, guess: Appraisal
    ) -> None:
        if option.target >= 0:
            usual = game.rule(ShootingSequence if decision.kind == SHOOT.name else Charge)
            usual.appraise(game, unit, decision, option, guess)


@mypyc_attr(allow_interpreted_subclasses=True)
class AssaultBehaviour(Behaviour):
    id = "ls.behaviour.assault"
    text = (
        "The unit makes a full move at the closest hero that it sees, shoots the closest that it "
        "sees, and assaults the closest, within the usual limits. It consolidates at the nearest."
    )
    ruling = (
        "With no hero in sight it makes for the closest. It shoots even when that forbids its "
        "charge, and passes over heroes in melee. Ties go by the dice."
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class FleetBehaviour(Behaviour):
    id = "ls.behaviour.fleet"
    text = "An Assault unit with Fleet always runs at the closest hero instead of shooting."


@mypyc_attr(allow_interpreted_subclasses=True)
class RangedBehaviour(Behaviour):
    id = "ls.behaviour.ranged"
    text = (
        "The unit moves to the nearest cover that it sees, or stays if it is in cover. It fires "
        "at the closest hero that it sees, never assaults, and consolidates towards cover."
    )
    ruling = (
        "Cover means area terrain, and a unit is in it if half its models are. With no cover in "
        "sight it stays."
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class Horde(Rule):
    id = "ls.behaviour.horde"
    origin = HOUSE
    standing = True
    text = (
        "A bound horde follows its behaviour, and never goes to ground. A free horde has a seat, "
        "which orders each unit and can always order it to do as a bound one would. Behaviour "
        "does nothing that another rule forbids."
    )
    settings = (HORDE_MODE,)
    kinds = (
        MOVE,
        SHOOT,
        CHARGE,
        CONSOLIDATE,
        REGROUP,
        RUN,
        STRIKE,
        GO_TO_GROUND,
        JOIN,
        MORALE,
        BREAK_OFF,
        ESCAPE,
    )

    def before_action(self, game: Game, unit: Unit) -> None:
        """A bound unit skips the decision, unless a later rule may yet take its action away."""
        listeners = game.hooks.before_action
        is_last = listeners[len(listeners) - 1] is self
        if unit.seat == NO_SEAT and is_last and not unit.done and game.phase in ACTIONS:
            unit.done = True
            game.steps += 1
            obey(game, unit, Decision(ACTIONS[game.phase], NO_SEAT, unit.id, 0, None))

    def restrict(self, game: Game, unit: Unit, decision: Decision) -> None:
        kind = decision.kind
        options = decision.options
        is_move = kind == MOVE.name or kind == CONSOLIDATE.name or kind == REGROUP.name
        if unit.team != HORDE or (len(options) < 2 and not (is_move and unit.is_free)):
            return
        if is_move or kind == SHOOT.name or kind == CHARGE.name:
            was = game.planning
            game.planning = True
            option = plan(game, unit, decision)
            game.planning = was
            option.slot = _rule_for(game, unit).slot
            option.sort = BEHAVIOUR
            option.text = BEHAVIOUR.text + (f": {option.text}" if option.target >= 0 else "")
        else:
            option = Option(self.slot, BEHAVIOUR, BEHAVIOUR.text)
            option.data = options.copy()
        options.insert(1, option)

    def choose(self, game: Game, unit: Unit, decision: Decision, option: Option) -> None:
        """Heroes that a model can strike are all as close. Anything else it declines."""
        others: list[Option] = option.data
        taken = others[_break_tie(game, len(others)) if decision.kind == STRIKE.name else 0]
        if taken.slot >= 0:
            game.rules.listed[taken.slot].choose(game, unit, decision, taken)
