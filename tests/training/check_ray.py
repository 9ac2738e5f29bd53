"""A real Ray cluster of two nodes, on loopback. Its name keeps it out of the default run.

make test-ray
"""

import json
import os
import re
import secrets
import shlex
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path
from unittest import mock

import pytest

SAMPLES = Path(__file__).parents[1] / "samples"
WARGYM = [sys.executable, "-m", "wargym_training.cli"]
PATIENCE = 300  # seconds; only a failure waits so long
# A worker's folder is its node's, so this leaves word of where it ran, and hangs there if told to.
BOT = """
import os, pathlib, time

def act(view):
    if not os.path.exists("worked"):
        pathlib.Path("worked").touch()
    if view.turn == 2 and os.path.exists("hang"):
        pathlib.Path("hung").write_text(str(os.getpid()))
        time.sleep(600)
    return (view.turn * 7 + 2) % len(view.decision.options)
"""
MASH = "monster-mash --house-rules body_count.py --set bounty=2 --set max_turns=6"
DUEL = "duel.py:Duel --house-rules body_count.py"
COMMANDS = {
    "match": f"match {MASH} --agent monster=bot.py:act --agent troops=policy-v1.json "
    "--games 100 --record out",
    "mission": "match mission-v1.toml --set red_army=list-marines.txt --agent red=plan-v1.toml "
    "--set blue_army=roster-2.rosz --agent blue=bot.py:act --games 60 --record out",
    "tournament": f"tournament {MASH} bot.py:act monster=duellists.py:tire troops=network-v2.json "
    "--games 30 --out out",
    "train": f"train {MASH} --side troops --opponent bot.py:act --budget 60000 --out out",
    "audit": f"audit {DUEL} --set knight_needs=2 --budget 40000 --out out",
    "compare": f"compare {DUEL} even.toml uneven.toml --budget 30000",
    "balance": f"balance {DUEL} --tune knight_needs=2..6 --target knight=0.5 --budget 40000",
}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def living():
    """Each process's parent."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = [line.split() for line in listing.splitlines()]
    return {int(pid): int(parent) for pid, parent, state in rows if state[0] != "Z"}


class Node:
    """It works in an empty folder, so it has only what is sent to it."""

    def __init__(self, cluster, **environment):
        self.folder = Path(tempfile.mkdtemp(dir=cluster.home))
        with chdir(self.folder), mock.patch.dict(os.environ, cluster.environment | environment):
            self.node = cluster.ray.add_node(
                node_ip_address="127.0.0.1",
                include_dashboard=False,
                no_monitor=True,
                resources={"TPU": 0},  # on a machine with one, Ray would ask the cloud about it
            )
        cluster.nodes.append(self)

    def kill(self):
        parents = living()
        started = [entry.process for own in self.node.all_processes.values() for entry in own]
        family = [process.pid for process in started if process.poll() is None]
        for member in family:
            family += [pid for pid, parent in parents.items() if parent == member]
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


class Cluster:
    """Left to itself Ray reaches outside in three ways, and each is stopped here."""

    def __init__(self, home):
        self.home, self.nodes = home, []
        # 1. Without this file it asks the clouds' metadata addresses where it is running.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        self.token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        self.environment = self.token | {
            "HOME": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_TMPDIR": home,
            # 2. With statistics off it still reports that they are off, unless it has no URL.
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
            # 3. It swaps 127.0.0.1 for the address that has a route to a public DNS server.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        with mock.patch.dict(os.environ, self.environment):
            from ray import cluster_utils
            from ray._common.usage import usage_lib
            from ray._private import ray_constants

            assert not ray_constants.ENABLE_RAY_CLUSTER
            assert not usage_lib._usage_stats_report_url()
            self.ray = cluster_utils.Cluster()

    @property
    def address(self):
        return self.ray.address


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory() as home:  # a short path, as it will hold sockets
        made = Cluster(home)
        try:
            Node(made)
            Node(made)
            assert made.address.startswith("127.0.0.1:")
            yield made
        finally:
            for node in reversed(made.nodes):
                node.kill()


@pytest.fixture
def start(cluster, tmp_path):
    """Starts a command in a folder of its own, which holds the user's files."""
    started = []

    def begin(name, arguments, **environment):
        folder = tmp_path / name
        shutil.copytree(SAMPLES, folder)
        (folder / "bot.py").write_text(BOT)
        (folder / "even.toml").write_text("knight_needs = 5")
        (folder / "uneven.toml").write_text("knight_needs = 2")
        process = subprocess.Popen(
            [*WARGYM, *shlex.split(arguments), "--json"],
            cwd=folder,
            env=os.environ | cluster.token | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
        )
        started.append(process)
        return process, folder

    yield begin
    for process in started:
        process.kill()


def outcome(process, folder):
    """The document, and every file that was written but TensorBoard's, which tell the time."""
    document, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    files = [file for file in (folder / "out").rglob("*") if file.is_file()]
    kept = [file for file in files if "tfevents" not in file.name]
    contents = {str(file.relative_to(folder)): file.read_bytes() for file in kept}
    if record := contents.get("out/.wargym"):  # it lists every file
        contents["out/.wargym"] = re.sub(rb".*tfevents.*", b"", record)
    return {"document": json.loads(document)} | contents


@pytest.mark.parametrize("name", COMMANDS)
def test_a_cluster_gives_the_results_of_one_worker(cluster, start, name):
    alone = outcome(*start("alone", f"{COMMANDS[name]} --workers 1"))
    assert outcome(*start("ray", f"{COMMANDS[name]} --ray {cluster.address}")) == alone
    if name == "tournament":
        assert all((node.folder / "worked").exists() for node in cluster.nodes[:2])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "sigkill"])
def test_stopping_the_command_stops_its_jobs(cluster, start, stop):
    head = cluster.nodes[0].folder
    (head / "hang").touch()
    try:
        process, _ = start("ray", f"{COMMANDS['match']} --ray {cluster.address}")
        wait_for(lambda: (head / "hung").exists() and (head / "hung").read_text())
        process.send_signal(stop)
        _, errors = process.communicate(timeout=PATIENCE)
        assert process.returncode == (130 if stop == signal.SIGINT else -stop)
        assert "Traceback" not in errors
        wait_for(lambda: int((head / "hung").read_text()) not in living())
    finally:
        (head / "hang").unlink()
        (head / "hung").unlink(missing_ok=True)


def test_a_wrong_token_gets_one_message(cluster, start):
    line = f"{COMMANDS['match']} --ray {cluster.address}"
    process, _ = start("ray", line, RAY_AUTH_TOKEN="wrong")
    _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 2
    assert "Cannot join the Ray cluster" in errors
    assert "Traceback" not in errors


def test_a_node_that_is_killed_in_a_game_loses_nothing(cluster, start):
    doomed = cluster.nodes[1]
    line = f"{COMMANDS['match']} --games 300"
    alone = outcome(*start("alone", f"{line} --workers 1"))
    process, folder = start("ray", f"{line} --ray {cluster.address}")
    wait_for(lambda: len(list(folder.glob("out/*.json"))) >= 25)
    (doomed.folder / "hang").touch()
    wait_for(lambda: (doomed.folder / "hung").exists() or process.poll() is not None)
    assert process.poll() is None
    doomed.kill()
    assert outcome(process, folder) == alone


def test_a_node_with_another_wargym_is_refused(cluster, start, tmp_path):
    import wargym_agents

    other = tmp_path / "other"
    shutil.copytree(wargym_agents.__path__[0], other / "wargym_agents")
    (other / "wargym_agents" / "extra.py").write_text("CHANGED = True")
    Node(cluster, PYTHONPATH=os.pathsep.join([str(other), *sys.path]))
    process, _ = start("ray", f"{COMMANDS['match']} --games 2000 --ray {cluster.address}")
    _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 2
    assert "has another version" in errors
    cluster.nodes[-1].kill()


def test_a_job_that_ray_keeps_killing_for_memory_ends_the_command(cluster, start):
    with tempfile.TemporaryDirectory() as home:
        starved = Cluster(home)
        starved.environment |= cluster.token  # a process reads its token only once
        try:
            Node(starved, RAY_memory_usage_threshold="0.001", RAY_min_memory_free_bytes="-1")
            (starved.nodes[0].folder / "hang").touch()
            line = f"{COMMANDS['match']} --ray {starved.address} --workers 1"
            process, _ = start("ray", line)
            _, errors = process.communicate(timeout=PATIENCE)
        finally:
            for node in starved.nodes:
                node.kill()
    assert process.returncode == 2
    assert "too little memory" in errors


def test_the_loss_of_the_head_ends_the_command(cluster, start):
    head = cluster.nodes[0]
    (head.folder / "hang").touch()
    # One job at a time stays on the head, and `auto` finds the cluster in Ray's own folder.
    line = f"{COMMANDS['match']} --ray auto --workers 1"
    process, _ = start("ray", line, RAY_TMPDIR=cluster.home)
    wait_for(lambda: (head.folder / "hung").exists() or process.poll() is not None)
    assert process.poll() is None, process.communicate()[1]
    head.kill()
    document, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1
    assert "Failed to connect to GCS" in errors
    assert document == ""
