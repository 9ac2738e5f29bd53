"""Retraining whoever could refute a claim: to beat a frozen agent shows a flaw only in it."""

import numpy as np
from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import (
    Condition,
    Criterion,
    Experiment,
    profile_of,
)
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.retraining import (
    TRAINING_SEEDS,
    Adaptation,
    evaluator_for,
)
from wargym_training.audit.search.transfer import opponent_of
from wargym_training.learn.evaluator import SeedStream


def adapt_experiments(
    context: AuditContext, claims: list[Claim], seeds: SeedStream, steps: float
) -> list[tuple[Experiment, tuple[Adaptation, ...]]]:
    """Each claim's experiment with retrained policies, and the opponent's best responses."""
    learners = [len(_learners(context.rules, claim)) for claim in claims]
    runs = [TRAINING_SEEDS if claim.retrained else 1 for claim in claims]
    if not context.retrainer.can_train(context.rules, steps / max(1, int(np.dot(learners, runs)))):
        runs = [1] * len(claims)  # with nothing trained, more seeds would only split the games
    share = steps / max(1, int(np.dot(learners, runs)))
    return [
        _adapt(context, claim, count, seeds, share) if learning else (claim.experiment, ())
        for claim, learning, count in zip(claims, learners, runs, strict=True)
    ]


def _learners(rules: Ruleset, claim: Claim) -> dict[int, str]:
    """The side that is retrained in each condition."""
    side = claim.experiment.side
    sides = {"side": side, "rival": opponent_of(rules, side)}
    conditions = enumerate(claim.experiment.conditions)
    return {number: found for number, c in conditions if (found := sides.get(c.adapts))}


def _adapt(
    context: AuditContext, claim: Claim, runs: int, seeds: SeedStream, steps: float
) -> tuple[Experiment, tuple[Adaptation, ...]]:
    sim, side, learners = context.sim, claim.experiment.side, _learners(context.rules, claim)
    controls = {
        criterion.condition for criterion in claim.experiment.criteria if criterion.is_control
    }
    done: list[Condition] = []
    counters: list[Adaptation] = []
    for number, condition in enumerate(claim.experiment.conditions):
        rules, profiles = condition.rules(context.rules), condition.profiles
        if done and number not in controls:
            own = {side: profiles[0][side]}
            countered = replace(condition, profiles=[p | own for p in done[0].profiles])
            if condition.adapts == "as-first" or _is_as_hard(
                sim, rules, side, countered, condition, seeds, steps / 8
            ):
                profiles = countered.profiles
        if learner := learners.get(number):
            starts = [profiles[run % len(profiles)] for run in range(runs)]
            condition, profiles = replace(condition, profiles=starts), []
            orders = condition.orders if learner == side else ()
            for run, start in enumerate(starts):
                evaluator = evaluator_for(sim, rules, condition.agents(side, run), learner, orders)
                # The opponent may also turn to whatever it has learned since the claim was made.
                hints = [context.agents[learner]]
                if learner == side:
                    hints = [start[side].under(hint) for hint in claim.hints]
                adapted = context.retrainer.adapt(evaluator, start[learner], seeds, steps, hints)
                profiles.append(start | profile_of({learner: adapted.agent}))
                counters += [adapted] * (learner != side)
        done.append(replace(condition, profiles=profiles))
    return replace(claim.experiment, conditions=done), tuple(counters)


def _is_as_hard(
    sim: Simulator,
    rules: Ruleset,
    side: str,
    new: Condition,
    old: Condition,
    seeds: SeedStream,
    steps: float,
) -> bool:
    """Whether the opponent's answer to the exploit does as well as ever in another condition.

    If so it is simply better play, and to face only the exploit with it would hide the effect.
    """
    if all(profile == old.profiles[0] for profile in new.profiles):
        return True
    criteria = [Criterion("", "score", 0.0, baseline=1)]
    experiment = Experiment(side=side, conditions=[new, old], criteria=criteria)
    evaluation = Evaluation(rules, experiment, seeds.next_seed())
    evaluate(sim, [(evaluation, sim.games_for(steps, at_least=2 * TRAINING_SEEDS))])
    return evaluation.effect.mean <= evaluation.effect.error
