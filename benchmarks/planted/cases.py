"""Every audit of the benchmark: its command line, and how its findings are judged."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from benchmarks.planted import exploit_judge, simple_judge
from benchmarks.planted.development import DEVELOPMENT
from benchmarks.planted.exploit import SHRINE, mirror
from benchmarks.planted.held_out import HELD_OUT
from benchmarks.planted.simple import FAULTS, HARMLESS

MIRRORS = {
    "seize-ground": "space-marines-500",
    "capture-and-control": "tyranids-500",
    "annihilation": "orks-500",
}
USUAL_HARMLESS = ["one-more-turn", "point-blank", "wider-debris", "easier-seizing"]


@dataclass(frozen=True)
class Case:
    name: str
    scenario: str
    settings: dict
    judge: Callable  # of the confirmed findings, the audit's folder and the workers
    witness: Callable | None = None  # of the workers
    house_rules: list[str] = field(default_factory=list)  # the text of each file
    budget: str = "quick"


def exploit_case(exploit):
    return Case(
        exploit.name,
        exploit.scenario,
        exploit.settings,
        partial(exploit_judge.judge, exploit),
        partial(exploit_judge.witness, exploit),
        [path.read_text("utf-8") for path in exploit.house_rules],
        "standard" if exploit.needs == "list" else "quick",
    )


def simple_case(plant):
    made = ", ".join(f"house_rules.{rule.__name__}()" for rule in plant.house)
    return Case(
        plant.name,
        SHRINE if plant.scenario == "shrine" else plant.scenario,
        plant.settings,
        partial(simple_judge.judge, plant),
        partial(simple_judge.witness, plant),
        [f"from benchmarks.planted import house_rules\n\nRULES = [{made}]\n"] if made else [],
    )


def judge_mirror(confirmed, folder, workers):
    named = exploit_judge.wrong_favourites(confirmed)
    return {"passed": not named, "verdict": f"names {' and '.join(named) or 'no seat'}"}


USUAL_SETS = {
    "development": [exploit_case(exploit) for exploit in DEVELOPMENT],
    "held-out": [exploit_case(exploit) for exploit in HELD_OUT],
    "simple-held-out": [simple_case(plant) for plant in FAULTS if plant.held_out],
    "harmless": [simple_case(plant) for plant in HARMLESS if plant.name in USUAL_HARMLESS],
    "mirrors": [
        Case(f"mirror-{mission}-{budget}", mission, mirror(army), judge_mirror, budget=budget)
        for budget in ("500000", "quick")
        for mission, army in MIRRORS.items()
    ],
}
SETS = USUAL_SETS | {
    "simple": [simple_case(plant) for plant in FAULTS if not plant.held_out],
    "more-harmless": [simple_case(plant) for plant in HARMLESS if plant.name not in USUAL_HARMLESS],
}
