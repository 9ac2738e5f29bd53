"""The benchmark's tasks, their environments and the command."""

import json
import re
import shlex
import sys

import pytest

import wargym
from benchmarks.baselines import report
from tests.benchmark import frozen
from wargym_agents import make_agent
from wargym_training.arena.workers import Workers
from wargym_training.benchmark import TASKS, get_task
from wargym_training.cli.main import app


@pytest.fixture
def benchmark(capfd, monkeypatch, tmp_path):
    """Runs the command in this process, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        app(["benchmark", *shlex.split(arguments)], standalone_mode=False)
        sys.stdout.flush()
        printed = capfd.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run


@pytest.mark.parametrize("name", TASKS)
def test_a_tasks_games_are_frozen(name):
    assert frozen.digests(TASKS[name]) == frozen.saved()[name], (
        "This change moves the benchmark's scores: see Versions in docs/contributing.md."
    )


def test_no_opponent_is_learned():
    assert {task.test.opponent for task in TASKS.values()} <= {None, *frozen.PLAYERS}


def test_the_page_gives_the_saved_results_and_random_play_wins_no_task():
    results = json.loads(report.RESULTS.read_text())
    assert report.page(results) == report.PAGE.read_text("utf-8")
    assert results["agents"]["random"]
    for name, (mean, _, high) in results["agents"]["random"].items():
        assert high < results["agents"]["tactician"][name][1]
        assert mean < 0.1 or not TASKS[name].test.rules.scenario.scores_are_results


@pytest.mark.parametrize("name", ["skirmish-v0", "survivors-v0", "new-mission-v0"])
def test_the_test_environment_plays_the_games_that_are_scored(name):
    task, bot, games = get_task(name), make_agent("tactician"), []
    env = task.test.env(illegal="raise")
    for seed in task.test_seeds[:4]:
        env.reset(seed=seed)
        while not env.game.over:
            *_, info = env.step(bot.act(env.game.view(env.game.decision.seat)))
        games.append(info["score"])
    assert games == task.score("tactician", games=4).scores


def test_a_test_of_generalisation_shows_what_training_does_not():
    def units(split):
        env = split.vector_env(12)
        env.reset(seed=0)
        return {unit.name for game in env.games for unit in game.units}

    armies, mission = get_task("new-armies-v0"), get_task("new-mission-v0")
    assert units(armies.test)
    assert units(armies.train).isdisjoint(units(armies.test))
    assert mission.train.env().rules.name != mission.test.env().rules.name


@pytest.mark.parametrize("keyword", ["opponent", "seat", "house_rules", "troops", "max_cycles"])
def test_a_keyword_that_would_change_the_games_is_refused(keyword):
    with pytest.raises(wargym.UserError, match=f"A task fixes {keyword}"):
        get_task("monster-v0").train.env(**{keyword: "random"})


def test_any_number_of_workers_gives_the_same_scores():
    task = get_task("monster-v0")
    with Workers(2) as workers:
        assert task.score("random", 60, workers) == task.score("random", 60)


def test_the_command_scores_every_task_as_the_library_does(benchmark, tmp_path):
    document = benchmark("random --games 2 --workers 1 --json --out result.json")
    assert json.loads((tmp_path / "result.json").read_text()) == document
    assert (list(document["tasks"]), document["skipped"]) == (list(TASKS), {})
    given, expected = document["tasks"]["heroes-v0"], TASKS["heroes-v0"].score("random", 2)
    assert (given["mean_score"], *given["score_ci"]) == (expected.mean_score, *expected.score_ci)
    with pytest.raises(wargym.UserError, match="--overwrite"):
        benchmark("greedy --games 2 --out result.json")


def test_each_task_may_have_its_own_agent_and_one_with_none_is_skipped(benchmark, tmp_path):
    (tmp_path / "troops-v0.py").write_text("def act(view):\n    return 0\n")
    printed = benchmark("{task}.py:act --games 2 --workers 1")
    assert re.findall(r"^(\S+-v\d+) +(\S+)", printed, re.M) == [("troops-v0", "-1.000")]
    assert printed.count("Skipped") == len(TASKS) - 1
    assert "This is a trial" in printed
    with pytest.raises(wargym.UserError, match=r"hero-v0\.py"):
        benchmark("{task}.py:act --task troops-v0 --task hero-v0")


def test_with_no_agent_it_lists_the_tasks(benchmark):
    assert all(name in benchmark("") for name in ("skirmish-v0", "underdogs-v0"))
    listed = benchmark("--json")["tasks"]["new-mission-v0"]
    assert listed["test"]["scenario"] == "capture-and-control"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("tacticain", "Did you mean 'tactician'"),
        ("greedy --task monster", "Did you mean 'monster-v0'"),
        ("greedy --games 1001", "--games must be from 1 to 1,000"),
    ],
)
def test_a_mistake_gets_a_clear_error(benchmark, arguments, words):
    with pytest.raises(wargym.UserError, match=words):
        benchmark(arguments)
