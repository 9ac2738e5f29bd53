"""The play page."""

import json
from urllib.request import urlretrieve

from playwright.sync_api import expect

import wargym
from tests.browser.looking import (
    EMULATES,
    FIREFOX,
    PHONE,
    SPY,
    STILL,
    VIEWER,
    act,
    are_the_same,
    fits_the_window,
    moment,
    on_screen,
    refused,
    shows_as_text,
)
from tests.watching import MARKUP, SAMPLES, places, play_until, session_of
from wargym_training.play.describing import wordings


def shows_the_table(page, session):
    table = session.game.table
    drawn = page.evaluate("size => basesOn(...size)", [table.width, table.depth])
    return are_the_same(drawn, places(session.game))


def test_a_whole_game_by_clicking(sit_down, tmp_path):
    # The favourite loses this game, so its forecast has a turning point.
    session = session_of("monster-mash", "monster_0", tmp_path, seed=2)
    page = sit_down(session, script=SPY, **STILL)
    on_the_table = pauses = 0
    while decision := session.game.decision:
        said = [repr(wording) for wording in wordings(session.game, decision, decision.options)]
        rows = list(dict.fromkeys(said))
        assert page.locator(".options .option").count() == len(rows)
        assert shows_the_table(page, session)
        made, index = len(session.choices), said.index(said[session.hint()["index"]])
        option = decision.options[index]
        target = session.game.unit(option.target).lead
        spot = (option.x, option.y) if option.has_place else (target.x, target.y)
        rivals = [
            o
            for o in decision.options
            if o.has_place and abs(o.x - spot[0]) + abs(o.y - spot[1]) < 0.2
        ]
        alone = (
            len(rivals) == 1 if option.has_place else target.id >= 0 and decision.kind == "charge"
        )
        if alone:
            page.wait_for_timeout(600)  # or it and a click on the same spot make a double click
            act(page, page.mouse.click, *on_screen(page, *spot))
        else:
            act(page, page.locator(".options .option").nth(rows.index(said[index])).click)
        on_the_table += alone
        assert session.choices[made] == index
        if page.get_by_role("button", name="Continue").count():
            assert page.locator(".question .die").count() > 0
            page.get_by_role("button", name="Continue").click()
            pauses += 1
    assert on_the_table >= 3
    assert pauses >= 1
    won = "monster_0" in session.game.outcome.winners
    expect(page.locator(".question")).to_contain_text("You win" if won else "You lose")
    expect(page.locator(".question")).to_contain_text(session.game.outcome.reason)
    assert shows_the_table(page, session)
    expect(page.locator(".forecast")).to_have_text("Show where the game turned")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the replay").click()
    # Playwright cannot find Firefox's downloads.
    file = (
        urlretrieve(download.value.url, tmp_path / "got.json")[0]
        if FIREFOX
        else download.value.path()
    )
    assert wargym.load_replay(file) == wargym.load_replay(tmp_path / "game.json")


def test_keys_hint_undo_finish_save_and_reload(sit_down, tmp_path):
    session = play_until(session_of("everywhere", "defender_0", tmp_path), "move", 2)
    page = sit_down(session, script=SPY, **STILL)
    made, question = len(session.choices), page.locator(".question").inner_text()
    close = [at for at, option in enumerate(session.game.decision.options) if not option.spread]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    act(page, page.keyboard.press, "Enter")
    assert session.choices[made] == close[2]
    act(page, page.keyboard.press, "u")
    assert (len(session.choices), page.locator(".question").inner_text()) == (made, question)
    act(page, page.keyboard.press, "2")
    assert session.choices[made] == 1

    act(page, page.get_by_role("button", name="Hint").click)
    hinted = session.state()["question"]["wordings"][session.hint()["index"]]
    assert page.locator(".option:has(em) .title").inner_text().lower() == hinted.title.lower()
    act(page, page.get_by_role("button", name="finish phase").click)
    assert session.game.phase != "movement"
    act(page, page.get_by_role("button", name="Save", exact=True).click)
    expect(page.locator(".notice")).to_contain_text("game.json")
    assert wargym.load_replay(tmp_path / "game.json").choices == session.choices

    everything = f"JSON.stringify({VIEWER}.timeline.events)"
    before = json.loads(page.evaluate(everything)), page.locator("aside").inner_text()
    assert "Moved: " in page.locator(".recap .fresh").first.inner_text()
    page.reload()
    page.wait_for_selector(".option")
    assert (json.loads(page.evaluate(everything)), page.locator("aside").inner_text()) == before
    act(page, page.get_by_role("button", name="Undo").click)
    assert session.game.phase == "movement"
    assert shows_the_table(page, session)

    act(page, page.get_by_role("button", name="finish game").click)
    expect(page.locator(".question")).to_contain_text(session.game.outcome.reason)
    told = page.locator(".recap h3").all_text_contents()
    assert told[:3] == ["set-up", "Attacker's turn 1", "Defender's turn 1"]


def test_the_agents_moves_are_played_through_and_one_can_go_back(sit_down, tmp_path):
    session = play_until(session_of("monster-mash", "monster_0", tmp_path), "move", 2)
    page = sit_down(session, script=SPY)
    then, position = moment(page), places(session.game)
    for _ in range(3):
        act(page, page.keyboard.press, "f")
    page.wait_for_function(f"() => {VIEWER}.present")
    assert shows_the_table(page, session)
    assert places(session.game) != position
    page.get_by_label("Moment", exact=True).fill(str(then - 1))
    act(page, page.get_by_role("button", name="Play on from here").click)
    assert (moment(page), places(session.game)) == (then, position)
    expect(page.locator(".notice")).to_contain_text("game-branch.json")
    assert len(wargym.load_replay(tmp_path / "game.json").choices) > len(session.choices)


def test_a_second_window_cannot_act_on_an_old_position(sit_down, faults, tmp_path):
    session = play_until(session_of("monster-mash", "monster_0", tmp_path), "move", 2)
    page = sit_down(session, script=SPY, **STILL)
    session.choose(1)
    choices = list(session.choices)
    act(page, page.keyboard.press, "3")
    expect(page.locator(".notice")).to_contain_text("another window")
    assert session.choices == choices
    assert shows_the_table(page, session)
    assert refused(faults, 409)


@EMULATES
def test_on_a_phone_a_tap_asks_first_and_markup_in_a_name_stays_text(sit_down, tmp_path):
    army = tmp_path / "army.toml"
    army.write_text((SAMPLES / "army-v1.toml").read_text().replace('"Hunters"', f'"{MARKUP}"'))
    session = session_of("everywhere", "defender_0", tmp_path, defender_army=str(army))
    while MARKUP not in session.game.unit(play_until(session, "move").game.decision.unit_id).name:
        session.choose(0)
    page = sit_down(session, **PHONE | STILL)
    assert shows_as_text(page, ".question", MARKUP)
    assert fits_the_window(page)
    options = session.game.decision.options
    made, option = len(session.choices), [o for o in options if o.has_place and not o.spread][-1]
    page.touchscreen.tap(*on_screen(page, option.x, option.y))
    assert len(session.choices) == made
    page.wait_for_selector(".menu kbd")
    menu, stage = (page.locator(part).bounding_box() for part in (".menu", ".stage"))
    assert menu["y"] >= stage["y"] + stage["height"]  # it hides nothing of the move
    act(page, page.locator(".menu kbd").first.tap)
    assert [entry.text for entry in session.game.events if entry.seat][made] == option.label
    page.get_by_role("button", name="Show the log").tap()
    assert shows_as_text(page, ".log", MARKUP)

    page.set_viewport_size({"width": 844, "height": 390})
    expect(page.locator(".options .option").nth(1)).to_be_in_viewport(ratio=1)
    expect(page.locator(".stage")).to_be_in_viewport(ratio=1)
    assert fits_the_window(page)
    made = len(session.choices)
    second = page.evaluate(f"{VIEWER}.listed[1].index")
    act(page, page.locator(".options .option").nth(1).tap)
    assert session.choices[made] == second
