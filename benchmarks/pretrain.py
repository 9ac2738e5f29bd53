"""Build a scenario's `pretrained` policy, in this checkout. Install again to play it.

    python benchmarks/pretrain.py containment

An interrupted build carries on where it stopped.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from msgspec.structs import replace

from wargym_agents.loading import load_policy
from wargym_agents.network.file import Network
from wargym_training.cli.flags import ruleset_from

SHIPPED = Path(__file__).parents[1] / "agents" / "wargym_agents" / "pretrained"
# A side of these learns too slowly to share a budget, so each has a run against the tactician.
APART = ["monster-mash", "last-stand"]


def every_side(scenario):
    """The settings under which each side has a seat."""
    return list(type(ruleset_from(scenario, None, None, None).scenario).optional_sides.values())


def train(args, sets, name, *more):
    folder = args.runs / name
    words = ["train", args.scenario, "--method", "ppo", "--device", "cpu", *more]
    words += ["--budget", args.budget, "--workers", args.workers, "--out", str(folder), "--resume"]
    words += [word for one in sets for word in ("--set", one)]
    subprocess.run([sys.executable, "-m", "wargym_training.cli", *words], check=True)
    return load_policy(folder)


def joined(policies):
    """One policy for the sides of several. A side whose network lost its trial has a playbook."""
    networks = [policy for policy in policies if isinstance(policy, Network)]
    books = [policy.playbook if policy in networks else policy for policy in policies]
    book = replace(books[0], sides={side: one.sides[side] for one in books for side in one.sides})
    weights = {side: one.sides[side] for one in networks for side in one.sides}
    return Network(book, networks[0].names, weights) if networks else book


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("--budget", default="standard")
    parser.add_argument("--advised", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--workers", default="2")
    parser.add_argument("--runs", type=Path, default=Path("runs", "pretrained"))
    args = parser.parse_args()
    sets, advice = every_side(args.scenario), "--advised" if args.advised else "--no-advised"
    sides = ruleset_from(args.scenario, sets, None, None).sides
    if args.scenario in APART:
        alone = [advice, "--opponent", "tactician", "--side"]
        policy = joined([train(args, sets, f"{args.scenario}-{s}", *alone, s) for s in sides])
    else:
        policy = train(args, sets, args.scenario, advice, "--side", sides[0])
    policy.save(SHIPPED / f"{args.scenario}.json")


if __name__ == "__main__":
    main()
