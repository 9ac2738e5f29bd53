"""An agent's paired gain over the tactician in games that `pretrained` did not learn from.

    python -m benchmarks.generalisation missions
    python -m benchmarks.generalisation scenarios --agent runs/mine

The opponent is always the tactician. Seeds and armies are none of training's.
"""

import argparse
import time
from collections import defaultdict
from itertools import cycle, islice, product

import numpy as np

from benchmarks.pretrain.streams import (
    FACTIONS,
    HELD_OUT_MISSIONS,
    HELD_OUT_PAIRS,
    MISSIONS,
    random_armies,
)
from benchmarks.strength import TEST_SEED, gap
from wargym.api.loading import load_ruleset
from wargym.core.running.starting import start_game
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, build_policies, game_seeds, lineup_of, seats_of
from wargym_training.arena.playout import play_out
from wargym_training.arena.stats import difference_bounds
from wargym_training.arena.workers import Workers
from wargym_training.learn.adaptation.adapt import adapt
from wargym_training.learn.evaluator import Evaluator, SeedStream

TACTICIAN = AgentSpec.parse("tactician")
FIRST_ARMY_SEED = 1_000
SEEDS_PER_RULESET = 10
FREE = {"horde": "free"}
DEFAULTS = {
    "monster-mash": {},
    "containment": {},
    "everywhere": {},
    "zombies": FREE,
    "last-stand": FREE,
}


def gains(rules, agent, seeds, workers, baseline=TACTICIAN, sides=None):
    """By side, game by game."""
    lineups = {
        (side, spec.name): lineup_of(rules, {"all": TACTICIAN, side: spec})
        for side, spec in product(sides or rules.sides, [agent, baseline])
    }
    distinct = {tuple(one.name for one in lineup): lineup for lineup in lineups.values()}
    played = dict(
        zip(distinct, Arena(rules, workers).play_each([*distinct.values()], seeds), strict=True)
    )

    def scores(side, spec):
        names = tuple(one.name for one in lineups[side, spec.name])
        return played[names].score(seats_of(rules, side))

    return {side: scores(side, agent) - scores(side, baseline) for side in sides or rules.sides}


def show(rows, are_results=True):
    """Each row is a list of arrays of gains, in which no two share a seed."""
    for name, parts in rows.items():
        values = np.concatenate(parts)
        print(
            f"| {name} | {len(values):,} | {gap(values, difference_bounds(are_results))} |",
            flush=True,
        )


def with_random_armies(scenario, pairs, seeds, first=0):
    """A ruleset for every ten seeds, with its factions and those seeds."""
    count = seeds // SEEDS_PER_RULESET
    for number, factions in enumerate(islice(cycle(pairs), count), first):
        army_seeds = [FIRST_ARMY_SEED + 2 * number, FIRST_ARMY_SEED + 2 * number + 1]
        rules = load_ruleset(scenario, random_armies(scenario, factions, 750, army_seeds))
        yield rules, factions, game_seeds(TEST_SEED + number, SEEDS_PER_RULESET)


def missions(args, agent, workers):
    """Each seed is played once in each seat, so a mission's row has twice its count in games."""
    rows, by_faction, seeds = defaultdict(list), defaultdict(list), args.games // 10
    for at, name in enumerate(HELD_OUT_MISSIONS):
        drawn = with_random_armies(MISSIONS[name], HELD_OUT_PAIRS, seeds, at * seeds)
        for rules, factions, some in drawn:
            by_side = list(gains(rules, agent, some, workers).values())
            rows[name].append(np.mean(by_side, axis=0))
            for faction, values in zip(factions, by_side, strict=True):
                by_faction[faction].append(values)
    show(rows | {"all": [part for parts in rows.values() for part in parts]} | by_faction)


def armies(args, agent, workers):
    rows, declared = defaultdict(list), load_ruleset("monster-mash", {}).declared
    pairings = list(product(declared["monster"].choices, declared["troops"].choices))
    for at, (monster, troops) in enumerate(pairings):
        rules = load_ruleset("monster-mash", {"monster": monster, "troops": troops})
        seeds = game_seeds(TEST_SEED + at, args.games // len(pairings))
        for side, values in gains(rules, agent, seeds, workers).items():
            rows[f"monster-mash, {side}"].append(values)
    for scenario in ["containment", "everywhere"]:
        pairs = list(product(FACTIONS, FACTIONS))
        for rules, _, seeds in with_random_armies(scenario, pairs, args.games // 4):
            for side, values in gains(rules, agent, seeds, workers).items():
                rows[f"{scenario}, {side}"].append(values)
    show(rows)


def scenarios(args, agent, workers):
    for name in args.only or DEFAULTS:
        rules = load_ruleset(name, DEFAULTS[name])
        games = args.games if name == "monster-mash" else args.games // 4
        by_side = gains(rules, agent, game_seeds(TEST_SEED, games), workers)
        rows = {f"{name}, {side}": [values] for side, values in by_side.items()}
        show(rows, rules.scenario.scores_are_results)


def adaptation(args, agent, workers):
    """The gain is over the agent itself, for red, with the mission's own armies."""
    for name in args.only or HELD_OUT_MISSIONS:
        rules, began = load_ruleset(MISSIONS[name], {}), time.monotonic()
        evaluator = Evaluator(Arena(rules, workers), "red", TACTICIAN)
        adapted = AgentSpec("adapted", adapt(evaluator, agent, args.steps, SeedStream(0)))
        cost = f"{evaluator.arena.games:,} games, {time.monotonic() - began:.0f} seconds"
        seeds = game_seeds(TEST_SEED, args.games // 4)
        show({f"{name} ({cost})": [gains(rules, adapted, seeds, workers, agent, ["red"])["red"]]})


def cost(args, agent, workers):
    """The CPU time of games between two of the agent, over that between tacticians."""
    for name, settings in (DEFAULTS | {"seize-ground": {}}).items():
        rules, seconds = load_ruleset(name, settings), [0.0, 0.0]
        players = [
            build_policies(rules, lineup_of(rules, {"all": one})) for one in (agent, TACTICIAN)
        ]
        for policies in players:  # the first game loads the weights
            play_out(start_game(rules, 0), policies)
        for seed in game_seeds(TEST_SEED, args.games // 40):
            for at, policies in enumerate(players):
                began = time.process_time()
                play_out(start_game(rules, seed), policies)
                seconds[at] += time.process_time() - began
        print(f"| {name} | {seconds[0] / seconds[1]:.2f} |", flush=True)


def main():
    tables = {one.__name__: one for one in [missions, armies, scenarios, adaptation, cost]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("only", nargs="*", help="some of its scenarios or missions")
    parser.add_argument("--agent", default="pretrained")
    parser.add_argument("--games", type=int, default=4_000, help="the dearer rows get a share")
    parser.add_argument("--steps", type=int, default=1_200_000, help="of adaptation")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    with Workers(args.workers) as workers:
        tables[args.table](args, AgentSpec.parse(args.agent), workers)


if __name__ == "__main__":
    main()
