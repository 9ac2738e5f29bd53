"""Random games and random settings, for tests that run on every scenario."""

import hashlib
import random

import wargym
from wargym.api.loading import load_ruleset
from wargym.core.errors import UserError
from wargym.core.game import start_game
from wargym.core.invariants import broken_invariants
from wargym.core.settings import Choice, Number, Switch, Whole

SCENARIOS = wargym.scenario_names()
CHANGED_SHARE = 0.12  # of numbers; every word and switch is drawn


def random_settings(scenario, rng):
    """Any of the words and switches, and some numbers from anywhere in their range."""
    settings = {}
    for name, setting in load_ruleset(scenario, {}).declared.items():
        if isinstance(setting, Choice):
            settings[name] = rng.choice(setting.choices)
        elif isinstance(setting, Switch):
            settings[name] = rng.random() < 0.5
        elif isinstance(setting, Whole | Number) and rng.random() < CHANGED_SHARE:
            near = min(setting.high, max(setting.low, 2 * (setting.default or 3)))
            draw = rng.randint if isinstance(setting, Whole) else rng.uniform
            ends = [setting.low, setting.high]
            settings[name] = rng.choice([*ends, draw(*ends), *[draw(setting.low, near)] * 3])
    return settings | {"max_turns": rng.randint(1, 12)}


def random_ruleset(scenario, rng):
    """Settings that do not go together are refused, and drawn again."""
    for _ in range(50):
        try:
            return load_ruleset(scenario, random_settings(scenario, rng))
        except UserError:
            continue
    raise AssertionError(f"no random settings of {scenario} were accepted")


def play_checked(rules, seed):
    """One random game, with the invariants checked at every decision."""
    game, rng = start_game(rules, seed), random.Random(seed)
    while True:
        faults = broken_invariants(game)
        assert not faults, (faults, seed, game.turn, game.phase, rules.recipe.settings)
        if game.over:
            return game
        game.apply(rng.randrange(len(game.decision.options)))


def play_on(game, seed, decisions=10**9):
    """Make random choices, and return a digest of all that was offered and seen."""
    rng, digest = random.Random(seed), hashlib.sha256()
    for number in range(decisions):
        if game.over:
            break
        decision = game.decision
        offered = [(o.tag, o.label, o.x, o.y) for o in decision.options]
        digest.update(repr((decision.seat, decision.kind, offered, game.counters)).encode())
        if number % 5 == 0:
            digest.update(game.view(decision.seat).observation().tobytes())
        game.apply(rng.randrange(len(decision.options)))
    digest.update(repr((game.outcome, game.turn, game.fired)).encode())
    return digest.hexdigest()


def digests(seeds, decisions):
    """For comparing two builds."""
    return {
        f"{name} {seed}": play_on(wargym.new_game(name, seed), seed, decisions)
        for name in SCENARIOS
        for seed in seeds
    }
