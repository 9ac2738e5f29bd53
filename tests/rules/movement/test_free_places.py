"""A person's freedom to deploy, arrive and put things down at any legal point."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wargym
from tests.table import WALL, Table, dummy, place, soldier
from wargym.core.events import FreeChoice
from wargym.core.terrain import NORTH
from wargym.rules.deep_strike import DeepStrike, DeepStrikeMishap, ask_deep_strike
from wargym.rules.entering import ENTER
from wargym.rules.free_choices import make_choice, moves_to, open_ground
from wargym.rules.invariants import broken_invariants
from wargym.rules.missions.pitched_battle import DEPLOY, Deployment, PitchedBattle
from wargym.rules.missions.vanguard import INFILTRATE, Infiltrate
from wargym.rules.missions.vocabulary.board import markers_of
from wargym.rules.movement.space import is_coherent

RADIUS = 12.5 / 25.4
HIT = 5


def inches(least, most):
    return st.floats(least, most).map(lambda value: round(value, 2))


def asked(kind, count, rules=(), data=None):
    """A squad is to come on from the north, where a wall stands at (20, 3)."""
    table = Table(house_rules=rules)
    table.terrain(WALL, (20, 3), (6, 1))
    enemy = table.add(1, dummy(), (30, 3))
    unit = table.add(0, [soldier(traits=["infiltrate"])] * count)
    table.game.ask(kind, unit, 0, data)
    table.run()
    return table, unit, enemy


def put(table, unit, x, y, way=0):
    make_choice(table.game, FreeChoice(unit.id, x, y, way))
    table.run()  # which checks the invariants
    assert (unit.lead.x, unit.lead.y) == (x, y)
    assert is_coherent(unit)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(inches(14, 34), inches(0, 14), st.sampled_from([1, 10]))
def test_a_unit_deploys_wholly_in_its_zone(x, y, count):
    table, unit, enemy = asked(DEPLOY, count, [PitchedBattle, Deployment])
    ways = moves_to(table.game, x, y)
    if RADIUS < y < 12 - RADIUS and 24 < x < 27:
        assert ways
    if ways:
        put(table, unit, x, y, len(ways) - 1)
        assert max(one.y for one in unit.models) <= 12 - RADIUS + 1e-6
        assert unit.gap(enemy) >= 0.999


@settings(max_examples=50, derandomize=True, deadline=None)
@given(inches(14, 34), inches(0, 8), st.sampled_from([1, 10]))
def test_a_unit_moves_on_no_further_than_its_move_and_through_no_wall(x, y, count):
    table, unit, enemy = asked(ENTER, count, data=[NORTH])
    ways = moves_to(table.game, x, y)
    if RADIUS < y < 6 - RADIUS and 24 < x < 27:
        assert ways
    if ways:
        assert not (17 < x < 23 and y > 3)
        put(table, unit, x, y)
        assert max(one.y for one in unit.models) <= 6 - RADIUS + 0.02
        assert unit.gap(enemy) >= 0.999


def test_infiltrators_keep_18_away_or_12_if_unseen():
    table, unit, _ = asked(INFILTRATE, 1, [Deployment, Infiltrate])
    table.terrain(WALL, (30, 15), (6, 1))
    points = [(30.3, 22.5), (30.3, 17.2), (42.0, 13.0), (30.3, 13.5)]
    tags = [[way.tag for way in moves_to(table.game, *point)] for point in points]
    assert tags == [["deploy.ground"], ["deploy.unseen"], [], []]
    put(table, unit, 30.3, 17.2)


def test_a_deep_strike_is_aimed_at_any_point_where_the_unit_fits():
    table = Table(house_rules=[DeepStrike, DeepStrikeMishap])
    table.terrain(WALL, (20, 3), (6, 1))
    unit = table.add(0, ["storm-trooper"] * 5)
    ask_deep_strike(table.game, unit)
    table.run()
    assert not moves_to(table.game, 20, 3.9)
    with table.loaded([HIT]):
        make_choice(table.game, FreeChoice(unit.id, 21.7, 30.1, 0))
    assert place(unit) == (21.7, 30.1)


def test_a_marker_goes_anywhere_12_from_the_edges_and_from_the_others():
    game = wargym.new_game("seize-ground", 1)
    while game.decision.kind != "place-marker":
        game.apply(0)
    others = [(marker.shape.x, marker.shape.y) for marker in markers_of(game)]
    table = game.table
    for x, y in [(x + 0.3, y + 0.3) for x in range(0, 72, 5) for y in range(0, 48, 5)]:
        if not any(piece.shape.is_within(x, y, 1) for piece in table.solids):
            is_apart = all(math.dist(other, (x, y)) > 12 for other in others)
            assert bool(moves_to(game, x, y)) == (table.edge_distance(x, y) > 12 and is_apart)


SMALL = {"red_army": "orks-500", "blue_army": "imperial-guard-500"}


@pytest.mark.parametrize(
    ("scenario", "changes", "kinds"),
    [
        ("seize-ground", SMALL, {"place-marker", "deploy"}),
        ("everywhere", {}, {"deploy", "blip-entry"}),
        ("monster-mash", {}, {"scenery", "deploy", "enter"}),
        ("last-stand", {"horde": "free"}, {"deploy", "entry"}),
        ("zombies", {"horde": "free"}, {"deploy", "place-token", "place-spawn"}),
    ],
)
def test_each_scenario_is_set_up_at_points_picked_at_random(scenario, changes, kinds):
    game, rng, freely = wargym.new_game(scenario, 2, **changes), random.Random(0), set()
    while not kinds <= freely:
        decision, regions = game.decision, open_ground(game)
        assert game.turn == 1, freely
        choice = rng.randrange(len(decision.options))
        for _ in range(30 if regions else 0):
            shape = rng.choice(regions).shape
            spans = (shape.half_width, shape.half_depth)
            x, y = shape.world(*(rng.uniform(-1.2, 1.2) * span for span in spans))
            if ways := moves_to(game, x, y):
                assert any(region.admits(x, y, 0.0) for region in regions)
                choice = FreeChoice(decision.unit_id, x, y, rng.randrange(len(ways)))
                freely.add(decision.kind)
                break
        make_choice(game, choice)
        assert not broken_invariants(game)
