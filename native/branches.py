"""Tell the compiler what it cannot know about mypyc's branches. No check is changed or removed."""

import re

# Left alone, it bets evens on an index out of range, and on an integer of over 62 bits.
IN_RANGE = re.compile(r"( (cpy_r_r\d+) = \(uint64_t\)\w+ < \(uint64_t\)\w+;\n +if )\(\2\)")
TAG_TEST = re.compile(
    r"(?P<start> = \w+ & 1;\n +(?P<test>cpy_r_r\d+) = \w+ (?P<sign>[!=])= 0;\n +if )"
    r"\((?P<not>!?)(?P=test)\)"
)
# What `min` and `max` become. Which of two floats is less cannot be foreseen, so a branch is dear.
EXTREME = re.compile(
    r" (?P<test>cpy_r_r\d+) = (?P<first>[\w.+-]+) (?P<sign>[<>]) (?P<second>[\w.+-]+);\n"
    r"(?= +if \((?:!(?P=test)\) goto (?P<skip>\w+);\n"
    r"|(?P=test)\) \{\n +goto (?P<yes>\w+);\n +\} else\n +goto (?P<no>\w+);\n"
    r"(?:.*\n){0,40}?(?P=yes): ;\n)"  # the code for a call's error may come between
    r" +(?P<result>\w+) = (?P=first);\n +goto (?P<end>\w+);\n"
    r"(?(skip)(?P=skip)|(?P=no)): ;\n +(?P=result) = (?P=second);\n(?P=end): ;\n)"
)
# What `i64(number)` becomes: a way round by an integer that may be of any size.
TRUNCATION = re.compile(
    r" +(?P<tagged>\w+) = CPyTagged_FromFloat\((?P<number>\w+)\);\n"
    r"(?= +if \(unlikely\((?P=tagged) == CPY_INT_TAG\)\) \{\n"
    r"(?: +(?:CPy_AddTraceback|goto ).*\n){1,2} +\}\n"
    r" +(?P<tag>\w+) = (?P=tagged) & 1;\n +(?P<test>\w+) = (?P=tag) == 0;\n"
    r" +if \(!(?P=test)\) goto \w+;\n"
    r" +(?P<short>\w+) = \(Py_ssize_t\)(?P=tagged) >> 1;\n +CPyTagged_DECREF\((?P=tagged)\);\n"
    r" +(?P<result>\w+) = (?P=short);\n +goto (?P<end>\w+);\n)"
)


def has_each_branch(code: str) -> bool:
    return all(pattern.search(code) for pattern in (IN_RANGE, TAG_TEST, EXTREME, TRUNCATION))


def _with_odds(test: re.Match[str]) -> str:
    odds = "unlikely" if (test["sign"] == "!") != bool(test["not"]) else "likely"
    return f"{test['start']}({odds}({test['not']}{test['test']}))"


def _with_short_cut(found: re.Match[str]) -> str:
    number = found["number"]
    cut = f"{found['result']} = (int64_t){number}; goto {found['end']};"
    return f"    if (likely(is_modest({number}))) {{ {cut} }}\n{found[0]}"


def hinted(body: str) -> str:
    """The body of one function."""

    def without_branch(found: re.Match[str]) -> str:
        if f" double {found['result']};" not in body:
            return found[0]
        name = "fast_min" if found["sign"] == "<" else "fast_max"
        choice = f"{found['result']} = {name}({found['first']}, {found['second']});"
        return f"{found[0]}    {choice}\n    goto {found['end']};\n"

    direct = TRUNCATION.sub(_with_short_cut, body)
    odds = TAG_TEST.sub(_with_odds, IN_RANGE.sub(r"\1(likely(\2))", direct))
    return EXTREME.sub(without_branch, odds)
