"""Find the kinds of decision at which each tag is offered: `python -m docs.tag_kinds`.

A rule declares its tags and its kinds, but not which go together, so this watches games. It only
adds to tag_kinds.json, which the board's reference reads.
"""

import json
import random
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import wargym
from tests.drawing import random_settings
from wargym.core.view import View
from wargym_agents import make_agent

FILE = Path(__file__).with_suffix(".json")
GAMES = 80  # of each scenario, under random settings


def offers(scenario, seed):
    """Each tag and kind of one game. The tactician makes half the choices, so that armies meet."""
    rng, tactician = random.Random(seed), make_agent("tactician")
    game = wargym.new_game(scenario, seed, **random_settings(scenario, rng))
    while decision := game.decision:
        yield from ((option.tag, decision.kind) for option in decision.options)
        view, any_option = View(game, decision.seat_index), rng.randrange(len(decision.options))
        game.apply(tactician.act(view) if rng.random() < 0.5 else any_option)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of armies over the advised points
    seen = defaultdict(set, {tag: set(old) for tag, old in json.loads(FILE.read_text()).items()})
    for number, scenario in enumerate(wargym.scenario_names()):
        for seed in range(number * GAMES, (number + 1) * GAMES):
            with suppress(wargym.UserError):  # some settings do not go together
                for tag, kind in offers(scenario, seed):
                    seen[tag].add(kind)
    lines = [f"  {json.dumps(tag)}: {json.dumps(sorted(seen[tag]))}" for tag in sorted(seen)]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
