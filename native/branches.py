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
    r"(?P<branch> +if \((?:!(?P=test)\) goto (?P<skip>\w+);\n"
    r"|(?P=test)\) \{\n +goto (?P<yes>\w+);\n +\} else\n +goto (?P<no>\w+);\n(?P=yes): ;\n))"
    r" +(?P<result>\w+) = (?P=first);\n +goto (?P<end>\w+);\n"
    r"(?(skip)(?P=skip)|(?P=no)): ;\n +(?P=result) = (?P=second);\n(?P=end): ;\n"
)


def has_each_branch(code: str) -> bool:
    return all(pattern.search(code) for pattern in (IN_RANGE, TAG_TEST, EXTREME))


def _with_odds(test: re.Match[str]) -> str:
    odds = "unlikely" if (test["sign"] == "!") != bool(test["not"]) else "likely"
    return f"{test['start']}({odds}({test['not']}{test['test']}))"


def hinted(body: str) -> str:
    """The body of one function."""

    def without_branch(found: re.Match[str]) -> str:
        if f" double {found['result']};" not in body:
            return found[0]
        name = "fast_min" if found["sign"] == "<" else "fast_max"
        choice = f"{found['result']} = {name}({found['first']}, {found['second']});"
        branch = found["branch"]
        return found[0].replace(branch, f"    {choice}\n    goto {found['end']};\n{branch}")

    odds = TAG_TEST.sub(_with_odds, IN_RANGE.sub(r"\1(likely(\2))", body))
    return EXTREME.sub(without_branch, odds)
