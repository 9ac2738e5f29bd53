"""Random games under random settings of every kind, with the invariants checked as each phase ends.

    python -m benchmarks.soak [SCENARIO...] --games 100000

The games are shared evenly. Besides a scenario or a mission file, `missions` is the standard and
example missions in turn, and `armies` is Containment between random armies, which take in every
entry and option of the menus. A failure prints a `wargym rerun` command, to which you add the
--house-rules that it asks for, from tests/. A game that hangs leaves its stack in --out.
"""

import argparse
import faulthandler
import os
import random
import sys
import time
import traceback
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.pretrain.streams import MISSIONS
from benchmarks.scaling import megabytes
from tests.armies.everything import fielding_everything
from tests.playing import SCENARIOS, play_checked, random_ruleset
from tests.soundness import StaysSound
from wargym.core.ruleset import Ruleset
from wargym_training.arena.workers import Workers

GAMES_PER_RULESET = 10
HUNG = 600.0  # wall seconds for one game
REPORTS = 20
EVERYTHING = [*(name for name in SCENARIOS if name not in MISSIONS), "missions", "armies"]


@dataclass(frozen=True)
class Soak:
    scenario: str
    seed: int
    every_decision: bool
    out: Path

    def rules(self) -> Ruleset:
        number, scenario = self.seed // GAMES_PER_RULESET, self.scenario
        if scenario == "armies":
            return fielding_everything(number)
        if scenario == "missions":
            scenario = MISSIONS[sorted(MISSIONS)[number % len(MISSIONS)]]
        return random_ruleset(scenario, random.Random(self.seed))

    def run(self) -> tuple[str, Counter[str], list[str]]:
        rules, counts, failures = self.rules(), Counter[str](), []
        for seed in range(self.seed, self.seed + GAMES_PER_RULESET):
            counts.update(games=1)
            stack = self.out / f"hang-{Path(self.scenario).stem}-{seed}.txt"
            with stack.open("w") as file:
                faulthandler.dump_traceback_later(HUNG, file=file, exit=True)
                try:
                    game = play_checked(rules, seed, self.every_decision)
                    counts.update(game.fired, steps=game.steps)
                except Exception:
                    counts.update(failures=1)
                    failures.append(f"{self.scenario}, seed {seed}\n{traceback.format_exc(-4)}")
                finally:
                    faulthandler.cancel_dump_traceback_later()
            stack.unlink()
        return self.scenario, counts, failures


def row(name: str, counts: Counter[str]) -> str:
    moves = counts["core.move.coherency"]
    short = f"{counts['core.move.shortfall'] / moves:.2%}" if moves else ""
    numbers = [counts["games"], counts["steps"], counts[StaysSound.id], counts["failures"]]
    return f"| {name} | {' | '.join(f'{number:,}' for number in numbers)} | {short} |"


def progress(games: int, start: float) -> str:
    """With the memory of all the run's processes, where the system tells it."""
    memory = megabytes(os.getpid()) if sys.platform == "linux" else 0
    minutes = (time.monotonic() - start) / 60
    return f"{games:,} games, {minutes:.0f} min" + (f", {memory:.0f} MB" if memory else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", default=EVERYTHING)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0, help="the first game's, in each scenario")
    parser.add_argument("--every-decision", action="store_true", help="check at each one too")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs/soak"))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    each = -(-args.games // len(args.scenarios))
    seeds = range(args.seed, args.seed + each, GAMES_PER_RULESET)
    jobs = (Soak(name, s, args.every_decision, args.out) for s in seeds for name in args.scenarios)
    total = len(seeds) * len(args.scenarios)
    start = time.monotonic()
    totals = defaultdict[str, Counter[str]](Counter)
    with Workers(args.workers) as workers:
        for done, (name, counts, failures) in enumerate(workers.run(jobs), 1):
            totals[name] += counts
            for failure in failures:
                print(failure, flush=True)
            if done % max(1000, total // REPORTS) == 0:
                print(progress(done * GAMES_PER_RULESET, start), file=sys.stderr, flush=True)
    print("| scenario | games | decisions | phases checked | failures | squad moves cut short |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, counts in totals.items():
        print(row(name, counts))
    raise SystemExit(any(counts["failures"] for counts in totals.values()))


if __name__ == "__main__":
    main()
