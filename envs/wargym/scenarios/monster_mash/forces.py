"""The two sides, and the general changes that Monster Mash makes to the base game."""

from typing import Any, Final

from mypy_extensions import mypyc_attr

from wargym.core.actions import Test, Volley, Wound
from wargym.core.declarations import Counter
from wargym.core.game import Game
from wargym.core.profiles import Profile, shared_traits
from wargym.core.rule import Rule
from wargym.core.settings import HOUSE, WRITTEN, Choice, Switch, Whole
from wargym.core.units import Model, Unit
from wargym.rules.movement.space import in_order
from wargym.rules.wounds.attacks import land
from wargym.scenarios.monster_mash.content import (
    monster_names,
    monster_profile,
    troop_names,
    troop_profiles,
)

# Each is both a team and a seat's index.
MONSTER: Final = 0
TROOPS: Final = 1

WHICH_MONSTER: Final = Choice("monster", monster_names(), "The monster.", HOUSE)
WHICH_TROOPS: Final = Choice("troops", troop_names(), "The Troops.", HOUSE)
TROOP_POINTS: Final = Whole(
    "troop_points", None, 1, 600, "Points of Troops; none means the monster's cost."
)
WOUNDS_SPILL: Final = Switch(
    "wounds_spill", False, "Whether the monster's spare wounds pass to the nearest other trooper."
)
LEADER_LEAVES: Final = Switch(
    "leader_hit_and_run", True, "Whether the leader has Hit and Run.", WRITTEN, lever=True
)
TROOPS_LEFT: Final = Counter("troops_left", "Troops left", 25.0)
TROOPS_FLEEING: Final = Counter("troops_fleeing", "Troops falling back", 10.0)
TROOPS_INSIDE: Final = Counter("troops_inside", "Troops inside buildings", 10.0)
MONSTER_WOUNDS: Final = Counter("monster_wounds", "the monster's wounds left", 6.0)


def choose_forces(settings: dict[str, Any]) -> list[Profile]:
    """The monster, the leader, and then each trooper that the points pay for."""
    monster = monster_profile(settings[WHICH_MONSTER.name])
    leader, trooper = troop_profiles(settings[WHICH_TROOPS.name])
    points: int = settings[TROOP_POINTS.name] or monster.points
    count = max(0, points - leader.points) // trooper.points
    return [monster, leader] + [trooper] * count


def the_monster(game: Game) -> Unit:
    return game.units[0]


@mypyc_attr(allow_interpreted_subclasses=True)
class Forces(Rule):
    id = "mm.forces"
    origin = WRITTEN
    standing = True
    text = "One monstrous creature fights Troops worth as many points, one of them a squad leader."
    ruling = (
        "Points override a squad's size limit, and always buy the leader. A squad with no leader "
        "promotes one. The Dreadknight strikes at S6. A side may be unable to wound the other."
    )
    settings = (WHICH_MONSTER, WHICH_TROOPS, TROOP_POINTS)
    counters = (TROOPS_LEFT, TROOPS_FLEEING, TROOPS_INSIDE, MONSTER_WOUNDS)

    def set_up(self, game: Game) -> None:
        update_counters(game)

    def begin(self, game: Game) -> None:
        update_counters(game)

    def phase_ended(self, game: Game) -> None:
        update_counters(game)

    def turn_ended(self, game: Game) -> None:
        update_counters(game)

    def wounded(self, game: Game, unit: Unit, model: Model, wound: Wound) -> None:
        if unit.team == MONSTER:
            game.set_count(MONSTER_WOUNDS, model.wounds)

    def unit_lost(self, game: Game, unit: Unit, by: Unit) -> None:
        update_counters(game)


def update_counters(game: Game) -> None:
    left = fleeing = inside = 0
    for unit in game.units:
        if unit.team == TROOPS and not unit.gone:
            left += 1
            fleeing += unit.falling_back
            inside += unit.inside >= 0
    game.set_count(TROOPS_LEFT, left)
    game.set_count(TROOPS_FLEEING, fleeing)
    game.set_count(TROOPS_INSIDE, inside)
    game.set_count(MONSTER_WOUNDS, the_monster(game).wounds)


@mypyc_attr(allow_interpreted_subclasses=True)
class Solo(Rule):
    id = "mm.solo"
    origin = WRITTEN
    standing = True
    text = (
        "Each trooper is a unit of one, with its own moves, targets and Leadership tests. "
        "Nothing modifies Leadership."
    )
    ruling = (
        "Wounds beyond what the target has are lost. The monster may divide its melee attacks "
        "among those it touches. Mob Rule counts one model."
    )
    settings = (WOUNDS_SPILL,)

    def modify_test(self, game: Game, test: Test) -> None:
        test.modifier = 0

    def overkill(self, game: Game, unit: Unit, model: Model, wounds: list[Wound]) -> None:
        if not WOUNDS_SPILL.of(game) or wounds[0].unit_id != the_monster(game).id:
            return
        others = [other for other in game.force(TROOPS) if other.exposed]
        if others:
            nearest = others[in_order([other.gap_to_model(model) for other in others])[0]]
            game.log(self, nearest, "takes the {a} spare wounds", len(wounds))
            volley = Volley()
            volley.wounds[nearest.id] = wounds
            land(game, volley)


@mypyc_attr(allow_interpreted_subclasses=True)
class Phases(Rule):
    id = "mm.phases"
    origin = WRITTEN
    standing = True
    text = "All the Troops finish one phase before any of them starts the next."


@mypyc_attr(allow_interpreted_subclasses=True)
class EveryoneHitsAndRuns(Rule):
    id = "mm.hit-and-run"
    origin = WRITTEN
    standing = True
    text = "Every unit has Hit and Run, and chooses whether to use it."
    grants = ("hit-and-run",)
    settings = (LEADER_LEAVES,)

    def set_up(self, game: Game) -> None:
        granted = frozenset(["hit-and-run"])
        for unit in game.units:
            if LEADER_LEAVES.of(game) or not unit.lead.is_leader:
                unit.traits = shared_traits(unit.traits | granted)
