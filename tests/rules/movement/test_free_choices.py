"""A person's freedom to pick the next unit, and to move it to any point."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.table import RUINS, WALL, WOOD, Table, dummy, model, place, row, soldier
from wargym.core.errors import UserError
from wargym.core.events import FreeChoice
from wargym.core.rule import Rule
from wargym.rules.assault.hit_and_run import ESCAPE
from wargym.rules.free_choices import make_choice, moves_to, yet_to_act
from wargym.rules.movement.destinations import RETREAT
from wargym.rules.movement.phase import MOVE
from wargym.rules.movement.space import anchor_of, is_coherent

NEAR = st.floats(12, 28).map(lambda inches: round(inches, 2))
FAR = st.floats(1, 39).map(lambda inches: round(inches, 2))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(NEAR, NEAR, st.sampled_from([1, 5]), st.integers(0, 1))
def test_a_free_move_is_legal_or_is_refused(x, y, count, way):
    table = Table()
    table.terrain(WALL, (16, 20), (1, 6))
    table.terrain(WOOD, (23, 17), (3, 3))
    enemy = table.add(1, dummy(), (20, 24))
    friend = table.add(0, soldier(), (19, 17))
    unit = table.add(0, soldier(), *row(20 - 0.6 * (count - 1), 20, count))
    before, radius = [(m.x, m.y) for m in unit.models], anchor_of(unit).radius
    table.activate(unit, "movement", MOVE)
    wall = table.game.table.pieces[0].shape
    is_illegal = (
        math.dist((20, 20), (x, y)) > 6.01
        or wall.distance(x, y) < radius - 0.01
        or enemy.lead.gap_to(x, y) < radius + 0.99
        or friend.lead.gap_to(x, y) < radius - 0.01
    )
    ways = moves_to(table.game, x, y)
    assert not (is_illegal and ways)
    if way >= len(ways):
        with pytest.raises(UserError):
            make_choice(table.game, FreeChoice(unit.id, x, y, way))
        assert [(m.x, m.y) for m in unit.models] == before
        assert table.game.recorder.choices == []
        return
    make_choice(table.game, FreeChoice(unit.id, x, y, way))
    table.run()  # which checks the invariants
    assert max(map(math.dist, before, [(m.x, m.y) for m in unit.models])) <= 6.001
    assert is_coherent(unit)
    assert unit.gap(enemy) >= 0.999


def crowded_table():
    table = Table()
    table.terrain(WALL, (13, 20), (1, 6))
    return table, table.add(1, dummy(), (20, 26))


def go(table, unit, x, y, way):
    """Take a way to a point, on dice that neither slow nor harm, and check the invariants."""
    table.game.dice.load([6] * 50)
    make_choice(table.game, FreeChoice(unit.id, x, y, way))
    table.run()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(FAR, FAR, st.sampled_from([(False, 12), (True, 18)]))
def test_a_vehicle_parks_at_a_legal_point_and_at_no_other(x, y, speed):
    (table, enemy), (is_fast, most) = crowded_table(), speed
    tank = table.add(0, model("rhino", traits=["fast"] * is_fast), (20, 18))
    table.activate(tank, "movement", MOVE)
    ways = moves_to(table.game, x, y)
    distance = math.dist((20, 18), (x, y))
    if 0.3 < distance < most and x > 19 and 4 < y < 21:  # in the open
        assert ways
    for way in range(min(1, len(ways))):
        go(table, tank, x, y, way)
        assert math.dist((tank.lead.x, tank.lead.y), (x, y)) < 0.01
        assert distance - 0.01 <= tank.travelled <= most + 0.01
        assert tank.gap(enemy) >= 0.999


@settings(max_examples=60, derandomize=True, deadline=None)
@given(NEAR, NEAR, st.sampled_from([0, 3, 6]), st.sampled_from([1, 3]))
def test_a_move_between_floors_pays_for_the_height_and_ends_on_a_floor(x, y, z, count):
    table, _ = crowded_table()
    ruins = table.terrain(RUINS, (20, 20), (8, 8)).shape
    starts = [(*spot, z) for spot in row(20 - 0.6 * (count - 1), 20, count)]
    unit = table.add(0, soldier(), *starts)
    table.activate(unit, "movement", MOVE)
    ways, asking = moves_to(table.game, x, y), table.game
    distance = math.dist((20, 20), (x, y))
    if 0.3 < distance < 2.9:
        assert {way.z for way in ways} >= {z, min(6, z + 3), max(0, z - 3)}
    for number, way in enumerate(ways):
        assert distance + abs(way.z - z) <= 6.01
        assert way.z == 0 or ruins.contains(x, y)
        table.game = asking.clone()
        go(table, unit, x, y, number)
        moved = table.game.unit(unit.id)
        assert is_coherent(moved)
        assert way.z in {one.z for one in moved.models}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(NEAR, NEAR)
def test_a_squadron_keeps_together(x, y):
    table, _ = crowded_table()
    first = table.add(0, model("armoured-sentinel", traits=["squadron-leader"]), (24, 17))
    second = table.add(0, model("armoured-sentinel", traits=["squadron-member"]), (20, 18))
    table.activate(second, "movement", MOVE)
    assert moves_to(table.game, 22, 14)
    assert not moves_to(table.game, 16, 16)
    if moves_to(table.game, x, y):
        go(table, second, x, y, 0)
        assert first.gap(second) <= 4.01


def test_hit_and_run_goes_to_any_point_within_its_dice():
    table = Table()
    unit, _ = table.brawl(dummy("hit-and-run", initiative=4), dummy())
    table.game.ask(ESCAPE, unit, 9)
    table.run()
    assert not moves_to(table.game, 29.5, 19.5)
    go(table, unit, 26.2, 14.4, 0)
    assert (place(unit), unit.locked) == ((26.2, 14.4), False)


def test_a_unit_ends_where_it_is_sent():
    table = Table()
    table.add(1, dummy(), (20, 46))
    unit = table.add(0, soldier(), (20, 10))
    table.activate(unit, "movement", MOVE)
    assert not any(moves_to(table.game, x, 10.0) for x in (26.1, math.nan, -1.0))
    make_choice(table.game, FreeChoice(unit.id, 22.3, 13.5, 0))
    assert place(unit) == (22.3, 13.5)
    assert table.game.recorder.choices == [(unit.id, 22.3, 13.5, 0)]


class NoRetreat(Rule):
    id = "house.no-retreat"
    text = "Nobody goes straight back, or east of 22."
    kinds = (MOVE,)

    def restrict(self, game, unit, decision):
        decision.drop(RETREAT)
        decision.keep([option for option in decision.options if option.x <= 22])


def test_a_rule_vetoes_a_free_move_as_it_does_an_offered_one():
    table = Table(house_rules=[NoRetreat])
    table.add(1, dummy(), (20, 46))
    table.activate(table.add(0, soldier(), (20, 10)), "movement", MOVE)
    points = [(21.0, 12.0), (23.0, 12.0), (20.3, 4.5)]
    assert [len(moves_to(table.game, *point)) for point in points] == [1, 0, 0]


def test_any_unit_that_has_yet_to_act_may_go_next_and_none_goes_twice():
    table = Table()
    enemy = table.add(1, dummy(), (20, 46))
    first, second, third = (table.add(0, soldier(), (x, 10)) for x in (10, 20, 30))
    table.start_phase(0, "movement")
    game = table.game
    assert yet_to_act(game) == [second, third]
    make_choice(game, FreeChoice(third.id, 0.0, 0.0, 0))
    asked = [game.decision.unit_id]
    game.apply(0)
    for unit in (third, enemy):
        with pytest.raises(UserError, match="has acted already"):
            make_choice(game, FreeChoice(unit.id, 0.0, 0.0, 0))
    while game.decision:
        asked.append(game.decision.unit_id)
        game.apply(0)
    assert asked == [third.id, first.id, second.id]


def test_the_log_marks_a_d3_and_a_die_that_is_rolled_again():
    table = Table()
    dice = table.game.dice
    with table.loaded([5, 2, 4]):
        assert dice.d3(0) == 3
        dice.d6(0)
        dice.discard()
        dice.d6(0)
    event = table.game.recorder.add(table.game, "", -1, "")
    assert (event.dice, event.sides, event.rerolled) == ([5, 2, 4], {0: 3}, [1])
