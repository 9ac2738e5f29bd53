"""The loop: play some games, step, and again, until the budget is spent."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wargym_agents.network.file import Network, unpack_arrays
from wargym_agents.network.player import role_of
from wargym_agents.network.weights import Weights
from wargym_agents.orders import Orders
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, seats_of
from wargym_training.arena.results import Results
from wargym_training.learn.adaptation.statistics import CRITIC, GradientJob, Learned
from wargym_training.learn.adaptation.steps import Stepper, crossed_inputs
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.experience.rollouts import Matchup, RolloutJob
from wargym_training.learn.experience.starting import named_inputs, network_of, ready_for

MIN_GAMES: Final = 40  # with fewer it changes nothing
FEW_GAMES: Final = 3_000  # a run of so many takes steps of 0.7 times the full size
GAMES_PER_STEP: Final = 300
MIN_STEPS: Final = 8  # if there are the games for it, as one step cannot reverse a habit
MAX_STEPS: Final = 40
JOBS_PER_STEP: Final = 12
GAMES_PER_JOB: Final = 10, 100  # at least, and at most
FISHER_JOBS: Final = 3  # of each step's
USUAL_GAME_STEPS: Final = 300.0  # until a game has been played


class Progress(NamedTuple):
    """After a step. `scores` is by side, in the games that the step learned from."""

    network: Network
    scores: dict[str, float]
    kl: float


Callback = Callable[[Progress], None]


def adapt(
    evaluator: Evaluator,
    start: AgentSpec,
    steps: float,
    seeds: SeedStream,
    callback: Callback | None = None,
) -> Network:
    """`start` is `pretrained` or a network. The side learns against the evaluator's opponent.

    The result plays whatever `start` plays, so under other rules and on other sides too.
    """
    matchups = [Matchup((evaluator.side,), evaluator.opponent)]
    return adapt_in(evaluator.arena, start, matchups, evaluator.orders, steps, seeds, callback)


def adapt_all(
    arena: Arena,
    start: AgentSpec,
    steps: float,
    seeds: SeedStream,
    callback: Callback | None = None,
) -> Network:
    """Every side learns: in half the games against itself, and else against `start` or the bot."""
    sides = arena.rules.sides
    rivals = [start, AgentSpec.parse("tactician")] if len(sides) > 1 else []
    matchups = [Matchup((side,), rival) for rival in rivals for side in sides]
    matchups += [Matchup(tuple(sides), None)] * max(1, len(matchups))
    return adapt_in(arena, start, matchups, (), steps, seeds, callback)


def adapt_in(
    arena: Arena,
    start: AgentSpec,
    matchups: list[Matchup],
    orders: Orders,
    steps: float,
    seeds: SeedStream,
    callback: Callback | None,
) -> Network:
    """The games go round the matchups in turn."""
    rules, end = arena.rules, arena.steps + steps

    def games_left() -> int:
        return int((end - arena.steps) / (arena.steps_per_game or USUAL_GAME_STEPS))

    network = network_of(start, rules)
    if games_left() < MIN_GAMES:
        return network
    network = ready_for(arena, network, matchups, seeds)
    crossed = crossed_inputs(network.names, named_inputs(rules))
    sides = list(dict.fromkeys(side for matchup in matchups for side in matchup.learners))
    roles = {role_of(side, network.sides) or side for side in sides}
    steppers = {role: Stepper(network.sides[role], crossed) for role in sorted(roles)}
    total = max(0, games_left())
    n_steps = max(1, min(MIN_STEPS, total // MIN_GAMES), min(MAX_STEPS, total // GAMES_PER_STEP))
    for left in range(n_steps, 0, -1):
        network = replace(
            network, sides=network.sides | {r: s.weights for r, s in steppers.items()}
        )
        game_seeds = seeds.next_game_seeds(max(0, games_left()) // left)
        if not game_seeds:
            break
        games = [(matchups[at % len(matchups)], seed) for at, seed in enumerate(game_seeds)]
        size = int(np.clip(math.ceil(len(games) / JOBS_PER_STEP), *GAMES_PER_JOB))
        parts = [games[at : at + size] for at in range(0, len(games), size)]
        results = arena.run(
            GradientJob(RolloutJob(rules.recipe, network, part, orders), crossed, at < FISHER_JOBS)
            for at, part in enumerate(parts)
        )
        share = math.sqrt(len(games) / (total + FEW_GAMES))
        with threadpool_limits(1):  # or the sums would round by the number of cores
            kl = _step(steppers, results, share)
        network = replace(
            network, sides=network.sides | {r: s.weights for r, s in steppers.items()}
        )
        if callback is not None:
            played = Results.joined(results)
            learning = {s: [s in matchup.learners for matchup, _ in games] for s in sides}
            scores = {
                side: float(played.score(seats_of(rules, side))[mask].mean())
                for side, mask in learning.items()
                if any(mask)
            }
            callback(Progress(network, scores, kl))
    return network


def _step(steppers: dict[str, Stepper], results: Sequence[Results], share: float) -> float:
    """Returns the mean KL divergence of a decision."""
    sums: dict[str, list[Weights]] = {}
    for part in results:
        assert isinstance(part, Learned)
        for name, group in unpack_arrays(part.sums, "A job's result").items():
            sums.setdefault(name, []).append(group)
    for stepper in steppers.values():
        stepper.begin_step()
    kl = decisions = 0.0
    for name, parts in sorted(sums.items()):
        kind, _, role = name.partition(" ")
        if kind == CRITIC:
            steppers[role].step_critic(parts)
        else:
            kl += steppers[role].step_actor(int(kind), parts, share)
            decisions += sum(float(part["inputs"][0]) for part in parts)
    return kl / max(1.0, decisions)
