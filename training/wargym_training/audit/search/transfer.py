"""Giving one side's policy to the other."""

import re

from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym.observe.layout import feature_names
from wargym_agents.orders import Order
from wargym_agents.playbook.book import Playbook, Term, When
from wargym_agents.specs import AgentSpec, Blend
from wargym_training.learn.samples import fact_names


def opponent_of(rules: Ruleset, side: str) -> str | None:
    """None if the side plays against bound enemies."""
    return next((other for other in rules.sides if other != side), None)


def is_mirror_match(rules: Ruleset) -> bool:
    """Two sides with the same army."""
    armies = [rules.settings.get(f"{side}_army") for side in rules.sides]
    return len(armies) == 2 and armies[0] is not None and armies[0] == armies[1]


def swap_sides(text: str, one: str, other: str) -> str:
    """With each side's name in place of the other's, as in red_kill_points."""
    swapped = {one: other, other: one}
    either = rf"(?<![a-z0-9])({'|'.join(map(re.escape, swapped))})(?![a-z0-9])"
    return re.sub(either, lambda match: swapped[match[0]], text)


def transfer_policy(rules: Ruleset, agent: AgentSpec, source: str, target: str) -> AgentSpec:
    """An agent of the `source` side, made to play `target`.

    Counters, tags and features that come in a pair, one named for each side, change places. Where
    the sides have little in common the result is legal but weak, and so does no harm.
    """
    declared = {*fact_names(rules), *feature_names(rules), *(tag.name for tag in rules.tags)}

    def name(old: str) -> str:
        new = swap_sides(old, source, target)
        return new if new in declared else old

    def clause(old: When) -> When:
        return replace(old, fact=name(old.fact))

    def term(old: Term) -> Term:
        when = old.when and clause(old.when)
        return replace(old, feature=name(old.feature), tag=name(old.tag), when=when)

    def order(old: Order) -> Order:
        when = tuple(map(clause, old.when))
        return replace(old, feature=name(old.feature), tag=name(old.tag), when=when)

    def base(old: AgentSpec) -> AgentSpec:
        book = old.source
        if isinstance(book, Playbook) and source in book.sides:
            terms = tuple(map(term, book.sides[source]))
            return AgentSpec(old.name, replace(book, sides={target: terms}))
        return old

    parts = [
        part._replace(spec=base(part.spec), orders=tuple(map(order, part.orders)))
        for part in agent.parts()
    ]
    return AgentSpec(f"{target}-borrowed", Blend(tuple(parts)))
