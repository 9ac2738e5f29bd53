"""`inversion`: more of a penalty helps its victim, or more of a bonus hurts."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from wargym.core.errors import UserError
from wargym.core.settings import Number, Whole
from wargym_training.audit.case import Case, Claim
from wargym_training.audit.census import RECENT
from wargym_training.audit.depth import INVERTING
from wargym_training.audit.experiments import Experiment, Test
from wargym_training.audit.origins import owners, recent_rules
from wargym_training.audit.trials import Trial, race
from wargym_training.audit.words import AS_USUAL

PENALTY_WORDS: Final = {"penalty", "cost"}
BONUS_WORDS: Final = {"bonus"}
FROM_NOTHING: Final = 5
PROPOSED: Final = 2


def intents(case: Case) -> Iterator[tuple[str, str, bool]]:
    """Each setting whose purpose is known, the side that it is for, and whether it is a penalty.

    The scenario declares them. Failing that the name must say so, and must either name the side
    or belong to a rule whose options only that side is offered.
    """
    rules, about = case.rules, type(case.rules.scenario)
    known = set()
    for table in (about.penalties, about.bonuses):
        for side, names in table.items():
            known |= set(names.split())
            yield from ((name, side, table is about.penalties) for name in names.split())
    offered = {side: {a.tag for a in e.census.actions} for side, e in case.explorers.items()}
    for name in rules.declared:
        words = set(name.split("_"))
        if name not in known and words & (PENALTY_WORDS | BONUS_WORDS):
            tags = {tag.name for id in owners(rules, name) for tag in rules.by_id[id].tags}
            sides = [s for s in offered if s in words] or [s for s in offered if offered[s] & tags]
            if len(sides) == 1:
                yield name, sides[0], bool(words & PENALTY_WORDS)


def inversion_claims(case: Case) -> list[Claim]:
    study, rules, recent = case.study, case.rules, recent_rules(case.rules)
    study.stage("Searching: do bonuses help, and penalties hurt?")
    seed, claims = study.seeds.fresh(), {}
    for name, side, is_penalty in intents(case):
        setting, ids = rules.declared.get(name), owners(rules, name)
        idle = ids and not any(study.fired[rules.by_id[id].slot] for id in ids)
        if isinstance(setting, Whole | Number) and side in case.explorers and not idle:
            if rules.settings[name] is not None:
                claim = _claim(case, setting, side, is_penalty, bool(recent.intersection(ids)))
                with suppress(UserError):  # a value may not go with the other settings
                    claims[Trial(rules, claim.experiment, seed)] = claim
    trials = sorted(claims, key=lambda trial: -claims[trial].interest)

    def merit(trial: Trial) -> float:
        return trial.effect.mean + trial.effect.error * (1.0 + claims[trial].interest / 2)

    best = race(study, trials, merit, study.steps * INVERTING)[:PROPOSED]
    return [claims[t] for t in best if t.strength() >= 0 and t.effect.mean > t.effect.error]


def _claim(case: Case, setting: Whole | Number, side: str, is_penalty: bool, recent: bool) -> Claim:
    name, value = setting.name, case.rules.settings[setting.name]
    low = type(value)(max(setting.low, value / 2))
    high = type(value)(min(setting.high, max(2 * value, value + 2) if value else FROM_NOTHING))
    harsh, kind = (high, low) if is_penalty else (low, high)
    meant, does = ("hinder", "helps") if is_penalty else ("help", "hurts")
    measure = f"mean score at {name}={harsh:g}, less that at {name}={kind:g}"
    return Claim(
        "inversion",
        side,
        f"A higher {name} is meant to {meant} the {side} side, and {does} it.",
        Experiment(
            side=side,
            arms=[
                case.arm(f"{name}={harsh:g}", side, settings={name: harsh}, adapts="rival"),
                case.arm(f"{name}={kind:g}", side, settings={name: kind}, adapts="side"),
            ],
            tests=[Test(measure, "score", case.study.smallest * case.depth.caution, less=1)],
        ),
        lambda trial: (
            f"At {name}={harsh:g}, which should be the worse for it, it {trial.showing()}; at "
            f"{kind:g} it {trial.showing(1)}. That is a gap in score of {trial.effect.words()} "
            f"over {trial.games:,} paired games. The setting is: {setting.text}"
        ),
        f"Agree to {name}={harsh:g} in place of {kind:g}, as if it were a handicap.\n{AS_USUAL}",
        [name],
        retrained=True,
        interest=RECENT * recent,
    )
