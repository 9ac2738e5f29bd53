"""Let the compiler see when a call that returns a number has not failed.

mypyc has such a function return -113 on an error. Any sum may come to that, so each caller tests
the result and then asks Python, even where the function is inlined and plainly cannot fail. Here a
function counts its failures, and a caller asks Python if the count has moved. No error is missed.
"""

import re

FAILURE = re.compile(r"( (\w+) = (?:-113|-113\.0|__tmp\d+);\n +)(return \2;)")
RAISES = re.compile(r"Traceback|Error|PyErr_|-113")
CHECKED_CALL = re.compile(
    r"(?P<call>(?P<result>\w+) = (?P<callee>\w+)\([^\n]*\));\n"
    r"(?P<between>(?: +\w*(?:DECREF|DecRef)\w*\([^\n]*\);\n)*"
    r"(?: +(?P<first>\w+) = (?P=result)\.f0;\n)?)"
    r" +(?P<test>\w+) = (?(first)(?P=first)|(?P=result)) == -113(?:\.0)?;\n"
)
COUNTED_IN_HEADERS = frozenset(["CPyFloat_FromTagged"])


def counts_failures(body: str) -> bool:
    """Whether a function will, by `counting`. One that cannot fail does."""
    return bool(FAILURE.search(body)) or not RAISES.search(body)


def counting(body: str, counted: frozenset[str]) -> str:
    """The body of one function. Calls to those that are not `counted` keep mypyc's test."""

    def by_count(found: re.Match[str]) -> str:
        if found["callee"] not in counted:
            return found[0]
        return f"{found['test']} = MAY_HAVE_FAILED({found['call']});\n{found['between']}"

    return CHECKED_CALL.sub(by_count, FAILURE.sub(r"\1failures++; \3", body))
