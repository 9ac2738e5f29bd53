"""`audit`, `reproduce`, `compare` and `balance`, as a designer runs them."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from wargym import __version__
from wargym.api.loading import read_variant
from wargym_training.audit.games.traces import TraceJob
from wargym_training.audit.output import OutputFolder
from wargym_training.cli.main import main

DUEL = f"{Path(__file__).parents[1] / 'samples/duel.py'}:Duel"
UNEVEN = f"{DUEL} --set knight_needs=2 --set rogue_needs=6"
pytestmark = pytest.mark.slow


@pytest.fixture
def wargym(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(command):
        words = shlex.split(command.removeprefix("wargym "))
        workers = [] if "--workers" in words else ["--workers", "1"]
        monkeypatch.setattr(sys, "argv", ["wargym", *words, *workers])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


def test_every_confirmed_figure_is_reproduced_and_fail_on_sets_the_status(wargym):
    status, output, errors = wargym(
        f"audit {UNEVEN} --budget 40000 --method evolve --fail-on stall,Lopsided --json"
    )
    assert (status, errors.splitlines()[-1]) == (1, "Failed on lopsided.")
    confirmed = [f for f in json.loads(output)["findings"] if f["status"] == "confirmed"]
    assert {"lopsided", "dead-rule"} < {finding["kind"] for finding in confirmed}
    for finding in confirmed:
        again = json.loads(wargym(f"{finding['reproduce']} --json")[1])
        if finding["kind"] == "dead-rule":
            assert again["fired"][finding["subject"][0]] == 0
        else:
            assert again["differences"] == []
            assert [again[key] for key in ("effect", "ci", "games")] == [
                finding[key] for key in ("effect", "ci", "games")
            ]
    under_other_rules = f"{confirmed[0]['reproduce']} --set knight_needs=7 --games 50 --json"
    _, output, errors = wargym(under_other_rules)
    assert json.loads(output)["showings"][0]["wins"] == 0
    assert "The setting knight_needs was 2, and is now 7." in errors
    stored = json.loads(Path("audits/duel/experiments/lopsided-1.json").read_text("utf-8"))
    assert stored["wargym_version"] == __version__


def test_a_users_bot_joins_the_players_and_its_findings_are_reproduced(wargym):
    Path("mine.py").write_text(
        "def strike(view):\n"
        "    tags = [option.tag for option in view.asked().options]\n"
        "    return tags.index('strike') if 'strike' in tags else 0\n"
    )
    audit = json.loads(wargym(f"audit {UNEVEN} --budget 5000 --agent mine.py:strike --json")[1])
    assert audit["players"]["knight"]["agent"] == "mine.py:strike"
    [finding] = [f for f in audit["findings"] if f["kind"] == "lopsided"]
    assert finding["side"] == "knight"
    assert json.loads(wargym(f"{finding['reproduce']} --json")[1])["effect"] == finding["effect"]


def test_an_interrupted_audit_resumes_and_ends_as_if_it_had_never_stopped(wargym, monkeypatch):
    command, run, played = f"audit {UNEVEN} --budget 15000 --fail-on stall", TraceJob.run, []

    def counted(job):
        played.append(job)
        if len(played) == 8:
            raise KeyboardInterrupt
        return run(job)

    monkeypatch.setattr(TraceJob, "run", counted)
    status, _, errors = wargym(command)
    assert status == 130
    assert "same command" in errors
    status, output, errors = wargym(command)
    assert (status, "Resuming" in errors) == (0, True)
    assert "lopsided: The knight side" in output
    assert sum(job == played[3] for job in played) == 1
    assert [path.name for path in Path("audits").iterdir()] == ["duel"]
    assert not list(Path("audits/duel").glob("*.sqlite"))

    resumed = Path("audits/duel/findings.json").read_text()
    assert wargym(f"{command} --out audits/duel --workers 2")[0] == 0
    assert Path("audits/duel/findings.json").read_text() == resumed


@pytest.fixture
def interrupt(wargym, monkeypatch):
    """Runs a command, and stops it as Ctrl-C would once it has played a few games."""

    def stop(*_):
        raise KeyboardInterrupt

    def run(command):
        with monkeypatch.context() as patch:
            patch.setattr(TraceJob, "run", stop)
            assert wargym(command)[0] == 130

    return run


def test_an_audit_is_never_replaced_by_a_different_one(wargym, interrupt):
    command, journal = f"audit {DUEL} --budget 1000 --out a", Path("a/unfinished.sqlite")
    interrupt(command)
    unfinished = journal.read_bytes()
    status, _, errors = wargym(f"{command} --seed 1")
    assert (status, "--overwrite" in errors, journal.read_bytes()) == (2, True, unfinished)

    assert wargym(command)[1].startswith("Warning: This budget is too small to trust.")
    finished = Path("a/findings.json").read_text("utf-8")
    assert wargym(f"{command} --seed 1")[0] == 2
    assert Path("a/findings.json").read_text("utf-8") == finished

    replaced = json.loads(wargym(f"{command} --seed 1 --overwrite --json")[1])
    assert replaced == json.loads(Path("a/findings.json").read_text("utf-8"))
    assert (replaced["seed"], replaced["wargym_version"]) == (1, __version__)
    assert replaced["budget_too_small"]


def test_games_under_older_rules_are_set_aside(wargym, interrupt):
    source = Path(DUEL.removesuffix(":Duel")).read_text("utf-8")
    Path("mine.py").write_text(source, "utf-8")
    interrupt("audit mine.py:Duel --budget 1000")
    Path("mine.py").write_text(source.replace(">= NEEDS", "< NEEDS"), "utf-8")
    _, resumed, errors = wargym("audit mine.py:Duel --budget 1000 --json")
    assert "mine.py has changed" in errors
    assert Path("audits/duel/earlier/unfinished.sqlite").is_file()
    fresh = wargym("audit mine.py:Duel --budget 1000 --json")[1]
    assert resumed == fresh.replace("duel-2", "duel")


def test_a_released_experiment_still_plays_and_says_what_it_cannot_know(wargym):
    sample = shlex.quote(str(Path(DUEL).with_name("experiment-v1.json")))
    status, output, errors = wargym(f"reproduce {DUEL} {sample} --games 10 --json")
    assert (status, json.loads(output)["wargym_version"]) == (0, __version__)
    assert "does not record which rules" in errors


@pytest.mark.parametrize(
    "command",
    [
        "compare DUEL mine.toml mine.toml --budget 1000",
        "balance DUEL --variant mine.toml --tune knight_needs=4..5 --budget 1000",
        "reproduce DUEL EXPERIMENT --variant mine.toml --games 2",
    ],
)
def test_a_result_never_replaces_an_input_unasked(wargym, command):
    sample = shlex.quote(str(Path(DUEL).with_name("experiment-v1.json")))
    command = command.replace("DUEL", DUEL).replace("EXPERIMENT", sample)
    Path("mine.toml").write_text("rogue_needs = 4\n")
    status, _, errors = wargym(f"{command} --out mine.toml")
    assert (status, "is an input" in errors) == (2, True)
    assert Path("mine.toml").read_text() == "rogue_needs = 4\n"
    Path("old.json").write_text("{}")
    output = wargym(f"{command} --out old.json --overwrite")[1]
    assert json.loads(Path("old.json").read_text())["wargym_version"] == __version__
    assert ("too small to trust" in output) == ("--budget" in command)


def test_commands_in_a_report_are_quoted_for_windows(monkeypatch):
    folder = OutputFolder(Path("my audits"), ["duel", "--variant", "my rules.toml"])
    monkeypatch.setattr(sys, "platform", "win32")
    assert '--variant "my rules.toml"' in folder.play_command("rogue", [])
    assert '"my audits' in folder.take_over_command("a.json", [])


def test_progress_does_not_wait_for_patches_that_no_finding_needs(wargym, monkeypatch):
    monkeypatch.setattr("wargym_training.cli.output.PLAIN_PROGRESS_EVERY", -1.0)
    errors = wargym(f"audit {UNEVEN} --budget 5000 --patches 30")[2]
    share, label = errors.splitlines()[-1].split("%")
    assert label.startswith(" Writing the report")
    assert int(share) > 60


def test_compare_measures_what_a_variant_is_worth_after_retraining(wargym):
    Path("a.toml").write_text("")
    Path("b.toml").write_text("knight_needs = 2\nrogue_needs = 6\n")
    result = json.loads(
        wargym(f"compare {DUEL} a.toml b.toml --side rogue --budget 90000 --json")[1]
    )
    assert result["difference"] == pytest.approx(0.5 - 55 / 62, abs=0.06)
    assert result["ci"][0] < result["difference"] < result["ci"][1] < 0
    assert len(result["runs"]) == 3
    assert "+0.0%" in (same := wargym(f"compare {DUEL} b.toml b.toml --budget 5000")[1])
    assert "No difference is shown" in same


def test_balance_finds_the_even_game_and_writes_it_as_a_variant(wargym):
    flags = "--set rogue_needs=3 --tune knight_needs=1..7 --target rogue=50% --out even.toml"
    result = json.loads(wargym(f"balance {DUEL} {flags} --budget 50000 --json")[1])
    assert result["settings"] == {"knight_needs": 3}
    assert result["ci"][0] < 0.5 < result["ci"][1]
    assert read_variant("even.toml") == ("duel", {"knight_needs": 3, "rogue_needs": 3})


def test_balance_says_when_its_target_is_out_of_reach(wargym):
    output = wargym(f"balance {DUEL} --tune knight_needs=5..6 --target knight=0.9 --budget 20000")[
        1
    ]
    assert "With knight_needs=5" in output
    assert "nearest found" in output


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("audit DUEL --fail-on stal", "stall"),
        ("audit DUEL --patches -1", "0 to 30"),
        ("audit DUEL --agent knave=greedy", "knight"),
        ("audit annihilation --armies orks-75", "orks-750"),
        ("balance DUEL", "--tune NAME=LO..HI"),
        ("balance DUEL --tune knight_need=1..3", "knight_needs"),
        ("balance DUEL --tune dodging=0..1", "needs a number"),
        ("balance DUEL --tune knight_needs=5..2", "the lower first"),
        ("balance DUEL --tune knight_needs=1..9", "from 1 to 7"),
        ("balance DUEL --tune knight_needs=1..3 --target knave=0.5", "knight"),
        ("balance DUEL --tune knight_needs=1..3 --target rogue=50", "from 0 to 1"),
        ("balance last-stand --tune extra_x=0..3", "hero=5"),
        ("compare DUEL a.toml missing.toml", "missing.toml"),
        ("compare DUEL a.toml a.toml --side rouge", "rogue"),
        ("reproduce DUEL a.toml", "experiment file"),
        ("reproduce monster-mash EXPERIMENT", "knight and rogue"),
    ],
)
def test_a_mistake_gets_one_message(wargym, command, words):
    Path("a.toml").write_text("")
    sample = Path(DUEL).with_name("experiment-v1.json")
    status, output, errors = wargym(
        command.replace("DUEL", DUEL).replace("EXPERIMENT", str(sample))
    )
    assert (status, output) == (2, "")
    assert words in errors
