"""From an agent spec, such as "greedy", "runs/monster" or "my_bot.py:Bot", to an agent."""

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from wargym.api.plugins import Reference, installed
from wargym.core.errors import IllegalActionError, UserError, find_name, plain_name, quoted
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym_agents.loading import load_policy
from wargym_agents.mixed import MixedPolicy
from wargym_agents.network.file import Network
from wargym_agents.orders import Orders, under_orders
from wargym_agents.playbook.book import Playbook
from wargym_agents.playbook.mixture import Member, Mixture
from wargym_agents.pretrained import Pretrained
from wargym_agents.search import MAX_ROLLOUTS, Search

AGENTS: Final = "wargym.agents"


@dataclass(frozen=True)
class AgentSpec:
    """A spec with its files already read, so that it can be sent to any worker."""

    name: str
    source: "Reference | Playbook | Network | Mixture | Searching"

    @staticmethod
    def parse(spec: str | Path) -> "AgentSpec":
        text = str(spec)
        if text.strip().lower().startswith("search:"):
            return AgentSpec(text, Searching.parse(text))
        is_named = any(plain_name(text) == name for name in agent_names())
        looks_like_path = ":" not in text[2:] and (
            "/" in text or "\\" in text or text.endswith(".json")
        )
        if not text.lower().endswith(".py") and not is_named:
            if looks_like_path or (text and os.path.exists(text)):
                return AgentSpec(text, load_policy(Path(text)))
        try:
            return AgentSpec(text, Reference.parse("agent", text, AGENTS))
        except UserError as error:
            if ":" in text or text.lower().endswith(".py"):
                raise
            raise UserError(f"{error} A saved policy's path or FILE.py:NAME also works.") from None

    @staticmethod
    def mixing(name: str, members: Iterable[tuple[float, "AgentSpec"]]) -> "AgentSpec":
        """An agent that plays each game as one of these bots or playbooks, drawn by weight."""
        parts = [
            Member(weight * m.weight, m.name, m.playbook, m.orders)
            for weight, spec in members
            for m in spec.members
        ]
        return AgentSpec(name, Mixture(members=parts))

    @property
    def members(self) -> list[Member]:
        """A bot or a playbook as a mixture of one, or else a mixture's own members."""
        if isinstance(self.source, Mixture):
            return self.source.members
        return [Member(1.0, self.name, self.source if isinstance(self.source, Playbook) else None)]

    def under(self, orders: Orders, name: str = "") -> "AgentSpec":
        """This bot, playbook or mixture under standing orders, which come before any it has."""
        if not orders:
            return self
        parts = [Member(m.weight, m.name, m.playbook, orders + m.orders) for m in self.members]
        return AgentSpec(name or self.name, Mixture(members=parts))

    def check(self, rules: Ruleset, side: str) -> None:
        """Raise now, and not in some worker, if this agent cannot play that side."""
        if isinstance(self.source, Playbook | Network):
            self.source.check(rules, side, self.name)
        elif isinstance(self.source, Mixture):
            for member in self.source.members:
                _member_spec(member).check(rules, side)
        elif isinstance(self.source, Searching):
            for guided in rules.sides:
                self.source.guide.check(rules, guided)
        elif isinstance(agent := self.build(0), Pretrained):
            agent.check(rules, side)

    def build(self, seed: int) -> Policy:
        if isinstance(self.source, Playbook | Network):
            return self.source.player()
        agent: Policy
        if isinstance(self.source, Mixture):
            agent = MixedPolicy(
                [
                    (m.weight, under_orders(_member_spec(m).build(seed), m.orders))
                    for m in self.source.members
                ]
            )
        elif isinstance(self.source, Searching):
            agent = Search(self.source.rollouts, self.source.guide.build(seed))
        else:
            agent = _as_policy(self.source.load(), self.name)
        agent.reseed(seed)
        return agent


@dataclass(frozen=True)
class Searching:
    """search:ROLLOUTS, or search:ROLLOUTS:GUIDE where the guide is any other spec."""

    rollouts: int
    guide: AgentSpec

    @staticmethod
    def parse(text: str) -> "Searching":
        count, _, guide = (part.strip() for part in text.partition(":")[2].partition(":"))
        if not (count.isdecimal() and len(count) < 9 and 2 <= int(count) <= MAX_ROLLOUTS):
            raise UserError(
                f"search takes from 2 to {MAX_ROLLOUTS:,} rollouts a decision, as in search:64 "
                f"or search:64:tactician; not {quoted(text)}."
            )
        if guide.lower().partition(":")[0] == "search":
            raise UserError("A search cannot be guided by another search.")
        return Searching(int(count), AgentSpec.parse(guide or "greedy"))


def _member_spec(member: Member) -> AgentSpec:
    # Only an installed name: a file must never be able to name code to run.
    return (
        AgentSpec.parse(find_name("bot", member.name, agent_names()))
        if member.playbook is None
        else AgentSpec(member.name, member.playbook)
    )


class Adapted(Policy):
    """A user's function of a view, or object with `act`, as a Policy."""

    def __init__(self, choose: Callable[[View], Any], owner: object) -> None:
        self.choose = choose
        self.owner = owner

    def act(self, view: View) -> int:
        choice = self.choose(view)
        if not hasattr(choice, "__index__"):
            raise IllegalActionError(
                f"The agent for {view.seat} gave {quoted(choice)}, not an index."
            )
        return int(choice)

    def reseed(self, seed: int) -> None:
        if hasattr(self.owner, "reseed"):
            self.owner.reseed(seed)


def _as_policy(found: Any, name: str) -> Policy:
    if isinstance(found, type):
        try:
            found = found()
        except TypeError as error:
            raise UserError(f"Cannot make the agent {name} with no arguments: {error}.") from None
    if isinstance(found, Pretrained | Search):
        return found
    # An `act` in plain Python may return one of NumPy's integers, which compiled callers refuse.
    if isinstance(found, Policy) and not inspect.ismethod(found.act):
        return found
    choose = getattr(found, "act", found)
    if not callable(choose):
        raise UserError(f"The agent {name} must be a function of a view, or have act(view).")
    return Adapted(choose, found)


def agent_names() -> list[str]:
    """The bots that are built in or installed."""
    return list(installed(AGENTS))


def make_agent(spec: str | Path, seed: int = 0) -> Policy:
    """An agent whose `act(view)` gives the index of an option."""
    return AgentSpec.parse(spec).build(seed)
