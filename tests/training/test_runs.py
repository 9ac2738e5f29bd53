"""A training run's folder: its logs, what may replace it, and resuming."""

import csv
import json
import shlex
import shutil
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

import wargym
from tests.loaders import SAMPLES
from wargym import UserError
from wargym.data import shell
from wargym_agents import make_agent
from wargym_training.cli.main import app
from wargym_training.learn.metrics import MetricsLogger
from wargym_training.learn.ppo.checkpoint import read_checkpoint
from wargym_training.learn.runs import saved_run

DUEL = f"train {SAMPLES / 'duel.py'}:Duel --side knight --json"
MASH = "train monster-mash --side troops --budget 80000 --workers 1 --json"


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    """Trains in this process, on a copy of the duel, and gives what the command printed."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "duel.py", tmp_path)

    def run(flags=""):
        usual = "train duel.py:Duel --side knight --budget 3000 --workers 1 --out run"
        app(shlex.split(f"{usual} {flags}"), standalone_mode=False)
        return capsys.readouterr().out

    return run


def interrupt(train, flags):
    """Stop a run at its third row of the log."""
    record = MetricsLogger.record

    def stopping(logger, *row):
        if len(logger.rows) == 2:
            raise InterruptedError
        record(logger, *row)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MetricsLogger, "record", stopping)
        with pytest.raises(InterruptedError):
            train(flags)


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def plays(spec):
    game = wargym.new_game("duel.py:Duel", 0)
    while game.decision.seat != "knight_0":
        game.apply(0)
    return make_agent(spec).act(game.view("knight_0")) in range(len(game.decision.options))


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
        lambda: size(cut / "unfinished.sqlite") > 0,
        lambda: checkpoint.exists() and read_checkpoint(checkpoint).state.round == 1,
    ]:
        kill_when(f"{arguments} cut --resume", tmp_path, is_time)
        assert saved_run(cut).result is None
    assert read_checkpoint(checkpoint).state.wargym_version == wargym.__version__
    (cut / ".0123456789abcdef.part").write_text("as a kill in the middle of a write leaves")
    assert "--resume" in command(f"{MASH} --out cut", status=2)
    assert "has method" in command(f"{MASH} --out cut --resume", status=2)
    assert command(f"{arguments} cut --resume --workers 2") == result | {"policy": "cut"}
    assert {path.name for path in cut.iterdir()} == {path.name for path in whole.iterdir()}
    for name in ("policy.json", "log.csv"):
        assert (cut / name).read_text() == (whole / name).read_text()


def test_a_run_keeps_its_settings_and_its_curve(command, tmp_path):
    result = command(f"{DUEL} --budget 20000 --seed 5 --set rogue_needs=6 --workers 1")
    folder = tmp_path / result["policy"]
    run, policy = (json.loads((folder / name).read_text()) for name in ("run.json", "policy.json"))
    assert {one["wargym_version"] for one in (run, policy, result)} == {wargym.__version__}
    request = run["request"]
    assert (request["seed"], request["settings"]) == (5, {"rogue_needs": 6})
    with (folder / "log.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["side"] for row in rows} == {"knight", "rogue"}
    events = EventFileLoader(str(next((folder / "tensorboard").iterdir()))).Load()
    scored = [e.step for e in events for one in e.summary.value if one.tag.endswith("score")]
    assert scored == [int(row["games"]) for row in rows]
    assert len(Image.open(folder / "curve.png").getcolors(100_000)) > 10
    again = f"{DUEL} --budget 20000 --seed 5 --set rogue_needs=6 --resume"
    assert command(again) == result


@pytest.mark.parametrize(
    ("method", "opponent", "asked", "is_advised"),
    [
        ("adapt", "random", None, True),
        ("evolve", None, True, True),
        ("evolve", "random", True, True),
        ("evolve", "random", None, False),
        ("ppo", "random", None, True),
        ("ppo", "random", False, False),
    ],
)
def test_a_run_takes_advice_as_asked_and_resumes_only_so(
    train, method, opponent, asked, is_advised
):
    flags = f"--method {method}" + (f" --opponent {opponent}" if opponent else "")
    advice = {True: "--advised", False: "--no-advised", None: ""}
    train(f"{flags} {advice[asked]}")
    assert ('"regard"' in Path("run/policy.json").read_text()) == is_advised
    train(f"{flags} --resume")
    with pytest.raises(UserError, match=f"has advised {str(is_advised).lower()}|not adapt"):
        train(f"{flags} --resume {advice[not is_advised]}")


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--method ppo --device abacus", "Choices: auto, cpu"), ("--method pop", "ppo")],
)
def test_a_bad_method_or_device_is_refused_before_any_work(command, tmp_path, flags, message):
    assert message in command(f"{DUEL} {flags}", status=2)
    assert list(tmp_path.iterdir()) == []


def test_a_finished_run_is_replaced_only_by_itself_or_on_request(train):
    said = train("--opponent random")
    before = contents("run")
    for flags in ["--opponent random --side rogue", "--opponent run --side rogue"]:
        with pytest.raises(UserError, match="--overwrite"):
            train(flags)
    assert contents("run") == before
    assert train("--opponent random") == said
    train("--opponent random --side rogue --overwrite --method evolve")
    assert list(json.loads(Path("run/policy.json").read_text())["sides"]) == ["rogue"]


@pytest.mark.parametrize("flags", ["", "--resume"])
def test_a_policy_that_no_run_wrote_is_not_replaced(train, flags):
    Path("run").mkdir()
    shutil.copy(SAMPLES / "policy-v1.json", "run/policy.json")
    before = contents("run")
    with pytest.raises(UserError, match="--overwrite"):
        train(flags)
    assert contents("run") == before


def test_a_second_run_in_a_folder_that_is_in_use_is_refused(train):
    Path("meddler.py").write_text(
        "from wargym_training.cli.main import app\n"
        "def learn(task):\n"
        "    words = 'train duel.py:Duel --side rogue --workers 1 --out run --overwrite'\n"
        "    app(words.split(), standalone_mode=False)\n"
    )
    with pytest.raises(UserError, match="Another command is writing run"):
        train("--opponent random --method meddler.py:learn")
    assert saved_run(Path("run")).request.side == "knight"


@pytest.mark.parametrize(
    ("edited", "method"), [("duel.py", "evolve"), ("bot.py", "adapt"), ("aim.py", "ppo")]
)
def test_resuming_is_refused_once_anything_that_decides_a_game_has_changed(
    train, monkeypatch, edited, method
):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "aim", raising=False)
    Path("aim.py").write_text("OPTION = 2\n")
    Path("bot.py").write_text("import aim\ndef act(view):\n    return aim.OPTION\n")
    flags = f"--opponent bot.py:act --method {method}" + " --budget 15000" * (method == "adapt")
    interrupt(train, flags)
    before, source = contents("run"), Path(edited).read_text()
    Path(edited).write_text(f"{source}\nCHANGED = True\n")
    with pytest.raises(UserError, match=f"The file {edited} has changed.*as the agent run"):
        train(f"{flags} --resume")
    assert contents("run") == before
    assert plays("run")
    Path(edited).write_text(source)
    assert "knight scores" in train(f"{flags} --resume")


def test_an_unfinished_run_of_the_release_gives_its_policy_but_plays_no_more(train):
    shutil.copytree(SAMPLES / "run-practised-v2", "run")
    before, flags = contents("run"), "--method ppo --opponent random --budget 1500"
    with pytest.raises(UserError, match=r"An earlier Wargym started it.*as the agent run"):
        train(f"{flags} --resume")
    with pytest.raises(UserError, match="unfinished run"):
        train(flags)
    assert contents("run") == before
    assert plays("run")


def test_a_finished_run_of_the_release_gives_its_result_and_says_whose_it_is(train):
    Path("run").mkdir()
    shutil.copy(SAMPLES / "run-finished-v1.json", "run/run.json")
    said = train("--method ppo --opponent random --budget 4000 --resume")
    assert "knight scores +0.636" in said
    assert "an earlier Wargym" in said


def test_the_model_in_a_released_checkpoint_comes_through_unchanged():
    checkpoint = read_checkpoint(SAMPLES / "run-practised-v2" / "checkpoint.safetensors")
    arrays, played = checkpoint.models["knight"], checkpoint.snapshots["past:knight:1"]
    assert (checkpoint.state.version, checkpoint.state.round) == (2, 1)
    assert played["hyper_weight"].any()
    assert arrays["steady.bonus"] == pytest.approx(played["tag_bias"])


@pytest.mark.parametrize("held", ["log.csv", "curve.png", "tensorboard"])
def test_a_log_that_cannot_be_written_stops_neither_the_run_nor_the_other_logs(
    train, monkeypatch, caplog, held
):
    def refusing(act):
        def unless_held(*arguments):
            if Path(arguments[-1]).name == held:
                raise PermissionError(13, "Another program is using the file")
            return act(*arguments)

        return unless_held

    monkeypatch.setattr(Path, "replace", refusing(Path.replace))
    summary = import_module("tensorboard.summary")  # the attribute of that name is a proxy
    monkeypatch.setattr(summary, "Writer", refusing(summary.Writer))
    assert "knight scores" in train("--opponent random")
    logs = {"log.csv", "curve.png", "tensorboard"}
    assert {name for name in logs if Path("run", name).exists()} == logs - {held}
    assert f"goes on without {held}" in caplog.text


def test_a_policy_that_is_held_open_for_a_while_does_not_stop_the_run(train, monkeypatch):
    replace, refused = Path.replace, []

    def busy_at_first(draft, file):
        if file.name == "policy.json" and not refused:
            refused.append(file)
            raise PermissionError(13, "Another program is using the file")
        return replace(draft, file)

    monkeypatch.setattr(Path, "replace", busy_at_first)
    train("--opponent random")
    assert refused
    assert plays("run")


def test_the_command_to_play_a_run_can_be_pasted_on_windows(train, monkeypatch):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    assert '--agent "knight=my run"' in train("--opponent random --out 'my run'")
