"""Small changes to a plan: every way to shorten it, and random ways to alter or extend it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Final

import msgspec
from msgspec.structs import asdict, replace

from wargym_agents.plan.stages import NEVER, Group, Plan, Stage, Until
from wargym_training.audit.hunt.proposals import PAIRED_TAGS, Proposer, in_order, is_wait
from wargym_training.audit.hunt.trials import Candidate, key_of
from wargym_training.audit.hunt.vocabulary import Vocabulary, Who

MAX_SIZE: Final = 14
LATE_TURN: Final = 3  # a change may bar an option before this turn, or from it on
PLAIN: Final = Stage()
# Each instruction, with the keys that mean nothing without it.
INSTRUCTIONS: Final = [
    *[
        ["alone"],
        ["hold_fire"],
        ["stand_still"],
        ["target"],
        ["most"],
        ["least"],
        ["run"],
        ["apart"],
    ],
    ["go_to", "within", "run", "apart"],
    ["away_from", "beyond"],
    ["within"],
]


def size_of(plan: Plan) -> int:
    """How much there is to read."""
    stages = [stage for group in plan for stage in group.stages]
    keys = sum(getattr(s, key) != getattr(PLAIN, key) for s in stages for key, *_ in INSTRUCTIONS)
    tags = sum(len(stage.take) + bool(stage.avoid) + (stage.until != NEVER) for stage in stages)
    # A role says more to a reader than a place in the army's list does.
    return keys + tags + sum(bool(group.units) + 2 * bool(group.count) for group in plan)


def ideas_of(plan: Plan) -> set[object]:
    """What it has units do, whoever they are and whenever. Plans that share any are kin."""
    ideas: set[object] = set()
    for stage in (stage for group in plan for stage in group.stages):
        ideas |= {*stage.take, *stage.avoid, stage.go_to, stage.most, stage.least}
        flags = ("alone", "hold_fire", "stand_still", "away_from", "target")
        ideas |= {flag for flag in flags if getattr(stage, flag)}
    return ideas - {""}


def _checked(make: Callable[[], Plan]) -> Plan:
    """The plan without waits that lead nowhere; empty if it makes no sense."""
    with suppress(ValueError):
        groups = []
        for group in make():
            stages = list(group.stages)
            while stages and stages[-1].is_idle and not (group.repeat and len(stages) > 1):
                stages.pop()
            if not all(stage.is_idle for stage in stages):
                groups.append(
                    replace(group, stages=stages, repeat=group.repeat and len(stages) > 1)
                )
        return msgspec.json.decode(key_of(groups), type=Plan)
    return []


def _with_group(plan: Plan, number: int, group: Group) -> Plan:
    return [*plan[:number], group, *plan[number + 1 :]]


def _with_stage(plan: Plan, number: int, at: int, **changes: Any) -> Plan:
    def make() -> Plan:
        stages = list(plan[number].stages)
        stages[at] = Stage(**asdict(stages[at]) | changes)
        return _with_group(plan, number, replace(plan[number], stages=stages))

    return _checked(make)


def _without_stages(plan: Plan, dropped: set[tuple[int, int]]) -> Plan:
    def make() -> Plan:
        kept = [
            [stage for at, stage in enumerate(group.stages) if (number, at) not in dropped]
            for number, group in enumerate(plan)
        ]
        return [replace(g, stages=stages) for g, stages in zip(plan, kept, strict=True) if stages]

    return _checked(make)


def pruned(candidate: Candidate, least_share: float = 0.0) -> Plan:
    """Its plan without the steps that had a say in no more than this share of its games.

    If that would leave nothing, it is kept whole.
    """
    plan = candidate.plan
    for number, group in reversed(list(enumerate(plan))):
        for at in reversed(range(len(group.stages))):
            share = sum((number, at) in used for used in candidate.used) / candidate.games
            if share <= least_share and number < len(plan) and at < len(plan[number].stages):
                # Its `until` may still hold back the stages that follow.
                until = group.stages[at].until
                if at == len(plan[number].stages) - 1 and not group.repeat:
                    plan = _without_stages(plan, {(number, at)}) if len(plan) + at > 1 else plan
                elif not (until.times or until.arrived):
                    plan = _with_stage(plan, number, at, **asdict(Stage(until=until))) or plan
    return plan or candidate.plan


def reductions(plan: Plan) -> list[Plan]:
    """Every plan that is one step, one instruction or one condition shorter; the boldest first."""
    shorter = [[group] for group in plan] + [[*plan[:n], *plan[n + 1 :]] for n in range(len(plan))]
    for number, group in enumerate(plan):
        for at, stage in enumerate(group.stages):
            shorter.append(_without_stages(plan, {(number, at)}))
            shorter += [_with_stage(plan, number, at, **change) for change in _lessenings(stage)]
        shorter.append(_with_group(plan, number, replace(group, units=[], count=0)))
    by_key = {key_of(one): one for one in shorter if one and size_of(one) < size_of(plan)}
    return sorted(by_key.values(), key=size_of)


def _lessenings(stage: Stage) -> Iterator[dict[str, Any]]:
    yield from ({key: getattr(PLAIN, key) for key in keys} for keys in INSTRUCTIONS)
    yield from ({"take": [tag for tag in stage.take if tag != gone]} for gone in stage.take)
    yield {"avoid": []}
    yield {"until": NEVER}


def also_taking(plan: Plan, tag: str) -> Plan:
    return [Group([Stage(take=[tag])]), *plan]


def recastings(plan: Plan, whos: list[Who]) -> list[Plan]:
    """Each of its groups by itself; or if it has only one, the same stages for each other role."""
    if len(plan) > 1:
        return [[group] for group in plan]
    return [[replace(plan[0], units=list(units), count=count)] for units, count in whos]


def sequels(plan: Plan, until: Until, words: Vocabulary) -> list[Plan]:
    """What one group may do once it bears a mark: go to a place, take an option, or wait."""
    if len(plan) > 1:
        return []
    places = [*words.chief_places, "edge", "enemy"]
    stages = [Stage(go_to=place, run=True) for place in dict.fromkeys(places)]
    stages += [Stage(take=[tag]) for tag in words.untaken if tag in words.own_tags][:PAIRED_TAGS]
    stages += [Stage(stand_still=True, hold_fire=True), Stage(away_from="enemy")]
    *earlier, last = plan[0].stages
    return [
        [Group([*earlier, last.ending(until), stage], plan[0].units, plan[0].count)]
        for stage in stages
    ]


def adjustments(plan: Plan) -> list[Plan]:
    """What a player would try first if the rules moved against it: other times, or every unit."""
    plans = [
        _with_group(plan, n, replace(group, units=[], count=0)) for n, group in enumerate(plan)
    ]
    if any(stage.take for group in plan for stage in group.stages):
        late = Until(turn=LATE_TURN)
        plans.append([replace(g, stages=[Stage(until=late), *g.stages]) for g in plan])
        plans.append([replace(g, stages=[g.stages[0].ending(late)], repeat=False) for g in plan])
    for number, group in enumerate(plan):
        for at, stage in enumerate(group.stages):
            untils = [_shifted(stage.until, step) for step in (1, 2, -1, 3)]
            plans += [_with_stage(plan, number, at, until=until) for until in untils if until]
    return [other for other in plans if other and other != plan]


def _shifted(until: Until, step: int) -> Until | None:
    """The same wait, so many steps longer; or None if it has no length."""
    if until.enemy_within:
        return Until(enemy_within=max(3.0, until.enemy_within + 6.0 * step))
    keys = [key for key in ("turn", "turns", "times") if getattr(until, key)]
    key = keys[0] if keys else "at_least" if until.mark or until.counter else ""
    return replace(until, **{key: max(1, getattr(until, key) + step)}) if key else None


class Mutator:
    def __init__(self, proposer: Proposer) -> None:
        self.proposer = proposer
        self.words = proposer.words
        self.rng = proposer.rng

    def mutant(self, parent: Candidate, mate: Candidate, marks: list[Until]) -> Plan:
        """Empty if the change that was drawn does not fit. `marks` are worth waiting for."""
        rng, plan = self.rng, pruned(parent)
        number = rng.randrange(len(plan))
        at = rng.randrange(len(plan[number].stages))
        changes: list[tuple[float, Callable[[], Plan]]] = [
            (10, lambda: rng.choice(reductions(plan) or [[]])),
            (30 * (len(plan) - 1), lambda: [plan[number]]),
            (18, lambda: in_order(_with_group(plan, number, self._recast(plan[number])))),
            (18, lambda: _with_group(plan, number, self._retimed(plan[number], marks))),
            (24, lambda: _with_stage(plan, number, at, **self._altered(plan[number].stages[at]))),
            (14, lambda: _with_group(plan, number, self._relocated(plan[number]))),
            (10, lambda: in_order([*plan, self.proposer.group()])),
            (8, lambda: in_order([*plan, *(g for g in pruned(mate) if g not in plan)])),
            (10, lambda: [self._chained(plan[number], rng.choice(pruned(mate)), marks)]),
            (
                40 if marks else 12,
                lambda: _with_group(plan, number, self._extended(plan[number], marks)),
            ),
        ]
        [(_, change)] = rng.choices(changes, [weight for weight, _ in changes])
        child = _checked(change)
        return child if size_of(child) <= MAX_SIZE else []

    def _ended(self, group: Group, marks: list[Until]) -> list[Stage]:
        """Its stages, with an end to the last one, so that another can follow."""
        rng, (*earlier, last) = self.rng, group.stages
        if marks and rng.random() < 0.7:
            until = rng.choice(marks)
        elif last.go_to and rng.random() < 0.8:
            until = Until(arrived=True)
        elif last.take and rng.random() < 0.6:
            until = Until(times=rng.randint(1, 4))
        else:
            until = Until(turn=self.proposer.turn())
        return [*earlier, last.ending(until)]

    def _chained(self, one: Group, other: Group, marks: list[Until]) -> Group:
        """One group's stages and then the other's, with any journey first."""
        first, second = sorted([one, other], key=lambda group: not group.stages[-1].go_to)
        cast = self.rng.choice([one, other])
        return Group([*self._ended(first, marks), *second.stages], cast.units, cast.count)

    def _extended(self, group: Group, marks: list[Until]) -> Group:
        """Having done that, go somewhere else, take an option, or wait."""
        proposer, last = self.proposer, group.stages[-1]
        nexts = [
            proposer.journey(proposer.place(), last.alone),
            Stage(take=[proposer.tag(last.take)], alone=last.alone),
            Stage(stand_still=True, hold_fire=self.rng.random() < 0.5, alone=last.alone),
        ]
        [sequel] = self.rng.choices(nexts, [5, 3, 2] if last.go_to else [2, 7, 1])
        return Group([*self._ended(group, marks), sequel], group.units, group.count)

    def _relocated(self, group: Group) -> Group:
        """The same, once it has got to some place."""
        going = self.proposer.journey(self.proposer.place(), group.stages[0].alone)
        stages = group.stages[1:] if group.stages[0].until.arrived else group.stages
        return Group([going.ending(Until(arrived=True)), *stages], group.units, group.count)

    def _recast(self, group: Group) -> Group:
        """The same stages for other units, or for more or fewer."""
        rng = self.rng
        units, count = rng.choice(self.words.whos)
        casts = [([], 0), (list(units), count), (group.units, rng.choice([0, 1, 2, 3]))]
        if len(group.units) == 1:
            casts.append(([f"not-{group.units[0]}".removeprefix("not-not-")], 0))
        words, count = rng.choices(casts, [3, 4, 3, 0.5][: len(casts)])[0]
        return replace(group, units=words, count=count)

    def _retimed(self, group: Group, marks: list[Until]) -> Group:
        rng, stages = self.rng, list(group.stages)
        ending = [at for at, stage in enumerate(stages) if stage.until != NEVER]
        draw = rng.random()
        if ending and draw < 0.55:
            at = rng.choice(ending)
            until = _shifted(stages[at].until, rng.choice([-1, 1, 1, 2]))
            stages[at] = stages[at].ending(until or Until(turn=self.proposer.turn()))
        elif is_wait(group) and draw < 0.7:
            stages.pop(0)
        elif draw < 0.85:
            return self.proposer.delayed(group, rng.choice([*marks, None, None]))
        else:
            stages[-1] = stages[-1].ending(Until(turn=self.proposer.turn()))
        return replace(group, stages=stages)

    def _altered(self, stage: Stage) -> dict[str, Any]:
        rng, proposer = self.rng, self.proposer
        place = proposer.place()
        changes: list[dict[str, Any]] = [
            {"take": list(dict.fromkeys([*stage.take, proposer.tag()]))},
            {"take": list(dict.fromkeys([proposer.tag(), *stage.take]))},
            {"alone": not stage.alone},
            {"hold_fire": not stage.hold_fire},
            {"go_to": place, "stand_still": False},
            {"away_from": "enemy"},
        ]
        if not stage.go_to:
            return rng.choice([*changes, {"stand_still": not stage.stand_still}])
        changes += [{"run": not stage.run}, {"apart": not stage.apart}, {"go_to": proposer.place()}]
        changes += [proposer.sneaking()] * 2
        changes += [
            {"within": inches} for inches in (1.0, 3.0, 6.0, 12.0) if inches != stage.within
        ]
        if not isinstance(stage.go_to, str):
            changes += [{"go_to": proposer.near(stage.go_to)}] * 4
        return rng.choice(changes)
