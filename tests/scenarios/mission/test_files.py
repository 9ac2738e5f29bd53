import json
import pickle
import re
import shutil
from pathlib import Path

import pytest

import wargym
from tests.playing import play_checked, play_on
from tests.scenarios.mission.field import CENTRE, EXAMPLES, KILLS, load
from wargym.api.crash_file import explain
from wargym.api.crashes import load_crash, unstarted
from wargym.api.loading import load_ruleset
from wargym.core.running.starting import start_game
from wargym.render.briefing import briefing_of
from wargym_training.arena.fingerprint import differences, fingerprint
from wargym_training.cli.main import app
from wargym_training.play.takeover import rules_of

ROOT = Path(__file__).parents[3]
SAMPLE = ROOT / "tests/samples/mission-v1.toml"
EVENT = '\n[[event]]\nname = "{}"\nwhen = "{}"\n{}'
HELD = '[score]\nfor_each = "marker-held"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f"{KILLS}ponts = 2",
            r"score 1 \('kills'\): Unknown key 'ponts'. Did you mean 'points'.*line 5",
        ),
        (f"{KILLS}[markers]\nfixed = [[80, 24]]", r"marker 1: \(80, 24\) is off the table.*line 6"),
        (
            f'{KILLS}[zone]\nname = "pit"\nat = [9, 9]\nradius = 3\ndeploys = "either"',
            r"zone 1 \('pit'\): it is too small for red's army.*line 5",
        ),
        ('name = "Idle"', "nobody can win this mission, as it has no"),
        (
            f"{KILLS}points = 0",
            "score: nobody can win this mission, as kills can never pay a point",
        ),
        (
            f'{CENTRE}{HELD}[victory]\nmost = "score"\nlead = {{ win = 2 }}',
            "victory 1: nobody can win.*lead of 2, and a side can score 1 at most.*line 6",
        ),
        (
            f'{CENTRE}[victory]\nif = {{ any = "marker-held", at_least = 2 }}',
            "more than there can be",
        ),
        (f'turns = 4\n{KILLS}when = "end-of-game-turn"\nfrom_turn = 5', "nobody can win"),
        (f'{CENTRE}{HELD}[victory]\nwhen = "end-of-game-turn"\nmost = "score"', "too early"),
        (HELD, "for_each: the mission has no markers.*line 2"),
        (
            KILLS + EVENT.format("a", "start-of-game", 'then = ["a"]'),
            r"event 1 \('a'\): it triggers itself",
        ),
        (
            KILLS
            + EVENT.format("a", "triggered", 'then = "b"')
            + EVENT.format("b", "triggered", 'then = "a"'),
            "it triggers itself by way of [ab]",
        ),
        (
            KILLS
            + EVENT.format("a", "unit-arrives", 'spawn = { model = "ork-boy", at = "centre" }'),
            "it triggers itself by the arrival of its own unit",
        ),
        (KILLS + EVENT.format("a", "triggered", "pin = true"), "no event names it"),
        (KILLS + EVENT.format("a", "start-of-game", ""), "it has no effect"),
        (
            '[score]\nname = "a"\nfor_each = "own-point"\nof = "a"\n[victory]\nmost = "a"',
            "counts its own points",
        ),
        (f'{KILLS}units = ["trops"]', "Did you mean 'troops'.*line 5"),
        (f'{KILLS}where = "centre"', "where means nothing for enemy-unit-destroyed"),
        (f'{KILLS}side = "attacker"', "there is no attacker until"),
        (f"{KILLS}turns = 6", "it names turns, but happens only once"),
        (f'{KILLS}if = "blue is dead"', "a condition is a table"),
        (KILLS * 2, "another part is already called kills.*line 7"),
        (f'{KILLS}[markers]\nplaced = {{ number = "a few" }}', "neither a number nor a roll"),
        ('[[score]]\nfor_each = "own-unit"\n' * 25, "there are 25, and the limit is 24"),
        ('extends = "test.toml"', "leads back to itself"),
        (f"{KILLS}[settings]\nseize_on = 9", "seize_on must be a whole number from 1 to 7.*line 6"),
        (f'red_army = "orcs-500"{KILLS}', "red_army: .*Did you mean 'orks-500'.*line 1"),
    ],
)
def test_a_fault_gets_one_message_with_its_place_and_cause(text, message):
    with pytest.raises(wargym.UserError, match=f"^[^\n]*test.toml.*{message}[^\n]*$"):
        load(text)


def test_each_number_and_choice_is_a_setting_that_changes_the_rule_and_its_words():
    rules = load_ruleset(SAMPLE, {"shelling_hits_strength": 9, "codes_when": "end-of-own-turn"})
    assert "at S9 AP5" in rules.by_id["mission.event.shelling"].text
    assert rules.by_id["mission.score.codes"].timing.when == "end-of-own-turn"
    assert rules.declared["shelling_hits_strength"].default == 4
    own = {setting.name for setting in rules.by_id["mission.zone.compound"].settings}
    assert own >= {"compound_at_x", "compound_size_depth", "compound_edge"}
    with pytest.raises(wargym.UserError, match="off the table"):
        load_ruleset(SAMPLE, {"codes_fixed_x": 99})


def test_a_file_extends_another_part_by_part(tmp_path):
    shutil.copy(ROOT / "tests/samples/map-v1.toml", tmp_path)
    (tmp_path / "base.toml").write_text(
        f'extends = "seize-ground"\nmap = "map-v1.toml"\nturns = 4{KILLS}'
    )
    (tmp_path / "in").mkdir()
    heir = tmp_path / "in/heir.toml"
    heir.write_text(
        'extends = "../base.toml"\nwithout = "kills"\n[score]\nname = "Markers"\npoints = 3'
    )
    rules = load_ruleset(heir, {})
    assert (rules.name, rules.settings["turns"], rules.settings["markers_points"]) == ("heir", 4, 3)
    assert rules.settings["map"]["pieces"]
    assert "mission.score.kills" not in rules.by_id
    heir.write_text(heir.read_text() + '\nunits = ["trops"]')
    with pytest.raises(wargym.UserError, match=r"heir.toml, score 1.*line 6"):
        load_ruleset(heir, {})


def test_pickles_replays_and_crash_files_need_no_file():
    rules = load(SAMPLE.read_text(), codes_points=5)
    game = start_game(rules, 3, True)
    play_on(game, 0, 30)
    assert play_on(pickle.loads(pickle.dumps(game)), 1, 30) == play_on(game, 1, 30)
    assert rules_of(wargym.replay_of(game), None, []).recipe == rules.recipe
    explain(game, error := RuntimeError())
    file = error.__notes__[0].split()[-1]
    assert unstarted(load_crash(file)).rules.recipe == rules.recipe


def test_a_fingerprint_follows_the_content_and_not_the_place():
    first, same, other = (fingerprint(load(KILLS + more)) for more in ("", "# note", "points = 2"))
    assert differences(first, same) == []
    assert "The scenario has changed." in differences(first, other)


def test_the_twelve_examples_are_short_and_credit_their_sources():
    lengths = sorted(len(path.read_text().splitlines()) for path in EXAMPLES)
    assert (len(lengths), lengths[6] < 40, lengths[-1] <= 80) == (12, True, True)
    assert all("From http" in briefing_of(load_ruleset(path, {})).text() for path in EXAMPLES)


@pytest.mark.slow
@pytest.mark.parametrize("path", [*EXAMPLES, SAMPLE], ids=lambda path: path.stem)
def test_a_random_game_keeps_the_invariants(path):
    assert play_checked(load_ruleset(path, {}), 1).outcome.finished


@pytest.mark.parametrize("page", ["missions.md", "walkthroughs/designer.md"])
def test_the_files_in_the_docs_load(page, tmp_path):
    markers = '[[markers]]\nname = "caches"\nfixed = ["centre"]\n'
    scores = KILLS.replace("kills", "kill points") + KILLS.replace("kills", "markers")
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert len(blocks) >= 2
    for text, name in zip(blocks, ["hill", *["next"] * len(blocks)], strict=False):
        if text.startswith("[["):  # a few parts, which need others round them
            text += markers * ("[[markers]]" not in text) + scores * ("[[score]]" not in text)
        (tmp_path / f"{name}.toml").write_text(text)
        assert load_ruleset(tmp_path / f"{name}.toml", {}).name == name


def run(*words):
    app(list(map(str, words)), standalone_mode=False)


def test_the_briefing_keeps_a_users_text_as_text(tmp_path):
    file = tmp_path / "m.toml"
    file.write_text(f'name = "<b>Hill</b> {{x}}"\ndeployment = "spearhead"{CENTRE}{HELD}')
    for name in ("m.html", "m.json"):
        run("mission", file, "--out", tmp_path / name, "--set", "score_points=7")
    page = (tmp_path / "m.html").read_text()
    assert "&lt;b&gt;Hill&lt;/b&gt; {x}" in page
    assert "data:image/png" in page
    briefing = json.loads((tmp_path / "m.json").read_text())["briefing"]
    assert "scores 7 points for each marker that it holds" in briefing
    assert "opposite table quarters" in briefing


@pytest.mark.parametrize("source", ["capture-and-control", SAMPLE])
def test_a_new_file_is_the_same_mission_and_its_comments_can_be_switched_on(source, tmp_path):
    file = tmp_path / "my-raid.toml"
    run("new", file, "--from", source)
    rules = load_ruleset(file, {})
    assert (rules.scenario.title, rules.settings) == ("My Raid", load_ruleset(source, {}).settings)
    file.write_text(re.sub(r"(?m)^# (?=\[\[\w+\]\]$|\w+ = )", "", file.read_text()))
    assert "mission.event.bombardment" in load_ruleset(file, {}).by_id
    with pytest.raises(wargym.UserError, match="has been edited"):
        run("new", file, "--from", source)
