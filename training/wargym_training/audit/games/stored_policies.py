"""Agents as an audit's files hold them. A file never names code to run."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from wargym.core.errors import UserError, quoted
from wargym_agents.network.file import PackedNetwork
from wargym_agents.playbook.mixture import Member, Mixture
from wargym_agents.specs import AgentSpec, Blend
from wargym_training.learn.best_response import REFERENCE_BOT


class StoredPolicy(Mixture, omit_defaults=True):
    """A mixture in an experiment. Some members' players are kept elsewhere, by member number."""

    networks: dict[int, int] = {}  # a place among the experiment's networks
    bots: dict[int, str] = {}  # the spec of a user's bot, which only the command line can load


def storable_members(agent: AgentSpec) -> tuple[list[Member], dict[int, str]]:
    """With the scripted bot standing in for any user's bot; and those bots' specs, by member."""
    members, bots = [], {}
    for number, part in enumerate(agent.parts()):
        try:
            members += AgentSpec(agent.name, Blend((part,))).members
        except UserError:
            stand_in = part._replace(spec=AgentSpec.parse(REFERENCE_BOT))
            members += AgentSpec(agent.name, Blend((stand_in,))).members
            bots[number] = part.spec.name
    return members, bots


def store_policy(agent: AgentSpec, networks: list[PackedNetwork]) -> StoredPolicy:
    """Its networks are added to `networks`, so that a file holds each only once."""
    members, bots = storable_members(agent)
    places = {}
    for number, member in enumerate(members):
        if member.network is not None:
            networks += [member.network] * (member.network not in networks)
            places[number] = networks.index(member.network)
    bare = [replace(member, network=None) for member in members]
    return StoredPolicy(members=bare, networks=places, bots=bots)


def restore_policy(
    stored: StoredPolicy, networks: list[PackedNetwork], bots: Mapping[str, AgentSpec], path: Path
) -> AgentSpec:
    """`bots` are those that the user has named, by their specs."""
    members = list(stored.members)
    numbers = {*stored.networks, *stored.bots}
    if numbers - set(range(len(members))) or set(stored.networks.values()) - set(
        range(len(networks))
    ):
        raise UserError(f"{path} is damaged: a policy names a player that it lacks.")
    for number, place in stored.networks.items():
        members[number] = replace(members[number], network=networks[place])
    name = " or ".join(dict.fromkeys(stored.bots.get(n, m.name) for n, m in enumerate(members)))
    agent = AgentSpec(name, Mixture(members=members))
    parts = agent.parts()
    for number, spec in stored.bots.items():
        if spec not in bots:
            raise UserError(
                f"{path} was played with your bot {quoted(spec)}. Name it with --agent."
            )
        parts[number] = parts[number]._replace(spec=bots[spec])
    return AgentSpec(name, Blend(tuple(parts))) if stored.bots else agent
