"""Random games under random settings, with the invariants checked at every decision.

python -m benchmarks.soak monster-mash --games 20000
"""

import argparse
import random
import traceback
from dataclasses import dataclass

from tests.playing import play_checked, random_ruleset
from wargym_training.arena.workers import Workers

GAMES_PER_RULESET = 5


@dataclass(frozen=True)
class Soak:
    scenario: str
    seed: int

    def run(self) -> tuple[int, list[str]]:
        rules = random_ruleset(self.scenario, random.Random(self.seed))
        steps, failures = 0, []
        for seed in range(self.seed, self.seed + GAMES_PER_RULESET):
            try:
                steps += play_checked(rules, seed).steps
            except Exception:
                failures.append(f"seed {seed}, {rules.recipe.settings}\n{traceback.format_exc(-4)}")
        return steps, failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    jobs = [Soak(args.scenario, seed) for seed in range(0, args.games, GAMES_PER_RULESET)]
    steps = failed = 0
    with Workers(args.workers) as workers:
        for count, failures in workers.run(jobs):
            steps += count
            failed += len(failures)
            for failure in failures:
                print(failure, flush=True)
    print(f"{len(jobs) * GAMES_PER_RULESET:,} games, {steps:,} decisions, {failed} failed")
    raise SystemExit(failed > 0)


if __name__ == "__main__":
    main()
