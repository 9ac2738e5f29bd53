"""How commands scale with workers and with games, in time and in memory. Linux only.

python benchmarks/scaling.py               # on a quiet machine with two cores or more
python benchmarks/scaling.py --minutes 30  # and watch a long match's memory
python benchmarks/scaling.py --cpu-only    # leave out what a busy machine cannot show
python benchmarks/scaling.py --watch "audit zombies --budget deep"  # only that command's memory
python benchmarks/scaling.py --audit examples/missions/rescue.toml  # only audits of a mission

It exits with 1 if a figure misses its target.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import tomli_w

from wargym.api.loading import load_ruleset
from wargym.data.armies.factions import factions
from wargym.data.armies.generator.random_army import random_army
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import GAMES_PER_JOB, Arena, each_seed, lineup_of
from wargym_training.arena.workers import Workers

LEAST_SPEED_UP = 1.8
LEAST_AUDIT_SPEED_UP = 1.7
FIELDS = (4, 40)
FIELD_BUDGET = 1_000_000
MOST_FIELD_COST = 1.5  # of the larger field, as the budget is the same
TENFOLD = (8.5, 11.5)
MOST_MEGABYTES = 2_000
MOST_GROWTH = 1.1  # from a run's first half to its last quarter
MOST_GAMES = 2_000_000


@dataclass
class Run:
    seconds: float
    cpu: float  # seconds, of all its processes
    megabytes: list[float]  # of all its processes together, now and then
    output: bytes


def family(pid: int) -> list[int]:
    try:
        lists = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return []
    return [pid, *(kin for text in lists for child in text.split() for kin in family(int(child)))]


def megabytes(pid: int) -> float:
    pages = 0
    for member in family(pid):
        with suppress(OSError):
            pages += int(Path(f"/proc/{member}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def run(*words: object) -> Run:
    """The whole command as a user would time it, its start included."""
    command = [sys.executable, "-m", "wargym_training.cli", *map(str, words), "--json"]
    start, spent, samples = time.perf_counter(), sum(os.times()[2:4]), []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while True:
            try:
                output, errors = process.communicate(timeout=0.5)
                break
            except subprocess.TimeoutExpired:
                samples.append(megabytes(process.pid))
    if process.returncode:
        sys.exit(errors.decode())
    return Run(time.perf_counter() - start, sum(os.times()[2:4]) - spent, samples, output)


class Nothing:
    def run(self) -> None:
        pass


def workers_cpu() -> float:
    children = family(os.getpid())[1:]
    return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in children) / 1e9


def cpu_costs(scenario: str, games: int) -> float:
    """Print what sharing out the work costs, and give the games that a CPU-second buys."""
    rules = load_ruleset(scenario, {})
    lineups = [lineup_of(rules, {"all": AgentSpec.parse("tactician")})]

    def cost(work: Iterable[object]) -> tuple[float, float]:
        parent, workers = time.process_time(), workers_cpu()
        for _ in work:
            pass
        return time.process_time() - parent, workers_cpu() - workers

    with Workers(2) as pool:
        arena = Arena(rules, pool)
        starting = cost(arena.stream(lineups, each_seed(1, 2 * GAMES_PER_JOB)))[1] / 2
        parent, workers = cost(arena.stream(lineups, each_seed(0, games)))
        idle = sum(cost(pool.run(Nothing() for _ in range(2_000)))) / 2_000
    job = workers / games * GAMES_PER_JOB
    print(f"| a worker's start | {starting - job:.2f} CPU-s | |")
    print(f"| a job of {GAMES_PER_JOB} games | {job * 1e3:.0f} CPU-ms | |")
    print(f"| sending an empty job and its answer | {idle * 1e3:.2f} CPU-ms | |")
    print(f"| the parent's share of {games:,} games | {parent / (parent + workers):.1%} | |")
    return games / workers


def judge(what: str, figure: str, is_met: bool) -> bool:
    print(f"| {what} | {figure} | {'met' if is_met else 'MISSED'} |", flush=True)
    return is_met


def judge_memory(what: str, long: Run) -> bool:
    quarter = len(long.megabytes) // 4
    if not quarter:
        return judge(f"memory, {what}", "too short a run to tell", False)
    early, late = max(long.megabytes[: 2 * quarter]), max(long.megabytes[-quarter:])
    figure = f"{early:.0f} MB by half-way, {late:.0f} MB in the last quarter"
    is_met = late <= MOST_GROWTH * early and max(long.megabytes) < MOST_MEGABYTES
    return judge(f"memory, {what}, {long.seconds:.0f} s", figure, is_met)


def judge_audits(mission: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:

        def audit(*flags: object) -> Run:
            done = run("audit", mission, *flags, "--out", Path(folder, "audit"))
            shutil.rmtree(Path(folder, "audit"))
            return done

        def field(size: int) -> str:
            names = [Path(folder, f"army-{seed}.toml") for seed in range(size)]
            for seed, (name, faction) in enumerate(zip(names, cycle(factions()), strict=False)):
                name.write_text(tomli_w.dumps(random_army(faction, 750, seed)))
            return ",".join(map(str, names))

        two, one = audit("--workers", 2), audit("--workers", 1)
        small, large = (
            audit("--armies", field(size), "--budget", FIELD_BUDGET, "--workers", 2)
            for size in FIELDS
        )
    same, speed_up, cost = (
        one.output == two.output,
        one.seconds / two.seconds,
        large.cpu / small.cpu,
    )
    timings = f"a default audit: one worker {one.seconds:.0f} s, two {two.seconds:.0f} s"
    fields = f"{FIELDS[0]} armies {small.cpu:.0f} CPU-s, {FIELDS[1]} armies {large.cpu:.0f} CPU-s"
    met = [
        judge("two workers give one's result", "yes" if same else "no", same),
        judge(timings, f"{speed_up:.2f}x", speed_up >= LEAST_AUDIT_SPEED_UP),
        judge(fields, f"{cost:.2f}x", cost <= MOST_FIELD_COST),
    ]
    for what, done in [("two workers", two), ("the small field", small), ("the large", large)]:
        most = max(done.megabytes)
        met.append(judge(f"memory, {what}", f"{most:.0f} MB", most < MOST_MEGABYTES))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenario", nargs="?", default="monster-mash")
    parser.add_argument("--seconds", type=float, default=60, help="of games, for one worker")
    parser.add_argument("--repeats", type=int, default=1, help="of each timing, for a median")
    parser.add_argument("--minutes", type=float, default=0, help="of one more run, for its memory")
    parser.add_argument("--cpu-only", action="store_true")
    parser.add_argument("--watch", metavar="COMMAND")
    parser.add_argument("--audit", metavar="MISSION")
    args = parser.parse_args()
    print("| measure | figure | target |\n|---|--:|---|")
    if args.watch:
        sys.exit(0 if judge_memory(args.watch, run(*shlex.split(args.watch))) else 1)
    if args.audit:
        sys.exit(0 if judge_audits(args.audit) else 1)
    rate = cpu_costs(args.scenario, 1_000)

    def match(games: int, workers: int) -> Run:
        return run("match", args.scenario, "--games", games, "--workers", workers)

    tenth = max(GAMES_PER_JOB, round(rate * args.seconds / 10))
    # Their difference is small, so the short runs go before, between and after the long ones.
    timed: list[list[Run]] = [[], [], [], []]
    plan = [(1, 1), (tenth, 1), (10 * tenth, 1), (10 * tenth, 2)]
    for step in [0, 1, 2, 0, 1, 3] * args.repeats + [0, 1]:
        timed[step].append(match(*plan[step]))
    alone, shared = timed[2][-1], timed[3][-1]
    same = alone.output == shared.output
    met = [judge("two workers give one's result", "yes" if same else "no", same)]
    for clock in ["cpu"] if args.cpu_only else ["cpu", "seconds"]:
        unit = "CPU-s" if clock == "cpu" else "s"
        start, few, one, two = (
            statistics.median(getattr(one, clock) for one in runs) for runs in timed
        )
        tenfold = (one - start) / (few - start)
        what = f"ten times {tenth:,} games, less {start:.1f} {unit} to start"
        met.append(judge(what, f"{tenfold:.1f}x", TENFOLD[0] <= tenfold <= TENFOLD[1]))
        what = f"{10 * tenth:,} games: one worker {one:.1f} {unit}, two {two:.1f} {unit}"
        if clock == "cpu":
            print(f"| {what} | {two / one - 1:+.1%} | |")
        else:
            met.append(judge(what, f"{one / two:.2f}x", one / two >= LEAST_SPEED_UP))
    if not args.cpu_only:
        # Cores that share a cache or a processor slow each other, whatever runs on them.
        with ThreadPoolExecutor(2) as threads:
            apart = max(half.seconds for half in threads.map(match, [5 * tenth] * 2, [1] * 2))
        print(f"| two separate commands, half each: {apart:.1f} s | {one / apart:.2f}x | |")
    met.append(judge_memory("two workers", shared))
    if args.minutes:
        games = min(MOST_GAMES, round(10 * tenth / shared.seconds * 60 * args.minutes))
        met.append(judge_memory(f"{games:,} games", match(games, 2)))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
