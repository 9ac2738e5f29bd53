"""`agents="units"` in the PettingZoo environments."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import wargym
from tests.api.views import (
    DUEL,
    every_scenario,
    every_scenario_and_a_mission_file,
    legal,
    pass_pettingzoos_tests,
)
from wargym.core.units import DESTROYED
from wargym.observe.layout import CONTEXT


def step_at_random(env, rng):
    action = legal(rng, env.last()[0]["action_mask"])
    env.step(action)
    return action


def units_of(env):
    return {agent: info["unit"] for agent, info in env.infos.items() if info["unit"] >= 0}


@every_scenario_and_a_mission_file
@pytest.mark.parametrize(("observation", "max_units"), [("compact", 6), ("full", 1)])
def test_pettingzoos_own_tests_pass_with_no_warning(scenario, observation, max_units):
    options = {"observation": observation, "max_units": max_units, "max_turns": 1}
    pass_pettingzoos_tests(scenario, agents="units", **options)


@every_scenario
def test_it_is_the_seats_game_with_each_decision_put_to_its_units_agent(scenario):
    options = {"max_turns": 6, "shaping": 1.0, "illegal": "raise"}
    env, seats = wargym.env(scenario, agents="units", **options), wargym.env(scenario, **options)
    env.reset(seed=0)
    seats.reset(seed=0)
    rng, agent_of, game = np.random.default_rng(0), {}, env.game
    teams = {seat.name: seat.team for seat in game.rules.seats}
    while not game.over:
        living = {unit.id: game.seats[unit.seat] for unit in game.units if not unit.gone}
        living = {id: seat for id, seat in living.items() if game.unit(id).seat >= 0}
        assert {id: agent.split("_unit_")[0] for agent, id in units_of(env).items()} == living
        assert all(agent_of.setdefault(id, agent) == agent for agent, id in units_of(env).items())
        decision = game.decision
        is_own = living.get(decision.unit_id) == decision.seat
        assert env.agent_selection == (agent_of[decision.unit_id] if is_own else decision.seat)
        assert data_equivalence(env.last()[0], seats.last()[0], exact=True)
        seats.step(step_at_random(env, rng))
        for team in set(teams.values()):
            mean = np.mean([pay for seat, pay in seats.rewards.items() if teams[seat] == team])
            paid = {pay for a, pay in env.rewards.items() if teams[a.split("_unit_")[0]] == team}
            assert list(paid) == [pytest.approx(mean)]
    assert env.agents == env.possible_agents
    assert all(env.terminations.values())
    assert game.outcome == seats.game.outcome


def test_a_seat_decides_for_units_beyond_the_limit_until_an_agent_comes_free():
    env = wargym.env("monster-mash", agents="units", max_units=2)
    env.reset(seed=0)
    game = env.game
    first, second, third, *others = (unit.id for unit in game.units if unit.seat == 1)
    while game.decision.unit_id not in others:
        env.step(0)
    assert env.agent_selection == "troops_0"
    assert [units_of(env)[f"troops_0_unit_{n}"] for n in range(2)] == [first, second]
    game.set_status(game.unit(first), DESTROYED)
    env.step(0)
    assert [units_of(env)[f"troops_0_unit_{n}"] for n in range(2)] == [third, second]


def test_a_waiting_unit_sees_the_table_from_where_it_stands_and_may_only_pass():
    env = wargym.parallel_env("containment", agents="units")
    seen, infos = env.reset(seed=0)
    while env.game.turn < 2:
        seen, *_, infos = env.step(dict.fromkeys(env.agents, 0))
    assert sum(info["acting"] for info in infos.values()) == 1
    placed = 0
    for agent, info in infos.items():
        parts = wargym.split_observation(seen[agent]["observation"])
        context, unit = (
            dict(zip(CONTEXT, parts["context"], strict=True)),
            env.game.unit(info["unit"]),
        )
        if not info["acting"]:
            assert (seen[agent]["action_mask"].sum(), context["acting"]) == (1, 0)
            assert not parts["options"].any()
            assert context["models"] * 10 == pytest.approx(len(unit.models))
        if unit.on_table:
            placed += 1
            xs = [model.x for model in unit.models]
            assert min(xs) - 0.01 <= context["x"] * env.game.table.width <= max(xs) + 0.01
    assert placed > 4
    assert not np.shares_memory(*(seen[f"red_0_unit_{n}"]["observation"] for n in (30, 31)))


def test_a_copy_keeps_each_units_agent():
    env = wargym.env("everywhere", agents="units")
    env.reset(seed=0)

    def play(one):
        rng = np.random.default_rng(0)
        return [(step_at_random(one, rng), one.agent_selection, units_of(one)) for _ in range(60)]

    play(env)
    assert play(copy.deepcopy(env)) == play(pickle.loads(pickle.dumps(env))) == play(env)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"agents": "unit"}, "Did you mean 'units'"),
        ({"agents": "units", "max_units": 0}, "max_units must be from 1"),
        ({"max_units": 4}, 'only with agents="units"'),
    ],
)
def test_a_mistake_gets_a_clear_error(options, words):
    with pytest.raises(wargym.UserError, match=words):
        wargym.env(DUEL, **options)
