"""At any point the play page says how to win, who is winning and what has just happened."""

import re
from itertools import combinations
from math import dist

from playwright.sync_api import expect

from tests.browser.looking import LABELS, STILL, VIEWER, act, on_screen
from tests.table import Table, soldier
from tests.watching import play_until, session_at, session_of
from wargym.rules.free_choices import moves_to
from wargym.rules.missions.vocabulary.board import Marker, marker_at, put_marker
from wargym.rules.movement.phase import MOVE
from wargym.rules.shooting.phase import SHOOT
from wargym.rules.vehicles.transport import embark

# Notes the dark plate behind each label.
PLATES = """window.plates = [];
const { roundRect, clearRect } = CanvasRenderingContext2D.prototype;
Object.assign(CanvasRenderingContext2D.prototype, {
  roundRect(...box) { if (box[4] === 3) plates.push(box); roundRect.apply(this, box); },
  clearRect(...box) { if (this.canvas.role) plates = []; clearRect.apply(this, box); },
})"""


def summary(page):
    return page.locator(".recap section > *").all_text_contents()


def test_it_sums_up_the_enemys_turn_and_says_who_holds_each_marker(sit_down, tmp_path):
    table = Table("seize-ground")
    game = table.game
    squad = table.add(0, "tactical-marine", (10, 10), name="Squad")
    victim = table.add(0, soldier(), (40, 20), name="Scouts")
    rhino = table.add(0, "rhino", (25, 36), name="Rhino")
    firer = table.add(1, soldier("bolt pistol"), (40, 25), name="Gunman")
    gunner = table.add(1, soldier("lascannon"), (25, 41), name="Gunner")
    poor_shot = table.add(1, soldier("bolt pistol"), (31, 41), name="Recruit")
    riders = table.add(0, soldier(), (22, 36), name="Riders")
    for at, place in enumerate([(10.0, 12.0), (25.0, 39.0)]):
        put_marker(
            game, at, Marker("objectives", f"objective {at + 1}", marker_at(*place), 3.0, 1.0)
        )
    squad.traits |= {"scoring"}
    embark(game, riders, rhino)
    table.shoot(firer, victim, [6, 6])
    table.shoot(gunner, rhino, [6, 6, 2])
    table.shoot(poor_shot, rhino, [1])
    table.start_phase(0, "movement")
    page = sit_down(session_at(table, tmp_path), script=LABELS, **STILL)
    told = summary(page)
    assert told[told.index("Blue's turn 1") :][:4] == [
        "Blue's turn 1",
        "Scouts were destroyed by fire from Gunman",
        "Rhino was damaged (stunned) by fire from Gunner",
        "Recruit fired at Rhino, and did no harm (nothing hit)",
    ]
    expect(page.locator(".standing")).to_contain_text(
        "Red holds objective 1. Blue holds none. Contested, and so nobody's: objective 2."
    )
    expect(page.locator(".side").first).to_contain_text("2 models + 1 aboard")
    named = {
        "Objective 1: held by Red",
        "Objective 2: contested",
        "Rhino, stunned, carrying Riders",
    }
    assert named | {"Squad", "Gunman"} <= set(page.evaluate("[...labels]"))
    page.get_by_role("button", name="Show the log").click()
    assert "damage roll: stunned" in page.locator(".log").inner_text()
    assert "core." not in page.locator(".log").inner_text()
    table.activate(squad, "shooting", SHOOT)
    page.reload()
    expect(page.locator(".tip")).to_contain_text("has a target in range and sight")


def test_everywhere_is_told_in_one_set_of_words_from_briefing_to_blips(sit_down, tmp_path):
    armies = {"defender_army": "imperial-guard-500", "attacker_army": "tyranids-500"}
    session = play_until(session_of("everywhere", "defender_0", tmp_path, **armies), "divide")
    page = sit_down(session, script=PLATES, **STILL)
    page.keyboard.press("?")
    briefing = page.get_by_role("dialog").inner_text()
    assert not re.search(r"marker|\bbox\b|within \d+[ ,]", briefing)
    for words in ("contested and nobody", "or is a decoy", "Genestealers (8) can score, not seen"):
        assert words in briefing
    expect(page.locator(".standing")).to_contain_text("(0 points; at least 244 must set out)")
    expect(page.locator(".options")).to_contain_text("Sends Company Command Squad: 52 points")

    play_until(session, "move", 2)
    page.reload()
    expect(page.locator(".standing")).to_contain_text("the nearest runner, Veteran Squad, is ")
    told = summary(page)
    assert "Chimera is sent towards safety" in told
    turned = [e for e in session.game.events if e.rule.startswith("ev.reveal") and e.removed]
    assert len(turned) > 2
    for event in turned:
        what = event.text.removeprefix("is ")
        line = (
            f"decoys.*{event.actor}"
            if what == "a decoy"
            else f"{event.actor} was revealed as {what}"
        )
        assert any(re.search(line, said) for said in told)
    plates = page.evaluate("plates")
    assert len(plates) > 6
    for (x, y, wide, deep, _), (left, top, across, down, _) in combinations(plates, 2):
        assert not (left - wide < x < left + across and top - deep < y < top + down)


def test_it_tells_of_markers_changing_hands_the_likely_winner_and_the_last_turn(sit_down, tmp_path):
    armies = {"red_army": "space-marines-500", "blue_army": "orks-500"}
    session = session_of("seize-ground", "red_0", tmp_path, **armies)
    while session.game.turn < 5:
        session.finish_phase()
    page = sit_down(session, **STILL)
    standing = page.locator(".standing")
    expect(standing).to_contain_text("Turn 5 may be the last")
    lead = session.critic.value(session.game.view("red_0"))
    favourite = "Red" if lead >= 0 else "Blue"
    said = re.search(rf"{favourite}'s outlook is (\d+) of 100; a draw is 50", standing.inner_text())
    assert abs(int(said[1]) - 50 - 50 * abs(lead)) <= 0.5
    assert ("too close" in standing.inner_text()) == (int(said[1]) < 60)
    expect(page.locator(".unseen")).to_contain_text("more to read")
    page.locator(".recap").evaluate("node => node.scrollTo(0, 0)")
    expect(page.locator(".unseen")).to_be_empty()
    told = {}
    for line in summary(page):
        if change := re.match(r"(\w+) (now|no longer) holds (objective \d)", line):
            told[change[3]] = change[1] if change[2] == "now" else None
    held = {
        name: ["Red", "Blue"][t] for name, t in session.state()["holders"].items() if t in (0, 1)
    }
    assert held
    assert {name: team for name, team in told.items() if team} == held
    page.get_by_role("button", name="Show the log").click()
    expect(page.locator(".log .event").last).to_be_in_viewport()
    at, first = next(pair for pair in session.state()["holdings"] if 0 in pair[1].values())
    page.get_by_label("Moment", exact=True).fill(str(at))
    expect(standing).to_contain_text(f"Red holds {min(n for n, t in first.items() if t == 0)}")


def test_a_runner_is_told_where_it_must_go_and_what_speed_costs(tmp_path):
    armies = {"defender_army": "imperial-guard-500", "attacker_army": "tyranids-500"}
    session = session_of("everywhere", "defender_0", tmp_path, **armies)
    game = session.game
    while game.decision.kind != "move" or game.unit(game.decision.unit_id).name != "Chimera":
        question = session.state()["question"]
        assert "Deep Strike" not in question["note"]
        if game.decision.kind == "deploy":
            index = max(at for at, o in enumerate(game.decision.options) if o.has_place)
            said = re.search(r"\((\d+), (\d+)\)", question["wordings"][index].title).groups()
            gaps = [dist(map(int, said), base[:2]) for base in session.preview(index).bases]
            assert min(gaps) < 3.0
        session.choose(session.hint()["index"])
    wordings = session.state()["question"]["wordings"]
    out = [wording for wording in wordings if wording.leaves]
    assert any(wording.title.startswith("make for the safe edge") for wording in out)
    assert any("too fast to fire" in " ".join(wording.facts) for wording in wordings)
    tank = game.unit(game.decision.unit_id).lead
    refusals = [session.aim(tank.x + 1.0, tank.y + way)["refusal"] for way in (-9.0, 9.0)]
    assert any("half a move nearer the safe edge" in refusal for refusal in refusals)
    play_until(session, "give-order")
    orders = [w for w in session.state()["question"]["wordings"] if "Incoming" in w.title]
    assert "goes to ground" in orders[0].facts[-1]
    assert "wounds" not in repr(session.state()["question"]["wordings"])


def test_one_click_moves_a_squad_in_the_formation_that_is_ticked(sit_down, tmp_path):
    table = Table("annihilation")
    unit = table.add(0, soldier(), (19, 20), (20.2, 20), (21.4, 20))
    table.add(1, soldier(), (20, 40))
    table.activate(unit, "movement", MOVE)
    session = session_at(table, tmp_path)
    page = sit_down(session, **STILL)
    assert "spread out" not in page.locator(".options").inner_text()
    page.get_by_label("Spread out").check()
    expect(page.locator(".options .option").nth(1)).to_contain_text("spread out")
    assert page.evaluate(f"{VIEWER}.listed.length") < len(table.game.decision.options)
    ways = moves_to(table.game, 21.7, 23.9)
    act(page, page.mouse.click, *on_screen(page, 21.7, 23.9))
    assert ways[session.choices[0].way].spread
