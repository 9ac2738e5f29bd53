"""The commands, run as a user runs them."""

import codecs
import html
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.playing import SCENARIOS

SAMPLES = Path(__file__).parents[1] / "samples"
MATCH = "match monster-mash --games 6 --workers 1"


@pytest.fixture
def wargym(tmp_path):
    def run(arguments, status=0):
        command = [sys.executable, "-m", "wargym_training.cli", *shlex.split(arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        if status:
            assert done.stdout == ""
            return done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run


def test_rules_lists_rules_and_settings_with_their_origins(wargym):
    listing = wargym(f"rules monster-mash --house-rules {SAMPLES / 'body_count.py'} --json")
    origins = {rule["id"]: rule["origin"] for rule in listing["rules"]}
    assert [origins[id] for id in ("core.shoot.blast", "mm.fear", "house.body-count")] == [
        "base",
        "written",
        "house",
    ]
    settings = {setting["name"]: setting for setting in listing["settings"]}
    assert (settings["rampage_on"]["default"], settings["sweep"]["origin"]) == (3, "ruling")
    assert "mm.rampage.move" in wargym("rules monster-mash")


def test_a_match_does_not_depend_on_the_number_of_workers(wargym):
    command = (
        "match monster-mash --games 60 --agent all=random --agent troops_0=greedy "
        f"--house-rules {SAMPLES / 'body_count.py'} --json"
    )
    one, two = wargym(f"{command} --workers 1"), wargym(f"{command} --workers 2")
    assert one == two
    assert [seat["agent"] for seat in one["seats"].values()] == ["random", "greedy"]
    wins = sum(seat["win_rate"] for seat in one["seats"].values()) * 60
    assert wins + one["draws"] + one["unfinished"] == pytest.approx(60)
    assert one["fired"]["mm.forces"] == 60
    assert one["fired"]["house.body-count"] > 0


def test_a_recorded_game_reads_as_a_log_and_draws_as_a_picture(wargym, tmp_path):
    wargym(f"{MATCH} --record games")
    files = sorted((tmp_path / "games").iterdir())
    assert len(files) == 6
    log = wargym(f"replay {files[0]}")
    assert "== Turn 1, monster: movement ==" in log
    assert log.count(" chooses") == len(json.loads(files[0].read_text())["choices"])
    wargym(f"replay {files[0]} --out game.png")
    assert (tmp_path / "game.png").read_bytes().startswith(b"\x89PNG")


def test_a_users_agent_plays_and_what_it_prints_stays_out_of_the_json(wargym, tmp_path):
    (tmp_path / "bot.py").write_text(
        "import numpy\ndef idle(view):\n    print('hm')\n    return numpy.int64(0)\n"
    )
    own, passive = (
        wargym(f"{MATCH} --agent all={spec} --json") for spec in ("bot.py:idle", "passive")
    )
    assert own["fired"] == passive["fired"]


@pytest.mark.parametrize(
    "content",
    [
        b'scenario = "monster-mash"\nrampage_on = 1\nmonster = "hive-tyrant"\n',
        codecs.BOM_UTF8 + b'Rampage-On = "1"\r\nmonster = "Hive Tyrant"\r\n',
        '[settings]\n"rampage on" = 1.0\nMonster = "HIVE_TYRANT"\n'.encode("utf-16"),
    ],
)
def test_a_variant_is_read_as_people_save_it_and_set_overrides_it(wargym, tmp_path, content):
    (tmp_path / "v.toml").write_bytes(content)
    assert wargym(f"{MATCH} --variant v.toml --set rampage_on=2 --set sweep=yes --json")[
        "settings"
    ] == {
        "monster": "hive-tyrant",
        "rampage_on": 2,
        "sweep": True,
    }


FILES = {
    "bad.toml": "rampage_on = = 1",
    "other.toml": 'scenario = "elsewhere"',
    "wrong.toml": "rampage_on = 9",
    "huge.toml": "#" * (2 << 20),
    "broken.py": "x = 1\nundefined_name\n",
    "empty.py": "",
    "cheat.py": "def cheat(view):\n    return 99\n",
    "cut.json": '{"format": "wargym-policy", "ver',
    "future.json": '{"format": "wargym-policy", "version": 99}',
    "foreign.json": '{"format": "wargym-policy", "version": 1, "scenario": "x", "sides": {}}',
    "sly.json": json.dumps(
        {
            "format": "wargym-mixture",
            "version": 1,
            "members": [{"weight": 1, "name": "broken.py:x"}],
        }
    ),
}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("match monster-bash", ["monster-bash", "Did you mean 'monster-mash'"]),
        (f"{MATCH} --set rampage=1", ["Did you mean 'rampage_on'"]),
        (f"{MATCH} --set rampage_on=7", ["rampage_on", "from 0 to 6", "'7'"]),
        (f"{MATCH} --set fear_range=nan", ["fear_range", "from 0 to 72"]),
        (f"{MATCH} --set monster=godzilla", ["godzilla", "carnifex, hive-tyrant"]),
        (f"{MATCH} --set sweep", ["NAME=VALUE"]),
        (f"{MATCH} --agent all=gredy", ["Did you mean 'greedy'", "tactician"]),
        (f"{MATCH} --agent troop=random", ["Did you mean 'troops'"]),
        (f"{MATCH} --agent all=runs/none", ["runs/none", "No such file"]),
        (f"{MATCH} --agent all=cut.json", ["cut.json", "damaged"]),
        (f"{MATCH} --agent all=future.json", ["version 99"]),
        (f"{MATCH} --agent all=foreign.json", ["is for x, not monster-mash"]),
        (f"{MATCH} --agent all=sly.json", ["Unknown bot"]),
        (f"{MATCH} --agent all=cheat.py:chat", ["Did you mean 'cheat'"]),
        (f"{MATCH} --agent all=cheat.py:cheat", ["chose 99", "seed"]),
        (f"{MATCH} --variant bad.toml", ["bad.toml", "line 1"]),
        (f"{MATCH} --variant other.toml", ["other.toml", "elsewhere"]),
        (f"{MATCH} --variant wrong.toml", ["wrong.toml", "from 0 to 6"]),
        (f"{MATCH} --variant huge.toml", ["limit of 1 MB"]),
        (f"{MATCH} --house-rules broken.py", ["broken.py", "undefined_name", "line 2"]),
        (f"{MATCH} --house-rules empty.py", ["empty.py", "no subclass of wargym.Rule"]),
        ("match monster-mash --games 0", ["--games", "from 1"]),
        ("train monster-mash", ["--side", "monster, troops"]),
        ("train monster-mash --side troops --method magic", ["magic", "evolve"]),
        ("audit monster-mash --budget huge", ["quick, standard, deep"]),
        ("audit monster-mash --out bad.toml", ["bad.toml", "folder"]),
        ("replay foreign.json", ["not a replay file"]),
    ],
)
def test_a_mistake_gets_one_message_with_its_cause(wargym, tmp_path, arguments, words):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    message = wargym(arguments, status=2)
    assert message.count("\n") == 1
    for word in words:
        assert word in message


@pytest.mark.slow
def test_training_learns_and_its_folder_is_an_agent(wargym):
    trained = wargym(
        "train monster-mash --side troops --opponent passive --method evolve --budget 500000 "
        "--out own --json"
    )
    assert trained["score_ci"][0] <= trained["score"] <= trained["score_ci"][1]
    own, random = (
        wargym(f"match monster-mash --agent monster=passive --agent troops={spec} --json")["seats"][
            "troops_0"
        ]
        for spec in (trained["policy"], "random")
    )
    assert own["score_ci"][0] > random["score_ci"][1]


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_audit_runs_on_every_scenario(wargym, tmp_path, scenario):
    audit = wargym(f"audit {scenario} --set max_turns=7 --budget 20000 --workers 1 --out a --json")
    assert audit == json.loads((tmp_path / "a/findings.json").read_text())
    page = html.unescape((tmp_path / "a/report.html").read_text())
    assert audit["findings"] or audit["verdict"] in page
    for finding in audit["findings"]:
        assert finding["title"].rstrip(".") in page
        assert (tmp_path / "a" / finding["replay"]).exists()


@pytest.mark.slow
def test_bench_reports_its_figures(wargym):
    figures = wargym("bench monster-mash --set max_turns=2 --json")
    assert figures["decisions_per_s"] > figures["games_per_s"] > 0
    assert (
        min(figures[name] for name in ("model_actions_per_s", "aec_decisions_per_s", "clone_us"))
        > 0
    )
