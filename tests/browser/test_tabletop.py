"""What a newcomer needs to play: a start page, a briefing, options that explain, and free moves."""

import math

from playwright.sync_api import expect

from tests.browser.looking import (
    EMULATES,
    FIREFOX,
    LABELS,
    PHONE,
    STILL,
    VIEWER,
    act,
    on_screen,
    refused,
)
from tests.table import Table, dummy, soldier
from tests.watching import play_until, serving, session_at, session_of
from wargym.core.events import FreeChoice
from wargym.rules.free_choices import moves_to, open_ground, yet_to_act
from wargym.rules.missions.vocabulary.board import markers_of
from wargym.rules.movement.space import anchor_of

PASTED = """Warboss - 60 pts
10 Ork Boyz - 60 pts
10 Ork Boyz - 60 pts
"""


def test_the_start_page_leads_to_a_briefed_game_with_a_pasted_army(visit, faults, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "seize-ground"\nname = "<b>x Hill"\nturns = 3')
    with serving("wargym play --seed 1", tmp_path) as (address, _):
        page = visit(address, **STILL)
        page.get_by_label("Scenario").select_option("mine.toml")
        expect(page.locator(".fields")).to_contain_text("<b>x Hill", timeout=60_000)
        page.get_by_label("Blue army", exact=True).select_option("paste a list")
        page.get_by_label("You play").select_option("blue")
        page.get_by_label("Opponent").select_option("greedy")
        page.get_by_role("button", name="Start the game").click()
        expect(page.get_by_role("alert")).to_contain_text("blue_army", timeout=60_000)
        assert refused(faults, 400)
        page.get_by_label("Blue army, as a list").fill(PASTED)
        page.get_by_role("button", name="Start the game").click()
        briefing = page.get_by_role("dialog").inner_text()
        for words in ("You play Blue", "each marker that it holds", "3 game turns", "Warboss"):
            assert words in briefing
        page.get_by_role("button", name="To the table").click()
        expect(page.locator(".sides")).to_contain_text("greedy")


def clear_point(game):
    """A point that the deciding unit can reach, and that is near no option and no model."""
    anchor = anchor_of(game.unit(game.decision.unit_id))
    taken = [(o.x, o.y) for o in game.decision.options]
    taken += [(model.x, model.y) for unit in game.standing() for model in unit.models]
    points = [(anchor.x + x / 2, anchor.y + y / 2) for x in range(-9, 10) for y in range(-9, 10)]
    points.sort(key=lambda point: -min(math.dist(point, other) for other in taken))
    return next(point for point in points if moves_to(game, *point))


def lone_blips(game):
    """Those that have yet to move, and lie on no other."""
    models = [model for unit in game.standing() for model in unit.models]
    blips = [unit for unit in yet_to_act(game) if unit.has("blip")]
    return [blip for blip in blips if sum(model.gap(blip.lead) < 0 for model in models) <= 1]


def test_any_unit_goes_to_any_legal_point_and_the_table_says_how_to_win(sit_down, tmp_path):
    session = session_of("everywhere", "attacker_0", tmp_path)
    game = session.game
    while not (play_until(session, "move") and lone_blips(game)):
        session.choose(session.hint()["index"])
    page = sit_down(session, script=LABELS, **STILL)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text(
        "If the evacuation succeeds, the defender wins"
    )
    page.keyboard.press("Escape")
    expect(page.locator(".standing")).to_contain_text("If it ended now: The evacuation fails")
    assert {"Safe edge", "Bunker: held by Defender", "Outpost"} <= set(page.evaluate("[...labels]"))
    titles = page.locator(".options .title").all_inner_texts()
    assert len(set(titles)) == len(titles)

    unit = lone_blips(game)[0]
    act(page, page.mouse.click, *on_screen(page, unit.lead.x, unit.lead.y))
    assert game.decision.unit_id == unit.id
    made = len(session.choices)
    page.mouse.click(*on_screen(page, unit.lead.x + (9 if unit.lead.x < 36 else -9), unit.lead.y))
    expect(page.locator(".notice")).to_contain_text('" away, and it can go 6"')

    point = clear_point(game)
    page.mouse.move(*on_screen(page, *point))
    expect(page.locator(".card:visible")).to_contain_text("Move: ")
    assert math.dist(page.evaluate(f"{VIEWER}.aiming.preview.route.at(-1)"), point) < 0.1
    assert len(session.choices) == made
    act(page, page.mouse.dblclick, *on_screen(page, *point))
    assert isinstance(session.choices[made], FreeChoice)
    assert math.dist((unit.lead.x, unit.lead.y), point) < 0.1

    for _ in range(2):
        act(page, page.keyboard.press, "u")
    unit = session.game.unit(unit.id)
    assert session.game.decision.unit_id != unit.id
    page.mouse.move(*on_screen(page, unit.lead.x, unit.lead.y))
    page.mouse.down()
    act(page, page.mouse.move, *on_screen(page, *point))  # which picks the unit
    act(page, page.mouse.up)
    assert math.dist((unit.lead.x, unit.lead.y), point) < 0.2


def test_a_marker_is_put_down_at_any_legal_point(sit_down, tmp_path):
    session = session_of("seize-ground", "red_0", tmp_path)
    game = play_until(session, "place-marker").game
    page = sit_down(session, **STILL)
    page.mouse.click(*on_screen(page, 5, 24))
    expect(page.locator(".notice")).to_have_text("It must be wholly on the shaded ground.")
    point = next(p for p in [(14.2, 14.2), (57.7, 33.7)] if moves_to(game, *p))
    act(page, page.mouse.click, *on_screen(page, *point))
    assert min(math.dist((m.shape.x, m.shape.y), point) for m in markers_of(game)) < 0.1

    assert "too near a marker" in session.aim(point[0] + 1, point[1])["refusal"]


@EMULATES
def test_a_squad_is_put_down_at_any_legal_point_by_touch(sit_down, tmp_path):
    session = session_of("seize-ground", "red_0", tmp_path)
    game = session.game
    while len(game.unit(play_until(session, "deploy").game.decision.unit_id).models) < 5:
        session.choose(0)
    unit, zone = game.unit(game.decision.unit_id), open_ground(game)[0].shape
    page = sit_down(session, **PHONE | STILL)
    expect(page.locator(".tip")).to_contain_text("Click the shaded ground")
    point = next(p for x in range(20) if moves_to(game, *(p := (zone.x - x - 0.3, zone.y))))
    page.touchscreen.tap(*on_screen(page, *point))
    page.wait_for_selector(".menu .option")
    assert len(page.evaluate(f"{VIEWER}.aiming.preview.bases")) == len(unit.models)
    assert not unit.on_table
    act(page, page.keyboard.press, "Enter")  # which answers the menu, and not the list
    assert math.dist((unit.lead.x, unit.lead.y), point) < 0.4


def test_a_click_on_an_enemy_shoots_at_it_and_then_charges_it(sit_down, tmp_path):
    table = Table("annihilation")
    unit = table.add(0, soldier("bolt pistol"), (20, 20))
    enemy = table.add(1, dummy(), (20, 25))
    table.start_turn(0)
    table.pass_on("shoot")
    page = sit_down(session_at(table, tmp_path), **STILL)
    for y in (25.3, 24.7):  # two clicks in one place could be a double click
        act(page, page.mouse.click, *on_screen(page, 20, y))
    said = [event.text for event in table.game.events if event.unit_id == unit.id]
    assert any("bolt pistol" in text for text in said)
    assert f"charges {enemy.name}" in said


def test_options_give_stats_costs_and_odds_and_a_double_click_answers_once(sit_down, tmp_path):
    session = session_of("last-stand", "hero_0", tmp_path)
    page = sit_down(session, **STILL)
    librarian = page.locator(".option", has_text="Librarian")
    expect(librarian).to_contain_text("WS5 BS5 S4 T4 W12")
    box = librarian.bounding_box()
    act(page, page.mouse.click, box["x"] + 40, box["y"] + 20)
    made = len(session.choices)
    if FIREFOX:  # to which Playwright cannot give a count of clicks
        for event in ("pointerdown", "click"):
            page.locator(".option").first.dispatch_event(event, {"detail": 2})
    else:
        page.mouse.down(click_count=2)  # the second half of a slow double click
        page.mouse.up(click_count=2)
    act(page, page.keyboard.press, "h")
    assert len(session.choices) == made

    play_until(session, "special")
    page.reload()
    dome = page.locator(".option", has_text="Use Force Dome").inner_text()
    assert "Costs 30 of your 100 (Special Points)" in dome
    assert 'within 6" a 4+ invulnerable save' in dome
    play_until(session, "shoot")
    page.reload()
    assert "Deals about" in page.locator(".option", has_text="Mind Lance").first.inner_text()
