"""Tokens, spawn points, and how zombies move. A mob rolls two dice for its Move, then one more."""

import itertools
import math
import random

import pytest

from tests.scenarios.zombies.pit import MIDDLE, Pit, south
from tests.table import RUINS, WALL, place
from wargym.core.errors import UserError
from wargym.core.geometry import disc
from wargym.core.rule import Rule
from wargym.core.terrain import Ground, Table
from wargym.data.stats import STAT_NAMES
from wargym.rules.assault.charges import CHARGE_AT
from wargym.scenarios.zombies.battlefield import LADDER, add_zone
from wargym.scenarios.zombies.horde.behaviour import MOVE_MOB
from wargym.scenarios.zombies.horde.movement import FRESH
from wargym.scenarios.zombies.horde.neighbours import Occupancy, regroup
from wargym.scenarios.zombies.horde.tokens import SPAWN_POINT
from wargym.scenarios.zombies.sides import HORDE, mobs, zombies_on

FAR_OFF = (24, 46)


def hunted(**settings):
    pit = Pit(**settings)
    return pit, pit.marine()


@pytest.mark.parametrize("reach", [1.0, 8.0, 60.0])
def test_a_place_is_taken_however_far_it_is_from_those_expected(reach):
    pit = Pit()
    marine = pit.marine((46, 46)).lead
    places = [(20.0 + 1.5 * (at % 6), 20.0 + 1.5 * (at // 6)) for at in range(36)]
    mob = pit.mob(*places)
    occupancy = Occupancy(pit.game, *MIDDLE, reach)
    for x, y in sorted(places, key=lambda place: math.dist(place, MIDDLE)):
        assert not occupancy.has_room(marine, x, y, 0.0)
        assert occupancy.has_room(marine, x + 0.75, y + 0.75, 0.0)
    assert not occupancy.has_room(mob.lead, 46.0, 46.0, 0.0)


@pytest.mark.rule("zb.zombie.profile")
def test_a_zombie_has_the_written_stats_and_moves_the_higher_of_two_dice():
    pit, _ = hunted(zombies_run=False)
    mob = pit.mob(FAR_OFF)
    pit.move_mob(mob, [2, 5])
    stats = mob.lead.profile.fields()
    assert [stats[name] for name in STAT_NAMES] == [3, 2, 3, 3, 1, 3, 1, 7, 5]
    assert place(mob) == (24, 41)


@pytest.mark.rule("zb.move")
def test_a_mob_out_of_reach_runs():
    pit, _ = hunted()
    mob = pit.mob(FAR_OFF)
    pit.move_mob(mob, [2, 5, 3])
    assert place(mob) == (24, 38)


@pytest.mark.rule("zb.charge", "zb.move")
@pytest.mark.parametrize(("roll", "touching"), [(3, 0), (4, 1), (6, 3)])
def test_a_mob_that_could_reach_charges_and_those_who_fall_short_advance(roll, touching):
    pit, marine = hunted()
    mob = pit.mob(south(6.9), south(6.9, aside=1.1), south(6.9, aside=-1.1), south(12))
    pit.move_mob(mob, [3, 1, roll])
    assert len(zombies_on(pit.game, marine)) == touching
    assert mob.models[-1].y == pytest.approx(south(12)[1] - 3 - roll, abs=0.6)


@pytest.mark.rule("zb.zombie.pursue", "zb.charge")
@pytest.mark.parametrize(
    ("charge", "dice", "goes"),
    [("move+d6", [3, 1, 2], 5), ("move+2d3", [3, 1, 1, 3], 6), ("2d6", [3, 1, 1, 1], 5)],
)
def test_a_charge_that_reaches_nobody_goes_as_far_as_its_dice(charge, dice, goes):
    pit, marine = hunted(charge=charge)
    mob = pit.mob(south(8))
    pit.move_mob(mob, dice)
    assert "falls short" in pit.log
    assert mob.gap(marine) == pytest.approx(8 - goes)


@pytest.mark.rule("zb.charge")
def test_under_2d6_a_mob_moves_and_then_charges():
    pit, marine = hunted(charge="2d6")
    mob = pit.mob(south(13.5))
    pit.move_mob(mob, [5, 1, 4, 5])
    assert marine.locked
    assert mob.lead.has("fast")


@pytest.mark.rule("zb.rush")
@pytest.mark.parametrize(
    ("rush", "turn", "bonus"), [("cumulative", 1, 0), ("cumulative", 4, 3), ("flat", 4, 1)]
)
def test_rush_adds_an_inch_for_each_turn_after_the_first(rush, turn, bonus):
    pit, _ = hunted(rush=rush)
    pit.game.turn = turn
    mob = pit.mob(FAR_OFF)
    pit.move_mob(mob, [1, 1, 1])
    assert place(mob) == (24, 44 - bonus)


@pytest.mark.rule("zb.gore-frenzy")
def test_only_zombies_that_start_in_a_zone_go_an_inch_further():
    pit, _ = hunted()
    mob = pit.mob((24, 27), (24, 29))
    pit.move_mob(mob, [2, 1, 1])
    assert [place(mob, 0), place(mob, 1)] == [(24, 23), (24, 26)]


def between_two(*xs, fresh=False):
    """Which way each zombie goes, between Marines at x = 4 and x = 44."""
    pit = Pit()
    pit.marine((4, 4))
    pit.marine((44, 4))
    mob = pit.mob(*[(x, 4 + 1.1 * (index % 2)) for index, x in enumerate(xs)])
    for zombie in mob.models if fresh else []:
        pit.game.mark_model(zombie, FRESH)
    pit.move_mob(mob, [3, 3, 3])
    return "".join("W" if z.x < x else "E" for z, x in zip(mob.models, xs, strict=True))


@pytest.mark.rule("zb.zombie.pursue")
def test_each_zombie_goes_for_its_nearest_and_a_tie_follows_the_larger_group():
    assert between_two(22.5, 24, 25.5, 27) == "WEEE"
    assert between_two(21, 22.5, 24, 25.5) == "WWWE"


@pytest.mark.rule("zb.zombie.pursue")
def test_zombies_revealed_together_first_move_as_one():
    assert between_two(22.5, 23.5, 25, 27, fresh=True) == "EEEE"


@pytest.mark.rule("zb.sequence")
def test_mobs_split_and_merge_at_gaps_of_two():
    pit, _ = hunted()
    pit.mob(south(10), south(2.1, south(10)))
    pit.mob(south(1.9, south(2.1, south(10))))
    regroup(pit.game)
    assert sorted(len(mob.models) for mob in mobs(pit.game)) == [1, 2]
    assert len(min(mobs(pit.game), key=lambda mob: mob.lead.y).models) == 1


@pytest.mark.parametrize("seed", range(5))
def test_mobs_are_chains_of_zombies_right_across_the_widest_table(seed):
    pit, rng = Pit(), random.Random(seed)
    pit.game.table = Table(120.0, 120.0, [], pit.game.table.zones)
    zombies = pit.mob(*[(rng.uniform(1, 119), rng.uniform(1, 9)) for _ in range(120)]).models
    chains = [{zombie} for zombie in zombies]
    for one, other in itertools.combinations(zombies, 2):
        if one.gap(other) <= 2.0:
            joined = set().union(*(chain for chain in chains if chain & {one, other}))
            chains = [*(chain for chain in chains if not chain & joined), joined]
    regroup(pit.game)
    found = [sorted(zombie.id for zombie in mob.models) for mob in mobs(pit.game)]
    assert sorted(found) == sorted(sorted(zombie.id for zombie in chain) for chain in chains)


@pytest.mark.rule("zb.zombie.climb")
@pytest.mark.parametrize(("height", "crosses"), [(2.8, True), (2.9, False)])
def test_a_zombie_climbs_no_wall_over_twice_its_height(height, crosses):
    pit, _ = hunted()
    pit.terrain(Ground("wall", height=height, cover=4, difficult=True), (24, 43), (30, 0.4))
    mob = pit.mob(FAR_OFF)
    pit.move_mob(mob, [4, 4, 4])
    assert (mob.lead.y < 43) == crosses
    assert pit.fired("zb.zombie.climb") == (not crosses)


@pytest.mark.rule("zb.zombie.climb", "zb.lever.zombies-climb")
@pytest.mark.parametrize(("climbs", "floor"), [(False, 0), (True, 3)])
def test_zombies_take_ladders_only_with_the_lever(climbs, floor):
    pit = Pit(zombies_climb=climbs)
    pit.terrain(RUINS, (24, 6), (10, 10))
    pit.terrain(LADDER, (24, 9), (0.8, 0.4))
    marine, mob = pit.marine((24, 4, 3)), pit.mob((24, 12))
    pit.move_mob(mob, [4, 4, 4])
    assert (mob.lead.z, marine.locked) == (floor, False)


@pytest.mark.rule("zb.token.move")
@pytest.mark.parametrize(("moves", "dice", "y"), [(True, [2, 4], 42), (False, [], 46)])
def test_a_token_moves_but_does_not_run(moves, dice, y):
    pit, _ = hunted(tokens_move=moves)
    token = pit.token(FAR_OFF)
    pit.move_mob(token, dice)
    assert place(token) == (24, y)


@pytest.mark.rule("zb.token.reveal")
@pytest.mark.parametrize(
    ("y", "walled", "count"), [(29, False, 6), (29.5, False, 0), (29, True, 0)]
)
def test_a_move_that_ends_in_sight_within_eighteen_reveals_a_token(y, walled, count):
    pit, marine = hunted()
    pit.token((24, y))
    if walled:
        pit.terrain(WALL, (24, 18), (8, 1))
    pit.move(marine, "move.advance", dice=[1, 3, 6] if count else [])
    assert len(pit.zombies) == count
    if count:
        assert (pit.zombies[0].x, pit.zombies[0].y) == (24, y)
        assert min(pit.zombies, key=marine.lead.gap) is pit.zombies[0]


@pytest.mark.rule("zb.token.reveal")
@pytest.mark.parametrize(("roll", "count"), [(2, 0), (3, 9)])
def test_a_token_reveals_itself_within_twelve_and_never_charges(roll, count):
    pit, marine = hunted()
    pit.move_mob(pit.token((24, 19.6)), [roll, 1] + [6, 5, 6] * (count > 0))
    assert (len(pit.zombies), marine.locked) == (count, False)


def spawning(token, dice, turn=1, **settings):
    pit, _ = hunted(**settings)
    pit.game.turn = turn
    for spot in [(6, 44), (42, 44)]:
        add_zone(pit.game, SPAWN_POINT, disc(*map(float, spot), 0.75))
    if token:
        pit.token(FAR_OFF)
    pit.hook("phase_started", dice, HORDE, "movement")
    return pit


@pytest.mark.rule("zb.spawn")
def test_spawn_points_wake_once_no_token_is_left():
    assert spawning(True, []).zombies == []
    assert [len(mob.models) for mob in mobs(spawning(False, [1, 1, 1, 6, 4, 2]).game)] == [3, 6]
    assert len(spawning(False, [2, 5], spawn_dice="d6+1").zombies) == 9


@pytest.mark.rule("zb.lever.spawn-from-turn")
def test_spawn_from_turn_wakes_them_while_tokens_remain():
    assert spawning(True, [], turn=1, spawn_from_turn=2).zombies == []
    assert len(spawning(True, [1] * 6, turn=2, spawn_from_turn=2).zombies) == 6
    assert len(spawning(False, [1] * 6, turn=2, spawn_from_turn=2).zombies) == 6


@pytest.mark.rule("zb.limit")
def test_zombies_past_the_limit_are_counted_and_logged():
    pit = spawning(False, [6] * 6, max_zombies=11)
    assert (len(pit.zombies), pit.game.counters["turned_away"]) == (11, 7)
    assert "no room for 7" in pit.log


@pytest.mark.parametrize("roll", ["3d8", "d", "51d6", "-1", "2d6+101", ""])
def test_a_bad_roll_is_refused_by_name(roll):
    with pytest.raises(UserError, match="spawn_dice must be a roll such as"):
        Pit(spawn_dice=roll)


def test_a_free_horde_can_ignore_the_marines_for_a_zone():
    pit, _ = hunted(horde="free")
    mob = pit.mob((24, 12))
    with pit.loaded([4, 1, 2]):
        pit.activate(mob, "movement", MOVE_MOB)
        assert {"pass", "behaviour", "charge", "move.retreat"} <= pit.tags
        pit.choose("move.objective", near=MIDDLE)
    assert place(mob) == (24, 18)


class NoCharges(Rule):
    id = "house.no-charges"
    kinds = (MOVE_MOB,)

    def restrict(self, game, unit, decision):
        decision.drop(CHARGE_AT)


@pytest.mark.rule("zb.zombie.pursue")
def test_a_bound_mob_whose_charge_is_vetoed_runs_instead():
    pit, marine = hunted(house_rules=[NoCharges])
    mob = pit.mob(south(5))
    pit.move_mob(mob, [6, 6, 6])
    assert not mob.locked
    assert mob.gap(marine) == pytest.approx(1, abs=0.05)
