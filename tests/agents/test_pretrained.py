"""The shipped policies."""

import pytest

from tests.loaders import SAMPLES
from wargym.api.loading import load_ruleset
from wargym.core.running.starting import start_game
from wargym_agents import make_agent
from wargym_agents.pretrained import FOLDER
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.workers import Workers
from wargym_training.learn.evaluator import Evaluator

SCENARIOS = ["containment", "everywhere", "last-stand", "monster-mash", "zombies"]


def with_every_side(scenario):
    sets = load_ruleset(scenario, {}).scenario.optional_sides.values()
    return load_ruleset(scenario, dict(one.split("=") for one in sets))


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_it_outscores_random_play_on_every_side(scenario):
    arena = Arena(with_every_side(scenario), Workers(1))
    pretrained, random = AgentSpec.parse("pretrained"), AgentSpec.parse("random")
    assert len(arena.rules.sides) == 2
    seeds = list(range(120 if scenario == "monster-mash" else 12))  # its Troops seldom win
    for side in arena.rules.sides:
        pretrained.check(arena.rules, side)
        own, blind = Evaluator(arena, side, random).values([pretrained, random], seeds)
        assert own.mean() > blind.mean() or own.min() == 1.0, side


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_its_network_overrules_the_tactician_on_every_side(scenario):
    rules, overruled = with_every_side(scenario), set()
    pretrained, tactician = make_agent("pretrained"), make_agent("tactician")
    for seed in range(5):
        game = start_game(rules, seed)
        while not game.over and len(overruled) < 2:
            view = game.view(game.decision.seat)
            choice = tactician.act(view)
            if pretrained.act(view) != choice:
                overruled.add(view.side)
            game.apply(choice)
    assert overruled == set(rules.sides)


@pytest.mark.slow
def test_it_beats_the_tactician_in_containment():
    """It takes each seat on the same seeds, so the tactician itself would average exactly 0."""
    arena, tactician = (
        Arena(load_ruleset("containment", {}), Workers(1)),
        AgentSpec.parse("tactician"),
    )
    red, blue = (
        Evaluator(arena, side, tactician).values([AgentSpec.parse("pretrained")], list(range(100)))[
            0
        ]
        for side in arena.rules.sides
    )
    assert (red + blue).mean() / 2 > 0.05


def test_they_are_small():
    assert sum(path.stat().st_size for path in FOLDER.glob("*.*")) < 10_000_000


def test_it_plays_a_scenario_that_it_never_met():
    game, agent = (
        start_game(load_ruleset(f"{SAMPLES / 'duel.py'}:Duel", {}), 0),
        make_agent("pretrained"),
    )
    while not game.over:
        game.apply(agent.act(game.view(game.decision.seat)))
    assert game.turn >= 1
