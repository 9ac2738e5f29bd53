"""Write `habits.txt` again, from games played in a build that counts every call and branch.

    make habits

Do it after much of the engine has changed. It changes no game.
"""

import ctypes
import importlib
import json
import random
from pathlib import Path

import wargym
from native.habits import write_habits
from wargym.api.loading import load_ruleset
from wargym_agents.specs import AgentSpec
from wargym_training.arena.bench import batch_burst

LAYOUT = Path("build/counting/c/tallies.json")
FREE = {"horde": "free"}
# Each scenario as it is usually played, and then with other forces: (settings, share of play).
GAMES = {
    "monster-mash": [({}, 1.0)],
    "containment": [
        ({}, 1.0),
        ({"red_army": "orks-1000", "blue_army": "imperial-guard-1000"}, 0.2),
        ({"red_army": "tyranids-1000"}, 0.2),
    ],
    "everywhere": [({}, 1.0), ({"attacker_army": "orks-ambush-750"}, 0.2)],
    "zombies": [(FREE, 1.0), ({}, 0.2)],
    "last-stand": [(FREE, 1.0), ({}, 0.2)],
}
BATCHED = 16_000
BY_EACH_AGENT = 4_000
AGENTS = ["tactician", "greedy", "pretrained"]


def play_batches(scenario, settings, decisions):
    burst, played = batch_burst(load_ruleset(scenario, settings), 0), 0
    while played < decisions:
        played += burst()[0]
    return played


def play_agent(scenario, settings, agent, decisions):
    seeds, played = random.Random(0), 0
    while played < decisions:
        game = wargym.new_game(scenario, seeds.randrange(1 << 30), **settings)
        policy = AgentSpec.parse(agent).build(0)
        while not game.over:
            game.apply(policy.act(game.view(game.decision.seat)))
            played += 1
    return played


def main():
    decisions = 0
    for scenario, games in GAMES.items():
        for settings, share in games:
            decisions += play_batches(scenario, settings, BATCHED * share)
            for agent in AGENTS:
                decisions += play_agent(scenario, settings, agent, BY_EACH_AGENT * share)
    layout = json.loads(LAYOUT.read_text("utf-8"))
    engine = ctypes.CDLL(importlib.import_module("wargym___mypyc").__file__)
    size = sum(1 + 2 * branches for branches in layout.values())
    tallies = (ctypes.c_int64 * size).in_dll(engine, "wargym_tallies")
    write_habits(layout, list(tallies), decisions)


if __name__ == "__main__":
    main()
