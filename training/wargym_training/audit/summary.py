"""The audit's account of itself: its verdict, what the explorers saw, and what it left out."""

from typing import Final

from wargym_agents.orders import Orders
from wargym_training.audit.case import Case
from wargym_training.audit.explore import Explorer
from wargym_training.audit.findings import CONFIRMED, DEAD_RULE, Finding, Style
from wargym_training.audit.kinds.inversion import intents
from wargym_training.audit.words import orders_words

MOST_STYLES: Final = 6  # for each side


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def verdict(findings: list[Finding], games: int) -> str:
    confirmed = [finding for finding in findings if finding.status == CONFIRMED]
    faults = [finding for finding in confirmed if finding.kind != DEAD_RULE]
    dead, leads = len(confirmed) - len(faults), len(findings) - len(confirmed)
    lesser = [
        _count(n, noun) for n, noun in [(dead, "dead rule"), (leads, "unconfirmed lead")] if n
    ]
    rest = f" It also has {' and '.join(lesser)}." if lesser else ""
    if not faults:
        return f"No exploit was confirmed in {games:,} games, though one may exist.{rest}"
    return f"{faults[0].title} The audit confirmed {_count(len(faults), 'finding')}.{rest}"


def _style(explorer: Explorer, orders: Orders) -> Style:
    words = " ".join(orders_words(explorer.rules, orders))
    return Style(explorer.side, words, *explorer.gain(orders), len(explorer.styles[orders]))


def restrictions(case: Case) -> list[Style]:
    """Each option that was forced or banned, from the greatest gain to the greatest loss."""
    styles = []
    for explorer in case.explorers.values():
        singles = [(o,) for a in explorer.census.actions if a.tag for o in (a.take(), a.avoid())]
        own = [_style(explorer, orders) for orders in singles if orders in explorer.styles]
        styles += sorted(own, key=lambda style: -style.gain)
    return styles


def odd_styles(case: Case) -> list[Style]:
    return [
        _style(e, orders) for e in case.explorers.values() for orders in e.elites()[:MOST_STYLES]
    ]


def not_searched(case: Case, findings: list[Finding]) -> list[str]:
    depth, lines = case.depth, []
    if not case.explorers:
        lines.append(
            "Anything but lopsided games and rules that never fire: the budget is too small."
        )
    for side, explorer in case.explorers.items():
        tags = [action for action in explorer.census.actions if action.tag and action.interest]
        swept = {order.tag for style in explorer.styles if len(style) == 1 for order in style}
        if missed := [action.tag for action in tags if action.tag not in swept]:
            lines.append(
                f"Forcing and banning these of the {side} side's options, which are rare or came "
                f"too late for the budget: {', '.join(missed)}."
            )
    lines.append(
        f"More than {depth.claims} claims, more than {depth.restrictions} of them that need "
        f"retraining, and the timing of more than {depth.timed} actions."
    )
    if not any(intents(case)):
        lines.append(
            "Inversions: the scenario does not say which settings are bonuses or penalties."
        )
    if not case.study.are_results:
        lines.append("Whether the game is lopsided: its scores are points, and not results.")
    unpatched = [
        f for f in findings if f.status == CONFIRMED and f.kind != DEAD_RULE and not f.attempts
    ]
    if unpatched:
        lines.append(
            f"Patches for {', '.join(finding.name for finding in unpatched)}. With --patches N the "
            "audit searches for one for each of its first N findings."
        )
    if not case.exploiters:
        lines.append("A PPO exploiter, which needs the deep budget and torch.")
    return [*lines, "Plans over several turns, which neither a playbook nor an order can express."]
