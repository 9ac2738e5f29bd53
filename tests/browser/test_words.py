"""Options, questions, log lines and results say what is true, in a player's words."""

import re

from playwright.sync_api import expect

import wargym
from tests.browser.looking import STILL, on_screen
from tests.table import Table, dummy, soldier
from tests.watching import play_until, session_at, session_of
from wargym.core.game import DRAW
from wargym.rules.morale.leadership import check_morale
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
    assert any('Move: 0.5" west' in option for option in options(page))
    assert not any("full move" in option for option in options(page))
    assert any('Move: 6.0"' in option for option in options(page))
    table.activate(unit, "shooting", SHOOT)
    page.reload()
    expect(page.locator(".option", has_text="Giant")).to_contain_text("No harm expected")


def test_a_squads_plain_shot_names_the_guns_that_can_reach():
    table = Table("annihilation")
    unit = table.add(0, soldier("bolt pistol"), (20, 20), (22, 20), (24, 5))
    table.add(1, dummy(), (21, 30))
    table.activate(unit, "shooting", SHOOT)
    (shot,) = wordings(table.game, table.game.decision, table.options("shoot"))
    assert shot.facts[-1] == "fires bolt pistol (2)"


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


def test_a_unit_that_a_rule_drives_is_told_why_and_how_far_its_goal_is(sit_down, tmp_path):
    session = session_of("everywhere", "defender_0", tmp_path)
    game = session.game
    while not game.unit(play_until(session, "move").game.decision.unit_id).has(SENT.name):
        session.choose(session.hint()["index"])
    page = sit_down(session, **STILL)
    expect(page.locator(".question")).to_contain_text("at least half a move nearer the safe edge")
    assert any('" from the safe edge' in option for option in options(page))


def test_a_marine_is_told_the_odds_of_its_test_and_that_it_fled_and_was_caught(sit_down, tmp_path):
    table = Table("annihilation")
    marine, _ = table.brawl("tactical-marine", soldier())
    table.game.phase = "assault"
    check_morale(table.game, marine, "combat", 2)
    table.run()
    page = sit_down(session_at(table, tmp_path), **STILL)
    assert "stays on 6 or less on 2D6 (42% on one roll)" in options(page)[0]
    with table.loaded([6, 6, 1, 6, 1]):
        table.choose("pass")
    page.reload()
    expect(page.locator(".recap")).to_contain_text("tried to flee, but was caught")
    expect(page.locator(".recap")).to_contain_text("if it stays in the fight (No Retreat)")
