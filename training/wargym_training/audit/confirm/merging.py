"""One flaw is one finding, whichever colours, heroes and detectors it shows up under."""

import re
from dataclasses import replace
from typing import Final

from msgspec import structs

from wargym.core.ruleset import Ruleset
from wargym_training.audit.confirm.tested import TestedClaim
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.detectors.lopsided import FAIR_MARGIN
from wargym_training.audit.detectors.options import NEVER_WINS
from wargym_training.audit.detectors.stall import OFTEN
from wargym_training.audit.games.evaluation import Evaluation
from wargym_training.audit.ruleset.provenance import owners
from wargym_training.audit.search.action_stats import RECENT
from wargym_training.audit.search.transfer import (
    is_mirror_match,
    opponent_of,
    swap_sides,
    transfer_policy,
)

OPTION_KINDS: Final = ("dominant", "trap", "timing")


def mirrored_plans(rules: Ruleset, claims: list[Claim]) -> list[Claim]:
    """Each plan as the other side would play it, where the two have the same forces."""
    twins = []
    for claim in (c for c in claims if c.kind == "plan" and is_mirror_match(rules)):
        side = claim.experiment.side
        other = opponent_of(rules, side) or side
        swapped = {side: other, other: side}
        conditions = [
            structs.replace(
                condition,
                profiles=[
                    {swapped[s]: transfer_policy(rules, a, s, swapped[s]) for s, a in p.items()}
                    for p in condition.profiles
                ],
            )
            for condition in claim.experiment.conditions
        ]
        experiment = structs.replace(claim.experiment, side=other, conditions=conditions)
        title = swap_sides(claim.title, side, other)
        twins.append(replace(claim, side=other, title=title, experiment=experiment))
    return twins


def _flaw(rules: Ruleset, claim: Claim) -> tuple[object, ...]:
    """It is the same for twins: claims that differ only in a side's name, or in the hero."""

    def colourless(text: str) -> str:
        return re.sub(
            rf"(?<![a-z0-9])({'|'.join(map(re.escape, rules.sides))})(?![a-z0-9])", "", text
        )

    if claim.kind in OPTION_KINDS and "." in (tag := claim.subject[0]):
        # A family of options from one rule, such as each hero's special move.
        return claim.kind, tag.partition(".")[0], *map(colourless, owners(rules, tag))
    subject = sorted(map(colourless, claim.subject)) if claim.kind == "plan" else []
    return claim.kind, colourless(claim.title), *subject


def merge_twins(rules: Ruleset, ranked: list[TestedClaim], errors: float) -> list[TestedClaim]:
    """The first of each set of twins speaks for those whose figures are large enough.

    `errors` standard errors are first added to their figures. The other twins stay as they are.
    """
    kept: list[TestedClaim] = []
    for one in ranked:
        flaw = _flaw(rules, one.claim)
        twins = [at for at, other in enumerate(kept) if _flaw(rules, other.claim) == flaw]
        if any(one.claim.title in (kept[at].claim.title, *kept[at].also) for at in twins):
            continue
        if twins and one.evaluation.margin(errors) >= 0.0:
            first = kept[twins[0]]
            kept[twins[0]] = replace(first, merged=(*first.merged, one.claim, *one.merged))
        else:
            kept.append(one)
    return [_for_either_side(rules, one) for one in kept]


def _for_either_side(rules: Ruleset, one: TestedClaim) -> TestedClaim:
    claim, side = one.claim, one.claim.side
    other = opponent_of(rules, side)
    if side not in rules.sides or other is None:
        return one
    twin = swap_sides(claim.title, side, other)
    if twin not in one.also:
        return one

    def evidence(evaluation: Evaluation) -> str:
        return (
            f"{claim.evidence(evaluation)} These figures are the {side} side's, and other games "
            f"showed the same for the {other} side."
        )

    title = claim.title.replace(f"The {side} side", "Either side")
    either = replace(
        claim,
        side="all" if is_mirror_match(rules) else side,
        title=title.replace(f"the {side} side", "either side"),
        evidence=evidence,
    )
    merged = tuple(claim for claim in one.merged if claim.title != twin)
    return replace(one, claim=either, merged=merged, is_mutual=True)


def _explains(host: TestedClaim, one: TestedClaim, forces_explain: bool) -> bool:
    """Whether the one is only another sign of the host's flaw."""
    cause, sign = host.claim, one.claim
    if sign.kind == "lopsided" and cause.kind == "matchup":
        return forces_explain
    if sign.kind == "lottery" and cause.kind == "first-turn":
        return not sign.subject
    if sign.kind == "trap" and cause.kind == "timing":
        return (cause.side, cause.subject) == (sign.side, sign.subject)
    if sign.kind == "blowout" and not sign.subject and cause.kind in ("plan", "dominant"):
        # Players who have learned the exploit rout the other side.
        way = 1.0 if cause.side == sign.experiment.side else -1.0
        return cause.side != "all" and way * one.evaluation.mean("lead") >= 2 * FAIR_MARGIN
    if cause.side not in (sign.side, "all") or cause.kind not in ("stall", "plan", "dominant"):
        return False
    shared = bool(set(cause.subject) & set(sign.subject))
    if sign.kind == "lopsided":  # the host's second condition is the game without its exploit
        # What both sides have, or an option that every win needs, is not what tilts the game.
        if host.is_mutual or cause.side != sign.side:
            return False
        if cause.kind == "dominant":
            is_news = shared or cause.priority == RECENT
            if not is_news or host.evaluation.mean("wins", 1) <= NEVER_WINS:
                return False
        return host.evaluation.mean("lead", 1) < FAIR_MARGIN
    if sign.kind == "plan" and cause.kind == "stall":
        return one.evaluation.mean("unfinished") >= OFTEN
    if sign.kind == "plan":
        return cause.kind == "plan" and (shared or not sign.subject or not cause.subject)
    return shared and sign.kind in (*OPTION_KINDS, "trivial") and sign.kind != cause.kind


def merge_flaws(tested: list[TestedClaim], forces_explain: bool) -> list[TestedClaim]:
    """Fold each claim into a confirmed one that explains it. The list is in order of seriousness.

    `forces_explain` says that with other forces the favoured side is no longer favoured.
    """
    kept = dict(enumerate(tested))
    for number in reversed(range(len(tested))):
        one = kept[number]
        for at, host in kept.items():
            if at != number and host.confirmed and _explains(host, one, forces_explain):
                # A lead is not shown, and an option that can be turned to use is no trap.
                is_shown = one.confirmed and one.claim.kind != "trap"
                kept[at] = replace(host, merged=host.merged + (one.claim, *one.merged) * is_shown)
                del kept[number]
                break
    return list(kept.values())
