"""Spending the tally."""

import pytest

from tests.scenarios.zombies.pit import BASE, BOG, HOME, MIDDLE, Pit, file_of, ring, south
from wargym.scenarios.zombies.sides import SURVIVORS

CHAIN = "stratagem.chain-kill"
REROLL = "stratagem.chain-kill-reroll"
TEAM = "stratagem.team-work"
GLORY = "stratagem.glorious-combat"
HONOUR = "stratagem.honour"
LINE = "stratagem.hold-the-line"


@pytest.mark.rule("zb.stratagem.chain-kill")
def test_chain_kill_triples_shots_within_half_range_and_rests_the_gun_for_a_turn():
    pit = Pit()
    marine, mob = pit.marine(), pit.mob(*file_of(8, 8.5))
    pit.fire(marine, mob, [3] * 6, tag=CHAIN)
    assert len(mob.models) == 4  # the fifth is past 12
    pit.mob((16, 4))
    pit.game.turn = 2
    assert pit.guns(marine) == {"bolt pistol"}
    pit.game.turn = 3
    assert "boltgun" in pit.guns(marine)


@pytest.mark.rule("zb.stratagem.chain-kill")
@pytest.mark.parametrize(
    ("at", "moved", "gap", "guns"),
    [
        (HOME, False, 5, {"boltgun", "bolt pistol"}),
        (HOME, False, 7, {"boltgun"}),
        (HOME, False, 13, set()),
        (HOME, True, 7, set()),
        (MIDDLE, True, 7, {"boltgun"}),
    ],
)
def test_chain_kill_needs_a_still_firer_or_a_zone(at, moved, gap, guns):
    pit = Pit()
    marine = pit.marine(at)
    marine.moved = moved
    pit.mob(south(gap, at))
    assert pit.guns(marine, CHAIN) == guns


@pytest.mark.rule("zb.stratagem.chain-kill-reroll")
def test_in_a_zone_each_five_tally_rerolls_two_wounds():
    pit = Pit()
    marine, mob = pit.marine(MIDDLE), pit.mob(*file_of(6, 4, MIDDLE))
    pit.give(14)
    with pit.loaded([3, 1, 1, 1, 1, 1] + [3, 2] + [6, 6]):
        pit.aim(marine)
        pit.pick(CHAIN, mob, "boltgun")
        pit.choose(REROLL)
        pit.choose(REROLL)
    assert (pit.kind, len(mob.models), pit.tally()) == (None, 2, 14 - 10 + 4)


@pytest.mark.rule("zb.stratagem.chain-kill-reroll")
def test_outside_a_zone_no_rerolls_are_sold():
    pit = Pit()
    marine, mob = pit.marine(), pit.mob(south(4))
    pit.give(50)
    with pit.loaded([1] * 6):
        pit.aim(marine)
        pit.pick(CHAIN, mob, "boltgun")
    assert pit.kind is None


def team(zombies, seats=(0, 1), tally=7, hero=None, **settings):
    """Two Marines at the centre zone's north edge, and a block of zombies at its south."""
    pit = Pit(**settings)
    first = pit.marine((23, 21), seats[0], hero=hero)
    second = pit.marine((25, 21), seats[1])
    for seat in seats:
        pit.give(tally, seat)
    places = [(22.4 + 1.05 * (index % 4), 24 + 1.05 * (index // 4)) for index in range(zombies)]
    return pit, first, second, pit.mob(*places)


def team_up(pit, phase="shooting"):
    pit.start_phase(SURVIVORS, phase)
    pit.choose(TEAM)
    assert pit.kind == "join-team"
    pit.choose(TEAM)


@pytest.mark.rule("zb.stratagem.team-work")
def test_team_work_costs_seven_each_wounds_with_no_roll_and_credits_a_quarter():
    pit, _, _, mob = team(9)
    with pit.loaded([]):
        team_up(pit)
        assert (pit.tally(0), pit.tally(1)) == (0, 0)
        pit.pick("shoot.team-work", mob, "boltgun")
        pit.pass_on()
    assert (len(pit.zombies), pit.tally(0), pit.tally(1)) == (3, 1, 1)


@pytest.mark.rule("zb.stratagem.team-work-clear")
def test_seven_slain_clear_the_zone_but_not_the_ground_beside_it():
    pit, _, _, mob = team(14)
    pit.mob((30, 24))
    team_up(pit)
    pit.pick("shoot.team-work", mob, "boltgun")
    pit.pick("shoot.team-work", mob, "bolt pistol")
    assert [zombie.x for zombie in pit.zombies] == [30]
    assert (pit.tally(0), pit.tally(1)) == (3, 3)


@pytest.mark.rule("zb.stratagem.team-work")
def test_team_work_needs_a_partner_who_can_pay_and_agrees():
    pit, first, _, _ = team(4, seats=(0, 0), tally=13)
    pit.aim(first)
    assert TEAM not in pit.tags
    pit, first, _, _ = team(4)
    pit.aim(first)
    pit.choose(TEAM)
    pit.choose("pass")
    assert (pit.kind, pit.tally(0), pit.tally(1)) == ("shoot", 7, 7)
    assert not {TEAM, "shoot.team-work"} & pit.tags


@pytest.mark.rule("zb.stratagem.team-work")
@pytest.mark.parametrize(("stacks", "left"), [(False, 0), (True, 2)])
def test_team_work_stacks_with_chain_kill_only_if_set(stacks, left):
    pit, _, _, _ = team(20, team_work_stacks=stacks, team_work_clears=100)
    team_up(pit)
    stacked = [option for option in pit.options(CHAIN) if "team" in option.label]
    assert len(stacked) == left
    if stacks:
        pit.choose(where=lambda option: option is stacked[0])
        assert len(pit.zombies) == 2


@pytest.mark.rule("zb.stratagem.team-work")
def test_team_work_adds_one_to_psychic_tests_and_terrain_rolls():
    pit, _, _, mob = team(4, hero="librarian")
    with pit.loaded([5, 6, 3, 1, 1, 1]):
        team_up(pit, "psychic")
        pit.pick("power.cast", mob, "Smite")
    assert len(pit.zombies) == 3
    pit, first, _, _ = team(1)
    pit.terrain(BOG, (24, 20), (20, 6))
    with pit.loaded([2, 1]):
        team_up(pit, "movement")
        pit.choose("move.retreat")
    assert first.travelled == pytest.approx(3)


def melee(zombies, tally, turn=1, behind=0, **settings):
    pit = Pit(**settings)
    marine = pit.marine()
    pit.mob(*ring(HOME, zombies), *file_of(behind, 1.5))
    pit.give(tally)
    pit.game.turn = turn
    return pit, marine


def offered(pit):
    pit.start_phase(SURVIVORS, "assault")
    return {option.tag: option.cost for option in pit.options() if option.cost}


@pytest.mark.rule("zb.stratagem.honour")
def test_honour_rerolls_failed_wounds():
    pit, _ = melee(2, 5)
    with pit.loaded([3, 3] + [2, 3, 1, 2] + [1] + [1]):
        assert offered(pit) == {HONOUR: 5}
        pit.choose(HONOUR)
    assert (len(pit.zombies), pit.tally()) == (1, 1)


@pytest.mark.rule("zb.stratagem.glorious-combat")
def test_glorious_combat_chains_sixes_when_outnumbered_by_six():
    assert GLORY not in offered(melee(6, 5)[0])
    pit, _ = melee(6, 5, behind=1)
    with pit.loaded([6, 1, 6, 3] + [3] * 3 + [1] * 3 + [1] * 3):
        offered(pit)
        pit.choose(GLORY)
    assert (len(pit.zombies), pit.tally()) == (4, 3)


@pytest.mark.rule("zb.stratagem.glorious-combat")
def test_an_endless_chain_of_sixes_stops_at_its_limit_and_says_so():
    pit, _ = melee(6, 5, behind=1, glorious_limit=3)
    with pit.loaded([6] * 5 + [1] * 5 + [1] * 6):
        offered(pit)
        pit.choose(GLORY)
    assert "reached glorious_limit" in pit.log


@pytest.mark.rule("zb.stratagem.stacking")
@pytest.mark.parametrize(
    ("turn", "tally", "stacks"), [(4, 30, False), (5, 14, False), (5, 15, True)]
)
def test_honour_and_glory_stack_for_fifteen_after_turn_four(turn, tally, stacks):
    pit, _ = melee(6, tally, turn, behind=1)
    offered(pit)
    pit.choose(HONOUR)
    assert [option.cost for option in pit.options(GLORY)] == [10] * stacks


def line(tally, gap=1.9, seat=1, **settings):
    pit, marine = melee(3, tally, **settings)
    pit.marine((24 + BASE + gap, 4), seat)
    pit.give(tally, seat)
    return pit, marine


@pytest.mark.rule("zb.stratagem.hold-the-line")
def test_a_line_costs_each_player_five_strikes_back_for_ones_and_rerolls_saves():
    pit, marine = line(5)
    zombies, strike_back, save = [1, 3, 2, 5], [3, 3, 1], [1, 3]
    with pit.loaded([1, 1] + zombies + strike_back + save):
        offered(pit)
        pit.choose(LINE)
        pit.choose(LINE)
    assert (len(pit.zombies), marine.wounds, pit.tally(0), pit.tally(1)) == (2, 2, 1, 0)


@pytest.mark.rule("zb.stratagem.hold-the-line")
def test_a_line_needs_two_models_close_together_and_both_players():
    assert LINE not in offered(line(5, gap=2.1)[0])
    pit, marine = line(5)
    offered(pit)
    pit.choose(LINE)
    pit.choose("pass")
    assert (pit.tally(0), marine.has("holding"), pit.tags) == (5, False, {"pass", HONOUR})


@pytest.mark.rule("zb.stratagem.stacking")
@pytest.mark.parametrize(
    "order", [(HONOUR, LINE, GLORY), (LINE, GLORY, HONOUR), (GLORY, HONOUR, LINE)]
)
def test_two_or_all_three_melee_stratagems_total_fifteen(order):
    pit, _ = line(20, seat=0, glorious_margin=1, turn=5)
    offered(pit)
    assert [pit.choose(tag).cost for tag in order] == [5, 10, 0]
