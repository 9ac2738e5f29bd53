"""Options, questions, log lines and results say what is true, in a player's words."""

import re

from playwright.sync_api import expect

import wargym
from tests.browser.looking import LABELS, STILL, on_screen
from tests.table import Table, dummy, soldier
from tests.watching import play_until, session_at, session_of
from wargym.core.game import DRAW
from wargym.rules.missions.vocabulary.board import Marker, marker_at, put_marker
from wargym.rules.movement.phase import MOVE
from wargym.rules.shooting.phase import SHOOT
from wargym.scenarios.everywhere.divide import SENT
from wargym_training.play.describing import wordings


def options(page):
    return [" ".join(text.split()) for text in page.locator(".options .option").all_inner_texts()]


def test_a_move_says_how_far_it_really_goes_and_a_shot_that_it_cannot_harm(sit_down, tmp_path):
    table = Table("annihilation")
    unit = table.add(0, soldier("bolt pistol"), (1, 20))
    table.add(1, dummy(toughness=10), (1, 30), name="Giant")
    table.activate(unit, "movement", MOVE)
    page = sit_down(session_at(table, tmp_path), **STILL)
    assert any('as far as there is room: 0.5" west' in option for option in options(page))
    full = [re.search(r'([\d.]+)"', option)[1] for option in options(page) if "full move" in option]
    assert set(full) == {"6.0"}
    table.activate(unit, "shooting", SHOOT)
    page.reload()
    expect(page.locator(".option", has_text="Giant")).to_contain_text("No harm expected")


def test_a_hero_is_told_which_of_its_attacks_it_aims(sit_down, tmp_path):
    session = session_of("last-stand", "hero_0", tmp_path)
    while not any("Attack 2 of" in fact for fact in facts(session)):
        session.choose(session.hint()["index"])
    assert re.search(r"Attack 2 of [2-9]", options(sit_down(session, **STILL))[0])


def facts(session):
    decision = session.game.decision
    if decision.kind in ("move", "shoot", "special"):
        return []
    return wordings(session.game, decision, decision.options[:1])[0].facts


def test_guns_come_with_their_stats_and_players_with_their_own_names(sit_down, tmp_path):
    session = session_of("zombies", "survivor_0", tmp_path, players=2, force="squad")
    while not any("flamer" in option.label for option in session.game.decision.options):
        session.choose(0)
    page = sit_down(session, **STILL)
    assert all(re.search(r"S\d.*AP", option) for option in options(page))
    expect(page.locator(".sides")).to_contain_text("you")
    assert not re.search(r"survivor_\d|a person", page.locator(".frame").inner_text())


def test_the_lines_of_a_combat_read_as_sentences(watch):
    table = Table()
    table.brawl(soldier(attacks=2), soldier(initiative=1))
    table.fight(0, [6, 1, 6, 1], until="consolidate")
    log = watch(wargym.replay_of(table.game), -1).locator(".log").inner_text()
    assert 'may move up to 1"' in log
    assert "The combat goes to Soldier #0, by 1 wound" in log


def test_a_draw_is_called_one_and_its_reason_stays_under_the_pointer(sit_down, tmp_path):
    session = play_until(session_of("monster-mash", "monster_0", tmp_path), "enter")
    game = session.game
    game.finish(game.rules.active[0], DRAW, "Both sides go home.")
    game.advance()
    page = sit_down(session, **STILL)
    page.mouse.move(*on_screen(page, 24, 2))
    expect(page.locator(".question h2")).to_have_text("A draw")
    expect(page.locator(".banner")).to_have_text("Both sides go home.")
    expect(page.locator(".banner")).to_have_css("opacity", "1")


def test_the_page_sums_up_what_just_happened_and_says_who_holds_a_marker(sit_down, tmp_path):
    table = Table("seize-ground")
    game = table.game
    table.add(0, "tactical-marine", (10, 10), name="Squad")
    victim = table.add(0, soldier(), (40, 20), name="Scout")
    firer = table.add(1, soldier("bolt pistol"), (40, 25), name="Gunman")
    put_marker(game, 0, Marker("objectives", "objective 1", marker_at(10.0, 12.0), 3.0, 1.0))
    game.units[0].traits |= {"scoring"}
    game.recorder.add(game, "", -1, "")  # the table as it is set up
    table.shoot(firer, victim, [6, 6])
    table.start_phase(0, "movement")
    page = sit_down(session_at(table, tmp_path), script=LABELS, **STILL)
    expect(page.locator(".recap")).to_have_text("Blue's turnScout was destroyed (Gunman)")
    assert {"Held by Red", "Squad", "Gunman"} <= set(page.evaluate("[...labels]"))
    assert "core." not in page.locator(".log").inner_text()
    table.activate(game.units[0], "shooting", SHOOT)
    page.reload()
    expect(page.locator(".tip")).to_contain_text("has a target in range and sight")


def test_a_unit_that_a_rule_drives_is_told_why_and_how_far_its_goal_is(sit_down, tmp_path):
    session = session_of("everywhere", "defender_0", tmp_path)
    game = session.game
    while not game.unit(play_until(session, "move").game.decision.unit_id).has(SENT.name):
        session.choose(session.hint()["index"])
    page = sit_down(session, **STILL)
    expect(page.locator(".question")).to_contain_text("away: The defender must send at least half")
    assert any('" from safe edge' in option for option in options(page))


def test_the_summary_tells_of_a_vehicle_that_is_damaged_but_not_lost(sit_down, tmp_path):
    table = Table("seize-ground")
    table.add(0, "tactical-marine", (10, 10), name="Squad")
    victim = table.add(0, "rhino", (40, 20), name="Rhino")
    firer = table.add(1, soldier("lascannon"), (40, 30), name="Gunman")
    table.game.recorder.add(table.game, "", -1, "")  # the table as it is set up
    table.shoot(firer, victim, [6, 6, 2])
    table.start_phase(0, "movement")
    page = sit_down(session_at(table, tmp_path), **STILL)
    expect(page.locator(".recap")).to_have_text("Blue's turnRhino was damaged: stunned (Gunman)")
