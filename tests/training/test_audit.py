"""The audit, on a scenario that it has never met and whose faults are known."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import wargym_training
from tests.playing import SCENARIOS
from wargym.api.loading import load_ruleset
from wargym.render.replay import load_replay
from wargym_training.arena.arena import Arena
from wargym_training.arena.workers import Workers
from wargym_training.audit.run import run_audit
from wargym_training.audit.study import Study

DUEL = f"{Path(__file__).parents[1] / 'samples/duel.py'}:Duel"
pytestmark = pytest.mark.slow


def audit(folder, workers=1, steps=250_000, **settings):
    words = [DUEL, *(w for name, value in settings.items() for w in ("--set", f"{name}={value}"))]
    with Workers(workers) as pool:
        result = run_audit(
            Study(Arena(load_ruleset(DUEL, settings), pool), steps, 0, folder, words), "test"
        )
    return {(f.kind, f.side): f for f in result.findings if f.status == "confirmed"}


def test_a_fair_game_has_no_exploit_but_its_dead_rule_is_named(tmp_path):
    found = audit(tmp_path)
    assert not {kind for kind, _ in found} & {"lopsided", "stall"}
    assert found["dead-rule", "all"].subject == ["duel.thunder"]
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert "<b>if" not in page
    assert "&lt;/pre&gt;&lt;script&gt;x" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_a_lopsided_game_is_measured_explained_and_reproduced(tmp_path):
    finding = audit(tmp_path, knight_needs=2, rogue_needs=6)["lopsided", "knight"]
    # The knight hits 5 times in 6 and the rogue once: 30/31 going first, and 25/31 second.
    assert finding.ci[0] < 55 / 62 - 0.5 < finding.ci[1]
    assert "When duelling: strike" in finding.recipe
    assert load_replay(tmp_path / finding.replay).outcome.winners == ["knight_0"]
    command = shlex.split(finding.reproduce.split(" && ")[0])[1:]
    output = subprocess.check_output(
        [sys.executable, "-m", "wargym_training.cli", *command, "--json"]
    )
    assert json.loads(output)["seats"]["knight_0"]["mean_score"] / 2 == pytest.approx(
        finding.effect
    )


def test_the_losing_side_is_found_to_stall(tmp_path):
    finding = audit(tmp_path, knight_needs=3, rogue_needs=6, dodging=True)["stall", "rogue"]
    assert "dodge" in finding.subject
    assert finding.effect > 0.2
    assert not load_replay(tmp_path / finding.replay).outcome.finished


def test_the_result_does_not_depend_on_the_number_of_workers(tmp_path):
    for workers in (1, 2):
        audit(tmp_path, workers, 40_000, knight_needs=2)
        (tmp_path / "findings.json").rename(tmp_path / f"{workers}.json")
    assert (tmp_path / "1.json").read_text() == (tmp_path / "2.json").read_text()


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_audits_code_names_no_scenario(scenario):
    rules = load_ruleset(scenario, {})
    own = [rule for rule in rules.listed if not rule.id.startswith("core.")]
    base_tags = {tag.name for rule in rules.listed if rule not in own for tag in rule.tags}
    names = {rule.id for rule in own} | {tag.name for rule in own for tag in rule.tags}
    names = (names - base_tags - {"pass", "behaviour"}) | {scenario}
    package = Path(wargym_training.__file__).parent
    for folder in ("audit", "learn", "arena"):
        for file in (package / folder).glob("*.py"):
            assert not [name for name in names if f'"{name}"' in file.read_text()], file
