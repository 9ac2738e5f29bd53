"""Compile everything on the path of a game with mypyc, or nothing if there is no C compiler.

WARGYM_BUILD chooses how: "release" (the default), "profiled" (faster code, which GCC compiles
twice), "dev" (slower code, but it recompiles only what changed), "pure", or "sanitize" (with
AddressSanitizer, for `make sanitize`). An editable install is always pure, so that no extension can
shadow the source beside it.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

sys.path.insert(0, str(Path(__file__).parent))
from native.bundle import bundled
from native.docstrings import restore_docstrings

COMPILED = [
    "envs/wargym/core/**/*.py",
    "envs/wargym/rules/**/*.py",
    "envs/wargym/scenarios/**/*.py",
    "envs/wargym/observe/*.py",
    "envs/wargym/api/environments/loops.py",
    "agents/wargym_agents/scripted/**/*.py",
    "agents/wargym_agents/luck.py",
    "agents/wargym_agents/mixed.py",
    "agents/wargym_agents/playbook/player.py",
    "agents/wargym_agents/plan/following/*.py",
    "agents/wargym_agents/network/inputs/*.py",
    "agents/wargym_agents/network/scorer.py",
    "training/wargym_training/learn/experience/collector.py",
    "training/wargym_training/arena/playout.py",
]
# mypyc compiles neither msgspec's classes, with which content is read, nor subclasses of built-ins.
INTERPRETED = {"__init__.py", "content", "content.py", "errors.py", "frozen.py"}
MODE = os.environ.get("WARGYM_BUILD", "release")
# With a profile, less code is faster code: a decision runs through more than the cache holds.
COMPACT = [
    *["-flto=auto", "--param=inline-unit-growth=8", "--param=hot-bb-count-ws-permille=980"],
    *["-fno-unroll-loops", "-fno-peel-loops", "-fno-tracer", "-fno-unswitch-loops"],
    *["-fno-split-loops", "-falign-jumps=1", "-falign-loops=1"],
]


def sources() -> list[Path]:
    found = (path for pattern in COMPILED for path in sorted(Path().glob(pattern)))
    return [path for path in found if INTERPRETED.isdisjoint(path.parts)]


def can_build() -> bool:
    """Whether the C compiler can build and link against Python.h."""
    from setuptools._distutils import ccompiler
    from setuptools._distutils.sysconfig import customize_compiler

    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.c")
        probe.write_text("#include <Python.h>\nint probe(void) { return 0; }\n")
        headers = [sysconfig.get_path("include")]
        try:
            compiler = ccompiler.new_compiler()
            customize_compiler(compiler)
            made = compiler.compile([str(probe)], folder, None, headers)
            if os.name != "nt":
                compiler.link_shared_object(made, f"{probe}.so")
        except Exception:  # each platform's compiler class fails in its own way
            return False
    return True


def extensions() -> list[Extension]:
    builds = {"bdist_wheel", "build", "build_ext", "install"} & set(sys.argv)
    if MODE == "pure" or not builds:
        return []
    if not can_build():
        print("No working C compiler was found: Wargym will run slowly.", file=sys.stderr)
        return []
    from mypyc.build import mypycify

    os.environ["MYPYPATH"] = os.pathsep.join(["envs", "agents", "training"])
    # mypyc's own cache goes stale when a class gains a field. Unchanged C is still not recompiled.
    cache = f"build/{MODE}/mypy"
    shutil.rmtree(cache, ignore_errors=True)
    arguments = ["--config-file=native/mypy.ini", f"--cache-dir={cache}", *map(str, sources())]
    shared = {"debug_level": "0", "target_dir": f"build/{MODE}/c"}
    if MODE == "dev":
        modules = mypycify(arguments, opt_level="1", separate=True, **shared)
    else:
        level = "0" if MODE == "sanitize" else "2"
        modules = mypycify(
            arguments, opt_level=level, multi_file=True, group_name="wargym_", **shared
        )
        restore_docstrings(Path(shared["target_dir"]), sources())
    trashcan = Path("native/trashcan.h").resolve()
    for module in modules:
        flags = [flag for flag in module.extra_compile_args if flag != "-Werror"]
        # The others only import their module from one of these.
        if module.name.endswith("__mypyc"):
            flags += [f"/FI{trashcan}"] if os.name == "nt" else ["-include", str(trashcan)]
            if os.name != "nt":
                # Fused multiply-add would make processors disagree about a game.
                flags += ["-ffp-contract=off", "-fno-math-errno", "-fno-plt"]
                # Looking for this takes GCC longer than compiling does, in a large file.
                flags.append("-Wno-misleading-indentation")
            if os.name != "nt" and MODE != "dev":
                module.sources = bundled(module.sources)
                # GCC would expect one check in ten to fail, and count their code against inlining.
                flags += ["--param=builtin-expect-probability=100"]
                flags += ["--param=max-inline-insns-single=150"]
            if MODE == "sanitize":
                flags.append("-fsanitize=address")
                module.extra_link_args.append("-fsanitize=address")
        module.extra_compile_args = flags
    return modules


class BuildPy(build_py):
    """Record what the extensions were made from, so that `import wargym` notices an edit."""

    def run(self) -> None:
        super().run()
        if self.distribution.ext_modules:
            digests = {
                Path(*path.parts[1:]).as_posix(): hashlib.sha1(path.read_bytes()).hexdigest()
                for path in sources()
            }
            Path(self.build_lib, "wargym", "compiled.json").write_text(json.dumps(digests))


class BuildExt(build_ext):
    """Compile the C files of the one big extension on all cores."""

    def build_extensions(self) -> None:
        from concurrent.futures import ThreadPoolExecutor

        compile_files = self.compiler.compile

        def compile_in_parallel(files: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                done = pool.map(lambda file: compile_files([file], **options), files)
                return [name for names in done for name in names]

        if os.name != "nt":
            self.compiler.compile = compile_in_parallel
        self.parallel = os.cpu_count()
        if MODE == "profiled":
            self._build_with_profile()
        else:
            super().build_extensions()

    def _build_with_profile(self) -> None:
        """Build an engine that counts its branches, play games on it, and build by the counts."""
        engine = next(one for one in self.extensions if one.name.endswith("__mypyc"))
        compiling, linking = engine.extra_compile_args, engine.extra_link_args
        for counts in Path(self.build_temp).rglob("*.gcda"):
            counts.unlink()
        self.force = True
        engine.extra_compile_args = [*compiling, "-fprofile-generate"]
        engine.extra_link_args = [*linking, "-fprofile-generate"]
        super().build_extensions()
        self._play_games()
        if not any(Path(self.build_temp).rglob("*.gcda")):
            raise RuntimeError("A profiled build needs GCC.")
        engine.extra_compile_args = [*compiling, "-fprofile-use", "-Wno-missing-profile", *COMPACT]
        engine.extra_link_args = [*linking, "-ffp-contract=off", *COMPACT]
        self.build_extension(engine)

    def _play_games(self) -> None:
        self.run_command("egg_info")  # scenarios and agents are found by their entry points
        metadata = self.get_finalized_command("egg_info").egg_base
        paths = [self.build_lib, metadata, *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
        subprocess.run([sys.executable, "-B", "native/profiling.py"], env=environment, check=True)


def needed_to_play() -> list[str]:
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    return project["dependencies"] if MODE == "profiled" else []


setup(
    ext_modules=extensions(),
    setup_requires=needed_to_play(),
    cmdclass={"build_py": BuildPy, "build_ext": BuildExt},
    options={"build": {"build_base": f"build/{MODE}"}},
)
