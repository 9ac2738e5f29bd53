"""Random games under random settings, with the invariants checked at every decision.

python -m benchmarks.soak monster-mash --games 20000
"""

import argparse
import random
import traceback
from collections import Counter
from dataclasses import dataclass

from tests.playing import play_checked, random_ruleset
from wargym_training.arena.workers import Workers

GAMES_PER_RULESET = 5


@dataclass(frozen=True)
class Soak:
    scenario: str
    seed: int

    def run(self) -> tuple[Counter[str], list[str]]:
        rules = random_ruleset(self.scenario, random.Random(self.seed))
        counts, failures = Counter[str](), []
        for seed in range(self.seed, self.seed + GAMES_PER_RULESET):
            try:
                game = play_checked(rules, seed)
                counts.update(game.fired, steps=game.steps)
            except Exception:
                failures.append(f"seed {seed}, {rules.recipe.settings}\n{traceback.format_exc(-4)}")
        return counts, failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    jobs = [Soak(args.scenario, seed) for seed in range(0, args.games, GAMES_PER_RULESET)]
    totals, failed = Counter[str](), 0
    with Workers(args.workers) as workers:
        for counts, failures in workers.run(jobs):
            totals += counts
            failed += len(failures)
            for failure in failures:
                print(failure, flush=True)
    games, steps = len(jobs) * GAMES_PER_RULESET, totals["steps"]
    print(f"{games:,} games, {steps:,} decisions, {failed} failed")
    if moves := totals["core.move.coherency"]:
        print(f"{totals['core.move.shortfall'] / moves:.2%} of {moves:,} squad moves fell short")
    raise SystemExit(failed > 0)


if __name__ == "__main__":
    main()
