"""Resuming an audit or a training run that was interrupted.

Each is a fixed function of its seed. So the journal keeps the result of each job of games under
a hash of that job, and a second run finds them there and races to where the first stopped.
"""

import copyreg
import hashlib
import io
import pickle
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, cast

import msgspec
import numpy as np

from wargym.core.errors import UserError
from wargym.data.files import to_json
from wargym_agents.network.file import Network, PackedNetwork
from wargym_training.arena.file_names import numbered
from wargym_training.arena.fingerprint import VERSION_PART, Fingerprint, differences
from wargym_training.arena.jobs import Job, Result
from wargym_training.arena.results import Results
from wargym_training.arena.workers import Workers

JOURNAL_FILE: Final = "unfinished.sqlite"
JOURNAL_VERSION: Final = 1
# SQLite quotes a damaged file in its message, which Python may then fail to decode.
FAULTS: Final = (sqlite3.Error, UnicodeDecodeError)


def _hash(value: object, shorthands: Mapping[type, Callable[[Any], Any]]) -> bytes:
    """Pickle only spells the value out for hashing. Nothing is ever unpickled."""
    spelt = io.BytesIO()
    pickler = pickle.Pickler(spelt, protocol=4)
    pickler.fast = True  # no memo, so that equal jobs are spelt alike whatever objects they share
    pickler.dispatch_table = {**copyreg.dispatch_table, **shorthands}
    pickler.dump(value)
    return hashlib.sha256(spelt.getvalue()).digest()


@lru_cache(maxsize=16)
def _network_shorthand(network: Network | PackedNetwork) -> tuple[type, tuple[bytes]]:
    """Thousands of jobs hold the same megabyte of weights, which is hashed only once."""
    return bytes, (_hash(network, {}),)


def _key(job: object) -> bytes:
    return _hash(job, dict.fromkeys([Network, PackedNetwork], _network_shorthand))


def _encode(results: Results) -> bytes:
    values = {field.name: getattr(results, field.name) for field in fields(results)}
    arrays = {
        name: (value.dtype.str, value.shape, value.tobytes())
        for name, value in values.items()
        if isinstance(value, np.ndarray)
    }
    plain = {name: value for name, value in values.items() if name not in arrays}
    return zlib.compress(msgspec.msgpack.encode((type(results).__name__, plain, arrays)), 1)


def _decode(blob: bytes) -> Results | None:
    try:
        sort, plain, arrays = msgspec.msgpack.decode(zlib.decompress(blob))
        for name, (dtype, shape, data) in arrays.items():
            plain[name] = np.frombuffer(data, dtype).reshape(shape).copy()
        sorts: list[type[Results]] = [Results, *Results.__subclasses__()]
        return {kept.__name__: kept for kept in sorts}[sort](**plain)
    except (zlib.error, ValueError, TypeError, KeyError, AttributeError):
        return None  # damaged, so it is played again


def journal_fingerprint(folder: Path) -> Fingerprint | None:
    """That of the unfinished work in a folder, unless there is none or it is damaged."""
    if (folder / JOURNAL_FILE).is_file():
        with (
            suppress(*FAULTS, ValueError),
            closing(sqlite3.connect(folder / JOURNAL_FILE)) as db,
        ):
            [(version, purpose)] = db.execute("SELECT version, purpose FROM about").fetchall()
            if version != JOURNAL_VERSION:
                return None
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(str(purpose), type=Fingerprint)
            return {"the work": str(purpose)}  # Wargym 0.1.0 described it in one text
    return None


def _set_aside(path: Path, fingerprint: Fingerprint) -> None:
    old = journal_fingerprint(path.parent)
    if old is None:
        reason = "Its journal is damaged, or from a later Wargym."
    elif VERSION_PART not in old:
        reason = "It does not record which rules it was played under."
    else:
        reason = " ".join(differences(old, fingerprint))
    names = numbered(path.with_stem(f"{path.stem}-earlier"))
    kept = path.rename(next(name for name in names if not name.exists()))
    print(
        f"The unfinished work in {path.parent} cannot be resumed. {reason} "
        f"It is set aside as {kept.name}, and this starts afresh.",
        file=sys.stderr,
    )


class Journal(Workers):
    """Workers that play nothing twice. A journal with another fingerprint is set aside."""

    def __init__(self, workers: Workers, folder: Path, fingerprint: Fingerprint) -> None:
        super().__init__(workers.count)
        self.workers = workers
        self.path = folder / JOURNAL_FILE
        self.resumed = journal_fingerprint(folder) == fingerprint
        self._checked = not self.resumed
        try:
            if not self.resumed and self.path.exists():
                _set_aside(self.path, fingerprint)
            self._store = sqlite3.connect(self.path, isolation_level=None)
            self._store.execute("PRAGMA synchronous = OFF")  # losing it loses only time
            if not self.resumed:
                about = (JOURNAL_VERSION, to_json(fingerprint))
                self._store.execute("BEGIN")
                self._store.execute("CREATE TABLE jobs (key BLOB PRIMARY KEY, result BLOB)")
                self._store.execute("CREATE TABLE about (version, purpose)")
                self._store.execute("INSERT INTO about VALUES (?, ?)", about)
                self._store.execute("COMMIT")
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot write {self.path}: {error}.") from None

    def run(self, jobs: Iterable[Job[Result]]) -> Iterator[Result]:
        listed = list(jobs)
        keys = [_key(job) for job in listed]
        kept = [self._find(key, job) for key, job in zip(keys, listed, strict=True)]
        fresh = self.workers.run(
            [job for job, old in zip(listed, kept, strict=True) if old is None]
        )
        for key, old in zip(keys, kept, strict=True):
            result: Any = next(fresh) if old is None else old
            if old is None and isinstance(result, Results):
                with suppress(*FAULTS):  # a full disk costs the resuming, and not the work
                    self._store.execute("REPLACE INTO jobs VALUES (?, ?)", (key, _encode(result)))
            yield cast(Result, result)
        next(fresh, None)  # so that the workers see their batch end

    def _find(self, key: bytes, job: Job[Any]) -> Results | None:
        with suppress(*FAULTS):
            row = self._store.execute("SELECT result FROM jobs WHERE key = ?", (key,)).fetchone()
            if row and not self._checked:
                # One job is played again, in case of a change that no fingerprint sees.
                self._checked = True
                if _encode(job.run()) != row[0]:
                    self._store.execute("DELETE FROM jobs")
                    return None
            return _decode(row[0]) if row else None
        return None

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, *error: object) -> None:
        """The journal is kept only if the work was cut short."""
        self._store.close()
        if error[0] is None:
            self.path.unlink(missing_ok=True)
