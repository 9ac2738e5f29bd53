"""A weighted set of bots, playbooks and networks, as data."""

from pathlib import Path
from typing import Annotated, Final

import msgspec
from msgspec import UNSET, Struct, UnsetType

from wargym import __version__
from wargym.data.files import to_json, write_atomically
from wargym_agents.network.file import PackedNetwork
from wargym_agents.orders import MAX_ORDERS, Orders
from wargym_agents.plan.stages import StoredPlan
from wargym_agents.playbook.book import Playbook, policy_file

MIXTURE_FORMAT: Final = "wargym-mixture"
MIXTURE_VERSION: Final = 2


class Member(Struct):
    """A playbook or a network, or else the installed bot of that name; and any orders and plan."""

    weight: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    name: str
    playbook: Playbook | None = None
    orders: Annotated[Orders, msgspec.Meta(max_length=MAX_ORDERS)] = ()
    plan: StoredPlan = []
    network: PackedNetwork | None = None


class Mixture(Struct, kw_only=True):
    format: str = MIXTURE_FORMAT
    version: int = MIXTURE_VERSION
    wargym_version: str | UnsetType = UNSET  # that saved it as a file of its own
    members: Annotated[list[Member], msgspec.Meta(min_length=1, max_length=200)]

    def save(self, path: Path) -> None:
        stamped = msgspec.structs.replace(self, wargym_version=__version__)
        write_atomically(policy_file(path), to_json(stamped))
