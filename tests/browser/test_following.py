"""What helps a reader to follow a game: who is winning, captions, and zones."""

import copy

import pytest
from markupsafe import Markup
from playwright.sync_api import expect

from tests.browser.looking import LABELS, VIEWER, labels_drawn, moment, shows_as_text
from tests.watching import MARKUP, watched
from wargym.render.moments import action_starts, moment_of
from wargym.render.page import PAGE, embed_replay, viewer_assets


def test_the_forecast_leads_to_where_the_game_turned_and_a_seat_gets_only_its_own(watch):
    replay = copy.deepcopy(watched("everywhere")[0])
    picks = [at for at, event in enumerate(replay.events) if event.seat]
    turn = next(at for at in picks if at > moment_of(replay, turn=3) + 20)
    for at in picks:  # only the attacker knows that it is winning
        replay.events[at].forecast = {"attacker_0": 0.9 if at >= turn else -0.5, "defender_0": 0.5}
    replay.outcome = None
    page = watch(replay)
    forecast = page.locator(".forecast")
    expect(forecast).to_contain_text("Defender has the edge (Defender's outlook is 75 of 100")
    page.get_by_role("button", name="Next turning point").click()
    turned = moment(page)
    assert turn - 1 <= turned < moment_of(replay, turn=4)
    expect(forecast).to_contain_text("Attacker's outlook is 60 of 100")
    reason = page.locator(".turning")
    expect(reason).to_contain_text("turn 3, Attacker's outlook rose from 25 to 60.")
    assert reason.locator("div").count() > 0  # what happened in that turn
    facts = page.evaluate(f"{VIEWER}.forecast.turningPoints[0].turn.facts")
    setbacks = [f["words"] for f in facts if f.get("slain") and f["favours"] == 0]
    for line in reason.locator("div").all_inner_texts():
        assert line.startswith("Against that: ") or not line.endswith(tuple(setbacks))
    page.get_by_label("Whose view").select_option("attacker_0")
    expect(forecast).to_contain_text("Attacker is likely to win (Attacker's outlook is 95 of")
    page.keyboard.press("Home")
    page.keyboard.press("t")
    assert moment(page) == turned
    page.get_by_label("Whose view").select_option("defender_0")
    expect(forecast).to_contain_text("Defender has the edge (Defender's outlook is 75 of 100")


def test_captions_show_at_their_moments_and_a_link_works_twice(visit, tmp_path):
    replay = watched("monster-mash")[0]
    first, second = action_starts(replay.events)[20:24:3]
    viewer = embed_replay(replay, first, "game", captions=[(first, MARKUP), (second, "It ends")])
    body = Markup('<a href="#game@{}">Step 2</a>{}').format(second, viewer)
    file = tmp_path / "page.html"
    file.write_text(PAGE.format(title="", assets=viewer_assets(), body=body), "utf-8")
    page = visit(file.as_uri())
    page.wait_for_selector(".event")
    assert shows_as_text(page, ".caption", f"1. {MARKUP}")
    for _ in range(2):
        page.get_by_role("link", name="Step 2").click()
        expect(page.locator(".caption")).to_have_text("2. It ends")
        page.get_by_label("Step back").click()
        expect(page.locator(".caption")).not_to_contain_text("It ends")
    page.get_by_label("Play", exact=True).click()
    expect(page.locator(".caption")).to_have_text("2. It ends")


@pytest.mark.parametrize("scenario", ["seize-ground", "containment"])
def test_deployment_zones_are_named_while_the_armies_deploy(scenario, watch):
    replay = watched(scenario)[0]
    names = {f"{team.capitalize()} deploys here" for team in replay.teams}
    page = watch(replay, script=LABELS)
    deploying = next(at for at, event in enumerate(replay.events) if "deploys at" in event.text)
    shown = [names & labels_drawn(page, at) for at in (0, deploying, moment_of(replay))]
    assert shown == [set(), names, set()]


def test_a_planted_beacon_is_flagged_with_its_owner(watch):
    replay = watched("zombies", players=2)[0]
    at, seat = next(
        (at, name.removeprefix("own_zones."))
        for at, event in enumerate(replay.events)
        for name in event.counters
        if name.startswith("own_zones.")
    )
    page = watch(replay, script=LABELS)
    flag = f"⚑ Survivor {seat[-1]}"
    assert flag not in labels_drawn(page, at - 1)
    assert flag in labels_drawn(page, at)
