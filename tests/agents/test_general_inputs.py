"""What a general network and its critic read: each input by its name, and nothing hidden."""

import pytest

import wargym
from tests.loaders import SAMPLES
from tests.scenarios.everywhere.test_secrecy import midgame, secrets
from wargym.core.view import View
from wargym.rules.vehicles.condition import IMMOBILISED
from wargym_agents import make_agent
from wargym_agents.pretrained import Critic, shipped_for
from wargym_training.learn.experience.starting import named_inputs

SCENARIOS = ["seize-ground", "containment", "everywhere", "monster-mash", "zombies", "last-stand"]


def encoded(game):
    """The state's inputs, and each option's features, by name."""
    bound = shipped_for(game.rules).player().binding(game.rules)
    encoder = bound.encoder
    encoder.encode(View(game, game.decision.seat_index))
    assert encoder.state.at == len(bound.names.inputs)
    assert encoder.options.at == len(game.decision.options) * len(bound.names.features)
    state = dict(zip(bound.names.inputs, encoder.state.array.tolist(), strict=True))
    return state, [dict(zip(bound.names.features, row, strict=True)) for row in encoder.rows]


def played_until(scenario, is_time, seed=0, **settings):
    game, bot = wargym.new_game(scenario, seed, **settings), make_agent("tactician")
    while not is_time(game):
        game.apply(bot.act(game.view(game.decision.seat)))
    return game


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_name_gets_one_number(scenario):
    game = played_until(scenario, lambda game: game.turn >= 2 and game.decision.kind == "shoot")
    state, options = encoded(game)
    assert (state["set_up"], state["own_shooting"], state["unit:placed"]) == (0.0, 1.0, 1.0)
    assert [one["is_pass"] for one in options[:2]] == [1.0, 0.0]
    assert max(one["prior_best"] for one in options) == 1.0


def test_a_move_shows_the_marker_that_it_would_take_and_a_shot_its_target():
    def may_claim(game):
        return game.decision.kind == "move" and any(o["claim_here"] for o in encoded(game)[1])

    game = played_until("seize-ground", may_claim)
    markers = [zone.shape for zone in game.table.zones if zone.is_objective]
    for option, features in zip(game.decision.options, encoded(game)[1], strict=True):
        if features["claim_here"] and option.has_place:
            assert min(marker.distance(option.x, option.y) for marker in markers) < 5.0
    game = played_until("annihilation", lambda g: any(o.target >= 0 for o in g.decision.options))
    for option, features in zip(game.decision.options, encoded(game)[1], strict=True):
        assert features["target_vehicle"] == game.unit(option.target).is_vehicle
        assert (features["bounty_killed"] > 0) == (option.target >= 0 and features["damage"] > 0)


def test_a_charge_is_worth_more_to_the_better_fighter_and_only_from_within_reach():
    def may_charge(game):
        return game.decision.kind == "charge" and any(o.target >= 0 for o in game.decision.options)

    game = played_until("annihilation", may_charge, red_army="orks-750", blue_army="orks-750")
    at = next(n for n, o in enumerate(game.decision.options) if o.target >= 0)
    before = encoded(game)[1][at]
    for model in game.unit(game.decision.unit_id).models:
        model.profile = model.profile.changed(attacks=10, strength=10, ws=10, initiative=10)
    assert encoded(game)[1][at]["matchup:own_charge"] > max(0.0, before["matchup:own_charge"])
    assert encoded(game)[1][0]["matchup:charge_now"] > 0.0
    for unit in game.units:
        if unit.team != game.unit(game.decision.unit_id).team:
            for model in unit.models:
                model.x += 200.0
    state, options = encoded(game)
    assert options[0]["matchup:charge_now"] == options[0]["matchup:shot_at"] == 0.0
    assert state["matchup:own_charges"] == state["matchup:enemy_shots"] == 0.0


def test_a_kind_with_no_correction_is_left_to_the_advice_at_no_cost():
    game = played_until("monster-mash", lambda game: game.decision.kind == "deploy")
    bound = shipped_for(game.rules).player().binding(game.rules)
    scorer, view = bound.scorers["troops"], View(game, game.decision.seat_index)
    scores = scorer.scores(view)
    assert bound.encoder.n_options == 0
    scorer.forward(view)
    assert scores == pytest.approx(list(scorer.logits)[: len(game.decision.options)])
    assert len(set(scores)) > 1


@pytest.mark.parametrize("scenario", ["zombies", "last-stand"])
def test_against_a_bound_horde_which_it_never_met_it_plays_as_the_tactician(scenario):
    def differences(**settings):
        game, count = wargym.new_game(scenario, 0, **settings), 0
        agent, bot = make_agent("pretrained"), make_agent("tactician")
        while not game.over and game.turn <= 3:
            view = game.view(game.decision.seat)
            choice = bot.act(view)
            count += agent.act(view) != choice
            game.apply(choice)
        return count

    assert differences() == 0 < differences(horde="free")


def test_a_pair_of_counters_is_read_as_own_and_enemy_by_either_colour():
    def asked(seat):
        return lambda game: game.turn >= 1 and game.decision.seat == seat

    for side, other in [("red", "blue"), ("blue", "red")]:
        game = played_until("containment", asked(f"{side}_0"))
        state, counters = encoded(game)[0], game.counters
        assert state["counter:own_is_attacker"] == counters[f"{side}_is_attacker"]
        assert state["counter:enemy_is_attacker"] == counters[f"{other}_is_attacker"]


@pytest.mark.slow
def test_neither_the_network_nor_the_critic_can_see_what_the_blips_are():
    game, agent, critic = midgame(0), make_agent("pretrained"), Critic()
    twins = [game.view("defender_0").sample(seed) for seed in range(4)]
    assert len({tuple(secrets(twin).values()) for twin in twins}) > 1
    weakened = game.clone()
    for id in secrets(weakened).values():
        del weakened.unit(id).models[1:]
    views = [one.view("defender_0") for one in [game, weakened, *twins]]
    assert len({(critic.value(view), *agent.scores(view)) for view in views}) == 1
    assert critic.value(weakened.view("attacker_0")) != critic.value(game.view("attacker_0"))


def test_the_critic_favours_the_larger_army_from_either_seat_and_gives_the_result_at_the_end():
    game = played_until("annihilation", lambda game: game.turn == 2, red_army="orks-1500")
    red, blue = (Critic().value(game.view(seat)) for seat in game.seats)
    assert red > 0.3 > -0.3 > blue
    game = played_until("monster-mash", lambda game: game.over)
    assert {s: Critic().value(game.view(s)) for s in game.seats} == game.outcome.scores


def test_a_stored_general_network_plays_and_an_older_one_has_no_critic():
    game = wargym.new_game(f"{SAMPLES / 'duel.py'}:Duel", 0)
    while game.decision.seat != "knight_0":
        game.apply(0)
    agent, view = make_agent(SAMPLES / "network-v3.json"), game.view("knight_0")
    assert game.decision.options[agent.act(view)].tag == "strike"
    assert -1.0 < agent.value(view) < 1.0
    with pytest.raises(wargym.UserError, match="no critic"):
        make_agent(SAMPLES / "network-v2.json").value(
            wargym.new_game("monster-mash").view("troops_0")
        )


def test_the_outlook_rises_as_a_runner_nears_safety_and_falls_if_it_is_stuck():
    game = played_until("everywhere", lambda game: game.phase == "movement")
    bot, [chimera] = make_agent("tactician"), [u for u in game.units if u.name == "Chimera"]

    def chance(x):
        chimera.lead.put(x, chimera.lead.y)
        own, enemy = (bot.outlook(game.view(seat)) for seat in game.seats)
        assert own == enemy
        return own["escapes"]

    assert 0.0 < chance(30.0) < chance(45.0) < chance(65.0) < 1.0
    moving = chance(45.0)
    game.mark_model(chimera.lead, IMMOBILISED)
    assert chance(45.0) < moving
    assert "outlook:escapes" in named_inputs(game.rules)
    assert bot.outlook(wargym.new_game("seize-ground", 0).view("red_0")) == {}
