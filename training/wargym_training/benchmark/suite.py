"""The tasks. A change that moves a task's games gives it the next version, and a changelog line."""

from dataclasses import replace
from typing import Any, Final

from wargym.core.errors import find_name
from wargym_training.benchmark.task import Split, Task

SMALL: Final = 400_000
MEDIUM: Final = 5_000_000
LARGE: Final = 20_000_000

CARNIFEX_AND_MARINES: Final = {"monster": "carnifex", "troops": "tactical-marines"}
MARINES_AND_ORKS: Final = {"red_army": "space-marines-500", "blue_army": "orks-500"}


def _either_side(*factions: str) -> dict[str, list[str]]:
    armies = [f"{faction}-500" for faction in factions]
    return {"red_army": armies, "blue_army": armies}


def _task(name: str, summary: str, steps: int, train: Split, **in_the_test: Any) -> Task:
    return Task(name, summary, steps, train, replace(train, **in_the_test))


_SUITE: Final = [
    _task(
        "skirmish-v0",
        "Seize Ground at 500 points: Space Marines against Orks that play at random.",
        SMALL,
        Split("seize-ground", "red", "random", MARINES_AND_ORKS),
    ),
    _task(
        "monster-v0",
        "A Carnifex against Tactical Marines. Games are short, and dice decide much.",
        SMALL,
        Split("monster-mash", "monster", "tactician", CARNIFEX_AND_MARINES),
    ),
    _task(
        "troops-v0",
        "Tactical Marines, moved one by one, against a Carnifex.",
        SMALL,
        Split("monster-mash", "troops", "greedy", CARNIFEX_AND_MARINES),
    ),
    _task(
        "hero-v0",
        "One hero of The Last Stand. The score is the waves cleared.",
        MEDIUM,
        Split("last-stand", "hero", None, {"players": 1}),
    ),
    _task(
        "containment-v0",
        "Dark Eldar against Space Marines, holding a captive or rescuing one.",
        MEDIUM,
        Split("containment", "red", "greedy"),
    ),
    _task(
        "new-armies-v0",
        "Seize Ground. Train with and against three factions, and be tested with the other two.",
        MEDIUM,
        Split(
            "seize-ground", "red", "greedy", _either_side("space-marines", "orks", "imperial-guard")
        ),
        settings=_either_side("dark-eldar", "tyranids"),
    ),
    _task(
        "new-mission-v0",
        "Train on Seize Ground, and be tested on Capture and Control with the same armies.",
        MEDIUM,
        Split("seize-ground", "red", "greedy", MARINES_AND_ORKS),
        scenario="capture-and-control",
    ),
    _task(
        "survivors-v0",
        "Two players plant beacons among zombies. The reward is sparse.",
        LARGE,
        Split("zombies", "survivor", None),
    ),
    _task(
        "heroes-v0",
        "Three heroes of The Last Stand, in long games. The score is their mean of waves cleared.",
        LARGE,
        Split("last-stand", "hero", None),
    ),
    _task(
        "horde-v0",
        "The zombies, against two players.",
        LARGE,
        Split("zombies", "zombies", "tactician", {"horde": "free"}),
    ),
    _task(
        "blips-v0",
        "Tyranids, hidden among decoys, attack an outpost of the Imperial Guard.",
        LARGE,
        Split("everywhere", "attacker", "tactician"),
    ),
    _task(
        "battle-v0",
        "Seize Ground at 750 points, with the same Space Marines on both sides.",
        LARGE,
        Split("seize-ground", "red", "tactician"),
    ),
    _task(
        "underdogs-v0",
        "Ork Boyz against a Dreadknight. Every scripted bot loses most of its games.",
        LARGE,
        Split("monster-mash", "troops", "tactician"),
    ),
]
TASKS: Final = {task.name: task for task in _SUITE}


def get_task(name: str) -> Task:
    return TASKS[find_name("task", name, TASKS)]
