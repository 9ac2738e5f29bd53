"""What the tactician does for a mission, in set positions on a table 72 by 48."""

import shutil
from pathlib import Path

import pytest

import wargym
from tests.table import Table, model, row
from wargym.core.declarations import Seat
from wargym.core.geometry import length
from wargym.core.scenario import Scenario
from wargym.rules.catalogue import base_rules
from wargym.rules.missions.parts.markers import Markers
from wargym.rules.missions.parts.referee import MissionLength, Referee
from wargym.rules.missions.parts.scores import Score
from wargym.rules.missions.vocabulary.board import (
    MARKER_RADIUS,
    Marker,
    marker_at,
    markers_of,
    put_marker,
)
from wargym.rules.missions.vocabulary.counts import Count
from wargym.rules.missions.vocabulary.filters import enrol, named
from wargym.rules.movement.phase import MOVE
from wargym.rules.shooting.phase import SHOOT
from wargym_agents import make_agent
from wargym_agents.scripted.tacticians.mission_plan import Plan

POSTED = Path(__file__).parents[2] / "examples" / "missions"
TROOPER = model("tactical-marine", traits=["troops"])
BOY = model("ork-boy", traits=["troops"])


def battle(mission, *markers, turn=1, group="objectives"):
    """Red, in the north, moves last in a battle of five turns."""
    path = POSTED / f"{mission}.toml"
    table = Table(str(path) if path.exists() else mission, (72, 48), fixed_length=5)
    table.game.turn, table.game.first = turn, 1
    for index, (x, y) in enumerate(markers):
        put_marker(table.game, index, Marker(group, "", marker_at(float(x), float(y)), 3.0, 1.0))
    return table


def choice(table, unit, phase="movement"):
    enrol(table.game, table.game.units)
    table.activate(unit, phase, MOVE if phase == "movement" else SHOOT)
    decision = table.game.decision
    return decision.options[make_agent("tactician").act(table.game.view(decision.seat))]


def gap_after(option, unit, point):
    x, y = (option.x, option.y) if option.has_place else unit.centre()
    return length(x - point[0], y - point[1])


def test_two_squads_take_a_marker_each_though_one_is_nearer_to_both():
    table = battle("seize-ground", (30, 14), (48, 14), turn=2)
    squads = [table.add(0, TROOPER, *row(x, 6, 5)) for x in (24, 33)]
    table.add(1, BOY, *row(30, 46, 5))
    choice(table, squads[0])
    plan = Plan(table.game.view("red_0"))
    assert [plan.fronts[plan.party(s.id).errand].goal.shape.x for s in squads] == [30, 48]


def test_a_mob_stays_at_home_while_its_friends_attack():
    table = battle("capture-and-control", (36, 6), (36, 42))
    home, _ = table.add(0, BOY, *row(34, 6, 5)), table.add(0, BOY, *row(30, 16, 10))
    table.add(1, TROOPER, *row(34, 42, 5))
    assert gap_after(choice(table, home), home, (36, 6)) < 3.5
    away = table.game.units[1]
    assert choice(table, away).y > 20


@pytest.mark.parametrize(("turn", "goes"), [(1, False), (5, True)])
def test_a_tank_shoots_early_and_contests_late(turn, goes):
    table = battle("seize-ground", (36, 24), turn=turn)
    tank = table.add(0, "predator", (36, 11))
    table.add(1, TROOPER, *row(34, 27, 5))
    assert (gap_after(choice(table, tank), tank, (36, 24)) < 5.5) == goes


@pytest.mark.parametrize(("turn", "action"), [(1, "shoot"), (5, "run")])
def test_a_squad_gives_up_its_shot_only_when_it_is_late(turn, action):
    table = battle("seize-ground", (36, 18), turn=turn)
    squad = table.add(0, TROOPER, *row(34, 11, 5))
    table.add(1, BOY, *row(52, 14, 5))
    assert choice(table, squad, "shooting").tag == action


def test_it_shoots_the_holder_of_a_marker_before_a_like_unit():
    table = battle("seize-ground", (44, 24), turn=5)
    squad = table.add(0, TROOPER, *row(34, 8, 5))
    table.add(1, BOY, *row(22, 24, 5))
    holder = table.add(1, BOY, *row(42, 24, 5))
    assert choice(table, squad, "shooting").target == holder.id


def test_it_shoots_a_named_target_before_a_dearer_unit():
    table = battle("cunning")
    squad = table.add(0, TROOPER, *row(34, 8, 5))
    table.add(1, "nob", *row(34, 18, 2))
    quarry = table.add(1, "loota", *row(42, 24, 3))
    table.game.mark(quarry, named("quarry"))
    assert choice(table, squad, "shooting").target == quarry.id


@pytest.mark.parametrize("is_named", [True, False])
def test_a_unit_that_the_enemy_has_named_keeps_away(is_named):
    table = battle("cunning")
    squad = table.add(0, "assault-marine", *row(34, 20, 5))
    table.add(0, TROOPER, *row(10, 6, 10))
    table.add(0, TROOPER, *row(50, 6, 10))
    table.add(1, BOY, *row(30, 38, 20))
    table.game.mark(squad, named("quarry"), int(is_named))
    assert (choice(table, squad).y < 20) == is_named


@pytest.mark.parametrize(("mission", "hides"), [("annihilation", True), ("seize-ground", False)])
def test_an_empty_transport_backs_off_where_it_is_a_kill_point(mission, hides):
    table = battle(mission, turn=3)
    rhino = table.add(0, "rhino", (36, 16))
    table.add(0, TROOPER, *row(10, 6, 10))
    table.add(1, "loota", *row(34, 36, 10))
    assert (gap_after(choice(table, rhino), rhino, (36, 36)) > 26) == hides


def test_it_picks_a_prize_up_and_carries_it_away():
    table = battle("capture-the-psyker", (36, 24), group="psyker")
    squad = table.add(0, TROOPER, *row(34, 19, 5))
    table.add(1, BOY, *row(34, 40, 8))
    option = choice(table, squad)
    table.choose(where=lambda other: other.label == option.label)
    assert markers_of(table.game)[0].carrier == squad.id
    assert choice(table, squad).y < 21


def test_a_big_squad_strings_out_to_hold_two_markers():
    table = battle("seize-ground", (24, 10), (42, 10), turn=5)
    places = [*row(35, 9, 7, -1.2), *row(35, 10.2, 7, -1.2)]
    squad = table.add(0, model("guardsman", traits=["troops"]), *places)
    table.add(1, BOY, *row(30, 46, 5))
    assert choice(table, squad).tag == "move.stretch"
    table.choose("move.stretch")
    gaps = [squad.nearest_to(x, 10.0).gap_to(x, 10.0) for x in (24.0, 42.0)]
    assert max(gaps) <= 3.0 + MARKER_RADIUS


def set_up_choices(mission, kind, **settings):
    game, bot, picks = wargym.new_game(mission, 0, **settings), make_agent("tactician"), []
    while game.phase == "set-up":
        option = game.decision.options[index := bot.act(game.view(game.decision.seat))]
        picks += [option] if game.decision.kind == kind else []
        game.apply(index)
    return game, picks


@pytest.mark.parametrize(
    ("mission", "order", "splits"),
    [("seize-ground", "order.second", "combat-squads"), ("annihilation", "order.first", "pass")],
)
def test_ground_and_kills_call_for_other_set_ups(mission, order, splits):
    assert [option.tag for option in set_up_choices(mission, "order")[1]] == [order]
    assert {option.tag for option in set_up_choices(mission, "combat-squads")[1]} == {splits}


def test_a_mission_file_may_share_a_scenarios_name(tmp_path):
    path = shutil.copy(POSTED / "capture-ground.toml", tmp_path / "containment.toml")
    assert {option.tag for option in set_up_choices(str(path), "combat-squads")[1]} == {
        "combat-squads"
    }


class Hill(Scenario):
    name = "hill"

    def rules(self):
        score = Score("hill", for_each=Count("marker-held"))
        return [*base_rules(), Referee, MissionLength, Markers("objectives"), score]

    def seats(self, settings):
        return [Seat("red", 0, 0), Seat("blue", 0, 1)]


def test_a_python_scenario_that_uses_the_parts_gets_it():
    table = Table(Hill, (72, 48), fixed_length=5)
    table.game.turn = 5
    put_marker(table.game, 0, Marker("objectives", "", marker_at(36.0, 18.0), 3.0, 1.0))
    squad = table.add(0, TROOPER, *row(34, 11, 5))
    table.add(1, BOY, *row(52, 14, 5))
    assert choice(table, squad, "shooting").tag == "run"
