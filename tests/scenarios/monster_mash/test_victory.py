"""How the game ends."""

import pytest

from tests.scenarios.monster_mash.mash import centred

PRINCE = "daemon-prince"


@pytest.mark.rule("mm.victory.troops")
def test_the_troops_win_as_soon_as_the_monster_dies():
    mash = centred(monster=PRINCE)
    mash.monster.lead.wounds = 1
    mash.shoot(mash.near(8), mash.monster, [5, 5, 2])
    assert mash.winners == ["troops_0"]
    assert mash.game.outcome.scores == {"monster_0": -1, "troops_0": 1}


@pytest.mark.rule("mm.victory.troops")
def test_nobody_left_is_a_draw():
    mash = centred(monster=PRINCE, troops="kabalites")
    mash.monster.lead.wounds = 1
    mash.in_combat()
    mash.blows([3, 1, 1, 1, 2, 6, 6, 2])
    assert (mash.game.outcome.finished, mash.winners) == (True, [])


@pytest.mark.rule("mm.victory.monster")
def test_the_monster_wins_as_soon_as_the_last_trooper_dies():
    mash = centred(monster=PRINCE)
    mash.in_combat()
    mash.blows([3, 1, 1, 1, 2])
    assert mash.winners == ["monster_0"]


@pytest.mark.rule("mm.victory.monster")
def test_a_rout_is_judged_at_the_end_of_the_player_turn():
    mash = centred(monster=PRINCE)
    mash.near(2)
    with mash.loaded([6, 6, 1, 1, 1, 1]):
        mash.start_turn(1)
    assert (mash.kind, mash.winners) == ("shoot", None)
    mash.choose("pass")
    assert mash.winners == ["monster_0"]


@pytest.mark.rule("mm.victory.monster")
def test_one_steady_trooper_keeps_the_game_going():
    mash = centred(monster=PRINCE, rampage_on=0)
    mash.near(2)
    mash.trooper_at(3, 3)
    with mash.loaded([6, 6, 1, 1, 1, 1, 6]):
        mash.start_turn(1)
        while mash.game.active == 1:
            mash.choose("pass")
    assert mash.winners is None


def stand_off(**settings):
    mash = centred(monster=PRINCE, rampage_on=0, troop_points=53, **settings)
    mash.leader_at(2, 2)
    return mash


@pytest.mark.rule("core.turn.cap")
def test_with_no_turn_limit_the_cap_leaves_the_game_unfinished():
    mash = stand_off()
    mash.start_turn(0)
    mash.pass_on()
    assert (mash.game.turn, mash.game.outcome.finished) == (40, False)


@pytest.mark.rule("mm.lever.turn-limit")
@pytest.mark.parametrize(
    ("winner", "monster_wounds", "winners"),
    [
        ("monster", 1, ["monster_0"]), ("troops", 4, ["troops_0"]), ("draw", 4, []),
        # The Troops have two of their four wounds left.
        ("most-damage", 3, ["monster_0"]), ("most-damage", 2, []), ("most-damage", 1, ["troops_0"]),
    ],
)  # fmt: skip
def test_a_turn_limit_ends_the_game_even_at_the_cap(winner, monster_wounds, winners):
    mash = stand_off(turn_limit=3, turn_limit_winner=winner, max_turns=3)
    mash.monster.lead.wounds = monster_wounds
    mash.start_turn(0)
    mash.pass_on()
    assert (mash.game.turn, mash.game.outcome.finished, mash.winners) == (3, True, winners)
