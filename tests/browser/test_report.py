"""The audit's report, from stored findings. Those that are made up have a user's markup in them."""

import json
from pathlib import Path

import msgspec
import pytest
from playwright.sync_api import expect

from tests.browser.looking import EMULATES, PHONE, fits_the_window, hidden_in_tables, shows_as_text
from wargym_training.audit.findings import Audit
from wargym_training.audit.report.page import report_html

SAMPLES = Path(__file__).parents[1] / "samples"
MADE_UP = json.loads((SAMPLES / "findings-made-up.json").read_text("utf-8"))
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


@pytest.fixture
def read(visit, tmp_path):
    def open_report(document, **device):
        file = tmp_path / "report.html"
        file.write_text(report_html(msgspec.convert(document, Audit), SAMPLES), "utf-8")
        return visit(file.as_uri(), **device)

    return open_report


def test_the_first_screen_tells_the_whole_story_and_each_step_leads_into_the_game(read):
    page = read(MADE_UP)
    card = page.locator("#plan-1")
    for place, words in {
        ".tested": "space-marines-500 (red) against space-marines-500 (blue)",
        ".reading": 'on the ruling for "wipe out"',
        "#plan-1 > h3": "Red wins by parking",
        "#plan-1 .recipe": "Then have it stand still.",
        "#plan-1 .sure": "76% won would very likely settle between 71% and 81%",
        "#plan-1 .scope": "It goes away with orks-500 against tyranids-500.",
        "#plan-1 .change": '40% for "with the trick", and 37% for "playing as usual"',
    }.items():
        expect(page.locator(place)).to_contain_text(words)
        expect(page.locator(place)).to_be_in_viewport(ratio=1)
    row = card.locator(".results tr", has_text="with the trick").first
    assert row.locator(".n").all_inner_texts() == ["76%", "17%", "7%", "300"]
    expect(row.locator(".won")).to_have_css("background-color", "rgb(166, 46, 39)")  # red's
    unfolded = page.locator("body").inner_text()
    assert not [word for word in ("Holm", "[+0", "mission.event.barrage") if word in unfolded]

    card.get_by_role("link", name="watch it").last.click()
    expect(card.get_by_label("Moment", exact=True)).to_have_value("6", timeout=60_000)
    expect(card.locator(".caption")).to_have_text("2. It stands still.")


@EMULATES
def test_all_of_it_fits_a_phone_in_the_dark_and_a_users_text_stays_text(read):
    page = read(MADE_UP, color_scheme="dark", **PHONE)
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
    assert "Not confirmed" not in page.locator("body").inner_text()
    page.evaluate(UNFOLD)
    assert fits_the_window(page)
    assert hidden_in_tables(page) == []
    grid = page.locator(".scroll", has=page.locator(".matchups"))
    assert grid.evaluate(
        "n => [n.scrollWidth - n.clientWidth, n.scrollHeight - n.clientHeight]"
    ) == [0, 0]
    for place, text in {
        "h1": "The <b>x Relay",
        "#plan-1 .sentence": "for <b>x each side",
        ".diff": "# </pre><b>x\n+once = true",
        ".matchups": "<b>x my-very-long-army-name",
        "#dead-rule-1": "In turn 9, <b>x fog falls.",
        "#first-turn-1 .sure": "Not confirmed",
        "#blowout-1 .change": "--patches 2",
    }.items():
        assert shows_as_text(page, place, text)

    cells = [cell["result"] for cell in MADE_UP["matchups"]["cells"][:6]]
    wins = [100 * cell["wins"] for cell in cells]
    shown = page.locator(".matchups tr").nth(1).locator("b").all_inner_texts()
    assert list(map(float, shown)) == pytest.approx([*wins, sum(wins) / 6], abs=1)
    assert page.locator(".matchups tr").nth(2).locator("td").nth(2).inner_text() == ""
    games = [int(text or 0) for text in page.locator(".histogram small").all_inner_texts()]
    level = len(games) // 2
    assert (sum(games[:level]), games[level], sum(games[level + 1 :])) == (136, 124, 140)


def test_released_findings_still_show_and_a_small_budget_comes_first(read):
    released = json.loads((SAMPLES / "findings-v1.json").read_text("utf-8"))
    old = ["settings", "text", "before", "after", "balance_before", "balance_after"]
    patch = MADE_UP["findings"][0]["patch"]
    released["findings"][0]["patch"] = {
        key: patch[key] for key in [*old, "training_games", "next_exploit", "reproduce"]
    } | {"variant": "patches/lopsided-1.toml"}
    page = read(released | {"warnings": ["Too small to trust."], "budget_too_small": True})
    expect(page.locator("h1 + p")).to_have_text("Too small to trust.")
    page.evaluate(UNFOLD)
    text = page.locator("body").inner_text()
    assert all(finding["title"] in text for finding in released["findings"])
    assert "patches/lopsided-1.toml" in text
