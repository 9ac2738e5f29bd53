"""What the steps of one audit share: the arena, the seeds, the budget and the folder."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Final

from wargym.api.plugins import Reference
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, Lineup, replay_game, seats_of
from wargym_training.arena.results import Floats
from wargym_training.learn.contest import Seeds
from wargym_training.learn.outside import Learner

# Shares of the budget.
PROBING: Final = 0.06
LEARNING: Final = 0.46
SEARCHING: Final = 0.10  # for stalls, over all sides
EXPLAINING: Final = 0.07  # for each policy
COUNTERING: Final = 0.06  # for each claim
SCREENING: Final = 0.006  # for each policy that is tried
CONFIRMING: Final = 0.03  # for each arm of each claim


class Study:
    """`ruleset_words` are the arguments that name the ruleset on the command line."""

    def __init__(
        self,
        arena: Arena,
        steps: int,
        seed: int,
        folder: Path,
        ruleset_words: list[str],
        announce: Callable[[str], None] = lambda text: None,
        learner: Learner | None = None,
    ) -> None:
        self.arena = arena
        self.rules = arena.rules
        self.steps = steps
        self.seed = seed
        self.seeds = Seeds(seed)
        self.folder = folder
        self.ruleset_words = ruleset_words
        self.announce = announce
        self.learner = learner
        self.are_results = type(self.rules.scenario).scores_are_results

    def games_for(self, share: float, least: int = 4) -> int:
        return max(least, int(self.steps * share / max(1.0, self.arena.steps_per_game)))

    def fresh_games(self, share: float) -> list[int]:
        return self.seeds.games(self.games_for(share))

    def smallest_effect(self, scores: Floats) -> float:
        """The least difference in score that matters: five points of win rate, or a tenth."""
        return 0.1 if self.are_results else 0.1 * max(1.0, abs(float(scores.mean())))

    def save_agent(self, agent: AgentSpec, name: str) -> str:
        """An agent spec that plays as this agent does: a bot's name, or a new file's path."""
        if isinstance(agent.source, Reference):
            return agent.name
        path = self.folder / "policies" / f"{name}.json"
        agent.source.save(path)
        return str(path)

    def match_command(self, lineup: Lineup, name: str, seed: int, games: int) -> str:
        """The command that plays `game_seeds(seed, games)` again with this line-up."""
        words = ["wargym", "match", *self.ruleset_words]
        for side in self.rules.sides:
            agent = lineup[seats_of(self.rules, side)[0]]
            words += ["--agent", f"{side}={self.save_agent(agent, f'{name}-{side}')}"]
        return shlex.join([*words, "--games", str(games), "--seed", str(seed)])

    def save_replay(self, lineup: Lineup, seed: int, name: str) -> str:
        path = Path("replays", f"{name}.json")
        replay_game(self.rules, lineup, seed).save(self.folder / path)
        return path.as_posix()
