"""The viewer inside other pages."""

import json
import shlex
from contextlib import chdir

from playwright.sync_api import expect

from tests.browser.looking import EMULATES, PHONE, fits_the_window, hidden_in_tables, shows_as_text
from tests.watching import DUEL, serving
from wargym_training.cli.main import app

SLOWLY = {"timeout": 60_000}


def run(words, folder):
    with chdir(folder):
        app([*shlex.split(words), "--workers", "1"], standalone_mode=False)


@EMULATES
def test_a_finding_opens_at_its_moment_and_its_commands_start_a_game(visit, tmp_path):
    settings = "--set knight_needs=2 --set rogue_needs=6"
    run(f"audit {shlex.quote(DUEL)} {settings} --budget 20000 --patches 0 --out duel", tmp_path)
    findings = json.loads((tmp_path / "duel/findings.json").read_text())["findings"]
    finding = next(f for f in findings if (f["kind"], f["side"]) == ("lopsided", "knight"))
    page = visit((tmp_path / "duel/report.html").as_uri())
    card = page.locator("article", has_text=finding["title"])
    if not card.locator("wargym-replay").is_visible():
        card.get_by_text("Watch a game of it").click()
    viewer = card.locator("wargym-replay")
    viewer.scroll_into_view_if_needed()
    slider = viewer.get_by_label("Moment", exact=True)
    expect(slider).to_have_value(str(finding["moment"]), **SLOWLY)
    slider.press("End")
    expect(viewer.locator(".banner")).to_have_text("A hit.")
    assert shows_as_text(viewer, ".log", "</pre><script>x")

    bars = card.locator(".bar .won").first
    expect(bars).to_have_css("background-color", "rgb(166, 46, 39)")  # the first side's red
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
    page.set_viewport_size(PHONE["viewport"])
    assert fits_the_window(page)

    slider.press("Home")
    viewer.get_by_role("button", name="Take over").click()
    for command in (viewer.locator(".dialog code").last.inner_text(), finding["play"]):
        with serving(command, tmp_path) as (address, _):
            game = visit(address)
            expect(game.locator(".side").last).to_contain_text("you", **SLOWLY)
            expect(game.locator(".side").first).to_contain_text("policies")


@EMULATES
def test_a_link_opens_a_tournaments_game_that_is_folded_away(visit, tmp_path):
    run(f"tournament {shlex.quote(DUEL)} greedy random --games 10 --out cup.html", tmp_path)
    page = visit(f"{(tmp_path / 'cup.html').as_uri()}#game-2@1", **PHONE)
    viewer = page.locator("#game-2")
    expect(viewer.get_by_label("Moment", exact=True)).to_have_value("1", **SLOWLY)
    expect(viewer).to_be_in_viewport()
    expect(viewer.locator(".forecast")).to_contain_text("A bot's forecast for")
    verdict = page.locator(".verdict").inner_text()
    assert all(words in verdict for words in ("best first", "more often", "A hit ("))
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
    assert fits_the_window(page)
    assert hidden_in_tables(page) == []
