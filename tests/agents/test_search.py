"""Search: it finds what its guide misses, keeps to its budget, and cannot cheat."""

import pytest

import wargym
from tests.loaders import SAMPLES
from tests.scenarios.everywhere.test_secrecy import midgame, secrets
from wargym.core.dice import seeded_dice
from wargym_agents import make_agent
from wargym_agents.search import Search

DUEL = f"{SAMPLES / 'duel.py'}:Duel"


def tried(game, seat):
    return make_agent("search:12", seed=3).try_options(game.view(seat))


def test_it_strikes_where_its_guide_would_wait():
    game = wargym.new_game(DUEL, 0, knight_needs=2, rogue_needs=2)
    view = game.view(game.decision.seat)
    assert make_agent("passive").act(view) == 0
    assert game.decision.options[make_agent("search:32:passive").act(view)].tag == "strike"


@pytest.mark.parametrize("rollouts", [2, 7, 16, 64])
def test_it_keeps_to_its_rollouts_and_leaves_the_game_alone(rollouts):
    game = wargym.new_game("monster-mash", 1)
    while game.decision.kind != "move":
        game.apply(0)
    view = game.view(game.decision.seat)
    before = view.observation().tolist(), game.steps
    values = Search(rollouts).try_options(view)
    assert rollouts / 2 < sum(map(len, values.values())) <= rollouts
    assert (view.observation().tolist(), game.steps) == before


def play_until(game, is_time):
    agent = make_agent("tactician")
    while not is_time():
        game.apply(agent.act(game.view(game.decision.seat)))


def test_it_cannot_see_the_dice_to_come():
    game = wargym.new_game("monster-mash", 1)
    play_until(game, lambda: game.turn == 2 and game.decision.kind == "move")
    twin, seat = game.clone(), game.decision.seat
    twin.dice, twin.seed = seeded_dice(99), 99
    values = tried(game, seat)
    assert len({value for row in values.values() for value in row}) > 1  # dice do matter here
    assert tried(twin, seat) == values


@pytest.mark.slow
def test_it_cannot_see_what_the_blips_are():
    game, seat = midgame(0), "defender_0"
    twins = [game.view(seat).sample(seed) for seed in range(4)]
    assert len({tuple(secrets(twin).values()) for twin in twins}) > 1
    values = tried(game, seat)
    assert [tried(twin, seat) for twin in twins] == [values] * 4


@pytest.mark.parametrize("spec", ["search:1", "search:many", "search:999999", "search:8:search"])
def test_a_bad_search_is_refused(spec):
    with pytest.raises(wargym.UserError, match="search"):
        make_agent(spec)
