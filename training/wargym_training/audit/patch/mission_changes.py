"""Changes to a mission's structure, and the kinds of finding that each is known to help."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym.rules.missions.ledger import ledger_of
from wargym.rules.missions.vocabulary.counts import LIVING
from wargym.rules.missions.vocabulary.timing import MOMENTS
from wargym.rules.missions.vocabulary.words import counted, spelt
from wargym_training.audit.games.series import Series
from wargym_training.audit.patch.change import Change
from wargym_training.audit.patch.mission_data import Data, Edit

EXPLOITS: Final = "plan dominant timing farm stall list"
FORCES: Final = "matchup list lopsided"
DEPTH: Final = "lottery trivial blowout"
MAX_SCORES: Final = 3
STRUCTURAL: Final = ("first", "deployment", "turns", "fixed_length")
WAYS_IN: Final = {
    "deep_strike": "Units may not deep strike, but for drop pods.",
    "outflank": "Units may not outflank.",
    "infiltrate": "Units may not infiltrate.",
    "scout": "Units may not make scout moves.",
    "reserves": "Units may not choose to start in reserve.",
}


@dataclass(frozen=True)
class Remedy:
    kinds: str  # of finding, separated by spaces
    change: Change
    about: Sequence[str] = ()  # the rules, counters or tags that it touches


def mission_changes(
    rules: Ruleset, data: Data, kind: str, subject: Sequence[str], games: Series
) -> tuple[list[Change], list[Change]]:
    """Those that suit a finding, the likeliest first; and the rest. `games` show the finding."""
    scores = {part["name"]: part for part in data.get("score", [])}
    worths = ledger_of(rules).worths
    named = sorted(scores, key=lambda n: (f"mission.score.{n}" not in subject, -worths.get(n, 0.0)))
    top = max(worths.values(), default=0.0)
    deciding = [
        name
        for name in named[:MAX_SCORES]
        if f"mission.score.{name}" in subject or worths.get(name, 0.0) > top / 10
    ]
    remedies = [
        *_of_victory(rules, data, games),
        *(remedy for name in deciding for remedy in _of_score(rules, scores[name], games)),
        *_of_special_rules(data),
        *_of_opening(rules, data),
        *_of_markers(data),
        *_of_length(rules),
    ]
    suits: dict[bool, list[Change]] = {True: [], False: []}
    for remedy in sorted(remedies, key=lambda remedy: set(subject).isdisjoint(remedy.about)):
        suits[kind in remedy.kinds.split()].append(remedy.change)
    return suits[True], suits[False]


def is_structural(change: Change) -> bool:
    """A setting that is better changed here, where only its sensible values are tried."""
    return any(name.endswith("_when") or name in STRUCTURAL for name in change.settings)


def _remedy(
    kinds: str, text: str, sort: str, name: str, size: float = 1.0, **values: Any
) -> Remedy:
    """One that changes one part, or with no values removes it."""
    change = Change(text, size, edits=(Edit(sort, name, values or None),))
    stem = name.replace("-", "_")
    return Remedy(kinds, change, [f"mission.{sort}.{name}", name, f"red_{stem}", f"blue_{stem}"])


def _cap(rules: Ruleset, id: str, games: Series) -> int:
    """Half of what the side that gets more from a part usually gets, when either gets any."""
    slots = [rules.counter_slots[counter.name] for counter in rules.by_id[id].counters]
    most = games.results.counters[:, slots].max(axis=1)
    return int(np.median(most[most > 0])) // 2 if most.any() else 0


def _of_score(rules: Ruleset, score: Data, games: Series) -> Iterator[Remedy]:
    name, when = score["name"], score.get("when", "end-of-game")
    title, thing = f'"{spelt(name)}"', score.get("for_each") or score.get("most") or ""

    def change(kinds: str, text: str, size: float = 1.0, **values: Any) -> Remedy:
        return _remedy(kinds, text, "score", name, size, **values)

    def moved(kinds: str, moment: str, **more: Any) -> Remedy:
        since = "".join(f", from turn {turn}" for turn in more.values())
        text = f"Score {title} {MOMENTS[moment]}{since}, and no longer {MOMENTS[when]}."
        return change(kinds, text, 1.5, when=moment, **more)

    is_position = thing.endswith(("held", "carried")) or thing in LIVING or not thing
    if when == "end-of-game" and is_position:
        yield moved(f"first-turn {EXPLOITS} {FORCES} {DEPTH}", "end-of-game-turn", from_turn=2)
        yield moved("first-turn plan timing", "start-of-own-turn", from_turn=2)
    elif when != "end-of-game":
        if when != "start-of-own-turn":
            yield moved(f"first-turn {EXPLOITS}", "start-of-own-turn")
        other = "end-of-own-turn" if when == "end-of-game-turn" else "end-of-game-turn"
        yield moved("first-turn timing blowout", other)
        if not {"turns", "from_turn"} & set(score):
            text = f"Nobody scores {title} before turn 3."
            yield change(f"first-turn {EXPLOITS} {FORCES} {DEPTH}", text, from_turn=3)
        if not {"turns", "from_turn", "until_turn", "in_a_row"} & set(score):
            yield moved(f"{EXPLOITS} blowout", "end-of-game")
    if score.get("points") == "turn":
        text = f"{title} pays 1 point each time, and no longer the turn's number."
        yield change(f"first-turn timing {DEPTH}", text, points=1)
    if cap := _cap(rules, f"mission.score.{name}", games):
        text = f"A side can score at most {counted(cap, 'point')} for {title} in a game."
        yield change(f"{EXPLOITS} {FORCES} blowout", text, limit=cap)

    if thing.endswith("held"):
        if "contested_by" not in score:
            text = f"For {title}, only scoring units can contest."
            yield change(f"first-turn {EXPLOITS} {FORCES} {DEPTH}", text, contested_by=["scoring"])
        if "units" not in score:
            text = f"For {title}, any unit can hold, and not only Troops."
            yield change(f"{FORCES} {DEPTH}", text, units=["any"])
    for word, text in [
        ("not-embarked", "Units in a transport do not count"),
        ("half-strength", "Units below half strength do not count"),
        ("scoring", "Only scoring units count"),
    ]:
        if narrowed := _narrowed(score, thing, word):
            yield change(f"{EXPLOITS} {FORCES}", f"{text} for {title}.", **narrowed)
    if thing == "enemy-unit-destroyed" and score.get("points", 1) == 1:
        text = f"For {title}, count victory points (the cost of what is destroyed), and not units."
        key = "for_each" if "for_each" in score else "most"
        yield change(FORCES, text, 1.5, **{key: "victory-point"})


def _narrowed(score: Data, thing: str, word: str) -> Data:
    """The values with which a score counts fewer of a side's own units; none if it counts none."""

    def narrow(count: Data, thing: str) -> Data:
        if thing not in ("own-unit", "own-model") and not thing.endswith("held"):
            return count
        units = count.get("units", ["scoring"] if thing.endswith("held") else [])
        kept = [each for each in units if each != "any"]
        return count if word in units else count | {"units": [*kept, word]}

    conditions = [narrow(c, c.get("any") or c.get("most") or "") for c in score.get("if", [])]
    narrowed = narrow(score, thing) | ({"if": conditions} if conditions else {})
    return {key: value for key, value in narrowed.items() if value != score.get(key)}


def _of_victory(rules: Ruleset, data: Data, games: Series) -> Iterator[Remedy]:
    tests = data.get("victory", [])
    for test in tests:
        if test.get("when", "end-of-game") != "end-of-game" and "from_turn" not in test:
            text = "Nobody can win by sudden death before turn 4."
            yield _remedy(
                f"first-turn {EXPLOITS} {FORCES}", text, "victory", test["name"], from_turn=4
            )
    # A file with no test at the end has one all the same, which a new test would displace.
    usual = getattr(rules.by_id.get("mission.victory.on-points"), "most", ())
    spare = f"victory-{len(tests) + 1}" if tests else "victory"
    main: Data = next(
        (test for test in tests if test.get("most")), {"name": spare, "most": [*usual]}
    )
    if not main["most"]:
        return

    def adding(kinds: str, text: str, name: str, **values: Any) -> Remedy:
        test = Edit("victory", main["name"], {"most": [*main["most"], name]})
        return Remedy(kinds, Change(text, 1.5, edits=(Edit("score", name, values), test)))

    leads = np.abs(np.nan_to_num(games.results.points[:, 0] - games.results.points[:, -1]))
    leads = leads[leads > 0]
    margins = main.get("lead") or main.get("ratio") or {}
    tiers = sorted(margins, key=margins.__getitem__)
    if len(tiers) > 1 and len(leads):
        steps = np.quantile(leads, np.arange(len(tiers)) / len(tiers), method="higher")
        needs = np.maximum.accumulate(np.r_[1, steps[1:]] - np.arange(len(tiers)))
        lead = {
            tier: int(need) + at for at, (tier, need) in enumerate(zip(tiers, needs, strict=True))
        }
        text = "Judge the result by the lead in points: " + ", ".join(
            f"{need} or more for {spelt(tier)}" for tier, need in lead.items()
        )
        yield _remedy("blowout", f"{text}.", "victory", main["name"], 0.5, lead=lead, ratio={})
    if len(leads):
        start = max(1, int(np.median(leads)) // 2)
        for side, who, kinds in _underdogs(data, games):
            text = f"{who} gets {counted(start, 'extra point')} towards victory."
            yield adding(kinds, text, "head-start", side=side, points=start)
    things = {score.get("for_each") or score.get("most") for score in data.get("score", [])}
    if "enemy-unit-destroyed" not in things:
        text = "Each enemy unit destroyed is also worth 1 point towards victory."
        kinds = f"{EXPLOITS} {FORCES} {DEPTH}"
        yield adding(kinds, text, "units-destroyed", for_each="enemy-unit-destroyed")
    if "quarter-held" not in things:
        text = "At the end, each table quarter held is also worth 1 point towards victory."
        yield adding(f"{FORCES} {DEPTH}", text, "quarters-held", for_each="quarter-held")
    if "victory-point" not in things and all(t.get("most") or t.get("if") for t in tests):
        kept = [] if main in tests else [Edit("victory", main["name"], {"most": main["most"]})]
        edits = (
            *kept,
            Edit("score", "points-destroyed", {"for_each": "victory-point"}),
            Edit("victory", "tie-break", {"most": ["points-destroyed"]}),
        )
        text = "If the game would be a draw, the side that destroyed more points' worth wins."
        yield Remedy("lopsided stall trivial", Change(text, 0.5, edits=edits))


def _underdogs(data: Data, games: Series) -> Iterator[tuple[str, str, str]]:
    """The sides that did worse in some games: as a file names each, in words, and for what."""
    team = games.rules.team_of(games.side)
    went_first = games.results.opening[:, 0] == team
    order = "second" if np.mean(np.where(went_first, games.scores, -games.scores)) > 0 else "first"
    yield order, f"The player who goes {order}", "first-turn"
    colour = games.rules.sides[1 - team if games.scores.mean() > 0 else team]
    if data.get("attacker") in games.rules.sides:
        role = "attacker" if data["attacker"] == colour else "defender"
        yield role, f"The {role}", "lopsided"


def _of_special_rules(data: Data) -> Iterator[Remedy]:
    for sort in ("event", "ability", "recycle", "reserve"):
        for part in data.get(sort, []):
            name, title = part["name"], f'"{spelt(part["name"])}"'
            is_timed = {"turns", "from_turn", "until_turn"} & set(part)
            if sort == "event" and not part.get("once"):
                text = f"{title} can happen only once a game for each side."
                yield _remedy(EXPLOITS, text, sort, name, once=True)
            if sort in ("event", "ability") and not is_timed:
                text = f"{title} does not apply before turn 3."
                yield _remedy(f"first-turn {EXPLOITS}", text, sort, name, from_turn=3)
            if sort in ("event", "recycle") and not {"roll", "each_on"} & set(part):
                yield _remedy(EXPLOITS, f"{title} needs a roll of 4+.", sort, name, roll=4)
            if sort == "recycle" and "limit" not in part:
                text = "At most two of each side's units come back."
                yield _remedy(f"{EXPLOITS} {FORCES}", text, sort, name, limit=2)
            yield _remedy(
                f"{EXPLOITS} {FORCES} trap lottery", f"Do not use {title}.", sort, name, 2.5
            )


def _of_opening(rules: Ruleset, data: Data) -> Iterator[Remedy]:
    settings = rules.settings

    def setting(kinds: str, text: str, **values: Any) -> Remedy:
        return Remedy(kinds, Change(text, 1.0, values))

    for way, text in WAYS_IN.items():
        if data.get("allow", {}).get(way) != "nobody":
            change = Change(text, edits=(Edit("allow", "", {way: "nobody"}),))
            yield Remedy("list", change, [way.replace("_", "-"), way.removesuffix("s")])
    if settings["first"] != "roll-off":
        yield setting("first-turn lopsided", "Roll off for the first turn.", first="roll-off")
        swaps = {"red": "blue", "blue": "red", "attacker": "defender", "defender": "attacker"}
        other = swaps[settings["first"]]
        who = other.title() if other in rules.sides else f"The {other}"
        yield setting("lopsided", f"{who} deploys and goes first.", first=other)
    if not {"night_from", "night_until"} & set(data):
        night = Change(
            "The first turn is fought at night.", edits=(Edit("", "", {"night_until": 1}),)
        )
        yield Remedy(f"first-turn {FORCES}", night)
    if "deployment" in settings:
        for name in ("pitched-battle", "dawn-of-war", "spearhead"):
            if name != settings["deployment"]:
                text = f"Use {spelt(name).title().replace('Of', 'of')} deployment."
                yield Remedy(f"first-turn {FORCES}", Change(text, 2.0, {"deployment": name}))


def _of_markers(data: Data) -> Iterator[Remedy]:
    for part in data.get("markers", []):
        name, title = part["name"], f'"{spelt(part["name"])}"'
        if len(part.get("fixed", [])) == 1 and not {"placed", "worth"} & set(part):
            text = f"Add a {title} marker in the middle of each table quarter."
            fixed = [*part["fixed"], "quarters"]
            yield _remedy(f"first-turn {FORCES} {DEPTH}", text, "markers", name, 2.0, fixed=fixed)
        if not {"stays_held", "carried_by", "armour"} & set(part):
            text = f"A {title} marker stays yours when you move on, until an enemy comes near it."
            yield _remedy(f"{FORCES} trivial", text, "markers", name, stays_held=True)
        if "carried_by" in part and "infantry" not in part["carried_by"]:
            text = f"Only infantry can pick up a {title} marker."
            yield _remedy(f"{EXPLOITS} {FORCES}", text, "markers", name, carried_by=["infantry"])


def _of_length(rules: Ruleset) -> Iterator[Remedy]:
    turns, kinds = rules.settings["turns"], f"first-turn plan timing {FORCES}"
    if turns is not None and rules.settings["fixed_length"] is None:
        low, high = rules.settings["shortest_game"], rules.settings["longest_game"]
        text = f"The game lasts a random {low} to {high} turns, and no longer {turns}."
        yield Remedy(kinds, Change(text, 1.0, {"turns": None}))
    for length in (4, 7) if turns is None else (turns - 1, turns + 2):
        text = f"The game lasts exactly {counted(length, 'turn')}."
        yield Remedy(FORCES, Change(text, 1.0, {"turns": length}))
