"""What every game promises, whatever its scenario."""

import copy
import json
import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wargym
from tests.playing import SCENARIOS, WATCHERS, digests, play_checked, play_on, random_ruleset
from wargym.api.loading import load_ruleset
from wargym.render.replay import replay_of

ROOT = Path(__file__).parents[2]
BODY_COUNT = ROOT / "tests/samples/body_count.py"
COPIES = {
    "clone": lambda game: game.clone(),
    "deepcopy": copy.deepcopy,
    "pickle": lambda game: pickle.loads(pickle.dumps(game)),
}
every_scenario = pytest.mark.parametrize("scenario", SCENARIOS)


def run_python(code, from_source=False, stdin=b""):
    paths = [ROOT / top for top in ("envs", "agents", "training")] if from_source else []
    inherited = [os.environ.get("PYTHONPATH", "")]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*paths, ROOT, *inherited]))}
    done = subprocess.run([sys.executable, "-c", code], env=env, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


@every_scenario
def test_random_games_under_random_settings_break_no_invariant(scenario):
    for seed in range(40):
        assert play_checked(random_ruleset(scenario, random.Random(seed)), seed).outcome is not None


@every_scenario
@pytest.mark.parametrize("how", COPIES)
def test_a_copy_taken_at_any_moment_plays_on_identically(scenario, how):
    for seed in range(3):
        game = wargym.new_game(scenario, seed, house_rules=BODY_COUNT, bounty=2)
        while not game.over and game.turn < 8:
            twin = COPIES[how](game)
            # The copy goes first, so that anything which it shares would spoil the original.
            assert play_on(twin, seed, 37) == play_on(game, seed, 37)
        assert game.counters["bodies"] >= 2 * game.fired["house.body-count"]
        assert game.counters["bodies"] > 0


def test_a_pickle_carries_its_house_rule_to_a_process_that_never_saw_the_file(tmp_path):
    file = tmp_path / "rule.py"
    file.write_text(BODY_COUNT.read_text())
    game = wargym.new_game("monster-mash", 4, house_rules=file)
    play_on(game, 0, 150)
    saved = pickle.dumps(game)
    file.unlink()
    code = (
        "import json, pickle, sys; from tests.playing import play_on;"
        "game = pickle.loads(sys.stdin.buffer.read());"
        "print(json.dumps([play_on(game, 1), game.counters['bodies']]))"
    )
    expected = [play_on(game, 1), game.counters["bodies"]]
    assert run_python(code, from_source=True, stdin=saved) == expected


def test_compiled_and_interpreted_builds_play_the_same_games():
    if not wargym.COMPILED:
        pytest.skip("there is no compiled build to compare with")
    code = (
        "import json, wargym; from tests.playing import digests;"
        "print(json.dumps([wargym.COMPILED, digests(range(3), 500)]))"
    )
    assert run_python(code, from_source=True) == [False, digests(range(3), 500)]


@every_scenario
def test_the_seed_decides_the_game(scenario):
    first, again, other = (play_on(wargym.new_game(scenario, s), 0, 200) for s in (1, 1, 2))
    assert first == again != other


@every_scenario
def test_recording_changes_nothing_and_the_choices_replay_the_game(scenario):
    recorded = wargym.new_game(scenario, 5, record=True, max_turns=3)
    assert play_on(recorded, 0) == play_on(wargym.new_game(scenario, 5, max_turns=3), 0)
    replay = replay_of(recorded, {})
    again = wargym.new_game(scenario, replay.seed, **replay.settings)
    for choice in replay.choices:
        again.apply(choice)
    assert (again.outcome, again.fired) == (recorded.outcome, recorded.fired)


@every_scenario
def test_looking_at_a_game_does_not_change_it(scenario):
    watched, unwatched = wargym.new_game(scenario, 2), wargym.new_game(scenario, 2)
    rng = random.Random(0)
    while not watched.over and watched.turn < 5:
        for seat in watched.seats:
            watched.view(seat).observation()
        choice = rng.randrange(len(watched.decision.options))
        watched.apply(choice)
        unwatched.apply(choice)
    assert play_on(watched, 0, 50) == play_on(unwatched, 0, 50)


@pytest.mark.parametrize("bad", [-1, 64, 10**30, 1.0, "0", None])
def test_a_bad_index_raises_and_changes_nothing(bad):
    game = wargym.new_game("monster-mash", 77)
    before = game.clone()
    with pytest.raises(wargym.IllegalActionError, match=f"{game.decision.seat}.*scenery.*seed 77"):
        game.apply(bad)
    assert play_on(game, 0, 50) == play_on(before, 0, 50)


def test_a_finished_game_takes_no_choice():
    game = wargym.new_game("monster-mash", 0)
    play_on(game, 0)
    assert game.decision is None
    with pytest.raises(wargym.IllegalActionError, match="over"):
        game.apply(0)


@every_scenario
def test_a_sample_fits_the_view_and_has_dice_of_its_own(scenario):
    game = wargym.new_game(scenario, 3)
    play_on(game, 0, 60)
    seat = game.decision.seat
    samples = [game.view(seat).sample(seed) for seed in (1, 1, 2)]
    for sample in samples:
        assert np.array_equal(sample.view(seat).observation(), game.view(seat).observation())
    first, again, other = (play_on(sample, 0, 300) for sample in samples)
    assert first == again
    assert len({first, other, play_on(game, 0, 300)}) == 3


def test_one_teams_extra_rolls_leave_the_others_dice_alone():
    plain, busy = (wargym.new_game("monster-mash", 9).dice for _ in range(2))
    busy.total(0, 7)
    assert [plain.d6(1) for _ in range(20)] == [busy.d6(1) for _ in range(20)]
    assert [plain.d6(0) for _ in range(20)] != [busy.d6(0) for _ in range(20)]


def test_every_target_is_in_reach_when_there_are_more_than_64():
    game = wargym.new_game(
        "monster-mash", 1, troops="guardsmen", troop_points=500, rampage_on=0, monster="talos"
    )
    while not (game.decision.kind == "shoot" and game.decision.seat == "monster_0"):
        game.apply(0)
    targets = set()
    while game.decision.options[-1].tag == "more":
        assert len(game.decision.options) == 64
        targets |= {option.target for option in game.decision.options}
        game.apply(63)
    assert targets
    assert len(targets | {option.target for option in game.decision.options}) > 64


@every_scenario
def test_every_rule_and_setting_is_described(scenario):
    rules = load_ruleset(scenario, {})
    assert all(rule.text for rule in rules.listed)
    for setting in rules.declared.values():
        assert setting.text
        assert setting.parse(setting.default) == setting.default, setting.name


class Trespass(wargym.Rule):
    id = "house.trespass"

    def phase_started(self, game):
        if game.phase == "shooting" and game.active == 1:
            game.force(0)[0].lead.put(-5.0, 0.0)


def test_a_fault_between_decisions_is_caught_as_its_phase_ends():
    rules = load_ruleset("zombies", {}, [Trespass, WATCHERS[0]])
    with pytest.raises(AssertionError, match="off the table"):
        play_checked(rules, 0, every_decision=False)
