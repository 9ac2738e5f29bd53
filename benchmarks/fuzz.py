"""Feed damaged files to each loader. It must use each one, or refuse it with a UserError.

    python -m benchmarks.fuzz [LOADER...] --seconds 600

A file that causes a traceback, a hang or runaway memory is kept in --out. Needs Linux or macOS.
"""

import argparse
import faulthandler
import itertools
import random
import resource
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

import wargym
from tests.loaders import LOADERS
from tests.mutations import mutated, parsed

SLOW = 5.0  # CPU seconds for one file
HUNG = 120.0  # wall seconds, after which the process stops and shows where it was
MOST_MEMORY = 2 << 30
PACKAGE = Path(wargym.__file__).parent
# Shipped files, whose entries are grafted on to the samples.
DONORS = {
    "army": ["data/armies/lists/*.toml", "data/*.toml"],
    "map": ["data/tables/*.toml"],
    "content": ["scenarios/last_stand/content/*.toml", "data/*.toml"],
}


def peak_memory():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak << 10


def attempt(loader, path):
    """What came of one file: used, refused, or else what went wrong."""
    start, memory = time.process_time(), peak_memory()
    faulthandler.dump_traceback_later(HUNG, exit=True)
    try:
        loader.use(path)
        result = "used"
    except wargym.UserError as error:
        result = "refused" if len(str(error)) < 20_000 else "an endless message"
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        result = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
    finally:
        faulthandler.cancel_dump_traceback_later()
    if peak_memory() > max(memory, MOST_MEMORY):
        return "runaway memory"
    return "too slow" if time.process_time() - start > SLOW else result


def fuzz(name, seconds, seed, out):
    """The number of files that gave each result. The first to give each fault is kept."""
    loader = LOADERS[name]
    donors = [parsed(path) for glob in DONORS.get(name, []) for path in sorted(PACKAGE.glob(glob))]
    for sample in loader.paths:
        loader.use(sample)  # so that no file is timed while torch is imported
    results, end = Counter(), time.process_time() + seconds
    for case in itertools.count(seed):
        rng = random.Random(case)
        sample = rng.choice(loader.paths)
        path = out / f"{name}-{case}{sample.suffix}"
        path.write_bytes(mutated(sample, donors, rng))
        result = attempt(loader, path)
        results[result] += 1
        if result in ("used", "refused") or results[result] > 1:
            path.unlink()
        else:
            print(f"{path}: {result}", flush=True)
        if time.process_time() > end:
            return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("loaders", nargs="*", metavar="LOADER", help=", ".join(LOADERS))
    parser.add_argument("--seconds", type=float, default=600, help="of CPU, for each loader")
    parser.add_argument("--seed", type=int, default=0, help="the first case's number")
    parser.add_argument("--out", type=Path, default=Path("runs/fuzz"))
    args = parser.parse_args()
    if unknown := set(args.loaders) - set(LOADERS):
        parser.error(f"no loader is called {min(unknown)}; there are {', '.join(LOADERS)}")
    args.out.mkdir(parents=True, exist_ok=True)
    faults = 0
    for name in args.loaders or LOADERS:
        results = fuzz(name, args.seconds, args.seed, args.out)
        used, refused = results.pop("used", 0), results.pop("refused", 0)
        faults += results.total()
        print(f"{name}: {used:,} used, {refused:,} refused, {results.total()} faults", flush=True)
    raise SystemExit(faults > 0)


if __name__ == "__main__":
    main()
