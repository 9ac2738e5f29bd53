"""The Stable-Baselines3 view, and the examples that need torch."""

import random

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import wargym
from tests.api.views import (
    DUEL,
    EXAMPLES,
    every_scenario,
    every_scenario_and_a_mission_file,
    legal,
    no_warnings,
)
from wargym import SeatEnv
from wargym.api.loading import load_ruleset
from wargym.api.registry import gymnasium_id
from wargym_agents.specs import AgentSpec
from wargym_training import sb3_vec_env
from wargym_training.arena.arena import Arena, lineup_of
from wargym_training.arena.workers import Workers
from wargym_training.benchmark import Split, Task, get_task
from wargym_training.learn.external import find_learner
from wargym_training.learn.metrics import MetricsLogger
from wargym_training.learn.training import train_into

pytest.importorskip("sb3_contrib", reason="it needs requirements-train.txt")

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from examples import full_ppo, mappo, maskable_ppo, self_play_ppo

SMALL = {"n_steps": 16, "batch_size": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}}


def knights_score(spec):
    """Against a rogue that waits: +1 for striking until it hits, and -1 for tripping over."""
    rules = load_ruleset(DUEL, {})
    lineup = lineup_of(rules, {"knight": AgentSpec.parse(spec), "all": AgentSpec.parse("passive")})
    return Arena(rules, Workers(1)).play(lineup, list(range(100))).score([0]).mean()


@every_scenario
def test_sb3s_checker_passes_with_no_warning(scenario):
    with no_warnings():
        check_env(gymnasium.make(gymnasium_id(scenario)), skip_render_check=False)


@every_scenario_and_a_mission_file
def test_sb3s_checker_passes_the_full_observation_with_no_warning(scenario):
    with no_warnings():
        check_env(SeatEnv(scenario, observation="full"))


@every_scenario
def test_it_is_a_dummy_vec_env_of_single_ones_across_the_ends_of_games(scenario):
    options = {"max_turns": 1, "opponent": ["random", "greedy"], "shaping": 0.5}
    native = sb3_vec_env(scenario, 3, seed=7, **options)
    stock = DummyVecEnv([lambda: wargym.SeatEnv(scenario, **options)] * 3)
    stock.seed(7)
    assert np.array_equal(native.reset(), stock.reset())
    rng, ended = np.random.default_rng(0), 0
    while ended < 5:
        masks = get_action_masks(native)
        assert np.array_equal(masks, get_action_masks(stock))
        assert np.array_equal(masks[1], native.get_attr("action_masks", 1)[0]())
        actions = legal(rng, masks)
        ours = native.step(actions)
        assert data_equivalence(ours, stock.step(actions), exact=True)
        assert data_equivalence(native.reset_infos, stock.reset_infos, exact=True)
        ended += ours[2].sum()
    assert np.array_equal(native.reset(), stock.reset())


def test_attributes_methods_and_limits_work_as_in_a_dummy_vec_env():
    def use(envs):
        envs.seed(3)
        envs.reset()
        envs.set_attr("label", "a")
        envs.set_attr("label", "b", indices=[2])
        with pytest.raises(AttributeError):
            envs.env_method("missing")
        return [
            [envs.get_attr(name, [2, 0]) for name in ["label", "spec", "seats", "np_random_seed"]],
            [envs.has_attr(name) for name in ["action_masks", "missing"]],
            envs.env_method("reset", seed=8, indices=-1),
            envs.envs[0].step(2),
            [envs.step(np.array([2, 0, 2])) for _ in range(8)],
        ]

    options = {"opponent": "passive", "max_episode_steps": 3, "knight_needs": 7}
    ours = use(sb3_vec_env(DUEL, 3, **options))
    theirs = use(DummyVecEnv([lambda: wargym.SeatEnv(DUEL, **options)] * 3))
    assert data_equivalence(ours, theirs, exact=True)
    assert [info["TimeLimit.truncated"] for info in ours[-1][2][3]] == [False, True, True]


@every_scenario
def test_maskable_ppo_trains_and_is_evaluated_with_no_illegal_action_and_repeatably(scenario):
    weights = []
    for _ in range(2):
        env = VecMonitor(VecNormalize(sb3_vec_env(scenario, 2, illegal="raise", max_turns=1)))
        model = MaskablePPO("MlpPolicy", env, seed=0, **SMALL).learn(64)
        weights.append(model.policy.parameters_to_vector())
    assert np.array_equal(*weights)
    assert len(evaluate_policy(model, env, 2, return_episode_rewards=True)[0]) == 2
    with pytest.raises(wargym.IllegalActionError):
        evaluate_policy(model, env, 2, deterministic=False, use_masking=False)


@every_scenario
def test_plain_ppo_runs_because_its_illegal_actions_are_replaced(scenario):
    env = sb3_vec_env(scenario, 2)
    assert PPO("MlpPolicy", env, seed=0, **SMALL).learn(32).num_timesteps == 32
    assert [info["illegal"] for info in env.step(np.array([64, 0]))[3]] == [True, False]


def test_it_renders_its_games_as_one_picture_or_text():
    pictures, texts = (sb3_vec_env(DUEL, 2, render_mode=mode) for mode in ("rgb_array", "ansi"))
    for env in (pictures, texts):
        env.reset()
    assert pictures.render().size == 2 * pictures.get_images()[0].size
    assert texts.render() == "\n\n".join(texts.env_method("render"))


def test_the_maskable_ppo_example_learns_and_its_agent_loads_safely(tmp_path, monkeypatch):
    maskable_ppo.main([DUEL, "--opponent", "passive", "--steps", "8000", "--out", str(tmp_path)])
    monkeypatch.setattr(cloudpickle, "loads", lambda _: pytest.fail("a checkpoint was unpickled"))

    def generators():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before = generators()
    assert knights_score("random") < 0
    assert knights_score(f"{tmp_path / 'agent.py'}:Agent") > 0.9
    assert generators() == before


def test_the_self_play_example_learns_and_its_agent_plays_in_the_arena(tmp_path):
    self_play_ppo.main([DUEL, "--steps", "12000", "--games", "16", "--out", str(tmp_path)])
    assert knights_score(f"{tmp_path / 'agent.py'}:Agent") > 0.6


def test_the_mappo_example_learns():
    learned, at_random = mappo.main([DUEL, "knight", "--steps", "6000", "--test-games", "100"])
    assert learned.mean() > at_random.mean() + 0.4


def test_the_maskable_ppo_example_is_a_learner_too(tmp_path):
    arena = Arena(load_ruleset(DUEL, {}), Workers(1))
    learner, logger = find_learner(f"{EXAMPLES / 'maskable_ppo.py'}:learn"), MetricsLogger()
    saved = train_into(
        tmp_path, arena, "knight", AgentSpec.parse("passive"), 12_000, 0, learner, logger
    )
    first, *_, last = logger.rows
    assert (first.stage, first.metrics["score"] < 0.3) == ("learner", True)
    assert arena.games < first.games < last.games == saved.games
    assert saved.policy == f"{tmp_path / 'agent.py'}:Agent"
    assert saved.scores.mean() > 0.9


def test_the_full_ppo_example_learns(monkeypatch):
    monkeypatch.setattr(full_ppo, "GAMES", 16)
    duel, curve = Split(DUEL, "knight", "passive"), []
    task = Task("duel-v0", "", 2048, duel, duel)
    network = full_ppo.train(task, task.steps, 0, lambda _, scores: curve.append(np.mean(scores)))
    assert curve[0] < 0.3 < 0.7 < curve[-1]
    assert task.score(full_ppo.Agent(network), 50).mean_score > 0.9


def test_the_full_ppo_example_saves_an_agent_that_plays_other_tasks_too(tmp_path, monkeypatch):
    monkeypatch.setattr(full_ppo, "GAMES", 2)
    arguments = ["monster-v0", "--steps", "64", "--out", str(tmp_path)]
    full_ppo.main(arguments)
    for name in ("new-armies-v0", "hero-v0"):
        assert get_task(name).score(f"{tmp_path / 'agent.py'}:Agent", 2).games == 2
    with pytest.raises(SystemExit):  # it keeps the network that is there
        full_ppo.main(arguments)
