"""Local workers: order, errors, and every way for a process to end."""

import contextlib
import itertools
import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from tests.training.errands import Die, Double, Fail
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym_agents.specs import AgentSpec
from wargym_training.arena import cluster
from wargym_training.arena.arena import Arena, game_seeds, lineup_of
from wargym_training.arena.jobs import ATTEMPTS
from wargym_training.arena.stats import score_interval
from wargym_training.arena.totals import Totals
from wargym_training.arena.workers import Workers
from wargym_training.cli.main import app

DUEL = f"{Path(__file__).parents[1] / 'samples' / 'duel.py'}:Duel"
WARGYM = [sys.executable, "-m", "wargym_training.cli"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")
BOTS = """
import multiprocessing, os, pathlib, signal, time

def mortal(view):
    if multiprocessing.parent_process() and view.turn == 2 and not os.path.exists("died"):
        pathlib.Path("died").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return 2

def stuck(view):
    pathlib.Path(f"{os.getpid()}.busy").touch()
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def two():
    with Workers(2) as workers:
        yield workers


def test_results_come_in_the_order_of_the_jobs_and_can_be_written_to(two):
    jobs = [Double(np.full(100_000, n), 0.2 if n == 0 else 0.0) for n in range(50)]
    results = list(two.run(jobs))
    assert [values[-1] for values in results] == list(range(0, 100, 2))
    assert results[0].flags.writeable


def test_only_a_few_jobs_are_taken_ahead_of_the_results(two):
    numbers = itertools.count()
    endless = (Double(np.array([n])) for n in numbers)
    assert len(list(itertools.islice(two.run(endless), 200))) == 200
    assert next(numbers) < 250


def test_a_jobs_error_is_raised_in_its_turn_and_the_workers_go_on(two):
    results = two.run([Double(np.ones(1), 0.1), Fail(), Double(np.ones(1))])
    assert next(results) == 2
    with pytest.raises(UserError, match="No such thing") as caught:
        next(results)
    assert "errands.py" in str(caught.value.__cause__)
    with pytest.raises(RuntimeError, match="Awkward: this and that"):
        list(two.run([Fail(awkwardly=True)]))


def test_workers_that_are_killed_while_idle_are_replaced(two):
    list(two.run([Double(np.ones(1), 0.1) for _ in range(2)]))
    assert multiprocessing.active_children()
    for child in multiprocessing.active_children():
        child.kill()
    assert list(two.run([Double(np.array([n])) for n in range(4)])) == [0, 2, 4, 6]


@posix
def test_a_job_that_always_kills_its_worker_is_given_up(two, tmp_path):
    with pytest.raises(UserError, match="died on the same job"):
        list(two.run([Die(tmp_path / "tally"), Double(np.ones(1))]))
    assert (tmp_path / "tally").read_text() == "x" * ATTEMPTS


@posix
def test_a_worker_that_is_killed_in_a_game_loses_nothing(command, tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    line = f"match {DUEL} --games 60 --agent all=bots.py:mortal --json"
    alone = command(f"{line} --workers 1 --record one")
    assert not (tmp_path / "died").exists()
    assert command(f"{line} --workers 2 --record two") == alone
    assert (tmp_path / "died").exists()
    one, two = ({f.name: f.read_bytes() for f in (tmp_path / d).iterdir()} for d in ("one", "two"))
    assert len(one) == 60
    assert one == two


@posix
@pytest.mark.parametrize(
    ("stop", "status"),
    [(lambda pid: os.killpg(pid, signal.SIGINT), 130), (lambda pid: os.kill(pid, 9), -9)],
    ids=["ctrl-c", "sigkill"],
)
def test_no_process_outlives_the_command(tmp_path, stop, status):
    (tmp_path / "bots.py").write_text(BOTS)
    words = [*WARGYM, "match", DUEL, "--agent", "all=bots.py:stuck", "--workers", "2"]
    parent = subprocess.Popen(
        words,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
    )
    try:
        while len(list(tmp_path.glob("*.busy"))) < 2:
            assert parent.poll() is None
            time.sleep(0.05)
        stop(parent.pid)
        # Each of its processes holds the pipe, so this returns only when all have gone.
        _, errors = parent.communicate(timeout=120)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(parent.pid, signal.SIGKILL)
    assert (parent.returncode, errors) == (status, b"")


@posix
def test_a_full_disk_spoils_no_earlier_file_and_the_result_is_still_printed(tmp_path):
    import resource

    (tmp_path / "result.json").write_text("earlier")
    done = subprocess.run(
        [*WARGYM, "match", DUEL, "--games", "5", "--out", "result.json", "--json", "--overwrite"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Cannot write result.json" in done.stderr
    assert json.loads(done.stdout)["games"] == 5
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "result.json": "earlier"
    }


def test_a_longer_match_takes_no_more_memory():
    def peak(games):
        tracemalloc.start()
        try:
            flags = f"--agent all=random --games {games} --workers 1".split()
            app(["match", DUEL, *flags], standalone_mode=False)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    # A number kept for each game, such as its seed, would come to more than this.
    assert peak(5_500) - peak(500) < 5_000 * 32


def test_totals_agree_with_the_games_that_they_sum():
    rules = load_ruleset(DUEL, {"max_turns": 1})
    lineup, seeds = lineup_of(rules, {"all": AgentSpec.parse("random")}), game_seeds(0, 90)
    arena, totals = Arena(rules, Workers(1)), Totals(rules, [[0], [1]])
    for part in arena.stream([lineup], seeds):
        totals.add(part)
    whole = arena.play(lineup, seeds)
    assert totals.score_interval(1) == pytest.approx(score_interval(whole.score([1]), True))
    assert totals.wins == whole.won.sum(axis=0).tolist()
    assert totals.unfinished == (~whole.finished).sum() > 0


@pytest.mark.parametrize("address", ["", "local", "6379", "head:", "head:port", "ray://head:1"])
def test_a_ray_address_needs_a_host_and_a_port(address):
    with pytest.raises(UserError, match="HOST:PORT"):
        Workers(ray=address)


def test_without_ray_or_without_a_cluster_the_error_says_what_to_do(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setattr(cluster, "find_spec", lambda name: None)
        with pytest.raises(UserError, match=r'pip install ".\[ray\]"'):
            Workers(ray=address)
        monkeypatch.setattr(cluster, "find_spec", lambda name: name)
        with pytest.raises(UserError, match=f"No Ray cluster answers at {address}"):
            Workers(ray=address)


def test_an_audit_warns_once_of_each_army_and_never_of_its_own_trials(tmp_path):
    command = "audit everywhere --set recommended_points=745 --budget 3000 --workers 2 --patches 0"
    done = subprocess.run([*WARGYM, *command.split()], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    warned = [line for line in done.stderr.splitlines() if "Warning" in line]
    assert all(line.startswith("Warning: ") and "at most 745" in line for line in warned)
    assert sum("tyranids-750" in line for line in warned) == 1
