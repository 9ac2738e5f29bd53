import os
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import wargym
from tests.armies.everything import batches, every_line, fielding_everything
from tests.playing import play_checked
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym.core.running.starting import start_game
from wargym.data.armies.army import Fault
from wargym.data.armies.building import price
from wargym.data.armies.factions import factions
from wargym.data.armies.generator.mutation import mutate
from wargym.data.armies.generator.random_army import random_army
from wargym.data.armies.sources import plain_armies
from wargym.rules.missions.muster import ArmyReader, army_notes, army_of, army_setting, drawn

SAMPLES = Path(__file__).parents[1] / "samples"


def checked(value):
    return ArmyReader([]).review(value, {})


@pytest.mark.parametrize("faction", list(factions()))
def test_a_random_army_is_legal_and_sensible(faction):
    seen = set()
    for seed, points in enumerate([400, 750, 750, 1500, 3000]):
        army = checked(random_army(faction, points, seed))
        assert army.faults == []
        assert 0.95 * points <= army.points <= points
        for unit in army.units:
            assert (
                unit.carries < 0 or len(army.units[unit.carries].profiles) <= unit.profiles[0].seats
            )
        troops = {unit.choice for unit in army.units if unit.slot == "troops"}
        spent = sum(unit.points for unit in army.units if unit.choice in troops)
        assert spent >= points / 4 or len(troops) == 6
        seen.add(tuple(unit.name for unit in army.units))
    assert len(seen) == 5


def test_a_seed_gives_one_army_in_any_process():
    code = (
        "from wargym.data.armies.generator.mutation import mutate;"
        "from wargym.data.armies.generator.random_army import random_army;"
        "print(mutate(random_army('orks', 1000, 7), 3))"
    )
    other = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    random_army("orks", 1000, 8)
    assert other.decode().strip() == str(mutate(random_army("orks", 1000, 7), 3))


@pytest.mark.parametrize(
    "start", ["imperial-guard-1000", "space-marines-750", SAMPLES / "roster-2.ros"]
)
def test_mutations_are_small_and_stay_legal(start):
    data = plain_armies(start)
    limit = checked(data).limit or checked(data).points
    for seed in range(6):
        before, data = checked(data), mutate(data, seed, points=limit)
        after = checked(data)
        assert after.faults == []
        assert min(before.points, limit) - 0.05 * limit <= after.points <= limit
        old, new = (
            [
                [(p.name, p.points, p.traits, *[w.name for w in p.weapons]) for p in u.profiles]
                for u in a.units
            ]
            for a in (before, after)
        )
        assert old != new
        assert sum(unit in old for unit in new) >= len(old) / 2


def units_of(game, team):
    return [(unit.name, len(unit.models)) for unit in game.units if unit.team == team]


def test_random_is_drawn_afresh_for_each_game_and_each_side():
    rules = load_ruleset(
        "containment", {"red_army": "Random Orks 500", "blue_army": "random-orks-500"}
    )
    assert rules.settings["red_army"] == "random-orks-500"
    games = [
        start_game(one, seed)
        for one, seed in [(rules, 1), (rules, 2), (pickle.loads(pickle.dumps(rules)), 1)]
    ]
    assert units_of(games[0], 0) == units_of(games[2], 0) != units_of(games[1], 0)
    red, blue = (drawn(games[0], pool) for pool in rules.prepared)
    assert (red.faction, red.limit) == (blue.faction, blue.limit) == ("Orks", 500)
    assert [unit.points for unit in red.units] != [unit.points for unit in blue.units]
    sample = games[0].view(games[0].decision.seat).sample(99)
    assert drawn(sample, rules.prepared[0]) is red


@pytest.mark.parametrize("value", [["orks-500", "tyranids-500"], "orks-500, tyranids-500"])
def test_a_list_of_armies_is_drawn_from_evenly_with_all_their_rules_in_play(value):
    rules = load_ruleset("containment", {"red_army": value})
    counts = Counter(rules.prepared[0].draw(seed).faction for seed in range(200))
    assert 75 < counts["Orks"] == 200 - counts["Tyranids"] < 125
    assert {"core.codex.mob-rule", "core.codex.synapse"} <= {rule.id for rule in rules.active}


def test_a_random_army_passes_its_scenarios_own_checks():
    rules = load_ruleset("everywhere", {"attacker_army": "random", "defender_army": "random"})
    for seed in range(3):
        army = rules.prepared[0].draw(seed)
        checks = rules.declared["attacker_army"].read.checks
        assert [fault for check in checks for fault in check(army, rules.settings)] == []
        assert max(len(unit.profiles) for unit in army.units) <= 15
    assert start_game(rules, 0).decision is not None


def test_a_scenario_that_reads_its_army_before_the_game_is_told_so():
    pool = army_of(army_setting("army", "orks-500", "Theirs."), {"army": "random"})
    assert pool.draw(0).limit == 500
    with pytest.raises(UserError, match="drawn afresh for each game, so it has no units"):
        _ = pool.units
    with pytest.raises(UserError, match="drawn afresh"):
        _ = pool.points


def test_checks_that_no_army_passes_are_refused_before_any_game(monkeypatch):
    monkeypatch.setattr("wargym.data.armies.generator.random_army.ATTEMPTS", 10)
    setting = army_setting("army", "orks-500", "Theirs.", [lambda *_: [Fault("no", "", "Never.")]])
    with pytest.raises(UserError, match=r"No legal random army of Orks .* Never"):
        army_of(setting, {"army": "random-orks-400"})


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("random-orcs", "mean 'orks'"),
        ("random-100", "400 to 3000"),
        ([], "1 to 100"),
        ([["orks"]], "name or a file"),
    ],
)
def test_a_wrong_value_is_refused(value, words):
    with pytest.raises(UserError, match=words):
        load_ruleset("containment", {"red_army": value})


def test_what_is_assumed_or_not_simulated_follows_the_rules_and_an_unread_list_does_not_play(
    tmp_path,
):
    with pytest.warns(UserWarning, match="read with assumptions"):
        rules = load_ruleset("containment", {"red_army": SAMPLES / "roster-2.rosz"})
    notes = army_notes(pickle.loads(pickle.dumps(rules)))
    assert "red_army (roster-2.rosz), not simulated: Clan Chief: Storm Caller." in notes
    assert "red_army (roster-2.rosz), assumed: Warden Squad: one model has the Sun Lance." in notes
    assert army_notes(load_ruleset("zombies", {})) == []
    (tmp_path / "a.txt").write_text("Warboss\n10 Boyz\n10 Boyz, banana")
    with pytest.raises(UserError, match="Line 3"):
        wargym.new_game("containment", 0, red_army=tmp_path / "a.txt")


@pytest.mark.parametrize("faction", list(factions()))
def test_the_soak_fields_every_entry_and_option(faction):
    fielded = set()
    for line in every_line(faction):
        assert price(faction, line), line
        for key, options in [(line.unit, line.options), (line.transport, line.transport_options)]:
            fielded |= {(key, text.split()[-1]) for text in ["-", *options]}
    entries = factions()[faction].units
    assert {(key, name) for key in entries for name in ["-", *entries[key].options]} <= fielded


@pytest.mark.slow
def test_random_armies_break_no_invariant():
    for number in range(0, len(batches()), len(batches()) // 3):
        assert play_checked(fielding_everything(number), number, every_decision=False).over
