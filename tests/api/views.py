"""What the tests of the views share."""

import contextlib
import warnings
from pathlib import Path

import pytest

from tests.playing import SCENARIOS
from wargym.api.loading import load_ruleset

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
DUEL = f"{ROOT / 'tests/samples/duel.py'}:Duel"
SEATS = [(name, seat) for name in SCENARIOS for seat in load_ruleset(name, {}).seat_names]

every_scenario = pytest.mark.parametrize("scenario", SCENARIOS)
every_seat = pytest.mark.parametrize(("scenario", "seat"), SEATS)


@contextlib.contextmanager
def no_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


def legal(rng, masks):
    """A random legal action for one mask, or for each of many."""
    return rng.integers(masks.sum(axis=-1))
