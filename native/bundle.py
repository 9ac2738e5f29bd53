"""Gather mypyc's C into a few large files for GCC or Clang, and say what is worth optimising.

Every check that mypyc writes stays in, and so does every count of a reference.
"""

import re
import shutil
from pathlib import Path

from native.branches import has_each_branch, hinted

BUNDLES = 4
HEADERS = ["fast_paths.h", "spares.h"]
# What every decision runs through. It is the first bundle, so that its parts inline one another.
KERNEL = re.compile(
    r"__native_wargym___(api|core|observe|rules___(movement|placing|shooting|turns|wounds))"
)
# What is hidden can be reached directly, and not through a table of addresses.
START = """#pragma GCC visibility push(hidden)
#include "{declarations}"
#pragma GCC visibility pop
#include "fast_paths.h"
#include "spares.h"
#ifdef __clang__
#define UNOPTIMISED __attribute__((optnone, noinline))
#elif defined(__ELF__)
#define UNOPTIMISED __attribute__((optimize("O0"), noinline, section(".text.unlikely.glue")))
#else
#define UNOPTIMISED __attribute__((optimize("O0"), noinline))
#endif
#define RUN_ONCE UNOPTIMISED __attribute__((no_sanitize_address))
"""
FUNCTION = re.compile(
    r"^(?P<head>\w[\w *]*\s\*?(?P<name>CPy\w+)\([^\n]*\))(?P<brace>\s\{\n)(?P<body>.*?)^\}\n",
    re.M | re.S,
)
# Two thirds of the code runs only on import, or only passes calls to and from Python.
RUN_ONCE = re.compile(r"CPy(Exec|Init)\w+|\w+(__top_level__|_vtable_setup(_shadow)?)")
COLD = re.compile(rf"{RUN_ONCE.pattern}|CPyPy_\w+|\w+(__mypyc_defaults_setup|_glue)")
SET_UP = re.compile(r"CPyDef_\w+__mypyc__\w+_setup")
MOST_INLINED_LINES = 200
ALLOCATION = {
    "type->tp_alloc(type, 0)": "new_object(type, sizeof(*self))",
    "Py_TYPE(self)->tp_free((PyObject *)self)": "free_object((PyObject *)self, sizeof(*self))",
    "VecFloatApi.alloc(": "new_floats(",
    "VecI64Api.alloc(": "new_integers(",
}


def is_small(function: re.Match[str]) -> bool:
    """Whether it is the code of a short Python function, whose brace mypyc puts beside its name."""
    return (
        function["brace"] == " {\n"
        and not function["head"].startswith("static")
        and not COLD.fullmatch(function["name"])
        and function["body"].count("\n") <= MOST_INLINED_LINES
    )


def marked(function: re.Match[str]) -> str:
    if RUN_ONCE.fullmatch(function["name"]):
        return f"RUN_ONCE {function[0]}"
    if COLD.fullmatch(function["name"]):
        return f"UNOPTIMISED {function[0]}"
    body = hinted(function["body"])
    code = f"{function['head']}{function['brace']}{body}}}\n"
    # Once a new object's set-up is inlined, fields that `__init__` sets are written only once.
    is_inlined = is_small(function) or SET_UP.fullmatch(function["name"])
    return f"inline {code}" if is_inlined else code


def shares_of(modules: dict[str, str]) -> list[str]:
    """The kernel, and then neighbouring modules in shares of equal size."""
    shares = ["".join(text for name, text in modules.items() if KERNEL.match(name))]
    others = [text for name, text in modules.items() if not KERNEL.match(name)]
    shares += [""] * (BUNDLES - 1)
    whole, done = sum(map(len, others)), 0
    for module in others:
        shares[1 + done * (BUNDLES - 1) // whole] += module
        done += len(module)
    return shares


def bundle_texts(modules: dict[str, str]) -> list[str]:
    """From each module's C, by the name of its file."""
    shares = shares_of(modules)
    kernel = shares[0]
    allocates = all(call in kernel for call in ALLOCATION)
    has_small = any(map(is_small, FUNCTION.finditer(kernel)))
    if not (allocates and has_small and has_each_branch(kernel)):
        raise RuntimeError("mypyc no longer writes C as native/ expects.")
    for usual, spare in ALLOCATION.items():
        shares = [share.replace(usual, spare) for share in shares]
    return [FUNCTION.sub(marked, share) for share in shares]


def bundled(files: list[str]) -> list[str]:
    """The files to compile instead. They are few, as each reads a megabyte of declarations."""
    paths = [Path(file) for file in files]
    modules = sorted(path for path in paths if path.name.startswith("__native"))
    folder = modules[0].parent
    for header in HEADERS:
        shutil.copy(Path(__file__).with_name(header), folder)
    start = START.format(declarations=next(folder.glob("__native_internal*.h")).name)
    bundles = []
    for number, text in enumerate(bundle_texts({p.name: p.read_text("utf-8") for p in modules})):
        bundles.append(folder / f"bundle_{number}.c")
        bundles[-1].write_text(start + text, "utf-8")
    return [str(path) for path in bundles + paths if path not in modules]
