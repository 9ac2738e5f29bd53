"""An audit's figures in a hobbyist's words, for the report and for the terminal.

Every share is of all the games played, draws included.
"""

import re
from typing import Final

from wargym.rules.missions.vocabulary.words import counted, listed
from wargym_training.arena.stats import rate_interval
from wargym_training.audit.findings import (
    CONFIRMED,
    DEAD_RULE,
    HOLDS,
    REVERSES,
    VANISHES,
    Audit,
    Finding,
    Patch,
    Performance,
    RuleImpact,
    Scope,
)
from wargym_training.audit.ruleset.changes import format_change

# Kinds whose point is not who wins, so that their own evidence must be told.
NOT_ABOUT_WINS: Final = ("farm", "lottery", "blowout", "inversion", "timing")
ACROSS_FORCES: Final = ("matchup", "list")  # their games are not between the players who adapt
GAPS: Final = ("plan", "first-turn", "matchup", "dominant")  # between two ways of playing
MAX_NAMED: Final = 2
SCOPE_WORDS: Final = {
    REVERSES: "It turns the other way with",
    VANISHES: "It goes away with",
    HOLDS: "It still holds with",
}
NO_CHANGE: Final = (
    "No change was looked for. Add --patches N to look for one for the first N flaws."
)


def flaws_of(audit: Audit) -> list[Finding]:
    return [f for f in audit.findings if f.status == CONFIRMED and f.kind != DEAD_RULE]


def leads_of(audit: Audit) -> list[Finding]:
    return [f for f in audit.findings if f.status != CONFIRMED and f.kind != DEAD_RULE]


def dead_rules_of(audit: Audit) -> list[Finding]:
    return [f for f in audit.findings if f.kind == DEAD_RULE]


def shown_results(finding: Finding) -> list[Performance]:
    """The exploit and what it is compared with. An imbalance's other rows are only controls."""
    return finding.showings[: 1 if finding.kind == "lopsided" else 2]


def shares(result: Performance) -> dict[str, int]:
    """Games in a hundred that were won, drawn, unfinished and lost. They add up to 100."""
    exact = {"won": result.wins, "drawn": result.draws, "unfinished": result.unfinished}
    exact["lost"] = max(0.0, 1.0 - sum(exact.values()))
    whole = {name: int(100 * share + 1e-9) for name, share in exact.items()}
    by_remainder = sorted(exact, key=lambda name: whole[name] - 100 * exact[name])
    for name in by_remainder[: 100 - sum(whole.values())]:
        whole[name] += 1
    return whole


def result_words(audit: Audit, result: Performance) -> str:
    if not audit.scores_are_results:
        return f"a mean score of {result.score:.2f} in {result.games:,} games"
    parts = [f"{n}% {name}" for name, n in shares(result).items() if n or name != "unfinished"]
    return f"{listed(parts)}, of {result.games:,} games"


def tested_words(audit: Audit) -> str:
    """The forces, the rules and the players."""
    forces = " against ".join(f"{force} ({side})" for side, force in audit.forces.items())
    changes = [f"the house rules in {rule['name']}" for rule in audit.house_rules]
    plain = {
        name: value
        for name, value in audit.settings.items()
        if not isinstance(value, dict | list) and value not in audit.forces.values()
    }
    changes += [format_change(plain)] if plain else []
    rules = f"with {listed(changes)}" if changes else "under the rules as written"
    what = f"{forces}, {rules}" if forces else rules
    return f"Tested {'on ' * bool(forces)}{what}. Computer players fought {audit.games:,} games."


def players_words(audit: Audit) -> list[str]:
    """Who played each side, and how far from the best it may be."""
    lines = []
    for side, player in audit.players.items():
        gain = f"{player.exploitability:.2f} more in score"
        if audit.scores_are_results:
            gain = f"about {counted(round(50 * player.exploitability), 'more game')} in 100"
        found = f"won {gain}" if player.exploitability > 0 else "did no better"
        check = f" A fresh search for a way to beat it {found}." if player.games else ""
        lines.append(f"{side}: {(player.text or player.agent).rstrip('.')}.{check}")
    return lines


def happening_words(finding: Finding) -> str:
    """What the wins and losses do not tell: whom they were against, or else the evidence."""
    if finding.showings and finding.kind not in NOT_ABOUT_WINS:
        return finding.opposition
    return re.sub(r" \[[-+\d.%]+, [-+\d.%]+\]", "", finding.evidence)


def range_words(audit: Audit, result: Performance) -> str:
    """The 95% interval of whichever outcome was commonest, losses aside."""
    if not audit.scores_are_results:
        low, high = result.ci
        return f"the score would very likely settle between {low:.2f} and {high:.2f}"
    outcomes = {"won": result.wins, "drawn": result.draws, "unfinished": result.unfinished}
    name = max(outcomes, key=outcomes.__getitem__)
    low, high = rate_interval(round(outcomes[name] * result.games), result.games)
    figure = f"the {shares(result)[name]}% {name}"
    return f"{figure} would very likely settle between {low:.0%} and {high:.0%}"


def sureness_words(audit: Audit, finding: Finding) -> str:
    games = finding.showings[0].games if finding.showings else finding.games
    if finding.status != CONFIRMED:
        return (
            f"Not confirmed: it looked real at first, but {games:,} games could not show that it "
            "is more than luck, or large enough to matter."
        )
    answered = ", against the best answer that was found" * bool(finding.counter)
    words = (
        f"Confirmed: once found, it was tried again in {games:,} fresh games{answered}, and held "
        "too clearly to be luck."
    )
    if finding.showings and finding.kind not in NOT_ABOUT_WINS:
        first, *others = shown_results(finding)
        words += f" With many more games, {range_words(audit, first)}."
        words += "".join(f' For "{way.name}", {range_words(audit, way)}.' for way in others)
    doubt = " But the budget was small, so it may be down to weak players."
    return words + doubt * audit.budget_too_small


def scope_name(scope: Scope) -> str:
    return scope.text.removeprefix("with ").rstrip(".") or format_change(scope.settings)


def _short_name(scope: Scope) -> str:
    """With a ruling's name in words, and without its description."""
    ruling = re.fullmatch(r"(\w+)=(.*) in place of (.*?) \(.*\)", scope_name(scope))
    if ruling is None:
        return scope_name(scope)
    return f'the ruling "{ruling[1].replace("_", " ")}" as {ruling[2]}, not {ruling[3]}'


def scope_words(finding: Finding) -> list[str]:
    """Where a finding holds, and what reverses it."""
    others, lines = [scope for scope in finding.scope if scope.settings], []
    for verdict, opening in SCOPE_WORDS.items():
        names = [_short_name(scope) for scope in others if scope.verdict == verdict]
        if verdict == REVERSES and finding.kind in ("lopsided", "matchup"):
            opening = "The other side wins more often with"
        if verdict == HOLDS and len(names) > 1:
            lines.append(f"{opening} {len(names)} other choices of forces or rulings.")
        elif names:
            rest = [f"and {len(names) - MAX_NAMED} more"] * (len(names) > MAX_NAMED)
            lines.append(f"{opening} {'; '.join([*names[:MAX_NAMED], *rest])}.")
    if others and not lines:
        return ["Other forces or rulings were tried, but in too few games to tell."]
    return lines or ["It was tested only with these forces and rulings."]


def telling_rulings(audit: Audit) -> list[Scope]:
    """Those that change who is favoured."""
    return [scope for scope in audit.rulings if scope.verdict in (REVERSES, VANISHES)]


def favour_words(audit: Audit, ruling: Scope) -> str:
    if not audit.scores_are_results:
        return f"the mean score is {ruling.effect:.1f}, and not {audit.rulings[0].effect:.1f}"
    return f"{ruling.favours or 'neither side'} is then the favourite"


def rulings_words(audit: Audit) -> str:
    """Empty unless a ruling changes who is favoured."""
    settings = dict.fromkeys(name for scope in telling_rulings(audit) for name in scope.settings)
    names = listed([f'"{name.replace("_", " ")}"' for name in settings])
    what = "Who is favoured" if audit.scores_are_results else "The score"
    opening = f"{what} depends on how the rules are read"
    return f"{opening}: on the ruling{'s' * (len(settings) > 1)} for {names}." if names else ""


def patch_words(audit: Audit, finding: Finding, patch: Patch) -> str:
    """What the change did in its test."""
    old, new = patch.balance_before, patch.balance_after
    if patch.showings and finding.showings:
        old, new = finding.showings[0], patch.showings[0]
    if finding.kind == "blowout":
        was, now = patch.before, patch.after
        effect = f"the {now.measure} fell from {was.effect:.0%} to {now.effect:.0%}"
    elif finding.kind in (*NOT_ABOUT_WINS, "trivial", "trap"):
        effect = "the flaw had gone"
    elif finding.kind in GAPS and len(patch.showings) > 1 and audit.scores_are_results:
        one, other = (f'{shares(way)["won"]}% for "{way.name}"' for way in patch.showings[:2])
        effect = f"wins were then {one}, and {other}"
    elif not audit.scores_are_results:
        effect = f'"{old.name}" went from a mean score of {old.score:.2f} to {new.score:.2f}'
    else:
        before, after = shares(old), shares(new)
        name = max(["won", "drawn", "unfinished"], key=lambda n: before[n] - after[n])
        effect = f'"{old.name}" went from {before[name]}% {name} to {after[name]}%'
    harm = ", and ordinary play showed no new flaw" * bool(patch.checked)
    adapted = ", with players who could adjust to it" * (finding.kind not in ACROSS_FORCES)
    return f"Tested in {new.games:,} fresh games{adapted}: {effect}{harm}."


def impact_words(audit: Audit, impact: RuleImpact) -> str:
    if impact.ci[0] <= 0.0 <= impact.ci[1]:
        return f"Leaving it out made no clear difference in {impact.games:,} games."
    if not audit.scores_are_results:
        return f"Without it, the {impact.side} side's mean score moves by {impact.change:+.2f}."
    way = "more" if impact.change > 0 else "fewer"
    games = round(50 * abs(impact.change))
    return f"Without it, the {impact.side} side wins about {games} {way} games in 100."
