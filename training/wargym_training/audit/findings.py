"""The audit's result, as it is written to findings.json."""

from typing import Any, Final

from msgspec import Struct

from wargym.core.ruleset import Ruleset
from wargym_training.arena.arena import Lineup, seats_of
from wargym_training.arena.results import Results

AUDIT_FORMAT: Final = "wargym-audit"
AUDIT_VERSION: Final = 1
CONFIRMED: Final = "confirmed"
LEAD: Final = "lead"
KINDS: Final = ["stall", "lopsided", "trivial", "dead-rule"]  # the most serious first


class Finding(Struct, kw_only=True):
    kind: str
    side: str  # the side that gains; "all" if none does
    status: str
    title: str
    subject: list[str]  # rule ids, tags and counters
    measure: str  # what `effect` is a figure of
    effect: float
    ci: tuple[float, float]
    games: int
    evidence: str
    recipe: str  # one step a line
    counter: str = ""  # the opponent's best answer
    p_value: float | None = None  # Holm-adjusted
    replay: str | None = None  # paths are relative to the audit's folder
    policy: str | None = None
    reproduce: str = ""
    patch: dict[str, Any] | None = None


class Pairing(Struct):
    """A line-up's result, by side."""

    agents: dict[str, str]
    games: int
    scores: dict[str, float]
    win_rates: dict[str, float]
    unfinished: float
    mean_turns: float


class Payoffs(Struct):
    """The first side's mean score. It has the rows, and the other side, if any, the columns."""

    sides: list[str]
    agents: list[list[str]]
    weights: list[list[float]]
    scores: list[list[float]]
    games: int  # for each cell


class Curve(Struct):
    name: str
    points: list[tuple[int, float]]


class Coverage(Struct):
    id: str
    origin: str
    text: str
    fired: int
    in_play: bool


class Audit(Struct, kw_only=True):
    format: str = AUDIT_FORMAT
    version: int = AUDIT_VERSION
    scenario: str
    title: str
    settings: dict[str, Any]  # those that are not at their defaults
    house_rules: list[dict[str, str]]
    seed: int
    budget: str
    method: str = "evolve"  # the learner of best responses
    games: int
    steps: int
    verdict: str
    findings: list[Finding]
    probes: list[Pairing]
    strength: list[Pairing]
    payoffs: Payoffs
    curves: list[Curve]
    coverage: list[Coverage]
    not_searched: list[str]


def pairing(rules: Ruleset, lineup: Lineup, results: Results) -> Pairing:
    seats = {side: seats_of(rules, side) for side in rules.sides}
    return Pairing(
        {side: lineup[own[0]].name for side, own in seats.items()},
        len(results),
        {side: float(results.score(own).mean()) for side, own in seats.items()},
        {side: float(results.wins(own).mean()) for side, own in seats.items()},
        float(1.0 - results.finished.mean()),
        float(results.turns.mean()),
    )
