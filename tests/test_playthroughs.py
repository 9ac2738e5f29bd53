"""Tuning must not change games. See `tests/playthroughs.py`."""

import builtins

import pytest

import wargym
from tests.playing import SCENARIOS
from tests.playthroughs import FOLDER, playthroughs
from wargym.core.geometry import summed
from wargym_agents import make_agent


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_seeded_games_and_their_observations_are_as_saved(scenario):
    saved = (FOLDER / f"{scenario}.txt").read_text()
    assert playthroughs(scenario) == saved, "If that is meant: python -m tests.playthroughs"


def test_floats_are_added_from_first_to_last():
    assert summed([1e16, 1.0, -1e16]) == 0.0  # `sum` gives 1 from Python 3.12 on


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_no_game_hangs_on_how_this_python_rounds_a_sum(scenario, monkeypatch):
    def play():
        game, agent = wargym.new_game(scenario, 0), make_agent("tactician", 0)
        while game.decision and game.steps < 300:
            game.apply(agent.act(game.view(game.decision.seat)))

    def noting(numbers, start=0):
        numbers = list(numbers)
        fractions.extend(one for one in numbers if isinstance(one, float) and one % 0.5)
        return usual(numbers, start)

    play()  # libraries may add as they like while files are read
    fractions, usual = [], builtins.sum
    monkeypatch.setattr(builtins, "sum", noting)
    play()
    assert fractions == []
