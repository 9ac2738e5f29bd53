"""The places that a unit is offered when it deploys."""

import math
from typing import Final

from wargym.core.decisions import Decision, Option
from wargym.core.declarations import MOVING, Tag
from wargym.core.game import Game
from wargym.core.geometry import disc, length
from wargym.core.rule import Rule
from wargym.core.spatial.routing import BERTH
from wargym.core.terrain import NO_SAVE
from wargym.core.units import Unit
from wargym.rules.aiming import aimed_at
from wargym.rules.movement.formation import pitch
from wargym.rules.movement.space import in_order
from wargym.rules.movement.travel import log_position
from wargym.rules.placing import Region, any_spot, free_spot, pack, place_near, survey_table

IN_OPEN: Final = Tag("deploy.ground", "deploy at", MOVING)
IN_COVER: Final = Tag("deploy.cover", "deploy in cover at", MOVING)
GRID_POINTS: Final = 20
MOST_COVER: Final = 6
DISC_OF_SQUAD: Final = 0.45  # a packed squad's radius, in pitches, over the root of its size


def _offer_at(rule: Rule, unit: Unit, decision: Decision, tag: Tag, x: float, y: float) -> None:
    decision.add(rule, tag).at(x, y)
    if len(unit.models) > 1:
        decision.add(rule, tag).at(x, y).spread = True


def _steps(half: float, inset: float, spacing: float) -> list[float]:
    """Offsets across one side of a region, as far out as a unit fits."""
    reach = half - inset
    if reach <= 0.5:
        return [0.0]
    count = max(2, int(2.0 * half / spacing + 0.5))
    return [reach * (2.0 * step / (count - 1) - 1.0) for step in range(count)]


def offer_ground(game: Game, rule: Rule, unit: Unit, decision: Decision, region: Region) -> bool:
    """Offer a grid over a region, and its cover. False if it has no room for even one model."""
    router = survey_table(game, unit)
    shape = region.shape
    before = len(decision.options)
    spacing = math.sqrt(4.0 * shape.half_width * shape.half_depth / GRID_POINTS)
    spacing = max(max(spacing, 2.0), 2.0 * max(shape.half_width, shape.half_depth) / 11.0)
    squad = DISC_OF_SQUAD * pitch(unit, False) * math.sqrt(float(len(unit.models)) - 1.0)
    inset = router.radius + squad + 2.0 * BERTH
    for across in _steps(shape.half_depth, inset, spacing):
        for along in _steps(shape.half_width, inset, spacing):
            x, y = shape.world(along, across)
            found, x, y = free_spot(router, region, x, y, spacing * 0.4)
            if found:
                covered = game.table.area_cover(x, y) < NO_SAVE
                _offer_at(rule, unit, decision, IN_COVER if covered else IN_OPEN, x, y)
    covers = 0
    for piece in game.table.areas:
        x, y = piece.shape.x, piece.shape.y
        if not shape.contains(x, y, -inset):
            x, y = shape.rim(x, y, -min(inset, min(shape.half_width, shape.half_depth)))
        if covers < MOST_COVER and piece.shape.contains(x, y):
            found, x, y = free_spot(router, region, x, y, 2.0)
            if found and piece.shape.contains(x, y):
                _offer_at(rule, unit, decision, IN_COVER, x, y)
                covers += 1
    if len(decision.options) == before:
        found, x, y = any_spot(router, region, shape.x, shape.y)
        if found:
            _offer_at(rule, unit, decision, IN_OPEN, x, y)
    for x, y in aimed_at(game, region, router.radius):
        if router.is_free(x, y) and pack(router, region, unit, x, y, False):
            covered = game.table.area_cover(x, y) < NO_SAVE
            _offer_at(rule, unit, decision, IN_COVER if covered else IN_OPEN, x, y)
    return len(decision.options) > before


def offer_regions(
    game: Game, rule: Rule, unit: Unit, decision: Decision, regions: list[Region]
) -> None:
    """`offer_ground` in each. An option's value is its region's place in the list."""
    for index, region in enumerate(regions):
        before = len(decision.options)
        offer_ground(game, rule, unit, decision, region)
        for option in decision.options[before:]:
            option.value = index


def keep_from_enemies(game: Game, unit: Unit, region: Region, gap: float) -> Region:
    for enemy in game.enemies(unit):
        for model in enemy.models:
            region.avoiding(disc(model.x, model.y, model.radius), gap)
    return region


def take_ground(game: Game, rule: Rule, unit: Unit, option: Option, region: Region) -> bool:
    """Deploy where an option says or, if the whole unit does not fit, at the nearest that does."""
    placed = place_near(game, unit, region, option.x, option.y, option.spread)
    if not placed:
        placed = place_anywhere(game, unit, region, option.x, option.y)
    if placed:
        game.note(rule)
        log_position(game, rule, unit, "deploys at")
    return placed


def place_anywhere(game: Game, unit: Unit, region: Region, x: float, y: float) -> bool:
    """Put a unit on the nearest ground of a region that holds it all. It is slow."""
    router = survey_table(game, unit)
    table = game.table
    points: list[tuple[float, float]] = []
    for column in range(int(table.width / 2.0)):
        for row in range(int(table.depth / 2.0)):
            to_x, to_y = 1.0 + 2.0 * column, 1.0 + 2.0 * row
            if region.admits(to_x, to_y, router.radius) and router.is_free(to_x, to_y):
                points.append((to_x, to_y))
    for index in in_order([length(point[0] - x, point[1] - y) for point in points]):
        to_x, to_y = points[index]
        if pack(router, region, unit, to_x, to_y, False):
            return place_near(game, unit, region, to_x, to_y)
    return False
