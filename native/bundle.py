"""Prepare mypyc's C for a release build with GCC or Clang. No step changes a game.

A pattern that a later mypyc no longer writes just stops matching, and costs only speed.
"""

import json
import re
import shutil
from pathlib import Path

from native.borrowing import drop_needless_counting
from native.branches import settle_branches
from native.checks import drop_needless_checks
from native.functions import Function, functions_in, with_functions
from native.habits import add_odds, add_tallies, read_habits, worth_inlining

BUNDLES = 6
IDLE = "idle_"  # the start of the names of the files that hold no busy code
HEADERS = ["shortcuts.h", "lookups.h", "spares.h"]
# These are in the headers.
SHORTCUTS = {
    "type->tp_alloc(type, 0)": "quick_alloc(type, sizeof(*self))",
    "Py_TYPE(self)->tp_free((PyObject *)self)": "quick_free((PyObject *)self, sizeof(*self))",
    "VecFloatApi.alloc(": "quick_floats(",
    "VecI64Api.alloc(": "quick_i64s(",
    "Py_DECREF(VEC_FLOAT_BUF(": "VEC_FLOAT_DECREF((",
    "Py_DECREF(VEC_I64_BUF(": "VEC_I64_DECREF((",
    "VecFloatApi.append(": "quick_append_float(",
    "VecI64Api.append(": "quick_append_i64(",
}
# Functions whose whole body the headers replace.
REPLACED = {
    "atlas____first": "VEC_I64_INCREF({0}); {0}.len = {1}; return {0};",
    "features____if_within": "return quick_if_within({}, {}, {});",
    "game____extend": "return quick_extend({}, {});",
    "observer____narrow": "return quick_narrow({}, {}, {}, {});",
    "observer____clear": "memset({}.items, 0, {} * sizeof(double)); return 1;",
    "features____copy": "memcpy({0}.items + {2}, {0}.items + {1}, {3} * sizeof(double)); return 1;",
}
# Over half of the code runs once, or only from Python.
RUN_ONCE = r"CPyDef_\w+(__top_level__|__mypyc_defaults_setup)|CPy(Exec|Init)\w+"
# What is hidden can be reached directly, and not through a table of addresses.
START = """#include <Python.h>
#include <CPy.h>
#pragma GCC visibility push(hidden)
#include "{}"
#pragma GCC visibility pop"""
TALLIES = """
__attribute__((weak, visibility("default"))) int64_t wargym_tallies[1 << 18];
#define tallied(at, test) (wargym_tallies[(at) + !!(test)]++, test)
"""


def for_gcc(attributes: dict[str, str]) -> list[str]:
    lines = [f"extern __typeof__({n}) {n} __attribute__(({a}));" for n, a in attributes.items()]
    return ["#if !defined(__clang__)", *lines, "#endif"]


def busy_code(functions: dict[str, Function]) -> list[str]:
    """Move the functions that games keep busy into one file, where each can inline the rest."""
    habits = read_habits()
    busy = {name: functions[name] for name in habits if name in functions}
    inlined = worth_inlining(busy, habits)
    lines = for_gcc({f"CPyDef_{name}": "always_inline" for name in inlined})
    for name, function in busy.items():
        add_odds(function, habits[name])
        lines.append(f"{function.head}{function.body}}}")
        function.is_moved = True
    return lines


def bundled(files: list[str], counting: bool) -> list[str]:
    """The same C as a few large files, since each must read a megabyte of declarations."""
    made = [Path(file) for file in files if Path(file).name.startswith("__native")]
    if not made:
        return files
    folder = made[0].parent
    for header in HEADERS:
        shutil.copy(Path(__file__).with_name(header), folder)
    declarations = next(folder.glob("__native_internal*.h"))
    start = [START.format(declarations.name), *(f'#include "{name}"' for name in HEADERS)]
    parts = [part.read_text("utf-8") for part in made]
    functions = {function.name: function for part in parts for function in functions_in(part)}
    drop_needless_checks(functions)
    drop_needless_counting(functions)
    settle_branches(functions)
    for name, body in REPLACED.items():
        functions[name].body = f"    {body.format(*functions[name].parameters)}\n"
    texts = {}
    if counting:
        (folder / "tallies.json").write_text(json.dumps(add_tallies(functions)))
        start.append(TALLIES)
    else:
        texts["busy.c"] = start + busy_code(functions)
    names = re.findall(r"^extern [^(]*?(CPy\w+)\(", declarations.read_text("utf-8"), re.M)
    start += for_gcc({n: 'optimize("O0"), noinline' for n in names if re.fullmatch(RUN_ONCE, n)})
    for number in range(BUNDLES):
        rest = [with_functions(part, functions) for part in parts[number::BUNDLES]]
        texts[f"{IDLE}{number}.c"] = start + rest
    bundles = [folder / name for name in texts]
    for bundle, lines in zip(bundles, texts.values(), strict=True):
        text = "\n".join(lines)
        for call, shortcut in SHORTCUTS.items():
            text = text.replace(call, shortcut)
        bundle.write_text(text, "utf-8")
    return [*map(str, bundles), *(file for file in files if Path(file) not in made)]
