"""Moving, coherency, running and terrain."""

import math

import pytest

from tests.table import LAVA, RUINS, WALL, WOOD, Table, dummy, place, row, soldier
from wargym.rules.entering import outflank
from wargym.rules.movement.phase import MOVE
from wargym.rules.movement.space import is_coherent
from wargym.rules.shooting.phase import SHOOT


def places(unit):
    return [(one.x, one.y) for one in unit.models]


def longest_step(unit, before):
    return max(map(math.dist, before, places(unit)))


def lone_walker(table, walker=None):
    """One model at (20, 10), whose advance is due south."""
    table.add(1, dummy(), (20, 46))
    return table.add(0, walker or soldier(), (20, 10))


@pytest.mark.rule("core.move.basic", "core.type.infantry")
def test_infantry_move_up_to_six():
    table = Table()
    unit = lone_walker(table)
    table.activate(unit, "movement", MOVE)
    spans = [math.dist((20, 10), (o.x, o.y)) for o in table.options() if o.has_place]
    assert max(spans) == pytest.approx(6)
    table.choose("move.advance")
    assert place(unit) == (20, 16)


@pytest.mark.rule("core.move.basic")
def test_staying_put_is_not_moving():
    table = Table()
    unit = lone_walker(table)
    table.move(unit, "pass")
    assert place(unit) == (20, 10)
    assert not unit.moved


@pytest.mark.rule("core.move.basic")
@pytest.mark.parametrize("count", [1, 5])
def test_a_move_stops_an_inch_from_the_enemy(count):
    table = Table()
    unit, enemy = table.face_off([soldier()] * count, [dummy()] * count, 4)
    table.move(unit, "move.advance")
    assert 1 <= unit.gap(enemy) < 1.2


@pytest.mark.rule("core.move.basic")
def test_a_model_goes_round_a_friend():
    table = Table()
    unit = lone_walker(table)
    table.add(0, dummy(base=60), (20, 13))
    table.move(unit, "move.advance")
    # Skirting a disc of radius 1.67 makes the straight 6 inches about 7 long.
    assert 14.5 < unit.lead.y < 15.5


@pytest.mark.rule("core.move.basic")
def test_a_rank_of_friends_cannot_be_crossed():
    table = Table()
    unit = lone_walker(table)
    table.add(0, dummy(), *row(8, 12, 21))
    table.activate(unit, "movement", MOVE)
    assert max(o.y for o in table.options()) < 12


@pytest.mark.rule("core.move.basic")
def test_a_locked_unit_cannot_move():
    table = Table()
    unit, _ = table.brawl(soldier(), dummy())
    table.activate(unit, "movement", MOVE)
    assert table.kind is None


@pytest.mark.rule("core.move.coherency")
@pytest.mark.parametrize(
    ("xs", "coherent"),
    [([10, 12.9, 15.8], True), ([10, 12.9, 16], False), ([10, 12, 16, 18], False)],
)
def test_links_of_two_must_form_one_group(xs, coherent):
    table = Table()
    assert is_coherent(table.add(0, soldier(), *[(x, 10) for x in xs])) == coherent


@pytest.mark.rule("core.move.coherency")
def test_a_broken_squad_must_mend_itself_whichever_move_it_makes():
    def broken():
        table = Table()
        unit = table.add(0, soldier(), (10, 10), (12, 10), (17, 10), (19, 10))
        table.activate(unit, "movement", MOVE)
        return table, unit

    table, _ = broken()
    assert "pass" not in table.tags
    for index in range(len(table.options())):
        table, unit = broken()
        before = places(unit)
        table.game.apply(index)
        assert is_coherent(unit)
        assert longest_step(unit, before) <= 6 + 1e-6


@pytest.mark.rule("core.move.coherency")
def test_a_squad_may_end_tight_or_spread():
    widths = []
    for spread in (False, True):
        table = Table()
        table.add(1, dummy(), (20, 46))
        unit = table.add(0, soldier(), *row(18, 10, 3, 1.8), *row(18, 11.8, 3, 1.8))
        table.activate(unit, "movement", MOVE)
        table.choose("move.short", where=lambda o, spread=spread: o.spread == spread)
        assert is_coherent(unit)
        widths.append(max(a.gap(b) for a in unit.models for b in unit.models))
    assert widths[1] > widths[0] + 1


@pytest.mark.rule("core.move.shortfall")
@pytest.mark.parametrize(("walled", "counted"), [(False, 0), (True, 1)])
def test_a_move_that_the_rear_cannot_follow_is_cut_short_and_counted(walled, counted):
    table = Table()
    table.add(1, dummy(), (20, 46))
    unit = table.add(0, soldier(), (20, 8), (20, 10), (20, 12))
    if walled:
        table.terrain(WALL, (20, 9), (30, 0.5))
    table.move(unit, "move.advance")
    assert is_coherent(unit)
    assert table.fired("core.move.shortfall") == counted


@pytest.mark.rule("core.move.run")
def test_a_run_is_a_d6_that_terrain_does_not_slow_and_bars_a_charge():
    table = Table()
    unit, enemy = table.face_off(soldier(), dummy(), 7)
    table.terrain(WOOD, (20, 22), (8, 8))
    with table.loaded([4]):
        table.activate(unit, "shooting", SHOOT)
        table.choose("run")
        table.choose("move.advance")
    assert table.kind is None
    assert unit.gap(enemy) == pytest.approx(3)
    assert table.targets(unit, "assault") == []


@pytest.mark.rule("core.terrain.difficult")
@pytest.mark.parametrize("wood_y", [9, 14], ids=["starting in it", "entering it"])
@pytest.mark.parametrize(("dice", "span"), [([2, 4], 4), ([3, 1], 3), ([6, 6], 6)])
def test_difficult_terrain_allows_the_higher_of_two_dice(wood_y, dice, span):
    table = Table()
    unit = lone_walker(table)
    table.terrain(WOOD, (20, wood_y), (10, 4))
    table.move(unit, "move.advance", dice=dice)
    assert place(unit) == (20, 10 + span)


@pytest.mark.rule("core.terrain.difficult")
def test_one_model_in_difficult_terrain_slows_its_squad():
    table = Table()
    table.add(1, dummy(), (22, 46))
    unit = table.add(0, soldier(), *row(20, 10, 3, 2))
    table.terrain(WOOD, (18, 10), (5, 3))
    before = places(unit)
    table.move(unit, "move.advance", dice=[2, 1])
    assert longest_step(unit, before) == pytest.approx(2)


@pytest.mark.rule("core.terrain.difficult", "core.terrain.dangerous")
def test_a_squad_that_is_slowed_still_rolls_for_a_follower_in_danger():
    table = Table()
    table.add(1, dummy(), (22, 46))
    unit = table.add(0, soldier(), *row(20, 10, 3, 2))
    table.terrain(WOOD, (22, 10), (1, 1))
    table.terrain(LAVA, (19, 10), (2, 1))
    table.move(unit, "move.advance", dice=[2, 1, 1])
    assert len(unit.models) == 2


@pytest.mark.rule("core.terrain.difficult")
def test_walking_away_from_difficult_terrain_rolls_nothing():
    table = Table()
    unit = lone_walker(table)
    table.terrain(WOOD, (20, 14), (10, 4))
    table.move(unit, "move.retreat", dice=[])
    assert place(unit) == (20, 4)


@pytest.mark.rule("core.terrain.dangerous")
@pytest.mark.parametrize("y", [10, 13, 16], ids=["leaving", "crossing", "entering"])
@pytest.mark.parametrize(
    ("invulnerable", "dice", "lost"), [(7, [2], 0), (7, [1], 1), (5, [1, 5], 0), (5, [1, 4], 1)]
)
def test_dangerous_terrain_wounds_on_a_one_through_armour(y, invulnerable, dice, lost):
    table = Table()
    unit = lone_walker(table, dummy(save=2, invulnerable=invulnerable))
    table.terrain(LAVA, (20, y), (10, 1))
    table.move(unit, "move.advance", dice=dice)
    assert unit.wounds == 10 - lost


@pytest.mark.rule("core.terrain.dangerous")
def test_each_model_that_crosses_danger_rolls():
    table = Table()
    table.add(1, dummy(), (21, 46))
    unit = table.add(0, soldier(), *row(20, 10, 3))
    table.terrain(LAVA, (20, 13), (20, 1))
    table.move(unit, "move.advance", dice=[1, 2, 1])
    assert len(unit.models) == 1


@pytest.mark.rule("core.terrain.impassable")
def test_impassable_terrain_cannot_be_crossed():
    table = Table()
    unit = lone_walker(table)
    table.terrain(WALL, (24, 13), (48, 1))
    table.activate(unit, "movement", MOVE)
    assert max(o.y for o in table.options()) <= 12.5 - unit.lead.radius


@pytest.mark.rule("core.terrain.impassable", "core.move.coherency")
def test_a_squad_gets_round_a_block_in_coherency():
    table = Table()
    table.add(1, dummy(), (20, 46))
    unit = table.add(0, soldier(), *row(18.8, 9, 3), *row(18.8, 10.2, 3))
    table.terrain(WALL, (20, 14), (4, 3))
    for _ in range(4):
        before = places(unit)
        table.move(unit, "move.advance")
        assert is_coherent(unit)
        assert longest_step(unit, before) <= 6 + 1e-6
    assert min(y for _, y in places(unit)) > 16


@pytest.mark.rule("core.terrain.density")
@pytest.mark.parametrize(("dice", "height"), [([3, 1], 3), ([2, 2], 0)])
def test_a_floor_of_a_ruin_takes_three_inches_to_climb(dice, height):
    table = Table()
    unit = lone_walker(table)
    table.terrain(RUINS, (20, 10), (8, 8))
    table.move(unit, "move.climb", dice=dice)
    assert unit.lead.z == height


@pytest.mark.rule("core.terrain.density")
def test_a_squad_climbs_to_the_top_floor_and_no_further():
    table = Table()
    unit = table.add(0, soldier(), *row(19, 10, 3))
    table.terrain(RUINS, (20, 10), (8, 8))
    for _ in range(2):
        table.move(unit, "move.climb", dice=[6, 6])
    assert [one.z for one in unit.models] == [6, 6, 6]
    table.activate(unit, "movement", MOVE)
    assert "move.climb" not in table.tags
    table.move(unit, "move.descend", dice=[6, 6])
    assert [one.z for one in unit.models] == [3, 3, 3]


@pytest.mark.rule("core.mission.outflank")
@pytest.mark.parametrize(
    ("team", "roll", "sides"),
    [
        (1, 1, {"west"}), (1, 2, {"west"}), (1, 3, {"east"}), (1, 4, {"east"}),
        (1, 5, {"west", "east"}), (1, 6, {"west", "east"}), (0, 1, {"east"}), (0, 4, {"west"}),
    ],
)  # fmt: skip
def test_outflanking_takes_the_owners_left_or_right(team, roll, sides):
    table = Table()
    unit = table.add(team, [soldier()] * 5)
    with table.loaded([roll]):
        outflank(table.game, unit)
        table.run()
    assert {"west" if o.x < 24 else "east" for o in table.options()} == sides
    table.choose("enter.deep")
    assert is_coherent(unit)
    assert all(min(one.x, 48 - one.x) + one.radius <= 6.05 for one in unit.models)
