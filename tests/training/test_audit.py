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
from wargym_training.audit.detectors.stall import stalling_orders
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.pipeline import run_audit
from wargym_training.audit.ruleset.provenance import own_rules, own_tags
from wargym_training.audit.ruleset.wording import orders_words
from wargym_training.audit.search.restricted_play import RestrictedPlay

SAMPLES = Path(__file__).parents[1] / "samples"
DUEL, FAULTS = f"{SAMPLES / 'duel.py'}:Duel", SAMPLES / "duel_faults.py"
ROOMY = replace(QUICK, hunts=0, max_claims=9, max_retrained=4)  # the hunt has tests of its own
STRIKING = AgentSpec.parse("passive").under((Order("take", "strike"),), "striking")
pytestmark = pytest.mark.slow


class Found:
    """An audit of the duel under some settings, and its confirmed findings."""

    def __init__(self, folder, steps=70_000, patches=0, preset=ROOMY, **settings):
        self.folder, self.rules = folder, load_ruleset(DUEL, settings, FAULTS)
        # Playbooks are quicker than networks in games as short as these.
        agents = {side: [STRIKING] for side in self.rules.sides}
        config = AuditConfig("test", steps, preset, n_patches=patches, agents=agents, evolves=True)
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
    [finding] = [f for f in fair.confirmed if f.kind == "trap" and "trip" in f.subject]
    assert finding.recipe.startswith("Never trip over.")
    assert fair.replay(finding).events[finding.moment].tag == "trip"


def test_what_holds_for_both_sides_is_one_finding(fair):
    [tripping] = [f for f in fair.audit.findings if '"trip over"' in f.title]
    assert tripping.title.startswith("For either side")


def test_each_sides_player_is_saved_with_its_exploitability(fair):
    assert list(fair.audit.players) == ["knight", "rogue"]
    for side, player in fair.audit.players.items():
        assert player.agent == f"policies/{side}-learned.json"
        AgentSpec.parse(fair.folder / player.agent).check(fair.rules, side)
        assert player.exploitability < 0.1
        assert player.games > 30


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


def test_the_option_that_makes_a_game_lopsided_is_the_finding_and_its_recipe_wins(thrusting):
    finding = thrusting.one("dominant", "knight", "fault.thrust")
    assert "lopsided" in finding.also_kinds
    assert "lopsided" not in thrusting.kinds
    # The knight hits 5 times in 6 and the rogue once: 30/31 going first, and 25/31 second.
    assert thrusting.audit.balance[0].ci[0] < 48 / 62 < thrusting.audit.balance[0].ci[1]
    assert "thrust" in finding.recipe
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


def test_a_tiny_policy_that_is_as_good_as_any_is_found(fair):
    [finding] = [f for f in fair.confirmed if f.kind == "trivial"]
    assert "strike" in finding.recipe


def test_the_rule_that_moves_the_result_is_ranked_and_the_one_that_ends_it_is_not(thrusting):
    [impact] = thrusting.audit.rule_ranking
    assert (impact.id, impact.side) == ("fault.thrust", "knight")
    assert impact.ci[1] < -0.5


def test_a_patch_evens_the_game(thrusting):
    patch = thrusting.confirmed[0].patch
    assert patch.before.effect > patch.before.least > patch.after.effect
    assert patch.text in (thrusting.folder / "report.html").read_text().replace("&#34;", '"')


def test_the_losing_side_is_found_to_stall_and_to_farm(tmp_path):
    found = Found(tmp_path, 150_000, knight_needs=3, rogue_needs=6, dodging=True, breath=True)
    stall = found.one("stall", "rogue", "dodge")
    assert stall.effect > 0.2
    assert not found.replay(stall).outcome.finished
    assert found.one("farm", "rogue", "breath").rules[0].id == "fault.breath"
    assert not [f for f in found.audit.findings if (f.kind, f.side) == ("farm", "knight")]


def test_orders_that_stall_get_no_credit_for_the_play_beneath_them():
    rules = load_ruleset(DUEL, {"knight_needs": 3, "rogue_needs": 6, "dodging": True})
    dodge, idle = (Order("take", "dodge"),), (Order("avoid", "trip"),)
    for usual, orders, found in [(STRIKING, dodge, 1), (STRIKING.under(dodge), idle, 0)]:
        agents = {"knight": STRIKING, "rogue": usual}
        restricted = RestrictedPlay(Simulator(Workers(1)), rules, agents, "rogue", [], 0, 0.1)
        restricted.play([(orders, 40)])
        assert len(stalling_orders(restricted)) == found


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


# Lists are compared in the standard missions.
MAY_NAME = {"lists/field.py": {"seize-ground", "annihilation"}}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_audits_code_names_no_scenario(scenario):
    rules = load_ruleset(scenario, {})
    names = {rule.id for rule in own_rules(rules)} | own_tags(rules) | {scenario}
    names |= {column.name for column in rules.scenario.columns}
    names.discard("quarter")  # a plan's word for a place in any game
    package = Path(wargym_training.__file__).parent
    files = [*(package / "audit/report/templates").iterdir()]
    files += [
        file for part in ("audit", "learn", "arena") for file in (package / part).rglob("*.py")
    ]
    for file in files:
        text = file.read_text()
        found = {name for name in names if f'"{name}"' in text}
        assert found <= MAY_NAME.get(f"{file.parent.name}/{file.name}", set()), file
        assert rules.scenario.title not in text, file
