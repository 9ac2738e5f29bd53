"""Build a scenario's `pretrained` policy, in this checkout. Install again to play it.

    python benchmarks/pretrain.py containment

An interrupted build carries on where it stopped.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from wargym_agents.loading import load_policy
from wargym_training.cli.flags import ruleset_from

SHIPPED = Path(__file__).parents[1] / "agents" / "wargym_agents" / "pretrained"


def every_side(scenario):
    """The settings under which each side has a seat."""
    return list(type(ruleset_from(scenario, None, None, None).scenario).optional_sides.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario")
    parser.add_argument("--budget", default="standard")
    parser.add_argument("--advised", action="store_true")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--runs", type=Path, default=Path("runs", "pretrained"))
    args = parser.parse_args()
    sets = every_side(args.scenario)
    side, folder = ruleset_from(args.scenario, sets, None, None).sides[0], args.runs / args.scenario
    words = ["train", args.scenario, "--side", side, "--method", "ppo", "--device", "cpu"]
    words += ["--budget", args.budget, "--workers", args.workers, "--out", str(folder), "--resume"]
    words += [word for one in sets for word in ("--set", one)]
    words += ["--advised"] * args.advised
    subprocess.run([sys.executable, "-m", "wargym_training.cli", *words], check=True)
    load_policy(folder).save(SHIPPED / f"{args.scenario}.json")


if __name__ == "__main__":
    main()
