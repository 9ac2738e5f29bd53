"""Over whole games, the summary agrees with what the engine itself says of each loss."""

import json
import re
from collections import Counter

import pytest

import wargym
from tests.browser.looking import VIEWER
from wargym.core.rule import Rule
from wargym.core.units import DESTROYED
from wargym_agents import make_agent

FACTS = f"""() => {{
    const {{ timeline }} = {VIEWER};
    return JSON.stringify(timeline.playerTurns.flatMap((turn) => timeline.factsOf(turn)).map(
        ({{ by = [], damage, ...fact }}) => ({{ ...fact, by: [...by] }})));
}}"""
DEEDS = {
    "is hidden by smoke": "used its smoke launchers",
    "is caught, and turns to fight on": "tried to flee, but was caught, and had to fight on",
}
GAMES = [
    ("seize-ground", 0, {"red_army": "space-marines-500", "blue_army": "orks-500"}),
    ("seize-ground", 1, {"red_army": "orks-500", "blue_army": "imperial-guard-500"}),
    ("everywhere", 2, {"defender_army": "imperial-guard-500", "attacker_army": "tyranids-500"}),
    ("everywhere", 3, {}),
]


def witnessed(scenario, seed, settings):
    """A game, and each wound and loss in it as (moment, victim, attacker, whether a model died)."""
    harms = []

    def note(game, unit, by, is_slain, later=0):
        if game.recorder is not None and not game.planning:
            at = len(game.events) - 1 + later
            while not later and game.events[at].unit_id != unit.id:
                at -= 1  # other listeners have logged since
            harms.append((at, unit.id, by, is_slain))

    class Witness(Rule):
        id = "house.witness"
        text = "Notes who harms whom."

        def wounded(self, game, unit, model, wound):
            note(game, unit, wound.unit_id, False, later=1)

        def slain(self, game, unit, model, wound):
            note(game, unit, wound.unit_id, True)

        def unit_lost(self, game, unit, by):
            note(game, unit, by.id, False)

    game = wargym.new_game(scenario, seed, record=True, house_rules=[Witness], **settings)
    bot = make_agent("tactician")
    while game.decision:
        game.apply(bot.act(game.view(game.decision.seat)))
    return game, harms


@pytest.mark.parametrize(("scenario", "seed", "settings"), GAMES)
def test_every_loss_is_told_in_order_with_its_true_cause(scenario, seed, settings, watch):
    game, harms = witnessed(scenario, seed, settings)
    page = watch(wargym.replay_of(game))
    facts = json.loads(page.evaluate(FACTS))
    losses = [fact for fact in facts if "slain" in fact]
    assert len(harms) > 10
    assert [fact["at"] for fact in facts] == sorted(fact["at"] for fact in facts)

    owners = {state[0]: state[1] for event in game.events for state in event.models}
    fallen = Counter(owners[id] for event in game.events for id in event.slain)
    for unit in [unit for unit in game.units if not unit.has("blip")]:
        own = [fact for fact in losses if fact["unit"] == unit.id]
        wounded = sum(is_slain for _, victim, _, is_slain in harms if victim == unit.id)
        told = sum(fact["slain"] for fact in own)
        assert max(fallen[unit.id], wounded) <= told <= fallen[unit.id] + wounded + unit.is_vehicle
        if unit.status == DESTROYED and own:
            assert own[-1]["end"], (unit.name, own[-1])
    for fact in losses:
        assert not re.search(r'undefined|"|(by|to|with|from) $', fact["words"]), fact

    for wounds in page.evaluate(f"{VIEWER}.timeline.woundsLost"):
        assert wounds == sorted(wounds)
        assert wounds[0] == 0
    said = {(fact.get("unit"), fact.get("words")) for fact in facts}
    for at, event in enumerate(game.events):
        if event.text in DEEDS:
            assert (event.unit_id, DEEDS[event.text]) in said
        if event.text.startswith("deploy and go"):
            assert any(str(words).endswith(f"chose to {event.text}") for _, words in said)
        if event.text.startswith("bails out"):
            out = next(f for f in facts if f["at"] >= at and f.get("transport", -1) >= 0)
            wreck = facts[facts.index(out) - 1]
            assert (wreck["unit"], wreck["end"]) == (out["transport"], "was wrecked")

    blows = []
    for at, victim, by, _ in harms:
        fact = next((f for f in losses if f["unit"] == victim and f["at"] >= at), None)
        assert fact, game.events[at].text
        is_attack = by >= 0 and game.unit(by).team != game.unit(victim).team
        if "No Retreat" in fact["words"]:
            assert any(e.rule == "core.assault.no-retreat" for e in game.events[at - 30 : at])
        elif is_attack and not (fact.get("isTold") and not fact["by"]):
            assert by in fact["by"], (game.unit(by).name, fact)
            blows.append((by, game.events[at]))
        elif by < 0:
            assert not fact["by"], fact
    for fact in [fact for fact in facts if fact.get("isHarmless")]:
        now = game.events[fact["at"]]
        for event in [event for by, event in blows if by == fact["unit"]]:
            is_then = (event.turn, event.team, event.phase) == (now.turn, now.team, now.phase)
            assert not (is_then and event.rule.startswith(("core.wound", "core.vehicle"))), fact
        assert re.search(r"^(fired at|attacked) \w.*, and did no harm \(\w", fact["words"]), fact
