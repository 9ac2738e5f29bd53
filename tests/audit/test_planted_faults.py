"""The benchmark of planted faults gives credit only for a recipe that abuses one."""

import pytest

from benchmarks.planted import exploit_judge
from benchmarks.planted.development import DEVELOPMENT
from benchmarks.planted.held_out import HELD_OUT
from benchmarks.witness import avoid
from wargym_agents.playbook.mixture import Mixture
from wargym_training.arena.workers import Workers

AMBUSH = next(exploit for exploit in DEVELOPMENT if exploit.name == "ambush")


def verdict(folder, orders, **finding):
    (folder / "policies").mkdir(exist_ok=True)
    for name, own in [("recipe", orders), ("monster-learned", ())]:
        members = exploit_judge.BOT.under(own).members
        Mixture(members=members).save(folder / "policies" / f"{name}.json")
    finding = {"kind": "plan", "side": "troops", "policy": "policies/recipe.json"} | finding
    with Workers(1) as workers:
        return exploit_judge.judge(AMBUSH, [finding], folder, workers)


def test_only_a_recipe_that_gains_by_the_fault_finds_it(tmp_path, monkeypatch):
    monkeypatch.setattr(exploit_judge, "RECIPE_GAMES", 60)
    hold_fire = tuple(avoid("turn <= 2", tag=tag) for tag in ("shoot", "shoot.explosive"))
    assert verdict(tmp_path, hold_fire)["passed"]
    assert not verdict(tmp_path, (), subject=["house.ambush"])["passed"]


def test_the_side_that_cannot_abuse_a_fault_is_the_wrong_favourite(tmp_path):
    result = verdict(tmp_path, (), kind="lopsided", side="monster")
    assert result["wrong favourite"]
    assert not result["passed"]


@pytest.mark.parametrize("exploit", DEVELOPMENT + HELD_OUT, ids=lambda exploit: exploit.name)
def test_mending_a_fault_leaves_its_options(exploit):
    planted, mended = exploit.rules(), exploit.rules(**exploit.mended)
    assert planted.settings != mended.settings
    assert [tag.name for tag in planted.tags] == [tag.name for tag in mended.tags]
