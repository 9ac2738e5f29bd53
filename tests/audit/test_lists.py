"""The search of army lists."""

from types import SimpleNamespace

import numpy as np
import pytest

from wargym.api.loading import load_ruleset
from wargym.data.armies.building import build_army
from wargym_training.arena.workers import Workers
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.lists.features import counts_of, features_of, kind_of
from wargym_training.audit.lists.field import field_of
from wargym_training.audit.lists.stage import search_lists
from wargym_training.audit.lists.surrogate import Surrogate, merit
from wargym_training.audit.output import OutputFolder

# Whoever brings more Elites wins, and the usual armies bring none.
ELITES = """
name = "Parade"
red_army = "space-marines-500"
blue_army = "space-marines-500"
turns = 1

[[limit]]
banned = ["psyker"]

[[score]]
name = "veterans"
for_each = "own-unit"
units = ["elites"]
"""
STEPS = 50_000


def search(rules, folder, steps, armies=()):
    with Workers(1) as workers:
        sim = Simulator(workers)
        sim.set_typical_length(SimpleNamespace(steps=np.array([150])))
        config, output = SimpleNamespace(armies=armies), OutputFolder(folder, [])
        context = SimpleNamespace(
            rules=rules, sim=sim, config=config, stages=Stages(0), folder=output
        )
        return search_lists(context, steps), sim


def test_it_breeds_a_legal_list_for_what_a_mission_overpays(tmp_path):
    (tmp_path / "parade.toml").write_text(ELITES)
    rules = load_ruleset(tmp_path / "parade.toml", {})
    found, sim = search(rules, tmp_path, STEPS, ("space-marines-500",))
    assert sim.steps <= STEPS
    claim = found.claims[0]
    assert (claim.kind, claim.subject[0]) == ("list", f"{claim.side}_veterans")

    saved = tmp_path / claim.army
    army = build_army(saved)
    load_ruleset(rules, {f"{claim.side}_army": saved})  # it is legal here
    assert army.points <= 500
    assert counts_of(army)["elites"]
    conditions = claim.experiment.conditions
    assert {c.scenario for c in conditions} == {"", "annihilation", "seize-ground"}
    for condition in conditions[:-1]:
        played = build_army(condition.settings[f"{claim.side}_army"])
        assert features_of(played, "") == features_of(army, "")

    evaluation = Evaluation(rules, claim.experiment, 1)
    evaluate(sim, [(evaluation, 4)])
    assert "this list wins 100% of 4 games" in claim.evidence(evaluation)


@pytest.mark.parametrize(
    ("scenario", "steps", "notes"), [("monster-mash", STEPS, 0), ("seize-ground", 1_000, 1)]
)
def test_it_plays_nothing_without_armies_or_steps(tmp_path, scenario, steps, notes):
    found, sim = search(load_ruleset(scenario, {}), tmp_path, steps)
    assert (found.claims, len(found.not_searched), sim.games) == ([], notes, 0)


def test_a_standard_mission_is_compared_with_itself_only_once_it_is_changed():
    def missions(**settings):
        return field_of(load_ruleset("annihilation", settings), ["orks-500"]).missions[1:]

    assert missions(red_army="orks-500") == ["seize-ground"]
    assert missions(turns=3) == ["annihilation", "seize-ground"]


@pytest.mark.parametrize(
    ("scores", "usual", "expected"),
    [
        ([0.8, 0.0, 0.2], [0.0, 0.0, 0.0], 0.6),  # it is strong only here
        ([0.8, 0.8, 0.1], [0.0, 0.0, 0.0], 0.0),  # a strong list
        ([0.9, 0.4, 0.4], [0.5, 0.0, 0.0], 0.0),  # a strong seat
        ([0.0, -0.9, -0.9], [0.0, 0.0, 0.0], 0.0),  # a weak list, which is only level here
    ],
)
def test_neither_a_strong_list_nor_a_strong_seat_has_merit(scores, usual, expected):
    assert merit(np.array(scores), np.array(usual)) == pytest.approx(expected)


def test_the_surrogate_finds_the_feature_that_pays_in_one_mission():
    rng = np.random.default_rng(0)
    rows = [{f"f{at}": float(rng.integers(2)) for at in range(20)} for _ in range(300)]
    means = np.array([[0.6 * row["f3"], 0.0] for row in rows])
    totals = 2 * rng.binomial(5, (1 + means) / 2) - 5.0
    model = Surrogate(rows, np.full(means.shape, 5.0), totals).model
    assert model.predict({"f3": 1.0, "unseen": 1.0}) == pytest.approx([0.6, 0.0], abs=0.15)
    assert model.predict({"f4": 1.0}) == pytest.approx([0.0, 0.0], abs=0.15)


def test_a_list_is_counted_as_a_designer_would():
    army = build_army("space-marines-500")
    counts = counts_of(army)
    words = ["unit", "model", "troops", "transport", "jump", "psyker"]
    assert [counts[word] for word in words] == [5, 22, 2, 1, 1, 0]
    assert kind_of(army) == ("Space Marines", "infantry", False)
