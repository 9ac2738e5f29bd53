"""The replay page."""

import math

import pytest
from playwright.sync_api import expect

import wargym
from tests.browser.looking import (
    EMULATES,
    PHONE,
    SPY,
    are_the_same,
    bases_at,
    fits_the_window,
    moment,
    on_screen,
    shows_as_text,
)
from tests.playing import SCENARIOS
from tests.table import Table, soldier
from tests.watching import CROWD, MARKUP, SAMPLES, scored_game, watched
from wargym.data.library import weapon
from wargym.render.moments import action_starts, moment_of
from wargym.render.page import replay_page
from wargym.render.record import CounterInfo
from wargym.render.secrecy import as_seen_by
from wargym.rules.vehicles.transport import embark

WRITTEN = "CanvasRenderingContext2D.prototype.fillText = (text) => (window.written = text)"


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_moment_is_drawn_where_the_engine_had_it(scenario, watch):
    replay, truth = watched(scenario)
    assert len(replay_page(replay)) < 2_000_000
    drawn = bases_at(watch(replay, script=SPY), replay, range(len(replay.events)))
    for at, wanted in truth.items():
        assert are_the_same(drawn[at], wanted), at
    for at, (_, scene) in enumerate(replay.scenes()):
        wanted = [(f.team, f.x, f.y, f.radius * f.shape().is_round) for f in scene.figures]
        assert are_the_same(drawn[at], wanted), at


def test_a_game_of_three_hundred_models_can_be_scrubbed_back_and_forth(watch):
    replay, truth = watched("zombies", "passive", **CROWD)
    crowded = [at for at, models in truth.items() if len(models) >= 300]
    jumps = [at for pair in zip(crowded[::-1], truth, strict=False) for at in pair][:40]
    assert len(jumps) >= 10
    drawn = bases_at(watch(replay, script=SPY), replay, jumps)
    assert all(are_the_same(bases, truth[at]) for at, bases in zip(jumps, drawn, strict=True))


def test_stepping_playing_and_jumping(watch):
    replay, _ = watched("monster-mash")
    start, starts = moment_of(replay), action_starts(replay.events)
    ends = [at - 1 for at in starts if at > start + 1]
    page = watch(replay)
    assert moment(page) == start
    page.get_by_label("Step forward").click()
    assert moment(page) == ends[0]
    page.keyboard.press("ArrowRight")
    assert moment(page) == ends[1]
    page.get_by_label("Step back").click()
    assert moment(page) == ends[0]
    page.keyboard.press("Shift+ArrowRight")
    assert moment(page) == ends[0] + 1

    page.keyboard.press("]")
    assert moment(page) == moment_of(replay, turn=2)
    page.get_by_label("Jump to a turn").select_option(label="Turn 3")
    assert moment(page) == moment_of(replay, turn=3)
    expect(page.locator(".phase")).to_contain_text("Turn 3")

    page.get_by_label("Moment", exact=True).fill(str(starts[-8]))
    page.get_by_label("Speed").select_option("8")
    page.get_by_label("Play", exact=True).click()
    page.wait_for_selector(".banner:visible")
    page.get_by_label("Play", exact=True).wait_for()
    assert page.locator(".banner").inner_text() == replay.outcome.reason
    assert page.locator(".score").all_inner_texts() == [
        "Winner" if score > 0 else "Loser" for score in replay.outcome.scores.values()
    ]
    page.get_by_label("Play", exact=True).click()
    page.get_by_label("Pause").click()
    paused = moment(page)
    page.wait_for_timeout(200)
    assert moment(page) == paused < starts[-1]


def duel(name="Rifleman", gun="bolt pistol"):
    """A shot that hits on a 5 and fails to wound on a 2, over 6 by 8 inches."""
    table = Table()
    firer = table.add(0, soldier(gun).changed(name=name), (20, 10), name=name)
    table.shoot(firer, table.add(1, soldier(), (26, 18), name=f"{name} 2"), [5, 2])
    return wargym.replay_of(table.game, dict.fromkeys(table.game.seats, name))


def test_the_log_gives_the_dice_and_the_rule_behind_each_result(watch):
    replay = duel()
    page = watch(replay, -1)
    assert page.locator(".die").evaluate_all("all => all.map(die => die.className)") == [
        "die face5",
        "die face2 failed",
    ]
    expect(page.locator(".rule")).to_contain_text(replay.rules["core.shoot.to-wound"][1])
    page.get_by_role("button", name="core.shoot.to-hit").hover()
    expect(page.locator(".rule")).to_contain_text(replay.rules["core.shoot.to-hit"][1])


def test_a_model_shows_its_profile_and_the_ruler_measures_between_bases(watch):
    page = watch(duel(), -1, script=WRITTEN)
    page.get_by_label("Zoom in").click()
    page.mouse.move(*on_screen(page, 20, 10.2))
    card = " ".join(page.locator(".card").inner_text().split())
    assert "WS 4 BS 4 S 4 T 4 W 1 I 4 A 1 Ld 8 Sv -" in card
    assert 'bolt pistol 12", S4, AP5, pistol 1' in card
    page.get_by_label("Measure").click()
    for end, inches in [((26, 18), 10 - 25 / 25.4), ((20, 25), 15 - 12.5 / 25.4)]:
        page.mouse.move(*on_screen(page, 20, 10.2))
        page.mouse.down()
        page.mouse.move(*on_screen(page, *end))
        page.mouse.up()
        assert math.isclose(float(page.evaluate("written").rstrip("″")), inches, abs_tol=0.1)


def test_a_link_leads_back_to_its_moment_and_seat(watch, visit):
    page = watch(watched("everywhere")[0], 321)
    page.get_by_label("Whose view").select_option("defender_0")
    page.get_by_label("Link to this moment").click()
    link = page.locator(".dialog code").inner_text()
    page.get_by_label("Step forward").click()
    expect(page.locator(".dialog")).to_be_hidden()  # as its link is no longer to this moment
    page.get_by_label("Moment", exact=True).fill("321")
    page.get_by_role("button", name="Take over").click()
    command = "wargym play --from game.json --at 321 --seat defender_0"
    assert page.locator(".dialog code").inner_text() == command
    page.goto("about:blank")
    again = visit(link.replace("@321", "@123"))
    expect(again.get_by_label("Whose view")).to_have_value("defender_0", timeout=60_000)
    assert moment(again) == 123


def test_the_switch_hides_what_a_seat_did_not_know(watch):
    replay, _ = watched("everywhere")
    secrets = {entry.unit: entry.text for entry in replay.events if entry.known_to == 0}
    at, (_, unit, x, y, *_) = next(
        (at, state)
        for at, e in enumerate(replay.events)
        for state in e.models
        if state[1] in secrets
    )
    told = next(at for at, entry in enumerate(replay.events) if entry.known_to == 0)
    page = watch(replay)
    for seat, knows in [("", True), ("attacker_0", True), ("defender_0", False)]:
        page.get_by_label("Whose view").select_option(seat)
        page.get_by_label("Moment", exact=True).fill(str(told))
        assert ("is secretly" in page.locator(".log").inner_text()) == knows
        page.get_by_label("Moment", exact=True).fill(str(at))
        page.mouse.move(0, 0)
        page.mouse.move(*on_screen(page, x, y))
        assert "Blip Blip" not in page.locator(".card").inner_text()
        assert replay.units[unit][0] in page.locator(".card").inner_text()
        assert (secrets[unit] in page.locator(".card").inner_text()) == knows


def test_no_control_keeps_the_keys_and_the_whole_log_can_be_read(watch):
    replay = watched("everywhere")[0]
    page = watch(replay, 321)
    page.get_by_label("Whose view").focus()
    page.get_by_label("Whose view").select_option("defender_0")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_label("Whose view")).to_have_value("defender_0")
    assert moment(page) < 321
    page.get_by_label("Measure").click()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Measure")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Measure")).to_have_attribute("aria-pressed", "false")

    page.get_by_label("Whose view").select_option("")
    page.get_by_role("button", name="Show the whole log").click()
    assert page.locator(".log .event").count() == moment(page) + 1


def test_dice_counters_cards_and_lines_are_in_a_players_words(watch):
    table = Table()
    truck = table.add(0, "rhino", (10, 10), name="Rhino")
    embark(table.game, table.add(0, soldier(), (14, 10), name="Riders"), truck)
    sniper = soldier(weapon("bolt pistol").changed(strength=0, poison=4))
    boy = table.add(1, soldier().changed(name="Ork Boy"), (26, 18), name="Ork Boy 6")
    table.shoot(table.add(0, sniper, (20, 10)), boy, [5, 6])
    replay = wargym.replay_of(table.game)
    replay.counters = {
        "lit": CounterInfo("quarters with a beacon", bits=("north", "east", "south")),
        "role": CounterInfo("red is the Attacker", is_flag=True),
        "sp": CounterInfo("Special Points"),
    }
    replay.seats, replay.commanders = {"hero_0": 0, "hero_1": 0}, ["hero_0", "hero_1", "", ""]
    last = replay.events[-1]
    last.counters = {"lit": 5, "role": 1, "sp.hero_0": 30, "sp.hero_1": 10}
    last.dice, last.sides, last.rerolled = [5, 2, 4], {0: 3}, [1]
    page = watch(replay, -1)
    assert page.locator(".chip").all_inner_texts() == [
        "Quarters with a beacon north, south",
        "Red is the Attacker",
        "Special Points \N{EN DASH} Rhino: 30 · Riders: 10",
    ]
    expect(page.locator(".event").last).to_contain_text("Ork Boy 6 is slain")
    assert page.locator(".dice").last.get_attribute("aria-label") == (
        "Dice: D3: 3, 2 (rolled again), 4"
    )
    page.mouse.move(*on_screen(page, 10, 10))
    expect(page.locator(".card")).to_contain_text("Played by RhinoCarries Riders")
    page.mouse.move(*on_screen(page, 20, 10))
    expect(page.locator(".card")).to_contain_text('12", AP5, pistol 1, poison: wounds on 4+')


def test_a_playbooks_scores_are_shown_but_not_to_its_opponent(watch):
    replay = scored_game()
    at = moment_of(replay, ["move.short"], "troops")
    entry = replay.events[at]
    page = watch(replay, at)
    assert page.locator(".offer.chosen").inner_text().split("\n") == [entry.text, "1.00"]
    page.get_by_role("button", name="Show all").click()
    assert page.locator(".offer").count() == len(entry.offers)
    page.get_by_label("Whose view").select_option("monster_0")
    assert page.locator(".offer").count() == 0


def test_markup_in_a_name_stays_text(watch):
    replay = duel(MARKUP, weapon("bolt pistol").changed(name=MARKUP))
    replay.title, replay.teams = MARKUP, (MARKUP, "</title><b>x")
    replay.rules["core.shoot.to-wound"] = (MARKUP, MARKUP)
    page = watch(replay, -1)
    page.mouse.move(*on_screen(page, 20, 10))
    for place in ("h1", ".phase", ".sides", ".log", ".rule", ".card"):
        assert shows_as_text(page, place, MARKUP), place
    assert page.title() == f"{MARKUP}: a replay"


@EMULATES
def test_it_fits_a_phone_held_both_ways_and_a_tap_shows_a_profile(watch):
    page = watch(duel(), -1, **PHONE)
    page.touchscreen.tap(*on_screen(page, 21, 11))
    expect(page.locator(".card")).to_contain_text("Rifleman")
    assert fits_the_window(page)
    page.set_viewport_size({"width": 844, "height": 390})
    for part in (".stage", ".log", ".transport"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


@EMULATES
def test_it_is_light_or_dark_as_the_system_is(watch):
    page = watch(duel(), -1, color_scheme="light")
    viewer = page.locator("wargym-replay")
    expect(viewer).to_have_css("background-color", "rgb(250, 248, 243)")
    expect(viewer).to_have_css("color", "rgb(40, 38, 31)")
    page.emulate_media(color_scheme="dark")
    expect(viewer).to_have_css("background-color", "rgb(20, 23, 26)")
    expect(viewer).to_have_css("color", "rgb(232, 230, 223)")


def test_the_first_format_opens_and_so_does_one_seats_record(watch):
    one_sided = as_seen_by(watched("everywhere")[0], "defender_0")
    for replay in (wargym.load_replay(SAMPLES / "replay-v1.json"), one_sided):
        assert watch(replay, -1).locator(".banner").inner_text() == replay.outcome.reason


def test_a_notebook_shows_the_viewer(visit, tmp_path):
    cell = duel(MARKUP)._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<meta charset='utf-8'>{cell}{cell}", "utf-8")
    page = visit((tmp_path / "notebook.html").as_uri())
    frame = page.frame_locator("iframe").first
    frame.get_by_label("Step forward").click()
    expect(frame.locator(".log")).to_contain_text(f"{MARKUP} 2: 1 of 1 hit")
