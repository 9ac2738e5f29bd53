"""The hunt finds a fault that takes a plan, says it briefly, and finds nothing in a fair game."""

from random import Random

import pytest

from tests.loaders import DUEL
from wargym import Rule
from wargym.api.loading import load_ruleset
from wargym.core.declarations import Mark, Tag
from wargym_agents.plan.stages import Group, Stage, Until
from wargym_agents.plan.wording import plan_recipe
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import lineup_of, replay_game
from wargym_training.arena.journal import Journal
from wargym_training.arena.workers import Workers
from wargym_training.audit.games.series import play_paired
from wargym_training.audit.games.simulator import Simulator
from wargym_training.audit.games.stages import Stages
from wargym_training.audit.hunt.mutations import Mutator, pruned, reductions, size_of
from wargym_training.audit.hunt.observing import PlanJob
from wargym_training.audit.hunt.proposals import Proposer
from wargym_training.audit.hunt.stage import hunt_plans
from wargym_training.audit.hunt.trials import Candidate, Trials
from wargym_training.audit.hunt.vocabulary import Vocabulary
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.search.context import AuditContext

TACTICIAN = AgentSpec.parse("tactician")
STRIKER = TACTICIAN.following([Group([Stage(take=["strike"])])])
RARE_HITS = {"knight_needs": 6, "rogue_needs": 6}
POISE, FEINT, LUNGE = Mark("poise"), Tag("feint", "feint"), Tag("lunge", "lunge")


class Feint(Rule):
    id = "house.feint"
    text = "A knight who has feinted twice, and so cannot be hit, wins with a lunge."
    marks, tags = (POISE,), (FEINT, LUNGE)

    def __init__(self, kind):
        self.kinds = (kind,)

    def offer(self, game, unit, decision):
        for tag in self.tags if unit.team == 0 else ():
            decision.add(self, tag)

    def choose(self, game, unit, decision, option):
        poise = unit.marks.get(POISE.name, 0)
        if option.tag == FEINT.name:
            game.mark(unit, POISE, poise + 1)
            game.mark(unit, Mark("dodged"))
        else:
            game.finish(self, int(poise < 2), "A lunge.")


FAIR = load_ruleset(DUEL, RARE_HITS)


@pytest.fixture(scope="module")
def faulty():
    return load_ruleset(DUEL, RARE_HITS, [Feint(FAIR.kinds["bout"])])


def hunt(rules, games, folder, workers=None):
    sim, agents = Simulator(workers or Workers(1)), dict.fromkeys(rules.sides, STRIKER)
    [usual] = play_paired(sim, rules, [agents], "knight", 0, 200)
    output = OutputFolder(folder, [])
    context = AuditContext(sim, rules, None, Stages(0), output, None, agents, usual, 0.1)
    steps, before = games * sim.steps_per_game, sim.steps
    found = hunt_plans(context, steps)
    assert sim.steps - before <= 1.05 * steps
    return found


def test_it_finds_a_combination_and_shows_each_step_in_a_replay(faulty, tmp_path):
    found = hunt(faulty, 1500, tmp_path)
    [claim] = found.claims
    assert (claim.kind, claim.side) == ("plan", "knight")
    assert {"feint", "lunge"} <= set(claim.subject)
    [saved] = tmp_path.glob("policies/*.toml")
    agents = {"knight": AgentSpec.parse(saved), "rogue": STRIKER}
    assert agents["knight"].parts()[0].plan == found.agents["knight"][0].parts()[0].plan
    [series] = play_paired(Simulator(Workers(1)), faulty, [agents], "knight", 5, 100)
    assert series.scores.mean() > 0.6
    won = series.results.seeds[series.scores.argmax()]
    replay = replay_game(faulty, lineup_of(faulty, agents), won)
    moments = claim.moments(replay)
    assert [moment.step for moment in moments] == [0, 1]
    assert len(claim.recipe.splitlines()) == 3
    assert [replay.events[moment.event].tag for moment in moments] == ["feint", "lunge"]


def test_a_fair_game_has_no_plan(tmp_path):
    assert hunt(FAIR, 800, tmp_path).claims == []


def test_a_small_budget_says_that_nothing_was_searched(faulty, tmp_path):
    found = hunt(faulty, 20, tmp_path)
    assert (found.agents, found.claims) == ({}, [])
    assert "too small" in found.not_searched[0]


def test_a_resumed_hunt_plays_nothing_twice(faulty, tmp_path, monkeypatch):
    hunt(faulty, 150, tmp_path, Journal(Workers(1), tmp_path, {"the work": "a hunt"}))
    monkeypatch.setattr(PlanJob, "run", None)
    hunt(faulty, 150, tmp_path, Journal(Workers(1), tmp_path, {"the work": "a hunt"}))


def test_steps_that_never_arise_are_pruned_but_their_waits_stay():
    quiet, still = Stage(hold_fire=True, until=Until(turn=3)), Stage(stand_still=True)
    plan = [Group([quiet, still]), Group([Stage(take=["smoke"])])]
    played = Candidate(plan, TACTICIAN, [1], [0.0], [], [{(0, 1)}])
    assert pruned(played) == [Group([Stage(until=Until(turn=3)), still])]


def test_any_plan_that_is_bred_can_be_played_said_and_shortened():
    rules, rng = load_ruleset("annihilation", {"red_army": "orks-500"}), Random(0)
    trials = Trials(Simulator(Workers(1)), rules, dict.fromkeys(rules.sides, TACTICIAN), "red")
    usual = trials.candidate([])
    trials.play([(usual, [1, 2])])
    proposer = Proposer(Vocabulary(trials, usual, rng), rng)
    parents = [trials.candidate(proposer.plan()) for _ in range(12)]
    trials.play([(parent, [3]) for parent in parents])
    mutator = Mutator(proposer)
    plans = [mutator.mutant(*rng.sample(parents, 2), [Until(mark="dug-in")]) for _ in range(200)]
    assert sum(map(bool, plans)) > 150
    for plan in filter(None, plans):
        assert plan_recipe(rules, plan).count("\n") >= len(plan)
        assert all(size_of(shorter) < size_of(plan) for shorter in reductions(plan))
