"""From picking forces to the first turn."""

import math

import pytest

from tests.scenarios.zombies.pit import BASE
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym.core.game import SET_UP
from wargym.core.running.starting import blank_game, set_up
from wargym.scenarios.zombies.battlefield import zones_named
from wargym.scenarios.zombies.horde.tokens import SPAWN_POINT
from wargym.scenarios.zombies.scenario import Zombies
from wargym.scenarios.zombies.sides import HORDE, SURVIVORS


def new(dice=None, seed=0, **settings):
    game = blank_game(load_ruleset(Zombies, settings, ()), seed, record=True)
    game.dice.load(dice)
    return set_up(game)


def take(game, tag):
    game.apply([option.tag for option in game.decision.options].index(tag))


def until(game, kind):
    while game.decision.kind != kind:
        game.apply(0)
    return game


def deployed(clusters=1, quarter=(6, 1), order=(), tokens=(3, 4), steal=(1, 1), seed=0, **settings):
    """Stopped at the first Move: a player's choice, or a free horde's first order."""
    settings = {"players": 1, "force": "hero", "hero": "veteran"} | settings
    game = new([clusters, *quarter, *order, *tokens, *steal, 1, 1, 1], seed, **settings)
    while game.phase == SET_UP:
        game.apply(0)
    return game


def quarter_of(x, y):
    return [[0, 1], [3, 2]][y > 24][x > 24]


def players(game):
    return [unit for unit in game.units if unit.team == SURVIVORS]


@pytest.mark.rule("zb.force.hero")
@pytest.mark.parametrize(
    ("hero", "wounds"), [("captain", 3), ("librarian", 2), ("terminator", 4), ("veteran", 4)]
)
def test_a_hero_has_four_wounds_unless_his_profile_has_several(hero, wounds):
    game = new(players=1)
    take(game, f"force.{hero}")
    assert [unit.wounds for unit in players(game)] == [wounds]


@pytest.mark.rule("zb.force.squad", "zb.force.special-gun")
def test_a_squad_is_up_to_five_separate_marines_with_one_special_gun():
    game = new(players=1)
    assert [o.value for o in game.decision.options if "squad" in o.tag] == [5, 4, 3, 2, 1]
    take(game, "force.squad")
    take(game, "gun.flamer")
    assert [unit.wounds for unit in players(game)] == [2] * 5
    assert [len(unit.lead.profile.guns) for unit in players(game)] == [3, 2, 2, 2, 2]


@pytest.mark.rule("zb.force.hero", "zb.force.squad")
def test_the_force_setting_narrows_the_choice():
    assert not any("squad" in option.tag for option in new(force="hero").decision.options)
    assert len(players(until(new(force="squad", players=4), "deploy"))) == 20


@pytest.mark.rule("zb.setup.objectives", "zb.setup.terrain")
@pytest.mark.parametrize(("roll", "clusters"), [(1, 2), (6, 4)])
def test_five_clear_zones_a_ladder_in_each_ruin_and_d3_plus_one_clusters(roll, clusters):
    table = new([roll], players=1).table
    shapes = [zone.shape for zone in table.zones]
    centres = [(12, 12), (36, 12), (36, 36), (12, 36), (24, 24)]
    assert [(shape.x, shape.y, shape.half_width) for shape in shapes] == [
        (*c, 3.5) for c in centres
    ]
    assert all(piece.shape.gap(shape) > 0 for piece in table.pieces for shape in shapes)
    kinds = [piece.kind for piece in table.pieces]
    assert (kinds.count("drum"), kinds.count("crate")) == (2 * clusters, clusters)
    assert kinds.count("ladder") == kinds.count("ruins") > 0
    for crate in (piece for piece in table.pieces if piece.kind == "crate"):
        assert sum(crate.shape.gap(drum.shape) <= 1 for drum in table.targets) == 2


@pytest.mark.rule("zb.setup.quarters")
@pytest.mark.parametrize(
    ("dice", "seat", "home"), [([5, 4], "survivor_0", 1), ([3, 3, 1, 2], "zombies_0", 3)]
)
def test_the_higher_roll_picks_a_quarter_and_the_other_side_is_opposite(dice, seat, home):
    game = until(new([1, *dice], players=1, horde="free"), "quarter")
    assert game.decision.seat == seat
    game.apply(1)
    for option in game.decision.options:
        assert quarter_of(option.x, option.y) == home
        assert math.dist((option.x, option.y), (24, 24)) - BASE / 2 > 9


@pytest.mark.rule("zb.setup.order")
def test_players_deploy_in_roll_off_order_before_any_token():
    game = until(new([1, 3, 5, 3, 1, 2, 6, 1, 1, 1], players=3, force="hero"), "quarter")
    assert game.decision.seat == "survivor_1"
    game.apply(0)
    order = []
    for _ in range(2):
        order.append(game.decision.seat)
        game.apply(0)
    assert [*order, game.decision.seat] == ["survivor_1", "survivor_2", "survivor_0"]
    assert game.force(HORDE) == []


@pytest.mark.rule("zb.setup.tokens")
@pytest.mark.parametrize(
    ("dice", "shares"), [((1, 1), [0, 0, 2, 0]), ((3, 4), [0, 1, 5, 1]), ((6, 6), [0, 3, 6, 3])]
)
def test_half_the_tokens_and_the_odd_ones_go_in_the_zombies_quarter(dice, shares):
    for seed in range(3):
        game = deployed(tokens=dice, seed=seed, force="squad")
        tokens = [unit.lead for unit in game.force(HORDE)]
        assert [sum(quarter_of(t.x, t.y) == q for t in tokens) for q in range(4)] == shares
        assert min(unit.gap_to_model(token) for unit in players(game) for token in tokens) > 10
        assert min(token.gap_to(24.0, 24.0) for token in tokens) > 9


@pytest.mark.rule("zb.setup.spawn-points")
@pytest.mark.parametrize("horde", ["bound", "free"])
def test_two_spawn_points_are_in_the_zombies_quarter_and_one_in_each_empty_one(horde):
    points = zones_named(deployed(horde=horde).table, SPAWN_POINT)
    assert sorted(quarter_of(point.x, point.y) for point in points) == [1, 2, 2, 3]


@pytest.mark.rule("zb.setup.steal-turn")
@pytest.mark.parametrize(("dice", "first"), [((3, 3), SURVIVORS), ((3, 4), HORDE)])
def test_the_zombies_steal_the_turn_only_with_the_higher_die(dice, first):
    assert deployed(steal=dice, horde="free").active == first


@pytest.mark.rule("zb.sequence")
def test_a_game_is_six_turns_of_five_phases():
    game = new(players=1, force="hero", token_dice="1", spawn_dice="0", stays_down_on=0)
    while game.decision:
        game.apply(0)
    assert game.rules.phases == ["command", "psychic", "movement", "shooting", "assault"]
    assert (game.turn, game.fired["core.turn.sequence"]) == (6, 12)


def test_naming_the_zombies_seat_of_a_bound_horde_names_the_setting():
    with pytest.raises(UserError, match="horde=free"):
        new().view("zombies_0")
