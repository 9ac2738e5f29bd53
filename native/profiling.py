"""The games from which GCC learns what is hot, for a `profiled` build. Run it on that build."""

import warnings

from wargym.api.loading import load_ruleset, scenario_names
from wargym.core.running.starting import start_game
from wargym_agents import make_agent
from wargym_training.arena.bench import batch_burst
from wargym_training.arena.playout import play_out

SEED = 1_000_000  # no benchmark plays these games
BURSTS = {"compact": 100, "full": 10}
GAMES = {"tactician": 12, "pretrained": 6}


def play(scenario: str) -> None:
    rules = load_ruleset(scenario, {})
    if "horde" in rules.settings:
        rules = load_ruleset(scenario, {"horde": "free"})
    for observation, count in BURSTS.items():
        burst = batch_burst(rules, SEED, observation)
        for _ in range(count):
            burst()
    for agent, count in GAMES.items():
        for seed in range(SEED, SEED + count):
            play_out(start_game(rules, seed), [make_agent(agent, seed) for _ in rules.seats])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name in scenario_names():
        play(name)
