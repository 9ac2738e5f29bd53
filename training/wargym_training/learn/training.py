"""`wargym train`: one side's policy, against an opponent or in self-play."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Final

from wargym.api.loading import changed_settings
from wargym.core.errors import UserError
from wargym.data.files import make_folder
from wargym_agents.network.file import Network
from wargym_agents.playbook.book import Playbook, Terms
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.results import Floats
from wargym_training.learn.best_response import (
    Oracle,
    best_response,
    warm_start,
)
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.external import BUILT_IN, Learner
from wargym_training.learn.league import League
from wargym_training.learn.metrics import EVAL, EVOLVE, MetricsLogger

PSRO_ITERATIONS: Final = 2
TEST_SHARE: Final = 0.06
MAX_TEST_GAMES: Final = 4_000


@dataclass(frozen=True)
class Trained:
    playbook: Playbook
    opponent: str
    scores: Floats  # against that opponent, on seeds that training never used


@dataclass(frozen=True)
class Saved:
    policy: str  # an agent spec: the folder, unless a learner gave a spec of its own
    opponent: str
    scores: Floats
    games: int
    networks: list[str] = field(default_factory=list)  # the sides that a network was trained for


def train_playbook(
    arena: Arena,
    side: str,
    opponent: AgentSpec | None,
    steps: int,
    seed: int,
    learner: Learner | None = None,
    logger: MetricsLogger | None = None,
    advised: bool = False,
    folder: Path | None = None,
) -> Trained:
    """With no opponent both sides learn, and the playbook can then play either.

    `folder` gets the latest playbook after each generation, in case the run is cut short.
    """
    rules, seeds = arena.rules, SeedStream(seed)
    learning = steps * (1.0 - TEST_SHARE)
    provenance = provenance_of(arena, opponent, steps, seed, learner.name if learner else BUILT_IN)
    respond: Oracle = (
        learner.respond
        if learner
        else logged_response(logger or MetricsLogger(), folder, provenance)
    )
    if opponent is None and len(rules.sides) > 1:
        league = League(arena, learning, PSRO_ITERATIONS, seeds, respond, advised)
        league.run()
        evaluator = league.evaluator(side)
        sides = {name: league.strongest(name) for name in rules.sides}
    else:
        evaluator = Evaluator(arena, side, opponent or AgentSpec.parse("passive"))
        warm = warm_start(evaluator, learning, seeds, advised)
        sides = {side: respond(evaluator, warm, [], learning, seeds).terms}
    scores = final_scores(evaluator, evaluator.agent(sides[side]), steps, seeds)
    return Trained(_playbook(arena, sides, provenance), opponent_name(evaluator), scores)


def train_into(
    folder: Path,
    arena: Arena,
    side: str,
    opponent: AgentSpec | None,
    steps: int,
    seed: int,
    learner: Learner | None,
    logger: MetricsLogger | None = None,
    advised: bool = False,
) -> Saved:
    """Against a fixed opponent, a learner's agent is kept as it is, whatever its sort."""
    policy = str(folder)
    if learner:
        learner.logger = logger
    if learner is None or (opponent is None and len(arena.rules.sides) > 1):
        trained = train_playbook(
            arena, side, opponent, steps, seed, learner, logger, advised, folder
        )
        trained.playbook.save(folder)
        against, scores = trained.opponent, trained.scores
    else:
        evaluator = Evaluator(arena, side, opponent or AgentSpec.parse("passive"))
        seeds = SeedStream(seed)
        make_folder(folder)
        agent = learner.train(evaluator, steps * (1.0 - TEST_SHARE), seeds, folder)
        evaluator.play([agent], seeds.next_game_seeds(4))  # to learn what a game costs
        against, scores = opponent_name(evaluator), final_scores(evaluator, agent, steps, seeds)
        if isinstance(agent.source, Playbook):
            provenance = provenance_of(arena, opponent, steps, seed, learner.name)
            _playbook(arena, agent.source.sides, provenance).save(folder)
        else:
            policy = agent.name
    games = arena.games + (learner.env_games if learner else 0)
    if learner and logger:
        played = arena.steps + learner.env_steps
        logger.record(side, EVAL, games, played, {"score": float(scores.mean())})
    return Saved(policy, against, scores, games)


def logged_response(
    logger: MetricsLogger, folder: Path | None, provenance: dict[str, Any]
) -> Oracle:
    """`best_response`, which logs each generation and saves every side's latest playbook."""
    latest: dict[str, Terms] = {}

    def callback(evaluator: Evaluator, score: float, terms: Terms) -> None:
        arena, latest[evaluator.side] = evaluator.arena, terms
        logger.record(evaluator.side, EVOLVE, arena.games, arena.steps, {"score": score})
        save_interim(folder, _playbook(arena, latest, provenance))

    return partial(best_response, callback=callback)


def save_interim(folder: Path | None, policy: Playbook | Network) -> None:
    """On Windows this fails while another program reads the file. The next save makes it good."""
    if folder is not None:
        with suppress(UserError):
            policy.save(folder)


def final_scores(evaluator: Evaluator, agent: AgentSpec, steps: float, seeds: SeedStream) -> Floats:
    games = min(MAX_TEST_GAMES, evaluator.games_for(steps * TEST_SHARE))
    return evaluator.values([agent], seeds.next_game_seeds(games))[0]


def opponent_name(evaluator: Evaluator) -> str:
    return evaluator.opponent.name if len(evaluator.rules.sides) > 1 else "the written behaviour"


def _playbook(arena: Arena, sides: dict[str, Terms], provenance: dict[str, Any]) -> Playbook:
    return Playbook(scenario=arena.rules.name, sides=sides, training=provenance)


def provenance_of(
    arena: Arena, opponent: AgentSpec | None, steps: int, seed: int, method: str
) -> dict[str, Any]:
    return {
        "method": method,
        "seed": seed,
        "steps": steps,
        "opponent": opponent.name if opponent else "self-play",
        "settings": changed_settings(arena.rules),
        "house_rules": arena.rules.recipe.house_fingerprints(),
    }
