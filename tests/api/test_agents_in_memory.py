"""A Policy or a function in place of an agent spec, and mixtures of any sort of agent."""

import copy
import pickle
import random
import threading

import gymnasium
import numpy as np
import pytest

import wargym
from tests.api.views import DUEL, ROOT
from wargym.api.loading import load_ruleset
from wargym_agents import agent_names, make_agent
from wargym_agents.network.file import Network
from wargym_agents.orders import Order
from wargym_agents.pretrained import FOLDER
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, lineup_of
from wargym_training.arena.workers import Workers

WAIT, TRIP, STRIKE = range(3)
ENDLESS = {"knight_needs": 7, "rogue_needs": 7}


class Fixed(wargym.Policy):
    choice = STRIKE

    def act(self, view):
        return np.array([self.choice])


class Erratic(wargym.Policy):
    def __init__(self):
        self.rng = random.Random(0)

    def act(self, view):
        return self.rng.choice([WAIT, STRIKE])


class Batched:
    def act_batch(self, views):
        return np.full(len(views), STRIKE)


class BatchedPolicy(wargym.Policy):
    act_batch = Batched.act_batch


def strikes_in(env, steps):
    counts = []
    for _ in range(steps):
        env.step(WAIT)
        counts.append(env.unwrapped.game.counters["strikes"])
    return counts


@pytest.mark.parametrize(
    "opponent",
    [
        *[Fixed(), Fixed, lambda view: STRIKE, Batched(), BatchedPolicy],
        *[[Fixed()], {Fixed(): 2, Fixed().act: 1}],
    ],
)
def test_it_plays_as_an_opponent(opponent):
    env = wargym.SeatEnv(DUEL, opponent=opponent, **ENDLESS)
    env.reset(seed=0)
    assert np.diff(strikes_in(env, 3)).tolist() == [1, 1]


def test_a_change_to_it_reaches_every_game_at_once():
    opponent = Fixed()
    opponent.choice = WAIT
    envs = wargym.SeatVectorEnv(DUEL, 3, opponent=opponent)
    envs.reset(seed=0)
    assert envs.step([WAIT] * 3)[1].tolist() == [0, 0, 0]
    opponent.choice = TRIP
    assert envs.step([WAIT] * 3)[1].tolist() == [1, 1, 1]


def test_gymnasium_hands_over_the_object_itself():
    asked = []
    for make in (gymnasium.make, gymnasium.make_vec):
        env = make("wargym/MonsterMash-v0", seat="troops", opponent=lambda v: asked.append(v) or 0)
        env.reset(seed=0)
        assert asked
        asked.clear()


@pytest.mark.parametrize("how", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_the_environment_has_its_own_copy_of_it_in_the_same_state(how):
    env = wargym.SeatEnv(DUEL, opponent=Erratic(), max_turns=50, **ENDLESS)
    env.reset(seed=0)
    strikes_in(env, 5)
    twin = how(env)
    assert strikes_in(twin, 20) == strikes_in(env, 20)


@pytest.mark.parametrize("name", agent_names())
def test_an_environment_with_a_shipped_bot_in_memory_can_be_copied(name):
    env = wargym.SeatEnv("monster-mash", opponent=make_agent(name, 1))
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert twin.seating.agents_in_memory == env.seating.agents_in_memory != []


def test_one_that_cannot_be_sent_says_so_and_still_plays_in_one_process():
    agent = Erratic()
    agent.lock = threading.Lock()
    rules = load_ruleset(DUEL, {"rogue_needs": 7, "knight_needs": 1})
    lineup = lineup_of(rules, {"all": AgentSpec.parse(agent)})
    assert Arena(rules, Workers(1)).play(lineup, list(range(30))).score([0]).mean() == 1
    for send in (pickle.dumps, copy.deepcopy):
        with pytest.raises(wargym.UserError, match="Erratic is held in memory"):
            send(lineup)
    with pytest.raises(wargym.UserError, match=r"Fixed is held in memory.*workers=1"):
        wargym.SeatVectorEnv(DUEL, 2, opponent=Fixed(), workers=2)


@pytest.mark.parametrize("choice", [1.0, np.array(1.5), np.array([1, 1]), None])
def test_an_agent_that_gives_no_integer_is_refused(choice):
    game = wargym.new_game(DUEL, 0)
    with pytest.raises(wargym.IllegalActionError, match="not an index"):
        make_agent(lambda view: choice).act(game.view(game.decision.seat))


def test_an_environment_whose_opponent_failed_asks_for_a_reset():
    opponent = Fixed()
    env = wargym.SeatEnv(DUEL, opponent=opponent, **ENDLESS)
    env.reset(seed=0)
    opponent.choice = 9
    with pytest.raises(wargym.IllegalActionError):
        env.step(WAIT)
    with pytest.raises(wargym.UserError, match="reset"):
        env.step(WAIT)


@pytest.mark.parametrize(
    "given",
    ["search:2", FOLDER / "monster-mash.json", f"{ROOT / 'examples/bot.py'}:Marksman", Fixed()],
)
def test_any_agent_can_be_mixed_and_ordered_but_is_never_saved_as_a_bots_name(given):
    spec, game = AgentSpec.parse(given), wargym.new_game("monster-mash", 0)
    while game.decision.kind != "move":
        game.apply(0)
    view = game.view(game.decision.seat)
    mixed = AgentSpec.mixing("mixed", [(1.0, spec)])
    mixed.check(game.rules, view.side)
    twin = spec.build(0)
    twin.reseed(0)
    assert mixed.build(0).act(view) == twin.act(view)
    passing = spec.under((Order("take", "pass"),)).build(0).act(view)
    assert view.decision.options[passing].tag == "pass"
    if isinstance(spec.source, Network):  # it is data, so it is saved whole
        assert mixed.members[0].network == spec.source.packed()
        return
    for unsaved in (spec, mixed):
        with pytest.raises(wargym.UserError, match="cannot be saved in a mixture"):
            _ = unsaved.members


def test_an_installed_bot_is_saved_under_its_own_name_however_it_was_spelt():
    for spelling in ("Greedy", "wargym_agents.scripted.greedy:Greedy"):
        assert [member.name for member in AgentSpec.parse(spelling).members] == ["greedy"]
