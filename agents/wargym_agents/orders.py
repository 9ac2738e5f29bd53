"""Standing orders, such as "never charge before turn 4", laid over any agent."""

from typing import Annotated, Final, Literal

import msgspec
from msgspec import Struct

from wargym.core.decisions import Decision
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym.observe.layout import feature_names
from wargym_agents.plan.following.instructions import near_extreme
from wargym_agents.playbook.book import When
from wargym_agents.playbook.player import Fact

MAX_ORDERS: Final = 64


class Order(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Take or avoid the options with a tag, or else those with the most of a feature.

    It holds while all its clauses do. With `times`, it lapses once it has applied that often.
    """

    verb: Literal["take", "avoid"]
    tag: str = ""
    feature: str = ""
    when: Annotated[tuple[When, ...], msgspec.Meta(max_length=8)] = ()
    times: Annotated[int, msgspec.Meta(ge=0)] = 0


Orders = tuple[Order, ...]


class _BoundOrder:
    """An order under one ruleset. One that names what the ruleset lacks is idle."""

    def __init__(self, order: Order, rules: Ruleset) -> None:
        names = feature_names(rules)
        self.order = order
        self.takes = order.verb == "take"
        self.column = names.index(order.feature) if order.feature in names else -1
        self.clauses = [(Fact(when.fact, rules), when) for when in order.when]
        self.applied = 0

    def holds(self, view: View, decision: Decision) -> bool:
        for fact, when in self.clauses:
            value = fact.read(view, view.unit(decision.unit_id))
            if value > when.value if when.test == "<=" else value < when.value:
                return False
        return not self.order.times or self.applied < self.order.times

    def narrow(self, view: View, tags: list[str], allowed: list[int]) -> list[int]:
        """The allowed options that obey it; all of them if none does."""
        if self.column < 0:
            kept = [index for index in allowed if (tags[index] == self.order.tag) == self.takes]
        else:
            kept = near_extreme(view, self.column, 1.0 if self.takes else -1.0, allowed)
        self.applied += 0 < len(kept) < len(allowed)
        return kept or allowed


class OrderedPolicy(Policy):
    """An agent that chooses among the options that its orders leave, the earliest order first.

    No order takes away the last option. Where the agent's own choice obeys them it stands, so
    a game differs from the agent's own only from the moment that an order overrules it.
    """

    def __init__(self, policy: Policy, orders: Orders) -> None:
        self.policy = policy
        self.orders = orders
        self.rules: Ruleset | None = None
        self.bound: list[_BoundOrder] = []

    def reseed(self, seed: int) -> None:
        self.policy.reseed(seed)
        for order in self.bound:
            order.applied = 0

    def act(self, view: View) -> int:
        if view.rules is not self.rules:
            self.rules = view.rules
            self.bound = [_BoundOrder(order, view.rules) for order in self.orders]
        decision = view.asked()
        options = decision.options
        tags = [option.tag for option in options]
        allowed = list(range(len(options)))
        for order in self.bound:
            if (order.column >= 0 or order.order.tag in tags) and order.holds(view, decision):
                allowed = order.narrow(view, tags, allowed)
        if len(allowed) == 1:
            return allowed[0]
        choice = self.policy.act(view)
        if choice in allowed:
            return choice
        return allowed[self.policy.act(view.narrowed(allowed))]


def under_orders(policy: Policy, orders: Orders) -> Policy:
    return OrderedPolicy(policy, orders) if orders else policy
