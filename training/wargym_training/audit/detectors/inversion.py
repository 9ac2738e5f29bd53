"""`inversion`: more of a penalty helps its victim, or more of a bonus hurts."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Final

from wargym.core.errors import UserError
from wargym.core.settings import Number, Whole
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.games.evaluation import Evaluation, successive_halving
from wargym_training.audit.games.experiments import Criterion, Experiment
from wargym_training.audit.ruleset.provenance import owners, recent_rules
from wargym_training.audit.ruleset.wording import AS_USUAL
from wargym_training.audit.search.action_stats import RECENT
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.restricted_play import RestrictedPlay

PENALTY_WORDS: Final = {"penalty", "cost"}
BONUS_WORDS: Final = {"bonus"}
FROM_NOTHING: Final = 5
PROPOSED: Final = 2


def intents(
    context: AuditContext, restricted: Mapping[str, RestrictedPlay]
) -> Iterator[tuple[str, str, bool]]:
    """Each setting whose purpose is known, the side that it is for, and whether it is a penalty.

    The scenario declares them. Failing that the name must say so, and must either name the side
    or belong to a rule whose options only that side is offered.
    """
    rules, scenario = context.rules, context.rules.scenario
    known = set()
    for table in (scenario.penalties, scenario.bonuses):
        for side, names in table.items():
            known |= set(names.split())
            yield from ((name, side, table is scenario.penalties) for name in names.split())
    offered = {side: {a.tag for a in e.actions} for side, e in restricted.items()}
    for name in rules.declared:
        words = set(name.split("_"))
        if name not in known and words & (PENALTY_WORDS | BONUS_WORDS):
            tags = {tag.name for id in owners(rules, name) for tag in rules.by_id[id].tags}
            sides = [s for s in offered if s in words] or [s for s in offered if offered[s] & tags]
            if len(sides) == 1:
                yield name, sides[0], bool(words & PENALTY_WORDS)


def inversion_claims(
    context: AuditContext, restricted: Mapping[str, RestrictedPlay], steps: float
) -> list[Claim]:
    sim, rules, recent, claims = context.sim, context.rules, recent_rules(context.rules), {}
    seed = context.stages.begin("Searching: do bonuses help, and penalties hurt?").next_seed()
    threshold = context.min_effect * context.config.preset.effect_multiplier
    for name, side, is_penalty in intents(context, restricted):
        setting, ids = rules.declared.get(name), owners(rules, name)
        idle = ids and not any(sim.fired(rules)[rules.by_id[id].slot] for id in ids)
        if isinstance(setting, Whole | Number) and side in restricted and not idle:
            if rules.settings[name] is not None:
                claim = _claim(
                    context, setting, side, is_penalty, bool(recent.intersection(ids)), threshold
                )
                with suppress(UserError):  # a value may not go with the other settings
                    claims[Evaluation(rules, claim.experiment, seed)] = claim
    evaluations = sorted(claims, key=lambda evaluation: -claims[evaluation].priority)

    def upper_bound(evaluation: Evaluation) -> float:
        return evaluation.effect.mean + evaluation.effect.error * (
            1.0 + claims[evaluation].priority / 2
        )

    best = successive_halving(sim, evaluations, upper_bound, steps)[:PROPOSED]
    return [claims[t] for t in best if t.margin() >= 0 and t.effect.mean > t.effect.error]


def _claim(
    context: AuditContext,
    setting: Whole | Number,
    side: str,
    is_penalty: bool,
    recent: bool,
    threshold: float,
) -> Claim:
    name, value = setting.name, context.rules.settings[setting.name]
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
            conditions=[
                context.condition(
                    f"{name}={harsh:g}", side, settings={name: harsh}, adapts="rival"
                ),
                context.condition(f"{name}={kind:g}", side, settings={name: kind}, adapts="side"),
            ],
            criteria=[Criterion(measure, "score", threshold, baseline=1)],
        ),
        lambda evaluation: (
            f"At {name}={harsh:g}, which should be the worse for it, it {evaluation.describe()}; "
            f"at {kind:g} it {evaluation.describe(1)}. That is a gap in score of "
            f"{evaluation.effect.words()} over {evaluation.games:,} paired games. The setting is: "
            f"{setting.text}"
        ),
        f"Agree to {name}={harsh:g} in place of {kind:g}, as if it were a handicap.\n{AS_USUAL}",
        [name],
        retrained=True,
        priority=RECENT * recent,
    )
