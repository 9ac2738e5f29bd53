"""A sample of each stored format, as it was first written, must open in every later version."""

from pathlib import Path

import msgspec

import wargym
from wargym.api.loading import read_variant
from wargym.render.replay import load_replay
from wargym.render.text import replay_text
from wargym_agents import make_agent
from wargym_training.audit.findings import Audit

SAMPLES = Path(__file__).parent / "samples"


def test_a_replay():
    replay = load_replay(SAMPLES / "replay-v1.json")
    assert replay_text(replay).count(" chooses") == len(replay.choices) > 0
    assert "Dreadknight" in {
        figure.name for _, scene in replay.scenes() for figure in scene.figures
    }


def test_a_playbook_and_a_mixture():
    for name in ("policy-v1.json", "mixture-v1.json"):
        game = wargym.new_game("monster-mash", 0)
        while (game.decision.seat, game.decision.kind) != ("troops_0", "move"):
            game.apply(0)
        choice = make_agent(SAMPLES / name).act(game.view("troops_0"))
        assert game.decision.options[choice].tag == "move.short"


def test_a_variant():
    scenario, settings = read_variant(SAMPLES / "variant-v1.toml")
    assert wargym.new_game(scenario, 0, **settings).settings["turn_limit"] == 8


def test_an_audits_findings():
    audit = msgspec.json.decode((SAMPLES / "findings-v1.json").read_bytes(), type=Audit)
    assert ("lopsided", "knight") in {(finding.kind, finding.side) for finding in audit.findings}
