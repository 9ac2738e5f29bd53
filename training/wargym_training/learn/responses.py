"""A best response: a playbook started from the best of what is known, and then evolved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from wargym.core.ruleset import Ruleset
from wargym_agents.playbook.book import Term, Terms
from wargym_agents.playbook.player import ADVISED, ANY_OTHER
from wargym_agents.specs import AgentSpec
from wargym_training.learn.contest import Contest, Seeds
from wargym_training.learn.evolution import Evolved, Note, evolve, spelt_out
from wargym_training.learn.genes import obvious_play
from wargym_training.learn.imitation import imitate, unit_design
from wargym_training.learn.samples import Samples, merge_samples, watch

WATCH_SHARE: Final = 0.01
MOST_WATCHED: Final = 120
START_SHARE: Final = 0.06
TEACHER: Final = "tactician"
OBEYED: Final = 0.98  # the share of the watched decisions in which its advice wins at first
MARGIN: Final = 0.5
UNMET_REGARD: Final = 100.0  # in a kind of decision that nobody watched


@dataclass(frozen=True)
class Schooling:
    """What a side knows before it learns: its decisions, and playbooks that copy the bots."""

    samples: Samples
    starts: list[Terms]


# `best_response`, or whatever takes its place.
Respond = Callable[[Contest, Schooling, Sequence[Terms], float, Seeds], Evolved]


def school(contest: Contest, steps: float, seeds: Seeds) -> Schooling:
    """Watch the bots play the side, for a share of a budget."""
    if contest.arena.games == 0:
        contest.play([AgentSpec.parse(TEACHER)], seeds.games(4))  # to learn what a game costs
    games = min(MOST_WATCHED, contest.games_for(steps * WATCH_SHARE))
    taught, *others = (
        watch(
            contest.arena, contest.lineup(AgentSpec.parse(bot)), contest.seats, seeds.games(count)
        )
        for bot, count in [(TEACHER, 2 * games), ("random", games // 2)]
    )
    obvious = obvious_play(contest.rules)
    copied = imitate(contest.arena, taught)
    # Where the teacher always took option 0, an idle term keeps obvious play from stepping in.
    idle = [Term(kind, 0.01, "is_pass") for kind in taught if all(t.kind != kind for t in copied)]
    return Schooling(merge_samples([taught, *others]), [(*copied, *idle, *obvious), obvious])


def with_advice(rules: Ruleset, schooling: Schooling) -> Schooling:
    """With one more start: the first draft, and just enough regard for the tactician to obey it.

    No draft can copy all that a bot knows.
    """
    draft = spelt_out(schooling.starts[0], schooling.samples)
    advice = [Term(ANY_OTHER, UNMET_REGARD, ADVISED)]
    for kind, sample in schooling.samples.items():
        own = [term for term in draft if term.kind == kind]
        scores = unit_design(rules, sample, own).sum(axis=1)
        behind = np.maximum.reduceat(scores, sample.starts) - scores[sample.starts + sample.advised]
        advice.append(Term(kind, round(float(np.quantile(behind, OBEYED)) + MARGIN, 2), ADVISED))
    return Schooling(schooling.samples, [*schooling.starts, (*draft, *advice)])


def best_response(
    contest: Contest,
    schooling: Schooling,
    known: Sequence[Terms],
    steps: float,
    seeds: Seeds,
    note: Note | None = None,
) -> Evolved:
    starts = [*known, *schooling.starts]
    start = contest.best(starts, seeds.games(contest.games_for(steps * START_SHARE / len(starts))))
    return evolve(contest, schooling.samples, start, steps * (1.0 - START_SHARE), seeds, note)
