"""A board is plain, true to the game, and tells no secret."""

import pickle
import pydoc
import random
from pathlib import Path

import pytest

import wargym
from tests.scenarios.mission.field import RED, Field
from tests.table import Table, soldier
from wargym.scenarios.everywhere.secrets import blips_on_table, squad_behind

EXAMPLES = Path(__file__).parents[2] / "examples"


def play_until(game, is_ready):
    rng = random.Random(0)
    while not is_ready(game):
        game.apply(rng.randrange(len(game.decision.options)))
    return game


def answers(board):
    questions = [board.distance, board.can_see, board.cover, board.charge_odds]
    questions += [board.expected_damage, board.expected_melee_damage]
    pairs = list(zip(board.friends[:2], board.enemies, strict=False))
    return [(ask(one, other), ask(other, one)) for ask in questions for one, other in pairs]


def test_what_a_model_lacks_is_none():
    table = Table()
    table.add(0, soldier("lasgun", "chainsword"), (5, 5))
    table.add(1, ["rhino"])
    trooper, rhino = table.game.view("north_0").board.units.values()
    stats, (lasgun, sword) = trooper.models[0].stats, trooper.models[0].weapons
    assert (stats.toughness, stats.save, stats.invulnerable, stats.armour) == (4, None, None, None)
    assert (lasgun.range, lasgun.ap, sword.range, sword.strength) == (24, None, None, None)
    assert (rhino.status, rhino.position, rhino.transport_id) == ("reserve", None, None)
    assert (rhino.models[0].stats.toughness, rhino.models[0].stats.armour) == (None, (11, 11, 10))
    with pytest.raises(AttributeError):
        stats.save = 2
    assert "None for a vehicle" in pydoc.render_doc(stats.__class__)


def test_an_option_names_the_captive_that_it_picks():
    game = play_until(wargym.new_game("containment", 0), lambda g: "captive" in g.decision.kind)
    options = game.view(game.decision.seat).board.options
    assert [f"the captive is {o.target.name}" for o in options] == [o.label for o in options]
    game.apply(options[1])
    assert game.units[options[1].target.id].has("captive")


def test_who_holds_a_marker():
    game = play_until(wargym.new_game("seize-ground", 0), lambda g: g.decision.kind == "move")
    board = game.view("red_0").board
    at, marker = next((at, o) for at, o in enumerate(board.objectives) if o.held_by is None)
    for unit in board.friends + board.enemies:
        board = board.if_moved(unit, (70, 46))
    ours, theirs = (next(u for u in us if u.is_scoring) for us in (board.friends, board.enemies))
    other = next(u for u in board.enemies if u.is_vehicle and not u.seats)
    held = board.if_moved(ours, marker.outline.centre)
    boards = [held, board.if_moved(theirs, marker.outline.centre)]
    boards += [b.if_moved(other, marker.outline.centre) for b in (held, board)]
    assert [b.objectives[at].held_by for b in boards] == ["friend", "enemy", None, None]
    assert other.id in marker.contester_ids - marker.claimant_ids


@pytest.mark.parametrize(
    "scenario",
    [
        *["monster-mash", "everywhere", "last-stand", "zombies", "containment"],
        f"{EXAMPLES / 'missions/git-da-shineys.toml'}",
        f"{EXAMPLES / 'shrine/wargym_shrine.py'}:Shrine",
    ],
)
def test_any_scenario_is_described_and_asking_changes_nothing(scenario):
    game = wargym.new_game(scenario, 1, record=True)
    for kind in ("", "move", "shoot"):
        play_until(game, lambda g, kind=kind: kind in g.decision.kind)
        view = game.view(game.decision.seat)
        before = pickle.dumps(game)
        text = view.describe()
        answers(view.board)
        assert pickle.dumps(game) == before
        assert all(f"\n{n}. {o.label}" in text for n, o in enumerate(game.decision.options))
        assert all(unit.name in text for unit in view.friends + view.enemies)
        assert game.rules.scenario.summary in text
        assert game.phase != "set-up" or " - about " not in text


def test_the_defender_learns_nothing_of_what_a_blip_is():
    game = play_until(
        wargym.new_game("everywhere", 0, sight_reveal_range=1), lambda g: len(blips_on_table(g)) > 1
    )
    view = game.view("defender_0")
    twins = [view.sample(seed) for seed in range(4)]
    secrets = {tuple(squad_behind(g, b).id for b in blips_on_table(g)) for g in [game, *twins]}
    assert len(secrets) > 1
    for twin in twins:
        other = twin.view("defender_0")
        assert (other.describe(), other.board.units) == (view.describe(), view.board.units)
        assert answers(other.board) == answers(view.board)
    hidden = [unit for unit in game.units if view.unit(unit.id).id < 0]
    assert hidden
    assert not any(f"- {unit.name}:" in view.describe() for unit in hidden)
    assert "behind Blip" in game.view("attacker_0").describe()


def test_a_marker_of_hidden_worth_shows_only_the_mean():
    group = '[markers]\nfixed = [[10, 24], [60, 24]]\nworth = [0, 4]\nhidden_until = "reached"'
    field = Field(group + '\n[[score]]\nname = "held"\nfor_each = "marker-held"\n')
    view = field.call("before-zones").game.view("red_0")
    assert [(o.worth, o.is_worth_hidden) for o in view.board.objectives] == [(2, True)] * 2
    assert view.describe().count("of hidden worth, 2 on average") == 2
    field.squad(RED, (10, 24))
    with field.loaded([2]):
        field.game.rule("mission.markers.markers").phase_ended(field.game)
    assert 'held from within 3", now by your side; worth 4' in field.game.view("red_0").describe()


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ("last-stand", "A hero scores the waves cleared"),
        ("monster-mash", "The monster wins."),
        ("containment", "Each enemy unit destroyed is a kill point"),
        ("seize-ground", "An army that is wiped out loses"),
    ],
)
def test_the_goal_says_how_to_score_and_to_win(scenario, words):
    game = wargym.new_game(scenario, 0)
    assert words in " ".join(game.view(game.seats[0]).board.goal)
