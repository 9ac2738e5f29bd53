"""The audit's folder, and the commands that name what is in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Final

from msgspec.structs import replace

import wargym
from wargym.core.ruleset import Ruleset
from wargym.data.files import to_json, write_atomically
from wargym.data.shell import command_line
from wargym.render.replay import Replay
from wargym_agents.playbook.mixture import Mixture
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import lineup_of, replay_game
from wargym_training.arena.fingerprint import fingerprint
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.games.experiments import stored_form
from wargym_training.audit.games.series import Agents
from wargym_training.audit.games.stored_policies import storable_members

FINDINGS_FILE: Final = "findings.json"
REPORT_FILE: Final = "report.html"
OUTPUT_FILES: Final = [
    *[FINDINGS_FILE, REPORT_FILE],
    *[
        "policies/*.json",
        "policies/*.toml",
        "armies/*.toml",
        "replays/*.json",
        "experiments/*.json",
    ],
    *["patches/*.toml", "patches/*.py", "patches/*/*.toml"],
]


@dataclass(frozen=True)
class OutputFolder:
    """`ruleset_words` name the ruleset on the command line. Paths given back are in the folder."""

    path: Path
    ruleset_words: list[str]

    def save_agent(self, agent: AgentSpec, name: str) -> str:
        path = f"policies/{name}.json"
        Mixture(members=storable_members(agent)[0]).save(self.path / path)
        return path

    def save_replay(
        self, rules: Ruleset, agents: Agents, seed: int, name: str
    ) -> tuple[str, Replay]:
        replay, path = replay_game(rules, lineup_of(rules, agents), seed), f"replays/{name}.json"
        replay.save(self.path / path)
        return path, replay

    def save_experiment(self, evaluation: Evaluation, name: str) -> str:
        """Returns the command that plays it again."""
        path = self.path / "experiments" / f"{name}.json"
        experiment = replace(
            stored_form(evaluation.experiment),
            wargym_version=wargym.__version__,
            fingerprint=fingerprint(evaluation.rules),
        )
        write_atomically(path, to_json(experiment, indent=0))
        policies = [p for c in experiment.conditions for cast in c.profiles for p in cast.values()]
        bots = dict.fromkeys(spec for policy in policies for spec in policy.bots.values())
        scenario, *flags = self.ruleset_words
        flags += [word for spec in bots for word in ("--agent", spec)]
        return command_line(["wargym", "reproduce", scenario, str(path), *flags])

    def agent_words(self, agents: Agents, name: str) -> list[str]:
        paths = {side: self.save_agent(agent, f"{name}-{side}") for side, agent in agents.items()}
        return [
            w for side, path in paths.items() for w in ("--agent", f"{side}={self.path / path}")
        ]

    def match_command(self, agents: Agents, name: str, seed: int, games: int) -> str:
        words = ["wargym", "match", *self.ruleset_words, *self.agent_words(agents, name)]
        return command_line([*words, "--games", str(games), "--seed", str(seed), "--json"])

    def play_command(self, seat: str, agent_words: list[str]) -> str:
        return command_line(["wargym", "play", *self.ruleset_words, "--seat", seat, *agent_words])

    def take_over_command(self, replay: str, agent_words: list[str]) -> str:
        """A replay brings its own settings, but never code."""
        scenario, *flags = self.ruleset_words
        pairs = zip(flags[::2], flags[1::2], strict=True)
        code = [word for pair in pairs if pair[0] == "--house-rules" for word in pair]
        words = [*[scenario] * (":" in scenario), "--from", str(self.path / replay), *code]
        return command_line(["wargym", "play", *words, *agent_words])
