"""Adaptation learns what a house rule brings, with no torch, and alike on any workers."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.loaders import SAMPLES
from wargym import Kind, Mark, Rule, Tag, UserError
from wargym.api.loading import load_ruleset
from wargym.core.geometry import disc
from wargym.core.running.starting import start_game
from wargym.core.terrain import Zone
from wargym_agents.loading import load_policy
from wargym_agents.network.weights import shape_error
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.workers import Workers
from wargym_training.learn import networks
from wargym_training.learn.adaptation.adapt import adapt, adapt_all, adapt_in
from wargym_training.learn.adaptation.steps import with_linear_units
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.experience.rollouts import Matchup
from wargym_training.learn.experience.starting import network_of
from wargym_training.learn.metrics import MetricsLogger

DUEL = f"{SAMPLES / 'duel.py'}:Duel"
PRETRAINED, PASSIVE = AgentSpec.parse("pretrained"), AgentSpec.parse("passive")
UNSEEN = list(range(200))
LUCKY = Mark("lucky")
GUESS = Kind("guess", "guessing")
ODD, EVEN, WALK = Tag("odd", "call odd"), Tag("even", "call even"), Tag("walk", "walk to")


class Guessing(Rule):
    """Only the mark says which call wins."""

    id = "house.guess"
    text = "The knight calls odd or even. Odd wins if it is lucky."
    marks, kinds, tags = (LUCKY,), (GUESS,), (ODD, EVEN)

    def set_up(self, game):
        game.mark(game.units[0], LUCKY, game.dice.d6(0) % 2)
        game.ask(GUESS, game.units[0])

    def offer(self, game, unit, decision):
        decision.add(self, ODD)
        decision.add(self, EVEN)

    def choose(self, game, unit, decision, option):
        game.finish(self, int(unit.has("lucky") != (option.tag == "odd")), "A call.")


class Shrine(Rule):
    """Only the zone says which place wins."""

    id = "house.shrine"
    text = "The knight wins by walking to the shrine, which is in one of six places."
    kinds, tags = (GUESS,), (WALK,)

    def set_up(self, game):
        shrine = Zone("shrine", disc(2.0 * game.dice.d6(0), 4.0, 0.5))
        game.table = game.table.with_zones([shrine])
        game.ask(GUESS, game.units[0])

    def offer(self, game, unit, decision):
        for place in range(1, 7):
            decision.add(self, WALK).at(2.0 * place, 4.0)

    def choose(self, game, unit, decision, option):
        game.finish(self, int(not game.table.zones[0].shape.contains(option.x, 4.0)), "A walk.")


def evaluator_for(house=(), workers=None, side="knight"):
    return Evaluator(Arena(load_ruleset(DUEL, {}, house), workers or Workers(1)), side, PASSIVE)


def score(evaluator, agent):
    return evaluator.values([AgentSpec.parse(agent)], UNSEEN)[0].mean()


@pytest.mark.parametrize("rule", [Guessing, Shrine])
def test_it_learns_from_a_house_rules_mark_or_zone(rule):
    evaluator = evaluator_for([rule])
    assert score(evaluator, PRETRAINED) < 0.2
    network = adapt(evaluator, PRETRAINED, 1_500, SeedStream(0))
    assert score(evaluator, network) > 0.95
    assert not shape_error(network.sides["*"], network.names)


@pytest.mark.parametrize(("kind", "learns"), [("guess", True), ("move", False)])
def test_it_can_be_confined_to_some_kinds_of_decision(kind, learns):
    evaluator = evaluator_for([Guessing])
    score(evaluator, PRETRAINED)
    games = evaluator.arena, PRETRAINED, [Matchup(("knight",), PASSIVE)], (), 1_500, SeedStream(0)
    network = adapt_in(*games, None, kinds=[kind])
    assert (score(evaluator, network) > 0.5) == learns


class Doomed(Guessing):
    id = "house.doom"

    def choose(self, game, unit, decision, option):
        game.finish(self, 1, "A wrong call.")


def test_its_critic_learns_what_the_side_now_scores():
    evaluator = evaluator_for([Doomed])
    score(evaluator, PRETRAINED)
    network = adapt(evaluator, PRETRAINED, 2_500, SeedStream(0))
    view = start_game(evaluator.rules, 0).view("knight_0")
    assert network.player().value(view) < -0.7 < PRETRAINED.build(0).value(view)


def test_in_self_play_every_side_learns_and_the_result_plays_other_games():
    evaluator = evaluator_for()
    score(evaluator, PRETRAINED)
    network = adapt_all(evaluator.arena, PRETRAINED, 12_000, SeedStream(0))
    assert min(score(replace(evaluator, side=s), network) for s in ["knight", "rogue"]) > 0.9
    game, player = start_game(load_ruleset("annihilation", {}), 0), network.player()
    assert player.act(game.view(game.decision.seat)) in range(len(game.decision.options))


def test_it_keeps_to_its_budget_and_changes_nothing_on_a_tiny_one():
    evaluator = evaluator_for([Guessing])
    score(evaluator, PRETRAINED)
    before = evaluator.arena.steps
    assert adapt(evaluator, PRETRAINED, 20, SeedStream(0)) is network_of(
        PRETRAINED, evaluator.rules
    )
    adapt(evaluator, PRETRAINED, 400, SeedStream(0))
    assert 350 < evaluator.arena.steps - before <= 400


@pytest.mark.slow
def test_a_seed_gives_one_network_with_any_workers_and_leaves_the_shipped_one_alone():
    rules = load_ruleset("monster-mash", {})
    shipped, digests = network_of(PRETRAINED, rules).packed().header.digest, set()
    for count in (1, 2):
        with Workers(count) as workers:
            network = adapt_all(Arena(rules, workers), PRETRAINED, 16_000, SeedStream(0))
        digests.add(network.packed().header.digest)
    assert len(digests) == 1
    assert network_of(PRETRAINED, rules).packed().header.digest == shipped not in digests


def test_a_linear_unit_changes_no_score_and_is_added_once():
    rules = load_ruleset("annihilation", {})
    network, game = network_of(PRETRAINED, rules), start_game(rules, 0)
    widened, units = with_linear_units(network.sides["*"], [0, 5])
    assert with_linear_units(widened, [5])[1] == units[1:]
    while game.decision.kind != "move":
        game.apply(1)
    view = game.view(game.decision.seat)
    scores = replace(network, sides={"*": widened}).player().scores(view)
    assert np.allclose(scores, network.player().scores(view))


def test_it_starts_only_from_a_general_network():
    with pytest.raises(UserError, match="can start from pretrained or an adapted network, not"):
        adapt(evaluator_for(), PASSIVE, 1_000, SeedStream(0))


@pytest.mark.slow
def test_the_command_needs_no_torch(tmp_path):
    program = f"""
import sys
sys.modules["torch"] = None
from wargym_training.cli.main import app
app("train {DUEL} --side knight --budget 45000 --workers 1 --out run".split())
"""
    said = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "knight scores +" in said
    assert list((tmp_path / "run").glob("policy-*.safetensors"))


class Contrary(Guessing):
    def choose(self, game, unit, decision, option):
        game.finish(self, int(unit.has("lucky") == (option.tag == "odd")), "A call.")


def test_training_keeps_the_shipped_network_if_adaptation_did_harm(tmp_path, monkeypatch):
    evaluator, elsewhere = evaluator_for([Guessing]), evaluator_for([Contrary])
    score(elsewhere, PRETRAINED)
    contrary = adapt(elsewhere, PRETRAINED, 1_500, SeedStream(0))
    assert score(evaluator, contrary) < -0.9
    monkeypatch.setattr(networks, "adapt", lambda *_: contrary)
    task = (evaluator.arena, "knight", PASSIVE, 6_000, 0, "adapt", "cpu", MetricsLogger(), True)
    assert networks.train_network(tmp_path, *task).networks == []
    assert score(evaluator, load_policy(tmp_path)) == score(evaluator, PRETRAINED)
