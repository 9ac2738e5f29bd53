"""Adaptation's regression finds what the games support, and leaves chance alone."""

from dataclasses import replace

import numpy as np

from wargym.api.loading import load_ruleset
from wargym.core.running.starting import start_game
from wargym_agents.pretrained import shipped_for
from wargym_training.learn.adaptation.regression import Evidence, fit
from wargym_training.learn.adaptation.steps import Stepper

JOBS, DECISIONS, NOISE, EFFECT = 12, 1_000, 0.2, 0.02


def fitted(truth, seed=0):
    """Two of the features are all but one, and so are two of the inputs."""
    rng = np.random.default_rng(seed)
    features = rng.normal(0.0, 0.3, (JOBS, DECISIONS, 20))
    features[..., 1] = features[..., 0] + 0.1 * features[..., 1]
    inputs = rng.normal(2.0, 1.0, (JOBS, DECISIONS, 6))
    inputs[..., 0], inputs[..., 2] = 1.0, inputs[..., 1]
    signal = truth(inputs, features)
    targets = signal + rng.normal(0.0, NOISE, signal.shape)
    products = np.einsum("jd,jdi,jdf->jif", targets, inputs, features)
    inputs, features = inputs.reshape(-1, 6), features.reshape(-1, 20)
    evidence = Evidence(products, inputs.T @ inputs, np.cov(features.T), targets.var(), 600)
    found = fit(evidence, EFFECT)
    predicted = np.sum(inputs @ found.weights * features, axis=1)
    assert np.isclose(found.variance, predicted.var(), rtol=0.2)
    return predicted, signal.ravel()


def test_it_finds_a_features_worth_without_counting_its_twin_twice():
    predicted, signal = fitted(lambda inputs, features: 0.2 * features[..., 0])
    assert (predicted - signal).var() < 0.05 * signal.var()


def test_it_finds_a_worth_that_turns_on_the_state():
    predicted, signal = fitted(
        lambda inputs, features: 0.2 * (inputs[..., 1] - 2) * features[..., 5]
    )
    assert (predicted - signal).var() < 0.1 * signal.var()


def test_pure_noise_moves_it_far_less_than_it_would_least_squares():
    least_squares = NOISE * np.sqrt(5 * 20 / (JOBS * DECISIONS))
    moves = [fitted(lambda _, features: 0.0 * features[..., 0], seed)[0].std() for seed in range(8)]
    assert np.mean(moves) < 0.15 * least_squares


def test_exploring_flattens_the_logits_and_keeps_their_order():
    rules = load_ruleset("annihilation", {})
    network, game = shipped_for(rules), start_game(rules, 0)
    while game.decision.kind != "move":
        game.apply(1)
    stepper, view = Stepper(network.sides["*"], [], EFFECT), game.view(game.decision.seat)
    stepper.sharpness[network.names.kinds.index("move")] = 0.25
    flat = replace(network, sides={"*": stepper.exploring()}).player().scores(view)
    assert np.allclose(4.0 * np.array(flat), network.player().scores(view))
