"""Digests of each task's first games, which show that no change has moved the benchmark's scores.

`python -m tests.benchmark.frozen` adds the lines of new tasks, and drops those of tasks that are
gone. It never changes a line: see Versions in docs/contributing.md.
"""

import hashlib
import json
from pathlib import Path

from wargym.core.running.starting import start_game
from wargym_training.arena.arena import build_policies
from wargym_training.arena.playout import play_out
from wargym_training.benchmark import TASKS

FILE = Path(__file__).parents[1] / "samples" / "benchmark.json"
GAMES = 5
# Random play alone would lose too soon to show how an opponent plays a close game.
PLAYERS = ("random", "greedy", "tactician")


def digest(task, player):
    """Of the task's terms, and of where every model stands as each game ends."""
    seen = [task.steps, task.test_seeds]
    for split in [task.test] + [task.train] * (task.train != task.test):
        policies = build_policies(split.rules, split.lineup(player))
        for seed in task.test_seeds[:GAMES]:
            game = start_game(split.rules, seed)
            seen += [play_out(game, policies).scores, game.turn]
            seen += [(m.x, m.y, m.wounds) for unit in game.units for m in unit.models]
    return hashlib.sha256(repr(seen).encode()).hexdigest()[:12]


def digests(task):
    return {player: digest(task, player) for player in PLAYERS}


def saved():
    return json.loads(FILE.read_text())


if __name__ == "__main__":
    old = saved()
    new = {name: old.get(name) or digests(task) for name, task in TASKS.items()}
    FILE.write_text(json.dumps(new, indent=2) + "\n")
