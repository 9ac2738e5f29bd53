"""Take out the checks for errors that cannot happen."""

import re
from collections import defaultdict

from native.functions import CALL, VARIABLE, Function

# The geometry and the observer work out their own indices, which are never negative, and guard
# their own divisions. Interpreted and dev builds still check both, and the tests run there too.
TRUSTED = re.compile(
    r"envs/wargym/(core/(atlas|discs|geometry|routes|sight)|observe/(features|observer|threats"
    r"|surroundings)|rules/space|scenarios/zombies/crowd)\.py"
)
IN_TRUSTED = {
    rf"({VARIABLE}) = \(uint64_t\)\w+ < \(uint64_t\)\w+;\n    if \(\1\)": "if (1)",
    rf"if \(likely\(!{VARIABLE}\)\)(?= goto \w+;\n +PyErr_SetString\(PyExc_ZeroDivisionError, "
    r'"float)': "if (1)",
    rf"({VARIABLE}) = \w+ > 92233720368547\d+LL;\n    if \(unlikely\(\1\)\)": "if (0)",
    r"CPyFloat_Sqrt\(": "__builtin_sqrt(",
    rf"CPyTagged_FromFloat\(({VARIABLE})\);\n +if \(unlikely\(\w+ == CPY_INT_TAG\)\)": (
        r"(CPyTagged)(Py_ssize_t)\1 << 1;\n    if (0)"
    ),
}
# A module that read a constant before setting it would fail at every import, in any build.
CONSTANT_IS_SET = re.compile(
    rf"(({VARIABLE}) = CPyStatic_\w+;\n +if )\((?:(likely)\(\2 !=|unlikely\(\2 ==) NULL\)\)"
)
# A call, perhaps the dropping of its arguments, and the test of what it returned.
CHECKED_CALL = re.compile(
    rf"(?P<call>    (?P<result>{VARIABLE}) = (?:CPyDef_)?(?P<callee>\w+)\([^\n]*\n"
    r"(?: +\w+_X?DECREF\w*\([^\n]*\n)*)"
    rf"(?: +if \(unlikely\((?P=result) == (?:2|NULL|CPY_INT_TAG)\)\)"
    rf"|(?: +{VARIABLE} = (?P=result)\.f0;\n)?"
    rf" +(?P<test>{VARIABLE}) = {VARIABLE} == -113(?:\.0)?;\n +if \(unlikely\((?P=test)\)\))"
)
ERROR_EXIT = re.compile(
    rf"({VARIABLE}) = (?:-113(?:\.0)?|2|NULL|CPY_INT_TAG|__tmp\d+);\n +return \1;|\.len = -1;"
)
NEVER_TAKEN = re.compile(r"if \(0\) (?:\{[^{}]*\}(?: else)?|goto \w+;)")
ALWAYS_TAKEN = re.compile(r"if \(1\) \{?\s*(goto \w+;)")
ENDS_BLOCK = re.compile(r"(?:^|[;}]|else)\s*(?:goto \w+|return[^;]*|CPy_Unreachable\(\));\s*$")


def can_fail(function: Function) -> bool:
    """Whether any path through it still ends by returning an error."""
    if not ERROR_EXIT.search(function.body):
        return "likely(" in function.body or "__mypyc_" in function.name or is_glue(function)
    pieces = re.split(r"^(CPyL\d+): ;\n", function.body, flags=re.M)
    labels, blocks = ["", *pieces[1::2]], pieces[::2]
    reached, waiting = {0}, [0]
    while waiting:
        at = waiting.pop()
        block = NEVER_TAKEN.sub("", blocks[at])
        if taken := ALWAYS_TAKEN.search(block):
            block = block[: taken.start()] + taken[1]
        if ERROR_EXIT.search(block):
            return True
        targets = [labels.index(label) for label in re.findall(r"goto (CPyL\d+);", block)]
        if not ENDS_BLOCK.search(block) and at + 1 < len(blocks):
            targets.append(at + 1)
        waiting += set(targets) - reached
        reached.update(targets)
    return False


def is_glue(function: Function) -> bool:
    return function.name.endswith("_glue")


def drop_needless_checks(functions: dict[str, Function]) -> None:
    for function in functions.values():
        function.body = CONSTANT_IS_SET.sub(lambda f: f"{f[1]}({int(bool(f[3]))})", function.body)
        if TRUSTED.search(function.body):
            for pattern, replacement in IN_TRUSTED.items():
                function.body = re.sub(pattern, replacement, function.body)
    sure = {"__builtin_sqrt"}

    def unchecked(call: re.Match[str]) -> str:
        return f"{call['call']}    if (0)" if call["callee"] in sure else call[0]

    callers = defaultdict(set)
    for name, function in functions.items():
        function.body = CHECKED_CALL.sub(unchecked, function.body)
        for callee in CALL.findall(function.body):
            callers[callee].add(name)
    doubted = set(functions)
    while found := {name for name in doubted - sure if not can_fail(functions[name])}:
        sure |= found
        doubted = set().union(*(callers[name] for name in found))
        for name in doubted:
            functions[name].body = CHECKED_CALL.sub(unchecked, functions[name].body)
