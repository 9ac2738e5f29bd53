"""Where zombies come from: tokens and spawn points."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Move
from wargym.core.declarations import Counter
from wargym.core.game import Game
from wargym.core.geometry import FAR, HONEYCOMB
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Number, Whole
from wargym.core.spatial.routing import BERTH
from wargym.core.units import NOBODY, Model, Unit
from wargym.rules.movement.travel import spelt_place
from wargym.rules.shooting.targeting import sees
from wargym.scenarios.zombies.battlefield import zones_named
from wargym.scenarios.zombies.forces import roster_of
from wargym.scenarios.zombies.horde.movement import FRESH, zombie_router
from wargym.scenarios.zombies.horde.neighbours import Occupancy, add_mob, disband, regroup
from wargym.scenarios.zombies.rolls import dice_setting, roll_dice
from wargym.scenarios.zombies.sides import HORDE, SURVIVORS, horde_size, is_token

REVEAL_DICE: Final = dice_setting("reveal_dice", "3d3", "The zombies in a token.")
SPAWN_DICE: Final = dice_setting("spawn_dice", "3d3", "The zombies from a spawn point each turn.")
SPOT_RANGE: Final = Number("spot_range", 18, 0, 120, "A player's move reveals tokens within this.")
LURCH_RANGE: Final = Number("lurch_range", 12, 0, 120, "A token's move reveals it within this.")
SPAWN_FROM: Final = Whole(
    "spawn_from_turn", None, 1, 40, "Spawn points wake in this turn at the latest.", HOUSE, True
)
MAX_ZOMBIES: Final = Whole("max_zombies", 600, 1, 2000, "The most zombies on the table.", HOUSE)
TURNED_AWAY: Final = Counter("turned_away", "zombies and markers that found no room", 20.0)

SPAWN_POINT: Final = "spawn point"
USUAL_CLUMP: Final = 5.0  # as a radius
CLUMP_GAP: Final = 0.04  # near enough to count as base contact


def turn_away(game: Game, count: int, what: str) -> None:
    game.add_count(TURNED_AWAY, count)
    game.note(game.rule(Limit), NOBODY, "There is no room for {a} {name}(s)", count, name=what)


def raise_zombies(game: Game, x: float, y: float, count: int, clearance: float) -> list[Model]:
    """Zombies packed round a point, each `clearance` or more from every player model."""
    profile = roster_of(game).zombie
    room = min(count, MAX_ZOMBIES.of(game) - horde_size(game))
    occupancy = Occupancy(game, x, y, USUAL_CLUMP)
    router = zombie_router(game, profile, x, y, 0.0, FAR, clearance)
    pitch = 2.0 * profile.radius + CLUMP_GAP
    zombies: list[Model] = []
    zombie = Model(game.next_model_id, profile)
    for dx, dy in HONEYCOMB:
        if len(zombies) >= room:
            break
        zombie.put(x + dx * pitch, y + dy * pitch)
        if occupancy.has_room(zombie, zombie.x, zombie.y, 0.0) and router.is_free(
            zombie.x, zombie.y
        ):
            zombies.append(zombie)
            game.next_model_id += 1
            zombie = Model(game.next_model_id, profile)
    return zombies


def _in_sight(game: Game, unit: Unit, token: Unit, reach: float) -> bool:
    return unit.lead.gap(token.lead) <= reach and sees(game, unit, unit.lead, token.lead)


@mypyc_attr(allow_interpreted_subclasses=True)
class Reveal(Rule):
    id = "zb.token.reveal"
    origin = WRITTEN
    text = (
        "A token becomes 3D3 zombies when a player model ends a move in sight of it within 18, or "
        "when it ends its own in sight of one within 12. The rest clump behind its place."
    )
    ruling = "The 3D3 includes the token. Zombies revealed by their own move have had that move."
    settings = (REVEAL_DICE, SPOT_RANGE, LURCH_RANGE)
    marks = (FRESH,)

    def moved(self, game: Game, move: Move) -> None:
        unit = move.unit
        if unit.team == SURVIVORS:
            for token in game.force(HORDE):
                if is_token(token) and _in_sight(game, unit, token, SPOT_RANGE.of(game)):
                    self._reveal(game, token)
        elif is_token(unit):
            for survivor in game.force(SURVIVORS):
                if _in_sight(game, survivor, unit, LURCH_RANGE.of(game)):
                    self._reveal(game, unit)
                    return

    def _reveal(self, game: Game, token: Unit) -> None:
        count = roll_dice(game, REVEAL_DICE, HORDE)
        spot = token.lead
        nearest = FAR
        for unit in game.force(SURVIVORS):
            nearest = min(nearest, unit.lead.gap_to(spot.x, spot.y))
        disband(game, token)
        clearance = max(1.0, nearest - roster_of(game).zombie.radius - BERTH)
        zombies = raise_zombies(game, spot.x, spot.y, count, clearance)
        for zombie in zombies:
            game.mark_model(zombie, FRESH, token.id + 1)
        name = add_mob(game, zombies).name if zombies else "nothing"
        game.note(self, token, "is revealed as {a} zombies: {name}", count, name=name)
        if len(zombies) < count:
            turn_away(game, count - len(zombies), "zombie")


@mypyc_attr(allow_interpreted_subclasses=True)
class Spawn(Rule):
    id = "zb.spawn"
    origin = WRITTEN
    text = "Once every token has been revealed, each spawn point adds 3D3 zombies."
    ruling = "It does so every turn, as the zombies' Movement phase starts, and they then move."
    settings = (SPAWN_DICE,)

    def phase_started(self, game: Game) -> None:
        if game.phase == "movement" and game.active == HORDE and not _tokens_remain(game):
            spawn(game, self)


@mypyc_attr(allow_interpreted_subclasses=True)
class EarlySpawn(Rule):
    id = "zb.lever.spawn-from-turn"
    origin = HOUSE
    text = "With spawn_from_turn, spawn points wake in that turn even if tokens remain."
    settings = (SPAWN_FROM,)

    def applies(self, settings: dict[str, Any]) -> bool:
        return settings[SPAWN_FROM.name] is not None

    def phase_started(self, game: Game) -> None:
        due = game.turn >= SPAWN_FROM.of(game)
        if game.phase == "movement" and game.active == HORDE and due and _tokens_remain(game):
            spawn(game, self)


def _tokens_remain(game: Game) -> bool:
    return any(is_token(unit) for unit in game.force(HORDE))


def spawn(game: Game, rule: Rule) -> None:
    for point in zones_named(game.table, SPAWN_POINT):
        count = roll_dice(game, SPAWN_DICE, HORDE)
        zombies = raise_zombies(game, point.x, point.y, count, 1.0)
        mob = add_mob(game, zombies) if zombies else NOBODY
        where = spelt_place(game, point.x, point.y)
        game.note(rule, mob, "{a} zombies come from the spawn point at {name}", count, name=where)
        if len(zombies) < count:
            turn_away(game, count - len(zombies), "zombie")
    regroup(game)


@mypyc_attr(allow_interpreted_subclasses=True)
class Limit(Rule):
    id = "zb.limit"
    origin = HOUSE
    text = (
        "A zombie past max_zombies, or with no room within about 12 of its token or spawn point, "
        "never appears. Each one is logged and counted."
    )
    settings = (MAX_ZOMBIES,)
    counters = (TURNED_AWAY,)
