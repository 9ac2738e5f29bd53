"""Playbooks and standing orders, in a player's words."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Any, Final

from wargym.core.rule import Rule
from wargym.core.ruleset import Ruleset
from wargym_agents.orders import Order, Orders
from wargym_agents.plan.wording import feature_words, tag_words
from wargym_agents.playbook.book import Term, Terms, When
from wargym_agents.playbook.player import ANY_OTHER, FACTS
from wargym_training.audit.ruleset.changes import format_value

# Plain play, for every decision that a recipe does not mention.
PLAIN_PLAY: Final = tuple(
    Term(ANY_OTHER, weight, feature)
    for feature, weight in {
        "damage": 4.0,
        "objective_distance": -1.5,
        "enemy_distance": -1.0,
    }.items()
)
PLAIN_WORDS: Final = (
    "do the most damage that you can, and otherwise head for the objective or the enemy"
)
AS_USUAL: Final = "In everything else, play as well as you can."
ACTIONS: Final = {"is_pass": "do nothing", "is_move": "move", "is_attack": "attack"}


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}{'.' * (not words.endswith('!'))}"


def rule_name(rule: Rule) -> str:
    """A rule has no title, but its id ends in one."""
    return f'"{rule.id.partition(".")[2].replace(".", " ").replace("-", " ") or rule.id}"'


def setting_words(rules: Ruleset, name: str, value: Any) -> str:
    """A setting's new value, as a sentence that is made from its description."""
    text, now = rules.declared[name].text.rstrip("."), rules.settings[name]
    if isinstance(value, bool):
        if not text.startswith("Whether "):
            return f"{text}." if value else f'Do not use the rule "{text}".'
        return sentence(text.removeprefix("Whether ")) if value else f"{text}: no."
    subject, _, note = text.partition("; ")
    subject, _, more = subject.partition(". ")
    new, old = (format_value(each).replace("-", " ") for each in (value, now))
    is_roll = isinstance(value, int) and subject.startswith("The roll") and name.endswith("_on")
    new, old = (f"{each}{'+' * is_roll}" for each in (new, old))
    change = f"{subject}: {new}" + (f", in place of {old}" if now is not None else "")
    return f"{change}{f' ({note})' * (bool(note) and now is not None)}.{f' {more}.' * bool(more)}"


def amendment_words(old: str, new: str) -> str:
    """A rule's new text, from which a reader can tell what has changed."""
    before, after = (re.findall(r'\d[\d.]*"|[\w+]+|.', text) for text in (old, new))
    opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    match [opcode for opcode in opcodes if opcode[0] != "equal"]:
        case [("replace", start, end, _, at)]:
            return "".join([*after[:at], " (not ", *before[start:end], ")", *after[at:]])
    return f'{new} That takes the place of: "{old}"'


def clause_words(rules: Ruleset, when: When) -> str:
    sort, _, subject = when.fact.partition(":")
    if sort == "trait":
        return (
            f"for {'each' if when.test == '>=' else 'any but a'} {subject.replace('-', ' ')} unit"
        )
    if sort == "turn":
        return f"from turn {when.value:g}" if when.test == ">=" else f"up to turn {when.value:g}"
    counter = next((c for c in rules.counters if sort == "counter" and c.name == subject), None)
    if counter is not None and counter.scale == 1.0:
        return f"{'if' if when.test == '>=' else 'unless'} {counter.text}"
    name = FACTS.get(sort, sort) if counter is None else re.sub("^its ", "your ", counter.text)
    amount = name if name.startswith(("the ", "your ")) else f"the count of {name}"
    return f"with {amount} at {when.value:g} or {'less' if when.test == '<=' else 'more'}"


def _occasion(rules: Ruleset, when: tuple[When, ...]) -> str:
    if len(when) == 2 and (when[0].fact, when[0].value) == (when[1].fact, when[1].value):
        exactly = clause_words(rules, when[0]).removesuffix(" or more").removesuffix(" or less")
        return f"in turn {when[0].value:g}" if when[0].fact == "turn" else exactly
    return " and ".join(clause_words(rules, clause) for clause in when)


def order_words(rules: Ruleset, order: Order) -> str:
    takes = order.verb == "take"
    action = tag_words(rules, order.tag) if order.tag else ACTIONS.get(order.feature, "")
    if not action:
        return f"put {feature_words(rules, order.feature, takes)} before all else"
    if not takes:
        return "never pass" if order.feature == "is_pass" else f"never {action}"
    return f"at the first chance, {action}" if order.times else f"always {action}"


def orders_words(rules: Ruleset, orders: Orders) -> list[str]:
    """One line for each run of orders that hold at the same times."""
    runs: list[tuple[str, list[str]]] = []
    heeded: dict[object, Order] = {}
    for order in orders:  # an order that contradicts an earlier one is never obeyed
        heeded.setdefault((order.tag, order.feature, order.when, order.times), order)
    for order in heeded.values():
        occasion = _occasion(rules, order.when)
        if not runs or runs[-1][0] != occasion:
            runs.append((occasion, []))
        runs[-1][1].append(order_words(rules, order))
    return [sentence(f"{when}{', ' * bool(when)}{', and '.join(what)}") for when, what in runs]


def orders_recipe(rules: Ruleset, orders: Orders) -> str:
    return "\n".join([*orders_words(rules, orders), AS_USUAL] if orders else [AS_USUAL])


def _preference(rules: Ruleset, term: Term) -> str:
    likes = term.weight > 0
    passing = rules.kinds[term.kind].passing if term.kind in rules.kinds else ""
    action = tag_words(rules, term.tag) if term.tag else passing * (term.feature == "is_pass")
    if action:
        return action if likes else f"do not {action}"
    return f"favour {feature_words(rules, term.feature, likes)}"


def recipe_words(rules: Ruleset, terms: Terms, orders: Orders = ()) -> str:
    """Any orders; then a line for each kind of decision, with its strongest preference first."""
    lines = orders_words(rules, orders)
    if not terms:
        idle = "do nothing whenever the rules allow it, and otherwise take the first choice"
        return "\n".join([*lines, sentence(f"{'for the rest, ' * bool(lines)}{idle}")])
    for kind in dict.fromkeys(term.kind for term in terms):
        own = [term for term in terms if term.kind == kind]
        body = "; then ".join(
            f"{clause_words(rules, t.when)}, {_preference(rules, t)}"
            if t.when
            else _preference(rules, t)
            for t in own
        )
        if kind != ANY_OTHER:
            lines.append(f"When {rules.kinds[kind].text if kind in rules.kinds else kind}: {body}.")
        else:
            body = PLAIN_WORDS if tuple(own) == PLAIN_PLAY else body
            lines.append(f"{'In every other decision' if lines else 'In every decision'}: {body}.")
    return "\n".join(lines)


def subjects(steps: Iterable[Term | Order]) -> list[str]:
    """The tags and counters that some terms or orders name."""
    names = []
    for step in steps:
        clauses = step.when if isinstance(step.when, tuple) else [step.when] if step.when else []
        counters = [c.fact.partition(":")[2] for c in clauses if c.fact.startswith("counter:")]
        names += [step.tag, *counters]
    return [name for name in dict.fromkeys(names) if name]
