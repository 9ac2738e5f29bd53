"""Taking luck out of scores."""

import numpy as np
import pytest

from wargym.api.loading import load_ruleset
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.narrowing import narrowed, play_with_luck
from wargym_training.arena.workers import Workers


def test_it_takes_out_what_luck_explains_and_leaves_the_skill():
    luck = np.random.default_rng(0).normal(size=(400, 2))
    scores = 0.2 + luck @ [0.5, -0.3]
    assert abs(scores.mean() - 0.2) > 0.005
    assert narrowed(scores, luck) == pytest.approx(0.2)
    assert (narrowed(scores[:10], luck[:10]) == scores[:10]).all()


@pytest.mark.slow
def test_the_games_are_the_same_and_losses_beyond_the_odds_go_with_losing():
    arena = Arena(load_ruleset("monster-mash", {"troop_points": 600}), Workers(1))
    lineup, seeds = (AgentSpec.parse("tactician"),) * 2, list(range(100))
    results, luck = play_with_luck(arena, lineup, seeds)
    assert (results.steps == arena.play(lineup, seeds).steps).all()
    team = arena.rules.seats[0].team
    assert np.corrcoef(results.score([0]), luck[:, team] - luck[:, 1 - team])[0, 1] < -0.2
    assert (np.abs(luck.mean(axis=0)) < 3.0 * luck.std(axis=0) / 10.0).all()
