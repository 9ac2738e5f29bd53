"""Forces, scenery, the first turn, deployment and the monster's arrival."""

import itertools

import pytest

import wargym
from tests.scenarios.monster_mash.mash import Mash
from tests.table import Table
from wargym.core.running.starting import set_up

MONSTER_WINS, TROOPS_WIN = [6, 1], [1, 6]
BARE = {"buildings": 0, "drums": 0, "crates": 0}


def opening(dice, **settings):
    """A game played to its first decision. The dice stay loaded."""
    table = Table("monster-mash", **settings)
    table.game.dice.load(dice)
    set_up(table.game)
    return table


def deploying(roll, **settings):
    """One building in the middle of the table, and the first trooper about to deploy."""
    table = opening([*MONSTER_WINS * 4, roll], **BARE | {"buildings": 1} | settings)
    table.choose(near=(18, 18))
    return table, table.game.table.pieces[0]


@pytest.mark.rule("mm.forces", "mm.solo")
@pytest.mark.parametrize(
    ("settings", "troopers"),
    [
        ({}, 21),  # (170 - 41) // 6
        ({"troops": "guardsmen"}, 33),
        ({"monster": "carnifex", "troops": "tactical-marines"}, 6),  # (160 - 51) // 16
        ({"monster": "hive-tyrant", "troops": "kabalites"}, 16),  # (170 - 19) // 9
        ({"monster": "trygon", "troops": "termagants"}, 39),
        ({"monster": "wraithlord", "troops": "guardsmen"}, 25),
        ({"monster": "daemon-prince"}, 11),
        ({"monster": "talos"}, 9),
        ({"troop_points": 53}, 2),
        ({"troop_points": 1}, 0),
    ],
)
def test_the_points_buy_one_leader_and_troopers_who_are_each_a_unit(settings, troopers):
    monster, *troops = wargym.new_game("monster-mash", seed=0, **settings).units
    assert monster.is_monstrous
    assert [unit.lead.is_leader for unit in troops] == [True] + [False] * troopers
    assert {len(unit.models) for unit in troops} == {1}


@pytest.mark.rule("mm.forces")
def test_the_dreadknight_strikes_at_strength_six_and_the_nob_has_a_klaw():
    mash = Mash()
    mash.monster_at(18, 18)
    nob = mash.in_combat(leader=True)
    # S6 takes one of his two wounds, where S10 would kill. The klaw wounds on 2+ with no armour.
    mash.blows([3, 1, 1, 1, 2, 4, 1, 1, 2, 4])
    assert (nob.wounds, mash.monster.wounds) == (1, 3)


@pytest.mark.rule("mm.setup.scenery")
def test_d3_of_each_kind_are_placed_in_turn_after_a_roll_off():
    dice = [5, *TROOPS_WIN, 3, 4, 4, *MONSTER_WINS, 1, *TROOPS_WIN, *MONSTER_WINS, 1]
    table = opening(dice)
    placed = []
    while table.kind == "scenery":
        placed.append((table.game.decision.seat, table.choose().tag))
    assert placed == [
        ("troops_0", "place.building"), ("monster_0", "place.building"),
        ("troops_0", "place.building"), ("monster_0", "place.drum"), ("troops_0", "place.drum"),
        ("troops_0", "place.crate"),
    ]  # fmt: skip
    assert table.game.dice.loaded == []
    shapes = [piece.shape for piece in table.game.table.pieces]
    assert [2 * shape.half_width for shape in shapes] == [6, 6, 6, 1, 1, 1]
    assert not any(a.contains(b.x, b.y) for a, b in itertools.permutations(shapes, 2))


@pytest.mark.rule("mm.setup.scenery")
def test_the_table_and_its_scenery_follow_the_settings():
    table = Table("monster-mash", table_size=60, building_size=8, buildings=4, drums=0, crates=5)
    set_up(table.game)
    table.pass_on("deploy")
    board = table.game.table
    assert (board.width, board.depth) == (60, 60)
    assert [piece.kind for piece in board.pieces] == ["building"] * 4 + ["crate"] * 5
    assert board.pieces[0].shape.half_depth == 4


@pytest.mark.rule("mm.setup.scenery")
def test_a_building_blocks_sight_and_movement():
    mash = Mash(monster="carnifex")
    mash.monster_at(18, 8)
    building = mash.building(18, 14)
    boy = mash.trooper_at(18, 18)
    assert mash.targets(boy, "shooting") == [building]
    mash.move(boy, "move.advance")
    assert boy.lead.y > 14


@pytest.mark.rule("mm.setup.first-turn")
@pytest.mark.parametrize(("roll_off", "kind"), [(MONSTER_WINS, "outflank"), (TROOPS_WIN, "move")])
def test_the_roll_off_gives_the_first_turn_and_nobody_seizes(roll_off, kind):
    table = opening([*MONSTER_WINS * 3, *roll_off, 1, 3], troop_points=1, **BARE)
    table.choose("deploy.ground")
    assert (table.game.turn, table.kind) == (1, kind)


@pytest.mark.rule("mm.deploy.prepared")
@pytest.mark.parametrize(
    ("roll", "settings", "prepared"),
    [(4, {}, True), (3, {}, False), (2, {"prepared_on": 2}, True), (6, {"prepared_on": 7}, False)],
)
def test_prepared_troops_deploy_anywhere(roll, settings, prepared):
    table, _ = deploying(roll, **settings)
    assert table.tags == {"deploy.ground", *["deploy.roof", "deploy.inside"] * prepared}
    assert (min(o.x for o in table.options()) < 1) == prepared


@pytest.mark.rule("mm.deploy.prepared", "mm.building.roof", "mm.building.enter")
@pytest.mark.parametrize(
    ("tag", "settings", "room"),
    [
        ("deploy.roof", {}, 5), ("deploy.roof", {"roof_capacity": 9}, 9),
        ("deploy.inside", {}, 6), ("deploy.inside", {"building_capacity": 2}, 2),
    ],
)  # fmt: skip
def test_a_building_holds_six_and_its_roof_five(tag, settings, room):
    table, _ = deploying(6, **settings)
    for _ in range(room):
        table.choose(tag)
    assert table.kind == "deploy"
    assert tag not in table.tags


@pytest.mark.rule("mm.deploy.surprised")
@pytest.mark.parametrize(
    ("settings", "from_building", "from_edge"),
    [({}, 4, 6), ({"surprised_building_gap": 8, "surprised_edge_gap": 2}, 8, 2)],
)
def test_surprised_troops_keep_off_buildings_and_edges(settings, from_building, from_edge):
    table, building = deploying(3, **settings)
    radius = table.game.units[1].lead.radius
    edges = [table.game.table.edge_distance(o.x, o.y) - radius for o in table.options()]
    assert from_edge < min(edges) < from_edge + 1
    assert min(building.shape.distance(o.x, o.y) for o in table.options()) > from_building + radius


@pytest.mark.rule("mm.deploy.surprised")
def test_surprised_troops_still_deploy_when_no_ground_is_legal():
    table, _ = deploying(3, surprised_building_gap=72)
    assert all(table.game.table.edge_distance(o.x, o.y) > 6 for o in table.options())


def arriving(roll):
    mash = Mash()
    mash.trooper_at(18, 18)
    with mash.loaded([roll]):
        mash.start_phase(0, "movement")
    return mash


def flanks(mash):
    return {"west" if o.x < 18 else "east" for o in mash.options()}


@pytest.mark.rule("mm.outflank")
@pytest.mark.parametrize(("roll", "sides"), [(2, {"west"}), (3, {"east"}), (5, {"west", "east"})])
def test_the_monster_outflanks_with_no_rampage_and_no_other_move(roll, sides):
    mash = arriving(roll)
    with mash.loaded([]):
        mash.choose("pass")
        assert flanks(mash) == sides
        assert len({o.y for o in mash.options()}) > 5
        mash.choose("enter.deep")
    lead = mash.monster.lead
    assert min(lead.x, 36 - lead.x) + lead.radius == pytest.approx(6)
    assert mash.kind is None


@pytest.mark.rule("mm.outflank.reroll")
def test_the_outflank_die_may_be_rerolled_once():
    mash = arriving(1)
    with mash.loaded([4]):
        mash.choose("outflank.reroll")
    assert (mash.kind, flanks(mash)) == ("enter", {"east"})
