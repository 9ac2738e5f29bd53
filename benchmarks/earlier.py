"""Time each scenario's batch beside that of an earlier Wargym, on one core.

    python -m venv .earlier && .earlier/bin/pip install "git+file://$PWD@COMMIT"
    python benchmarks/earlier.py .earlier/bin/python

The two take short turns, as in peers.py. Model actions in a kind of decision that the earlier one
lacked are not counted, though their time is.
"""

import argparse
import random
import statistics
import subprocess
import sys
from collections import Counter

from peers import GAMES, MODEL_ACTIONS, SCENARIOS, Entrant, keep_to_one_core, show

import wargym

COUNTED_GAMES = 100
LIST_KINDS = "import sys, wargym; print(*wargym.new_game(sys.argv[1], 0).rules.kinds)"


def old_share(python, scenario, settings):
    """Of the model actions in random games, those in kinds of decision that both have."""
    kinds = subprocess.check_output([python, "-c", LIST_KINDS, scenario], text=True).split()
    actions, rng = Counter(), random.Random(0)
    for seed in range(COUNTED_GAMES):
        game = wargym.new_game(scenario, seed, **settings)
        while decision := game.decision:
            actions[decision.kind] += len(game.unit(decision.unit_id).models)
            game.apply(rng.randrange(len(decision.options)))
    return sum(actions[kind] for kind in kinds) / actions.total()


def row(name, python, rounds, seconds):
    scenario, settings = SCENARIOS[name]
    share = old_share(python, scenario, settings)
    now, then = (
        Entrant(name, one, ["batch", scenario, settings]) for one in (sys.executable, python)
    )
    try:
        turns = [(now.run(seconds), then.run(seconds)) for _ in range(1 + rounds)][1:]
    finally:
        now.stop()
        then.stop()
    actions, games = (
        [statistics.fmean(turn[side][count] for turn in turns) for side in range(2)]
        for count in (MODEL_ACTIONS, GAMES)
    )
    actions[0] *= share
    rates = [f"{rate:,.0f}" for rate in actions]
    return [name, *rates, f"{actions[0] / actions[1]:.3f}", *(f"{rate:.0f}" for rate in games)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python", help="the interpreter that has the earlier Wargym")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=0.2, help="of CPU time, for each turn")
    args = parser.parse_args()
    if args.rounds < 1 or not args.seconds > 0:
        parser.error("it takes a round or more, and some time for each turn")
    keep_to_one_core()
    rows = [row(name, args.python, args.rounds, args.seconds) for name in SCENARIOS]
    show(["a second", "model actions", "earlier", "ratio", "games", "earlier"], rows)


if __name__ == "__main__":
    main()
