"""The armies that a setting draws from, when it names several or `random`."""

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Final, NoReturn

from wargym.core.dice import derive_seed
from wargym.core.errors import UserError
from wargym.core.profiles import Profile
from wargym.data.armies.army import Army
from wargym.data.armies.factions import factions
from wargym.data.armies.generator.random_army import Review, check_points, draw_army
from wargym.data.armies.sheet import find_noun
from wargym.data.library import weapons

RANDOM: Final = "random"
CHECKED_SEED: Final = 1  # of the draw that is tried before any game


@dataclass(frozen=True)
class RandomArmy:
    """`random`, `random-orks`, `random-1500` or `random-orks-1500`."""

    faction: str = ""  # any, if it is empty
    points: int = 0  # the setting's usual points, if it is 0

    @staticmethod
    def parse(value: object) -> "RandomArmy | None":
        """None for anything that does not ask for a random army."""
        words = re.split(r"[\s_:-]+", value.strip().lower()) if isinstance(value, str) else []
        if words[:1] != [RANDOM] or re.search(r"[./\\]", str(value)):
            return None
        at = next((i for i, word in enumerate(words) if re.fullmatch("[0-9]{1,9}", word)), None)
        points = 0 if at is None else int(words.pop(at))
        if at is not None:
            check_points(points)
        faction = " ".join(words[1:])
        return RandomArmy(faction and find_noun("faction", faction, list(factions())), points)

    def __str__(self) -> str:
        return "-".join(str(part) for part in [RANDOM, self.faction, self.points] if part)

    def faction_for(self, seed: int) -> str:
        return self.faction or list(factions())[seed % len(factions())]

    def draw(self, seed: int, review: Review) -> Army:
        """Where a scenario's checks defeat one faction or seed, the next is tried."""
        for later in range(seed, seed + len(factions()) - 1):
            with suppress(UserError):
                return draw_army(self.faction_for(later), self.points, later, review)[1]
        return draw_army(self.faction_for(seed - 1), self.points, seed - 1, review)[1]


class ArmyPool(Army):
    """Stands for an army until a game draws one. It has only `profiles`, of all that may come."""

    setting: str
    members: list[Army | RandomArmy]
    review: Review
    traits: list[str]  # all that a random army may have

    def __init__(
        self, setting: str, members: list[Army | RandomArmy], review: Review, traits: list[str]
    ) -> None:
        for member in members:
            if isinstance(member, RandomArmy):
                member.draw(CHECKED_SEED, review)
        # An Army is frozen.
        vars(self).update(setting=setting, members=members, review=review, traits=traits)

    def __getattr__(self, name: str) -> NoReturn:
        if name not in Army.__dataclass_fields__:
            raise AttributeError(name)
        raise UserError(
            f"Setting {self.setting} is drawn afresh for each game, so it has no {name} yet. "
            "Give it one army, or have the scenario read `drawn(game, army)`."
        )

    def __repr__(self) -> str:
        return f"ArmyPool({self.setting!r})"

    def __eq__(self, other: Any) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    @cached_property
    def profiles(self) -> list[Profile]:
        found = [p for army in self.members if isinstance(army, Army) for p in army.profiles]
        if any(isinstance(member, RandomArmy) for member in self.members):
            found.append(Profile("Any model", weapons=weapons().values(), traits=self.traits))
        return found

    def draw(self, seed: int) -> Army:
        return _draw(self, seed)


def _own_seed(setting: str, seed: int) -> int:
    # The setting's name is mixed in, so that two sides with one value get different armies.
    return derive_seed(seed, zlib.crc32(setting.encode()))


def place_in_pool(setting: str, seed: int, size: int) -> int:
    """Which of a setting's armies the game with this seed has."""
    return _own_seed(setting, seed) % size


@lru_cache(maxsize=64)
def _draw(pool: ArmyPool, seed: int) -> Army:
    member = pool.members[place_in_pool(pool.setting, seed, len(pool.members))]
    if isinstance(member, Army):
        return member
    with suppress(UserError):
        return member.draw(derive_seed(_own_seed(pool.setting, seed), 1), pool.review)
    return member.draw(CHECKED_SEED, pool.review)  # a run must not stop for a rare failure
