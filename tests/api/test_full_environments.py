"""`observation="full"` and `state()` in every environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import wargym
from tests.api.test_every_environment import COPIERS, SB3, Driver, every_kind
from tests.api.views import (
    DUEL,
    MISSION,
    every_scenario_and_a_mission_file,
    legal,
    no_warnings,
    pass_pettingzoos_tests,
)

ROOMY = {"units": 100, "traits_per_profile": 30}


@every_scenario_and_a_mission_file
def test_the_checkers_pass_with_no_warning(scenario):
    options = {"observation": "full", "max_turns": 1}
    pass_pettingzoos_tests(scenario, **options)
    single = gymnasium.make("wargym/Zombies-v0", scenario=scenario, opponent="random", **options)
    with no_warnings():
        check_env(single.unwrapped, skip_render_check=True)


def test_each_unit_agent_sees_from_its_own_unit():
    env = wargym.env(MISSION, agents="units", max_units=12, observation="full")
    env.reset(seed=0)
    columns = wargym.observation_names(env.rules, "full")
    for agent, info in env.infos.items():
        parts = wargym.split_observation(env.observe(agent)["observation"])
        acting = parts["units"][parts["units"][:, columns["units"].index("is_acting")] == 1]
        ids = acting[:, columns["units"].index("id")].tolist()
        assert ids == ([info["unit"]] if info["unit"] >= 0 else [])
        assert parts["options"].any() == (agent == env.agent_selection)


@pytest.mark.parametrize("kind", ["aec", "gymnasium", "vector", SB3, "batch"])
def test_every_environment_and_its_copies_show_what_a_view_does(kind):
    driver = Driver(kind, MISSION, observation="full", limits=ROOMY)
    driver.reset(seed=0)
    for how in COPIERS:
        driver = driver.copied(how)
        driver.step(0)
        expected = wargym.full_observation(driver.game.view(driver.game.decision.seat), ROOMY)
        assert np.array_equal(driver.seen.ravel(), expected)
    assert wargym.split_observation(driver.seen, ROOMY)["units"].shape[-2] == 100


@every_kind
@pytest.mark.parametrize("observation", ["compact", "full"])
def test_every_environment_has_the_state_of_its_game(kind, observation):
    driver = Driver(kind, observation=observation)
    driver.reset(seed=0)
    state = driver.env.state()
    encoder = wargym.env(DUEL, observation=observation).encoder
    assert np.array_equal(state.ravel(), encoder.state(driver.game))
    assert state.ndim == (2 if kind in ("vector", "sb3", "batch") else 1)
    assert (state[0] if kind in ("sb3", "batch") else state) in driver.env.state_space
    assert wargym.split_state(state)["units"].any()


def test_workers_give_the_same_observations_and_states():
    options = {"observation": "full", "limits": ROOMY, "opponent": "random"}
    envs = [wargym.SeatVectorEnv(MISSION, 3, workers=workers, **options) for workers in (1, 2)]
    results, rng = [env.reset(seed=0) for env in envs], np.random.default_rng(0)
    for _ in range(5):
        assert np.array_equal(results[0][0], results[1][0])
        assert np.array_equal(envs[0].state(), envs[1].state())
        actions = legal(rng, envs[0].action_masks())
        results = [env.step(actions) for env in envs]
    envs[1].close()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "whole"}, "compact, full"),
        ({"limits": {"units": 9}}, 'only with observation="full"'),
        ({"observation": "full", "limits": 128}, "must be a dict"),
        ({"observation": "full", "limits": {"unit": 9}}, "units"),
        ({"observation": "full", "limits": {"units": 0}}, "from 1 to 8,192"),
    ],
)
def test_a_bad_choice_of_observation_is_refused(options, message):
    with pytest.raises(wargym.UserError, match=message):
        wargym.env(DUEL, **options)


def test_a_vector_cannot_be_split_under_other_limits():
    batch = wargym.Batch(DUEL, 2, observation="full", limits=ROOMY)
    with pytest.raises(wargym.UserError, match="Give the limits"):
        wargym.split_observation(batch.reset().observations)
