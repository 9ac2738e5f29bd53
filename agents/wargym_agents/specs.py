"""From an agent spec, such as "greedy", "runs/monster" or "my_bot.py:Bot", to an agent."""

import copy
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Final, NamedTuple

import cloudpickle

from wargym.api.plugins import Reference, installed
from wargym.core.decisions import whole_number
from wargym.core.errors import IllegalActionError, UserError, find_name, plain_name, quoted
from wargym.core.ruleset import Ruleset
from wargym.core.view import Policy, View
from wargym_agents.loading import load_policy
from wargym_agents.mixed import MixedPolicy
from wargym_agents.network.file import Network, PackedNetwork
from wargym_agents.orders import Orders, under_orders
from wargym_agents.plan.file import check_plan, read_plan
from wargym_agents.plan.following.player import PlanPlayer
from wargym_agents.plan.stages import Plan
from wargym_agents.playbook.book import Playbook
from wargym_agents.playbook.mixture import Member, Mixture
from wargym_agents.scripted.tactician import Tactician, is_shipped
from wargym_agents.search import MAX_ROLLOUTS, Search

AGENTS: Final = "wargym.agents"
# A mixture is taken apart and put together often, and a network is dear to convert.
_packed: Final = lru_cache(maxsize=32)(Network.packed)
_unpacked: Final = lru_cache(maxsize=32)(PackedNetwork.unpack)


@dataclass(frozen=True)
class AgentSpec:
    """A spec with its files already read, so that it can be sent to any worker."""

    name: str
    source: "Reference | Playbook | Network | Mixture | Blend | Searching | InMemory"
    plan_file: tuple[Plan, Path] | None = None  # what a person wrote, to check against the rules

    @staticmethod
    def parse(spec: object) -> "AgentSpec":
        """From a spec's text or path; or from a Policy, or a function of a view, in memory."""
        if isinstance(spec, AgentSpec):
            return spec
        if isinstance(spec, Playbook | Network | Mixture):
            return AgentSpec(type(spec).__name__.lower(), spec)
        if isinstance(spec, str | os.PathLike):
            return AgentSpec._read(str(os.fspath(spec)))
        if not (callable(getattr(spec, "act", spec)) or hasattr(spec, "act_batch")):
            raise UserError(
                "An agent is an agent spec such as 'greedy' or 'my_bot.py:Bot', a Policy, or a "
                f"function of a view; not {quoted(spec)}."
            )
        name = getattr(spec, "__name__", type(spec).__name__)
        return AgentSpec(name, InMemory(name, spec))

    @staticmethod
    def _read(text: str) -> "AgentSpec":
        if text.strip().lower().startswith("search:"):
            return AgentSpec(text, Searching.parse(text))
        if text.lower().endswith(".toml"):
            return _read_plan(text)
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
        """An agent that plays each game as one of these, drawn by weight."""
        parts = [
            part._replace(weight=weight * part.weight)
            for weight, spec in members
            for part in spec.parts()
        ]
        return _blended(name, parts)

    def under(self, orders: Orders, name: str = "") -> "AgentSpec":
        """This agent under standing orders, which come before any it has."""
        if not orders:
            return self
        parts = [part._replace(orders=orders + part.orders) for part in self.parts()]
        return _blended(name or self.name, parts)

    def following(self, plan: Plan, name: str = "") -> "AgentSpec":
        """This agent following a plan, which comes before any it has, but after its orders."""
        parts = [part._replace(plan=[*plan, *part.plan]) for part in self.parts()]
        return _blended(name or self.name, parts)

    @property
    def is_in_memory(self) -> bool:
        if isinstance(self.source, Blend):
            return any(part.spec.is_in_memory for part in self.source.parts)
        return isinstance(self.source, InMemory)

    @property
    def members(self) -> list[Member]:
        """As a mixture that can be saved, which is data and names no code but installed bots."""
        if isinstance(self.source, Mixture):
            return self.source.members
        return [_member(part) for part in self.parts()]

    def parts(self) -> list["Part"]:
        if isinstance(self.source, Mixture):
            return [Part(m.weight, _member_spec(m), m.orders, m.plan) for m in self.source.members]
        if isinstance(self.source, Blend):
            return list(self.source.parts)
        return [Part(1.0, self, (), [])]

    def check(self, rules: Ruleset, side: str) -> None:
        """Raise now, and not in some worker, if this agent cannot play that side."""
        if self.plan_file is not None:
            check_plan(*self.plan_file, rules)
        if isinstance(self.source, Playbook | Network):
            self.source.check(rules, side, self.name)
        elif isinstance(self.source, Mixture | Blend):
            for part in self.parts():
                part.spec.check(rules, side)
        elif isinstance(self.source, Searching):
            for guided in rules.sides:
                self.source.guide.check(rules, guided)
        else:
            self.build(0)

    def build(self, seed: int) -> Policy:
        if isinstance(self.source, Playbook | Network):
            return self.source.player()
        agent: Policy
        if isinstance(self.source, Mixture | Blend):
            agent = MixedPolicy([(part.weight, part.build(seed)) for part in self.parts()])
        elif isinstance(self.source, Searching):
            agent = Search(self.source.rollouts, self.source.guide.build(seed))
        else:
            agent = _as_policy(self.source.load(), self.name)
            if isinstance(self.source, InMemory) and not isinstance(self.source.agent, type):
                return agent  # it may be in the middle of a game
        agent.reseed(seed)
        return agent


class Part(NamedTuple):
    weight: float
    spec: AgentSpec
    orders: Orders
    plan: Plan

    def build(self, seed: int) -> Policy:
        policy = self.spec.build(seed)
        is_users = isinstance(policy, Adapted) and bool(self.plan or self.orders)
        return Overruled(policy, self._lay_over) if is_users else self._lay_over(policy)

    def _lay_over(self, policy: Policy) -> Policy:
        return under_orders(PlanPlayer(policy, self.plan) if self.plan else policy, self.orders)


@dataclass(frozen=True)
class Blend:
    """A mixture that cannot be saved, as it has a search or a user's code in it."""

    parts: tuple[Part, ...]


def _blended(name: str, parts: list[Part]) -> AgentSpec:
    try:
        return AgentSpec(name, Mixture(members=[_member(part) for part in parts]))
    except UserError:
        return AgentSpec(name, Blend(tuple(parts)))


def _read_plan(text: str) -> AgentSpec:
    path = Path(text)
    written = read_plan(path)
    # Only an installed name or saved data: a file must never be able to name code to run.
    beside = path.parent / written.base
    is_named = plain_name(written.base) in agent_names()
    try:
        if not is_named and (written.base.lower().endswith(".json") or os.path.isdir(beside)):
            base = AgentSpec(written.base, load_policy(beside))
        else:
            base = AgentSpec.parse(find_name("bot", written.base, agent_names()))
    except UserError as error:
        raise UserError(f"{path}, base: {error}") from None
    return AgentSpec(text, base.following(written.groups).source, (written.groups, path))


def _member(part: Part) -> Member:
    spec = part.spec
    if isinstance(spec.source, Playbook):
        return Member(part.weight, spec.name, spec.source, part.orders, part.plan)
    if isinstance(spec.source, Network):
        return Member(part.weight, spec.name, None, part.orders, part.plan, _packed(spec.source))
    for name, point in installed(AGENTS).items():
        if spec.source == Reference(point.module, point.attr):
            return Member(part.weight, name, None, part.orders, part.plan)
    raise UserError(
        f"The agent {spec.name} cannot be saved in a mixture, which holds only installed bots, "
        "playbooks and networks."
    )


@dataclass(frozen=True, eq=False)
class InMemory:
    """A user's own object, which plays as it is. A class is made anew for each build."""

    name: str
    agent: Any

    def load(self) -> Any:
        return self.agent

    def __deepcopy__(self, memo: dict[int, Any]) -> "InMemory":
        try:
            return InMemory(self.name, copy.deepcopy(self.agent, memo))
        except Exception as error:
            raise _cannot_be_sent(self.name, error) from error

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain pickle takes no lambda, and nothing that was defined in a notebook or a function.
        try:
            return _unpickle_agent, (self.name, cloudpickle.dumps(self.agent))
        except Exception as error:
            raise _cannot_be_sent(self.name, error) from error


def _unpickle_agent(name: str, pickled: bytes) -> InMemory:
    try:
        return InMemory(name, cloudpickle.loads(pickled))
    except Exception as error:
        raise _cannot_be_sent(name, error) from error


def _cannot_be_sent(name: str, error: Exception) -> UserError:
    return UserError(
        f"The agent {name} is held in memory, and cannot be copied or sent to a worker ({error}). "
        "Use it in one process, or name it by a spec such as 'my_bot.py:Bot'."
    )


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
    if member.network is not None:
        return AgentSpec(member.name, _unpacked(member.network))
    # Only an installed name: a file must never be able to name code to run.
    return (
        AgentSpec.parse(find_name("bot", member.name, agent_names()))
        if member.playbook is None
        else AgentSpec(member.name, member.playbook)
    )


class Adapted(Policy):
    """A user's function of a view, or object with `act`, as a Policy.

    It gets copies to look at, and may answer with one of NumPy's integers.
    """

    def __init__(self, choose: Callable[[View], Any], owner: object) -> None:
        self.choose = choose
        self.owner = owner

    def act(self, view: View) -> int:
        choice = self.choose(view.detached())
        index = whole_number(choice)
        if index is None:
            raise IllegalActionError(
                f"The agent for {view.seat} gave {quoted(choice)}, not an index."
            )
        return index

    def reseed(self, seed: int) -> None:
        if hasattr(self.owner, "reseed"):
            self.owner.reseed(seed)


class Overruled(Policy):
    """A user's bot under orders or a plan, which may take away an option that it counts on.

    If it then fails, the tactician chooses. With every option before it, its error is its own.
    """

    def __init__(self, bot: Policy, lay_over: Callable[[Policy], Policy]) -> None:
        self.bot = bot
        self.stand_in = Tactician()
        self.overruled = lay_over(Adapted(self._choose, bot))
        self.offered = 0

    def act(self, view: View) -> int:
        self.offered = len(view.asked().options)
        return self.overruled.act(view)

    def reseed(self, seed: int) -> None:
        self.stand_in.reseed(seed)
        self.overruled.reseed(seed)

    def _choose(self, view: View) -> int:
        left = len(view.asked().options)
        if left == self.offered:
            return self.bot.act(view)
        with suppress(Exception):
            if 0 <= (index := self.bot.act(view)) < left:
                return index
        return self.stand_in.act(view)


def _act_alone(agent: Any, view: View) -> Any:
    return agent.act_batch([view])[0]


def _as_policy(found: Any, name: str) -> Policy:
    if isinstance(found, type):
        try:
            found = found()
        except TypeError as error:
            raise UserError(f"Cannot make the agent {name} with no arguments: {error}.") from None
    if isinstance(found, Policy) and is_shipped(found):
        return found
    if hasattr(found, "act_batch") and getattr(type(found), "act", Policy.act) is Policy.act:
        return Adapted(partial(_act_alone, found), found)
    choose = getattr(found, "act", found)
    if not callable(choose):
        raise UserError(f"The agent {name} must be a function of a view, or have act(view).")
    return Adapted(choose, found)


def agent_names() -> list[str]:
    """The bots that are built in or installed."""
    return list(installed(AGENTS))


def make_agent(spec: object, seed: int = 0) -> Policy:
    """An agent whose `act(view)` gives the index of an option."""
    agent = AgentSpec.parse(spec).build(seed)
    agent.reseed(seed)  # `build` leaves an agent in memory as it is
    return agent
