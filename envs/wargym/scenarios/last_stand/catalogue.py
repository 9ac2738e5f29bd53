"""Heroes, items and waves as games use them. Once built they never change."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Final, final

from wargym.core.errors import find_name
from wargym.core.profiles import BARE_HANDS, MAX_STAT, MAX_WOUNDS, Profile, Weapon
from wargym.core.terrain import NO_SAVE

UNLIMITED: Final = -1
HOUSE_ITEMS: Final = "ls.item.house"


@final
class Boost:
    """What an upgrade, an item or a special move adds to a hero."""

    def __init__(
        self,
        *,
        ws: int = 0,
        bs: int = 0,
        strength: int = 0,
        toughness: int = 0,
        wounds: int = 0,
        initiative: int = 0,
        attacks: int = 0,
        attack_dice: int = 0,
        save: int = NO_SAVE,
        invulnerable: int = NO_SAVE,
        sp: int = 0,
        recovery: int = 0,
        charge_range: float = 0.0,
        traits: Iterable[str] = (),
        weapons: Iterable[Weapon] = (),
        melee_weapons: Iterable[Weapon] = (),
    ) -> None:
        self.ws = ws
        self.bs = bs
        self.strength = strength
        self.toughness = toughness
        self.wounds = wounds
        self.initiative = initiative
        self.attacks = attacks
        self.attack_dice = attack_dice  # D6 more attacks, rolled when a power is used
        self.save = save
        self.invulnerable = invulnerable
        self.sp = sp
        self.recovery = recovery
        self.charge_range = charge_range
        self.traits = frozenset(traits)
        self.weapons = list(weapons)
        self.melee_weapons = list(melee_weapons)  # these replace the hero's own

    def on(self, profile: Profile, rolled_attacks: int = 0) -> Profile:
        after: Profile = _boosted(self, profile, rolled_attacks)
        return after


@lru_cache(maxsize=1024)
def _boosted(boost: Boost, profile: Profile, rolled_attacks: int) -> Profile:
    kept = profile.guns if boost.melee_weapons else profile.weapons
    return Profile(
        profile.name,
        ws=min(profile.ws + boost.ws, MAX_STAT),
        bs=min(profile.bs + boost.bs, MAX_STAT),
        strength=min(profile.strength + boost.strength, MAX_STAT),
        toughness=min(profile.toughness + boost.toughness, MAX_STAT),
        wounds=min(profile.wounds + boost.wounds, MAX_WOUNDS),
        initiative=min(profile.initiative + boost.initiative, MAX_STAT),
        attacks=min(profile.attacks + boost.attacks + rolled_attacks, MAX_STAT),
        leadership=profile.leadership,
        save=min(profile.save, boost.save),
        invulnerable=min(profile.invulnerable, boost.invulnerable),
        points=profile.points,
        base=profile.base,
        height=profile.height,
        weapons=kept + boost.weapons + boost.melee_weapons,
        traits=profile.traits | boost.traits,
    )


@final
class Aura:
    """What an item gives each hero within `range` of its bearer."""

    def __init__(
        self, range: float, ws: int, attacks: int, strength: int, feel_no_pain: bool
    ) -> None:
        self.range = range
        self.ws = ws
        self.attacks = attacks
        self.strength = strength
        self.feel_no_pain = feel_no_pain


@final
class Power:
    """A special move, or the use of an item. `rule` is the id of the rule that carries it out."""

    def __init__(self, id: int, key: str, name: str, rule: str, when: str, effect: str) -> None:
        self.id = id
        self.key = key
        self.name = name
        self.rule = rule
        self.when = when
        self.effect = effect
        self.is_special = False  # it counts as the hero's special move
        self.cost = 0
        self.uses = UNLIMITED
        self.range = 0.0
        self.amount = 0
        self.lasts_round = False
        self.weapon = BARE_HANDS
        self.gives = Boost()


@final
class Upgrade:
    def __init__(self, id: int, key: str, text: str, most: int, gives: Boost) -> None:
        self.id = id
        self.key = key
        self.text = text
        self.most = most
        self.gives = gives


@final
class Hero:
    def __init__(
        self,
        key: str,
        profile: Profile,
        sp: int,
        recovery: int,
        moves: list[Power],
        upgrades: list[Upgrade],
    ) -> None:
        self.key = key
        self.profile = profile
        self.sp = sp
        self.recovery = recovery
        self.moves = moves
        self.upgrades = upgrades


@final
class Item:
    def __init__(self, id: int, key: str, name: str, rule: str, gives: Boost) -> None:
        self.id = id
        self.key = key
        self.name = name
        self.rule = rule
        self.gives = gives
        self.heroes: list[str] = []  # who may take it; anyone, if empty
        self.generic = False
        self.is_house = False
        self.powers: list[Power] = []
        self.aura: Aura | None = None


@final
class Squad:
    """One line of a wave: `per_hero` times X, plus `extra`, units like this."""

    def __init__(
        self,
        name: str,
        per_hero: int,
        extra: int,
        models: list[Profile],
        characters: list[Profile],
        deep_strikers: int,
    ) -> None:
        self.name = name
        self.per_hero = per_hero
        self.extra = extra
        self.models = models
        self.characters = characters
        self.deep_strikers = deep_strikers


@final
class Wave:
    def __init__(
        self, id: int, key: str, name: str, rule: str, rolls: list[int], squads: list[Squad]
    ) -> None:
        self.id = id
        self.key = key
        self.name = name
        self.rule = rule
        self.rolls = rolls
        self.squads = squads
        self.experience = 0
        self.items = 0
        self.is_boss = False
        self.boss_next = False


@final
class Sheet:
    """What one hero has earned and used, as ids. Clones share it: change only a `copy`."""

    def __init__(self, hero: int) -> None:
        self.hero = hero
        self.experience = 0
        self.upgrades: list[int] = []
        self.items: list[int] = []
        self.used: list[int] = []  # a limited power, once for each use
        self.boosts: list[tuple[int, int]] = []  # a power in force, and the attacks rolled for it

    def copy(self) -> Sheet:
        twin = Sheet(self.hero)
        twin.experience = self.experience
        twin.upgrades = self.upgrades.copy()
        twin.items = self.items.copy()
        twin.used = self.used.copy()
        twin.boosts = self.boosts.copy()
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Sheet, (self.hero,), self.__getstate__()


@final
class Catalogue:
    """All the content in play. An id is a place in one of these lists."""

    def __init__(
        self,
        heroes: list[Hero],
        upgrades: list[Upgrade],
        items: list[Item],
        powers: list[Power],
        waves: list[Wave],
        demon: Profile,
    ) -> None:
        self.heroes = heroes
        self.upgrades = upgrades
        self.items = items
        self.powers = powers
        self.waves = waves
        self.demon = demon
        # From the settings.
        self.veterans: list[Sheet] = []
        self.named_heroes: list[int] = []
        self.opening_waves: list[int] = []

    def hero_named(self, name: str) -> int:
        keys = [hero.key for hero in self.heroes]
        return keys.index(find_name("hero", name, keys))

    def wave_named(self, name: str) -> int:
        keys = [wave.key for wave in self.waves]
        return keys.index(find_name("wave", name, keys))

    def may_take(self, sheet: Sheet, item: Item, party: list[Sheet]) -> bool:
        if item.id in sheet.items or (
            item.heroes and self.heroes[sheet.hero].key not in item.heroes
        ):
            return False
        return item.generic or not any(item.id in other.items for other in party)

    def lasting_boosts(self, sheet: Sheet) -> list[Boost]:
        earned = [self.upgrades[id].gives for id in sheet.upgrades]
        return earned + [self.items[id].gives for id in sheet.items]

    def profiles(self) -> list[Profile]:
        """Every enemy and hero, and a stand-in that has all that a hero can come by."""
        boosts = [upgrade.gives for upgrade in self.upgrades] + [i.gives for i in self.items]
        boosts += [power.gives for power in self.powers]
        loot = Profile(
            "loot",
            weapons=[power.weapon for power in self.powers]
            + [weapon for boost in boosts for weapon in boost.weapons + boost.melee_weapons],
            traits=[trait for boost in boosts for trait in boost.traits],
        )
        squads = [squad for wave in self.waves for squad in wave.squads]
        enemies = [profile for squad in squads for profile in squad.models + squad.characters]
        return [loot, self.demon, *enemies, *[hero.profile for hero in self.heroes]]
