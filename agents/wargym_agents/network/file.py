"""A network policy as data, and its two files: JSON, and the safetensors that it names."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Final

import msgspec
import numpy as np
import safetensors.numpy
from msgspec import Struct

from wargym import __version__
from wargym.core.errors import UserError
from wargym.core.ruleset import Ruleset
from wargym.data.files import check_document, to_json, write_atomically
from wargym_agents.network.player import NetworkPlayer, playbook_for
from wargym_agents.network.scorer import OUTPUT_LAYERS
from wargym_agents.network.weights import (
    MAX_WEIGHT_BYTES,
    Names,
    Weights,
    from_stored,
    shape_error,
    to_stored,
)
from wargym_agents.playbook.book import Playbook, policy_file

NETWORK_FORMAT: Final = "wargym-network"
NETWORK_VERSION: Final = 3
COMPACT_VERSION: Final = 2  # its networks read the compact observation, and have no critic


class Header(Struct, kw_only=True):
    format: str = NETWORK_FORMAT
    version: Annotated[int, msgspec.Meta(ge=2)] = NETWORK_VERSION
    wargym_version: str = ""
    # Of the weights. It is also in their file's name, so a save switches both files at once.
    digest: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    sides: Annotated[list[str], msgspec.Meta(max_length=16)]  # those that have a network
    names: Names
    playbook: Playbook


@dataclass(frozen=True, eq=False)
class Network:
    playbook: Playbook
    names: Names
    sides: dict[str, Weights]

    def check(self, rules: Ruleset, side: str, name: str) -> None:
        playbook_for(self.playbook, rules).check(rules, side, name)

    def player(self) -> NetworkPlayer:
        return NetworkPlayer(self.playbook, self.names, self.sides)

    def pruned(self, kinds: Mapping[str, list[str]]) -> "Network":
        """With some kinds of decision, listed by side, left to the playbook."""
        sides = dict(self.sides)
        for side, listed in kinds.items():
            is_kept = np.isin(self.names.kinds, listed, invert=True)
            sides[side] = sides[side] | {n: (sides[side][n].T * is_kept).T for n in OUTPUT_LAYERS}
        return Network(self.playbook, self.names, sides)

    def packed(self) -> "PackedNetwork":
        content = pack_arrays({side: to_stored(weights) for side, weights in self.sides.items()})
        header = Header(
            version=NETWORK_VERSION if self.names.summary else COMPACT_VERSION,
            wargym_version=__version__,
            digest=_digest(content),
            sides=list(self.sides),
            names=self.names,
            playbook=self.playbook,
        )
        return PackedNetwork(header, content)

    def save(self, path: Path) -> None:
        file, packed = policy_file(path), self.packed()
        header, content = packed.header, packed.content
        current = _weights_file(file, header.digest)
        write_atomically(current, content)
        write_atomically(file, to_json(header, indent=0))
        for other in file.parent.iterdir():
            if other != current and other == _weights_file(file, other.stem[-16:]):
                with suppress(OSError):
                    other.unlink()


class PackedNetwork(Struct, frozen=True):
    """A network as plain data, to go inside another file."""

    header: Header
    content: Annotated[bytes, msgspec.Meta(max_length=MAX_WEIGHT_BYTES)]

    def __hash__(self) -> int:
        return hash(self.header.digest)

    def unpack(self, source: Path | str = "A network in the file") -> Network:
        header = self.header
        if _digest(self.content) != header.digest:
            raise UserError(f"{source} is damaged: it does not match its digest.")
        arrays = unpack_arrays(self.content, source)
        sides = {side: from_stored(arrays.get(side, {})) for side in header.sides}
        for side, weights in sides.items():
            if problem := shape_error(weights, header.names):
                raise UserError(f"{source} is not a network for {side}: {problem}.")
        return Network(header.playbook, header.names, sides)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _weights_file(file: Path, digest: str) -> Path:
    return file.with_name(f"{file.stem}-{digest}.safetensors")


def pack_arrays(groups: dict[str, Weights]) -> bytes:
    flat = {
        f"{group}/{name}": array.copy(order="C")
        for group, arrays in groups.items()
        for name, array in arrays.items()
    }
    return safetensors.numpy.save(flat)


def unpack_arrays(content: bytes, path: Path | str) -> dict[str, Weights]:
    try:
        flat = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged: {error}.") from None
    groups: dict[str, Weights] = {}
    for key, array in flat.items():
        group, _, name = key.rpartition("/")
        groups.setdefault(group, {})[name] = array
    return groups


def read_network(data: object, file: Path) -> Network:
    """`data` is what `file` holds."""
    header = check_document(data, file, NETWORK_FORMAT, NETWORK_VERSION, Header)
    path = _weights_file(file, header.digest)
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_WEIGHT_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}, the weights of {file}: {error.strerror}.") from None
    if len(content) > MAX_WEIGHT_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_WEIGHT_BYTES >> 20} MB for weights.")
    return PackedNetwork(header, content).unpack(path)
