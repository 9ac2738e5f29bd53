"""Agents, house rules, scenarios and learners from outside, through the examples."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

import wargym
from tests.api.views import DUEL, EXAMPLES
from wargym.api.loading import load_ruleset
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, lineup_of
from wargym_training.arena.workers import Workers
from wargym_training.learn.external import Learner, find_learner
from wargym_training.learn.training import train_into

SHRINE = f"{EXAMPLES / 'shrine/wargym_shrine.py'}:Shrine"
CLIMB = f"{EXAMPLES / 'learner.py'}:climb"
STRIKER = "def act(view): return [o.tag for o in view.decision.options].index('strike')"


def command(arguments, folder, site="", status=0):
    paths = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    done = subprocess.run(
        [sys.executable, "-m", "wargym_training.cli", *shlex.split(arguments), "--json"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([*paths, str(site)])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def mean_score(rules, side, spec, opponent, games):
    lineup = lineup_of(rules, {"all": AgentSpec.parse(opponent), side: AgentSpec.parse(spec)})
    results = Arena(rules, Workers(1)).play(lineup, list(range(games)))
    return results.score([rules.seat_index(f"{side}_0")]).mean()


def train(folder, learner, opponent="passive", steps=6_000):
    arena = Arena(load_ruleset(DUEL, {}), Workers(1))
    return train_into(
        folder, arena, "knight", opponent and AgentSpec.parse(opponent), steps, 0, learner
    )


@pytest.mark.slow
def test_the_scripted_bot_beats_random_play():
    rules = load_ruleset("monster-mash", {})
    bot, blind = (
        mean_score(rules, "monster", spec, "greedy", 40)
        for spec in (f"{EXAMPLES / 'bot.py'}:Marksman", "random")
    )
    assert bot > blind + 0.3


@pytest.mark.slow
def test_the_seize_ground_bot_is_short_and_beats_random_play():
    file = EXAMPLES / "seize_ground_bot.py"
    assert len(file.read_text().splitlines()) < 80
    assert mean_score(load_ruleset("seize-ground", {}), "red", f"{file}:Holder", "random", 2) == 1


def test_the_house_rule_fires_only_within_its_range():
    def fired(inches):
        game = wargym.new_game(
            "monster-mash", 0, house_rules=EXAMPLES / "house_rule.py", point_blank=inches
        )
        greedy = AgentSpec.parse("greedy").build(0)
        while not game.over and not game.fired["core.shoot.to-hit"]:
            game.apply(greedy.act(game.view(game.decision.seat)))
        return game.fired["house.point-blank"]

    assert fired(0) == 0 < fired(72)


def test_the_sixth_scenario_is_short_and_passes_the_checker():
    assert len((EXAMPLES / "shrine/wargym_shrine.py").read_text().splitlines()) < 150
    assert wargym.check_scenario(SHRINE, games=2) == []


def test_holding_the_shrine_alone_wins():
    game = wargym.new_game(SHRINE, 0, turns=5)
    while not game.over:
        tags = [option.tag for option in game.decision.options]
        marching = game.decision.seat == "orks_0" and "move.objective" in tags
        game.apply(tags.index("move.objective") if marching else 0)
    assert game.counters["orks_favour"] == game.fired["shrine.holding"] > 0
    assert (game.outcome.winners, game.turn) == (["orks_0"], 5)


@pytest.mark.slow
def test_the_sixth_scenario_installs_and_works_in_match_train_and_audit(tmp_path):
    site = tmp_path / "site"
    source = shutil.copytree(EXAMPLES / "shrine", tmp_path / "source")
    install = "-m pip install -q --no-index --no-build-isolation --disable-pip-version-check"
    subprocess.run([sys.executable, *install.split(), "--target", site, source], check=True)
    small = "shrine --workers 1 --set turns=4"
    trained = command(f"train {small} --side orks --opponent passive --budget 8000", tmp_path, site)
    match = f"match {small} --agent orks={trained['policy']} --agent marines=passive --games 10"
    assert command(match, tmp_path, site)["seats"]["orks_0"]["win_rate"] > 0.5
    audit = command(f"audit {small} --budget 20000 --out report", tmp_path, site)
    assert {rule["id"] for rule in audit["coverage"] if rule["fired"]} >= {"shrine.holding"}
    assert (tmp_path / "report/report.html").exists()


def test_train_runs_a_learner_from_a_file_and_its_folder_is_an_agent(tmp_path):
    flags = f"--side knight --opponent passive --method {CLIMB} --budget 6000 --workers 1"
    result = command(f"train {DUEL} {flags} --out knight", tmp_path)
    assert result["policy"] == "knight"
    assert mean_score(load_ruleset(DUEL, {}), "knight", tmp_path / "knight", "passive", 50) > 0.9
    assert json.loads((tmp_path / "knight/policy.json").read_text())["training"]["method"] == CLIMB
    *learning, test = csv.DictReader((tmp_path / "knight/log.csv").read_text().splitlines())
    assert {row["stage"] for row in learning} == {"learner"}
    assert (test["stage"], float(test["score"])) == ("trial", pytest.approx(result["score"], 1e-3))
    assert (tmp_path / "knight/curve.png").exists()


def striker(task):
    """A learner that spends its budget in an environment, and gives an agent spec."""
    env = task.vector_env(4)
    env.reset(seed=task.seed)
    while task.steps_used < task.steps:
        env.step([0] * 4)
    (task.folder / "striker.py").write_text(STRIKER)
    return f"{task.folder / 'striker.py'}:act"


def test_a_learners_own_agent_is_kept_and_its_games_are_counted(tmp_path):
    saved = train(tmp_path, Learner("striker", striker))
    assert saved.policy == f"{tmp_path / 'striker.py'}:act"
    assert saved.scores.mean() > 0.9
    assert saved.games > 200  # a game in which both wait is 24 steps


def test_in_self_play_a_learners_agents_are_copied_by_playbooks(tmp_path):
    saved = train(tmp_path, Learner("striker", striker), None, 12_000)
    for side in ("knight", "rogue"):
        assert mean_score(load_ruleset(DUEL, {}), side, saved.policy, "passive", 50) > 0.9


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (None, "a dict of weights, a Playbook or an agent spec"),
        ({"strik": 1.0}, "Did you mean 'strike'"),
        ({"strike": float("nan")}, "weight of strike"),
    ],
)
def test_a_learner_that_gives_no_agent_gets_a_clear_error(tmp_path, result, words):
    with pytest.raises(wargym.UserError, match=words):
        train(tmp_path, Learner("mine", lambda task: result))


@pytest.mark.parametrize(
    ("method", "words"),
    [("evolv", "Did you mean 'evolve'"), ("mine.py", "mine.py:NAME"), ("math:pi", "function")],
)
def test_a_wrong_method_gets_a_clear_error(method, words):
    with pytest.raises(wargym.UserError, match=words):
        find_learner(method)


def test_an_installed_package_adds_an_agent_and_a_learner_by_entry_point(tmp_path):
    (tmp_path / "mine.py").write_text(f"{STRIKER}\ndef learn(task): return 'striker'")
    (about := tmp_path / "mine-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (about / "entry_points.txt").write_text(
        "[wargym.agents]\nstriker = mine:act\n[wargym.learners]\nmine = mine:learn\n"
    )
    flags = "--side knight --opponent passive --method mine --budget 6000 --workers 1"
    result = command(f"train {DUEL} {flags}", tmp_path, tmp_path)
    assert (result["policy"], result["score"] > 0.9) == ("striker", True)


def test_the_audit_takes_its_best_responses_from_a_learner(tmp_path):
    (tmp_path / "mine.py").write_text("def learn(task): return {'strike': 7.25}")
    flags = "--method mine.py:learn --budget 20000 --workers 1 --out report"
    audit = command(f"audit {DUEL} {flags}", tmp_path)
    assert audit["method"] == "mine.py:learn"
    learned = (tmp_path / "report/policies/knight-learned.json").read_text()
    assert '"weight": 7.25' in learned


def test_the_check_command_exits_1_and_names_the_fault(tmp_path):
    (tmp_path / "rule.py").write_text("import wargym\nclass Mute(wargym.Rule): id = 'house.mute'")
    assert command(f"check {DUEL}", tmp_path)["faults"] == []
    assert command(f"check {DUEL} --house-rules rule.py", tmp_path, status=1)["faults"] == [
        {"check": "description", "text": "the rule house.mute has no text"}
    ]


def test_two_copies_of_an_agents_file_each_read_what_lies_beside_them(tmp_path):
    code = "import pathlib\ndef act(view): return int(pathlib.Path(__file__).parent.name)"
    choices = []
    for name in "12":
        (tmp_path / name).mkdir()
        (tmp_path / name / "agent.py").write_text(code)
        agent = AgentSpec.parse(f"{tmp_path / name / 'agent.py'}:act").build(0)
        choices.append(agent.act(wargym.new_game(DUEL, 0).view("knight_0")))
    assert choices == [1, 2]
