"""Options in a player's words: where each leads, what it costs and what it is likely to do."""

import math
from collections import Counter
from statistics import fmean
from typing import Final

from msgspec import Struct

from wargym.core.decisions import Appraisal, Decision, Option
from wargym.core.declarations import ATTACKING, MOVING, SPECIAL
from wargym.core.game import Game
from wargym.core.profiles import Profile, Weapon
from wargym.core.terrain import NO_SAVE, STOREY, Zone
from wargym.core.units import Unit
from wargym.render.guides.guide import guide_of, with_inches
from wargym.render.statlines import statline_of, weapon_text
from wargym.rules.codex import orders
from wargym.rules.codex.marines import GIVE_WAY
from wargym.rules.described import DescribedRule
from wargym.rules.missions.pitched_battle import DEPLOY
from wargym.rules.morale.leadership import MoraleTest
from wargym.rules.movement.destinations import ADVANCE, FLANK, FREE_MOVE, RETREAT, TO_OBJECTIVE
from wargym.rules.movement.phase import MOVE
from wargym.rules.movement.space import anchor_of
from wargym.rules.shooting.loadouts import shots_of
from wargym.rules.shooting.phase import FIRE, ShootingSequence
from wargym.rules.shooting.targeting import bearing
from wargym.rules.vehicles.armour import FACE_AWAY, FACE_ENEMY, POP_SMOKE
from wargym.rules.wounds.saves import DIVE
from wargym_training.play.notes import morale_odds, speed_warning
from wargym_training.play.previews import preview_of

BEARINGS: Final = "east south-east south south-west west north-west north north-east".split()  # noqa: SIM905
THIRDS: Final = [
    ["north-west", "north", "north-east"],
    ["west", "middle", "east"],
    ["south-west", "south", "south-east"],
]
# By tag, where a rule's own text covers much else.
EFFECTS: Final = {
    FACE_ENEMY.name: "this shows the enemy its front armour, which is usually the thickest",
    FACE_AWAY.name: "this shows the enemy its rear armour",
    POP_SMOKE.name: "once a game, in place of firing: a 4+ save against shots in the enemy's turn",
    GIVE_WAY.name: "it falls back with no roll, and an enemy that it is fighting may catch it",
    orders.BRING_IT_DOWN.name: "it fires at once at a vehicle or monster, and re-rolls misses",
    orders.MY_TARGET.name: "it fires at once, and the target re-rolls passed cover saves",
    orders.GET_BACK.name: "it regroups, or gets up from the ground",
    orders.RANK_FIRE.name: "it fires at once, with one more shot for each lasgun",
    orders.INCOMING.name: "it goes to ground, for +2 to its cover save, and cannot act",
    orders.MOVE_MOVE.name: "it runs at once, the highest of three dice",
}
STRAIGHT: Final = 0.85  # the share of a move that must bring its goal nearer, to head for it


class Wording(Struct):
    """An option's title, and the facts that go under it.

    `formation` is "close" or "spread" where options of its sort come in both, and else empty.
    One that `leaves` heads for the unit's way off the table, and is listed first.
    """

    title: str
    facts: list[str]
    formation: str
    leaves: bool


def _own_goal(game: Game, decision: Decision) -> Zone | None:
    """The zone that the scenario gives the deciding unit to make for."""
    unit = game.unit(decision.unit_id)
    own = game.rules.scenario.objective(game, unit) if unit.on_table else None
    return next((zone for zone in game.table.zones if zone.shape is own), None)


def _named(game: Game, zone: Zone) -> str:
    name = guide_of(game.rules).word_for(zone.name)
    return name if name.startswith("the ") or name[-1:].isdigit() else f"the {name}"


def _heads_out(game: Game, decision: Decision, option: Option) -> bool:
    goal = _own_goal(game, decision)
    if not (goal and option.has_place and option.sort.family == MOVING) or goal.is_objective:
        return False
    anchor = anchor_of(game.unit(decision.unit_id))
    gain = goal.shape.distance(anchor.x, anchor.y) - goal.shape.distance(option.x, option.y)
    return gain > STRAIGHT * math.dist((anchor.x, anchor.y), (option.x, option.y))


def _landing(game: Game, decision: Decision, option: Option) -> tuple[float, float]:
    """A unit that does not fit round the point where it is to deploy goes to the nearest room."""
    spots = preview_of(game, decision, option).bases if decision.kind == DEPLOY.name else []
    if not (spots and option.has_place) or any(
        math.dist((x, y), (option.x, option.y)) <= r + 1.0 for x, y, r in spots
    ):
        return option.x, option.y
    return fmean(x for x, _, _ in spots), fmean(y for _, y, _ in spots)


def _title(game: Game, decision: Decision, option: Option, x: float, y: float) -> str:
    if not option.has_place:
        guns = dict.fromkeys(gun.name for gun in _guns(option))
        is_bare = option.sort is FIRE and guns and " with " not in option.label
        return f"{option.label}, with {', '.join(guns)}" if is_bare else option.label
    unit, table = game.unit(decision.unit_id), game.table
    if unit.on_table and (option.sort.family == MOVING or option.target >= 0):
        anchor = anchor_of(unit)
        east, south = option.x - anchor.x, option.y - anchor.y
        way = BEARINGS[round(math.atan2(south, east) / math.tau * 8) % 8]
        where = f'{math.hypot(east, south):.1f}" {way}'
    else:
        row, column = int(3 * y / table.depth), int(3 * x / table.width)
        third = THIRDS[min(2, max(0, row))][min(2, max(0, column))]
        where = f"in the table's {third} ({x:.0f}, {y:.0f})"
    what = f"{option.text} {option.subject}".strip().removesuffix(" at")
    has_no_foe = option.sort in (ADVANCE, RETREAT) and not game.enemies(unit)
    if option.text == FREE_MOVE or has_no_foe or "at an angle" in what:
        what = "move"
    is_plain = what == "move" or option.sort in (ADVANCE, RETREAT, FLANK)
    is_bound = option.text == TO_OBJECTIVE.text or (is_plain and _heads_out(game, decision, option))
    if is_bound and (goal := _own_goal(game, decision)):
        what = f"make for {_named(game, goal)}"
    extras = [where, "spread out" * option.spread, option.detail and f"with {option.detail}"]
    return f"{what}: " + ", ".join(filter(None, extras))


def _place_facts(game: Game, decision: Decision, option: Option, x: float, y: float) -> list[str]:
    table, unit = game.table, game.unit(decision.unit_id)
    facts = [f"on floor {option.z / STOREY:.0f}"] if option.z >= STOREY else []
    if (cover := table.area_cover(x, y)) < NO_SAVE:
        facts.append(f"in {cover}+ cover")
    if option.rough:
        facts.append("terrain may slow it")
    if (x, y) != (option.x, option.y):
        facts.append("the nearest place to its mark with room for all of it")
    if decision.sort is MOVE and unit.on_table:
        anchor = anchor_of(unit)
        facts += filter(None, [speed_warning(unit, math.dist((anchor.x, anchor.y), (x, y)))])
    own = _own_goal(game, decision)
    exits = [own] if own and not own.is_objective else []
    if goals := exits or [zone for zone in table.zones if zone.is_objective]:
        goal = min(goals, key=lambda zone: zone.shape.distance(x, y))
        gap = goal.shape.distance(x, y)
        if decision.unit_id < 0:  # markers are kept apart by their middles
            gap = math.dist((goal.shape.x, goal.shape.y), (x, y))
        name = _named(game, goal)
        facts.append(f'{gap:.0f}" from {name}' if gap >= 0.5 else f"at {name}")
    enemies = game.force(1 - game.rules.seats[decision.seat_index].team)
    if gaps := [model.gap_to(x, y) for enemy in enemies for model in enemy.models]:
        facts.append(f'{min(gaps):.0f}" from the enemy')
    return [", ".join(facts)] if facts else []


def _guns(option: Option) -> list[Weapon]:
    items = option.data if isinstance(option.data, list) else []
    return [item for item in items if isinstance(item, Weapon)]


def _main_guns(game: Game, unit: Unit, target: int) -> str:
    """What a squad fires where no gun is named: each model's first that can reach."""
    fired = Counter(
        attack.weapon.name
        for model in unit.models
        for attack in shots_of(game, unit, model, [], target, *bearing(game, unit, model, target))
    )
    return "fires " + ", ".join(f"{name} ({count})" for name, count in fired.items())


def _odds(game: Game, decision: Decision, option: Option) -> list[str]:
    """Only an attack's appraisal is in wounds. Others merely rank their options."""
    if option.sort is not DIVE and option.sort.family != ATTACKING and option.target < 0:
        return []
    if option.sort in orders.ORDERS:
        return ["you pick the target after the test"]
    guess = Appraisal()
    rule = game.rules.by_slot[option.slot]
    rule.appraise(game, game.unit(decision.unit_id), decision, option, guess)
    facts = []
    if guess.damage > 0.0 and game.unit(option.target).is_vehicle:
        if guess.finishes < 0.01:
            facts.append("it may damage it, but is most unlikely to destroy it")
    elif guess.damage > 0.0:
        facts.append(f"deals about {guess.damage:.2g} wounds")
    elif (guess.worth > 0.0 or _guns(option)) and option.sort.family == ATTACKING:
        facts.append("no harm expected")
    if guess.finishes >= 0.01:
        facts.append(f"about {min(guess.finishes, 0.99):.0%} chance to destroy it")
    if abs(guess.risk) >= 0.01:
        verb = "costs" if guess.risk > 0.0 else "spares"
        facts.append(f"{verb} you about {abs(guess.risk):.2g} wounds")
    return [", ".join(facts)] if facts else []


def _line(item: str | Profile | Weapon) -> str:
    if isinstance(item, Weapon):
        return f"{item.name}: {weapon_text(item)}"
    if isinstance(item, Profile):
        stats = " ".join(name + value for name, value in statline_of(item).stats)
        return "; ".join([stats, *map(_line, item.weapons)])
    return item


def _facts(game: Game, decision: Decision, option: Option, x: float, y: float) -> list[str]:
    if option.slot < 0:
        return []
    rule, facts = game.rules.by_slot[option.slot], []
    if option.cost:
        purse = next((c for c in game.rules.counters if c.is_spent), None)
        has = purse and f" of your {game.count(purse, decision.seat_index)} ({purse.text})"
        facts.append(f"costs {option.cost}{has or ''}")
    facts += _odds(game, decision, option)
    if option.has_place:
        facts += _place_facts(game, decision, option, x, y)
    if option.tag in EFFECTS:
        facts.append(
            "if it passes a Leadership test, " * (option.sort in orders.ORDERS)
            + EFFECTS[option.tag]
        )
    elif isinstance(rule, MoraleTest):
        facts.append(morale_odds(game, decision))
    elif told := guide_of(game.rules).facts(game, decision, option):
        facts += told
    elif isinstance(rule, DescribedRule):
        facts += map(_line, rule.describe(game, decision, option))
    elif isinstance(rule, ShootingSequence) and not option.data:
        facts.append(_main_guns(game, game.unit(decision.unit_id), option.target))
    elif isinstance(option.data, list):
        facts += dict.fromkeys(map(_line, _guns(option)))
    elif option.sort.family == SPECIAL and not option.has_place:
        # Where one rule offers them all, its text would only be repeated.
        if sum(other.slot == option.slot for other in decision.options) == 1:
            facts.append(with_inches(rule.text))
    return [fact for fact in facts if fact]


def wordings(game: Game, decision: Decision, options: list[Option]) -> list[Wording]:
    twin = game.clone()  # so that no rule's guess can change the game
    twin.planning = True
    both = {o.tag for o in options if o.spread} & {o.tag for o in options if not o.spread}
    return [
        Wording(
            _title(twin, decision, o, *place),
            _facts(twin, decision, o, *place),
            "" if o.tag not in both else "spread" if o.spread else "close",
            _heads_out(twin, decision, o),
        )
        for o, place in [(o, _landing(game, decision, o)) for o in options]
    ]
