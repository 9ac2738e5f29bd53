"""Options in a player's words: where each leads, what it costs and what it is likely to do."""

import math
from typing import Final

from msgspec import Struct

from wargym.core.decisions import ENGINE, Appraisal, Decision, Option
from wargym.core.declarations import ATTACKING, MOVING, PASS, SPECIAL
from wargym.core.game import Game
from wargym.core.profiles import Profile, Weapon
from wargym.core.settings import BASE
from wargym.core.terrain import NO_SAVE, STOREY, Zone
from wargym.render.guides.guide import guide_of, with_inches
from wargym.render.statlines import statline_of, weapon_text
from wargym.rules.described import DescribedRule
from wargym.rules.movement.destinations import FREE_MOVE, TO_OBJECTIVE
from wargym.rules.movement.space import anchor_of
from wargym.rules.shooting.phase import SHOOT
from wargym.rules.vehicles.armour import FACE_AWAY
from wargym.rules.wounds.saves import DIVE

BEARINGS: Final = "east south-east south south-west west north-west north north-east".split()  # noqa: SIM905
THIRDS: Final = [
    ["north-west", "north", "north-east"],
    ["west", "middle", "east"],
    ["south-west", "south", "south-east"],
]


class Wording(Struct):
    """An option's title, and the facts that go under it.

    `formation` is "close" or "spread" where options of its sort come in both, and else empty.
    """

    title: str
    facts: list[str]
    formation: str


def _own_goal(game: Game, decision: Decision) -> Zone | None:
    """The zone that the scenario gives the deciding unit to make for."""
    unit = game.unit(decision.unit_id)
    own = game.rules.scenario.objective(game, unit) if unit.on_table else None
    return next((zone for zone in game.table.zones if zone.shape is own), None)


def _named(game: Game, zone: Zone) -> str:
    name = guide_of(game.rules).word_for(zone.name)
    return name if name.startswith("the ") or name[-1:].isdigit() else f"the {name}"


def _title(game: Game, decision: Decision, option: Option) -> str:
    if not option.has_place:
        return option.label
    unit, table = game.unit(decision.unit_id), game.table
    if unit.on_table and (option.sort.family == MOVING or option.target >= 0):
        anchor = anchor_of(unit)
        east, south = option.x - anchor.x, option.y - anchor.y
        bearing = BEARINGS[round(math.atan2(south, east) / math.tau * 8) % 8]
        where = f'{math.hypot(east, south):.1f}" {bearing}'
    else:
        row, column = int(3 * option.y / table.depth), int(3 * option.x / table.width)
        third = THIRDS[min(2, max(0, row))][min(2, max(0, column))]
        where = f"{third} of the table ({option.x:.0f}, {option.y:.0f})"
    what = "move" if option.text == FREE_MOVE else f"{option.text} {option.subject}".strip()
    if option.text == TO_OBJECTIVE.text and (goal := _own_goal(game, decision)):
        what = f"make for {_named(game, goal)}"
    extras = [where, "spread out" * option.spread, option.detail and f"with {option.detail}"]
    return f"{what}: " + ", ".join(filter(None, extras))


def _place_facts(game: Game, decision: Decision, option: Option) -> list[str]:
    x, y, table = option.x, option.y, game.table
    facts = [f"on floor {option.z / STOREY:.0f}"] if option.z >= STOREY else []
    if (cover := table.area_cover(x, y)) < NO_SAVE:
        facts.append(f"in {cover}+ cover")
    if option.rough:
        facts.append("terrain may slow it")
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


def _odds(game: Game, decision: Decision, option: Option) -> list[str]:
    """Only an attack's appraisal is in wounds. Others merely rank their options."""
    if option.sort is not DIVE and option.sort.family != ATTACKING and option.target < 0:
        return []
    guess = Appraisal()
    rule = game.rules.by_slot[option.slot]
    rule.appraise(game, game.unit(decision.unit_id), decision, option, guess)
    facts = []
    if guess.damage > 0.0 and game.unit(option.target).is_vehicle:
        facts.append(f"does about {min(guess.damage, 1.0):.0%} of the damage that would wreck it")
    elif guess.damage > 0.0:
        facts.append(f"deals about {guess.damage:.2g} wounds")
    elif (guess.worth > 0.0 or _guns(option)) and option.sort.family == ATTACKING:
        facts.append("no harm expected")
    if guess.finishes >= 0.01:
        facts.append(f"{min(guess.finishes, 0.99):.0%} to finish it")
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


def _facts(game: Game, decision: Decision, option: Option) -> list[str]:
    if option.slot < 0:
        return []
    rule, facts = game.rules.by_slot[option.slot], []
    if option.cost:
        purse = next((c for c in game.rules.counters if c.is_spent), None)
        has = purse and f" of your {game.count(purse, decision.seat_index)} ({purse.text})"
        facts.append(f"costs {option.cost}{has or ''}")
    facts += _odds(game, decision, option)
    if option.has_place:
        facts += _place_facts(game, decision, option)
    if option.sort is FACE_AWAY:
        facts.append("this shows the enemy its rear armour")
    if told := guide_of(game.rules).facts(game, decision, option):
        facts += told
    elif isinstance(rule, DescribedRule):
        facts += map(_line, rule.describe(game, decision, option))
    elif isinstance(option.data, list):
        facts += dict.fromkeys(map(_line, _guns(option)))
    elif option.sort.family == SPECIAL and not option.has_place:
        # Where one rule offers them all, its text would only be repeated.
        if sum(other.slot == option.slot for other in decision.options) == 1:
            facts.append(with_inches(rule.text))
    return [fact for fact in facts if fact]


def note_on(game: Game, decision: Decision) -> str:
    """Why options that a player would look for are not there."""
    if decision.sort is SHOOT and all(o.sort.family != ATTACKING for o in decision.options):
        return "No gun that it may fire now has a target in range and sight, so it cannot shoot."
    twin, again = game.clone(), decision.with_options([])
    unit, texts = twin.unit(decision.unit_id), []
    if decision.sort.passing:
        again.options.append(Option(ENGINE, PASS, decision.sort.passing))
    for rule in twin.hooks.offering(decision.sort):
        rule.offer(twin, unit, again)
    for rule in twin.hooks.restricting(decision.sort):
        offered = len(again.options)
        rule.restrict(twin, unit, again)
        if len(again.options) < offered and game.rules.origin_of(rule) != BASE:
            texts.append(rule.text)
    return f"A rule takes some options away: {texts[0]}" if texts else ""


def wordings(game: Game, decision: Decision, options: list[Option]) -> list[Wording]:
    twin = game.clone()  # so that no rule's guess can change the game
    twin.planning = True
    both = {o.tag for o in options if o.spread} & {o.tag for o in options if not o.spread}
    return [
        Wording(
            _title(twin, decision, o),
            _facts(twin, decision, o),
            "" if o.tag not in both else "spread" if o.spread else "close",
        )
        for o in options
    ]
