"""Whole games, over the shipped armies and drawn settings."""

import random

import pytest

import wargym
from tests.playing import play_checked, random_ruleset
from wargym.core.units import DEPARTED
from wargym.observe.layout import feature_names
from wargym.scenarios.everywhere.secrets import blips_on_table, squad_behind
from wargym_agents import make_agent
from wargym_training.arena.playout import play_out


@pytest.mark.slow
def test_random_games_of_any_armies_break_no_invariant():
    for seed in range(60):
        play_checked(random_ruleset("everywhere", random.Random(seed)), seed)


def test_what_is_remembered_of_the_places_of_entry_changes_no_feature():
    reused = 0
    for seed in range(4):
        game, rng = wargym.new_game("everywhere", seed), random.Random(seed)
        while (decision := game.decision) and game.turn < 4:
            if decision.kind == "blip-entry":
                before = game.table.outlook
                features = game.view(decision.seat).features()
                reused += game.table.outlook is before
                twin = game.clone()
                twin.table = game.table.with_zones(game.table.zones)
                assert (twin.view(decision.seat).features() == features).all()
            game.apply(rng.randrange(len(decision.options)))
    assert reused > 20


def test_every_option_of_a_blip_shows_its_owner_what_it_hides():
    game, rng = wargym.new_game("everywhere", 0), random.Random(0)
    column, shown = feature_names(game.rules).index("hidden_worth"), set()
    while game.turn == 1:
        decision = game.decision
        if decision.kind == "blip-entry":
            squad = squad_behind(game, game.unit(decision.unit_id))
            points = sum(model.profile.points for model in squad.models)
            worths = game.view(decision.seat).features()[:, column]
            assert worths == pytest.approx(min(4.0, points / 100))
            shown.add(points > 0)
        game.apply(rng.randrange(len(decision.options)))
    assert shown == {True, False}


def scores(attacker, defender, games):
    policies = [make_agent(attacker, seed=1), make_agent(defender, seed=2)]
    played = [wargym.new_game("everywhere", seed) for seed in range(games)]
    for game in played:
        play_out(game, policies)
    return played, sum(game.outcome.scores["attacker_0"] for game in played) / games


@pytest.mark.slow
def test_the_tactician_beats_random_play_and_evacuates_by_transport():
    _, level = scores("tactician", "tactician", 60)
    played, attacked_at_random = scores("random", "tactician", 60)
    _, defended_at_random = scores("tactician", "random", 60)
    assert attacked_at_random < level < defended_at_random
    rode_out = [any(u.name == "Chimera" and u.status == DEPARTED for u in g.units) for g in played]
    assert sum(rode_out) > 5  # five terrain tests alone stop three Chimeras in five


@pytest.mark.slow
def test_the_tactician_flies_troops_to_the_edge_and_walks_them_off():
    played = [wargym.new_game("everywhere", s, defender_army="dark-eldar-750") for s in range(20)]
    for game in played:
        play_out(game, [make_agent("tactician")] * 2)
    assert sum(game.counters["evacuees"] > 0 for game in played) >= 8


def test_the_tactician_sends_its_scouting_troops_and_gives_them_their_head_start():
    game, bot, gains = wargym.new_game("everywhere", 1), make_agent("tactician"), {}
    while game.phase == "set-up":
        unit, kind = game.unit(game.decision.unit_id), game.decision.kind
        before = unit.centre()[0]
        game.apply(bot.act(game.view(game.decision.seat)))
        if kind == "scout" and unit.has("sent"):
            gains[unit.name] = unit.centre()[0] - before
    assert gains["Penal Legion Squad"] > 1


def test_the_tacticians_decoys_move_as_its_real_blips_do():
    game = wargym.new_game("everywhere", 1, sight_reveal_range=0, auspex_range=0)
    bot = make_agent("tactician")
    while (game.turn, game.phase) != (2, "assault"):
        game.apply(bot.act(game.view(game.decision.seat)))
    decoys = [blip for blip in blips_on_table(game) if squad_behind(game, blip).id < 0]
    assert len(decoys) >= 3
    assert all(blip.travelled > 2.9 for blip in decoys[:3])
