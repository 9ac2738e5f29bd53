"""Tell the compiler which way mypyc's own branches go, and take out those of `min` and `max`."""

import re

from native.functions import Function

EDITS = {
    # A compiler would bet evens on a negative index, or on an integer of over 62 bits.
    r"(?P<set>(?P<test>cpy_r_r\d+) = \(uint64_t\)\w+ < \(uint64_t\)\w+;\s+if )\((?P=test)\)": (
        r"\g<set>(likely(\g<test>))"
    ),
    r"((?P<bit>cpy_r_r\d+) = \w+ & 1;\s+(?P<test>cpy_r_r\d+) = (?P=bit) != 0;\s+if )"
    r"\((?P=test)\)": r"\1(unlikely(\g<test>))",
    r"((?P<bit>cpy_r_r\d+) = \w+ & 1;\s+(?P<test>cpy_r_r\d+) = (?P=bit) != 0;\s+if )"
    r"\(!(?P=test)\)": r"\1(likely(!\g<test>))",
    r"((?P<bit>cpy_r_r\d+) = \w+ & 1;\s+(?P<test>cpy_r_r\d+) = (?P=bit) == 0;\s+if )"
    r"\((?P=test)\)": r"\1(likely(\g<test>))",
    r"((?P<bit>cpy_r_r\d+) = \w+ & 1;\s+(?P<test>cpy_r_r\d+) = (?P=bit) == 0;\s+if )"
    r"\(!(?P=test)\)": r"\1(unlikely(!\g<test>))",
    # A new vec is full of zeros already.
    r"(?P<loop>CPyL\d+): ;\n +\w+ = (?P<at>\w+) < \w+;\n +if \(!\w+\) (?P<out>goto \w+;)\n"
    r" +\*\((?:double|int64_t) \*\)(?P=at) = 0(?:\.0)?;\n[^\n]+\n[^\n]+\n +goto (?P=loop);": (
        r"\g<loop>: ;\n    \g<out>"
    ),
}
COMPARISON = re.compile(
    r"(?P<test>cpy_r_r\d+) = (?P<first>[\w.+-]+) (?P<sign>[<>]) (?P<second>[\w.+-]+);\n"
    r" +if \((?:!(?P=test)\) goto (?P<no>\w+);\n"
    r"|(?P=test)\) \{\n +goto (?P<yes>\w+);\n +\} else\n +goto (?P<otherwise>\w+);\n)"
)


def _without_extremes(body: str) -> str:
    """Which of two floats is less cannot be foreseen, and a processor needs no branch for it."""
    for found in list(COMPARISON.finditer(body)):
        first, second = found["first"], found["second"]
        start = f"{found['yes']}: ;\n" if found["yes"] else found[0]
        arms = re.search(
            rf"{re.escape(start)} +(?P<result>\w+) = {re.escape(first)};\n +goto (?P<end>\w+);\n"
            rf"{found['no'] or found['otherwise']}: ;\n"
            rf" +(?P=result) = {re.escape(second)};\n(?P=end): ;\n",
            body,
        )
        if arms and f"double {arms['result']};" in body:
            name = "quick_min" if found["sign"] == "<" else "quick_max"
            choice = f"{arms['result']} = {name}({first}, {second});\n    goto {arms['end']};\n"
            body = body.replace(found[0], choice)
    return body


def settle_branches(functions: dict[str, Function]) -> None:
    for function in functions.values():
        function.body = _without_extremes(function.body)
        for pattern, replacement in EDITS.items():
            function.body = re.sub(pattern, replacement, function.body)
