"""How learned policies do on each side, beside the tactician in the same seats and games.

python benchmarks/strength.py zombies pretrained --set horde=free
python benchmarks/strength.py monster-mash runs/a/playbook.json runs/a --against runs/b
"""

import argparse

from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, game_seeds, lineup_of, seats_of
from wargym_training.arena.narrowing import narrowed, play_with_luck
from wargym_training.arena.stats import difference_bounds, mean_interval
from wargym_training.arena.workers import Workers
from wargym_training.cli.flags import ruleset_from

TEST_SEED = 20_000  # the ladder's, which training never uses


def gap(values, bounds):
    low, high = mean_interval(values, bounds)
    return f"{values.mean():+.3f} [{low:+.3f}, {high:+.3f}]"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--baseline", default="tactician")
    parser.add_argument("--against", default="tactician")
    parser.add_argument("--set", action="append")
    parser.add_argument("--side", action="append")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--narrowed", action="store_true", help="take out some of the luck")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    rules, played = ruleset_from(args.scenario, args.set, None, None), {}
    bounds = difference_bounds(rules.scenario.scores_are_results and not args.narrowed)
    specs = {name: AgentSpec.parse(name) for name in [args.baseline, args.against, *args.agents]}
    print("| side | agent | mean score | gap to the baseline | gap to the row above |")
    print("|---|---|--:|--:|--:|")
    with Workers(args.workers) as workers:
        for side in args.side or rules.sides:
            rows = []
            for name in [args.baseline, *args.agents]:
                lineup = lineup_of(rules, {"all": specs[args.against], side: specs[name]})
                names = tuple(agent.name for agent in lineup)  # a mirror serves every side
                if names not in played:
                    seeds = game_seeds(TEST_SEED, args.games)
                    played[names] = play_with_luck(Arena(rules, workers), lineup, seeds)
                results, luck = played[names]
                scores = results.score(seats_of(rules, side))
                rows.append(narrowed(scores, luck) if args.narrowed else scores)
                gaps = [
                    gap(rows[-1] - rows[at], bounds) if len(rows) > n else ""
                    for at, n in [(0, 1), (-2, 2)]
                ]
                print(
                    f"| {side} | {name} | {rows[-1].mean():+.3f} | {' | '.join(gaps)} |", flush=True
                )


if __name__ == "__main__":
    main()
