"""Install Wargym each way that a user might, in a fresh environment, and run an audit there.

    python benchmarks/installs.py [wheel|sdist|git|no-compiler ...] [--budget quick]

It audits a mission file with a pasted list, with no torch, on the last commit and outside the
checkout. Each way but no-compiler is a full build, and that one's audit is interpreted, so all of
them take minutes.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WAYS = ["wheel", "sdist", "git", "no-compiler"]
NEEDED = ("envs/", "agents/", "training/", "native/", "setup.py", "pyproject.toml", "LICENSE")
CLEAN = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "WARGYM_"))}
MISSION, PASTED_LIST = "examples/missions/rescue.toml", "tests/samples/list-marines.txt"
SLOW_WARNING = "Wargym is not compiled"


def run(*command: object, cwd: Path, **variables: str) -> subprocess.CompletedProcess[str]:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, env=CLEAN | variables, capture_output=True, text=True)
    require(done.returncode == 0, f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


def fresh_environment(folder: Path) -> Path:
    """The folder of its programs."""
    venv.create(folder, with_pip=True)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def make_sdist(clone: Path, tools: Path) -> Path:
    run(tools / "pip", "install", "build", cwd=clone)
    run(tools / "python", "-m", "build", "--sdist", "--outdir", clone.parent, cwd=clone)
    (sdist,) = clone.parent.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    tracked = run("git", "ls-files", cwd=clone).stdout.splitlines()
    needed = [name for name in tracked if name.startswith(NEEDED)]
    require(held.issuperset(needed), f"The sdist lacks {sorted(set(needed) - held)}.")
    print(f"The sdist holds all {len(needed)} files of the packages and their build.", flush=True)
    return sdist


def install(way: str, programs: Path, clone: Path, sdist: Path, tools: Path) -> None:
    work = clone.parent
    source: object = f"git+{clone.as_uri()}" if way == "git" else sdist
    if way == "wheel":
        run(tools / "pip", "wheel", "--no-deps", "--no-cache-dir", sdist, cwd=work)
        (source,) = work.glob("*.whl")
    # With no cache, or pip would reuse the wheel that another way built.
    compiler = {"CC": str(work / "no-such-compiler")} if way == "no-compiler" else {}
    run(programs / "pip", "install", "--no-cache-dir", source, cwd=work, **compiler)


def check(way: str, programs: Path, budget: str) -> str:
    folder, wargym = programs.parent, programs / "wargym"
    version = run(wargym, "--version", cwd=folder).stdout.strip()
    is_slow = way == "no-compiler"
    require(("interpreted" in version) == is_slow, f"{way} gave {version}.")
    installed = run(programs / "pip", "freeze", cwd=folder).stdout
    require("torch" not in installed, f"{way} installed torch.")
    mission, army = (shutil.copy(ROOT / name, folder) for name in (MISSION, PASTED_LIST))
    flags = ["--set", f"red_army={army}", "--budget", budget, "--out", "audit", "--json"]
    audit = run(wargym, "audit", mission, *flags, cwd=folder)
    findings = json.loads(audit.stdout)["findings"]
    warnings = audit.stderr.count(SLOW_WARNING)
    require(warnings == is_slow, f"{way} warned {warnings} times that it is slow.")
    require((folder / "audit" / "report.html").is_file(), f"{way} wrote no report.")
    return f"{way}: {version} ran the audit, with {len(findings)} findings."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ways", nargs="*", metavar="WAY", help=", ".join(WAYS))
    parser.add_argument("--budget", default="20000", help="the audit's")
    args = parser.parse_args()
    if unknown := set(args.ways) - set(WAYS):
        parser.error(f"no way is called {min(unknown)}; there are {', '.join(WAYS)}")
    with tempfile.TemporaryDirectory(prefix="wargym-installs-") as name:
        work = Path(name)
        clone = work / "clone"
        run("git", "clone", ROOT, clone, cwd=work)
        tools = fresh_environment(work / "tools")
        sdist = make_sdist(clone, tools)
        for way in args.ways or WAYS:
            programs = fresh_environment(work / way)
            install(way, programs, clone, sdist, tools)
            print(check(way, programs, args.budget), flush=True)


if __name__ == "__main__":
    main()
