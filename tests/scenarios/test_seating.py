"""No seat is favoured by its number: only the opening roll-off tells seats apart."""

import random
from collections import Counter
from itertools import permutations, product

import pytest

import wargym
from tests.table import Table
from wargym.api.loading import load_ruleset
from wargym.core.rule import Rule
from wargym.core.running.starting import start_game
from wargym.scenarios.seating import SEATING, roll_for_order
from wargym_agents import make_agent


def test_every_order_of_three_seats_is_as_likely_as_any_other():
    game = Table().game
    orders = Counter()
    for dice in product(range(1, 7), repeat=3):
        if len(set(dice)) > 1:
            for tie_break in [(1, 2), (2, 1)]:
                game.dice.load([*dice, *tie_break])
                orders[tuple(roll_for_order(game, [0, 1, 2], 0))] += 1
    assert orders == dict.fromkeys(permutations(range(3)), 70)


@pytest.mark.parametrize("scenario", ["zombies", "last-stand"])
def test_any_seat_may_be_asked_first(scenario):
    games = [wargym.new_game(scenario, seed, players=3, terrain_share=0.01) for seed in range(12)]
    assert {game.decision.seat_index for game in games} == {0, 1, 2}


def story(scenario, order, settings):
    """A game with a rigged opening roll-off, told with each seat known only by its place in it."""

    class Rigged(Rule):
        id = "house.rigged"

        def set_up(self, game):
            game.remember(SEATING, order)

    game = start_game(load_ruleset(scenario, {"players": len(order)} | settings, [Rigged]), 1)
    bot, rng, told = make_agent("tactician"), random.Random(0), []
    while not game.over:
        decision = game.decision
        whim = rng.random() < 0.05  # so that players differ, and try more than a tactician does
        index = rng.randrange(len(decision.options)) if whim else bot.act(game.view(decision.seat))
        option = decision.options[index]
        told.append((order.index(decision.seat_index), decision.kind, option.tag, option.x))
        game.apply(index)
    names = [game.seats[seat] for seat in order]
    counts = [[n for key, n in game.counters.items() if key.endswith(name)] for name in names]
    return told, counts, [game.outcome.scores[name] for name in names]


SMALL = {"squad_size": 2, "starting_tally": 30, "token_dice": "3"}


@pytest.mark.parametrize(
    ("scenario", "order", "settings"),
    [
        ("zombies", [1, 0], {"turns": 4}),
        ("zombies", [3, 2, 0, 1], SMALL | {"turns": 3, "goal_required": False}),
        ("zombies", [2, 0, 1], SMALL | {"turns": 2, "mission": "escort"}),
        ("zombies", [1, 2, 0], SMALL | {"turns": 3, "mission": "defend"}),
        ("zombies", [1, 0], SMALL | {"turns": 4, "mission": "chase"}),
        ("last-stand", [1, 0], {"max_turns": 6, "extra_x": -3, "extra_items": 3}),
        ("last-stand", [2, 0, 1], {"max_turns": 6, "extra_x": -3, "extra_items": 6}),
    ],
)
def test_seats_that_swap_their_opening_rolls_swap_their_whole_games(scenario, order, settings):
    assert story(scenario, order, settings) == story(scenario, sorted(order), settings)
