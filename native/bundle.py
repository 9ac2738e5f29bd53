"""Prepare mypyc's C for a release build with GCC or Clang. No step changes what the code does.

A pattern that a later mypyc no longer writes just stops matching, and costs only speed.
"""

import re
import shutil
from pathlib import Path

BUNDLES = 8
# What GCC is told about functions, by their names in C. Over half of the code runs once or only
# from Python, and the rules call a few tiny functions all the time.
INLINED = "always_inline"
HINTS = {
    r"CPyDef_\w+(__top_level__|__mypyc_defaults_setup)": 'optimize("O0"), noinline',
    r"CPyPy_\w+|CPyDef_\w+_glue": "cold",
    r"CPyDef_geometry___(length|clamp|heading|turned|clip_slab|Shape___(local|world))": INLINED,
    r"CPyDef_units___(Model___(gap_to|bound)|Unit___(on_table|gone|locked|lead))": INLINED,
    r"CPyDef_(game___Game___unit|terrain___Table___edge_distance|units____may_reach)": INLINED,
    r"CPyDef_sight___(Eye____next_near|_crossing|hidden_height)": INLINED,
    r"CPyDef_(geometry___Shape___(contains|is_within)|hooks___Hooks___\w+ing)": INLINED,
    r"CPyDef_(discs___Discs____(next_group|end_of)|atlas____gap|units____is_marked)": INLINED,
}
EDITS = {
    # A compiler would bet evens on a negative index, or on an integer of over 62 bits.
    r"(?P<set>(?P<test>cpy_r_r\d+) = \(uint64_t\)\w+ < \(uint64_t\)\w+;\s+if )\((?P=test)\)": (
        r"\g<set>(likely(\g<test>))"
    ),
    r"((?P<bit>cpy_r_r\d+) = \w+ & 1;\s+cpy_r_r\d+ = )(?P=bit) != 0;": r"\1unlikely(\g<bit> != 0);",
    r"((?P<bit>cpy_r_r\d+) = \w+ & 1;\s+cpy_r_r\d+ = )(?P=bit) == 0;": r"\1likely(\g<bit> == 0);",
    # These are in shortcuts.h.
    r"type->tp_alloc\(type, 0\)": "quick_alloc(type)",
    r"Py_TYPE\(self\)->tp_free\(\(PyObject \*\)self\)": "quick_free((PyObject *)self)",
    r"VecFloatApi\.append\(": "quick_append_float(",
    r"VecI64Api\.append\(": "quick_append_i64(",
}


def hints(declarations: str, lto: bool) -> list[str]:
    lines = ["#if !defined(__clang__)"]
    for name in re.findall(r"^extern [^(]*?(CPy\w+)\(", declarations, re.MULTILINE):
        for pattern, hint in HINTS.items():
            if re.fullmatch(pattern, name) and (lto or hint != INLINED):
                lines.append(f"extern __typeof__({name}) {name} __attribute__(({hint}));")
    return [*lines, "#endif"]


def edited(code: str) -> str:
    for pattern, replacement in EDITS.items():
        code = re.sub(pattern, replacement, code)
    return code


def bundled(files: list[str], lto: bool) -> list[str]:
    """The same C as a few large files, since each must read a megabyte of declarations."""
    made = [Path(file) for file in files if Path(file).name.startswith("__native")]
    if not made:
        return files
    folder = made[0].parent
    shutil.copy(Path(__file__).with_name("shortcuts.h"), folder)
    declarations = next(folder.glob("__native_internal*.h"))
    start = [f'#include "{declarations.name}"', '#include "shortcuts.h"']
    start += hints(declarations.read_text("utf-8"), lto)
    bundles = [folder / f"bundle_{number}.c" for number in range(BUNDLES)]
    for number, bundle in enumerate(bundles):
        parts = [edited(part.read_text("utf-8")) for part in made[number::BUNDLES]]
        bundle.write_text("\n".join(start + parts), "utf-8")
    return [*map(str, bundles), *(file for file in files if Path(file) not in made)]
