"""Each unit that a seat knows of, summed up in terms that mean the same in every game."""

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from wargym.core.geometry import FAR
from wargym.core.profiles import Profile
from wargym.core.terrain import NO_SAVE
from wargym.core.units import INERT, NO_MODEL, Unit
from wargym.core.view import View
from wargym.observe.surroundings import stride
from wargym.rules.vehicles.condition import IMMOBILISED, SHAKEN, STUNNED
from wargym.rules.wounds.estimates import blow_damage, shooting_damage
from wargym_agents.network.inputs.compact import profile_inputs
from wargym_agents.scripted.bodies import body_of, extent_of

# Firepower is measured against one model of each class, in the points that it destroys in a turn.
LIGHT: Final = 0
HEAVY: Final = 1
MONSTER: Final = 2
VEHICLE: Final = 3
YARDSTICKS: Final = [
    Profile("light", ws=3, toughness=3, save=5, points=7),
    Profile("heavy", ws=4, toughness=4, save=3, points=20),
    Profile("monster", ws=4, toughness=6, save=3, wounds=4, points=160),
    Profile("vehicle", armour=[12, 11, 10], points=90, base=60.0, length=100.0),
]
FIRING_RANGE: Final = 11.0
UNPRICED: Final = 8.0  # the points of a wound, for a model that has no cost
MAX_CACHED: Final = 4_096  # a game may make up new profiles


@final
@mypyc_attr(acyclic=True)
class Rating:
    """What one model of a profile is worth, and can do to each class."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.per_wound = profile.points / profile.wounds if profile.points else UNPRICED
        self.sort: i64 = LIGHT
        if profile.is_vehicle:
            self.sort = VEHICLE
        elif profile.toughness >= 6:
            self.sort = MONSTER
        elif profile.save <= 3 or (profile.save == 4 and profile.toughness >= 4):
            self.sort = HEAVY
        distance = min(profile.reach, FIRING_RANGE)
        fire = [shooting_damage(profile, one, distance, False, NO_SAVE) for one in YARDSTICKS]
        blows = [(profile.attacks + 1) * blow_damage(profile, one) for one in YARDSTICKS]
        prices = [one.points / one.wounds for one in YARDSTICKS]
        self.fire = vec[float]([fire[at] * prices[at] for at in range(len(prices))])
        self.melee = vec[float]([blows[at] * prices[at] for at in range(len(prices))])
        self.inputs = vec[float](profile_inputs(profile))
        self.blasts = any(gun.is_template or gun.blast_radius > 0.0 for gun in profile.guns)


_RATINGS: Final[dict[Profile, Rating]] = {}


def rating_of(profile: Profile) -> Rating:
    rating = _RATINGS.get(profile)
    if rating is None:
        if len(_RATINGS) >= MAX_CACHED:
            _RATINGS.clear()
        rating = _RATINGS[profile] = Rating(profile)
    return rating


NO_RATING: Final = Rating(NO_MODEL.profile)


def points_left(unit: Unit) -> float:
    """Its cost, a wounded model counting in part."""
    total = 0.0
    last, rating = NO_MODEL.profile, NO_RATING
    for model in unit.models:
        if model.profile is not last:
            last = model.profile
            rating = rating_of(last)
        total += rating.per_wound * model.wounds
    return total


def closeness(distance: float, half: float) -> float:
    """1 at no distance, and a half at `half`."""
    return half * half / (half * half + distance * distance)


@final
@mypyc_attr(acyclic=True)
class Fighter:
    """One unit. A passenger, or a character in a squad, stands where its `body` does."""

    def __init__(self, view: View, unit: Unit) -> None:
        self.unit = unit
        body = self.body = unit if unit.on_table else body_of(view, unit)
        self.is_placed = body.on_table
        self.x, self.y = body.centre()
        self.extent = extent_of(body)
        self.usual = rating_of(unit.models[-1].profile) if unit.models else NO_RATING
        self.blasts = self.usual.blasts  # some model has a blast or a template
        points = wounds = 0.0
        last, rating = self.usual.profile, self.usual
        for model in unit.models:
            if model.profile is not last:
                last, rating = model.profile, rating_of(model.profile)
                self.blasts = self.blasts or rating.blasts
            points += rating.per_wound * model.wounds
            wounds += model.wounds
        self.points = points
        self.wounds = wounds
        self.is_stuck = body.is_vehicle and body.lead.has(IMMOBILISED.name)
        self.pace = 0.0 if self.is_stuck else 10.0 if body.is_vehicle else stride(body)
        self.is_shaken = unit.is_vehicle and (
            unit.lead.has(SHAKEN.name) or unit.lead.has(STUNNED.name)
        )
        # `Forces` fills in the rest.
        self.fire = 0.0  # the points that it destroys in a turn, of the enemy's mix of classes
        self.melee = 0.0
        self.reach = 0.0  # of its guns, weighted by their fire
        self.gap = FAR  # to the nearest enemy
        self.moves = 0.0  # that it can expect to make before the game ends
        self.bounty = 0.0  # what its death is worth, as a share of the mission's stakes
        self.claims = False  # it may claim some goal
        self.holds = 0.0  # the share of the stakes in the goals that it stands at
        self.role = 0.0  # the most of them that it may come to take or deny at one goal
        # The filters that it was last tried on, and their answers, as most goals share theirs.
        self.claim_filter: object = None
        self.contest_filter: object = None
        self.suits = False
        self.contests = False

    def weigh_against(self, mix: vec[float]) -> None:
        last = NO_MODEL.profile
        fire = melee = 0.0
        for model in self.unit.models:
            if model.profile is not last:
                last = model.profile
                rating = self.usual if last is self.usual.profile else rating_of(last)
                fire = melee = 0.0
                for sort in range(i64(4)):
                    fire += mix[sort] * rating.fire[sort]
                    melee += mix[sort] * rating.melee[sort]
            self.fire += fire
            self.melee += melee
            self.reach += fire * last.reach
        self.reach = self.reach / self.fire if self.fire > 0.0 else 0.0


@final
@mypyc_attr(acyclic=True)
class Force:
    """One team's fighters. `mix` is the share of its points in each class."""

    def __init__(self, fighters: list[Fighter]) -> None:
        self.fighters = fighters
        self.placed = [one for one in fighters if one.is_placed]
        mix = vec[float]([0.0] * 4)
        points = placed = x = y = 0.0
        for one in fighters:
            points += one.points
            mix[one.usual.sort] += one.points
        for sort in range(i64(4)):
            mix[sort] /= max(1.0, points)
        # The place and the points of each, as plain numbers for the loop over options.
        spots = vec[float]([0.0] * (3 * len(self.placed)))
        at: i64 = 0
        for one in self.placed:
            placed += one.points
            x += one.points * one.x
            y += one.points * one.y
            spots[at], spots[at + 1], spots[at + 2] = one.x, one.y, one.points
            at += 3
        self.mix = mix
        self.spots = spots
        self.points = points
        self.x = x / max(1.0, placed)
        self.y = y / max(1.0, placed)

    def mass_near(self, x: float, y: float, half: float) -> float:
        """Its points, each counting for less the further it is from a place."""
        spots, square = self.spots, half * half
        total = 0.0
        for at in range(i64(0), i64(len(spots)), 3):
            dx, dy = spots[at] - x, spots[at + 1] - y
            total += spots[at + 2] * square / (square + dx * dx + dy * dy)
        return total


@final
class Forces:
    def __init__(self, view: View) -> None:
        own: list[Fighter] = []
        enemies: list[Fighter] = []
        for unit in view.units:
            if unit.models and not unit.gone and unit.status != INERT and 0 <= unit.team <= 1:
                (own if unit.team == view.team else enemies).append(Fighter(view, unit))
        self.own = Force(own)
        self.enemy = Force(enemies)
        self.scale = (self.own.points + self.enemy.points) / 2.0 + UNPRICED  # an army's points
        for one in own:
            one.weigh_against(self.enemy.mix)
        for one in enemies:
            one.weigh_against(self.own.mix)
        for one in self.own.placed:
            for other in self.enemy.placed:
                dx, dy = one.x - other.x, one.y - other.y
                gap = math.sqrt(dx * dx + dy * dy) - one.extent - other.extent
                gap = max(0.0, gap)
                one.gap = min(one.gap, gap)
                other.gap = min(other.gap, gap)

    def find(self, unit_id: int) -> Fighter | None:
        for one in self.own.fighters:
            if one.unit.id == unit_id:
                return one
        for one in self.enemy.fighters:
            if one.unit.id == unit_id:
                return one
        return None
