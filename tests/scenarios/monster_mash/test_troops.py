"""Troopers as units of one, their fear, and their leader."""

import math

import pytest

from tests.scenarios.monster_mash.mash import Mash, centred
from tests.table import place, row

MISSES = [1] * 4  # a Dreadknight's round of melee
BOY_MISSES = [1] * 3


@pytest.mark.rule("mm.solo", "mm.phases")
def test_each_trooper_acts_alone_and_all_finish_a_phase_before_the_next():
    mash = centred(fear_range=0)
    troopers = [mash.near(5, 0), mash.near(5, 180)]
    mash.start_turn(1)
    asked = []
    for _ in range(6):
        asked.append((mash.game.phase, mash.game.decision.unit_id))
        mash.choose("pass")
    phases = ["movement", "shooting", "assault"]
    assert asked == [(phase, unit.id) for phase in phases for unit in troopers]


@pytest.mark.rule("mm.solo")
@pytest.mark.parametrize(("dice", "flees"), [([3, 4], False), ([4, 4, 1, 1], True)])
def test_leadership_has_no_modifiers_and_no_help_from_the_mob(dice, flees):
    mash = Mash()
    boyz = [mash.trooper_at(*at) for at in row(8, 18, 12)]
    mash.morale(boyz[5], dice, margin=3)
    assert boyz[5].falling_back == flees


@pytest.mark.rule("mm.solo")
@pytest.mark.parametrize("spill", [False, True])
def test_spare_wounds_are_lost_unless_they_spill(spill):
    mash = centred(monster="trygon", wounds_spill=spill)
    boyz = [mash.near(8, degrees) for degrees in (90, 110, 150)]
    mash.monster_shoots(boyz[0], [4, 4, 1, 1, 1, 1, 3, 3])
    assert [boy.gone for boy in boyz] == [True, spill, False]


@pytest.mark.rule("mm.solo")
def test_the_monster_may_split_its_attacks_among_those_it_touches():
    mash = centred(monster="daemon-prince")
    boyz = [mash.in_combat(0), mash.in_combat(180)]
    mash.near(1.5)
    mash.blows([], until="strike")
    assert [o.target for o in mash.options()] == [boy.id for boy in boyz]
    with mash.loaded([3, 1, 2, 3, 1, 2]):
        for boy in boyz * 2:
            mash.choose(target=boy)
    assert all(boy.gone for boy in boyz)


@pytest.mark.rule("mm.hit-and-run")
@pytest.mark.parametrize("lever", [True, False])
def test_everyone_chooses_whether_to_hit_and_run_after_the_nerve_tests(lever):
    mash = centred(monster="daemon-prince", leader_hit_and_run=lever)
    leader, boy = mash.in_combat(0, leader=True), mash.in_combat(180)
    with mash.loaded([*MISSES, *BOY_MISSES, 1, 1, 1, 3, 3, 3, 3, 6, 1]):
        mash.start_phase(0, "assault")
        mash.pass_on("hit-and-run")
    asked = []
    while mash.kind == "hit-and-run":
        asked.append(mash.game.decision.unit_id)
        mash.choose("pass")
    assert asked == [mash.monster.id, *[leader.id] * lever, boy.id]
    assert boy.locked


@pytest.mark.rule("mm.hit-and-run")
def test_the_monster_can_hit_and_run_out_of_a_ring_of_troopers():
    mash = centred(monster="daemon-prince")
    boyz = [mash.in_combat(degrees) for degrees in range(0, 360, 60)]
    with mash.loaded([*MISSES, *BOY_MISSES * 6, *[3, 3] * 6, 6, 1, 5, 3, 3, 3, 1]):
        mash.start_phase(0, "assault")
        mash.pass_on("hit-and-run")
        mash.choose("hit-and-run")
        mash.choose("move.retreat")
    assert math.dist(place(mash.monster), (18, 18)) == pytest.approx(9, abs=0.1)
    assert not any(boy.locked for boy in boyz)


@pytest.mark.rule("mm.fear")
@pytest.mark.parametrize(
    ("settings", "gap", "test"),
    [({}, 5.9, [3, 4]), ({}, 6.1, []), ({"fear_range": 10}, 9.9, [3, 4])],
)
def test_a_trooper_near_the_monster_tests_as_the_troops_turn_starts(settings, gap, test):
    mash = centred(**settings)
    boy = mash.near(gap)
    with mash.loaded(test):
        mash.start_turn(1)
    assert (boy.falling_back, mash.kind) == (False, "move")


@pytest.mark.rule("mm.fear")
def test_there_is_no_fear_test_in_the_monsters_turn():
    mash = centred()
    mash.near(3)
    with mash.loaded([6]):
        mash.start_turn(0)
    assert mash.fired("mm.fear") == 0


@pytest.mark.rule("mm.fear")
@pytest.mark.parametrize(
    ("flight", "x", "rallied"), [([1, 1, 1, 1], 8.4, False), ([2, 2, 3, 4], 8.4, True)]
)
def test_a_frightened_trooper_makes_for_the_nearest_edge_and_regroups_as_usual(flight, x, rallied):
    mash = centred()
    mash.trooper_at(30, 30)
    boy = mash.near(3, 180)
    with mash.loaded([4, 4, *flight]):
        mash.start_turn(1)
        mash.choose("pass")
    assert (place(boy), boy.falling_back) == ((x, 18), not rallied)


@pytest.mark.rule("mm.fear")
@pytest.mark.parametrize("who", ["locked", "inside", "on the roof", "fearless"])
def test_who_rolls_nothing_for_fear(who):
    mash = centred(monster="talos")
    mash.trooper_at(3, 3)
    if who == "locked":
        boy = mash.in_combat()
    elif who == "fearless":
        boy = mash.near(3)
        boy.traits |= {"fearless"}
    else:
        (boy,) = mash.garrison(mash.building(24, 20), 1, roof=who == "on the roof")
    with mash.loaded([]):
        mash.start_turn(1)
    assert not boy.falling_back


@pytest.mark.rule("mm.assault.nerve")
def test_every_trooper_in_a_melee_tests_unmodified_and_is_not_swept():
    mash = centred(monster="daemon-prince")
    slain, steady, shaken = [mash.in_combat(degrees) for degrees in (90, 0, 180)]
    mash.fight(0, [3, 1, 1, 1, 2, *BOY_MISSES * 2, 3, 4, 4, 4, 2, 2])
    assert (slain.gone, steady.locked, shaken.falling_back) == (True, True, True)


@pytest.mark.rule("mm.assault.nerve")
def test_troopers_test_even_when_they_win_and_the_monster_never_does():
    mash = centred()
    boy = mash.in_combat()
    mash.fight(0, [*MISSES, 6, 1, 1, 6, 1, 4, 4, 2, 2, 1])
    assert (mash.monster.wounds, mash.monster.falling_back, boy.falling_back) == (3, False, True)


@pytest.mark.rule("mm.assault.nerve")
def test_with_sweep_the_monster_runs_down_a_trooper_who_breaks():
    mash = centred(sweep=True)
    mash.trooper_at(3, 3)
    boy = mash.in_combat()
    mash.fight(0, [*MISSES, *BOY_MISSES, 4, 4, 3, 1, 1])
    assert boy.gone


@pytest.mark.rule("mm.leader.monster-killer")
@pytest.mark.parametrize(("bonus", "to_hit", "to_wound"), [(1, 4, 5), (0, 5, 6), (9, 2, 2)])
def test_the_leader_hits_and_wounds_more_easily_but_never_on_a_one(bonus, to_hit, to_wound):
    mash = centred(monster_killer_bonus=bonus)
    nob = mash.near(8, leader=True)
    mash.shoot(nob, mash.monster, [to_hit - 1])
    mash.shoot(nob, mash.monster, [to_hit, to_wound - 1])
    mash.shoot(nob, mash.monster, [to_hit, to_wound, 1])
    assert mash.monster.wounds == 3


@pytest.mark.rule("mm.leader.monster-killer")
def test_the_bonus_holds_in_melee_and_only_for_the_leader():
    mash = centred(monster="carnifex", troops="guardsmen")
    mash.in_combat(0, leader=True)
    mash.in_combat(180)
    mash.blows([3, 2, 2, 5, 3, 1, *[3] * 8])
    assert mash.monster.wounds == 3


@pytest.mark.rule("mm.leader.monster-killer")
def test_the_leader_cannot_wound_what_is_beyond_his_strength():
    mash = centred(monster="wraithlord")
    mash.shoot(mash.near(8, leader=True), mash.monster, [6])
    assert mash.monster.wounds == 3


@pytest.mark.rule("mm.leader.monster-killer")
def test_the_leader_has_no_bonus_against_scenery():
    mash = centred()
    drum = mash.drum(18, 24)
    mash.shoot(mash.leader_at(10, 24), drum, [4])
    assert mash.kind_of(drum) == "drum"


@pytest.mark.rule("mm.leader.duck")
@pytest.mark.parametrize(("settings", "needed"), [({}, 3), ({"duck_save": 5}, 5)])
def test_the_leader_has_cover_in_the_open(settings, needed):
    mash = centred(monster="trygon", **settings)
    nob = mash.near(8, leader=True)
    mash.monster_shoots(nob, [4, 4, 1, 1, 1, 1, 3, 3, needed - 1, needed])
    assert nob.wounds == 1


@pytest.mark.rule("mm.leader.duck")
def test_the_leader_ducks_a_template_but_not_a_blow():
    mash = centred(monster="wraithlord")
    nob = mash.near(4, leader=True)
    mash.monster_shoots(nob, [4, 3], gun="flamer")
    assert nob.wounds == 2
    mash.in_combat(leader=True)
    mash.blows([6, 1, 6])
    assert nob.gone


@pytest.mark.rule("mm.leader.strikes-first")
@pytest.mark.parametrize(
    ("settings", "charged", "early"),
    [({}, True, 1), ({}, False, 0), ({"first_strikes": 3}, True, 3)],
)
def test_one_klaw_attack_of_a_charging_leader_lands_before_the_monsters(settings, charged, early):
    mash = centred(monster="trygon", **settings)
    nob = mash.in_combat(leader=True)
    nob.charged = charged
    mash.blows([*[3] * early, *[2] * early, *[6] * 12], team=1)
    assert (mash.monster.wounds, nob.gone) == (6 - early, True)


@pytest.mark.rule("mm.leader.strikes-first")
def test_the_rest_of_his_attacks_come_at_their_usual_time():
    mash = centred(monster="daemon-prince")
    mash.in_combat(leader=True).charged = True
    mash.blows([1, *MISSES, 3, 1, 1, 2, 1], team=1)
    assert mash.monster.wounds == 3
