"""Every kind of file that Wargym reads: its saved samples, and a way to load and use one.

The format tests and the fuzzer both go by this list. Each `use` returns something that is equal
for two files that mean the same.
"""

import hashlib
import io
import shutil
import tempfile
import warnings
from collections.abc import Callable
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import wargym
from tests.playing import SCENARIOS, play_on
from wargym.api.crashes import load_crash, play_again, unstarted
from wargym.api.loading import load_ruleset, read_variant
from wargym.core.errors import find_name
from wargym.core.running.starting import start_game
from wargym.render.page import replay_page
from wargym.render.picture import draw_replay
from wargym.render.replay import load_replay
from wargym.render.text import replay_text
from wargym_agents.network.file import Network
from wargym_agents.playbook.book import Playbook
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, game_seeds, lineup_of
from wargym_training.arena.journal import JOURNAL_FILE, Journal
from wargym_training.arena.workers import Workers
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import load_experiment
from wargym_training.audit.games.measurements import measurements_of, performances_of
from wargym_training.audit.games.simulator import Simulator
from wargym_training.cli.main import app
from wargym_training.learn.best_response import TACTICIAN_PRIOR
from wargym_training.learn.evaluator import SeedStream
from wargym_training.learn.experience.starting import names_for
from wargym_training.learn.metrics import MetricsLogger
from wargym_training.learn.runs import CHECKPOINT_FILE, RUN_FILE, saved_run

SAMPLES = Path(__file__).parent / "samples"
DUEL = f"{SAMPLES / 'duel.py'}:Duel"
NETWORK, DIGEST = "network-v2", "278e04ca175cd90c"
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


def _army(path):
    return _played("containment", blue_army=path)


def _variant(path):
    scenario, settings = read_variant(path)
    rules = load_ruleset(find_name("scenario", scenario or "monster-mash", SCENARIOS), settings)
    return play_on(start_game(rules, 1), 1, DECISIONS)


def _content(path):
    rules = load_ruleset("last-stand", {"content": path})
    own = rules.settings["content"]
    heroes, waves = (list(own.get(section, {}))[:3] for section in ("heroes", "waves"))
    return _played("last-stand", content=path, heroes=heroes, opening_waves=waves, extra_items=2)


def _policy(path, scenario="monster-mash", side="troops"):
    spec, game = AgentSpec.parse(path), wargym.new_game(scenario, 1)
    spec.check(game.rules, side)
    agent, choices = spec.build(1), []
    while len(choices) < 3 * DECISIONS and not game.over:
        view = game.view(game.decision.seat)
        choices.append(agent.act(view) if view.side == side else 0)
        game.apply(choices[-1])
    return choices


@contextmanager
def _folder_of(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, path in files.items():
            shutil.copy(path, Path(folder, name))
        yield Path(folder)


def _network(path):
    """Either of its files. Damaged weights get their own digest, or none would be read."""
    files = {".json": f"{NETWORK}.json", ".safetensors": f"{NETWORK}-{DIGEST}.safetensors"}
    header, weights = (path if end == path.suffix else SAMPLES / files[end] for end in files)
    digest = hashlib.sha256(weights.read_bytes()).hexdigest()[:16]
    with _folder_of({f"policy-{digest}.safetensors": weights}) as folder:
        text = header.read_bytes().replace(DIGEST.encode(), digest.encode())
        (folder / "policy.json").write_bytes(text)
        return _policy(folder)


def _run(path):
    """A finished one gives its result again. No game is added to an earlier version's run."""
    said = io.StringIO()
    with _folder_of({RUN_FILE: path}) as out, redirect_stdout(said):
        run = saved_run(out)
        if run.result is not None:
            flags = ["--side=knight", "--method=ppo", "--opponent=random", "--budget=4000"]
            app(["train", DUEL, *flags, "--resume", f"--out={out}"], standalone_mode=False)
    return run.request, said.getvalue()


def _checkpoint(path):
    """It trains on for the round that the sample has left."""
    from wargym_training.learn.ppo.rounds import TrainerConfig
    from wargym_training.learn.ppo.trainer import PPOTrainer

    arena, logger = Arena(load_ruleset(DUEL, {}), Workers(1)), MetricsLogger()
    config = TrainerConfig(
        untrained_knight(arena.rules), ["knight"], AgentSpec.parse("random"), 500
    )
    with _folder_of({CHECKPOINT_FILE: path}) as folder:
        PPOTrainer(arena, config, SeedStream(0), logger, folder / CHECKPOINT_FILE).learn()
    return logger.rows


def untrained_knight(rules):
    playbook = Playbook(scenario="duel", sides={"knight": TACTICIAN_PRIOR})
    return Network(playbook, names_for([rules], []), {})


def play_duels(workers):
    rules = load_ruleset(DUEL, {})
    lineup, arena = lineup_of(rules, {"all": AgentSpec.parse("random")}), Arena(rules, workers)
    return [arena.play(lineup, game_seeds(seed, 5)).scores.tolist() for seed in range(6)]


def _journal(path):
    """It only saves time, so it is never refused: what is damaged must be played again."""
    with (
        _folder_of({JOURNAL_FILE: path}) as folder,
        Journal(Workers(1), folder, {"the work": "duels"}) as kept,
    ):
        scores = play_duels(kept)
    assert scores == play_duels(Workers(1))
    return scores


def _replay(path):
    replay = load_replay(path)
    draw_replay(replay, 200)
    return replay_text(replay), len(replay_page(replay))


def _crash(path):
    crash = load_crash(path)
    return play_again(crash, unstarted(crash)).counters


def _experiment(path):
    rules = load_ruleset(DUEL, {})
    experiment = load_experiment(path, rules)
    evaluation = Evaluation(rules, experiment, experiment.seed)
    evaluate(Simulator(Workers(1)), [(evaluation, 3)])
    return measurements_of(evaluation), performances_of(evaluation)


LOADERS = {
    "variant": Loader(["variant-v1.toml", "variant-zombies-v1.toml"], _variant, True),
    "mission": Loader(["mission-v1.toml"], _played, True),
    "army": Loader(["army-v1.toml"], _army, True),
    "list": Loader(["list-marines.txt", "list-orks.txt"], _army),
    "roster": Loader(["roster-1.ros", "roster-2.ros", "roster-2.rosz"], _army),
    "map": Loader(["map-v1.toml"], lambda path: _played("containment", map=path), True),
    "content": Loader(["last-stand-content.toml"], _content, True),
    "campaign": Loader(
        ["last-stand-campaign.json"], lambda path: _played("last-stand", campaign=path), True
    ),
    "policy": Loader(["policy-v1.json", "mixture-v1.json", "mixture-v2.json"], _policy),
    "plan": Loader(["plan-v1.toml"], lambda path: _policy(path, "annihilation", "red"), True),
    "network": Loader([f"{NETWORK}.json", f"{NETWORK}-{DIGEST}.safetensors"], _network),
    "run": Loader(["run-finished-v1.json", f"run-v1/{RUN_FILE}"], _run),
    "checkpoint": Loader([f"run-practised-v3/{CHECKPOINT_FILE}"], _checkpoint),
    "journal": Loader(["journal-v1.sqlite"], _journal),
    "replay": Loader(["replay-v1.json"], _replay),
    "experiment": Loader(["experiment-v1.json", "experiment-v2.json"], _experiment),
    "crash": Loader(["crash-v1.json"], _crash),
}
