"""`compare` and `balance`, for whoever goes first and over a field of armies."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from wargym_training.cli.main import main

JOUST = f"{Path(__file__).parents[1] / 'samples/joust.py'}:Joust"
HEAD_START = """
turns = 1
red_army = "ork.toml"
blue_army = "ork.toml"
[settings]
force_org = false
[[score]]
name = "head start"
side = "first"
if = { any = "own-unit" }
points = 3
"""


@pytest.fixture
def wargym(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, and gives its JSON; or its errors, if it fails."""
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_text("")
    Path("b.toml").write_text('head_start_side = "second"')
    Path("ork.toml").write_text('faction = "orks"\n[[units]]\nunit = "warboss"')
    Path("marine.toml").write_text('faction = "space-marines"\n[[units]]\nunit = "captain"')
    Path("race.toml").write_text(HEAD_START)

    def run(command):
        words = shlex.split(f"wargym {command} --workers 1 --json")
        monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as stop:
            main()
        output, errors = capfd.readouterr()
        return errors if stop.value.code else json.loads(output)

    return run


@pytest.mark.slow
def test_balance_evens_the_first_turn(wargym):
    """With a bonus of 4 the first to charge wins. With none, it wins three games in five."""
    result = wargym(
        f"balance {JOUST} --set bonus=4 --tune bonus=0..4 --target first=0.5 --budget 15000"
    )
    assert (result["side"], result["settings"]) == ("first", {"bonus": 0})
    assert 0 <= result["ci"][0] < 0.6 < result["ci"][1] <= 1


@pytest.mark.slow
def test_compare_plays_a_field_and_measures_whoever_goes_first(wargym):
    armies = "--armies ork.toml,marine.toml"
    result = wargym(f"compare race.toml a.toml b.toml --side first {armies} --budget 300")
    assert (result["a"]["value"]["effect"], result["difference"]) == (1, -1)
    assert result["ci"][0] == -1
    rates = {one["army"]: (one["a"], one["b"]) for one in result["armies"]}
    assert rates == {"ork.toml": (0.5, 0.5), "marine.toml": (0.5, 0.5)}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("compare monster-mash a.toml a.toml --armies orks", "takes none"),
        ("compare last-stand a.toml a.toml --side first", "points"),
        ("balance race.toml --tune head_start_points=0..3 --armies orks,gone.txt", "gone.txt"),
    ],
)
def test_a_mistake_is_named(wargym, command, words):
    assert words in wargym(command)
