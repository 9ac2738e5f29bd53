"""A gap in skill between the audit's own bots is never reported as a flaw in the rules."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from wargym.api.loading import load_ruleset
from wargym_agents.orders import Order
from wargym_agents.playbook.book import Playbook, Term, When
from wargym_agents.specs import AgentSpec
from wargym_training.arena.stats import estimate
from wargym_training.arena.workers import Workers
from wargym_training.audit.budget import QUICK, adaptation_share, budget_warnings
from wargym_training.audit.config import AuditConfig
from wargym_training.audit.confirm.testing import confirm_claims, play_until_clear, skill_gap
from wargym_training.audit.detectors.claim import Claim
from wargym_training.audit.detectors.lopsided import lopsided_claims
from wargym_training.audit.detectors.options import option_claims
from wargym_training.audit.detectors.propose import scoring_warnings
from wargym_training.audit.games.evaluation import Evaluation, across_runs, evaluate
from wargym_training.audit.games.experiments import Condition, Criterion, Experiment, profile_of
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.pipeline import run_audit
from wargym_training.audit.search.action_stats import SPECIAL_MOVE, Action
from wargym_training.audit.search.baselines import play_players
from wargym_training.audit.search.context import AuditContext
from wargym_training.audit.search.players import settle_players
from wargym_training.audit.search.populations import Populations, Strategy
from wargym_training.audit.search.restricted_play import RestrictedPlay
from wargym_training.audit.search.retraining import Retrainer
from wargym_training.audit.search.transfer import transfer_policy
from wargym_training.learn.external import Learner

SAMPLES = Path(__file__).parents[1] / "samples"
DUEL, FAULTS = f"{SAMPLES / 'duel.py'}:Duel", SAMPLES / "duel_faults.py"
WAITING = AgentSpec.parse("passive")
STRIKING = WAITING.under((Order("take", "strike"),))


def between(knight, rogue, **settings):
    """An audit's context and populations, in which each side has just one player."""
    rules, sim = load_ruleset(DUEL, settings, FAULTS), Simulator(Workers(1))
    agents, populations = {"knight": knight, "rogue": rogue}, Populations(sim, rules, 0)
    populations.admit({side: [Strategy(agent, "")] for side, agent in agents.items()}, 200)
    config, folder = AuditConfig("test", 5_000, QUICK), OutputFolder(Path(), [DUEL])
    games = play_players(sim, rules, agents, 1, 500)
    context = AuditContext(
        sim, rules, config, Stages(0), folder, Retrainer(sim, evolves=True), agents, games, 0.1
    )
    return context, populations


def test_an_edge_that_follows_the_policy_is_dismissed_without_naming_a_side():
    context, populations = between(STRIKING, WAITING)
    [claim] = lopsided_claims(context, populations, True)
    evaluation = Evaluation(context.rules, claim.experiment, 0)
    evaluate(context.sim, [(evaluation, 200)])
    assert evaluation.effect.mean == 0.5
    assert "same policy on both sides" in skill_gap(claim, evaluation)
    assert "knight" not in skill_gap(claim, evaluation)
    assert not confirm_claims(context, [claim], 3_000).claims


def test_an_edge_in_the_rules_passes_every_check():
    context, populations = between(STRIKING, STRIKING, knight_needs=2, rogue_needs=6)
    [tested] = confirm_claims(context, lopsided_claims(context, populations, True), 3_000).claims
    assert (tested.confirmed, tested.claim.side) == (True, "knight")
    edge, mirror = map(tested.evaluation.result, tested.evaluation.experiment.criteria)
    # The knight hits 5 times in 6 and the rogue once: 30/31 going first, and 25/31 second.
    assert mirror.interval[0] < 55 / 62 - 0.5 < mirror.interval[1]
    assert edge.interval[0] < 55 / 62 - 0.5 < edge.interval[1]


def test_an_edge_that_better_play_could_take_back_is_not_claimed():
    context, populations = between(STRIKING, STRIKING, knight_needs=2, rogue_needs=6)
    doubtful = replace(context, exploitability={"knight": 0.9})  # its mean score is 48/62
    assert not confirm_claims(doubtful, lopsided_claims(doubtful, populations, True), 3_000).claims


def test_an_edge_that_the_scripted_bots_do_not_share_is_not_claimed():
    """Both sides' policy throws the game as the rogue, so that borrowing it shows nothing."""
    biased = AgentSpec.parse(lambda view: 2 if view.side == "knight" else 0)
    context, populations = between(biased, biased)
    [claim] = lopsided_claims(context, populations, True)
    assert confirm_claims(context, [claim], 3_000).claims
    scripted = AgentSpec.parse("tactician")
    even = play_players(context.sim, context.rules, dict.fromkeys(context.agents, STRIKING), 0, 100)
    populations.cells[Strategy(scripted, ""), Strategy(scripted, "")] = even
    found = confirm_claims(context, lopsided_claims(context, populations, True), 3_000)
    assert not found.claims
    assert "may be about the players" in found.warnings[0]


def test_a_network_is_not_trained_for_too_short_a_time_to_gain():
    sim = Simulator(Workers(1))
    steps, known = 1_000 * sim.steps_per_game, load_ruleset("seize-ground", {})
    assert not Retrainer(sim).can_train(known, steps)
    assert Retrainer(sim).can_train(known, 10 * steps)
    assert Retrainer(sim).can_train(load_ruleset(DUEL, {}), steps)  # its options are new to it


def test_exploitability_is_what_the_best_reply_gains():
    # The rogue only waits, and so always loses. By striking it would have an even game.
    context, populations = between(STRIKING, WAITING, max_turns=30)
    gains = settle_players(populations, context.retrainer, context.stages, 6_000, 300, 1, {})
    assert gains["rogue"].interval[0] < 1.0 < gains["rogue"].interval[1]
    assert gains["knight"].mean <= 0.0
    gains = settle_players(populations, context.retrainer, context.stages, 6_000, 300, 2, {})
    assert populations.weights["rogue"].tolist() == [0.0, 1.0]
    assert gains["rogue"].interval[0] <= 0.0


def test_a_test_stops_early_only_when_it_is_clear():
    context, _ = between(STRIKING, STRIKING, knight_needs=2, rogue_needs=6)
    usual, truth = [context.condition("usual", "knight")], 55 / 62 - 0.5
    tests = [
        Evaluation(context.rules, Experiment(side="knight", conditions=usual, criteria=[wanted]), 0)
        for wanted in (Criterion("", "lead", bar, bar) for bar in (0.1, 0.6, truth))
    ]
    play_until_clear(context.sim, tests, 8_000)
    sure, hopeless, close = (test.games for test in tests)
    assert sure == hopeless == 120 < close


def test_objectives_that_are_seldom_scored_are_said_to_be():
    rules, sim = load_ruleset("annihilation", {"max_turns": 1}), Simulator(Workers(1))
    idle = play_players(sim, rules, dict.fromkeys(rules.sides, WAITING), 0, 0)
    idle.results.points[:] = 0.0
    assert "seldom scored" in scoring_warnings(idle)[0]
    idle.results.points[:, 0] = 1.0
    assert not scoring_warnings(idle)
    assert not scoring_warnings(between(WAITING, WAITING)[0].games)  # it counts no points


def test_more_games_cannot_make_up_for_runs_that_disagree():
    means = np.array([0.45, 0.4, 0.0, -0.1, 0.3])
    pooled = estimate(np.tile(means, 10_000), len(means), (-0.5, 0.5))
    assert across_runs(pooled).p_above(0.0) == pytest.approx(stats.ttest_1samp(means, 0.0).pvalue)


def test_a_borrowed_policy_reads_its_new_sides_counters():
    rules, ahead = load_ruleset("containment", {}), When("counter:red_kill_points", ">=", 1)
    terms = (Term("*", 1.0, "damage", when=ahead), Term("*", 1.0, when=When("turn", "<=", 2)))
    red = AgentSpec("red", Playbook(scenario=rules.name, sides={"red": terms}))
    blue = transfer_policy(rules, red.under((Order("avoid", "run", when=(ahead,)),)), "red", "blue")
    blue.check(rules, "blue")
    [member] = blue.members
    facts = [term.when.fact for term in member.playbook.sides["blue"]]
    assert facts == ["counter:blue_kill_points", "turn"]
    assert member.orders[0].when[0].fact == "counter:blue_kill_points"


def test_a_mirror_match_is_even_though_only_one_side_can_learn(tmp_path):
    def knights_tutor(task):
        return {"strike": 1.0} if task.side == "knight" else {"strike": -1.0, "trip": -1.0}

    config = AuditConfig("test", 8_000, QUICK, learner=Learner("tutor", knights_tutor))
    folder = OutputFolder(tmp_path, [DUEL])
    audit = run_audit(load_ruleset(DUEL, {}), config, Simulator(Workers(1)), folder)
    assert not {finding.kind for finding in audit.findings} & {"lopsided", "plan"}
    assert audit.balance[0].ci[0] < 0.0 < audit.balance[0].ci[1]
    assert audit.budget_too_small
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 0 < page.index("too small to trust") < page.index('class="verdict')


def test_a_tiny_policy_that_beats_the_learned_one_shows_only_that_learning_was_short():
    conditions = [
        Condition(name, [profile_of({"knight": knight, "rogue": STRIKING})])
        for name, knight in [("the recipe", STRIKING), ("learned", WAITING)]
    ]
    criteria = [Criterion("loss", "score", -0.1, -0.1, baseline=1)]
    experiment = Experiment(side="knight", conditions=conditions, criteria=criteria)
    evaluation = Evaluation(load_ruleset(DUEL, {}), experiment, 0)
    evaluate(Simulator(Workers(1)), [(evaluation, 60)])
    assert "badly" in skill_gap(Claim("trivial", "knight", "", experiment, str, ""), evaluation)


def test_a_small_budget_claims_nothing_about_the_base_games_options():
    context, populations = between(WAITING, STRIKING)
    strike = Action("strike", "", SPECIAL_MOVE, 1, 1)
    own = RestrictedPlay(context.sim, context.rules, context.agents, "knight", [strike], 0, 0.1)
    own.play([((strike.take(),), 60)])
    for is_trusted, kinds in [(True, ["dominant"]), (False, [])]:
        claims = option_claims(
            replace(context, is_trusted=is_trusted), populations, {"knight": own}
        )
        assert [claim.kind for claim in claims] == kinds


def test_the_budget_that_a_warning_suggests_is_enough():
    [warning] = budget_warnings(500_000, 170.0)
    assert not budget_warnings(int(warning.split("--budget ")[1].split()[0]), 170.0)


@pytest.mark.parametrize(("games", "share"), [(20_000, 0.07), (30_000, 0.2), (60_000, 0.07)])
def test_adaptation_takes_a_larger_share_only_if_that_is_needed_and_enough(games, share):
    assert adaptation_share(0.07, games, 4_000) == share
