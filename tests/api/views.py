"""What the tests of the views share."""

import contextlib
import warnings
from functools import partial
from pathlib import Path

import pytest
from pettingzoo import test as zoo

import wargym
from tests.playing import SCENARIOS
from wargym.api.loading import load_ruleset

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
DUEL = f"{ROOT / 'tests/samples/duel.py'}:Duel"
MISSION = str(EXAMPLES / "missions/git-da-shineys.toml")
SEATS = [(name, seat) for name in SCENARIOS for seat in load_ruleset(name, {}).seat_names]

every_scenario = pytest.mark.parametrize("scenario", SCENARIOS)
every_scenario_and_a_mission_file = pytest.mark.parametrize(
    "scenario", [*SCENARIOS, pytest.param(MISSION, id="mission-file")]
)
every_seat = pytest.mark.parametrize(("scenario", "seat"), SEATS)


@contextlib.contextmanager
def no_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


def pass_pettingzoos_tests(scenario, **options):
    aec, parallel = (
        partial(make, scenario, **options) for make in (wargym.env, wargym.parallel_env)
    )
    with no_warnings():
        zoo.api_test(aec(), num_cycles=100)
        zoo.seed_test(aec, num_cycles=5)
        zoo.parallel_api_test(parallel(), num_cycles=1000)
        zoo.parallel_seed_test(parallel, num_cycles=5)
        zoo.state_test(aec(), parallel(), num_cycles=5)


def legal(rng, masks):
    """A random legal action for one mask, or for each of many."""
    return rng.integers(masks.sum(axis=-1))
