"""Saved playthroughs: digests of seeded games, which show that a change has altered no game.

After correcting a rule or a feature, rewrite them with `python -m tests.playthroughs [SCENARIO]`.
"""

import hashlib
import random
import sys
from pathlib import Path

import wargym
from tests.playing import SCENARIOS

FOLDER = Path(__file__).parent / "samples" / "playthroughs"
SEEDS = 4
MOST_DECISIONS = 400
VARIANTS = {
    "containment": [{"red_army": "orks-1000", "blue_army": "imperial-guard-1000"}],
    "everywhere": [{"attacker_army": "orks-ambush-750"}],
    "last-stand": [{"horde": "free"}],
    "zombies": [{"horde": "free"}],
}


def digests_of(game, seed):
    """A random game's length, a digest of what happened, and one of all that was observed."""
    rng, played, observed = random.Random(seed), hashlib.sha256(), hashlib.sha256()
    count = 0
    while not game.over and count < MOST_DECISIONS:
        decision = game.decision
        offered = [(o.tag, o.label, o.x, o.y, o.rough) for o in decision.options]
        models = [(m.id, m.x, m.y, m.z, m.wounds) for unit in game.units for m in unit.models]
        played.update(repr((decision.seat, decision.kind, offered, models)).encode())
        observed.update(game.view(decision.seat).observation().tobytes())
        game.apply(rng.randrange(len(decision.options)))
        count += 1
    fired = {id: times for id, times in game.fired.items() if times}
    played.update(repr((game.outcome, game.turn, game.counters, fired)).encode())
    return count, played.hexdigest()[:12], observed.hexdigest()[:12]


def playthroughs(scenario):
    """A line for each game."""
    lines = []
    for settings in [{}, *VARIANTS.get(scenario, [])]:
        for seed in range(SEEDS):
            count, played, observed = digests_of(wargym.new_game(scenario, seed, **settings), seed)
            name = " ".join([f"seed={seed}", *(f"{key}={to}" for key, to in settings.items())])
            lines.append(f"{name}: {count} decisions, played {played}, observed {observed}\n")
    return "".join(lines)


if __name__ == "__main__":
    for scenario in sys.argv[1:] or SCENARIOS:
        (FOLDER / f"{scenario}.txt").write_text(playthroughs(scenario))
