"""Properties of shapes, routes, sight and the placing of squads."""

import math
import random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.table import WALL, Table, dummy
from wargym.core.geometry import Shape, disc, rectangle, template_gap
from wargym.core.spatial.discs import Discs
from wargym.core.spatial.routing import Router
from wargym.core.spatial.sight import look
from wargym.core.terrain import Ground, Piece
from wargym.core.terrain import Table as Board
from wargym.rules.landscape import CITY, scatter_terrain
from wargym.rules.movement.phase import MOVE
from wargym.rules.movement.space import is_coherent
from wargym.rules.placing import place_near, whole_table

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=100)
FEW = settings(SEEDED, max_examples=40)
SLACK = 1e-4


def inches(low, high):
    return st.integers(round(low * 100), round(high * 100)).map(lambda value: value / 100)


points = st.tuples(inches(12, 36), inches(12, 36))
bearings = st.integers(0, 359).map(math.radians).map(lambda a: (math.cos(a), math.sin(a)))


@st.composite
def shapes(draw):
    x, y = draw(points)
    wide, deep = draw(inches(0.2, 4)), draw(inches(0.2, 4))
    return disc(x, y, wide) if draw(st.booleans()) else Shape(x, y, wide, deep, *draw(bearings))


def outline(shape, steps=100):
    """Points round a shape, no more than 0.1 apart."""
    if shape.is_round:
        angles = [2 * math.pi * step / (4 * steps) for step in range(4 * steps)]
        return [shape.world(shape.bound * math.cos(a), shape.bound * math.sin(a)) for a in angles]
    wide, deep = shape.half_width, shape.half_depth
    shares = [2 * step / steps - 1 for step in range(steps + 1)]
    sides = [[(t * wide, s * deep), (s * wide, t * deep)] for t in shares for s in (-1, 1)]
    return [shape.world(*point) for pair in sides for point in pair]


def board(ground, pieces):
    return Board(48.0, 48.0, [Piece(i, ground, shape) for i, shape in enumerate(pieces)], [])


@SEEDED
@given(shapes(), points)
def test_distance_and_rim_find_the_nearest_point_of_the_outline(shape, point):
    nearest = min(math.dist(point, other) for other in outline(shape))
    assert math.dist(point, shape.rim(*point, 0.0)) == pytest.approx(nearest, abs=0.05)
    expected = 0 if shape.contains(*point) else nearest
    assert shape.distance(*point) == pytest.approx(expected, abs=0.05)


@SEEDED
@given(shapes(), shapes())
def test_the_gap_between_shapes_is_that_between_their_nearest_points(first, second):
    pairs = [(first, second), (second, first)]
    nearest = min(a.distance(*point) for a, b in pairs for point in outline(b))
    assert first.gap(second) == pytest.approx(nearest, abs=0.05)
    assert second.gap(first) == pytest.approx(first.gap(second))


@SEEDED
@given(shapes(), inches(-4, 4), inches(-4, 4), bearings, inches(0, 2))
def test_a_line_is_inside_a_shape_just_between_its_two_crossings(shape, dx, dy, way, margin):
    x, y = shape.x + dx, shape.y + dy
    enter, leave = shape.clip(x, y, *way, margin)
    for step in range(-60, 60):
        along = step / 4
        at = x + way[0] * along, y + way[1] * along
        if shape.contains(*at, margin - SLACK):
            assert enter < along < leave
        elif not shape.contains(*at, margin + SLACK):
            assert not enter < along < leave


@pytest.mark.parametrize(
    ("along", "across", "gap"),
    [(0, 0, 0), (-1, 0, 1), (8.25, 0, 0), (9.25, 0, 1), (6.875, 2.375, 1), (6.875, -1.375, 0)],
)
def test_the_flame_template_is_a_teardrop(along, across, gap):
    assert template_gap(float(along), float(across)) == pytest.approx(gap, abs=0.03)


@SEEDED
@given(st.lists(shapes(), max_size=8), points, points)
def test_a_table_gives_each_pieces_own_distance(pieces, first, second):
    table = board(WALL, pieces)
    for point in (first, second, second, first):
        assert list(table.distances(*point)) == pytest.approx([s.distance(*point) for s in pieces])


@FEW
@given(st.integers(0, 150), st.randoms(use_true_random=True), inches(0.1, 30))
def test_filing_discs_in_bands_changes_no_answer(count, rng, spread):
    def place():
        return rng.uniform(-spread, spread), rng.uniform(-spread, spread)

    discs, each = Discs(), [(*place(), rng.uniform(0.2, 3)) for _ in range(count)]
    alone = [Discs() for _ in each]
    for one, numbers in zip(alone, each, strict=True):
        discs.add(*numbers)
        one.add(*numbers)
    for _ in range(12):
        (x, y), angle, limit, hit = place(), rng.uniform(0, 7), 9.0, None
        way, hull = (math.cos(angle), math.sin(angle)), rectangle(x, y, x + 4, y + 2)
        for one, numbers in zip(alone, each, strict=True):
            limit, stopped = one.cast(x, y, *way, 0.5, limit, 0.02)
            hit = hit if stopped < 0 else numbers
        reached, stopped = discs.cast(x, y, *way, 0.5, 9.0, 0.02)
        assert (reached, None if stopped < 0 else discs.disc(stopped)) == (limit, hit)
        assert discs.touch(x, y, 0.5) == any(one.touch(x, y, 0.5) for one in alone)
        assert discs.under(hull) == any(one.under(hull) for one in alone)
    assert (discs.bands is None) == (count <= 3)


@FEW
@given(st.lists(shapes(), max_size=40), st.lists(points, min_size=10, max_size=10))
def test_area_cover_is_that_of_any_piece_at_the_point(woods, places):
    table = board(Ground("wood", cover=4, area=True), woods)
    for place in places:
        assert (table.area_cover(*place) == 4) == any(wood.contains(*place) for wood in woods)


def test_the_last_of_very_many_areas_gives_cover():
    woods = [disc(2.0 + 3 * (at % 15), 2.0 + 3 * (at // 15), 1.0) for at in range(150)]
    table = board(Ground("wood", cover=4, area=True), woods)
    assert {table.area_cover(wood.x, wood.y) for wood in woods} == {4}
    assert {table.area_cover(wood.x + 1.5, wood.y) for wood in woods} == {7}


@FEW
@given(st.integers(0, 150), st.randoms(use_true_random=True))
def test_a_point_has_the_best_cover_and_the_first_ruin_of_those_that_overlap_there(count, rng):
    def near():
        return rng.uniform(-5, 53), rng.uniform(-5, 53)

    pieces = []
    for number in range(count):
        kind = {"cover": rng.randint(3, 6), "area": True, "difficult": True}
        ground = Ground("any", floors=number % 2, impassable=number % 3 == 0, **kind)
        way = rng.choice([(1.0, 0.0), (0.6, 0.8)])
        pieces.append(Piece(number, ground, Shape(*near(), rng.uniform(0.1, 9), 2.0, *way)))
    table = Board(48.0, 48.0, pieces, [])
    for place in [near() for _ in range(20)]:
        there = [piece for piece in pieces if piece.shape.contains(*place)]
        assert table.area_cover(*place) == min([7, *[piece.ground.cover for piece in there]])
        assert table.is_solid_at(*place) == any(piece.ground.impassable for piece in there)
        assert table.storeyed_at(*place).id == next((p.id for p in there if p.ground.floors), -1)


def router_among(walls, radius):
    router = Router(board(WALL, walls), radius)
    router.add_terrain(24.0, 24.0, 100.0)
    return router


@SEEDED
@given(st.lists(shapes(), max_size=8), points, points, inches(0.4, 2), inches(1, 15))
def test_a_route_is_no_longer_than_allowed_and_never_enters_a_wall(
    walls, start, goal, radius, most
):
    router = router_among(walls, radius)
    assume(router.is_free(*start))
    router.walk(*start, *goal, most)
    end = router.x, router.y
    assert math.dist(start, end) - SLACK <= router.travelled <= most + SLACK
    assert all(wall.distance(*end) >= radius - SLACK for wall in walls)
    assert not router.arrived or math.dist(end, goal) < SLACK


@FEW
@given(st.integers(0, 10**6))
def test_what_a_router_remembers_changes_no_route(seed):
    rng = random.Random(seed)

    def near():
        return rng.uniform(18, 30), rng.uniform(18, 30)

    obstacles, starts, used = [], [near(), near()], router_among([], 0.5)
    for number in range(120):
        if number % 15 == 0:
            obstacles.append(Shape(*near(), rng.uniform(0.5, 2), 1.0, 1.0, 0.0, number % 2 == 0))
            add_obstacle(used, obstacles[-1])
        fresh = router_among([], rng.choice([0.5, 0.8]))
        used.radius = fresh.radius
        for shape in obstacles:
            add_obstacle(fresh, shape)
        route = (*rng.choice(starts), *near(), rng.choice([3.0, 9.0]))
        used.walk(*route)
        fresh.walk(*route)
        assert (used.x, used.y, used.travelled) == (fresh.x, fresh.y, fresh.travelled)
        assert used.ends_free(*route[:2]) == fresh.is_free(fresh.x, fresh.y)


def test_a_walk_that_ends_on_what_it_may_only_cross_does_not_end_free():
    router = router_among([], 0.5)
    router.walk(20.0, 20.0, 24.0, 20.0, 6.0)
    assert router.ends_free(20.0, 20.0)
    router.add_ghost(24.0, 20.0, 0.5)
    assert not router.ends_free(20.0, 20.0)


def add_obstacle(router, shape):
    if shape.is_round:
        router.add_disc(shape.x, shape.y, shape.bound)
    else:
        router.add_wall(shape)


@SEEDED
@given(shapes(), bearings, inches(0.4, 2), inches(0.1, 3))
def test_a_route_finds_its_way_round_one_obstacle(wall, way, radius, spare):
    wall = Shape(24.0, 24.0, wall.half_width, wall.half_depth, wall.cos, wall.sin, wall.is_round)
    out = wall.bound + 1.5 * radius + spare
    start, goal = [(24 + side * way[0] * out, 24 + side * way[1] * out) for side in (-1, 1)]
    router = router_among([wall], radius)
    router.walk(*start, *goal, 100.0)
    assert router.arrived
    assert 2 * out < router.travelled < 1.2 * math.pi * out


@SEEDED
@given(st.lists(shapes(), max_size=5), points, points, inches(0.4, 2))
def test_no_route_crosses_an_unbroken_wall(walls, start, goal, radius):
    router = router_among([*walls, rectangle(-5.0, 23.9, 53.0, 24.1)], radius)
    assume(router.is_free(*start))
    router.walk(*start, *goal, 60.0)
    assert (router.y < 24) == (start[1] < 24)


def sees(table, start, end, eye=1.3, height=1.4):
    return look(table, *start, 0.0, eye, *end, 0.0, 0.5, height)


@SEEDED
@given(st.lists(shapes(), min_size=1, max_size=6), points, points)
def test_a_body_is_hidden_only_by_a_wall_on_the_line_to_it(walls, start, end):
    assume(all(wall.distance(*at) > 0.5 for wall in walls for at in (start, end)))
    assume(math.dist(start, end) > 1)
    line = [
        [a + (b - a) * step / 400 for a, b in zip(start, end, strict=True)] for step in range(401)
    ]
    clearance = min(wall.distance(*point) for wall in walls for point in line)
    seen, hidden, cover = sees(board(WALL, walls), start, end)
    if clearance > 0.6:
        assert (seen, hidden, cover) == (True, 0, 7)
    elif any(wall.contains(*point, -0.55) for wall in walls for point in line):
        assert (seen, cover) == (False, 4)
    assert seen or clearance < 0.05


@SEEDED
@given(inches(0.2, 6), inches(1, 19), inches(0.5, 8), inches(0.5, 6))
def test_a_wall_hides_a_body_up_to_the_line_from_the_eye_over_its_top(top, at, eye, height):
    ground = Ground("wall", height=top, cover=4, opaque=True)
    table = board(ground, [rectangle(0.0, 10 + at - 0.001, 48.0, 10 + at + 0.001)])
    shadow = eye + (top - eye) * 20 / at
    seen, hidden, _ = sees(table, (24.0, 10.0), (24.0, 30.0), eye, height)
    assert hidden == pytest.approx(min(1, max(0, shadow / height)), abs=0.02)
    if abs(shadow / height - 1) > 0.05:
        assert seen == (shadow < height)


def cluttered(seed, sizes, gap, spread, share=0.25):
    """Two squads about `gap` apart in the middle of a table of drawn terrain."""
    table = Table(seed=seed)
    scatter_terrain(table.game, share, CITY, [], False)
    units = []
    for team, size in enumerate(sizes):
        unit = table.add(team, [dummy(base=40.0)] + [dummy()] * (size - 1))
        assume(
            place_near(table.game, unit, whole_table(table.game.table), 24, 20 + gap * team, spread)
        )
        units.append(unit)
    return table, *units


def positions(unit):
    return {one.id: (one.x, one.y) for one in unit.models}


def longest_step(before, unit):
    return max(math.dist(before[id], at) for id, at in positions(unit).items())


layouts = st.tuples(
    st.integers(0, 10**6), st.tuples(*[st.integers(2, 12)] * 2), inches(6, 12), st.booleans()
)


@FEW
@given(layouts, st.lists(st.integers(0, 63), min_size=2, max_size=2))
def test_a_squad_is_placed_and_moved_in_coherency_and_clear_of_the_enemy(layout, picks):
    table, unit, enemy = cluttered(*layout)
    assert is_coherent(unit)
    for pick in picks:
        before = positions(unit)
        table.activate(unit, "movement", MOVE)
        assume(table.kind)
        table.game.apply(pick % len(table.options()))
        table.run()
        assert is_coherent(unit)
        assert longest_step(before, unit) <= 6 + SLACK
        assert unit.gap(enemy) >= 1 - SLACK


@FEW
@given(layouts, st.sampled_from([0.0, 0.25]))
def test_a_squad_charges_into_contact_in_coherency(layout, share):
    table, unit, enemy = cluttered(*layout, share)
    assume(table.targets(unit, "assault"))
    before = positions(unit)
    table.charge(unit, enemy, None)
    if unit.locked:
        assert unit.gap(enemy) <= 0.1
        assert is_coherent(unit) or table.game.table.solids  # a building can cut a model off
        assert longest_step(before, unit) <= 6 + SLACK
    else:
        assert positions(unit) == before


@FEW
@given(layouts, st.integers(1, 6), st.integers(1, 6))
def test_a_squad_among_scattered_terrain_is_never_trapped_and_never_flees_backwards(
    layout, first, second
):
    table, _, unit = cluttered(*layout)
    before, (_, y) = positions(unit), unit.centre()
    unit.falling_back = True
    table.morale(unit, [first, second])
    assert table.fired("core.morale.trapped") == 0
    if unit.on_table:
        assert longest_step(before, unit) <= first + second + SLACK
        assert unit.centre()[1] > y - 0.5
