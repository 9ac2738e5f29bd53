"""Testing a change on fresh seeds, after the players have adapted to it.

The finding's own test is the control. Whoever could refute the finding was retrained for that, and
the race has already shown the change at work with no training at all.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from wargym.core.ruleset import Ruleset
from wargym_training.audit.confirm.tested import MIN_GAMES
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import (
    Criterion,
    Experiment,
    Profile,
    agents_of,
    profile_of,
)
from wargym_training.audit.hunt.racing import adjusted
from wargym_training.audit.hunt.stage import hunt_plans
from wargym_training.audit.hunt.trials import Trials
from wargym_training.audit.patch.change import Change
from wargym_training.audit.patch.race import Race
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.retraining import TRAINING_SEEDS
from wargym_training.learn.evaluator import SeedStream

TRAINING: Final = 0.3  # of a trial's steps
MIN_RUN_GAMES: Final = 300  # with fewer, one longer training run does more than several
ADJUSTING: Final = 0.15
FIRST_LOOK: Final = 150  # games
MAX_GAMES: Final = 1_000
CLEAR_ERRORS: Final = 2.0


@dataclass(frozen=True)
class Trial:
    change: Change
    evaluation: Evaluation
    training_games: int  # in each run
    unmet: Criterion | None  # one of the finding's that has clearly fallen below its threshold
    flaws: list[str]

    @property
    def passed(self) -> bool:
        return self.unmet is not None and not self.flaws


def try_out(race: Race, finalist: Evaluation, steps: float) -> Trial:
    context, rules = race.context, finalist.rules
    sim, seeds = context.sim, context.stages.begin("Testing a change, after the players adapt")
    deadline, games_before = sim.steps + steps, sim.games
    runs = (
        TRAINING_SEEDS if sim.games_for(steps * TRAINING) >= TRAINING_SEEDS * MIN_RUN_GAMES else 1
    )
    starts = race.experiment.conditions[race.ordinary].profiles
    adapted = []
    for run in range(runs):
        start = agents_of(starts[run % len(starts)])
        retrained = context.retrainer.retrain(rules, start, seeds, steps * TRAINING / runs, run)
        adapted.append(profile_of(retrained))
    training_games = (sim.games - games_before) // runs
    experiment = _played_by(race.experiment, starts, adapted)
    experiment = _with_plan_adjusted(context, rules, experiment, seeds, steps * ADJUSTING)
    evaluation = Evaluation(rules, experiment, seeds.next_seed())
    affordable = int((deadline - sim.steps) / finalist.cost(sim))
    games = min(MAX_GAMES, max(2 * TRAINING_SEEDS, affordable))
    evaluate(sim, [(evaluation, min(games, FIRST_LOOK))])
    if not _is_settled(race, evaluation):
        evaluate(sim, [(evaluation, games)])
    unmet = _unmet_criterion(race.original, evaluation)
    flaws = list(race.flaws(evaluation, 1.0))
    return Trial(race.changes[finalist], evaluation, training_games, unmet, flaws)


def _with_plan_adjusted(
    context: AuditContext, rules: Ruleset, experiment: Experiment, seeds: SeedStream, steps: float
) -> Experiment:
    """A change that a plan gets round by waiting one more turn has mended nothing."""
    exploit, *others = experiment.conditions
    if not exploit.fixed or exploit.scenario:
        return experiment
    sim, side = context.sim, experiment.side
    trials = Trials(sim, exploit.rules(rules), agents_of(exploit.profiles[0]), side)
    agent = adjusted(trials, seeds, sim.steps + steps, context.unit)
    exploit = replace(exploit, profiles=[profile | {side: agent} for profile in exploit.profiles])
    return replace(experiment, conditions=[exploit, *others])


def _is_settled(race: Race, evaluation: Evaluation) -> bool:
    """It has clearly failed; or the flaw has clearly gone, and no new one is near."""
    if evaluation.margin(-1.0) >= 0.0 or race.flaws(evaluation, CLEAR_ERRORS + 1.0):
        return True
    return evaluation.margin(CLEAR_ERRORS + 1.0) < 0.0 and not race.flaws(evaluation, -1.0)


def next_exploit(race: Race, trial: Trial, steps: float) -> str:
    """A short hunt for plans under the changed rules, in words; nothing if none could be made."""
    evaluation, sim = trial.evaluation, race.context.sim
    agents = agents_of(evaluation.experiment.conditions[race.ordinary].profiles[0])
    games, games_before = evaluation.series[race.ordinary][0], sim.games
    changed = dataclasses.replace(
        race.context, rules=evaluation.rules, agents=agents, general=agents, games=games
    )
    for claim in hunt_plans(changed, steps).claims:
        # The best of many plans has been lucky, and a short hunt cannot tell by how much.
        seed = changed.stages.begin("Checking a plan under the changed rules").next_seed()
        check = Evaluation(changed.rules, claim.experiment.minimal(), seed)
        evaluate(sim, [(check, 2 * MIN_GAMES)])
        if check.margin() < 0.0:
            continue
        if claim.recipe == race.recipe:
            return (
                "Unconfirmed: the plan may still gain against an opponent who does not expect it."
            )
        recipe = " ".join(claim.recipe.splitlines())
        return f"Unconfirmed: with it, the {claim.side} side may gain by this plan. {recipe}"
    played = sim.games - games_before
    return f"A short search of {played:,} games found no new exploit." * bool(played)


def _played_by(experiment: Experiment, starts: list[Profile], adapted: list[Profile]) -> Experiment:
    """Each ordinary player gives way to its adapted self. A recipe, and its answer, are kept."""

    def renewed(profile: Profile, run: int) -> Profile:
        new = adapted[run % len(adapted)]
        ordinary = [side for side, own in profile.items() if own in [s[side] for s in starts]]
        return profile | {side: new[side] for side in ordinary}

    conditions = []
    for condition in experiment.conditions:
        old = condition.profiles
        profiles = [renewed(old[run % len(old)], run) for run in range(max(len(old), len(adapted)))]
        conditions.append(
            condition if condition.scenario else replace(condition, profiles=profiles)
        )
    return replace(experiment, conditions=conditions)


def _unmet_criterion(control: Evaluation, patched: Evaluation) -> Criterion | None:
    for criterion in patched.experiment.criteria:
        before, after = control.result(criterion), patched.result(criterion)
        fallen = before.mean - after.mean > CLEAR_ERRORS * math.hypot(before.error, after.error)
        if fallen and after.mean < criterion.threshold and patched.games >= MIN_GAMES:
            return criterion
    return None
