"""A change is saved as files that play the very rules that were tested."""

from pathlib import Path

import pytest

from wargym.api.loading import load_ruleset
from wargym.core.running.starting import start_game
from wargym_agents.specs import AgentSpec
from wargym_training.arena.workers import Workers
from wargym_training.audit.games.series import play_paired
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.patch.change import Change
from wargym_training.audit.patch.house_changes import dropping_changes, limiting_changes
from wargym_training.audit.patch.mission_changes import mission_changes
from wargym_training.audit.patch.mission_data import Edit
from wargym_training.audit.patch.saving import save_change
from wargym_training.audit.patch.setting_changes import setting_change
from wargym_training.cli.flags import ruleset_from

SAMPLES = Path(__file__).parents[1] / "samples"
DUEL, FAULTS = f"{SAMPLES / 'duel.py'}:Duel", SAMPLES / "duel_faults.py"
HILL = """\
# My club's mission.
Name = "The Hill"   # a working title
red_army = "space-marines-500"
Blue-Army = "space-marines-500"
turns = 4

[[markers]]
name = "Hill"
fixed = ["centre"]

# The main prize.
[[score]]
name = "Hill"
When = "end-of-game-turn"  # as in the pack
for_each = "marker-held"
points = "turn"

# Who wins.
[[victory]]
most = ["hill"]
ratio = { minor = 1.5, massacre = 2.5 }

# Some weather.
[[event]]
name = "hail"
when = "start-of-game-turn"
each_on = 6
[event.hits]
number = "D3"
strength = 3

# A bonus.
[[score]]
name = "alive"
for_each = "own-unit"

# The end.
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hill.toml").write_bytes(HILL.replace("\n", "\r\n").encode())


def save(change, rules, scenario="hill.toml"):
    """The saved change, and the rules that its arguments name."""
    saved = save_change(change, rules, OutputFolder(Path("out"), [scenario]), "plan-1")
    scenario, *flags = saved.words
    given = list(zip(flags[::2], map(Path, flags[1::2]), strict=True))
    variant = dict(given).get("--variant")
    house = [path for flag, path in given if flag == "--house-rules"]
    return saved, ruleset_from(scenario, [], variant, house)


def body(saved):
    return Path("out", saved.mission).read_text("utf-8").partition("\n")[2]


def test_a_missions_copy_differs_only_in_the_lines_of_the_change():
    edits = (Edit("score", "hill", {"when": "start-of-own-turn", "limit": 4, "points": 1}),)
    settings = {"hail_hits_strength": 5, "victory_ratio_massacre": 4.0, "seize_on": 5}
    saved, _ = save(Change("Later.", settings=settings, edits=edits), load_ruleset("hill.toml", {}))
    assert saved.words == [str(Path("out/patches/plan-1/hill.toml"))]
    assert body(saved) == (
        HILL.replace('When = "end-of-game-turn"', 'When = "start-of-own-turn"')
        .replace('points = "turn"\n', "points = 1\nlimit = 4\n")
        .replace("strength = 3", "strength = 5")
        .replace("2.5", "4")
        .replace('"own-unit"\n', '"own-unit"\n\n[settings]\nseize_on = 5\n')
    )
    assert "+limit = 4" in saved.diff.splitlines()


def test_a_part_that_is_dropped_is_left_as_a_comment():
    saved, rules = save(
        Change("", edits=(Edit("event", "hail", None),)), load_ruleset("hill.toml", {})
    )
    assert '# Some weather.\n# [[event]]\n# name = "hail"\n' in body(saved)
    assert "# strength = 3\n\n# A bonus.\n[[score]]" in body(saved)
    assert "mission.event.hail" not in rules.by_id


def test_a_copy_still_finds_what_it_extends_and_holds_what_was_set():
    Path("mine.toml").write_bytes((SAMPLES / "army-v1.toml").read_bytes())
    Path("dusk.toml").write_text('extends = "hill.toml"  # mine\nred_army = "mine.toml"\n')
    rules = load_ruleset("dusk.toml", {"turns": 5, "hill_when": "end-of-own-turn"})
    edits = (Edit("score", "hill", {"when": "end-of-game"}), Edit("event", "hail", None))
    saved, patched = save(Change("", edits=edits), rules, "dusk.toml")
    assert body(saved).startswith('extends = "../../../hill.toml"  # mine\n')
    assert (patched.name, len(saved.words)) == ("dusk", 1)
    assert (patched.settings["turns"], patched.settings["hill_when"]) == (5, "end-of-game")
    assert patched.settings["red_army"]["units"] == rules.settings["red_army"]["units"]
    assert "mission.event.hail" not in patched.by_id


def test_a_file_that_was_edited_meanwhile_never_gives_an_untested_mission():
    rules = load_ruleset("hill.toml", {})
    Path("hill.toml").write_text("not a mission")
    saved, patched = save(Change("", settings={"turns": 3}), rules)
    assert (saved.diff, patched.settings) == ("", rules.settings | {"turns": 3})


def test_a_built_in_mission_is_copied_under_its_own_name():
    rules = load_ruleset("seize-ground", {})
    change = setting_change(rules, {"markers_points": 2})
    saved, patched = save(change, rules, "seize-ground")
    assert "each side scores 2 points for each marker that it holds" in change.text
    assert "# A marker is held by a Troops unit" in body(saved)
    assert (patched.name, patched.settings["markers_points"]) == ("seize-ground", 2)


def test_every_structural_change_makes_a_different_mission_and_is_an_edit_to_the_file():
    rules, bot = load_ruleset("hill.toml", {}), AgentSpec.parse("greedy")
    [games] = play_paired(Simulator(Workers(1)), rules, [{"red": bot, "blue": bot}], "red", 0, 2)
    content, subject = rules.recipe.mission(), ["mission.event.hail"]
    suited, rest = mission_changes(rules, content, "plan", subject, games)
    assert '"hail"' in suited[0].text
    for_first_turn = mission_changes(rules, content, "first-turn", [], games)[0]
    assert "The first turn is fought at night." in {change.text for change in for_first_turn}
    assert "The first turn is fought at night." in {change.text for change in rest}
    made = [save(change, rules)[0] for change in suited + rest]
    assert all(saved.diff for saved in made)
    assert len({saved.rules.recipe for saved in made} | {rules.recipe}) == len(made) + 1 > 20


def tags_offered(rules, turn):
    """To the knight, if both sides wait until that turn."""
    game = start_game(rules, 0)
    while (game.turn, game.decision.seat) != (turn, "knight_0"):
        game.pick(0)
    return {option.tag for option in game.decision.options}


def test_a_house_rule_is_dropped_or_limited_by_another():
    rules = load_ruleset(DUEL, {"thrust_needs": 2}, FAULTS)
    path = Path("out/patches/plan-1.py")
    [dropping] = dropping_changes(rules, [], path)
    saved, dropped = save(dropping, rules, DUEL)
    assert (dropping.text, saved.variant) == ('Do not use the house rule "thrust".', "")
    assert tags_offered(dropped, 1) == tags_offered(rules, 1) - {"thrust"}
    offered = {}
    for change in limiting_changes(rules, ["thrust"], path):
        limited = save(change, rules, DUEL)[1]
        offered[change.text] = ["thrust" in tags_offered(limited, turn) for turn in (2, 3)]
    assert offered == {
        'Nobody may "thrust" before turn 3.': [False, True],
        'Nobody may "thrust" after turn 2.': [True, False],
        'Nobody may "thrust" at all.': [False, False],
    }


def test_a_house_rule_that_replaced_a_built_in_one_gives_it_back():
    Path("calm.py").write_text(
        "from wargym import Rule, Switch\n"
        "class Calm(Rule):\n"
        "    id = 'duel.thunder'\n"
        "    settings = (Switch('calm', False, 'Whether it is calm.'),)\n"
    )
    rules = load_ruleset(DUEL, {"calm": True, "rogue_needs": 4}, "calm.py")
    [change] = dropping_changes(rules, [], Path("unused.py"))
    _, patched = save(change, rules, DUEL)
    assert (patched.house_ids, patched.settings["rogue_needs"]) == ([], 4)
    assert "thunders" in patched.by_id["duel.thunder"].text
