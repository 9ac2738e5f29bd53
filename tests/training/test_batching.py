"""An agent with `act_batch` decides for many games at once, and the games stay the same."""

import numpy as np
import pytest

from tests.watching import DUEL
from wargym.api.loading import load_ruleset
from wargym.core.errors import IllegalActionError
from wargym_agents.plan.stages import Group, Stage
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import MatchJob, RecordingJob, game_seeds
from wargym_training.arena.tournament.forfeits import PairingJob
from wargym_training.audit.hunt.observing import PlanJob

SEEDS = game_seeds(0, 12)


class Plain:
    def act(self, view):
        return int(view.observation().sum() * 1000) % len(view.decision.options)


class Batched(Plain):
    def __init__(self):
        self.sizes = []

    def act_batch(self, views):
        self.sizes.append(len(views))
        return np.array([self.act(view) for view in views])


def job_of(agent, opponent="random", sort=MatchJob, scenario=DUEL, **settings):
    lineup = (AgentSpec("mine", AgentSpec.parse(agent).source), AgentSpec.parse(opponent))
    return sort(load_ruleset(scenario, settings).recipe, lineup, SEEDS)


def test_the_games_and_their_replays_are_those_of_act():
    batched = Batched()
    (one, replays), (other, same_replays) = (
        RecordingJob(job_of(agent, scenario="monster-mash", max_turns=2)).run()
        for agent in (Plain(), batched)
    )
    assert replays == same_replays
    assert (one.seeds, one.fired.tolist()) == (other.seeds, other.fired.tolist())
    assert max(batched.sizes) == len(SEEDS)


def test_it_gets_copies_and_cannot_change_the_game():
    class Vandal(Batched):
        def act_batch(self, views):
            choices = super().act_batch(views)
            for view in views:
                view.decision.options.reverse()
            return choices

    assert job_of(Vandal()).run().steps.tolist() == job_of(Plain()).run().steps.tolist()


def test_it_is_batched_inside_a_mixture():
    batched = Batched()
    steps = [
        job_of(AgentSpec.mixing("mix", [(1, AgentSpec.parse(a)), (1, AgentSpec.parse("random"))]))
        .run()
        .steps.tolist()
        for a in (Plain(), batched)
    ]
    assert steps[0] == steps[1]
    assert 1 < max(batched.sizes) < len(SEEDS)


def test_the_audits_hunt_batches_it_across_plans():
    recipe, batched = load_ruleset(DUEL, {}).recipe, Batched()
    trials = [([], SEEDS[:5]), ([Group([Stage(avoid=["trip"])])], SEEDS[5:])]
    one, other = (
        PlanJob(
            recipe,
            {"knight": AgentSpec.parse(a), "rogue": AgentSpec.parse("random")},
            "knight",
            trials,
        ).run()
        for a in (Plain(), batched)
    )
    assert np.array_equal(one.events, other.events)
    assert max(batched.sizes) > len(SEEDS[5:])


def test_one_object_with_dice_of_its_own_still_plays_a_game_at_a_time():
    class Seeded:
        def reseed(self, seed):
            self.rng = np.random.default_rng(seed)

        def act(self, view):
            return self.rng.choice([0, 2])

    steps = [job_of(agent, Seeded()).run().steps.tolist() for agent in (Plain(), Batched())]
    assert steps[0] == steps[1]


def test_only_the_games_at_fault_are_forfeited():
    class Tiring(Plain):
        def act(self, view):
            return [2][view.turn - 1]

    class BatchedTiring(Tiring, Batched):
        pass

    one, other = (job_of(agent(), sort=PairingJob).run()[1] for agent in (Tiring, BatchedTiring))
    assert one == other
    assert 0 < len(one) < len(SEEDS)


@pytest.mark.parametrize(
    ("answer", "words"), [(lambda n: [0], "one index for each"), (lambda n: [0.5] * n, "an index")]
)
def test_a_wrong_answer_is_named(answer, words):
    agent = Batched()
    agent.act_batch = lambda views: answer(len(views))
    with pytest.raises(IllegalActionError, match=words):
        job_of(agent).run()
