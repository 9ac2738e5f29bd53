"""How fast a scenario runs on one core, under random legal choices."""

import random
import time
from collections.abc import Callable, Sequence
from typing import Any, Final, cast

import numpy as np

from wargym.api.build import COMPILED
from wargym.api.environments.aec import WargymEnv
from wargym.api.environments.batch import Batch
from wargym.core.decisions import MAX_OPTIONS, Decision
from wargym.core.game import Game
from wargym.core.ruleset import Ruleset
from wargym.core.running.starting import start_game

BATCH: Final = 8  # with more games, their boards crowd one another out of the processor's cache
BURST_STEPS: Final = 16
REPEATS: Final = 3
CLONE_GAMES: Final = 10
Burst = Callable[[], Sequence[float]]  # it plays for a moment, and counts what it did


def rate(burst: Burst, seconds: float) -> list[float]:
    """The median, over a few windows of CPU time, of each thing that `burst` counts per second."""
    burst()
    windows = []
    for _ in range(REPEATS):
        start = time.process_time()
        counts = np.array(burst(), dtype=float)
        while time.process_time() - start < seconds:
            counts += burst()
        windows.append(counts / (time.process_time() - start))
    return [float(value) for value in np.median(windows, axis=0)]


def batch_burst(rules: Ruleset, seed: int, observation: str = "compact") -> Burst:
    """It counts decisions, model actions and games, and builds every observation."""
    batch = Batch(rules, BATCH, seed, illegal="raise", observation=observation)
    # Put the games out of step, as they are in a long run, so that every phase is timed.
    choose = random.Random(seed)
    lengths = [len(_positions(rules, seed + number)) for number in range(3)]
    for row, game in enumerate(batch.games):
        for _ in range(choose.randrange(max(1, sum(lengths) // len(lengths)))):
            before = game.clone()
            game.pick(choose.randrange(len(cast(Decision, game.decision).options)))
            if game.over:
                batch.games[row] = before
                break
    masks, draw = batch.reset().masks, choose.random
    rows = [(row * MAX_OPTIONS, (row + 1) * MAX_OPTIONS) for row in range(BATCH)]

    def burst() -> list[float]:
        nonlocal masks
        models, games = batch.model_actions, 0
        for _ in range(BURST_STEPS):
            # On so few rows, plain Python chooses sooner than NumPy's calls would.
            flags = masks.tobytes()
            step = batch.step([int(draw() * flags.count(1, *row)) for row in rows])
            masks, games = step.masks, games + len(step.finished)
        return [BATCH * BURST_STEPS, batch.model_actions - models, games]

    return burst


def aec_burst(rules: Ruleset, seed: int, observation: str = "compact") -> Burst:
    env = WargymEnv(rules, illegal="raise", observation=observation)
    env.reset(seed=seed)
    choose = random.Random(seed)

    def burst() -> list[float]:
        count = 0
        env.reset()
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated or seen is None:
                env.step(None)
                continue
            legal = seen["action_mask"].nonzero()[0]
            env.step(int(legal[choose.randrange(len(legal))]))
            count += 1
        return [count]

    return burst


def _positions(rules: Ruleset, seed: int) -> list[Game]:
    game, choose, positions = start_game(rules, seed), random.Random(seed), []
    while game.decision is not None:
        positions.append(game.clone())
        game.pick(choose.randrange(len(game.decision.options)))
    return positions


def clone_microseconds(rules: Ruleset, seed: int, seconds: float) -> float:
    """To clone and free a game, over every position of some random games."""
    positions = [game for number in range(CLONE_GAMES) for game in _positions(rules, seed + number)]

    def burst() -> list[float]:
        for game in positions:
            game.clone()
        return [len(positions)]

    return 1e6 / rate(burst, seconds / 4)[0]


def bench(rules: Ruleset, seed: int, seconds: float) -> dict[str, Any]:
    decisions, model_actions, games = rate(batch_burst(rules, seed), seconds)
    return {
        "scenario": rules.name,
        "compiled": COMPILED,
        "decisions_per_s": round(decisions),
        "model_actions_per_s": round(model_actions),
        "games_per_s": round(games, 1),
        "aec_decisions_per_s": round(rate(aec_burst(rules, seed), seconds)[0]),
        "clone_us": round(clone_microseconds(rules, seed, seconds), 2),
    }
