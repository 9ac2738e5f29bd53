"""Oil drums and ammo crates."""

import pytest

from tests.scenarios.monster_mash.mash import HIT, Mash


def yard(**settings):
    """A Carnifex 5.9 from the edge of anything at (18, 18), and a boy who can shoot there."""
    mash = Mash(monster="carnifex", **settings)
    mash.monster_at(18, 10.4)
    return mash, mash.trooper_at(18, 28)


@pytest.mark.rule("mm.feature.shot", "mm.targets")
@pytest.mark.parametrize("sort", ["drum", "crate"])
@pytest.mark.parametrize(
    ("settings", "y", "may"), [({}, 18, True), ({}, 18.2, False), ({"feature_range": 9}, 21, True)]
)
def test_troops_may_shoot_one_only_near_the_monster(sort, settings, y, may):
    mash, boy = yard(**settings)
    piece = getattr(mash, sort)(18, y)
    assert mash.targets(boy, "shooting") == [piece] * may


@pytest.mark.rule("mm.feature.shot")
@pytest.mark.parametrize(
    ("settings", "roll", "explodes"),
    [({}, 1, False), ({}, 2, True), ({"explodes_on": 5}, 4, False)],
)
def test_a_hit_explodes_it_on_a_two(settings, roll, explodes):
    mash, boy = yard(**settings)
    drum = mash.drum(18, 18)
    mash.shoot(boy, drum, [5, roll])
    assert mash.targets(boy, "shooting") == [drum] * (not explodes)


@pytest.mark.rule("mm.feature.drum", "mm.feature.crate")
@pytest.mark.parametrize(
    ("sort", "settings", "radius", "needed"),
    [
        ("drum", {}, 1.5, 2), ("drum", {"drum_strength": 3}, 1.5, 5),
        ("crate", {}, 2.5, 4), ("crate", {"crate_strength": 5}, 2.5, 3),
    ],
)  # fmt: skip
def test_the_blast_stays_put_and_allows_armour(sort, settings, radius, needed):
    mash, boy = yard(**settings)
    piece = getattr(mash, sort)(18, 18)
    near = radius + 0.45
    places = [(18 - near, 18), (18 + near, 18), (18, 18 - near)]
    boyz = [mash.trooper_at(*at) for at in [*places, (18.4 + near * 0.6, 18.4 + near * 0.6)]]
    mash.shoot(boy, piece, [5, 2, needed - 1, needed, needed, 6, 5])
    assert [unit.gone for unit in boyz] == [False, False, True, False]


@pytest.mark.rule("mm.feature.drum")
def test_a_drum_wounds_the_monster_and_kills_a_nob_outright():
    mash, boy = yard()
    mash.monster_at(18, 16)
    nob = mash.leader_at(19.5, 18)
    mash.shoot(boy, mash.drum(18, 18), [5, 2, 2, 2, 2, 5])
    assert (mash.monster.wounds, nob.gone) == (3, True)


@pytest.mark.rule("mm.feature.shot")
def test_explosions_chain():
    mash, boy = yard()
    pieces = [mash.crate(18, 18), mash.drum(20.9, 18), mash.crate(22.5, 18), mash.drum(26, 18)]
    mash.shoot(boy, pieces[0], [5, 2, 2, 2])
    assert [mash.kind_of(piece) for piece in pieces] == ["cleared"] * 3 + ["drum"]


@pytest.mark.rule("mm.feature.shot", "mm.building.occupants")
def test_a_blast_that_touches_a_building_reaches_those_inside_and_not_the_roof():
    mash, boy = yard()
    crate, building = mash.crate(18, 18), mash.building(21.6, 20)
    within, above = mash.garrison(building, 1) + mash.garrison(building, 1, roof=True)
    mash.put(boy, (12, 22))
    mash.shoot(boy, crate, [5, 2, 1, 4, 2])
    assert (within.gone, above.gone, mash.kind_of(building)) == (True, False, "building")


@pytest.mark.rule("mm.feature.shot", "mm.targets")
def test_the_monsters_blast_sets_off_a_drum_that_it_was_not_aimed_at():
    mash = Mash()
    mash.monster_at(18, 5)
    drum = mash.drum(20.9, 20)
    mash.monster_shoots(mash.trooper_at(18, 20), [HIT, 1, 2])
    assert mash.kind_of(drum) == "cleared"
