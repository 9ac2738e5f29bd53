"""The public surface changes only on purpose. The generated docs hold rule ids and settings."""

import pytest

import wargym
from tests.public_names import SAVED, public_names

MEMBERS = {
    "game": "seats turn over decision outcome apply clone view fired counters events",
    "decision": "seat kind options unit_id",
    "option": "tag label",
    "view": "seat side turn decision observation features sample friends enemies table counters",
    "outcome": "finished winners scores reason",
}


def test_the_public_names_are_the_saved_ones():
    """To add one, run `python -m tests.public_names`. To lose one breaks somebody's program."""
    saved, now = set(SAVED.read_text("utf-8").splitlines()), set(public_names())
    assert {"lost": saved - now, "new": now - saved} == {"lost": set(), "new": set()}


@pytest.mark.parametrize("part", MEMBERS)
def test_a_game_and_its_parts_keep_their_members(part):
    game = wargym.new_game("zombies", 0, turns=1)
    parts = {"game": game, "decision": game.decision, "option": game.decision.options[0]}
    while not game.over:
        game.apply(0)
    parts |= {"view": game.view("survivor_0"), "outcome": game.outcome}
    assert [name for name in MEMBERS[part].split() if not hasattr(parts[part], name)] == []
