"""The audit's folder, and the commands that name what is in it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wargym.core.game import start_game
from wargym.core.ruleset import Ruleset
from wargym.render.replay import Replay, replay_of
from wargym_agents.playbook.mixture import Mixture
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import build_policies, lineup_of
from wargym_training.arena.playout import play_out
from wargym_training.audit.changes import save_variant, spelt
from wargym_training.audit.experiments import Experiment
from wargym_training.audit.series import Agents


@dataclass(frozen=True)
class Dossier:
    """`ruleset_words` name the ruleset on the command line. Paths given back are in the folder."""

    folder: Path
    ruleset_words: list[str]

    def save_agent(self, agent: AgentSpec, name: str) -> str:
        path = f"policies/{name}.json"
        Mixture(members=agent.members).save(self.folder / path)
        return path

    def save_replay(
        self, rules: Ruleset, agents: Agents, seed: int, name: str
    ) -> tuple[str, Replay]:
        lineup = lineup_of(rules, agents)
        game, policies = start_game(rules, seed, True), build_policies(rules, lineup)
        play_out(game, policies)
        names = {seat: agent.name for seat, agent in zip(game.seats, lineup, strict=True)}
        replay, path = replay_of(game, names, policies), f"replays/{name}.json"
        replay.save(self.folder / path)
        return path, replay

    def save_variant(self, rules: Ruleset, name: str, note: str) -> str:
        path = f"patches/{name}.toml"
        save_variant(self.folder / path, rules, note)
        return path

    def save_experiment(
        self, experiment: Experiment, name: str, settings: Mapping[str, Any] | None = None
    ) -> str:
        """Returns the command that plays it again, under some changes of setting."""
        path = self.folder / "experiments" / f"{name}.json"
        experiment.save(path)
        sets = [
            word for pair in (settings or {}).items() for word in ("--set", spelt(dict([pair])))
        ]
        scenario, *flags = self.ruleset_words
        return shlex.join(["wargym", "reproduce", scenario, str(path), *flags, *sets])

    def agent_words(self, agents: Agents, name: str) -> list[str]:
        paths = {side: self.save_agent(agent, f"{name}-{side}") for side, agent in agents.items()}
        return [
            w for side, path in paths.items() for w in ("--agent", f"{side}={self.folder / path}")
        ]

    def match_command(self, agents: Agents, name: str, seed: int, games: int) -> str:
        words = ["wargym", "match", *self.ruleset_words, *self.agent_words(agents, name)]
        return shlex.join([*words, "--games", str(games), "--seed", str(seed), "--json"])

    def play_command(self, seat: str, agent_words: list[str]) -> str:
        return shlex.join(["wargym", "play", *self.ruleset_words, "--seat", seat, *agent_words])

    def take_over_command(self, replay: str, agent_words: list[str]) -> str:
        """A replay brings its own settings, but never code."""
        scenario, *flags = self.ruleset_words
        pairs = zip(flags[::2], flags[1::2], strict=True)
        code = [word for pair in pairs if pair[0] == "--house-rules" for word in pair]
        words = [*[scenario] * (":" in scenario), "--from", str(self.folder / replay), *code]
        return shlex.join(["wargym", "play", *words, *agent_words])
