"""The sweep of forces and rulings, the first turn, and the margins."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from wargym import Rule
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym.core.running.starting import start_game
from wargym.data.armies.pool import place_in_pool
from wargym.data.files import to_json
from wargym.rules.missions.muster import drawn
from wargym_agents.orders import Order
from wargym_agents.specs import AgentSpec
from wargym_training.arena.workers import Workers
from wargym_training.audit.confirm import testing
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import Finding
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import (
    Condition,
    Criterion,
    Experiment,
    load_experiment,
    profile_of,
)
from wargym_training.audit.games.measurements import performances_of
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.sweep.forces import (
    Force,
    are_interchangeable,
    forces_of,
    over_field,
    read_field,
)
from wargym_training.audit.sweep.matchups import pairings, play_table
from wargym_training.audit.sweep.mismatches import matchup_claims
from wargym_training.audit.sweep.scope import NEVER_FIRES, scope_dead_rule, scope_findings
from wargym_training.audit.sweep.survey import Survey, survey
from wargym_training.audit.sweep.targets import Target, check_order
from wargym_training.audit.sweep.variations import other_rulings

JOUST = f"{Path(__file__).parents[1] / 'samples/joust.py'}:Joust"
CHARGER = AgentSpec.parse("passive").under((Order("take", tag="charge"),))
PASSIVE = AgentSpec.parse("passive")
TIERS = """
turns = 1
red_army = "space-marines-500"
blue_army = "space-marines-500"
[[score]]
name = "initiative"
side = "second"
if = { any = "own-unit" }
points = 9
[[score]]
name = "flag"
side = "red"
if = { any = "own-unit" }
[[victory]]
most = ["initiative", "flag"]
lead = { massacre = 8, minor = 1 }
"""


class Swept:
    """A survey, given steps for about so many games."""

    def __init__(self, rules, games=2_500, agent=CHARGER, armies=(), exploitability=0.0):
        self.rules, self.sim = rules, Simulator(Workers(1))
        self.agents = dict.fromkeys(rules.sides, agent)
        self.context = SimpleNamespace(
            sim=self.sim,
            rules=rules,
            config=SimpleNamespace(armies=armies),
            stages=Stages(0),
            general=self.agents,
            exploitability={rules.sides[0]: exploitability},
            min_effect=0.1,
        )
        self.test(self.claim("score", 0.1), games=10)  # which shows what a game costs
        self.steps = games * self.sim.steps_per_game
        self.survey = survey(self.context, self.steps)
        self.spent = self.sim.steps
        self.claims = {claim.title: claim for claim in self.survey.claims}

    def claim(self, metric, threshold, kind="plan"):
        conditions = [Condition("usual play", [profile_of(self.agents)])]
        criteria = [Criterion(metric, metric, threshold)]
        experiment = Experiment(side=self.rules.sides[0], conditions=conditions, criteria=criteria)
        return Claim(kind, "all", "", experiment, str, "")

    def test(self, claim, games=300):
        evaluation = Evaluation(self.rules, claim.experiment, seed=99)
        evaluate(self.sim, [(evaluation, games)])
        return testing.TestedClaim(claim, evaluation, evaluation.p_value)

    def of_kind(self, kind):
        return [claim for claim in self.survey.claims if claim.kind == kind]

    def scope(self, tested):
        [found] = scope_findings(self.context, self.survey, [tested], self.steps)
        return found


def joust(**settings):
    return load_ruleset(JOUST, settings)


def mission(folder, text):
    (folder / "test.toml").write_text(text)
    return load_ruleset(folder / "test.toml", {})


def names(menu):
    return [force.name for force in menu.forces]


@pytest.fixture(scope="module")
def uneven():
    """The host wins at once with the first turn, and two times in three without it."""
    return Swept(joust(left_mount="dragon"))


def test_a_scenarios_menus_are_the_choices_that_change_its_models():
    assert [(m.setting, m.team) for m in read_field(joust())] == [
        ("left_mount", 0),
        ("right_mount", 1),
    ]
    rules = load_ruleset("monster-mash", {"troops": "guardsmen"})
    assert [len(menu.forces) for menu in read_field(rules)] == [7, 5]
    assert forces_of(rules) == {"monster": "dreadknight", "troops": "guardsmen"}
    assert read_field(load_ruleset("zombies", {})) == []


def test_the_usual_field_has_a_legal_army_of_each_faction_at_the_audited_cost():
    attackers, defenders = read_field(load_ruleset("everywhere", {}))
    assert "orks-ambush-750" in names(attackers)
    assert "orks-750" in names(defenders)
    assert len(attackers.forces) == len(defenders.forces) == 5
    field = read_field(load_ruleset("annihilation", {"red_army": "orks-1000"}))
    assert [{force.points for force in menu.forces} for menu in field] == [{1000}, {750}]
    assert not are_interchangeable(field)
    assert are_interchangeable(read_field(load_ruleset("containment", {})))


def test_a_named_army_plays_wherever_it_is_legal():
    rules = load_ruleset("everywhere", {})
    attackers, defenders = read_field(rules, ["orks-750,tyranids-750", "tyranids"])
    assert (names(attackers), names(defenders)) == (["tyranids-750"], ["orks-750", "tyranids-750"])


@pytest.mark.parametrize(
    ("scenario", "armies", "words"),
    [
        ("monster-mash", "orks-750", "takes none"),
        ("annihilation", "orcs-750,orks-750", "orks-750"),
        ("everywhere", "orks-750", "None of --armies can be the attacker_army"),
        ("annihilation", ",".join(["orks"] * 101), "100"),
    ],
)
def test_a_field_that_cannot_play_is_refused(scenario, armies, words):
    with pytest.raises(UserError, match=words):
        read_field(load_ruleset(scenario, {}), [armies])


@pytest.mark.parametrize("armies", [10, 100])
def test_pairings_grow_with_the_field_and_not_with_its_square(armies):
    pairs = set(pairings(armies, armies))
    assert len(pairs) == 4 * armies
    assert pairs == {(column, row) for row, column in pairs}
    assert set(Counter(row for row, _ in pairs).values()) == {4}


def test_a_large_field_on_a_short_budget_still_plays_every_force_both_ways_round(uneven):
    field = [
        replace(menu, forces=[Force(f"horse {number}", "horse") for number in range(10)])
        for menu in read_field(joust())
    ]
    sim, seeds = uneven.sim, uneven.context.stages.begin("")
    for games, cells in [(100, 40), (50, 20)]:
        table = play_table(sim, joust(), field, uneven.agents, seeds, games * sim.steps_per_game)
        assert len(table.cells) == cells
        assert all({row for _, row in met} == {True, False} for met in table.forces().values())
        assert len(table.forces()) == 10


def test_every_other_value_of_a_ruling_is_tried_and_nothing_else():
    tried = [variation.settings for variation in other_rulings(joust(plumes=True))]
    assert tried == [{"falls": "win"}, {"plumes": False}]
    tried = [variation.settings for variation in other_rulings(load_ruleset("everywhere", {}))]
    assert [s["entry_edges"] for s in tried if "entry_edges" in s] == ["three", "long", "any"]
    assert {"sight_reveal_range": 12} in tried


def test_the_table_has_the_exact_odds_of_each_pairing(uneven):
    table = uneven.survey.matchups
    scores = {(cell.row, cell.column): cell.result for cell in table.cells}
    assert (len(scores), table.audited) == (9, ("dragon", "horse"))
    assert scores["dragon", "horse"].ci[0] < 2 / 3 < scores["dragon", "horse"].ci[1]
    assert (scores["dragon", "mule"].wins, scores["mule", "dragon"].wins) == (1, 0)
    assert scores["dragon", "mule"].games < scores["dragon", "horse"].games
    assert [standing.name for standing in table.standings] == ["dragon", "horse", "mule"]
    assert uneven.survey.explains_imbalance
    assert uneven.spent < 1.15 * uneven.steps


@pytest.mark.parametrize(
    ("scenario", "overall", "explains"),
    [("monster-mash", 0.35, True), ("monster-mash", 0.5, False), ("annihilation", 0.35, False)],
)
def test_a_seat_that_leads_with_the_same_forces_is_not_excused(scenario, overall, explains):
    swept = Survey(
        menus=read_field(load_ruleset(scenario, {}), ()),
        matchups=SimpleNamespace(overall=SimpleNamespace(score=overall)),
        audited=SimpleNamespace(scores=np.full(10, 0.9)),
    )
    assert swept.explains_imbalance == explains


def test_a_matchup_is_confirmed_both_ways_round_and_reproduced(uneven, tmp_path):
    [claim] = uneven.of_kind("matchup")
    assert "dragon nearly always beats horse, whichever side it plays" in claim.title
    tested = uneven.test(claim, games=400)
    assert (claim.side, tested.confirmed) == ("all", True)
    assert tested.evaluation.effect.mean == pytest.approx(5 / 6, abs=0.05)
    OutputFolder(tmp_path, [JOUST]).save_experiment(tested.evaluation, "matchup")
    stored = load_experiment(tmp_path / "experiments/matchup.json", uneven.rules)
    again = Evaluation(uneven.rules, stored, stored.seed)
    evaluate(uneven.sim, [(again, stored.games)])
    assert again.effect == tested.evaluation.effect


def test_a_matchup_blames_the_audited_pairing_where_the_forces_cannot_change_sides():
    rules = joust(left_mount="mule")
    hosts, guests = read_field(rules)
    field = [hosts, replace(guests, forces=guests.forces[:2])]
    swept = Swept(rules, games=0)
    seeds = swept.context.stages.begin("")
    table = play_table(swept.sim, rules, field, swept.agents, seeds, 300 * swept.sim.steps_per_game)
    [claim] = matchup_claims(table, swept.agents)
    assert "horse nearly always beats mule, but horse seldom beats dragon" in claim.title
    assert (claim.experiment.side, swept.test(claim, games=100).confirmed) == ("guest", True)


def test_the_rulings_that_change_the_favourite_are_named(uneven):
    audited, reversing, idle = uneven.survey.rulings
    assert (audited.settings, audited.favours) == ({}, "host")
    assert (reversing.settings, reversing.verdict) == ({"falls": "win"}, "reverses")
    assert reversing.favours == "guest"
    assert (idle.settings, idle.verdict) == ({"plumes": True}, "holds")
    assert "changed none of these games" in idle.text


@pytest.mark.parametrize(("kind", "metric"), [("lopsided", "lead"), ("plan", "score")])
def test_a_finding_depends_on_what_reverses_it_and_on_nothing_else(uneven, kind, metric):
    scope, depends_on = uneven.scope(uneven.test(uneven.claim(metric, 0.15, kind)))
    assert sorted(depends_on) == ["falls", "left_mount", "right_mount"]
    assert (scope[0].settings, scope[0].verdict) == ({}, "holds")
    verdicts = {to_json(one.settings): one.verdict for one in scope}
    assert verdicts[to_json({"falls": "win"})] == "reverses"
    assert verdicts[to_json({"plumes": True})] == "holds"
    assert all(one.ci[0] <= one.effect <= one.ci[1] for one in scope)


def test_a_dead_rule_depends_on_the_force_that_wakes_it(uneven):
    words = dict.fromkeys(["kind", "side", "status", "title", "evidence", "recipe"], "")
    finding = Finding(
        **words, subject=["joust.braying"], measure=NEVER_FIRES, effect=0, ci=(0, 0.1), games=30
    )
    assert scope_dead_rule(uneven.survey, finding).depends_on == ["right_mount"]


def test_the_first_turn_is_measured_between_equals(uneven):
    """Dragons on both sides: whoever goes first wins."""
    [claim] = uneven.of_kind("first-turn")
    tested = uneven.test(claim, games=60)
    assert (claim.title, claim.side) == ("Going first decides too many games.", "all")
    assert (tested.confirmed, tested.evaluation.effect.mean) == (True, pytest.approx(1))
    showings = [(way.name, way.wins) for way in performances_of(tested.evaluation)]
    assert showings == [("going first", 1), ("going second", 0)]
    assert [way.wins for way in uneven.survey.first_turn] == pytest.approx([1, 1, 1])


def test_no_first_turn_is_claimed_within_the_players_exploitability():
    rules = joust(bonus=2)  # each needs a 3, so the first player wins three games in four
    assert Swept(rules, 800).of_kind("first-turn")
    assert not Swept(rules, 800, exploitability=0.8).of_kind("first-turn")


def test_a_side_that_always_wins_does_not_pass_for_the_first_turn():
    rules = joust(left_mount="dragon", right_mount="mule")
    target = Target(rules, "first", [dict.fromkeys(rules.sides, CHARGER)], seed=1)
    evaluate(Simulator(Workers(1)), [(target.evaluation, 51)])
    assert target.value.mean == pytest.approx(0.5)


def test_a_first_turn_that_never_varies_cannot_be_a_target():
    class HostStarts(Rule):
        id = "test.host-starts"
        text = "The host goes first."

        def set_up(self, game):
            game.first = 0

    with pytest.raises(UserError, match="always goes first"):
        check_order(Simulator(Workers(1)), load_ruleset(JOUST, {}, [HostStarts]), "first")


def test_a_budget_that_buys_nothing_says_what_was_not_searched():
    swept = Swept(joust(), games=20)
    assert (swept.survey.claims, swept.sim.games) == ([], 10)
    assert "rulings" in swept.survey.not_searched[0]


def test_margins_tiers_and_a_second_turn_that_wins_a_mirror_match(tmp_path):
    """Whoever goes second wins, by 8 as blue and by 10 as red."""
    swept = Swept(mission(tmp_path, TIERS), 220, PASSIVE, armies=["orks-500"])
    margins = swept.survey.margins
    assert [lead for lead, _ in margins.points] == [-8, 10]
    assert margins.endings == {"massacre": margins.games}
    assert (margins.deciders, margins.widest) == ({"initiative": margins.games}, 1)
    assert list(swept.claims) == [
        'There are few close wins: nearly every one is a "massacre" or a wipe-out.',
        'The points for "flag" almost never change who wins.',
        "Going second decides too many games.",
    ]
    assert all(
        swept.test(claim, games=40).evaluation.effect.mean == 1 for claim in swept.survey.claims
    )
    assert {claim.side for claim in swept.survey.claims} == {"all"}


def test_close_wins_and_tiers_that_both_matter_are_no_blowout(tmp_path):
    """Red wins by 2 when it goes second, and draws when it goes first."""
    text = TIERS.replace("points = 9", "points = 1")
    swept = Swept(mission(tmp_path, text), 150, PASSIVE, armies=["orks-500"])
    assert swept.survey.margins.widest == 0
    assert not swept.of_kind("blowout")


def test_each_army_of_a_field_is_credited_with_its_own_games(tmp_path):
    text = 'turns = 1\n[[score]]\nname = "numbers"\nmost = "own-model"\n'
    rules = mission(tmp_path, text)
    field = read_field(rules, ["orks-500,space-marines-500"])
    rules = over_field(rules, field)
    for seed in range(4):
        army = drawn(start_game(rules, seed), rules.prepared[0])
        assert army.source == names(field[0])[place_in_pool("red_army", seed, 2)]
    target = Target(rules, "blue", [dict.fromkeys(rules.sides, PASSIVE)], seed=1)
    evaluate(Simulator(Workers(1)), [(target.evaluation, 16)])
    rates = {
        name: {rate for rate in values if not math.isnan(rate)}
        for name, values in target.by_army(field).items()
    }
    assert rates == {"orks-500": {1}, "space-marines-500": {0}}
