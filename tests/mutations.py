"""Damaged copies of a file, for the fuzzer. Most are well formed, so as to pass the parser."""

import copy
import json
import re
import tomllib

from wargym.data.library import profiles, weapons
from wargym.rules.missions.muster import known_traits

NUMBERS = [0, 1, -1, 2, 3, 6, 7, 10, 24, 30, 60, 100, 101, 130, 240, 10**4, 2**31, 2**63 - 1]
FRACTIONS = [0.0, -0.0, 0.2, 0.5, 1e-300, 1e6, 1e308, -1e308, float("inf"), float("nan")]
TEXTS = [
    *["", " ", "-", "none", "true", "X", "X+99", "99d6+999", "$x", "{a}", "{", "%s", "../..", "/"],
    *["\0", "\n", "\x1b[2J", "</script>", "\u202e", "\U0001f600", "\u00b2", "\u0663", "x" * 5000],
    *["0 0 0 1 1 0 0 0 0", "100 100 100 100 100 100 100 100 2+", "4 11 11 10", "os:getcwd"],
]
WORDS = sorted({*known_traits(), *weapons(), *profiles()})
SCRAPS = [b"[", b"{", b'"', b"\0", b"\xff", b"=", b".a" * 5000, b"[" * 5000, b"0x" + b"f" * 5000]


def parsed(path):
    return (tomllib.loads if path.suffix == ".toml" else json.loads)(path.read_text("utf-8"))


def as_toml(data):
    return "".join(f"{_toml(str(key))} = {_toml(value)}\n" for key, value in data.items())


def _toml(value):
    if isinstance(value, dict):
        return "{" + as_toml(value).strip().replace("\n", ", ") + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if value is None:
        return "1979-05-27"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def text_of(data, suffix):
    return as_toml(data) if suffix == ".toml" else json.dumps(data)


def _slot(data, rng):
    """A table or list, and a key in it. Each level is about as likely as the next."""
    holder = data
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key]) or rng.random() < 0.15:
            return holder, key
        holder = holder[key]


def _another(value, words, rng):
    if rng.random() < 0.15:
        return rng.choice([None, True, [], {}, [value], {"a": value}, *NUMBERS[:3], *TEXTS[:3]])
    if isinstance(value, list):
        return value * rng.choice([0, 2, 8, 40]) if len(str(value)) < 5000 else value[::2]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return rng.choice([*NUMBERS, *FRACTIONS, value + 1, value * 2])
    return rng.choice(rng.choice([TEXTS, WORDS, words]))


def _change(data, donors, words, rng):
    holder, key = _slot(data, rng)
    how = rng.random()
    if how < 0.55:
        holder[key] = _another(holder[key], words, rng)
    elif how < 0.62 and len(holder) > 1:
        del holder[key]
    elif how < 0.67 and isinstance(holder, dict):
        holder[rng.choice(rng.choice([TEXTS, words]))] = holder.pop(key)
    else:
        _graft(holder, rng.choice(donors), rng)


def _graft(holder, donor, rng):
    """Add an entry from a table like this one, which brings in keys that no sample has."""
    for _ in range(30):
        other, key = _slot(donor, rng)
        if isinstance(holder, dict) and isinstance(other, dict) and holder.keys() & other.keys():
            holder[key] = copy.deepcopy(other[key])
            return


def mutated(path, donors, rng):
    """A sample with a few values changed, or else with a few bytes changed."""
    if rng.random() < 0.15:
        raw = bytearray(path.read_bytes())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(raw) + 1)
            raw[at : at + rng.choice([0, 1, 5, len(raw)])] = rng.choice([*SCRAPS, rng.randbytes(2)])
        return bytes(raw)
    data = parsed(path)
    donors = [parsed(path), *donors]
    words = re.findall(r'"([^"]{1,40})"', json.dumps(rng.choice(donors))[:50_000])
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        _change(data, donors, words, rng)
    return text_of(data, path.suffix).encode()
