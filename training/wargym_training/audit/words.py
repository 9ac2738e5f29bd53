"""A short playbook, in a player's words."""

import re
from typing import Final

from wargym.core.ruleset import Ruleset
from wargym.observe.layout import FEATURES
from wargym_agents.playbook.book import Term, Terms, When
from wargym_agents.playbook.player import ANY_OTHER, FACTS
from wargym_training.audit.explain import plain_play

PLAIN_WORDS: Final = (
    "do the most damage that you can, and otherwise head for the objective or the enemy"
)


def _clause(rules: Ruleset, when: When) -> str:
    sort, _, subject = when.fact.partition(":")
    if sort == "trait":
        return f"for {'a' if when.test == '>=' else 'any but a'} {subject.replace('-', ' ')} unit"
    counter = next((c for c in rules.counters if sort == "counter" and c.name == subject), None)
    if counter is not None and counter.scale == 1.0:
        return f"{'if' if when.test == '>=' else 'unless'} {counter.text}"
    name = FACTS[sort] if counter is None else counter.text
    amount = name if name.startswith("the ") else f"the count of {name}"
    return f"while {amount} is {'at most' if when.test == '<=' else 'at least'} {when.value:g}"


def _preference(rules: Ruleset, term: Term) -> str:
    likes = term.weight > 0
    if term.tag:
        # An option's own label goes on to name a place or a target.
        order = re.sub(
            r",? (at|to|on)$", "", next(t.text for t in rules.tags if t.name == term.tag)
        )
        return order if likes else f"do not {order}"
    passing = rules.kinds[term.kind].passing if term.kind in rules.kinds else ""
    if term.feature == "is_pass" and passing:
        return passing if likes else f"do not {passing}"
    columns = [(c.name, c.more, c.less) for c in type(rules.scenario).columns]
    more, less = next(
        (more, less) for name, more, less in [*FEATURES, *columns] if name == term.feature
    )
    return f"favour {more if likes else less}"


def recipe_words(rules: Ruleset, terms: Terms) -> str:
    """One line for each kind of decision, with its preferences from the strongest down."""
    if not terms:
        return (
            "Never do anything: pass whenever the rules allow it, and otherwise take the "
            "first choice."
        )
    lines = []
    for kind in dict.fromkeys(term.kind for term in terms):
        own = [term for term in terms if term.kind == kind]
        steps = [
            f"{_clause(rules, t.when)}, {_preference(rules, t)}"
            if t.when
            else _preference(rules, t)
            for t in own
        ]
        if kind != ANY_OTHER:
            lines.append(
                f"When {rules.kinds[kind].text if kind in rules.kinds else kind}: "
                f"{'; then '.join(steps)}."
            )
            continue
        body = PLAIN_WORDS if tuple(own) == plain_play() else "; then ".join(steps)
        lines.append(f"{'In every other decision' if lines else 'In every decision'}: {body}.")
    return "\n".join(lines)


def recipe_subjects(terms: Terms) -> list[str]:
    """The tags and counters that a recipe names."""
    counters = [
        t.when.fact.removeprefix("counter:") for t in terms if t.when and "counter:" in t.when.fact
    ]
    return list(dict.fromkeys([term.tag for term in terms if term.tag] + counters))
