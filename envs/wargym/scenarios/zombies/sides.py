"""The two sides. A player model is a unit of one, and a mob of zombies is one unit."""

from typing import Final

from wargym.core.game import Game
from wargym.core.geometry import CONTACT, FAR, Shape, length
from wargym.core.settings import HOUSE, WRITTEN, Choice, Whole
from wargym.core.units import NO_SEAT, NOBODY, Model, Unit

SURVIVORS: Final = 0
HORDE: Final = 1
SURVIVOR: Final = "survivor"  # the players' side

PLAYERS: Final = Whole("players", 2, 1, 4, "The number of players.", HOUSE)
WHO_LEADS: Final = Choice(
    "horde", ["bound", "free"], "Whether zombies follow their rules, or a seat plays them.", HOUSE
)
MISSION: Final = Choice(
    "mission", ["beacons", "escort", "defend", "chase"], "The mission.", WRITTEN
)


def horde_seat(game: Game) -> int:
    return PLAYERS.of(game) if WHO_LEADS.of(game) == "free" else NO_SEAT


def is_token(unit: Unit) -> bool:
    return "token" in unit.traits


def is_standing(unit: Unit) -> bool:
    """On the table, and not lying slain until the end of the phase."""
    return unit.on_table and unit.lead.wounds > 0


def mobs(game: Game) -> list[Unit]:
    return [unit for unit in game.force(HORDE) if not is_token(unit)]


def horde_size(game: Game) -> int:
    count = 0
    for unit in game.force(HORDE):
        count += len(unit.models)
    return count


def zombies_on(game: Game, unit: Unit) -> list[tuple[Unit, Model]]:
    """The zombies in base contact with a player model, each with its mob."""
    found: list[tuple[Unit, Model]] = []
    model = unit.lead
    for id in unit.foes:
        mob = game.units[id]
        for zombie in mob.models:
            if zombie.gap(model) <= CONTACT:
                found.append((mob, zombie))
    return found


def zombies_near(game: Game, shape: Shape, reach: float) -> list[tuple[Unit, Model]]:
    """The zombies with any part of a base within `reach` of a shape, each with its mob."""
    found: list[tuple[Unit, Model]] = []
    for mob in game.force(HORDE):
        if not is_token(mob):
            for zombie in mob.models:
                if gap_to_shape(zombie, shape) <= reach:
                    found.append((mob, zombie))
    return found


def gap_to_shape(model: Model, shape: Shape) -> float:
    """From a base to a shape on the ground, height included."""
    flat = shape.distance(model.x, model.y) - model.radius
    return flat if model.z == 0.0 else length(max(0.0, flat), model.z)


def nearest_survivor(game: Game, model: Model) -> Unit:
    best = NOBODY
    least = FAR
    for unit in game.force(SURVIVORS):
        gap = model.gap(unit.lead)
        if gap < least:
            best, least = unit, gap
    return best


def rounded_up(count: int, each: int) -> int:
    return (count + each - 1) // each
