"""The order of play, and the dice."""

import math

import pytest

from tests.table import Table, dummy, soldier
from wargym.rules.turns import characteristic_test


@pytest.mark.rule("core.turn.sequence")
def test_a_game_turn_is_three_phases_for_each_player():
    table = Table()
    table.face_off(soldier("bolt-pistol"), soldier("bolt-pistol"), 5)
    table.start_turn(0)
    seen = []
    for _ in range(7):
        seen.append((table.game.turn, table.game.active, table.game.phase))
        table.choose("pass")
    phases = ["movement", "shooting", "assault"]
    assert seen == [(1, team, phase) for team in (0, 1) for phase in phases] + [(2, 0, "movement")]


@pytest.mark.rule("core.turn.sequence")
def test_running_in_one_turn_does_not_bar_a_charge_in_the_next():
    table = Table()
    _, enemy = table.face_off(soldier(), dummy(), 5)
    with table.loaded([1]):
        table.start_turn(0)
        table.choose("pass")
        table.choose("run")
        table.choose("pass")
    assert table.game.active == 1
    while (table.game.turn, table.game.phase) != (2, "assault"):
        table.choose("pass")
    assert table.options("charge", enemy)


@pytest.mark.rule("core.turn.cap")
def test_the_cap_leaves_a_game_unfinished():
    table = Table(max_turns=3)
    table.face_off(soldier(), soldier(), 20)
    table.start_turn(0)
    table.pass_on()
    assert (table.game.turn, table.game.active) == (3, 1)
    assert not table.game.outcome.finished
    assert table.game.outcome.winners == []


@pytest.mark.rule("core.dice.basics")
def test_a_d3_is_half_a_d6_rounded_up():
    table = Table()
    with table.loaded([1, 2, 3, 4, 5, 6]):
        assert [table.game.dice.d3(0) for _ in range(6)] == [1, 1, 2, 2, 3, 3]


@pytest.mark.rule("core.dice.basics")
def test_two_faces_of_the_scatter_die_are_hits():
    table = Table()
    with table.loaded([1, 2, 3, 4, 5, 6]):
        assert sum(table.game.dice.scatter_hits(0) for _ in range(6)) == 2


@pytest.mark.rule("core.dice.basics")
def test_an_arrow_points_every_way_equally_often():
    dice = Table().game.dice
    sectors = [0] * 12
    for _ in range(12_000):
        x, y = dice.direction(0)
        sectors[int(math.degrees(math.atan2(y, x)) % 360 // 30)] += 1
    # Four standard deviations. Drawing from a square would put 1,270 in each corner sector.
    assert all(abs(count - 1000) < 120 for count in sectors)


@pytest.mark.rule("core.dice.basics")
@pytest.mark.parametrize(
    ("value", "roll", "passes"), [(4, 4, True), (4, 5, False), (7, 5, True), (7, 6, False)]
)
def test_a_characteristic_test_fails_on_a_six(value, roll, passes):
    table = Table()
    unit = table.add(0, soldier(), (10, 10))
    with table.loaded([roll]):
        assert characteristic_test(table.game, unit, value) == passes


@pytest.mark.rule("core.dice.basics")
def test_no_die_is_rerolled_twice():
    table = Table()
    firer, target = table.face_off(soldier("twin-linked-shoota", bs=7), dummy(), 10)
    table.shoot(firer, target, [1, 1, 1, 1])
    assert target.wounds == 10
