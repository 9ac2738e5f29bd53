"""The viewer inside other pages."""

import shlex
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser.looking import PHONE, fits_the_window
from tests.watching import DUEL


def run(words, folder):
    command = [sys.executable, "-m", "wargym_training.cli", *shlex.split(words), "--workers", "1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def test_a_link_opens_a_tournaments_game_that_is_folded_away(visit, tmp_path):
    run(f"tournament {DUEL} greedy random --games 10 --out cup.html", tmp_path)
    page = visit(f"{(tmp_path / 'cup.html').as_uri()}#game-2@1", **PHONE)
    viewer = page.locator("#game-2")
    expect(viewer.get_by_label("Moment", exact=True)).to_have_value("1", timeout=60_000)
    expect(viewer).to_be_in_viewport()
    assert fits_the_window(page)
