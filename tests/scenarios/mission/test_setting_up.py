import math

import pytest

import wargym
from tests.scenarios.mission.field import BLUE, CENTRE, KILLS, RED, Field, load
from tests.table import model, row
from wargym.core.running.starting import start_game
from wargym.core.terrain import NORTH, SOUTH, WEST
from wargym.core.units import INERT
from wargym.rules.entering import outflank
from wargym.rules.missions.forming import form_up
from wargym.rules.missions.pitched_battle import DEPLOY, SEIZE
from wargym.rules.night import is_night

SMALL = {"red_army": "space-marines-500", "blue_army": "space-marines-500"}
GROUND = {"deploy.ground", "deploy.cover"}


def deploying(field, unit):
    field.game.decision = None
    field.game.ask(DEPLOY, unit)
    field.run()
    return field


def zones_chosen(layout, choice, text=KILLS, **settings):
    """Blue wins the roll-off, goes first, and picks a zone."""
    field = Field(text, **settings)
    units = [field.squad(team, size=5) for team in (RED, BLUE)]
    with field.loaded([1, 6]):
        field.game.rule(f"core.mission.{layout}").set_up(field.game)
        field.run()
    field.choose("order.first")
    if field.kind:
        field.choose(where=lambda option: option.subject == choice)
    return field, units


@pytest.mark.rule(
    "core.mission.pitched-battle", "core.mission.spearhead", "core.mission.dawn-of-war",
    "core.mission.short-edges", "core.mission.diagonal",
)  # fmt: skip
@pytest.mark.parametrize(
    ("layout", "choice", "edge", "is_inside"),
    [
        ("pitched-battle", "south edge", SOUTH, lambda x, y: y > 36),
        ("dawn-of-war", "south edge", SOUTH, lambda x, y: y > 24),
        ("short-edges", "west edge", WEST, lambda x, y: x < 24),
        ("spearhead", "north-east corner", NORTH,
         lambda x, y: x > 36 and y < 24 and math.dist((x, y), (36, 24)) > 12),
        ("diagonal", "north-west corner", NORTH,
         lambda x, y: (72 * 48 - 48 * x - 72 * y) / math.hypot(72, 48) > 12),
    ],
)  # fmt: skip
def test_the_first_player_picks_a_zone_and_the_other_has_its_opposite(
    layout, choice, edge, is_inside
):
    field, (red, blue) = zones_chosen(layout, choice, deployment=layout)
    assert (field.game.first, blue.edge, red.edge) == (BLUE, edge, edge ^ 1)
    for unit, turned in [(blue, lambda x, y: (x, y)), (red, lambda x, y: (72 - x, 48 - y))]:
        options = [o for o in deploying(field, unit).options() if o.tag in GROUND]
        assert len(options) >= 12
        assert all(is_inside(*turned(option.x, option.y)) for option in options)
    field.choose(near=(36, 24))
    assert all(is_inside(72 - one.x, 48 - one.y) for one in red.models)


def test_dawn_of_war_deploys_two_troops_and_one_hq_over_18_from_the_enemy():
    field, (red, blue) = zones_chosen("dawn-of-war", "south edge", deployment="dawn-of-war")
    field.put(blue, *row(30, 25, 5))
    assert all(
        blue.nearest_to(o.x, o.y).gap_to(o.x, o.y) > 18
        for o in deploying(field, red).options("deploy.ground")
    )
    field.choose()
    allowed = []
    for slot in ("troops", "troops", "elites", "hq", "hq"):
        unit = field.squad(RED, slot=slot)
        allowed.append(bool(deploying(field, unit).tags & GROUND))
        field.choose()
    assert allowed == [True, False, False, True, False]
    with field.loaded([]):
        field.start_turn(BLUE)
        assert is_night(field.game)
        field.game.stack.clear()
        field.game.decision = None
        field.start_phase(RED, "movement")
    assert field.kind == "arrive"


@pytest.mark.rule("core.mission.drawn-zones", "mission.zone.west")
def test_a_side_may_have_several_drawn_zones():
    zone = '[[zone]]\nname = "{0}"\narea = "{0}-edge"\ndepth = 9\ndeploys = "red"\n'
    text = KILLS + zone.format("west") + zone.format("east")
    text += (
        '[[zone]]\nname = "fort"\narea = "centre"\nradius = 10\ndeploys = "blue"\nedge = "south"'
    )
    field, (red, blue) = zones_chosen("drawn-zones", "", text)
    assert all(
        math.dist((o.x, o.y), (36, 24)) < 10
        for o in deploying(field, blue).options("deploy.ground")
    )
    assert {o.x < 9 for o in deploying(field, red).options("deploy.ground")} == {True, False}
    field.choose(near=(72, 24))
    assert min(one.x for one in red.models) > 63
    assert (red.edge, blue.edge, "deployment" in field.game.settings) == (WEST, SOUTH, False)


def test_nobody_deploys_near_a_marker_that_keeps_its_ground_clear():
    field = Field(f"{KILLS}{CENTRE}keep_clear = 18").call("before-zones")
    options = deploying(field, field.squad(RED)).options("deploy.ground")
    assert min(math.dist((o.x, o.y), (36, 24)) for o in options) > 18


def test_outflankers_from_a_short_edge_come_on_from_a_long_one():
    field = Field(KILLS)
    unit = field.squad(RED)
    unit.edge = WEST
    with field.loaded([1]):
        outflank(field.game, unit)
        field.run()
    assert {option.value for option in field.options()} == {NORTH}


@pytest.mark.rule("mission.roles.attacker", "mission.allow.seize", "mission.allow.deep-strike")
def test_the_roll_off_winner_picks_a_role_which_other_parts_then_follow():
    field = Field(f'attacker = "roll-off"\n[allow]\nseize = false\ndeep_strike = "attacker"{KILLS}')
    field.call("before-zones", dice=[5, 2]).choose("role.defender")
    jumpers = [
        field.add(team, [model("tactical-marine", traits=["deep-strike"])]) for team in (RED, BLUE)
    ]
    assert ["deploy.deep-strike" in deploying(field, unit).tags for unit in jumpers] == [
        False,
        True,
    ]
    field.game.decision = None
    field.game.ask(SEIZE, seat=BLUE)
    field.run()
    assert field.kind is None


@pytest.mark.parametrize("first", ["red", "blue"])
def test_a_colour_that_is_named_to_go_first_does(first):
    game = wargym.new_game("annihilation", 0, first=first, seize_on=1, **SMALL)
    while game.phase == "set-up":
        assert game.decision.kind not in ("order", "seize")
        game.apply(0)
    assert game.decision.seat == f"{first}_0"


@pytest.mark.rule("mission.limit.limit")
@pytest.mark.parametrize(
    ("limit", "fault"),
    [("points = 600", "points, and this mission allows 600"), ("hq = [0, 0]", "has 1 HQ"),
     ('banned = ["vehicle"]', "allows no vehicle")],
)  # fmt: skip
def test_a_limit_binds_only_its_own_side(limit, fault):
    with pytest.raises(wargym.UserError, match=f"(?s)blue_army.*{fault}"):
        load(f'attacker = "red"{KILLS}[limit]\nside = "defender"\n{limit}')


@pytest.mark.rule("mission.reserve.reserve")
def test_special_reserves_must_wait_and_come_when_and_where_the_file_says():
    lines = (
        'units = ["troops"]\nmust_start = true\nfrom_turn = 3\nroll = 5\nenters = "enemy-flanks"'
    )
    field = Field(f"{KILLS}[reserve]\n{lines}")
    unit = field.squad(RED)
    assert deploying(field, unit).kind is None
    for field.game.turn, dice in [(2, []), (3, [4]), (4, [4])]:
        with field.loaded(dice):
            field.start_phase(RED, "movement")
    assert all(o.y >= 36 and min(o.x, 72 - o.x) < 6 for o in field.options())
    field.choose()
    assert unit.on_table


def test_reserves_appear_in_an_area_that_meets_no_edge():
    field = Field(f'{KILLS}[reserve]\nfrom_turn = 1\nroll = 1\nenters = "centre"')
    unit = field.squad(RED)
    field.start_phase(RED, "movement")
    field.choose()
    assert math.dist((unit.lead.x, unit.lead.y), (36, 24)) <= 6


@pytest.mark.rule("mission.target.mark")
@pytest.mark.parametrize(
    ("picker", "seat"), [("owner", "red_0"), ("enemy", "blue_0"), ("dice", None)]
)
def test_a_target_is_named_and_then_may_not_split(picker, seat):
    field = Field(
        f'{KILLS}[target]\nname = "mark"\nunits = ["troops"]\nside = "red"\npicked_by = "{picker}"'
    )
    field.squad(RED, slot="hq")
    other, named = field.squad(RED, size=10), field.squad(RED, size=10)
    field.call("before-deployment", dice=[] if seat else [2])
    if seat:
        assert (field.game.decision.seat, len(field.options())) == (seat, 2)
        field.choose(where=lambda option: option.value == named.id)
    form_up(field.game, RED)
    field.run()
    assert field.game.decision.unit_id == other.id
    field.choose("pass")
    assert (field.kind, named.has("named-mark")) == (None, True)


def test_a_captive_stands_along_the_enemys_edge_until_a_friend_reaches_it():
    field = Field(f'{KILLS}[target]\nname = "held"\nside = "red"\ncaptive_at = "enemy-edge"')
    captive = field.squad(RED, size=5)
    field.call("before-deployment")
    assert min(one.y for one in captive.models) > 47
    assert captive.models[0].gap(captive.models[1]) == pytest.approx(2, abs=0.1)
    friend = field.squad(RED, (5, 5))
    field.walk(field.squad(BLUE, (5, 40)), (30, 45.4))
    field.walk(friend, (36, 45))
    assert captive.status == INERT
    field.walk(friend, (36, 46))
    assert (captive.on_table, captive.may_charge, captive.has("dropped")) == (True, False, True)


@pytest.mark.rule(
    "core.mission.seize-ground", "core.mission.capture-and-control", "core.mission.annihilation"
)
@pytest.mark.parametrize(
    ("name", "counts", "apart"),
    [
        ("seize-ground", {3, 4, 5}, 12),
        ("capture-and-control", {2}, 24.01),
        ("annihilation", {0}, 0),
    ],
)
def test_the_standard_missions_have_their_markers(name, counts, apart):
    found = set()
    for seed in range(8):
        game = wargym.new_game(name, seed, deployment="dawn-of-war", **SMALL)
        while game.decision.kind != "deploy":
            game.apply(len(game.decision.options) // 2)
        points = [(zone.shape.x, zone.shape.y) for zone in game.table.zones]
        assert all(math.dist(a, b) >= apart for n, a in enumerate(points) for b in points[:n])
        found.add(len(points))
    assert found == counts


def test_a_list_of_armies_is_drawn_from_for_each_game():
    rules = load(f'red_army = ["orks-500", "tyranids-500"]{KILLS}')
    assert len({start_game(rules, seed).units[0].name for seed in range(6)}) == 2


def test_a_reserve_roll_may_stay_the_same_and_be_rolled_again():
    field = Field(f"{KILLS}[reserve]\nroll = 5\nsame_roll = true\nreroll = true")
    field.squad(RED)
    for field.game.turn, dice, kind in [(4, [4, 4], None), (5, [4, 5], "arrive")]:
        with field.loaded(dice):
            field.start_phase(RED, "movement")
        assert field.kind == kind
