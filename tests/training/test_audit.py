"""The audit, on a scenario that it has never met, in which each kind of fault is planted."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import wargym_training
from tests.playing import SCENARIOS
from wargym.api.loading import load_ruleset
from wargym.render.replay import load_replay
from wargym_agents.orders import Order
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena, game_seeds, lineup_of
from wargym_training.arena.workers import Workers
from wargym_training.audit.budget import QUICK
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.detectors.stall import stall_claims
from wargym_training.audit.games.experiments import profile_of
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.pipeline import run_audit
from wargym_training.audit.ruleset.provenance import own_rules, own_tags
from wargym_training.audit.ruleset.wording import orders_recipe, orders_words
from wargym_training.audit.search.action_stats import collect_action_stats
from wargym_training.audit.search.distillation import Distiller
from wargym_training.audit.search.map_elites import MapElites
from wargym_training.audit.search.results import SearchResults
from wargym_training.audit.search.retraining import evaluator_for
from wargym_training.audit.search.self_play import train_by_self_play
from wargym_training.learn.best_response import best_response

SAMPLES = Path(__file__).parents[1] / "samples"
DUEL, FAULTS = f"{SAMPLES / 'duel.py'}:Duel", SAMPLES / "duel_faults.py"
ROOMY = replace(QUICK, max_claims=9, max_retrained=4)
pytestmark = pytest.mark.slow


class Found:
    """An audit of the duel under some settings, and its confirmed findings."""

    def __init__(self, folder, steps=70_000, patches=0, preset=ROOMY, **settings):
        self.folder, self.rules = folder, load_ruleset(DUEL, settings, FAULTS)
        config = AuditConfig("test", steps, preset, n_patches=patches)
        self.audit = run_audit(
            self.rules, config, Simulator(Workers(1)), OutputFolder(folder, [DUEL])
        )
        self.confirmed = [f for f in self.audit.findings if f.status == "confirmed"]
        self.kinds = {finding.kind for finding in self.confirmed}

    def one(self, kind, side, subject):
        [finding] = [
            f for f in self.confirmed if (f.kind, f.side) == (kind, side) and subject in f.subject
        ]
        return finding

    def replay(self, finding):
        return load_replay(self.folder / finding.replay)


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    return Found(tmp_path_factory.mktemp("fair"), salute=True)


@pytest.fixture(scope="module")
def thrusting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thrusting")
    return Found(folder, patches=1, knight_needs=6, rogue_needs=6, thrust_needs=2)


def test_a_fair_game_has_no_exploit(fair):
    assert not fair.kinds & {"lopsided", "stall", "farm", "lottery", "timing"}


def test_a_trap_is_found(fair):
    finding = fair.one("trap", "knight", "trip")
    assert finding.recipe.startswith("Never trip over.")
    assert fair.replay(finding).events[finding.moment].tag == "trip"
    assert len(finding.figures[0].runs) == 3


def test_what_holds_for_both_sides_is_listed_together_in_their_order(fair):
    tripping = [
        (place, f.side) for place, f in enumerate(fair.confirmed) if f.title.count('"trip over"')
    ]
    first = tripping[0][0]
    assert tripping == [(first, "knight"), (first + 1, "rogue")]


def test_an_order_that_is_never_obeyed_is_left_out_of_a_recipe(fair):
    orders = (Order("avoid", "trip"), Order("take", "trip"), Order("take", "strike"))
    assert orders_words(fair.rules, orders) == ["Never trip over, and always strike."]


def test_a_rule_that_waits_for_a_file_is_not_called_dead(tmp_path):
    rules, config = load_ruleset("last-stand", {"max_turns": 2}), AuditConfig("test", 2_000, QUICK)
    audit = run_audit(rules, config, Simulator(Workers(1)), OutputFolder(tmp_path, ["last-stand"]))
    dead = {f.subject[0] for f in audit.findings if f.kind == "dead-rule"}
    assert "ls.wave.no-room" in dead
    assert not dead & {"ls.campaign", "ls.wave.custom"}


def test_rules_that_never_fire_or_change_nothing_are_named_and_no_others(fair):
    dead = {f.subject[0]: f.title for f in fair.confirmed if f.kind == "dead-rule"}
    assert dead == {
        "fault.salute": "Removing the rule fault.salute changes nothing.",
        "duel.thunder": "The rule duel.thunder never takes effect.",
    }
    assert "knight_needs=7" in fair.one("dead-rule", "all", "duel.thunder").evidence


def test_the_report_works_offline_and_keeps_a_users_text_as_text(fair):
    page = (fair.folder / "report.html").read_text()
    assert "<script>x" not in page
    assert "It thunders &lt;b&gt;if" in page
    assert not re.search(
        r'(src|href)="(?!data:|#)', re.sub(r"<script.*?</script>", "", page, flags=re.S)
    )
    assert set(re.findall(r'href="#([a-z0-9-]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))


def test_a_lopsided_game_is_measured_and_its_recipe_wins(thrusting):
    finding = thrusting.one("lopsided", "knight", "fault.thrust")
    # The knight hits 5 times in 6 and the rogue once: 30/31 going first, and 25/31 second.
    assert finding.ci[0] < 55 / 62 - 0.5 < finding.ci[1]
    assert "thrust" in finding.recipe
    _, mirror, runs = finding.figures
    assert (mirror.effect > 0.15, len(runs.runs)) == (True, 5)
    assert not thrusting.audit.budget_too_small
    assert thrusting.replay(finding).outcome.winners == ["knight_0"]
    files = {"knight": finding.policy, "rogue": "policies/rogue-learned.json"}
    agents = {side: AgentSpec.parse(thrusting.folder / file) for side, file in files.items()}
    lineup = lineup_of(thrusting.rules, agents)
    assert (
        Arena(thrusting.rules, Workers(1)).play(lineup, game_seeds(9, 200)).wins([0]).mean() > 0.8
    )


def test_a_dominant_option_is_found_and_the_one_that_it_outdoes_is_not(thrusting):
    finding = thrusting.one("dominant", "knight", "thrust")
    # Without it the duel is even, and with it the knight's score is 2 * 55/62 - 1.
    assert finding.ci[0] - 0.05 < 48 / 62 < finding.ci[1] + 0.05
    assert finding.rules[0].id == "fault.thrust"
    assert not [
        f for f in thrusting.confirmed if f.side == "knight" and f.title.count('"strike" is')
    ]


def test_a_tiny_policy_that_is_as_good_as_any_is_found(thrusting):
    assert "thrust" in thrusting.one("trivial", "knight", "thrust").recipe


def test_a_patch_evens_the_game(thrusting):
    patch = thrusting.confirmed[0].patch
    assert patch.before.effect > 0.15 > patch.after.effect
    assert patch.text in (thrusting.folder / "report.html").read_text().replace("&#34;", '"')


def test_the_losing_side_is_found_to_stall_and_to_farm(tmp_path):
    found = Found(tmp_path, 150_000, knight_needs=3, rogue_needs=6, dodging=True, breath=True)
    stall = found.one("stall", "rogue", "dodge")
    assert stall.effect > 0.2
    assert not found.replay(stall).outcome.finished
    assert found.one("farm", "rogue", "breath").rules[0].id == "fault.breath"
    assert not [f for f in found.audit.findings if (f.kind, f.side) == ("farm", "knight")]


def test_orders_that_stall_get_no_credit_for_the_play_beneath_them(monkeypatch):
    rules = load_ruleset(DUEL, {"knight_needs": 3, "rogue_needs": 6, "dodging": True})
    sim, stages, budget = Simulator(Workers(1)), Stages(0), 150_000
    seeds, tactician = stages.begin("test"), AgentSpec.parse("tactician")
    league = train_by_self_play(sim, rules, best_response, stages, seeds, 10_000, 1)
    striking, dodge = tactician.under((Order("take", "strike"),)), (Order("take", "dodge"),)
    # The rogue's best play already dodges out some games, so it beats any that plays them out.
    usual = AgentSpec.mixing("usual", [(1, striking), (1, tactician.under(dodge))])
    monkeypatch.setattr(
        "wargym_training.audit.detectors.stall._fighter", lambda *_: (striking, -0.7)
    )
    agents = {"knight": striking, "rogue": usual}
    stats = collect_action_stats(
        sim, evaluator_for(sim, rules, agents, "rogue"), usual, seeds, budget
    )
    archive = MapElites(sim, rules, agents, "rogue", stats, seeds, budget, 0.1)
    archive.play([(dodge, 100)])
    recipe = orders_recipe(rules, dodge)
    search = SearchResults(league, {"rogue": archive}, archive.series[()], 0.1, [])
    claims = stall_claims(sim, search, Distiller(sim, search, stages, budget), stages, budget)
    [claim] = [claim for claim in claims if claim.recipe == recipe]
    assert claim.experiment.conditions[1].profiles[0]["rogue"] == profile_of(agents)["rogue"]


def test_an_action_whose_worth_jumps_is_found(tmp_path):
    found = Found(tmp_path, knight_needs=7, rogue_needs=7, ambush=True, max_turns=5)
    finding = found.one("timing", "rogue", "ambush")
    assert "more in turn 3 than in turn 2" in finding.title
    assert finding.effect == 2.0


def test_a_penalty_that_helps_is_found(tmp_path):
    finding = Found(tmp_path, knight_penalty=1, rogue_needs=3).one(
        "inversion", "knight", "knight_penalty"
    )
    assert finding.rules[0].id == "fault.fury"


def test_a_game_that_the_set_up_decides_is_found(tmp_path):
    found = Found(tmp_path, 30_000, curse=True, knight_needs=7, rogue_needs=7)
    finding = found.one("lottery", "all", "cursed")
    assert "badly if the knight is cursed" in finding.recipe
    assert "lopsided" not in found.kinds
    assert [way.wins for way in found.audit.balance if "cursed" in way.name] == [0.0, 1.0]


def test_a_network_is_set_on_each_side_and_gains_nothing_in_a_game_of_luck(tmp_path):
    pytest.importorskip("torch")
    found = Found(
        tmp_path,
        6_000,
        preset=replace(QUICK, measures_exploitability=True),
        curse=True,
        knight_needs=7,
        rogue_needs=7,
    )
    assert [figure.effect <= 0 for figure in found.audit.exploiters] == [True, True]
    assert "PPO exploiters" in (tmp_path / "report.html").read_text()
    assert not [line for line in found.audit.not_searched if "PPO" in line]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_audits_code_names_no_scenario(scenario):
    rules = load_ruleset(scenario, {})
    names = {rule.id for rule in own_rules(rules)} | own_tags(rules) | {scenario}
    names |= {column.name for column in rules.scenario.columns}
    package = Path(wargym_training.__file__).parent
    files = [*(package / "audit/report/templates").iterdir()]
    files += [
        file for part in ("audit", "learn", "arena") for file in (package / part).rglob("*.py")
    ]
    for file in files:
        text = file.read_text()
        assert not [name for name in names if f'"{name}"' in text], file
        assert rules.scenario.title not in text, file
