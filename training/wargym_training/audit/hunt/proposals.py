"""New plans: the simplest ones in turn, and then random ones of a few groups each."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from random import Random
from typing import Any, Final

from msgspec.structs import replace

from wargym_agents.plan.stages import NEVER, Group, Plan, Stage, Until, Where
from wargym_training.audit.hunt.vocabulary import EVERYONE, Vocabulary, Who

SEVERAL: Final = ("corner", "own-corner", "enemy-corner", "edge", "side-edge", "quarter")
FEATURES: Final = ("cover", "spacing", "seen_by", "shot_threat", "height", "support", "travel")
RANGES: Final = (6.0, 12.0, 18.0, 24.0)
SNEAKING: Final = 0.12  # of journeys
PAIRED_TAGS: Final = 7  # the most promising, of which every pair is among the simplest plans


def group_of(who: Who, *stages: Stage, repeat: bool = False) -> Group:
    return Group(list(stages), list(who[0]), who[1], repeat)


def in_order(plan: Plan) -> Plan:
    """The earliest group has its way, so the most particular come first."""
    return sorted(plan, key=lambda g: (not any(s.take for s in g.stages), not g.count, not g.units))


def simplest_plans(words: Vocabulary) -> Iterator[Plan]:
    """For the whole army: one instruction, a wait at a place, or an option with a condition."""
    untaken = sorted(words.untaken, key=lambda tag: -words.untaken[tag])
    stages = [Stage(take=[tag]) for tag in untaken if words.untaken[tag] >= 0.1]
    stages += [Stage(avoid=[tag]) for tag, weight in words.taken.items() if weight >= 0.1]
    stages += [Stage(take=list(pair)) for pair in combinations(untaken[:PAIRED_TAGS], 2)]
    for until in [*(Until(turn=turn) for turn in range(2, words.last_turn + 1)), NEVER]:
        stages += [
            Stage(hold_fire=True, until=until),
            Stage(stand_still=True, until=until),
            Stage(hold_fire=True, stand_still=True, until=until),
        ]
    stages += [Stage(go_to=place, run=True) for place in words.named_places]
    stages += [Stage(target=[role]) for role in words.enemy_roles]
    stages += [Stage(away_from="enemy"), Stage(away_from="friend", beyond=12.0)]
    yield from ([group_of(EVERYONE, stage)] for stage in stages)
    # With every unit by itself, one game shows what any role would set off at a place.
    for place in words.places:
        yield [group_of(EVERYONE, Stage(alone=True, go_to=place, run=True))]
    for place in dict.fromkeys(words.chief_places):
        going = Stage(go_to=place, run=True, until=Until(arrived=True))
        yield [group_of(EVERYONE, going, Stage(hold_fire=True, stand_still=True))]
    for tag in (tag for tag in untaken[:PAIRED_TAGS] if tag in words.own_tags):
        taking = Stage(take=[tag])
        for turn in range(2, words.last_turn + 1):
            yield [group_of(EVERYONE, Stage(avoid=[tag], until=Until(turn=turn)), taking)]
        for more in (Stage([tag], stand_still=True), Stage([tag], go_to="enemy")):
            yield [group_of(EVERYONE, more)]
    rivals = [(first, second) for first in untaken for second in words.rivals.get(first, ())]
    for (first, second), times in product(rivals[:PAIRED_TAGS], range(1, words.last_turn - 1)):
        preparing = Stage(take=[first], until=Until(times=times))
        yield [group_of(EVERYONE, preparing, Stage([second], until=Until(times=1)), repeat=True)]


class Proposer:
    """Swarm testing: each plan has few of the possible steps, so that none drowns another."""

    def __init__(self, words: Vocabulary, rng: Random) -> None:
        self.words = words
        self.rng = rng

    def plan(self) -> Plan:
        rng = self.rng
        if rng.random() < 0.25:  # each part of the army on an errand of its own
            groups = [self.errand() for _ in range(4)]
            by_who = {(*g.units, g.count): g for g in groups if g.units or g.count}
            return in_order(list(by_who.values()) or groups[:1])
        return in_order([self.group() for _ in range(rng.choices([1, 2, 3], [4, 4, 2])[0])])

    def group(self) -> Group:
        makers = [self.errand, self.habit, self.sequence, self.restraint, self.preference]
        return self.rng.choices(makers, [35, 30, 12, 17, 6])[0]()

    def who(self) -> Who:
        return EVERYONE if self.rng.random() < 0.7 else self.rng.choice(self.words.whos)

    def turn(self) -> int:
        return self.rng.randint(2, self.words.last_turn)

    def tag(self, after: Sequence[str] = ()) -> str:
        """Often a rival of one of the tags that come before it."""
        rivals = [rival for tag in after for rival in self.words.rivals.get(tag, ())]
        if rivals and self.rng.random() < 0.5:
            return self.rng.choice(rivals)
        return self._weighted(self.words.untaken)

    def tags(self) -> list[str]:
        return list(dict.fromkeys(self.tag() for _ in range(self.rng.choice([1, 2]))))

    def _weighted(self, weights: dict[str, float]) -> str:
        return self.rng.choices(list(weights), list(weights.values()))[0] if weights else "pass"

    def place(self) -> Where:
        rng, words = self.rng, self.words
        near = [f"enemy-{role}" for role in words.enemy_roles]
        near += [f"friend-{role}" for role in words.roles]
        lists = [near or words.places, words.chief_places, words.places]
        return rng.choice(rng.choices(lists, [1, 5, 4])[0])

    def journey(self, place: Where, is_alone: bool = False) -> Stage:
        rng, words = self.rng, self.words
        if not isinstance(place, str):
            place = self.near(place)
        elif place != "enemy" and rng.random() < SNEAKING:
            return Stage(alone=is_alone, go_to=place, run=True, **self.sneaking())
        is_several = place in SEVERAL or (place in words.named_places and rng.random() < 0.4)
        return Stage(
            alone=is_alone,
            go_to=place,
            within=rng.choices([1.0, 3.0, 6.0], [2, 7, 1])[0],
            run=rng.random() < 0.7,
            apart=is_several and rng.random() < 0.5,
        )

    def near(self, point: tuple[float, float]) -> tuple[float, float]:
        x, y = (
            min(max(0.0, round(self.rng.gauss(at, 5.0), 0)), size)
            for at, size in zip(point, (self.words.width, self.words.depth), strict=True)
        )
        return x, y

    def sneaking(self) -> dict[str, Any]:
        """For a journey that ends anywhere about its place, and there keeps from the enemy."""
        return {"within": self.rng.choice([3.0, 12.0, 18.0]), "away_from": "enemy"}

    def errand(self) -> Group:
        """Go somewhere, and perhaps do something there or go on to somewhere else."""
        rng = self.rng
        who, place = self.words.errands.deal()
        going = self.journey(self.place() if rng.random() < 0.1 else place, rng.random() < 0.4)
        arriving, draw = going.ending(Until(arrived=True)), rng.random()
        if draw < 0.55:
            return group_of(who, going)
        if draw < 0.72:
            return group_of(who, arriving, replace(going, take=self.tags()))
        if draw < 0.84:
            return group_of(who, arriving, Stage(stand_still=True, hold_fire=rng.random() < 0.6))
        if draw < 0.95:
            return group_of(who, arriving, self.journey(self.place()))
        return self.delayed(group_of(who, going))

    def habit(self) -> Group:
        """Take one or two options, always or at some time."""
        return self.timed(group_of(self.who(), Stage(take=self.tags())))

    def sequence(self) -> Group:
        """Do or forgo one thing for a while, and then do another."""
        rng, first = self.rng, self.tag()
        second = self.tag([first])
        if rng.random() < 0.35 or first == second:
            preparing = replace(self._abstaining(), until=Until(turns=rng.randint(1, 3)))
        else:
            preparing = Stage(take=[first], until=Until(times=rng.choice([1, 1, 2, 3])))
        preparing = replace(preparing, avoid=[*preparing.avoid, second])
        if rng.random() < 0.5:
            return group_of(self.who(), preparing, Stage(take=[second]))
        return group_of(self.who(), preparing, Stage([second], until=Until(times=1)), repeat=True)

    def _abstaining(self) -> Stage:
        stages = [
            Stage(hold_fire=True),
            Stage(stand_still=True),
            Stage(hold_fire=True, stand_still=True),
            Stage(avoid=[self._weighted(self.words.taken)]),
            Stage(away_from="enemy", beyond=self.rng.choice(RANGES[1:])),
        ]
        return self.rng.choices(stages, [3, 3, 2, 3, 1])[0]

    def restraint(self) -> Group:
        until = Until(turn=self.turn()) if self.rng.random() < 0.65 else NEVER
        who = self.rng.choice([EVERYONE, self.rng.choice(self.words.whos)])
        return group_of(who, self._abstaining().ending(until))

    def preference(self) -> Group:
        rng = self.rng
        stages = [Stage(target=[role]) for role in self.words.enemy_roles]
        stages += [Stage(most=rng.choice(FEATURES)), Stage(least=rng.choice(FEATURES))] * 2
        stages += [Stage(away_from="friend", beyond=rng.choice(RANGES[:2]))]
        return group_of(self.who(), rng.choice(stages))

    def timed(self, group: Group) -> Group:
        draw, [stage, *_] = self.rng.random(), group.stages
        if draw < 0.55:
            return group
        if draw < 0.85:
            return self.delayed(group)
        until = Until(times=1) if draw < 0.92 else Until(turn=self.turn())
        return replace(group, stages=[stage.ending(until)])

    def delayed(self, group: Group, until: Until | None = None) -> Group:
        """The same after a wait, during which it saves what it is going to take."""
        rng = self.rng
        near = Until(enemy_within=rng.choice(RANGES))
        until = until or (near if rng.random() < 0.3 else Until(turn=self.turn()))
        stages = group.stages[1:] if is_wait(group) else group.stages
        return replace(group, stages=[Stage(avoid=stages[0].take, until=until), *stages])


def is_wait(group: Group) -> bool:
    """Whether its first stage only holds the second back."""
    first, *rest = group.stages
    return bool(rest) and first.ending(NEVER) in (Stage(), Stage(avoid=rest[0].take))
