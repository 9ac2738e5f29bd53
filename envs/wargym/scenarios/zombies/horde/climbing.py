"""What zombies can and cannot climb."""

from typing import Final

from mypy_extensions import mypyc_attr

from wargym.core.game import Game
from wargym.core.geometry import HONEYCOMB, heading
from wargym.core.profiles import Profile
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Number, Switch
from wargym.core.spatial.routing import Router
from wargym.core.units import Model

CLIMB_HEIGHT: Final = Number(
    "climb_height", 2, 0, 20, "The tallest wall that a zombie climbs, in its own heights."
)
ZOMBIES_CLIMB: Final = Switch(
    "zombies_climb", False, "Whether zombies can use ladders.", HOUSE, lever=True
)
AT_LADDER: Final = 1.5
NEAR_LADDER: Final = HONEYCOMB[:19]


def add_high_walls(
    game: Game, router: Router, zombie: Profile, x: float, y: float, reach: float
) -> None:
    tallest = CLIMB_HEIGHT.of(game) * zombie.height
    for piece in game.table.shelters_within(x, y, reach + 2.0 * zombie.radius):
        ground = piece.ground
        if ground.height > tallest and not (ground.area or ground.impassable):
            router.add_wall(piece.shape)


def meets_wall(router: Router, zombie: Model, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a wall that others can cross lay straight ahead, within the move."""
    ux, uy = heading(to_x - zombie.x, to_y - zombie.y)
    for piece in router.table.rough:
        if any(wall is piece.shape for wall in router.walls):
            enter, leave = piece.shape.clip(zombie.x, zombie.y, ux, uy, zombie.radius)
            if enter < leave and leave > 0.0 and enter <= zombie.gap_to(x, y) + 1.0:
                return True
    return False


@mypyc_attr(allow_interpreted_subclasses=True)
class NoClimbing(Rule):
    id = "zb.zombie.climb"
    origin = WRITTEN
    text = "Zombies climb no ladder, and no wall more than twice their height."
    settings = (CLIMB_HEIGHT,)


@mypyc_attr(allow_interpreted_subclasses=True)
class ZombiesClimb(Rule):
    id = "zb.lever.zombies-climb"
    origin = HOUSE
    text = (
        "With zombies_climb, a zombie may take a ladder one floor, for 3 inches, and then stops. "
        "It need not keep 1 from player models to do so."
    )
    settings = (ZOMBIES_CLIMB,)
