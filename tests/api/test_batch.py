"""Many games at once."""

import numpy as np
import pytest

import wargym
from tests.playing import SCENARIOS


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_it_plays_as_single_environments_do_across_the_ends_of_games(scenario):
    batch = wargym.Batch(scenario, 2, seed=10, max_turns=2)
    singles = [wargym.env(scenario, max_turns=2) for _ in range(2)]
    for row, env in enumerate(singles):
        env.reset(seed=10 + row)
    step, rng, ended = batch.reset(), np.random.default_rng(0), 0
    while ended < 4:
        actions = rng.integers(step.masks.sum(axis=1))
        for row, env in enumerate(singles):
            assert batch.seats[step.seats[row]] == env.agent_selection
            seen = env.observe(env.agent_selection)
            assert np.array_equal(step.observations[row], seen["observation"])
            assert np.array_equal(step.masks[row], seen["action_mask"])
            env.step(actions[row])
        step = batch.step(actions)
        for row, env in enumerate(singles):
            assert step.rewards[row].tolist() == pytest.approx(list(env.rewards.values()))
            assert (step.terminated[row] or step.truncated[row]) == env.game.over
            if env.game.over:
                assert step.finished[row].outcome == env.game.outcome
                ended += 1
                env.reset()


def test_each_row_of_a_large_batch_is_the_game_that_it_would_be_alone():
    batch = wargym.Batch("monster-mash", 19, seed=3)
    alone = [wargym.Batch("monster-mash", 1, seed=3 + row) for row in range(19)]
    step, rng = batch.reset(), np.random.default_rng(0)
    for one in alone:
        one.reset()
    for _ in range(25):
        actions = rng.integers(step.masks.sum(axis=1)).tolist()
        step = batch.step(actions)
        steps = [one.step([action]) for one, action in zip(alone, actions, strict=True)]
        for field in ("observations", "masks", "seats"):
            assert np.array_equal(getattr(step, field), [getattr(one, field)[0] for one in steps])


@pytest.mark.parametrize("wrong", [-1, 64, 2**70])
def test_an_illegal_action_in_a_list_is_flagged_and_the_list_is_left_alone(wrong):
    batch = wargym.Batch("monster-mash", 3, seed=0)
    batch.reset()
    actions = [0, wrong, 0]
    assert batch.step(actions).illegal.tolist() == [False, True, False]
    assert actions == [0, wrong, 0]
    assert not batch.step([0, 0, 0]).illegal.any()


def test_a_step_does_not_overwrite_the_arrays_of_the_one_before():
    batch = wargym.Batch("monster-mash", 4, seed=0)
    first = batch.reset()
    kept = first.observations.copy()
    assert not np.array_equal(batch.step([0] * 4).observations, kept)
    assert np.array_equal(first.observations, kept)


def test_an_illegal_action_moves_no_game_when_it_raises():
    batch = wargym.Batch("monster-mash", 3, seed=0, illegal="raise")
    steps = [game.steps for game in batch.games]
    with pytest.raises(wargym.IllegalActionError, match="seed 2"):
        batch.step([0, 0, 99])
    assert [game.steps for game in batch.games] == steps
    assert wargym.Batch("monster-mash", 3, seed=0).step([0, 0, 99]).illegal.tolist() == [0, 0, 1]


@pytest.mark.parametrize("actions", [[0], [0.0, 0.0], [[0, 0]], 0, None, [0, [0]], [True, 0]])
def test_actions_of_the_wrong_shape_are_refused(actions):
    with pytest.raises(wargym.UserError, match="2 whole numbers"):
        wargym.Batch("monster-mash", 2).step(actions)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_it_shapes_rewards_as_a_single_environment_does(scenario):
    options = {"max_turns": 1, "shaping": wargym.Shaping(2.0, 0.9)}
    batch, env = wargym.Batch(scenario, 1, seed=3, **options), wargym.env(scenario, **options)
    env.reset(seed=3)
    step, rng, paid = batch.reset(), np.random.default_rng(0), 0
    for _ in range(2):
        while not env.game.over:
            actions = rng.integers(step.masks.sum(axis=1))
            step = batch.step(actions)
            env.step(actions[0])
            assert step.rewards[0].tolist() == pytest.approx(list(env.rewards.values()), abs=1e-6)
            paid += step.rewards.any()
        env.reset()
    assert paid > 2


@pytest.mark.parametrize("scenario", ["everywhere", "zombies"])
def test_no_part_of_a_full_observation_is_left_uncopied(scenario):
    batch, rng = wargym.Batch(scenario, 2, 0, observation="full"), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(200):
        for game, seat, seen in zip(batch.games, step.seats, step.observations, strict=True):
            assert np.array_equal(seen, batch.encoder.observe(game, int(seat)))
        step = batch.step(rng.integers(step.masks.sum(axis=1)))
