"""The words from which plans are made for one side, as its usual games show them."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from random import Random
from typing import Final, Generic, TypeVar

import numpy as np

from wargym.core.declarations import SPECIAL
from wargym.rules.movement.destinations import MOVE_TAGS
from wargym_agents.plan.stages import Where
from wargym_training.audit.hunt.landmarks import ENEMY, OWN, SITE, SIZE
from wargym_training.audit.hunt.observing import OFFERED, TAKEN, event_columns
from wargym_training.audit.hunt.trials import Candidate, Trials
from wargym_training.audit.ruleset.provenance import own_tags

T = TypeVar("T")
Who = tuple[tuple[str, ...], int]  # a group's units and count
EVERYONE: Final[Who] = ((), 0)
ONE: Final[Who] = ((), 1)
COMMON: Final = 0.3  # of the usual games must have a landmark, for plans to name it
MAX_WAIT: Final = 8  # turns
NOTABLE: Final = 0.4  # of a tag's weight
OWN_TAG: Final = 2.0  # the weight of one that the scenario adds to the base game's
GRID: Final = (4, 3)  # points across and down the table
ANY_TABLE: Final = (
    *["centre", "quarter", "edge", "corner", "enemy", "friend"],
    *[f"{way}-edge" for way in ("north", "south", "east", "west")],
    *[f"{down}-{across}-corner" for down in ("north", "south") for across in ("west", "east")],
)
NEVER_WORTH_A_STEP: Final = ("pass", "more", "wait", "move.close-up")
WAYS_TO_MOVE: Final = frozenset(tag.name for tag in MOVE_TAGS)


class Deck(Generic[T]):
    """Deals every item before any is dealt again, which covers them sooner than dice would."""

    def __init__(self, items: Sequence[T], rng: Random) -> None:
        self.items = list(items)
        self.rng = rng
        self.left: list[T] = []

    def deal(self) -> T:
        if not self.left:
            self.left = self.rng.sample(self.items, len(self.items))
        return self.left.pop()


class Vocabulary:
    def __init__(self, trials: Trials, usual: Candidate, rng: Random) -> None:
        seen = Counter(word for game in trials.landmarks for word in game)
        common = [w.partition(":") for w in sorted(seen) if seen[w] >= COMMON * usual.games]
        words = {sort: [w for of, _, w in common if of == sort] for sort in (OWN, ENEMY, SITE)}
        sizes = [word for word in sorted(seen) if word.startswith(SIZE)] or [f"{SIZE}:48x48"]
        self.width, self.depth = map(float, sizes[0].partition(":")[2].split("x"))
        self.rules = trials.rules
        self.roles = words[OWN]
        self.enemy_roles = words[ENEMY]
        self.whos: list[Who] = [EVERYONE, ONE, *(((role,), 0) for role in self.roles)]
        self.named_places: list[Where] = list(dict.fromkeys([*words[SITE], *ANY_TABLE]))
        self.chief_places: list[Where] = [*words[SITE], "centre", "centre"]
        self.places: list[Where] = [
            *self.named_places,
            *(
                (self.width * (x + 0.5) // GRID[0], self.depth * (y + 0.5) // GRID[1])
                for x in range(GRID[0])
                for y in range(GRID[1])
            ),
        ]
        self.last_turn = int(np.clip(np.quantile(trials.turns, 0.75), 3, MAX_WAIT))

        columns, events = event_columns(trials.rules), np.mean(usual.events, axis=0)
        self.own_tags = own_tags(trials.rules)
        self.offered: set[str] = set()  # in usual play
        self.untaken: dict[str, float] = {}  # how much each tag deserves to be tried
        self.taken: dict[str, float] = {}  # and to be done without
        for tag in trials.rules.tags:
            offers, picks = (float(events[columns[sort, tag.name]]) for sort in (OFFERED, TAKEN))
            if offers > 0.0 and tag.name not in NEVER_WORTH_A_STEP:
                self.offered.add(tag.name)
                # Features tell a player what a move or a shot is worth, and little about the rest.
                weight = 0.15 if tag.name in WAYS_TO_MOVE else 1.0 if tag.family == SPECIAL else 0.5
                weight *= min(1.0, 0.25 + offers / 4.0)
                weight *= OWN_TAG if tag.name in self.own_tags else 1.0
                self.untaken[tag.name] = weight * (1.0 - picks / offers) + 0.01
                if picks > 0.0:
                    self.taken[tag.name] = weight * min(1.0, 3.0 * picks / offers)
        # Options that are always offered together compete, so that one must follow the other.
        offers_by_game = {
            tag: np.array(usual.events)[:, columns[OFFERED, tag]] for tag in self.untaken
        }
        notable = [tag for tag, weight in self.untaken.items() if weight >= NOTABLE]
        self.rivals = {
            tag: [
                o for o in notable if o != tag and (offers_by_game[o] == offers_by_game[tag]).all()
            ]
            for tag in notable
        }
        self.errands = Deck(list(product(self.whos, [*self.places, *self.chief_places])), rng)
