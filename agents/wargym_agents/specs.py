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
from wargym.data.files import check_document, read_json
from wargym_agents.mixed import MixedPolicy
from wargym_agents.orders import Orders, under_orders
from wargym_agents.playbook.book import POLICY_FORMAT, POLICY_VERSION, Playbook, policy_file
from wargym_agents.playbook.mixture import MIXTURE_FORMAT, MIXTURE_VERSION, Member, Mixture

AGENTS: Final = "wargym.agents"


@dataclass(frozen=True)
class AgentSpec:
    """A spec with its files already read, so that it can be sent to any worker."""

    name: str
    source: Reference | Playbook | Mixture

    @staticmethod
    def parse(spec: str | Path) -> "AgentSpec":
        text = str(spec)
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
        if isinstance(self.source, Playbook):
            self.source.check(rules, side, self.name)
        elif isinstance(self.source, Mixture):
            for member in self.source.members:
                _member_spec(member).check(rules, side)
        else:
            self.build(0)

    def build(self, seed: int) -> Policy:
        if isinstance(self.source, Playbook):
            return self.source.player()
        agent: Policy
        if isinstance(self.source, Mixture):
            agent = MixedPolicy(
                [
                    (m.weight, under_orders(_member_spec(m).build(seed), m.orders))
                    for m in self.source.members
                ]
            )
        else:
            agent = _as_policy(self.source.load(), self.name)
        agent.reseed(seed)
        return agent


def _member_spec(member: Member) -> AgentSpec:
    # Only an installed name: a file must never be able to name code to run.
    return (
        AgentSpec.parse(find_name("bot", member.name, agent_names()))
        if member.playbook is None
        else AgentSpec(member.name, member.playbook)
    )


def load_policy(path: Path) -> Playbook | Mixture:
    file = policy_file(path)
    data = read_json(file, "policy")
    if isinstance(data, dict) and data.get("format") == MIXTURE_FORMAT:
        return check_document(data, file, MIXTURE_FORMAT, MIXTURE_VERSION, Mixture)
    return check_document(data, file, POLICY_FORMAT, POLICY_VERSION, Playbook)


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
