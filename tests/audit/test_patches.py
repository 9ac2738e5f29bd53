"""Finding and testing a change, for a finding that is set up by hand."""

import shlex
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from wargym.api.loading import load_ruleset, read_variant
from wargym.render.replay import load_replay
from wargym_agents.orders import Order
from wargym_agents.plan.stages import Group, Stage, Until
from wargym_agents.specs import AgentSpec
from wargym_training.arena.fingerprint import differences, fingerprint
from wargym_training.arena.workers import Workers
from wargym_training.audit.budget import QUICK
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.confirm import tested
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.findings import Moment
from wargym_training.audit.games.evaluation import Evaluation, evaluate
from wargym_training.audit.games.experiments import Criterion, Experiment, load_experiment
from wargym_training.audit.games.series import play_paired
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.hunt.mutations import adjustments
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.patch.race import Race
from wargym_training.audit.patch.setting_changes import far_changes, setting_change
from wargym_training.audit.patch.stage import propose_changes
from wargym_training.audit.patch.verification import try_out
from wargym_training.audit.report.write_up import write_up
from wargym_training.audit.ruleset.wording import amendment_words, orders_recipe
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.restricted_play import HOLD_FIRE, KEEP_AWAY
from wargym_training.audit.sweep.forces import read_field
from wargym_training.audit.sweep.matchups import play_table
from wargym_training.audit.sweep.mismatches import matchup_claims

DUEL = f"{Path(__file__).parents[1] / 'samples/duel.py'}:Duel"
JOUST = DUEL.replace("duel.py:Duel", "joust.py:Joust")
STRIKER = AgentSpec.parse("passive").under((Order("take", "strike"),))
TRIPPER = AgentSpec.parse("passive").under((Order("take", "trip"),))
# It decides the duel at once.
HOUSE = """\
from wargym import Rule, Whole
class Favour(Rule):
    id = "house.favour"
    settings = (Whole("favour", 1, 0, 3, "The knight's favour."),)
    def turn_started(self, game):
        favour = self.settings[0].of(game)
        if favour == 2:
            raise KeyError(favour)
        game.note(self)
        game.finish(self, WINNER, "Favour.")
"""
pytestmark = pytest.mark.slow


class Uneven:
    """A confirmed finding that the knight wins too often. Retraining gives `adapted`."""

    def __init__(self, folder, settings, house=(), adapted=(), **more):
        rules, sim = load_ruleset(DUEL, settings, house), Simulator(Workers(1))
        agents = dict.fromkeys(rules.sides, STRIKER)
        [games] = play_paired(sim, rules, [agents], "knight", 1, 100)
        config, output = AuditConfig("test", 0, QUICK, n_patches=1), OutputFolder(folder, [DUEL])
        retrainer = SimpleNamespace(retrain=lambda _, start, *rest: start | dict(adapted))
        self.context = AuditContext(
            sim, rules, config, Stages(0), output, retrainer, agents, games, 0.1
        )
        conditions = [self.context.condition("usual", "knight")]
        criteria = [Criterion("lead", "lead", 0.15)]
        experiment = Experiment(side="knight", conditions=conditions, criteria=criteria)
        evaluation = Evaluation(rules, experiment, 2)
        evaluate(sim, [(evaluation, 200)])
        claim = Claim("lopsided", "knight", "Uneven.", experiment, lambda _: "", "A.\nB.", **more)
        self.claims = [tested.TestedClaim(claim, evaluation, 0.0)]
        self.findings = write_up(self.context, self.claims, 0)

    def patched(self, steps):
        sim = self.context.sim
        before = sim.steps
        [finding] = propose_changes(self.context, self.claims, self.findings, steps)
        assert sim.steps - before < 1.2 * steps
        return finding


def knights_chances(settings):
    """Of the decided games, if both always strike and either may go first."""
    knight, rogue = ((7 - settings[f"{side}_needs"]) / 6 for side in ("knight", "rogue"))
    return knight * (1 - rogue / 2) / (knight + rogue - knight * rogue)


def test_the_change_evens_the_game_and_its_test_can_be_played_again(tmp_path):
    uneven = Uneven(tmp_path, {"knight_needs": 3, "rogue_needs": 6})
    finding = uneven.patched(8_000)
    patch = finding.patch
    _, settings = read_variant(tmp_path / patch.variant)
    rules = load_ruleset(DUEL, settings)
    assert rules.settings == uneven.context.rules.settings | patch.settings
    assert (
        0.35
        <= knights_chances(rules.settings)
        <= 0.65
        < knights_chances(uneven.context.rules.settings)
    )
    assert patch.text.startswith("The roll that the ")
    assert (finding.no_patch, finding.attempts[0].text) == ("", patch.text)

    experiment = load_experiment(Path(shlex.split(patch.reproduce)[3]), rules)
    assert differences(experiment.fingerprint, fingerprint(rules)) == []
    assert experiment.seed != uneven.claims[0].evaluation.experiment.seed
    again = Evaluation(rules, experiment, experiment.seed)
    evaluate(uneven.context.sim, [(again, experiment.games)])
    assert again.effect.mean == patch.after.effect


def test_a_change_that_brings_a_new_flaw_or_breaks_the_game_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("WARGYM_CRASHES", str(tmp_path))
    # With no favour the first player wins, and with most the rogue does. With 2 the rule fails.
    source = HOUSE.replace("WINNER", "[game.first, 0, 0, 1][favour]")
    (tmp_path / "favour.py").write_text(source)
    finding = Uneven(tmp_path, {}, tmp_path / "favour.py", subject=["favour"]).patched(6_000)
    results = {str(attempt.settings): attempt.result for attempt in finding.attempts}
    assert results["{'favour': 0}"] == "with it, the first turn decides too much"
    assert "{'favour': 2}" not in results
    assert finding.patch.text == 'Do not use the house rule "favour".'


def test_a_change_that_fails_once_the_players_adapt_is_not_proposed_and_the_reason_is_given(
    tmp_path,
):
    uneven = Uneven(tmp_path, {"knight_needs": 3, "rogue_needs": 6}, adapted={"rogue": TRIPPER})
    finding = uneven.patched(4_000)
    assert finding.patch is None
    assert any(attempt.text in finding.no_patch for attempt in finding.attempts[:2])
    assert "once the players had adapted" in finding.no_patch
    assert not (tmp_path / "patches").exists()
    assert "budget is too small" in uneven.patched(100).no_patch


def test_the_replay_is_a_game_in_which_every_step_happens(tmp_path):
    def moments(replay):
        """The second step happens only in a game in which the rogue goes first."""
        picks = [(at, event) for at, event in enumerate(replay.events) if event.seat]
        steps = picks[:2] if picks[0][1].seat == "rogue_0" else picks[:1]
        return [Moment(step, at, event.turn, event.seat) for step, (at, event) in enumerate(steps)]

    [finding] = Uneven(tmp_path, {"knight_needs": 1, "rogue_needs": 7}, moments=moments).findings
    assert [moment.caption for moment in finding.moments] == ["rogue_0", "knight_0"]
    assert finding.moment == finding.moments[0].event


def test_a_recipe_of_keeping_away_is_marked_in_its_replay(tmp_path):
    rules, bot = load_ruleset("monster-mash", {"max_turns": 2}), AgentSpec.parse("tactician")
    orders = (KEEP_AWAY, HOLD_FIRE)

    def evading(context):
        conditions = [context.condition("by the recipe", "troops", bot.under(orders))]
        criteria = [Criterion("score", "score", -1.0)]
        experiment = Experiment(side="troops", conditions=conditions, criteria=criteria)
        return Claim("plan", "troops", "Run.", experiment, str, orders_recipe(rules, orders))

    _, _, [finding] = confirmed(tmp_path, rules, dict.fromkeys(rules.sides, bot), evading)
    events = load_replay(tmp_path / finding.replay).events
    shown = {events[moment.event].phase: events[moment.event] for moment in finding.moments}
    assert shown.keys() == {"movement", "shooting"}
    assert all(event.seat.startswith("troops") for event in shown.values())
    assert not shown["shooting"].tag.startswith("shoot")


def test_the_size_of_a_force_is_the_first_thing_tried_on_an_uneven_game():
    finding = SimpleNamespace(kind="lopsided", subject=[])
    likely, rest = far_changes(load_ruleset("monster-mash", {}), finding, [])
    assert likely[0].settings.keys() == {"troop_points"}
    assert not [change for change in likely + rest if {"monster", "troops"} & set(change.settings)]


AID = """\
from wargym import Rule, Switch
class Aid(Rule):
    id = "house.aid"
    settings = (Switch("aid", False, "Whether a mule's joust is a toss of a coin.", lever=True),)
    def turn_started(self, game):
        if self.settings[0].of(game) and game.rules.settings["left_mount"] == "mule":
            game.finish(self, game.dice.roll_off(), "A toss.")
"""


def confirmed(folder, rules, agents, claim_of):
    """A context whose players never adapt, with one confirmed claim and its finding."""
    sim, retrainer = Simulator(Workers(1)), SimpleNamespace(retrain=lambda _, start, *rest: start)
    [games] = play_paired(sim, rules, [agents], rules.sides[0], 1, 100)
    config, output = AuditConfig("test", 0, QUICK, n_patches=1), OutputFolder(folder, ["x"])
    context = AuditContext(sim, rules, config, Stages(0), output, retrainer, agents, games, 0.1)
    claim = claim_of(context)
    evaluation = Evaluation(rules, claim.experiment, 2)
    evaluate(sim, [(evaluation, 150)])
    claims = [tested.TestedClaim(claim, evaluation, 0.0)]
    assert claims[0].confirmed
    return context, claims, write_up(context, claims, 0)


def test_a_change_that_evens_only_one_pairing_does_not_mend_a_matchup(tmp_path):
    (tmp_path / "aid.py").write_text(AID)
    rules = load_ruleset(JOUST, {"left_mount": "mule"}, tmp_path / "aid.py")
    agents = dict.fromkeys(
        rules.sides, AgentSpec.parse("passive").under((Order("take", "charge"),))
    )

    def matchup(context):
        hosts, guests = read_field(rules)
        field, seeds = [hosts, replace(guests, forces=guests.forces[:2])], context.stages.begin("")
        table = play_table(context.sim, rules, field, agents, seeds, 1_500)
        return matchup_claims(table, agents)[0]

    [finding] = propose_changes(*confirmed(tmp_path, rules, agents, matchup), 8_000)
    [aid] = [attempt for attempt in finding.attempts if attempt.settings == {"aid": True}]
    assert aid.result == "with it, horse against dragon is one-sided"
    assert finding.patch is None or "aid" not in finding.patch.settings


PATIENCE = """\
from wargym import Rule, Whole
class Patience(Rule):
    id = "house.patience"
    settings = (Whole("patience", 2, 2, 4, "The turn until which the knight must not strike."),)
    def turn_started(self, game):
        struck = game.firings[game.rules.by_id["duel.bout"].slot]
        if game.turn == self.settings[0].of(game) and not struck:
            game.finish(self, 0, "Patience.")
"""


def waiting_knight(tmp_path):
    """A confirmed plan that abuses the house rule of patience."""
    (tmp_path / "patience.py").write_text(PATIENCE)
    rules = load_ruleset(DUEL, {}, tmp_path / "patience.py")
    eager = [Group([Stage(take=["strike"])])]
    waiting = [Group([Stage(take=["pass"], until=Until(turn=2)), Stage(take=["strike"])])]
    idle = AgentSpec.parse("passive")
    late = idle.following([Group([Stage(until=Until(turn=5)), Stage(take=["strike"])])])

    def plan(context):
        ways = [("the plan", idle.following(waiting)), ("usual play", idle.following(eager))]
        conditions = [context.condition(name, "knight", agent) for name, agent in ways]
        criteria = [Criterion("gain", "score", 0.1, baseline=1)]
        experiment = Experiment(side="knight", conditions=conditions, criteria=criteria)
        return Claim(
            "plan", "knight", "Wait.", experiment, lambda _: "", "Wait.", ["house.patience"]
        )

    return confirmed(tmp_path, rules, {"knight": STRIKER, "rogue": late}, plan)


def test_a_change_that_a_plan_gets_round_by_waiting_longer_is_not_proposed(tmp_path):
    context, [claim], _ = waiting_knight(tmp_path)
    race = Race(context, claim, 0, 1_000)
    [finalist] = race._best_of([setting_change(context.rules, {"patience": 4})], 2_000, [])
    assert finalist.margin() < 0  # the plan as it was found no longer works
    assert not try_out(race, finalist, 8_000).passed


def test_a_change_to_the_rule_that_is_abused_is_preferred(tmp_path):
    context, [claim], _ = waiting_knight(tmp_path)
    race = Race(context, claim, 0, 1_000)
    changes = [
        setting_change(context.rules, each) for each in [{"patience": 4}, {"rogue_needs": 2}]
    ]
    assert [race._is_indirect(change) for change in changes] == [False, True]


def test_a_plan_that_takes_an_option_is_also_tried_late_and_early():
    striking, third = Stage(take=["strike"]), Until(turn=3)
    assert adjustments([Group([striking])]) == [
        [Group([Stage(until=third), striking])],
        [Group([striking.ending(third)])],
    ]


def test_a_finding_says_when_its_games_are_against_a_plan(tmp_path):
    _, _, [finding] = waiting_knight(tmp_path)
    assert "the rogue side follows a plan of its own" in finding.opposition


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Hits on a 2+, at S6.", "Hits on a 2+, at S3.", "Hits on a 2+, at S3 (not S6)."),
        ('Within 4" of it.', 'Within 2.5" of it.', 'Within 2.5" (not 4") of it.'),
        ("Score 1.", "Score 1, once.", 'Score 1, once. That takes the place of: "Score 1."'),
    ],
)
def test_a_reworded_rule_shows_what_changed(old, new, words):
    assert amendment_words(old, new) == words
