"""Vector environments that are spread over processes."""

import copy
import multiprocessing
import os

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import wargym
from tests.api.views import DUEL, legal
from wargym.api.environments.shared_memory import SPARE, SharedTimestep
from wargym_training import sb3_vec_env

BOT = """
def act(view):
    if view.turn == 3: raise KeyError("no plan")
    return 0
"""


def test_workers_play_the_same_games_as_one_process_and_stop_when_closed(caplog):
    before = set(multiprocessing.active_children())
    options = {"opponent": ["random", "greedy"], "shaping": wargym.Shaping(1, 1, lambda v: v.turn)}
    alone, spread = (wargym.SeatVectorEnv(DUEL, 5, workers=n, **options) for n in (1, 2))

    def use(envs):
        rng, results = np.random.default_rng(0), []
        for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP):
            envs.autoreset_mode = mode
            results.append(envs.reset(seed=7))
            results += [envs.step(legal(rng, envs.action_masks())) for _ in range(15)]
        envs.set_attr("label", list("abcde"))
        return [
            *results,
            envs.reset(seed=1, options={"reset_mask": np.arange(5) % 2 == 0}),
            envs.step([0, 0, 0, 0, 50]),
            envs.get_attr("label"),
            [game.seed for game in envs.games],
        ]

    assert data_equivalence(use(spread), use(alone), exact=True)
    assert len(caplog.records) == 2
    assert caplog.messages[0] == caplog.messages[1]
    assert len(set(multiprocessing.active_children()) - before) == 2
    spread.close()
    assert set(multiprocessing.active_children()) <= before
    assert spread.engine_steps == alone.engine_steps > 0
    with pytest.raises(wargym.UserError, match="closed"):
        spread.reset()


def test_an_error_comes_back_a_copy_has_its_own_workers_and_a_death_closes_all(tmp_path):
    pytest.importorskip("stable_baselines3")
    (tmp_path / "bot.py").write_text(BOT)
    before = set(multiprocessing.active_children())
    envs = sb3_vec_env(DUEL, 2, workers=2, opponent=f"{tmp_path / 'bot.py'}:act", illegal="raise")
    envs.seed(0)
    envs.reset()
    steps = envs.engine_steps
    with pytest.raises(wargym.IllegalActionError, match="seed 1"):
        envs.step(np.array([0, 9]))
    assert envs.engine_steps == steps

    twin = copy.deepcopy(envs)
    assert data_equivalence(twin.step(np.array([1, 0])), envs.step(np.array([1, 0])), exact=True)
    twin.close()

    with pytest.raises(KeyError, match="no plan") as failure:
        [envs.step(np.array([0, 0])) for _ in range(3)]
    assert "bot.py" in str(failure.value.__cause__)
    assert envs.reset().shape == (2, 2352)

    envs.set_attr("die", lambda: os._exit(1))
    with pytest.raises(wargym.UserError, match="worker process died"):
        envs.env_method("die", indices=1)
    assert set(multiprocessing.active_children()) <= before
    envs.close()


def test_observations_are_not_copied_nor_written_over_while_a_view_of_them_is_held():
    shared = SharedTimestep(rows=2, observation_size=3)
    row = shared.take(shared.free_buffer()).observations[1]
    assert np.shares_memory(row, shared.arrays(0).observations)
    second = shared.take(shared.free_buffer())
    assert shared.free_buffer() == SPARE
    assert not np.shares_memory(shared.take(SPARE).observations, shared.arrays(SPARE).observations)
    del second
    assert shared.free_buffer() == 1
    del row
    assert shared.free_buffer() == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_observations_that_a_forked_child_has_are_never_written_over():
    shared = SharedTimestep(rows=2, observation_size=3)
    held = shared.take(0)
    child = multiprocessing.get_context("fork").Process()
    child.start()
    child.join()
    del held
    assert shared.free_buffer() == 1


@pytest.mark.parametrize("workers", [0, 1.5, True, 1000])
def test_a_wrong_number_of_workers_is_refused(workers):
    with pytest.raises(wargym.UserError, match="workers must be from 1 to 256"):
        wargym.SeatVectorEnv(DUEL, 2, workers=workers)
