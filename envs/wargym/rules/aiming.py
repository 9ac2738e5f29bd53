"""How a rule that puts things down lets a person pick any point, besides those that it offers.

`game.aim` is set only in the copy of a game that `free_choices` puts a question to again.
"""

from typing import Final

from wargym.core.game import Game
from wargym.rules.placing import Region

OPEN_GROUND: Final = "open ground"  # remembers the regions from which a point may be picked


def aimed_at(game: Game, region: Region, radius: float) -> list[tuple[float, float]]:
    """The point that a person has picked, if a base there is in the region; or else nothing."""
    aim = game.aim
    if aim is None:
        return []
    known: list[Region] = game.recall(OPEN_GROUND, [])
    game.remember(OPEN_GROUND, [*known, region])
    return [(aim[0], aim[1])] if region.admits(aim[0], aim[1], radius) else []
