"""Random settings of every kind."""

from pathlib import Path

from wargym.api.loading import load_ruleset
from wargym.core.settings import Choice, Number, Switch, Whole
from wargym.data.armies.sheet import army_names
from wargym.data.maps import map_names
from wargym.rules.landscape import MAP_KINDS
from wargym.rules.missions.muster import reader_of
from wargym.scenarios.last_stand.content.entries import built_in
from wargym.scenarios.zombies.rolls import MOST_ADDED, MOST_DICE, VALID_ROLLS

SAMPLES = Path(__file__).parent / "samples"
CHANGED_SHARE = 0.12  # of numbers and rolls; every word, switch and army is drawn
CUSTOM_SHARE = 0.3  # of maps, lists and files
ANY_ARMY = {"troops_share": 0, "squad_limit": 100}  # so that every shipped list may attack


def _number(setting, rng):
    near = min(setting.high, max(setting.low, 2 * (setting.default or 3)))
    draw = rng.randint if isinstance(setting, Whole) else rng.uniform
    ends = [setting.low, setting.high]
    return rng.choice([*ends, draw(*ends), *[draw(setting.low, near)] * 3])


def _roll(rng):
    usual = f"{rng.randint(1, 4)}d{rng.choice('36')}+{rng.randint(0, 3)}"
    return rng.choice(["0", "1", f"{MOST_DICE}d6+{MOST_ADDED}", *[usual] * 9])


def _piece(width, depth, rng):
    kind = rng.choice(list(MAP_KINDS))
    sides = 2 if "ruins" in kind else rng.randint(1, 2)
    return {
        "kind": kind,
        "at": [rng.uniform(0, width), rng.uniform(0, depth)],
        "size": [rng.uniform(2, 10) for _ in range(sides)],
        "angle": rng.uniform(-180, 180),
    }


def _map(rng):
    """A shipped one, or pieces anywhere, overlapping or overhanging as they fall."""
    if rng.random() < 0.2:
        return rng.choice(map_names())
    width, depth = rng.choice([24, 48, 72, 120]), rng.choice([24, 48, 72])
    pieces = [_piece(width, depth, rng) for _ in range(rng.randint(0, 14))]
    return {"width": width, "depth": depth, "mirrored": rng.random() < 0.5, "pieces": pieces}


def _some(section, most, rng):
    return rng.sample(list(built_in()[section]), rng.randint(1, most))


def _campaign(rng):
    """Heroes with any upgrades of their own, and items that each may hold."""
    content, heroes = built_in(), {}
    items = rng.sample(list(content["items"].items()), len(content["items"]))
    for hero in _some("heroes", 4, rng):
        held = [items.pop() for _ in range(rng.randint(0, 5))]
        heroes[hero] = {
            "experience": rng.randint(0, 1000),
            "upgrades": [key for key in content["heroes"][hero]["upgrades"] if rng.random() < 0.5],
            "items": [key for key, item in held if hero in item.get("heroes", [hero])],
        }
    return heroes


CUSTOM = {
    "map": _map,
    "heroes": lambda rng: _some("heroes", 2, rng),
    "opening_waves": lambda rng: _some("waves", 3, rng),
    "campaign": _campaign,
    "content": lambda rng: SAMPLES / "last-stand-content.toml",
}


def _drawn(setting, rng):
    """A value, or None to keep the default. A kind of setting that it cannot draw is an error."""
    if reader_of(setting):
        return rng.choice([*army_names(), SAMPLES / "army-v1.toml", "random", "random"])
    if isinstance(setting, Choice):
        return rng.choice(setting.choices)
    if isinstance(setting, Switch):
        return rng.random() < 0.5
    if isinstance(setting, Whole | Number):
        return _number(setting, rng) if rng.random() < CHANGED_SHARE else None
    if setting.allowed() == VALID_ROLLS:
        return _roll(rng) if rng.random() < CHANGED_SHARE else None
    if ", or a whole number" in setting.allowed():  # as a mission's points, which may be a word
        return rng.randint(-2, 20) if rng.random() < CHANGED_SHARE else None
    draw = CUSTOM[setting.name]
    return draw(rng) if rng.random() < CUSTOM_SHARE else None


def random_settings(scenario, rng):
    declared = load_ruleset(scenario, {}).declared
    drawn = {name: ANY_ARMY.get(name, _drawn(setting, rng)) for name, setting in declared.items()}
    drawn["max_turns"] = rng.randint(1, 12)
    return {name: value for name, value in drawn.items() if value is not None}
