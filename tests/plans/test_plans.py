"""A plan does what it says, says what it does, and refuses a file that it would misread."""

import pickle

import pytest

import wargym
from tests.loaders import SAMPLES
from wargym.core.errors import UserError
from wargym.core.running.starting import start_game
from wargym.core.view import View
from wargym_agents.orders import Order
from wargym_agents.plan.file import read_plan, save_plan
from wargym_agents.plan.stages import Group, Stage, Until
from wargym_agents.plan.wording import plan_recipe, steps_taken
from wargym_agents.playbook.mixture import Mixture
from wargym_agents.specs import AgentSpec

TACTICIAN = AgentSpec.parse("tactician")
SAMPLE = SAMPLES / "plan-v1.toml"
RULES = wargym.new_game("annihilation", 0, turns=6).rules


def play(agent, seed=1):
    """Red's game against an idle enemy, and its choices as (turn, unit, tag)."""
    game, policy, choices = start_game(RULES, seed), agent.build(0), []
    while game.decision is not None:
        decision, index = game.decision, 0
        if decision.seat == "red_0":
            index = policy.act(View(game, 0))
            choices.append((game.turn, decision.unit_id, decision.options[index].tag))
        game.pick(index)
    return game, choices


def following(*stages, **who):
    return TACTICIAN.following([Group(list(stages), **who)])


def gap(unit, x, y):
    return min(model.gap_to(x, y) for model in unit.models)


def test_one_unit_runs_to_a_point_and_stays_while_the_rest_do_not():
    game, _ = play(following(Stage(go_to=(66, 24), run=True), units=["troops"], count=1))
    there = [unit for unit in game.force(0) if gap(unit, 66, 24) <= 3]
    assert [unit.has("troops") for unit in there if not unit.is_vehicle] == [True]


def test_units_that_go_apart_take_different_corners_of_their_own_edge():
    game, _ = play(following(Stage(go_to="own-corner", apart=True, run=True, hold_fire=True)))
    for along in (0, game.table.width):
        corner = game.table.from_edge(game.force(0)[0].edge, along, 0)
        assert min(gap(unit, *corner) for unit in game.force(0)) <= 3


def test_a_character_who_acts_alone_joins_nobody():
    def leaders_company(agent):
        return [len(unit.models) for unit in play(agent)[0].force(0) if unit.anyone_has("hq")]

    assert leaders_company(TACTICIAN) != [1]
    assert leaders_company(following(Stage(alone=True), units=["hq"])) == [1]


def test_fire_is_held_until_its_turn():
    def first_shot(agent):
        return min(turn for turn, _, tag in play(agent)[1] if tag.startswith("shoot"))

    assert first_shot(TACTICIAN) < 3
    assert first_shot(following(Stage(hold_fire=True, until=Until(turn=4)))) == 4


def test_stages_follow_one_another_and_repeat():
    twice = Stage(take=["move.short"], stand_still=True, until=Until(times=2))
    once = Stage(take=["move.retreat"], stand_still=True, until=Until(times=1))
    # The second order has the plan's player choose twice at a decision, which must count once.
    orders = (Order("avoid", "deploy.aboard"), Order("avoid", feature="spacing"))
    game, choices = play(following(twice, once, units=["hq"], repeat=True).under(orders))
    leader = next(unit.id for unit in game.force(0) if unit.anyone_has("hq"))
    moves = [tag for _, unit, tag in choices if unit == leader and tag.startswith("move")]
    assert moves == ["move.short", "move.short", "move.retreat"] * 2


def test_a_plan_that_only_waits_changes_nothing():
    assert play(following(Stage(until=Until(turn=3))))[1] == play(TACTICIAN)[1]


def test_it_forgets_one_game_before_the_next_and_survives_pickling():
    agent = AgentSpec.parse(SAMPLE)
    policy, trails = pickle.loads(pickle.dumps(agent)).build(0), []
    for _ in range(2):
        game = start_game(RULES, 1)
        while game.decision is not None:
            game.pick(policy.act(View(game, 0)) if game.decision.seat == "red_0" else 0)
        trails.append(game.trail)
    assert trails == [play(agent)[0].trail] * 2


def test_it_says_itself_and_finds_its_steps_in_a_game():
    plan = read_plan(SAMPLE).groups
    assert plan_recipe(RULES, plan).splitlines() == [
        "One Troops unit: run to a corner on your own edge, until it gets there.",
        "Then go to ground whenever it can and stand still.",
        "Every unit: hold fire, until turn 3.",
        "Then attack enemy HQ units first.",
        "In everything else, play as usual.",
    ]
    game, _ = play(AgentSpec.parse(SAMPLE))
    taken = steps_taken(RULES, plan, "red", 1, list(game.trail))
    assert {0, 1, 2} <= {one.step for one in taken}
    assert {one.turn for one in taken if one.step == 2} <= {1, 2}


def test_a_saved_plan_reads_back(tmp_path):
    plan = [*read_plan(SAMPLE).groups, Group([Stage(go_to=(3.0, 4.5), within=6.0)])]
    save_plan(tmp_path / "plan.toml", plan, "greedy", "Two\nlines")
    assert read_plan(tmp_path / "plan.toml").groups == plan
    assert [member.name for member in AgentSpec.parse(tmp_path / "plan.toml").members] == ["greedy"]


def test_a_plan_over_a_network_is_saved_whole_in_a_mixture(tmp_path):
    plan = [Group([Stage(stand_still=True, until=Until(turn=2))])]
    network = AgentSpec.parse(SAMPLES / "network-v2.json")
    Mixture(members=network.following(plan).members).save(tmp_path / "both.json")
    [part] = AgentSpec.parse(tmp_path / "both.json").parts()
    assert part.plan == plan
    assert part.spec.source.packed() == network.source.packed()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"troops"', '"trops"', r"group 1, units: Unknown unit 'trops'. Did you mean 'troops'"),
        ("own-corner", "own-cornr", r"Did you mean 'own-corner'.*See line 9"),
        ("go-to-ground", "dig", r"stage 2, take: Unknown option 'dig'"),
        ("until.turn = 3", "", r"group 2.*stage 1 needs an until"),
        ('go_to = "own-corner"', "", r"need a go_to"),
        ("hold_fire", "hold_fir", r"Did you mean 'hold_fire'"),
        ('"tactician"', '"bot.py:Bot"', r"base: Unknown bot"),
        ("version = 1", "version = 2", r"format version 2"),
        ("group", "zone", r"is not a plan"),
    ],
)
def test_a_mistake_is_named(tmp_path, monkeypatch, old, new, message):
    monkeypatch.setattr("wargym_agents.plan.file.SAMPLE_GAMES", 1)
    (tmp_path / "plan.toml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        AgentSpec.parse(tmp_path / "plan.toml").check(RULES, "red")


@pytest.mark.parametrize("by_plan", [False, True])
def test_a_users_bot_may_count_on_an_option_that_is_taken_away(by_plan):
    def runner(view):
        tags = [option.tag for option in view.decision.options]
        return tags.index("run") if "run" in offered[-1] else 0

    def barred(bot):
        agent = AgentSpec.parse(bot)
        if by_plan:
            return agent.following([Group([Stage(avoid=["run"])])])
        return agent.under((Order("avoid", "run"),))

    game, policy, offered = start_game(RULES, 1), barred(runner).build(0), []
    while game.turn < 2:
        offered.append([option.tag for option in game.decision.options])
        index = policy.act(View(game, game.decision.seat_index))
        assert offered[-1][index] != "run"
        game.pick(index)
    assert any("run" in tags and len(tags) > 2 for tags in offered)
    with pytest.raises(ZeroDivisionError):
        play(barred(lambda view: 1 // 0))
