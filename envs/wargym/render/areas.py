"""Ground with holes in it, for pictures: deployment zones, and where a point may be picked."""

from msgspec import Struct

from wargym.core.game import Game
from wargym.core.terrain import NORTH, SOUTH
from wargym.render.scene import Footprint, Size, numbers_of
from wargym.rules.missions.pitched_battle import PitchedBattle, zone_depth
from wargym.rules.missions.vocabulary.board import homes_of, region_of
from wargym.rules.placing import Region, strip


class Patch(Footprint, frozen=True, array_like=True):
    """A `Shape`, with all that is within `gap` of it."""

    gap: Size


class Area(Struct):
    inside: Patch
    outside: list[Patch]


def area_of(region: Region) -> Area:
    holes = [Patch(*numbers_of(ban.shape), ban.gap) for ban in region.banned]
    return Area(Patch(*numbers_of(region.shape), 0.0), holes)


def deployment_areas(game: Game) -> list[list[Area]]:
    """By team. Empty until the zones are chosen, and in a scenario that has its own way."""
    if homes := homes_of(game):
        return [[area_of(region_of(plot)) for plot in home.plots] for home in homes]
    edges = {unit.team: unit.edge for unit in game.units if unit.edge in (NORTH, SOUTH)}
    if game.rules.find(PitchedBattle) is None or len(edges) < 2:
        return []
    return [[area_of(strip(game.table, edges[team], zone_depth(game)))] for team in range(2)]
