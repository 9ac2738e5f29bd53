"""Claims are screened, the few best are fixed, and those are tested together on fresh seeds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from msgspec.structs import replace

from wargym.api.loading import with_settings
from wargym.core.ruleset import Ruleset
from wargym_training.arena.stats import holm
from wargym_training.audit.case import Case, Claim
from wargym_training.audit.depth import ADAPTING, BLAMING, CONFIRMING, GLANCE, SCREENING
from wargym_training.audit.experiments import Arm, Experiment, Test, agents_of, cast_of
from wargym_training.audit.retraining import TRAINING_SEEDS, Adapted, adapt, contest_of
from wargym_training.audit.study import Study
from wargym_training.audit.trials import Trial, play

SIGNIFICANCE: Final = 0.05
SURE: Final = 3.6  # errors between an effect and its floor, for a test that seldom misses it
FEWEST: Final = 30  # games in an arm, for a claim to be confirmed
GAMES: Final = (150, 4_000)  # the least and the most that a claim asks for
MOST_SCREENED: Final = 600
MOST_LEADS: Final = 6


@dataclass(frozen=True)
class Judged:
    """A claim with no `p_value` had a first look, but no test."""

    claim: Claim
    trial: Trial
    p_value: float | None = None
    answers: tuple[Adapted, ...] = ()  # the opponent's, to the exploit

    @property
    def confirmed(self) -> bool:
        significant = self.p_value is not None and self.p_value < SIGNIFICANCE
        return significant and self.trial.strength() >= 0.0 and self.trial.effect.games >= FEWEST


def judge(case: Case, claims: list[Claim]) -> list[Judged]:
    """The confirmed claims, the most serious first; and then the leads."""
    study = case.study
    study.stage("Screening the claims")
    chosen, passed_over = _choose(case, _screen(case, claims))
    study.stage("Confirming: letting each side adapt")
    trainings = sum(len(_adapting(case, look.claim)) * _runs(look.claim) for look in chosen)
    adapted = [
        _adapt(case, look.claim, study.steps * ADAPTING / max(1, trainings)) for look in chosen
    ]
    study.stage("Confirming on fresh games")
    seed = study.seeds.fresh()
    trials = [Trial(case.rules, experiment, seed) for experiment, _ in adapted]
    play(study, zip(trials, _game_counts(case, chosen), strict=True))
    p_values = holm([trial.p_value for trial in trials])
    tested = [
        Judged(look.claim, trial, p_value, answers)
        for look, trial, p_value, (_, answers) in zip(
            chosen, trials, p_values, adapted, strict=True
        )
    ]
    return _in_order(tested + passed_over[:MOST_LEADS], case.rules.sides)


def _in_order(judged: list[Judged], sides: Sequence[str]) -> list[Judged]:
    """What holds for both sides is listed together, by side, so that luck cannot swap the two."""
    twins: dict[object, list[Judged]] = {}
    for one in sorted(judged, key=lambda j: (not j.confirmed, j.claim.seriousness(j.trial))):
        twins.setdefault((one.confirmed, one.claim.kind, *one.claim.subject), []).append(one)
    return [
        one
        for group in twins.values()
        for one in sorted(group, key=lambda j: sides.index(j.claim.experiment.side))
    ]


def _screen(case: Case, claims: list[Claim]) -> list[Judged]:
    """A first look on fresh seeds, since whatever a search picks looks better than it is."""
    study, seed = case.study, case.study.seeds.fresh()
    looks = [Judged(c, Trial(case.rules, c.experiment.tested(), seed)) for c in claims]
    for grace in (1.0, 0.5):  # in errors
        # One that is already clear needs no second look.
        unsure = [
            look.trial for look in looks if not look.trial.games or look.trial.strength(-3) < 0
        ]
        cost = sum(trial.cost(study) for trial in unsure)
        more = max(4, int(study.steps * SCREENING / 2 / max(1.0, cost)))
        play(study, [(trial, min(MOST_SCREENED, trial.games + more)) for trial in unsure])
        looks = [look for look in looks if look.trial.strength(grace) >= 0.0]
    return looks


def _choose(case: Case, looks: list[Judged]) -> tuple[list[Judged], list[Judged]]:
    """The best of each kind comes before the second best of any. The rest become leads."""
    ranked = sorted(
        looks, key=lambda one: (one.trial.strength() < 0, one.claim.seriousness(one.trial))
    )
    seen: Counter[object] = Counter()
    places = {}
    for number, look in enumerate(ranked):
        claim = look.claim
        same = (claim.kind, claim.side, claim.title)
        if not seen[same]:
            doubtful = claim.minor(look.trial) or look.trial.strength() < 0
            places[number] = (doubtful, seen[claim.kind], number)
        seen.update([same, claim.kind])
    chosen: list[Judged] = []
    rest: list[Judged] = []
    for look in (ranked[number] for number in sorted(places, key=places.__getitem__)):
        retrained = sum(one.claim.retrained for one in [*chosen, look])
        fits = len(chosen) < case.depth.claims and retrained <= case.depth.restrictions
        (chosen if fits else rest).append(look)
    return chosen, [look for look in rest if look.trial.strength() >= 0]


def _runs(claim: Claim) -> int:
    return TRAINING_SEEDS if claim.retrained else 1


def _adapting(case: Case, claim: Claim) -> dict[int, str]:
    """Who is retrained in each arm."""
    side = claim.experiment.side
    who = {"side": side, "rival": case.study.rival(side)}
    arms = enumerate(claim.experiment.arms)
    return {number: found for number, arm in arms if (found := who.get(arm.adapts))}


def _adapt(case: Case, claim: Claim, steps: float) -> tuple[Experiment, tuple[Adapted, ...]]:
    """Beating a frozen agent shows a flaw in that agent, and not in the rules."""
    study, side, adapting = case.study, claim.experiment.side, _adapting(case, claim)
    arms: list[Arm] = []
    answers: list[Adapted] = []
    for number, arm in enumerate(claim.experiment.arms):
        rules, casts = with_settings(case.rules, arm.settings), arm.casts
        if arms:
            answered = replace(arm, casts=[cast | {side: casts[0][side]} for cast in arms[0].casts])
            if arm.adapts == "as-first" or _is_as_hard(study, rules, side, answered, arm, steps):
                casts = answered.casts
        if who := adapting.get(number):
            arm = replace(arm, casts=[casts[run % len(casts)] for run in range(_runs(claim))])
            orders, roster, casts = arm.orders * (who == side), case.league.roster(who), []
            for run, cast in enumerate(arm.casts):
                contest = contest_of(study, rules, arm.agents(side, run), who, orders)
                hints = claim.hints if who == side else ()
                adapted = adapt(study, contest, roster, agents_of(cast)[who], steps, hints)
                casts.append(cast | cast_of({who: adapted.agent}))
                answers += [adapted] * (who != side)
        arms.append(replace(arm, casts=casts))
    return replace(claim.experiment, arms=arms), tuple(answers)


def _is_as_hard(study: Study, rules: Ruleset, side: str, new: Arm, old: Arm, steps: float) -> bool:
    """Whether the opponent's answer to the exploit does as well as ever against another arm.

    If so it is simply better play, and to face only the exploit with it would hide the effect.
    """
    if all(cast == old.casts[0] for cast in new.casts):
        return True
    experiment = Experiment(side=side, arms=[new, old], tests=[Test("", "score", 0.0, less=1)])
    trial = Trial(rules, experiment, study.seeds.fresh())
    play(study, [(trial, max(2 * TRAINING_SEEDS, int(steps / 8 / study.cost)))])
    return trial.effect.mean <= trial.effect.error


def _game_counts(case: Case, looks: list[Judged]) -> list[int]:
    """Fixed before the test: what each claim's first look says that it needs, within the budget."""
    study = case.study
    needs = []
    for look in looks:
        results = [(look.trial.result(t), t.floor) for t in look.trial.experiment.tests]
        shortfalls = [
            (SURE * found.error / max(found.mean - floor - found.error / 2, 1e-6)) ** 2
            for found, floor in results
            if floor is not None
        ]
        needs.append(float(np.clip(max(shortfalls) * look.trial.games, *GAMES)))
    shown = [len(look.claim.experiment.arms) - len(look.trial.arms) for look in looks]
    costs = [look.trial.cost(study) + n * study.cost for look, n in zip(looks, shown, strict=True)]
    left = 1.0 - BLAMING - 6 * GLANCE - study.spent / study.steps
    steps = study.steps * float(np.clip(left, *CONFIRMING))
    # The cheapest are served first, so that one hard claim cannot starve the easy ones.
    counts = [0] * len(looks)
    order = sorted(range(len(looks)), key=lambda number: needs[number] * costs[number])
    spare = min(4.0, max(1.0, steps / max(1.0, float(np.dot(needs, costs)))))
    for done, number in enumerate(order):
        fair = steps / costs[number] / (1 if spare > 1.0 else len(order) - done)
        counts[number] = max(4, int(min(needs[number] * spare, fair, GAMES[1])))
        steps -= counts[number] * costs[number]
    return counts
