"""Claims are screened, the best few are chosen, and those are tested together on fresh seeds.

The test is group sequential, with Haybittle and Peto's boundary: a claim stops early only on
overwhelming evidence or for futility, so the last look keeps nearly its nominal level.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Final

from wargym_training.arena.stats import holm
from wargym_training.audit.budget import RETRAINING_SHARE, SCREENING_SHARE, Preset
from wargym_training.audit.confirm.adaptation import adapt_experiments
from wargym_training.audit.confirm.merging import merge_twins, mirrored_plans
from wargym_training.audit.confirm.tested import MIN_GAMES, TestedClaim
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.search.context import AuditContext

SCREENING_GAMES: Final = (8, 100)  # in each of its two rounds: the least and the most
LOOKS: Final = (120, 300, 800, 2_000)  # games in each condition, at most
OVERWHELMING: Final = 0.0005  # a p-value
CLEAR_ERRORS: Final = 2.0
MAX_LEADS: Final = 4


@dataclass(frozen=True)
class Confirmation:
    claims: list[TestedClaim]  # the confirmed ones, the most serious first; and then the leads
    warnings: list[str]  # one for each claim that was dropped, as our bots could explain it


def confirm_claims(context: AuditContext, claims: list[Claim], steps: float) -> Confirmation:
    """`steps` are for the test itself. Screening and retraining have their own shares."""
    sim, rules, stages, config = context.sim, context.rules, context.stages, context.config
    seed, claims = stages.begin("Screening the claims").next_seed(), list(claims)
    claims += mirrored_plans(rules, claims)
    first_looks = [TestedClaim(c, Evaluation(rules, c.experiment.minimal(), seed)) for c in claims]
    screened = _screen(sim, first_looks, config.search_steps * SCREENING_SHARE)
    chosen, untested = _choose(merge_twins(rules, screened, -1.0), config.preset)

    seeds = stages.begin("Confirming: letting each side adapt")
    training = config.search_steps * RETRAINING_SHARE
    adapted = adapt_experiments(context, [one.claim for one in chosen], seeds, training)

    seed = stages.begin("Confirming on fresh games").next_seed()
    evaluations = [Evaluation(rules, experiment, seed) for experiment, _ in adapted]
    play_until_clear(sim, evaluations, steps)
    p_values = holm([evaluation.p_value for evaluation in evaluations])

    kept, warnings = [], []
    for one, evaluation, p, (_, counters) in zip(
        chosen, evaluations, p_values, adapted, strict=True
    ):
        if warning := skill_gap(one.claim, evaluation):
            warnings.append(warning)
        elif not one.claim.as_designed(evaluation):
            kept.append(replace(one, evaluation=evaluation, p_value=p, counters=counters))
    kept.sort(key=lambda one: one.claim.sort_key(one.evaluation))
    leads = [one for one in kept + untested if not one.confirmed and _is_a_lead(one)]
    confirmed = [one for one in kept if one.confirmed]
    merged = merge_twins(rules, confirmed + leads[:MAX_LEADS], 1.0)
    return Confirmation(merged, list(dict.fromkeys(warnings)))


def _screen(sim: Simulator, alive: list[TestedClaim], steps: float) -> list[TestedClaim]:
    """A first look on fresh seeds, against the winner's curse: a search overrates what it picks.

    Returns those that may yet hold, the most serious first.
    """
    for allowance in (1.0, 0.5):  # in standard errors
        evaluations = [one.evaluation for one in alive]
        unsure = [e for e in evaluations if not e.games or e.margin(-CLEAR_ERRORS) < 0]
        more = int(steps / 2 / max(1.0, sum(e.cost(sim) for e in unsure)))
        more = min(max(more, SCREENING_GAMES[0]), SCREENING_GAMES[1])
        evaluate(sim, [(e, e.games + more) for e in unsure])
        # A plan has already gained on fresh seeds, and so gets a standard error more.
        alive = [
            one
            for one in alive
            if one.evaluation.margin(allowance + (one.claim.kind == "plan")) >= 0.0
        ]
    # A handful of games cannot show that nobody wins without an option.
    alive = [
        one
        for one in alive
        if one.evaluation.games < MIN_GAMES or not one.claim.as_designed(one.evaluation)
    ]
    return sorted(
        alive, key=lambda one: (one.evaluation.margin() < 0, one.claim.sort_key(one.evaluation))
    )


def _choose(
    ranked: list[TestedClaim], preset: Preset
) -> tuple[list[TestedClaim], list[TestedClaim]]:
    """Those to test, and the rest. The best of each kind comes before the second best of any."""
    seen: Counter[str] = Counter()
    places = []
    for number, one in enumerate(ranked):
        places.append((one.evaluation.margin() < 0, seen[one.claim.kind], number))
        seen[one.claim.kind] += 1
    chosen: list[TestedClaim] = []
    rest: list[TestedClaim] = []
    for one in (ranked[number] for _, _, number in sorted(places)):
        retrained = sum(other.claim.retrained for other in [*chosen, one])
        fits = len(chosen) < preset.max_claims and retrained <= preset.max_retrained
        (chosen if fits else rest).append(one)
    return chosen, rest


def play_until_clear(sim: Simulator, tests: list[Evaluation], steps: float) -> None:
    """Each look shares out some of the steps left, equally among the tests still open."""
    deadline, running = sim.steps + steps, tests
    for look, most in enumerate(LOOKS):
        last = look == len(LOOKS) - 1
        share = (deadline - sim.steps) / (1 if last else 2) / max(1, len(running))
        least = MIN_GAMES + 6 if look == 0 else 0  # a few games are drawn, and so do not count
        more = [max(least, int(share / test.cost(sim))) for test in running]
        evaluate(sim, [(t, min(most, t.games + n)) for t, n in zip(running, more, strict=True)])
        running = [test for test in running if not _is_clear(test)]


def _is_clear(test: Evaluation) -> bool:
    holds = test.p_value < OVERWHELMING and test.margin(-1.0) >= 0.0
    return (holds and test.effect.games >= LOOKS[0] / 2) or test.margin(CLEAR_ERRORS) < 0.0


def _is_a_lead(one: TestedClaim) -> bool:
    """Its figures point the right way, are about large enough, and are of more than a few games.

    An imbalance is never a lead, since a reader would take that side for the favourite.
    """
    evaluation = one.evaluation
    results = [(evaluation.result(c), c.null) for c in evaluation.experiment.criteria]
    leans = all(null is None or found.mean - found.error > null for found, null in results)
    is_enough = evaluation.effect.games >= MIN_GAMES and evaluation.margin(0.5) >= 0.0
    return one.claim.kind != "lopsided" and leans and is_enough


def skill_gap(claim: Claim, evaluation: Evaluation) -> str:
    """A warning, if our own players could explain the result; then it is not reported.

    It names no side, since a reader would take that side for the favourite.
    """
    if claim.kind == "trivial" and evaluation.effect.interval[0] > 0:
        return "A tiny fixed policy beat the best players found, so they play these rules badly."
    controls = [c for c in evaluation.experiment.criteria if c.is_control]
    is_uneven = evaluation.effect.interval[0] > 0
    if is_uneven and any(evaluation.result(c).mean < c.threshold for c in controls):
        return (
            "The best players found gave uneven results, but not with the same policy on both "
            "sides, or not between the scripted bots. That may be about the players, so it is not "
            "reported as a flaw in the rules."
        )
    return ""
