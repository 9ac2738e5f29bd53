"""A training run's folder: its logs, and resuming after a kill."""

import csv
import json
import shlex
import subprocess
import sys
import time
from functools import partial

import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

from tests.loaders import SAMPLES
from wargym import UserError
from wargym_training.cli.train import train
from wargym_training.learn.contest import Contest
from wargym_training.learn.neural.checkpoint import read_checkpoint
from wargym_training.learn.runs import saved_run

DUEL = f"train {SAMPLES / 'duel.py'}:Duel --side knight --json"
MASH = "train monster-mash --side troops --budget 150000 --workers 1 --json"


def kill_when(arguments, folder, is_time):
    words = [sys.executable, "-m", "wargym_training.cli", *shlex.split(arguments)]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while not is_time():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()


def size(file):
    return file.stat().st_size if file.exists() else 0


@pytest.mark.slow
def test_a_run_killed_at_each_stage_resumes_to_the_same_policy(command, tmp_path):
    arguments, cut, whole = f"{MASH} --method ppo --out", tmp_path / "cut", tmp_path / "whole"
    result = command(f"{arguments} whole")
    checkpoint = cut / "checkpoint.safetensors"
    for is_time in [
        lambda: size(cut / "unfinished.sqlite") > 20_000,
        lambda: checkpoint.exists() and read_checkpoint(checkpoint)[0].round == 1,
    ]:
        kill_when(f"{arguments} cut --resume", tmp_path, is_time)
        assert saved_run(cut).result is None
    assert "--resume" in command(f"{MASH} --out cut", status=2)
    assert "has method" in command(f"{MASH} --out cut --resume", status=2)
    assert command(f"{arguments} cut --resume --workers 2") == result | {"policy": "cut"}
    assert {path.name for path in cut.iterdir()} == {path.name for path in whole.iterdir()}
    for name in ("policy.json", "log.csv"):
        assert (cut / name).read_text() == (whole / name).read_text()


def test_a_run_keeps_its_settings_and_its_curve(command, tmp_path):
    result = command(f"{DUEL} --budget 20000 --seed 5 --set rogue_needs=6 --workers 1")
    folder = tmp_path / result["policy"]
    request = json.loads((folder / "run.json").read_text())["request"]
    assert (request["seed"], request["settings"]) == (5, {"rogue_needs": 6})
    with (folder / "log.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["side"] for row in rows} == {"knight", "rogue"}
    events = EventFileLoader(str(next((folder / "tensorboard").iterdir()))).Load()
    assert [e.step for e in events if e.summary.value] == [int(row["games"]) for row in rows]
    assert len(Image.open(folder / "curve.png").getcolors(100_000)) > 10
    again = f"{DUEL} --budget 20000 --seed 5 --set rogue_needs=6 --resume"
    assert command(again) == result


@pytest.mark.parametrize("way", [("evolve", None), ("evolve", "random"), ("ppo", "random")])
def test_an_advised_run_has_one_more_start_and_resumes_only_as_such(tmp_path, monkeypatch, way):
    starts, best = [], Contest.best
    monkeypatch.setattr(Contest, "best", lambda *args: starts.append(args[1]) or best(*args))
    duel = f"{SAMPLES / 'duel.py'}:Duel"
    run = partial(train, duel, "knight", *way, budget="3000", workers=1, out=tmp_path)
    run(advised=True)
    assert starts
    assert all("advised" in {term.feature for term in tried[-1]} for tried in starts)
    with pytest.raises(UserError, match="has advised true"):
        run(resume=True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--method ppo --device abacus", "Choices: auto, cpu"), ("--method pop", "ppo")],
)
def test_a_bad_method_or_device_is_refused_before_any_work(command, tmp_path, flags, message):
    assert message in command(f"{DUEL} {flags}", status=2)
    assert list(tmp_path.iterdir()) == []


def test_the_samples_of_a_run_and_a_checkpoint_open():
    assert saved_run(SAMPLES / "run-v1").request.method == "ppo"
    state, groups = read_checkpoint(SAMPLES / "run-v1" / "checkpoint.safetensors")
    assert (state.round, list(state.standings)) == (1, ["knight"])
    assert "actor.verdict" in groups["pupil:knight"]
