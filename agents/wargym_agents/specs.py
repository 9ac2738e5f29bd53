"""From an agent spec, such as "greedy", "runs/monster" or "my_bot.py:Bot", to an agent."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from wargym.api.plugins import Reference, installed
from wargym.core.errors import IllegalActionError, UserError, plain_name, quoted
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym_agents.playbook.book import Playbook, load_playbook

AGENTS: Final = "wargym.agents"


@dataclass(frozen=True)
class AgentSpec:
    """A spec with its files already read, so that it can be sent to any worker."""

    name: str
    source: Reference | Playbook

    @staticmethod
    def parse(spec: str | Path) -> "AgentSpec":
        text = str(spec)
        is_named = any(plain_name(text) == name for name in agent_names())
        looks_like_path = ":" not in text[2:] and (
            "/" in text or "\\" in text or text.endswith(".json")
        )
        if not text.lower().endswith(".py") and not is_named:
            if looks_like_path or (text and os.path.exists(text)):
                return AgentSpec(text, load_playbook(Path(text)))
        try:
            return AgentSpec(text, Reference.parse("agent", text, AGENTS))
        except UserError as error:
            if ":" in text or text.lower().endswith(".py"):
                raise
            raise UserError(f"{error} A saved policy's path or FILE.py:NAME also works.") from None

    @staticmethod
    def of(playbook: Playbook, name: str = "playbook") -> "AgentSpec":
        return AgentSpec(name, playbook)

    def check(self, rules: Ruleset, side: str) -> None:
        """Raise now, and not in some worker, if this agent cannot play that side."""
        if isinstance(self.source, Playbook):
            self.source.check(rules, side, self.name)
        else:
            self.build(0)

    def build(self, seed: int) -> Policy:
        if isinstance(self.source, Playbook):
            return self.source.player()
        agent = _as_policy(self.source.load(), self.name)
        agent.reseed(seed)
        return agent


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
