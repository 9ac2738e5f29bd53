"""Each method really learns, on a duel in which only striking wins."""

import numpy as np
import pytest
import torch
from torch.nn.utils import clip_grad
from torch.utils._foreach_utils import _get_fused_kernels_supported_devices
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tests.loaders import SAMPLES
from wargym.api.loading import load_ruleset
from wargym_agents.luck import ENTRIES
from wargym_agents.network.critic import critic_values
from wargym_agents.network.file import Network
from wargym_agents.network.inputs.position import SUMMARY
from wargym_agents.network.weights import compact_names
from wargym_agents.playbook.book import Playbook, Term
from wargym_agents.specs import AgentSpec
from wargym_training.arena.arena import Arena
from wargym_training.arena.results import Results
from wargym_training.arena.workers import Workers
from wargym_training.learn.best_response import TACTICIAN_PRIOR, best_response, warm_start
from wargym_training.learn.evaluator import Evaluator, SeedStream
from wargym_training.learn.evolution import evolve
from wargym_training.learn.experience.advantages import ValueEstimates, compute_advantages
from wargym_training.learn.experience.rollouts import Matchup, RolloutBuffer, RolloutJob
from wargym_training.learn.experience.starting import blank_weights, named_inputs, names_for
from wargym_training.learn.external import Task
from wargym_training.learn.fitness_shaping import FitnessShaper
from wargym_training.learn.metrics import MetricsLogger
from wargym_training.learn.ppo.critic import DONE_AT, RETURN_AT, Critic
from wargym_training.learn.ppo.initialisation import HIDDEN_SIZES, initial_weights
from wargym_training.learn.ppo.maskable import MaskableTrainer
from wargym_training.learn.ppo.normalisation import InputStats
from wargym_training.learn.ppo.ppo import CRITIC_WARM_UP_GAMES, PPO
from wargym_training.learn.ppo.rounds import TrainerConfig
from wargym_training.learn.ppo.trainer import PPOTrainer
from wargym_training.learn.terms import greedy_terms

DUEL = f"{SAMPLES / 'duel.py'}:Duel"
WAITS = (Term("bout", 1.0, "is_pass"), Term("bout", -1.0, tag="trip"))
STRIKES = (Term("bout", 1.0, tag="strike"), Term("bout", -1.0, tag="trip"))
STRIKER = AgentSpec("striker", Playbook(scenario="duel", sides={"rogue": STRIKES}))
UNSEEN = list(range(400))


@pytest.fixture
def duel():
    """Waiting nearly always loses it, and striking wins half."""
    return Evaluator(Arena(load_ruleset(DUEL, {}), Workers(1)), "knight", STRIKER)


def score(evaluator, policy):
    return evaluator.values([AgentSpec("learned", policy)], UNSEEN)[0].mean()


def book(**sides):
    return Playbook(scenario="duel", sides=sides)


def untrained(rules, playbook):
    return Network(playbook, names_for([rules], named_inputs(rules)), {})


def blank_for(rules, playbook):
    """It plays as the playbook does, on each of that one's sides."""
    start = untrained(rules, playbook)
    sides = {side: blank_weights(start.names, HIDDEN_SIZES) for side in playbook.sides}
    return Network(playbook, start.names, sides)


def rollouts(rules, network, opponent, seeds):
    (side,) = network.sides
    games = [(Matchup((side,), opponent), seed) for seed in seeds]
    return RolloutJob(rules.recipe, network, games).run().buffers[side]


def test_evolution_learns_to_strike(duel):
    assert score(duel, book(knight=WAITS)) < -0.9
    samples = warm_start(duel, 10_000, SeedStream(0)).samples
    assert (
        score(duel, book(knight=evolve(duel, samples, WAITS, 10_000, SeedStream(1)).terms)) > -0.15
    )


def test_evolution_can_overrule_advice(duel):
    warm = warm_start(duel, 10_000, SeedStream(0), advised=True)
    assert warm.starts == [TACTICIAN_PRIOR]
    assert score(duel, book(knight=TACTICIAN_PRIOR)) < -0.9  # its tactician is greedy, which waits
    evolved = best_response(duel, warm, [], 20_000, SeedStream(1))
    assert score(duel, book(knight=evolved.terms)) > -0.15


def test_ppo_learns_to_strike_over_a_playbook_that_waits(duel):
    assert score(duel, book(knight=WAITS)) < -0.9
    config = TrainerConfig(untrained(duel.rules, book(knight=WAITS)), ["knight"], STRIKER, 15_000)
    policy = PPOTrainer(duel.arena, config, SeedStream(0), MetricsLogger()).learn()
    assert policy.playbook.sides["knight"] == WAITS
    assert score(duel, policy) > -0.15


def test_maskable_ppo_learns_to_strike_and_plays_without_torch_as_it_did_with(duel):
    assert score(duel, book(knight=WAITS)) < -0.9
    general = untrained(duel.rules, book(knight=WAITS))
    names = compact_names(duel.rules, general.names.kinds, general.names.tags)
    config = TrainerConfig(Network(general.playbook, names, {}), ["knight"], STRIKER, 50_000)
    trainer = MaskableTrainer(duel.arena, config, SeedStream(0), MetricsLogger())
    policy = trainer.learn()
    assert score(duel, policy) > -0.15
    model, env = trainer._model("knight")
    logits = model.policy.mlp_extractor.forward_actor(torch.tensor(env.reset()))[0, :3]
    view = env.games[0].view("knight_0")
    assert policy.player().scores(view) == pytest.approx(logits.tolist(), abs=1e-3)


class WithoutFloat64(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        tensors = [one for one in tree_leaves((args, result)) if isinstance(one, torch.Tensor)]
        assert all(tensor.dtype != torch.float64 for tensor in tensors), operation
        return result


def test_an_update_keeps_to_what_apple_silicon_has(duel, monkeypatch):
    """The CPU stands in for its GPU, which has no foreach kernels and no float64."""
    monkeypatch.setattr(clip_grad, "_has_foreach_support", lambda *_: False)
    monkeypatch.setattr(clip_grad, "_device_has_foreach_support", lambda *_: False)
    assert "mps" in _get_fused_kernels_supported_devices()
    network, rng = blank_for(duel.rules, book(knight=WAITS)), np.random.default_rng(0)
    network.sides["knight"]["prior_scale"][:] = 1.0
    buffer = rollouts(duel.rules, network, STRIKER, range(CRITIC_WARM_UP_GAMES))
    weights = initial_weights(network.sides["knight"], buffer, True, rng)
    model = PPO(weights, InputStats.from_rollouts(buffer, weights))
    assert all(tensor.dtype == torch.float32 for tensor in model.state_dict().values())
    with WithoutFloat64():
        for progress in (0.0, 0.5):
            model.train_on(buffer, progress, 0.5, rng)
    assert model.ema_actor.tag_bias.any()


def test_the_kl_estimate_uses_the_whole_ratio_where_the_loss_caps_it(duel):
    network, rng = blank_for(duel.rules, book(knight=WAITS)), np.random.default_rng(0)
    model = PPO(network.sides["knight"], InputStats.identity(network.sides["knight"]))
    buffer = rollouts(duel.rules, network, STRIKER, range(10))
    # The actor is now uniform, and each action had e^-8 of the probability that it gives it.
    buffer.priors[:] = buffer.logits[:] = 0.0
    chance = np.exp(-8.0) / 3
    taken = (buffer.option_starts + buffer.actions)[buffer.choices]
    buffer.logits[taken] = np.log(2 * chance / (1 - chance))
    metrics = model._train_actor(buffer, np.zeros(len(buffer), np.float32), rng)
    assert metrics["kl"] == pytest.approx(np.exp(8.0) - 1 - 8.0, rel=1e-3)


def test_a_network_that_is_no_better_is_not_shipped(duel):
    start = untrained(duel.rules, book(knight=STRIKES))
    score(duel, start)
    config = TrainerConfig(start, ["knight"], STRIKER, 5_000)
    assert PPOTrainer(duel.arena, config, SeedStream(0), MetricsLogger()).learn().sides == {}


def test_a_league_trains_both_sides_against_every_type_of_opponent(duel, monkeypatch):
    def opponents_in(job):
        return {(one.learners, one.opponent and one.opponent.name) for one, _ in job.games}

    met, run = set(), RolloutJob.run
    monkeypatch.setattr(
        RolloutJob,
        "run",
        lambda job: met.update(opponents_in(job)) or run(job),
    )
    sides = ["knight", "rogue"]
    start = untrained(duel.rules, book(knight=WAITS, rogue=WAITS))
    passive = AgentSpec.parse("passive")
    assert score(Evaluator(duel.arena, "knight", passive), start) == 0.0
    config = TrainerConfig(start, sides, None, 30_000)
    policy = PPOTrainer(duel.arena, config, SeedStream(0), MetricsLogger()).learn()
    opponents = {"tactician", "greedy", "start", "past"}
    assert met == {((s,), name) for s in sides for name in opponents} | {(tuple(sides), None)}
    assert [score(Evaluator(duel.arena, s, passive), policy) > 0.9 for s in sides] == [True, True]


def test_a_task_scores_a_function_as_it_does_the_playbook_that_plays_alike(duel, tmp_path):
    def strike(view):
        return [option.tag for option in view.decision.options].index("strike")

    agents = [strike, book(knight=STRIKES), book(knight=WAITS)]
    own, alike, other = Task(duel, 1, SeedStream(0), tmp_path).scores(agents, 20)
    assert own.tolist() == alike.tolist() != other.tolist()


def test_a_narrow_loss_outranks_a_rout_but_never_a_win():
    rng = np.random.default_rng(0)
    kills, noise = rng.integers(10, size=(2, 300))
    values = np.where(kills + rng.integers(3, size=300) >= 10, 1.0, -1.0)
    results = Results([], *[None] * 5, np.c_[noise, kills], None, None)
    ranks = FitnessShaper().ranks(results, values)
    assert ranks[values > 0].min() > ranks[values < 0].max()
    lost = [set(ranks[(values < 0) & (kills == number)]) for number in range(8)]
    assert all(len(one) == 1 for one in lost)
    assert [min(one) for one in lost] == sorted({min(one) for one in lost})


def test_a_rollout_for_points_keeps_each_games_luck_to_itself():
    rules = load_ruleset("last-stand", {})
    book = Playbook(scenario=rules.name, sides={"hero": greedy_terms(rules)})
    network, greedy = blank_for(rules, book), AgentSpec.parse("greedy")
    both, first, second = (rollouts(rules, network, greedy, seeds) for seeds in [[1, 2], [1], [2]])
    assert both.luck.shape == (len(both), ENTRIES)
    assert both.luck.any(axis=0).all()
    assert np.array_equal(both.luck, np.r_[first.luck, second.luck])


def test_numpy_scores_as_torch_does_and_an_untrained_network_as_its_playbook():
    rules = load_ruleset("containment", {})
    playbook = Playbook(scenario=rules.name, sides={"red": greedy_terms(rules)})
    network, greedy = blank_for(rules, playbook), AgentSpec.parse("greedy")
    buffer = rollouts(rules, network, greedy, [1])
    chosen = buffer.options_of(buffer.choices)
    assert buffer.logits[chosen] == pytest.approx(1_000 * buffer.priors[chosen])
    weights = initial_weights(network.sides["red"], buffer, True, np.random.default_rng(0))
    model = PPO(weights, InputStats.from_rollouts(buffer, weights))
    torch.manual_seed(0)
    for layer in [*model.actor.parameters(), *model.critic.parameters()]:
        layer.data += 0.1 * torch.randn_like(layer)
    network.sides["red"] = model.export(averaged=False)
    buffer = rollouts(rules, network, greedy, [2])
    batch, played = model._gather(buffer, buffer.choices[np.argsort(buffer.kinds[buffer.choices])])
    assert model.actor(batch).detach().numpy() == pytest.approx(played.numpy(), abs=5e-3)
    values = critic_values(network.sides["red"], buffer.states[:, : len(network.names.summary)])
    assert values.std() > 0.01
    assert model.critic.predict_values(buffer).values == pytest.approx(values, abs=1e-4)


def games_of(episode_lengths, returns):
    """Games of one decision a turn, each between two blank options."""
    count = sum(episode_lengths)
    return RolloutBuffer(
        states=np.zeros((count, len(SUMMARY)), np.float32),
        kinds=np.zeros(count, int),
        n_options=np.full(count, 2),
        actions=np.zeros(count, int),
        times=np.concatenate([1.0 + np.arange(length) for length in episode_lengths]),
        luck=np.zeros((count, ENTRIES), np.float32),
        option_features=None,
        tags=np.zeros(2 * count, int),
        priors=None,
        logits=None,
        episode_lengths=np.array(episode_lengths),
        returns=np.array(returns, np.float32),
        opponent_types=np.zeros(len(episode_lengths), int),
    )


def knowing_nothing(buffer):
    ones = np.ones(len(buffer))
    return ValueEstimates(0.0 * ones, ones, buffer.returns[buffer.episode_index], True)


def test_an_advantage_leaves_out_what_the_dice_did():
    skill, luck = np.array([1.0, 1.0, -1.0, -1.0]), np.array([1.0, -1.0, 1.0, -1.0])
    buffer = games_of([1] * 4, 0.1 * skill + 0.8 * luck)
    buffer.luck[:, 1] = 3.0 * luck
    assert compute_advantages(buffer, knowing_nothing(buffer)) == pytest.approx(
        0.1 * skill, abs=1e-6
    )


@pytest.mark.parametrize(("length", "turns"), [(6, 0.5), (28, 2.0)])
def test_an_advantage_fades_over_half_a_turn_or_longer_in_a_long_game_and_stays_in_it(
    length, turns
):
    buffer = games_of([length, length], [0.0, 1.0])
    advantages = compute_advantages(buffer, knowing_nothing(buffer))
    assert not advantages[:length].any()
    assert advantages[-1] == pytest.approx(1.0)
    falls = np.diff(advantages[-3:])
    assert falls[0] / falls[1] == pytest.approx(np.exp(-1.0 / turns), abs=1e-3)


def test_the_critic_samples_a_long_game_in_proportion_to_its_length(duel):
    blank = blank_weights(names_for([duel.rules], []), HIDDEN_SIZES)
    critic = Critic(blank, InputStats.identity(blank))
    critic.add_transitions(games_of([10, 90] * 50, [-1.0, 1.0] * 50), np.random.default_rng(0))
    replay_buffer = critic.replay_buffer.numpy()
    is_long = replay_buffer[:, RETURN_AT] == 1.0
    assert 0.86 < is_long.mean() < 0.94
    assert (
        0.0 < replay_buffer[is_long, DONE_AT].mean() < 0.4 < replay_buffer[~is_long, DONE_AT].mean()
    )


@pytest.mark.parametrize("advised", [False, True])
def test_sampling_asks_the_tactician_only_for_an_advised_run(duel, monkeypatch, advised):
    asked = []
    target = "wargym_training.learn.samples.advice_scores"
    monkeypatch.setattr(target, lambda scores: asked.append(scores) or scores)
    warm_start(duel, 1, SeedStream(0), advised)
    assert bool(asked) == advised
