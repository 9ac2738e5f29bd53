"""The loop: play some games, step, and again, until the budget is spent."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Final, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wargym.core.ruleset import Ruleset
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
MAX_STEPS: Final = 10
GROWTH: Final = 1.35  # of each step's games over the last one's
EFFECT: Final = 0.02  # how much score a kind of decision is expected to have left to gain
JOBS_PER_STEP: Final = 12
GAMES_PER_JOB: Final = 10, 100  # at least, and at most
JOBS_PER_FISHER: Final = 4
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
    effect: float = EFFECT,
    kinds: Sequence[str] = (),
) -> Network:
    """The games go round the matchups in turn. With `kinds`, no other decisions change."""
    rules, end = arena.rules, arena.steps + steps

    def games_left() -> int:
        return int((end - arena.steps) / (arena.steps_per_game or USUAL_GAME_STEPS))

    network = network_of(start, rules)
    if games_left() < MIN_GAMES:
        return network
    named = named_inputs(rules)
    network = ready_for(arena, network, named, matchups, seeds)
    crossed = crossed_inputs(network.names, named)
    roles = {role_of(s, network.sides) or s for matchup in matchups for s in matchup.learners}
    frozen = [at for at, kind in enumerate(network.names.kinds) if kinds and kind not in kinds]
    steppers = {r: Stepper(network.sides[r], crossed, effect, frozen) for r in sorted(roles)}

    def network_with(weights: Callable[[Stepper], Weights]) -> Network:
        learned = {role: weights(stepper) for role, stepper in steppers.items()}
        return replace(network, sides=network.sides | learned)

    for share in _shares_of_the_rest(games_left()):
        game_seeds = seeds.next_game_seeds(int(max(0, games_left()) * share))
        if not game_seeds:
            continue
        games = [(matchups[at % len(matchups)], seed) for at, seed in enumerate(game_seeds)]
        size = int(np.clip(math.ceil(len(games) / JOBS_PER_STEP), *GAMES_PER_JOB))
        playing = partial(RolloutJob, rules.recipe, network_with(Stepper.exploring), orders=orders)
        parts = [games[at : at + size] for at in range(0, len(games), size)]
        results = arena.run(
            GradientJob(playing(part), crossed, at % JOBS_PER_FISHER == 0)
            for at, part in enumerate(parts)
        )
        with threadpool_limits(1):  # or the sums would round by the number of cores
            kl = _step(steppers, results, len(games))
        network = network_with(attrgetter("weights"))
        if callback is not None:
            callback(Progress(network, _learners_scores(rules, games, results), kl))
    return network


def _learners_scores(
    rules: Ruleset, games: list[tuple[Matchup, int]], results: Sequence[Results]
) -> dict[str, float]:
    """By side, in the games where it was learning."""
    scores = {}
    for side in rules.sides:
        if any(mask := [side in matchup.learners for matchup, _ in games]):
            played = np.concatenate([part.score(seats_of(rules, side)) for part in results])
            scores[side] = float(played[mask].mean())
    return scores


def _shares_of_the_rest(games: int) -> list[float]:
    """Each step's, of the games that are left. They grow, as the plainest lessons come first."""
    sizes = GROWTH ** np.arange(np.clip(games // MIN_GAMES, 1, MAX_STEPS))
    while len(sizes) > 1 and games * sizes[0] < MIN_GAMES * sizes.sum():
        sizes = sizes[:-1]
    return [float(size / sizes[at:].sum()) for at, size in enumerate(sizes)]


def _step(steppers: dict[str, Stepper], results: Sequence[Results], games: int) -> float:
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
            kl += steppers[role].step_actor(int(kind), parts, games)
            decisions += sum(float(part["moments"][0, 0]) for part in parts)
    return kl / max(1.0, decisions)
