"""Plant faults and harmless changes, audit each, and count what is found.

python -m benchmarks.planted witness [NAME ...]    is each fault real?
python -m benchmarks.planted audit [NAME ...]      audit each in turn, and judge what it finds
python -m benchmarks.planted judge [NAME ...]      judge finished audits again
python -m benchmarks.planted table [NAME ...]      what has been measured so far

A name is that of a case or of a set. Results are stored as they come, and what is stored is not
played again without --again. An audit that is interrupted resumes.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.planted.cases import SETS, USUAL_SETS
from benchmarks.witness import Store
from wargym.data.files import make_folder
from wargym_training.arena.workers import Workers


def key_of(case, args):
    return f"{case.name} {args.budget or case.budget} {args.seed}"


def folder_of(case, args):
    return args.out / key_of(case, args).replace(" ", "-")


def witness(case, args):
    store = Store("witnesses")
    if case.witness and (args.again or case.name not in store):
        with Workers(args.workers) as workers:
            store.keep(case.name, case.witness(workers))
    print(case.name, store.get(case.name, "has no witness"), flush=True)


def command(case, args):
    """The audit is run as a designer would run it."""
    words = ["audit", case.scenario, "--budget", args.budget or case.budget, "--seed", args.seed]
    words += ["--out", folder_of(case, args), *["--overwrite"] * args.again]
    words += ["--workers", args.workers] if args.workers else []
    words += [word for key, value in case.settings.items() for word in ("--set", f"{key}={value}")]
    for number, text in enumerate(case.house_rules, 1):
        file = args.out / f"{case.name}-{number}.py"
        file.write_text(text, "utf-8")
        words += ["--house-rules", file]
    return [sys.executable, "-m", "wargym_training.cli", *map(str, words)]


def audit(case, args):
    store, key = Store("audits"), key_of(case, args)
    if args.again or key not in store:
        make_folder(args.out)
        before = os.times()
        if subprocess.run(command(case, args), stdout=subprocess.DEVNULL, check=False).returncode:
            print(key, "failed", flush=True)
            return
        after = os.times()
        cpu = sum(after[2:4]) - sum(before[2:4])
        store.keep(key, {"seconds": round(after.elapsed - before.elapsed), "cpu": round(cpu)})
    if "verdict" in store[key]:
        print(key, store[key]["verdict"], flush=True)
    else:
        judge(case, args)


def judge(case, args):
    store, key, folder = Store("audits"), key_of(case, args), folder_of(case, args)
    if key not in store:
        print(key, "has not been audited", flush=True)
        return
    document = json.loads((folder / "findings.json").read_text("utf-8"))
    confirmed = [finding for finding in document["findings"] if finding["status"] == "confirmed"]
    with Workers(args.workers) as workers:
        result = case.judge(confirmed, folder, workers)
    titles = [f"{finding['kind']}: {finding['title']}" for finding in confirmed]
    store.keep(key, store[key] | result | {"games": document["games"], "confirmed": titles})
    print(key, result["verdict"], flush=True)


def table(cases, args):
    witnesses, audits = Store("witnesses"), Store("audits")
    print("| case | witness | audit |\n|---|---|---|")
    for case in cases:
        seen = witnesses.get(case.name, {})
        doubt = "" if seen.get("real", seen.get("alters play", True)) else " (not shown)"
        verdict = audits.get(key_of(case, args), {}).get("verdict", "not run")
        print(f"| {case.name} | {seen.get('figure', '')}{doubt} | {verdict} |")
    print()
    for name, members in SETS.items():
        runs = [audits.get(key_of(case, args), {}) for case in members if case in cases]
        if judged := [run for run in runs if "verdict" in run]:
            passed = sum(run["passed"] for run in judged)
            wrong = sum(run.get("wrong favourite", False) for run in judged)
            favours = f"; {wrong} with the wrong favourite" if wrong else ""
            print(f"{name}: {passed} passed, of {len(judged)} audited out of {len(runs)}{favours}")


def main():
    known = SETS | {case.name: [case] for members in SETS.values() for case in members}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["witness", "audit", "judge", "table"])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Sets: {', '.join(SETS)}.")
    parser.add_argument("--budget", help="Default: quick, or the case's own.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--again", action="store_true", help="Replace stored results.")
    parser.add_argument("--out", type=Path, default=Path("audits/planted"), help="For the reports.")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in known]:
        parser.error(f"There is no case or set {unknown[0]}. There are {', '.join(known)}.")
    cases = [case for name in args.names or USUAL_SETS for case in known[name]]
    if args.step == "table":
        table(cases, args)
        return
    for case in cases:
        {"witness": witness, "audit": audit, "judge": judge}[args.step](case, args)


if __name__ == "__main__":
    main()
