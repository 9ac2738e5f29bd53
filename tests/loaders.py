"""Every kind of file that Wargym reads: its saved samples, and a way to load and use one.

The format tests and the fuzzer both go by this list. Each `use` returns something that is equal
for two files that mean the same.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import wargym
from tests.playing import SCENARIOS, play_on
from wargym.api.crashes import load_crash, play_again, unstarted
from wargym.api.loading import load_ruleset, read_variant
from wargym.core.errors import find_name
from wargym.core.game import start_game
from wargym.render.page import replay_page
from wargym.render.picture import draw_replay
from wargym.render.replay import load_replay
from wargym.render.text import replay_text
from wargym_agents.specs import AgentSpec
from wargym_training.arena.workers import Workers
from wargym_training.audit.experiments import load_experiment
from wargym_training.audit.figures import figures_of, showings_of
from wargym_training.audit.study import Study
from wargym_training.audit.trials import Trial, play

SAMPLES = Path(__file__).parent / "samples"
DECISIONS = 40  # played with what was loaded, since a file may load and then break a game


@dataclass(frozen=True)
class Loader:
    samples: list[str]
    use: Callable[[Path], object]
    by_hand: bool = False  # people write it, so its spelling must not matter

    @property
    def paths(self):
        return [SAMPLES / name for name in self.samples]


def _played(scenario, **settings):
    with warnings.catch_warnings(action="ignore"):  # of armies over the advised points
        game = start_game(load_ruleset(scenario, settings), 1)
    return play_on(game, 1, DECISIONS)


def _variant(path):
    scenario, settings = read_variant(path)
    rules = load_ruleset(find_name("scenario", scenario or "monster-mash", SCENARIOS), settings)
    return play_on(start_game(rules, 1), 1, DECISIONS)


def _content(path):
    rules = load_ruleset("last-stand", {"content": path})
    own = rules.settings["content"]
    heroes, waves = (list(own.get(section, {}))[:3] for section in ("heroes", "waves"))
    return _played("last-stand", content=path, heroes=heroes, opening_waves=waves, extra_items=2)


def _policy(path):
    spec, game = AgentSpec.parse(path), wargym.new_game("monster-mash", 1)
    spec.check(game.rules, "troops")
    agent, choices = spec.build(1), []
    while len(choices) < 3 * DECISIONS and not game.over:
        view = game.view(game.decision.seat)
        choices.append(agent.act(view) if view.side == "troops" else 0)
        game.apply(choices[-1])
    return choices


def _replay(path):
    replay = load_replay(path)
    draw_replay(replay, 200)
    return replay_text(replay), len(replay_page(replay))


def _crash(path):
    crash = load_crash(path)
    return play_again(crash, unstarted(crash)).counters


def _experiment(path):
    rules = load_ruleset(f"{SAMPLES / 'duel.py'}:Duel", {})
    experiment = load_experiment(path, rules)
    trial = Trial(rules, experiment, experiment.seed)
    play(Study(rules, Workers(1), 0, 0), [(trial, 3)])
    return figures_of(trial), showings_of(trial)


LOADERS = {
    "variant": Loader(["variant-v1.toml", "variant-zombies-v1.toml"], _variant, True),
    "army": Loader(["army-v1.toml"], lambda path: _played("containment", blue_army=path), True),
    "map": Loader(["map-v1.toml"], lambda path: _played("containment", map=path), True),
    "content": Loader(["last-stand-content.toml"], _content, True),
    "campaign": Loader(
        ["last-stand-campaign.json"], lambda path: _played("last-stand", campaign=path), True
    ),
    "policy": Loader(["policy-v1.json", "mixture-v1.json"], _policy),
    "replay": Loader(["replay-v1.json"], _replay),
    "experiment": Loader(["experiment-v1.json"], _experiment),
    "crash": Loader(["crash-v1.json"], _crash),
}
