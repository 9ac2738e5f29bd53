"""The audit's result, as it is written to findings.json."""

from typing import Any, Final

from msgspec import Struct

AUDIT_FORMAT: Final = "wargym-audit"
AUDIT_VERSION: Final = 1
CONFIRMED: Final = "confirmed"
LEAD: Final = "lead"
DEAD_RULE: Final = "dead-rule"
# What becomes of a finding under other forces or rulings.
HOLDS, VANISHES, REVERSES, UNCLEAR = "holds", "vanishes", "reverses", "unclear"
# The most serious first.
KINDS: Final = [
    *["stall", "farm", "plan", "list", "matchup", "lopsided", "first-turn", "dominant"],
    *["lottery", "blowout", "inversion", "trivial", "timing", "trap", DEAD_RULE],
]


class Measurement(Struct):
    measure: str
    effect: float
    ci: tuple[float, float]
    games: int
    runs: list[float] = []  # under each training seed, if there were several
    least: float | None = None  # what a claim needs of it


class Performance(Struct):
    """How a side fared when it played in one way."""

    name: str
    score: float
    ci: tuple[float, float]
    wins: float
    draws: float
    unfinished: float
    games: int


class RuleInvolved(Struct):
    id: str
    why: str


class PatchAttempt(Struct):
    """A change that was tried as a patch, with the policies frozen."""

    settings: dict[str, Any]
    effect: float
    games: int
    result: str
    text: str = ""  # the change as a sentence


class Patch(Struct, kw_only=True):
    """A tested change. `before` is from the finding's own test, and `after` from the change's."""

    settings: dict[str, Any]
    text: str  # as a tournament pack would put it
    variant: str  # a file for --variant, if the change is all settings; or else one of these two:
    mission: str = ""  # the patched copy of a mission's file
    house_rules: str = ""  # a file for --house-rules, which drops or limits a rule
    arguments: str = ""  # that name the patched rules in any command
    diff: str = ""  # of the mission's file
    before: Measurement
    after: Measurement
    showings: list[Performance] = []  # as the finding's, with the change
    balance_before: Performance  # of the experiment's side, with ordinary play all round
    balance_after: Performance
    training_games: int  # for each training seed
    checked: list[str] = []  # the new flaws that were looked for, and not found
    next_exploit: str = ""
    reproduce: str


class Scope(Struct):
    """A finding's effect under other forces or rulings."""

    settings: dict[str, Any]
    effect: float
    ci: tuple[float, float]
    games: int = 0
    verdict: str = ""  # "holds", "vanishes", "reverses" or "unclear"
    text: str = ""  # the forces or the ruling, in words
    favours: str = ""  # among the audit's `rulings`: the side that is clearly ahead, if one is


class Moment(Struct):
    """Where a step of the recipe happens in the finding's replay."""

    step: int  # the recipe's line, from 0
    event: int
    turn: int
    caption: str


class Finding(Struct, kw_only=True):
    kind: str
    side: str  # the side that gains; "all" if none does
    status: str
    title: str
    subject: list[str]  # rule ids, tags, counters and settings
    measure: str  # what `effect` is a figure of
    effect: float
    ci: tuple[float, float]
    games: int
    evidence: str
    recipe: str  # one step a line
    name: str = ""  # of its files
    counter: str = ""  # the opponent's best answer
    opposition: str = ""  # how the opponent plays in `showings`, if not in the usual way
    p_value: float | None = None  # Holm-adjusted
    figures: list[Measurement] = []  # all that the claim needs; the first is the effect
    player: str = ""  # the side that `showings` are of
    showings: list[Performance] = []
    rules: list[RuleInvolved] = []
    replay: str | None = None  # paths are relative to the audit's folder
    moment: int | None = None  # the event of the replay that shows it
    policy: str | None = None
    reproduce: str = ""
    play: str = ""  # a command that lets a person face it
    take_over: str = ""  # and one that puts a person into the replay
    patch: Patch | None = None
    attempts: list[PatchAttempt] = []
    no_patch: str = ""  # why no change is proposed
    moments: list[Moment] = []
    scope: list[Scope] = []
    depends_on: list[str] = []  # the settings under which it reverses or vanishes
    army: str | None = None  # the army file of a `list` finding
    also: list[str] = []  # the titles of other claims that are the same flaw
    also_kinds: list[str] = []  # and their kinds, where those differ from its own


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


class OrdersResult(Struct):
    """Some standing orders, and their gain over the side's usual play. It is a first look only."""

    side: str
    words: str
    gain: float
    error: float
    games: int


class Heatmap(Struct):
    """For one team, by row and column: models standing as a turn begins, and models lost."""

    team: str
    stood: list[list[int]]
    fell: list[list[int]]


class Player(Struct):
    """A side's final player."""

    agent: str  # an agent spec: the path of its policy file
    exploitability: float  # the most score that a fresh search gained against it; never below 0
    ci: tuple[float, float] = (0.0, 0.0)
    games: int = 0
    text: str = ""  # where it came from, in words


class Matchup(Struct):
    """One pairing of forces. `result` is the first side's."""

    row: str
    column: str
    settings: dict[str, Any]
    result: Performance


class MatchupTable(Struct):
    """The first side has the rows' forces, and its enemy the columns'."""

    sides: list[str]
    rows: list[str]
    columns: list[str]
    cells: list[Matchup]
    players: str = ""  # who played them, in words
    overall: Performance | None = None  # of the first side; all pairings weigh the same
    standings: list[Performance] = []  # each force against all that it met, the best first
    audited: tuple[str, str] | None = None  # the row and column of the audited game


class Margins(Struct):
    """How games of usual play ended."""

    side: str
    games: int
    points: list[tuple[float, int]] = []  # the side's lead in points, and the games that had it
    endings: dict[str, int] = {}  # games, by how they ended
    deciders: dict[str, int] = {}  # games, by the tier or objective that settled them
    widest: float | None = None  # the share of wins that were by the widest margin
    widest_text: str = ""  # what that margin is, as in "a wipe-out"


class RuleImpact(Struct):
    """How far a side's mean score moves when a rule is left out, with the same players."""

    id: str
    text: str
    side: str
    change: float
    ci: tuple[float, float]
    games: int


class Audit(Struct, kw_only=True):
    format: str = AUDIT_FORMAT
    version: int = AUDIT_VERSION
    wargym_version: str = ""
    scenario: str
    title: str
    settings: dict[str, Any]  # those that are not at their defaults
    house_rules: list[dict[str, str]]
    seed: int
    budget: str
    budget_too_small: bool = False
    warnings: list[str] = []  # reasons to doubt the bots, to be read before any figure
    method: str = "evolve"  # the learner of best responses
    games: int
    steps: int
    verdict: str
    findings: list[Finding]
    scores_are_results: bool = True
    balance: list[Performance] = []  # of the first side: in all games, then split by the set-up
    probes: list[Pairing]
    strength: list[Pairing]
    payoffs: Payoffs
    curves: list[Curve]
    restrictions: list[OrdersResult] = []
    styles: list[OrdersResult] = []
    exploiters: list[Measurement] = []
    table: tuple[float, float] = (48.0, 48.0)
    places: list[Heatmap] = []
    coverage: list[Coverage]
    not_searched: list[str]
    army_notes: list[str] = []  # what was assumed of the armies, or is not simulated
    forces: dict[str, str] = {}  # what was played, by side or bound enemy
    players: dict[str, Player] = {}  # by side
    matchups: MatchupTable | None = None
    rulings: list[Scope] = []  # the first side's mean score under each other ruling
    first_turn: list[Performance] = []  # of whoever goes first: in all games, and then by side
    margins: Margins | None = None
    rule_ranking: list[RuleImpact] = []  # the greatest change first
