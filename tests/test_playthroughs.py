"""Tuning must not change games. See `tests/playthroughs.py`."""

import pytest

from tests.playing import SCENARIOS
from tests.playthroughs import FOLDER, playthroughs


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_seeded_games_and_their_observations_are_as_saved(scenario):
    saved = (FOLDER / f"{scenario}.txt").read_text()
    assert playthroughs(scenario) == saved, "If that is meant: python -m tests.playthroughs"
