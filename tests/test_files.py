"""Files as people really save them, files past the limits, and files that are damaged."""

import codecs
import copy
import random
import re

import pytest

import wargym
from benchmarks.fuzz import attempt, fuzz
from tests.loaders import LOADERS, SAMPLES, Loader
from tests.mutations import mutated, parsed, text_of
from wargym.data.files import MAX_JSON_BYTES, MAX_NESTING, MAX_TEXT_BYTES, read_json, read_toml

BY_HAND = [(name, path) for name, one in LOADERS.items() if one.by_hand for path in one.paths]
SHOWN = ["name", "stats", "spawn_dice", "count"]  # their values are no names to be looked up


def respelt(data, key=str, word=str, number=lambda n: n, under=""):
    if isinstance(data, dict):
        return {key(k): respelt(v, key, word, number, k) for k, v in data.items()}
    if isinstance(data, list):
        return [respelt(item, key, word, number, under) for item in data]
    if isinstance(data, str):
        return data if under in SHOWN else word(data)
    return number(data)


def spaced(name):
    return f" {re.sub('[-_]', ' ', name).title()} "


def hyphened(name):
    return re.sub("[ _]", "-", name)


SAVINGS = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16, big end first": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16, no mark": lambda text: text.encode("utf-16-le"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
}
SPELLINGS = {
    "capitals": {"key": str.upper, "word": str.upper},
    "spaces": {"key": spaced, "word": spaced},
    "hyphens": {"key": hyphened, "word": hyphened},
    "quoted numbers": {"number": str},
}


@pytest.mark.parametrize(("name", "sample"), BY_HAND, ids=[path.name for _, path in BY_HAND])
def test_however_a_file_is_saved_or_spelt_it_gives_the_same_game(tmp_path, name, sample):
    files = {form: save(sample.read_text()) for form, save in SAVINGS.items()}
    for form, changes in SPELLINGS.items():
        files[form] = text_of(respelt(parsed(sample), **changes), sample.suffix).encode()
    use, path = LOADERS[name].use, tmp_path / sample.name
    clean = use(sample)
    for form, raw in files.items():
        path.write_bytes(raw)
        assert use(path) == clean, form


@pytest.mark.parametrize(("name", "sample"), BY_HAND, ids=[path.name for _, path in BY_HAND])
def test_a_newer_version_is_refused_however_it_is_spelt(tmp_path, name, sample):
    data = {key: value for key, value in parsed(sample).items() if key != "version"}
    (path := tmp_path / sample.name).write_text(text_of({"Version": "2"} | data, sample.suffix))
    with pytest.raises(wargym.UserError, match="format version '2'"):
        LOADERS[name].use(path)


def changed(sample, tmp_path, route, value):
    data = holder = copy.deepcopy(parsed(SAMPLES / sample))
    for key in route[:-1]:
        holder = holder[key]
    holder[route[-1]] = value
    (path := tmp_path / sample).write_text(text_of(data, path.suffix))
    return path


GAUNTS = ["waves", "gaunts", "units", 0]
MANY_WEAPONS = {f"w{number}": {} for number in range(61)}


@pytest.mark.parametrize(
    ("name", "route", "value", "words"),
    [
        ("army", ["units"], [{"unit": "captain"}] * 41, "41, and the limit is 40"),
        ("army", ["units", 2, "models"], {"ash-hunter": 61}, "<= 60"),
        ("army", ["units"], [{"slot": "troops", "models": {"guardsman": 60}}] * 6, "limit is 300"),
        ("army", ["weapons"], MANY_WEAPONS, "61, and the limit is 60"),
        ("army", ["weapons", "ASH RIFLE"], {}, "ash-rifle is given twice"),
        ("army", ["name"], "x" * 81, "<= 80"),
        ("army", ["models", "ash-hunter", "weapons"], ["lasgun"] * 17, "limit is 16"),
        ("map", ["width"], 121, "<= 120"),
        ("map", ["pieces"], [{}] * 101, "limit is 100"),
        ("content", ["weapons"], MANY_WEAPONS, "limit is 60"),
        ("content", [*GAUNTS, "models", 0, "count"], 31, "<= 30"),
        ("content", [*GAUNTS, "count"], "X+21", "from 1 to 20"),
        ("variant", ["settings", "spawn_dice"], "51d6", "up to 50"),
        ("variant", ["settings", "spawn_dice"], "d6+101", "up to 100"),
        ("variant", ["settings", "table_size"], 121, "to 120"),
        ("variant", ["settings", "Players"], 3, "Players twice"),
    ],
)
def test_what_is_past_a_limit_is_refused(tmp_path, name, route, value, words):
    path = changed(LOADERS[name].samples[-1], tmp_path, route, value)
    with pytest.raises(wargym.UserError, match=re.escape(words)):
        LOADERS[name].use(path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a = " + "[" * MAX_NESTING + "1" + "]" * MAX_NESTING, "limit is 32 levels"),
        ("a = " + "[" * 100_000, "limit is 32 levels"),
        ("a" + ".a" * 400_000 + " = 1", "limit is 32 levels"),
        ("a" + '."a"' * 200_000 + " = 1", "limit is 32 levels"),
        ("a = 0x" + "f" * 100_000, "64 bits"),
        ("#" * (MAX_TEXT_BYTES + 1), "limit of 1 MB"),
    ],
    ids=["arrays", "open arrays", "dots", "quoted dots", "number", "size"],
)
def test_toml_past_a_limit_is_refused(tmp_path, text, words):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(wargym.UserError, match=words):
        read_toml(tmp_path / "a.toml")


def test_json_past_a_limit_is_refused(tmp_path):
    path = tmp_path / "a.json"
    path.write_text("[" * MAX_NESTING + "1" + "]" * MAX_NESTING)
    assert read_json(path, "test")
    for depth in [MAX_NESTING + 1, 100_000]:
        path.write_text("[" * depth + "1" + "]" * depth)
        with pytest.raises(wargym.UserError, match="limit is 32 levels"):
            read_json(path, "test")
    with path.open("wb") as file:
        file.truncate(MAX_JSON_BYTES + 1)
    with pytest.raises(wargym.UserError, match="limit of 64 MB"):
        read_json(path, "test")


def test_a_path_that_no_file_can_have_is_refused():
    with pytest.raises(wargym.UserError, match="not a file's name"):
        wargym.new_game("last-stand", 0, content="a\0.toml")


@pytest.mark.parametrize("name", LOADERS)
def test_a_damaged_file_is_used_or_refused(tmp_path, name):
    loader, results = LOADERS[name], set()
    assert all(loader.use(sample) for sample in loader.paths)
    for case in range(30):
        sample = loader.paths[case % len(loader.paths)]
        (path := tmp_path / sample.name).write_bytes(mutated(sample, [], random.Random(case)))
        results.add(attempt(loader, path))
    assert ("refused" in results) == (name != "journal")
    assert results <= {"used", "refused"}


@pytest.mark.parametrize("route", [["sides", "troops", 0, "x" * 50_000], ["scenario"]])
def test_a_huge_key_or_name_is_not_quoted_whole(tmp_path, route):
    path = changed("policy-v1.json", tmp_path, route, "x" * 50_000)
    with pytest.raises(wargym.UserError, match=r"[ `]x{9,200}\.\.\.x{9,200}[`,]"):
        LOADERS["policy"].use(path)


def test_the_fuzzer_keeps_a_file_that_breaks_a_loader(tmp_path, monkeypatch):
    monkeypatch.setitem(
        LOADERS, "frail", Loader(["map-v1.toml"], lambda path: {SAMPLES: 1}[path.parent])
    )
    (fault,) = fuzz("frail", 0, 5, tmp_path)
    assert fault.startswith("KeyError at test_files.py")
    assert [path.name for path in tmp_path.iterdir()] == ["frail-5.toml"]
