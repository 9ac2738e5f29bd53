"""Exact odds, and what whole games between bots must show."""

from collections import Counter as Tallies
from itertools import product

import icepool
import pytest
from scipy.stats import chisquare

from tests.scenarios.zombies.pit import Pit
from wargym.api.loading import load_ruleset
from wargym.core.events import model_states
from wargym.core.running.starting import start_game
from wargym.rules.invariants import broken_invariants
from wargym.scenarios.zombies.sides import SURVIVORS
from wargym_agents import make_agent
from wargym_agents.scripted.scoring import tagged
from wargym_training.arena.playout import play_out

D3 = icepool.d6.map(lambda face: (face + 1) // 2)


def odds_over(count, result):
    """The distribution of a result over every way that some dice can fall."""
    return icepool.Die(Tallies(result(list(dice)) for dice in product(range(1, 7), repeat=count)))


def same(first, second):
    return first.equals(second, simplify=True)


@pytest.mark.rule("zb.marine.stays-down", "zb.marine.gets-up", "zb.marine.second-wind")
def test_the_get_up_roll_has_its_exact_odds():
    def wounds(dice):
        pit = Pit()
        marine = pit.marine(hero="veteran")
        pit.fell(marine)
        pit.hook("phase_ended", dice, phase="shooting")
        return marine.wounds

    assert same(odds_over(1, wounds), icepool.Die({0: 1, 1: 4, 2: 1}))


@pytest.mark.rule("zb.token.reveal")
def test_a_token_holds_exactly_3d3_zombies():
    def size(dice):
        pit = Pit()
        pit.marine()
        pit.move_mob(pit.token((24, 14)), [1, 1, *dice])
        return len(pit.zombies)

    assert same(odds_over(3, size), 3 @ D3)


@pytest.mark.rule("zb.fog")
def test_fog_comes_exactly_one_time_in_three():
    def foggy(dice):
        pit = Pit()
        pit.phase(SURVIVORS, "command", dice)
        return pit.game.counters["fog"]

    assert same(odds_over(1, foggy), icepool.Die({0: 2, 1: 1}))


def play(seed, agents, record=False, **settings):
    game = start_game(load_ruleset("zombies", settings), seed, record)
    sides = [seat.side for seat in game.rules.seats]
    play_out(game, [make_agent(agents[side]) for side in sides])
    return game


@pytest.mark.slow
def test_fog_token_sizes_and_getting_up_keep_their_odds_in_real_games():
    games = [play(seed, {"survivor": "greedy"}, players=1, force="hero") for seed in range(300)]
    fired = sum((Tallies(game.fired) for game in games), Tallies())
    rolls = [fired[f"zb.marine.{result}"] for result in ("stays-down", "gets-up", "second-wind")]
    sizes = [
        int(event.text.split()[3])
        for seed in range(80)
        for event in play(seed, {"survivor": "passive"}, True, players=1, turns=3).events
        if event.rule == "zb.token.reveal"
    ]
    for seen, exact in [
        ([fired["zb.fog"], 300 - fired["zb.fog"]], [1, 2]),
        (rolls, [1, 4, 1]),
        ([sizes.count(size) for size in range(3, 10)], (3 @ D3).quantities()),
    ]:
        assert sum(seen) >= 200
        expected = [sum(seen) * ways / sum(exact) for ways in exact]
        assert chisquare(seen, expected).pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize("mission", ["beacons", "escort", "defend", "chase"])
@pytest.mark.parametrize("charge", ["move+d6", "2d6"])
def test_a_free_horde_under_rulebook_plays_the_very_games_that_a_bound_one_does(mission, charge):
    agents = {"survivor": "random", "zombies": "rulebook"}
    for seed in range(10):
        bound, free = (
            play(seed, agents, mission=mission, charge=charge, horde=horde)
            for horde in ("bound", "free")
        )
        assert (free.outcome.reason, free.counters) == (bound.outcome.reason, bound.counters)
        assert model_states(free) == model_states(bound)


def climbing_game(seed):
    """Between climbing zombies and a bot that makes for an upper floor, as no built-in one does."""
    game = start_game(load_ruleset("zombies", {"zombies_climb": True, "force": "hero"}), seed)
    while game.decision:
        view = game.view(game.decision.seat)
        upstairs = view.unit(game.decision.unit_id).lead.z > 0
        ways_up = [tagged(view, tag) for tag in ("move.climb", "move.ladder") if not upstairs]
        game.apply(next((index for index in ways_up if index >= 0), 0))
        assert broken_invariants(game) == []
    return game


@pytest.mark.slow
def test_every_rule_fires_in_games_between_bots():
    levers = {"spawn_from_turn": 1, "tally_per_point": 5, "max_zombies": 60}
    frail = {"players": 1, "squad_wounds": 1, "stays_down_on": 5, "zombie_strength": 8}
    messy = {"mess_slain": 4, "deep_mess_slain": 4}
    missions = [{"mission": name} for name in ("escort", "defend", "chase")]
    variants = [{}, {}, levers, frail, messy, *missions]
    idle = {rule.id for rule in load_ruleset("zombies", {}).listed if rule.id.startswith("zb.")}
    for seed in range(5):
        fired = climbing_game(seed).fired
        idle = {id for id in idle if fired[id] == 0}
    games = product(range(100), variants, ["random", "greedy", "tactician"])
    for seed, (_, settings, bot) in enumerate(games):
        fired = play(seed, {"survivor": bot}, **settings).fired
        idle = {id for id in idle if fired[id] == 0}
        if not idle:
            break
    assert idle == set()


@pytest.mark.slow
def test_the_tactician_plants_beacons_and_spends_its_tally():
    games = [play(seed, {"survivor": "tactician"}) for seed in range(40)]
    paid = ["chain-kill-reroll", "team-work", "hold-the-line", "honour"]
    assert sum(bool(game.outcome.winners) for game in games) >= 30
    assert [id for id in paid if not any(game.fired[f"zb.stratagem.{id}"] for game in games)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "least"),
    [({"horde": "free"}, 16), ({"mission": "escort"}, 14), ({"mission": "chase"}, 27)],
)
def test_the_tactician_wins_its_share_of_each_mission(settings, least):
    agents = {"survivor": "tactician", "zombies": "tactician"}
    games = [play(seed, agents, **settings) for seed in range(30)]
    assert sum("survivor_0" in game.outcome.winners for game in games) >= least
