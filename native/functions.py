"""mypyc's C, as a list of functions whose bodies can be rewritten."""

import re
from dataclasses import dataclass

# mypyc writes the code of each Python function with its brace on the line of its name.
DEFINITION = re.compile(r"^(\w[^\n(]*?CPyDef_(\w+)\(([^\n]*)\) \{\n)(.*?)^\}\n", re.M | re.S)
VARIABLE = r"cpy_r_\w+"
CALL = re.compile(r"\bCPyDef_(\w+)\(")


@dataclass
class Function:
    name: str  # as in C, less its prefix: module, class and method, joined by `___`
    head: str
    parameters: list[str]
    body: str
    is_moved: bool = False  # to another file


def is_run_once(name: str) -> bool:
    return name.endswith(("__top_level__", "__mypyc_defaults_setup"))


def functions_in(code: str) -> list[Function]:
    return [
        Function(found[2], found[1], re.findall(VARIABLE, found[3]), found[4])
        for found in DEFINITION.finditer(code)
        if not is_run_once(found[2])
    ]


def with_functions(code: str, functions: dict[str, Function]) -> str:
    def rewritten(found: re.Match[str]) -> str:
        function = functions.get(found[2])
        if function is None:
            return found[0]
        return "" if function.is_moved else f"{function.head}{function.body}}}\n"

    return DEFINITION.sub(rewritten, code)
