"""The games that each shipped network learns from, and those that it never sees."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym.core.settings import RULING, Choice, Switch
from wargym.data.armies.generator.random_army import random_army
from wargym.rules.missions.muster import reader_of
from wargym_agents.network.player import ANY
from wargym_training.learn.experience.advantages import GAE_HORIZON_TURNS

EXAMPLES = Path(__file__).parents[2] / "examples" / "missions"
MISSIONS = {name: name for name in ["annihilation", "capture-and-control", "seize-ground"]}
MISSIONS |= {path.stem: str(path) for path in EXAMPLES.glob("*.toml")}
HELD_OUT_MISSIONS = sorted(MISSIONS)[2::3]
TRAINING_MISSIONS = sorted(MISSIONS.keys() - HELD_OUT_MISSIONS)
FACTIONS = ["space-marines", "orks", "imperial-guard", "dark-eldar", "tyranids"]
# Each faction with the next, both ways round.
HELD_OUT_PAIRS = [(FACTIONS[at - 1], FACTIONS[at]) for at in range(len(FACTIONS))]
HELD_OUT_PAIRS += [(second, first) for first, second in HELD_OUT_PAIRS]
TRAINING_PAIRS = [(a, b) for a in FACTIONS for b in FACTIONS if (a, b) not in HELD_OUT_PAIRS]
TRAINING_ARMY_SEEDS = range(30)  # for each faction and size, as an army takes a game's time to draw
USUAL_SHARE = 0.5  # of a scenario's games that have its default forces and settings
LONG_HORIZON = 1.2  # in turns: a short one learns quickly, but settles wherever the critic is wrong
RULING_CHANGES = 0.1  # the chance that each ruling takes any value


@cache
def drawn_army(scenario, setting, faction, points, seed):
    """A random army that is legal in the scenario."""
    rules = load_ruleset(scenario, {})
    review = partial(reader_of(rules.declared[setting]).faults_of_draft, rules.settings)
    return random_army(faction, points, seed, review)


def random_armies(scenario, factions, points, seeds):
    """The settings that give each side an army of its faction."""
    names = [name for name, one in load_ruleset(scenario, {}).declared.items() if reader_of(one)]
    # Only They're Everywhere has checks of its own, so the rest share their armies.
    sources = [
        (scenario, n) if scenario == "everywhere" else ("annihilation", "red_army") for n in names
    ]
    chosen = zip(names, sources, factions, seeds, strict=True)
    return {
        name: drawn_army(*source, faction, points, seed) for name, source, faction, seed in chosen
    }


def _armies(scenario, rng):
    # A small game costs less, and each of its decisions shows more in the result.
    points = rng.choices([500, 750, 1000], [0.66, 0.3, 0.04])[0]
    factions = rng.choice(TRAINING_PAIRS)
    if scenario != "everywhere" and rng.random() < 0.25:
        # Some are uneven, or the critic would not know what a larger army is worth.
        sizes = rng.sample([500, 750, 1000, 1500], 2) if rng.random() < 0.2 else [points] * 2
        return {"red_army": f"{factions[0]}-{sizes[0]}", "blue_army": f"{factions[1]}-{sizes[1]}"}
    return random_armies(scenario, factions, points, rng.choices(TRAINING_ARMY_SEEDS, k=2))


def _varied(scenario, rng, always=(), sometimes=()):
    """Settings with some rulings changed, and those that are named drawn too."""
    settings = {}
    for name, setting in load_ruleset(scenario, {}).declared.items():
        chance = RULING_CHANGES * (setting.origin == RULING)
        chance = 1.0 if name in always else 0.3 if name in sometimes else chance
        if isinstance(setting, Choice | Switch) and rng.random() < chance:
            settings[name] = rng.choice(getattr(setting, "choices", [True, False]))
    return settings


def _mission(rng):
    return _with_armies(MISSIONS[rng.choice(TRAINING_MISSIONS)], rng)


def _with_armies(scenario, rng):
    varied = _varied(scenario, rng, sometimes=["deployment", "terrain", "markers_when"])
    return scenario, varied | _armies(scenario, rng)


def _scenario(name, rng, usual_share=USUAL_SHARE):
    return (name, {}) if rng.random() < usual_share else _with_armies(name, rng)


def _battle(rng):
    scenario = rng.choices(["mission", "containment", "everywhere"], [0.7, 0.18, 0.12])[0]
    return _mission(rng) if scenario == "mission" else _scenario(scenario, rng)


def _monster_mash(rng):
    is_usual = rng.random() < USUAL_SHARE / 2
    return "monster-mash", {} if is_usual else _varied("monster-mash", rng, ["monster", "troops"])


def _zombies(rng):
    settings = {"horde": "free"}
    if rng.random() >= USUAL_SHARE:
        settings |= _varied("zombies", rng, sometimes=["mission", "force"])
        settings["players"] = rng.choice([1, 2, 2, 3, 4])
    return "zombies", settings


def _last_stand(rng):
    settings = {"horde": "free"}
    if rng.random() >= USUAL_SHARE:
        settings |= {"players": rng.choice([2, 3, 4]), "no_retreat": rng.random() < RULING_CHANGES}
    return "last-stand", settings


@dataclass(frozen=True)
class Stream:
    choose: Callable
    games: int
    state_dim: int
    option_dim: int
    self_play: float  # the share of games in which both sides learn
    shares_sides: bool = False  # one network plays every side
    has_teacher: bool = False  # it learns by imitation alone
    has_matchups: bool = False

    def draw(self, rng):
        return draw(self.choose, rng)


@dataclass(frozen=True)
class Polish:
    """Adaptation of a stream's network to some sides of these games, against the tactician."""

    stream: str
    choose: Callable
    games: int
    sides: tuple[str, ...]
    horizon: float = GAE_HORIZON_TURNS
    # By side, the kinds of decision that are left to the advice, which is much cheaper.
    advised: dict[str, list[str]] = field(default_factory=dict)
    # By side, a kind and an input: where that is 1, it leans heavily on the advice.
    advised_if: dict[str, tuple[str, str]] = field(default_factory=dict)
    kinds: tuple[str, ...] = ()  # if any, the only kinds of decision that it changes
    then: "Polish | None" = None


def draw(choose, rng):
    """Settings that do not go together are refused, and drawn again."""
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):  # of armies over the advised points
                return load_ruleset(*choose(rng))
        except UserError:
            continue


STREAMS = {
    "battles": Stream(_battle, 120_000, 48, 32, 0.2, shares_sides=True, has_matchups=True),
    "monster-mash": Stream(_monster_mash, 30_000, 12, 16, 0.2),
    "zombies": Stream(_zombies, 14_000, 32, 16, 0.4),
    "last-stand": Stream(_last_stand, 1_800, 32, 32, 0.5, has_teacher=True),
}
# By the name that the result ships under.
POLISHES = {
    "last-stand": Polish("last-stand", _last_stand, 6_000, ("horde",), 0.7),
    "zombies": Polish(
        "zombies",
        _zombies,
        6_000,
        ("survivor",),
        LONG_HORIZON,
        {"survivor": ["pick-force", "pick-gun", "overwatch", "melee-stratagem", "join-team"]},
    ),
    "everywhere": Polish(
        "battles",
        partial(_scenario, "everywhere"),
        7_000,
        ("attacker", "defender"),
        LONG_HORIZON,
        {"defender": ["give-order", "run", "charge", "strike", "consolidate", "go-to-ground"]},
        {"defender": ("move", "unit:vehicle")},
        # The critic misjudges the defender's deployment and orders, so those learn no more.
        then=Polish(
            "battles",
            partial(_scenario, "everywhere", usual_share=0.8),
            16_000,
            ("defender",),
            LONG_HORIZON,
            kinds=("move", "shoot"),
        ),
    ),
    "containment": Polish(
        "battles", partial(_scenario, "containment"), 8_000, ("red", "blue"), LONG_HORIZON
    ),
    "monster-mash": Polish(
        "monster-mash",
        _monster_mash,
        45_000,
        ("monster", "troops", "monster"),
        advised={
            "monster": ["scenery", "power"],
            "troops": ["scenery", "deploy", "charge", "go-to-ground", "waaagh"],
        },
    ),
    # No input says whose a marker will be, so what it learns of them in one mission harms another.
    "battles": Polish(
        "battles", _mission, 60_000, ("red", "blue"), advised={ANY: ["place-marker", "edge"]}
    ),
}
