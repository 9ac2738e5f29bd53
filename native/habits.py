"""How often each function runs and which way its branches go, as counted in real games.

`habits.txt` has a line for each busy function: its name, the base-2 logarithm of its calls in
a million decisions, and a letter for each branch. `python -m native.count` writes it again. A line
that no longer fits its function costs only speed.
"""

import math
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from native.functions import CALL, Function

FILE = Path(__file__).with_name("habits.txt")
OPEN_BRANCH = re.compile(r"\bif \((!?cpy_r_\w+)\)")
ODDS = {"a": 0.001, "b": 0.03, "c": 0.15, "d": 0.33, "e": 0.5}
ODDS |= {"f": 0.67, "g": 0.85, "h": 0.97, "i": 0.999}
UNREACHED = "-"
LEAST_BUSY = 13
# A function is inlined if it is at least this busy, and has at most this many statements.
INLINED = {16: 12, 20: 30, 22: 70, 24: 160}


@dataclass(frozen=True)
class Habit:
    busy: int
    branches: str


def read_habits() -> dict[str, Habit]:
    rows = [[*line.split(), ""] for line in FILE.read_text("utf-8").splitlines()]
    return {row[0]: Habit(int(row[1]), row[2]) for row in rows}


def _letter(missed: int, taken: int) -> str:
    if taken + missed == 0:
        return UNREACHED
    log_odds = math.log((taken + 0.5) / (missed + 0.5))
    return min(ODDS, key=lambda letter: abs(math.log(ODDS[letter] / (1 - ODDS[letter])) - log_odds))


def write_habits(layout: dict[str, int], tallies: list[int], decisions: int) -> None:
    lines, numbers = [], iter(tallies)
    for name, branches in layout.items():
        calls = next(numbers)
        letters = "".join([_letter(next(numbers), next(numbers)) for _ in range(branches)])
        busy = int(math.log2(1 + calls * 1e6 / decisions))
        if busy >= LEAST_BUSY:
            lines.append(f"{name} {busy} {letters}".strip() + "\n")
    FILE.write_text("".join(sorted(lines)), "utf-8")


def add_tallies(functions: dict[str, Function]) -> dict[str, int]:
    """Count every call, and each way of every open branch. Returns the branches in each."""
    layout, start = {}, 0
    for name, function in functions.items():
        places = count(start + 1, 2)
        body, layout[name] = OPEN_BRANCH.subn(
            lambda found, places=places: f"if (tallied({next(places)}, {found[1]}))", function.body
        )
        function.body = f"    tallied({start}, 0);\n{body}"
        start = next(places)
    return layout


def add_odds(function: Function, habit: Habit) -> None:
    if len(OPEN_BRANCH.findall(function.body)) != len(habit.branches):
        return
    letters = iter(habit.branches)

    def with_odds(found: re.Match[str]) -> str:
        odds = ODDS.get(next(letters))
        return f"if (with_odds({found[1]}, {odds}))" if odds else found[0]

    function.body = OPEN_BRANCH.sub(with_odds, function.body)


def worth_inlining(functions: dict[str, Function], habits: dict[str, Habit]) -> list[str]:
    """Callees come before callers, whose size they add to. So none of them is recursive."""
    sizes: dict[str, int] = {}
    seen, recursive = set(), set()

    def visit(name: str) -> None:
        seen.add(name)
        body = functions[name].body
        size = len(re.findall(r"^ +\S[^\n]*[^=]= (?!-?[\w.]+;)|^ +if \((?![01]\))", body, re.M))
        for callee in CALL.findall(body):
            if callee in functions and callee not in seen:
                visit(callee)
            elif callee in functions and callee not in sizes:
                recursive.add(callee)
            size += sizes.get(callee, 0)
        fits = any(habits[name].busy >= busy and size <= most for busy, most in INLINED.items())
        sizes[name] = size if fits and name not in recursive else 0

    for name in functions:
        if name not in seen:
            visit(name)
    return [name for name, size in sizes.items() if size]
