"""What a side can do: the actions that it is offered, how often, and in which turns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from wargym.core.declarations import SPECIAL
from wargym.core.ruleset import Ruleset
from wargym.observe.layout import feature_names
from wargym_agents.orders import Order
from wargym_agents.playbook.book import When
from wargym_agents.specs import AgentSpec
from wargym_training.audit.ruleset.provenance import NO_CHOICE, own_tags, owners, recent_rules
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.samples import Sample, fact_names, sample_decisions
from wargym_training.learn.terms import IGNORED_FEATURES

MAX_GAMES: Final = 40
RANDOM_SHARE: Final = 0.25  # as many random games again, for what good play never comes near
# How much an action's findings matter to the designer.
RECENT, OWN, SPECIAL_MOVE, ORDINARY = 3, 2, 1, 0


@dataclass
class Action:
    """The options with a tag, or those with the most of a feature. Counts are for one game."""

    tag: str = ""
    feature: str = ""
    priority: int = ORDINARY
    met: float = 0.0  # decisions in which it was one choice among others, in any play
    offered: float = 0.0  # the same in the side's usual play
    taken: float = 0.0
    is_binary: bool = True  # it is done or not done, and is no matter of degree
    kinds: set[str] = field(default_factory=set)  # of the decisions that it is met in
    by_turn: dict[int, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.tag or self.feature

    def take(self, *when: When, times: int = 0) -> Order:
        return Order("take", self.tag, self.feature, when, times)

    def avoid(self, *when: When) -> Order:
        return Order("avoid", self.tag, self.feature, when)


def collect_actions(
    evaluator: Evaluator, agent: AgentSpec, seeds: SeedStream, steps: float
) -> list[Action]:
    """All that the side meets, the highest priority first."""
    rules, games = evaluator.rules, min(MAX_GAMES, evaluator.games_for(steps, least=12))
    actions = _actions(rules)
    for player, count in [(agent, games), (AgentSpec.parse("random"), int(games * RANDOM_SHARE))]:
        samples = sample_decisions(
            evaluator.arena, evaluator.lineup(player), evaluator.seats, seeds.next_game_seeds(count)
        )
        for kind, sample in samples.items():
            weight = sample.total / len(sample.sizes) / games
            _count(rules, kind, sample, actions, weight, player is agent)
    return sorted((a for a in actions if a.met), key=lambda a: (-a.priority, -min(a.offered, 1)))


def _actions(rules: Ruleset) -> list[Action]:
    own, recent = own_tags(rules), recent_rules(rules)
    columns = {column.name for column in rules.scenario.columns}
    actions = []
    for tag in rules.tags:
        priority = OWN if tag.name in own else SPECIAL_MOVE if tag.family == SPECIAL else ORDINARY
        if priority and recent.intersection(owners(rules, tag.name)):
            priority = RECENT
        if tag.name not in NO_CHOICE:
            actions.append(Action(tag=tag.name, priority=priority))
    features = [name for name in feature_names(rules) if name not in IGNORED_FEATURES]
    return actions + [Action(feature=f, priority=OWN * (f in columns)) for f in features]


def _count(
    rules: Ruleset, kind: str, sample: Sample, actions: list[Action], weight: float, usual: bool
) -> None:
    tags = {tag.name: number for number, tag in enumerate(rules.tags)}
    features = feature_names(rules)
    turns = sample.facts[:, fact_names(rules).index("turn")].astype(int)
    for action in actions:
        if action.tag:
            values = (sample.tags == tags[action.tag]).astype(np.float32)
        else:
            values = sample.rows[:, features.index(action.feature)]
            action.is_binary &= bool(((values == 0) | (values == 1)).all())
        most = np.maximum.reduceat(values, sample.starts)
        offered = most - np.minimum.reduceat(values, sample.starts) > 0.01
        action.met += weight * int(offered.sum())
        action.kinds |= {kind} if offered.any() else set()
        if usual:
            action.offered += weight * int(offered.sum())
            taken = offered & (values[sample.starts + sample.chosen] == most)
            action.taken += weight * int(taken.sum())
            for turn, count in Counter(turns[offered].tolist()).items():
                action.by_turn[turn] = action.by_turn.get(turn, 0.0) + weight * count
